package dev.dagctl.release;

import dev.dagctl.account.AccountUnreachableException;
import dev.dagctl.account.inspect.ObjectInspector;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Messages;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.model.state.TaskStatus;
import dev.dagctl.plan.GraphObjectCheck;
import dev.dagctl.release.context.CheckedPlan;
import dev.dagctl.release.context.ReleaseContext;
import dev.dagctl.release.execute.PlanExecutor;
import dev.dagctl.release.journal.JournalWriter;
import dev.dagctl.release.lock.InFlightStatements;
import dev.dagctl.release.lock.LockLostException;
import dev.dagctl.release.lock.LockedSession;
import dev.dagctl.sql.name.QualifiedName;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Rolls back a release that has failed, and reports whether that succeeded and what was lost. */
final class AutomaticRollback {
    private static final int ATTEMPTS = 3;
    private static final Duration FIRST_PAUSE = Duration.ofSeconds(2);

    private final ReleaseContext context;
    private final LockedSession session;
    private final CheckedPlan checkedPlan;
    private final JournalWriter journalWriter;
    private final Deployer.Limits limits;
    private final Set<Finding> warnings = new LinkedHashSet<>();
    private final Deque<PlanExecutor> executors = new ArrayDeque<>();
    private final List<RuntimeException> failedAttempts = new ArrayList<>();

    AutomaticRollback(
            ReleaseContext context,
            LockedSession session,
            CheckedPlan checkedPlan,
            JournalWriter journalWriter,
            Deployer.Limits limits) {
        this.context = context;
        this.session = session;
        this.checkedPlan = checkedPlan;
        this.journalWriter = journalWriter;
        this.limits = limits;
    }

    /**
     * Rolls back, and returns the exception to report. Each attempt makes a new plan from the account's current state.
     */
    DagctlException run(RuntimeException cause, PlanExecutor failed) {
        executors.add(failed);
        if (!failed.hasBegunChanges()) {
            journalWriter.noteNothingStaged();
        }
        String reason = "release %s failed: %s".formatted(journalWriter.open().number(), reasonOf(cause));
        context.report("Rolling back: " + reasonOf(cause));
        DagctlException report = attempt(reason, cause);
        failedAttempts.forEach(report::addSuppressed);
        return report;
    }

    private DagctlException attempt(String reason, RuntimeException cause) {
        for (int attempt = 1; ; attempt++) {
            try {
                rollBack(attempt == ATTEMPTS);
                return new DagctlException(
                        reason
                                + "\nIt was rolled back: the old version is in place, and the tasks that were started have been resumed."
                                + attemptLines() + warningLines(),
                        null,
                        cause);
            } catch (RollbackLosses.DecisionNeededException loss) {
                return leftOpenError(
                        "%s\nIt was not rolled back: %s%s%s"
                                .formatted(reason, loss.reason(), attemptLines(), warningLines()),
                        cause);
            } catch (RuntimeException failure) {
                boolean isFinal = failure instanceof LockLostException
                        || failure instanceof AccountUnreachableException
                        || attempt == ATTEMPTS;
                String earlier = attemptLines();
                failedAttempts.add(failure);
                if (isFinal) {
                    return leftOpenError(
                            "%s\nThe rollback failed too: %s%s%s"
                                    .formatted(reason, reasonOf(failure), earlier, warningLines()),
                            cause);
                }
                context.report("  the rollback failed, and will be retried: " + reasonOf(failure));
                context.pause(FIRST_PAUSE.multipliedBy(1L << (attempt - 1)));
            }
        }
    }

    private String attemptLines() {
        return IntStream.range(0, failedAttempts.size())
                .mapToObj(index -> "\nRollback attempt %s had failed: %s"
                        .formatted(index + 1, reasonOf(failedAttempts.get(index))))
                .collect(Collectors.joining());
    }

    /** Plans the undo. This only reads and cancels statements, so it can be repeated after an outage. */
    private CheckedPlan plan() {
        InFlightStatements.cancel(context, checkedPlan.schemas().first(), context.actor());
        executors.getLast().awaitListings();
        CheckedPlan undo =
                new PlanningService(context.transport()).planUndo(journalWriter.open(), journalWriter.before());
        undo.findings().stream()
                .filter(finding -> finding.code().equals(GraphObjectCheck.STAGED_EDITS))
                .findFirst()
                .ifPresent(error -> {
                    throw new DagctlException(error.message());
                });
        // If the user asked for this undo, its hazards have already been allowed.
        if (!checkedPlan.isUndo()) {
            RollbackLosses.refuseNewLosses(context.transport(), undo, journalWriter.open(), limits.allowOptions());
        }
        return undo;
    }

    private void rollBack(boolean isLastAttempt) {
        CheckedPlan undo = session.read(this::plan);
        journalWriter.beginRollback(undo.plan());
        warnings.addAll(RollbackLosses.of(checkedPlan, undo));
        warnings.addAll(PostReleaseWarnings.earlierBackups(undo));
        warnings.addAll(PostReleaseWarnings.staleTables(undo.plan()));
        PlanExecutor executor = new PlanExecutor(context, session, undo, journalWriter, () -> {});
        executors.add(executor);
        if (isLastAttempt) {
            executor.tolerateFailedRefreshes();
        }
        executor.prepare();
        PlanExecutor.ExecutionResult applied = executor.cutOver(limits.drainTimeout(), () -> {});
        applied.failedRefreshes()
                .forEach((table, error) -> warnings.add(Finding.warning(
                        "%s could not be refreshed, so its restored columns are NULL: %s"
                                .formatted(table, Messages.joinLines(error)),
                        "fix the cause, then refresh it")));
        warnings.addAll(PostReleaseWarnings.missedRuns(undo.plan(), journalWriter.open(), context.now()));
        warnings.addAll(applied.reformattedValues().warnings());
        warnings.addAll(executor.warnings());
        warnings.addAll(PostReleaseWarnings.backups(undo));
        journalWriter.closeUndone(undo, applied);
    }

    private String warningLines() {
        return warnings.stream()
                .map(finding -> "\n" + finding.message() + (finding.hint().isEmpty() ? "" : "; " + finding.hint()))
                .collect(Collectors.joining());
    }

    /** Returns the error of a release that has failed after an irreversible step. */
    DagctlException forwardOnlyError(RuntimeException cause) {
        return leftOpenError(
                "release %s failed: %s\nIt was not rolled back: it has begun to drop tables or columns, so it can only go forward.%s"
                        .formatted(
                                journalWriter.open().number(),
                                reasonOf(cause),
                                checkedPlan.plan().backups().isEmpty()
                                        ? ""
                                        : "\nIts plan has these backups: "
                                                + Messages.list(checkedPlan
                                                        .plan()
                                                        .backups()
                                                        .values())),
                cause);
    }

    DagctlException leftOpenError(String reason, Throwable cause) {
        return new DagctlException(
                "%s\nRelease %s is still open. %s"
                        .formatted(reason, journalWriter.open().number(), describeSuspendedRoots()),
                journalWriter.open().isForwardOnly()
                        ? "fix the cause, then %s finishes the release".formatted(Messages.command("deploy"))
                        : "%s finishes the release; %s returns to the old version"
                                .formatted(Messages.command("deploy"), Messages.command("rollback")),
                cause);
    }

    private String describeSuspendedRoots() {
        List<QualifiedName> roots =
                journalWriter.open().startedRoots().map(TaskStatus::task).toList();
        try {
            ObjectInspector inspector = new ObjectInspector(context.transport());
            List<QualifiedName> suspended = roots.stream()
                    .filter(root -> inspector
                            .find(ObjectId.task(root))
                            .filter(ObservedObject::started)
                            .isEmpty())
                    .toList();
            return suspended.isEmpty()
                    ? "No root is suspended."
                    : "These roots are suspended or dropped, so their graphs are NOT RUNNING: "
                            + Messages.list(suspended);
        } catch (DagctlException unreachable) {
            return "These roots may be suspended, so their graphs may be NOT RUNNING: " + Messages.list(roots);
        }
    }

    private static String reasonOf(RuntimeException exception) {
        return exception instanceof DagctlException failure ? failure.reason() : exception.toString();
    }
}
