package dev.dagctl.plan;

import dev.dagctl.common.Dag;
import dev.dagctl.kinds.DdlClauses;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.plan.Step.Action;
import dev.dagctl.plan.Step.Phase;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.QualifiedName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Builds the steps that drop, create and alter tasks. In every deploy strategy, obsolete tasks and edges are removed
 * before any new ones are added, so that no task ever has both a schedule and a parent. The strategies differ only in
 * which tasks they drop, and when: a task leaves a TASK GRAPH object with a commit, and is dropped only after that.
 */
final class TaskSteps {
    private final AccountSnapshot account;
    private final TargetState target;
    private final ChangeImpact impact;
    private final GraphObjectChanges graphs;
    private final GraphObjectSteps graphSteps;

    private final List<ObjectId> oldLeavesFirst;
    private final List<ObjectId> newRootsFirst;

    TaskSteps(AccountSnapshot account, TargetState target, ChangeImpact impact) {
        this.account = account;
        this.target = target;
        this.impact = impact;
        this.graphs = impact.graphObjects();
        this.graphSteps = new GraphObjectSteps(account, target, graphs);
        this.newRootsFirst = rootsFirst(
                target.specs().values().stream().filter(spec -> spec.id().isTask()));
        this.oldLeavesFirst =
                leavesFirst(account.specs().filter(spec -> spec.id().isTask()));
    }

    Stream<Step> all() {
        List<Step> steps = Stream.of(probe(), graphSteps.drops(), dropOrDetach(), createOrAlter())
                .flatMap(Function.identity())
                .toList();
        return Stream.concat(steps.stream(), graphSteps.commits(steps));
    }

    /**
     * A deployed task that is no longer listed was either dropped, or transferred to a role that hides it from this
     * one. Only a CREATE can tell which, and it should fail before any root is suspended.
     */
    private Stream<Step> probe() {
        return newRootsFirst.stream()
                .filter(id -> account.find(id).isEmpty() && StepBuilder.wasChangedManually(id, account))
                .flatMap(id -> {
                    ObjectSpec task = target.spec(id)
                            .withoutProperties(key -> !key.equals(TaskKind.WAREHOUSE) && !key.equals(TaskKind.BODY));
                    return Stream.of(
                                    Kinds.TASK.create(
                                            ObjectSpec.of(id, task.marker(), task.properties(), TaskEdges.NONE)),
                                    Step.drop(Phase.PROBE, id, Set.of()).sql())
                            .map(sql -> Step.of(Phase.PROBE, Action.PROBE, id, sql));
                });
    }

    private Stream<Step> dropOrDetach() {
        return oldLeavesFirst.stream().flatMap(id -> {
            if (isDropped(id)) {
                return graphs.isStaged(id)
                        ? dropAfterCommit(observedSpec(id))
                        : Stream.of(Step.drop(Phase.DETACH, id, Set.of()));
            }
            return needsCreateOrAlter(id) ? detach(observedSpec(id), graphs.desiredTask(id)) : Stream.empty();
        });
    }

    private Stream<Step> dropAfterCommit(ObjectSpec task) {
        List<QualifiedName> leavingToo = task.edges().after().stream()
                .filter(parent -> target.removed().contains(ObjectId.task(parent)))
                .toList();
        return Stream.concat(
                detach(task, task.withEdges(TaskEdges.after(leavingToo))),
                Stream.of(Step.drop(Phase.DROP_DETACHED, task.id(), Set.of())));
    }

    private Stream<Step> detach(ObjectSpec observed, ObjectSpec desired) {
        ObjectId id = observed.id();
        List<Step> steps = new ArrayList<>();
        QualifiedName finalized = observed.edges().finalizes();
        if (finalized != null && !finalized.equals(desired.edges().finalizes())) {
            steps.add(Step.of(Phase.DETACH, Action.UNLINK, id, Sql.of("ALTER %s UNSET FINALIZE", id.sql())));
        }
        List<QualifiedName> parents = observed.edges().after().stream()
                .filter(parent -> !desired.edges().after().contains(parent))
                .toList();
        if (!parents.isEmpty()) {
            steps.add(Step.of(
                    Phase.DETACH,
                    Action.UNLINK,
                    id,
                    Sql.of("ALTER %s REMOVE AFTER %s", id.sql(), TaskKind.names(parents))));
        }
        Kinds.TASK
                .unsetObsolete(observed, desired)
                .ifPresent(unset -> steps.add(Step.of(Phase.DETACH, Action.ALTER, id, unset)));
        return steps.stream();
    }

    private Stream<Step> createOrAlter() {
        // An object names its root and its finalizer, so they come before it is altered, and every other task after.
        Map<Boolean, List<ObjectId>> isNamedByObject = newRootsFirst.stream()
                .collect(Collectors.partitioningBy(id -> graphs.willBeMember(id)
                        && target.spec(id).edges().after().isEmpty()));
        Stream<Step> grants = newRootsFirst.stream()
                .flatMap(id -> Step.grants(
                        Phase.CREATE, target.spec(id), isCreated(id) ? Set.of() : graphs.certainGrants(id)));
        return Stream.of(
                        isNamedByObject.getOrDefault(true, List.of()).stream().flatMap(this::define),
                        graphSteps.alterations(),
                        isNamedByObject.getOrDefault(false, List.of()).stream().flatMap(this::define),
                        graphSteps.creations(),
                        grants)
                .flatMap(Function.identity());
    }

    private Stream<Step> define(ObjectId id) {
        ObjectSpec task = graphs.desiredTask(id);
        if (isCreated(id)) {
            return Stream.of(Step.of(Phase.CREATE, Action.CREATE, id, Kinds.TASK.create(task)));
        }
        List<Sql> statements = needsCreateOrAlter(id)
                ? Kinds.TASK.alter(task)
                : Objects.equals(observedSpec(id).marker(), task.marker())
                        ? List.of()
                        : List.of(DdlClauses.setComment(task));
        return statements.stream().map(sql -> Step.of(Phase.CREATE, Action.ALTER, id, sql));
    }

    private boolean isDropped(ObjectId id) {
        return target.removed().contains(id) || impact.recreated().contains(id);
    }

    private boolean isCreated(ObjectId id) {
        return account.find(id).isEmpty() || impact.recreated().contains(id);
    }

    /** Whether a task that is not dropped needs a CREATE OR ALTER, and not just a new ownership marker. */
    private boolean needsCreateOrAlter(ObjectId id) {
        return target.specs().containsKey(id)
                && (!observedSpec(id).matchesIgnoringMarker(graphs.desiredTask(id))
                        || hasDroppedParent(id)
                        || graphs.mustStateSettings(id));
    }

    private boolean hasDroppedParent(ObjectId id) {
        return observedSpec(id).edges().prerequisites().stream().anyMatch(this::isDropped);
    }

    private ObjectSpec observedSpec(ObjectId id) {
        return graphs.observedTask(id);
    }

    /** Orders objects graph by graph, with parents before children and finalizers last. */
    static List<ObjectId> rootsFirst(Stream<ObjectSpec> specs) {
        Map<ObjectId, TaskEdges> tasks = new LinkedHashMap<>();
        specs.forEach(spec -> tasks.put(spec.id(), spec.edges()));
        Function<ObjectId, TaskEdges> edges = id -> Objects.requireNonNull(tasks.get(id));
        Dag<ObjectId> dag = Dag.of(tasks.keySet(), id -> edges.apply(id).prerequisites());
        List<List<ObjectId>> graphs = new ArrayList<>();
        Map<ObjectId, List<ObjectId>> graphOf = new HashMap<>();
        for (Set<ObjectId> members : dag.components()) {
            List<ObjectId> graph = new ArrayList<>();
            graphs.add(graph);
            members.forEach(id -> graphOf.put(id, graph));
        }
        dag.order().forEach(id -> Objects.requireNonNull(graphOf.get(id)).add(id));
        return graphs.stream()
                .flatMap(graph -> graph.stream()
                        .sorted(Comparator.comparing(id -> edges.apply(id).finalizes() != null)))
                .toList();
    }

    static List<ObjectId> leavesFirst(Stream<ObjectSpec> specs) {
        List<ObjectId> reversed = new ArrayList<>(rootsFirst(specs));
        Collections.reverse(reversed);
        return reversed;
    }
}
