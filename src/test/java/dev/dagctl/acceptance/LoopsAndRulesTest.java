package dev.dagctl.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs graphs that are built from loops, and the data rules on columns. */
@VariantsInProcess
class LoopsAndRulesTest {
    @RegisterExtension
    final CliHarness dagctl = new CliHarness();

    private void assertImportPlansEmpty(String... texts) {
        dagctl.run("import", "--schema", "db.s", "--no-tables", "--out", "imported")
                .assertSucceeded();
        assertThat(dagctl.directory().resolve("imported/load.yaml"))
                .content()
                .contains(texts)
                .doesNotContainIgnoringCase("dagctl_");
        dagctl.run("plan", "imported", "--detailed-exitcode").assertSucceeded();
    }

    @Test
    void loopedNodesLoadTheirTablesBeforeTheNodeThatWaitsForThePattern() {
        dagctl.write("sql/copy.sql", "INSERT INTO <% feed.name %> SELECT <% feed.amount %>");
        dagctl.writeDefinition("""
                        vars:
                          feeds: [{name: orders, amount: 10}, {name: stores, amount: 5}]
                        tables:
                          <% feed.name %>: {for_each: {feed: <% feeds %>}, columns: {n: NUMBER}}
                        graphs:
                          load:
                            root: auto
                            nodes:
                              total:
                                after: copy_*
                                dynamic_table: SELECT SUM(n) AS n FROM (SELECT n FROM orders UNION ALL SELECT n FROM stores)
                              copy_<% feed.name %>: {for_each: {feed: <% feeds %>}, sql: ../sql/copy.sql}
                        """).deployFiles().assertSucceeded();

        dagctl.run("run-root", "load").assertSucceeded();

        assertThat(dagctl.rows("SELECT n FROM total")).containsExactly("15");
        dagctl.assertPlanIsEmpty();
    }

    @Test
    void columnRulesCountTheSameRowsInAGateAndInCheck() {
        dagctl.sql(
                "CREATE TABLE published (n INT)",
                "CREATE TABLE \"Raw\" (id INT, \"Part\" INT, code VARCHAR, ok BOOLEAN)",
                "INSERT INTO \"Raw\" VALUES (1, 1, '007', TRUE), (1, 2, 'it''s', TRUE), (2, NULL, 'true', NULL),"
                        + " (2, NULL, NULL, TRUE), (2, 1, '1.50', TRUE), (1, 3, 'null', TRUE)");
        dagctl.writeDefinition("""
                        checks: &rules
                          '"Raw"':
                            min_rows: 1
                            unique: [id, '"Part"']
                            not_null: id
                            accepted_values: {code: [007, it's, true, 1.50, "null", 'a\\b'], id: [1, 2], ok: [true]}
                        graphs:
                          load:
                            nodes:
                              ready: {gate: *rules}
                              publish: {after: ready, sql: INSERT INTO published SELECT 1}
                        """).deployFiles().assertSucceeded();
        dagctl.run("run-root", "load").assertSucceeded();
        dagctl.run("check").assertSucceeded();

        dagctl.sql("INSERT INTO \"Raw\" VALUES (1, 1, '7', FALSE), (NULL, 1, '1.5', TRUE), (3, 1, '007', TRUE)");

        dagctl.run("run-root", "load")
                .assertExit(3)
                .assertOutputContains("Raw breaks unique ID, Part: 2 rows; Raw breaks not_null ID: 1 row;"
                        + " Raw breaks accepted_values CODE: 2 rows; Raw breaks accepted_values ID: 1 row;"
                        + " Raw breaks accepted_values OK: 1 row");
        dagctl.run("check")
                .assertExit(3)
                .assertOutputContains(
                        "has 2 rows that are not unique in ID, \"Part\"",
                        "has 1 row with no ID",
                        "has 2 rows whose CODE is not an accepted value");
        assertThat(dagctl.rows("SELECT n FROM published")).hasSize(1);
        assertImportPlansEmpty("gate:", "unique:", "not_null: [id]", "accepted_values:");
    }

    @Test
    @Tag("slow")
    void intermediateTasksPassOnSuccessesFailuresAndSkips() {
        String numbers = IntStream.range(0, 101).mapToObj(Integer::toString).collect(Collectors.joining(", "));
        dagctl.sql("CREATE TABLE seen (n INT)", "CREATE TABLE total (n INT)");
        String graph = """
                load:
                  root: auto
                  strategy: in-place
                  nodes:
                    n_<%% i %%>: {for_each: {i: [%s]}, sql: SELECT <%% i %%>}
                    n_last: {%s}
                    sum: {after: n_*, sql: INSERT INTO total SELECT COUNT(*) FROM seen}
                """;
        dagctl.deploy(graph.formatted(numbers, "sql: INSERT INTO seen SELECT 1"))
                .assertSucceeded();
        dagctl.run("run-root", "load").assertSucceeded().assertOutputContains("108 succeeded");
        assertThat(dagctl.rows("SELECT n FROM total")).containsExactly("1");
        assertImportPlansEmpty("root: auto");

        dagctl.deploy(graph.formatted(numbers, "sql: SELECT 1 / 0")).assertSucceeded();
        dagctl.run("run-root", "load").assertExit(3).assertOutputContains("n_last failed");
        dagctl.deploy(graph.formatted(numbers, "when: 1 = 2, sql: SELECT 1")).assertSucceeded();
        dagctl.run("run-root", "load").assertSucceeded().assertOutputContains("n_last was skipped");
        assertThat(dagctl.rows("SELECT n FROM total")).containsExactly("1");
    }
}
