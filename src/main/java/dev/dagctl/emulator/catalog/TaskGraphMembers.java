package dev.dagctl.emulator.catalog;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Finds the members of TASK GRAPH objects, and turns a committed version into the entries that the scheduler runs. */
public final class TaskGraphMembers {
    public static final String ROOTS = "ROOTS";
    public static final String FINALIZER = "FINALIZER";
    /** The prefix under which a graph's properties hold its TASK_DEFAULTS. */
    public static final String DEFAULT_PREFIX = "TASK_DEFAULTS ";

    public static final List<String> SERVERLESS_SETTINGS = List.of(
            "USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE",
            "SERVERLESS_TASK_MIN_STATEMENT_SIZE",
            "SERVERLESS_TASK_MAX_STATEMENT_SIZE",
            "TARGET_COMPLETION_INTERVAL");
    private static final String TRIGGER_INTERVAL = "USER_TASK_MINIMUM_TRIGGER_INTERVAL_IN_SECONDS";

    private TaskGraphMembers() {}

    /** Returns the staged members: the root, all that is downstream of it, and the finalizer. */
    public static List<CatalogEntry> staged(TaskLinks links, CatalogEntry graph) {
        List<CatalogEntry> members = new ArrayList<>();
        Optional.ofNullable(graph.property(ROOTS))
                .flatMap(links::find)
                .ifPresent(root -> members.addAll(links.withDownstream(root)));
        Optional.ofNullable(graph.property(FINALIZER))
                .flatMap(links::find)
                .filter(finalizer -> !members.contains(finalizer))
                .ifPresent(members::add);
        return members;
    }

    /** Returns the graph whose committed version has the task. */
    public static Optional<CatalogEntry> committedGraphOf(ObjectCatalog catalog, ObjectKey task) {
        return catalog.list(CatalogKind.TASK_GRAPH, task.parent()).stream()
                .filter(graph -> graph.taskGraph()
                        .snapshot()
                        .filter(snapshot -> snapshot.contains(task.name()))
                        .isPresent())
                .findFirst();
    }

    /** Returns the graph of which this version of a task is a committed or a staged member. */
    public static Optional<CatalogEntry> graphOf(ObjectCatalog catalog, CatalogEntry task) {
        TaskLinks links = new TaskLinks(catalog, task.key().parent());
        return committedGraphOf(catalog, task.key())
                .or(() -> catalog.list(CatalogKind.TASK_GRAPH, task.key().parent()).stream()
                        .filter(graph -> task.name().equals(graph.property(FINALIZER))
                                || links.withUpstream(task).stream()
                                        .anyMatch(upstream -> upstream.name().equals(graph.property(ROOTS))))
                        .findFirst());
    }

    /** Returns the TASK_DEFAULTS among a graph's properties. */
    public static Map<String, String> defaults(Map<String, String> properties) {
        Map<String, String> defaults = new TreeMap<>();
        properties.forEach((name, value) -> {
            if (name.startsWith(DEFAULT_PREFIX)) {
                defaults.put(name.substring(DEFAULT_PREFIX.length()), value);
            }
        });
        return defaults;
    }

    /** Returns the committed members with the defaults applied, all enabled, and the finalizer linked to the root. */
    public static List<CatalogEntry> effective(TaskGraphDetail.Snapshot snapshot) {
        Map<String, String> defaults = defaults(snapshot.properties());
        String root = snapshot.tasks().get(0).name();
        return snapshot.tasks().stream()
                .map(task -> {
                    Map<String, String> inherited = new HashMap<>(defaults);
                    if (task.hasProperty("WAREHOUSE")) {
                        SERVERLESS_SETTINGS.forEach(inherited::remove);
                    }
                    if (task.name().equals(snapshot.properties().get(FINALIZER))) {
                        inherited.put("FINALIZE", root);
                    }
                    return task.withProperties(inherited)
                            .withPropertiesSet(task.properties())
                            .withDetail(task.task().resumed(task.createdOn()));
                })
                .toList();
    }

    /** Returns the tasks that a run executes, root first. The root's condition includes the graph's. */
    public static List<CatalogEntry> runnable(TaskGraphDetail.Snapshot snapshot) {
        List<CatalogEntry> tasks = new ArrayList<>(effective(snapshot));
        TaskDetail root = tasks.get(0).task();
        tasks.set(0, tasks.get(0).withDetail(root.edited(List.of(), startCondition(snapshot), root.body())));
        return tasks;
    }

    /**
     * Returns the entry that tells the scheduler when and how to run a graph: a root task itself, or a graph object's
     * committed settings in the shape of a root task. A guess: the root task supplies the minimum trigger interval.
     */
    public static CatalogEntry runSettings(CatalogEntry entry) {
        if (!(entry.detail() instanceof TaskGraphDetail graph)) {
            return entry;
        }
        TaskGraphDetail.Snapshot snapshot = graph.committed();
        if (snapshot == null) {
            return entry.withDetail(graph.status());
        }
        Map<String, String> properties = new HashMap<>(snapshot.properties());
        Optional.ofNullable(snapshot.tasks().get(0).property(TRIGGER_INTERVAL))
                .ifPresent(seconds -> properties.put(TRIGGER_INTERVAL, seconds));
        return entry.withProperties(properties)
                .withDetail(graph.status().edited(List.of(), startCondition(snapshot), ""));
    }

    private static @Nullable String startCondition(TaskGraphDetail.Snapshot snapshot) {
        String ofGraph = snapshot.condition();
        String ofRoot = snapshot.tasks().get(0).task().condition();
        if (ofGraph == null || ofRoot == null) {
            return ofGraph == null ? ofRoot : ofGraph;
        }
        // Either may end in a line comment.
        return "(" + ofGraph + "\n) AND (" + ofRoot + "\n)";
    }
}
