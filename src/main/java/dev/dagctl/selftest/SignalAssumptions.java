package dev.dagctl.selftest;

import static dev.dagctl.selftest.Assumption.required;

import dev.dagctl.account.inspect.TaskHistory;
import dev.dagctl.kinds.SignalTasks;
import dev.dagctl.kinds.property.ValueFormats;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.model.pipeline.GraphSignal;
import dev.dagctl.model.run.RunState;
import dev.dagctl.model.run.TaskRun;
import dev.dagctl.sql.Sql;
import java.util.List;
import java.util.Optional;

/** Assumptions about the tasks that start one graph after another, checked with the SQL that dagctl deploys. */
final class SignalAssumptions {
    static final List<Assumption> ALL = List.of(
            required(
                    "signal-sent",
                    "A finalizer sees its run's outcome and config, and signals only after a success that is no backfill",
                    "[true, false, false]",
                    context -> List.of(
                            isSentBy(context, "sent", "SELECT 1", "{}"),
                            isSentBy(context, "failed", "SELECT n / 0 FROM source", "{}"),
                            isSentBy(
                                    context,
                                    "filled",
                                    "SELECT 1",
                                    "{\"%s\": true}".formatted(SignalTasks.BACKFILL_KEY)))),
            required(
                    "signal-consumed",
                    "A manual run tests the root's condition, and a temporary table consumes only the signal that it reads",
                    "[SKIPPED, false, true]",
                    SignalAssumptions::consume));

    private SignalAssumptions() {}

    private static boolean isSentBy(ProbeContext context, String graph, String body, String config) {
        GraphSignal signal = create(context, new GraphSignal(context.scratch().schema(), "probe", graph));
        String root = "signal_" + graph;
        PropertyValue finalizer =
                SignalTasks.finalizerBody(context.name(root + "_end"), Optional.of("SELECT 1"), List.of(signal));
        context.createTask(root, "CONFIG = '%s' AS %s".formatted(config, body));
        context.createTask(root + "_end", "FINALIZE = ~.%s AS SELECT 1".formatted(root));
        setBody(context, root + "_end", finalizer);
        context.run("ALTER TASK ~.%s_end RESUME".formatted(root));
        RunAssumptions.awaitFinalState(context, RunAssumptions.execute(context, root), 1);
        return isWaiting(context, signal);
    }

    private static List<Object> consume(ProbeContext context) {
        GraphSignal manual =
                create(context, GraphSignal.manual(context.scratch().schema(), "waiter"));
        GraphSignal upstream = create(context, new GraphSignal(context.scratch().schema(), "waiter", "first"));
        for (String root : List.of("signal_idle", "signal_root")) {
            context.createTask(root, "AS SELECT 1");
            setBody(context, root, SignalTasks.rootBody(List.of(upstream)));
            context.send(
                    "ALTER TASK %s MODIFY WHEN %s",
                    Sql.name(context.name(root)),
                    ValueFormats.SQL.toSql(SignalTasks.condition(List.of(upstream), Optional.empty())));
        }
        TaskRun idle = RunAssumptions.execute(context, "signal_idle");
        RunState withoutSignal = context.await(
                "a run's end in TASK_HISTORY",
                () -> new TaskHistory(context.transport())
                        .ofTask(idle.task(), idle.scheduled().minusSeconds(1)).stream()
                                .map(TaskRun::state)
                                .filter(state -> !state.isActive())
                                .findFirst());
        for (GraphSignal signal : List.of(manual, upstream)) {
            context.send("%s", SignalTasks.send(signal, Sql.literal("probe")));
        }
        RunAssumptions.awaitFinalState(context, RunAssumptions.execute(context, "signal_root"), 1);
        return List.of(withoutSignal, isWaiting(context, manual), isWaiting(context, upstream));
    }

    private static GraphSignal create(ProbeContext context, GraphSignal signal) {
        context.send("CREATE TABLE %s (" + SignalTasks.COLUMNS + ")", Sql.name(signal.table()));
        context.send("CREATE STREAM %s ON TABLE %s", Sql.name(signal.stream()), Sql.name(signal.table()));
        return signal;
    }

    private static void setBody(ProbeContext context, String task, PropertyValue body) {
        context.send("ALTER TASK %s MODIFY AS %s", Sql.name(context.name(task)), ValueFormats.SQL.toSql(body));
    }

    private static boolean isWaiting(ProbeContext context, GraphSignal signal) {
        return context.send("SELECT %s AS waiting", SignalTasks.isWaiting(signal))
                .rows()
                .get(0)
                .text("waiting")
                .equalsIgnoreCase("true");
    }
}
