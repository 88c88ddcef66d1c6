package dev.dagctl.emulator.scheduler;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.TaskLinks;
import dev.dagctl.emulator.scheduler.RunProgress.State;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/**
 * Tracks one attempt to run a graph, and decides which tasks may start. It uses a snapshot of the tasks from when the
 * run was requested, so later DDL does not affect it. Guarded by the catalog's monitor.
 */
final class ActiveGraphRun {
    private final GraphAttempt attempt;
    private final CatalogEntry settings;
    private final CatalogEntry root;
    private final TaskLinks links;
    private final CompletableFuture<GraphRun> outcome;
    private final Map<String, TaskRun> runs;
    private final List<TaskRun> failures = new ArrayList<>();
    private final boolean hasStateConditions;
    private Instant startedOn;
    private int executing;

    /**
     * Creates the state of an attempt.
     *
     * @param settings holds the settings of the whole graph: the root task, or what a graph object has committed
     * @param earlier the task runs of earlier attempts; tasks that failed there run again, with all tasks downstream of
     *     them
     */
    ActiveGraphRun(
            GraphAttempt attempt,
            CatalogEntry settings,
            CatalogEntry root,
            TaskLinks links,
            Map<String, TaskRun> earlier,
            CompletableFuture<GraphRun> outcome) {
        this.attempt = attempt;
        this.settings = settings;
        this.root = root;
        this.links = links;
        this.outcome = outcome;
        this.startedOn = attempt.scheduledTime();
        this.runs = new HashMap<>(earlier);
        earlier.values().stream()
                .filter(run -> run.state().failedOrCancelled())
                .flatMap(run -> links.find(run.task().name()).stream())
                .forEach(failed -> links.withDownstream(failed).forEach(task -> runs.remove(task.name())));
        // A guess: the finalizer runs once for each attempt.
        links.finalizer(root).ifPresent(finalizer -> runs.remove(finalizer.name()));
        this.hasStateConditions = links.withDownstream(root).stream()
                .anyMatch(task -> GraphResumeChecks.conditionCalls(task, "SYSTEM$PREDECESSORS_STATE")
                        || (!task.hasProperty("FINALIZE")
                                && GraphResumeChecks.conditionCalls(task, "SYSTEM$TASK_COMPLETION_STATE")));
    }

    GraphAttempt attempt() {
        return attempt;
    }

    CatalogEntry settings() {
        return settings;
    }

    CatalogEntry root() {
        return root;
    }

    TaskLinks links() {
        return links;
    }

    Instant startedOn() {
        return startedOn;
    }

    /** Completes when the last automatic retry has ended. */
    CompletableFuture<GraphRun> outcome() {
        return outcome;
    }

    ActiveGraphRun retry(Instant now) {
        return new ActiveGraphRun(
                attempt.retry(now, "AUTOMATIC RETRY", attempt.scheduledBy()), settings, root, links, runs, outcome);
    }

    Optional<TaskRun> runOf(String task) {
        return Optional.ofNullable(runs.get(task));
    }

    /** Starts the attempt, and returns the tasks to run first. */
    List<CatalogEntry> start(Instant now) {
        startedOn = now;
        return readyTasks(links.withDownstream(root));
    }

    void taskStarted(TaskRun run) {
        runs.put(run.task().name(), run);
        executing++;
    }

    /** Records that a task has ended, and returns the tasks that may start now. */
    List<CatalogEntry> taskEnded(CatalogEntry task, TaskRun run) {
        runs.put(task.name(), run);
        executing--;
        if (run.state().failedOrCancelled()) {
            failures.add(run);
        }
        return readyTasks(links.children(task));
    }

    boolean isIdle() {
        return executing == 0;
    }

    boolean rootIsExecuting() {
        return isInState(root, State.EXECUTING);
    }

    /**
     * Documented: in a graph with conditions on task states, a task without a condition runs only if all its parents
     * succeeded.
     */
    boolean skipsByDefault(CatalogEntry task) {
        return hasStateConditions
                && task.task().condition() == null
                && !resumedParents(task).stream().allMatch(parent -> isInState(parent, State.SUCCEEDED));
    }

    List<CatalogEntry> resumedParents(CatalogEntry task) {
        return task.hasProperty("FINALIZE")
                ? List.of()
                : links.prerequisites(task).stream().filter(this::isEnabled).toList();
    }

    Optional<TaskRun> lastFailure() {
        return failures.stream().filter(run -> run.state().failed()).reduce((first, second) -> second);
    }

    /** Returns the graph's result. A guess, and the stricter one: a failed finalizer fails the graph. */
    GraphRun result(Instant now) {
        RunProgress progress = RunProgress.executing(startedOn);
        if (failures.isEmpty()) {
            State state = isInState(root, State.SKIPPED) ? State.SKIPPED : State.SUCCEEDED;
            return new GraphRun(attempt, root.owner(), progress.ended(state, now, null, null), null);
        }
        TaskRun first = failures.stream()
                .filter(run -> run.state().failed())
                .findFirst()
                .orElse(failures.get(0));
        RunProgress cause = first.progress();
        return new GraphRun(
                attempt,
                root.owner(),
                progress.ended(first.state(), now, cause.errorCode(), cause.errorMessage()),
                first.task().name());
    }

    private List<CatalogEntry> readyTasks(List<CatalogEntry> candidates) {
        if (isInState(root, State.SKIPPED)) {
            return List.of();
        }
        List<CatalogEntry> ready = candidates.stream()
                .filter(task -> !task.hasProperty("FINALIZE") && isWaiting(task) && parentsAllow(task))
                .toList();
        return ready.isEmpty() && isIdle()
                ? links.finalizer(root).filter(this::isWaiting).stream().toList()
                : ready;
    }

    /** Documented: a task waits for all its resumed parents, and needs at least one. */
    private boolean parentsAllow(CatalogEntry task) {
        List<CatalogEntry> parents = resumedParents(task);
        Predicate<CatalogEntry> done = hasStateConditions
                ? parent -> runs.containsKey(parent.name()) && !isInState(parent, State.EXECUTING)
                : parent -> isInState(parent, State.SUCCEEDED);
        return TaskLinks.isRoot(task) || (!parents.isEmpty() && parents.stream().allMatch(done));
    }

    private boolean isWaiting(CatalogEntry task) {
        return isEnabled(task) && !runs.containsKey(task.name());
    }

    private boolean isEnabled(CatalogEntry task) {
        return task.task().started() || task.name().equals(root.name());
    }

    private boolean isInState(CatalogEntry task, State state) {
        return runOf(task.name()).filter(run -> run.state() == state).isPresent();
    }
}
