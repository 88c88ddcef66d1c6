package dev.dagctl.plan;

import dev.dagctl.kinds.Catalog;
import dev.dagctl.kinds.DataKind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.model.ObjectId;
import dev.dagctl.model.Resource;
import dev.dagctl.model.Snapshot;
import dev.dagctl.sql.Mention;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Which objects are replaced, with all that would break because of it.
 *
 * @param harmed by changing object, what breaks with it and is not the project's to mend
 */
public record Rebuilds(SortedMap<ObjectId, Cause> causes, SortedMap<ObjectId, SortedSet<ObjectId>> harmed) {
    /** Why an object is replaced, and whether it is made afresh, with nothing of the old one carried over. */
    public record Cause(String reason, boolean afresh) {}

    boolean includes(ObjectId id) {
        return causes.containsKey(id);
    }

    /** Follows the given causes, and each object's own differences, down through what uses it. */
    static Rebuilds of(
            Map<ObjectId, Cause> given, Map<ObjectId, Resource> wanted, Set<ObjectId> removed, Snapshot account) {
        Ripple ripple = new Ripple(given, wanted, removed, account);
        return new Rebuilds(ripple.causes, ripple.harmed);
    }

    private static final class Ripple {
        /** An object that does not stay what it was. */
        private record Upheaval(Resource old, boolean replaced) {}

        private final SortedMap<ObjectId, Cause> causes;
        private final SortedMap<ObjectId, SortedSet<ObjectId>> harmed = new TreeMap<>();
        private final Map<Mention, Upheaval> upheavals = new HashMap<>();

        Ripple(Map<ObjectId, Cause> given, Map<ObjectId, Resource> wanted, Set<ObjectId> removed, Snapshot account) {
            causes = new TreeMap<>(given);
            List<Resource> existing =
                    account.resources().filter(found -> !found.id().isTask()).toList();
            for (Resource found : existing) {
                Resource next = wanted.getOrDefault(found.id(), found);
                DataKind kind = Kinds.ofData(found.id());
                if (!found.matches(next)) {
                    kind.whyReplaced(found, next)
                            .ifPresent(reason -> causes.putIfAbsent(found.id(), new Cause(reason, false)));
                }
                boolean replaced = causes.containsKey(found.id()) || removed.contains(found.id());
                if (replaced || (!found.matches(next) && kind.isRedefined(found, next))) {
                    upheavals.put(Catalog.mentionOf(found.id()), new Upheaval(found, replaced));
                }
            }
            if (upheavals.isEmpty()) {
                return;
            }
            Map<ObjectId, Resource> staying = new HashMap<>(wanted);
            existing.stream()
                    .filter(found -> !removed.contains(found.id()))
                    .forEach(found -> staying.putIfAbsent(found.id(), found));
            staying.keySet().removeIf(ObjectId::isTask);
            Catalog catalog = new Catalog(staying.values().stream());
            for (ObjectId id : catalog.dependencies().order()) {
                account.resource(id)
                        .ifPresent(found ->
                                follow(found, staying.getOrDefault(id, found), wanted.containsKey(id), catalog));
            }
        }

        private void follow(Resource found, Resource next, boolean ours, Catalog catalog) {
            List<ObjectId> culprits = catalog.through(catalog.lineage(next).mentions()).stream()
                    .flatMap(mention -> Stream.ofNullable(upheavals.get(mention)))
                    .filter(source -> !source.old().id().equals(found.id()))
                    .filter(source -> Kinds.ofData(found.id()).breaksWith(next, source.old(), source.replaced()))
                    .map(source -> source.old().id())
                    .toList();
            if (!ours) {
                culprits.forEach(source -> harmed.computeIfAbsent(source, unused -> new TreeSet<>())
                        .add(found.id()));
            } else if (!culprits.isEmpty()) {
                causes.put(found.id(), new Cause("it would not outlast the change of " + culprits.get(0), true));
                upheavals.put(Catalog.mentionOf(found.id()), new Upheaval(found, true));
            }
        }
    }
}
