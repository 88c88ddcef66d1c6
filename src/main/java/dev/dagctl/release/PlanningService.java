package dev.dagctl.release;

import dev.dagctl.account.inspect.AttachmentReader;
import dev.dagctl.account.inspect.DependentFinder;
import dev.dagctl.account.inspect.GraphObjectInspector;
import dev.dagctl.account.inspect.ObjectInspector;
import dev.dagctl.account.inspect.RolePrivileges;
import dev.dagctl.account.state.StateListing;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.system.ParallelRequests;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.property.Property;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.Backup;
import dev.dagctl.model.state.GraphObject;
import dev.dagctl.model.state.JournalHead;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.model.state.OpenRelease;
import dev.dagctl.plan.AccountFacts;
import dev.dagctl.plan.BackupSteps;
import dev.dagctl.plan.CompileResults;
import dev.dagctl.plan.Direction;
import dev.dagctl.plan.Plan;
import dev.dagctl.plan.PlanSettings;
import dev.dagctl.plan.PlannedHazard;
import dev.dagctl.plan.Planner;
import dev.dagctl.plan.RemovedGrants;
import dev.dagctl.plan.Step;
import dev.dagctl.plan.TableContents;
import dev.dagctl.plan.TableMoves;
import dev.dagctl.plan.TargetState;
import dev.dagctl.release.compile.ColumnCheck;
import dev.dagctl.release.context.CheckedPlan;
import dev.dagctl.release.execute.ContentsReader;
import dev.dagctl.release.execute.TaskParameterCache;
import dev.dagctl.release.journal.JournalReader;
import dev.dagctl.release.preflight.Preflight;
import dev.dagctl.release.preflight.VisibilityCheck;
import dev.dagctl.sql.name.SchemaName;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Reads the account and runs the planner on it. A draft plan shows which objects need to be read in detail, and the
 * final plan is made once their grants and columns are known.
 */
public final class PlanningService {
    /**
     * What a plan compares.
     *
     * @param desiredState includes the schemas and moves that follow from where its tables are now
     */
    public record PlanInputs(DesiredState desiredState, AccountSnapshot account) {}

    private final Transport transport;
    private final ObjectInspector inspector;
    private final Function<Set<SchemaName>, StateListing> stateListing;

    public PlanningService(Transport transport) {
        this(transport, schemas -> new StateListing(transport, schemas));
    }

    /** Creates a service for one plan, from a listing of the state tables that the caller has just made. */
    PlanningService(Transport transport, StateListing listing) {
        this(transport, schemas -> listing);
    }

    private PlanningService(Transport transport, Function<Set<SchemaName>, StateListing> stateListing) {
        this.stateListing = stateListing;
        this.transport = transport;
        this.inspector = new ObjectInspector(transport);
    }

    /** Plans for a role that may be read-only. It needs no warehouse, and reports what the role cannot see. */
    public CheckedPlan planReadOnly(DesiredState files, PlanSettings settings) {
        PlanInputs inputs = read(Direction.FORWARD, files, settings);
        DesiredState desiredState = inputs.desiredState();
        AccountSnapshot account = inputs.account();
        VisibilityCheck visibility = VisibilityCheck.run(transport, desiredState, account);
        CheckedPlan checkedPlan =
                planForDeploy(Direction.FORWARD, desiredState, settings, account, visibility.hidden());
        return checkedPlan.withFindings(new Preflight(transport, checkedPlan).forReview(visibility));
    }

    /** Plans for a role that is about to deploy. Preflight then checks that it has the privileges. */
    CheckedPlan planForDeploy(DesiredState desiredState, PlanSettings settings) {
        return planForDeploy(Direction.FORWARD, desiredState, settings);
    }

    CheckedPlan planForDeploy(Direction direction, DesiredState desiredState, PlanSettings settings) {
        PlanInputs inputs = read(direction, desiredState, settings);
        return planForDeploy(direction, inputs.desiredState(), settings, inputs.account(), Set.of());
    }

    private CheckedPlan planForDeploy(
            Direction direction,
            DesiredState desiredState,
            PlanSettings settings,
            AccountSnapshot listed,
            Set<ObjectId> hidden) {
        TableContents contents = direction instanceof Direction.Forward
                ? TableContents.UNKNOWN
                : new ContentsReader(transport).forRollback(direction, desiredState, listed);
        Plan draft = Planner.plan(
                direction,
                desiredState,
                listed,
                settings,
                AccountFacts.withOnlyHidden(hidden).with(contents));
        if (draft.steps().isEmpty() && listed.openRelease().isEmpty()) {
            return new CheckedPlan(desiredState, settings, listed, draft, draft.findings());
        }
        DependentFinder.Dependents dependents = affectsReaders(draft)
                ? DependentFinder.find(transport, desiredState, listed)
                : DependentFinder.Dependents.NONE;
        CompileResults columns = ColumnCheck.run(
                transport,
                desiredState.project(),
                draft.target().renames().applyTo(listed.with(dependents.objects())),
                draft);
        AccountFacts facts = new AccountFacts(hidden, dependents.objects(), columns, false, contents);
        if (!columns.diffs().isEmpty()) {
            draft = Planner.plan(direction, desiredState, listed, settings, facts);
        }
        if (draft.hazards().stream().anyMatch(PlannedHazard::isAboutHiddenPolicies)) {
            facts = new AccountFacts(
                    hidden,
                    dependents.objects(),
                    columns,
                    AttachmentReader.showsAllPolicies(RolePrivileges.read(transport, List.of())),
                    contents);
        }
        AccountSnapshot account = readDetails(listed, draft);
        Plan plan = Planner.plan(
                direction, desiredState, account, settings, facts.with(contents.withCounts(rowsLostBy(draft))));
        if (!(direction instanceof Direction.Undo)) {
            plan = withExpiredBackups(plan, desiredState, account);
        }
        return new CheckedPlan(desiredState, settings, account, plan, plan.findings())
                .withFindings(dependents.unsearched().stream()
                        .map(gap -> Finding.note("unchecked: %s, which this role could not list".formatted(gap), "")
                                .withCode("unchecked"))
                        .toList());
    }

    private Map<ObjectId, Long> rowsLostBy(Plan draft) {
        List<ObjectId> tables = draft.steps().stream()
                .filter(BackupSteps::losesRows)
                .map(step -> draft.target().renames().currentId(step.object()))
                .toList();
        return new ContentsReader(transport).rowCounts(tables);
    }

    /** A backup's age is measured on the account's clock, which also gave it its creation time. */
    private Plan withExpiredBackups(Plan plan, DesiredState desiredState, AccountSnapshot account) {
        if (account.backups().isEmpty()
                || (plan.steps().isEmpty() && account.openRelease().isEmpty())) {
            return plan;
        }
        Instant now = transport.session().now();
        return BackupSteps.withExpiry(
                plan,
                account,
                backup -> desiredState.schemas().contains(backup.name().schema())
                        && Duration.between(backup.created(), now)
                                        .compareTo(retention(
                                                desiredState, backup.name().schema()))
                                >= 0);
    }

    /** A table schema has no file of its own, so its backups are kept as long as those of any file. */
    private static Duration retention(DesiredState desiredState, SchemaName schema) {
        return (desiredState.tableSchemas().contains(schema) ? desiredState.fileSchemas().stream() : Stream.of(schema))
                .map(own -> desiredState.keepBackups().getOrDefault(own, Backup.DEFAULT_RETENTION))
                .max(Comparator.naturalOrder())
                .orElse(Backup.DEFAULT_RETENTION);
    }

    private static boolean affectsReaders(Plan draft) {
        TargetState target = draft.target();
        return !target.rebuilds().redefined().isEmpty()
                || !target.rebuilds().causes().isEmpty()
                || !target.renames().objects().isEmpty()
                || target.removed().stream().anyMatch(id -> !id.isTask());
    }

    /** Plans the undo of an open release. */
    CheckedPlan planUndo(OpenRelease open, DesiredState before) {
        AccountSnapshot listed =
                read(new Direction.Undo(open), before, PlanSettings.DEFAULT).account();
        SortedMap<SchemaName, JournalHead> heads = new TreeMap<>();
        for (SchemaName schema : before.schemas()) {
            // Use the release as it is in memory, since its latest write to the journal may have failed.
            heads.put(schema, listed.head(schema).withOpenRelease(open.in(schema)));
        }
        return planForDeploy(new Direction.Undo(open), before, PlanSettings.DEFAULT, listed.with(heads), Set.of());
    }

    /** Reads the project's objects as they are deployed, in the form that a plan compares with the files. */
    public PlanInputs readDeployed(DesiredState desiredState) {
        return read(Direction.FORWARD, desiredState, PlanSettings.DEFAULT);
    }

    private PlanInputs read(Direction direction, DesiredState files, PlanSettings settings) {
        AccountSnapshot everywhere = list(files, settings);
        DesiredState desiredState = files;
        if (!(direction instanceof Direction.Undo)) {
            DesiredState widened = new TableMoves(files, everywhere).withListedSchemas();
            if (!widened.schemas().equals(files.schemas())) {
                everywhere = list(widened, settings);
            }
            // A rollback has its moves from the journal.
            TableMoves moves = new TableMoves(files, everywhere);
            desiredState = direction instanceof Direction.Forward ? moves.withMoves() : moves.withListedSchemas();
            JournalReader.requireNoOtherOpenRelease(desiredState.tableSchemas(), everywhere.heads());
        }
        return new PlanInputs(desiredState, withComparisonDetails(desiredState, everywhere, settings));
    }

    private AccountSnapshot list(DesiredState desiredState, PlanSettings settings) {
        DesiredState withFormer =
                desiredState.withSchemas(desiredState.formerNames().formerSchemas());
        return inspector.snapshot(
                withFormer,
                settings.removals().contains(PlanSettings.Removal.UNDECLARED_DATA),
                stateListing.apply(withFormer.schemas()));
    }

    private AccountSnapshot withComparisonDetails(
            DesiredState desiredState, AccountSnapshot everywhere, PlanSettings settings) {
        Set<SchemaName> former = desiredState.formerNames().formerSchemas();
        // Once everything has moved, the objects in a former schema no longer concern this project.
        AccountSnapshot listed = former.isEmpty() || settings.removals().contains(PlanSettings.Removal.DECLARED)
                ? everywhere.in(desiredState.schemas())
                : everywhere.in(desiredState
                        .withSchemas(Planner.schemasToLeave(desiredState, everywhere))
                        .schemas());
        TaskParameterCache parameterCache = new TaskParameterCache(listed);
        List<ObservedObject> ours = listed.objects().values().stream()
                .filter(observed -> observed.spec().belongsTo(desiredState.project())
                        || desiredState.objects().containsKey(observed.id()))
                .toList();
        AccountSnapshot account = listed.with(ParallelRequests.map(
                ours,
                observed -> parameterCache
                        .withParameters(listed.withValuesAsSent(observed, desiredState), desiredState)
                        .orElseGet(() -> listed.withValuesAsSent(
                                inspector.withComparisonDetails(observed, desiredState.declarationOf(observed.id())),
                                desiredState))));
        account = withStagedEdits(account);
        if (settings.removals().contains(PlanSettings.Removal.UNDECLARED_GRANTS)) {
            account = account.with(
                    new JournalReader(transport, desiredState, account.heads(), List.of()).headsWithGrants());
        }
        return withRemovedGrants(withDeclaredParameters(account, desiredState), desiredState);
    }

    private AccountSnapshot withStagedEdits(AccountSnapshot account) {
        List<ObservedObject> roots = account.objects().values().stream()
                .filter(root ->
                        root.graphObject().filter(GraphObject::hasStagedEdits).isPresent())
                .toList();
        return account.with(ParallelRequests.map(
                roots, root -> new GraphObjectInspector(transport).withStagedEdits(root, account.objects())));
    }

    /** Reads the parameters of the objects that declare one, or on which an unfinished release may have set one. */
    private AccountSnapshot withDeclaredParameters(AccountSnapshot account, DesiredState desiredState) {
        Set<ObjectId> unfinished =
                account.openRelease().<Set<ObjectId>>map(OpenRelease::affected).orElse(Set.of());
        List<ObservedObject> compared = account.objects().values().stream()
                .filter(observed -> Kinds.of(observed.id()).properties().stream()
                        .filter(property ->
                                property.is(Property.Trait.PARAMETER) && property.is(Property.Trait.UNSET_BY_UNDO))
                        .anyMatch(property -> unfinished.contains(observed.id())
                                || desiredState
                                        .declarationOf(observed.id())
                                        .flatMap(declared -> declared.text(property.key()))
                                        .isPresent()))
                .toList();
        return account.with(ParallelRequests.map(compared, inspector::withManualSettings));
    }

    /** Reads the grants of objects from which the files have removed a grant, to see whether it still exists. */
    private AccountSnapshot withRemovedGrants(AccountSnapshot account, DesiredState desiredState) {
        List<ObservedObject> granted = desiredState.objects().values().stream()
                .filter(declared -> !RemovedGrants.recorded(declared, declared.id(), account)
                        .isEmpty())
                .flatMap(declared -> account.find(declared.id()).stream())
                .toList();
        // A role that may not list the grants can still read the rest of the object.
        return account.with(ParallelRequests.map(
                granted,
                observed -> observed.with(inspector.withGrants(observed).spec())));
    }

    private AccountSnapshot readDetails(AccountSnapshot account, Plan draft) {
        Stream<ObservedObject> written = draft.steps().stream()
                .filter(step -> step.action() != Step.Action.SUSPEND && step.action() != Step.Action.RESUME)
                .map(step -> draft.target().renames().currentId(step.object()))
                .distinct()
                .flatMap(id -> account.find(id).stream())
                .filter(observed -> !canSkipGrants(observed.spec(), draft.target()));
        Stream<ObservedObject> granted = account.openRelease().stream()
                .flatMap(open -> open.addedGrants().keySet().stream())
                .flatMap(id -> account.find(id).stream());
        // A root task and its TASK GRAPH object pass their grants on to each other.
        Stream<ObservedObject> converted = draft.steps().stream()
                .filter(step -> step.isAboutGraphObject()
                        && (step.action() == Step.Action.CREATE || step.action() == Step.Action.DROP))
                .flatMap(step -> account.find(step.object()).stream());
        Stream<ObservedObject> formerRoots = account.objects().values().stream()
                .filter(root -> root.graphObject().isPresent()
                        && Optional.ofNullable(draft.target().specs().get(root.id()))
                                .filter(next -> next.graphObject().isEmpty())
                                .isPresent());
        List<ObservedObject> touched = Stream.of(written, granted, converted, formerRoots)
                .flatMap(Function.identity())
                .distinct()
                .toList();
        return account.with(ParallelRequests.map(
                touched, observed -> inspector.withGrants(inspector.withManualSettings(observed))));
    }

    /** Whether this is a task that declares no grants, and that neither the plan nor its rollback would drop. */
    private static boolean canSkipGrants(ObjectSpec observed, TargetState target) {
        ObjectSpec desired = target.specs().get(observed.id());
        return observed.id().isTask()
                && desired != null
                && desired.grants().isEmpty()
                && !target.replacedGraphs().contains(observed.graph())
                && !target.replacedGraphs().contains(desired.graph());
    }
}
