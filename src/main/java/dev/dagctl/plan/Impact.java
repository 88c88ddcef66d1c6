package dev.dagctl.plan;

import dev.dagctl.kinds.Kinds;
import dev.dagctl.model.Dag;
import dev.dagctl.model.ObjectId;
import dev.dagctl.model.Resource;
import dev.dagctl.model.Snapshot;
import dev.dagctl.model.Sorted;
import dev.dagctl.sql.QualifiedName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Which objects differ from a goal, and which tasks that reaches. */
final class Impact {
    private final Snapshot account;
    private final Goal goal;
    private final SortedSet<ObjectId> differing;
    private final Map<ObjectId, SortedSet<QualifiedName>> uses = new HashMap<>();
    private final SortedMap<String, SortedSet<QualifiedName>> readers = new TreeMap<>();
    private final List<SortedSet<ObjectId>> groups;
    private final Set<ObjectId> recreated;
    private final Set<ObjectId> affected;

    Impact(Snapshot account, Goal goal) {
        this.account = account;
        this.goal = goal;
        this.differing = Sorted.set(Stream.concat(goal.unmetIn(account).stream(), goal.rebuilds().keySet().stream()));
        this.groups = goal.linkedTasks(account);
        this.recreated = findRecreated();
        Set<ObjectId> reached = new HashSet<>(differing);
        reached.addAll(recreated);
        reached.addAll(findReaders());
        this.affected = withTheirGraphs(reached);
    }

    SortedSet<ObjectId> differing() {
        return differing;
    }

    /** Tasks that exist, stay, and are dropped and created again on the way. */
    Set<ObjectId> recreated() {
        return recreated;
    }

    /** Every task of each graph that differs or uses something that does. */
    Set<ObjectId> affected() {
        return affected;
    }

    SortedMap<String, SortedSet<QualifiedName>> readers() {
        return readers;
    }

    /** The given tasks and all that hang together with them, before the release or after it. */
    Set<ObjectId> withTheirGraphs(Set<ObjectId> tasks) {
        return Sorted.set(groups.stream()
                .filter(group -> group.stream().anyMatch(tasks::contains))
                .flatMap(Set::stream));
    }

    /** What the object reads or writes: as it will be, or as it is if the goal does not list it. */
    SortedSet<QualifiedName> uses(ObjectId id) {
        return uses.computeIfAbsent(id, key -> Kinds.of(id).uses(version(id)));
    }

    Resource version(ObjectId id) {
        return Optional.ofNullable(goal.resources().get(id))
                .or(() -> account.resource(id))
                .orElseThrow();
    }

    /** The given objects, other than tasks, by what they read. */
    Dag<ObjectId> dependencies(Collection<ObjectId> objects) {
        Map<QualifiedName, ObjectId> data = Sorted.index(objects.stream().filter(id -> !id.isTask()), ObjectId::name);
        return Dag.of(
                objects,
                id -> uses(id).stream()
                        .flatMap(name -> Stream.ofNullable(data.get(name)))
                        .toList());
    }

    boolean differsOnlyInMarker(ObjectId id) {
        Resource wanted = goal.resources().get(id);
        return wanted != null
                && account.resource(id).filter(wanted::matchesButForMarker).isPresent();
    }

    private Set<ObjectId> findRecreated() {
        Set<String> graphs = Sorted.set(differing.stream()
                .filter(id -> id.isTask() && !differsOnlyInMarker(id))
                .flatMap(id -> Stream.concat(
                        account.resource(id).stream(),
                        Stream.ofNullable(goal.resources().get(id))))
                .map(Resource::graph)
                .filter(goal.replaced()::contains));
        return Sorted.set(goal.resources().values().stream()
                .filter(task -> task.id().isTask()
                        && graphs.contains(task.graph())
                        && account.find(task.id()).isPresent())
                .map(Resource::id));
    }

    /** A task uses what its body names, and what the table that it refreshes reads. */
    private Set<ObjectId> findReaders() {
        Set<QualifiedName> changing =
                Sorted.set(differing.stream().filter(id -> !id.isTask()).map(ObjectId::name));
        if (changing.isEmpty()) {
            return Set.of();
        }
        Map<QualifiedName, Resource> data = Sorted.index(
                goal.resources().values().stream()
                        .filter(resource -> !resource.id().isTask()),
                Resource::name);
        Set<ObjectId> tasks = new HashSet<>();
        for (Resource task : goal.resources().values()) {
            if (task.id().isTask()) {
                List<QualifiedName> used = new ArrayList<>(uses(task.id()));
                uses(task.id()).stream()
                        .flatMap(name -> Stream.ofNullable(data.get(name)))
                        .filter(table -> table.graph().equals(task.graph()))
                        .forEach(table -> used.addAll(uses(table.id())));
                if (task.links().isRoot()) {
                    used.addAll(goal.declaredUses().getOrDefault(task.graph(), new TreeSet<>()));
                }
                used.stream().filter(changing::contains).forEach(name -> {
                    tasks.add(task.id());
                    readers.computeIfAbsent(task.graph(), graph -> new TreeSet<>())
                            .add(name);
                });
            }
        }
        return tasks;
    }
}
