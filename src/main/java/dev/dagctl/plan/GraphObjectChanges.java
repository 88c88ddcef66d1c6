package dev.dagctl.plan;

import dev.dagctl.common.Dag;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.GraphObjectDdl;
import dev.dagctl.model.object.Grant;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.GraphObject;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.model.state.StagedGraph;
import dev.dagctl.sql.name.QualifiedName;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Decides what happens to each TASK GRAPH object of the project. An object is kept, and changed by staging, unless its
 * graph is removed, renamed or converted, or gives a task to another graph. A commit covers only one graph, so in those
 * cases the object is dropped, which turns its members into plain tasks, and is created anew where it is still wanted.
 */
final class GraphObjectChanges {
    /** A TASK GRAPH object with its tasks, which include the root and the finalizer. */
    record Members(ObjectSpec root, Optional<QualifiedName> finalizer, SortedSet<ObjectId> all) {
        ObjectId id() {
            return root.graphObject().orElseThrow();
        }
    }

    private final AccountSnapshot account;
    private final TargetState target;
    private final SortedMap<ObjectId, Members> existing;
    private final SortedMap<ObjectId, Members> desired;
    private final Set<ObjectId> kept = new HashSet<>();
    private final Map<ObjectId, Members> existingByTask = new HashMap<>();
    private final Set<ObjectId> desiredMembers = new HashSet<>();
    private final Set<ObjectId> stagedTasks = new HashSet<>();

    GraphObjectChanges(AccountSnapshot account, TargetState target) {
        this.account = account;
        this.target = target;
        this.existing = group(
                account.objects().values().stream()
                        .filter(root -> root.graphObject().isPresent() && target.manages(root.id()))
                        .map(ObservedObject::spec),
                () -> SortedCollections.index(account.specs(), ObjectSpec::id));
        this.desired = group(
                target.specs().values().stream()
                        .filter(root -> root.graphObject().isPresent()),
                () -> target.objectsAfterRelease(account));
        existing.values().forEach(graph -> graph.all().forEach(task -> existingByTask.put(task, graph)));
        desired.values().forEach(graph -> desiredMembers.addAll(graph.all()));
        for (Members before : existing.values()) {
            Members after = desired.get(before.id());
            if (after != null && movedOut(before).isEmpty()) {
                kept.add(before.id());
                stagedTasks.addAll(staying(before, after));
            }
        }
    }

    static SortedMap<ObjectId, Members> group(Stream<ObjectSpec> roots, Supplier<Map<ObjectId, ObjectSpec>> objects) {
        List<ObjectSpec> found = roots.toList();
        if (found.isEmpty()) {
            return new TreeMap<>();
        }
        Map<ObjectId, ObjectSpec> all = objects.get();
        Function<ObjectId, TaskEdges> edges =
                id -> Objects.requireNonNull(all.get(id)).edges();
        Dag<ObjectId> dag = Dag.of(all.keySet(), id -> edges.apply(id).prerequisites());
        return SortedCollections.index(
                found.stream()
                        .map(root -> new Members(
                                root,
                                dag.children(root.id()).stream()
                                        .filter(id -> edges.apply(id).finalizes() != null)
                                        .map(ObjectId::name)
                                        .findFirst(),
                                SortedCollections.set(
                                        Stream.concat(Stream.of(root.id()), dag.descendants(root.id()).stream())))),
                Members::id);
    }

    /** Returns the members that are to run in another graph. An undo takes back its own staged ones without a commit. */
    List<ObjectId> movedOut(Members before) {
        Members after = desired.get(before.id());
        return after == null
                ? List.of()
                : Stream.concat(
                                observed(before).committed().members().keySet().stream(),
                                isUncommittedUndo(before) ? Stream.empty() : before.all().stream())
                        .distinct()
                        .filter(task ->
                                target.specs().containsKey(task) && !after.all().contains(task))
                        .filter(task ->
                                !target.spec(task).graph().equals(after.root().graph()))
                        .toList();
    }

    /** Returns the tasks that belong to no other graph, either before or after the release. */
    private List<ObjectId> staying(Members before, Members after) {
        Predicate<ObjectSpec> hasItsMarker = task -> task.marker() != null
                && task.marker().equals(after.root().marker())
                && task.name().schema().equals(after.root().name().schema());
        Set<ObjectId> committed = observed(before).committed().members().keySet();
        return Stream.concat(after.all().stream(), target.removed().stream().filter(ObjectId::isTask))
                .filter(id -> before.all().contains(id)
                        || committed.contains(id)
                        || account.spec(id).map(hasItsMarker::test).orElse(true))
                .toList();
    }

    Collection<Members> existing() {
        return existing.values();
    }

    Collection<Members> desired() {
        return desired.values();
    }

    Optional<Members> existing(ObjectId graph) {
        return Optional.ofNullable(existing.get(graph));
    }

    Optional<Members> desired(ObjectId graph) {
        return Optional.ofNullable(desired.get(graph));
    }

    GraphObject observed(Members before) {
        return account.find(before.root().id())
                .flatMap(ObservedObject::graphObject)
                .orElseThrow();
    }

    boolean isKept(Members graph) {
        return kept.contains(graph.id());
    }

    /** Whether a change to this task is only staged, so that its graph can keep running. */
    boolean isStaged(ObjectId task) {
        return stagedTasks.contains(task);
    }

    boolean isMember(ObjectId task) {
        return existingByTask.containsKey(task);
    }

    boolean willBeMember(ObjectId task) {
        return desiredMembers.contains(task);
    }

    /** Whether the task is in an object that the release drops, which leaves it a suspended task with the grants it has itself. */
    boolean losesItsGraphObject(ObjectId task) {
        Members graph = existingByTask.get(task);
        return graph != null && !isKept(graph);
    }

    /** Returns an existing task as its own DDL defines it. */
    ObjectSpec observedTask(ObjectId task) {
        ObjectSpec spec = account.spec(task).orElseThrow();
        return isMember(task) ? GraphObjectDdl.asMember(spec) : spec;
    }

    /** Returns a desired task as its own DDL must define it. */
    ObjectSpec desiredTask(ObjectId task) {
        return willBeMember(task) ? GraphObjectDdl.asMember(target.spec(task)) : target.spec(task);
    }

    /** Whether the task must state what it has so far inherited, because its object loses its implicit settings. */
    boolean mustStateSettings(ObjectId task) {
        Members graph = existingByTask.get(task);
        return graph != null && losesImplicitSettings(graph);
    }

    boolean losesImplicitSettings(Members before) {
        return observed(before).hasImplicitSettings()
                && (!isKept(before) || (isInScope(before) && !leavesEditsStaged(before)));
    }

    /** Whether the plan answers for this existing object. It leaves those alone that the files do not declare. */
    boolean isInScope(Members before) {
        ObjectSpec root = desired(before.id()).map(Members::root).orElse(before.root());
        StagedGraph staged = account.openStaging(before.id());
        // An earlier attempt of the undo may have recreated an object that the release had dropped.
        boolean hasLostVersion =
                !staged.version().isEmpty() && !observed(before).isCommitted();
        return !isKept(before)
                || target.declaresGraphOf(root)
                || (target.direction() instanceof Direction.Undo
                        && (!staged.edited().isEmpty() || hasLostVersion));
    }

    /**
     * Whether this is an undo that cannot REVERT, because that would discard someone else's edits too. It then edits its
     * own tasks back and commits nothing, since the version from before the release is still the one that runs.
     */
    boolean leavesEditsStaged(Members before) {
        return isKept(before) && isUncommittedUndo(before);
    }

    private boolean isUncommittedUndo(Members before) {
        return target.direction() instanceof Direction.Undo
                && observed(before).hasStagedEdits()
                && account.openStaging(before.id()).isUncommitted(observed(before));
    }

    /** Returns the grants that the open release may have given. */
    Set<Grant> unfinishedGrants(ObjectId task) {
        return account.openRelease().map(open -> open.addedGrants().get(task)).orElseGet(TreeSet::new);
    }

    /** Returns the grants that a root is sure to have, both on its task and on its object. It is read with those of either. */
    Collection<Grant> certainGrants(ObjectId task) {
        ObjectSpec observed = account.spec(task).orElseThrow();
        if (observed.graphObject().isEmpty()) {
            return observed.grants();
        }
        Set<Grant> doubtful = losesItsGraphObject(task) || mayBeHalfGranted(task)
                ? target.spec(task).grants()
                : unfinishedGrants(task);
        return observed.grants().stream()
                .filter(grant ->
                        !doubtful.contains(grant) || !target.spec(task).grants().contains(grant))
                .toList();
    }

    /** Whether the open release or its undo may have recreated this root, and stopped among the grants before its commit. */
    private boolean mayBeHalfGranted(ObjectId root) {
        GraphObject graph =
                account.find(root).flatMap(ObservedObject::graphObject).orElseThrow();
        return (graph.pending() || !graph.isCommitted())
                && account.openRelease()
                        .filter(open -> open.existingGrants().containsKey(root))
                        .isPresent();
    }
}
