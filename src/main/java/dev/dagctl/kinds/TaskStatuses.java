package dev.dagctl.kinds;

import dev.dagctl.common.Dag;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.state.JournalHead;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.model.state.TaskState;
import dev.dagctl.model.state.TaskStatus;
import dev.dagctl.sql.name.QualifiedName;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Derives each task's {@link TaskStatus} from the listed tasks. */
public final class TaskStatuses {
    private TaskStatuses() {}

    /** The journal heads supply the original suspend reasons, which a rollback cannot restore in Snowflake. */
    public static SortedMap<QualifiedName, TaskStatus> of(
            Collection<ObservedObject> objects, Collection<JournalHead> heads) {
        Map<String, String> remembered = new HashMap<>();
        heads.forEach(head -> remembered.putAll(head.suspensionReasons()));
        Map<ObjectId, ObservedObject> tasks = SortedCollections.index(
                objects.stream().filter(observed -> observed.id().isTask()), ObservedObject::id);
        Function<ObjectId, ObservedObject> task = id -> Objects.requireNonNull(tasks.get(id));
        Set<List<Object>> atomicGraphs = tasks.values().stream()
                .map(ObservedObject::spec)
                .filter(root -> root.marker() != null && root.graphObject().isPresent())
                .map(TaskStatuses::graphKey)
                .collect(Collectors.toSet());
        SortedMap<QualifiedName, TaskStatus> statuses = new TreeMap<>();
        for (ObjectId id : Dag.of(
                        tasks.keySet(),
                        child -> task.apply(child).spec().edges().prerequisites())
                .order()) {
            ObjectSpec object = task.apply(id).spec();
            TaskState state = Objects.requireNonNull(task.apply(id).state());
            QualifiedName root = object.edges().prerequisites().stream()
                    .flatMap(parent -> Stream.ofNullable(statuses.get(parent.name())))
                    .map(TaskStatus::root)
                    .findFirst()
                    .orElse(id.name());
            String reason = remembered.getOrDefault(state.stamp(), state.suspendedBecause());
            // A task that has left a TASK GRAPH object and awaits its drop is suspended, but nobody paused it.
            boolean hasLeft = object.marker() != null
                    && atomicGraphs.contains(graphKey(object))
                    && !state.started()
                    && task.apply(ObjectId.task(root)).spec().graphObject().isEmpty();
            TaskStatus.Position position = hasLeft ? TaskStatus.Position.MANUAL_ROOT : position(object);
            statuses.put(id.name(), new TaskStatus(id.name(), object.graph(), root, position, state.started(), reason));
        }
        return statuses;
    }

    private static List<Object> graphKey(ObjectSpec task) {
        return List.of(task.name().schema(), Objects.requireNonNull(task.marker()));
    }

    private static TaskStatus.Position position(ObjectSpec task) {
        if (!task.edges().isRoot()) {
            return TaskStatus.Position.CHILD;
        }
        return TaskKind.isSelfStartingRoot(task) ? TaskStatus.Position.ROOT : TaskStatus.Position.MANUAL_ROOT;
    }
}
