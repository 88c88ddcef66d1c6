package dev.dagctl.compare;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.compare.ComparedColumn.Side;
import dev.dagctl.model.object.TypedColumn;
import dev.dagctl.model.result.Row;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Compares the rows of two tables or queries. It only reads, and the account does the work: counts and hashes first, and
 * rows only if those differ.
 *
 * <p>Rows that are equal on both sides cancel out, copy for copy. Of the rest, an old and a new row with the same key are
 * one changed row, and the others are removed or added. NULL equals NULL, also in a key. If a key repeats, its remaining
 * rows are paired in the order of their values. {@link CommonType} says when two values are equal.
 */
public final class TableComparer {
    private final Transport transport;

    public TableComparer(Transport transport) {
        this.transport = transport;
    }

    /** The differing rows of two tables. */
    private record RowCounts(
            long added,
            long removed,
            long changed,
            Map<Identifier, Long> byColumn,
            boolean keyRepeats,
            List<RowDifference> samples) {
        static RowCounts unmatched(long added, long removed, List<RowDifference> samples) {
            return new RowCounts(added, removed, 0, Map.of(), false, samples);
        }
    }

    /**
     * Compares two tables.
     *
     * @throws SqlErrorException if a side cannot be read. Unless samples are asked for, its message quotes no value
     */
    public TableComparison compare(RowSource before, RowSource after, ComparisonOptions options) {
        return redactingErrors(options, () -> compareTables(before, after, options));
    }

    /** Describes a table that has no earlier version: all its rows and columns are added. */
    public TableComparison added(RowSource after, ComparisonOptions options) {
        return redactingErrors(
                options, () -> oneSided(after, new ColumnMatching(List.of(), columns(after), options), true));
    }

    /** Describes a table that has no later version: all its rows and columns are removed. */
    public TableComparison removed(RowSource before, ComparisonOptions options) {
        return redactingErrors(
                options, () -> oneSided(before, new ColumnMatching(columns(before), List.of(), options), false));
    }

    private TableComparison oneSided(RowSource source, ColumnMatching matching, boolean isNew) {
        long rows = summary(source, List.of()).number("ROW_COUNT");
        long added = isNew ? rows : 0;
        long removed = rows - added;
        return new TableComparison(
                removed,
                added,
                added,
                removed,
                0,
                List.of(),
                matching.describe(Map.of(), Map.of()),
                false,
                false,
                List.of(),
                List.of());
    }

    private TableComparison compareTables(RowSource before, RowSource after, ComparisonOptions options) {
        ColumnMatching matching = matchColumns(before, after, options);
        List<ComparedColumn> key = matching.key();
        List<ComparedColumn> values = matching.compared().stream()
                .filter(column -> !key.contains(column))
                .toList();
        DifferenceQueries queries = new DifferenceQueries(before, after, key, values, false);
        Row old = summary(before, rowHash(queries.columns(), Side.BEFORE));
        Row now = summary(after, rowHash(queries.columns(), Side.AFTER));
        long growth = now.number("ROW_COUNT") - old.number("ROW_COUNT");
        boolean sameHash = old.text("ROW_HASH").equals(now.text("ROW_HASH"));

        RowCounts counts;
        if (queries.columns().isEmpty() || (growth == 0 && sameHash)) {
            counts = RowCounts.unmatched(Math.max(growth, 0), Math.max(-growth, 0), List.of());
        } else if (key.isEmpty()) {
            counts = compareWithoutKey(queries, options.samples());
        } else {
            counts = compareByKey(queries, now.number("ROW_COUNT"), options.samples());
        }

        List<String> notes = new ArrayList<>(matching.notes());
        if (counts.keyRepeats()) {
            notes.add("the key is not unique; rows that share a key were paired in the order of their values");
        }
        return new TableComparison(
                old.number("ROW_COUNT"),
                now.number("ROW_COUNT"),
                counts.added(),
                counts.removed(),
                counts.changed(),
                key.stream().map(ComparedColumn::name).toList(),
                matching.describe(counts.byColumn(), options.samples() > 0 ? sums(queries, counts) : Map.of()),
                matching.isReordered(),
                growth == 0 && sameHash && matching.comparesEverything(),
                counts.samples(),
                notes);
    }

    /** Matches columns by name. A removed and an added column of one type that hold the same values count as renamed. */
    private ColumnMatching matchColumns(RowSource before, RowSource after, ComparisonOptions options) {
        List<TypedColumn> oldColumns = columns(before);
        List<TypedColumn> newColumns = columns(after);
        ColumnMatching byName = new ColumnMatching(oldColumns, newColumns, options);
        List<TypedColumn> removed = renameCandidates(byName.removed(), byName.added(), options);
        List<TypedColumn> added = renameCandidates(byName.added(), removed, options);
        if (added.isEmpty()) {
            return byName;
        }
        List<String> oldContents = contents(before, removed);
        List<String> newContents = contents(after, added);
        Map<Identifier, Identifier> renamed = new HashMap<>(options.renamed());
        for (int index = 0; index < added.size(); index++) {
            int match = oldContents.indexOf(newContents.get(index));
            if (match >= 0 && !newContents.get(index).isEmpty()) {
                renamed.put(added.get(index).name(), removed.get(match).name());
                oldContents.set(match, "");
            }
        }
        return new ColumnMatching(oldColumns, newColumns, options.withRenamed(renamed));
    }

    private static List<TypedColumn> renameCandidates(
            List<TypedColumn> columns, List<TypedColumn> others, ComparisonOptions options) {
        return columns.stream()
                .filter(column -> !options.unchecked().containsKey(column.name()))
                .filter(column -> CommonType.of(column.type(), column.type()).isPresent())
                .filter(column -> others.stream().anyMatch(other -> other.type().equals(column.type())))
                .toList();
    }

    /** Returns each column's type and the hash of its values, or an empty string if it has only NULLs. */
    private List<String> contents(RowSource source, List<TypedColumn> columns) {
        List<Sql> hashes = new ArrayList<>();
        for (TypedColumn column : columns) {
            Sql value = ComparedColumn.reference(column);
            hashes.add(Sql.of(
                    "IFF(COUNT(%s) = 0, NULL, HASH_AGG(%s)) AS HASH_%s", value, value, Sql.number(hashes.size())));
        }
        Row row = summary(source, hashes);
        List<String> contents = new ArrayList<>();
        for (TypedColumn column : columns) {
            String hash = row.text("HASH_" + contents.size());
            contents.add(hash.isEmpty() ? "" : column.type() + " " + hash);
        }
        return contents;
    }

    private static List<Sql> rowHash(List<ComparedColumn> columns, Side side) {
        List<Sql> values =
                columns.stream().map(column -> column.comparable(side)).toList();
        return values.isEmpty() ? List.of() : List.of(Sql.of("HASH_AGG(%s) AS ROW_HASH", Sql.join(", ", values)));
    }

    private RowCounts compareWithoutKey(DifferenceQueries queries, int samples) {
        Row counts = singleRow(queries.countUnmatched());
        long added = counts.number("ADDED");
        long removed = counts.number("REMOVED");
        if (samples == 0 || added + removed == 0) {
            return RowCounts.unmatched(added, removed, List.of());
        }
        Sql fetch = queries.withShownValues().fetchUnmatched(samples);
        return RowCounts.unmatched(added, removed, SampleReader.unmatched(transport.execute(fetch), queries.columns()));
    }

    /** Joins the tables if the key is unique. Otherwise it takes the slower way, which sorts the rows of each key. */
    private RowCounts compareByKey(DifferenceQueries queries, long newRows, int samples) {
        Optional<Row> joined = singleRow(queries.countNewKeys()).number("KEYS") == newRows
                ? Optional.of(singleRow(queries.countPairs(false)))
                        .filter(row -> row.number("PAIRED") + row.number("ADDED") == newRows)
                : Optional.empty();
        boolean keyRepeats = joined.isEmpty();
        Row counts = joined.orElseGet(() -> singleRow(queries.countPairs(true)));
        Map<Identifier, Long> byColumn = new HashMap<>();
        for (ComparedColumn column : queries.values()) {
            byColumn.put(column.name(), counts.number(column.alias("ROWS").toString()));
        }
        long added = counts.number("ADDED");
        long removed = counts.number("REMOVED");
        long changed = counts.number("CHANGED");
        List<RowDifference> rows = (samples == 0 || added + removed + changed == 0)
                ? List.of()
                : SampleReader.pairs(
                        transport.execute(queries.withShownValues().fetchPairs(keyRepeats, samples)),
                        queries.columns());
        return new RowCounts(added, removed, changed, byColumn, keyRepeats, rows);
    }

    private Map<Identifier, ColumnComparison.Sums> sums(DifferenceQueries queries, RowCounts counts) {
        List<ComparedColumn> columns = queries.values().stream()
                .filter(column -> column.isNumeric() && counts.byColumn().getOrDefault(column.name(), 0L) > 0)
                .toList();
        Map<Identifier, ColumnComparison.Sums> sums = new HashMap<>();
        if (!columns.isEmpty()) {
            Row old = summary(
                    queries.before(),
                    columns.stream().map(column -> column.sum(Side.BEFORE)).toList());
            Row now = summary(
                    queries.after(),
                    columns.stream().map(column -> column.sum(Side.AFTER)).toList());
            for (ComparedColumn column : columns) {
                String alias = column.alias("SUM").toString();
                sums.put(
                        column.name(),
                        new ColumnComparison.Sums(
                                Double.parseDouble(old.text(alias)), Double.parseDouble(now.text(alias))));
            }
        }
        return sums;
    }

    private Row summary(RowSource source, List<Sql> aggregates) {
        List<Sql> items = new ArrayList<>(List.of(Sql.of("COUNT(*) AS ROW_COUNT")));
        items.addAll(aggregates);
        return singleRow(Sql.of("SELECT %s FROM %s %s", Sql.join(", ", items), source.from(), ComparedColumn.TABLE));
    }

    private Row singleRow(Sql query) {
        return transport.execute(query).rows().get(0);
    }

    private List<TypedColumn> columns(RowSource source) {
        return transport.columnsOf(Sql.of("SELECT * FROM %s", source.from()));
    }

    private static TableComparison redactingErrors(ComparisonOptions options, Supplier<TableComparison> comparison) {
        try {
            return comparison.get();
        } catch (SqlErrorException error) {
            throw options.samples() > 0 ? error : ErrorRedaction.withoutValues(error);
        }
    }
}
