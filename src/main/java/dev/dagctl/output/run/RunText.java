package dev.dagctl.output.run;

import dev.dagctl.common.Durations;
import dev.dagctl.common.Messages;
import dev.dagctl.model.run.NodeErrors;
import dev.dagctl.model.run.RunState;
import dev.dagctl.model.run.TaskRun;
import dev.dagctl.operate.GraphRun;
import dev.dagctl.operate.NodeRun;
import dev.dagctl.operate.run.RootRunner;
import dev.dagctl.output.text.TerminalStyle;
import dev.dagctl.output.text.TextTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Formats a run as text. */
public final class RunText {
    private static final int MAX_RETURNED = 80;

    private RunText() {}

    public static String summary(RootRunner.Outcome outcome, TerminalStyle style) {
        GraphRun run = outcome.run();
        List<String> lines = new ArrayList<>();
        TextTable.align(run.nodes().stream()
                        .map(node -> row(node, outcome.now(), style))
                        .toList())
                .forEach(line -> lines.add("  " + line));
        lines.add("");
        lines.add(headline(run, outcome.now(), style));
        lines.addAll(failures(run, style));
        if (!outcome.advice().isEmpty()) {
            lines.add("");
            outcome.advice().forEach(advice -> lines.add(TerminalStyle.printable(advice)));
        }
        return String.join("\n", lines);
    }

    public static String submitted(String graph) {
        return TerminalStyle.printable("Submitted a run of %s, and did not wait for it. To see how it ends: %s"
                .formatted(graph, Messages.command("history", graph)));
    }

    static String headline(GraphRun run, Instant now, TerminalStyle style) {
        String duration = Durations.format(run.duration(now));
        String outcome = switch (run.state()) {
            case SCHEDULED -> "has been waiting for " + duration;
            case EXECUTING -> "has been running for " + duration;
            case SUCCEEDED -> "succeeded in " + duration;
            case FAILED, FAILED_AND_AUTO_SUSPENDED -> "failed after " + duration;
            case CANCELLED -> "was cancelled after " + duration;
            case SKIPPED, NOT_RUN -> "was skipped, because its condition was false";
        };
        String attempt = run.attempt() > 1 ? ", on attempt " + run.attempt() : "";
        return paint(run.state(), run.graph() + " " + outcome + attempt, style) + ": " + counts(run.nodes());
    }

    static String counts(List<NodeRun> nodes) {
        return nodes.stream()
                .sorted(Comparator.comparing(NodeRun::state))
                .collect(Collectors.groupingBy(node -> node.state().label(), LinkedHashMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .map(count -> count.getValue() + " " + count.getKey())
                .collect(Collectors.joining(", "));
    }

    /** Lists each failed node with its error message and the nodes that it prevented from running. */
    static List<String> failures(GraphRun run, TerminalStyle style) {
        List<String> lines = new ArrayList<>();
        for (NodeRun node : run.failures()) {
            lines.add("");
            lines.add(style.red(node.name() + " " + node.outcome())
                    + (node.error().isEmpty() ? "" : ":"));
            TerminalStyle.printable(NodeErrors.withoutPreamble(node.error()))
                    .lines()
                    .forEach(line -> lines.add("  " + line));
            if (!run.stoppedBy(node).isEmpty()) {
                lines.add("  It stopped " + TerminalStyle.printable(Messages.list(run.stoppedBy(node))) + ".");
            }
        }
        return lines;
    }

    static List<String> row(NodeRun node, Instant now, TerminalStyle style) {
        String remark = Stream.of(node.attempt() > 1 ? "attempt " + node.attempt() : node.reason(), returnValue(node))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining(", "));
        return List.of(
                TerminalStyle.printable(Messages.oneLine(node.name())) + (node.generated() ? " (generated)" : ""),
                paint(node.state(), node.state().label(), style),
                node.duration(now).map(Durations::format).orElse(""),
                remark.isEmpty() ? "" : style.faint(Messages.oneLine(remark)));
    }

    /** Shortens the return value, which may be 10 kB long. The JSON output has all of it. */
    static String returnValue(NodeRun node) {
        return node.returnValue().isEmpty()
                ? ""
                : "returned " + Messages.truncate(Messages.oneLine(node.returnValue()), MAX_RETURNED);
    }

    static String paint(RunState state, String text, TerminalStyle style) {
        return switch (state) {
            case SUCCEEDED -> style.green(text);
            case FAILED, FAILED_AND_AUTO_SUSPENDED, CANCELLED -> style.red(text);
            case EXECUTING -> style.cyan(text);
            case SKIPPED, NOT_RUN -> style.yellow(text);
            case SCHEDULED -> style.faint(text);
        };
    }

    /** Describes what started a run, as a phrase to follow "started". */
    public static String origin(GraphRun run) {
        return switch (run.origin()) {
            case TaskRun.MANUAL -> "manually";
            case "SCHEDULE" -> "on schedule";
            default -> "by " + TerminalStyle.printable(run.origin().toLowerCase(Locale.ROOT));
        };
    }
}
