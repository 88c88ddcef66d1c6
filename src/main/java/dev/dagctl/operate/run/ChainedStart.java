package dev.dagctl.operate.run;

import dev.dagctl.account.inspect.TaskHistory;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.system.InterruptSignal;
import dev.dagctl.common.system.Timer;
import dev.dagctl.kinds.SignalTasks;
import dev.dagctl.model.pipeline.GraphSignal;
import dev.dagctl.model.run.RunState;
import dev.dagctl.model.run.TaskRun;
import dev.dagctl.operate.DeployedGraph;
import dev.dagctl.operate.GraphRun;
import dev.dagctl.sql.Sql;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Starts a graph with {@code after} by hand. Snowflake tests the root's condition for a manual run too, so a signal must be
 * waiting. The root is suspended until it has consumed that signal, which would otherwise trigger a run of its own.
 */
final class ChainedStart {
    private static final Duration MAX_WAIT_FOR_ROOT = Duration.ofMinutes(5);

    private final Transport transport;
    private final TaskHistory history;
    private final Timer timer;
    private final InterruptSignal interrupt;
    private final RunListener listener;
    private final DeployedGraph graph;

    ChainedStart(
            Transport transport, Timer timer, InterruptSignal interrupt, RunListener listener, DeployedGraph graph) {
        this.transport = transport;
        this.history = new TaskHistory(transport);
        this.timer = timer;
        this.interrupt = interrupt;
        this.listener = listener;
        this.graph = graph;
    }

    static List<GraphSignal> signals(DeployedGraph graph) {
        return SignalTasks.awaitedBy(graph.root().observed().spec());
    }

    /** Calls {@code execute}, unless it returns the root's row of a triggered run that the request accepts in its place. */
    Optional<TaskRun> start(String project, RunRequest request, Runnable execute) {
        // The long wait comes before the suspension, so that a killed process seldom leaves the root suspended.
        awaitIdle(request);
        AtomicReference<@Nullable TaskRun> triggered = new AtomicReference<>();
        new RootSuspension(transport, project, timer, interrupt).whileSuspended(graph, () -> {
            awaitIdle(request);
            Optional.ofNullable(request.signalledAt())
                    .flatMap(this::awaitTriggered)
                    .ifPresentOrElse(triggered::set, () -> executeWithSignal(request, execute));
        });
        return Optional.ofNullable(triggered.get());
    }

    private void awaitIdle(RunRequest request) {
        RunPoller poller = new RunPoller(timer, interrupt);
        boolean noted = false;
        while (!history.executing(graph.root().observed()).isEmpty()) {
            if (!noted) {
                listener.note("waiting for a run of %s to end".formatted(graph.name()));
            }
            noted = true;
            poller.pause(() -> {});
            Duration timeout = request.timeout();
            if (interrupt.requested() || (timeout != null && poller.elapsed().compareTo(timeout) >= 0)) {
                throw new DagctlException(
                        "stopped waiting for an earlier run of %s; nothing was started".formatted(graph.name()));
            }
        }
    }

    /** If a signal was sent and none is waiting, a run has consumed it, although the history may not show that run yet. */
    private Optional<TaskRun> awaitTriggered(Instant signalledAt) {
        Optional<TaskRun> run = triggeredSince(signalledAt);
        if (run.isPresent() || signals(graph).stream().anyMatch(this::isWaiting)) {
            return run;
        }
        RunPoller poller = new RunPoller(timer, interrupt);
        while (run.isEmpty() && poller.elapsed().compareTo(GraphRun.MAX_HISTORY_DELAY) < 0) {
            poller.pause(() -> {});
            if (interrupt.requested()) {
                throw new DagctlException(
                        "stopped waiting for the triggered run of %s; nothing was started".formatted(graph.name()));
            }
            run = triggeredSince(signalledAt);
        }
        return run;
    }

    private Optional<TaskRun> triggeredSince(Instant since) {
        return history.ofTask(graph.root().task(), since.minus(Duration.ofHours(1))).stream()
                .filter(run -> run.origin().equals(TaskRun.TRIGGER) && run.state() != RunState.SKIPPED)
                .filter(run -> run.started() != null && !run.started().isBefore(since))
                .findFirst();
    }

    private void executeWithSignal(RunRequest request, Runnable execute) {
        GraphSignal manual = GraphSignal.manual(graph.schema(), graph.name());
        Instant since = history.now().minus(GraphRun.MAX_HISTORY_DELAY);
        Set<String> earlier = endedRuns(since);
        try {
            if (request.signalledAt() == null || !signals(graph).stream().allMatch(this::isWaiting)) {
                transport.execute(SignalTasks.send(manual, Sql.of("UUID_STRING()")));
            }
            execute.run();
            // Ctrl-C does not end this wait. The run has been submitted, and would be skipped without its signal.
            RunPoller poller = new RunPoller(timer, new InterruptSignal());
            while (earlier.containsAll(endedRuns(since)) && poller.elapsed().compareTo(MAX_WAIT_FOR_ROOT) < 0) {
                poller.pause(() -> {});
            }
        } finally {
            if (isWaiting(manual)) {
                transport.execute(SignalTasks.consume(List.of(manual)));
            }
        }
    }

    /** Returns the manual runs whose root task has ended. */
    private Set<String> endedRuns(Instant since) {
        return SortedCollections.set(history.ofTask(graph.root().task(), since).stream()
                .filter(run ->
                        run.origin().equals(TaskRun.MANUAL) && !run.state().isActive())
                .map(TaskRun::group));
    }

    private boolean isWaiting(GraphSignal signal) {
        return transport
                .execute(Sql.of("SELECT %s AS waiting", SignalTasks.isWaiting(signal)))
                .rows()
                .get(0)
                .text("waiting")
                .equalsIgnoreCase("true");
    }
}
