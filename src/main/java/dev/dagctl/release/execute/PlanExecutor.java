package dev.dagctl.release.execute;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.inspect.AccountActivity;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Durations;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.run.NodeErrors;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.GraphObject;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.plan.BackupSteps;
import dev.dagctl.plan.Plan;
import dev.dagctl.plan.Step;
import dev.dagctl.release.context.CheckedPlan;
import dev.dagctl.release.context.ReleaseContext;
import dev.dagctl.release.lock.LockedSession;
import dev.dagctl.sql.name.QualifiedName;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Executes the steps of one plan, phase by phase. It stops at the first failure, and leaves recovery to its caller. */
public final class PlanExecutor {
    private static final Duration REPORT_EVERY = Duration.ofSeconds(30);

    private final ReleaseContext context;
    private final LockedSession session;
    private final Plan plan;
    private final Runnable checkpoint;
    private final StepExecutor stepExecutor;
    private final ReleaseVerifier verifier;
    private final CommitVerifier commits;
    private final AccountSnapshot account;
    private final EmptyDropGuard emptyDrops;
    private final PipeHandover pipes;
    private final boolean isUndo;
    private final SortedMap<ObjectId, String> failedRefreshes = new TreeMap<>();
    private final List<Finding> warnings = new ArrayList<>();
    private boolean toleratesFailedRefreshes;
    private boolean hasBegunChanges;

    /**
     * What the account showed after the steps were sent.
     *
     * @param readBack the objects that were written, read before any root was resumed
     * @param at when they were read
     * @param failedRefreshes the tables that could not be refreshed, each with its error
     */
    public record ExecutionResult(
            Map<ObjectId, ObservedObject> readBack,
            Instant at,
            List<ObservedObject> resumed,
            SortedMap<ObjectId, String> failedRefreshes,
            ReformattedValueLog reformattedValues) {}

    /** The checkpoint runs before each request and during each wait, and can stop the execution by throwing. */
    public PlanExecutor(
            ReleaseContext context,
            LockedSession session,
            CheckedPlan checkedPlan,
            PipeJournal journal,
            Runnable checkpoint) {
        this.context = context;
        this.session = session;
        this.plan = checkedPlan.plan();
        this.isUndo = checkedPlan.isUndo();
        this.checkpoint = checkpoint;
        this.stepExecutor = new StepExecutor(context, session, checkedPlan, checkpoint);
        this.pipes = new PipeHandover(
                context, session, checkedPlan, journal, checkpoint, step -> stepExecutor.send(List.of(step)));
        this.commits = new CommitVerifier(context, session, checkedPlan);
        this.account = checkedPlan.account();
        this.emptyDrops = new EmptyDropGuard(context, session, checkedPlan);
        this.verifier = new ReleaseVerifier(context, session, checkedPlan);
    }

    /** Waits until SHOW reflects the steps sent so far. A rollback planned from a stale listing would miss them. */
    public void awaitListings() {
        stepExecutor.awaitListings();
    }

    /** For the last attempt of a rollback, where a failed refresh is no reason to leave the graphs suspended. */
    public void tolerateFailedRefreshes() {
        toleratesFailedRefreshes = true;
    }

    public void prepare() {
        send(Step.Phase.PREPARE);
        if (!isUndo) {
            verifier.requireNoNewGrants();
            verifier.requireKeptTasksUnchanged();
        }
    }

    /**
     * Runs the cutover: everything from the first suspend to the last resume.
     *
     * @param beforeIrreversible runs just before the first irreversible step, if there is one
     */
    public ExecutionResult cutOver(Duration drainTimeout, Runnable beforeIrreversible) {
        suspend(drainTimeout);
        // Others may have edited tasks during a wait. An undo has no fallback, and so continues regardless.
        boolean mayHaveBeenEdited = drain(drainTimeout) && !isUndo;
        if (mayHaveBeenEdited) {
            verifier.requireNoNewGrants();
            commits.requireNoNewEdits();
        }
        hasBegunChanges = true;
        send(Step.Phase.REVERT);
        send(Step.Phase.DETACH);
        announce(Step.Phase.OBJECTS).forEach(this::changeObject);
        send(Step.Phase.CREATE);
        Set<ObjectId> late = SortedCollections.set(
                plan.steps(Step.Phase.IRREVERSIBLE).stream().map(Step::object));
        Map<ObjectId, ObservedObject> written = new HashMap<>(verifier.requireDefinitions(id -> !late.contains(id)));
        commit(written);
        if (!late.isEmpty()) {
            sendIrreversible(beforeIrreversible);
            Map<ObjectId, ObservedObject> afterwards = verifier.requireDefinitions(late::contains);
            late.forEach(id -> written.compute(id, (unused, outdated) -> afterwards.get(id)));
        }
        Instant at = context.now();
        resume();
        List<ObservedObject> resumed = Stream.concat(
                        commits.committedRoots().stream(), verifier.requireStarted().stream())
                .toList();
        if (mayHaveBeenEdited) {
            // This check is slow, so it runs after the roots are resumed.
            verifier.requireKeptTasksAsDesired();
        }
        dropDetached(drainTimeout);
        return new ExecutionResult(written, at, resumed, failedRefreshes, verifier.reformattedValues());
    }

    private void commit(Map<ObjectId, ObservedObject> staged) {
        commits.requireOnlyOwnEdits(staged);
        send(Step.Phase.COMMIT);
        commits.requireCommitted();
        Set<ObjectId> redefined = SortedCollections.set(plan.steps(Step.Phase.CREATE).stream()
                .filter(step -> step.isAboutGraphObject() && !step.isAboutGrants())
                .map(Step::object));
        verifier.requireDefinitions(redefined::contains);
    }

    /** The new version is running by now, so waiting for the last run of the old one causes no downtime. */
    private void dropDetached(Duration timeout) {
        List<Step> steps = announce(Step.Phase.DROP_DETACHED);
        if (steps.isEmpty()) {
            return;
        }
        AccountActivity activity = activityOf(steps.get(0).object());
        List<GraphObject> graphs = commits.graphsLosingTasks();
        Wait wait = awaitRuns(
                timeout,
                () -> graphs.stream()
                        .filter(activity::isRunningEarlierVersion)
                        .map(graph -> graph.id().name()));
        if (wait.running().isEmpty()) {
            stepExecutor.send(steps);
            return;
        }
        warnings.add(Finding.warning(
                        "%s is still running its earlier version, so these tasks have left it but are not dropped: %s"
                                .formatted(
                                        Messages.list(wait.running()),
                                        Messages.list(
                                                steps.stream().map(Step::object).toList())),
                        "the next deploy drops them")
                .withCode("tasks-not-dropped"));
    }

    /** Whether the cutover has got past its wait for running graphs. Until then, no task has been edited. */
    public boolean hasBegunChanges() {
        return hasBegunChanges;
    }

    /** What the cutover has left undone without failing. */
    public List<Finding> warnings() {
        return List.copyOf(warnings);
    }

    private void sendIrreversible(Runnable beforeFirst) {
        List<Step> steps = announce(Step.Phase.IRREVERSIBLE);
        List<Step> backups = steps.stream().filter(Step::isAboutBackups).toList();
        stepExecutor.send(backups);
        steps.forEach(emptyDrops::check);
        checkpoint.run();
        beforeFirst.run();
        stepExecutor.send(steps.subList(backups.size(), steps.size()));
    }

    /** Whether an irreversible step has succeeded, or may have because its reply was lost. */
    public boolean mayHaveLostData() {
        return stepExecutor.mayHaveLostData();
    }

    /** Drops the expired backups. The release has succeeded by now, so a failure is only a warning. */
    public List<Finding> cleanUp() {
        List<Finding> failures = new ArrayList<>();
        for (Step step : announce(Step.Phase.CLEAN_UP)) {
            try {
                stepExecutor.send(List.of(step));
            } catch (DagctlException failure) {
                failures.add(Finding.warning(failure.reason(), "the next release tries again")
                        .withCode(BackupSteps.CODE));
                if (!(failure.getCause() instanceof SqlErrorException)) {
                    break;
                }
            }
        }
        return failures;
    }

    /** Pipes come first, so that no graph is suspended while a pipe drains. */
    private void suspend(Duration drainTimeout) {
        List<Step> steps = announce(Step.Phase.SUSPEND);
        for (Step step : steps) {
            if (step.action() == Step.Action.DRAIN) {
                pipes.drain(step, drainTimeout);
            } else if (!step.object().isTask()) {
                stepExecutor.send(List.of(step));
            }
        }
        stepExecutor.send(steps.stream().filter(step -> step.object().isTask()).toList());
    }

    private void resume() {
        List<Step> steps = announce(Step.Phase.RESUME);
        for (Step step : steps) {
            if (step.action() == Step.Action.BACKFILL) {
                pipes.backfill(step.object());
            } else if (!step.object().isTask()) {
                stepExecutor.send(List.of(step));
            }
        }
        stepExecutor.send(steps.stream().filter(step -> step.object().isTask()).toList());
    }

    /** Reports that a phase begins, and returns its steps. */
    private List<Step> announce(Step.Phase phase) {
        List<Step> steps = plan.steps(phase);
        if (!steps.isEmpty()) {
            context.report("%s (%s)".formatted(phase.title(), Messages.count(steps.size(), "statement")));
        }
        return steps;
    }

    private void send(Step.Phase phase) {
        stepExecutor.send(announce(phase));
    }

    private void changeObject(Step step) {
        emptyDrops.check(step);
        try {
            stepExecutor.send(List.of(step));
        } catch (DagctlException failure) {
            if (!toleratesFailedRefreshes
                    || step.action() != Step.Action.REFRESH
                    || !(failure.getCause() instanceof SqlErrorException sqlError)) {
                throw failure;
            }
            failedRefreshes.put(step.object(), NodeErrors.withoutPreamble(sqlError.reason()));
        }
    }

    /**
     * Waits for running graphs to finish, and returns whether it had to wait. A run keeps its version of the tasks, but
     * not of the tables that they use.
     */
    private boolean drain(Duration timeout) {
        if (plan.rootsToDrain().isEmpty()) {
            return false;
        }
        Set<QualifiedName> roots = SortedCollections.set(plan.rootsToDrain().stream()
                .filter(id -> account.spec(id).flatMap(ObjectSpec::graphObject).isEmpty())
                .map(ObjectId::name));
        // An undo is planned from the root that a REVERT restores, which need not be the one that the object has now.
        Set<ObjectId> suspended = SortedCollections.set(plan.rootsToDrain().stream()
                .flatMap(id -> Stream.concat(
                        account.spec(id).stream(),
                        Stream.ofNullable(plan.target().specs().get(id))))
                .flatMap(root -> root.graphObject().stream()));
        List<GraphObject> graphs = account.objects().values().stream()
                .flatMap(root -> root.graphObject().stream())
                .filter(graph -> suspended.contains(graph.id()))
                .toList();
        AccountActivity activity = activityOf(plan.rootsToDrain().first());
        Wait wait = awaitRuns(
                timeout,
                () -> Stream.concat(
                        roots.isEmpty() ? Stream.empty() : activity.runningGraphs(roots).stream(),
                        graphs.stream()
                                .filter(activity::isRunning)
                                .map(graph -> graph.id().name())));
        if (!wait.running().isEmpty()) {
            throw new DagctlException("the run of %s did not end within the --drain-timeout of %s"
                    .formatted(Messages.list(wait.running()), Durations.format(timeout)));
        }
        return wait.hadToWait();
    }

    private AccountActivity activityOf(ObjectId task) {
        return new AccountActivity(context.transport(), task.name().schema().database());
    }

    /** How a wait ended, with the graphs that were still running when its time ran out. */
    private record Wait(boolean hadToWait, SortedSet<QualifiedName> running) {}

    private Wait awaitRuns(Duration timeout, Supplier<Stream<QualifiedName>> runningGraphs) {
        Instant began = context.now();
        Set<Long> reported = new HashSet<>();
        SortedSet<QualifiedName> running = new TreeSet<>();
        context.await(timeout, () -> {
            checkpoint.run();
            running.clear();
            running.addAll(session.read(() -> runningGraphs.get().toList()));
            Duration waited = Duration.between(began, context.now());
            if (!running.isEmpty() && reported.add(waited.dividedBy(REPORT_EVERY))) {
                context.report("  waiting for the run of %s to end (%s of at most %s)"
                        .formatted(
                                Messages.list(running),
                                Durations.format(waited.truncatedTo(ChronoUnit.SECONDS)),
                                Durations.format(timeout)));
            }
            return running.isEmpty();
        });
        return new Wait(!reported.isEmpty(), running);
    }
}
