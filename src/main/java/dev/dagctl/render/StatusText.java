package dev.dagctl.render;

import dev.dagctl.model.Durations;
import dev.dagctl.model.Refresh;
import dev.dagctl.model.RunState;
import dev.dagctl.model.Times;
import dev.dagctl.model.Words;
import dev.dagctl.operate.DeployedGraph;
import dev.dagctl.operate.GraphStatus;
import dev.dagctl.operate.NodeRun;
import dev.dagctl.operate.ObjectStatus;
import dev.dagctl.operate.Overview;
import dev.dagctl.operate.Run;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** How the graphs stand, for people. */
public final class StatusText {
    private StatusText() {}

    public static String of(Overview overview, Style style) {
        List<String> sections = new ArrayList<>(overview.graphs().stream()
                .map(graph -> graph(graph, overview.now(), style))
                .toList());
        if (!overview.objects().isEmpty()) {
            sections.add(objects(overview.objects(), style));
        }
        return sections.isEmpty() ? "The definition has no graphs." : String.join("\n\n", sections);
    }

    private static String objects(List<ObjectStatus> objects, Style style) {
        List<String> lines = new ArrayList<>(List.of(style.bold(GraphView.OBJECTS)));
        Columns.align(objects.stream()
                        .map(object -> List.of(
                                Style.printableLine(object.name()),
                                style.faint(object.id().type().toString()),
                                object.problem().isEmpty() ? object.observed() : style.red(object.observed())))
                        .toList())
                .forEach(line -> lines.add("  " + line));
        objects.stream()
                .filter(object -> !object.problem().isEmpty())
                .forEach(object -> lines.add("  %s %s"
                        .formatted(style.yellow("warning:"), Style.printable(object.name() + " " + object.problem()))));
        return String.join("\n", lines);
    }

    private static String graph(GraphStatus graph, Instant now, Style style) {
        String mode = graph.mode().words();
        String painted = graph.mode().isTrouble()
                ? style.red(mode)
                : graph.mode().isInService() ? style.green(mode) : style.yellow(mode);
        List<String> lines = new ArrayList<>();
        lines.add("%s  %s%s"
                .formatted(
                        style.bold(graph.name()),
                        painted,
                        graph.detail().isEmpty() ? "" : ": " + Style.printable(graph.detail())));
        Columns.align(facts(graph, now).stream()
                        .map(fact -> List.of(
                                style.faint(fact.label()),
                                fact.bad() ? style.red(fact.text()) : Style.printable(fact.text())))
                        .toList())
                .forEach(line -> lines.add("  " + line));
        return String.join("\n", lines);
    }

    record Fact(String label, String text, boolean bad) {
        Fact(String label, String text) {
            this(label, text, false);
        }
    }

    static List<Fact> facts(GraphStatus graph, Instant now) {
        List<Fact> facts = new ArrayList<>();
        if (graph.deployed().isEmpty()) {
            return facts;
        }
        if (!graph.trigger().isEmpty()) {
            facts.add(new Fact("runs", graph.trigger()));
        }
        graph.runs().active().forEach(run -> facts.add(new Fact("running", running(run, now))));
        if (!graph.unreadHistory().isEmpty()) {
            facts.add(new Fact("last run", "not known: " + graph.unreadHistory(), true));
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
                            .formatted(Words.count(graph.runs().skipped(), "run"))));
        }
        graph.nextRun()
                .ifPresent(next -> facts.add(new Fact(
                        "next run",
                        "%s, in %s"
                                .formatted(
                                        Times.near(next, now),
                                        Durations.format(
                                                Times.between(now, next).truncatedTo(ChronoUnit.SECONDS))))));
        graph.pausedNodes()
                .forEach((node, note) -> facts.add(new Fact("paused", note.isEmpty() ? node : node + ": " + note)));
        graph.deployed().flatMap(DeployedGraph::difference).ifPresent(text -> facts.add(new Fact("note", text)));
        graph.advice().forEach(advice -> facts.add(new Fact("to do", advice)));
        return facts;
    }

    private static String running(Run run, Instant now) {
        List<String> nodes = run.nodes().stream()
                .filter(node -> node.state() == RunState.EXECUTING)
                .map(node -> "%s (%s)"
                        .formatted(
                                node.name(),
                                node.duration(now).map(Durations::format).orElse("starting")))
                .toList();
        return "%s; the run began at %s"
                .formatted(nodes.isEmpty() ? "between two nodes" : Words.list(nodes), Times.near(run.started(), now));
    }

    private static List<Fact> lastRun(Run run, Instant now) {
        Instant end = Objects.requireNonNullElse(run.completed(), now);
        List<Fact> facts = new ArrayList<>();
        facts.add(new Fact(
                "last run",
                "%s %s ago, at %s; it was started %s and took %s"
                        .formatted(
                                run.state().words(),
                                Durations.format(Times.between(end, now).truncatedTo(ChronoUnit.SECONDS)),
                                Times.near(end, now),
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
                                    node.error().isEmpty() ? "" : ": " + Words.oneLine(Refresh.gist(node.error())))));
            if (!run.stoppedBy(node).isEmpty()) {
                facts.add(new Fact("", "it stopped " + Words.list(run.stoppedBy(node))));
            }
        }
        return facts;
    }
}
