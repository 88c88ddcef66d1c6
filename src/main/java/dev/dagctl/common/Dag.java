package dev.dagctl.common;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jgrapht.alg.connectivity.KosarajuStrongConnectivityInspector;
import org.jgrapht.alg.shortestpath.BFSShortestPath;
import org.jgrapht.graph.DefaultDirectedGraph;
import org.jgrapht.graph.DefaultEdge;

/**
 * A directed graph of nodes and their parents. It may contain cycles, so that they can be reported, and because
 * Snowflake lets users create them manually. Every result has a stable order, with ties broken by the nodes' natural
 * order.
 */
public final class Dag<T extends Comparable<T>> {
    /** A node and its edges. The rank is its position in natural order, which is much quicker to compare than names. */
    private static final class Vertex<T> {
        final T node;
        final int rank;
        final List<Vertex<T>> parents = new ArrayList<>();
        final List<Vertex<T>> children = new ArrayList<>();

        Vertex(T node, int rank) {
            this.node = node;
            this.rank = rank;
        }
    }

    private final Map<T, Vertex<T>> vertices = new LinkedHashMap<>();

    private Dag() {}

    /** Builds the graph. Parents that are not among the nodes are ignored. */
    public static <T extends Comparable<T>> Dag<T> of(
            Collection<T> nodes, Function<T, ? extends Collection<T>> parents) {
        Dag<T> dag = new Dag<>();
        List<T> sorted = new ArrayList<>(nodes);
        Collections.sort(sorted);
        sorted.forEach(node -> dag.vertices.putIfAbsent(node, new Vertex<>(node, dag.vertices.size())));
        for (Vertex<T> child : dag.vertices.values()) {
            for (T name : parents.apply(child.node)) {
                Vertex<T> parent = dag.vertices.get(name);
                if (parent != null) {
                    child.parents.add(parent);
                    parent.children.add(child);
                }
            }
        }
        return dag;
    }

    public SortedSet<T> parents(T node) {
        return nodesOf(vertex(node).parents);
    }

    public SortedSet<T> children(T node) {
        return nodesOf(vertex(node).children);
    }

    public SortedSet<T> descendants(T node) {
        return descendantsUpTo(node, other -> false);
    }

    /**
     * Returns the descendants that can be reached without passing through a barrier node. Barriers themselves are
     * included.
     */
    public SortedSet<T> descendantsUpTo(T node, Predicate<T> barrier) {
        List<Vertex<T>> reached = reach(
                vertex(node),
                new BitSet(),
                from -> from.node.equals(node) || !barrier.test(from.node) ? from.children : List.of());
        return nodesOf(reached.subList(1, reached.size()));
    }

    /**
     * Returns the nodes in topological order. The members of a cycle are listed together, at the position of the cycle
     * as a whole.
     */
    public List<T> order() {
        return orderIfAcyclic().orElseGet(() -> orderWithCycles(Comparator.naturalOrder()));
    }

    /** Like {@link #order()}, but the comparator breaks ties among the nodes whose parents have all been listed. */
    public List<T> order(Comparator<T> priority) {
        return orderIfAcyclic((one, other) -> priority.compare(one.node, other.node))
                .orElseGet(() -> orderWithCycles(priority));
    }

    private Optional<List<T>> orderIfAcyclic() {
        return orderIfAcyclic((one, other) -> Integer.compare(one.rank, other.rank));
    }

    /** Runs Kahn's algorithm. A plan orders every task several times, and JGraphT is several times slower at it. */
    private Optional<List<T>> orderIfAcyclic(Comparator<Vertex<T>> priority) {
        int[] listedParents = new int[vertices.size()];
        Queue<Vertex<T>> ready = new PriorityQueue<>(priority);
        vertices.values().stream().filter(vertex -> vertex.parents.isEmpty()).forEach(ready::add);
        List<T> order = new ArrayList<>();
        while (!ready.isEmpty()) {
            Vertex<T> next = ready.remove();
            order.add(next.node);
            for (Vertex<T> child : next.children) {
                listedParents[child.rank]++;
                if (listedParents[child.rank] == child.parents.size()) {
                    ready.add(child);
                }
            }
        }
        return order.size() == vertices.size() ? Optional.of(List.copyOf(order)) : Optional.empty();
    }

    /** Orders the strongly connected components, each of which is represented by its first member. */
    private List<T> orderWithCycles(Comparator<T> priority) {
        Map<T, SortedSet<T>> components = new HashMap<>();
        strongComponents(toJGraphT())
                .forEach(component -> component.forEach(member -> components.put(member, component)));
        Function<T, SortedSet<T>> componentOf = node -> Objects.requireNonNull(components.get(node));
        Dag<T> condensed = Dag.of(
                components.values().stream().map(SortedSet::first).toList(),
                first -> componentOf.apply(first).stream()
                        .flatMap(member -> parents(member).stream())
                        .map(parent -> componentOf.apply(parent).first())
                        .filter(parent -> !parent.equals(first))
                        .toList());
        return condensed.order(priority).stream()
                .flatMap(first -> componentOf.apply(first).stream())
                .toList();
    }

    /** Groups the nodes into levels, so that each node's parents are all in earlier levels. */
    public List<List<T>> levels() {
        Map<T, Integer> depths = new HashMap<>();
        List<List<T>> levels = new ArrayList<>();
        for (T node : order()) {
            int depth = parents(node).stream()
                    .mapToInt(parent -> depths.getOrDefault(parent, -1) + 1)
                    .max()
                    .orElse(0);
            depths.put(node, depth);
            if (depth == levels.size()) {
                levels.add(new ArrayList<>());
            }
            levels.get(depth).add(node);
        }
        return levels;
    }

    /** Returns the nodes in reverse topological order. */
    public List<T> reverseOrder() {
        List<T> order = new ArrayList<>(order());
        Collections.reverse(order);
        return List.copyOf(order);
    }

    /**
     * Returns one shortest cycle from each strongly connected component, from parent to child and ending with its first
     * node.
     */
    public List<List<T>> cycles() {
        if (orderIfAcyclic().isPresent()) {
            return List.of();
        }
        DefaultDirectedGraph<T, DefaultEdge> graph = toJGraphT();
        return strongComponents(graph)
                .flatMap(component -> shortestCycle(graph, component).stream())
                .toList();
    }

    /** Returns the connected components, ignoring the direction of edges. */
    public List<SortedSet<T>> components() {
        BitSet seen = new BitSet();
        List<SortedSet<T>> components = new ArrayList<>();
        for (Vertex<T> first : vertices.values()) {
            if (!seen.get(first.rank)) {
                components.add(nodesOf(reach(first, seen, from -> {
                    List<Vertex<T>> neighbours = new ArrayList<>(from.parents);
                    neighbours.addAll(from.children);
                    return neighbours;
                })));
            }
        }
        return List.copyOf(components);
    }

    private Optional<List<T>> shortestCycle(DefaultDirectedGraph<T, DefaultEdge> graph, SortedSet<T> component) {
        T start = component.first();
        return children(start).stream()
                .filter(component::contains)
                .map(child ->
                        BFSShortestPath.findPathBetween(graph, child, start).getVertexList())
                .min(Comparator.comparingInt(List::size))
                .map(back -> Stream.concat(Stream.of(start), back.stream()).toList());
    }

    private Stream<SortedSet<T>> strongComponents(DefaultDirectedGraph<T, DefaultEdge> graph) {
        return new KosarajuStrongConnectivityInspector<>(graph)
                .stronglyConnectedSets().stream()
                        .map(SortedCollections::set)
                        .sorted(Comparator.comparing(SortedSet::first));
    }

    private DefaultDirectedGraph<T, DefaultEdge> toJGraphT() {
        DefaultDirectedGraph<T, DefaultEdge> graph = new DefaultDirectedGraph<>(DefaultEdge.class);
        vertices.keySet().forEach(graph::addVertex);
        vertices.values().forEach(child -> child.parents.forEach(parent -> graph.addEdge(parent.node, child.node)));
        return graph;
    }

    /** Returns the start, followed by every vertex not yet seen that it leads to, and marks them as seen. */
    private List<Vertex<T>> reach(Vertex<T> start, BitSet seen, Function<Vertex<T>, List<Vertex<T>>> next) {
        List<Vertex<T>> reached = new ArrayList<>(List.of(start));
        seen.set(start.rank);
        for (int index = 0; index < reached.size(); index++) {
            for (Vertex<T> vertex : next.apply(reached.get(index))) {
                if (!seen.get(vertex.rank)) {
                    seen.set(vertex.rank);
                    reached.add(vertex);
                }
            }
        }
        return reached;
    }

    private Vertex<T> vertex(T node) {
        return Objects.requireNonNull(vertices.get(node), () -> node + " is not in the graph");
    }

    private SortedSet<T> nodesOf(List<Vertex<T>> some) {
        SortedSet<T> nodes = new TreeSet<>();
        some.forEach(vertex -> nodes.add(vertex.node));
        return Collections.unmodifiableSortedSet(nodes);
    }
}
