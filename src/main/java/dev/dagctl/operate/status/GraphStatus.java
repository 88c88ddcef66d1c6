package dev.dagctl.operate.status;

import dev.dagctl.common.Messages;
import dev.dagctl.kinds.SignalTasks;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.EnabledSetting;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.pipeline.GraphSignal;
import dev.dagctl.model.schedule.CronSchedule;
import dev.dagctl.model.schedule.Schedule;
import dev.dagctl.model.state.PauseNote;
import dev.dagctl.operate.DeployedGraph;
import dev.dagctl.operate.DeployedNode;
import dev.dagctl.operate.RecentRuns;
import dev.dagctl.operate.run.RecoveryAdvice;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The current status and the recent runs of one declared graph.
 *
 * @param deployed empty if the graph is not deployed, or a release has just dropped its tasks
 * @param detail why the graph is in this mode; may be empty
 * @param historyError the error that prevented reading its runs; empty if they were read
 */
public record GraphStatus(
        Graph declared,
        Optional<DeployedGraph> deployed,
        Mode mode,
        String detail,
        RecentRuns runs,
        String historyError) {
    /** Whether the graph is running as declared, and if not, why. The names appear in JSON output. */
    public enum Mode {
        STARTED,
        /** The graph has no schedule or trigger. */
        MANUAL,
        /** Suspended on purpose, by an operator or by {@code enabled: false}. */
        PAUSED,
        /** Suspended although nobody asked for that. */
        OFF,
        /** A deploy is changing the graph now. */
        RELEASING,
        /** A deploy died while it was changing the graph. */
        UNFINISHED_RELEASE,
        NOT_DEPLOYED;

        public String label() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }

        public boolean isInService() {
            return this == STARTED || this == MANUAL;
        }

        /** Whether someone must intervene before the graph runs as declared. */
        public boolean needsAttention() {
            return this == OFF || this == UNFINISHED_RELEASE || this == NOT_DEPLOYED;
        }
    }

    public String name() {
        return declared.name();
    }

    /** Describes what starts the deployed graph: its schedule, its condition, or both. */
    public String trigger() {
        ObjectSpec root = deployed.map(graph -> graph.root().observed().spec())
                .orElse(declared.root().task());
        return Stream.of(
                        root.text(TaskKind.SCHEDULE),
                        SignalTasks.awaitedBy(root).stream()
                                .map(GraphSignal::upstream)
                                .reduce((one, next) -> one + " and " + next)
                                .map(names -> "after " + names),
                        SignalTasks.withoutSignals(root)
                                .text(TaskKind.WHEN)
                                .map(condition -> "when " + Messages.oneLine(condition)))
                .flatMap(Optional::stream)
                .collect(Collectors.joining(", "));
    }

    public Optional<Instant> nextRun() {
        return mode == Mode.STARTED ? Optional.ofNullable(runs.next()) : Optional.empty();
    }

    /**
     * Whether two scheduled runs have been due since the given refresh. One is normal, as that run may still be in
     * progress.
     */
    public boolean isOverdue(Instant refreshed, Instant now) {
        return declared.root()
                .task()
                .text(TaskKind.SCHEDULE)
                .map(Schedule::parse)
                .flatMap(schedule -> schedule instanceof Schedule.Interval interval
                        ? Optional.of(
                                refreshed.plus(interval.amount().duration().multipliedBy(2)))
                        : ((CronSchedule) schedule).next(refreshed).flatMap(((CronSchedule) schedule)::next))
                .filter(now::isAfter)
                .isPresent();
    }

    /** The name of each paused node, with its pause note or an empty string. */
    public Map<String, String> pausedNodes() {
        Map<String, String> paused = new LinkedHashMap<>();
        deployed.ifPresent(graph -> graph.nodes().stream()
                .filter(DeployedNode::isPaused)
                .forEach(node -> paused.put(
                        node.name(),
                        graph.pauseNote(node).map(PauseNote::toString).orElse(""))));
        return paused;
    }

    /** The names of the deployed tasks that dagctl added to the graph. */
    public List<String> generatedNodes() {
        return deployed.stream()
                .flatMap(graph -> graph.nodes().stream())
                .filter(DeployedNode::isGenerated)
                .map(DeployedNode::name)
                .toList();
    }

    /**
     * Returns a warning if the root is suspended and no pause is recorded. That may be a manual ALTER TASK, or a command
     * that was killed while it had the root suspended.
     */
    public Optional<String> unrecordedPause() {
        return deployed.filter(graph -> mode == Mode.PAUSED
                        && declared.enabled() != EnabledSetting.FALSE
                        && graph.pauseNote(graph.root()).isEmpty())
                .map(graph ->
                        "%s is suspended with no recorded pause, perhaps by a command that was killed. To start it: %s"
                                .formatted(name(), Messages.command("resume", name())));
    }

    public List<String> advice() {
        if (mode == Mode.UNFINISHED_RELEASE) {
            return List.of("%s finishes the release, and %s undoes it."
                    .formatted(Messages.command("deploy"), Messages.command("rollback")));
        }
        if (deployed.isEmpty() || mode == Mode.RELEASING) {
            return List.of();
        }
        DeployedGraph graph = deployed.get();
        List<String> advice = new ArrayList<>();
        if (runs.active().isEmpty()) {
            runs.lastEnded().ifPresent(run -> advice.addAll(RecoveryAdvice.forRun(graph, run)));
        }
        unrecordedPause().ifPresent(advice::add);
        graph.stagedEditsNotice().ifPresent(notice -> advice.add("The " + notice + "."));
        if (graph.graphObject().filter(object -> !object.isCommitted()).isPresent()) {
            advice.add("To restore its tasks and commit them: " + Messages.command("deploy"));
        } else if (mode == Mode.OFF) {
            advice.add(
                    graph.rootStatus().suspendedAfterFailures()
                            ? RecoveryAdvice.forAutoSuspension(graph)
                            : graph.rootStatus().suspendedByCloning()
                                    ? "It is a clone. To point it at this schema and start it: "
                                            + Messages.command("deploy")
                                    : "To start it: " + Messages.command("resume", name()));
        }
        return advice;
    }
}
