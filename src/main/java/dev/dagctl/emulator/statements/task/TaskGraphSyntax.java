package dev.dagctl.emulator.statements.task;

import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.PropertySetting;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.catalog.TaskGraphMembers;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.ddl.PropertyParser;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Parses the settings of a TASK GRAPH object. */
final class TaskGraphSyntax {
    /** The settings that a graph object takes over from the root task. No member may have them. */
    static final List<String> GRAPH_SETTINGS = List.of(
            "SCHEDULE",
            "OVERLAP_POLICY",
            "ERROR_INTEGRATION",
            "SUCCESS_INTEGRATION",
            "CONFIG",
            "TASK_AUTO_RETRY_ATTEMPTS",
            "SUSPEND_TASK_AFTER_NUM_FAILURES");

    private static final Set<String> OTHER_SETTINGS =
            Set.of(TaskGraphMembers.ROOTS, TaskGraphMembers.FINALIZER, "COMMENT");
    private static final Set<String> OTHER_DEFAULTS =
            Set.of("WAREHOUSE", "USER_TASK_TIMEOUT_MS", "LOG_LEVEL", "TRACE_LEVEL", "COMMENT");

    private TaskGraphSyntax() {}

    /** Parses the next properties, separated by whitespace or commas. */
    static Map<String, String> parseProperties(StatementRequest request, ObjectKey graph) {
        SqlCursor cursor = request.cursor();
        Map<String, String> values = new HashMap<>();
        while (PropertySetting.isNext(cursor)) {
            String name = requireProperty(cursor.peek().value());
            String value;
            if (cursor.accept(TaskGraphMembers.ROOTS, "=")) {
                cursor.expect("(");
                List<String> roots = cursor.commaSeparated(() -> parseMember(request, graph, "root"));
                cursor.expect(")");
                if (roots.size() > 1) {
                    throw SqlErrors.withUnknownCode("A task graph must have exactly one root task.");
                }
                value = roots.get(0);
            } else if (cursor.accept(TaskGraphMembers.FINALIZER, "=")) {
                value = parseMember(request, graph, "finalizer");
            } else {
                value = PropertyParser.valueOf(CatalogKind.TASK, PropertySetting.read(cursor));
            }
            putOnce(values, name, value);
            if (cursor.peek(2).is("=")) {
                cursor.accept(",");
            }
        }
        return values;
    }

    /** Parses the list after TASK_DEFAULTS, and returns it under the names that the graph stores. */
    static Map<String, String> parseDefaults(SqlCursor cursor) {
        Map<String, String> values = new HashMap<>();
        cursor.expect("(");
        do {
            if (cursor.accept("EXECUTE", "AS", "USER")) {
                putOnce(values, TaskGraphMembers.DEFAULT_PREFIX + TaskRules.EXECUTE_AS_USER, cursor.identifier());
            } else {
                PropertySetting setting = PropertySetting.read(cursor);
                putOnce(values, storedDefault(setting.name()), PropertyParser.valueOf(CatalogKind.TASK, setting));
            }
        } while (cursor.accept(","));
        cursor.expect(")");
        return values;
    }

    /** Parses what follows UNSET, and returns the names that the graph stores. */
    static List<String> parseUnset(SqlCursor cursor) {
        if (!cursor.accept("TASK_DEFAULTS")) {
            return cursor.commaSeparated(() -> requireProperty(cursor.identifier()));
        }
        cursor.expect("(");
        List<String> names = cursor.commaSeparated(() -> cursor.accept("EXECUTE", "AS", "USER")
                ? TaskGraphMembers.DEFAULT_PREFIX + TaskRules.EXECUTE_AS_USER
                : storedDefault(cursor.identifier()));
        cursor.expect(")");
        return names;
    }

    /** Seen in Snowflake's guides: a bare name is resolved in the session's schema, and not in the graph's. */
    private static String parseMember(StatementRequest request, ObjectKey graph, String role) {
        ObjectKey task = request.parseKey(CatalogKind.TASK);
        if (!task.parent().equals(graph.parent()) || request.access().find(task).isEmpty()) {
            throw TaskGraphRules.invalidMember(role, task);
        }
        return task.name();
    }

    private static String requireProperty(String name) {
        if (!GRAPH_SETTINGS.contains(name) && !OTHER_SETTINGS.contains(name)) {
            throw SqlErrors.invalidProperty(name, CatalogKind.TASK_GRAPH.name());
        }
        return name;
    }

    private static String storedDefault(String name) {
        if (!TaskGraphMembers.SERVERLESS_SETTINGS.contains(name) && !OTHER_DEFAULTS.contains(name)) {
            throw SqlErrors.invalidProperty(name, "TASK_DEFAULTS");
        }
        return TaskGraphMembers.DEFAULT_PREFIX + name;
    }

    private static void putOnce(Map<String, String> values, String name, String value) {
        if (values.put(name, value) != null) {
            throw SqlErrors.compilationError("duplicate property '%s';", name);
        }
    }
}
