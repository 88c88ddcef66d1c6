package dev.dagctl.selftest;

import static dev.dagctl.selftest.Assumption.required;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.inspect.SourceInspector;
import dev.dagctl.kinds.TableColumn;
import dev.dagctl.model.object.TypedColumn;
import dev.dagctl.release.compile.PlannedColumns;
import dev.dagctl.release.compile.SqlCompiler;
import dev.dagctl.sql.DataType;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.name.Identifier;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Assumptions about compiling SQL without running it, which is how a plan finds new columns and broken readers. */
final class CompileAssumptions {
    private static final String SAME = "the same columns";

    static final List<Assumption> ALL = List.of(
            required(
                            "explain-dml",
                            "EXPLAIN compiles INSERT, UPDATE, DELETE and MERGE, writes nothing and consumes no stream",
                            "[7, 1]",
                            context -> {
                                context.run(
                                        "CREATE TABLE ~.explained AS SELECT 7::INT AS n",
                                        "CREATE TABLE ~.arriving (n INT)",
                                        "CREATE STREAM ~.arrivals ON TABLE ~.arriving",
                                        "INSERT INTO ~.arriving VALUES (1)");
                                Stream.of(
                                                "INSERT INTO explained SELECT n FROM arrivals",
                                                "UPDATE explained SET n = 0",
                                                "DELETE FROM explained",
                                                "MERGE INTO explained t USING arrivals s ON t.n = s.n WHEN NOT MATCHED THEN INSERT (n) VALUES (s.n)")
                                        .forEach(dml -> context.compiler()
                                                .explain(
                                                        new UserSql(dml),
                                                        context.scratch().schema(),
                                                        placeholder(context, List.of())));
                                return List.of(
                                        context.queryValue("SELECT SUM(n) FROM ~.explained"),
                                        context.queryValue("SELECT COUNT(*) FROM ~.arrivals"));
                            })
                    .usedBy("plan, which must change nothing when it checks the DML of tasks and procedures"),
            required(
                            "explain-missing-column",
                            "EXPLAIN fails on a missing column with 000904, and the message names the column",
                            "[GONE, GONE, \"Gone Too\"]",
                            context -> Stream.of(
                                            "INSERT INTO source SELECT gone FROM future",
                                            "MERGE INTO source t USING future s ON t.n = s.gone WHEN MATCHED THEN DELETE",
                                            "DELETE FROM source WHERE n IN (SELECT \"Gone Too\" FROM future)")
                                    .map(dml -> missingColumn(context, dml))
                                    .toList())
                    .usedBy("the broken-reader hazard"),
            required(
                            "source-columns",
                            "DESCRIBE TABLE gives the columns of a table or a view in order, with their defaults",
                            "[[B NUMBER(9,2) DEFAULT 1, A VARCHAR(5)], [A VARCHAR(5)]]",
                            context -> {
                                context.run(
                                        "CREATE TABLE ~.source_table (b NUMBER(9,2) DEFAULT 1, a VARCHAR(5))",
                                        "CREATE VIEW ~.source_view AS SELECT a FROM ~.source_table");
                                return new SourceInspector(context.transport())
                                                .columns(List.of(
                                                        context.name("source_table"), context.name("source_view")))
                                                .values()
                                                .stream()
                                                .map(columns -> columns.stream()
                                                        .map(TableColumn::sql)
                                                        .toList())
                                                .toList();
                            })
                    .usedBy("the sources command, and the note in plan for a source that has drifted"),
            required("typed-nulls", "A derived table of typed NULLs keeps its types", SAME, context -> {
                        List<TypedColumn> columns = Stream.of(
                                        "NUMBER(12,2)",
                                        "NUMBER(38,0)",
                                        "FLOAT",
                                        "VARCHAR(5)",
                                        "VARCHAR",
                                        "BINARY(4)",
                                        "BOOLEAN",
                                        "DATE",
                                        "TIME",
                                        "TIMESTAMP_NTZ",
                                        "TIMESTAMP_LTZ",
                                        "TIMESTAMP_TZ",
                                        "VARIANT",
                                        "OBJECT",
                                        "ARRAY")
                                .map(type -> column("of " + type, type))
                                .toList();
                        return difference(columns, describe(context, "SELECT * FROM future", columns));
                    })
                    .usedBy("working out the columns of the readers of a changed table"),
            required(
                            "typed-nulls-stream",
                            "A derived table can be a placeholder for a stream, with its METADATA$ columns",
                            SAME,
                            context -> {
                                context.run(
                                        "CREATE TABLE ~.imitated (n INT)",
                                        "CREATE STREAM ~.imitated_changes ON TABLE ~.imitated");
                                List<TypedColumn> columns = describe(
                                        context,
                                        Sql.selectWithChangeColumns(context.name("imitated"))
                                                .toString(),
                                        List.of());
                                String reader =
                                        "SELECT n, METADATA$ACTION AS act, s.METADATA$ISUPDATE AS updated FROM %s s WHERE METADATA$ROW_ID IS NOT NULL";
                                return difference(
                                        describe(context, reader.formatted("imitated_changes"), List.of()),
                                        describe(context, reader.formatted("future"), columns));
                            })
                    .usedBy("checking the readers of a stream whose source changes"),
            required(
                            "table-query-edit",
                            "Describing a query gives the column types of its dynamic table, so a new filter needs no rebuild",
                            List.of(SAME, 1),
                            context -> {
                                String query =
                                        "SELECT n, n / 3 AS ratio, SUM(n) AS total, COUNT(*) AS tally, 'ab' AS code, UPPER('a' || n) AS label, NULL AS nothing,"
                                                + " n > 1 AS big, TO_DATE('2020-01-01') AS since FROM source %sGROUP BY n";
                                String edited = query.formatted("WHERE n > 1 ");
                                ProbeObject table = ProbeObject.table(context, "filtered", query.formatted(""))
                                        .create();
                                String difference = difference(
                                        context.compiler().existingColumns(table.id()),
                                        describe(context, edited, List.of()));
                                table.alter("query", edited).refresh();
                                return List.of(difference, context.queryValue("SELECT COUNT(*) FROM ~.filtered"));
                            })
                    .usedBy("choosing between altering and rebuilding a dynamic table"));

    private CompileAssumptions() {}

    /** The table FUTURE does not exist, so the account can compile only against a placeholder row of NULLs. */
    private static PlannedColumns placeholder(ProbeContext context, List<TypedColumn> columns) {
        return new PlannedColumns(Map.of(context.name("future"), columns), Map.of());
    }

    private static List<TypedColumn> describe(ProbeContext context, String query, List<TypedColumn> future) {
        return context.compiler()
                .describe(new UserSql(query), context.scratch().schema(), placeholder(context, future));
    }

    private static String missingColumn(ProbeContext context, String dml) {
        try {
            context.compiler()
                    .explain(
                            new UserSql(dml),
                            context.scratch().schema(),
                            placeholder(context, List.of(column("N", "INT"))));
            return "accepted";
        } catch (SqlErrorException error) {
            return SqlCompiler.missingColumn(error).map(Identifier::toString).orElseThrow(() -> error);
        }
    }

    private static TypedColumn column(String name, String type) {
        return new TypedColumn(new Identifier(name), DataType.parse(type));
    }

    private static String difference(List<TypedColumn> expected, List<TypedColumn> described) {
        return expected.equals(described)
                ? SAME
                : "%s described as %s".formatted(without(expected, described), without(described, expected));
    }

    private static List<String> without(List<TypedColumn> columns, List<TypedColumn> others) {
        return columns.stream()
                .filter(column -> !others.contains(column))
                .map(column -> column.name() + " " + column.type())
                .toList();
    }
}
