package dev.dagctl.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tests that table_schema moves a node's table with its rows, and that the other commands follow it there. */
@VariantsInProcess
class TableSchemaTest {
    @RegisterExtension
    final CliHarness dagctl = new CliHarness();

    /** A graph whose first table is in this schema. In S, the graph's own, it has no table_schema. */
    static String pipeline(String schema) {
        return """
                graphs:
                  g:
                    schedule: 1h
                    nodes:
                      stg: {%sdynamic_table: SELECT id FROM db.public.t}
                      total: {after: stg, dynamic_table: SELECT SUM(id) AS n FROM %s.stg}
                """.formatted(schema.equals("S") ? "" : "table_schema: " + schema + ", ", schema);
    }

    @BeforeEach
    void createSources() {
        dagctl.sql(
                "CREATE TABLE db.public.t AS SELECT 1::INT AS id",
                "CREATE SCHEMA db.a",
                "CREATE SCHEMA db.b",
                "CREATE SCHEMA db.e",
                "USE SCHEMA db.s");
    }

    /** Afterwards row 2 is only in the source, so a table that is loaded again shows it. */
    private void deployIn(String schema) {
        dagctl.writeDefinition(pipeline(schema)).deployFiles().assertSucceeded();
        dagctl.sql("INSERT INTO db.public.t VALUES (2)");
    }

    private void assertKeptIn(String schema, String table) {
        assertThat(dagctl.rows("SHOW DYNAMIC TABLES IN DATABASE db", "schema_name", "name"))
                .containsExactlyInAnyOrder(schema + " " + table, "S TOTAL");
        assertThat(dagctl.rows("SELECT id FROM db.%s.%s".formatted(schema, table)))
                .containsExactly("1");
    }

    private void assertNextRunWorks() {
        dagctl.assertPlanIsEmpty();
        dagctl.run("run-root", "g").assertSucceeded();
        assertThat(dagctl.rows("SELECT n FROM db.s.total")).containsExactly("3");
    }

    @Test
    void addingChangingAndRemovingTheKeyKeepsRowsAndGrantsAndCanBeRolledBack() {
        deployIn("S");
        dagctl.sql("CREATE ROLE analyst", "GRANT SELECT ON DYNAMIC TABLE stg TO ROLE analyst");

        for (String schema : new String[] {"A", "B", "S"}) {
            dagctl.writeDefinition(pipeline(schema)).deployFiles().assertSucceeded();
            assertKeptIn(schema, "STG");
            dagctl.assertPlanIsEmpty();
        }
        dagctl.run("rollback", "--yes").assertSucceeded();
        assertKeptIn("B", "STG");
        dagctl.run("rollback", "--yes", "--to", "2").assertSucceeded();
        assertKeptIn("A", "STG");

        assertThat(dagctl.rows("SHOW GRANTS TO ROLE analyst", "name")).containsExactly("DB.A.STG");
        dagctl.writeDefinition(pipeline("A"));
        assertNextRunWorks();
    }

    @Test
    void aSavedPlanRenamesAndMovesAtOnce() {
        deployIn("A");
        dagctl.write("base/pipeline.yaml", CliHarness.HEADER + pipeline("A"));
        dagctl.writeDefinition(
                pipeline("B").replace("stg", "orders").replace("orders: {", "orders: {renamed_from: stg, "));

        dagctl.run("plan", "--base", "base").assertSucceeded().assertOutputContains("from DB.A.STG");
        dagctl.run("plan", "--out", "release.plan").assertSucceeded().assertOutputContains("from DB.A.STG");
        dagctl.deployFiles("--plan", "release.plan").assertSucceeded();

        assertKeptIn("B", "ORDERS");
        dagctl.assertPlanIsEmpty();
        dagctl.run("rollback", "--yes").assertSucceeded();
        assertKeptIn("A", "STG");
    }

    @Test
    @Tag("slow")
    void aGraphsDefaultMovesAllItsTablesAndTheirReadersFollow() {
        String definition = """
                views: {shown: {query: SELECT n FROM %1$s.total}}
                graphs:
                  g:
                    table_schema: %1$s
                    strategy: in-place
                    nodes:
                      stg: {dynamic_table: SELECT id FROM %2$s}
                      total: {after: stg, dynamic_table: SELECT SUM(id) AS n FROM stg}
                """;
        dagctl.sql("CREATE TABLE db.s.src AS SELECT 1::INT AS id");
        dagctl.writeDefinition(definition.formatted("s", "src")).deployFiles().assertSucceeded();
        dagctl.sql("INSERT INTO db.s.src VALUES (2)");

        dagctl.writeDefinition(definition.formatted("a", "src"))
                .deployFiles()
                .assertExit(1)
                .assertOutputContains("SRC");
        dagctl.writeDefinition(definition.formatted("a", "s.src")).deployFiles().assertSucceeded();

        assertThat(dagctl.rows("SELECT n FROM db.s.shown")).containsExactly("1");
        dagctl.assertPlanIsEmpty();
        dagctl.run("rollback", "--yes").assertSucceeded();
        assertThat(dagctl.rows("SELECT n FROM db.s.shown")).containsExactly("1");
        dagctl.writeDefinition(definition.formatted("s", "src"));
        assertNextRunWorks();
    }

    @Test
    void aKilledMoveCanBeRedirectedAndThenRolledBack() {
        deployIn("S");
        dagctl.intercept(SentStatements.crashingAt("CREATE TASK"));
        dagctl.writeDefinition(pipeline("A")).deployFiles().assertExit(1);
        dagctl.timer().advance(Duration.ofMinutes(2));

        dagctl.writeDefinition(pipeline("B")).deployFiles().assertSucceeded();

        assertKeptIn("B", "STG");
        dagctl.run("rollback", "--yes").assertSucceeded();
        assertKeptIn("S", "STG");
    }

    @Test
    @Tag("slow")
    void theTableStaysWhenItsFileMoves() {
        deployIn("A");
        dagctl.write(
                "graphs/pipeline.yaml",
                CliHarness.HEADER.replace("schema: S", "schema: E\nmoved_from: S") + pipeline("A"));

        dagctl.deployFiles("--allow", "move").assertSucceeded();

        assertThat(dagctl.rows("SELECT id FROM db.a.stg")).containsExactly("1");
        dagctl.assertPlanIsEmpty();
        dagctl.run("rollback", "--yes").assertSucceeded();
        dagctl.writeDefinition(pipeline("A"));
        assertKeptIn("A", "STG");
        assertNextRunWorks();
    }

    @Test
    void anotherEnvironmentsTableIsNeitherTakenNorPruned() {
        deployIn("A");
        dagctl.sql("DROP SCHEMA db.e", "CREATE SCHEMA db.e CLONE db.s");
        String other = CliHarness.HEADER.replace("schema: S", "schema: E");

        dagctl.write("graphs/pipeline.yaml", other + pipeline("A"));
        dagctl.deployFiles().assertExit(1).assertOutputContains("DB.A.STG was not deployed by a graph in DB.E");
        dagctl.run("destroy", "--yes", "--allow", "drop-data").assertExit(1);
        dagctl.write("graphs/pipeline.yaml", other + pipeline("B"));
        dagctl.deployFiles().assertSucceeded();
        dagctl.write("graphs/pipeline.yaml", other + pipeline("A").replace("stg", "mine"));
        dagctl.deployFiles("--prune", "--allow", "drop-data").assertSucceeded();

        assertThat(dagctl.rows("SHOW DYNAMIC TABLES IN DATABASE db", "schema_name", "name"))
                .containsExactlyInAnyOrder("A STG", "A MINE", "S TOTAL", "E TOTAL");
        assertThat(dagctl.rows("SHOW TABLES LIKE 'DAGCTL_BACKUP%' IN SCHEMA db.b"))
                .hasSize(1);
        assertThat(dagctl.rows("SELECT id FROM db.a.stg")).containsExactly("1");
        dagctl.writeDefinition(pipeline("A"));
        assertNextRunWorks();
    }

    @Test
    void aCloneOfTheDatabaseMovesItsOwnCopy() {
        deployIn("A");
        dagctl.sql("CREATE DATABASE dev CLONE db");
        dagctl.write("graphs/pipeline.yaml", CliHarness.HEADER.replace("DB", "DEV") + pipeline("S"));

        dagctl.deployFiles().assertSucceeded();

        assertThat(dagctl.rows("SELECT id FROM dev.s.stg")).containsExactly("1");
        assertKeptIn("A", "STG");
    }

    @Test
    void unlockReachesASchemaThatTheFilesNoLongerName() {
        deployIn("A");
        dagctl.intercept(SentStatements.crashingAt("CREATE TASK"));
        dagctl.writeDefinition(pipeline("S")).deployFiles().assertExit(1);

        dagctl.run("unlock", "--yes").assertSucceeded().assertOutputContains("The lock on DB.A");
        dagctl.run("rollback", "--yes", "--lock-timeout", "1s").assertSucceeded();

        assertKeptIn("A", "STG");
    }

    @Test
    @Tag("slow")
    void aReleaseThatOtherFilesLeftOpenInTheTableSchemaIsNotTakenOver() {
        deployIn("A");
        dagctl.write(
                "other/a.yaml",
                CliHarness.HEADER.replace("schema: S", "schema: A") + "graphs: {h: {nodes: {x: {sql: SELECT 1}}}}");
        dagctl.intercept(SentStatements.crashingAt("CREATE TASK"));
        dagctl.deployFiles("other").assertExit(1);
        dagctl.timer().advance(Duration.ofMinutes(2));

        dagctl.deployFiles()
                .assertExit(1)
                .assertOutputContains("a release of other files of this project is open in DB.A");
        dagctl.deployFiles("other").assertSucceeded();
        dagctl.run("plan", "--prune", "--detailed-exitcode").assertSucceeded();
    }

    @Test
    void theOldNameCannotBeReusedInTheSameRelease() {
        deployIn("S");

        dagctl.writeDefinition(pipeline("A") + "views: {stg: {query: SELECT id FROM a.stg}}")
                .deployFiles()
                .assertExit(1)
                .assertOutputContains("deploy the move first");

        assertKeptIn("S", "STG");
    }

    @Test
    void importWritesTheKeyAndPlansEmpty() {
        deployIn("A");

        dagctl.run("import", "--schema", "DB.S", "--out", "imported").assertSucceeded();

        assertThat(dagctl.directory().resolve("imported/g.yaml")).content().contains("table_schema: A");
        dagctl.run("plan", "imported", "--detailed-exitcode").assertSucceeded();
    }

    @Test
    void aHandWrittenRefreshTaskIsImportedWithItsTableAndAdopted() {
        dagctl.sql(
                "CREATE DYNAMIC TABLE db.a.stg SCHEDULER = DISABLE WAREHOUSE = wh AS SELECT id FROM db.public.t",
                "CREATE TASK db.s.load WAREHOUSE = wh AS ALTER DYNAMIC TABLE a.stg REFRESH",
                "INSERT INTO db.public.t VALUES (2)");

        dagctl.run("import", "--schema", "DB.S", "--out", "graphs").assertSucceeded();
        dagctl.deployFiles("--adopt").assertSucceeded();

        assertThat(dagctl.directory().resolve("graphs/load.yaml")).content().contains("table_schema: A");
        assertThat(dagctl.rows("SELECT id FROM db.a.stg")).containsExactly("1");
        dagctl.assertPlanIsEmpty();
    }

    @Test
    void testsNameTheTableByItsNode() {
        dagctl.writeDefinition(pipeline("A") + """
                        sources: {public.t: {columns: {id: INT}}}
                        tests:
                          loads: {given: {public.t: [{id: 4}]}, expect: {stg: [{id: 4}]}}
                          sums: {given: {stg: [{id: 4}, {id: 5}]}, expect: {total: [{n: 9}]}}
                        """).run("test").assertSucceeded();
    }

    @Test
    void validateReportsBareNamesThatMissTheTableAndMisplacedKeys() {
        dagctl.writeDefinition(pipeline("A").replace("A.stg", "stg") + """
                              back: {after: total, table_schema: B, dynamic_table: SELECT n FROM total}
                              task: {after: stg, table_schema: A, sql: SELECT 1}
                              far: {after: stg, table_schema: other.a, dynamic_table: SELECT id FROM a.stg}
                              guard: {after: stg, gate: {stg: {min_rows: 1}}}
                              meant: {wait_for: stg, dynamic_table: SELECT id FROM s.stg}
                        streams: {feed: {source: stg}}
                        views: {shown: {query: SELECT id FROM stg}}
                        checks: {stg: {min_rows: 1}}
                        """);

        CommandResult result = dagctl.run("validate", "--format", "json").assertExit(1);

        assertThat(result.json()
                        .path("diagnostics")
                        .valueStream()
                        .filter(found -> found.path("code").asText().matches("bare-name|misplaced-key|invalid-name"))
                        .map(found -> "%s %s %s"
                                .formatted(
                                        found.path("line"),
                                        found.path("severity").asText(),
                                        found.path("code").asText())))
                .containsExactly(
                        "10 error bare-name",
                        "11 error bare-name",
                        "12 error misplaced-key",
                        "13 error invalid-name",
                        "14 warning bare-name",
                        "16 warning bare-name",
                        "17 warning bare-name",
                        "18 warning bare-name");
        result.assertOutputContains("STG means DB.S.STG here", "write A.STG");
    }

    @Test
    @Tag("slow")
    void theOtherCommandsTellTwoTablesOfOneNameApart() {
        String definition = """
                sources: {public.t: {columns: {id: INT}}}
                graphs:
                  g_<% x %>:
                    for_each: {x: [a, b]}
                    table_schema: <% x %>
                    nodes:
                      stg:
                        task_name: stg_<% x %>
                        dynamic_table: SELECT id, '<% x %>' AS origin FROM public.t
                      guard_<% x %>: {after: stg, gate: {<% x %>.stg: {min_rows: 1}}}
                      total_<% x %>: {after: guard_<% x %>, dynamic_table: SELECT SUM(id) AS n FROM stg}
                checks: {a.stg: {unique: [id]}}
                tests:
                  sums: {given: {a.stg: [{id: 4}, {id: 5}]}, expect: {total_a: [{n: 9}]}}
                """;
        dagctl.writeDefinition(definition).run("test").assertSucceeded();
        dagctl.deployFiles("--run").assertSucceeded();
        assertThat(dagctl.rows("SELECT origin FROM db.b.stg")).containsExactly("b");
        for (String command : new String[] {"check", "status", "doctor", "sources", "graph"}) {
            dagctl.run(command).assertSucceeded();
        }

        dagctl.writeDefinition(definition.replace("SELECT id, ", "SELECT id + 1 AS id, "));

        assertThat(dagctl.run("preview", "--format", "json")
                        .assertSucceeded()
                        .json()
                        .path("tables")
                        .valueStream()
                        .map(table -> table.path("name").asText() + " " + table.path("added")))
                .containsExactlyInAnyOrder("a.stg 1", "b.stg 1", "total_a 1", "total_b 1");
    }

    @Test
    void aPreviewComparesAMovedTableWithItsOldSelf() {
        deployIn("A");
        dagctl.writeDefinition(pipeline("B").replace("db.public.t", "db.public.t WHERE id > 1"));

        assertThat(dagctl.run("preview", "--format", "json")
                        .assertSucceeded()
                        .json()
                        .path("tables")
                        .valueStream()
                        .map(table -> "%s %s %s"
                                .formatted(
                                        table.path("name").asText(),
                                        table.path("rows_before"),
                                        table.path("rows_after"))))
                .contains("stg 2 1");
    }
}
