package dev.dagctl.plan;

import dev.dagctl.kinds.Kinds;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.plan.Step.Phase;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Builds the steps that suspend tasks before a release changes them, and resume them afterwards. {@link PipeSteps}
 * does the same for pipes.
 */
final class SuspendSteps {
    private final AccountSnapshot account;
    private final TargetState target;
    private final ChangeImpact impact;
    private final Set<ObjectId> haltedObjects;

    SuspendSteps(AccountSnapshot account, TargetState target, ChangeImpact impact) {
        this.account = account;
        this.target = target;
        this.impact = impact;
        // Even suspending or resuming a child is possible only while its root is suspended.
        Set<ObjectId> reached = new HashSet<>(impact.halted());
        target.specs().values().stream()
                .filter(task -> !task.edges().isRoot()
                        && !impact.graphObjects().willBeMember(task.id())
                        && isStarted(task.id()) != target.started().contains(task.id()))
                .forEach(task -> reached.add(task.id()));
        this.haltedObjects = impact.withTheirGraphs(reached);
    }

    /** The objects that must not run during the cutover. A task graph is included whole, or not at all. */
    Set<ObjectId> haltedObjects() {
        return haltedObjects;
    }

    Stream<Step> all() {
        return Stream.concat(suspendRoots(), resume());
    }

    private Stream<Step> suspendRoots() {
        return TaskSteps.rootsFirst(account.specs().filter(spec -> spec.id().isTask())).stream()
                .filter(id -> observedEdges(id).isRoot() && isStarted(id))
                .filter(id -> haltedObjects.contains(id)
                        || (target.specs().containsKey(id) && !target.started().contains(id)))
                .map(id -> Step.suspend(Phase.SUSPEND, id));
    }

    /** Roots come last, so that no graph starts before the children of every graph are in their final state. */
    private Stream<Step> resume() {
        return TaskSteps.leavesFirst(target.specs().values().stream()
                        .filter(spec -> spec.id().isTask()))
                .stream()
                .filter(id -> !impact.graphObjects().willBeMember(id))
                .sorted(Comparator.comparing(id -> target.spec(id).edges().isRoot()))
                .flatMap(id -> {
                    boolean stillStarted = isStarted(id)
                            && !impact.recreated().contains(id)
                            && !(observedEdges(id).isRoot() && haltedObjects.contains(id));
                    if (target.started().contains(id)) {
                        return stillStarted && !mayLoseParents(id) ? Stream.empty() : Stream.of(Step.resume(id));
                    }
                    return stillStarted && !observedEdges(id).isRoot()
                            ? Stream.of(Step.suspend(Phase.RESUME, id))
                            : Stream.empty();
                });
    }

    /** Snowflake suspends a task that is left with no parent, even for a moment. */
    private boolean mayLoseParents(ObjectId id) {
        return !observedEdges(id).equals(target.spec(id).edges())
                || observedEdges(id).prerequisites().stream()
                        .anyMatch(parent -> target.removed().contains(parent)
                                || impact.recreated().contains(parent));
    }

    /** A member of a TASK GRAPH object is never started itself, and {@link GraphObjectSteps} suspends the object. */
    private boolean isStarted(ObjectId id) {
        return !impact.graphObjects().isMember(id)
                && account.find(id).filter(Kinds::isStarted).isPresent();
    }

    private TaskEdges observedEdges(ObjectId id) {
        return account.spec(id).orElseThrow().edges();
    }
}
