package dev.dagctl.operate.run;

import dev.dagctl.account.OutcomeUnknownException;
import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.inspect.TaskHistory;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Durations;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.system.InterruptSignal;
import dev.dagctl.common.system.Timer;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.run.RunState;
import dev.dagctl.model.run.TaskRun;
import dev.dagctl.operate.DeployedGraph;
import dev.dagctl.operate.DeployedNode;
import dev.dagctl.operate.GraphRun;
import dev.dagctl.operate.RecentRuns;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.QualifiedName;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Cancels the active runs of a graph. Snowflake cancels one task at a time while other branches keep starting tasks, so
 * this repeats until nothing is running.
 */
public final class RunCanceller {
    private static final Duration MAX_WAIT = Duration.ofMinutes(2);

    private final Transport transport;
    private final TaskHistory history;
    private final String project;
    private final Timer timer;
    private final InterruptSignal interrupt;

    public RunCanceller(Transport transport, String project, Timer timer, InterruptSignal interrupt) {
        this.transport = transport;
        this.history = new TaskHistory(transport);
        this.project = project;
        this.timer = timer;
        this.interrupt = interrupt;
    }

    /** Returns the lines to print. This is allowed during a release, which may be waiting for the very run to end. */
    public List<String> cancel(Graph declared) {
        DeployedGraph graph = DeployedGraph.read(transport, project, declared);
        List<GraphRun> active = RecentRuns.read(history, graph, RecentRuns.DEFAULT_LIMIT, history.now())
                .active();
        if (active.isEmpty()) {
            return List.of("%s is not running.".formatted(graph.name()));
        }
        Instant since = active.get(active.size() - 1).started().minusMillis(1);
        // A finalizer cleans up after a cancelled run, so it is cancelled only if it was already running.
        Set<QualifiedName> spared = SortedCollections.set(graph.nodes().stream()
                .filter(DeployedNode::isFinalizer)
                .filter(node -> active.stream()
                        .noneMatch(run -> run.nodeNamesIn(RunState.EXECUTING).contains(node.name())))
                .map(DeployedNode::task));
        Set<String> cancelled = new LinkedHashSet<>();
        Runnable work = () -> cancelUntilStopped(graph, since, spared, cancelled);
        try {
            if (graph.stateTables().openReleaseOn(graph.name()).isPresent()) {
                work.run();
            } else {
                // According to Snowflake's documentation, cancelling while the root is started stalls its schedule for
                // minutes.
                new RootSuspension(transport, project, timer, interrupt).whileSuspended(graph, work);
            }
        } catch (SqlErrorException sqlError) {
            throw new DagctlException(
                    "could not cancel %s: %s".formatted(graph.name(), Messages.oneLine(sqlError.reason())),
                    RecoveryAdvice.forSqlError(graph, sqlError).orElse(null),
                    sqlError);
        }
        if (cancelled.isEmpty()) {
            return List.of("The run of %s ended before anything was cancelled.".formatted(graph.name()));
        }
        List<String> lines =
                new ArrayList<>(List.of("Cancelled %s in %s.".formatted(Messages.list(cancelled), graph.name())));
        if (!spared.isEmpty()) {
            lines.add("Its finalizer is left to run.");
        }
        if (graph.rootStatus().started()) {
            lines.add("The graph stays started; %s keeps it from running again."
                    .formatted(Messages.command("pause", graph.name())));
        }
        return lines;
    }

    private void cancelUntilStopped(
            DeployedGraph graph, Instant since, Set<QualifiedName> spared, Set<String> cancelled) {
        RunPoller poller = new RunPoller(timer, interrupt);
        while (true) {
            List<TaskRun> active = history.underRoot(graph.schema(), graph.rootId(), since).stream()
                    .filter(row -> row.state() == RunState.EXECUTING)
                    .toList();
            List<DeployedNode> running = graph.nodes().stream()
                    .filter(node -> !spared.contains(node.task())
                            && active.stream().anyMatch(row -> row.task().equals(node.task())))
                    .toList();
            boolean onlyFinalizer = !active.isEmpty() && active.stream().allMatch(row -> spared.contains(row.task()));
            if (onlyFinalizer
                    || (active.isEmpty()
                            && history.groupsExecuting(graph.root().observed()).isEmpty())) {
                return;
            }
            if (interrupt.requested() || poller.elapsed().compareTo(MAX_WAIT) > 0) {
                throw new DagctlException(
                        "%s is still running after %s".formatted(graph.name(), Durations.format(poller.elapsed())),
                        Messages.command("status")
                                + " shows which nodes are running; a cancelled statement can take a while to roll back");
            }
            for (DeployedNode node : running) {
                try {
                    transport.execute(Sql.of(
                            "SELECT SYSTEM$USER_TASK_CANCEL_ONGOING_EXECUTIONS(%s)",
                            Sql.literal(Sql.name(node.task()).toString())));
                } catch (OutcomeUnknownException noReply) {
                    // The next poll waits out the outage. If the request was lost, it finds the task still running and
                    // tries again.
                }
                cancelled.add(node.name());
            }
            poller.pause(() -> {});
        }
    }
}
