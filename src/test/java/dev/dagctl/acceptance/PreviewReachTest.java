package dev.dagctl.acceptance;

import static dev.dagctl.acceptance.PreviewProbe.lines;
import static dev.dagctl.acceptance.PreviewProbe.tables;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dagctl.emulator.fault.StatementInterceptor;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a preview builds, and from which inputs. */
@VariantsInProcess
class PreviewReachTest {
    private static final String MART = """
        graphs:
          mart:
            nodes:
              stg: { dynamic_table: "SELECT id, amount FROM raw.orders" }
              paid: { after: stg, key: [id], dynamic_table: "SELECT id, amount FROM stg WHERE amount > 0" }
              total: { after: paid, dynamic_table: "SELECT SUM(amount) AS amount FROM paid" }
        """;

    @RegisterExtension
    final CliHarness cli = new CliHarness();

    private final PreviewProbe probe = new PreviewProbe(cli);

    @BeforeEach
    void createSource() {
        cli.sql(
                "CREATE SCHEMA DB.RAW", "CREATE TABLE DB.RAW.ORDERS (id INT, amount INT)",
                "INSERT INTO DB.RAW.ORDERS VALUES (1, 10), (2, 20), (3, 30)", "USE SCHEMA DB.S");
    }

    private void deploy(String sections) {
        cli.writeDefinition(sections).deployFiles().assertSucceeded();
    }

    private JsonNode preview(String sections, String... options) {
        cli.writeDefinition(sections);
        return probe.preview(0, options);
    }

    @Test
    void saysThatRowsWaitingUpstreamAreNotPreviewed() {
        String sections = """
            tables:
              line: { columns: { id: INT, amount: INT } }
            streams:
              new_orders: { source: raw.orders }
            graphs:
              load:
                nodes:
                  add_lines: { sql: "INSERT INTO line SELECT id, amount FROM new_orders" }
                  stg: { after: add_lines, dynamic_table: "SELECT id, amount FROM line" }
                  paid: { after: stg, dynamic_table: "SELECT id FROM stg WHERE amount > 0" }
            """;
        deploy(sections);
        cli.sql("INSERT INTO raw.orders VALUES (4, 40)");

        JsonNode result = preview(sections.replace("amount > 0", "amount > 50"));

        assertThat(result.get("differs").asBoolean()).isFalse();
        assertThat(result.get("notes").toString()).contains("add_lines is unchanged and does not run");
    }

    @Test
    void buildsOnlyWhatTheChangeReachesAndStopsAtAnIdenticalTable() {
        // An outage would start a preview again, and repeat the statements that are counted here.
        cli.useQuirks();
        deploy(MART);
        cli.sql("INSERT INTO raw.orders VALUES (4, 40)");
        cli.takeWrites();
        assertThat(tables(preview(MART))).isEmpty();
        assertThat(cli.takeWrites()).isEmpty();

        assertThat(tables(preview(MART.replace("amount > 0", "amount > 10"))))
                .containsExactly("paid 3>2 +0 -1 ~0", "total 1>1 +1 -1 ~0");
        assertThat(cli.takeWrites())
                .filteredOn(sent -> sent.contains("CLONE"))
                .singleElement()
                .asString()
                .contains("CLONE DB.S.STG AT (TIMESTAMP");

        assertThat(tables(preview(MART.replace("amount > 0", "amount >= 1")))).containsExactly("paid 3>3 +0 -0 ~0");
        assertThat(cli.takeWrites()).noneMatch(sent -> sent.contains("TOTAL"));

        // The late row is in the source and not yet in stg, which must not make it a difference.
        assertThat(tables(preview(MART.replace("FROM stg", "FROM raw.orders")))).containsExactly("paid 4>4 +0 -0 ~0");
    }

    @Test
    @Tag("slow")
    void reportsNewRemovedAndRenamedTablesAndWorksBeforeAnyDeploy() {
        cli.write("old/pipeline.yaml", CliHarness.HEADER + MART);
        String edited = MART.replace("paid: {", "sold: { renamed_from: paid,")
                .replace("amount > 0", "amount > 10")
                .replace("total: { after: paid", "sums: { after: sold")
                .replace("FROM paid", "FROM sold");
        List<String> expected = List.of("sold 3>2 +0 -1 ~0", "sums 0>1 +1 -0 ~0", "total 1>0 +0 -1 ~0");
        assertThat(tables(preview(edited, "--base", "old"))).containsExactlyInAnyOrderElementsOf(expected);
        deploy(MART);
        assertThat(tables(preview(edited))).containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void aRowThatArrivesDuringThePreviewIsOnNeitherSideEvenThroughAnotherTeamsView() {
        cli.sql("CREATE VIEW raw.recent AS SELECT raw.orders.id, db.raw.orders.amount FROM orders");
        String sections = """
            functions:
              fee: { args: { amount: INT }, returns: INT, body: "amount + 1" }
            views:
              priced: { query: "SELECT id, fee(amount) AS price, CURRENT_TIMESTAMP() AS seen, SYSDATE() AS utc FROM raw.recent", key: [id] }
            graphs:
              mart:
                nodes:
                  dear: { dynamic_table: "SELECT id FROM priced WHERE price > 25" }
            """;
        deploy(sections);
        cli.writeDefinition(sections.replace("amount + 1", "IFF(amount = 20, 26, amount + 1)"));
        AtomicBoolean inserted = new AtomicBoolean();
        cli.intercept(statement -> {
            if (statement.text().startsWith("CREATE TRANSIENT SCHEMA") && !inserted.getAndSet(true)) {
                cli.timer().advance(Duration.ofSeconds(1));
                cli.sql("INSERT INTO raw.orders VALUES (9, 90)");
            }
            return StatementInterceptor.StatementAction.PROCEED;
        });

        assertThat(tables(
                        cli.run("preview", "--format", "json").assertSucceeded().json()))
                .containsExactly("priced 3>3 +0 -0 ~1", "dear 1>2 +1 -0 ~0");
        assertThat(inserted).isTrue();
    }

    @Test
    void streamsSequencesAndLoadTimesAreTheSameOnBothSides() {
        String sections = """
            sequences:
              line_key: { start: 100 }
            tables:
              line:
                columns:
                  k: INT DEFAULT line_key.NEXTVAL
                  id: INT
                  amount: INT
                  loaded: TIMESTAMP_LTZ DEFAULT CURRENT_TIMESTAMP()
                primary_key: [id]
              audit: { columns: { id: INT, amount: INT } }
            streams:
              new_orders: { source: raw.orders }
              new_lines: { source: line }
            graphs:
              load:
                nodes:
                  add_lines: { sql: "INSERT INTO line (id, amount) SELECT id, amount FROM new_orders ORDER BY id" }
                  copy_lines: { after: add_lines, sql: "INSERT INTO audit SELECT id, amount FROM new_lines" }
            """;
        deploy(sections);
        cli.sql("INSERT INTO raw.orders VALUES (4, 40)");
        cli.run("run-root", "load").assertSucceeded();
        cli.sql("INSERT INTO raw.orders VALUES (5, 50), (6, 60)");

        JsonNode result = preview(sections.replace(
                        "      amount: INT\n",
                        "      total: { type: INT, renamed_from: amount }\n      note: VARCHAR\n")
                .replace("(id, amount) SELECT id, amount", "(id, total) SELECT id, LEAST(amount, 55)")
                .replace("id, amount FROM new_lines", "id, total FROM new_lines"));

        assertThat(tables(result)).containsExactly("line 3>3 +0 -0 ~1", "audit 3>3 +1 -1 ~0");
        assertThat(lines(result.at("/tables/0/columns"), "name", "change"))
                .containsExactly("TOTAL: renamed", "NOTE: added");
    }

    @Test
    @Tag("slow")
    void runsEveryWriterOfATableInTheGraphsOrderWithTheGraphsConfig() {
        cli.sql("CREATE TABLE staging (id INT)", "CREATE TABLE result (id INT)");
        String sections = """
            graphs:
              load:
                config: { above: 1 }
                nodes:
                  fill: { sql: "INSERT INTO staging SELECT id FROM raw.orders" }
                  move:
                    after: fill
                    sql: |
                      BEGIN
                        CREATE TEMPORARY TABLE picked AS SELECT id FROM staging WHERE id > SYSTEM$GET_TASK_GRAPH_CONFIG('above')::INT;
                        BEGIN TRANSACTION;
                        INSERT INTO result SELECT picked.id FROM picked;
                        COMMIT;
                        CALL SYSTEM$SET_RETURN_VALUE('done');
                      END
                  filled: { after: fill, gate: { staging: { min_rows: 1 } } }
                  clear: { after: [move, filled], sql: TRUNCATE TABLE staging }
            """;
        deploy(sections);

        assertThat(tables(preview(sections.replace("above: 1", "above: 2")))).containsExactly("result 2>1 +0 -1 ~0");

        JsonNode refilled = preview(sections.replace("FROM raw.orders", "FROM raw.orders WHERE id < 3"));
        assertThat(tables(refilled)).containsExactlyInAnyOrder("result 2>1 +0 -1 ~0", "staging 0>0 +0 -0 ~0");
        assertThat(lines(refilled.get("checks"), "status", "observed"))
                .containsExactly("unchecked: staging is written again after the gate");
    }

    @Test
    void aStagingTableThatEndsUpEmptyOnBothSidesDoesNotEndItsBranch() {
        cli.sql("CREATE TABLE staging (id INT)", "CREATE TABLE result (id INT)");
        String sections = """
            views:
              staged: { query: "SELECT id FROM staging WHERE id > 0" }
            graphs:
              load:
                nodes:
                  fill: { sql: "INSERT INTO staging SELECT id FROM raw.orders" }
                  move: { after: fill, sql: "INSERT INTO result SELECT id FROM staged" }
                  clear: { wait_for: move, sql: TRUNCATE TABLE staging }
                  near: { after: move, dynamic_table: "SELECT id FROM result" }
                  middle: { after: near, dynamic_table: "SELECT id FROM near" }
                  far: { after: middle, dynamic_table: "SELECT id FROM middle" }
            """;
        deploy(sections);

        for (String edited : List.of(
                sections.replace("raw.orders", "raw.orders WHERE id > 1"), sections.replace("id > 0", "id > 1"))) {
            assertThat(tables(preview(edited)))
                    .contains("result 3>2 +0 -1 ~0", "near 3>2 +0 -1 ~0", "middle 3>2 +0 -1 ~0", "far 3>2 +0 -1 ~0");
        }
    }

    @Test
    @Tag("slow")
    void theSameTextWithAnotherCollationDoesNotEndItsBranch() {
        String sections = """
            views:
              named: { query: "SELECT id::VARCHAR AS name FROM raw.orders" }
              passed: { query: "SELECT name FROM named" }
              counted: { query: "SELECT COUNT(DISTINCT name) AS names FROM passed" }
            """;
        deploy(sections);

        assertThat(tables(preview(sections.replace("id::VARCHAR", "COLLATE(id::VARCHAR, '')"))))
                .contains("counted 1>1 +0 -0 ~0");
    }

    @Test
    @Tag("slow")
    void namesAChangedPolicyOrFrozenRegion() {
        cli.sql("CREATE ROW ACCESS POLICY few AS (id INT) RETURNS BOOLEAN -> id > 1");
        String frozen = MART.replace("key: [id],", "key: [id], frozen_where: id < 2,");
        String guarded = frozen.replace("stg: {", "stg: { row_access_policy: { name: few, on: [id] },");
        deploy(MART);

        JsonNode result = preview(guarded);
        assertThat(lines(result.get("skipped"), "node", "reason"))
                .contains("paid: it has a frozen region, whose rows no query gives");
        assertThat(result.get("notes").toString()).contains("the policies of stg change");

        deploy(guarded);
        JsonNode unchanged = preview(guarded);
        assertThat(unchanged.get("skipped")).isEmpty();
        assertThat(unchanged.get("notes")).isEmpty();
        assertThat(preview(frozen).get("notes").toString()).contains("the policies of stg change");
    }

    @Test
    @Tag("slow")
    void showsAMistakeInABlockAndSaysThatAFailingGateWouldStopTheRun() {
        cli.sql("CREATE TABLE result (id INT)");
        String sections = MART + """
                  enough: { after: paid, gate: { paid: { min_rows: 3 } } }
                  keep: { after: enough, sql: "BEGIN INSERT INTO result SELECT id FROM paid; END" }
            """;
        deploy(sections);

        cli.writeDefinition(sections.replace("amount > 0", "amount > 10")
                .replace("SELECT id FROM paid", "SELECT missing FROM paid"));
        JsonNode result = probe.preview(3);

        assertThat(lines(result.get("failures"), "message"))
                .singleElement()
                .asString()
                .contains("invalid identifier 'MISSING'");
        assertThat(result.get("notes").toString()).contains("the gate enough fails");
    }

    @Test
    @Tag("slow")
    void nodesThatShareASequenceGetTheSameValuesOnBothSides() {
        String sections = """
            vars: { parts: [a, b, c, d, e, f] }
            sequences:
              row_key: { start: 1 }
            functions:
              twice: { args: { n: INT }, returns: INT, body: "n * 2" }
            tables:
              part_<% part %>:
                for_each: { part: <% parts %> }
                columns: { k: INT DEFAULT row_key.NEXTVAL, n: INT }
            graphs:
              load:
                root: auto
                nodes:
                  fill_<% part %>:
                    for_each: { part: <% parts %> }
                    sql: INSERT INTO part_<% part %> (n) SELECT twice(1)
            """;
        deploy(sections);

        assertThat(tables(preview(sections.replace("n * 2", "n + n"))))
                .hasSize(6)
                .allMatch(table -> table.endsWith("1>1 +0 -0 ~0"));
    }

    @Test
    @Tag("slow")
    void explainsRowsThatDifferThroughARandomDefault() {
        cli.sql("CREATE TABLE event (id VARCHAR DEFAULT UUID_STRING(), n INT)");
        String sections = "graphs: { load: { nodes: { add: { sql: INSERT INTO event (n) SELECT 1 + 1 } } } }\n";
        deploy(sections);

        assertThat(preview(sections.replace("1 + 1", "2")).get("notes").toString())
                .contains("a default of event calls UUID_STRING");
    }

    @Test
    @Tag("slow")
    void aChangedFileFormatSkipsWhatLoadsFilesAndAnUnchangedLoadIsAnInput() {
        String sections = """
        file_formats:
          shop_csv: { type: csv, skip_header: 1 }
        stages:
          landing: { file_format: shop_csv }
        pipes:
          auto_load: { copy: COPY INTO raw.orders FROM @landing/auto/ }
        graphs:
          load:
            nodes:
              copy_orders: { sql: COPY INTO raw.orders FROM @landing/daily/ }
              big: { after: copy_orders, dynamic_table: "SELECT id FROM raw.orders WHERE amount > 10" }
        """;
        deploy(sections);

        JsonNode downstream = preview(sections.replace("> 10", "> 20"));
        assertThat(tables(downstream)).containsExactly("big 2>1 +0 -1 ~0");
        assertThat(downstream.get("skipped")).isEmpty();

        assertThat(lines(
                        preview(sections.replace("skip_header: 1", "skip_header: 2"))
                                .get("skipped"),
                        "node",
                        "reason"))
                .containsExactlyInAnyOrder(
                        "auto_load: it loads files, so what it will load from now on is not previewed",
                        "copy_orders: it runs COPY",
                        "raw.orders: not previewed: it depends on copy_orders",
                        "big: not previewed: it depends on copy_orders");
    }

    @Test
    void aFailedBuildOrCheckIsAResult() {
        String sections = MART + """
                  enough: { after: paid, gate: { paid: { min_rows: 3 } } }
            checks:
              total: { min_rows: 1, max_age: 1h }
            """;
        deploy(sections);

        cli.writeDefinition(sections.replace("amount > 0", "amount > 10"));
        assertThat(lines(probe.preview(3).get("checks"), "table", "rule", "status"))
                .containsExactlyInAnyOrder(
                        "paid: min_rows: failed", "total: min_rows: passed", "total: max_age: unchecked");

        cli.writeDefinition(sections.replace("amount > 0", "missing > 0"));
        JsonNode broken = probe.preview(3);
        assertThat(lines(broken.get("failures"), "node", "message"))
                .singleElement()
                .asString()
                .startsWith("paid: ")
                .contains("MISSING");
        assertThat(lines(broken.get("skipped"), "node", "reason"))
                .containsExactly("total: not previewed: it depends on paid");
        assertThat(lines(broken.get("checks"), "status")).containsOnly("unchecked");

        cli.writeDefinition(sections.replace("FROM stg", "FROM raw.nowhere"));
        assertThat(lines(probe.preview(3).get("failures"), "message"))
                .singleElement()
                .asString()
                .contains("DB.RAW.NOWHERE does not exist");
    }

    @Test
    void aColumnComputedFromAMaskedOneIsUnchecked() {
        cli.sql(
                "CREATE MASKING POLICY hide AS (v INT) RETURNS INT -> 0",
                "ALTER TABLE raw.orders MODIFY COLUMN amount SET MASKING POLICY db.s.hide");
        String sections = "views:\n  doubled: { query: \"SELECT id, amount * 2 AS twice FROM raw.orders\" }\n";
        deploy(sections);

        JsonNode result = preview(sections.replace("* 2", "* 3"));

        assertThat(lines(result.at("/tables/0/columns"), "name", "change")).containsExactly("TWICE: unchecked");
    }
}
