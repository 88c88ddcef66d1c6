package dev.dagctl.plan;

import dev.dagctl.common.Messages;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.ObservedObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Finds where a plan would affect something that the project does not manage: an unmanaged task whose parent is
 * managed, a managed task in an unmanaged graph, or an object that a rebuild breaks.
 */
final class UnmanagedDependentsCheck {
    private UnmanagedDependentsCheck() {}

    static List<Finding> of(Plan plan, AccountSnapshot account, ChangeImpact impact) {
        TargetState target = plan.target();
        List<Finding> findings = new ArrayList<>();
        for (Step step : plan.steps()) {
            if (step.object().isTask() && !target.manages(step.object())) {
                findings.add(Finding.error(
                        "predecessor %s is started and is not managed by this project".formatted(step.object()),
                        "suspend it yourself for the deploy, or declare it too and use --adopt"));
            }
        }
        Set<ObjectId> dropped = plan.objects(Step.Action.DROP);
        Set<ObjectId> managed = impact.withTheirGraphs(target.specs().keySet());
        for (ObservedObject observed : account.objects().values()) {
            Optional<ObjectId> graphObject = observed.spec().graphObject();
            if (graphObject.isPresent()
                    && !target.manages(observed.id())
                    && (managed.contains(observed.id()) || impact.affected().contains(observed.id()))) {
                findings.add(
                        Finding.error(
                                "%s is the root of %s, where changes would only be staged, and is not managed by this project"
                                        .formatted(observed.id(), graphObject.get()),
                                "declare the whole graph with strategy: atomic and use --adopt, or take this project's tasks out of it"));
            }
            if (!target.manages(observed.id())) {
                observed.spec().edges().prerequisites().stream()
                        .filter(target::manages)
                        .forEach(parent -> findings.add(dependencyFinding(
                                observed.spec(),
                                parent,
                                dropped.contains(parent) || edgeBecomesInvalid(observed.spec(), parent, target))));
            }
        }

        target.rebuilds()
                .brokenDependents()
                .forEach((source, others) -> findings.add(Finding.warning(
                        "the change of %s breaks what is not declared here: %s"
                                .formatted(source, Messages.list(others)),
                        "deploy their files in the same release, or recreate them afterwards")));
        return findings;
    }

    /**
     * Whether the edge to the parent becomes invalid. A root can have only one finalizer, and a finalizer has no
     * children.
     */
    private static boolean edgeBecomesInvalid(ObjectSpec unmanaged, ObjectId parent, TargetState target) {
        TaskEdges edges = target.spec(parent).edges();
        if (unmanaged.edges().finalizes() == null) {
            return edges.finalizes() != null;
        }
        return !edges.isRoot()
                || target.specs().values().stream()
                        .anyMatch(task -> parent.name().equals(task.edges().finalizes()));
    }

    private static Finding dependencyFinding(ObjectSpec unmanaged, ObjectId parent, boolean wouldDetach) {
        String fact = "%s is not declared here, but depends on %s".formatted(unmanaged.id(), parent);
        return wouldDetach
                ? Finding.error(
                        fact + ", and this deploy would detach it",
                        "declare it and use --adopt, detach it, or deploy with --strategy in-place if its parent stays")
                : Finding.warning(fact, "a deploy that drops or replaces its parent will be refused");
    }
}
