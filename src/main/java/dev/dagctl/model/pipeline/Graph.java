package dev.dagctl.model.pipeline;

import dev.dagctl.common.Dag;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.SchemaName;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * A validated task graph. Graph-level settings in the YAML, such as the schedule, are properties of the root task.
 *
 * @param name as written in the YAML
 * @param nodes the root first, parents before children, and the finalizer last
 */
public record Graph(String name, List<Node> nodes, DeployStrategy strategy, EnabledSetting enabled) {
    public Graph {
        nodes = List.copyOf(nodes);
    }

    /** Returns the name of the TASK GRAPH object that the atomic strategy creates for a graph of this name. */
    public static Identifier objectName(String graph) {
        return Identifier.fromUnquoted(graph);
    }

    public Node root() {
        return nodes.get(0);
    }

    public SchemaName schema() {
        return root().task().name().schema();
    }

    /** Returns the DAG of node names and their {@code after} edges. */
    public Dag<String> dag() {
        Map<String, Node> byName = SortedCollections.index(nodes.stream(), Node::name);
        return Dag.of(
                byName.keySet(),
                name -> Objects.requireNonNull(byName.get(name)).after());
    }

    /**
     * Finds a node by the name that a user typed. An exact match wins; otherwise node and task names match in any case.
     */
    public Optional<Node> node(String written) {
        return nodes.stream()
                .filter(node -> node.name().equals(written))
                .findFirst()
                .or(() -> nodes.stream()
                        .filter(node -> node.name().equalsIgnoreCase(written)
                                || node.task().name().name().name().equalsIgnoreCase(written))
                        .findFirst());
    }
}
