package dev.dagctl.emulator.statements.task;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.ParameterDefinition;
import dev.dagctl.emulator.catalog.TaskDetail;
import dev.dagctl.emulator.catalog.TaskGraphMembers;
import dev.dagctl.emulator.catalog.TaskLinks;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.statements.core.ResultBuilder;
import dev.dagctl.emulator.statements.core.ShowColumns;
import dev.dagctl.emulator.statements.core.SqlText;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.core.TableFunctionArguments;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The results of SHOW TASKS, TASK_DEPENDENTS and GET_DDL. The columns, and their values when unset, come from
 * third-party recordings.
 */
public final class TaskListings {
    private static final Set<String> LOWER_CASE_IN_DDL = Set.of("WAREHOUSE", "SCHEDULE");
    private static final Set<String> NAMES_OF_OBJECTS =
            Set.of("WAREHOUSE", "FINALIZE", "ERROR_INTEGRATION", "SUCCESS_INTEGRATION");

    private TaskListings() {}

    public static ResultBuilder<CatalogEntry> show(ObjectCatalog catalog, boolean terse) {
        if (terse) {
            return ShowColumns.terse(task -> null).text("schedule", task -> task.property("SCHEDULE"));
        }
        Map<ObjectKey, TaskLinks> links = new HashMap<>();
        Map<ObjectKey, List<CatalogEntry>> graphs = new HashMap<>();
        return new ResultBuilder<CatalogEntry>()
                .time("created_on", CatalogEntry::createdOn)
                .text("name", CatalogEntry::name)
                .text("id", CatalogEntry::id)
                .text("database_name", task -> task.key().database())
                .text("schema_name", task -> task.key().schema())
                .text("owner", CatalogEntry::owner)
                .text("comment", CatalogEntry::comment)
                .text("warehouse", task -> task.property("WAREHOUSE"))
                .text("schedule", task -> task.property("SCHEDULE"))
                .column("predecessors", ColumnType.ARRAY, TaskListings::predecessors)
                .text("state", TaskListings::state)
                .text("definition", task -> task.task().body())
                .text("condition", task -> task.task().condition())
                .text(
                        "allow_overlapping_execution",
                        task -> TaskLinks.isRoot(task)
                                ? "ALLOW_CHILD_OVERLAP".equals(task.property("OVERLAP_POLICY"))
                                : "null")
                .text("error_integration", task -> task.property("ERROR_INTEGRATION", "null"))
                .time(
                        "last_committed_on",
                        task -> Optional.ofNullable(task.task().version())
                                .map(TaskDetail.Version::committedOn)
                                .orElse(null))
                .time("last_suspended_on", task -> task.task().state().suspendedOn())
                .constant("ROLE", "owner_role_type")
                .text("config", task -> task.property("CONFIG"))
                .text(
                        "task_relations",
                        task -> relations(
                                task,
                                links.computeIfAbsent(task.key().parent(), schema -> new TaskLinks(catalog, schema)),
                                graphs.computeIfAbsent(
                                        task.key().parent(), schema -> catalog.list(CatalogKind.TASK_GRAPH, schema))))
                .text("last_suspended_reason", task -> task.task().state().reason())
                .text("success_integration", task -> task.property("SUCCESS_INTEGRATION", "null"))
                .constant(null, "scheduling_mode")
                .text("target_completion_interval", task -> task.property("TARGET_COMPLETION_INTERVAL"))
                .text("execute_as_user", task -> task.property(TaskRules.EXECUTE_AS_USER))
                .text(
                        "overlap_policy",
                        task -> TaskLinks.isRoot(task) ? task.property("OVERLAP_POLICY", "NO_OVERLAP") : null)
                .text("created_by_user", CatalogEntry::createdBy);
    }

    public static SqlResult dependents(StatementRequest request, TableFunctionArguments arguments) {
        arguments.declare("TASK_NAME", "RECURSIVE");
        CatalogEntry top = request.access()
                .get(request.scope().key(CatalogKind.TASK, QualifiedName.parse(arguments.required("TASK_NAME"))));
        TaskLinks links = new TaskLinks(request.catalog(), top.key().parent());
        Stream<CatalogEntry> tasks = arguments.flag("RECURSIVE", true)
                ? links.withDownstream(top).stream()
                : Stream.concat(Stream.of(top), links.dependents(top).stream());
        return new ResultBuilder<CatalogEntry>()
                .time("CREATED_ON", CatalogEntry::createdOn)
                .text("NAME", CatalogEntry::name)
                .text("DATABASE_NAME", task -> task.key().database())
                .text("SCHEMA_NAME", task -> task.key().schema())
                .text("OWNER", CatalogEntry::owner)
                .text("COMMENT", CatalogEntry::comment)
                .text("WAREHOUSE", task -> task.property("WAREHOUSE"))
                .text("SCHEDULE", task -> task.property("SCHEDULE"))
                .column("PREDECESSORS", ColumnType.ARRAY, TaskListings::predecessors)
                .text("STATE", TaskListings::state)
                .text("DEFINITION", task -> task.task().body())
                .text("CONDITION", task -> task.task().condition())
                .build(tasks.filter(request.access()::canSee).toList());
    }

    /**
     * The layout of the schedule, the comment and the body comes from third-party recordings; the rest is an
     * assumption.
     */
    public static String ddl(CatalogEntry task) {
        List<String> lines = new ArrayList<>(List.of("create or replace task " + QualifiedName.of(task.name())));
        List<String> names = new ArrayList<>(task.withPropertiesUnset(List.of(TaskRules.EXECUTE_AS_USER))
                .properties()
                .keySet());
        names.sort(Comparator.comparing(name -> !LOWER_CASE_IN_DDL.contains(name)));
        names.forEach(name -> lines.add(setting(name, task.property(name, ""))));
        if (!task.task().predecessors().isEmpty()) {
            lines.add(task.task().predecessors().stream()
                    .map(parent -> task.key().sibling(parent).toString())
                    .collect(Collectors.joining(", ", "after ", "")));
        }
        Optional.ofNullable(task.property(TaskRules.EXECUTE_AS_USER))
                .ifPresent(user -> lines.add("execute as user " + QualifiedName.of(user)));
        Optional.ofNullable(task.task().condition()).ifPresent(condition -> lines.add("when " + condition));
        lines.add("as " + task.task().body() + ";");
        return String.join("\n\t", lines);
    }

    /** Returns a property as DDL writes it. */
    static String setting(String name, String value) {
        String written = value;
        if (NAMES_OF_OBJECTS.contains(name)) {
            written = QualifiedName.of(value).toString();
        } else if (ParameterDefinition.find(name)
                .map(parameter -> parameter.type().equals("STRING"))
                .orElse(true)) {
            written = SqlText.stringLiteral(value);
        }
        return (LOWER_CASE_IN_DDL.contains(name) ? name.toLowerCase(Locale.ROOT) : name) + "=" + written;
    }

    private static String state(CatalogEntry task) {
        return task.task().started() ? "started" : "suspended";
    }

    static String predecessors(CatalogEntry task) {
        return task.task().predecessors().isEmpty() ? "[]" : "[\n  " + String.join(",\n  ", parents(task)) + "\n]";
    }

    /** Of the members of a TASK GRAPH object, only the root and the finalizer name it. */
    static String relations(CatalogEntry task, TaskLinks links, List<CatalogEntry> graphs) {
        StringBuilder graphKeys = new StringBuilder();
        for (CatalogEntry graph : graphs) {
            String name = SqlText.jsonString(graph.key().toString());
            if (task.name().equals(graph.property(TaskGraphMembers.ROOTS))) {
                graphKeys.append(",\"TaskGraph\":").append(name);
            } else if (task.name().equals(graph.property(TaskGraphMembers.FINALIZER))) {
                graphKeys.append(",\"FinalizedGraph\":").append(name);
            }
        }
        String root = task.property("FINALIZE");
        return "{"
                + (root == null
                        ? ""
                        : "\"FinalizedRootTask\":"
                                + SqlText.jsonString(task.key().sibling(root).toString()) + ",")
                + "\"Predecessors\":[" + String.join(",", parents(task)) + "]"
                + links.finalizer(task)
                        .map(finalizer -> ",\"FinalizerTask\":"
                                + SqlText.jsonString(finalizer.key().toString()))
                        .orElse("")
                + graphKeys + "}";
    }

    private static List<String> parents(CatalogEntry task) {
        return task.task().predecessors().stream()
                .map(name -> SqlText.jsonString(task.key().sibling(name).toString()))
                .toList();
    }
}
