package dev.dagctl.standin.catalog;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** How the tasks of one schema hang together at one moment. Every walk copes with cycles, which DDL accepts. */
public final class TaskLinks {
    private final Map<String, Entry> tasks = new LinkedHashMap<>();
    private final Map<String, List<Entry>> children = new HashMap<>();
    private final Map<String, Entry> finalizers = new HashMap<>();

    public TaskLinks(Catalog catalog, Key schema) {
        for (Entry task : catalog.list(Kind.TASK, schema)) {
            tasks.put(task.name(), task);
            for (String parent : task.task().after()) {
                children.computeIfAbsent(parent, unused -> new ArrayList<>()).add(task);
            }
            String finalized = task.property("FINALIZE");
            if (finalized != null) {
                finalizers.put(finalized, task);
            }
        }
    }

    public static boolean isRoot(Entry task) {
        return task.task().after().isEmpty() && !task.has("FINALIZE");
    }

    public Optional<Entry> find(String name) {
        return Optional.ofNullable(tasks.get(name));
    }

    public List<Entry> children(Entry task) {
        return children.getOrDefault(task.name(), List.of());
    }

    public Optional<Entry> finalizer(Entry root) {
        return Optional.ofNullable(finalizers.get(root.name()));
    }

    /** Its children and its finalizer. */
    public List<Entry> dependents(Entry task) {
        List<Entry> found = new ArrayList<>(children(task));
        finalizer(task).ifPresent(found::add);
        return found;
    }

    /** Its parents, or the root that it finalizes. */
    public List<Entry> prerequisites(Entry task) {
        return Stream.concat(task.task().after().stream(), Stream.ofNullable(task.property("FINALIZE")))
                .map(tasks::get)
                .filter(Objects::nonNull)
                .toList();
    }

    /** The task first, then all below it. */
    public List<Entry> downFrom(Entry task) {
        return walk(task, this::dependents);
    }

    /** The task first, then all above it. */
    public List<Entry> upFrom(Entry task) {
        return walk(task, this::prerequisites);
    }

    /** Everything that is linked to the task in either direction. */
    public List<Entry> around(Entry task) {
        return walk(
                task,
                each -> Stream.concat(dependents(each).stream(), prerequisites(each).stream())
                        .toList());
    }

    public int size() {
        return tasks.size();
    }

    private static List<Entry> walk(Entry start, Function<Entry, List<Entry>> neighbours) {
        List<Entry> found = new ArrayList<>(List.of(start));
        Set<String> seen = new HashSet<>(List.of(start.name()));
        for (int i = 0; i < found.size(); i++) {
            for (Entry next : neighbours.apply(found.get(i))) {
                if (seen.add(next.name())) {
                    found.add(next);
                }
            }
        }
        return found;
    }
}
