package dev.dagctl.release.execute;

import dev.dagctl.account.ListingLag;
import dev.dagctl.account.OutcomeUnknownException;
import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.inspect.ObjectInspector;
import dev.dagctl.account.transport.StatementBatches;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.TimeFormats;
import dev.dagctl.common.system.ParallelRequests;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.ObjectDiff;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.plan.Reversibility;
import dev.dagctl.plan.Step;
import dev.dagctl.plan.TargetState;
import dev.dagctl.release.context.CheckedPlan;
import dev.dagctl.release.context.ReleaseContext;
import dev.dagctl.release.lock.InFlightStatements;
import dev.dagctl.release.lock.LockedSession;
import dev.dagctl.sql.name.SchemaName;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Sends steps to the account in as few requests as possible. Many task steps are sent in batches: in order within a
 * graph, and different graphs in parallel. When the outcome of a request is unknown, it reads the account to find out.
 */
final class StepExecutor {
    private static final int ATTEMPTS = 3;
    private static final Duration RESUME_PAUSE = Duration.ofSeconds(1);
    private static final int ROOTS_IN_A_ROW = 10;

    private enum SendMode {
        /** One request for the step, which may take long, and which the next step may depend on. */
        ALONE,
        BATCHED,
        /** Resumes a root. This is never at the end of a batch, by which time the lease may have expired. */
        START
    }

    private final ReleaseContext context;
    private final LockedSession session;
    private final TargetState target;
    private final Runnable checkpoint;
    private final ObjectInspector inspector;
    private final SentSteps sent;

    /** Once one phase has to wait for the warehouse, sending the smaller ones singly only adds downtime. */
    private final boolean usesBatches;

    private volatile Instant lastDataAlter = Instant.EPOCH;
    private volatile boolean mayHaveLostData;
    /** The steps that an earlier request may already have carried out. */
    private final Set<Step> inDoubt = ConcurrentHashMap.newKeySet();

    private final Map<ObjectId, ObjectId> groupOf = new HashMap<>();

    /** The checkpoint runs before each request and during each wait, and can stop the execution by throwing. */
    StepExecutor(ReleaseContext context, LockedSession session, CheckedPlan checkedPlan, Runnable checkpoint) {
        this.context = context;
        this.session = session;
        this.target = checkedPlan.plan().target();
        this.checkpoint = checkpoint;
        this.inspector = new ObjectInspector(context.transport());
        this.sent = new SentSteps(checkedPlan);
        this.usesBatches = Stream.of(Step.Phase.values())
                .anyMatch(phase -> checkedPlan.plan().steps(phase).stream()
                                .filter(step -> step.object().isTask())
                                .count()
                        >= context.smallestBatch());
        target.linkedTasks(checkedPlan.account())
                .forEach(group -> group.forEach(task -> groupOf.put(task, group.first())));
    }

    /** Sends the steps of one phase. */
    void send(List<Step> steps) {
        int start = 0;
        for (int end = 1; end <= steps.size(); end++) {
            SendMode mode = modeOf(steps.get(start));
            if (end == steps.size() || modeOf(steps.get(end)) != mode) {
                send(mode, steps.subList(start, end));
                start = end;
            }
        }
    }

    /** Waits for up to some seconds, until SHOW reflects the steps that have succeeded. */
    void awaitListings() {
        // An ALTER of a table or view may change nothing that SHOW reports, so wait out the whole lag.
        context.pause(TimeFormats.between(context.now(), lastDataAlter.plus(ListingLag.MAX)));
        Set<ObjectId> objects = sent.objects();
        context.readUntil(() -> inspector.listWithSiblings(objects), listed -> sent.areShownIn(listed, objects));
    }

    boolean mayHaveLostData() {
        return mayHaveLostData;
    }

    private SendMode modeOf(Step step) {
        if (!step.subject().isTask()) {
            return SendMode.ALONE;
        }
        return step.action() == Step.Action.RESUME
                        && target.spec(step.object()).edges().isRoot()
                ? SendMode.START
                : SendMode.BATCHED;
    }

    private void send(SendMode mode, List<Step> steps) {
        switch (mode == SendMode.BATCHED && !usesBatches ? SendMode.ALONE : mode) {
            case ALONE -> steps.forEach(this::sendAlone);
            case BATCHED ->
                ParallelRequests.forEach(
                        lanes(steps, StatementBatches.MAX_STATEMENTS),
                        lane -> StatementBatches.of(lane, Step::sql).forEach(this::sendBatch));
            case START -> ParallelRequests.forEach(lanes(steps, ROOTS_IN_A_ROW), lane -> lane.forEach(this::sendAlone));
        }
    }

    /** Splits the steps into groups that can run in parallel. It keeps the plan's order, and never splits a graph. */
    private Collection<List<Step>> lanes(List<Step> steps, int size) {
        Map<ObjectId, Integer> counts = new LinkedHashMap<>();
        steps.forEach(step -> counts.merge(groupOf.get(step.object()), 1, Integer::sum));
        Map<ObjectId, Integer> laneOf = new HashMap<>();
        int lane = 0;
        int filled = 0;
        for (Map.Entry<ObjectId, Integer> group : counts.entrySet()) {
            if (filled + group.getValue() > size) {
                lane++;
                filled = 0;
            }
            filled += group.getValue();
            laneOf.put(group.getKey(), lane);
        }
        return steps.stream()
                .collect(Collectors.groupingBy(
                        step -> laneOf.getOrDefault(groupOf.get(step.object()), 0), TreeMap::new, Collectors.toList()))
                .values();
    }

    /**
     * A failed batch does not report which statement failed. The remaining steps are bisected until one fails alone.
     */
    private void sendBatch(List<Step> steps) {
        if (steps.size() <= 1) {
            steps.forEach(this::sendAlone);
            return;
        }
        checkpoint.run();
        List<ObjectId> objects = steps.stream().map(Step::object).toList();
        try {
            session.sendBatch(
                    SortedCollections.set(objects.stream().map(id -> id.name().schema())),
                    steps.stream().map(Step::sql).toList());
            steps.forEach(sent::add);
        } catch (SqlErrorException | OutcomeUnknownException failure) {
            checkpoint.run();
            if (failure instanceof OutcomeUnknownException) {
                awaitUnknownOutcome("a batch of " + Messages.count(steps.size(), "statement"), objects.get(0));
            }
            inDoubt.addAll(steps);
            // In a stale listing, a task that was dropped would be mistaken for its replacement.
            Map<ObjectId, ObservedObject> live = context.readUntil(
                    () -> inspector.listWithSiblings(objects), listed -> sent.areShownIn(listed, objects));
            // A listing lacks the parameters that would prove an ALTER, and sending one twice is harmless.
            List<Step> left = steps.stream()
                    .filter(step -> step.action() == Step.Action.ALTER
                            || !step.hasTakenEffect(Optional.ofNullable(live.get(step.object())), target))
                    .toList();
            sendBatch(left.subList(0, left.size() / 2));
            sendBatch(left.subList(left.size() / 2, left.size()));
        }
    }

    private void sendAlone(Step step) {
        if (!step.subject().isTask() && !step.isAboutGrants()) {
            context.report("  " + step.describe());
        }
        try {
            sendUntilSettled(step);
            noteLoss(step);
            sent.add(step);
            if (step.action() == Step.Action.ALTER && !step.object().isTask()) {
                lastDataAlter = context.now();
            }
        } catch (SqlErrorException | OutcomeUnknownException failure) {
            checkpoint.run();
            throw new DagctlException("could not %s: %s".formatted(step.describe(), failure.reason()), null, failure);
        }
    }

    private void sendUntilSettled(Step step) {
        for (int attempt = 1; ; attempt++) {
            checkpoint.run();
            SchemaName schema = step.object().name().schema();
            if (!step.isDestructive()) {
                session.checkLock(schema);
            }
            try {
                if (step.isDestructive()) {
                    session.sendWithLockCheck(schema, step.sql());
                } else {
                    context.transport().execute(step.sql());
                }
                return;
            } catch (SqlErrorException sqlError) {
                // The syntax of a grant on a TASK GRAPH object is not documented, and the graph runs without it.
                if (step.isAboutGraphObject()
                        && step.isAboutGrants()
                        && sqlError.code() == SqlErrorException.SYNTAX_ERROR) {
                    context.report("warning: could not %s: %s".formatted(step.describe(), sqlError.reason()));
                    return;
                }
                if (mayHaveFailedAsDuplicate(step, sqlError)
                        && context.readUntil(() -> hasTakenEffect(step), evident -> evident)) {
                    return;
                }
                if (inDoubt.contains(step)
                        && step.altersPlainTable()
                        && context.readUntil(() -> isNoLongerNeeded(step), evident -> evident)) {
                    return;
                }
                // A resume can fail while Snowflake is still processing the changes before it. After an irreversible
                // step there is no rollback, so any step is worth another try.
                if (attempt == ATTEMPTS || (step.action() != Step.Action.RESUME && !mayHaveLostData)) {
                    throw sqlError;
                }
                context.pause(RESUME_PAUSE);
            } catch (OutcomeUnknownException noReply) {
                noteLoss(step);
                awaitUnknownOutcome('"' + step.describe() + '"', step.object());
                inDoubt.add(step);
                if (context.readUntil(() -> hasTakenEffect(step), evident -> evident)) {
                    return;
                }
                if (attempt == ATTEMPTS) {
                    throw noReply;
                }
            }
        }
    }

    private void noteLoss(Step step) {
        if (step.reversibility() == Reversibility.IRREVERSIBLE) {
            mayHaveLostData = true;
        }
    }

    private boolean hasTakenEffect(Step step) {
        return step.hasTakenEffect(session.read(() -> inspector.find(step.object())), target);
    }

    /** A column cannot be added, renamed or dropped twice. The first request did it if a new diff leaves it out. */
    private boolean isNoLongerNeeded(Step step) {
        return session.read(() -> inspector.find(step.object()))
                .map(now -> Kinds.ofData(step.object()).diff(now.spec(), target.spec(step.object())))
                .filter(diff -> !(diff instanceof ObjectDiff.Refuse)
                        && diff.alterations().stream()
                                .noneMatch(left -> left.sql().equals(step.sql())))
                .isPresent();
    }

    /** Whether the error may only mean that the step was sent twice, which a stale listing can cause. */
    private boolean mayHaveFailedAsDuplicate(Step step, SqlErrorException sqlError) {
        return inDoubt.contains(step)
                && (step.action() == Step.Action.RENAME
                        || step.action() == Step.Action.UNLINK
                        || step.action() == Step.Action.COMMIT
                        || (step.action() == Step.Action.CREATE
                                && sqlError.code() == SqlErrorException.ALREADY_EXISTS));
    }

    private void awaitUnknownOutcome(String what, ObjectId object) {
        context.report("  no answer to %s; checking whether it took effect".formatted(what));
        InFlightStatements.await(context, object.name().schema(), checkpoint);
    }
}
