package dev.dagctl.plan;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.OpenRelease;
import dev.dagctl.model.state.TaskStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Plans the steps that restore the objects of an unfinished release to their state before it. */
final class UndoPlanner {
    private UndoPlanner() {}

    static Plan plan(Direction.Undo undo, DesiredState before, AccountSnapshot listed, AccountFacts known) {
        OpenRelease open = undo.open();
        DesiredState old = before.only(spec -> open.affected().contains(spec.id()));
        PendingRenames renames = new RenameResolver(undo, old, listed, ResumePolicy.statuses(listed)).renames();
        StagedEditsUndo staged = new StagedEditsUndo(old, listed);
        AccountSnapshot account = renames.applyTo(staged.account());
        AccountFacts facts = known.afterRenames(renames);
        Predicate<ObjectId> isManaged = id -> account.spec(id)
                .filter(observed -> observed.belongsTo(before.project()))
                .isPresent();
        PartialRollback partial = new PartialRollback(before.project(), undo, account, renames, facts.contents());
        RebuildCascade.Builder rebuilds = new RebuildCascade.Builder(account, facts);
        List<ObjectSpec> desired = new ArrayList<>(account.specs()
                .filter(observed ->
                        isManaged.test(observed.id()) && !open.affected().contains(observed.id()))
                .toList());

        for (ObjectSpec spec : old.objects().values()) {
            ObjectId id = spec.id();
            Optional<ObjectSpec> observed = account.spec(id);
            if (facts.compileResults().uncompilable().contains(id)
                    || (!id.isTask() && !Kinds.dependencies(id).canBeCreated(spec))) {
                observed.ifPresent(desired::add);
                continue;
            }
            if (open.rebuilt().contains(renames.currentId(id))
                    && observed.filter(live -> !live.matches(spec)).isPresent()) {
                rebuilds.replace(id, new RebuildCascade.Cause("the release replaced it", false));
            }
            desired.add(partial.closestTo(renames.withColumnRenames(staged.restored(spec))));
        }
        new IncompleteRebuilds(account, open, true).repair(desired, rebuilds);
        PipeSteps.replaceStopped(desired, account, rebuilds);
        SortedSet<ObjectId> created = SortedCollections.set(
                open.affected().stream().filter(id -> !old.objects().containsKey(id) && isManaged.test(id)));
        List<ObjectSpec> kept = partial.toKeep(created, desired);
        desired.addAll(kept);
        SortedSet<ObjectId> removed = SortedCollections.set(created.stream()
                .filter(id -> kept.stream().noneMatch(object -> object.id().equals(id))));
        RebuildCascade planned =
                rebuilds.build(UndeclaredSettings.addToRestored(desired, account, id -> false), removed);
        Stream<ObjectSpec> restored =
                UndeclaredSettings.addToRestored(desired, account, planned::isReplaced).values().stream()
                        .map(staged::withoutGraphGrants)
                        .map(spec -> spec.withoutGrants(open.addedGrants().getOrDefault(spec.id(), new TreeSet<>())));
        TargetState target = new TargetState(
                undo,
                SortedCollections.index(restored, ObjectSpec::id),
                removed,
                SortedCollections.set(Stream.concat(
                        ResumePolicy.statuses(account).values().stream()
                                .filter(TaskStatus::started)
                                .map(status -> ObjectId.task(status.task())),
                        ResumePolicy.startedOutsideGraphs(desired, account).stream())),
                SortedCollections.set(open.graphs().stream()
                        .filter(graph ->
                                !graph.isEmpty() && !open.inPlaceGraphs().contains(graph))),
                planned,
                renames,
                new TreeMap<>());
        ChangeImpact impact = new ChangeImpact(account, target);
        return staged.addTo(StepBuilder.plan(before.project(), account, target, impact, facts))
                .withChecks(List.of(), List.of(), partial.warnings())
                .withChecks(
                        List.of(),
                        List.of(),
                        new GraphObjectCheck(account, target, impact.graphObjects()).stagedEdits());
    }
}
