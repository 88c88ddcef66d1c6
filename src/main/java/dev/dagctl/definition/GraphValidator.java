package dev.dagctl.definition;

import dev.dagctl.common.Dag;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SpellingSuggestions;
import dev.dagctl.definition.generated.IntermediateTasks;
import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.definition.source.LocatedText;
import dev.dagctl.definition.source.SourceRange;
import dev.dagctl.definition.yaml.YamlEntry;
import dev.dagctl.definition.yaml.YamlNode;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Resolves a graph's edges, including {@code after: auto}, and validates the DAG against Snowflake's rules. */
final class GraphValidator {
    private static final int MAX_TASKS = IntermediateTasks.MAX_TASKS;
    private static final int MAX_NEIGHBOURS = IntermediateTasks.MAX_NEIGHBOURS;

    /**
     * An edge from a parent node.
     *
     * @param carriesData whether it was listed under {@code after}, which claims that data flows along it
     */
    record Edge(ParsedNode parent, SourceRange location, boolean carriesData) {}

    private final YamlEntry graph;
    private final boolean autoRoot;
    private final List<ParsedNode> nodes;
    private final FindingCollector diagnostics;
    private final Map<Identifier, ParsedNode> byName = new LinkedHashMap<>();
    private final Map<ParsedNode, SortedMap<ParsedNode, Edge>> edges = new HashMap<>();

    /** Nodes with an edge that could not be read. They are not reported for the parents that they seem to lack. */
    private final Set<ParsedNode> withUnknownEdges = new HashSet<>();

    private final Map<QualifiedName, List<ParsedNode>> writers = new HashMap<>();
    private final Map<ParsedNode, SourceRange> autoNodes = new TreeMap<>();
    private final Dag<ParsedNode> dag;
    private final List<ParsedNode> order;

    GraphValidator(YamlEntry graph, boolean autoRoot, List<ParsedNode> parsedNodes, FindingCollector diagnostics) {
        this.autoRoot = autoRoot;
        this.graph = graph;
        this.nodes = parsedNodes.stream().filter(parsed -> !parsed.excluded()).toList();
        this.diagnostics = diagnostics;
        parsedNodes.forEach(parsed -> byName.put(parsed.identifier(), parsed));
        parsedNodes.forEach(this::readEdges);
        bypassExcluded(parsedNodes);
        nodes.forEach(node -> node.usage()
                .writes()
                .forEach(table -> writers.computeIfAbsent(table, unused -> new ArrayList<>())
                        .add(node)));
        if (!autoNodes.isEmpty()) {
            inferEdges();
            dropImpliedEdges();
        }
        dag = currentDag();
        order = dag.order();
    }

    private Dag<ParsedNode> currentDag() {
        return Dag.of(nodes, node -> edges(node).keySet());
    }

    /** Returns the nodes in topological order, and otherwise in the order written. */
    List<ParsedNode> order() {
        return order;
    }

    List<ParsedNode> writers(QualifiedName table) {
        return writers.getOrDefault(table, List.of());
    }

    Dag<ParsedNode> dag() {
        return dag;
    }

    List<ParsedNode> nodes() {
        return nodes;
    }

    SortedMap<ParsedNode, Edge> edges(ParsedNode node) {
        return edges.computeIfAbsent(node, unused -> new TreeMap<>());
    }

    /** Returns the nodes without parents. A valid graph has exactly one, unless its root is generated. */
    List<ParsedNode> roots() {
        return nodes.stream()
                .filter(node -> edges(node).isEmpty() && !node.finalizer() && !withUnknownEdges.contains(node))
                .toList();
    }

    private void readEdges(ParsedNode node) {
        if (node.fields().isEmpty()) {
            withUnknownEdges.add(node);
        }
        for (String key : List.of(NodeReader.WAIT_FOR, NodeReader.AFTER)) {
            YamlEntry entry = node.fields().get(key).orElse(null);
            if (entry == null) {
                continue;
            }
            if (node.finalizer()) {
                entry.error(
                        "invalid-finalizer",
                        "a finalizer has no parents",
                        "it runs when all the other nodes have ended; remove \"%s\"".formatted(key));
                continue;
            }
            if (key.equals(NodeReader.AFTER) && isAuto(entry)) {
                addAutoNode(node, entry.value().location());
                continue;
            }
            Set<ParsedNode> listed = new HashSet<>();
            for (YamlEntry item : entry.items()) {
                Optional<LocatedText> written = item.text();
                Optional<NodePattern> pattern = written.map(LocatedText::value).flatMap(NodePattern::parse);
                if (pattern.isPresent()) {
                    addMatches(node, pattern.get(), written.orElseThrow());
                    continue;
                }
                Optional<ParsedNode> parent = written.flatMap(name -> parent(node, name));
                if (parent.isEmpty()) {
                    withUnknownEdges.add(node);
                } else if (listed.add(parent.get())) {
                    edges(node)
                            .putIfAbsent(
                                    parent.get(),
                                    new Edge(parent.get(), item.value().location(), key.equals(NodeReader.AFTER)));
                } else {
                    diagnostics.warning(
                            "duplicate",
                            item.value().location(),
                            "\"%s\" is listed twice".formatted(parent.get()),
                            "remove one");
                }
            }
        }
    }

    /** Adds an edge from each other node that matches. A pattern does not claim that the node reads from all of them. */
    private void addMatches(ParsedNode node, NodePattern pattern, LocatedText written) {
        if (nodes.size() > MAX_TASKS) {
            // The graph is refused anyway, and its patterns could stand for millions of edges.
            withUnknownEdges.add(node);
            return;
        }
        List<ParsedNode> others = byName.values().stream()
                .filter(other -> !other.equals(node) && !other.finalizer())
                .toList();
        List<ParsedNode> matches = others.stream().filter(pattern::matches).toList();
        matches.forEach(parent -> edges(node).putIfAbsent(parent, new Edge(parent, written.location(), false)));
        if (matches.isEmpty()) {
            withUnknownEdges.add(node);
            diagnostics.error(
                    "no-match",
                    written.location(),
                    "the pattern \"%s\" matches no other node of graph \"%s\"".formatted(written.value(), graph.name()),
                    others.isEmpty()
                            ? "remove it"
                            : "* stands for any text; the other nodes are "
                                    + Messages.longList(others.stream()
                                            .map(ParsedNode::name)
                                            .toList()));
        }
    }

    /** Only the scalar {@code auto} is the keyword. In a list, it is a node's name. */
    private static boolean isAuto(YamlEntry after) {
        return after.value() instanceof YamlNode.Scalar
                && after.text()
                        .filter(text -> text.value().equalsIgnoreCase("auto"))
                        .isPresent();
    }

    private void addAutoNode(ParsedNode node, SourceRange location) {
        if (node.excluded()) {
            // Its SQL was not read, so it has no parents to pass on to its children.
            return;
        }
        autoNodes.put(node, location);
        if (!node.usage().readsKnown()) {
            withUnknownEdges.add(node);
            if (node.usage().wasRead()) {
                diagnostics.error(
                        "unknown-reads",
                        location,
                        "the SQL of \"%s\" does not show every table that it reads".formatted(node),
                        "list its tables under \"reads\", or name its parents");
            }
        } else if (node.usage().refreshesUnknownSources()) {
            diagnostics.warning(
                    "unknown-reads",
                    location,
                    "node \"%s\" refreshes a table whose sources are not known, and may run before they are loaded"
                            .formatted(node),
                    "declare that table, list its sources under \"reads\", or name the node's parents");
        }
    }

    /** Makes each {@code after: auto} node follow the writers of the tables it reads, or the root if there are none. */
    private void inferEdges() {
        Dag<ParsedNode> written = currentDag();
        List<ParsedNode> roots =
                roots().stream().filter(root -> !autoNodes.containsKey(root)).toList();
        autoNodes.forEach((node, location) -> {
            Set<ParsedNode> later = written.descendants(node);
            node.usage().reads().stream()
                    .flatMap(table -> writers(table).stream())
                    .filter(writer -> !writer.equals(node) && !writer.finalizer() && !later.contains(writer))
                    .forEach(writer -> edges(node).putIfAbsent(writer, new Edge(writer, location, false)));
            if (edges(node).isEmpty() && roots.size() == 1 && !autoRoot) {
                edges(node).put(roots.get(0), new Edge(roots.get(0), location, false));
            }
        });
    }

    private void dropImpliedEdges() {
        Dag<ParsedNode> full = currentDag();
        if (full.cycles().isEmpty()) {
            AncestorIndex ancestors = new AncestorIndex(full);
            autoNodes.forEach((node, location) -> {
                Set<ParsedNode> parents = full.parents(node);
                edges(node)
                        .values()
                        .removeIf(edge -> edge.location().equals(location)
                                && parents.stream().anyMatch(other -> ancestors.precedes(edge.parent(), other)));
            });
        }
    }

    private Optional<ParsedNode> parent(ParsedNode child, LocatedText name) {
        ParsedNode parent = byName.get(GraphReader.parseLeniently(name.value()));
        if (parent == null) {
            diagnostics.error(
                    "unknown-node",
                    name.location(),
                    "node \"%s\" runs after \"%s\", which is not in graph \"%s\""
                            .formatted(child, name.value(), graph.name()),
                    hintFor(child, name.value()));
        } else if (parent.finalizer()) {
            diagnostics.error(
                    "invalid-finalizer",
                    name.location(),
                    "nothing can run after the finalizer \"%s\"".formatted(parent),
                    "make it an ordinary node, or remove this edge");
        }
        return Optional.ofNullable(parent).filter(found -> !found.finalizer());
    }

    private String hintFor(ParsedNode child, String unknown) {
        if (unknown.contains(",")) {
            return "write several parents as a list: [%s]".formatted(unknown);
        }
        if (unknown.contains(".")) {
            return "a parent is a node of the same graph, named without database or schema";
        }
        List<ParsedNode> others =
                nodes.stream().filter(node -> !node.equals(child)).toList();
        String meant = others.stream()
                .filter(node -> node.taskName().equals(GraphReader.parseLeniently(unknown)))
                .map(ParsedNode::name)
                .findFirst()
                .orElse(unknown);
        return SpellingSuggestions.hint(
                meant, others.stream().map(ParsedNode::name).toList(), "other nodes of this graph");
    }

    /** Connects the children of an excluded node to its parents, which preserves the order. */
    private void bypassExcluded(List<ParsedNode> parsedNodes) {
        if (parsedNodes.size() == nodes.size()) {
            return;
        }
        for (ParsedNode node :
                Dag.of(parsedNodes, parsed -> edges(parsed).keySet()).order()) {
            for (Edge edge : List.copyOf(edges(node).values())) {
                if (edge.parent().excluded()) {
                    edges(node).remove(edge.parent());
                    List.copyOf(edges(edge.parent()).keySet())
                            .forEach(upstream ->
                                    edges(node).putIfAbsent(upstream, new Edge(upstream, edge.location(), false)));
                    if (withUnknownEdges.contains(edge.parent())) {
                        withUnknownEdges.add(node);
                    }
                }
            }
        }
    }

    /** Reports mistakes in the DAG. Returns whether all edges are known and acyclic, which further checks require. */
    boolean check() {
        List<List<ParsedNode>> cycles = dag.cycles();
        for (List<ParsedNode> cycle : cycles) {
            Edge first = Objects.requireNonNull(edges(cycle.get(0)).get(cycle.get(cycle.size() - 2)));
            diagnostics.error(
                    "cycle",
                    first.location(),
                    "these nodes wait for each other: "
                            + cycle.stream().map(ParsedNode::name).collect(Collectors.joining(" -> ")),
                    "remove one of these edges");
        }
        List<ParsedNode> roots = roots();
        roots.stream()
                .skip(autoRoot ? roots.size() : 1)
                .forEach(root -> diagnostics.error(
                        "many-roots",
                        root.key().location(),
                        "graph \"%s\" has more than one root: neither \"%s\" nor \"%s\" has a parent"
                                .formatted(graph.name(), roots.get(0), root),
                        "give one of them an \"after\", or a graph of its own, or write root: auto on the graph"));
        checkFinalizers();
        checkLimits();
        return cycles.isEmpty() && withUnknownEdges.isEmpty();
    }

    private void checkFinalizers() {
        List<ParsedNode> finalizers =
                nodes.stream().filter(ParsedNode::finalizer).toList();
        finalizers.stream()
                .skip(1)
                .forEach(second -> diagnostics.error(
                        "invalid-finalizer",
                        second.key().location(),
                        "graph \"%s\" already has the finalizer \"%s\"".formatted(graph.name(), finalizers.get(0)),
                        "a graph has at most one; put both statements in one block"));
        if (finalizers.size() == nodes.size()) {
            graph.error(
                    "no-root",
                    "graph \"%s\" has no root".formatted(graph.name()),
                    "add a node for the finalizer to follow");
        }
    }

    private void checkLimits() {
        if (nodes.size() > MAX_TASKS) {
            diagnostics.error(
                    "limit",
                    nodes.get(MAX_TASKS).key().location(),
                    "graph \"%s\" has %s nodes, and Snowflake allows %s"
                            .formatted(graph.name(), nodes.size(), MAX_TASKS),
                    "split the graph");
        }
        for (ParsedNode node : nodes) {
            checkNeighbours(node, dag.parents(node).size(), "parents");
            checkNeighbours(node, dag.children(node).size(), "children");
        }
    }

    private void checkNeighbours(ParsedNode node, int count, String what) {
        if (count > MAX_NEIGHBOURS && !autoRoot) {
            diagnostics.error(
                    "limit",
                    node.key().location(),
                    "node \"%s\" has %s %s, and Snowflake allows %s".formatted(node, count, what, MAX_NEIGHBOURS),
                    "write root: auto on the graph, and dagctl adds intermediate tasks");
        }
    }
}
