package dev.dagctl.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tests {@code root: auto} through the command line. */
@VariantsInProcess
class GeneratedTasksTest {
    private static final String GRAPH = """
            load:
              root: auto
              schedule: 1h
              nodes:
                a: {sql: INSERT INTO a SELECT 1}
                b: {sql: INSERT INTO b SELECT 2}
                never: {when: 1 = 2, sql: INSERT INTO total SELECT -1}
                add: {after: [a, b], sql: "INSERT INTO summed SELECT a.n + b.n FROM a, b"}
                last: {finalizer: true, sql: INSERT INTO total SELECT n FROM summed}
            """;

    @RegisterExtension
    final CliHarness dagctl = new CliHarness();

    @BeforeEach
    void createTables() {
        List.of("a", "b", "summed", "total").forEach(table -> dagctl.sql("CREATE TABLE %s (n INT)".formatted(table)));
    }

    @Test
    void aGeneratedRootStartsEveryNodeWithoutAParentAndIsMarkedEverywhere() {
        dagctl.plan(GRAPH).assertOutputContains("+ task DB.S.DAGCTL_ROOT_LOAD (generated)");
        assertThat(dagctl.run("plan", "--format", "json").json().path("changes").findValuesAsText("generated"))
                .containsOnlyOnce("true");
        dagctl.deployFiles().assertSucceeded();
        dagctl.assertPlanIsEmpty();

        dagctl.run("run-root", "load").assertSucceeded();

        assertThat(dagctl.rows("SELECT n FROM total")).containsExactly("3");
        for (String format : List.of("text", "mermaid", "dot", "svg")) {
            dagctl.run("graph", "--format", format).assertOutputContains("dagctl_root_load", "generated");
        }
        assertThat(dagctl.run("status").out()).containsPattern("generated +dagctl_root_load");
        dagctl.run("history").assertOutputContains("dagctl_root_load (generated)");
        for (String command : List.of("graph", "status", "history")) {
            assertThat(dagctl.run(command, "--format", "json").json().findValuesAsText("generated"))
                    .containsExactly("true", "false", "false", "false", "false", "false");
        }
        dagctl.run("import", "--schema", "db.s", "--no-tables", "--out", "imported")
                .assertSucceeded();
        assertThat(dagctl.directory().resolve("imported/load.yaml"))
                .content()
                .contains("root: auto")
                .doesNotContainIgnoringCase("dagctl_root");
        dagctl.run("plan", "imported", "--detailed-exitcode").assertSucceeded();
    }

    @Test
    void aPausedGraphStaysPausedWhenItsRootIsGeneratedRenamedOrRemoved() {
        String graph = "%s:\n  schedule: 1h\n  strategy: in-place\n  %s\n  nodes: {a: {sql: INSERT INTO a SELECT 1}}";
        dagctl.deploy(graph.formatted("load", "")).assertSucceeded();
        dagctl.run("pause", "load").assertSucceeded();

        dagctl.deploy(graph.formatted("load", "root: auto")).assertSucceeded();
        assertThat(dagctl.tasks("state")).containsExactly("A started", "DAGCTL_ROOT_LOAD suspended");

        dagctl.deploy(graph.formatted("feeds", "root: auto\n  renamed_from: load"))
                .assertSucceeded();
        assertThat(dagctl.tasks("state")).containsExactly("A started", "DAGCTL_ROOT_FEEDS suspended");
        dagctl.run("run-root", "feeds").assertSucceeded();
        assertThat(dagctl.rows("SELECT n FROM a")).containsExactly("1");

        dagctl.deploy(graph.formatted("feeds", "")).assertSucceeded();
        assertThat(dagctl.tasks("state")).containsExactly("A suspended");
    }
}
