package dev.dagctl.importer;

import dev.dagctl.common.Dag;
import dev.dagctl.kinds.DynamicTableKind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.RefreshTask;
import dev.dagctl.kinds.SignalTasks;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.kinds.property.Property;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.DeployStrategy;
import dev.dagctl.model.pipeline.EnabledSetting;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.pipeline.GraphSignal;
import dev.dagctl.model.pipeline.Node;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** Groups imported objects into graphs and standalone objects. It neither adds nor removes edges. */
final class GraphGrouping {
    private static final int MAX_GRAPH_NAME = 200;

    static final String IMPORT_OTHER_GRAPH =
            "import that graph's schema too, into a folder beside this one, and deploy both together";

    private final ImportInventory inventory;
    private final Map<ObjectId, ObjectSpec> tasks = new TreeMap<>();
    private final Map<ObjectId, ObjectSpec> objects = new TreeMap<>();

    /** Dynamic tables, by the id of the task that refreshes each. */
    private final Map<ObjectId, ObjectSpec> tables = new HashMap<>();

    private final List<Graph> graphs = new ArrayList<>();
    private final Set<String> graphNames = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final List<Finding> findings = new ArrayList<>();

    GraphGrouping(ImportInventory inventory, List<ObjectSpec> specs) {
        this.inventory = inventory;
        specs.stream()
                .filter(spec -> !GraphSignal.isSignal(spec.id()))
                .forEach(spec -> (spec.id().isTask() ? tasks : objects).put(spec.id(), spec));
        dropOrphans();
        pairTables();
        // Graphs that already have a name come first, so that they keep it.
        dag(tasks.keySet()).components().stream()
                .sorted(Comparator.comparing(members -> members.stream()
                        .map(this::task)
                        .allMatch(task ->
                                task.graph().isEmpty() && task.graphObject().isEmpty())))
                .forEach(members -> graphs.add(graph(members)));
        warnOfMissingDownstreamGraphs();
        warnOfEditedGeneratedTasks();
    }

    /** A generated task is written as the keys that generate it, so any other SQL in it would be lost. */
    private void warnOfEditedGeneratedTasks() {
        graphs.stream()
                .flatMap(graph -> graph.nodes().stream())
                .filter(node -> node.isGenerated()
                        && (node.isFinalizer() || node.task().edges().isRoot()))
                .map(node -> SignalTasks.withoutSignals(node.task()))
                .filter(task -> !new UserSql(task.text(TaskKind.BODY).orElse(""))
                        .normalized()
                        .equals(Node.NO_WORK.normalized()))
                .forEach(task -> findings.add(Finding.warning(
                        "%s is left out: it has the name of a generated task, but dagctl does not recognize its SQL"
                                .formatted(inventory.describe(task.id())),
                        "a deploy drops or replaces it; to keep what it does, add notify or a node to graph "
                                + task.graph())));
    }

    private void warnOfMissingDownstreamGraphs() {
        List<QualifiedName> awaited = tasks.values().stream()
                .flatMap(task -> SignalTasks.awaitedBy(task).stream())
                .map(GraphSignal::table)
                .toList();
        tasks.values().stream()
                .filter(task -> !awaited.containsAll(SignalTasks.sentBy(task)))
                .forEach(task -> findings.add(Finding.warning(
                        "a graph that was not imported runs after %s, and a deploy of these files would stop that"
                                .formatted(task.graph()),
                        IMPORT_OTHER_GRAPH)));
    }

    List<Graph> graphs() {
        return graphs;
    }

    List<ObjectSpec> objects() {
        return List.copyOf(objects.values());
    }

    List<Finding> findings() {
        return findings;
    }

    private ObjectSpec task(ObjectId id) {
        return Objects.requireNonNull(tasks.get(id));
    }

    private Dag<ObjectId> dag(Collection<ObjectId> members) {
        return Dag.of(members, id -> task(id).edges().prerequisites());
    }

    /** Leaves out each task whose predecessor is missing, since it would run earlier than it does now, or never. */
    private void dropOrphans() {
        Set<ObjectId> all = Set.copyOf(tasks.keySet());
        // Tasks in a cycle have no order, so one pass may not be enough.
        for (int before = -1; before != tasks.size(); ) {
            before = tasks.size();
            for (ObjectId id : dag(tasks.keySet()).order()) {
                task(id).edges().prerequisites().stream()
                        .filter(parent -> !tasks.containsKey(parent)
                                || !parent.name().schema().equals(id.name().schema()))
                        .findFirst()
                        .ifPresent(parent -> {
                            findings.add(Finding.error(
                                    "%s is left out: it follows %s, which %s"
                                            .formatted(
                                                    inventory.describe(id),
                                                    parent.name(),
                                                    tasks.containsKey(parent)
                                                            ? "is in another schema"
                                                            : all.contains(parent) ? "is left out" : "was not found"),
                                    all.contains(parent) ? "" : "import a whole graph at once"));
                            tasks.remove(id);
                        });
            }
        }
    }

    /** Pairs each dynamic table with its refresh task. If there are several, the one named after the table wins. */
    private void pairTables() {
        Map<ObjectId, List<ObjectSpec>> refreshers = new TreeMap<>();
        for (ObjectSpec task : tasks.values()) {
            RefreshTask.tableOf(task)
                    .filter(table -> table.schema().equals(task.name().schema()) || canStandElsewhere(table, task))
                    .map(table -> objects.get(new ObjectId(DynamicTableKind.TYPE, table)))
                    .filter(table -> table.text(DynamicTableKind.LAG).isEmpty())
                    .filter(table -> table.marker() == null || table.graph().equals(task.graph()))
                    .ifPresent(table -> refreshers
                            .computeIfAbsent(table.id(), unused -> new ArrayList<>())
                            .add(task));
        }
        refreshers.forEach((table, candidates) -> {
            ObjectSpec owner = candidates.stream()
                    .filter(task -> task.name()
                            .name()
                            .equals(RefreshTask.defaultName(table.name().name())))
                    .findFirst()
                    .orElse(candidates.get(0));
            tables.put(owner.id(), Objects.requireNonNull(objects.remove(table)));
        });
    }

    /** A table with a task in its own schema stays with that one, and two nodes cannot have the same name. */
    private boolean canStandElsewhere(QualifiedName table, ObjectSpec task) {
        return table.schema().database().equals(task.name().schema().database())
                && tasks.values().stream()
                        .noneMatch(other -> RefreshTask.tableOf(other)
                                .filter(refreshed -> refreshed.equals(table)
                                        ? other.name().schema().equals(table.schema())
                                        : refreshed.name().equals(table.name()) && areInOneGraph(task, other))
                                .isPresent());
    }

    private boolean areInOneGraph(ObjectSpec task, ObjectSpec other) {
        return dag(tasks.keySet()).components().stream()
                .anyMatch(members -> members.contains(task.id()) && members.contains(other.id()));
    }

    private Graph graph(SortedSet<ObjectId> members) {
        List<ObjectSpec> order = dag(members).order().stream()
                .map(this::task)
                .sorted(Comparator.comparing(task -> task.edges().finalizes() != null))
                .toList();
        Map<ObjectId, String> names = nodeNames(order);
        List<Node> nodes = order.stream()
                .map(task -> new Node(
                        Objects.requireNonNull(names.get(task.id())),
                        task.edges().isRoot()
                                ? task.withoutProperties(ObjectSpec.TASK_GRAPH::equals)
                                : withoutRootSettings(task),
                        tables.get(task.id()),
                        task.edges().after().stream()
                                .map(parent -> Objects.requireNonNull(names.get(ObjectId.task(parent))))
                                .toList(),
                        new TreeSet<>(),
                        new TreeSet<>(),
                        List.of(),
                        false))
                .toList();
        ObjectSpec root = order.get(0);
        String name = graphName(root);
        boolean stopped = inventory.autoSuspended().contains(root.id()) && TaskKind.isSelfStartingRoot(root);
        if (stopped) {
            findings.add(Finding.warning(
                    "graph %s was suspended by Snowflake, so it says enabled: false".formatted(name),
                    "remove that line when it is to run again"));
        }
        root.graphObject()
                .filter(object -> !object.name().name().equals(Graph.objectName(name)))
                .ifPresent(object -> findings.add(Finding.warning(
                        "graph %s cannot have the name of %s".formatted(name, object),
                        "adopting it suspends it, and replaces that object with one named " + Graph.objectName(name))));
        DeployStrategy strategy = root.graphObject().isPresent() ? DeployStrategy.ATOMIC : DeployStrategy.REPLACE;
        return new Graph(name, nodes, strategy, stopped ? EnabledSetting.FALSE : EnabledSetting.AUTO);
    }

    /** Names the nodes. A table's node must have the table's name, so another task with that name gets a suffix. */
    private Map<ObjectId, String> nodeNames(List<ObjectSpec> members) {
        Map<ObjectId, String> names = new HashMap<>();
        Set<Identifier> taken = new HashSet<>();
        for (ObjectSpec task : members.stream()
                .sorted(Comparator.comparing(task -> !tables.containsKey(task.id())))
                .toList()) {
            Identifier name = tables.getOrDefault(task.id(), task).name().name();
            while (!taken.add(name)) {
                name = new Identifier(name.name() + "_TASK");
            }
            names.put(task.id(), name.asWritten());
        }
        return names;
    }

    private String graphName(ObjectSpec root) {
        String stem = !root.graph().isEmpty()
                ? root.graph()
                : inventory
                        .placeholders()
                        .withBareNames(root.text(ObjectSpec.TASK_GRAPH)
                                .orElse(root.name().name().name()))
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\p{L}\\p{N}_.-]+", "_");
        stem = root.graph().isEmpty() && stem.length() > MAX_GRAPH_NAME ? stem.substring(0, MAX_GRAPH_NAME) : stem;
        String name = stem;
        for (int number = 2; !graphNames.add(name); number++) {
            name = stem + "_" + number;
        }
        return name;
    }

    /**
     * Removes settings that Snowflake once accepted on any task but honors only on a root. A schedule is kept, so that
     * validation rejects it.
     */
    private ObjectSpec withoutRootSettings(ObjectSpec task) {
        List<String> keys = task.properties().keySet().stream()
                .map(Kinds.TASK::property)
                .filter(property -> !property.is(Property.Trait.ON_NODE) && !property.is(Property.Trait.ON_CHILD_NODE))
                .map(Property::key)
                .filter(key -> !key.equals(TaskKind.SCHEDULE) && !key.equals(TaskKind.NOTIFY))
                .toList();
        if (!keys.isEmpty()) {
            findings.add(Finding.warning(
                    "%s is not a root, so its %s is left out"
                            .formatted(inventory.describe(task.id()), String.join(" and ", keys)),
                    "a deploy removes it; to keep it, set it on the graph"));
        }
        return task.withoutProperties(keys::contains);
    }
}
