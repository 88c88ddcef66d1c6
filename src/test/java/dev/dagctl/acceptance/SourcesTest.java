package dev.dagctl.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@VariantsInProcess
class SourcesTest {
    private static final String VIEWS = """
            views:
              paid: { query: SELECT id FROM raw.orders JOIN rates USING (id) }
            """;

    @RegisterExtension
    final CliHarness cli = new CliHarness();

    @BeforeEach
    void createTables() {
        cli.sql(
                "CREATE SCHEMA DB.RAW",
                "CREATE TABLE DB.RAW.ORDERS (id INT, amount NUMBER(12,2) NOT NULL, status VARCHAR DEFAULT 'new')",
                "CREATE VIEW DB.S.RATES AS SELECT id, amount AS \"a: <% b %>\" FROM DB.RAW.ORDERS");
    }

    @Test
    void writesTheTablesThatTheProjectDoesNotDeclare() throws IOException {
        cli.writeDefinition(VIEWS + """
                graphs:
                  load:
                    nodes:
                      build: { sql: CREATE OR REPLACE TABLE built AS SELECT * FROM paid }
                      read: { after: build, sql: "SELECT 1 FROM built, gone" }
                """);

        cli.run("sources").assertExit(1).assertOutputContains("added      DB.RAW.ORDERS", "skipped    DB.S.GONE");

        assertThat(read("graphs/sources.yaml")).isEqualTo("""
                sources:
                  raw.orders:
                    columns:
                      id: NUMBER
                      amount: NUMBER(12,2)
                      status: "VARCHAR DEFAULT 'new'"
                  rates:
                    columns:
                      id: NUMBER
                      "\\"a: <%% b %>\\"": NUMBER(12,2)
                """);
        assertThat(cli.run("sources", "--format", "json").json().findValuesAsText("outcome"))
                .containsExactly("unchanged", "skipped", "unchanged");
    }

    @Test
    void notesDriftAndUpdatesOnlyWhatHasChanged() throws IOException {
        cli.writeDefinition(VIEWS);
        cli.write("graphs/inputs.yaml", """
                vars: { raw: raw }
                sources:
                  # From the shop.
                  <% raw %>.orders:
                    columns:
                      id: INT NOT NULL # never reused
                      old: DATE
                      # In euros.
                      amount: NUMBER # gross

                # The end.
                """.replace("\n", "\r\n"));

        cli.run("plan")
                .assertSucceeded()
                .assertOutputContains(
                        "the source DB.RAW.ORDERS has drifted: ~ AMOUNT NUMBER -> NUMBER(12,2), + STATUS VARCHAR, - OLD");
        cli.run("sources").assertSucceeded();

        assertThat(read("graphs/inputs.yaml")).isEqualTo("""
                vars: { raw: raw }
                sources:
                  # From the shop.
                  <% raw %>.orders:
                    columns:
                      id: INT NOT NULL # never reused
                      # In euros.
                      amount: NUMBER(12,2) # gross
                      status: "VARCHAR DEFAULT 'new'"
                  rates:
                    columns:
                      id: NUMBER
                      "\\"a: <%% b %>\\"": NUMBER(12,2)

                # The end.
                """.replace("\n", "\r\n"));
        assertThat(cli.run("plan").assertSucceeded().allOutput()).doesNotContain("the source");
    }

    @Test
    void updatesOtherLayoutsAndLeavesAnchorsAlone() throws IOException {
        cli.writeDefinition(VIEWS);
        for (String layout : List.of(
                "sources: { raw.orders: { columns: { id: INT, amount: FLOAT } }, } # kept",
                "sources: {} # kept",
                "Sources: # kept",
                "database: DB # kept")) {
            cli.write("other.yaml", layout);

            cli.run("sources", "--out", "other.yaml").assertSucceeded();

            assertThat(read("other.yaml")).contains("# kept");
            assertThat(cli.run("sources", "--out", "other.yaml", "--format", "json")
                            .json()
                            .findValuesAsText("outcome"))
                    .containsExactly("unchanged", "unchanged");
        }
        String shared = "sources:\n  raw.orders: { columns: &same { id: INT } }\n  rates: { columns: *same }\n";
        cli.write("other.yaml", shared);

        cli.run("sources", "--out", "other.yaml").assertExit(1).assertOutputContains("it uses a YAML anchor");

        assertThat(read("other.yaml")).isEqualTo(shared);
    }

    @Test
    void aLoopDeclaresSourcesAndIsNotRewritten() throws IOException {
        cli.writeDefinition(VIEWS);
        String loop = """
                sources:
                  <% table %>:
                    for_each: { table: [raw.orders, rates] }
                    columns: { id: INT }
                """;
        cli.write("graphs/sources.yaml", loop);

        assertThat(cli.run("test").assertSucceeded().out())
                .contains("Compiled")
                .doesNotContainIgnoringCase("unchecked");
        cli.run("sources")
                .assertExit(1)
                .assertOutputContains("skipped    DB.RAW.ORDERS", "skipped    DB.S.RATES", "or a loop");

        assertThat(read("graphs/sources.yaml")).isEqualTo(loop);
    }

    @Test
    void neverDeploysASource() {
        cli.writeDefinition("sources:\n  absent: { columns: { id: NUMBER } }\n" + VIEWS);

        cli.run("plan").assertSucceeded().assertOutputContains("the source DB.S.ABSENT does not exist");
        cli.deployFiles().assertSucceeded();

        assertThat(cli.rows("SHOW TABLES LIKE 'ABSENT' IN SCHEMA DB.S", "name")).isEmpty();
    }

    @Test
    void reportsMistakesInSourcesWithTheirLines() {
        cli.writeDefinition(VIEWS + """
                sources:
                  raw.orders: { columns: { id: NUMBR } }
                  db.raw.orders: { columns: { id: NUMBER } }
                  paid: { columns: { id: NUMBER } }
                  rates: {}
                  a.b.c.d: { columns: { id: NUMBER } }
                """);

        JsonNode diagnostics =
                cli.run("validate", "--format", "json").assertExit(1).json().path("diagnostics");

        assertThat(diagnostics)
                .map(finding ->
                        finding.path("line") + " " + finding.path("code").asText())
                .containsExactly("8 invalid-value", "9 duplicate", "10 conflict", "11 missing-key", "12 invalid-name");
    }

    @Test
    void planAgainstABaseShowsColumnsAndBrokenReaders() {
        String project = CliHarness.HEADER + """
                sources:
                  shop.orders: { columns: { id: NUMBER, amount: "NUMBER(12,2)", region: VARCHAR } }
                graphs:
                  load:
                    nodes:
                      stg_order: { dynamic_table: "SELECT id, %s FROM shop.orders" }
                      fct_order: { after: stg_order, dynamic_table: SELECT total FROM stg_order }
                """;
        cli.write("old/shop.yaml", project.formatted("amount AS total"));
        cli.write("new/shop.yaml", project.formatted("amount AS gross, region"));
        cli.write("typo/shop.yaml", project.formatted("amuont AS total"));

        JsonNode plan = cli.run("plan", "new", "--base", "old", "--format", "json")
                .assertSucceeded()
                .json();

        assertThat(plan.findValue("columns"))
                .map(column -> column.path("change").asText() + " "
                        + column.path("name").asText())
                .containsExactlyInAnyOrder("renamed GROSS", "added REGION");
        cli.run("plan", "new", "--base", "old", "--format", "markdown")
                .assertOutputContains("+ region VARCHAR", "FCT_ORDER reads TOTAL", "shop.yaml:11");
        cli.write("source/shop.yaml", project.formatted("amount AS total").replace("amount:", "price:"));
        cli.run("plan", "source", "--base", "old")
                .assertSucceeded()
                .assertOutputContains("unknown column AMOUNT (source/shop.yaml:10)");
        cli.run("plan", "typo", "--base", "old")
                .assertExit(1)
                .assertOutputContains("unknown column AMUONT (typo/shop.yaml:10)", "did you mean \"AMOUNT\"?");
    }

    @Test
    void planAgainstABaseReportsABrokenPipeOnce() {
        String project = CliHarness.HEADER + """
                stages: { landing: {} }
                tables: { line: { columns: { id: NUMBER%s } } }
                pipes: { load_lines: { copy: "COPY INTO line (id, note) FROM (SELECT $1, $2 FROM @landing)" } }
                """;
        cli.write("old/shop.yaml", project.formatted(", note: VARCHAR"));
        cli.write("new/shop.yaml", project.formatted(""));

        assertThat(cli.run("plan", "new", "--base", "old").allOutput())
                .containsOnlyOnce("LOAD_LINES loads NOTE")
                .doesNotContain("does not compile", "declares no column");
        assertThat(cli.run("plan", "new", "--base", "new").allOutput()).containsOnlyOnce("declares no column NOTE");
    }

    @Test
    void testDoesNotBlameTheProjectForTextInADateFunction() {
        cli.writeDefinition("""
                sources: { visit: { columns: { day: VARCHAR } } }
                tables: { yearly: { columns: { year: NUMBER } } }
                graphs: { g: { nodes: { fill: { sql: INSERT INTO yearly SELECT YEAR(day) FROM visit } } } }
                tests:
                  years: { given: { visit: [{ day: 2026-03-01 }] }, run: g, expect: { yearly: [{ year: 2026 }] } }
                """);

        cli.run("test").assertSucceeded().assertOutputContains("UNCHECKED", "YEAR of text that is not cast");
    }

    @Test
    void testFailsAtTheLineOfAMisspeltColumn() {
        cli.writeDefinition("""
                sources:
                  raw.orders: { columns: { id: NUMBER, amount: NUMBER } }
                tables:
                  line: { columns: { id: NUMBER, total: NUMBER } }
                views:
                  query: { query: ../sql/query.sql }
                procedures:
                  routine: { returns: VARCHAR, body: ../sql/routine.sql }
                graphs:
                  load:
                    nodes:
                      merge: { sql: ../sql/merge.sql }
                      block: { after: merge, sql: ../sql/block.sql }
                      gate: { after: block, gate: { raw.orders: { no_rows: ../sql/gate.sql } } }
                """);
        Map<String, String> files = Map.of(
                "query", "SELECT id,\n%s\nFROM raw.orders",
                "routine", "BEGIN\nRETURN (SELECT MAX(%s) FROM raw.orders);\nEND",
                "merge",
                        "MERGE INTO line USING raw.orders o ON line.id = o.id\nWHEN MATCHED THEN UPDATE SET total = %s",
                "block", "BEGIN LET n := 1;\nDELETE FROM raw.orders WHERE %s > :n;\nEND",
                "gate", "SELECT id FROM raw.orders\nWHERE %s < 0");
        files.forEach((name, sql) -> cli.write("sql/" + name + ".sql", sql.formatted("amount")));

        assertThat(cli.run("test", "--format", "json").assertSucceeded().json().path("unchecked"))
                .isEmpty();

        files.forEach((name, sql) -> cli.write("sql/" + name + ".sql", sql.formatted("amuont")));

        assertThat(cli.run("test", "--format", "json").assertExit(1).json().path("diagnostics"))
                .filteredOn(finding -> finding.path("hint").asText().equals("did you mean \"AMOUNT\"?"))
                .map(finding -> Path.of(finding.path("file").asText()).getFileName() + ":" + finding.path("line"))
                .containsExactly("block.sql:2", "gate.sql:2", "merge.sql:2", "query.sql:2", "routine.sql:2");
    }

    private String read(String file) throws IOException {
        return Files.readString(cli.directory().resolve(file));
    }
}
