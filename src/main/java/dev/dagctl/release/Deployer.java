package dev.dagctl.release;

import dev.dagctl.account.state.JournalTable;
import dev.dagctl.account.state.StateListing;
import dev.dagctl.account.state.StateTables;
import dev.dagctl.account.transport.ScopeGuard;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.FormerNames;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.pipeline.ProjectScope;
import dev.dagctl.model.state.Actor;
import dev.dagctl.model.state.JournalEntry;
import dev.dagctl.model.state.OpenRelease;
import dev.dagctl.plan.AllowOption;
import dev.dagctl.plan.Direction;
import dev.dagctl.plan.PlanSettings;
import dev.dagctl.release.context.CheckedPlan;
import dev.dagctl.release.context.ReleaseContext;
import dev.dagctl.release.journal.JournalReader;
import dev.dagctl.release.lock.InFlightStatements;
import dev.dagctl.release.lock.LockWaiter;
import dev.dagctl.release.lock.LockedSession;
import dev.dagctl.release.lock.OwnershipHandoverHint;
import dev.dagctl.release.lock.ProjectLock;
import dev.dagctl.release.preflight.Preflight;
import dev.dagctl.sql.name.SchemaName;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Runs a deploy or a rollback from start to end: plans, gets approval, takes the lock, plans again, and applies. */
public final class Deployer {
    private static final int MAX_REPLANS = 5;

    /** Shows a plan to the user, and throws to stop the release. It is called for refused and empty plans too. */
    public interface Review {
        void approve(CheckedPlan checkedPlan);
    }

    public record Limits(List<AllowOption> allowOptions, Duration lockTimeout, Duration drainTimeout) {}

    private final ReleaseContext context;
    private final Transport transport;

    private final Limits limits;
    private final Review review;

    public Deployer(ReleaseContext context, Limits limits, Review review) {
        this.context = context;
        this.transport = context.transport();
        this.limits = limits;
        this.review = review;
    }

    /** Runs the checks of a deploy on every declared object, without writing anything. */
    public static CheckedPlan checkAll(
            Transport transport, DesiredState desiredState, PlanSettings settings, List<AllowOption> allowances) {
        CheckedPlan checkedPlan = new PlanningService(transport).planForDeploy(desiredState, settings);
        return checkedPlan.withFindings(new Preflight(transport, checkedPlan).forDeploy(allowances, true));
    }

    /** Deploys the desired state. Returns empty if there was nothing to do. */
    public Optional<ReleaseResult> deploy(String command, DesiredState desiredState, PlanSettings settings) {
        return release(command, desiredState, planning -> planning.planForDeploy(desiredState, settings));
    }

    public Optional<ReleaseResult> deploy(SavedPlan saved) {
        return release(
                "deploy",
                saved.desired(),
                planning -> saved.confirm(planning.planForDeploy(saved.desired(), saved.settings())));
    }

    /**
     * Rolls back to the given release. If none is given, undoes the open release, or else returns to the previous one.
     *
     * @param in a schema of the given release, needed only if several releases have its number
     */
    public Optional<ReleaseResult> rollback(
            DesiredState scope, Optional<Integer> to, Optional<SchemaName> in, PlanSettings settings) {
        return release("rollback", scope, planning -> {
            JournalReader journals = JournalReader.readForRollback(transport, scope);
            ProjectScope allowed = ProjectScope.of(scope.withTableSchemas(journals.tableSchemas()));
            requireBothSchemas(
                    journals.openRelease().map(open -> open.data().renames()).orElse(FormerNames.NONE), journals);
            if (to.isEmpty() && journals.openRelease().isPresent() && !journals.isPartlyClosed()) {
                requireReversible(journals.openRelease().get());
                DesiredState before = allowed.require(journals.before(), "the journal");
                return planning.planUndo(
                        journals.openRelease().get(), withTableSchemas(before, journals, schema -> true));
            }
            JournalEntry release =
                    to.map(number -> journals.successfulRelease(number, in)).orElseGet(journals::previous);
            FormerNames renames = journals.renamesBackTo(release);
            requireBothSchemas(renames, journals);
            DesiredState definitions = allowed.require(journals.asOf(release), "the journal");
            DesiredState earlier = withTableSchemas(
                            definitions,
                            journals,
                            schema -> !definitions.in(schema).objects().isEmpty())
                    .with(renames)
                    .keepingBackups(scope.keepBackups());
            String where = scope.fileSchemas()
                            .equals(SortedCollections.set(release.schemas().stream()
                                    .filter(schema -> !journals.tableSchemas().contains(schema))))
                    ? ""
                    : " in " + Messages.list(release.schemas());
            return planning.planForDeploy(new Direction.Rollback(), earlier, settings)
                    .withFindings(List.of(Finding.note(
                            "this returns to the definitions of release " + release.number() + where,
                            "revert the files too, or the next deploy brings them back")));
        });
    }

    /** Marks the table schemas in a state that was read from the journals, and leaves out those that are not needed. */
    private static DesiredState withTableSchemas(
            DesiredState stored, JournalReader journals, Predicate<SchemaName> needed) {
        List<SchemaName> others = stored.schemas().stream()
                .filter(schema -> !journals.tableSchemas().contains(schema))
                .toList();
        return DesiredState.of(
                        stored.project(), others, stored.graphs().values().stream(), stored.objects().values().stream())
                .withTableSchemas(
                        journals.tableSchemas().stream().filter(needed).toList());
    }

    private static void requireReversible(OpenRelease open) {
        if (open.isForwardOnly()) {
            throw new DagctlException(
                    "release %s has begun to drop tables or columns, so it can only go forward; nothing was changed"
                            .formatted(open.number()),
                    "%s finishes it; after that, %s returns to the earlier definitions"
                            .formatted(Messages.command("deploy"), Messages.command("rollback")));
        }
    }

    private static void requireBothSchemas(FormerNames renames, JournalReader journals) {
        renames.objects().keySet().stream()
                .flatMap(id -> Stream.of(id, renames.formerId(id)))
                .filter(id -> renames.schemas().isEmpty()
                        && !journals.scope().schemas().contains(id.name().schema()))
                .findFirst()
                .ifPresent(id -> {
                    throw new DagctlException(
                            "this would move %s, but its schema or the journal in it no longer exists; nothing was changed"
                                    .formatted(id),
                            "deploy the earlier files instead");
                });
        renames.plus(renames.reversed()).formerSchemas().stream()
                .filter(schema -> !journals.scope().schemas().contains(schema))
                .findFirst()
                .ifPresent(schema -> {
                    throw new DagctlException(
                            "this would undo a move between %s and %s, which these files do not name or which has had other releases since; nothing was changed"
                                    .formatted(Messages.list(journals.scope().schemas()), schema),
                            "roll back with the files that say moved_from, or deploy the earlier files with a moved_from of their own");
                });
    }

    private Optional<ReleaseResult> release(
            String command, DesiredState scope, Function<PlanningService, CheckedPlan> planner) {
        for (int round = 0; round < MAX_REPLANS; round++) {
            // A plan made while another deploy is running would be based on a partial state.
            Instant deadline = context.now().plus(limits.lockTimeout());
            StateListing listing = LockWaiter.awaitFree(context, scope.project(), scope.schemas(), deadline);
            CheckedPlan planned = planner.apply(new PlanningService(transport, listing));
            SortedSet<SchemaName> tableSchemas = planned.desiredState().tableSchemas();
            ScopeGuard.addTableSchemas(transport, tableSchemas);
            ProjectScope.of(scope.withTableSchemas(tableSchemas))
                    .require(
                            planned.plan().steps().stream().flatMap(step -> ScopeGuard.targets(step.sql()).stream()),
                            "the plan");
            CheckedPlan shown = planned.withFindings(
                    new Preflight(transport, planned, listing).forDeploy(limits.allowOptions(), false));
            review.approve(shown);
            if (shown.isRefused()) {
                long errors = shown.findings().stream().filter(Finding::isError).count();
                throw new DagctlException(
                        "%s refused, with %s; nothing was changed".formatted(command, Messages.count(errors, "error")));
            }
            if (!shown.isPending()) {
                return Optional.empty();
            }
            // From here on, Ctrl-C takes effect only after the lock is freed.
            context.interrupt().defer();
            Map<SchemaName, StateTables> listed = listing.visible(scope.project(), shown.schemas());
            shown.schemas().stream()
                    .filter(schema -> listed.getOrDefault(schema, StateTables.EMPTY)
                            .head()
                            .isEmpty())
                    .forEach(schema -> createJournal(scope, schema));
            try (ProjectLock projectLock = ProjectLock.acquire(
                    context, scope.project(), shown.schemas(), context.now().plus(limits.lockTimeout()))) {
                SortedCollections.index(projectLock.displacedHolders().stream(), Actor::tag)
                        .values()
                        .forEach(actor -> InFlightStatements.cancel(
                                context, scope.schemas().first(), actor));
                CheckedPlan current = planner.apply(new PlanningService(transport, projectLock.listing()));
                if (current.isPending()
                        && !current.isRefused()
                        && current.schemas().equals(shown.schemas())
                        && current.plan().steps().equals(shown.plan().steps())
                        && current.plan().hazards().equals(shown.plan().hazards())) {
                    context.interrupt().throwIfRequested();
                    return Optional.of(
                            Release.prepare(context, new LockedSession(context, projectLock), current, limits)
                                    .run(command));
                }
            }
            context.interrupt().throwIfRequested();
            context.report("The account changed after the plan was made; planning again");
        }
        throw new DagctlException("the account keeps changing between the plan and the lock; nothing was changed");
    }

    private void createJournal(DesiredState scope, SchemaName schema) {
        JournalTable journal = new JournalTable(transport, scope.project(), schema);
        context.retryThroughOutage(() -> transport.execute(journal.create()));
        if (context.readUntil(
                        () -> StateTables.read(transport, scope.project(), schema)
                                .head(),
                        Optional::isPresent)
                .isEmpty()) {
            throw new DagctlException(
                    "the journal %s belongs to another role and is hidden from this one; nothing was changed"
                            .formatted(journal.table()),
                    OwnershipHandoverHint.hint(transport, scope.project(), schema));
        }
    }
}
