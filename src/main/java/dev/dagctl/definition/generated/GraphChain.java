package dev.dagctl.definition.generated;

import dev.dagctl.common.Dag;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.SpellingSuggestions;
import dev.dagctl.definition.yaml.YamlEntry;
import dev.dagctl.definition.yaml.YamlFields;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.SignalTasks;
import dev.dagctl.kinds.StreamKind;
import dev.dagctl.kinds.TableColumns;
import dev.dagctl.kinds.TableKind;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.object.FormerNames;
import dev.dagctl.model.object.Grant;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.OwnershipMarker;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.model.pipeline.DataObject;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.pipeline.GraphSignal;
import dev.dagctl.model.pipeline.Node;
import dev.dagctl.sql.Sql;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The generator for {@code after} on a graph: a signal from each upstream graph's finalizer to a generated root. */
public final class GraphChain implements TaskGenerator {
    public static final String KEY = "after";

    GraphChain() {}

    @Override
    public List<String> keys() {
        return List.of(KEY);
    }

    @Override
    public void generate(GraphBuilder graph, List<GraphBuilder> all) {
        graph.fields().get(KEY).ifPresent(entry -> {
            check(graph, entry, all);
            waitForSignals(graph, all);
        });
        List<GraphSignal> sent = all.stream()
                .filter(other -> upstream(other, all).contains(key(graph)))
                .map(other -> new GraphSignal(other.schema(), key(other), key(graph)))
                .sorted(Comparator.comparing(GraphSignal::graph))
                .toList();
        if (!sent.isEmpty()) {
            sendSignals(graph, sent);
        }
    }

    private static String key(GraphBuilder graph) {
        return graph.entry().name().toLowerCase(Locale.ROOT);
    }

    /** Returns the known graphs under {@code after}. They are sorted, so that reordering the list changes nothing. */
    private static SortedSet<String> upstream(GraphBuilder graph, List<GraphBuilder> all) {
        return SortedCollections.set(graph.fields().get(KEY).map(YamlEntry::list).orElse(List.of()).stream()
                .map(name -> name.value().toLowerCase(Locale.ROOT))
                .filter(name -> all.stream().anyMatch(other -> key(other).equals(name))));
    }

    /** Reports unknown graphs. The known ones include those that have mistakes, and so never reach a generator. */
    public static void checkNames(YamlFields graph, Collection<String> known) {
        graph.get(KEY)
                .ifPresent(
                        entry -> entry.list().stream()
                                .filter(name -> known.stream().noneMatch(name.value()::equalsIgnoreCase))
                                .forEach(
                                        name -> entry.context()
                                                .diagnostics()
                                                .error(
                                                        "unknown-graph",
                                                        name.location(),
                                                        "there is no graph \"%s\"".formatted(name.value()),
                                                        SpellingSuggestions.didYouMean(name.value(), known)
                                                                .orElse(
                                                                        "name a graph that this environment has, and give dagctl its file too"))));
    }

    private static void check(GraphBuilder graph, YamlEntry entry, List<GraphBuilder> all) {
        for (String other : List.of(TaskKind.SCHEDULE, "on_stream")) {
            if (graph.fields().has(other)) {
                entry.error(
                        "conflict",
                        "graph \"%s\" has both \"after\" and \"%s\""
                                .formatted(graph.entry().name(), other),
                        "remove one; a graph with \"after\" starts when its upstream graphs have succeeded");
            }
        }
        if (entry.items().isEmpty()) {
            entry.error("empty-list", "\"after\" names no graph", "name one, or remove the key");
        }
        Map<String, GraphBuilder> byKey = new TreeMap<>();
        all.forEach(other -> byKey.putIfAbsent(key(other), other));
        Dag.of(byKey.keySet(), name -> upstream(Objects.requireNonNull(byKey.get(name)), all)).cycles().stream()
                .filter(cycle -> cycle.get(0).equals(key(graph)))
                .forEach(cycle -> entry.error(
                        "cycle",
                        "graphs run after each other in a cycle: " + String.join(" -> ", cycle),
                        "remove one of these from \"after\""));
    }

    private static void waitForSignals(GraphBuilder graph, List<GraphBuilder> all) {
        List<GraphSignal> signals = upstream(graph, all).stream()
                .map(upstream -> new GraphSignal(graph.schema(), key(graph), upstream))
                .toList();
        if (signals.isEmpty()) {
            return;
        }
        Node root = graph.nodes().stream()
                .filter(node -> node.isGenerated() && node.task().edges().isRoot())
                .findFirst()
                .orElseGet(() -> graph.addRoot("START"));
        graph.put(root.withTask(root.task().withProperties(Map.of(TaskKind.BODY, SignalTasks.rootBody(signals)))));
        graph.rootProperties()
                .compute(TaskKind.WHEN, (unused, own) -> SignalTasks.condition(signals, Optional.ofNullable(own)));
        signals.forEach(signal -> addObjects(graph, signal, root));
        addObjects(graph, GraphSignal.manual(graph.schema(), key(graph)), root);
    }

    /** A role that may see the root may see its signals, and one that may run it may send the manual one. */
    private static void addObjects(GraphBuilder graph, GraphSignal signal, Node root) {
        OwnershipMarker marker = new OwnershipMarker(graph.marker().project(), "");
        List<Grant> readers = grants(root, grant -> true, "SELECT");
        List<Grant> writers = grants(
                root, grant -> signal.upstream().isEmpty() && grant.privilege().equals("OPERATE"), "INSERT", "DELETE");
        ObjectSpec table = ObjectSpec.of(
                        new ObjectId(TableKind.TYPE, signal.table()),
                        marker,
                        Map.of(
                                TableColumns.KEY,
                                TableColumns.FORMAT
                                        .fromYaml(SignalTasks.COLUMNS)
                                        .orElseThrow()),
                        TaskEdges.NONE)
                .withGrants(readers)
                .withGrants(writers);
        ObjectSpec stream = ObjectSpec.of(
                        new ObjectId(StreamKind.TYPE, signal.stream()),
                        marker,
                        Map.of(
                                StreamKind.SOURCE,
                                Kinds.of(new ObjectId(StreamKind.TYPE, signal.stream()))
                                        .property(StreamKind.SOURCE)
                                        .format()
                                        .fromYaml(Sql.name(signal.table()).toString())
                                        .orElseThrow()),
                        TaskEdges.NONE)
                .withGrants(readers);
        graph.addObject(new DataObject(signal.describe(), table, new TreeSet<>()));
        graph.addObject(new DataObject(signal.describe(), stream, new TreeSet<>(Set.of(signal.table()))));
    }

    private static List<Grant> grants(Node root, Predicate<Grant> holders, String... privileges) {
        return root.task().grants().stream()
                .filter(holders)
                .flatMap(grant -> Stream.of(privileges)
                        .map(privilege -> new Grant(privilege, grant.granteeType(), grant.grantee(), false)))
                .toList();
    }

    private static void sendSignals(GraphBuilder graph, List<GraphSignal> signals) {
        Node finalizer = graph.ensureFinalizer("FINISH");
        ObjectSpec task = finalizer.task();
        if (task.text(TaskKind.WHEN).isPresent()) {
            graph.entry()
                    .error(
                            "conflict",
                            "graph \"%s\" runs after \"%s\", whose finalizer \"%s\" therefore cannot have a condition"
                                    .formatted(
                                            signals.get(0).graph(),
                                            graph.entry().name(),
                                            finalizer.name()),
                            "remove its \"when\" or \"on_stream\", and test the condition with IF in its SQL");
        }
        Optional<String> own = task.text(TaskKind.BODY).filter(unused -> !finalizer.isGenerated());
        graph.put(finalizer.withTask(
                task.withProperties(Map.of(TaskKind.BODY, SignalTasks.finalizerBody(task.name(), own, signals)))));
    }

    /** Adds the former names of the signals, so that a waiting one survives when either graph is renamed or moved. */
    public static FormerNames withSignals(FormerNames names, List<Graph> graphs) {
        SortedMap<ObjectId, List<ObjectId>> objects = new TreeMap<>(names.objects());
        for (Graph graph : graphs) {
            for (GraphSignal signal : SignalTasks.allOf(graph.root().task())) {
                List<GraphSignal> former = formerSignals(signal, names);
                if (!former.isEmpty()) {
                    objects.put(
                            new ObjectId(TableKind.TYPE, signal.table()),
                            former.stream()
                                    .map(old -> new ObjectId(TableKind.TYPE, old.table()))
                                    .toList());
                    objects.put(
                            new ObjectId(StreamKind.TYPE, signal.stream()),
                            former.stream()
                                    .map(old -> new ObjectId(StreamKind.TYPE, old.stream()))
                                    .toList());
                }
            }
        }
        return new FormerNames(objects, names.graphs(), names.schemas(), names.columns());
    }

    /** Returns every combination, because the renames and the move may have been deployed separately. */
    private static List<GraphSignal> formerSignals(GraphSignal signal, FormerNames names) {
        Function<String, Stream<String>> both =
                name -> Stream.of(name, names.graphs().getOrDefault(name, name));
        return Stream.concat(
                        Stream.of(signal.schema()),
                        names.schemas().getOrDefault(signal.schema(), new TreeSet<>()).stream())
                .flatMap(schema -> both.apply(signal.graph())
                        .flatMap(graph -> both.apply(signal.upstream())
                                .map(upstream -> new GraphSignal(schema, graph, upstream))))
                .distinct()
                .filter(old -> !old.equals(signal))
                .toList();
    }

    @Override
    public Map<String, Object> importedKeys(Graph imported) {
        List<String> upstream = SignalTasks.upstreamOf(imported);
        return upstream.isEmpty() ? Map.of() : Map.of(KEY, upstream.size() == 1 ? upstream.get(0) : upstream);
    }
}
