package dev.dagctl.plan;

import dev.dagctl.common.Dag;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.Fingerprints;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.ObjectIndex;
import dev.dagctl.kinds.RefreshTask;
import dev.dagctl.model.object.FormerNames;
import dev.dagctl.model.object.Hazard;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.sql.name.SchemaName;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** Assembles the plan that leads from a snapshot to a target state, for a deploy, a rollback or an undo alike. */
final class StepBuilder {
    private StepBuilder() {}

    static Plan plan(
            String project, AccountSnapshot account, TargetState target, ChangeImpact impact, AccountFacts facts) {
        TaskSteps tasks = new TaskSteps(account, target, impact);
        SuspendSteps suspensions = new SuspendSteps(account, target, impact);
        PipeSteps pipes = new PipeSteps(account, target, impact);
        CopyColumnCheck pipeColumns = CopyColumnCheck.ofPipes(account, target, facts);
        List<Step> ordered = Stream.of(
                        new IrreversibleSteps(account, target, impact)
                                .moveLast(new ObjectSteps(account, target, impact, facts)
                                        .all()
                                        .toList()),
                        tasks.all(),
                        pipes.all(),
                        suspensions.all(),
                        new GraphObjectSteps(account, target, impact.graphObjects())
                                .suspensions(suspensions.haltedObjects()))
                .flatMap(Function.identity())
                .map(step -> withMoveHazard(step, target))
                .sorted(Comparator.comparing(Step::phase))
                .toList();
        List<Step> steps = new BackupSteps(project, account, target, facts.contents()).addTo(ordered);
        List<ObjectId> refreshed = steps.stream()
                .filter(step -> step.action() == Step.Action.REFRESH)
                .map(Step::object)
                .toList();
        Set<ObjectId> committed = impact.withTheirGraphs(SortedCollections.set(steps.stream()
                .filter(step -> step.action() == Step.Action.COMMIT)
                .map(Step::object)));
        return new Plan(
                target,
                steps,
                changes(account.with(facts.dependents()), target, impact, facts.compileResults()),
                Stream.concat(facts.compileResults().brokenReaders().stream(), pipeColumns.brokenReaders().stream())
                        .toList(),
                SortedCollections.set(Stream.concat(
                        Stream.concat(suspensions.haltedObjects().stream(), committed.stream()),
                        steps.stream()
                                .map(Step::object)
                                .flatMap(id -> Stream.of(id, target.renames().currentId(id))))),
                SortedCollections.set(impact.halted().stream()
                        .filter(id -> account.spec(id)
                                .filter(task -> task.edges().isRoot())
                                .isPresent())),
                impact.readers(),
                new TreeSet<>(),
                Stream.of(
                                target.rebuilds().errors(),
                                pipes.findings(),
                                pipeColumns.findings().stream(),
                                GovernanceSteps.warnings(account, target, facts.compileResults()),
                                BackupSteps.notes(steps),
                                facts.compileResults().findings().stream(),
                                RefreshSteps.warnings(refreshed, target, account).stream())
                        .flatMap(findings -> findings)
                        .toList());
    }

    /** Adds the move hazard to a step that takes an object out of a moved_from schema. A rollback does not need it. */
    private static Step withMoveHazard(Step step, TargetState target) {
        FormerNames names = target.renames().names();
        SchemaName schema = step.object().name().schema();
        SchemaName former = names.formerId(step.object()).name().schema();
        boolean moves = step.action() == Step.Action.RENAME
                ? !former.equals(schema) && names.formerSchemas().contains(former)
                : step.action() == Step.Action.DROP
                        && step.object().isTask()
                        && target.removed().contains(step.object())
                        && names.formerSchemas().contains(schema);
        return moves && target.direction() instanceof Direction.Forward ? step.withHazards(Set.of(Hazard.MOVE)) : step;
    }

    /** Lists the changes, parents before their children. */
    private static List<ObjectChange> changes(
            AccountSnapshot account, TargetState target, ChangeImpact impact, CompileResults columns) {
        Set<ObjectId> read = SortedCollections.set(impact.differing().stream()
                .filter(id -> !id.isTask()
                        && account.find(id).isPresent()
                        && !target.removed().contains(id)));
        // Finding readers means parsing all SQL, which most plans do not need.
        Dag<ObjectId> readers = readers(read.isEmpty() ? Map.of() : target.objectsAfterRelease(account));
        return Dag.of(
                        impact.differing(),
                        id -> impact.desiredOrObserved(id).edges().prerequisites())
                .order()
                .stream()
                .map(id -> new ObjectChange(
                        id,
                        account.spec(id),
                        Optional.ofNullable(target.specs().get(id)),
                        Optional.ofNullable(target.rebuilds().causes().get(id)).map(RebuildCascade.Cause::reason),
                        Optional.ofNullable(
                                target.rebuilds().createOrAlterReasons().get(id)),
                        columns.diff(id),
                        (id.isTask() || target.renames().objects().isEmpty()) && wasChangedManually(id, account),
                        read.contains(id)
                                ? readers.descendantsUpTo(id, impact.differing()::contains)
                                : new TreeSet<>()))
                .toList();
    }

    /**
     * Returns the DAG in which each object follows those that it uses. A task that only refreshes a table is left out.
     */
    private static Dag<ObjectId> readers(Map<ObjectId, ObjectSpec> objects) {
        ObjectIndex index = new ObjectIndex(objects.values().stream());
        return Dag.of(
                objects.values().stream()
                        .filter(object -> RefreshTask.tableOf(object).isEmpty())
                        .map(ObjectSpec::id)
                        .toList(),
                id -> Kinds.dependencies(id).references(Objects.requireNonNull(objects.get(id))).stream()
                        .flatMap(reference -> index.named(reference).stream())
                        .map(ObjectSpec::id)
                        .toList());
    }

    static boolean wasChangedManually(ObjectId id, AccountSnapshot account) {
        boolean touched = account.head(id.name().schema())
                .open()
                .filter(open -> open.affected().contains(id))
                .isPresent();
        return !touched
                && account.deployedFingerprint(id).isPresent()
                && account.spec(id)
                        .filter(observed -> Fingerprints.isAsDeployed(observed, account))
                        .isEmpty();
    }
}
