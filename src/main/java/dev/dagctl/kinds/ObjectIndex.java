package dev.dagctl.kinds;

import dev.dagctl.common.Dag;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.sql.lineage.Lineage;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.QualifiedName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.stream.Stream;

/** An index of all objects except tasks, by the names with which SQL refers to them. */
public final class ObjectIndex {
    private final Map<ObjectReference, List<ObjectSpec>> named = new HashMap<>();
    private final Map<ObjectId, Lineage> lineages = new HashMap<>();
    private final Map<ObjectReference, List<ObjectSpec>> users = new HashMap<>();

    public ObjectIndex(Stream<ObjectSpec> objects) {
        objects.filter(object -> !object.id().isTask())
                .forEach(object -> addTo(named, referenceTo(object.id()), object));
    }

    public static ObjectReference referenceTo(ObjectId id) {
        return new ObjectReference(Kinds.ofData(id).namespace(), id.name());
    }

    /** The objects with this name. Only an overloaded routine has more than one. */
    public List<ObjectSpec> named(ObjectReference reference) {
        return named.getOrDefault(reference, List.of());
    }

    public Optional<ObjectSpec> table(QualifiedName name) {
        return named(ObjectReference.table(name)).stream().findFirst();
    }

    public Lineage lineage(ObjectSpec object) {
        return lineages.computeIfAbsent(
                object.id(), id -> Kinds.dependencies(id).lineage(object));
    }

    /**
     * The objects that this one refers to directly. It is not known which overload a call means, so overloads of one
     * routine never count as each other's sources.
     */
    public List<ObjectSpec> sourcesOf(ObjectSpec object) {
        ObjectReference own = referenceTo(object.id());
        return lineage(object).references().stream()
                .filter(reference ->
                        !reference.equals(own) || !Kinds.ofData(object.id()).overloads())
                .flatMap(reference -> named(reference).stream())
                .toList();
    }

    Stream<ObjectSpec> all() {
        return named.values().stream().flatMap(List::stream);
    }

    /** The dependency graph, in which each object comes after its sources. */
    public Dag<ObjectId> dependencies() {
        Map<ObjectId, ObjectSpec> all =
                SortedCollections.index(named.values().stream().flatMap(List::stream), ObjectSpec::id);
        return Dag.of(
                all.keySet(),
                id -> sourcesOf(Objects.requireNonNull(all.get(id))).stream()
                        .map(ObjectSpec::id)
                        .toList());
    }

    /** The objects that refer to this one directly. */
    List<ObjectSpec> readersOf(ObjectId id) {
        if (users.isEmpty()) {
            named.values().stream()
                    .flatMap(List::stream)
                    .forEach(user -> lineage(user).references().forEach(reference -> addTo(users, reference, user)));
        }
        return users.getOrDefault(referenceTo(id), List.of());
    }

    /** The given references, plus everything that the views, streams and routines among them refer to, transitively. */
    public SortedSet<ObjectReference> transitiveReferences(Collection<ObjectReference> references) {
        return SortedCollections.reachable(
                references,
                reference -> named(reference).stream()
                        .filter(object -> Kinds.dependencies(object.id()).isEvaluatedOnUse())
                        .flatMap(object -> lineage(object).references().stream()));
    }

    /** The indexed objects among {@link #transitiveReferences}. */
    public List<ObjectSpec> transitiveSources(Collection<ObjectReference> references) {
        return transitiveReferences(references).stream()
                .flatMap(reference -> named(reference).stream())
                .toList();
    }

    private static void addTo(
            Map<ObjectReference, List<ObjectSpec>> map, ObjectReference reference, ObjectSpec object) {
        map.computeIfAbsent(reference, unused -> new ArrayList<>()).add(object);
    }
}
