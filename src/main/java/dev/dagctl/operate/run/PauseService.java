package dev.dagctl.operate.run;

import dev.dagctl.account.AccountUnreachableException;
import dev.dagctl.account.ListingLag;
import dev.dagctl.account.OutageRetry;
import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.state.PauseNoteTables;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.system.InterruptSignal;
import dev.dagctl.common.system.Timer;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.pipeline.EnabledSetting;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.state.Actor;
import dev.dagctl.model.state.PauseNote;
import dev.dagctl.operate.DeployedGraph;
import dev.dagctl.operate.DeployedNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Pauses and resumes a graph or one of its nodes. Both need only the OPERATE privilege. */
public final class PauseService {
    /** The reason is stored in a comment and displayed on one line. */
    private static final int MAX_REASON_LENGTH = 500;

    private final Transport transport;
    private final String project;
    private final Timer timer;
    private final RootSuspension suspension;
    private final Consumer<String> warnings;

    public PauseService(
            Transport transport, String project, Timer timer, InterruptSignal interrupt, Consumer<String> warnings) {
        this.transport = transport;
        this.project = project;
        this.timer = timer;
        this.suspension = new RootSuspension(transport, project, timer, interrupt);
        this.warnings = warnings;
    }

    /** Pauses a node, or the whole graph if {@code nodeName} is null or names the root. Returns the lines to print. */
    public List<String> pause(Graph declared, @Nullable String nodeName, String reason, Actor actor) {
        if (reason.length() > MAX_REASON_LENGTH) {
            throw new DagctlException(
                    "the reason has %s characters, and at most %s are kept"
                            .formatted(reason.length(), MAX_REASON_LENGTH),
                    "shorten it");
        }
        DeployedGraph graph = DeployedGraph.readOutsideRelease(transport, project, declared);
        DeployedNode node = nodeOrRoot(graph, nodeName);
        if (node.isRoot() && !graph.runsAutomatically()) {
            return List.of("%s has no schedule or trigger, so there is nothing to pause.".formatted(graph.name()));
        }
        boolean wasStarted = node.observed().started();
        if (wasStarted || node.isRoot()) {
            setStarted(graph, node, false);
        }
        if (wasStarted || !reason.isBlank() || graph.pauseNote(node).isEmpty()) {
            PauseNote note = new PauseNote(graph.name(), node.pauseNoteKey(), Messages.oneLine(reason), actor);
            writeNoteOrWarn(
                    "who paused it and why could not be stored",
                    () -> PauseNoteTables.record(transport, project, graph.schema(), note));
        }
        if (declared.enabled() == EnabledSetting.TRUE) {
            warnings.accept(
                    "%s has enabled: true in its YAML, so the next deploy ends this pause".formatted(graph.name()));
        }

        List<String> lines = new ArrayList<>(List.of(
                (wasStarted ? "Paused %s." : "%s was not started, and stays paused.").formatted(label(graph, node))));
        DeployedGraph after = ListingLag.lookUntil(
                timer,
                () -> DeployedGraph.read(transport, project, declared),
                seen -> node.isRoot()
                        ? !seen.rootStatus().suspendedBySnowflake()
                        : seen.node(node.name()).isPaused());
        if (!node.isRoot()) {
            after.pauseEffects().forEach(effect -> lines.add("From the next run on, " + effect + "."));
            lines.addAll(intervalRestartNotice(graph, wasStarted));
        } else if (after.rootStatus().suspendedBySnowflake()) {
            warnings.accept(
                    "Snowflake still records %s as automatically suspended, so a deploy that changes it starts it again; enabled: false in its YAML prevents that"
                            .formatted(graph.name()));
        } else if (wasStarted) {
            lines.add("A run in progress continues to its end; %s stops it."
                    .formatted(Messages.command("cancel", graph.name())));
        }
        return lines;
    }

    public List<String> resume(Graph declared, @Nullable String nodeName) {
        DeployedGraph graph = DeployedGraph.readRunnable(transport, project, declared);
        DeployedNode node = nodeOrRoot(graph, nodeName);
        List<String> lines = new ArrayList<>();
        if (node.isRoot() && !graph.runsAutomatically()) {
            lines.add("%s has no schedule or trigger, so it is never started; %s runs it."
                    .formatted(graph.name(), Messages.command("run-root", graph.name())));
        } else {
            boolean wasSuspended = !node.observed().started();
            if (wasSuspended) {
                setStarted(graph, node, true);
            }
            graph.pauseNote(node)
                    .ifPresent(note -> writeNoteOrWarn(
                            "its pause note could not be removed",
                            () -> PauseNoteTables.clear(transport, project, graph.schema(), note)));
            lines.add((wasSuspended ? "Resumed %s." : "%s is not paused.").formatted(label(graph, node)));
            if (!node.isRoot()) {
                lines.addAll(intervalRestartNotice(graph, wasSuspended));
            }
        }
        if (node.isRoot() && graph.runsAutomatically() && declared.enabled() == EnabledSetting.FALSE) {
            warnings.accept(
                    "%s has enabled: false in its YAML, so the next deploy suspends it again".formatted(graph.name()));
        }
        if (!node.isRoot() && graph.runsAutomatically() && !graph.rootStatus().started()) {
            lines.add("The graph itself is still paused: " + Messages.command("resume", graph.name()));
        }
        graph.nodes().stream()
                .filter(other -> other.isPaused() && !other.equals(node))
                .forEach(other -> lines.add("%s is still paused: %s"
                        .formatted(other.name(), Messages.command("resume", graph.name(), other.name()))));
        return lines;
    }

    private static DeployedNode nodeOrRoot(DeployedGraph graph, @Nullable String nodeName) {
        DeployedNode node = nodeName == null ? graph.root() : graph.node(nodeName);
        if (!node.isRoot() && graph.graphObject().isPresent()) {
            throw new DagctlException(
                    "a single node cannot be paused or resumed in graph %s, which has strategy: atomic; nothing has changed"
                            .formatted(graph.name()),
                    "%s pauses the whole graph; to skip %s, deploy it with a \"when\" that is false"
                            .formatted(Messages.command("pause", graph.name()), node.name()));
        }
        return node;
    }

    private void setStarted(DeployedGraph graph, DeployedNode node, boolean started) {
        try {
            if (node.isRoot()) {
                suspension.setStarted(graph, node, started);
            } else {
                // Snowflake allows no change to a graph while its root is started.
                suspension.whileSuspended(graph, () -> suspension.setStarted(graph, node, started));
            }
        } catch (SqlErrorException sqlError) {
            throw new DagctlException(
                    "could not %s %s, and nothing has changed: %s"
                            .formatted(
                                    started ? "resume" : "pause",
                                    label(graph, node),
                                    Messages.oneLine(sqlError.reason())),
                    RecoveryAdvice.forSqlError(graph, sqlError).orElse(null),
                    sqlError);
        }
    }

    /**
     * Writes a pause note, and only warns if that fails. The task's state is what matters, and notes need the CREATE
     * TABLE privilege, which an operator may lack.
     */
    private void writeNoteOrWarn(String warning, Runnable write) {
        try {
            new OutageRetry(timer, warnings).run(write);
        } catch (SqlErrorException | AccountUnreachableException failure) {
            warnings.accept(warning + ": " + Messages.oneLine(failure.reason()));
        }
    }

    private static List<String> intervalRestartNotice(DeployedGraph graph, boolean changed) {
        boolean interval = graph.root()
                .observed()
                .spec()
                .text(TaskKind.SCHEDULE)
                .filter(schedule -> !schedule.toUpperCase(Locale.ROOT).contains("CRON"))
                .isPresent();
        return changed && interval && graph.rootStatus().started()
                ? List.of("The root was suspended for a moment, so its interval counts from now.")
                : List.of();
    }

    private static String label(DeployedGraph graph, DeployedNode node) {
        return node.isRoot() ? graph.name() : node.name() + " in " + graph.name();
    }
}
