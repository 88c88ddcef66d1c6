package dev.dagctl.emulator.scheduler;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.ParameterDefinition;
import dev.dagctl.emulator.catalog.TaskDetail;
import dev.dagctl.emulator.catalog.TaskGraphMembers;
import dev.dagctl.emulator.catalog.TaskLinks;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.scheduler.RunProgress.State;
import dev.dagctl.emulator.session.QueryExecution;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Runs the tasks of graph runs, each on its own thread. Guarded by the catalog's monitor. */
final class GraphExecutor {
    private record ActiveTask(CatalogEntry task, QueryExecution execution) {}

    private final ObjectCatalog catalog;
    private final RunHistory history;
    private final TaskBodyExecutor bodyExecutor;
    private final Executor threads;
    private final Consumer<ActiveGraphRun> onTaskEnded;
    private final List<ActiveGraphRun> activeRuns = new ArrayList<>();
    private final Map<String, ActiveTask> activeTasks = new HashMap<>();
    private boolean stopped;

    /** Creates a runner; {@code onTaskEnded} is called after each task ends, because that may let a queued run start. */
    GraphExecutor(
            ObjectCatalog catalog,
            RunHistory history,
            TaskBodyExecutor bodyExecutor,
            Executor threads,
            Consumer<ActiveGraphRun> onTaskEnded) {
        this.catalog = catalog;
        this.history = history;
        this.bodyExecutor = bodyExecutor;
        this.threads = threads;
        this.onTaskEnded = onTaskEnded;
    }

    List<ActiveGraphRun> activeRuns() {
        return activeRuns;
    }

    void start(ActiveGraphRun graph) {
        if (stopped) {
            return;
        }
        Instant now = catalog.now();
        activeRuns.add(graph);
        history.put(new GraphRun(graph.attempt(), graph.root().owner(), RunProgress.executing(now), null));
        proceed(graph, graph.start(now));
    }

    /** Cancels the task's executing runs, and returns their number. */
    int cancel(CatalogEntry task) {
        List<ActiveTask> runs = activeTasks.values().stream()
                .filter(run -> run.task().id().equals(task.id()))
                .toList();
        runs.forEach(run -> run.execution().cancel(SqlError.canceled()));
        return runs.size();
    }

    /** After this, nothing starts and nothing is recorded, just as if the process had been killed. */
    void stop() {
        stopped = true;
        activeRuns.clear();
    }

    private void proceed(ActiveGraphRun graph, List<CatalogEntry> ready) {
        ready.forEach(task -> launch(graph, task));
        if (graph.isIdle()) {
            finish(graph);
        }
    }

    private void launch(ActiveGraphRun graph, CatalogEntry task) {
        Instant now = catalog.now();
        TaskSystemFunctions functions = new TaskSystemFunctions(catalog, history, graph, task);
        QueryExecution execution = bodyExecutor.open(functions);
        setTimeout(execution, graph, task);
        Instant scheduled = TaskLinks.isRoot(task) ? graph.attempt().scheduledTime() : now;
        RunProgress executing = RunProgress.executing(now);
        TaskRun run = TaskRun.of(graph.attempt(), task, scheduled, executing).with(execution.id(), executing, null);
        boolean skipped = graph.skipsByDefault(task);
        graph.taskStarted(run);
        history.put(run);
        activeTasks.put(execution.id(), new ActiveTask(task, execution));
        threads.execute(() -> {
            TaskRun ended = runTask(run, functions, execution, skipped);
            synchronized (catalog) {
                activeTasks.remove(execution.id());
                if (!stopped) {
                    history.put(ended);
                    proceed(graph, graph.taskEnded(task, ended));
                    onTaskEnded.accept(graph);
                }
            }
        });
    }

    /**
     * Documented: the root's timeout covers the whole graph, and a child's own timeout overrides it for that child.
     * Guesses: an inherited timeout also covers the whole graph, and the timeout restarts for the finalizer.
     */
    private void setTimeout(QueryExecution execution, ActiveGraphRun graph, CatalogEntry task) {
        boolean own = task.hasProperty("USER_TASK_TIMEOUT_MS");
        long millis = ParameterDefinition.named("USER_TASK_TIMEOUT_MS").numberOn(own ? task : graph.root(), catalog);
        execution.setTimeout(
                own || task.hasProperty("FINALIZE") ? execution.startedOn() : graph.startedOn(),
                Duration.ofMillis(millis == 0 ? ParameterDefinition.MAX_TIMEOUT_MS : millis));
    }

    private TaskRun runTask(TaskRun run, TaskSystemFunctions functions, QueryExecution execution, boolean skipped) {
        SqlError error = null;
        try {
            GraphResumeChecks.requireOwnerMayRun(catalog, functions.task());
            String condition = run.condition();
            if (skipped || (condition != null && !bodyExecutor.evaluateCondition(condition, execution))) {
                String message = "Conditional expression for task evaluated to false.";
                return run.with(null, new RunProgress(State.SKIPPED, null, catalog.now(), "0040003", message), null);
            }
            bodyExecutor.run(run.body(), execution);
            RunProgress succeeded = run.progress().ended(State.SUCCEEDED, catalog.now(), null, null);
            return run.with(execution.id(), succeeded, functions.returnValue());
        } catch (SqlError e) {
            error = e;
            return run.with(run.progress().failedWith(e, catalog.now()));
        } finally {
            bodyExecutor.close(execution, error);
        }
    }

    private void finish(ActiveGraphRun graph) {
        GraphRun result = graph.result(catalog.now());
        State state = result.progress().state();
        activeRuns.remove(graph);
        history.put(result);
        long retries = ParameterDefinition.named("TASK_AUTO_RETRY_ATTEMPTS").numberOn(graph.settings(), catalog);
        if (state == State.FAILED && graph.attempt().number() <= retries) {
            start(graph.retry(catalog.now()));
            return;
        }
        if (state == State.FAILED || state == State.SUCCEEDED) {
            catalog.find(graph.settings().key())
                    .filter(root -> root.id().equals(graph.settings().id()))
                    .ifPresent(root -> countFailures(graph, root, state == State.FAILED));
        }
        graph.outcome().complete(result);
    }

    /** Documented: enough consecutive failed runs, counted after retries, suspend the root. */
    private void countFailures(ActiveGraphRun graph, CatalogEntry root, boolean failed) {
        TaskDetail task = root.status().withFailures(failed ? root.status().consecutiveFailures() + 1 : 0);
        long limit = ParameterDefinition.named("SUSPEND_TASK_AFTER_NUM_FAILURES")
                .numberOn(TaskGraphMembers.runSettings(root), catalog);
        if (task.started() && limit > 0 && task.consecutiveFailures() >= limit) {
            task = task.suspended(catalog.now(), "SUSPENDED_DUE_TO_ERRORS");
            graph.lastFailure().ifPresent(run -> {
                RunProgress old = run.progress();
                history.put(run.with(new RunProgress(
                        State.FAILED_AND_AUTO_SUSPENDED,
                        old.startedOn(),
                        old.completedOn(),
                        old.errorCode(),
                        old.errorMessage())));
            });
        }
        if (!task.equals(root.status())) {
            catalog.put(root.withStatus(task));
        }
    }
}
