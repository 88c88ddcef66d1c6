package dev.dagctl.plan;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.ObjectIndex;
import dev.dagctl.kinds.SignalTasks;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.QualifiedName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Works out which objects differ from the target state, and which tasks are affected by that. */
final class ChangeImpact {
    private final AccountSnapshot account;
    private final TargetState target;
    private final SortedSet<ObjectId> differing;
    private final ObjectIndex index;
    private final SortedMap<String, SortedSet<QualifiedName>> readers = new TreeMap<>();
    private final List<SortedSet<ObjectId>> groups;
    private final Set<ObjectId> recreated;
    private final Set<ObjectId> affected;
    private final Set<ObjectId> halted;
    private final GraphObjectChanges graphObjects;

    ChangeImpact(AccountSnapshot account, TargetState target) {
        this.account = account;
        this.target = target;
        this.index = new ObjectIndex(target.specs().values().stream());
        this.differing = SortedCollections.set(Stream.of(
                        target.differingFrom(account),
                        target.rebuilds().causes().keySet(),
                        target.rebuilds().createOrAlterReasons().keySet(),
                        target.renames().objects())
                .flatMap(Set::stream));
        this.groups = target.linkedTasks(account);
        this.graphObjects = new GraphObjectChanges(account, target);
        this.recreated = findRecreated();
        Set<ObjectId> reached = new HashSet<>(differing);
        reached.addAll(recreated);
        reached.addAll(graphObjects.existing().stream()
                .filter(graph -> !graphObjects.isKept(graph) || graphObjects.losesImplicitSettings(graph))
                .map(graph -> graph.root().id())
                .toList());
        Set<ObjectId> users = findUsers();
        this.affected = withTheirGraphs(SortedCollections.set(Stream.concat(reached.stream(), users.stream())));
        reached.removeIf(graphObjects::isStaged);
        reached.addAll(users);
        this.halted = withTheirGraphs(reached);
    }

    GraphObjectChanges graphObjects() {
        return graphObjects;
    }

    /** The affected tasks that must not run during the release: all but those of graphs in which every change is staged. */
    Set<ObjectId> halted() {
        return halted;
    }

    SortedSet<ObjectId> differing() {
        return differing;
    }

    /** The existing tasks that the release drops and creates again. */
    Set<ObjectId> recreated() {
        return recreated;
    }

    /** Every task of each graph that changes, or that uses an object that changes. */
    Set<ObjectId> affected() {
        return affected;
    }

    SortedMap<String, SortedSet<QualifiedName>> readers() {
        return readers;
    }

    /** The given tasks and all tasks that are connected to them, before or after the release. */
    Set<ObjectId> withTheirGraphs(Set<ObjectId> tasks) {
        return SortedCollections.set(groups.stream()
                .filter(group -> group.stream().anyMatch(tasks::contains))
                .flatMap(Set::stream));
    }

    /** The index of the target state's objects. */
    ObjectIndex index() {
        return index;
    }

    ObjectSpec desiredOrObserved(ObjectId id) {
        return Optional.ofNullable(target.specs().get(id))
                .or(() -> account.spec(id))
                .orElseThrow();
    }

    boolean differsOnlyInMarker(ObjectId id) {
        ObjectSpec desired = target.specs().get(id);
        return desired != null
                && account.spec(id).filter(desired::matchesIgnoringMarker).isPresent();
    }

    private Set<ObjectId> findRecreated() {
        Set<String> graphs = SortedCollections.set(differing.stream()
                .filter(id -> id.isTask() && !differsOnlyInMarker(id))
                .flatMap(id -> Stream.concat(
                        account.spec(id).stream(),
                        Stream.ofNullable(target.specs().get(id))))
                .map(ObjectSpec::graph)
                .filter(target.replacedGraphs()::contains));
        return SortedCollections.set(target.specs().values().stream()
                .filter(task -> task.id().isTask()
                        && graphs.contains(task.graph())
                        && !graphObjects.willBeMember(task.id())
                        && account.find(task.id()).isPresent())
                .map(ObjectSpec::id));
    }

    /**
     * Finds the tasks that use a changing object. The old version of a TASK GRAPH object would run until the commit, so what
     * it uses counts too. Its new version runs only afterwards, and so does not have to wait for a new object.
     */
    private Set<ObjectId> findUsers() {
        List<ObjectId> objects = differing.stream().filter(id -> !id.isTask()).toList();
        if (objects.isEmpty()) {
            return Set.of();
        }
        Set<ObjectReference> changing = SortedCollections.set(objects.stream().map(ObjectIndex::referenceTo));
        Set<ObjectReference> existing = SortedCollections.set(objects.stream()
                .filter(id -> account.find(id).isPresent())
                .flatMap(id -> Stream.of(id, target.renames().currentId(id)))
                .map(ObjectIndex::referenceTo));
        Set<ObjectId> tasks = new HashSet<>();
        for (ObjectSpec task : target.specs().values()) {
            if (task.id().isTask() && uses(task, index, graphObjects.isStaged(task.id()) ? existing : changing)) {
                tasks.add(task.id());
            }
        }
        if (existing.isEmpty() || graphObjects.existing().isEmpty()) {
            return tasks;
        }
        ObjectIndex observed = new ObjectIndex(account.specs());
        for (GraphObjectChanges.Members graph : graphObjects.existing()) {
            // Under the edits of an unfinished release, the version that runs cannot be seen.
            boolean isHidden = graphObjects.observed(graph).hasStagedEdits()
                    && !account.openStaging(graph.id()).edited().isEmpty();
            for (ObjectId task : graph.all()) {
                if (uses(account.spec(task).orElseThrow(), observed, existing) || isHidden) {
                    tasks.add(task);
                }
            }
        }
        return tasks;
    }

    /**
     * Whether a task uses one of these objects, which are then recorded for its graph: in its body or condition, through a
     * dynamic table of its own graph, or through the views, streams and routines that those refer to.
     */
    private boolean uses(ObjectSpec task, ObjectIndex objects, Set<ObjectReference> changing) {
        List<ObjectReference> used = new ArrayList<>(Kinds.TASK.references(task));
        // Lineage covers only the user's SQL, but a finalizer fails just as well without its signal's table.
        SignalTasks.sentBy(task).forEach(table -> used.add(ObjectReference.table(table)));
        List.copyOf(used).stream()
                .flatMap(reference -> objects.named(reference).stream())
                .filter(table -> table.graph().equals(task.graph()))
                .forEach(table -> used.addAll(objects.lineage(table).references()));
        if (task.edges().isRoot()) {
            target.declaredUses()
                    .getOrDefault(task.graph(), new TreeSet<>())
                    .forEach(name -> used.add(ObjectReference.table(name)));
        }
        List<ObjectReference> found = objects.transitiveReferences(used).stream()
                .filter(changing::contains)
                .toList();
        found.forEach(reference ->
                readers.computeIfAbsent(task.graph(), graph -> new TreeSet<>()).add(reference.name()));
        return !found.isEmpty();
    }
}
