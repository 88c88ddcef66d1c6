package dev.dagctl.output.run;

import dev.dagctl.common.Durations;
import dev.dagctl.common.Messages;
import dev.dagctl.common.TimeFormats;
import dev.dagctl.model.run.NodeErrors;
import dev.dagctl.model.run.RunState;
import dev.dagctl.operate.GraphRun;
import dev.dagctl.operate.NodeRun;
import dev.dagctl.operate.run.RunListener;
import dev.dagctl.output.text.TerminalStyle;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Logs a run's progress, with one line whenever a node starts or ends. It is used when the output is not a terminal.
 */
public final class RunLog implements RunListener {
    private final Consumer<String> lines;
    private final Map<String, NodeRun> logged = new HashMap<>();
    private int attempt;

    public RunLog(Consumer<String> lines) {
        this.lines = lines;
    }

    @Override
    public void update(GraphRun run, Instant now) {
        if (run.id().isEmpty() || run.state() == RunState.SCHEDULED) {
            return;
        }
        if (attempt != run.attempt()) {
            attempt = run.attempt();
            lines.accept(TerminalStyle.printable(
                    "%s: run %s%s".formatted(run.graph(), run.id(), attempt > 1 ? ", attempt " + attempt : "")));
        }
        run.nodes().stream()
                .filter(node -> node.state() != RunState.SCHEDULED && node.state() != RunState.NOT_RUN)
                .filter(node -> !node.equals(logged.get(node.name())))
                .sorted(Comparator.comparing(node -> moment(node, now)))
                .forEachOrdered(node -> {
                    logged.put(node.name(), node);
                    lines.accept(TerminalStyle.printable(Messages.oneLine(line(node, now))));
                });
    }

    private static String line(NodeRun node, Instant now) {
        String took = node.state().isActive()
                ? ""
                : node.duration(now)
                        .map(length -> " (" + Durations.format(length) + ")")
                        .orElse("");
        return "%s %s %s%s%s"
                .formatted(
                        TimeFormats.timeOfDay(moment(node, now)),
                        node.name(),
                        node.state().label(),
                        took,
                        node.error().isEmpty() ? "" : ": " + NodeErrors.withoutPreamble(node.error()));
    }

    private static Instant moment(NodeRun node, Instant now) {
        return Objects.requireNonNullElse(node.completed(), Objects.requireNonNullElse(node.started(), now));
    }

    @Override
    public void note(String text) {
        lines.accept(TerminalStyle.printable(text));
    }

    @Override
    public void warn(String text) {
        lines.accept("warning: " + TerminalStyle.printable(text));
    }
}
