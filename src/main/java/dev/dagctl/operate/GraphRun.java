package dev.dagctl.operate;

import dev.dagctl.common.TimeFormats;
import dev.dagctl.model.run.RunState;
import dev.dagctl.model.run.TaskRun;
import dev.dagctl.sql.name.QualifiedName;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One run of a graph, including all its attempts.
 *
 * @param id Snowflake's GRAPH_RUN_GROUP_ID; empty until the run appears in the task history
 * @param origin what started the run, as SCHEDULED_FROM reports it
 * @param started the scheduled time, which is slightly before the root task began
 * @param nodes parents before children
 */
public record GraphRun(
        String graph,
        String id,
        RunState state,
        String origin,
        int attempt,
        Instant started,
        @Nullable Instant completed,
        List<NodeRun> nodes,
        RunConfig config) {
    /**
     * How long Snowflake may take, after a run's last task has ended, to begin the next attempt or to list the run and
     * all its tasks in the history.
     */
    public static final Duration MAX_HISTORY_DELAY = Duration.ofMinutes(1);

    public GraphRun {
        nodes = List.copyOf(nodes);
    }

    /** A run that was just submitted and is not yet in the task history. */
    public static GraphRun submitted(DeployedGraph graph, Instant now) {
        return new GraphRun(
                graph.name(),
                "",
                RunState.SCHEDULED,
                TaskRun.MANUAL,
                1,
                now,
                null,
                nodeRuns(graph, List.of(), false),
                RunConfig.NONE);
    }

    /**
     * Builds a run from task history rows.
     *
     * @param rows at least one row, all of the same run group
     * @param finished whether Snowflake will start no more tasks in this run, which the rows alone do not show
     */
    public static GraphRun of(DeployedGraph graph, List<TaskRun> rows, boolean finished) {
        List<NodeRun> nodes = nodeRuns(graph, rows, finished);
        TaskRun first = Collections.min(rows, TaskRun.ORDER);
        Instant completed = finished
                ? rows.stream()
                        .flatMap(row -> Stream.ofNullable(row.completed()))
                        .max(Comparator.naturalOrder())
                        .orElse(first.scheduled())
                : null;
        int attempt = Collections.max(rows, TaskRun.ORDER).attempt();
        return new GraphRun(
                graph.name(),
                first.group(),
                state(nodes, finished),
                first.origin(),
                attempt,
                first.scheduled(),
                completed,
                nodes,
                RunConfig.parse(first.config()));
    }

    private static RunState state(List<NodeRun> nodes, boolean finished) {
        RunState root = nodes.get(0).state();
        if (!finished) {
            return root == RunState.SCHEDULED ? RunState.SCHEDULED : RunState.EXECUTING;
        }
        List<RunState> failures =
                nodes.stream().map(NodeRun::state).filter(RunState::isFailure).toList();
        if (!failures.isEmpty()) {
            return failures.stream().allMatch(RunState.CANCELLED::equals) ? RunState.CANCELLED : RunState.FAILED;
        }
        return root == RunState.SKIPPED ? RunState.SKIPPED : RunState.SUCCEEDED;
    }

    static List<NodeRun> nodeRuns(DeployedGraph graph, List<TaskRun> rows, boolean finished) {
        Map<QualifiedName, TaskRun> latest = new TreeMap<>();
        rows.stream().sorted(TaskRun.ORDER).forEach(row -> latest.put(row.task(), row));
        Map<String, NodeRun> nodes = new LinkedHashMap<>();
        for (DeployedNode deployedNode : graph.nodes()) {
            TaskRun row = latest.remove(deployedNode.task());
            nodes.put(
                    deployedNode.name(),
                    row == null
                            ? withoutHistoryRow(graph, deployedNode, nodes, finished)
                            : NodeRun.of(deployedNode.name(), deployedNode.parents(), row));
        }
        // The remaining rows belong to tasks that have since been removed from the graph.
        Stream<NodeRun> former =
                latest.values().stream().map(row -> NodeRun.of(row.task().name().toString(), List.of(), row));
        return Stream.concat(nodes.values().stream(), former).toList();
    }

    /** The task history has no row for a task that did not run, so the reason is derived from its upstream nodes. */
    private static NodeRun withoutHistoryRow(
            DeployedGraph graph, DeployedNode deployedNode, Map<String, NodeRun> upstream, boolean finished) {
        List<NodeRun> parents = (deployedNode.isFinalizer()
                        ? List.of(graph.root().name())
                        : deployedNode.parents())
                .stream().flatMap(name -> Stream.ofNullable(upstream.get(name))).toList();
        // A node with several parents ignores the paused ones, but does not run if all of them are paused.
        boolean allPaused = parents.stream().allMatch(GraphRun::isPausedItself);
        Optional<NodeRun> origin = parents.stream()
                .filter(parent -> !deployedNode.isFinalizer() || parent.state() == RunState.SKIPPED)
                .filter(parent -> allPaused || !isPausedItself(parent))
                .flatMap(parent -> Stream.ofNullable(parent.cause() == null ? parent : upstream.get(parent.cause())))
                .filter(node -> node.state().isFailure() || node.state() == RunState.SKIPPED || isPausedItself(node))
                .max(Comparator.comparing(node -> node.state().isFailure()));
        if (deployedNode.isPaused()) {
            return NodeRun.notRun(deployedNode, deployedNode.name(), "it is paused");
        }
        if (origin.isPresent()) {
            NodeRun node = origin.get();
            return NodeRun.notRun(
                    deployedNode,
                    node.name(),
                    node.name() + " " + (isPausedItself(node) ? "is paused" : node.outcome()));
        }
        return finished
                ? NodeRun.notRun(deployedNode, null, "Snowflake has no record of it in this run")
                : NodeRun.waiting(deployedNode);
    }

    private static boolean isPausedItself(NodeRun node) {
        return node.name().equals(node.cause());
    }

    /**
     * Whether a node has no history row although nothing prevented it from running. The history may just be lagging.
     */
    public boolean hasMissingRows() {
        return nodes.stream().anyMatch(node -> node.state() == RunState.NOT_RUN && node.cause() == null);
    }

    public GraphRun withState(RunState ending) {
        return new GraphRun(graph, id, ending, origin, attempt, started, completed, nodes, config);
    }

    public Optional<NodeRun> node(String name) {
        return nodes.stream().filter(node -> node.name().equals(name)).findFirst();
    }

    public List<NodeRun> failures() {
        return nodes.stream().filter(node -> node.state().isFailure()).toList();
    }

    public List<String> nodeNamesIn(RunState expected) {
        return nodes.stream()
                .filter(node -> node.state() == expected)
                .map(NodeRun::name)
                .toList();
    }

    /** The names of the nodes that did not run because of the given node. */
    public List<String> stoppedBy(NodeRun origin) {
        return nodes.stream()
                .filter(node -> origin.name().equals(node.cause()) && !node.equals(origin))
                .map(NodeRun::name)
                .toList();
    }

    public Duration duration(Instant now) {
        return TimeFormats.between(started, completed == null ? now : completed);
    }

    /**
     * The chain of nodes that determined the run's duration. It is found by starting at the node that ended last, and
     * repeatedly following the parent that ended last.
     */
    public List<String> criticalPath() {
        Deque<String> path = new ArrayDeque<>();
        NodeRun root = nodes.get(0);
        // The finalizer is left out: it always ends last, so it says nothing about which branch was slow.
        List<NodeRun> candidates = nodes.stream()
                .filter(node -> node.equals(root) || !node.parents().isEmpty())
                .toList();
        for (Optional<NodeRun> last = lastToEnd(candidates);
                last.isPresent() && !path.contains(last.get().name()); ) {
            List<String> parents = last.get().parents();
            path.addFirst(last.get().name());
            last = lastToEnd(
                    nodes.stream().filter(node -> parents.contains(node.name())).toList());
        }
        return List.copyOf(path);
    }

    private static Optional<NodeRun> lastToEnd(List<NodeRun> nodes) {
        return nodes.stream()
                .filter(node -> node.completed() != null)
                .reduce((one, next) ->
                        Objects.requireNonNull(next.completed()).isBefore(Objects.requireNonNull(one.completed()))
                                ? one
                                : next);
    }
}
