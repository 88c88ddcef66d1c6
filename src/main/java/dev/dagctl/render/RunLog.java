package dev.dagctl.render;

import dev.dagctl.model.Durations;
import dev.dagctl.model.Refresh;
import dev.dagctl.model.RunState;
import dev.dagctl.model.Times;
import dev.dagctl.model.Words;
import dev.dagctl.operate.NodeRun;
import dev.dagctl.operate.Progress;
import dev.dagctl.operate.Run;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** A run as it goes, for a log: a line whenever a node starts or ends. */
public final class RunLog implements Progress {
    private final Consumer<String> lines;
    private final Map<String, NodeRun> told = new HashMap<>();
    private int attempt;

    public RunLog(Consumer<String> lines) {
        this.lines = lines;
    }

    @Override
    public void update(Run run, Instant now) {
        if (run.id().isEmpty() || run.state() == RunState.SCHEDULED) {
            return;
        }
        if (attempt != run.attempt()) {
            attempt = run.attempt();
            lines.accept(Style.printable(
                    "%s: run %s%s".formatted(run.graph(), run.id(), attempt > 1 ? ", attempt " + attempt : "")));
        }
        run.nodes().stream()
                .filter(node -> node.state() != RunState.SCHEDULED && node.state() != RunState.NOT_RUN)
                .filter(node -> !node.equals(told.get(node.name())))
                .sorted(Comparator.comparing(node -> moment(node, now)))
                .forEachOrdered(node -> {
                    told.put(node.name(), node);
                    lines.accept(Style.printable(Words.oneLine(line(node, now))));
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
                        Times.ofDay(moment(node, now)),
                        node.name(),
                        node.state().words(),
                        took,
                        node.error().isEmpty() ? "" : ": " + Refresh.gist(node.error()));
    }

    private static Instant moment(NodeRun node, Instant now) {
        return Objects.requireNonNullElse(node.completed(), Objects.requireNonNullElse(node.started(), now));
    }

    @Override
    public void note(String text) {
        lines.accept(Style.printable(text));
    }

    @Override
    public void warn(String text) {
        lines.accept("warning: " + Style.printable(text));
    }
}
