package dev.dagctl.testing.run;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.definition.source.SourceRange;
import dev.dagctl.definition.tests.TableRows;
import dev.dagctl.definition.tests.TestStep;
import dev.dagctl.definition.tests.TestSuite.TestCase;
import dev.dagctl.model.pipeline.DataFlow.GraphNode;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import dev.dagctl.sql.parse.Lexer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A step whose names have been resolved.
 *
 * @param graphs those that {@code run} names
 * @param fails the nodes that are expected to fail
 */
record ResolvedStep(
        TestStep written,
        List<NamedRows> given,
        List<NamedFile> files,
        List<Graph> graphs,
        Map<GraphNode, TestStep.ExpectedFailure> fails,
        List<NamedRows> expect) {

    record NamedRows(QualifiedName table, TableRows rows) {
        SourceRange location() {
            return rows.table().location();
        }
    }

    /** A file for a stage. Its path there is empty or ends with a slash, unless it includes the file's name. */
    record NamedFile(QualifiedName stage, String path, TestStep.StageFile file) {}

    /** Resolves all steps of a test. A name that cannot be resolved is reported and left out. */
    static List<ResolvedStep> of(TestCase test, ProjectNames names, FindingCollector diagnostics) {
        Set<String> own = SortedCollections.set(test.steps().stream()
                .flatMap(step -> step.sql().stream())
                .flatMap(sql -> Lexer.tokens(sql.value()).stream())
                .map(token -> token.text().replace("\"", "").toUpperCase(Locale.ROOT)));
        Function<List<TableRows>, List<NamedRows>> resolveTables = tables -> tables.stream()
                .flatMap(rows -> diagnostics
                        .parse("unknown-table", rows.table(), name -> names.table(name, test.schema(), own))
                        .map(table -> new NamedRows(table, rows))
                        .stream())
                .toList();
        List<ResolvedStep> steps = new ArrayList<>();
        for (TestStep step : test.steps()) {
            List<Graph> graphs = step.run().orElse(List.of()).stream()
                    .flatMap(name -> diagnostics.parse("unknown-graph", name, names::graph).stream())
                    .toList();
            Map<GraphNode, TestStep.ExpectedFailure> fails = new LinkedHashMap<>();
            step.fails()
                    .forEach(failure -> diagnostics
                            .parse("unknown-node", failure.node(), written -> names.node(written, graphs))
                            .ifPresent(node -> fails.put(node, failure)));
            List<NamedFile> files = step.files().stream()
                    .flatMap(file ->
                            diagnostics
                                    .parse("unknown-stage", file.target(), target -> file(file, names, test.schema()))
                                    .stream())
                    .toList();
            steps.add(new ResolvedStep(
                    step, resolveTables.apply(step.given()), files, graphs, fails, resolveTables.apply(step.expect())));
        }
        return steps;
    }

    private static NamedFile file(TestStep.StageFile file, ProjectNames names, @Nullable SchemaName schema) {
        String[] parts = file.target().value().substring(1).split("/", 2);
        String path = parts.length > 1 ? parts[1] : "";
        boolean namesFile = path.substring(path.lastIndexOf('/') + 1).contains(".");
        return new NamedFile(
                names.stage(parts[0], schema),
                namesFile || path.isEmpty() || path.endsWith("/") ? path : path + "/",
                file);
    }
}
