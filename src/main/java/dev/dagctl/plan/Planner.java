package dev.dagctl.plan;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.Grant;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.DeployStrategy;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.model.state.OpenRelease;
import dev.dagctl.model.state.TaskStatus;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Compares the desired state with the account's, and returns the ordered steps between them. */
public final class Planner {
    private final Direction direction;
    private final DesiredState desiredState;
    private final PlanSettings settings;
    private final SortedMap<QualifiedName, TaskStatus> statuses;
    private final PendingRenames renames;
    private final AccountSnapshot account;
    private final AccountFacts facts;
    private final OwnershipResolver ownership;
    private final List<Finding> findings = new ArrayList<>();

    private Planner(
            Direction direction,
            DesiredState desiredState,
            AccountSnapshot listed,
            PlanSettings settings,
            AccountFacts known) {
        this.direction = direction;
        this.desiredState = desiredState;
        this.settings = settings;
        this.statuses = ResumePolicy.statuses(listed);
        RenameResolver resolver = new RenameResolver(direction, desiredState, listed, statuses);
        this.renames =
                settings.removals().contains(PlanSettings.Removal.DECLARED) ? PendingRenames.NONE : resolver.renames();
        this.account = renames.applyTo(listed);
        this.facts = known.afterRenames(renames);
        this.ownership = new OwnershipResolver(desiredState, account, settings, facts.hidden(), statuses, renames);
        findings.addAll(resolver.findings());
        findings.addAll(ownership.findings());
    }

    /** Plans a deploy of the definitions in the files. */
    public static Plan plan(
            DesiredState desiredState, AccountSnapshot account, PlanSettings settings, AccountFacts facts) {
        return plan(Direction.FORWARD, desiredState, account, settings, facts);
    }

    /** Plans in the given direction. For an undo, the desired state is the state before the unfinished release. */
    public static Plan plan(
            Direction direction,
            DesiredState desiredState,
            AccountSnapshot account,
            PlanSettings settings,
            AccountFacts facts) {
        return direction instanceof Direction.Undo undo
                ? UndoPlanner.plan(undo, desiredState, account, facts)
                : new Planner(direction, desiredState, account, settings, facts).plan();
    }

    /** Returns the target of a first deploy. It builds no steps, which are most of the cost of a plan. */
    static TargetState firstTarget(DesiredState desiredState) {
        AccountSnapshot empty = AccountSnapshot.EMPTY;
        Planner planner = new Planner(Direction.FORWARD, desiredState, empty, PlanSettings.DEFAULT, AccountFacts.NONE);
        TargetState definitions = planner.definitions(planner.partialRollback());
        return definitions.withStarted(new ResumePolicy(desiredState, empty, planner.statuses, planner.renames)
                .started(definitions, new ChangeImpact(empty, definitions).affected()));
    }

    /** Returns the schemas named by moved_from that still contain something to move. */
    public static SortedSet<SchemaName> schemasToLeave(DesiredState desiredState, AccountSnapshot account) {
        return new RenameResolver(Direction.FORWARD, desiredState, account, ResumePolicy.statuses(account))
                .renames()
                .names()
                .formerSchemas();
    }

    /** Returns the statuses of these tasks, which a release records before it touches them. */
    public static List<TaskStatus> statusesOf(Set<ObjectId> touched, AccountSnapshot account) {
        return ResumePolicy.statuses(account).values().stream()
                .filter(status -> touched.contains(ObjectId.task(status.task())))
                .toList();
    }

    private Plan plan() {
        PartialRollback partial = partialRollback();
        TargetState definitions = definitions(partial);
        ChangeImpact impact = new ChangeImpact(account, definitions);
        ResumePolicy resumePolicy = new ResumePolicy(desiredState, account, statuses, renames);
        TargetState target = definitions.withStarted(resumePolicy.started(definitions, impact.affected()));
        Plan plan = StepBuilder.plan(desiredState.project(), account, target, impact, facts);
        RemovedSourceCheck lost = new RemovedSourceCheck(desiredState, account, target, impact, facts);
        TableUserCheck tableUsers = new TableUserCheck(desiredState, account, target, impact, facts);
        Stream.of(
                        lost.findings(),
                        StageUrlCheck.of(account.with(facts.dependents()), target),
                        partial.warnings(),
                        tableUsers.findings(),
                        defects(target),
                        UnmanagedDependentsCheck.of(plan, account, impact),
                        new GraphObjectCheck(account, target, impact.graphObjects())
                                .all(desiredState, settings, statuses),
                        resumePolicy.findings(),
                        LikelyRenameCheck.of(desiredState, account, target, statuses))
                .forEach(findings::addAll);
        return plan.withChecks(
                ownership.unverified(),
                Stream.concat(lost.brokenReaders().stream(), tableUsers.brokenReaders().stream())
                        .toList(),
                findings);
    }

    /** Returns the objects as they are to be, without saying yet which tasks are started. */
    private TargetState definitions(PartialRollback partial) {
        Map<ObjectId, SortedSet<Grant>> grantsBefore = account.openRelease()
                .<Map<ObjectId, SortedSet<Grant>>>map(OpenRelease::existingGrants)
                .orElse(Map.of());
        List<ObjectSpec> desired = Stream.concat(
                        ownership.kept(),
                        ownership.declared().values().stream()
                                .map(renames::withColumnRenames)
                                .map(partial::closestTo)
                                .map(declared -> withEarlierGrants(declared, grantsBefore)))
                .toList();
        RebuildCascade rebuilds = rebuilds(desired);
        SortedMap<String, SortedSet<QualifiedName>> uses = new TreeMap<>();
        desiredState.graphs().forEach((name, graph) -> uses.put(name, graph.uses()));
        return new TargetState(
                direction,
                SortedCollections.index(
                        UndeclaredSettings.addTo(desired, account, rebuilds::isReplaced).values().stream()
                                .map(this::withoutRemovedGrants),
                        ObjectSpec::id),
                ownership.removed(),
                new TreeSet<>(),
                SortedCollections.set(desiredState.graphs().values().stream()
                        .filter(graph -> graph.strategy() != DeployStrategy.ATOMIC
                                && settings.strategy().orElse(graph.strategy()) == DeployStrategy.REPLACE)
                        .map(DesiredState.GraphSettings::key)),
                rebuilds,
                renames,
                uses);
    }

    private PartialRollback partialRollback() {
        return new PartialRollback(desiredState.project(), direction, account, renames, facts.contents());
    }

    /** Adds the grants that the object had before an unfinished release dropped it, and those under its former name. */
    private ObjectSpec withEarlierGrants(ObjectSpec declared, Map<ObjectId, SortedSet<Grant>> grantsBefore) {
        ObjectId former = renames.names().formerId(declared.id());
        return declared.withGrants(grantsBefore.getOrDefault(declared.id(), new TreeSet<>()))
                .withGrants(grantsBefore.getOrDefault(former, new TreeSet<>()))
                .withGrants(account.spec(former).map(ObjectSpec::grants).orElseGet(TreeSet::new));
    }

    private ObjectSpec withoutRemovedGrants(ObjectSpec desired) {
        ObjectSpec declared = ownership.declared().get(desired.id());
        Set<Grant> removed = declared == null
                ? Set.of()
                : RemovedGrants.stillGranted(declared, desired, renames.names().formerId(desired.id()), account);
        if (removed.isEmpty()) {
            return desired;
        }
        if (settings.removals().contains(PlanSettings.Removal.UNDECLARED_GRANTS)) {
            return desired.withoutGrants(removed);
        }
        findings.add(RemovedGrants.note(desired.id(), removed));
        return desired;
    }

    private List<Finding> defects(TargetState target) {
        return target.specs().keySet().stream()
                .filter(id -> !target.rebuilds().isReplaced(id))
                .flatMap(id -> account
                        .find(id)
                        .flatMap(ObservedObject::defect)
                        .map(defect -> Finding.warning(id + " " + defect.message(), defect.hint()))
                        .stream())
                .toList();
    }

    private RebuildCascade rebuilds(List<ObjectSpec> desired) {
        RebuildCascade.Builder rebuilds = new RebuildCascade.Builder(account, facts);
        account.openRelease().ifPresent(open -> new IncompleteRebuilds(account, open, false).repair(desired, rebuilds));
        PipeSteps.replaceStopped(desired, account, rebuilds);
        ownership.declared().keySet().stream()
                .filter(id -> !id.isTask() && account.find(id).isPresent())
                .filter(id -> settings.rebuild().stream().anyMatch(name -> PlanSettings.refersTo(name, id)))
                .forEach(id -> rebuilds.replace(id, new RebuildCascade.Cause("asked for with --rebuild", true)));
        renames.objects().stream()
                .filter(this::readsOtherTablesOnceMoved)
                .forEach(id ->
                        rebuilds.createOrAlter(id, "its unqualified names refer to other tables in its new schema"));
        return rebuilds.build(UndeclaredSettings.addTo(desired, account, id -> false), ownership.removed());
    }

    private boolean readsOtherTablesOnceMoved(ObjectId id) {
        ObjectSpec moved = account.spec(id).orElseThrow();
        Set<QualifiedName> movedAlong = SortedCollections.set(
                renames.objects().stream().map(other -> renames.currentId(other).name()));
        Set<QualifiedName> afterwards = Kinds.dependencies(id).referencedTables(moved);
        return Kinds.query(moved).isPresent()
                && Kinds.dependencies(id).referencedTables(moved.withId(renames.currentId(id))).stream()
                        .anyMatch(table -> !afterwards.contains(table) && !movedAlong.contains(table));
    }
}
