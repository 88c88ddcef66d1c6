package dev.dagctl.selftest;

import static dev.dagctl.selftest.Assumption.required;

import dev.dagctl.account.inspect.TaskHistory;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.notify.NotifyScript;
import dev.dagctl.kinds.notify.NotifySettings;
import dev.dagctl.model.pipeline.Node;
import dev.dagctl.model.run.TaskRun;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.name.Identifier;
import java.util.List;
import java.util.TreeMap;

/** Assumptions behind {@code notify}. The probes run its script with an INSERT in place of the call that sends. */
final class NotifyAssumptions {
    static final List<Assumption> ALL = List.of(
            required(
                    "notify-outcomes",
                    "A finalizer finds the failed task, its cause and its own attempt, and a run of a replaced root finds the one before",
                    "[failed, true, true, recovered]",
                    context -> {
                        // The error quotes this text, which has the preamble of a failed refresh on its second line.
                        createGraph(
                                context,
                                "alarm",
                                "SELECT TO_NUMBER('a' || CHR(10) || 'Target table failed to refresh: cause' || n) FROM source",
                                Node.NO_WORK);
                        awaitFinalizer(context, "alarm", 2);
                        String failed = outcomes(context, "alarm");
                        String named = context.queryValue("SELECT MAX(message) FROM ~.alarm_log");
                        context.run("DROP TASK ~.alarm_end", "DROP TASK ~.alarm", "DROP TABLE ~.alarm_log");
                        createGraph(context, "alarm", "SELECT 1", Node.NO_WORK);
                        awaitFinalizer(context, "alarm", 1);
                        return List.of(
                                failed,
                                named.contains("Failed node: alarm"),
                                named.contains("Error: cause"),
                                outcomes(context, "alarm"));
                    }),
            required(
                    "notify-own-failure",
                    "A finalizer's own error is raised again after the report, and makes Snowflake retry the run",
                    "[FAILED, true, failed]",
                    context -> {
                        createGraph(context, "rethrow", "SELECT 1", new UserSql("SELECT n / 0 FROM source"));
                        TaskRun last = awaitFinalizer(context, "rethrow", 2);
                        return List.of(
                                last.state(), last.error().contains("Division by zero"), outcomes(context, "rethrow"));
                    }));

    private NotifyAssumptions() {}

    private static void createGraph(ProbeContext context, String root, String body, UserSql ownSql) {
        context.run("CREATE TABLE ~.%s_log (outcome VARCHAR, message VARCHAR)".formatted(root));
        context.createTask(root, "TASK_AUTO_RETRY_ATTEMPTS = 1 AS " + body);
        NotifySettings settings = new NotifySettings(
                new Identifier("UNUSED"),
                List.of(),
                SortedCollections.set(List.of(NotifySettings.Event.values())),
                1,
                new NotifySettings.Origin("probe", "", root, context.name(root + "_end")),
                new TreeMap<>());
        Sql log = Sql.of("INSERT INTO %s SELECT :run_outcome, :run_message", Sql.name(context.name(root + "_log")));
        context.send(
                "CREATE TASK %s WAREHOUSE = %s FINALIZE = %s AS %s",
                Sql.name(context.name(root + "_end")),
                Sql.name(context.scratch().warehouse()),
                Sql.name(context.name(root)),
                NotifyScript.withoutSending(settings, ownSql, log));
        context.run("ALTER TASK ~.%s_end RESUME".formatted(root));
    }

    /** Runs the graph, and returns the finalizer's run in the given attempt once it has ended. */
    private static TaskRun awaitFinalizer(ProbeContext context, String root, int attempt) {
        TaskHistory history = new TaskHistory(context.transport());
        String rootId = context.state(root).id();
        context.run("EXECUTE TASK ~." + root);
        return context.await(
                "attempt %s of a finalizer".formatted(attempt),
                () -> history.ofTask(context.name(root + "_end"), history.now().minusSeconds(3600)).stream()
                        .filter(run -> run.rootId().equals(rootId)
                                && run.attempt() == attempt
                                && !run.state().isActive())
                        .findFirst());
    }

    private static String outcomes(ProbeContext context, String root) {
        return context.queryValue("SELECT LISTAGG(outcome, ' and ') FROM ~.%s_log".formatted(root));
    }
}
