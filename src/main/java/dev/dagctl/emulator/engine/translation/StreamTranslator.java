package dev.dagctl.emulator.engine.translation;

import dev.dagctl.emulator.engine.model.ResolvedRelation;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.engine.model.TableColumn;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.OutputColumn;
import dev.dagctl.emulator.result.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Translates a read of a stream. The source is translated twice, over the snapshots at the offset and over the current
 * tables, and the results are compared. While this happens, every query gets an extra last column: a row id derived
 * from its input rows.
 */
final class StreamTranslator {
    private static final String ROW_ID = StoredTable.ROW_ID.name();
    private static final OutputColumn ACTION = OutputColumn.of("METADATA$ACTION", ColumnType.text("INSERT".length()));
    private static final OutputColumn IS_UPDATE = OutputColumn.of("METADATA$ISUPDATE", ColumnType.BOOLEAN);

    private final StatementTranslator translator;
    private @Nullable Function<StoredTable, TranslatedQuery> version;
    private int selects;

    StreamTranslator(StatementTranslator translator) {
        this.translator = translator;
    }

    /** Whether a stream's source is being translated. */
    boolean active() {
        return version != null;
    }

    /** Refuses a part of a stream's source whose changes cannot be derived. */
    void reject(String part) {
        if (active()) {
            throw SqlError.unsupported("the changes of " + part);
        }
    }

    boolean isHiddenRowId(SourceField field) {
        return active() && field.name().equals(ROW_ID);
    }

    Optional<TranslatedQuery> versionOf(StoredTable table) {
        return Optional.ofNullable(version).map(rows -> rows.apply(table));
    }

    /**
     * The row id for a SELECT. It includes the SELECT's number, to distinguish the branches of a UNION ALL over one
     * table.
     */
    SourceField rowId(FromClause from) {
        List<TypedSql> parts = new ArrayList<>(List.of(TypedSql.integer(selects++)));
        from.fields().stream().filter(this::isHiddenRowId).forEach(field -> parts.add(field.expression()));
        return new SourceField(
                List.of(),
                ROW_ID,
                TypedSql.of(
                        ColumnType.TEXT,
                        "md5(concat_ws('/', " + TypedSql.placeholders(0, parts.size(), ", ") + "))",
                        parts),
                false);
    }

    TranslatedQuery translate(ResolvedRelation.StreamChanges stream, QualifiedName name) {
        Map<StoredTable, StoredTable> ends = translator.storage.endVersions(stream);
        boolean initial = stream.initialRowsPending().getAsBoolean();
        TranslatedQuery before = sourceRowsAt(stream, name, stream.offsets());
        TranslatedQuery after = initial ? before : sourceRowsAt(stream, name, ends);
        int width = after.columns().size() - 1;
        String values = IntStream.range(0, width).mapToObj(index -> "v" + index).collect(Collectors.joining(", "));
        String metadata = stream.rowIdFirst() ? "id, action, paired" : "action, paired, id";
        String sql = """
                WITH earlier(%1$s, id) AS (%2$s), later(%1$s, id) AS (%3$s),
                changes AS (SELECT *, 'DELETE' AS action FROM (FROM earlier EXCEPT FROM later)
                  UNION ALL SELECT *, 'INSERT' FROM (FROM later EXCEPT FROM earlier))
                SELECT %1$s, %4$s FROM (SELECT *, count(*) OVER (PARTITION BY id) > 1 AS paired FROM changes)""".formatted(
                values, initial ? TranslatedQuery.empty(before.columns()).sql() : before.sql(), after.sql(), metadata);
        List<OutputColumn> columns = new ArrayList<>(after.columns());
        columns.addAll(stream.rowIdFirst() ? width + 1 : width, List.of(ACTION, IS_UPDATE));
        return new TranslatedQuery(sql, columns);
    }

    private TranslatedQuery sourceRowsAt(
            ResolvedRelation.StreamChanges stream, QualifiedName name, Map<StoredTable, StoredTable> versions) {
        selects = 0;
        // A name in a view may now resolve to a different table. The error is a guess.
        version = table -> withRowIds(
                Optional.ofNullable(versions.get(table))
                        .orElseThrow(() -> new SqlError(
                                91901, "01000", "Base table changed, cannot read from stream '" + name + "'.")),
                stream.appendOnly());
        try {
            return translator.sources.rowsOf(stream.source(), name);
        } finally {
            version = null;
        }
    }

    /** Returns a table's rows with their ids. If the table stores no ids, they are derived from each row's values. */
    private TranslatedQuery withRowIds(StoredTable table, boolean asInserted) {
        List<OutputColumn> columns = Stream.concat(table.columns().stream(), Stream.of(StoredTable.ROW_ID))
                .map(TableColumn::column)
                .toList();
        String rows = translator.storage.committed(table).orElse(null);
        if (rows == null) {
            return TranslatedQuery.empty(columns);
        }
        if (!table.tracked()) {
            return new TranslatedQuery(
                    "SELECT *, md5(CAST(held AS VARCHAR) || row_number() OVER (PARTITION BY held)) FROM " + rows
                            + " AS held",
                    columns);
        }
        return new TranslatedQuery(
                translator
                        .storage
                        .committed(table.firstVersions())
                        .filter(first -> asInserted)
                        .map(first -> "FROM " + first + " UNION ALL " + DmlTranslator.rowsNotIn(first, rows, table))
                        .orElse("FROM " + rows),
                columns);
    }
}
