package dev.dagctl.emulator.statements.task;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.ParameterDefinition;
import dev.dagctl.emulator.catalog.RoleAccess;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.catalog.TaskLinks;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.scheduler.TaskSchedule;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.external.ExternalObjects;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Validates task DDL. Unless a comment says otherwise, rules and error texts come from third-party recordings. */
public final class TaskRules {
    private static final int MAX_NEIGHBORS = 100;
    static final int MAX_GRAPH_SIZE = 1_000;
    /** The size parameters, in the ascending order that their values must have. */
    private static final List<String> SIZES = List.of(
            "SERVERLESS_TASK_MIN_STATEMENT_SIZE",
            "USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE",
            "SERVERLESS_TASK_MAX_STATEMENT_SIZE");

    static final String EXECUTE_AS_USER = "EXECUTE AS USER";

    private TaskRules() {}

    /** Checks and saves a change to a task. */
    public static void saveChange(StatementRequest request, CatalogEntry old, CatalogEntry changed) {
        ObjectCatalog catalog = request.catalog();
        TaskLinks links = new TaskLinks(catalog, old.key().parent());
        check(request, links, changed);
        requireSuspendedRoot(catalog, old);
        links.prerequisites(changed).forEach(upstream -> requireSuspendedRoot(catalog, upstream));
        catalog.put(suspendedIfOrphaned(old, changed.withDetail(changed.task().withNextRevision()), catalog.now()));
    }

    /**
     * Throws if the task's root is started. The documentation is unclear about a started task without children, so that
     * is rejected too.
     */
    public static void requireSuspendedRoot(ObjectCatalog catalog, CatalogEntry member) {
        TaskLinks.startedRootOf(catalog, member.key()).ifPresent(root -> {
            throw new SqlError(
                    91421,
                    "22000",
                    "Unable to update graph with root task " + root + " since that root task is not suspended.");
        });
    }

    /** Prepares to drop or replace a task. A started root may be replaced, and may be dropped if no task depends on it. */
    public static void prepareRemoval(ObjectCatalog catalog, TaskLinks links, CatalogEntry task, boolean replacing) {
        TaskGraphRules.releaseMember(catalog, task);
        if (!TaskLinks.isRoot(task) || (!replacing && !links.dependents(task).isEmpty())) {
            requireSuspendedRoot(catalog, task);
        }
    }

    /** Silently removes a task from its children's AFTER and its finalizer's FINALIZE. */
    public static void removeLinksTo(ObjectCatalog catalog, TaskLinks links, CatalogEntry task) {
        links.dependents(task).forEach(dependent -> removeLink(catalog, dependent, task));
    }

    static void removeLink(ObjectCatalog catalog, CatalogEntry dependent, CatalogEntry task) {
        List<String> after = dependent.task().predecessors().stream()
                .filter(name -> !name.equals(task.name()))
                .toList();
        CatalogEntry cut = dependent
                .withPropertiesUnset(List.of("FINALIZE"))
                .withDetail(dependent.task().withPredecessors(after));
        catalog.put(suspendedIfOrphaned(dependent, cut, catalog.now()));
    }

    /** Checks a version of a task that is not yet in the catalog. */
    static void check(StatementRequest request, TaskLinks links, CatalogEntry task) {
        TaskGraphRules.checkMember(request.catalog(), task);
        checkParents(request, links, task);
        checkFinalizer(request, links, task);
        checkCombination(task);
        checkLimits(request.catalog(), links, task);
        checkResources(request, task);
        checkSchedule(request, task);
        List<Integer> sizes = SIZES.stream()
                .filter(task::hasProperty)
                .map(name -> ParameterDefinition.WAREHOUSE_SIZES.indexOf(
                        ParameterDefinition.normalizeSize(task.property(name, ""))))
                .toList();
        if (!sizes.equals(sizes.stream().sorted().toList())) {
            // Documented; the error text is an assumption.
            throw SqlErrors.withUnknownCode(
                    "The sizes of task %s must satisfy minimum <= initial <= maximum.", task.name());
        }
        if ("false".equals(task.property("AUTOCOMMIT")) || task.hasProperty("SEARCH_PATH")) {
            throw SqlErrors.withUnknownCode(
                    "The parameter %s is not supported with Tasks. Remove the parameter and try again.",
                    task.hasProperty("SEARCH_PATH") ? "SEARCH_PATH" : "AUTOCOMMIT = false");
        }
    }

    static void checkSchedule(StatementRequest request, CatalogEntry task) {
        String schedule = task.property("SCHEDULE");
        Instant now = request.catalog().now();
        if (schedule != null && TaskSchedule.parse(schedule).next(now, now).isEmpty()) {
            throw SqlErrors.withUnknownCode(
                    "No valid time could be found under the schedule and/or interval specified");
        }
    }

    /** Checks the settings that only a root, or only a serverless task, may have. */
    static void checkCombination(CatalogEntry task) {
        if (task.hasProperty("WAREHOUSE") && task.hasProperty("TARGET_COMPLETION_INTERVAL")) {
            throw taskError(
                    91857,
                    "TARGET_COMPLETION_INTERVAL is only allowed for serverless Tasks. %s is not a serverless task.",
                    task.key());
        }
        for (String size : SIZES) {
            if (task.hasProperty("WAREHOUSE") && task.hasProperty(size)) {
                throw SqlErrors.withUnknownCode("Cannot set %s on a non-serverless task.", size);
            }
        }
        if (TaskLinks.isRoot(task)) {
            return;
        }
        if (task.hasProperty("SCHEDULE")) {
            throw task.hasProperty("FINALIZE")
                    ? taskError(91470, "Task %s cannot have a schedule and be a finalizer task.", task.name())
                    : taskError(91400, "Task %s cannot have both a schedule and a predecessor.", task.name());
        }
        for (String parameter : List.of("TASK_AUTO_RETRY_ATTEMPTS", "SUSPEND_TASK_AFTER_NUM_FAILURES")) {
            if (task.hasProperty(parameter)) {
                throw new SqlError(
                        91449,
                        "55000",
                        "Cannot set parameter " + parameter + " on non-root task " + task.name()
                                + ". Non-root tasks use the "
                                + "parameter setting from their root task. Please set this on the root task for this task instead.");
            }
        }
        if (task.hasProperty("CONFIG")) {
            throw SqlErrors.withUnknownCode("Task %s cannot both be a non-root task and have a config.", task.key());
        }
        // The documentation is unclear about the integrations, so they are rejected too.
        for (String property : List.of("OVERLAP_POLICY", "ERROR_INTEGRATION", "SUCCESS_INTEGRATION")) {
            if (task.hasProperty(property)) {
                throw SqlErrors.withUnknownCode(
                        "Cannot set %s on non-root task %s.",
                        property.toLowerCase(Locale.ROOT).replace('_', ' '), task.key());
            }
        }
    }

    /** Documented: a child that loses its last parent, or a finalizer its root, becomes a suspended root. */
    private static CatalogEntry suspendedIfOrphaned(CatalogEntry old, CatalogEntry changed, Instant now) {
        if (TaskLinks.isRoot(old) || !TaskLinks.isRoot(changed)) {
            return changed;
        }
        return changed.withDetail(changed.task()
                .suspended(now, old.hasProperty("FINALIZE") ? "FINALIZER_BECAME_ROOT" : "CHILD_BECAME_ROOT"));
    }

    private static void checkParents(StatementRequest request, TaskLinks links, CatalogEntry task) {
        for (String name : task.task().predecessors()) {
            if (name.equals(task.name())) {
                throw new SqlError(91402, "22000", "Task " + name + " cannot use itself as its predecessor.");
            }
            CatalogEntry parent = links.find(name)
                    .filter(request.access()::canSee)
                    .orElseThrow(() -> taskError(
                            91085,
                            "Invalid predecessor %s was specified.",
                            task.key().sibling(name)));
            if (task.hasProperty("FINALIZE")) {
                throw taskError(91468, "Task %s cannot have predecessors as a finalizer task.", task.key());
            }
            if (parent.hasProperty("FINALIZE")) {
                throw SqlErrors.withUnknownCode("Task %s cannot have children as a finalizer task.", parent.key());
            }
        }
        if (!TaskLinks.isRoot(task) && links.finalizer(task).isPresent()) {
            throw new SqlError(
                    91856,
                    "55000",
                    "This task has a finalizer and cannot be made a child task. Please remove the finalizer before adding a predecessor.");
        }
    }

    private static void checkFinalizer(StatementRequest request, TaskLinks links, CatalogEntry task) {
        String name = task.property("FINALIZE");
        if (name == null) {
            return;
        }
        if (name.equals(task.name())) {
            throw SqlErrors.withUnknownCode("Task %s cannot finalize itself.", name);
        }
        CatalogEntry root = links.find(name)
                .filter(request.access()::canSee)
                .orElseThrow(() -> taskError(
                        91471,
                        "Invalid finalized root task %s was specified.",
                        task.key().sibling(name)));
        if (!TaskLinks.isRoot(root)) {
            throw taskError(91497, "Task %s cannot finalize a non-root task %s.", task.key(), root.key());
        }
        if (links.finalizer(root)
                .filter(other -> !other.name().equals(task.name()))
                .isPresent()) {
            throw taskError(91472, "Finalize target %s already have finalizer.", name);
        }
        if (!links.children(task).isEmpty()) {
            throw SqlErrors.withUnknownCode("Task %s cannot have children as a finalizer task.", task.key());
        }
    }

    /**
     * The limits are documented. It is unclear when they are checked and whether the finalizer counts, so DDL checks
     * them and it does.
     */
    private static void checkLimits(ObjectCatalog catalog, TaskLinks links, CatalogEntry task) {
        if (task.task().predecessors().size() > MAX_NEIGHBORS) {
            throw SqlErrors.withUnknownCode(
                    "Task %s cannot have more than %d predecessors.", task.name(), MAX_NEIGHBORS);
        }
        for (CatalogEntry upstream : links.prerequisites(task)) {
            if (!upstream.owner().equals(task.owner())) {
                throw SqlErrors.withUnknownCode(
                        "Tasks %s and %s do not share the same owner role.", task.name(), upstream.name());
            }
            long siblings = links.children(upstream).stream()
                    .filter(child -> !child.name().equals(task.name()))
                    .count();
            if (siblings >= MAX_NEIGHBORS && !task.hasProperty("FINALIZE")) {
                throw SqlErrors.withUnknownCode(
                        "Task %s cannot have more than %d child tasks.", upstream.name(), MAX_NEIGHBORS);
            }
        }
        if (TaskLinks.exceedsGraphSize(catalog, task, MAX_GRAPH_SIZE)) {
            throw SqlErrors.withUnknownCode("A task graph cannot have more than %d tasks.", MAX_GRAPH_SIZE);
        }
    }

    /**
     * Documented: checks access to the warehouse or serverless compute, the integrations and the user that the task
     * runs with.
     */
    private static void checkResources(StatementRequest request, CatalogEntry task) {
        checkWarehouse(request, task.property("WAREHOUSE"));
        // Seen in Snowflake's guides: this holds even if a graph object's TASK_DEFAULTS will supply a warehouse.
        if (!task.hasProperty("WAREHOUSE") && !request.access().hasOnAccount("EXECUTE MANAGED TASK")) {
            throw new SqlError(
                    91089,
                    "23001",
                    "WAREHOUSE not specified and missing serverless task privilege to create task " + task.name()
                            + ". EXECUTE MANAGED TASK privilege must be granted to owner role");
        }
        checkIntegrations(request, task);
        checkUser(request.catalog(), task.owner(), task.property(EXECUTE_AS_USER));
    }

    static void checkWarehouse(StatementRequest request, @Nullable String warehouse) {
        if (warehouse != null && !request.access().mayUseWarehouse(warehouse)) {
            throw SqlErrors.withUnknownCode("Nonexistent warehouse %s was specified.", warehouse);
        }
    }

    static void checkIntegrations(StatementRequest request, CatalogEntry entry) {
        Stream.of("ERROR_INTEGRATION", "SUCCESS_INTEGRATION")
                .filter(entry::hasProperty)
                .forEach(property ->
                        ExternalObjects.requireIntegration(request, entry.property(property, ""), "NOTIFICATION"));
    }

    static void checkUser(ObjectCatalog catalog, String owner, @Nullable String user) {
        if (user != null) {
            RoleAccess.ofRole(catalog, owner).require(catalog.get(ObjectKey.of(CatalogKind.USER, user)), "IMPERSONATE");
            if (!RoleAccess.ofUser(catalog, user).includesRole(owner)) {
                throw SqlErrors.withUnknownCode("User %s has not been granted the task's owner role %s.", user, owner);
            }
        }
    }

    private static SqlError taskError(int code, String message, Object... values) {
        return new SqlError(code, "42601", String.format(Locale.ROOT, message, values));
    }
}
