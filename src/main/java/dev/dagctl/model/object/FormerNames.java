package dev.dagctl.model.object;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.SchemaName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The renames and moves declared with {@code renamed_from} and {@code moved_from}, or the subset that a release
 * applies. A former name is never still declared, and never appears twice.
 *
 * @param objects the earlier ids of each declared task or object that has any, the most recent first
 * @param graphs maps a graph's key to its old key, both in lower case
 * @param schemas maps a file's schema to the schemas that its files were moved from
 * @param columns for each table, under its new id, maps the new names of columns to their old ones
 */
public record FormerNames(
        SortedMap<ObjectId, List<ObjectId>> objects,
        SortedMap<String, String> graphs,
        SortedMap<SchemaName, SortedSet<SchemaName>> schemas,
        SortedMap<ObjectId, SortedMap<Identifier, Identifier>> columns) {
    public static final FormerNames NONE =
            new FormerNames(new TreeMap<>(), new TreeMap<>(), new TreeMap<>(), new TreeMap<>());

    public FormerNames {
        objects = SortedCollections.map(objects);
        graphs = SortedCollections.map(graphs);
        schemas = SortedCollections.map(schemas);
        columns = SortedCollections.map(columns);
    }

    public boolean isEmpty() {
        return objects.isEmpty() && graphs.isEmpty() && schemas.isEmpty() && columns.isEmpty();
    }

    /** Returns the object's most recent former id, or the given id if it has none. */
    public ObjectId formerId(ObjectId id) {
        return objects.getOrDefault(id, List.of(id)).get(0);
    }

    /**
     * Returns every id that an object may have got from these renames. There are several if a release that took over an
     * unfinished one renamed the object again.
     *
     * @param isOther whether an id belongs to another object, and so is not followed
     */
    public List<ObjectId> laterIds(ObjectId id, Predicate<ObjectId> isOther) {
        List<ObjectId> reached = new ArrayList<>(List.of(id));
        for (int next = 0; next < reached.size(); next++) {
            for (ObjectId later : objects.keySet()) {
                if (formerId(later).equals(reached.get(next)) && !reached.contains(later) && !isOther.test(later)) {
                    reached.add(later);
                }
            }
        }
        return List.copyOf(reached.subList(1, reached.size()));
    }

    public SortedMap<Identifier, Identifier> columnsOf(ObjectId table) {
        return columns.getOrDefault(table, new TreeMap<>());
    }

    public SortedSet<SchemaName> formerSchemas() {
        return SortedCollections.set(schemas.values().stream().flatMap(Set::stream));
    }

    /** Merges two sets of renames. Where they overlap, {@code other} wins. */
    public FormerNames plus(FormerNames other) {
        SortedMap<ObjectId, List<ObjectId>> allObjects = new TreeMap<>(objects);
        allObjects.putAll(other.objects);
        SortedMap<String, String> allGraphs = new TreeMap<>(graphs);
        allGraphs.putAll(other.graphs);
        SortedMap<SchemaName, SortedSet<SchemaName>> allSchemas = new TreeMap<>(schemas);
        other.schemas.forEach((schema, former) -> allSchemas.merge(
                schema, former, (some, more) -> SortedCollections.set(Stream.concat(some.stream(), more.stream()))));
        SortedMap<ObjectId, SortedMap<Identifier, Identifier>> allColumns = new TreeMap<>(columns);
        other.columns.forEach((table, renames) -> {
            SortedMap<Identifier, Identifier> both = new TreeMap<>(columnsOf(table));
            both.putAll(renames);
            allColumns.put(table, both);
        });
        return new FormerNames(allObjects, allGraphs, allSchemas, allColumns);
    }

    /** Returns the renames that revert these ones after a release has applied them. */
    public FormerNames reversed() {
        SortedMap<ObjectId, List<ObjectId>> reversedObjects = new TreeMap<>();
        objects.keySet().forEach(id -> reversedObjects.put(formerId(id), List.of(id)));
        SortedMap<String, String> reversedGraphs = new TreeMap<>();
        graphs.forEach((graph, former) -> reversedGraphs.put(former, graph));
        SortedMap<SchemaName, SortedSet<SchemaName>> reversedSchemas = new TreeMap<>();
        schemas.forEach((schema, former) -> former.forEach(old ->
                reversedSchemas.computeIfAbsent(old, unused -> new TreeSet<>()).add(schema)));
        SortedMap<ObjectId, SortedMap<Identifier, Identifier>> reversedColumns = new TreeMap<>();
        columns.forEach((table, renames) -> renames.forEach((name, old) -> reversedColumns
                .computeIfAbsent(formerId(table), unused -> new TreeMap<>())
                .put(old, name)));
        return new FormerNames(reversedObjects, reversedGraphs, reversedSchemas, reversedColumns);
    }

    /** Returns the net effect of applying these renames and then those of a later release. */
    public FormerNames followedBy(FormerNames later) {
        SortedMap<ObjectId, List<ObjectId>> allObjects = new TreeMap<>(objects);
        later.objects.keySet().forEach(id -> allObjects.remove(later.formerId(id)));
        // An object that took a name which these renames freed is a new one, with no earlier name.
        later.objects.keySet().stream()
                .filter(id ->
                        objects.containsKey(later.formerId(id)) || !objects.containsValue(List.of(later.formerId(id))))
                .forEach(id -> allObjects.put(id, List.of(formerId(later.formerId(id)))));
        allObjects.entrySet().removeIf(rename -> rename.getValue().contains(rename.getKey()));
        SortedMap<String, String> allGraphs = new TreeMap<>(graphs);
        allGraphs.keySet().removeAll(later.graphs.values());
        later.graphs.forEach((graph, former) -> allGraphs.put(graph, graphs.getOrDefault(former, former)));
        allGraphs.entrySet().removeIf(rename -> rename.getValue().equals(rename.getKey()));
        return new FormerNames(allObjects, allGraphs, plus(later).schemas, columnsFollowedBy(later));
    }

    private SortedMap<ObjectId, SortedMap<Identifier, Identifier>> columnsFollowedBy(FormerNames later) {
        SortedMap<ObjectId, SortedMap<Identifier, Identifier>> all = new TreeMap<>();
        FormerNames newIds = later.reversed();
        columns.forEach((table, renames) -> all.put(newIds.formerId(table), renames));
        later.columns.forEach((table, renames) -> {
            SortedMap<Identifier, Identifier> earlier = all.getOrDefault(table, new TreeMap<>());
            SortedMap<Identifier, Identifier> net = new TreeMap<>(earlier);
            net.keySet().removeAll(renames.values());
            renames.forEach((name, old) -> {
                // A column that took a name which these renames freed is a new one, with no earlier name.
                if (earlier.containsKey(old) || !earlier.containsValue(old)) {
                    net.put(name, earlier.getOrDefault(old, old));
                }
            });
            net.entrySet().removeIf(rename -> rename.getKey().equals(rename.getValue()));
            all.put(table, net);
        });
        all.values().removeIf(Map::isEmpty);
        return all;
    }
}
