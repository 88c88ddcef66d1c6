package dev.dagctl.emulator.statements.task;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.catalog.TaskGraphDetail;
import dev.dagctl.emulator.catalog.TaskGraphMembers;
import dev.dagctl.emulator.catalog.TaskLinks;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.scheduler.GraphResumeChecks;
import dev.dagctl.emulator.statements.core.StatementRequest;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Validates TASK GRAPH objects, and the DDL on their members. Error texts are guesses unless a comment says otherwise. */
public final class TaskGraphRules {
    private TaskGraphRules() {}

    /** Checks a staged version of a graph that is not yet in the catalog. */
    static void checkGraph(StatementRequest request, CatalogEntry graph) {
        TaskLinks links = new TaskLinks(request.catalog(), graph.key().parent());
        TaskRules.checkSchedule(request, graph);
        TaskRules.checkIntegrations(request, graph);
        TaskRules.checkWarehouse(request, graph.property(TaskGraphMembers.DEFAULT_PREFIX + "WAREHOUSE"));
        TaskRules.checkUser(
                request.catalog(),
                graph.owner(),
                graph.property(TaskGraphMembers.DEFAULT_PREFIX + TaskRules.EXECUTE_AS_USER));
        String root = graph.property(TaskGraphMembers.ROOTS);
        String finalizer = graph.property(TaskGraphMembers.FINALIZER);
        if (root != null) {
            requireStandalone(request.catalog(), links, graph, root, "root");
        }
        if (finalizer != null) {
            CatalogEntry task = requireStandalone(request.catalog(), links, graph, finalizer, "finalizer");
            if (finalizer.equals(root) || !links.dependents(task).isEmpty()) {
                throw SqlErrors.withUnknownCode("Finalizer task %s cannot be the root or have children.", task.key());
            }
        }
        for (CatalogEntry member : TaskGraphMembers.staged(links, graph)) {
            requireNoGraphSettings(member, graph);
        }
    }

    /** Checks a graph for COMMIT, and returns what it would freeze. A guess: it makes all checks that RESUME of a root makes. */
    static TaskGraphDetail.Snapshot checkCommit(StatementRequest request, CatalogEntry graph) {
        ObjectCatalog catalog = request.catalog();
        TaskLinks links = new TaskLinks(catalog, graph.key().parent());
        String root = graph.property(TaskGraphMembers.ROOTS);
        if (root == null) {
            throw SqlErrors.withUnknownCode("Task graph %s has no root task. Set ROOTS first.", graph.key());
        }
        requireStandalone(catalog, links, graph, root, "root");
        String finalizer = graph.property(TaskGraphMembers.FINALIZER);
        if (finalizer != null
                && !links.dependents(requireStandalone(catalog, links, graph, finalizer, "finalizer"))
                        .isEmpty()) {
            throw SqlErrors.withUnknownCode("Task %s cannot have children as a finalizer task.", finalizer);
        }
        List<CatalogEntry> members = TaskGraphMembers.staged(links, graph);
        if (members.size() > TaskRules.MAX_GRAPH_SIZE) {
            throw SqlErrors.withUnknownCode("A task graph cannot have more than %d tasks.", TaskRules.MAX_GRAPH_SIZE);
        }
        TaskGraphDetail.Snapshot snapshot = new TaskGraphDetail.Snapshot(
                request.session().user(), graph.properties(), graph.status().condition(), members);
        List<CatalogEntry> tasks = TaskGraphMembers.runnable(snapshot);
        CatalogEntry first = tasks.get(0);
        GraphResumeChecks.checkShape(
                links,
                graph.hasProperty("SCHEDULE")
                        ? first.withPropertiesSet(Map.of("SCHEDULE", graph.property("SCHEDULE", "")))
                        : first);
        for (CatalogEntry task : tasks) {
            TaskGraphMembers.committedGraphOf(catalog, task.key()).ifPresent(other -> requireSame(task, graph, other));
            TaskRules.checkCombination(task);
        }
        return snapshot;
    }

    /** Checks a version of a task that is not yet in the catalog, in case it belongs to a graph object. */
    static void checkMember(ObjectCatalog catalog, CatalogEntry task) {
        TaskGraphMembers.graphOf(catalog, task).ifPresent(graph -> requireNoGraphSettings(task, graph));
    }

    /**
     * Prepares to drop or replace a task. Seen in Snowflake's guides, against the documentation: this is refused for a
     * committed member only while the graph is started. Otherwise it discards the committed version, without a word.
     */
    static void releaseMember(ObjectCatalog catalog, CatalogEntry task) {
        TaskGraphMembers.committedGraphOf(catalog, task.key()).ifPresent(graph -> {
            if (graph.status().started()) {
                throw SqlErrors.withUnknownCode(
                        "Task %s is part of the committed version of task graph %s. Suspend the task graph first.",
                        task.key(), graph.key());
            }
            catalog.put(graph.withDetail(new TaskGraphDetail(graph.status(), null)));
        });
    }

    /** Throws if the task is a committed member, which can neither be suspended nor, as a guess, change its owner. */
    public static void requireUncommitted(ObjectCatalog catalog, CatalogEntry task) {
        TaskGraphMembers.committedGraphOf(catalog, task.key()).ifPresent(graph -> {
            throw GraphResumeChecks.controlledByGraph(task, graph);
        });
    }

    static TaskGraphDetail.Snapshot requireCommitted(CatalogEntry graph) {
        return graph.taskGraph()
                .snapshot()
                .orElseThrow(() -> SqlErrors.withUnknownCode(
                        "Task graph %s has no committed version. Run ALTER TASK GRAPH ... COMMIT first.", graph.key()));
    }

    /** The fragments of this error were seen in Snowflake's guides. */
    static SqlError invalidMember(String role, ObjectKey task) {
        return SqlErrors.withUnknownCode(
                "Invalid %s task %s was specified. The task must exist in the same schema as the task graph.",
                role, task);
    }

    /** Returns the root or the finalizer, which must be suspended, have no predecessor, and be in no other graph. */
    private static CatalogEntry requireStandalone(
            ObjectCatalog catalog, TaskLinks links, CatalogEntry graph, String name, String role) {
        CatalogEntry task = links.find(name)
                .orElseThrow(() -> invalidMember(role, graph.key().parent().child(CatalogKind.TASK, name)));
        if (!task.owner().equals(graph.owner())) {
            throw SqlErrors.withUnknownCode(
                    "Task %s and task graph %s do not share the same owner role.", name, graph.name());
        }
        if (!TaskLinks.isRoot(task)) {
            throw SqlErrors.withUnknownCode("The %s task %s cannot have AFTER or FINALIZE.", role, task.key());
        }
        if (task.task().started()) {
            throw SqlErrors.withUnknownCode("Task %s must be suspended before it joins a task graph.", task.key());
        }
        TaskGraphMembers.graphOf(catalog, task).ifPresent(other -> requireSame(task, graph, other));
        return task;
    }

    private static void requireSame(CatalogEntry task, CatalogEntry graph, CatalogEntry other) {
        if (!other.key().equals(graph.key())) {
            throw SqlErrors.withUnknownCode("Task %s already belongs to task graph %s.", task.key(), other.key());
        }
    }

    private static void requireNoGraphSettings(CatalogEntry task, CatalogEntry graph) {
        Stream.concat(TaskGraphSyntax.GRAPH_SETTINGS.stream(), Stream.of("FINALIZE"))
                .filter(task::hasProperty)
                .findFirst()
                .ifPresent(name -> {
                    throw SqlErrors.withUnknownCode(
                            "Task %s cannot have %s as a member of task graph %s.", task.key(), name, graph.key());
                });
    }
}
