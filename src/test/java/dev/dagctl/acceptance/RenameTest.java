package dev.dagctl.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that renamed_from and moved_from keep rows, stream offsets, grants and pauses, and can be rolled back. */
@VariantsInProcess
class RenameTest {
    private static final String OLD = """
            streams: {feed: {source: stg}}
            views: {shown: {query: SELECT id FROM stg}}
            graphs:
              g:
                schedule: 1h
                nodes:
                  stg: {dynamic_table: SELECT id FROM db.public.t, refresh_mode: incremental}
                  load: {after: stg, sql: INSERT INTO db.public.done SELECT id FROM feed}
            """;
    private static final String RENAMED = """
            streams: {changes: {source: orders, renamed_from: feed}}
            views: {listed: {query: SELECT id FROM orders, renamed_from: shown}}
            graphs:
              daily:
                renamed_from: g
                schedule: 1h
                nodes:
                  orders: {dynamic_table: SELECT id FROM db.public.t, refresh_mode: incremental, renamed_from: stg}
                  book: {after: orders, sql: INSERT INTO db.public.done SELECT id FROM changes, renamed_from: load}
            """;
    private static final String MOVED = CliHarness.HEADER.replace("schema: S", "schema: E\nmoved_from: S") + OLD;

    @RegisterExtension
    final CliHarness dagctl = new CliHarness();

    @BeforeEach
    void createSources() {
        dagctl.sql(
                "CREATE TABLE db.public.t AS SELECT 1::INT AS id",
                "CREATE TABLE db.public.done (id INT)",
                "CREATE SCHEMA db.e",
                "USE SCHEMA db.s",
                "CREATE ROLE analyst");
    }

    /** Afterwards row 2 is in the table and unread in the stream, and row 3 is only in the source. */
    private void deployWithUnreadRows() {
        dagctl.writeDefinition(OLD).deployFiles().assertSucceeded();
        dagctl.sql(
                "INSERT INTO db.public.t VALUES (2)",
                "ALTER DYNAMIC TABLE stg REFRESH",
                "INSERT INTO db.public.t VALUES (3)",
                "GRANT SELECT ON DYNAMIC TABLE stg TO ROLE analyst",
                "GRANT SELECT ON STREAM feed TO ROLE analyst",
                "GRANT MONITOR ON TASK load TO ROLE analyst");
        dagctl.run("pause", "g", "load", "--reason", "under repair").assertSucceeded();
    }

    private void assertKept(String schema, String table, String stream, String task) {
        assertThat(dagctl.rows("SELECT id FROM %s.%s ORDER BY id".formatted(schema, table)))
                .containsExactly("1", "2");
        assertThat(dagctl.rows("SELECT id FROM %s.%s".formatted(schema, stream)))
                .containsExactly("2");
        assertThat(dagctl.rows("SHOW GRANTS TO ROLE analyst", "name"))
                .containsExactlyInAnyOrderElementsOf(Stream.of(table, stream, task)
                        .map(name -> schema + "." + name)
                        .toList());
        assertThat(dagctl.rows("SHOW TASKS IN DATABASE db", "name", "state"))
                .containsExactlyInAnyOrder(task + " suspended", "REFRESH_" + table + " started");
        assertThat(dagctl.rows("SHOW STREAMS IN DATABASE db", "name")).containsExactly(stream);
    }

    @Test
    @OverTheDriver
    void renamedObjectsKeepTheirStateAndARollbackRestoresTheirNames() {
        deployWithUnreadRows();

        dagctl.writeDefinition(RENAMED).deployFiles().assertSucceeded().assertOutputContains("renamed from DB.S.STG");

        assertKept("DB.S", "ORDERS", "CHANGES", "BOOK");
        dagctl.run("plan", "--detailed-exitcode").assertSucceeded().assertOutputContains("under repair");
        dagctl.run("rollback", "--yes").assertSucceeded();
        assertKept("DB.S", "STG", "FEED", "LOAD");
        dagctl.writeDefinition(OLD).assertPlanIsEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"DROP STREAM", "CREATE TASK"})
    void aRenameThatFailsOrIsKilledLosesNothing(String statement) {
        deployWithUnreadRows();

        dagctl.intercept(SentStatements.failingUntilRollback(statement));
        dagctl.writeDefinition(RENAMED).deployFiles().assertExit(1).assertOutputContains("It was rolled back");
        assertKept("DB.S", "STG", "FEED", "LOAD");

        for (String[] recovery : List.of(new String[] {"rollback", "--yes"}, new String[] {"deploy", "--yes"})) {
            dagctl.intercept(SentStatements.crashingAt(statement));
            dagctl.deployFiles().assertExit(1);
            dagctl.timer().advance(Duration.ofMinutes(2));
            dagctl.run(recovery).assertSucceeded();
        }
        assertKept("DB.S", "ORDERS", "CHANGES", "BOOK");
        dagctl.run("rollback", "--yes").assertSucceeded();
        assertKept("DB.S", "STG", "FEED", "LOAD");
    }

    @Test
    void withoutRenamedFromThePlanWarnsOfLostPausesAndRows() {
        deployWithUnreadRows();

        dagctl.writeDefinition(OLD.replace("feed", "changes").replace("load", "book"))
                .run("plan")
                .assertOutputContains(
                        "task DB.S.LOAD is paused, but the new task DB.S.BOOK will run",
                        "the new stream DB.S.CHANGES gets none of the unread or accumulated rows of stream DB.S.FEED");
    }

    @Test
    void aReaderOfTheOldNameIsBroken() {
        deployWithUnreadRows();
        dagctl.writeDefinition(RENAMED.replace("FROM changes", "FROM feed"))
                .deployFiles()
                .assertExit(1)
                .assertOutputContains("broken-reader: BOOK reads DB.S.FEED, which becomes DB.S.CHANGES");
    }

    @Test
    void thePlanReportsWhenTheOldAndNewNamesBothExist() {
        dagctl.writeDefinition(OLD.replace("views: {", "views: {listed: {query: SELECT 1 AS id}, "))
                .deployFiles()
                .assertSucceeded();
        dagctl.writeDefinition(RENAMED)
                .run("plan")
                .assertOutputContains("view DB.S.LISTED and its former name DB.S.SHOWN both exist");
    }

    @Test
    void aGraphThatIsRenamedWithItsRootRunsOnceAndKeepsItsPause() {
        String graph = "%s: {schedule: 1h, nodes: {%s: {sql: SELECT 1}, child: {after: %2$s, sql: SELECT 2}%s}}";
        dagctl.deploy(graph.formatted("g", "a", "")).assertSucceeded();

        dagctl.deploy(graph.formatted("h", "b", "")).assertSucceeded();
        assertThat(dagctl.tasks("state")).containsExactly("B started", "CHILD started");

        dagctl.run("pause", "h").assertSucceeded();
        dagctl.deploy(graph.formatted("i", "c", ", other: {after: c, sql: SELECT 3}"))
                .assertSucceeded();
        assertThat(dagctl.tasks("state")).containsExactly("C suspended", "CHILD started", "OTHER started");
        dagctl.deploy(graph.formatted("j", "d", "")).assertExit(1).assertOutputContains("give it renamed_from: i");
    }

    @Test
    void aMoveNeedsAllowKeepsEverythingAndRollsBack() {
        deployWithUnreadRows();
        dagctl.write("graphs/pipeline.yaml", MOVED.replace("moved_from: S\n", ""));
        dagctl.run("plan").assertOutputContains("graph g already runs in DB.S, and would now run in DB.E too");
        dagctl.write("graphs/pipeline.yaml", MOVED);
        dagctl.takeWrites();

        dagctl.deployFiles().assertExit(1).assertOutputContains("graph g: moved from DB.S", "needs --allow move");
        assertThat(dagctl.takeWrites()).isEmpty();
        dagctl.deployFiles("--allow", "move").assertSucceeded();

        assertKept("DB.E", "STG", "FEED", "LOAD");
        assertThat(dagctl.rows("SELECT COUNT(*) FROM db.e.shown")).containsExactly("2");
        dagctl.assertPlanIsEmpty();
        dagctl.run("rollback", "--yes").assertSucceeded();
        assertKept("DB.S", "STG", "FEED", "LOAD");
    }

    @Test
    void anUnqualifiedReferenceToATableInTheOldSchemaStopsAMove() {
        String unqualified = OLD.replace("db.public.done", "done");
        dagctl.sql("CREATE TABLE db.s.done (id INT)");
        dagctl.writeDefinition(unqualified).deployFiles().assertSucceeded();
        dagctl.write("graphs/pipeline.yaml", MOVED.replace(OLD, unqualified));
        String problem = "names DONE without a schema, which is DB.S.DONE today and would be DB.E.DONE";

        dagctl.deployFiles("--allow", "move")
                .assertExit(1)
                .assertOutputContains(problem, "needs --allow broken-reader:LOAD");

        dagctl.sql("CREATE TABLE db.e.done (id INT)");
        dagctl.deployFiles("--allow", "move")
                .assertSucceeded()
                .assertOutputContains("warning: task DB.E.LOAD " + problem);
    }

    @Test
    void thePlanNamesBothNamesOfARenamedGraph() {
        dagctl.writeDefinition(OLD).deployFiles().assertSucceeded();

        dagctl.writeDefinition(RENAMED)
                .run("plan")
                .assertOutputContains("graph daily: renamed from g", "graph g: renamed to daily");
    }

    @Test
    void aKilledMoveIsFinishedAndLaterReleasesLeaveTheOldSchemaAlone() {
        deployWithUnreadRows();
        dagctl.write("graphs/pipeline.yaml", MOVED);
        dagctl.intercept(SentStatements.crashingAt("ALTER TASK DB.E.REFRESH_STG RESUME"));
        dagctl.deployFiles("--allow", "move").assertExit(1);
        dagctl.timer().advance(Duration.ofMinutes(2));

        dagctl.deployFiles("--allow", "move").assertSucceeded();
        assertKept("DB.E", "STG", "FEED", "LOAD");

        dagctl.writeDefinition(OLD).deployFiles().assertSucceeded();
        dagctl.write("graphs/pipeline.yaml", MOVED.replace("1h", "2h"));
        dagctl.takeWrites();
        dagctl.deployFiles("--prune").assertSucceeded();
        dagctl.run("rollback", "--yes").assertSucceeded();
        assertThat(dagctl.takeWrites())
                .isNotEmpty()
                .noneMatch(
                        statement -> statement.lines().findFirst().orElseThrow().contains(" DB.S."));
    }

    @Test
    void aLeftoverTableDoesNotMakeItsFormerGraphLookRemoved() {
        dagctl.sql("CREATE TABLE leftover_source (n INT)");
        dagctl.deploy(
                        "g: {nodes: {a: {sql: SELECT 1}, b: {after: a, dynamic_table: SELECT 1 AS n FROM leftover_source}}}")
                .assertSucceeded();
        dagctl.deploy("daily: {renamed_from: g, nodes: {a: {sql: SELECT 1}}}").assertSucceeded();

        dagctl.plan("daily: {nodes: {a: {sql: SELECT 1}}}", "--prune")
                .assertOutputContains("graph g: no longer declared; its tasks are already gone");
    }
}
