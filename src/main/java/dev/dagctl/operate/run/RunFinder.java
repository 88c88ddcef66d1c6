package dev.dagctl.operate.run;

import dev.dagctl.account.inspect.TaskHistory;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.Messages;
import dev.dagctl.model.run.RunState;
import dev.dagctl.model.run.TaskRun;
import dev.dagctl.operate.DeployedGraph;
import dev.dagctl.operate.GraphRun;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds the run that was just submitted in the task history, and detects when it has ended. EXECUTE TASK returns no run
 * id, so this takes the first manual run that was not there before. It cannot tell that run from one that someone else
 * starts at the same moment.
 */
final class RunFinder {
    /** How long to wait for the run to appear in the history, while no other run is ahead of it. */
    private static final Duration MAX_WAIT_TO_APPEAR = Duration.ofMinutes(3);

    /** A run that was scheduled more than this long before the request cannot be the submitted one. */
    private static final Duration LOOK_BACK = Duration.ofMinutes(1);

    private record Attempt(String group, int number) {
        static Attempt of(TaskRun row) {
            return new Attempt(row.group(), row.attempt());
        }
    }

    private final TaskHistory history;
    private final DeployedGraph graph;
    private final RunListener listener;
    private final String origin;
    private final Instant since;
    private final int retries;
    private final List<TaskRun> earlierRows;

    private @Nullable Attempt submitted;
    private Instant lastActivity;
    private boolean queued;

    /**
     * Records the runs that are already in the history, so it must be called before the run is submitted.
     *
     * @param since early enough to include the earlier attempts of a retried run
     */
    RunFinder(
            Transport transport, DeployedGraph graph, RunListener listener, String origin, Instant since, Instant now) {
        TaskHistory retrying = new TaskHistory(transport);
        // Polls are not retried here, because the caller must enforce its timeout and update its display during an
        // outage.
        this.history = new TaskHistory(transport.withoutRetries());
        this.graph = graph;
        this.listener = listener;
        this.origin = origin;
        this.since = since.minus(LOOK_BACK);
        this.retries = retrying.automaticRetries(graph.root().observed());
        this.earlierRows = retrying.underRoot(graph.schema(), graph.rootId(), this.since);
        this.lastActivity = now;
    }

    /** The current state of the run; empty until it appears in the history. */
    Optional<GraphRun> poll(Instant now) {
        List<TaskRun> all = rows();
        Optional<Attempt> first = Optional.ofNullable(submitted).or(() -> identify(all));
        List<TaskRun> rows = first.map(attempt -> inGroup(all, attempt.group())).orElse(List.of());
        if (submitted == null) {
            watchQueue(first, now);
        }
        if (rows.isEmpty()) {
            return Optional.empty();
        }
        if (rows.stream().anyMatch(row -> row.state().isActive())) {
            lastActivity = now;
            return Optional.of(GraphRun.of(graph, rows, false));
        }
        return Optional.of(whenNoTaskIsActive(rows, first.orElseThrow(), now));
    }

    /** Follows this run in place of a submitted one. */
    void adopt(TaskRun root) {
        submitted = Attempt.of(root);
    }

    boolean isOverdue(Instant now) {
        return submitted == null && isIdleFor(MAX_WAIT_TO_APPEAR, now);
    }

    private Optional<Attempt> identify(List<TaskRun> rows) {
        Optional<TaskRun> row = rows.stream()
                .filter(this::isNew)
                // The next EXECUTE TASK replaces a queued run, and then the replacement is the one to follow.
                .min(Comparator.comparing(TaskRun::wasCancelledBeforeStart).thenComparing(TaskRun::scheduled));
        if (row.isPresent() && row.get().state() != RunState.SCHEDULED) {
            submitted = Attempt.of(row.get());
        }
        return row.map(Attempt::of);
    }

    private boolean isNew(TaskRun row) {
        // The submitted run may replace a queued run, and may even reuse its id.
        return row.origin().equals(origin)
                && !row.group().isEmpty()
                && (origin.equals(TaskRun.MANUAL_RETRY)
                        || row.task().equals(graph.root().task()))
                && earlierRows.stream()
                        .filter(earlier -> Attempt.of(earlier).equals(Attempt.of(row)))
                        .allMatch(earlier -> earlier.state() == RunState.SCHEDULED
                                && !earlier.scheduled().equals(row.scheduled()))
                && (origin.equals(TaskRun.MANUAL_RETRY) || row.attempt() == 1);
    }

    private void watchQueue(Optional<Attempt> candidate, Instant now) {
        Set<String> others = new TreeSet<>(history.groupsExecuting(graph.root().observed()));
        if (!others.isEmpty()) {
            lastActivity = now;
        }
        if (!queued
                && candidate.isPresent()
                && !others.isEmpty()
                && !others.contains(candidate.get().group())) {
            queued = true;
            listener.note(
                    "an earlier run of %s is still running, and this one waits behind it".formatted(graph.name()));
        }
    }

    /**
     * Determines the run's state when no task is running. It may have ended, or be between two tasks or two attempts.
     */
    private GraphRun whenNoTaskIsActive(List<TaskRun> rows, Attempt first, Instant now) {
        TaskRun last = Collections.max(rows, TaskRun.ORDER);
        GraphRun run = GraphRun.of(graph, rows, true);
        if (run.state() == RunState.SKIPPED || rows.stream().allMatch(TaskRun::wasCancelledBeforeStart)) {
            return run;
        }
        Optional<TaskHistory.AttemptResult> ending =
                history.attemptResult(graph.root().observed(), last.group(), last.attempt());
        boolean retryDue = ending.isPresent()
                && ending.get().state() == RunState.FAILED
                && last.attempt() - first.number() < retries;
        boolean rowsDue = run.hasMissingRows()
                || ending.filter(end -> end.state().isFailure() != run.state().isFailure())
                        .isPresent();
        if (ending.isEmpty() || retryDue || rowsDue) {
            if (history.groupsExecuting(graph.root().observed()).contains(last.group())) {
                lastActivity = now;
            }
            if (!isIdleFor(GraphRun.MAX_HISTORY_DELAY, now)) {
                return GraphRun.of(graph, rows, false);
            }
        }
        // More tasks may have started and ended since the rows were read.
        List<TaskRun> reread = inGroup(rows(), last.group());
        if (!reread.equals(rows)) {
            lastActivity = now;
            return GraphRun.of(graph, rows, false);
        }
        if (ending.isPresent()
                && ending.get().state().isFailure()
                && !run.state().isFailure()) {
            listener.warn("no task that this role can see failed, but the run did: "
                    + Messages.oneLine(ending.get().error()));
            return run.withState(ending.get().state());
        }
        return run;
    }

    private boolean isIdleFor(Duration limit, Instant now) {
        return now.isAfter(lastActivity.plus(limit));
    }

    private List<TaskRun> rows() {
        return history.underRoot(graph.schema(), graph.rootId(), since);
    }

    private static List<TaskRun> inGroup(List<TaskRun> rows, String group) {
        return rows.stream()
                .filter(row -> row.group().equals(group))
                .sorted(TaskRun.ORDER.thenComparing(TaskRun::task))
                .toList();
    }
}
