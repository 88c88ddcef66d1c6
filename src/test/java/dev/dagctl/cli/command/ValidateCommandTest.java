package dev.dagctl.cli.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dagctl.cli.option.DefinitionOptions;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Json;
import dev.dagctl.definition.ProjectFolder;
import dev.dagctl.model.pipeline.Definition;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests how commands print diagnostics. */
class ValidateCommandTest {
    private ProjectFolder folder;

    @BeforeEach
    void open(@TempDir Path directory) {
        folder = new ProjectFolder(directory);
    }

    @Test
    void aValidDefinitionGetsOneLine() {
        assertThat(folder.nodes("a: {sql: CALL a()}").run("validate"))
                .isEqualTo(new ProjectFolder.Outcome(0, "Valid: 1 graph with 1 node.\n", ""));
    }

    @Test
    void aProjectWithoutGraphsCountsOnlyItsObjects() {
        folder.yaml("project: p\ndatabase: DB\nschema: S\nviews:\n  v: {query: SELECT 1 AS n}\n");

        assertThat(folder.run("validate")).isEqualTo(new ProjectFolder.Outcome(0, "Valid: 1 object.\n", ""));
    }

    @Test
    void aMistakeIsShownWithItsLocationAndAHint() {
        folder.nodes("clean: {sql: CALL a()}\nreport: {after: [claen], sql: CALL b()}");

        assertThat(folder.run("validate")).isEqualTo(new ProjectFolder.Outcome(1, """
                graphs/a.yaml:8:24: error: node "report" runs after "claen", which is not in graph "g" [unknown-node]
                  |       report: {after: [claen], sql: CALL b()}
                  |                        ^^^^^
                  hint: did you mean "clean"?

                Not valid: 1 error.
                """, ""));
        assertThat(Json.parse(folder.run("validate", "--format", "json").out())
                        .at("/diagnostics/0")
                        .toString())
                .startsWith(
                        "{\"severity\":\"error\",\"code\":\"unknown-node\",\"file\":\"graphs/a.yaml\",\"line\":8,\"column\":24,\"message\":");
    }

    @Test
    void commandsAboutWhatIsDeployedLeaveWarningsOut() {
        folder.nodes("a: {sql: CALL a(), parameters: {querytag: x}}");

        assertThat(folder.run("graph").err()).contains("[unknown-parameter]");
        assertThat(folder.run("cancel", "nope").err()).startsWith("error: there is no graph");
    }

    @Test
    void otherCommandsKeepDiagnosticsOutOfTheirResults() {
        ProjectFolder.Outcome outcome =
                folder.nodes("a: {sql: CALL a(), colour: red}").run("graph");

        assertThat(outcome.exitCode()).isOne();
        assertThat(outcome.out()).isEmpty();
        assertThat(outcome.err()).contains("[unknown-key]").endsWith("error: the definition has 1 error\n");
    }

    @Test
    void pathsAndVariablesComeFromTheCommandLine() {
        folder.file("one.yml", "vars: {a: x}").file("my graphs/two.yaml", "project: <% a %><% b %>");

        assertThat(folder.run("validate", "-f", "one.yml", "my graphs", "my graphs/two.yaml", "--var", "b=c=d")
                        .exitCode())
                .isZero();
        assertThat(folder.run("validate", "my graphs").out()).startsWith("my graphs/two.yaml:1:10: error");
        assertThat(folder.run("validate").err()).startsWith("error: there is no file or folder graphs");
    }

    @Test
    void aLongLineIsCutAndControlCharactersAreHarmless() {
        String out = folder.nodes("a: {sql: CALL a(), comment: %s, \"\\e[2J\\nx\": 1}".formatted("x".repeat(5000)))
                .run("validate")
                .out();

        assertThat(out)
                .contains("unknown key \"\\u001b[2J\\nx\"")
                .contains("  | ...xxx")
                .hasSizeLessThan(1000);
    }

    @Test
    void namingANodeInsteadOfAGraphSuggestsItsGraph() {
        Definition definition = folder.graphs(
                        "core: {nodes: {a: {sql: CALL a()}, b: {after: a, dynamic_table: SELECT * FROM t}}}")
                .validDefinition();
        DefinitionOptions options = new DefinitionOptions();

        assertThat(options.graph(definition, "CORE").name()).isEqualTo("core");
        assertThatThrownBy(() -> options.graph(definition, "refresh_b"))
                .hasMessageEndingWith("a node of graph \"core\", whose root is \"a\"");
        assertThatThrownBy(() -> options.graph(definition, "croe"))
                .isInstanceOfSatisfying(
                        DagctlException.class,
                        failure -> assertThat(failure.hint()).contains("did you mean \"core\"?"));
    }
}
