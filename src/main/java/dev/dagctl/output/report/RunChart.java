package dev.dagctl.output.report;

import dev.dagctl.common.Durations;
import dev.dagctl.common.TimeFormats;
import dev.dagctl.model.run.NodeErrors;
import dev.dagctl.operate.GraphRun;
import dev.dagctl.operate.NodeRun;
import dev.dagctl.operate.RecentRuns;
import dev.dagctl.output.run.RunText;
import dev.dagctl.output.run.TimelineSpan;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The Gantt chart of one run: the model of {@code run-chart.html.mustache}.
 *
 * @param expanded whether the chart is open when the page loads, as that of the newest run is
 * @param origin what started the run, followed by the number of attempts if there were several
 */
record RunChart(boolean expanded, String started, Badge state, String duration, String origin, List<NodeRow> rows) {
    /** One node's line in the chart. A node that never started has no bar, and shows the reason instead. */
    record NodeRow(
            String name,
            Badge state,
            String duration,
            String usualDuration,
            @Nullable Bar bar,
            String reason,
            String error) {}

    /** A bar's position as CSS percentages, and whether its node is on the critical path. */
    record Bar(String left, String width, boolean critical) {}

    static RunChart of(GraphRun run, RecentRuns runs, Instant now) {
        List<String> critical = run.criticalPath();
        return new RunChart(
                run.equals(runs.runs().get(0)),
                TimeFormats.full(run.started()),
                Badge.of(run.state()),
                Durations.format(run.duration(now)),
                RunText.origin(run) + (run.attempt() > 1 ? ", " + run.attempt() + " attempts" : ""),
                run.nodes().stream()
                        .map(node -> row(node, run, runs, critical.contains(node.name()), now))
                        .toList());
    }

    private static NodeRow row(NodeRun node, GraphRun run, RecentRuns runs, boolean critical, Instant now) {
        return new NodeRow(
                node.name(),
                Badge.of(node.state()),
                node.duration(now).map(Durations::format).orElse(""),
                runs.medianDuration(node.name()).map(Durations::format).orElse(""),
                TimelineSpan.of(node, run, now)
                        .map(span -> new Bar(percent(span.from()), percent(span.to() - span.from()), critical))
                        .orElse(null),
                node.reason(),
                NodeErrors.withoutPreamble(node.error()));
    }

    private static String percent(double fraction) {
        return String.format(Locale.ROOT, "%.1f%%", 100 * fraction);
    }
}
