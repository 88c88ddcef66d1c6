package dev.dagctl.emulator.statements.task;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.PropertySetting;
import dev.dagctl.emulator.catalog.RoleAccess;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.catalog.TaskDetail;
import dev.dagctl.emulator.catalog.TaskGraphDetail;
import dev.dagctl.emulator.catalog.TaskGraphMembers;
import dev.dagctl.emulator.catalog.TaskLinks;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.scheduler.GraphResumeChecks;
import dev.dagctl.emulator.scheduler.TaskSchedule;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.ddl.ObjectCreation;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs CREATE, ALTER, EXECUTE and DROP of a TASK GRAPH object. Edits only stage; what runs is the committed version. */
public final class TaskGraphStatements {
    private TaskGraphStatements() {}

    public static SqlResult create(StatementRequest request, ObjectCreation creation) {
        SqlCursor cursor = request.cursor();
        if (cursor.at("CLONE")) {
            throw request.unsupported();
        }
        creation.readTags();
        creation.readContacts();
        creation.properties().putAll(TaskGraphSyntax.parseProperties(request, creation.key()));
        if (cursor.accept("TASK_DEFAULTS")) {
            creation.properties().putAll(TaskGraphSyntax.parseDefaults(cursor));
        }
        String condition = cursor.accept("WHEN") ? TaskSyntax.parseCondition(request) : null;
        cursor.expectEnd();
        return request.catalog()
                .atomicallyGet(() -> creation.skipIfExists().orElseGet(() -> {
                    Optional<CatalogEntry> old = creation.objectToAlter();
                    if (old.isPresent()) {
                        CatalogEntry graph = old.get();
                        stage(
                                request,
                                graph,
                                graph.withProperties(creation.properties())
                                        .withDetail(graph.taskGraph().withCondition(condition)));
                        return StatementRequest.success();
                    }
                    TaskGraphRules.checkGraph(request, creation.draft());
                    return creation.install(TaskGraphDetail.create(condition));
                }));
    }

    public static void alter(StatementRequest request, CatalogEntry graph) {
        SqlCursor cursor = request.cursor();
        ObjectCatalog catalog = request.catalog();
        RoleAccess access = request.access();
        if (cursor.accept("COMMIT")) {
            commit(request, access.require(graph, "OPERATE"));
        } else if (cursor.accept("RESUME")) {
            resume(catalog, access.require(graph, "OPERATE"));
        } else if (cursor.accept("SUSPEND")) {
            if (access.require(graph, "OPERATE").status().started()) {
                catalog.put(graph.withStatus(graph.status().suspended(catalog.now(), "USER_SUSPENDED")));
            }
        } else if (cursor.accept("REVERT")) {
            // A guess: OPERATE is not enough.
            revert(catalog, access.require(graph));
        } else {
            CatalogEntry changed = parseChange(request, access.require(graph));
            cursor.expectEnd();
            stage(request, graph, changed);
        }
        // The caller's change is atomic, so a syntax error here undoes the action.
        cursor.expectEnd();
    }

    /**
     * Returns the graph as EXECUTE runs it. Documented: a graph that was never committed is committed now. One that has
     * lost its version is not.
     */
    public static CatalogEntry prepareRun(StatementRequest request, CatalogEntry graph, boolean retry) {
        return request.catalog().atomicallyGet(() -> {
            CatalogEntry committed = !retry && graph.status().version() == null ? commit(request, graph) : graph;
            requireOwnerMayRun(request.catalog(), TaskGraphRules.requireCommitted(committed));
            return committed;
        });
    }

    /** Prepares to drop or replace a graph. Seen in Snowflake's guides: its members remain, all suspended. */
    public static void release(ObjectCatalog catalog, CatalogEntry graph) {
        if (graph.status().started()) {
            throw SqlErrors.withUnknownCode("Task graph %s must be suspended first.", graph.key());
        }
        TaskLinks links = new TaskLinks(catalog, graph.key().parent());
        Stream.concat(
                        TaskGraphMembers.staged(links, graph).stream(),
                        graph.taskGraph().snapshot().stream().flatMap(snapshot -> snapshot.tasks().stream()))
                .flatMap(member -> links.find(member.name()).stream())
                .filter(task -> task.task().started())
                .forEach(task -> catalog.put(task.withDetail(task.task().suspended(catalog.now(), "USER_SUSPENDED"))));
    }

    private static CatalogEntry parseChange(StatementRequest request, CatalogEntry graph) {
        SqlCursor cursor = request.cursor();
        if (cursor.accept("MODIFY", "WHEN")) {
            return graph.withDetail(graph.taskGraph().withCondition(TaskSyntax.parseCondition(request)));
        }
        if (cursor.accept("REMOVE", "WHEN")) {
            return graph.withDetail(graph.taskGraph().withCondition(null));
        }
        if (cursor.accept("UNSET")) {
            return graph.withPropertiesUnset(TaskGraphSyntax.parseUnset(cursor));
        }
        if (cursor.accept("SET", "TASK_DEFAULTS")) {
            return graph.withPropertiesSet(TaskGraphSyntax.parseDefaults(cursor));
        }
        if (!cursor.accept("SET")) {
            throw request.unsupported();
        }
        if (!PropertySetting.isNext(cursor)) {
            throw cursor.unexpected();
        }
        return graph.withPropertiesSet(TaskGraphSyntax.parseProperties(request, graph.key()));
    }

    /** Saves an edit. A guess: the root cannot change while the graph is started. */
    private static void stage(StatementRequest request, CatalogEntry old, CatalogEntry changed) {
        if (old.status().started()
                && !Objects.equals(old.property(TaskGraphMembers.ROOTS), changed.property(TaskGraphMembers.ROOTS))) {
            throw SqlErrors.withUnknownCode("Task graph %s must be suspended before its ROOTS can change.", old.key());
        }
        TaskGraphRules.checkGraph(request, changed);
        request.catalog().put(changed);
    }

    /**
     * Freezes a new version. Guesses: it does so even if nothing is staged; an interval schedule counts anew from here;
     * and a started graph must keep a schedule or a condition.
     */
    private static CatalogEntry commit(StatementRequest request, CatalogEntry graph) {
        Instant now = request.catalog().now();
        TaskGraphDetail.Snapshot snapshot = TaskGraphRules.checkCommit(request, graph);
        TaskDetail.Version last = graph.status().version();
        TaskDetail status =
                graph.status().withVersion(new TaskDetail.Version(last == null ? 1 : last.number() + 1, "", now));
        if (status.started()) {
            requireStartable(graph, snapshot);
            String schedule = graph.property("SCHEDULE", "");
            if (TaskSchedule.interval(schedule.strip()).isPresent()
                    || !schedule.equals(TaskGraphMembers.runSettings(graph).property("SCHEDULE", ""))) {
                status = status.rescheduled(now);
            }
        }
        CatalogEntry committed = graph.withDetail(new TaskGraphDetail(status, snapshot));
        request.catalog().put(committed);
        return committed;
    }

    private static void resume(ObjectCatalog catalog, CatalogEntry graph) {
        TaskGraphDetail.Snapshot snapshot = TaskGraphRules.requireCommitted(graph);
        requireStartable(graph, snapshot);
        requireOwnerMayRun(catalog, snapshot);
        catalog.put(graph.withStatus(graph.status().resumed(catalog.now())));
    }

    /** Documented: everyone's staged edits are undone, and tasks that were added since the commit are only unlinked. */
    private static void revert(ObjectCatalog catalog, CatalogEntry graph) {
        TaskGraphDetail.Snapshot snapshot = TaskGraphRules.requireCommitted(graph);
        TaskLinks links = new TaskLinks(catalog, graph.key().parent());
        Set<String> members = snapshot.tasks().stream().map(CatalogEntry::name).collect(Collectors.toSet());
        for (CatalogEntry committed : snapshot.tasks()) {
            CatalogEntry staged = catalog.get(committed.key());
            TaskDetail task = committed.task();
            if (!TaskGraphListings.sameDefinition(staged, committed)) {
                // A predecessor of a committed member is itself one, so all of them still exist.
                catalog.put(staged.withProperties(committed.properties())
                        .withDetail(staged.task().edited(task.predecessors(), task.condition(), task.body())));
            }
            links.dependents(committed).stream()
                    .filter(child -> !members.contains(child.name()))
                    .forEach(child -> TaskRules.removeLink(catalog, child, committed));
        }
        catalog.put(graph.withProperties(snapshot.properties())
                .withDetail(graph.taskGraph().withCondition(snapshot.condition())));
    }

    /** The error's end was seen in Snowflake's guides. A guess: a condition on the root task alone is not enough. */
    private static void requireStartable(CatalogEntry graph, TaskGraphDetail.Snapshot snapshot) {
        if (!snapshot.properties().containsKey("SCHEDULE") && snapshot.condition() == null) {
            throw SqlErrors.withUnknownCode(
                    "Task graph %s cannot be started: the committed snapshot has no SCHEDULE or WHEN condition.",
                    graph.key());
        }
    }

    /** Checks the root alone. Any other member that lacks a privilege fails when it runs. */
    private static void requireOwnerMayRun(ObjectCatalog catalog, TaskGraphDetail.Snapshot snapshot) {
        GraphResumeChecks.requireOwnerMayRun(
                catalog, TaskGraphMembers.effective(snapshot).get(0));
    }
}
