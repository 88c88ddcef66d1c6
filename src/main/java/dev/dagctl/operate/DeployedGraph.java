package dev.dagctl.operate;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.inspect.ObjectInspector;
import dev.dagctl.account.inspect.TaskHistory;
import dev.dagctl.account.state.StateTables;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.Dag;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.TaskStatuses;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.OwnershipMarker;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.pipeline.Node;
import dev.dagctl.model.run.RunState;
import dev.dagctl.model.state.GraphObject;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.model.state.PauseNote;
import dev.dagctl.model.state.TaskState;
import dev.dagctl.model.state.TaskStatus;
import dev.dagctl.sql.name.SchemaName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A task graph as it is deployed in the account. This is what runs, even if the YAML has changed since.
 *
 * @param nodes the root first, then parents before children, and the finalizer last
 * @param rootStatus the status of the root task
 * @param stateTables the state tables of the graph's schema
 */
public record DeployedGraph(Graph declared, List<DeployedNode> nodes, TaskStatus rootStatus, StateTables stateTables) {
    public DeployedGraph {
        nodes = List.copyOf(nodes);
    }

    /**
     * Reads the graph, and fails if a release is in progress on it. Use this before running, pausing or resuming it.
     */
    public static DeployedGraph readOutsideRelease(Transport transport, String project, Graph declared) {
        StateTables stateTables = readStateTables(transport, project, declared.schema());
        stateTables.requireNoOpenRelease(declared.name());
        return fromTasks(
                new ObjectInspector(transport).list(Kinds.TASK, declared.schema(), task -> task.belongsTo(project)),
                stateTables,
                project,
                declared);
    }

    /**
     * Reads the graph for a command that will make it run. Also fails if it is a clone that was never deployed, because
     * a cloned task keeps its SQL, which may still name production tables.
     */
    public static DeployedGraph readRunnable(Transport transport, String project, Graph declared) {
        DeployedGraph graph = readOutsideRelease(transport, project, declared);
        // A deploy never starts a root that has no schedule or trigger. Such a clone counts as deployed once its schema
        // has had a release of its own.
        if (graph.rootStatus.suspendedByCloning()
                && (graph.runsAutomatically()
                        || graph.stateTables.foreignJournal().isPresent())) {
            throw new DagctlException(
                    "graph %s in %s is a clone that has not been deployed, and its SQL may still write to the original"
                            .formatted(graph.name(), graph.schema()),
                    Messages.command("deploy") + " updates it to match the definition");
        }
        // EXECUTE TASK GRAPH would commit whatever the tasks are now, with nobody having verified it.
        if (graph.graphObject().filter(object -> !object.isCommitted()).isPresent()) {
            throw new DagctlException(
                    "graph %s has no committed version, as happens when one of its tasks is dropped or replaced"
                            .formatted(graph.name()),
                    Messages.command("deploy") + " restores its tasks and commits them");
        }
        return graph;
    }

    public static DeployedGraph read(Transport transport, String project, Graph declared) {
        StateTables stateTables = readStateTables(transport, project, declared.schema());
        return fromTasks(
                new ObjectInspector(transport).list(Kinds.TASK, declared.schema(), task -> task.belongsTo(project)),
                stateTables,
                project,
                declared);
    }

    public static StateTables readStateTables(Transport transport, String project, SchemaName schema) {
        return SqlErrorException.unlessMissing(() -> StateTables.read(transport, project, schema))
                .orElseThrow(() -> new DagctlException(
                        "schema %s does not exist, or this role may not use it".formatted(schema),
                        "check the connection, its role and --env"));
    }

    /**
     * Finds the graph among its schema's tasks. It goes by ownership markers, so it also works when the YAML now has a
     * different root.
     *
     * @throws DagctlException if the graph is not deployed, or is not managed by this project
     */
    public static DeployedGraph fromTasks(
            List<ObservedObject> listed, StateTables stateTables, String project, Graph declared) {
        List<ObservedObject> tasks = asCommitted(listed);
        Map<ObjectId, ObservedObject> byId = SortedCollections.index(tasks.stream(), ObservedObject::id);
        Function<ObjectId, ObservedObject> task = id -> Objects.requireNonNull(byId.get(id));
        Dag<ObjectId> dag =
                Dag.of(byId.keySet(), id -> task.apply(id).spec().edges().prerequisites());
        OwnershipMarker ownMarker = new OwnershipMarker(project, declared.name());
        ObjectId declaredRoot = declared.root().task().id();
        ObjectId root = tasks.stream()
                .filter(observed -> ownMarker.equals(observed.spec().marker())
                        && observed.spec().edges().isRoot())
                .map(ObservedObject::id)
                // There can be several candidates, because dropping a task manually turns its children into roots.
                .max(Comparator.comparing((ObjectId id) ->
                                task.apply(id).spec().graphObject().isPresent())
                        .thenComparing(id -> id.equals(declaredRoot))
                        .thenComparing(id -> dag.descendants(id).size()))
                .orElseThrow(() -> notDeployed(declared, project, byId.get(declaredRoot)));

        Optional<ObjectId> hidden = task.apply(root)
                .spec()
                .graphObject()
                .filter(object -> task.apply(root).graphObject().isEmpty());
        if (hidden.isPresent()) {
            throw new DagctlException(
                    "this role sees the tasks of graph %s, but not %s".formatted(declared.name(), hidden.get()),
                    "grant it MONITOR or OPERATE on " + hidden.get().sql());
        }
        Set<ObjectId> downstream = dag.descendants(root);
        List<ObjectId> order = dag.order().stream()
                .filter(id -> id.equals(root) || downstream.contains(id))
                .toList();
        Map<ObjectId, String> names = nodeNames(declared, order);
        return new DeployedGraph(
                declared,
                order.stream()
                        .map(task)
                        .map(observed -> new DeployedNode(
                                Objects.requireNonNull(names.get(observed.id())),
                                observed,
                                observed.spec().edges().after().stream()
                                        .flatMap(parent -> Stream.ofNullable(names.get(ObjectId.task(parent))))
                                        .toList()))
                        .sorted(Comparator.comparing(DeployedNode::isFinalizer))
                        .toList(),
                Objects.requireNonNull(TaskStatuses.of(
                                tasks,
                                stateTables.headWithReasons(tasks).stream().toList())
                        .get(root.name())),
                stateTables);
    }

    /** SHOW TASKS includes the staged edits of a TASK GRAPH object, but it is the committed edges that a run follows. */
    private static List<ObservedObject> asCommitted(List<ObservedObject> tasks) {
        Map<ObjectId, TaskEdges> committed = new HashMap<>();
        for (ObservedObject root : tasks) {
            root.graphObject()
                    .filter(GraphObject::hasStagedEdits)
                    .map(graph -> graph.committed().members())
                    .filter(members -> TaskEdges.NONE.equals(members.get(root.id())))
                    .ifPresent(committed::putAll);
        }
        return tasks.stream()
                .map(task -> {
                    TaskEdges edges = committed.get(task.id());
                    if (edges == null) {
                        boolean isOnlyStaged =
                                task.spec().edges().prerequisites().stream().anyMatch(committed::containsKey);
                        return isOnlyStaged ? task.with(task.spec().withEdges(TaskEdges.NONE)) : task;
                    }
                    ObservedObject linked = task.with(task.spec().withEdges(edges));
                    return edges.isRoot()
                            ? linked
                            : linked.with(new TaskState(
                                    Objects.requireNonNull(task.state()).id(), true, "", "", ""));
                })
                .toList();
    }

    private static Map<ObjectId, String> nodeNames(Graph declared, List<ObjectId> tasks) {
        Map<ObjectId, Node> nodes = SortedCollections.index(
                declared.nodes().stream(), node -> node.task().id());
        Set<String> taken = SortedCollections.set(declared.nodes().stream().map(Node::name));
        Map<ObjectId, String> names = new HashMap<>();
        for (ObjectId task : tasks) {
            Node node = nodes.get(task);
            String own = task.name().name().toString();
            names.put(
                    task,
                    node != null
                            ? node.name()
                            : taken.contains(own) ? task.name().toString() : own);
        }
        return names;
    }

    private static DagctlException notDeployed(Graph declared, String project, @Nullable ObservedObject sameName) {
        if (sameName == null) {
            return new DagctlException(
                    "graph %s is not deployed in %s, or this role cannot see its tasks"
                            .formatted(declared.name(), declared.schema()),
                    Messages.command("deploy")
                            + " deploys it; a role sees the tasks on which it has OPERATE or MONITOR");
        }
        OwnershipMarker marker = sameName.spec().marker();
        String start = "graph %s is not deployed: %s".formatted(declared.name(), sameName.id());
        if (marker == null) {
            return new DagctlException(
                    start + " is not managed by dagctl", Messages.command("deploy", "--adopt") + " takes it over");
        }
        if (!sameName.spec().belongsTo(project)) {
            return new DagctlException(
                    "%s belongs to project %s, not %s".formatted(start, marker.project(), project),
                    "use that project's definition");
        }
        return new DagctlException(
                "%s is part of graph %s and is not the root of %s".formatted(start, marker.graph(), declared.name()),
                Messages.command("plan") + " shows what differs");
    }

    public String name() {
        return declared.name();
    }

    public SchemaName schema() {
        return declared.schema();
    }

    public DeployedNode root() {
        return nodes.get(0);
    }

    public String rootId() {
        return TaskHistory.rootIdOf(root().observed());
    }

    public Optional<GraphObject> graphObject() {
        return root().observed().graphObject();
    }

    /** Warns of staged edits that no release of this project is working on. */
    public Optional<String> stagedEditsNotice() {
        return graphObject()
                .filter(graph -> graph.hasStagedEdits()
                        && stateTables.openReleaseOn(name()).isEmpty())
                .map(graph -> "%s has staged edits, which do not run until someone commits them".formatted(graph.id()));
    }

    public boolean runsAutomatically() {
        return rootStatus.position() == TaskStatus.Position.ROOT;
    }

    public Optional<PauseNote> pauseNote(DeployedNode deployedNode) {
        return stateTables.pauseNote(name(), deployedNode.pauseNoteKey());
    }

    /**
     * Whether the pause was recorded after the root was last suspended. Pausing a graph that Snowflake suspended
     * acknowledges the suspension; a note left over from an earlier pause does not.
     */
    public boolean wasPausedSinceSuspension(PauseNote note) {
        String suspended = Objects.requireNonNull(root().observed().state()).suspendedOn();
        return !suspended.isEmpty() && !note.actor().at().isBefore(Instant.parse(suspended));
    }

    /** Finds a node by the name that a user typed, which may be its name in the YAML or the name of its task. */
    public DeployedNode node(String written) {
        String name = declared.node(written).map(Node::name).orElse(written);
        return nodes.stream()
                .filter(deployedNode -> deployedNode.name().equals(name))
                .findFirst()
                .or(() -> nodes.stream()
                        .filter(deployedNode -> deployedNode.name().equalsIgnoreCase(name))
                        .findFirst())
                .orElseThrow(() -> declared.node(written).isPresent()
                        ? new DagctlException(
                                "node %s of graph %s is not deployed, or this role cannot see its task"
                                        .formatted(name, name()),
                                Messages.command("plan") + " shows what differs")
                        : new DagctlException(
                                "graph %s has no node \"%s\"".formatted(name(), written),
                                "its nodes are "
                                        + Messages.list(nodes.stream()
                                                .map(DeployedNode::name)
                                                .toList())));
    }

    /** Describes in one sentence how the deployed nodes and edges differ from the YAML; empty if they do not. */
    public Optional<String> differenceFromYaml() {
        Map<ObjectId, DeployedNode> deployed = new TreeMap<>(SortedCollections.index(
                nodes.stream(), deployedNode -> deployedNode.observed().id()));
        List<String> absent = new ArrayList<>();
        List<String> rewired = new ArrayList<>();
        for (Node node : declared.nodes()) {
            DeployedNode deployedNode = deployed.remove(node.task().id());
            if (deployedNode == null) {
                absent.add(node.name());
            } else if (!deployedNode
                    .observed()
                    .spec()
                    .edges()
                    .equals(node.task().edges())) {
                rewired.add(node.name());
            }
        }
        List<String> parts = new ArrayList<>();
        if (!absent.isEmpty()) {
            parts.add("it lacks %s (as far as this role can see)".formatted(Messages.list(absent)));
        }
        if (!deployed.isEmpty()) {
            parts.add("it also has "
                    + Messages.list(
                            deployed.values().stream().map(DeployedNode::name).toList()));
        }
        if (!rewired.isEmpty()) {
            parts.add("it has different predecessors for " + Messages.list(rewired));
        }
        return parts.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        "the deployed graph %s differs from the YAML: %s".formatted(name(), String.join("; ", parts)));
    }

    /** Describes, for each paused node, how it affects a run. */
    public List<String> pauseEffects() {
        Set<String> paused = SortedCollections.set(
                nodes.stream().filter(DeployedNode::isPaused).map(DeployedNode::name));
        List<NodeRun> predicted = GraphRun.nodeRuns(this, List.of(), false);
        List<String> effects = new ArrayList<>();
        for (String name : paused) {
            List<String> stopped = predicted.stream()
                    .filter(node -> name.equals(node.cause()) && !node.name().equals(name))
                    .map(NodeRun::name)
                    .toList();
            List<String> joins = predicted.stream()
                    .filter(node -> node.parents().contains(name) && node.state() != RunState.NOT_RUN)
                    .map(NodeRun::name)
                    .toList();
            effects.add(name + " is paused and will be skipped"
                    + (stopped.isEmpty() ? "" : ", and with it " + Messages.list(stopped))
                    + (joins.isEmpty() ? "" : "; %s will run without waiting for it".formatted(Messages.list(joins))));
        }
        return effects;
    }
}
