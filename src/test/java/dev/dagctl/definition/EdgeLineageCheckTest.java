package dev.dagctl.definition;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.model.Finding;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.pipeline.Node;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests missing, unused and inferred edges. */
class EdgeLineageCheckTest {
    private static final String FORK = """
            root: {dynamic_table: SELECT * FROM raw}
            left: {after: root, dynamic_table: SELECT * FROM root}
            right: {after: root, dynamic_table: SELECT * FROM root}
            """;

    private ProjectFolder folder;

    @BeforeEach
    void open(@TempDir Path directory) {
        folder = new ProjectFolder(directory);
    }

    @Test
    void aMissingEdgeIsShownAtTheLineOfTheSqlFile() {
        Finding finding = folder.file(
                        "sql/mart.sql", "-- FROM right\nSELECT *\nFROM \"LEFT\"\n  JOIN s.\"RIGHT\" USING (id)")
                .nodes(FORK + "mart: {after: left, dynamic_table: ../sql/mart.sql}")
                .onlyFinding();

        assertThat(List.of(
                        finding.code(),
                        finding.fileLocation().file(),
                        finding.fileLocation().line(),
                        finding.fileLocation().column(),
                        finding.fileLocation().width()))
                .containsExactly("missing-edge", "sql/mart.sql", 4, 8, 9);
        assertThat(finding.isError()).isTrue();
        assertThat(finding.hint()).isEqualTo("write after: [left, right]");
    }

    @Test
    void aMissingEdgeIsLocatedInInlineSqlThatHasVariables() {
        Finding finding =
                folder.variable("columns", "a,\nb,\nc").nodes(FORK + """
                mart:
                  after: root
                  dynamic_table: |
                    SELECT <% columns %>
                    FROM root, "RIGHT"
                """).onlyFinding();

        assertThat(List.of(finding.fileLocation().line(), ProjectFolder.underlined(finding), finding.hint()))
                .containsExactly(14, "\"RIGHT\"", "write after: [right]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            x: {after: b, dynamic_table: SELECT * FROM a JOIN b}                  |
            x: {after: a, dynamic_table: WITH b AS (SELECT * FROM a) SELECT * FROM b} |
            x: {after: a, sql: CALL p()}                                          |
            x: {after: a, sql: CALL p(), reads: [a, b]}                           | missing-edge b
            x: {after: a, sql: CALL p((SELECT 1 FROM b))}                         | missing-edge b
            x: {after: a, gate: {b: {min_rows: 1}}}                               | missing-edge b
            x: {finalizer: true, sql: INSERT INTO t SELECT * FROM b}              |
            x: {after: b, dynamic_table: SELECT * FROM a}                         | unused-edge b
            x: {after: b, sql: CALL p(), reads: raw, writes: t}                   | unused-edge b
            x: {wait_for: b, dynamic_table: SELECT * FROM a}                      |
            x: {after: b, gate: {raw: {min_rows: 1}}}                             |
            x: {after: a, sql: DELETE FROM raw}                                   |
            x: {after: b, sql: SELECT 1}                                          |
            x: {after: b, sql: INSERT INTO t SELECT SYSTEM$GET_PREDECESSOR_RETURN_VALUE()} |
            x: {after: b, sql: ALTER DYNAMIC TABLE b REFRESH}                     | two-owners b
            x: {after: auto, sql: CALL p()}                                       | unknown-reads auto
            x: {after: auto, sql: gone.sql}                                       | missing-file gone.sql
            """)
    void checksTheEdgesOfAnAddedNodeAgainstItsLineage(String node, String finding) {
        folder.nodes("a: {dynamic_table: SELECT * FROM raw}\nb: {after: a, dynamic_table: SELECT * FROM a}\n" + node);

        assertThat(folder.findings()).isEqualTo(finding == null ? List.of() : List.of(finding));
    }

    @Test
    void aTableCannotBeReadBeforeItsRefreshButAWatermarkCan() {
        assertThat(folder.nodes("a: {dynamic_table: SELECT * FROM b}\nb: {after: a, dynamic_table: SELECT * FROM raw}")
                        .findings())
                .contains("missing-edge b");
        assertThat(folder.nodes("""
                load: {sql: INSERT INTO t SELECT * FROM raw WHERE at > (SELECT at FROM mark)}
                advance: {after: load, sql: UPDATE mark SET at = CURRENT_TIMESTAMP()}
                """).findings()).isEmpty();
    }

    @Test
    void writersOfOneTableNeedAnOrder() {
        String nodes = """
                root: {sql: SELECT 1}
                a: {after: root, sql: INSERT INTO t SELECT * FROM raw}
                b: {%s, sql: DELETE FROM t}
                """;

        assertThat(folder.nodes(nodes.formatted("after: root")).findings()).containsExactly("unordered-writes t");
        assertThat(folder.nodes(nodes.formatted("after: a")).findings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            COPY INTO t FROM @landing/<% feed %>                            |
            INSERT INTO t SELECT * FROM <% feed %>                          |
            INSERT OVERWRITE INTO t SELECT * FROM <% feed %>                | unordered-writes t
            INSERT INTO t SELECT * FROM <% feed %> MINUS SELECT * FROM t    | unordered-writes t
            BEGIN INSERT INTO t SELECT * FROM <% feed %>; DELETE FROM t; END | unordered-writes t
            """)
    void copiesOfALoopMayAddRowsToOneTable(String sql, String finding) {
        folder.nodes("""
                root: {sql: SELECT 1}
                load_<% feed %>:
                  for_each: {feed: [a, b]}
                  after: root
                  sql:\s""" + sql);

        assertThat(folder.findings()).isEqualTo(finding == null ? List.of() : List.of(finding));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            b: {after: a, dynamic_table: SELECT * FROM a}                                 | bare-name a
            b: {after: a, sql: INSERT INTO t SELECT * FROM a}                             | bare-name a
            b: {after: a, dynamic_table: SELECT * FROM s.a}                               | unused-edge a
            """)
    void aNameThatMissesItsSchemaIsReportedOnce(String node, String finding) {
        folder.nodes("a: {table_schema: other, dynamic_table: SELECT * FROM raw}\n" + node);

        assertThat(folder.findings()).containsExactly(finding);
    }

    @Test
    void twoGraphsRefreshingOneTableAreReportedEvenIfItIsNotDeclared() {
        folder.graphs("""
                g: {nodes: {a: {sql: ALTER DYNAMIC TABLE t REFRESH}}}
                h: {nodes: {b: {sql: "BEGIN INSERT INTO log SELECT 1; ALTER DYNAMIC TABLE u, t REFRESH; END"}}}
                i: {nodes: {c: {sql: INSERT INTO log SELECT 1}}}
                """);

        assertThat(folder.findings()).containsExactly("two-owners t");
    }

    @Test
    void aConditionThatWouldSkipAnUnrelatedNodeIsReported() {
        String nodes = """
                root: {dynamic_table: SELECT * FROM raw}
                extra: {after: root, when: SYSTEM$STREAM_HAS_DATA('s'), sql: INSERT INTO t SELECT * FROM root}
                rich: {after: extra, dynamic_table: SELECT * FROM t}
                mart: {wait_for: rich, %s}
                """;

        assertThat(folder.nodes(nodes.formatted("dynamic_table: SELECT * FROM root"))
                        .onlyFinding()
                        .message())
                .endsWith("its output: \"mart\"");
        assertThat(folder.findings()).containsExactly("skip-blocks when");
        assertThat(folder.nodes(nodes.formatted("dynamic_table: SELECT * FROM rich"))
                        .findings())
                .isEmpty();
        assertThat(folder.nodes(nodes.formatted("sql: CALL p()")).findings()).isEmpty();
    }

    @Test
    void anAutoNodeThatReadsOnlySourcesFollowsTheRoot() {
        assertThat(folder.nodes(FORK + "side: {after: auto, dynamic_table: SELECT * FROM other}")
                        .node("side")
                        .after())
                .containsExactly("root");
    }

    /** Inferred edges are valid when written out explicitly, and removing any one of them is an error. */
    @Test
    void inferredEdgesAreSufficientAndMinimal() {
        for (int seed = 0; seed < 15; seed++) {
            Random random = new Random(seed);
            Map<String, String> sources = new LinkedHashMap<>(Map.of("n0", "raw"));
            for (int node = 1; node < 8; node++) {
                sources.put(
                        "n" + node,
                        random.ints(3, 0, node).mapToObj(source -> "n" + source).collect(Collectors.joining(" JOIN ")));
            }
            Graph graph = write(sources, name -> "auto").graph();
            Function<String, List<String>> parents =
                    name -> graph.node(name).orElseThrow().after();

            assertThat(write(sources, parents).graph()).as("seed " + seed).isEqualTo(graph);
            for (Node child : graph.nodes()) {
                for (String dropped : child.after()) {
                    write(
                            sources,
                            name -> parents.apply(name).stream()
                                    .filter(parent -> !name.equals(child.name()) || !parent.equals(dropped))
                                    .toList());

                    assertThat(folder.findings()).as("seed " + seed).contains("missing-edge " + dropped);
                }
            }
        }
    }

    private ProjectFolder write(Map<String, String> sources, Function<String, ?> after) {
        return folder.nodes(sources.entrySet().stream()
                .map(node -> "%s: {after: %s, dynamic_table: SELECT * FROM %s}\n"
                        .formatted(node.getKey(), after.apply(node.getKey()), node.getValue()))
                .collect(Collectors.joining()));
    }
}
