package dev.dagctl.definition;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.model.Finding;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.pipeline.Node;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests list and map variables, {@code for_each}, patterns, and the tasks that wide graphs get. */
class LoopTest {
    private static final String VARS = """
            vars:
              feeds: [a, b, c]
              none: []
              maps: [{name: a, size: 1}, {name: b}, {name: c}]
              itself: [<% itself %>]
              one: x
            environments: {prod: {feeds: [p], extra: [e]}, dev: {}}
            """;
    private static final String COPY = "copy_<% f %>: {for_each: {f: <% feeds %>}, sql: SELECT 1}\n";

    private ProjectFolder folder;

    @BeforeEach
    void open(@TempDir Path directory) {
        folder = new ProjectFolder(directory).file("graphs/vars.yaml", VARS);
    }

    private ProjectFolder nodes(String nodes) {
        return folder.graphs("g:\n  root: auto\n  nodes:\n" + nodes.indent(4));
    }

    private static String numbers(int count) {
        return IntStream.range(0, count).mapToObj(Integer::toString).collect(Collectors.joining(", ", "[", "]"));
    }

    @Test
    void aListComesFromTheOptionOrTheEnvironmentOrTheDefault() {
        nodes(COPY + "end: {after: COPY_*, sql: SELECT 2}");
        assertThat(folder.node("end").after()).containsExactly("copy_a", "copy_b", "copy_c");
        assertThat(folder.environment("prod").node("end").after()).containsExactly("copy_p");
        assertThat(folder.variable("feeds", "x,y").node("end").after()).containsExactly("copy_x", "copy_y");
        assertThat(folder.variable("feeds", "[z]").node("end").after()).containsExactly("copy_z");
    }

    @Test
    void graphsObjectsAndChecksLoopAndLoopsNest() {
        Definition definition = folder.yaml(ProjectFolder.HEADER + """
                        vars:
                          sites: [{name: eu, tables: [t, u], tick: 5m}, {name: us, tables: [<% one %>], tick: null}]
                        graphs:
                          <% site.name %>:
                            for_each: {site: <% sites %>}
                            schedule: <% site.tick %>
                            root: auto
                            nodes:
                              <% site.name %>_<% t %>: {for_each: {t: <% site.tables %>}, sql: SELECT 1}
                        views:
                          v_<% site.name %>_<% t %>: {for_each: {site: <% sites %>, t: <% site.tables %>}, query: SELECT 1 a}
                        checks:
                          <% site.name %>: {for_each: {site: <% sites %>}, not_null: <% site.tables %>}
                        """).validDefinition();

        assertThat(definition.graphs())
                .flatMap(Graph::nodes)
                .map(node -> node.name()
                        + node.task().text("schedule").map(" "::concat).orElse(""))
                .containsExactly("dagctl_root_eu 5 MINUTES", "eu_t", "eu_u", "dagctl_root_us", "us_x");
        assertThat(definition.objects()).map(object -> object.name()).containsExactly("v_eu_t", "v_eu_u", "v_us_x");
        assertThat(definition.checks())
                .flatMap(check -> check.rules())
                .map(rule -> rule.subject())
                .containsExactly("T", "U", "X");
    }

    @Test
    void aLoopThatIsLeftOutNeedsNoListAndKeepsTheOrder() {
        nodes("""
                first: {sql: SELECT 1}
                x_<% e.name %>: {for_each: {e: <% extra %>}, only_in: prod, after: first, sql: SELECT 1}
                x_<% o %>: {for_each: {o: <% none %>}, only_in: prod, after: first, sql: SELECT 1}
                end: {after: x_*, sql: SELECT 1}
                """);
        assertThat(folder.environment("dev").node("end").after()).containsExactly("first");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            n_<% f %>: {for_each: {f: <% none %>}, sql: SELECT 1}       | empty-list | the list for "f" is empty
            n_<% f %>: {for_each: {f: <% one %>}, sql: SELECT 1}        | wrong-type | this is a single value
            n_<% f %>: {for_each: [a], sql: SELECT 1}                   | wrong-type | takes a map from a variable
            n_<% f %>: {for_each: {f: <% feed %>}, sql: SELECT 1}       | unknown-variable | "feed" has no value
            n_1: {for_each: {f: <% feeds %>}, sql: SELECT 1}            | duplicate | taken by the item f = a (for f = b, and 1 more item)
            n_<% f %>: {for_each: {f: [a, A]}, sql: SELECT 1}           | duplicate | (for f = A)
            n_<% f %>: {for_each: {f: [a, a]}, sql: SELECT 1}           | duplicate | "n_a" is written twice (for f = a)
            n_<% f %>: {for_each: {f: <% maps %>}, sql: SELECT 1}       | wrong-type | "f" is a map, so it cannot be used as text (for f = a, and 2 more items)
            n_<% f.name %>: {for_each: {f: <% maps %>}, sql: SELECT <% f.size %>} | unknown-field | "f" has no field "size" (for f = b, and 1 more item)
            n_<% f.name %>: {for_each: {f: [a]}, sql: SELECT 1}         | unknown-field | "f" is not a map
            n_<% f %>: {for_each: {f: <% feeds %>}, sql: ../bad.sql}    | unknown-variable | "typo" has no value (for f = a, and 2 more items)
            n_<% f %>: {for_each: {f: <% feeds %>}, sql: SELECT 1, after: x<% f %>} | unknown-node | (for f = a, and 2 more items)
            n_1: {sql: SELECT <% feeds %>}                              | wrong-type | "feeds" is a list, so it cannot be used as text
            n_1: {sql: <% feeds %>}                                     | wrong-type | "feeds" is a list, so it cannot be used as text
            n_1: {sql: SELECT 1, after: <% itself %>}                   | cycle | "itself" is defined by itself
            n_1: {sql: SELECT 1, wait_for: n_*}                         | no-match | "n_*" matches no other node
            n_1: {gate: {t: {unique: []}}}                              | empty-list | names no column
            n_1: {gate: {t: {accepted_values: {c: []}}}}                | empty-list | accepts no value
            n_1: {gate: {t: {accepted_values: {c: [a, null]}}}}         | invalid-value | as no value
            n_1: {gate: {t: {accepted_values: {c: [{a: b}]}}}}          | wrong-type | an item of "c" is a map
            n_1: {gate: {t: {unique: [[a, b]]}}}                        | wrong-type | an item of "unique" is a list
            """)
    void oneMistakeGetsOneDiagnostic(String node, String code, String message) {
        Finding finding = nodes(node + "\nend: {after: n_*, sql: SELECT 1}")
                .file("bad.sql", "SELECT <% typo %>")
                .onlyFinding();
        assertThat(finding.code()).isEqualTo(code);
        assertThat(finding.message()).contains(message);
    }

    @Test
    void aHugeExpansionIsRefused() {
        String list = numbers(1000);
        nodes("n: {for_each: {a: %s, b: %s, c: %s}, sql: SELECT 1}".formatted(list, list, list));
        assertThat(folder.onlyFinding().message()).contains("at most 10000 items");
    }

    @Test
    void intermediateTasksKeepTheLimitsAndStayWhenANodeIsAdded() {
        String wide = "n<%% i %%>: {for_each: {i: %s}, sql: SELECT 1}\nend: {after: n*, sql: SELECT 1}";
        Graph before = nodes(wide.formatted(numbers(250))).graph();
        Graph after = nodes(wide.formatted(numbers(251))).graph();

        var dag = after.dag();
        for (Node node : after.nodes()) {
            assertThat(dag.parents(node.name()).size()).isLessThanOrEqualTo(100);
            assertThat(dag.children(node.name()).size()).isLessThanOrEqualTo(100);
            assertThat(node.name().equals("end") || dag.descendants(node.name()).contains("end"))
                    .isTrue();
        }
        assertThat(dag.descendants(after.root().name())).hasSize(after.nodes().size() - 1);
        List<Node> changed = after.nodes().stream()
                .filter(node -> !before.nodes().contains(node))
                .toList();
        assertThat(changed).map(Node::name).hasSize(2).contains("n250").anyMatch(name -> name.contains("fanin"));
    }

    @Test
    void nothingIsPutBeforeANodeThatAsksAboutItsParents() {
        nodes("""
                n<%% i %%>: {for_each: {i: %s}, sql: SELECT 1}
                end: {after: n*, when: SYSTEM$PREDECESSORS_STATE('ALL_DONE'), sql: SELECT 1}
                """.formatted(numbers(101)));
        assertThat(folder.onlyFinding().message()).contains("\"end\" needs more than 100 direct parents");
    }
}
