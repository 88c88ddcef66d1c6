package dev.dagctl.operate.run;

import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Durations;
import dev.dagctl.common.system.InterruptSignal;
import dev.dagctl.common.system.Timer;
import dev.dagctl.kinds.SignalTasks;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.run.RunState;
import dev.dagctl.operate.DeployedGraph;
import dev.dagctl.operate.GraphRun;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs a graph once for each day of a range, in order, until a run does not succeed. */
public final class Backfill {
    private final Transport transport;
    private final Timer timer;
    private final InterruptSignal interrupt;
    private final Consumer<String> progress;

    public record DayRun(LocalDate day, RootRunner.Outcome outcome) {
        public boolean succeeded() {
            return outcome.run().state() == RunState.SUCCEEDED;
        }
    }

    /**
     * How far a backfill got.
     *
     * @param next the day with which to go on; null if none is left
     * @param error why it stopped, if not because of how a run ended
     */
    public record BackfillResult(
            String graph,
            BackfillRange range,
            List<DayRun> runs,
            @Nullable LocalDate next,
            @Nullable DagctlException error) {
        public boolean ok() {
            return next == null && error == null;
        }

        public Optional<String> nextCommand() {
            return Optional.ofNullable(next).map(day -> range.command(graph, day));
        }
    }

    public Backfill(Transport transport, Timer timer, InterruptSignal interrupt, Consumer<String> progress) {
        this.transport = transport;
        this.timer = timer;
        this.interrupt = interrupt;
        this.progress = progress;
    }

    public BackfillResult run(String project, Graph graph, BackfillRange range) {
        interrupt.defer();
        RootRunner runner =
                new RootRunner(transport, timer, interrupt, new DistinctMessages(progress, new HashSet<>()));
        List<LocalDate> days = range.days();
        List<DayRun> runs = new ArrayList<>();
        for (LocalDate day : days) {
            RootRunner.Outcome outcome;
            try {
                interrupt.throwIfRequested();
                // This is read for each day, because a release between two days may add a graph after this one.
                boolean sendsSignals = DeployedGraph.readRunnable(transport, project, graph).nodes().stream()
                        .anyMatch(
                                node -> SignalTasks.sendsSignals(node.observed().spec()));
                outcome =
                        runner.run(project, graph, new RunRequest(false, range.config(day, sendsSignals), true, null));
            } catch (DagctlException error) {
                if (runs.isEmpty()) {
                    throw error;
                }
                return new BackfillResult(graph.name(), range, runs, day, error);
            }
            DayRun run = new DayRun(day, outcome);
            runs.add(run);
            progress.accept("[%s/%s] %s %s, %s"
                    .formatted(
                            runs.size(),
                            days.size(),
                            day,
                            outcome.run().state().label(),
                            Durations.format(outcome.run().duration(outcome.now()))));
            if (!run.succeeded()) {
                // A run that is no longer followed continues, so going on must not repeat its day.
                LocalDate next =
                        outcome.abandoned() == null ? day : runs.size() < days.size() ? days.get(runs.size()) : null;
                return new BackfillResult(graph.name(), range, runs, next, outcome.abandoned());
            }
        }
        return new BackfillResult(graph.name(), range, runs, null, null);
    }

    /** Prints each note and warning once, because every day would repeat it. */
    private record DistinctMessages(Consumer<String> lines, Set<String> seen) implements RunListener {
        @Override
        public void update(GraphRun run, Instant now) {}

        @Override
        public void note(String text) {
            if (seen.add(text)) {
                lines.accept("note: " + text);
            }
        }

        @Override
        public void warn(String text) {
            if (seen.add(text)) {
                lines.accept("warning: " + text);
            }
        }
    }
}
