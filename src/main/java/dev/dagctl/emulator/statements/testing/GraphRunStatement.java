package dev.dagctl.emulator.statements.testing;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.catalog.TaskGraphMembers;
import dev.dagctl.emulator.catalog.TaskLinks;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.scheduler.GraphConfig;
import dev.dagctl.emulator.scheduler.GraphRun;
import dev.dagctl.emulator.scheduler.TaskRun;
import dev.dagctl.emulator.scheduler.TaskScheduler;
import dev.dagctl.emulator.statements.core.ResultBuilder;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.task.TaskBodyRunner;
import dev.dagctl.emulator.statements.task.TaskGraphStatements;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * {@code EXECUTE LOCAL GRAPH root [USING CONFIG = '...'] [OMIT task, ...]}, which runs a task graph, waits for it, and
 * returns how each task ended in the last attempt. An omitted task succeeds without running its condition or its body.
 */
public final class GraphRunStatement {
    /** A test's clock may stand still, so the tasks' own timeouts cannot end a run. */
    private static final Duration RUN_LIMIT = Duration.ofMinutes(5);

    private final TaskScheduler scheduler;
    private final TaskBodyRunner bodies;

    public GraphRunStatement(TaskScheduler scheduler, TaskBodyRunner bodies) {
        this.scheduler = scheduler;
        this.bodies = bodies;
    }

    public SqlResult run(StatementRequest request) {
        SqlCursor cursor = request.cursor();
        CatalogEntry root =
                request.access().require(request.access().get(request.parseKey(CatalogKind.TASK)), "OPERATE");
        String config = cursor.accept("USING", "CONFIG", "=") ? GraphConfig.validate(cursor.string()) : null;
        List<ObjectKey> omitted =
                cursor.accept("OMIT") ? cursor.commaSeparated(() -> request.parseKey(CatalogKind.TASK)) : List.of();
        cursor.expectEnd();
        if (!TaskLinks.isRoot(root)) {
            throw SqlErrors.withUnknownCode("Task %s is not the root of its graph.", root.key());
        }
        request.endTransaction(true);
        bodies.omit(Set.copyOf(omitted));
        try {
            awaitIdle(request);
            CatalogEntry target = TaskGraphMembers.graphOf(request.catalog(), root)
                    .map(graph -> TaskGraphStatements.prepareRun(request, graph, false))
                    .orElse(root);
            CompletableFuture<GraphRun> outcome =
                    scheduler.execute(target, config, request.session().user(), false);
            awaitIdle(request);
            return outcomes(outcome.join().attempt().groupId());
        } finally {
            bodies.omit(Set.of());
        }
    }

    /** Waits for all graphs, which includes those that a task or the test itself has started. */
    private void awaitIdle(StatementRequest request) {
        long deadline = System.nanoTime() + RUN_LIMIT.toNanos();
        request.execution().await(millis -> {
            if (System.nanoTime() - deadline > 0) {
                throw SqlErrors.withUnknownCode(
                        "The task graph is still running after %d minutes.", RUN_LIMIT.toMinutes());
            }
            return scheduler.awaitIdle(Duration.ofMillis(millis));
        });
    }

    private SqlResult outcomes(String groupId) {
        return new ResultBuilder<TaskRun>()
                .text("NAME", run -> run.task().name())
                .text("STATE", run -> run.progress().state())
                .text("ERROR_CODE", run -> run.progress().errorCode())
                .text("ERROR_MESSAGE", run -> run.progress().errorMessage())
                .build(scheduler.latestTaskRuns(groupId));
    }
}
