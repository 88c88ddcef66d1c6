package dev.dagctl.emulator.statements.task;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.catalog.TaskLinks;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.result.SqlValue;
import dev.dagctl.emulator.scheduler.GraphConfig;
import dev.dagctl.emulator.scheduler.GraphResumeChecks;
import dev.dagctl.emulator.scheduler.GraphRun;
import dev.dagctl.emulator.scheduler.TaskScheduler;
import dev.dagctl.emulator.statements.core.ResultBuilder;
import dev.dagctl.emulator.statements.core.StatementRequest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Resumes, suspends, executes and cancels tasks. Each action needs OWNERSHIP or OPERATE. */
public final class TaskControl {
    private TaskControl() {}

    /**
     * Seen in third-party recordings: a root can be resumed or suspended at any time, any other task only while its
     * root is suspended.
     */
    static void setStarted(StatementRequest request, CatalogEntry task, boolean started) {
        ObjectCatalog catalog = request.catalog();
        request.access().require(task, "OPERATE");
        TaskGraphRules.requireUncommitted(catalog, task);
        if (!TaskLinks.isRoot(task)) {
            TaskRules.requireSuspendedRoot(catalog, task);
        }
        if (started) {
            resume(catalog, task);
        } else if (task.task().started()) {
            catalog.put(task.withDetail(task.task().suspended(catalog.now(), "USER_SUSPENDED")));
        }
    }

    /**
     * Seen in third-party recordings: if the root cannot be resumed, the call fails but the dependents stay resumed.
     */
    public static String enableDependents(StatementRequest request, String name) {
        ObjectCatalog catalog = request.catalog();
        synchronized (catalog) {
            CatalogEntry top = requireOperable(request, QualifiedName.parse(name));
            TaskLinks links = new TaskLinks(catalog, top.key().parent());
            List<CatalogEntry> dependents =
                    links.withDownstream(top).stream().skip(1).toList();
            catalog.atomically(() -> dependents.forEach(task -> {
                TaskRules.requireSuspendedRoot(catalog, task);
                resume(catalog, request.access().require(task, "OPERATE"));
            }));
            catalog.atomically(() -> setStarted(request, top, true));
        }
        return "OK";
    }

    public static String cancel(TaskScheduler scheduler, StatementRequest request, String name) {
        CatalogEntry task = requireOperable(request, QualifiedName.parse(name));
        int marked = scheduler.cancel(task);
        return marked == 0
                ? "Task " + task.name()
                        + " has no currently running executions. If the task was dropped or replaced after a "
                        + "previous execution started, use SYSTEM$CANCEL_QUERY along with the query id to cancel the run."
                : "Marked " + marked
                        + " task runs for cancellation. It may take a few seconds for cancellation to complete.";
    }

    public static SqlResult execute(TaskScheduler scheduler, StatementRequest request) {
        SqlCursor cursor = request.cursor();
        CatalogKind kind = request.acceptGraphKeyword() ? CatalogKind.TASK_GRAPH : CatalogKind.TASK;
        QualifiedName name = request.parseName();
        boolean retry = cursor.accept("RETRY");
        String group = null;
        if (retry && !cursor.accept("LAST")) {
            cursor.expect("GRAPH", "RUN", "GROUP");
            group = cursor.string();
        }
        String config = !retry && cursor.accept("USING", "CONFIG", "=") ? GraphConfig.validate(cursor.string()) : null;
        boolean await = !retry && kind == CatalogKind.TASK && cursor.accept("AWAIT");
        cursor.expectEnd();

        CompletableFuture<GraphRun> outcome;
        synchronized (request.catalog()) {
            CatalogEntry root = request.access()
                    .require(request.access().get(request.scope().key(kind, name)), "OPERATE");
            if (kind == CatalogKind.TASK_GRAPH) {
                root = TaskGraphStatements.prepareRun(request, root, retry);
            } else if (TaskLinks.isRoot(root)) {
                GraphResumeChecks.requireOutsideGraphObject(request.catalog(), root);
            } else {
                throw new SqlError(
                        91435,
                        "22000",
                        "Execute task cannot be called on non-root task " + root.key()
                                + ". Call EXECUTE TASK on the root task of its graph instead.");
            }
            String user = request.session().user();
            outcome = retry ? scheduler.retry(root, group, user) : scheduler.execute(root, config, user, !await);
        }
        return await
                ? awaitResult(request, outcome)
                : StatementRequest.status(kind.label() + " " + name.name() + " is scheduled to run immediately.");
    }

    private static void resume(ObjectCatalog catalog, CatalogEntry task) {
        GraphResumeChecks.requireOutsideGraphObject(catalog, task);
        CatalogEntry checked = task;
        if (!TaskLinks.isRoot(task)) {
            GraphResumeChecks.requireOwnerMayRun(catalog, task);
        } else if (task.hasProperty("SCHEDULE") || task.task().condition() != null) {
            checked = GraphResumeChecks.checkAndCommit(catalog, task);
        } else {
            throw new SqlError(
                    91453,
                    "22000",
                    "Task " + task.key() + " should have a SCHEDULE, AFTER, FINALIZE or WHEN to be resumed.");
        }
        catalog.put(checked.withDetail(checked.task().resumed(catalog.now())));
    }

    /** Waits for the graph run to end. The behavior is documented; the error text is an assumption. */
    private static SqlResult awaitResult(StatementRequest request, CompletableFuture<GraphRun> outcome) {
        Semaphore ended = new Semaphore(0);
        var unused = outcome.thenRun(ended::release);
        request.execution().await(millis -> ended.tryAcquire(millis, TimeUnit.MILLISECONDS));
        GraphRun run = outcome.join();
        if (run.progress().state().failedOrCancelled()) {
            throw SqlErrors.withUnknownCode(
                    "Task graph '%s' ended as %s (GRAPH_RUN_GROUP_ID = %s).",
                    run.attempt().root(), run.progress().state(), run.attempt().groupId());
        }
        return new ResultBuilder<GraphRun>()
                .text("MESSAGE", each -> "Task graph '" + each.attempt().root() + "' completed.")
                .text("GRAPH_RUN_GROUP_ID", each -> each.attempt().groupId())
                .text("STATUS", each -> each.progress().state())
                .build(List.of(run));
    }

    private static CatalogEntry requireOperable(StatementRequest request, QualifiedName name) {
        return request.access().require(request.access().get(request.scope().key(CatalogKind.TASK, name)), "OPERATE");
    }

    /** Calls one of the system functions that only a task's own SQL may call. */
    public static SqlValue callFromTask(StatementRequest request, String function, List<String> arguments) {
        return request.session()
                .task()
                .orElseThrow(() ->
                        new SqlError(91430, "22000", "Function " + function + " must be called from within a task."))
                .call(function, arguments);
    }
}
