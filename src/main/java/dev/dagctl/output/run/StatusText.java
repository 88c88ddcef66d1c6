package dev.dagctl.output.run;

import dev.dagctl.common.Durations;
import dev.dagctl.common.Messages;
import dev.dagctl.common.TimeFormats;
import dev.dagctl.model.run.NodeErrors;
import dev.dagctl.model.run.RunState;
import dev.dagctl.operate.DeployedGraph;
import dev.dagctl.operate.GraphRun;
import dev.dagctl.operate.NodeRun;
import dev.dagctl.operate.status.GraphStatus;
import dev.dagctl.operate.status.ObjectStatus;
import dev.dagctl.operate.status.ProjectStatus;
import dev.dagctl.output.graph.GraphView;
import dev.dagctl.output.text.TerminalStyle;
import dev.dagctl.output.text.TextTable;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Formats a project's status as text. */
public final class StatusText {
    private StatusText() {}

    public static String of(ProjectStatus status, TerminalStyle style) {
        List<String> sections = new ArrayList<>(status.graphs().stream()
                .map(graph -> graph(graph, status.now(), style))
                .toList());
        if (!status.objects().isEmpty()) {
            sections.add(objects(status.objects(), style));
        }
        return sections.isEmpty() ? "The definition has no graphs." : String.join("\n\n", sections);
    }

    private static String objects(List<ObjectStatus> objects, TerminalStyle style) {
        List<String> lines = new ArrayList<>(List.of(style.bold(GraphView.OBJECTS_HEADING)));
        TextTable.align(objects.stream()
                        .map(object -> List.of(
                                TerminalStyle.printableLine(object.name()),
                                style.faint(object.id().type().toString()),
                                object.problem().isEmpty() ? object.observed() : style.red(object.observed())))
                        .toList())
                .forEach(line -> lines.add("  " + line));
        objects.stream()
                .filter(object -> !object.problem().isEmpty())
                .forEach(object -> lines.add("  %s %s"
                        .formatted(
                                style.yellow("warning:"),
                                TerminalStyle.printable(object.name() + " " + object.problem()))));
        return String.join("\n", lines);
    }

    private static String graph(GraphStatus graph, Instant now, TerminalStyle style) {
        String mode = graph.mode().label();
        String painted = graph.mode().needsAttention()
                ? style.red(mode)
                : graph.mode().isInService() ? style.green(mode) : style.yellow(mode);
        List<String> lines = new ArrayList<>();
        lines.add("%s  %s%s"
                .formatted(
                        style.bold(graph.name()),
                        painted,
                        graph.detail().isEmpty() ? "" : ": " + TerminalStyle.printable(graph.detail())));
        TextTable.align(facts(graph, now).stream()
                        .map(fact -> List.of(
                                style.faint(fact.label()),
                                fact.bad() ? style.red(fact.text()) : TerminalStyle.printable(fact.text())))
                        .toList())
                .forEach(line -> lines.add("  " + line));
        return String.join("\n", lines);
    }

    /** One labelled line of a graph's status, which is highlighted if it is {@code bad}. The HTML report shows these too. */
    public record Fact(String label, String text, boolean bad) {
        Fact(String label, String text) {
            this(label, text, false);
        }
    }

    public static List<Fact> facts(GraphStatus graph, Instant now) {
        List<Fact> facts = new ArrayList<>();
        if (graph.deployed().isEmpty()) {
            return facts;
        }
        if (!graph.trigger().isEmpty()) {
            facts.add(new Fact("runs", graph.trigger()));
        }
        graph.runs().active().forEach(run -> facts.add(new Fact("running", running(run, now))));
        if (!graph.historyError().isEmpty()) {
            facts.add(new Fact("last run", "not known: " + graph.historyError(), true));
        } else {
            facts.addAll(graph.runs()
                    .lastEnded()
                    .map(run -> lastRun(run, now))
                    .orElse(List.of(new Fact("last run", "none in the last 7 days"))));
        }
        if (graph.runs().skipped() > 0) {
            facts.add(new Fact(
                    "skipped",
                    "%s, because its condition was false"
                            .formatted(Messages.count(graph.runs().skipped(), "run"))));
        }
        graph.nextRun()
                .ifPresent(next -> facts.add(new Fact(
                        "next run",
                        "%s, in %s"
                                .formatted(
                                        TimeFormats.compact(next, now),
                                        Durations.format(
                                                TimeFormats.between(now, next).truncatedTo(ChronoUnit.SECONDS))))));
        if (!graph.generatedNodes().isEmpty()) {
            facts.add(new Fact("generated", Messages.list(graph.generatedNodes())));
        }
        graph.pausedNodes()
                .forEach((node, note) -> facts.add(new Fact("paused", note.isEmpty() ? node : node + ": " + note)));
        graph.deployed()
                .flatMap(DeployedGraph::differenceFromYaml)
                .ifPresent(text -> facts.add(new Fact("note", text)));
        graph.advice().forEach(advice -> facts.add(new Fact("to do", advice)));
        return facts;
    }

    private static String running(GraphRun run, Instant now) {
        List<String> nodes = run.nodes().stream()
                .filter(node -> node.state() == RunState.EXECUTING)
                .map(node -> "%s (%s)"
                        .formatted(
                                node.name(),
                                node.duration(now).map(Durations::format).orElse("starting")))
                .toList();
        return "%s; the run began at %s"
                .formatted(
                        nodes.isEmpty() ? "between two nodes" : Messages.list(nodes),
                        TimeFormats.compact(run.started(), now));
    }

    private static List<Fact> lastRun(GraphRun run, Instant now) {
        Instant end = Objects.requireNonNullElse(run.completed(), now);
        List<Fact> facts = new ArrayList<>();
        facts.add(new Fact(
                "last run",
                "%s %s ago, at %s; it was started %s and took %s"
                        .formatted(
                                run.state().label(),
                                Durations.format(TimeFormats.between(end, now).truncatedTo(ChronoUnit.SECONDS)),
                                TimeFormats.compact(end, now),
                                RunText.origin(run),
                                Durations.format(run.duration(now))),
                run.state().isFailure()));
        for (NodeRun node : run.failures()) {
            facts.add(new Fact(
                    "",
                    "%s %s%s"
                            .formatted(
                                    node.name(),
                                    node.outcome(),
                                    node.error().isEmpty()
                                            ? ""
                                            : ": " + Messages.oneLine(NodeErrors.withoutPreamble(node.error())))));
            if (!run.stoppedBy(node).isEmpty()) {
                facts.add(new Fact("", "it stopped " + Messages.list(run.stoppedBy(node))));
            }
        }
        return facts;
    }
}
