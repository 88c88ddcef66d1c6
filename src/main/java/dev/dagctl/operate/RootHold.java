package dev.dagctl.operate;

import dev.dagctl.account.Ledger;
import dev.dagctl.account.Refused;
import dev.dagctl.account.Transport;
import dev.dagctl.account.Unanswered;
import dev.dagctl.model.Failure;
import dev.dagctl.model.Interrupt;
import dev.dagctl.model.Timer;
import dev.dagctl.model.Words;
import dev.dagctl.sql.Sql;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Suspends a started root for a moment, and starts it again whatever happens meanwhile. */
final class RootHold {
    private static final int RESUME_ATTEMPTS = 5;
    private static final Duration BETWEEN_ATTEMPTS = Duration.ofSeconds(2);

    private final Transport transport;
    private final String project;
    private final Timer timer;
    private final Interrupt interrupt;

    RootHold(Transport transport, String project, Timer timer, Interrupt interrupt) {
        this.transport = transport;
        this.project = project;
        this.timer = timer;
        this.interrupt = interrupt;
    }

    static Sql statement(Member member, boolean on) {
        return Sql.of(on ? "ALTER TASK %s RESUME" : "ALTER TASK %s SUSPEND", Sql.name(member.task()));
    }

    void during(DeployedGraph graph, Runnable work) {
        if (!graph.standing().started()) {
            work.run();
            return;
        }
        // Ctrl-C waits for the command, and so for the root to be back.
        interrupt.defer();
        try {
            transport.execute(statement(graph.root(), false));
        } catch (Unanswered unanswered) {
            restart(graph, unanswered);
            throw unanswered;
        }
        try {
            work.run();
        } catch (RuntimeException failure) {
            restart(graph, failure);
            throw failure;
        }
        restart(graph, null);
    }

    private void restart(DeployedGraph graph, @Nullable RuntimeException earlier) {
        String obstacle = "";
        for (int attempt = 1; attempt <= RESUME_ATTEMPTS; attempt++) {
            if (releaseIsOpen(graph)) {
                obstacle = "a release has begun on it, and must end first";
                break;
            }
            try {
                transport.execute(statement(graph.root(), true));
                return;
            } catch (Refused | Unanswered failure) {
                obstacle = Words.oneLine(failure.reason());
            }
            timer.pause(BETWEEN_ATTEMPTS);
            if (isSeenStarted(graph)) {
                return;
            }
        }
        throw new Failure(
                "GRAPH %s IS SWITCHED OFF: its root was suspended for a moment and could not be resumed: %s%s"
                        .formatted(
                                graph.name(),
                                obstacle,
                                earlier == null ? "" : "\n  before that: " + earlier.getMessage()),
                "it will not run until you start it: " + Words.command("resume", graph.name()),
                earlier);
    }

    /** A root that came back in the middle of a release could run half of each version. */
    private boolean releaseIsOpen(DeployedGraph graph) {
        try {
            return Ledger.read(transport, project, graph.schema())
                    .openReleaseOn(graph.name())
                    .isPresent();
        } catch (Failure unknown) {
            return false;
        }
    }

    private boolean isSeenStarted(DeployedGraph graph) {
        try {
            return DeployedGraph.read(transport, project, graph.declared())
                    .standing()
                    .started();
        } catch (Failure unknown) {
            return false;
        }
    }
}
