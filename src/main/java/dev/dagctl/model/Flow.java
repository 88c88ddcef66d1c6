package dev.dagctl.model;

import dev.dagctl.sql.QualifiedName;
import java.util.ArrayDeque;
import java.util.ArrayList;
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

/** How data moves through a whole definition: which nodes write and read each table, whichever graphs they are in. */
public final class Flow {
    /** A node with its graph. Steps sort as the definition lists them. */
    public record Step(int position, Graph graph, Node node) implements Comparable<Step> {
        @Override
        public int compareTo(Step other) {
            return Integer.compare(position, other.position);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Step step && position == step.position;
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

    /** A table that is read in one graph and written in another, so that no edge orders the two. */
    public record Borrowed(QualifiedName table, Step from) {}

    private final Map<ObjectId, Step> steps = new HashMap<>();
    private final SortedMap<QualifiedName, List<Step>> writers = new TreeMap<>();
    private final SortedMap<QualifiedName, List<Step>> readers = new TreeMap<>();
    private final Map<QualifiedName, List<Step>> children = new HashMap<>();

    public Flow(Definition definition) {
        for (Graph graph : definition.graphs()) {
            for (Node node : graph.nodes()) {
                Step step = new Step(steps.size(), graph, node);
                steps.put(node.task().id(), step);
                file(writers, node.writes(), step);
                file(readers, node.reads(), step);
                file(children, node.task().links().after(), step);
            }
        }
    }

    private static void file(Map<QualifiedName, List<Step>> index, Set<QualifiedName> keys, Step step) {
        keys.forEach(
                key -> index.computeIfAbsent(key, unused -> new ArrayList<>()).add(step));
    }

    /** Every table that a node is known to read or write. */
    public SortedSet<QualifiedName> tables() {
        return Sorted.set(Stream.concat(writers.keySet().stream(), readers.keySet().stream()));
    }

    public List<Step> writers(QualifiedName table) {
        return List.copyOf(writers.getOrDefault(table, List.of()));
    }

    public List<Borrowed> borrowedBy(Node node) {
        String graph =
                Objects.requireNonNull(steps.get(node.task().id())).graph().name();
        return node.reads().stream()
                .flatMap(table -> writers(table).stream().map(writer -> new Borrowed(table, writer)))
                .filter(borrowed -> !borrowed.from().graph().name().equals(graph))
                .toList();
    }

    /** The nodes that must run again when a table changes, graph by graph in an order in which they can. */
    public List<Step> impact(QualifiedName table) {
        SortedSet<Step> reached = new TreeSet<>();
        Deque<Step> next = new ArrayDeque<>(readers.getOrDefault(table, List.of()));
        writers(table).forEach(writer -> next.addAll(perhapsFedBy(writer)));
        Map<String, Set<String>> graphsBefore = new HashMap<>();
        while (!next.isEmpty()) {
            Step step = next.remove();
            if (reached.add(step)) {
                for (Step fed : fedBy(step)) {
                    next.add(fed);
                    graphsBefore
                            .computeIfAbsent(fed.graph().name(), unused -> new TreeSet<>())
                            .add(step.graph().name());
                }
            }
        }
        Map<String, List<Step>> byGraph = reached.stream()
                .collect(Collectors.groupingBy(step -> step.graph().name()));
        return Dag.of(byGraph.keySet(), graph -> graphsBefore.getOrDefault(graph, Set.of())).order().stream()
                .flatMap(graph -> byGraph.getOrDefault(graph, List.of()).stream())
                .toList();
    }

    private List<Step> fedBy(Step step) {
        return Stream.concat(
                        step.node().writes().stream().flatMap(table -> readers.getOrDefault(table, List.of()).stream()),
                        perhapsFedBy(step).stream())
                .toList();
    }

    /** Where the SQL does not tell, an edge is taken to carry data. */
    private List<Step> perhapsFedBy(Step step) {
        return children.getOrDefault(step.node().task().name(), List.of()).stream()
                .filter(child -> step.node().opaque() || child.node().opaque())
                .toList();
    }
}
