package dev.dagctl.plan;

import dev.dagctl.common.Dag;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.sql.name.QualifiedName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.stream.Stream;

/**
 * The state that a plan leads to. An object that it neither lists nor removes is not managed by this project.
 *
 * @param specs the final definition of every object of the project, including those that do not change
 * @param removed the existing objects to drop
 * @param started the objects that must be started afterwards
 * @param replacedGraphs the graphs whose tasks are all recreated if any of them changes
 * @param declaredUses for each graph, what it declares that it reads and writes beyond what its SQL shows
 */
public record TargetState(
        Direction direction,
        SortedMap<ObjectId, ObjectSpec> specs,
        SortedSet<ObjectId> removed,
        SortedSet<ObjectId> started,
        SortedSet<String> replacedGraphs,
        RebuildCascade rebuilds,
        PendingRenames renames,
        SortedMap<String, SortedSet<QualifiedName>> declaredUses) {
    public ObjectSpec spec(ObjectId id) {
        return Objects.requireNonNull(specs.get(id));
    }

    TargetState withStarted(Collection<ObjectId> tasks) {
        return new TargetState(
                direction,
                specs,
                removed,
                SortedCollections.set(tasks),
                replacedGraphs,
                rebuilds,
                renames,
                declaredUses);
    }

    /** Whether the files declare this task's graph. They declare nothing in an undo. */
    boolean declaresGraphOf(ObjectSpec task) {
        return declaredUses.containsKey(task.graph());
    }

    boolean manages(ObjectId id) {
        return specs.containsKey(id) || removed.contains(id);
    }

    /** Returns the objects that differ from the account, including those to drop. */
    SortedSet<ObjectId> differingFrom(AccountSnapshot account) {
        Stream<ObjectId> differing = specs.values().stream()
                .filter(desired ->
                        account.spec(desired.id()).filter(desired::matches).isEmpty())
                .map(ObjectSpec::id);
        return SortedCollections.set(Stream.concat(differing, removed.stream()));
    }

    /** Returns all objects that exist after the release, managed or not, with the definitions that they will have. */
    public SortedMap<ObjectId, ObjectSpec> objectsAfterRelease(AccountSnapshot account) {
        return SortedCollections.index(
                Stream.concat(account.specs(), specs.values().stream())
                        .filter(object -> !removed.contains(object.id())),
                ObjectSpec::id);
    }

    /** Groups the tasks that are connected by edges or by a TASK GRAPH object, either in the account or in this state. */
    public List<SortedSet<ObjectId>> linkedTasks(AccountSnapshot account) {
        Map<ObjectId, List<ObjectId>> above = new LinkedHashMap<>();
        Stream.concat(account.specs(), specs.values().stream())
                .filter(spec -> spec.id().isTask())
                .forEach(task -> above.computeIfAbsent(task.id(), id -> new ArrayList<>())
                        .addAll(task.edges().prerequisites()));
        Map<ObjectId, ObjectId> observedRoots = new HashMap<>();
        for (ObservedObject root : account.objects().values()) {
            root.graphObject().ifPresent(graph -> {
                observedRoots.put(graph.id(), root.id());
                graph.committed().members().keySet().stream()
                        .filter(task -> !task.equals(root.id()))
                        .flatMap(task -> Stream.ofNullable(above.get(task)))
                        .forEach(links -> links.add(root.id()));
            });
        }
        specs.values()
                .forEach(root -> root.graphObject()
                        .map(observedRoots::get)
                        .filter(old -> !old.equals(root.id()))
                        .ifPresent(old ->
                                Objects.requireNonNull(above.get(root.id())).add(old)));
        return Dag.of(above.keySet(), id -> above.getOrDefault(id, List.of())).components();
    }
}
