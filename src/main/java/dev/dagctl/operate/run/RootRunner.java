package dev.dagctl.operate.run;

import dev.dagctl.account.OutageRetry;
import dev.dagctl.account.OutcomeUnknownException;
import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.inspect.TaskHistory;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Durations;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.system.InterruptSignal;
import dev.dagctl.common.system.Timer;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.run.RunState;
import dev.dagctl.model.run.TaskRun;
import dev.dagctl.model.state.JournalHead;
import dev.dagctl.operate.DeployedGraph;
import dev.dagctl.operate.GraphRun;
import dev.dagctl.operate.RecentRuns;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.QualifiedName;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Executes a graph's root task once, and follows the run until it ends. */
public final class RootRunner {

    /** How many consecutive SQL errors to tolerate while polling. Most are permanent, but an expired session is not. */
    private static final int MAX_SQL_ERRORS = 3;

    private final Transport transport;
    private final TaskHistory history;
    private final Timer timer;
    private final InterruptSignal interrupt;
    private final RunListener listener;

    /**
     * The last known state of the run.
     *
     * @param abandoned why polling stopped before the run ended; null if it did not, or if no waiting was requested
     */
    public record Outcome(
            GraphRun run,
            Instant now,
            List<String> advice,
            @Nullable DagctlException abandoned) {}

    public RootRunner(Transport transport, Timer timer, InterruptSignal interrupt, RunListener listener) {
        this.transport = transport;
        this.history = new TaskHistory(transport);
        this.timer = timer;
        this.interrupt = interrupt;
        this.listener = listener;
    }

    public Outcome run(String project, Graph declared, RunRequest request) {
        DeployedGraph graph = DeployedGraph.readRunnable(transport, project, declared);
        graph.differenceFromYaml().ifPresent(text -> listener.warn(text + ". The deployed version will run"));
        graph.stagedEditsNotice().ifPresent(listener::warn);
        graph.pauseEffects().forEach(listener::warn);
        if (graph.runsAutomatically() && !graph.rootStatus().started()) {
            listener.note("%s is not started: it runs this once and stays paused".formatted(graph.name()));
        }

        Instant submittedAt = history.now();
        Optional<GraphRun> last = request.retry() ? lastRun(graph, submittedAt) : Optional.empty();
        last.ifPresent(run -> refuseSkippingAlteredTables(graph, run));
        if (!request.follow()) {
            start(project, graph, request, () -> submit(graph, request, last));
            return new Outcome(GraphRun.submitted(graph, submittedAt), submittedAt, List.of(), null);
        }
        RunPoller poller = new RunPoller(timer, interrupt);
        RunFinder finder = new RunFinder(
                transport,
                graph,
                listener,
                request.retry() ? TaskRun.MANUAL_RETRY : TaskRun.MANUAL,
                last.map(GraphRun::started).orElse(Objects.requireNonNullElse(request.signalledAt(), submittedAt)),
                submittedAt);
        AtomicBoolean polling = new AtomicBoolean();
        interrupt.onRequest(() -> {
            if (polling.get()) {
                transport.cancel();
            }
        });
        start(project, graph, request, () -> {
                    try {
                        submit(graph, request, last);
                    } catch (OutcomeUnknownException noReply) {
                        // Do not send it again, which could start a second run.
                        listener.warn("EXECUTE TASK got no answer (%s); checking whether the run started"
                                .formatted(noReply.reason()));
                    }
                })
                .ifPresent(finder::adopt);
        polling.set(true);
        try {
            return follow(graph, finder, poller, submittedAt, request.timeout());
        } finally {
            polling.set(false);
        }
    }

    /** Calls {@code execute}, or else returns the root's row of a run that a signal has already started. */
    private Optional<TaskRun> start(String project, DeployedGraph graph, RunRequest request, Runnable execute) {
        if (request.retry() || ChainedStart.signals(graph).isEmpty()) {
            execute.run();
            return Optional.empty();
        }
        return new ChainedStart(transport, timer, interrupt, listener, graph).start(project, request, execute);
    }

    private Optional<GraphRun> lastRun(DeployedGraph graph, Instant now) {
        return RecentRuns.read(history, graph, 1, now).runs().stream().findFirst();
    }

    /**
     * Refuses a retry if a release has altered a table that the run already refreshed. A retry skips the nodes that
     * succeeded, so that table would keep the results of its old query.
     */
    private static void refuseSkippingAlteredTables(DeployedGraph graph, GraphRun run) {
        Set<QualifiedName> done = SortedCollections.set(run.nodeNamesIn(RunState.SUCCEEDED).stream()
                .flatMap(name -> graph.declared().node(name).stream())
                .flatMap(node -> node.writes().stream()));
        graph.stateTables()
                .head()
                .map(JournalHead::altered)
                .orElseGet(TreeMap::new)
                .forEach((table, altered) -> {
                    if (run.state().isFailure()
                            && done.contains(table.name())
                            && altered.at().isAfter(run.started())) {
                        throw new DagctlException(
                                "a retry would skip %s, which release %s has altered since the run; nothing was started"
                                        .formatted(table, altered.release()),
                                Messages.command("run-root", graph.name()) + " runs all of it");
                    }
                });
    }

    private void submit(DeployedGraph graph, RunRequest request, Optional<GraphRun> last) {
        Sql how = request.retry()
                ? Sql.of(" RETRY LAST")
                : request.config() == null ? Sql.EMPTY : Sql.of(" USING CONFIG = %s", Sql.literal(request.config()));
        try {
            transport.execute(
                    Sql.of("EXECUTE %s%s", graph.root().controlledObject().sql(), how));
        } catch (SqlErrorException sqlError) {
            String hint = RecoveryAdvice.forSqlError(graph, sqlError)
                    .or(() -> request.retry()
                            ? Optional.of(RecoveryAdvice.forRejectedRetry(graph, last))
                            : Optional.empty())
                    .orElse(null);
            throw new DagctlException(
                    "Snowflake refused to %s %s, and nothing was started: %s"
                            .formatted(
                                    request.retry() ? "retry" : "run",
                                    graph.name(),
                                    Messages.oneLine(sqlError.reason())),
                    hint,
                    sqlError);
        }
    }

    private Outcome follow(
            DeployedGraph graph, RunFinder finder, RunPoller poller, Instant submittedAt, @Nullable Duration timeout) {
        Supplier<Instant> now = () -> submittedAt.plus(poller.elapsed());
        GraphRun run = GraphRun.submitted(graph, submittedAt);
        Duration lastReply = poller.elapsed();
        int sqlErrors = 0;
        boolean warned = false;
        while (!interrupt.requested()) {
            try {
                run = finder.poll(now.get()).orElse(run);
                lastReply = poller.elapsed();
                sqlErrors = 0;
                warned = false;
            } catch (OutcomeUnknownException | SqlErrorException failure) {
                sqlErrors += failure instanceof SqlErrorException ? 1 : 0;
                if (sqlErrors > MAX_SQL_ERRORS
                        || poller.elapsed().minus(lastReply).compareTo(OutageRetry.MAX_OUTAGE) > 0) {
                    return abandon(
                            run,
                            now.get(),
                            "cannot follow %s any longer (%s)"
                                    .formatted(graph.name(), Messages.oneLine(failure.reason())));
                }
                if (!warned && !interrupt.requested()) {
                    listener.warn("cannot read the history just now (%s); trying again"
                            .formatted(Messages.oneLine(failure.reason())));
                }
                warned = true;
            }
            listener.update(run, now.get());
            if (!run.state().isActive()) {
                return new Outcome(run, now.get(), advice(graph, run), null);
            }
            if (!warned && finder.isOverdue(now.get())) {
                return new Outcome(
                        run,
                        now.get(),
                        List.of(),
                        new DagctlException(
                                "no run of %s has appeared in the history after %s"
                                        .formatted(graph.name(), Durations.format(poller.elapsed())),
                                "check with %s before you run it again"
                                        .formatted(Messages.command("history", graph.name()))));
            }
            if (timeout != null && poller.elapsed().compareTo(timeout) >= 0) {
                return abandon(
                        run,
                        now.get(),
                        "timed out after %s of following %s".formatted(Durations.format(timeout), graph.name()));
            }
            GraphRun shown = run;
            poller.pause(() -> listener.update(shown, now.get()));
        }
        return abandon(run, now.get(), "stopped following " + graph.name());
    }

    private static List<String> advice(DeployedGraph graph, GraphRun run) {
        List<String> advice = new ArrayList<>(RecoveryAdvice.forRun(graph, run));
        boolean suspendedNow = graph.rootStatus().started()
                && !run.nodeNamesIn(RunState.FAILED_AND_AUTO_SUSPENDED).isEmpty();
        if (graph.runsAutomatically() && (suspendedNow || graph.rootStatus().suspendedAfterFailures())) {
            advice.add(RecoveryAdvice.forAutoSuspension(graph));
        }
        return advice;
    }

    private static Outcome abandon(GraphRun run, Instant now, String why) {
        String hint = "%s shows how it ends; %s stops it"
                .formatted(Messages.command("history", run.graph()), Messages.command("cancel", run.graph()));
        return new Outcome(run, now, List.of(), new DagctlException(why + "; the run itself continues", hint));
    }
}
