package dev.dagctl.plan;

import dev.dagctl.model.Finding;
import dev.dagctl.model.Hazard;
import dev.dagctl.model.ObjectId;
import dev.dagctl.model.Sorted;
import dev.dagctl.model.Words;
import dev.dagctl.sql.QualifiedName;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;

/**
 * The statements that take an account to a goal, and the reasons for them.
 *
 * @param held the objects that the steps touch, with all tasks of the graphs that they suspend
 * @param drained the roots whose runs must end before anything is taken down
 * @param readers by graph, the changing objects that it uses
 * @param unverified the declared objects that the role cannot see or read, which the plan leaves out
 */
public record Plan(
        Goal goal,
        List<Step> steps,
        List<Change> changes,
        SortedSet<ObjectId> held,
        SortedSet<ObjectId> drained,
        SortedMap<String, SortedSet<QualifiedName>> readers,
        SortedSet<ObjectId> unverified,
        List<Finding> findings) {
    public Plan {
        steps = List.copyOf(steps);
        changes = List.copyOf(changes);
        findings = List.copyOf(findings);
    }

    public List<Step> steps(Step.Phase phase) {
        return steps.stream().filter(step -> step.phase() == phase).toList();
    }

    public SortedSet<ObjectId> objects(Step.Action action) {
        return Sorted.set(steps.stream().filter(step -> step.action() == action).map(Step::object));
    }

    /** As in {@code 2 to create, 1 to change, 0 to drop}. */
    public String summary() {
        long created =
                changes.stream().filter(change -> change.found().isEmpty()).count();
        long dropped =
                changes.stream().filter(change -> change.wanted().isEmpty()).count();
        return "%s to create, %s to change, %s to drop".formatted(created, changes.size() - created - dropped, dropped);
    }

    /** An error for each hazard that needs leave and has none. */
    public List<Finding> hazardsNotAllowed(Collection<Allowance> allowances) {
        return steps.stream()
                .flatMap(step -> step.hazards().stream()
                        .filter(Hazard::needsPermission)
                        .filter(hazard ->
                                allowances.stream().noneMatch(allowance -> allowance.allows(hazard, step.object())))
                        .map(hazard -> Finding.error(
                                "%s needs --allow %s: %s".formatted(step.object(), hazard, hazard.consequence()),
                                "if you mean it, add --allow "
                                        + Words.argument(
                                                hazard + ":" + step.object().name()))))
                .toList();
    }

    Plan noting(Collection<ObjectId> unseen, List<Finding> more) {
        return new Plan(goal, steps, changes, held, drained, readers, Sorted.set(unseen), more);
    }
}
