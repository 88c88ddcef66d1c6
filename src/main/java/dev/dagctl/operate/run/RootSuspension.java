package dev.dagctl.operate.run;

import dev.dagctl.account.OutcomeUnknownException;
import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.state.StateTables;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.system.InterruptSignal;
import dev.dagctl.common.system.Timer;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.operate.DeployedGraph;
import dev.dagctl.operate.DeployedNode;
import dev.dagctl.sql.Sql;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Suspends a started root task while some work is done, and resumes it afterwards even if the work fails. */
final class RootSuspension {
    private static final int ATTEMPTS = 5;
    private static final Duration BETWEEN_ATTEMPTS = Duration.ofSeconds(2);

    private final Transport transport;
    private final String project;
    private final Timer timer;
    private final InterruptSignal interrupt;

    RootSuspension(Transport transport, String project, Timer timer, InterruptSignal interrupt) {
        this.transport = transport;
        this.project = project;
        this.timer = timer;
        this.interrupt = interrupt;
    }

    private static Sql statement(DeployedNode node, boolean started) {
        return started ? Kinds.TASK.resume(node.controlledObject()) : Kinds.TASK.suspend(node.controlledObject());
    }

    /**
     * Suspends or resumes a task. If the statement gets no reply, reads the task's state (which waits out an outage),
     * and sends the statement again if it had no effect.
     */
    void setStarted(DeployedGraph graph, DeployedNode node, boolean started) {
        for (int attempt = 1; ; attempt++) {
            try {
                transport.execute(statement(node, started));
                return;
            } catch (OutcomeUnknownException noReply) {
                DeployedGraph now = DeployedGraph.readOutsideRelease(transport, project, graph.declared());
                if (now.node(node.name()).observed().started() == started) {
                    return;
                }
                if (attempt == ATTEMPTS) {
                    throw noReply;
                }
                timer.pause(BETWEEN_ATTEMPTS);
            }
        }
    }

    void whileSuspended(DeployedGraph graph, Runnable work) {
        if (!graph.rootStatus().started()) {
            work.run();
            return;
        }
        // Delay Ctrl-C until the command ends, so that the root is always resumed.
        interrupt.defer();
        try {
            setStarted(graph, graph.root(), false);
        } catch (SqlErrorException sqlError) {
            throw sqlError;
        } catch (DagctlException outcomeUnknown) {
            resumeRoot(graph, outcomeUnknown);
            throw outcomeUnknown;
        }
        try {
            work.run();
        } catch (RuntimeException failure) {
            resumeRoot(graph, failure);
            throw failure;
        }
        resumeRoot(graph, null);
    }

    private void resumeRoot(DeployedGraph graph, @Nullable RuntimeException earlier) {
        String reason = "";
        for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
            if (releaseIsOpen(graph)) {
                reason = "a release has begun on it, and must end first";
                break;
            }
            try {
                transport.execute(statement(graph.root(), true));
                return;
            } catch (SqlErrorException | OutcomeUnknownException failure) {
                reason = Messages.oneLine(failure.reason());
            }
            timer.pause(BETWEEN_ATTEMPTS);
            if (isResumed(graph)) {
                return;
            }
        }
        throw new DagctlException(
                "GRAPH %s IS STILL SUSPENDED: its root was suspended for a moment and could not be resumed: %s%s"
                        .formatted(
                                graph.name(),
                                reason,
                                earlier == null ? "" : "\n  before that: " + earlier.getMessage()),
                "it will not run until you start it: " + Messages.command("resume", graph.name()),
                earlier);
    }

    /** The root must not be resumed during a release, or it could run a mix of the old and new versions. */
    private boolean releaseIsOpen(DeployedGraph graph) {
        try {
            return StateTables.read(transport, project, graph.schema())
                    .openReleaseOn(graph.name())
                    .isPresent();
        } catch (DagctlException unknown) {
            return false;
        }
    }

    /**
     * Whether the root has been resumed. A stale listing from before the suspension also shows it as started, so the
     * state must differ from the earlier one too, as it does in the time of the last suspension.
     */
    private boolean isResumed(DeployedGraph graph) {
        try {
            ObservedObject root = DeployedGraph.read(transport, project, graph.declared())
                    .root()
                    .observed();
            return root.started()
                    && !Objects.equals(root.state(), graph.root().observed().state());
        } catch (DagctlException unknown) {
            return false;
        }
    }
}
