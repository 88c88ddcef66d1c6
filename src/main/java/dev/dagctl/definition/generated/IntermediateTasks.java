package dev.dagctl.definition.generated;

import dev.dagctl.common.Digest;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.pipeline.Node;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The generator that keeps a graph with generated tasks within Snowflake's limit on a task's parents and children. It
 * puts tasks that do nothing in between. Such a task runs only if all its parents succeeded, so it passes on failures
 * and skips. Nodes are grouped by a hash of their names, so a new node affects only its own group.
 */
public final class IntermediateTasks implements TaskGenerator {
    public static final int MAX_TASKS = 1000;
    public static final int MAX_NEIGHBOURS = 100;

    private static final Pattern PARENT_STATE =
            Pattern.compile("(?i)SYSTEM\\$(PREDECESSORS_STATE|GET_PREDECESSOR_RETURN_VALUE\\s*+\\(\\s*+\\))");
    private static final Comparator<Node> BY_TASK =
            Comparator.comparing(node -> node.task().name());

    IntermediateTasks() {}

    @Override
    public List<String> keys() {
        return List.of();
    }

    @Override
    public Map<String, Object> importedKeys(Graph imported) {
        return Map.of();
    }

    @Override
    public void generate(GraphBuilder graph, List<GraphBuilder> all) {
        long declared =
                graph.nodes().stream().filter(node -> !node.isGenerated()).count();
        if (declared == graph.nodes().size() || declared > MAX_TASKS) {
            return;
        }
        groupParents(graph);
        groupChildren(graph);
        if (graph.nodes().size() > MAX_TASKS) {
            graph.entry()
                    .error(
                            "limit",
                            "with its generated tasks, graph \"%s\" has %s tasks, and Snowflake allows %s"
                                    .formatted(
                                            graph.entry().name(), graph.nodes().size(), MAX_TASKS),
                            "split the graph");
        }
    }

    private static void groupParents(GraphBuilder graph) {
        // Nodes that wait for the same parents share their intermediate tasks.
        Map<Set<String>, Node> shared = new HashMap<>();
        for (Node child : graph.nodes().stream().sorted(BY_TASK).toList()) {
            if (child.after().size() <= MAX_NEIGHBOURS) {
                continue;
            }
            if (needsDirectParents(child)) {
                reportDirectEdges(graph, child, "parents");
                continue;
            }
            List<Node> joins = new ArrayList<>();
            groups(child.after().stream().map(graph::node).toList(), "")
                    .forEach((bits, parents) -> joins.add(shared.computeIfAbsent(
                            parents.stream().map(Node::name).collect(Collectors.toSet()),
                            unused -> add(graph, "FANIN", suffix(child, bits), parents, List.of(child)))));
            graph.put(child.withParents(joins));
        }
    }

    private static void groupChildren(GraphBuilder graph) {
        SortedMap<String, List<Node>> childrenByParent = new TreeMap<>();
        graph.nodes()
                .forEach(child -> child.after()
                        .forEach(parent -> childrenByParent
                                .computeIfAbsent(parent, unused -> new ArrayList<>())
                                .add(child)));
        childrenByParent.forEach((name, children) -> {
            if (children.size() <= MAX_NEIGHBOURS) {
                return;
            }
            Node parent = graph.node(name);
            List<Node> movable = children.stream()
                    .filter(child -> !needsDirectParents(child))
                    .toList();
            SortedMap<String, List<Node>> groups = groups(movable, "");
            if (children.size() - movable.size() + groups.size() > MAX_NEIGHBOURS) {
                reportDirectEdges(graph, parent, "children");
                return;
            }
            groups.forEach((bits, group) -> {
                Node between = add(graph, "FANOUT", suffix(parent, bits), List.of(parent), group);
                for (Node member : group) {
                    Node child = graph.node(member.name());
                    graph.put(child.withParents(child.after().stream()
                            .map(other -> other.equals(name) ? between : graph.node(other))
                            .toList()));
                }
            });
        });
    }

    private static Node add(
            GraphBuilder graph, String purpose, String suffix, List<Node> parents, List<Node> children) {
        Node added = graph.addTask(purpose, suffix, parents);
        // An edge beside an opaque node is assumed to carry data, and that must hold for both halves of it.
        boolean opaque = Stream.concat(parents.stream(), children.stream()).anyMatch(Node::opaque);
        graph.put(new Node(
                added.name(), added.task(), null, added.after(), added.reads(), added.writes(), List.of(), opaque));
        return graph.node(added.name());
    }

    /** Halves the nodes by the bits of their hashes until each group fits. A group's key is the bits that it shares. */
    private static SortedMap<String, List<Node>> groups(List<Node> nodes, String bits) {
        SortedMap<String, List<Node>> groups = new TreeMap<>();
        if (nodes.size() > MAX_NEIGHBOURS) {
            nodes.stream()
                    .collect(Collectors.groupingBy(
                            node -> bits + (hash(node, 64).charAt(bits.length()) < '8' ? 0 : 1)))
                    .forEach((longer, half) -> groups.putAll(groups(half, longer)));
        } else if (!nodes.isEmpty()) {
            groups.put(bits, nodes);
        }
        return groups;
    }

    private static String suffix(Node node, String bits) {
        return hash(node, 8) + (bits.isEmpty() ? "" : "_" + bits);
    }

    private static String hash(Node node, int digits) {
        return Digest.of(node.task().name().name().name(), digits);
    }

    /** Whether the task asks about its direct parents, so that a task in between would change the answer. */
    private static boolean needsDirectParents(Node node) {
        return Stream.of(TaskKind.WHEN, TaskKind.BODY)
                .flatMap(key -> node.task().text(key).stream())
                .anyMatch(sql -> PARENT_STATE.matcher(sql).find());
    }

    private static void reportDirectEdges(GraphBuilder graph, Node node, String neighbours) {
        graph.entry()
                .error(
                        "limit",
                        "node \"%s\" needs more than %s direct %s, which Snowflake does not allow"
                                .formatted(node.name(), MAX_NEIGHBOURS, neighbours),
                        "no task can go before a node that calls SYSTEM$PREDECESSORS_STATE, or"
                                + " SYSTEM$GET_PREDECESSOR_RETURN_VALUE without a name; name the task that it asks about");
    }
}
