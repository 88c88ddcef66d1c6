package dev.dagctl.plan;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.GraphObjectDdl;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.GraphObject;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.model.state.TaskState;
import dev.dagctl.plan.GraphObjectChanges.Members;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Undoes the edits that a release has staged in TASK GRAPH objects and has not committed. It plans a REVERT for each, and
 * predicts the account after it, from which the rest of the undo is planned as usual.
 */
final class StagedEditsUndo {
    private final DesiredState before;
    private final AccountSnapshot listed;
    private final List<Step> reverts = new ArrayList<>();
    private final Map<ObjectId, ObservedObject> reverted = new HashMap<>();
    private final Set<ObjectId> leftAsTheyAre = new HashSet<>();

    /** Takes the definitions that the affected objects had before the open release. */
    StagedEditsUndo(DesiredState before, AccountSnapshot listed) {
        this.before = before;
        this.listed = listed;
        Stream<ObjectSpec> roots = listed.objects().values().stream()
                .filter(root -> root.graphObject()
                        .filter(graph -> graph.hasStagedEdits()
                                && listed.openStaging(graph.id()).isUncommitted(graph))
                        .isPresent())
                .map(ObservedObject::spec);
        GraphObjectChanges.group(roots, () -> SortedCollections.index(listed.specs(), ObjectSpec::id))
                .values()
                .forEach(this::undo);
    }

    private void undo(Members staged) {
        ObservedObject root = listed.find(staged.root().id()).orElseThrow();
        GraphObject graph = root.graphObject().orElseThrow();
        Set<ObjectId> own = listed.openStaging(graph.id()).edited();
        Set<ObjectId> committed = graph.committed().members().keySet();
        List<ObservedObject> tasks = Stream.concat(staged.all().stream(), committed.stream())
                .distinct()
                .flatMap(id -> listed.find(id).stream())
                .toList();
        if (graph.hasEditsBeyond(own)) {
            tasks.stream()
                    .map(ObservedObject::id)
                    .filter(id -> !own.contains(id))
                    .forEach(leftAsTheyAre::add);
            return;
        }
        reverts.add(GraphObjectSteps.alter(Step.Phase.REVERT, Step.Action.REVERT, staged.root()));
        for (ObservedObject task : tasks) {
            String id = Objects.requireNonNull(task.state()).id();
            if (!committed.contains(task.id())) {
                // REVERT detaches a task that has joined the graph, and keeps the rest of its definition.
                reverted.put(
                        task.id(),
                        task.with(GraphObjectDdl.asMember(task.spec()).withEdges(TaskEdges.NONE))
                                .with(new TaskState(id, false, "", "", "")));
                continue;
            }
            ObjectSpec old = before.objects().getOrDefault(task.id(), task.spec());
            ObservedObject restored = task.with(
                    old.withoutGrants(old.grants()).withGrants(task.spec().grants()));
            TaskState state = Objects.requireNonNull(root.state());
            reverted.put(
                    task.id(),
                    restored.with(
                            old.graphObject().isPresent()
                                    ? new TaskState(
                                                    id,
                                                    state.started(),
                                                    state.suspendedBecause(),
                                                    state.suspendedOn(),
                                                    "")
                                            .with(graph.reverted(old.marker()))
                                    : new TaskState(id, true, "", "", "")));
        }
    }

    /** Returns the account as the REVERT steps will leave it. */
    AccountSnapshot account() {
        return reverted.isEmpty() ? listed : listed.with(reverted.values());
    }

    /** Returns the definition to restore. A task that the release did not edit keeps what someone else has staged. */
    ObjectSpec restored(ObjectSpec old) {
        return leftAsTheyAre.contains(old.id()) ? listed.spec(old.id()).orElseThrow() : old;
    }

    /** A task that the release made a root is read with the grants of its object, which it must not take with it. */
    ObjectSpec withoutGraphGrants(ObjectSpec restored) {
        Optional<ObjectId> graph = listed.spec(restored.id()).flatMap(ObjectSpec::graphObject);
        ObjectSpec old = before.objects().get(restored.id());
        return graph.isEmpty() || old == null
                ? restored
                : restored.withoutGrants(before.objects().values().stream()
                        .filter(root -> root.graphObject().equals(graph))
                        .flatMap(root -> root.grants().stream())
                        .filter(grant -> !old.grants().contains(grant))
                        .toList());
    }

    Plan addTo(Plan plan) {
        return plan.withSteps(Stream.concat(reverts.stream(), plan.steps().stream())
                .sorted(Comparator.comparing(Step::phase))
                .toList());
    }
}
