package dev.dagctl.selftest;

import static dev.dagctl.selftest.Assumption.question;
import static dev.dagctl.selftest.Assumption.required;

import dev.dagctl.account.ListingLag;
import dev.dagctl.account.inspect.AccountActivity;
import dev.dagctl.account.inspect.TaskHistory;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.run.RunState;
import dev.dagctl.model.run.TaskRun;
import dev.dagctl.sql.Sql;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/** Assumptions about how graphs run, and how the task history reports their runs. */
final class RunAssumptions {
    private static final String FAILS = "AS SELECT n / 0 FROM source";

    static final List<Assumption> ALL = List.of(
            required(
                    "run-by-hand",
                    "A suspended root can be executed, shows as a manual run, and stays suspended",
                    "[SUCCEEDED, EXECUTE TASK, false]",
                    context -> {
                        context.createTask("once", ProbeContext.NEVER + " AS SELECT n FROM source");
                        TaskRun run = execute(context, "once");
                        return List.of(
                                awaitFinalState(context, run, 1),
                                run.origin(),
                                context.state("once").started());
                    }),
            required(
                    "run-failure",
                    "A failed task stops its downstream tasks but not the finalizer",
                    "[FAILED, [BAD FAILED, BAD_END SUCCEEDED]]",
                    context -> {
                        context.createTask("bad", FAILS);
                        createStartedChild(context, "bad_child", "AFTER ~.bad AS SELECT 1");
                        createStartedChild(context, "bad_end", "FINALIZE = ~.bad AS SELECT 1");
                        return outcome(context, "bad", 2);
                    }),
            required(
                    "run-paused-child",
                    "A suspended child is left out of a run",
                    "[SUCCEEDED, [PARTLY SUCCEEDED]]",
                    context -> {
                        context.createTask("partly", "AS SELECT 1");
                        context.createTask("partly_child", "AFTER ~.partly AS SELECT 1");
                        return outcome(context, "partly", 1);
                    }),
            required("run-retry", "RETRY LAST continues a failed run as its second attempt", "SUCCEEDED", context -> {
                context.createTask("again", "AS SELECT n FROM late");
                TaskRun run = execute(context, "again");
                awaitFinalState(context, run, 1);
                context.run("CREATE TABLE ~.late (n INT)", "EXECUTE TASK ~.again RETRY LAST");
                return awaitFinalState(context, run, 2);
            }),
            question("run-retry-edited", "Can a run be retried after a comment was set?", context -> {
                context.createTask("edited", FAILS);
                awaitFinalState(context, execute(context, "edited"), 1);
                context.run("ALTER TASK ~.edited SET COMMENT = 'x'");
                return context.outcomeOf("EXECUTE TASK ~.edited RETRY LAST");
            }),
            question(
                    "run-join-skipped",
                    "Does a task with two predecessors run when one of them is skipped?",
                    context -> {
                        context.createTask("fork", "AS SELECT 1");
                        createStartedChild(context, "fork_skipped", "AFTER ~.fork WHEN 1 = 2 AS SELECT 1");
                        createStartedChild(context, "fork_join", "AFTER ~.fork, ~.fork_skipped AS SELECT 1");
                        return outcome(context, "fork", 3);
                    }),
            question("run-finalizer-fails", "Does a failed finalizer fail the run?", context -> {
                context.createTask("tidy", "AS SELECT 1");
                createStartedChild(context, "tidy_end", "FINALIZE = ~.tidy " + FAILS);
                return outcome(context, "tidy", 2);
            }),
            required(
                    "run-drain",
                    "A run shows as current after its root is suspended, and can be cancelled",
                    "[true, true]",
                    context -> {
                        context.createTask("slow", ProbeContext.NEVER + " AS CALL SYSTEM$WAIT(120)");
                        context.run("ALTER TASK ~.slow RESUME");
                        TaskRun run = execute(context, "slow");
                        context.run("ALTER TASK ~.slow SUSPEND");
                        boolean current = !new AccountActivity(
                                        context.transport(), run.task().schema().database())
                                .runningGraphs(Set.of(run.task()))
                                .isEmpty();
                        context.send(
                                "SELECT SYSTEM$USER_TASK_CANCEL_ONGOING_EXECUTIONS(%s)",
                                Sql.literal(Sql.name(run.task()).toString()));
                        return List.of(current, awaitFinalState(context, run, 1).isFailure());
                    }),
            question("run-await", "Does this account have EXECUTE TASK ... AWAIT?", context -> {
                context.createTask("awaited", "AS SELECT 1");
                return context.outcomeOf("EXECUTE TASK ~.awaited AWAIT");
            }));

    private RunAssumptions() {}

    private static void createStartedChild(ProbeContext context, String name, String rest) {
        context.createTask(name, rest);
        context.run("ALTER TASK ~.%s RESUME".formatted(name));
    }

    /** Executes a root task, and returns once it has started. */
    static TaskRun execute(ProbeContext context, String root) {
        return await(context, root, "EXECUTE TASK ~." + root);
    }

    /** Sends a statement that starts a run of this root task, and returns once it has started. */
    static TaskRun await(ProbeContext context, String root, String statement) {
        TaskHistory history = new TaskHistory(context.transport());
        Instant since = history.now().minusSeconds(60);
        context.run(statement);
        return context.await(
                "a run in TASK_HISTORY",
                () -> history.ofTask(context.name(root), since).stream()
                        .filter(run -> run.state() != RunState.SCHEDULED)
                        .findFirst());
    }

    static RunState awaitFinalState(ProbeContext context, TaskRun root, int attempt) {
        return context.await(
                        "a run in COMPLETE_TASK_GRAPHS",
                        () -> new TaskHistory(context.transport())
                                .attemptResult(context.observe(ObjectId.task(root.task())), root.group(), attempt))
                .state();
    }

    /**
     * Runs a graph, and returns its final state and each task's. History rows can arrive late, so this waits for up to
     * {@code tasks} of them.
     */
    private static List<Object> outcome(ProbeContext context, String root, int tasks) {
        TaskRun first = execute(context, root);
        RunState ending = awaitFinalState(context, first, 1);
        List<TaskRun> rows = ListingLag.lookUntil(
                context.timer(),
                () -> new TaskHistory(context.transport())
                        .underRoot(
                                context.scratch().schema(),
                                first.rootId(),
                                first.scheduled().minusSeconds(1)),
                seen -> seen.stream().filter(row -> !row.state().isActive()).count() >= tasks);
        return List.of(
                ending,
                SortedCollections.set(rows.stream().map(row -> row.task().name() + " " + row.state())));
    }
}
