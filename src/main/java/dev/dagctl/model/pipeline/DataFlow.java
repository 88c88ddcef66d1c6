package dev.dagctl.model.pipeline;

import dev.dagctl.common.Dag;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.sql.name.QualifiedName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The table-level lineage of a whole definition: which nodes write and read each table, across all graphs. */
public final class DataFlow {
    /** A node together with its graph. These sort in the order of the definition. */
    public record GraphNode(int position, Graph graph, Node node) implements Comparable<GraphNode> {
        @Override
        public int compareTo(GraphNode other) {
            return Integer.compare(position, other.position);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof GraphNode step && position == step.position;
        }

        @Override
        public int hashCode() {
            return position;
        }

        @Override
        public String toString() {
            return graph.name() + "/" + node.name();
        }
    }

    /** A table that one graph reads and another graph writes, so that no edge orders the read after the write. */
    public record CrossGraphRead(QualifiedName table, GraphNode writer) {}

    private final Map<ObjectId, GraphNode> steps = new HashMap<>();
    private final SortedMap<QualifiedName, List<GraphNode>> writers = new TreeMap<>();
    private final SortedMap<QualifiedName, List<GraphNode>> readers = new TreeMap<>();
    private final Map<QualifiedName, List<GraphNode>> children = new HashMap<>();

    /** For each table, the objects outside any graph that are derived from it. */
    private final Map<QualifiedName, List<QualifiedName>> derived = new HashMap<>();

    public DataFlow(Definition definition) {
        definition.objects().stream()
                .filter(object -> object.spec().id().arguments().isEmpty())
                .forEach(object ->
                        addToIndex(derived, object.reads(), object.spec().name()));
        for (Graph graph : definition.graphs()) {
            for (Node node : graph.nodes()) {
                GraphNode step = new GraphNode(steps.size(), graph, node);
                steps.put(node.task().id(), step);
                addToIndex(writers, node.writes(), step);
                addToIndex(readers, node.reads(), step);
                addToIndex(children, node.task().edges().after(), step);
            }
        }
    }

    private static <T> void addToIndex(Map<QualifiedName, List<T>> index, Set<QualifiedName> keys, T value) {
        keys.forEach(
                key -> index.computeIfAbsent(key, unused -> new ArrayList<>()).add(value));
    }

    /** Returns the nodes of all graphs, in the order of the definition. */
    public List<GraphNode> nodes() {
        return steps.values().stream().sorted().toList();
    }

    /** Returns the nodes that the node's graph runs before it, directly or not. */
    public SortedSet<GraphNode> ancestors(GraphNode node) {
        return SortedCollections.reachable(parents(node).toList(), this::parents);
    }

    private Stream<GraphNode> parents(GraphNode node) {
        return node.node().task().edges().after().stream()
                .flatMap(parent -> Stream.ofNullable(steps.get(ObjectId.task(parent))));
    }

    /** Returns every table that a node or a declared object is known to read or write, and those objects themselves. */
    public SortedSet<QualifiedName> tables() {
        return SortedCollections.set(Stream.concat(
                        Stream.of(writers.keySet(), readers.keySet(), derived.keySet()), derived.values().stream())
                .flatMap(Collection::stream));
    }

    /**
     * Returns the views, streams and self-scheduled dynamic tables that update automatically when the table changes, or
     * when a table that these nodes write changes.
     */
    public SortedSet<QualifiedName> derivedObjects(QualifiedName table, List<GraphNode> steps) {
        SortedSet<QualifiedName> reached = new TreeSet<>();
        Deque<QualifiedName> next = new ArrayDeque<>(List.of(table));
        steps.forEach(step -> next.addAll(step.node().writes()));
        while (!next.isEmpty()) {
            derived.getOrDefault(next.remove(), List.of()).stream()
                    .filter(reached::add)
                    .forEach(next::add);
        }
        return reached;
    }

    private Stream<GraphNode> readersOf(QualifiedName table) {
        return Stream.concat(Stream.of(table), derivedObjects(table, List.of()).stream())
                .flatMap(read -> readers.getOrDefault(read, List.of()).stream());
    }

    /** Returns the nodes that are known to write the table. */
    public List<GraphNode> writers(QualifiedName table) {
        return List.copyOf(writers.getOrDefault(table, List.of()));
    }

    public List<CrossGraphRead> crossGraphReads(Node node) {
        String graph =
                Objects.requireNonNull(steps.get(node.task().id())).graph().name();
        return node.reads().stream()
                .flatMap(table -> writers(table).stream().map(writer -> new CrossGraphRead(table, writer)))
                .filter(borrowed -> !borrowed.writer().graph().name().equals(graph))
                .toList();
    }

    /** Returns the nodes that must run again when the table changes, grouped by graph and in dependency order. */
    public List<GraphNode> impact(QualifiedName table) {
        SortedSet<GraphNode> reached = new TreeSet<>();
        Deque<GraphNode> next = new ArrayDeque<>(readersOf(table).toList());
        writers(table).forEach(writer -> next.addAll(opaqueConsumersOf(writer)));
        Map<String, Set<String>> graphsBefore = new HashMap<>();
        while (!next.isEmpty()) {
            GraphNode step = next.remove();
            if (reached.add(step)) {
                for (GraphNode fed : consumersOf(step)) {
                    next.add(fed);
                    graphsBefore
                            .computeIfAbsent(fed.graph().name(), unused -> new TreeSet<>())
                            .add(step.graph().name());
                }
            }
        }
        Map<String, List<GraphNode>> byGraph = reached.stream()
                .collect(Collectors.groupingBy(step -> step.graph().name()));
        return Dag.of(byGraph.keySet(), graph -> graphsBefore.getOrDefault(graph, Set.of())).order().stream()
                .flatMap(graph -> byGraph.getOrDefault(graph, List.of()).stream())
                .toList();
    }

    private List<GraphNode> consumersOf(GraphNode step) {
        return Stream.concat(step.node().writes().stream().flatMap(this::readersOf), opaqueConsumersOf(step).stream())
                .toList();
    }

    /**
     * Returns the children that may read the node's output. If either side's SQL is opaque, the edge is assumed to
     * carry data.
     */
    private List<GraphNode> opaqueConsumersOf(GraphNode step) {
        return children.getOrDefault(step.node().task().name(), List.of()).stream()
                .filter(child -> step.node().opaque() || child.node().opaque())
                .toList();
    }
}
