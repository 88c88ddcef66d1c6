package dev.dagctl.release.execute;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.Fingerprints;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.TaskStatuses;
import dev.dagctl.kinds.property.Property;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.model.state.TaskState;
import dev.dagctl.model.state.TaskStatus;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Avoids reading each task's parameters, which takes one request for each. Snowflake refuses every edit in a graph of
 * two or more tasks while its root is started. So if the root has not been suspended since a release, its tasks are as
 * that release left them, and the journal's fingerprints show which parameters they have. The tasks of a TASK GRAPH object
 * can be edited at any time, but that shows as a staged edit or a new version.
 */
public final class TaskParameterCache {
    private final AccountSnapshot listed;
    private final Set<QualifiedName> cachedTasks;

    public TaskParameterCache(AccountSnapshot listed) {
        this.listed = listed;
        this.cachedTasks =
                SortedCollections.set(TaskStatuses.of(listed.objects().values(), List.of()).values().stream()
                        .collect(Collectors.groupingBy(TaskStatus::root))
                        .entrySet()
                        .stream()
                        .filter(graph -> graph.getValue().size() > 1 && isCacheValid(graph.getKey()))
                        .flatMap(graph -> graph.getValue().stream().map(TaskStatus::task)));
    }

    private boolean isCacheValid(QualifiedName root) {
        return listed.find(ObjectId.task(root))
                .flatMap(TaskParameterCache::cacheStamp)
                .filter(listed.head(root.schema()).parameterCache()::contains)
                .isPresent();
    }

    /** Returns the task with its parameters, if its cache entry is valid and it has the declared parameters or none. */
    public Optional<ObservedObject> withParameters(ObservedObject task, DesiredState desiredState) {
        if (!task.id().isTask() || !cachedTasks.contains(task.id().name())) {
            return Optional.empty();
        }
        Stream<ObjectSpec> asDeclared = Stream.ofNullable(desiredState.objects().get(task.id()))
                .map(desired -> task.spec().withProperties(parametersOf(desired)));
        return Stream.concat(asDeclared, Stream.of(task.spec()))
                .filter(guess -> Fingerprints.isAsDeployed(guess, listed))
                .findFirst()
                .map(task::with);
    }

    /** Returns a schema's cache entries after a release, when the declared graphs are known to be as deployed. */
    public static SortedSet<String> renewed(SchemaName schema, AccountSnapshot account, Set<ObjectId> declared) {
        return SortedCollections.set(account.objects().values().stream()
                .filter(observed -> observed.id().name().schema().equals(schema)
                        && observed.spec().edges().isRoot())
                .flatMap(root -> cacheStamp(root)
                        .filter(stamp -> declared.contains(root.id())
                                || account.head(schema).parameterCache().contains(stamp))
                        .stream()));
    }

    static SortedMap<String, PropertyValue> parametersOf(ObjectSpec task) {
        return task.withoutProperties(key -> !Kinds.TASK.property(key).is(Property.Trait.PARAMETER))
                .properties();
    }

    private static Optional<String> cacheStamp(ObservedObject root) {
        if (root.spec().graphObject().isPresent()) {
            return root.graphObject()
                    .filter(graph -> graph.isCommitted() && !graph.pending())
                    .map(graph -> Objects.requireNonNull(root.state()).id() + "@" + graph.version());
        }
        return Optional.ofNullable(root.state()).filter(TaskState::started).map(TaskState::stamp);
    }
}
