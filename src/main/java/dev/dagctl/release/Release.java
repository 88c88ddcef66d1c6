package dev.dagctl.release;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.inspect.ObjectInspector;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Messages;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.model.state.OpenRelease;
import dev.dagctl.plan.Step;
import dev.dagctl.release.context.CheckedPlan;
import dev.dagctl.release.context.ReleaseContext;
import dev.dagctl.release.execute.PlanExecutor;
import dev.dagctl.release.journal.JournalHeadWriter;
import dev.dagctl.release.journal.JournalWriter;
import dev.dagctl.release.journal.RenamedPauseNotes;
import dev.dagctl.release.lock.LockLostException;
import dev.dagctl.release.lock.LockedSession;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Applies one plan under a lock that is already held, and rolls it back if it fails. */
final class Release {

    private final ReleaseContext context;
    private final LockedSession session;
    private final CheckedPlan checkedPlan;
    private final Deployer.Limits limits;
    private final JournalWriter journalWriter;
    private boolean isCancellable = true;
    private volatile boolean ignoresInterrupt;

    private Release(
            ReleaseContext context,
            LockedSession session,
            CheckedPlan checkedPlan,
            Deployer.Limits limits,
            JournalWriter journalWriter) {
        this.context = context;
        this.session = session;
        this.checkedPlan = checkedPlan;
        this.limits = limits;
        this.journalWriter = journalWriter;
    }

    static Release prepare(
            ReleaseContext context, LockedSession session, CheckedPlan checkedPlan, Deployer.Limits limits) {
        return new Release(context, session, checkedPlan, limits, JournalWriter.prepare(context, session, checkedPlan));
    }

    ReleaseResult run(String command) {
        probeMissingTasks();
        journalWriter.writeRows(command);
        context.interrupt().onRequest(this::cancelStatement);
        AutomaticRollback rollback = new AutomaticRollback(context, session, checkedPlan, journalWriter, limits);
        PlanExecutor executor = new PlanExecutor(context, session, checkedPlan, journalWriter, this::checkInterrupt);
        PlanExecutor.ExecutionResult applied;
        try {
            applied = apply(executor);
        } catch (LockLostException lost) {
            throw rollback.leftOpenError(lost.reason(), lost);
        } catch (RuntimeException failure) {
            stopCancelling();
            if (failure instanceof JournalHeadWriter.TruncatedHeadException truncated && !journalWriter.hasBegun()) {
                throw new DagctlException(
                        truncated.reason() + "; nothing was changed",
                        truncated.hint().orElse(null),
                        truncated);
            }
            // If Snowflake refused the very first irreversible step, nothing is lost yet.
            if (executor.mayHaveLostData() || finishesForwardOnlyRelease()) {
                throw rollback.forwardOnlyError(failure);
            }
            throw rollback.run(failure, executor);
        } finally {
            stopCancelling();
        }
        try {
            RenamedPauseNotes.move(session, checkedPlan);
            journalWriter.closeDone(applied);
        } catch (DagctlException failure) {
            throw new DagctlException(
                    "release %s succeeded, but its journal entry could not be closed: %s"
                            .formatted(number(), failure.reason()),
                    failure instanceof JournalHeadWriter.TruncatedHeadException
                            ? failure.hint().orElse(null)
                            : "run %s again; it will only close the entry".formatted(Messages.command("deploy")),
                    failure);
        }
        List<Finding> warnings = new ArrayList<>(applied.reformattedValues().warnings());
        warnings.addAll(PostReleaseWarnings.of(context, checkedPlan.plan(), journalWriter.open()));
        warnings.addAll(PostReleaseWarnings.backups(checkedPlan));
        warnings.addAll(executor.warnings());
        warnings.addAll(executor.cleanUp());
        return new ReleaseResult(number(), checkedPlan, List.copyOf(warnings));
    }

    private PlanExecutor.ExecutionResult apply(PlanExecutor executor) {
        journalWriter.begin();
        if (!checkedPlan.plan().steps(Step.Phase.PREPARE).isEmpty()) {
            executor.prepare();
            requireTaskStatesUnchanged();
            requirePipeStatesUnchanged();
            journalWriter.beginCutover();
        }
        return executor.cutOver(limits.drainTimeout(), this::beginIrreversible);
    }

    /** From here on, finishing is the only way to get the graphs running again, so Ctrl-C no longer stops the release. */
    private void beginIrreversible() {
        journalWriter.beginIrreversible();
        stopCancelling();
        context.interrupt().throwIfRequested();
        ignoresInterrupt = true;
    }

    private void checkInterrupt() {
        if (!ignoresInterrupt) {
            context.interrupt().throwIfRequested();
        }
    }

    private boolean finishesForwardOnlyRelease() {
        return checkedPlan
                .account()
                .openRelease()
                .filter(OpenRelease::isForwardOnly)
                .isPresent();
    }

    /**
     * Fails if a task's state has changed since the plan was made. A table's initial load can take long enough for
     * someone to pause a graph, which the plan would then resume.
     */
    private void requireTaskStatesUnchanged() {
        ObjectInspector inspector = new ObjectInspector(context.transport());
        List<ObjectId> moved = checkedPlan.schemas().stream()
                .flatMap(schema -> session
                        .read(() -> inspector.list(
                                Kinds.TASK,
                                schema,
                                task -> checkedPlan.plan().touchedObjects().contains(task.id())))
                        .stream())
                .filter(now -> checkedPlan.plan().touchedObjects().contains(now.id()))
                .filter(now -> checkedPlan
                        .account()
                        .find(now.id())
                        .filter(then ->
                                Objects.requireNonNull(then.state()).isSameAs(Objects.requireNonNull(now.state())))
                        .isEmpty())
                .map(ObservedObject::id)
                .toList();
        if (!moved.isEmpty()) {
            throw new DagctlException(
                    "suspended, resumed or replaced by someone else meanwhile: " + Messages.list(moved));
        }
    }

    /** Likewise, a pipe that someone has paused meanwhile must not be resumed. */
    private void requirePipeStatesUnchanged() {
        ObjectInspector inspector = new ObjectInspector(context.transport());
        List<ObjectId> changed = checkedPlan.plan().touchedObjects().stream()
                .flatMap(id -> checkedPlan.account().find(id).stream())
                .filter(then -> then.pipeStatus().isPresent()
                        && Kinds.isStarted(then)
                                != Kinds.isStarted(session.read(() -> inspector.withComparisonDetails(then))))
                .map(ObservedObject::id)
                .toList();
        if (!changed.isEmpty()) {
            throw new DagctlException("paused or resumed by someone else meanwhile: " + Messages.list(changed));
        }
    }

    /** Runs the probe steps. They come before the journal is opened, since they leave nothing to roll back. */
    private void probeMissingTasks() {
        for (Step step : checkedPlan.plan().steps(Step.Phase.PROBE)) {
            ObjectId id = step.object();
            try {
                session.checkLock(id.name().schema());
                context.transport().execute(step.sql());
            } catch (SqlErrorException sqlError) {
                throw sqlError.code() != SqlErrorException.ALREADY_EXISTS
                        ? sqlError
                        : new DagctlException(
                                "%s exists, but has another owner and is hidden from this role; nothing was changed"
                                        .formatted(id),
                                "have its owner run GRANT OWNERSHIP ON %s to this role".formatted(id.sql()),
                                sqlError);
            }
        }
    }

    private synchronized void cancelStatement() {
        if (isCancellable) {
            context.report(
                    finishesForwardOnlyRelease() ? "Interrupted" : "Interrupted; rolling back to the old version");
            context.transport().cancel();
        } else if (ignoresInterrupt) {
            context.report("Interrupted, but the release has begun to drop data; finishing it");
        }
    }

    private synchronized void stopCancelling() {
        isCancellable = false;
    }

    private int number() {
        return journalWriter.open().number();
    }
}
