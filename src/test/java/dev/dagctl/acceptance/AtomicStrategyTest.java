package dev.dagctl.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.emulator.fault.StatementInterceptor;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Deploys and operates graphs with {@code strategy: atomic}. */
@VariantsInProcess
class AtomicStrategyTest {
    private static final String GRAPH = """
            g:
              strategy: atomic
              schedule: 0 * * * * UTC
              retries: 1
              config: {day: monday}
              nodes:
                r: {sql: INSERT INTO log SELECT SYSTEM$GET_TASK_GRAPH_CONFIG('day')}
                a: {after: r, sql: INSERT INTO log SELECT 'a1'}
                b: {after: a, sql: INSERT INTO log SELECT 'b1'}
                f: {finalizer: true, sql: INSERT INTO log SELECT 'f1'}
            """;
    private static final String CHANGED =
            GRAPH.replace("'a1'", "'a2'").replace("b: {", "c: {").replace("'b1'", "'c2'");
    private static final String ROOT_TASK = GRAPH.replace("  strategy: atomic\n", "");

    @RegisterExtension
    final CliHarness dagctl = new CliHarness();

    @BeforeEach
    void createLog() {
        dagctl.sql("CREATE TABLE log (entry VARCHAR)");
    }

    private List<String> graphs() {
        return dagctl.rows("SHOW TASK GRAPHS IN SCHEMA DB.S", "name", "state", "has_pending_changes");
    }

    private List<String> committed() {
        return dagctl.rows("SHOW COMMITTED TASKS IN SCHEMA DB.S", "name", "version");
    }

    private List<String> nextScheduledRun() {
        dagctl.sql("DELETE FROM log");
        dagctl.timer().advance(Duration.ofHours(1));
        dagctl.emulator().tick();
        dagctl.emulator().awaitIdle();
        return dagctl.rows("SELECT entry FROM log ORDER BY 1");
    }

    private List<String> writes() {
        return SentStatements.firstLines(dagctl.takeWrites());
    }

    private void dieDeploying(String graphs, String statement) {
        dagctl.intercept(SentStatements.crashingAt(statement));
        dagctl.deploy(graphs).assertExit(1);
        dagctl.intercept(StatementInterceptor.NONE);
        dagctl.timer().advance(Duration.ofMinutes(2));
    }

    @Test
    @OverTheDriver
    void changesTasksWithNoSuspensionAndRollsBackTheSameWay() {
        dagctl.deploy(GRAPH).assertSucceeded();
        assertThat(writes())
                .endsWith("CREATE OR ALTER TASK GRAPH G", "ALTER TASK GRAPH G COMMIT", "ALTER TASK GRAPH G RESUME");
        assertThat(nextScheduledRun()).containsExactly("a1", "b1", "f1", "monday");

        dagctl.plan(CHANGED, "--out", "saved.plan").assertOutputContains("staged and committed, with no suspension");
        dagctl.run("deploy", "--yes", "--plan", "saved.plan").assertSucceeded();
        assertThat(writes())
                .containsExactly(
                        "ALTER TASK B REMOVE AFTER A",
                        "CREATE OR ALTER TASK A",
                        "CREATE TASK C",
                        "ALTER TASK GRAPH G COMMIT",
                        "DROP TASK IF EXISTS B");
        assertThat(nextScheduledRun()).containsExactly("a2", "c2", "f1", "monday");
        dagctl.assertPlanIsEmpty();

        dagctl.run("rollback", "--yes").assertSucceeded();
        assertThat(writes()).noneMatch(statement -> statement.contains("SUSPEND"));
        assertThat(committed()).containsExactly("A 3", "B 3", "F 3", "R 3");
        assertThat(nextScheduledRun()).containsExactly("a1", "b1", "f1", "monday");
    }

    @Test
    void revertsBeforeTheCommitAndCommitsAgainAfterIt() {
        dagctl.deploy(GRAPH).assertSucceeded();
        dagctl.intercept(SentStatements.failingUntilRollback("ALTER TASK GRAPH DB.S.G COMMIT"));
        dagctl.deploy(CHANGED).assertExit(1).assertOutputContains("It was rolled back");
        assertThat(writes()).endsWith("ALTER TASK GRAPH G REVERT", "DROP TASK IF EXISTS C");
        assertThat(committed()).containsExactly("A 1", "B 1", "F 1", "R 1");

        dagctl.intercept(SentStatements.failingUntilRollback("DROP TASK"));
        dagctl.deploy(CHANGED).assertExit(1).assertOutputContains("It was rolled back");
        assertThat(writes()).noneMatch(statement -> statement.matches(".* (SUSPEND|REVERT)"));
        assertThat(committed()).containsExactly("A 3", "B 3", "F 3", "R 3");
        assertThat(nextScheduledRun()).containsExactly("a1", "b1", "f1", "monday");
    }

    @Test
    void tellsSomeoneElsesStagedEditsFromThoseOfADeadRelease() {
        dagctl.deploy(GRAPH).assertSucceeded();
        dagctl.sql("ALTER TASK f MODIFY AS SELECT 'theirs'");
        writes();
        dagctl.deploy(CHANGED)
                .assertExit(1)
                .assertOutputContains("someone else has staged edits in task graph DB.S.G", "task DB.S.F");
        assertThat(writes()).isEmpty();
        dagctl.run("status").assertOutputContains("has staged edits");
        dagctl.sql("ALTER TASK GRAPH g REVERT");

        dieDeploying(CHANGED, "ALTER TASK GRAPH DB.S.G COMMIT");
        dagctl.sql("ALTER TASK f MODIFY AS SELECT 'theirs'");
        dagctl.deploy(CHANGED).assertExit(1).assertOutputContains("someone else has staged edits");
        dagctl.sql("ALTER TASK f MODIFY AS INSERT INTO log SELECT 'f1'");
        dagctl.deploy(CHANGED).assertSucceeded();
        assertThat(nextScheduledRun()).containsExactly("a2", "c2", "f1", "monday");
    }

    @Test
    void neitherPublishesNorDiscardsAnEditThatArrivesDuringTheRelease() {
        dagctl.deploy(GRAPH).assertSucceeded();
        dagctl.intercept(SentStatements.before(
                "CREATE TASK DB.S.C", () -> dagctl.sql("ALTER TASK f MODIFY AS SELECT 'theirs'")));
        dagctl.deploy(CHANGED)
                .assertExit(1)
                .assertOutputContains("someone else has staged edits", "It was rolled back");
        assertThat(
                        dagctl.rows(
                                "SELECT entity_name FROM TABLE(information_schema.task_graph_changes(task_graph_name => 'db.s.g'))"))
                .containsExactly("F");
        assertThat(committed()).containsExactly("A 1", "B 1", "F 1", "R 1");
    }

    @Test
    void keepsAPauseAndTheVersionWhenATaskLeavesASuspendedGraph() {
        dagctl.deploy(GRAPH).assertSucceeded();
        dagctl.run("pause", "g", "a").assertExit(1).assertOutputContains("a single node cannot be paused");
        dagctl.run("pause", "g", "--reason", "repair").assertSucceeded();
        dagctl.deploy(CHANGED).assertSucceeded().assertOutputContains("stays paused");
        assertThat(graphs()).containsExactly("G SUSPENDED false");
        dagctl.run("status").assertOutputContains("paused", "repair");
        dagctl.run("resume", "g").assertSucceeded();
        assertThat(nextScheduledRun()).containsExactly("a2", "c2", "f1", "monday");
    }

    @Test
    void restoresAVersionThatSomeoneLostByDroppingATask() {
        for (String task : List.of("a", "r")) {
            dagctl.deploy(GRAPH.replace("  retries", "  enabled: true\n  retries"))
                    .assertSucceeded();
            dagctl.sql("ALTER TASK GRAPH g SUSPEND", "DROP TASK " + task);
            if (task.equals("a")) {
                dagctl.run("run-root", "g").assertExit(1).assertOutputContains("has no committed version");
            }
            assertThat(committed()).isEmpty();
            dagctl.deployFiles().assertSucceeded();
            assertThat(nextScheduledRun()).containsExactly("a1", "b1", "f1", "monday");
        }
    }

    @Test
    void suspendsOnlyForAnObjectThatTheOldVersionOrTheNewOneUses() {
        String view = "views: {v: {query: SELECT 'v1' AS entry}}\ngraphs:\n";
        dagctl.deploy(GRAPH).assertSucceeded();
        writes();
        dagctl.writeDefinition(view + GRAPH.replace("'a1'", "entry FROM v").indent(2))
                .deployFiles()
                .assertSucceeded();
        assertThat(writes()).noneMatch(statement -> statement.contains("SUSPEND"));

        dagctl.writeDefinition(view.replace("v1", "v2") + GRAPH.indent(2))
                .deployFiles()
                .assertSucceeded();
        assertThat(writes())
                .startsWith("ALTER TASK GRAPH G SUSPEND")
                .endsWith("ALTER TASK GRAPH G COMMIT", "ALTER TASK GRAPH G RESUME");
    }

    @Test
    void convertsEitherWayButNotWithAPausedNodeNorByAnOption() {
        dagctl.deploy(ROOT_TASK, "--strategy", "atomic").assertExit(1).assertOutputContains("does not convert");
        dagctl.deploy(ROOT_TASK).assertSucceeded();
        dagctl.sql("CREATE ROLE ops", "GRANT OPERATE ON TASK r TO ROLE ops");
        assertThat(nextScheduledRun()).hasSize(4);
        dagctl.run("pause", "g", "b").assertSucceeded();
        dagctl.deploy(GRAPH).assertExit(1).assertOutputContains("task DB.S.B is paused", "dagctl resume g B");
        dagctl.run("resume", "g", "b").assertSucceeded();

        dagctl.deploy(GRAPH).assertSucceeded();
        assertThat(dagctl.rows("SHOW GRANTS ON TASK GRAPH g", "privilege", "grantee_name"))
                .contains("OPERATE OPS");
        dagctl.deploy(CHANGED, "--strategy", "replace").assertSucceeded().assertOutputContains("does not apply");
        assertThat(graphs()).containsExactly("G STARTED false");
        assertThat(nextScheduledRun()).containsExactly("a2", "c2", "f1", "monday");

        dagctl.deploy(ROOT_TASK).assertSucceeded();
        assertThat(graphs()).isEmpty();
        assertThat(nextScheduledRun()).containsExactly("a1", "b1", "f1", "monday");
        assertThat(dagctl.run("history", "g", "--format", "json")
                        .assertSucceeded()
                        .json()
                        .findValues("scheduled_from"))
                .hasSize(3);
        dagctl.assertPlanIsEmpty();
    }

    @Test
    void runsRetriesAndReportsTheGraph() {
        dagctl.deploy(GRAPH.replace("SELECT 'b1'", "SELECT entry FROM late")).assertSucceeded();
        dagctl.run("run-root", "g", "--config", "{\"day\": \"friday\"}")
                .assertExit(3)
                .assertOutputContains("LATE");
        dagctl.run("check").assertOutputContains("in the last run of g");
        dagctl.sql("CREATE TABLE late AS SELECT 'late' AS entry");
        dagctl.run("run-root", "g", "--retry").assertSucceeded();
        assertThat(dagctl.rows("SELECT entry FROM log WHERE entry <> 'f1' ORDER BY 1"))
                .containsExactly("a1", "friday", "late");
        dagctl.run("status").assertSucceeded().assertOutputContains("started", "succeeded");
        dagctl.run("doctor").assertSucceeded();
    }

    @Test
    void leavesADetachedTaskUntilTheRunOfTheOldVersionHasEndedOrIsCancelled() {
        String slow = "CALL SYSTEM$WAIT(7200)";
        dagctl.deploy(GRAPH.replace("INSERT INTO log SELECT 'a1'", slow)).assertSucceeded();
        CountDownLatch running = new CountDownLatch(1);
        dagctl.intercept(statement -> {
            if (statement.fromTask() && statement.text().equals(slow)) {
                running.countDown();
            }
            return StatementInterceptor.StatementAction.PROCEED;
        });
        dagctl.sql("EXECUTE TASK GRAPH g");
        SentStatements.await(running);
        dagctl.deploy(CHANGED, "--drain-timeout", "0s")
                .assertSucceeded()
                .assertOutputContains("are not dropped: task DB.S.B");
        assertThat(committed()).containsExactly("A 2", "C 2", "F 2", "R 2");

        dagctl.run("cancel", "g").assertSucceeded().assertOutputContains("Cancelled a");
        dagctl.emulator().awaitIdle();
        dagctl.deploy(CHANGED).assertSucceeded().assertOutputContains("g: the tasks that have left it are dropped");
        assertThat(dagctl.tasks()).containsExactly("A", "C", "F", "R");
        assertThat(graphs()).containsExactly("G STARTED false");
    }

    @Test
    void renamesMovesAndRemovesTheGraph() {
        dagctl.deploy(GRAPH).assertSucceeded();
        dagctl.run("pause", "g").assertSucceeded();
        String renamed = GRAPH.replace("g:\n", "h:\n  renamed_from: g\n");
        dagctl.deploy(renamed).assertSucceeded();
        assertThat(graphs()).containsExactly("H SUSPENDED false");
        dagctl.run("resume", "h").assertSucceeded();

        dagctl.sql("CREATE SCHEMA DB.T", "USE SCHEMA DB.S");
        String header = CliHarness.HEADER.replace("schema: S", "schema: T\nmoved_from: S");
        dagctl.write(
                "graphs/pipeline.yaml",
                header + "graphs:\n" + renamed.replace("INTO log", "INTO s.log").indent(2));
        dagctl.deployFiles("--allow", "move").assertSucceeded();
        assertThat(dagctl.rows("SHOW TASK GRAPHS IN DATABASE DB", "schema_name", "name", "state"))
                .containsExactly("T H STARTED");

        dagctl.write("graphs/pipeline.yaml", header);
        dagctl.assertPlanIsEmpty();
        dagctl.deployFiles("--prune").assertSucceeded();
        assertThat(dagctl.rows("SHOW TASK GRAPHS IN DATABASE DB")).isEmpty();
        assertThat(dagctl.rows("SHOW TASKS IN DATABASE DB")).isEmpty();
    }

    @Test
    void importsAndAdoptsAnObjectWithTaskDefaults() {
        dagctl.sql(
                "CREATE TASK r AS INSERT INTO log SELECT 'r'",
                "CREATE TASK a AFTER r AS INSERT INTO log SELECT 'a'",
                "CREATE TASK f AS INSERT INTO log SELECT 'f'",
                "CREATE TASK GRAPH nightly SCHEDULE = 'USING CRON 0 * * * * UTC' ROOTS = (r) FINALIZER = f TASK_AUTO_RETRY_ATTEMPTS = 2 COMMENT = 'ours' TASK_DEFAULTS (WAREHOUSE = wh, USER_TASK_TIMEOUT_MS = 60000)",
                "ALTER TASK GRAPH nightly COMMIT",
                "ALTER TASK GRAPH nightly RESUME");
        dagctl.run("import", "--schema", "DB.S", "--no-tables").assertSucceeded();
        dagctl.deployFiles().assertExit(1).assertOutputContains("--adopt");
        writes();
        dagctl.deployFiles("--adopt").assertSucceeded();
        assertThat(writes()).noneMatch(statement -> statement.matches("DROP.*|.*SUSPEND"));
        assertThat(dagctl.rows("SHOW COMMITTED TASKS IN SCHEMA DB.S", "warehouse", "task_parameters"))
                .hasSize(3)
                .allMatch(task -> task.matches("(?s)WH .*60000.*"));
        assertThat(dagctl.rows("SELECT GET_DDL('TASK GRAPH', 'nightly')").get(0))
                .containsPattern("TASK_AUTO_RETRY_ATTEMPTS ?= ?2")
                .contains("ours ");
        assertThat(nextScheduledRun()).containsExactly("a", "f", "r");
        dagctl.assertPlanIsEmpty();
    }

    @Test
    void revertsAnEditThatSomeoneHasCommitted() {
        dagctl.deploy(GRAPH).assertSucceeded();
        for (String edit : List.of("TASK GRAPH g UNSET TASK_AUTO_RETRY_ATTEMPTS", "TASK a SET QUERY_TAG = 'x'")) {
            dagctl.sql("ALTER " + edit, "ALTER TASK GRAPH g COMMIT");
            dagctl.deployFiles().assertSucceeded().assertOutputContains("drift");
            dagctl.assertPlanIsEmpty();
        }
    }

    @Test
    void asksNothingAboutGraphObjectsUnlessTheProjectUsesThem() {
        dagctl.sql("CREATE TASK theirs WAREHOUSE = wh AS SELECT 1", "CREATE TASK GRAPH other ROOTS = (theirs)");
        dagctl.deploy(GRAPH.replace("g:\n", "other:\n"))
                .assertExit(1)
                .assertOutputContains("task graph DB.S.OTHER exists");
        dagctl.emulator().setTaskGraphs(false);
        dagctl.deploy(GRAPH).assertExit(1).assertOutputContains("in preview at Snowflake");

        List<String> asked = new CopyOnWriteArrayList<>();
        dagctl.intercept(statement -> {
            asked.add(statement.text());
            return StatementInterceptor.StatementAction.PROCEED;
        });
        dagctl.deploy(ROOT_TASK).assertSucceeded();
        dagctl.run("run-root", "g").assertSucceeded();
        dagctl.run("status").assertSucceeded();
        assertThat(asked).noneMatch(text -> text.matches("(?is).*(TASK GRAPH|COMMITTED|\\bGRAPH_ID).*"));
    }

    @Test
    void importsAnObjectFromAScript() {
        dagctl.write("graph.sql", """
                USE SCHEMA db.s;
                CREATE TASK r WHEN 1 = 1 AS INSERT INTO log SELECT 'r';
                CREATE TASK a AFTER r AS INSERT INTO log SELECT 'a';
                CREATE TASK f AS INSERT INTO log SELECT 'f';
                CREATE TASK GRAPH nightly SCHEDULE = '5 MINUTES' ROOTS = (r) CONFIG = '{}' TASK_DEFAULTS (WAREHOUSE = wh) WHEN 2 = 2;
                ALTER TASK GRAPH nightly SET FINALIZER = f, SCHEDULE = 'USING CRON 0 * * * * UTC';
                ALTER TASK GRAPH nightly UNSET CONFIG;
                ALTER TASK GRAPH nightly COMMIT;
                ALTER TASK GRAPH nightly RESUME;
                """);
        dagctl.run("import", "--script", "graph.sql").assertSucceeded();
        assertThat(dagctl.directory().resolve("graphs/nightly.yaml"))
                .content()
                .contains("strategy: atomic", "warehouse: WH", "(2 = 2) AND (1 = 1)", "finalizer: true")
                .doesNotContain("config");
        dagctl.deployFiles().assertSucceeded();
        assertThat(nextScheduledRun()).containsExactly("a", "f", "r");
    }

    @Test
    void keepsRunningWhileItsGeneratedTasksChange() {
        dagctl.sql("CREATE NOTIFICATION INTEGRATION mail TYPE = EMAIL ENABLED = TRUE");
        String graph = """
                g:
                  strategy: atomic
                  schedule: 0 * * * * UTC
                  root: auto
                  retries: 1
                  nodes:
                    a: {sql: INSERT INTO log SELECT 'a'}
                """;
        String notifying = graph.replace("  nodes:", "  notify: {integration: mail, to: ops@example.com}\n  nodes:");
        dagctl.deploy(graph).assertSucceeded();
        dagctl.deploy(notifying + "    b: {sql: SELECT 1 / 0}\n").assertSucceeded();
        assertThat(nextScheduledRun()).containsExactly("a");
        dagctl.deploy(notifying.replace("a: {", "c: {")).assertSucceeded();
        assertThat(nextScheduledRun()).containsExactly("a");

        assertThat(writes()).noneMatch(statement -> statement.contains("SUSPEND"));
        assertThat(dagctl.rows("SHOW SENT NOTIFICATIONS", "message"))
                .satisfiesExactly(
                        failure -> assertThat(failure).contains("graph g failed", "Failed node: b"),
                        recovery -> assertThat(recovery).contains("graph g recovered"));
        dagctl.assertPlanIsEmpty();
    }

    @Test
    void givesAnOperatorWhatItNeedsThroughTheRootsGrants() {
        dagctl.sql(
                "CREATE ROLE ops",
                "GRANT ROLE ops TO ROLE SYSADMIN",
                "GRANT USAGE ON DATABASE db TO ROLE ops",
                "GRANT USAGE ON SCHEMA db.s TO ROLE ops",
                "GRANT USAGE ON WAREHOUSE wh TO ROLE ops");
        dagctl.deploy(GRAPH.replace("r: {sql", "r: {grants: {operate: [ops]}, sql"))
                .assertSucceeded();
        dagctl.assertPlanIsEmpty();
        dagctl.useRole("ops");
        dagctl.run("pause", "g").assertSucceeded();
        assertThat(graphs()).containsExactly("G SUSPENDED false");

        dagctl.useRole("accountadmin");
        dagctl.deploy(GRAPH, "--revoke").assertSucceeded();
        assertThat(dagctl.rows("SHOW GRANTS TO ROLE ops", "privilege")).doesNotContain("OPERATE");
    }

    @Test
    void restoresTheRootsGrantsAfterARollbackThatHadOnlyGrantedThemOnTheObject() {
        dagctl.sql("CREATE ROLE ops");
        dagctl.deploy(GRAPH).assertSucceeded();
        dagctl.sql("GRANT OPERATE ON TASK r TO ROLE ops", "GRANT OPERATE ON TASK GRAPH g TO ROLE ops");
        dieDeploying(ROOT_TASK.replace(" r: {", " q: {").replace("after: r", "after: q"), "ALTER TASK DB.S.Q RESUME");
        dagctl.intercept(SentStatements.crashingAt("GRANT OPERATE ON TASK DB.S.R"));
        dagctl.run("rollback", "--yes").assertExit(1);
        dagctl.intercept(StatementInterceptor.NONE);
        dagctl.timer().advance(Duration.ofMinutes(2));

        dagctl.run("rollback", "--yes").assertSucceeded();

        assertThat(dagctl.rows("SHOW GRANTS TO ROLE ops", "privilege", "name"))
                .containsExactlyInAnyOrder("OPERATE DB.S.G", "OPERATE DB.S.R");
    }

    @Test
    void startsAnotherAtomicGraphAndIsBackfilled() {
        String later = """
                h:
                  strategy: atomic
                  after: g
                  nodes:
                    x: {sql: INSERT INTO log SELECT 'x1'}
                """;
        dagctl.deploy(GRAPH + later).assertSucceeded();
        dagctl.deploy(CHANGED + later.replace("x1", "x2")).assertSucceeded();
        assertThat(writes()).noneMatch(statement -> statement.contains("SUSPEND"));
        nextScheduledRun();
        dagctl.timer().advance(Duration.ofMinutes(1));
        dagctl.emulator().tick();
        dagctl.emulator().awaitIdle();
        assertThat(dagctl.rows("SELECT entry FROM log ORDER BY 1")).containsExactly("a2", "c2", "f1", "monday", "x2");

        dagctl.sql("DELETE FROM log");
        dagctl.run("backfill", "g", "--key", "day", "--from", "2026-03-01", "--to", "2026-03-02")
                .assertSucceeded();
        dagctl.run("run-root", "h").assertSucceeded();
        assertThat(dagctl.rows("SELECT entry FROM log WHERE entry LIKE '2026%' OR entry = 'x2' ORDER BY 1"))
                .containsExactly("2026-03-01", "2026-03-02", "x2");
        assertThat(graphs()).containsExactly("G STARTED false", "H STARTED false");
        dagctl.assertPlanIsEmpty();
    }

    @Test
    void isDrainedBeforeASignalThatItSendsIsRenamedOrDropped() {
        String later = "h: {after: g, nodes: {x: {sql: SELECT 1}}}\n";
        dagctl.deploy(GRAPH).assertSucceeded();
        dagctl.deploy(GRAPH + later).assertSucceeded();
        assertThat(writes()).noneMatch(statement -> statement.contains("SUSPEND"));

        dagctl.deploy(GRAPH + later.replace("h: {", "i: {renamed_from: h, ")).assertSucceeded();
        assertThat(writes()).contains("ALTER TASK GRAPH G SUSPEND");

        dagctl.deploy(GRAPH, "--prune").assertSucceeded().assertOutputContains("because it uses DB.S.DAGCTL_SIGNAL_I_");
        assertThat(writes()).containsSubsequence("ALTER TASK GRAPH G SUSPEND", "ALTER TASK GRAPH G RESUME");
        assertThat(nextScheduledRun()).containsExactly("a1", "b1", "f1", "monday");
    }

    @Test
    void startsInACloneOnlyAfterADeploy() {
        dagctl.deploy(GRAPH).assertSucceeded();
        dagctl.sql("CREATE DATABASE dev CLONE db");
        dagctl.write("graphs/pipeline.yaml", CliHarness.HEADER.replace("DB", "DEV") + "graphs:\n" + GRAPH.indent(2));
        dagctl.run("run-root", "g").assertExit(1).assertOutputContains("is a clone");
        dagctl.deployFiles().assertSucceeded();
        assertThat(dagctl.rows("SHOW TASK GRAPHS IN DATABASE dev", "state", "has_pending_changes"))
                .containsExactly("STARTED false");
        dagctl.assertPlanIsEmpty();
    }
}
