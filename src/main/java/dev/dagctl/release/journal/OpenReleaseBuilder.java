package dev.dagctl.release.journal;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.model.object.Grant;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.OpenRelease;
import dev.dagctl.model.state.PipePause;
import dev.dagctl.plan.GraphObjectSteps;
import dev.dagctl.plan.ObjectChange;
import dev.dagctl.plan.Plan;
import dev.dagctl.plan.Planner;
import dev.dagctl.plan.Step;
import dev.dagctl.release.context.CheckedPlan;
import dev.dagctl.release.context.ReleaseContext;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Builds the {@link OpenRelease} for a plan: all that a later process needs in order to finish or undo the release. */
final class OpenReleaseBuilder {
    private final ReleaseContext context;
    private final CheckedPlan checkedPlan;
    private final AccountSnapshot account;
    private final int number;
    private final DesiredState before;

    OpenReleaseBuilder(ReleaseContext context, CheckedPlan checkedPlan, int number, DesiredState before) {
        this.context = context;
        this.checkedPlan = checkedPlan;
        this.account = checkedPlan.account();
        this.number = number;
        this.before = before;
    }

    /** The release while it creates new objects, which touches no task. */
    OpenRelease preparing() {
        return build(
                OpenRelease.Stage.PREPARING,
                SortedCollections.set(
                        checkedPlan.plan().steps(Step.Phase.PREPARE).stream().map(Step::object)));
    }

    OpenRelease cutover() {
        return build(OpenRelease.Stage.CUTOVER, checkedPlan.plan().touchedObjects());
    }

    private OpenRelease build(OpenRelease.Stage stage, SortedSet<ObjectId> touched) {
        Plan plan = checkedPlan.plan();
        Stream<ObjectSpec> versions = touched.stream()
                .flatMap(id -> Stream.concat(
                        account.spec(id).stream(),
                        Stream.ofNullable(plan.target().specs().get(id))));
        SortedSet<String> graphs = SortedCollections.set(versions.map(ObjectSpec::graph));
        SortedMap<ObjectId, SortedSet<Grant>> grants = new TreeMap<>();
        before.objects().values().stream()
                .filter(spec -> touched.contains(spec.id()) && !spec.grants().isEmpty())
                .forEach(spec -> grants.put(spec.id(), spec.grants()));
        Set<ObjectId> recreated = plan.objects(Step.Action.DROP);
        Stream<ObjectId> changed = Stream.concat(plan.changes().stream().map(ObjectChange::id), recreated.stream())
                .filter(touched::contains);
        OpenRelease own = new OpenRelease(
                number,
                context.actor(),
                stage,
                stage == OpenRelease.Stage.PREPARING ? Optional.empty() : Optional.of(context.now()),
                new OpenRelease.AffectedGraphs(
                        graphs,
                        SortedCollections.set(
                                changed.flatMap(id -> account.spec(id).stream()).map(ObjectSpec::graph)),
                        SortedCollections.set(graphs.stream()
                                .filter(graph -> !plan.target().replacedGraphs().contains(graph)))),
                new OpenRelease.AffectedObjects(
                        touched,
                        SortedCollections.set(
                                plan.objects(Step.Action.REPLACE).stream().filter(touched::contains)),
                        stage == OpenRelease.Stage.PREPARING
                                ? new TreeMap<>()
                                : GraphObjectSteps.staging(plan, account)),
                Planner.statusesOf(touched, account),
                new OpenRelease.Grants(grants, AddedGrants.of(checkedPlan, before, touched)),
                AlteredTables.changesOf(plan));
        OpenRelease all =
                account.openRelease().map(dead -> dead.followedBy(own)).orElse(own);
        return stage == OpenRelease.Stage.PREPARING ? all : all.withPipes(pipesPausedBy(plan));
    }

    SortedMap<ObjectId, PipePause> pipesPausedBy(Plan plan) {
        SortedMap<ObjectId, PipePause> pipes = new TreeMap<>();
        Stream.concat(plan.objects(Step.Action.SUSPEND).stream(), plan.objects(Step.Action.DRAIN).stream())
                .filter(id -> !id.isTask())
                .forEach(id -> pipes.put(
                        id, new PipePause(account.find(id).map(Kinds::isStarted).orElse(true), Optional.empty())));
        return pipes;
    }
}
