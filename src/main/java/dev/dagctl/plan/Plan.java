package dev.dagctl.plan;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.Hazard;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.sql.name.QualifiedName;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The ordered steps that bring an account to a target state, and the changes that they make.
 *
 * @param touchedObjects the objects that the steps touch, and all tasks of the graphs that they suspend or commit
 * @param rootsToDrain the roots whose runs must finish before anything is dropped or altered
 * @param changedSourcesByGraph for each graph, the changing objects that it uses
 * @param unverified the declared objects that this role cannot see or read, which the plan leaves out
 */
public record Plan(
        TargetState target,
        List<Step> steps,
        List<ObjectChange> changes,
        List<BrokenReader> brokenReaders,
        SortedSet<ObjectId> touchedObjects,
        SortedSet<ObjectId> rootsToDrain,
        SortedMap<String, SortedSet<QualifiedName>> changedSourcesByGraph,
        SortedSet<ObjectId> unverified,
        List<Finding> findings) {
    public Plan {
        steps = List.copyOf(steps);
        changes = List.copyOf(changes);
        brokenReaders = List.copyOf(brokenReaders);
        findings = List.copyOf(findings);
    }

    public List<Step> steps(Step.Phase phase) {
        return steps.stream().filter(step -> step.phase() == phase).toList();
    }

    /** Returns the objects of these steps. A root task stands for its TASK GRAPH object, unless that is only dropped. */
    public SortedSet<ObjectId> objects(Step.Action action) {
        return SortedCollections.set(steps.stream()
                .filter(step -> step.action() == action && !(action == Step.Action.DROP && step.isAboutGraphObject()))
                .map(Step::object));
    }

    /** Returns the name of each backup that the plan makes, by its source. */
    public SortedMap<ObjectId, QualifiedName> backups() {
        SortedMap<ObjectId, QualifiedName> backups = new TreeMap<>();
        steps.stream()
                .filter(step -> step.action() == Step.Action.BACKUP)
                .forEach(step -> backups.put(step.object(), BackupSteps.nameIn(step)));
        return backups;
    }

    /** Counts the changes, as in {@code 2 to create, 1 to change, 0 to drop}. */
    public String summary() {
        long created =
                changes.stream().filter(change -> change.observed().isEmpty()).count();
        long dropped =
                changes.stream().filter(change -> change.desired().isEmpty()).count();
        return "%s to create, %s to change, %s to drop".formatted(created, changes.size() - created - dropped, dropped);
    }

    /** Returns every hazard of the plan: first those of its steps, then the readers that it breaks. */
    public List<PlannedHazard> hazards() {
        return Stream.concat(
                        steps.stream()
                                .flatMap(step -> step.hazards().stream().map(hazard -> PlannedHazard.of(hazard, step))),
                        brokenReaders.stream().map(PlannedHazard::of))
                .distinct()
                .toList();
    }

    /** Returns an error for each hazard that needs an --allow and has none. */
    public List<Finding> hazardsNotAllowed(Collection<AllowOption> allowOptions) {
        return hazards().stream()
                .filter(planned -> planned.hazard().needsAllow() && !isAllowed(planned, allowOptions))
                .map(PlannedHazard::notAllowedError)
                .toList();
    }

    /** A change that resets streams which the release cannot repair is also allowed by naming all of those streams. */
    private boolean isAllowed(PlannedHazard planned, Collection<AllowOption> allowOptions) {
        Predicate<ObjectId> allowed =
                id -> allowOptions.stream().anyMatch(option -> option.allows(planned.hazard(), id));
        Set<ObjectId> brokenDependents = target.rebuilds().brokenDependents().get(planned.object());
        return allowed.test(planned.object())
                || (planned.hazard() == Hazard.STREAM_RESET
                        && brokenDependents != null
                        && brokenDependents.stream().allMatch(allowed));
    }

    Plan withChecks(Collection<ObjectId> unseen, List<BrokenReader> broken, List<Finding> more) {
        return new Plan(
                target,
                steps,
                changes,
                Stream.concat(brokenReaders.stream(), broken.stream()).toList(),
                touchedObjects,
                rootsToDrain,
                changedSourcesByGraph,
                SortedCollections.set(unseen),
                Stream.concat(findings.stream(), more.stream()).toList());
    }

    Plan withSteps(List<Step> others) {
        return new Plan(
                target,
                others,
                changes,
                brokenReaders,
                touchedObjects,
                rootsToDrain,
                changedSourcesByGraph,
                unverified,
                findings);
    }
}
