package dev.dagctl.emulator.statements.task;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.ParameterDefinition;
import dev.dagctl.emulator.catalog.TaskGraphDetail;
import dev.dagctl.emulator.catalog.TaskGraphMembers;
import dev.dagctl.emulator.catalog.TaskLinks;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.statements.core.ResultBuilder;
import dev.dagctl.emulator.statements.core.SqlText;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.core.TableFunctionArguments;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The results of SHOW TASK GRAPHS, SHOW COMMITTED TASKS, TASK_GRAPH_CHANGES and GET_DDL of a graph object. The columns
 * are documented. The keys inside JSON values and the layout of DDL are guesses.
 */
public final class TaskGraphListings {
    /** A row of TASK_GRAPH_CHANGES. {@code key} names a task or the graph. */
    private record Change(
            ObjectKey key,
            @Nullable String before,
            @Nullable String after) {}

    private TaskGraphListings() {}

    /** Guesses: the settings shown are the staged ones, and a graph without a version has pending changes. */
    public static ResultBuilder<CatalogEntry> show(StatementRequest request) {
        Map<ObjectKey, TaskLinks> links = new HashMap<>();
        Function<ObjectKey, TaskLinks> listed = schema ->
                TaskLinks.among(schema, request.account().quirks().list(request.execution(), CatalogKind.TASK, schema));
        return identity()
                .text("comment", CatalogEntry::comment)
                .text("owner", CatalogEntry::owner)
                .constant("ROLE", "owner_role_type")
                .text("schedule", graph -> graph.property("SCHEDULE"))
                .text("state", graph -> graph.status().started() ? "STARTED" : "SUSPENDED")
                .text("task_defaults", graph -> {
                    Map<String, String> defaults = TaskGraphMembers.defaults(graph.properties());
                    return defaults.isEmpty() ? null : json(defaults);
                })
                .text(
                        "has_pending_changes",
                        graph -> graph.taskGraph().committed() == null
                                || !changes(links.computeIfAbsent(graph.key().parent(), listed), graph)
                                        .isEmpty())
                .text("overlap_policy", graph -> graph.property("OVERLAP_POLICY", "NO_OVERLAP"))
                .text("config", graph -> graph.property("CONFIG"))
                .text("success_integration", graph -> graph.property("SUCCESS_INTEGRATION"))
                .text("error_integration", graph -> graph.property("ERROR_INTEGRATION"))
                .time("last_suspended_on", graph -> graph.status().state().suspendedOn())
                .text("last_suspended_reason", graph -> graph.status().state().reason())
                .text("condition", graph -> graph.status().condition())
                .text("created_by_user", CatalogEntry::createdBy);
    }

    /**
     * Lists the committed tasks of these graphs, with their inherited settings.
     *
     * @param select filters, sorts and limits the tasks
     */
    public static SqlResult committedTasks(
            StatementRequest request,
            List<CatalogEntry> graphs,
            Function<Stream<CatalogEntry>, List<CatalogEntry>> select) {
        Map<ObjectKey, CatalogEntry> graphByTask = new HashMap<>();
        Map<ObjectKey, String> relations = new HashMap<>();
        List<CatalogEntry> tasks = new ArrayList<>();
        for (CatalogEntry graph : graphs) {
            List<CatalogEntry> members = graph.taskGraph()
                    .snapshot()
                    .map(TaskGraphMembers::effective)
                    .orElse(List.of());
            TaskLinks links = TaskLinks.among(graph.key().parent(), members);
            for (CatalogEntry task : members) {
                graphByTask.put(task.key(), graph);
                relations.put(task.key(), TaskListings.relations(task, links, List.of()));
                if (request.access().canSee(request.catalog().find(task.key()).orElse(task))) {
                    tasks.add(task);
                }
            }
        }
        Function<CatalogEntry, CatalogEntry> graphOf = task -> Objects.requireNonNull(graphByTask.get(task.key()));
        return identity()
                .text("owner", CatalogEntry::owner)
                .constant("ROLE", "owner_role_type")
                .text("graph_id", task -> graphOf.apply(task).id())
                .text("graph_name", task -> graphOf.apply(task).name())
                .number(
                        "version",
                        task -> Objects.requireNonNull(
                                        graphOf.apply(task).status().version())
                                .number())
                .text("comment", CatalogEntry::comment)
                .text("warehouse", task -> task.property("WAREHOUSE"))
                .column("predecessors", ColumnType.ARRAY, TaskListings::predecessors)
                .text("definition", task -> task.task().body())
                .text("condition", task -> task.task().condition())
                .text("task_relations", task -> relations.get(task.key()))
                .constant(null, "scheduling_mode")
                .text("target_completion_interval", task -> task.property("TARGET_COMPLETION_INTERVAL"))
                .text("execute_as_user", task -> task.property(TaskRules.EXECUTE_AS_USER))
                .text("task_parameters", task -> {
                    Map<String, String> parameters = new TreeMap<>(task.properties());
                    parameters
                            .keySet()
                            .removeIf(name -> ParameterDefinition.find(name).isEmpty());
                    return json(parameters);
                })
                .text(
                        "graph_version_created_by_user",
                        task -> TaskGraphRules.requireCommitted(graphOf.apply(task))
                                .user())
                .text("created_by_user", CatalogEntry::createdBy)
                .build(select.apply(tasks.stream()));
    }

    /** Implements TASK_GRAPH_CHANGES. Documented: tasks that the role cannot see are left out. */
    public static SqlResult changes(StatementRequest request, TableFunctionArguments arguments) {
        request.account().requireTaskGraphs();
        arguments.declare("TASK_GRAPH_NAME");
        ObjectCatalog catalog = request.catalog();
        ObjectKey key =
                request.scope().key(CatalogKind.TASK_GRAPH, QualifiedName.parse(arguments.required("TASK_GRAPH_NAME")));
        synchronized (catalog) {
            return new ResultBuilder<Change>()
                    .text("ENTITY_TYPE", change -> change.key().kind())
                    .text("ENTITY_NAME", change -> change.key().name())
                    .text("BEFORE", Change::before)
                    .text("AFTER", Change::after)
                    .build(changes(
                                    new TaskLinks(catalog, key.parent()),
                                    request.access().get(key))
                            .stream()
                            .filter(change ->
                                    request.access().find(change.key()).isPresent())
                            .toList());
        }
    }

    /** Documented: a script that recreates the members and the graph. A guess: it has the staged definitions. */
    public static String ddl(ObjectCatalog catalog, CatalogEntry graph) {
        synchronized (catalog) {
            List<CatalogEntry> left =
                    TaskGraphMembers.staged(new TaskLinks(catalog, graph.key().parent()), graph);
            StringBuilder script = new StringBuilder();
            while (!left.isEmpty()) {
                Set<String> pending = left.stream().map(CatalogEntry::name).collect(Collectors.toSet());
                Map<Boolean, List<CatalogEntry>> byReadiness = left.stream()
                        .collect(Collectors.partitioningBy(task ->
                                Collections.disjoint(pending, task.task().predecessors())));
                List<CatalogEntry> ready = byReadiness.getOrDefault(true, List.of());
                // Staged tasks may form a cycle, and then no order works.
                (ready.isEmpty() ? left : ready)
                        .forEach(task -> script.append(TaskListings.ddl(task)).append('\n'));
                left = ready.isEmpty() ? List.of() : byReadiness.getOrDefault(false, List.of());
            }
            return script
                    + graphDdl(graph.key(), graph.properties(), graph.status().condition());
        }
    }

    static boolean sameDefinition(CatalogEntry one, CatalogEntry other) {
        return one.properties().equals(other.properties())
                && Set.copyOf(one.task().predecessors())
                        .equals(Set.copyOf(other.task().predecessors()))
                && Objects.equals(one.task().condition(), other.task().condition())
                && one.task().body().equals(other.task().body());
    }

    private static List<Change> changes(TaskLinks links, CatalogEntry graph) {
        TaskGraphDetail.Snapshot snapshot = TaskGraphRules.requireCommitted(graph);
        List<Change> changes = new ArrayList<>();
        String before = graphDdl(graph.key(), snapshot.properties(), snapshot.condition());
        String after = graphDdl(graph.key(), graph.properties(), graph.status().condition());
        if (!before.equals(after)) {
            changes.add(new Change(graph.key(), before, after));
        }
        Map<String, CatalogEntry> removed = new TreeMap<>();
        snapshot.tasks().forEach(task -> removed.put(task.name(), task));
        for (CatalogEntry task : TaskGraphMembers.staged(links, graph)) {
            CatalogEntry old = removed.remove(task.name());
            if (old == null || !sameDefinition(old, task)) {
                changes.add(new Change(task.key(), old == null ? null : TaskListings.ddl(old), TaskListings.ddl(task)));
            }
        }
        removed.values().forEach(task -> changes.add(new Change(task.key(), TaskListings.ddl(task), null)));
        return changes;
    }

    private static String graphDdl(ObjectKey graph, Map<String, String> properties, @Nullable String condition) {
        List<String> lines = new ArrayList<>(List.of("create or replace task graph " + QualifiedName.of(graph.name())));
        properties.forEach((name, value) -> {
            if (name.equals(TaskGraphMembers.ROOTS)) {
                lines.add("roots=(" + graph.sibling(value) + ")");
            } else if (name.equals(TaskGraphMembers.FINALIZER)) {
                lines.add("finalizer=" + graph.sibling(value));
            } else if (!name.startsWith(TaskGraphMembers.DEFAULT_PREFIX)) {
                lines.add(TaskListings.setting(name, value));
            }
        });
        Map<String, String> defaults = TaskGraphMembers.defaults(properties);
        if (!defaults.isEmpty()) {
            lines.add(defaults.entrySet().stream()
                    .map(each -> each.getKey().equals(TaskRules.EXECUTE_AS_USER)
                            ? "execute as user " + QualifiedName.of(each.getValue())
                            : TaskListings.setting(each.getKey(), each.getValue()))
                    .collect(Collectors.joining(", ", "task_defaults (", ")")));
        }
        if (condition != null) {
            lines.add("when " + condition);
        }
        return String.join("\n\t", lines) + ";";
    }

    private static ResultBuilder<CatalogEntry> identity() {
        return new ResultBuilder<CatalogEntry>()
                .time("created_on", CatalogEntry::createdOn)
                .text("name", CatalogEntry::name)
                .text("id", CatalogEntry::id)
                .text("database_name", entry -> entry.key().database())
                .text("schema_name", entry -> entry.key().schema());
    }

    private static String json(Map<String, String> values) {
        return values.entrySet().stream()
                .map(each ->
                        SqlText.jsonString(each.getKey().replace(' ', '_')) + ":" + SqlText.jsonString(each.getValue()))
                .collect(Collectors.joining(",", "{", "}"));
    }
}
