package dev.dagctl.plan;

import dev.dagctl.common.Messages;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.pipeline.DeployStrategy;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.GraphObject;
import dev.dagctl.model.state.TaskState;
import dev.dagctl.model.state.TaskStatus;
import dev.dagctl.plan.GraphObjectChanges.Members;
import dev.dagctl.sql.name.QualifiedName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds the reasons to refuse a plan for TASK GRAPH objects, and explains why one is suspended for a change of its tasks. */
public final class GraphObjectCheck {
    /** The code of the error that someone else has staged edits, which a commit would publish and a REVERT would discard. */
    public static final String STAGED_EDITS = "staged-edits";

    private static final String SUSPENDS = "atomic-suspends";

    private final AccountSnapshot account;
    private final TargetState target;
    private final GraphObjectChanges graphs;

    GraphObjectCheck(AccountSnapshot account, TargetState target, GraphObjectChanges graphs) {
        this.account = account;
        this.target = target;
        this.graphs = graphs;
    }

    List<Finding> all(DesiredState desiredState, PlanSettings settings, Map<QualifiedName, TaskStatus> statuses) {
        return Stream.of(
                        stagedEdits().stream(),
                        strategyOption(desiredState, settings),
                        graphs.existing().stream().flatMap(graph -> unmanaged(graph, settings).stream()),
                        graphs.existing().stream().flatMap(this::dropped),
                        graphs.desired().stream().flatMap(graph -> pausedNodes(graph, statuses)),
                        graphs.desired().stream().flatMap(graph -> converted(graph).stream()),
                        graphs.desired().stream().flatMap(graph -> newRoot(graph).stream()))
                .flatMap(Function.identity())
                .toList();
    }

    List<Finding> stagedEdits() {
        List<Finding> errors = new ArrayList<>();
        for (Members before : graphs.existing()) {
            GraphObject graph = graphs.observed(before);
            Set<ObjectId> own = account.openStaging(graph.id()).edited();
            if (graphs.isInScope(before) && !graphs.leavesEditsStaged(before) && graph.hasEditsBeyond(own)) {
                errors.add(Finding.error(
                                graph.describeEditsBeyond(own),
                                own.isEmpty()
                                        ? "ALTER %1$s COMMIT; publishes them, and ALTER %1$s REVERT; discards them"
                                                .formatted(graph.id().sql())
                                        : "ALTER %s REVERT; discards them. Do not commit them: the open release has staged edits there too"
                                                .formatted(graph.id().sql()))
                        .withCode(STAGED_EDITS));
            }
        }
        return errors;
    }

    private static Stream<Finding> strategyOption(DesiredState desiredState, PlanSettings settings) {
        return settings.strategy().stream()
                .flatMap(option -> desiredState.graphs().values().stream()
                        .filter(graph ->
                                (graph.strategy() == DeployStrategy.ATOMIC) != (option == DeployStrategy.ATOMIC))
                        .map(graph -> option == DeployStrategy.ATOMIC
                                ? Finding.error(
                                        "--strategy atomic does not convert graph %s".formatted(graph.name()),
                                        "write strategy: atomic in its YAML")
                                : Finding.note(
                                        "graph %s has strategy: atomic, so --strategy %s does not apply to it"
                                                .formatted(graph.name(), option),
                                        "to convert it, change the strategy in its YAML"))
                        .map(finding -> finding.withCode("strategy-option")));
    }

    private Optional<Finding> unmanaged(Members before, PlanSettings settings) {
        GraphObject graph = graphs.observed(before);
        boolean isClaimed = graph.comment().marker() != null
                || settings.adopt()
                || account.openStaging(graph.id()).edited().contains(graph.id());
        return isClaimed || !graphs.isInScope(before)
                ? Optional.empty()
                : Optional.of(Finding.error(
                                "%s belongs to %s, which dagctl does not manage"
                                        .formatted(before.root().id(), graph.id()),
                                graphs.isKept(before)
                                        ? "take it over with --adopt"
                                        : "drop that object, or let --adopt drop it")
                        .withCode("unmanaged-graph-object"));
    }

    private Stream<Finding> dropped(Members before) {
        if (graphs.isKept(before)) {
            return Stream.empty();
        }
        String graph = before.root().graph();
        List<ObjectId> moved = graphs.movedOut(before);
        Stream<Finding> stranded = before.all().stream()
                .filter(task -> !target.manages(task) && !graphs.willBeMember(task))
                .map(task -> Finding.error(
                                "%s is not declared here, and dropping %s would leave it suspended"
                                        .formatted(task, before.id()),
                                "declare it and use --adopt, or take it out of the graph")
                        .withCode("unmanaged-member"));
        boolean goesOn = before.all().stream().anyMatch(target.specs()::containsKey)
                || target.renames().names().graphs().containsValue(graph);
        Finding note = moved.isEmpty()
                ? Finding.note(
                        "%s is suspended and dropped, and its runs can no longer be retried".formatted(before.id()), "")
                : Finding.note(
                        "%s is suspended and recreated, because one commit cannot move a task to another graph: %s"
                                .formatted(before.id(), Messages.list(moved)),
                        "to keep it running, remove the task in one release, and add it to the other graph in the next");
        return Stream.concat(stranded, goesOn ? Stream.of(note.withCode(SUSPENDS)) : Stream.empty());
    }

    private Optional<Finding> converted(Members after) {
        boolean converts = graphs.existing(after.id()).isEmpty()
                && after.all().stream().anyMatch(task -> account.started(task) && !graphs.isMember(task));
        return converts
                ? Optional.of(Finding.note(
                                "graph %s becomes %s, and is suspended for this one release"
                                        .formatted(after.root().graph(), after.id()),
                                "")
                        .withCode(SUSPENDS))
                : Optional.empty();
    }

    private Optional<Finding> newRoot(Members after) {
        return graphs.existing(after.id())
                .map(before -> before.root().id())
                .filter(root -> graphs.isKept(after)
                        && account.started(root)
                        && !root.equals(after.root().id()))
                .map(root -> Finding.note(
                                "graph %s gets another root, so it is suspended until the commit"
                                        .formatted(after.root().graph()),
                                "with root: auto, the root stays the same whatever the nodes are")
                        .withCode(SUSPENDS));
    }

    /** Every member of an object runs, so a paused task would start running when it joins one. */
    private Stream<Finding> pausedNodes(Members after, Map<QualifiedName, TaskStatus> statuses) {
        List<TaskStatus> children = after.all().stream()
                .flatMap(task -> Stream.ofNullable(
                        statuses.get(target.renames().names().formerId(task).name())))
                .filter(status -> status.position() == TaskStatus.Position.CHILD)
                .toList();
        // When someone drops the object or its root, all the tasks are left suspended, and not one has been paused.
        boolean lostItsObject = children.stream()
                .allMatch(status -> !status.started()
                        && !status.graph().isEmpty()
                        && !status.reason().equals(TaskState.BY_USER));
        return children.stream()
                .filter(status -> status.paused() && !lostItsObject)
                .map(status -> Finding.error(
                                "task %s is paused, and would start running in graph %s: with strategy: atomic, a single node cannot be paused"
                                        .formatted(status.task(), after.root().graph()),
                                status.graph().isEmpty()
                                        ? "resume it first, or take it out of the graph"
                                        : "remove it from the graph, or first run "
                                                + Messages.command(
                                                        "resume",
                                                        status.graph(),
                                                        status.task().name().name()))
                        .withCode("paused-node"));
    }
}
