package dev.dagctl.emulator.catalog;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Navigates the predecessor and finalizer links between the tasks of one schema. Every traversal tolerates cycles,
 * because DDL accepts them.
 */
public final class TaskLinks {
    private final ObjectKey schema;
    private final Function<ObjectKey, Optional<CatalogEntry>> tasks;
    private final Function<ObjectKey, List<CatalogEntry>> dependents;

    /** Creates a live view, which reflects later changes to the catalog. */
    public TaskLinks(ObjectCatalog catalog, ObjectKey schema) {
        this(schema, catalog::find, task -> {
            synchronized (catalog) {
                return catalog.tasks().dependents(task).stream()
                        .map(catalog::get)
                        .toList();
            }
        });
    }

    private TaskLinks(
            ObjectKey schema,
            Function<ObjectKey, Optional<CatalogEntry>> tasks,
            Function<ObjectKey, List<CatalogEntry>> dependents) {
        this.schema = schema;
        this.tasks = tasks;
        this.dependents = dependents;
    }

    /** Returns a snapshot of a root's graph, which later changes to the catalog do not affect. */
    public static TaskLinks snapshot(ObjectCatalog catalog, CatalogEntry root) {
        TaskLinks live = new TaskLinks(catalog, root.key().parent());
        Map<ObjectKey, CatalogEntry> tasks = new HashMap<>();
        Map<ObjectKey, List<CatalogEntry>> dependents = new HashMap<>();
        for (CatalogEntry task : live.withDownstream(root)) {
            tasks.put(task.key(), task);
            dependents.put(task.key(), live.dependents(task));
        }
        return new TaskLinks(
                live.schema,
                key -> Optional.ofNullable(tasks.get(key)),
                key -> dependents.getOrDefault(key, List.of()));
    }

    /** Returns the links between these tasks of one schema. */
    public static TaskLinks among(ObjectKey schema, List<CatalogEntry> members) {
        Map<ObjectKey, CatalogEntry> tasks = new HashMap<>();
        Map<ObjectKey, List<CatalogEntry>> dependents = new HashMap<>();
        for (CatalogEntry task : members) {
            tasks.put(task.key(), task);
            prerequisiteKeys(task)
                    .forEach(upstream -> dependents
                            .computeIfAbsent(upstream, unused -> new ArrayList<>())
                            .add(task));
        }
        return new TaskLinks(
                schema, key -> Optional.ofNullable(tasks.get(key)), key -> dependents.getOrDefault(key, List.of()));
    }

    public static boolean isRoot(CatalogEntry task) {
        return task.task().predecessors().isEmpty() && !task.hasProperty("FINALIZE");
    }

    /** Returns the started root of the task's graph, which may be the task itself. */
    public static Optional<ObjectKey> startedRootOf(ObjectCatalog catalog, ObjectKey task) {
        synchronized (catalog) {
            return catalog.tasks()
                    .startedRootOf(
                            task,
                            root -> new TaskLinks(catalog, root.parent())
                                    .withDownstream(catalog.get(root)).stream()
                                            .map(CatalogEntry::key)
                                            .toList());
        }
    }

    /** Whether this version of a task would be in a graph of more than {@code limit} tasks. */
    public static boolean exceedsGraphSize(ObjectCatalog catalog, CatalogEntry task, int limit) {
        synchronized (catalog) {
            return catalog.tasks()
                                    .maxGraphSize(Stream.concat(Stream.of(task.key()), prerequisiteKeys(task).stream())
                                            .toList())
                            > limit
                    && new TaskLinks(catalog, task.key().parent())
                                    .connectedTasks(task)
                                    .size()
                            > limit;
        }
    }

    /** The keys of the task's predecessors, or of the root that it finalizes. */
    static List<ObjectKey> prerequisiteKeys(CatalogEntry task) {
        return Stream.concat(task.task().predecessors().stream(), Stream.ofNullable(task.property("FINALIZE")))
                .map(task.key()::sibling)
                .toList();
    }

    public Optional<CatalogEntry> find(String name) {
        return tasks.apply(schema.child(CatalogKind.TASK, name));
    }

    public List<CatalogEntry> children(CatalogEntry task) {
        return dependents.apply(task.key()).stream()
                .filter(dependent -> !dependent.hasProperty("FINALIZE"))
                .toList();
    }

    public Optional<CatalogEntry> finalizer(CatalogEntry root) {
        return dependents.apply(root.key()).stream()
                .filter(dependent -> dependent.hasProperty("FINALIZE"))
                .findFirst();
    }

    /** The task's children, followed by its finalizer. */
    public List<CatalogEntry> dependents(CatalogEntry task) {
        return dependents.apply(task.key()).stream()
                .sorted(Comparator.comparing(dependent -> dependent.hasProperty("FINALIZE")))
                .toList();
    }

    /** The task's predecessors, or the root that it finalizes. */
    public List<CatalogEntry> prerequisites(CatalogEntry task) {
        return prerequisiteKeys(task).stream()
                .flatMap(key -> tasks.apply(key).stream())
                .toList();
    }

    /** The task, followed by all tasks downstream of it. */
    public List<CatalogEntry> withDownstream(CatalogEntry task) {
        return traverse(task, this::dependents);
    }

    /** The task, followed by all tasks upstream of it. */
    public List<CatalogEntry> withUpstream(CatalogEntry task) {
        return traverse(task, this::prerequisites);
    }

    /** The task, followed by all tasks connected to it through links in either direction. */
    public List<CatalogEntry> connectedTasks(CatalogEntry task) {
        return traverse(
                task,
                each -> Stream.concat(dependents(each).stream(), prerequisites(each).stream())
                        .toList());
    }

    private static List<CatalogEntry> traverse(
            CatalogEntry start, Function<CatalogEntry, List<CatalogEntry>> neighbours) {
        List<CatalogEntry> found = new ArrayList<>(List.of(start));
        Set<String> seen = new HashSet<>(List.of(start.name()));
        for (int i = 0; i < found.size(); i++) {
            for (CatalogEntry next : neighbours.apply(found.get(i))) {
                if (seen.add(next.name())) {
                    found.add(next);
                }
            }
        }
        return found;
    }
}
