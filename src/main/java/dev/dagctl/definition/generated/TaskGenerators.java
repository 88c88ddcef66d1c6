package dev.dagctl.definition.generated;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.pipeline.Node;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The list of task generators, which the loader applies and import reverses. */
public final class TaskGenerators {
    /** In the order in which they run. Intermediate tasks come last, because any other may add edges. */
    private static final List<TaskGenerator> ALL =
            List.of(new AutoRoot(), new NotifyFinalizer(), new GraphChain(), new IntermediateTasks());

    private TaskGenerators() {}

    public static List<String> keys() {
        return ALL.stream().flatMap(generator -> generator.keys().stream()).toList();
    }

    public static void generate(List<GraphBuilder> graphs) {
        ALL.forEach(generator -> graphs.forEach(graph -> generator.generate(graph, graphs)));
    }

    /** Returns the keys that stand for the generated tasks of an imported graph. */
    public static Map<String, Object> importedKeys(Graph imported) {
        Map<String, Object> keys = new LinkedHashMap<>();
        ALL.forEach(generator -> keys.putAll(generator.importedKeys(imported)));
        return keys;
    }

    /** Returns the nodes that a user would write. An edge through generated tasks becomes a direct one. */
    public static List<Node> declaredNodes(Graph imported) {
        Map<String, Node> byName = SortedCollections.index(imported.nodes().stream(), Node::name);
        return imported.nodes().stream()
                .filter(node -> !node.isGenerated())
                .map(node -> node.withParents(
                        declaredParents(node, byName).distinct().toList()))
                .toList();
    }

    private static Stream<Node> declaredParents(Node node, Map<String, Node> byName) {
        return node.after().stream()
                .map(name -> Objects.requireNonNull(byName.get(name)))
                .flatMap(parent -> parent.isGenerated() ? declaredParents(parent, byName) : Stream.of(parent));
    }
}
