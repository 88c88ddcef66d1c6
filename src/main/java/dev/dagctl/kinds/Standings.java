package dev.dagctl.kinds;

import dev.dagctl.model.Dag;
import dev.dagctl.model.Found;
import dev.dagctl.model.JournalHead;
import dev.dagctl.model.ObjectId;
import dev.dagctl.model.Resource;
import dev.dagctl.model.Sorted;
import dev.dagctl.model.Standing;
import dev.dagctl.model.TaskState;
import dev.dagctl.sql.QualifiedName;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads off the tasks of an account how each of them stands. */
public final class Standings {
    private Standings() {}

    /** The journal's heads add the reasons that going back after a failed release could not restore. */
    public static SortedMap<QualifiedName, Standing> of(Collection<Found> objects, Collection<JournalHead> heads) {
        Map<String, String> remembered = new HashMap<>();
        heads.forEach(head -> remembered.putAll(head.reasons()));
        Map<ObjectId, Found> tasks =
                Sorted.index(objects.stream().filter(found -> found.id().isTask()), Found::id);
        Function<ObjectId, Found> task = id -> Objects.requireNonNull(tasks.get(id));
        SortedMap<QualifiedName, Standing> standings = new TreeMap<>();
        for (ObjectId id : Dag.of(
                        tasks.keySet(),
                        child -> task.apply(child).resource().links().above())
                .order()) {
            Resource resource = task.apply(id).resource();
            TaskState state = Objects.requireNonNull(task.apply(id).state());
            QualifiedName root = resource.links().above().stream()
                    .flatMap(parent -> Stream.ofNullable(standings.get(parent.name())))
                    .map(Standing::root)
                    .findFirst()
                    .orElse(id.name());
            String reason = remembered.getOrDefault(state.stamp(), state.suspendedBecause());
            standings.put(
                    id.name(),
                    new Standing(id.name(), resource.graph(), root, position(resource), state.started(), reason));
        }
        return standings;
    }

    private static Standing.Position position(Resource task) {
        if (!task.links().isRoot()) {
            return Standing.Position.BELOW;
        }
        return TaskKind.runsByItself(task) ? Standing.Position.ROOT : Standing.Position.MANUAL;
    }
}
