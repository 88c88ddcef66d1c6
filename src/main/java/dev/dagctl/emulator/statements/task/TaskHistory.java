package dev.dagctl.emulator.statements.task;

import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.RoleAccess;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.catalog.TaskGraphMembers;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.scheduler.GraphAttempt;
import dev.dagctl.emulator.scheduler.GraphRun;
import dev.dagctl.emulator.scheduler.RunProgress;
import dev.dagctl.emulator.scheduler.TaskRun;
import dev.dagctl.emulator.scheduler.TaskScheduler;
import dev.dagctl.emulator.statements.core.ResultBuilder;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.core.TableFunctionArguments;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The table functions TASK_HISTORY, CURRENT_TASK_GRAPHS and COMPLETE_TASK_GRAPHS. As documented, they cover the whole
 * account, and apply their limit before any WHERE clause.
 */
public final class TaskHistory {
    private static final int DEFAULT_TASK_LIMIT = 100;
    private static final int DEFAULT_GRAPH_LIMIT = 1_000;
    private static final Duration COMPLETE_WINDOW = Duration.ofMinutes(60);

    private TaskHistory() {}

    public static SqlResult tasks(TaskScheduler scheduler, StatementRequest request, TableFunctionArguments arguments) {
        arguments.declare(
                "SCHEDULED_TIME_RANGE_START",
                "SCHEDULED_TIME_RANGE_END",
                "RESULT_LIMIT",
                "TASK_NAME",
                "ERROR_ONLY",
                "ROOT_TASK_ID",
                "DATABASE_NAME",
                "SCHEMA_NAME",
                "GRAPH_RUN_GROUP_ID",
                "GRAPH_ID");
        checkGraphArgument(request, arguments, "GRAPH_ID", "ROOT_TASK_ID");
        if (arguments.text("SCHEMA_NAME").isPresent()) {
            arguments.required("DATABASE_NAME");
        }
        Instant start = arguments.rangeStart("SCHEDULED_TIME_RANGE_START", TableFunctionArguments.HISTORY_RETENTION);
        Instant end = arguments.time("SCHEDULED_TIME_RANGE_END").orElse(Instant.MAX);
        boolean errorOnly = arguments.flag("ERROR_ONLY", false);
        List<TaskRun> runs = scheduler.taskRuns().stream()
                .flatMap(run -> reported(request, run).stream())
                .filter(run -> !run.scheduledTime().isBefore(start)
                        && !run.scheduledTime().isAfter(end))
                .filter(run -> arguments.matches("TASK_NAME", run.task().name())
                        && arguments.matches("DATABASE_NAME", run.task().database())
                        && arguments.matches("SCHEMA_NAME", run.task().schema())
                        && arguments.matches("ROOT_TASK_ID", rootTaskId(run.attempt()))
                        && arguments.matches("GRAPH_ID", graphId(run.attempt()))
                        && arguments.matches("GRAPH_RUN_GROUP_ID", run.attempt().groupId()))
                .filter(run -> !errorOnly || run.progress().state().failedOrCancelled())
                .filter(run -> maySee(request, run.task(), run.owner()))
                .limit(arguments.limit(DEFAULT_TASK_LIMIT))
                .toList();
        ResultBuilder.CellValue<GraphAttempt> next = nextTimes(request);
        return new ResultBuilder<TaskRun>()
                .text("QUERY_ID", TaskRun::queryId)
                .text("NAME", run -> run.task().name())
                .text("DATABASE_NAME", run -> run.task().database())
                .text("SCHEMA_NAME", run -> run.task().schema())
                .text("QUERY_TEXT", TaskRun::body)
                .text("CONDITION_TEXT", TaskRun::condition)
                .text("STATE", run -> run.progress().state())
                .text("ERROR_CODE", run -> run.progress().errorCode())
                .text("ERROR_MESSAGE", run -> run.progress().errorMessage())
                .time("SCHEDULED_TIME", TaskRun::scheduledTime)
                .time("QUERY_START_TIME", run -> run.progress().startedOn())
                .time("NEXT_SCHEDULED_TIME", run -> next.valueOf(run.attempt()))
                .time("COMPLETED_TIME", run -> run.progress().completedOn())
                .text("ROOT_TASK_ID", run -> rootTaskId(run.attempt()))
                .number("GRAPH_VERSION", run -> run.attempt().version().number())
                .number("RUN_ID", run -> run.attempt().originalTime().toEpochMilli())
                .text("RETURN_VALUE", TaskRun::returnValue)
                .text("SCHEDULED_FROM", run -> run.attempt().scheduledFrom())
                .number("ATTEMPT_NUMBER", run -> run.attempt().number())
                .text("CONFIG", run -> run.attempt().config())
                .constant(
                        null,
                        "QUERY_HASH",
                        "QUERY_HASH_VERSION",
                        "QUERY_PARAMETERIZED_HASH",
                        "QUERY_PARAMETERIZED_HASH_VERSION")
                .text("GRAPH_RUN_GROUP_ID", run -> run.attempt().groupId())
                .constant(null, "BACKFILL_INFO", "SPCS_JOB_ID")
                .text("SCHEDULED_BY_USER", run -> run.attempt().scheduledBy())
                .text("GRAPH_ID", run -> graphId(run.attempt()))
                .build(runs);
    }

    /** Lists current or complete graph runs. A run whose root was skipped is in neither list. */
    public static SqlResult graphs(
            TaskScheduler scheduler, StatementRequest request, TableFunctionArguments arguments, boolean complete) {
        if (complete) {
            arguments.declare("RESULT_LIMIT", "ROOT_TASK_NAME", "ERROR_ONLY", "GRAPH_NAME");
        } else {
            arguments.declare("RESULT_LIMIT", "ROOT_TASK_NAME", "GRAPH_NAME");
        }
        checkGraphArgument(request, arguments, "GRAPH_NAME", "ROOT_TASK_NAME");
        Instant since = request.catalog().now().minus(COMPLETE_WINDOW);
        boolean errorOnly = arguments.flag("ERROR_ONLY", false);
        List<GraphRun> runs = scheduler.graphRuns().stream()
                .filter(run -> {
                    Instant completed = run.progress().completedOn();
                    return completed == null ? !complete : complete && !completed.isBefore(since);
                })
                .filter(run -> !complete || isReportedAsEnded(request, run))
                .filter(run -> run.progress().state() != RunProgress.State.SKIPPED)
                .filter(run -> arguments.matches("ROOT_TASK_NAME", rootTaskName(run.attempt()))
                        && arguments.matches("GRAPH_NAME", graphName(run.attempt())))
                .filter(run -> !errorOnly || run.progress().state().failedOrCancelled())
                .filter(run -> maySee(request, run.attempt().root(), run.owner()))
                .limit(arguments.limit(DEFAULT_GRAPH_LIMIT))
                .toList();
        ResultBuilder.CellValue<GraphAttempt> next = nextTimes(request);
        ResultBuilder<GraphRun> listing = new ResultBuilder<GraphRun>()
                .text("ROOT_TASK_NAME", run -> rootTaskName(run.attempt()))
                .text("DATABASE_NAME", run -> run.attempt().root().database())
                .text("SCHEMA_NAME", run -> run.attempt().root().schema())
                .text("STATE", run -> run.progress().state())
                .text("FIRST_ERROR_TASK_NAME", GraphRun::firstErrorTask)
                .text("FIRST_ERROR_CODE", run -> run.progress().errorCode())
                .text("FIRST_ERROR_MESSAGE", run -> run.progress().errorMessage())
                .time("SCHEDULED_TIME", run -> run.attempt().scheduledTime())
                .time("QUERY_START_TIME", run -> run.progress().startedOn())
                .time("NEXT_SCHEDULED_TIME", run -> next.valueOf(run.attempt()));
        if (complete) {
            listing.time("COMPLETED_TIME", run -> run.progress().completedOn());
        }
        return listing.text("ROOT_TASK_ID", run -> rootTaskId(run.attempt()))
                .number("GRAPH_VERSION", run -> run.attempt().version().number())
                .number("RUN_ID", run -> run.attempt().originalTime().toEpochMilli())
                .number("ATTEMPT_NUMBER", run -> run.attempt().number())
                .text("SCHEDULED_FROM", run -> run.attempt().scheduledFrom())
                .text("CONFIG", run -> run.attempt().config())
                .text("GRAPH_RUN_GROUP_ID", run -> run.attempt().groupId())
                .constant(null, "BACKFILL_INFO")
                .text("SCHEDULED_BY_USER", run -> run.attempt().scheduledBy())
                .text("GRAPH_ID", run -> graphId(run.attempt()))
                .text("GRAPH_NAME", run -> graphName(run.attempt()))
                .build(runs);
    }

    /** Documented: an argument that names a graph object cannot be combined with one that names a root task. */
    private static void checkGraphArgument(
            StatementRequest request, TableFunctionArguments arguments, String ofGraph, String ofRoot) {
        if (arguments.text(ofGraph).isPresent()) {
            request.account().requireTaskGraphs();
            if (arguments.text(ofRoot).isPresent()) {
                throw SqlErrors.compilationError("%s and %s cannot be used together.", ofGraph, ofRoot);
            }
        }
    }

    private static @Nullable String rootTaskId(GraphAttempt attempt) {
        return attempt.ifRootTask(attempt.rootId());
    }

    private static @Nullable String rootTaskName(GraphAttempt attempt) {
        return attempt.ifRootTask(attempt.root().name());
    }

    private static @Nullable String graphId(GraphAttempt attempt) {
        return attempt.ifGraphObject(attempt.rootId());
    }

    private static @Nullable String graphName(GraphAttempt attempt) {
        return attempt.ifGraphObject(attempt.root().name());
    }

    private static Optional<TaskRun> reported(StatementRequest request, TaskRun run) {
        return request.account()
                .quirks()
                .reportedProgress(
                        request.execution(), run.task().name() + run.attempt().number(), run.progress())
                .map(seen -> seen.equals(run.progress()) ? run : run.with(seen));
    }

    private static boolean isReportedAsEnded(StatementRequest request, GraphRun run) {
        return request.account()
                .quirks()
                .reportedProgress(request.execution(), run.attempt().root().toString(), run.progress())
                .equals(Optional.of(run.progress()));
    }

    /** Computes the first time on the root's current schedule after an attempt's scheduled time. */
    private static ResultBuilder.CellValue<GraphAttempt> nextTimes(StatementRequest request) {
        Map<GraphAttempt, Optional<Instant>> known = new HashMap<>();
        return attempt -> known.computeIfAbsent(
                        attempt,
                        unused -> request.catalog()
                                .find(attempt.root())
                                .filter(root -> root.id().equals(attempt.rootId()))
                                .map(TaskGraphMembers::runSettings)
                                .flatMap(root -> TaskScheduler.nextTimeAfter(root, attempt.scheduledTime())))
                .orElse(null);
    }

    private static boolean maySee(StatementRequest request, ObjectKey task, String owner) {
        RoleAccess access = request.access();
        return access.includesRole(owner)
                || access.hasOnAccount("MONITOR EXECUTION")
                || request.catalog()
                        .find(task)
                        .filter(now -> access.hasPrivilege(now, "MONITOR", "OPERATE"))
                        .isPresent();
    }
}
