package dev.dagctl.testing.run;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.model.object.TypedColumn;
import dev.dagctl.model.result.Row;
import dev.dagctl.sql.DataType;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Inserts the rows that a test gives to a table. */
final class GivenRows {
    private static final int ROWS_PER_INSERT = 1000;

    private final Transport transport;
    private final QualifiedName table;
    private final List<TypedColumn> columns = new ArrayList<>();
    private final Set<TypedColumn> withDefault = new HashSet<>();
    private final Set<TypedColumn> notNull = new HashSet<>();

    private GivenRows(Transport transport, QualifiedName table, List<Row> described) {
        this.transport = transport;
        this.table = table;
        for (Row row : described) {
            TypedColumn column = new TypedColumn(
                    new Identifier(row.text("name")), DataType.parse(DataType.withoutCollation(row.text("type"))));
            columns.add(column);
            if (!row.text("default").isEmpty()) {
                withDefault.add(column);
            }
            if (row.text("null?").equals("N")) {
                notNull.add(column);
            }
        }
    }

    /** Returns empty if there is no such table. */
    static Optional<GivenRows> into(Transport transport, QualifiedName table) {
        return SqlErrorException.unlessMissing(() -> transport.execute(Sql.of("DESCRIBE TABLE %s", Sql.name(table))))
                .map(described -> new GivenRows(transport, table, described.rows()));
    }

    /** Reports the rows' mistakes, and inserts the rows if the test has none so far. */
    void insert(ResolvedStep.NamedRows named, TestData data, FindingCollector diagnostics) {
        List<TestData.TypedRow> rows = data.rows(named, columns, true);
        // A misspelt column would also be reported as left out.
        for (TestData.TypedRow row : diagnostics.hasErrors() ? List.<TestData.TypedRow>of() : rows) {
            named(row).stream()
                    .filter(column -> notNull.contains(column) && row.values().get(column) == null)
                    .forEach(column -> diagnostics.error(
                            "invalid-value",
                            row.location(),
                            "a row has no value for the column %s, which is NOT NULL"
                                    .formatted(column.name().asWritten()),
                            "give it one"));
        }
        // Rows are inserted in order, so that a sequence numbers them in order.
        int start = 0;
        while (start < rows.size() && !diagnostics.hasErrors()) {
            List<TypedColumn> shared = named(rows.get(start));
            int end = start + 1;
            while (end < rows.size()
                    && end - start < ROWS_PER_INSERT
                    && named(rows.get(end)).equals(shared)) {
                end++;
            }
            insert(shared, rows.subList(start, end));
            start = end;
        }
    }

    /** The columns that the INSERT names: all but those that are left to their default. */
    private List<TypedColumn> named(TestData.TypedRow row) {
        return columns.stream()
                .filter(column -> row.values().containsKey(column) || !withDefault.contains(column))
                .toList();
    }

    private void insert(List<TypedColumn> named, List<TestData.TypedRow> rows) {
        List<TypedColumn> filled = named.stream()
                .filter(column -> named.size() == 1
                        || rows.stream().anyMatch(row -> row.values().containsKey(column)))
                .toList();
        if (filled.isEmpty()) {
            Sql defaults = list(columns.stream().map(column -> Sql.of("DEFAULT")));
            rows.forEach(row -> transport.execute(Sql.of("INSERT INTO %s VALUES (%s)", Sql.name(table), defaults)));
            return;
        }
        transport.execute(Sql.of(
                "INSERT INTO %s (%s) SELECT %s FROM VALUES %s",
                Sql.name(table),
                list(filled.stream().map(column -> Sql.name(column.name()))),
                list(IntStream.range(0, filled.size())
                        .mapToObj(index -> converted(index, filled.get(index).type()))),
                list(rows.stream()
                        .map(row -> Sql.of(
                                "(%s)",
                                list(filled.stream()
                                        .map(column ->
                                                CellValues.literal(row.values().get(column)))))))));
    }

    private static Sql converted(int index, DataType type) {
        Sql column = Sql.keywords("COLUMN" + (index + 1));
        return Sql.of("%s::%s", type.isSemiStructured() ? Sql.of("PARSE_JSON(%s)", column) : column, type.sql());
    }

    private static Sql list(Stream<Sql> items) {
        return Sql.join(", ", items.toList());
    }
}
