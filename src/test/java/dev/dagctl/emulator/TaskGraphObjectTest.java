package dev.dagctl.emulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.emulator.catalog.CatalogStore;
import dev.dagctl.emulator.engine.QueryEngine;
import dev.dagctl.emulator.quirks.Quirk;
import dev.dagctl.emulator.statements.EmulatedAccount;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Checks TASK GRAPH objects against Snowflake's documentation and guides. */
class TaskGraphObjectTest {
    private static final String[] GRAPH = {
        "CREATE TASK r AS SELECT 'r1'",
        "CREATE TASK a AFTER r AS SELECT 'a1'",
        "CREATE TASK f AS SELECT 'f1'",
        "CREATE TASK GRAPH g SCHEDULE = 'USING CRON * * * * * UTC' ROOTS = (r) FINALIZER = f"
                + " TASK_DEFAULTS (WAREHOUSE = local_wh, LOG_LEVEL = 'INFO')"
    };
    private static final String COMMIT = "ALTER TASK GRAPH g COMMIT";
    private static final String RESUME = "ALTER TASK GRAPH g RESUME";
    private static final String SUSPEND = "ALTER TASK GRAPH g SUSPEND";
    private static final String CHANGES = "SELECT entity_type, entity_name, before IS NULL, after IS NULL"
            + " FROM TABLE(information_schema.task_graph_changes(task_graph_name => 'd.s.g')) ORDER BY 2";

    @RegisterExtension
    final AccountFixture account = new AccountFixture();

    private final SqlClient sql = account.sql;

    @Test
    void aRunAndItsAutomaticRetryKeepTheVersionThatTheyStartedWith() throws InterruptedException {
        sql.run(GRAPH);
        sql.run(
                "ALTER TASK a MODIFY AS SELECT * FROM missing",
                "ALTER TASK GRAPH g SET TASK_AUTO_RETRY_ATTEMPTS = 1",
                COMMIT,
                RESUME);
        AccountFixture.BlockedStatements root = account.block("'r1'");
        account.advance(Duration.ofMinutes(1));
        root.await(1);
        sql.run("ALTER TASK a MODIFY AS SELECT 'a2'", "CREATE TASK b AFTER a AS SELECT 'b2'", COMMIT);
        sql.run("ALTER TASK b MODIFY AS SELECT 'staged'");
        root.release();
        account.emulator.awaitIdle();
        nextMinute();

        assertThat(history("graph_version, attempt_number, name, state, query_text"))
                .containsExactly(
                        "1 1 A FAILED SELECT * FROM missing",
                        "1 1 F SUCCEEDED SELECT 'f1'",
                        "1 1 R SUCCEEDED SELECT 'r1'",
                        "1 2 A FAILED SELECT * FROM missing",
                        "1 2 F SUCCEEDED SELECT 'f1'",
                        "2 1 A SUCCEEDED SELECT 'a2'",
                        "2 1 B SUCCEEDED SELECT 'b2'",
                        "2 1 F SUCCEEDED SELECT 'f1'",
                        "2 1 R SUCCEEDED SELECT 'r1'");
        assertThat(
                        sql.rows(
                                "SELECT root_task_name, root_task_id, graph_name, state"
                                        + " FROM TABLE(information_schema.complete_task_graphs(graph_name => 'g')) WHERE graph_version = 2"))
                .containsExactly("NULL NULL G SUCCEEDED");
        assertThat(
                        sql.row(
                                "SELECT state, graph_version FROM TABLE(information_schema.current_task_graphs(graph_name => 'G'))"))
                .isEqualTo("SCHEDULED 2");
        sql.assertFails(
                "SELECT * FROM TABLE(information_schema.task_history(graph_id => 'x', root_task_id => 'y'))",
                "together");
    }

    @Test
    void revertUndoesStagedEditsAndUnlinksNewTasks() {
        sql.run(GRAPH);
        sql.assertFails(CHANGES, "no committed version");
        sql.assertFails("ALTER TASK GRAPH g REVERT", "no committed version");
        sql.run(COMMIT, RESUME, "ALTER TASK a REMOVE AFTER r", "CREATE TASK b AFTER r AS SELECT 1");
        sql.run("CREATE OR ALTER TASK f AS SELECT 'f2'", "ALTER TASK GRAPH g UNSET TASK_DEFAULTS (LOG_LEVEL)");

        assertThat(sql.rows(CHANGES))
                .containsExactly(
                        "TASK A FALSE TRUE", "TASK B TRUE FALSE", "TASK F FALSE FALSE", "TASK_GRAPH G FALSE FALSE");
        assertThat(sql.row("SHOW TASK GRAPHS", "state", "has_pending_changes", "task_defaults"))
                .isEqualTo("STARTED true {\"WAREHOUSE\":\"LOCAL_WH\"}");
        assertThat(sql.rows("SHOW COMMITTED TASKS IN GRAPH g", "name", "version", "warehouse", "task_parameters"))
                .containsExactlyElementsOf(Stream.of("A", "F", "R")
                        .map(name -> name + " 1 LOCAL_WH {\"LOG_LEVEL\":\"INFO\"}")
                        .toList());
        assertThat(sql.row("DESC COMMITTED TASK f", "definition", "task_relations"))
                .isEqualTo("SELECT 'f1' {\"FinalizedRootTask\":\"D.S.R\",\"Predecessors\":[]}");
        assertThat(sql.rows("DESC COMMITTED TASK b")).isEmpty();
        assertThat(sql.row("DESC TASK r", "task_relations")).isEqualTo("{\"Predecessors\":[],\"TaskGraph\":\"D.S.G\"}");
        assertThat(sql.row("DESC TASK f", "task_relations")).contains("\"FinalizedGraph\":\"D.S.G\"");

        sql.run("ALTER TASK GRAPH g REVERT");
        assertThat(sql.rows(CHANGES)).isEmpty();
        assertThat(sql.row("DESC TASK GRAPH g", "has_pending_changes")).isEqualTo("false");
        assertThat(sql.row("DESC TASK b", "predecessors")).isEqualTo("[]");
    }

    @Test
    void replacingACommittedMemberOfASuspendedGraphLosesTheVersion() {
        sql.run(GRAPH);
        sql.run(COMMIT, RESUME);
        for (String statement : List.of("DROP TASK a", "CREATE OR REPLACE TASK a AFTER r AS SELECT 2")) {
            sql.assertFails(statement, "Suspend the task graph");
        }
        sql.run(SUSPEND);
        assertThat(sql.rows("SHOW COMMITTED TASKS")).hasSize(3);

        sql.run("CREATE OR REPLACE TASK a AFTER r AS SELECT 2");
        assertThat(sql.rows("SHOW COMMITTED TASKS")).isEmpty();
        sql.assertFails(RESUME, "no committed version");
        sql.assertFails("EXECUTE TASK GRAPH g", "no committed version");

        sql.run(COMMIT, RESUME, "ALTER TASK a REMOVE AFTER r", COMMIT, "DROP TASK a");
        assertThat(sql.rows("SHOW COMMITTED TASKS IN SCHEMA d.s", "name", "version"))
                .containsExactly("F 3", "R 3");
    }

    @Test
    void refusesWhatTheGrammarAndTheRulesForbid() {
        sql.run(GRAPH);
        sql.run(COMMIT, "CREATE TASK other AS SELECT 1");
        Map.ofEntries(
                        Map.entry("ALTER TASK r SET SCHEDULE = '1 MINUTE'", "cannot have SCHEDULE"),
                        Map.entry("ALTER TASK f SET CONFIG = '{}'", "cannot have CONFIG"),
                        Map.entry("ALTER TASK other SET FINALIZE = r", "cannot have FINALIZE"),
                        Map.entry("ALTER TASK a SUSPEND", "ALTER TASK GRAPH"),
                        Map.entry("ALTER TASK a RESUME", "ALTER TASK GRAPH"),
                        Map.entry("EXECUTE TASK r", "EXECUTE TASK GRAPH"),
                        Map.entry("EXECUTE TASK GRAPH g AWAIT", "unexpected 'AWAIT'"),
                        Map.entry("CREATE TASK GRAPH h ROOTS = (r)", "already belongs"),
                        Map.entry("CREATE TASK GRAPH d.public.h ROOTS = (other)", "same schema as the task graph"),
                        Map.entry(
                                "CREATE TASK GRAPH h TASK_DEFAULTS (COMMENT = '') COMMENT = ''",
                                "unexpected 'COMMENT'"),
                        Map.entry(
                                "CREATE TASK GRAPH h WHEN TRUE TASK_DEFAULTS (COMMENT = '')",
                                "unexpected 'TASK_DEFAULTS'"),
                        Map.entry("ALTER TASK GRAPH g SET WAREHOUSE = local_wh", "invalid property"),
                        Map.entry("ALTER TASK GRAPH g SET TASK_DEFAULTS (QUERY_TAG = 'x')", "invalid property"),
                        Map.entry("ALTER TASK GRAPH g UNSET TASK_DEFAULTS", "syntax error"),
                        Map.entry("ALTER TASK GRAPH g COMMIT NOW", "syntax error"))
                .forEach(sql::assertFails);
        Stream.of("ALTER TASK GRAPH g RENAME TO h", "CREATE TASK GRAPH h CLONE g", "SHOW PARAMETERS IN TASK GRAPH g")
                .forEach(statement -> sql.assertFails(statement, 2));

        sql.run("CREATE OR ALTER TASK GRAPH g ROOTS = (r)", COMMIT, "ALTER TASK GRAPH g MODIFY WHEN TRUE");
        sql.assertFails(RESUME, "the committed snapshot has no SCHEDULE or WHEN condition");
        sql.run("ALTER TASK a ADD AFTER other");
        sql.assertFails(COMMIT, "more than one root");
        assertThat(sql.rows("SHOW COMMITTED TASKS", "name", "version", "warehouse"))
                .containsExactly("A 2 NULL", "R 2 NULL");

        sql.run("CREATE TASK graph SCHEDULE = '1 MINUTE' AS SELECT 1", "ALTER TASK GRAPH RESUME");
        assertThat(sql.row("DESC TASK graph", "state")).isEqualTo("started");
    }

    @Test
    void executeCommitsOnlyTheFirstTimeAndARetryIgnoresStagedEdits() {
        sql.run(GRAPH);
        sql.run("ALTER TASK GRAPH g SET CONFIG = '{\"x\":1}'", "ALTER TASK a MODIFY AS SELECT * FROM missing");
        account.executeTask("GRAPH g USING CONFIG = '{\"y\":2}'");
        sql.run("ALTER TASK a MODIFY AS SELECT 1");
        account.executeTask("GRAPH g RETRY LAST");

        assertThat(history("name, attempt_number, state, config"))
                .contains("A 1 FAILED {\"x\":1,\"y\":2}", "A 2 FAILED {\"x\":1,\"y\":2}");
        sql.run(COMMIT);
        sql.assertFails("EXECUTE TASK GRAPH g RETRY LAST", "has been modified");
    }

    @Test
    void bothConditionsMustHoldAndFailuresSuspendTheGraph() {
        sql.run(GRAPH);
        sql.run("ALTER TASK GRAPH g MODIFY WHEN FALSE", "ALTER TASK r MODIFY WHEN TRUE", COMMIT, RESUME);
        nextMinute();
        assertThat(history("name, state")).containsExactly("R SKIPPED");

        sql.run("ALTER TASK GRAPH g REMOVE WHEN", "ALTER TASK GRAPH g SET SUSPEND_TASK_AFTER_NUM_FAILURES = 1");
        sql.run("ALTER TASK a MODIFY AS SELECT * FROM missing", COMMIT);
        nextMinute();
        assertThat(sql.row("SHOW TASK GRAPHS", "state", "last_suspended_reason"))
                .isEqualTo("SUSPENDED SUSPENDED_DUE_TO_ERRORS");
    }

    @Test
    void aStreamTriggersAGraphWhoseTasksKnowItsId() {
        sql.run("CREATE TABLE t (n INT)", "CREATE STREAM changes ON TABLE t", "CREATE TABLE seen (id VARCHAR)");
        sql.run("CREATE TAG team", "CREATE CONTACT ops URL = 'https://example.com'");
        sql.run(
                "CREATE TASK r AS INSERT INTO seen SELECT SYSTEM$TASK_RUNTIME_INFO('CURRENT_TASK_GRAPH_ID') FROM changes");
        sql.run("CREATE TASK GRAPH g WITH TAG (team = 'x') WITH CONTACT (SUPPORT = ops) ROOTS = (r)"
                + " TASK_DEFAULTS (WAREHOUSE = local_wh) WHEN SYSTEM$STREAM_HAS_DATA('changes')");
        sql.run(COMMIT, RESUME, "ALTER TASK GRAPH g UNSET TAG team", "ALTER TASK GRAPH g UNSET CONTACT SUPPORT");
        nextMinute();
        sql.run("INSERT INTO t VALUES (1)");
        nextMinute();

        assertThat(history("state, scheduled_from")).containsExactly("SKIPPED TRIGGER", "SUCCEEDED TRIGGER");
        assertThat(sql.row("SELECT id FROM seen")).isEqualTo(sql.row("DESC TASK GRAPH g", "id"));
    }

    @Test
    void aCommitRestartsAnIntervalAndKeepsACronTimeThatIsDue() {
        sql.run(GRAPH);
        sql.run(COMMIT, RESUME, "EXECUTE LOCAL SET CLOCK '2026-03-02T09:04:10Z'", COMMIT);
        account.emulator.tick();
        account.emulator.awaitIdle();
        assertThat(history("graph_version")).containsExactly("2", "2", "2");

        sql.run(
                "ALTER TASK GRAPH g SET SCHEDULE = '1 MINUTE'",
                COMMIT,
                "EXECUTE LOCAL SET CLOCK '2026-03-02T09:05:00Z'",
                COMMIT);
        assertThat(sql.row("SELECT DATEDIFF(second, CURRENT_TIMESTAMP(), scheduled_time)"
                        + " FROM TABLE(information_schema.current_task_graphs())"))
                .isEqualTo("60");
    }

    @Test
    void convertsARootTaskGraphToAnObjectAndBack() {
        sql.run("CREATE TASK r SCHEDULE = '1 MINUTE' AS SELECT 1", "CREATE TASK a AFTER r AS SELECT 2");
        sql.run("CREATE TASK f FINALIZE = r AS SELECT 3", "ALTER TASK a RESUME");
        String create = "CREATE TASK GRAPH g SCHEDULE = '1 MINUTE', ROOTS = (r), FINALIZER = f";
        sql.assertFails(create, "AFTER or FINALIZE");
        sql.run("ALTER TASK f UNSET FINALIZE");
        sql.assertFails(create, "cannot have SCHEDULE");
        sql.run("ALTER TASK r UNSET SCHEDULE", create, COMMIT, RESUME);
        nextMinute();
        assertThat(history("name")).containsExactly("A", "F", "R");

        sql.run("CREATE SCHEMA copy CLONE s");
        assertThat(sql.row("SHOW TASK GRAPHS IN SCHEMA copy", "state")).isEqualTo("SUSPENDED");
        assertThat(sql.rows("SHOW COMMITTED TASKS IN SCHEMA copy")).isEmpty();
        sql.run("USE SCHEMA s");
        assertThat(sql.rows("SHOW TASK GRAPHS", "schema_name")).containsExactly("COPY", "S");
        assertThat(sql.row("SELECT GET_DDL('TASK GRAPH', 'g')"))
                .containsSubsequence("task R", "task A", "task graph G", "roots=(D.S.R)");

        sql.assertFails("DROP TASK GRAPH g", "must be suspended");
        sql.run(SUSPEND, "DROP TASK GRAPH g");
        assertThat(sql.rows("SHOW TASKS", "state")).containsOnly("suspended");
        sql.run(
                "ALTER TASK r SET SCHEDULE = '1 MINUTE'",
                "ALTER TASK f SET FINALIZE = r",
                "SELECT SYSTEM$TASK_DEPENDENTS_ENABLE('r')");
        nextMinute();
        assertThat(account.taskRuns()).hasSize(6);
    }

    @Test
    void operateOnTheGraphIsEnoughToCommitButNotToEdit() {
        sql.run(GRAPH);
        SqlClient operator = account.connectAs("operator", "OPERATE ON TASK GRAPH d.s.g", "CREATE TASK ON SCHEMA d.s");
        sql.run(COMMIT, "ALTER TASK a MODIFY AS SELECT 2");

        assertThat(operator.rows(CHANGES)).isEmpty();
        operator.run(COMMIT, RESUME, SUSPEND, "CREATE TASK GRAPH own");
        operator.assertFails("ALTER TASK GRAPH g UNSET SCHEDULE", 3001);
        operator.assertFails("ALTER TASK GRAPH own COMMIT", "no root task");
        operator.assertFails(
                "CREATE TASK t AS SELECT 1", "WAREHOUSE not specified and missing serverless task privilege");
    }

    @Test
    void theListingsLagOnAnUnfriendlyAccountAndTheFeatureCanBeAbsent() {
        sql.run(GRAPH);
        sql.run(COMMIT);
        account.emulator.seedQuirks(1).enable(Set.of(Quirk.LAGGING_SHOW, Quirk.REFORMATTED_VALUES), tag -> true);
        sql.run("ALTER TASK a MODIFY AS SELECT 2");
        assertThat(sql.row("SHOW TASK GRAPHS", "has_pending_changes")).isEqualTo("false");
        sql.run(COMMIT);
        assertThat(sql.row("SHOW COMMITTED TASKS LIKE 'a'", "version", "definition"))
                .isEqualTo("1 SELECT 'a1';");
        account.advance(Duration.ofSeconds(3));
        assertThat(sql.row("SHOW COMMITTED TASKS LIKE 'a'", "version")).isEqualTo("2");

        account.emulator.setTaskGraphs(false);
        sql.assertFails("CREATE TASK GRAPH h", 1003);
        Stream.of("SHOW TASK GRAPHS", "SHOW COMMITTED TASKS", CHANGES)
                .forEach(statement -> sql.assertFails(statement, 2));
    }

    @Test
    void bothVersionsSurviveASnapshotAndARestart(@TempDir Path folder) throws IOException {
        sql.run(GRAPH);
        sql.run(COMMIT, "EXECUTE LOCAL SAVE STATE", "DROP TASK a", "EXECUTE LOCAL RESTORE STATE");
        assertThat(sql.rows("SHOW COMMITTED TASKS")).hasSize(3);

        try (Emulator first = open(folder)) {
            DirectSession session = first.openSession(Map.of());
            Stream.of("CREATE DATABASE d", "CREATE SCHEMA s").forEach(session::execute);
            Stream.of(GRAPH).forEach(session::execute);
            Stream.of(COMMIT, RESUME, "ALTER TASK a MODIFY AS SELECT 2").forEach(session::execute);
        }
        try (Emulator second = open(folder)) {
            DirectSession session = second.openSession(Map.of());
            assertThat(session.execute("DESC TASK GRAPH d.s.g").rows().get(0)).contains("STARTED", "true");
            assertThat(session.execute("DESC COMMITTED TASK d.s.a").rows().get(0))
                    .contains("SELECT 'a1'", "LOCAL_WH");
        }
    }

    private static Emulator open(Path folder) throws IOException {
        return new Emulator(
                new EmulatedAccount(CatalogStore.open(folder), QueryEngine.inMemory(InstantSource.system()), null), 0);
    }

    private void nextMinute() {
        account.advance(Duration.ofMinutes(1));
        account.emulator.awaitIdle();
    }

    private List<String> history(String columns) {
        return sql
                .rows(
                        "SELECT %s FROM TABLE(information_schema.task_history(graph_id => '%s')) WHERE state <> 'SCHEDULED'"
                                .formatted(columns, sql.row("DESC TASK GRAPH d.s.g", "id")))
                .stream()
                .sorted()
                .toList();
    }
}
