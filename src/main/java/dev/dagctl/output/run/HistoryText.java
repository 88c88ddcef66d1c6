package dev.dagctl.output.run;

import dev.dagctl.common.Durations;
import dev.dagctl.common.Messages;
import dev.dagctl.common.TimeFormats;
import dev.dagctl.operate.GraphRun;
import dev.dagctl.operate.NodeRun;
import dev.dagctl.operate.RecentRuns;
import dev.dagctl.operate.status.GraphStatus;
import dev.dagctl.operate.status.ProjectStatus;
import dev.dagctl.output.text.TerminalStyle;
import dev.dagctl.output.text.TextTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Formats recent runs as text: a list of the runs, followed by timelines of their nodes. */
public final class HistoryText {
    private static final int BAR_WIDTH = 32;
    private static final int MAX_CONFIG_WIDTH = 200;

    private HistoryText() {}

    /** {@code timelines} is how many runs of each graph get a timeline, starting with the newest. */
    public static String of(ProjectStatus status, int timelines, TerminalStyle style) {
        return status.graphs().isEmpty()
                ? "The definition has no graphs."
                : status.graphs().stream()
                        .map(graph -> graph(graph, status.now(), timelines, style))
                        .collect(Collectors.joining("\n\n"));
    }

    private static String graph(GraphStatus graph, Instant now, int timelines, TerminalStyle style) {
        RecentRuns runs = graph.runs();
        List<String> lines = new ArrayList<>(List.of(style.bold(graph.name())));
        if (runs.runs().isEmpty()) {
            lines.add("  "
                    + (graph.deployed().isEmpty()
                            ? TerminalStyle.printable(graph.detail())
                            : "no runs in the last 7 days"));
        }
        TextTable.align(runs.runs().stream()
                        .map(run -> summaryRow(run, now, style))
                        .toList())
                .forEach(line -> lines.add("  " + line));
        if (runs.skipped() > 0) {
            lines.add(style.faint("  Also skipped %s, because its condition was false."
                    .formatted(Messages.count(runs.skipped(), "time"))));
        }
        runs.runs().stream()
                .limit(timelines)
                .forEach(run ->
                        timeline(run, runs, now, style).forEach(line -> lines.add(("  " + line).stripTrailing())));
        return String.join("\n", lines);
    }

    private static List<String> summaryRow(GraphRun run, Instant now, TerminalStyle style) {
        String failed = Messages.list(run.failures().stream().map(NodeRun::name).toList());
        return List.of(
                TimeFormats.full(run.started()),
                RunText.paint(run.state(), run.state().label(), style),
                Durations.format(run.duration(now)),
                RunText.origin(run),
                run.attempt() > 1 ? run.attempt() + " attempts" : "",
                failed.isEmpty() ? "" : "at " + TerminalStyle.printable(failed),
                style.faint(TerminalStyle.printableLine(
                        Messages.truncate(run.config().json(), MAX_CONFIG_WIDTH))));
    }

    private static List<String> timeline(GraphRun run, RecentRuns runs, Instant now, TerminalStyle style) {
        List<String> critical = run.criticalPath();
        List<List<String>> rows = new ArrayList<>();
        rows.add(Stream.of("node", "state", "took", "usual", "timeline")
                .map(style::faint)
                .toList());
        for (NodeRun node : run.nodes()) {
            List<String> cells = RunText.row(node, now, style);
            rows.add(List.of(
                    cells.get(0),
                    cells.get(1),
                    cells.get(2),
                    runs.medianDuration(node.name()).map(Durations::format).orElse(""),
                    TimelineSpan.of(node, run, now)
                            .map(span -> RunText.paint(node.state(), bar(span, critical.contains(node.name())), style))
                            .orElse(cells.get(3)),
                    node.returnValue().isEmpty() ? "" : style.faint(RunText.returnValue(node))));
        }
        List<String> lines = new ArrayList<>(List.of(
                "", "Run of %s, %s".formatted(TimeFormats.full(run.started()), TerminalStyle.printable(run.id()))));
        lines.addAll(TextTable.align(rows));
        if (!critical.isEmpty()) {
            lines.add("Critical path (#): " + TerminalStyle.printable(String.join(" > ", critical)));
        }
        lines.addAll(RunText.failures(run, style));
        return lines;
    }

    private static String bar(TimelineSpan span, boolean critical) {
        int from = Math.min(BAR_WIDTH - 1, (int) Math.round(span.from() * BAR_WIDTH));
        int to = Math.max(from + 1, (int) Math.round(span.to() * BAR_WIDTH));
        return ".".repeat(from) + (critical ? "#" : "=").repeat(to - from) + ".".repeat(BAR_WIDTH - to);
    }
}
