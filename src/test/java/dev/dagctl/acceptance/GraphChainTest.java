package dev.dagctl.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.emulator.fault.StatementInterceptor;
import dev.dagctl.model.pipeline.GraphSignal;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.SchemaName;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs graphs after other graphs, and counts the rows that each run writes. */
@VariantsInProcess
class GraphChainTest {
    private static final String CHAIN = """
        load:
          nodes:
            copy: {sql: INSERT INTO raw SELECT 1 / MAX(n) FROM divisor}
        marts:
          after: load
          nodes:
            total: {sql: INSERT INTO mart SELECT COUNT(*) FROM raw}
        """;
    private static final String OTHER = "other: {nodes: {idle: {sql: SELECT 1}}}\n";

    @RegisterExtension
    final CliHarness dagctl = new CliHarness();

    @BeforeEach
    void createTables() {
        dagctl.sql("CREATE TABLE raw (n INT)", "CREATE TABLE mart (n INT)", "CREATE TABLE divisor AS SELECT 1 AS n");
    }

    /** Lets every trigger that is due fire, and returns one row for each run of marts so far. */
    private List<String> martRuns() {
        for (int round = 0; round < 2; round++) {
            dagctl.timer().advance(Duration.ofMinutes(1));
            dagctl.emulator().tick();
            dagctl.emulator().awaitIdle();
        }
        return dagctl.rows("SELECT n FROM db.s.mart ORDER BY n");
    }

    private void run(String graph) {
        dagctl.run("run-root", graph).assertSucceeded();
    }

    @Test
    void startsOnceForEachSuccessAndWaitsWhilePaused() {
        dagctl.deploy(CHAIN).assertSucceeded();
        dagctl.assertPlanIsEmpty();
        assertThat(martRuns()).isEmpty();
        run("load");
        assertThat(martRuns()).containsExactly("1");

        dagctl.sql("UPDATE divisor SET n = 0");
        dagctl.run("run-root", "load").assertExit(3);
        assertThat(martRuns()).containsExactly("1");
        dagctl.sql("UPDATE divisor SET n = 1");
        dagctl.run("run-root", "load", "--retry").assertSucceeded();
        assertThat(martRuns()).containsExactly("1", "2");

        dagctl.run("pause", "marts").assertSucceeded();
        run("load");
        run("load");
        assertThat(martRuns()).containsExactly("1", "2");
        dagctl.run("resume", "marts").assertSucceeded();
        assertThat(martRuns()).containsExactly("1", "2", "4");
        assertThat(dagctl.rows("SELECT run_id FROM "
                        + new GraphSignal(new SchemaName(new Identifier("DB"), new Identifier("S")), "marts", "load")
                                .table()))
                .hasSize(1);
        dagctl.run("status").assertSucceeded().assertOutputContains("after load", "the signal from load to marts");
    }

    @Test
    void aListWaitsForAllAndAManualRunOrABackfillLeavesTheSignalsAlone() {
        dagctl.deploy(CHAIN.replace("after: load", "after: [other, LOAD]") + OTHER)
                .assertSucceeded();
        run("load");
        assertThat(martRuns()).isEmpty();
        run("marts");
        dagctl.run("backfill", "marts", "--from", "2026-03-01", "--to", "2026-03-01")
                .assertSucceeded();
        dagctl.run("backfill", "other", "--from", "2026-03-01", "--to", "2026-03-01")
                .assertSucceeded();
        assertThat(martRuns()).hasSize(2);
        run("other");
        assertThat(martRuns()).hasSize(3);
    }

    @Test
    void skippedNodesSignalAndAFailedFinalizerDoesNot() {
        dagctl.deploy("""
            load:
              nodes:
                start: {sql: SELECT 1}
                never: {after: start, when: 1 = 2, sql: SELECT 1}
                tidy:
                  finalizer: true
                  sql: BEGIN INSERT INTO raw SELECT 1 / MAX(n) FROM divisor; RETURN 'it''s done'; END
            marts: {after: load, root: auto, when: 1 = 1, nodes: {total: {sql: INSERT INTO mart SELECT COUNT(*) FROM raw}}}
            """).assertSucceeded();
        run("load");
        assertThat(martRuns()).containsExactly("1");
        dagctl.sql("UPDATE divisor SET n = 0");
        dagctl.run("run-root", "load").assertExit(3);
        assertThat(martRuns()).containsExactly("1");

        dagctl.run("import", "--schema", "db.s", "--no-tables", "--out", "imported")
                .assertSucceeded();
        assertThat(dagctl.directory().resolve("imported/marts.yaml"))
                .content()
                .contains("after: load")
                .doesNotContainIgnoringCase("dagctl_");
        dagctl.run("plan", "imported", "--detailed-exitcode").assertSucceeded();
    }

    @Test
    void aWaitingSignalSurvivesRenamesAndARollbackAndRemovingAfterCleansUp() {
        dagctl.deploy(CHAIN.replace("after: load", "after: [load, other]") + OTHER)
                .assertSucceeded();
        run("load");
        String renamed = CHAIN.replace("load:", "fetch:\n  renamed_from: load")
                .replace("marts:", "report:\n  renamed_from: marts");
        dagctl.deploy(renamed.replace("after: load", "after: [fetch, other]") + OTHER)
                .assertSucceeded();
        dagctl.run("rollback", "--yes").assertSucceeded();
        assertThat(martRuns()).isEmpty();
        dagctl.deploy(CHAIN + OTHER).assertSucceeded();
        assertThat(martRuns()).containsExactly("1");

        dagctl.deploy(CHAIN.replace("after: load", "") + OTHER).assertSucceeded();
        assertThat(dagctl.rows("SHOW TABLES LIKE 'DAGCTL_SIGNAL%'")).isEmpty();
        assertThat(dagctl.rows("SHOW STREAMS")).isEmpty();
        dagctl.run("rollback", "--yes").assertSucceeded();
        assertThat(martRuns()).containsExactly("1");
    }

    @Test
    @Tag("slow")
    void addingAfterInventsNoSignalAndAMoveToAnotherSchemaKeepsOne() {
        dagctl.sql("CREATE SCHEMA DB.M");
        String load = "load: {nodes: {copy: {sql: INSERT INTO raw SELECT 1}}}";
        String marts = CliHarness.HEADER
                + "graphs: {marts: {after: load, nodes: {total: {sql: INSERT INTO s.mart SELECT 1}}}}";
        dagctl.write("graphs/marts.yaml", marts.replace("after: load, ", ""));
        dagctl.deploy(load).assertSucceeded();
        run("load");
        dagctl.write("graphs/marts.yaml", marts);
        dagctl.deployFiles().assertSucceeded();
        assertThat(martRuns()).isEmpty();
        dagctl.deployFiles("graphs/pipeline.yaml").assertExit(1).assertOutputContains("it would never start again");

        run("load");
        dagctl.write("graphs/marts.yaml", marts.replace("schema: S", "schema: M\nmoved_from: S"));
        dagctl.deployFiles("--allow", "move").assertSucceeded();
        assertThat(martRuns()).hasSize(1);
        run("load");
        assertThat(martRuns()).hasSize(2);
    }

    @Test
    @Tag("slow")
    void previewsAndTestsIgnoreTheSignals() {
        dagctl.deploy(CHAIN).assertSucceeded();
        run("load");
        dagctl.writeDefinition("""
        sources: {raw: {columns: {n: INT}}, mart: {columns: {n: INT}}, divisor: {columns: {n: INT}}}
        tests: {counts: {given: {raw: [{n: 1}]}, run: marts, expect: {mart: [{n: 2}]}}}
        graphs:
        """
                + (CHAIN.replace("COUNT(*)", "2 * COUNT(*)").replace("after: load", "after: [load, other]") + OTHER)
                        .indent(2));
        assertThat(dagctl.run("preview").assertSucceeded().allOutput())
                .contains("mart")
                .doesNotContainIgnoringCase("signal")
                .doesNotContain("dagctl_");
        dagctl.run("test").assertSucceeded().assertOutputContains("1 test passed");
        assertThat(martRuns()).containsExactly("1");
    }

    @Test
    @Tag("slow")
    void deployRunFollowsTheRunThatTheSignalHasAlreadyStarted() {
        dagctl.intercept(SentStatements.before("ALTER TASK DB.S.DAGCTL_START_MARTS SUSPEND", () -> {
            dagctl.timer().advance(Duration.ofMinutes(1));
            dagctl.emulator().tick();
            dagctl.emulator().awaitIdle();
        }));
        dagctl.deploy(CHAIN, "--run").assertSucceeded().assertOutputContains("marts succeeded");
        assertThat(martRuns()).containsExactly("1");
        assertThat(dagctl.run("history", "marts", "--format", "json").out()).contains("TRIGGER");
    }

    @Test
    void graphsInTwoSchemasAreImportedOneAtATime() {
        dagctl.sql("CREATE SCHEMA db.other");
        dagctl.write(
                "graphs/other.yaml",
                CliHarness.HEADER.replace("schema: S", "schema: OTHER")
                        + "graphs: {marts: {after: load, nodes: {a: {sql: SELECT 1}}}}");
        dagctl.deploy("load: {nodes: {b: {sql: SELECT 1}}}").assertSucceeded();

        for (String schema : List.of("other", "s")) {
            dagctl.run("import", "--schema", "db." + schema, "--no-tables", "--out", "imported/" + schema)
                    .assertSucceeded()
                    .assertOutputContains(
                            "import that graph's schema too", "dagctl deploy imported/" + schema + " OTHER_FOLDER");
        }

        dagctl.run("plan", "imported", "--detailed-exitcode").assertSucceeded();
    }

    @Test
    @Tag("slow")
    void aSignalSharesTheFinalizerWithNotify() {
        dagctl.sql("CREATE NOTIFICATION INTEGRATION mail TYPE = EMAIL ENABLED = TRUE");
        dagctl.deploy(CHAIN.replace("load:", "load:\n  notify: {integration: mail, to: ops@example.com}"))
                .assertSucceeded();
        dagctl.sql("UPDATE divisor SET n = 0");
        dagctl.run("run-root", "load").assertExit(3);
        assertThat(martRuns()).isEmpty();
        assertThat(dagctl.rows("SHOW SENT NOTIFICATIONS")).hasSize(1);
        dagctl.sql("UPDATE divisor SET n = 1");
        run("load");
        assertThat(martRuns()).containsExactly("1");
        dagctl.run("import", "--schema", "db.s", "--no-tables", "--out", "imported")
                .assertSucceeded();
        dagctl.run("plan", "imported", "--detailed-exitcode").assertSucceeded();
    }

    @Test
    @Tag("slow")
    void aFailedManualRunCanBeRetriedAndAFailedRemovalOfAfterKeepsTheSignal() {
        String chain = CHAIN.replace("COUNT(*) FROM raw", "1 / MAX(n) FROM divisor")
                        .replace("after: load", "after: [load, other]")
                + OTHER;
        dagctl.deploy(chain).assertSucceeded();
        run("load");
        dagctl.sql("UPDATE divisor SET n = 0");
        dagctl.run("run-root", "marts").assertExit(3);
        dagctl.sql("UPDATE divisor SET n = 1");
        dagctl.run("run-root", "marts", "--retry").assertSucceeded();
        dagctl.run("run-root", "marts", "--no-wait").assertSucceeded();
        assertThat(martRuns()).hasSize(2);

        dagctl.intercept(SentStatements.failingUntilRollback("CREATE TASK DB.S.TOTAL"));
        dagctl.deploy(chain.replace("after: [load, other]", ""))
                .assertExit(1)
                .assertOutputContains("It was rolled back");
        dagctl.intercept(StatementInterceptor.NONE);
        run("other");
        assertThat(martRuns()).hasSize(3);
    }

    @Test
    @Tag("slow")
    void atomicGraphsSignalAndWaitToo() {
        dagctl.deploy(CHAIN.replace("  nodes:", "  strategy: atomic\n  nodes:")).assertSucceeded();
        dagctl.assertPlanIsEmpty();
        run("load");
        assertThat(martRuns()).containsExactly("1");
        run("marts");
        dagctl.run("backfill", "load", "--from", "2026-03-01", "--to", "2026-03-01")
                .assertSucceeded();
        assertThat(martRuns()).containsExactly("1", "1");
    }

    @Test
    void deployRunsEachGraphOnceAndInOrder() {
        dagctl.deploy(
                        "a_last: {after: marts, nodes: {mark: {sql: INSERT INTO mart SELECT 100 + COUNT(*) FROM mart}}}\n"
                                + CHAIN,
                        "--run")
                .assertSucceeded();
        assertThat(martRuns()).containsExactly("1", "101");
    }

    @Test
    @Tag("slow")
    void checkNamesTheUpstreamGraphAndASignalThatIsGoingStale() {
        dagctl.writeDefinition("checks: {mart: {max_age: 1h}}\ngraphs:\n"
                        + CHAIN.replace("COUNT(*) FROM raw", "1").indent(2))
                .deployFiles()
                .assertSucceeded();
        dagctl.sql("UPDATE divisor SET n = 0");
        dagctl.run("run-root", "load").assertExit(3);
        dagctl.run("check")
                .assertExit(3)
                .assertOutputContains("marts runs after load, and in its last run, copy failed");
        dagctl.run("pause", "marts").assertSucceeded();
        dagctl.sql("UPDATE divisor SET n = 1");
        run("load");
        dagctl.timer().advance(Duration.ofDays(12));
        dagctl.run("check").assertExit(3).assertOutputContains("the signal from load to marts goes stale in");
    }

    @Test
    void refusesCyclesUnknownGraphsAndASecondTrigger() {
        dagctl.writeGraphs("""
            a: {after: b, nodes: {x: {sql: SELECT 1}}}
            b: {after: a, schedule: 1h, nodes: {y: {sql: SELECT 1}}}
            load: {nodes: {z: {sql: SELECT 1}}}
            c: {after: laod, nodes: {w: {sql: SELECT 1}}}
            """);
        dagctl.run("validate")
                .assertExit(1)
                .assertOutputContains("a -> b -> a", "both \"after\" and \"schedule\"", "did you mean \"load\"");
    }

    @Test
    @Tag("slow")
    void aReleaseThatIsKilledAtAnyStatementNeitherLosesNorInventsASignal() {
        String before = CHAIN.replace("after: load", "after: [load, other]") + OTHER;
        String after = before.replace("load:", "fetch:\n  renamed_from: load")
                .replace("[load,", "[fetch,")
                .replace("marts:", "report:\n  renamed_from: marts");
        dagctl.deploy(before).assertSucceeded();
        dagctl.takeWrites();
        dagctl.deploy(after).assertSucceeded();
        List<String> statements = dagctl.takeWrites().stream()
                .filter(sql -> !sql.matches("(?s).*DAGCTL_(LOCK|JOURNAL).*"))
                .toList();
        dagctl.run("rollback", "--yes").assertSucceeded();
        dagctl.writeGraphs(before);
        int stride = Integer.getInteger("chain.stride", 9);
        int expected = 0;
        for (int index = stride / 2; index < statements.size(); index += stride) {
            run("load");
            dagctl.intercept(SentStatements.crashingAt(statements.get(index)));
            dagctl.deploy(after).assertExit(1);
            dagctl.intercept(StatementInterceptor.NONE);
            assertThat(martRuns()).as(statements.get(index)).hasSize(expected);
            if (index % 2 == 0) {
                dagctl.deployFiles().assertSucceeded();
            }
            dagctl.run("rollback", "--yes").assertSucceeded();
            dagctl.writeGraphs(before);
            run("other");
            expected++;
            assertThat(martRuns()).as(statements.get(index)).hasSize(expected);
        }
        assertThat(expected).isPositive();
    }

    private void deployInTwoSchemas() {
        dagctl.sql("CREATE SCHEMA db.m");
        dagctl.write(
                "graphs/marts.yaml",
                CliHarness.HEADER.replace("schema: S", "schema: M")
                        + "graphs: {marts: {after: load, nodes: {a: {sql: INSERT INTO s.mart SELECT 1}}}}");
        dagctl.deploy("load: {nodes: {b: {sql: SELECT 1}}}").assertSucceeded();
    }

    @Test
    void theUpstreamFileAloneIsRefusedWhileAGraphInAnotherSchemaWaits() {
        deployInTwoSchemas();
        dagctl.run("plan", "graphs/pipeline.yaml").assertExit(1).assertOutputContains("marts in DB.M runs after load");
        dagctl.deployFiles("graphs/pipeline.yaml").assertExit(1).assertOutputContains("it would never start again");
        run("load");
        assertThat(martRuns()).hasSize(1);

        dagctl.sql("DROP SCHEMA db.m");
        dagctl.deployFiles("graphs/pipeline.yaml").assertSucceeded().assertOutputContains("is gone or is hidden");
    }

    @Test
    void removingAfterWithoutTheUpstreamFileWarnsAndTheHintWorks() {
        deployInTwoSchemas();
        dagctl.write(
                "graphs/marts.yaml",
                CliHarness.HEADER.replace("schema: S", "schema: M")
                        + "graphs: {marts: {nodes: {a: {sql: INSERT INTO s.mart SELECT 1}}}}");
        String warning = "if graph load is still deployed in another schema";

        assertThat(dagctl.run("plan").assertSucceeded().allOutput()).doesNotContain(warning);
        dagctl.run("plan", "graphs/marts.yaml").assertSucceeded().assertOutputContains(warning);
        dagctl.deployFiles("graphs/marts.yaml").assertSucceeded().assertOutputContains(warning);

        dagctl.deployFiles().assertSucceeded();
        run("load");
        assertThat(martRuns()).isEmpty();
    }

    @Test
    @Tag("slow")
    void aReleaseThatAddedAGraphInAnotherSchemaCanBeRolledBack() {
        dagctl.deploy("load: {nodes: {b: {sql: SELECT 1}}}").assertSucceeded();
        deployInTwoSchemas();
        dagctl.run("rollback", "--yes").assertSucceeded();
        run("load");
    }

    @Test
    @Tag("slow")
    void theTableOfASignalStaysWhileAnUndeclaredGraphWritesIt() {
        dagctl.deploy(CHAIN).assertSucceeded();
        dagctl.deploy(CHAIN.substring(CHAIN.indexOf("marts:")).replace("after: load", ""))
                .assertSucceeded();
        dagctl.writeGraphs(CHAIN.replace("after: load", ""));
        run("load");
        dagctl.deployFiles().assertSucceeded();
        assertThat(dagctl.rows("SHOW TABLES LIKE 'DAGCTL_SIGNAL%'")).isEmpty();
    }

    @Test
    void statusAndCheckNameTheCommandAfterAManualStartWasKilled() {
        dagctl.deploy(CHAIN).assertSucceeded();
        dagctl.intercept(SentStatements.crashingAt("EXECUTE TASK"));
        dagctl.run("run-root", "marts").assertExit(1);
        dagctl.intercept(StatementInterceptor.NONE);

        dagctl.run("status").assertOutputContains("no recorded pause", "dagctl resume marts");
        dagctl.run("check")
                .assertSucceeded()
                .assertOutputContains("warning: marts is suspended", "dagctl resume marts");
        dagctl.run("pause", "marts").assertSucceeded();
        assertThat(dagctl.run("check").assertSucceeded().out()).doesNotContain("warning");
    }

    @Test
    @Tag("slow")
    void anOperatorRoleRunsAChainedGraph() {
        dagctl.sql(
                "CREATE ROLE ops",
                "GRANT ROLE ops TO ROLE ACCOUNTADMIN",
                "GRANT USAGE ON DATABASE db TO ROLE ops",
                "GRANT USAGE ON SCHEMA db.s TO ROLE ops",
                "GRANT USAGE ON WAREHOUSE wh TO ROLE ops");
        dagctl.deploy(CHAIN.replace("{sql:", "{grants: {operate: ops}, sql:")).assertSucceeded();
        dagctl.assertPlanIsEmpty();
        dagctl.useRole("ops");
        run("marts");
        run("load");
        dagctl.run("status").assertSucceeded().assertOutputContains("the signal from load to marts");
        dagctl.run("check").assertSucceeded();
        dagctl.useRole("ACCOUNTADMIN");
        assertThat(martRuns()).containsExactly("0", "1");
    }

    @Test
    @Tag("slow")
    void deployRunPassesThroughAnUnchangedGraphAndDotDrawsTheEdges() {
        String chain = CHAIN
                + "a_last: {after: marts, nodes: {mark: {sql: INSERT INTO mart SELECT 100 + COUNT(*) FROM mart}}}\n";
        dagctl.deploy(chain).assertSucceeded();
        dagctl.run("graph", "--format", "dot")
                .assertSucceeded()
                .assertOutputContains("g2n2 [label=\"marts\\nupstream graph", "g2n2 -> g2n0");
        dagctl.deploy(chain.replace("100", "200").replace("1 / MAX", "2 / MAX"), "--run")
                .assertSucceeded();
        assertThat(martRuns()).containsExactly("1", "201");
    }
}
