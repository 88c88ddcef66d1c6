package dev.dagctl.emulator.statements.task;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.catalog.TaskDetail;
import dev.dagctl.emulator.catalog.TaskLinks;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.statements.core.NameScope;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.ddl.ObjectCreation;
import dev.dagctl.emulator.statements.ddl.PropertyParser;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Runs CREATE TASK and ALTER TASK. */
public final class TaskStatements {

    /** The documented syntax of CREATE OR ALTER lacks these properties, so it neither accepts nor unsets them. */
    private static final List<String> NOT_IN_OR_ALTER = List.of(
            "LOG_LEVEL",
            "USER_TASK_MINIMUM_TRIGGER_INTERVAL_IN_SECONDS",
            "TARGET_COMPLETION_INTERVAL",
            "SERVERLESS_TASK_MIN_STATEMENT_SIZE",
            "SERVERLESS_TASK_MAX_STATEMENT_SIZE");

    private TaskStatements() {}

    public static SqlResult create(StatementRequest request, ObjectCreation creation) {
        SqlCursor cursor = request.cursor();
        ObjectKey key = creation.key();
        Map<String, String> properties = creation.properties();
        if (!creation.isOrAlter() && cursor.accept("CLONE")) {
            CatalogEntry source = request.access().require(request.access().get(request.parseKey(CatalogKind.TASK)));
            cursor.expectEnd();
            properties.putAll(source.properties());
            return install(
                    request,
                    creation,
                    TaskDetail.create(
                            source.task().predecessors(),
                            source.task().condition(),
                            source.task().body()));
        }
        creation.readOptions();
        List<String> after = cursor.accept("AFTER") ? parsePredecessors(request, key) : List.of();
        if (cursor.accept("EXECUTE", "AS", "USER")) {
            properties.put(TaskRules.EXECUTE_AS_USER, cursor.identifier());
        }
        String condition = cursor.accept("WHEN") ? TaskSyntax.parseCondition(request) : null;
        creation.readContacts();
        cursor.expect("AS");
        TaskDetail task = TaskDetail.create(after, condition, TaskSyntax.parseBody(request));
        normalize(request, key, properties, after.isEmpty());
        NOT_IN_OR_ALTER.stream()
                .filter(name -> creation.isOrAlter() && properties.containsKey(name))
                .findFirst()
                .ifPresent(name -> {
                    throw SqlErrors.invalidProperty(name, "TASK");
                });
        return install(request, creation, task);
    }

    public static void alter(StatementRequest request, CatalogEntry entry) {
        SqlCursor cursor = request.cursor();
        if (cursor.accept("RESUME") || cursor.accept("SUSPEND")) {
            boolean resume = cursor.previous().is("RESUME");
            cursor.expectEnd();
            TaskControl.setStarted(request, entry, resume);
            return;
        }
        CatalogEntry changed = parseChange(request, request.access().require(entry));
        cursor.expectEnd();
        TaskRules.saveChange(request, entry, changed);
    }

    private static CatalogEntry parseChange(StatementRequest request, CatalogEntry entry) {
        SqlCursor cursor = request.cursor();
        TaskDetail task = entry.task();
        Set<String> after = new LinkedHashSet<>(task.predecessors());
        if (cursor.accept("ADD", "AFTER")) {
            after.addAll(parsePredecessors(request, entry.key()));
            return entry.withDetail(task.withPredecessors(List.copyOf(after)));
        }
        if (cursor.accept("REMOVE", "AFTER")) {
            for (String parent : parsePredecessors(request, entry.key())) {
                if (!after.remove(parent)) {
                    throw new SqlError(
                            91417, "22000", "Task %s does not have predecessor %s.".formatted(entry.name(), parent));
                }
            }
            return entry.withDetail(task.withPredecessors(List.copyOf(after)));
        }
        if (cursor.accept("MODIFY", "AS")) {
            return entry.withDetail(task.edited(task.predecessors(), task.condition(), TaskSyntax.parseBody(request)));
        }
        if (cursor.accept("MODIFY", "WHEN")) {
            return entry.withDetail(task.edited(task.predecessors(), TaskSyntax.parseCondition(request), task.body()));
        }
        if (cursor.accept("REMOVE", "WHEN")) {
            return entry.withDetail(task.edited(task.predecessors(), null, task.body()));
        }
        if (cursor.accept("SET", "EXECUTE", "AS", "USER")) {
            return entry.withPropertiesSet(Map.of(TaskRules.EXECUTE_AS_USER, cursor.identifier()));
        }
        if (cursor.accept("UNSET", "EXECUTE", "AS", "USER")) {
            return entry.withPropertiesUnset(List.of(TaskRules.EXECUTE_AS_USER));
        }
        if (cursor.accept("UNSET")) {
            return entry.withPropertiesUnset(PropertyParser.parseUnset(cursor, CatalogKind.TASK).stream()
                    .map(name -> name.equals("ALLOW_OVERLAPPING_EXECUTION") ? "OVERLAP_POLICY" : name)
                    .toList());
        }
        cursor.expect("SET");
        Map<String, String> values = PropertyParser.parseSet(cursor, CatalogKind.TASK);
        boolean overlap = values.containsKey("OVERLAP_POLICY") || values.containsKey("ALLOW_OVERLAPPING_EXECUTION");
        normalize(request, entry.key(), values, TaskLinks.isRoot(entry));
        return entry.withPropertiesUnset(overlap ? List.of("OVERLAP_POLICY") : List.of())
                .withPropertiesSet(values);
    }

    private static SqlResult install(StatementRequest request, ObjectCreation creation, TaskDetail task) {
        ObjectCatalog catalog = request.catalog();
        return catalog.atomicallyGet(() -> creation.skipIfExists().orElseGet(() -> {
            Optional<CatalogEntry> old = catalog.find(creation.key());
            if (old.isPresent() && creation.isOrAlter()) {
                alterInPlace(request, old.get(), creation.properties(), task);
                return StatementRequest.success();
            }
            TaskLinks links = new TaskLinks(catalog, creation.key().parent());
            CatalogEntry created = creation.draft().withDetail(task);
            TaskRules.check(request, links, created);
            old.ifPresent(replaced -> TaskRules.prepareRemoval(catalog, links, replaced, true));
            links.prerequisites(created).forEach(upstream -> TaskRules.requireSuspendedRoot(catalog, upstream));
            return creation.install(task);
        }));
    }

    /**
     * Applies CREATE OR ALTER. Documented: omitted properties are unset. The documentation is unclear about conflicts,
     * so the new settings must also be compatible with the old ones, except that AFTER may replace a schedule.
     */
    private static void alterInPlace(
            StatementRequest request, CatalogEntry old, Map<String, String> properties, TaskDetail desired) {
        Map<String, String> kept = new HashMap<>(old.properties());
        kept.keySet().retainAll(NOT_IN_OR_ALTER);
        CatalogEntry changed = old.withProperties(kept)
                .withPropertiesSet(properties)
                .withDetail(old.task().edited(desired.predecessors(), desired.condition(), desired.body()));
        CatalogEntry both = changed.withPropertiesSet(old.withPropertiesUnset(
                        desired.predecessors().isEmpty() ? List.of("FINALIZE") : List.of("FINALIZE", "SCHEDULE"))
                .withPropertiesSet(properties)
                .properties());
        TaskRules.checkCombination(both);
        TaskRules.saveChange(request, old, changed);
    }

    private static List<String> parsePredecessors(StatementRequest request, ObjectKey task) {
        return request.cursor().commaSeparated(request::parseName).stream()
                .map(name -> {
                    ObjectKey parent = resolveSibling(request, task, name);
                    if (!parent.parent().equals(task.parent())) {
                        throw new SqlError(
                                91413,
                                "42601",
                                "Cannot have predecessor " + parent.name() + " from a different schema.");
                    }
                    return parent.name();
                })
                .distinct()
                .toList();
    }

    /** Assumption: an unqualified name refers to the task's own schema, the only one that is allowed. */
    private static ObjectKey resolveSibling(StatementRequest request, ObjectKey task, QualifiedName name) {
        return new NameScope(task.database(), task.schema(), request.access()).key(CatalogKind.TASK, name);
    }

    /**
     * Reduces FINALIZE to an unqualified name, and merges the two overlap settings into OVERLAP_POLICY, which is absent
     * at its default.
     */
    private static void normalize(
            StatementRequest request, ObjectKey task, Map<String, String> properties, boolean parentless) {
        properties.computeIfPresent("FINALIZE", (unused, name) -> {
            ObjectKey root = resolveSibling(request, task, QualifiedName.parse(name));
            if (!root.parent().equals(task.parent())) {
                throw new SqlError(
                        91479,
                        "42601",
                        "Cannot finalize graph %s.%s in a different schema.".formatted(root.schema(), root.name()));
            }
            return root.name();
        });
        boolean root = parentless && !properties.containsKey("FINALIZE");
        String policy = properties.remove("OVERLAP_POLICY");
        String allow = properties.remove("ALLOW_OVERLAPPING_EXECUTION");
        if (!root && (policy != null || "true".equals(allow))) {
            throw SqlErrors.withUnknownCode(
                    "Cannot set %s on non-root task %s.",
                    policy != null ? "overlap policy" : "allow_overlapping_execution", task);
        }
        String implied = "true".equals(allow) ? "ALLOW_CHILD_OVERLAP" : "NO_OVERLAP";
        if (policy != null && allow != null && !policy.equals(implied)) {
            throw SqlErrors.withUnknownCode(
                    "Cannot specify ALLOW_OVERLAPPING_EXECUTION and OVERLAP_POLICY to different values in the same command.");
        }
        String chosen = Objects.requireNonNullElse(policy, implied);
        if (!chosen.equals("NO_OVERLAP")) {
            properties.put("OVERLAP_POLICY", chosen);
        }
    }
}
