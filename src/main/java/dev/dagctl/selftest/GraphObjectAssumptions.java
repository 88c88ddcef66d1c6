package dev.dagctl.selftest;

import static dev.dagctl.selftest.Assumption.question;
import static dev.dagctl.selftest.Assumption.required;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.inspect.AccountActivity;
import dev.dagctl.account.inspect.GraphObjectInspector;
import dev.dagctl.account.inspect.ObjectInspector;
import dev.dagctl.common.DagctlException;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.model.state.GraphObject;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.sql.Sql;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Assumptions about TASK GRAPH objects. They stay unchecked on an account that does not have them. */
final class GraphObjectAssumptions {
    static final List<Assumption> ALL = List.of(
            required(
                    "graph-read-back",
                    "A graph object, named like its root, reads back with its finalizer, settings and retry count",
                    "[true, true, 2, true]",
                    context -> {
                        start(context, "listed_graph", "TASK_AUTO_RETRY_ATTEMPTS = 2");
                        ObservedObject root = task(context, "listed_graph");
                        return List.of(
                                root.started()
                                        && root.spec().text(TaskKind.SCHEDULE).isPresent(),
                                task(context, "listed_graph_end")
                                        .spec()
                                        .edges()
                                        .equals(TaskEdges.finalizing(root.id().name())),
                                root.spec().text("retries").orElse("unset"),
                                graph(context, "listed_graph")
                                                .committed()
                                                .members()
                                                .size()
                                        == 3);
                    }),
            required(
                    "graph-stage",
                    "An edit of a started graph's task is listed as staged, and a commit makes it the next version",
                    "[SELECT 2, [STAGED_CHILD], 2, false]",
                    context -> {
                        start(context, "staged", "");
                        context.run("CREATE OR ALTER TASK ~.staged_child WAREHOUSE = ~WH AFTER ~.staged AS SELECT 2");
                        ObservedObject root = task(context, "staged");
                        Set<ObjectId> edits = new GraphObjectInspector(context.transport())
                                .withStagedEdits(
                                        root,
                                        new ObjectInspector(context.transport()).listWithSiblings(List.of(root.id())))
                                .graphObject()
                                .orElseThrow()
                                .stagedEdits();
                        String body = context.property(Kinds.TASK, "staged_child", TaskKind.BODY);
                        context.run("ALTER TASK GRAPH ~.staged COMMIT");
                        GraphObject after = graph(context, "staged");
                        return List.of(
                                body,
                                edits.stream().map(id -> id.name().name()).toList(),
                                after.committed().number(),
                                after.pending());
                    }),
            required(
                    "graph-revert",
                    "REVERT restores a task's parameters and edges, and detaches a new task",
                    "[unset, false, true]",
                    context -> {
                        start(context, "reverted", "");
                        context.run(
                                "ALTER TASK ~.reverted_child SET USER_TASK_TIMEOUT_MS = 60000",
                                "ALTER TASK ~.reverted_child REMOVE AFTER ~.reverted");
                        context.createTask("reverted_new", "AFTER ~.reverted AS SELECT 1");
                        context.run("ALTER TASK GRAPH ~.reverted REVERT");
                        return List.of(
                                context.property(Kinds.TASK, "reverted_child", "timeout"),
                                task(context, "reverted_child").spec().edges().isRoot(),
                                task(context, "reverted_new").spec().edges().isRoot());
                    }),
            required(
                    "graph-remove",
                    "A child and a finalizer can be dropped from a started graph after the commit that removes them",
                    "[true, 1]",
                    context -> {
                        start(context, "shrunk", "");
                        context.run(
                                "ALTER TASK ~.shrunk_child REMOVE AFTER ~.shrunk",
                                "CREATE OR ALTER TASK GRAPH ~.shrunk ROOTS = (~.shrunk) " + ProbeContext.NEVER,
                                "ALTER TASK GRAPH ~.shrunk COMMIT",
                                "DROP TASK ~.shrunk_child",
                                "DROP TASK ~.shrunk_end");
                        return List.of(
                                task(context, "shrunk").started(),
                                graph(context, "shrunk").committed().members().size());
                    }),
            required(
                    "graph-new-root",
                    "A suspended graph can get another root, and the old one can follow it",
                    true,
                    context -> {
                        start(context, "rerooted", "");
                        context.createTask("rerooted_top", "AS SELECT 1");
                        context.run(
                                "ALTER TASK GRAPH ~.rerooted SUSPEND",
                                "CREATE OR ALTER TASK GRAPH ~.rerooted ROOTS = (~.rerooted_top) " + ProbeContext.NEVER,
                                "CREATE OR ALTER TASK ~.rerooted WAREHOUSE = ~WH AFTER ~.rerooted_top AS SELECT 1",
                                "ALTER TASK GRAPH ~.rerooted COMMIT");
                        return graph(context, "rerooted_top")
                                .committed()
                                .members()
                                .containsKey(ObjectId.task(context.name("rerooted")));
                    }),
            required("graph-grants", "A privilege can be granted on a graph object, and is listed", true, context -> {
                start(context, "shared_graph", "");
                context.run("GRANT MONITOR ON TASK GRAPH ~.shared_graph TO ROLE PUBLIC");
                return context.isGranted(Kinds.TASK, "shared_graph");
            }),
            required(
                    "graph-drain",
                    "A graph object's run shows with its version after a commit, and can be cancelled",
                    "[true, true, true]",
                    context -> {
                        start(context, "waiting", "");
                        context.run(
                                "ALTER TASK ~.waiting MODIFY AS CALL SYSTEM$WAIT(120)",
                                "ALTER TASK GRAPH ~.waiting COMMIT");
                        RunAssumptions.await(context, "waiting", "EXECUTE TASK GRAPH ~.waiting");
                        context.run(
                                "ALTER TASK ~.waiting MODIFY AS SELECT 1",
                                "ALTER TASK GRAPH ~.waiting COMMIT",
                                "ALTER TASK GRAPH ~.waiting SUSPEND");
                        GraphObject graph = graph(context, "waiting");
                        AccountActivity activity = new AccountActivity(
                                context.transport(), context.scratch().schema().database());
                        List<Boolean> before =
                                List.of(activity.isRunning(graph), activity.isRunningEarlierVersion(graph));
                        context.send(
                                "SELECT SYSTEM$USER_TASK_CANCEL_ONGOING_EXECUTIONS(%s)",
                                Sql.literal(Sql.name(context.name("waiting")).toString()));
                        return List.of(
                                before.get(0),
                                before.get(1),
                                context.await(
                                        "the cancelled run to end",
                                        () -> Optional.of(!activity.isRunning(graph))
                                                .filter(ended -> ended)));
                    }),
            question("graph-root-started", "Can a started graph object get another root?", context -> {
                start(context, "live_root", "");
                context.createTask("live_root_top", "AS SELECT 1");
                return context.outcomeOf("ALTER TASK GRAPH ~.live_root SET ROOTS = (~.live_root_top)");
            }),
            question(
                    "graph-lost-version",
                    "Does dropping a member of a suspended graph object discard its version?",
                    context -> {
                        start(context, "lost", "");
                        context.run("ALTER TASK GRAPH ~.lost SUSPEND");
                        return List.of(
                                context.outcomeOf("DROP TASK ~.lost_child"),
                                !graph(context, "lost").isCommitted());
                    }),
            question(
                    "graph-staged-settings",
                    "Which schedule does SHOW report for a graph object once a new one of 7 days is staged?",
                    context -> {
                        start(context, "rescheduled", "");
                        context.run("ALTER TASK GRAPH ~.rescheduled SET SCHEDULE = '10080 MINUTES'");
                        return context.property(Kinds.TASK, "rescheduled", TaskKind.SCHEDULE);
                    }));

    private GraphObjectAssumptions() {}

    static void requireFeature(ProbeContext context) {
        try {
            context.send("SHOW TASK GRAPHS IN SCHEMA ~");
        } catch (SqlErrorException error) {
            throw new NotCheckedException("this account has no TASK GRAPH objects, which are in preview: SHOW was "
                    + ProbeContext.describe(error));
        }
    }

    /** Starts an object whose root has the same name, with the child NAME_child and the finalizer NAME_end. */
    private static void start(ProbeContext context, String name, String settings) {
        requireFeature(context);
        context.createTask(name, "AS SELECT 1");
        context.createTask(name + "_child", "AFTER ~.%s AS SELECT 1".formatted(name));
        context.createTask(name + "_end", "AS SELECT 1");
        context.run(
                "CREATE OR ALTER TASK GRAPH ~.%1$s ROOTS = (~.%1$s) FINALIZER = ~.%1$s_end %2$s %3$s"
                        .formatted(name, ProbeContext.NEVER, settings),
                "ALTER TASK GRAPH ~.%s COMMIT".formatted(name),
                "ALTER TASK GRAPH ~.%s RESUME".formatted(name));
    }

    private static ObservedObject task(ProbeContext context, String name) {
        return context.observe(Kinds.TASK, name);
    }

    private static GraphObject graph(ProbeContext context, String root) {
        return task(context, root)
                .graphObject()
                .orElseThrow(() -> new DagctlException("SHOW TASKS does not name the task's graph object"));
    }
}
