package dev.dagctl.release;

import dev.dagctl.account.Inspector;
import dev.dagctl.account.Parallel;
import dev.dagctl.account.Transport;
import dev.dagctl.model.Blueprint;
import dev.dagctl.model.Found;
import dev.dagctl.model.JournalHead;
import dev.dagctl.model.ObjectId;
import dev.dagctl.model.OpenRelease;
import dev.dagctl.model.Resource;
import dev.dagctl.model.Snapshot;
import dev.dagctl.model.Sorted;
import dev.dagctl.plan.Directives;
import dev.dagctl.plan.Facts;
import dev.dagctl.plan.Goal;
import dev.dagctl.plan.Plan;
import dev.dagctl.plan.Planner;
import dev.dagctl.plan.Step;
import dev.dagctl.sql.SchemaName;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Reads an account and asks the planner. A first draft shows which objects are worth a closer look; the plan is made
 * once their grants and columns are known.
 */
public final class Survey {
    private final Transport transport;
    private final Inspector inspector;

    public Survey(Transport transport) {
        this.transport = transport;
        this.inspector = new Inspector(transport);
    }

    /** For a role that may only be able to read. It wakes no warehouse, and is honest about what it cannot see. */
    public Proposal review(Blueprint blueprint, Directives directives) {
        Snapshot account = read(blueprint, directives);
        Visibility visibility = new Visibility(transport, blueprint, account);
        Proposal proposal = propose(blueprint, directives, account, visibility.hidden());
        return proposal.noting(new Preflight(transport, proposal).forReview(visibility));
    }

    /** For a role that is about to write, and that preflight holds to the privileges for it. */
    Proposal propose(Blueprint blueprint, Directives directives) {
        return propose(blueprint, directives, read(blueprint, directives), Set.of());
    }

    private Proposal propose(Blueprint blueprint, Directives directives, Snapshot listed, Set<ObjectId> hidden) {
        Plan draft = Planner.plan(blueprint, listed, directives, new Facts(hidden, Map.of()));
        if (draft.steps().isEmpty()) {
            return new Proposal(blueprint, directives, false, listed, draft, draft.findings());
        }
        Snapshot account = inDetail(listed, draft);
        ColumnCheck columns = new ColumnCheck(transport, draft);
        Plan plan = Planner.plan(blueprint, account, directives, new Facts(hidden, columns.conflicts()));
        return new Proposal(blueprint, directives, false, account, plan, plan.findings()).noting(columns.findings());
    }

    /** The way back from an open release. */
    Proposal undo(OpenRelease open, Blueprint before) {
        Snapshot listed = read(before, Directives.PLAIN);
        SortedMap<SchemaName, JournalHead> heads = new TreeMap<>();
        for (SchemaName schema : before.schemas()) {
            // The release's own view counts: it may have failed to write the latest to the journal.
            heads.put(schema, listed.head(schema).opening(open.in(schema)));
        }
        Snapshot account = inDetail(listed.with(heads), Planner.undo(open, before, listed.with(heads)));
        return new Proposal(before, Directives.PLAIN, true, account, Planner.undo(open, before, account), List.of());
    }

    private Snapshot read(Blueprint blueprint, Directives directives) {
        Snapshot listed =
                inspector.snapshot(blueprint, directives.removals().contains(Directives.Removal.UNDECLARED_DATA));
        Seals seals = new Seals(listed);
        List<Found> ours = listed.objects().values().stream()
                .filter(found -> found.resource().belongsTo(blueprint.project())
                        || blueprint.resources().containsKey(found.id()))
                .toList();
        return listed.with(Parallel.map(
                ours, found -> seals.withParameters(found, blueprint).orElseGet(() -> inspector.comparable(found))));
    }

    private Snapshot inDetail(Snapshot account, Plan draft) {
        Stream<Found> written = draft.steps().stream()
                .filter(step -> step.action() != Step.Action.SUSPEND && step.action() != Step.Action.RESUME)
                .map(Step::object)
                .distinct()
                .flatMap(id -> account.find(id).stream())
                .filter(found -> !hasNoGrantsAtStake(found.resource(), draft.goal()));
        Stream<Found> granted = account.openRelease().stream()
                .flatMap(open -> open.given().keySet().stream())
                .flatMap(id -> account.find(id).stream());
        List<Found> touched = Stream.concat(written, granted).distinct().toList();
        Set<SchemaName> disturbed = Sorted.set(draft.steps().stream()
                .filter(step -> !step.object().isTask()
                        && (step.action() == Step.Action.REPLACE
                                || step.action() == Step.Action.DROP
                                || !step.hazards().isEmpty()))
                .map(step -> step.object().name().schema()));
        return inspector
                .withReaders(account, disturbed)
                .with(Parallel.map(touched, found -> inspector.withGrants(inspector.completed(found))));
    }

    /** A task that is given no grant, and that neither this plan nor the way back from it drops. */
    private static boolean hasNoGrantsAtStake(Resource found, Goal goal) {
        Resource wanted = goal.resources().get(found.id());
        return found.id().isTask()
                && wanted != null
                && wanted.grants().isEmpty()
                && !goal.replaced().contains(found.graph())
                && !goal.replaced().contains(wanted.graph());
    }
}
