package dev.dagctl.cli.command;

import dev.dagctl.account.transport.Transport;
import dev.dagctl.cli.console.ExitCode;
import dev.dagctl.cli.console.ProcessContext;
import dev.dagctl.cli.option.FormatOption;
import dev.dagctl.common.Dag;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.SignalTasks;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.run.RunState;
import dev.dagctl.operate.DeployedGraph;
import dev.dagctl.operate.GraphRun;
import dev.dagctl.operate.run.RunRequest;
import dev.dagctl.output.text.TerminalStyle;
import dev.dagctl.release.ReleaseResult;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.stream.Stream;

/** Runs the graphs that a release changed, for {@code deploy --run}. Each runs once, and after its upstream graphs. */
final class ChangedGraphRunner {
    private final ProcessContext context;
    private final Transport transport;
    private final Definition definition;
    private final ReleaseResult release;
    private final Map<String, GraphRun> runs = new HashMap<>();

    /** The graphs that failed, or were not run because one before them did. */
    private final Set<String> stopped = new HashSet<>();

    ChangedGraphRunner(ProcessContext context, Transport transport, Definition definition, ReleaseResult release) {
        this.context = context;
        this.transport = transport;
        this.definition = definition;
        this.release = release;
    }

    /** Returns the exit code. */
    int run() {
        List<String> changed =
                release.changedGraphs().stream().map(ChangedGraphRunner::key).toList();
        Dag<String> graphs = Dag.of(
                SortedCollections.set(Stream.concat(
                        changed.stream(), definition.graphs().stream().map(graph -> key(graph.name())))),
                name -> definition.graph(name).map(SignalTasks::upstreamOf).orElse(List.of()));
        for (String name : graphs.order(
                Comparator.<String>comparingInt(changed::indexOf).thenComparing(Comparator.naturalOrder()))) {
            SortedSet<String> upstream = graphs.parents(name);
            Optional<String> failed =
                    upstream.stream().filter(stopped::contains).findFirst();
            failed.ifPresent(unused -> stopped.add(name));
            if (changed.contains(name)) {
                runChanged(name, upstream, failed);
            } else if (graphs.descendants(name).stream().anyMatch(changed::contains)
                    && isAboutToStart(name, upstream)) {
                // It starts by itself anyway, and the changed graphs after it must wait for it.
                context.print("");
                runOnce(definition.graph(name).orElseThrow(), upstream);
            }
        }
        return stopped.isEmpty() ? ExitCode.OK : ExitCode.RUN_FAILED;
    }

    private static String key(String graph) {
        return graph.toLowerCase(Locale.ROOT);
    }

    private void runChanged(String name, Set<String> upstream, Optional<String> failed) {
        context.print("");
        Optional<Graph> graph = definition.graph(name);
        String shown = graph.map(Graph::name).orElse(name);
        Optional<String> skipReason = graph.isEmpty()
                ? Optional.of("the files do not declare it")
                : release.leavesPaused(name)
                        ? Optional.of("it is paused")
                        : failed.map("it runs after %s, which did not succeed"::formatted);
        skipReason.ifPresentOrElse(
                reason -> context.print(TerminalStyle.printable("Graph %s was not run: %s.".formatted(shown, reason))),
                () -> runOnce(graph.orElseThrow(), upstream));
    }

    private boolean isAboutToStart(String name, Set<String> upstream) {
        return !upstream.isEmpty()
                && upstream.stream()
                        .allMatch(other ->
                                runs.containsKey(other) && runs.get(other).state() == RunState.SUCCEEDED)
                && DeployedGraph.read(
                                transport,
                                definition.project(),
                                definition.graph(name).orElseThrow())
                        .rootStatus()
                        .started();
    }

    private void runOnce(Graph graph, Set<String> upstream) {
        // The task that starts last in a run is its finalizer, which sends the signal.
        Instant signalledAt = upstream.stream()
                .flatMap(name -> Stream.ofNullable(runs.get(name)))
                .flatMap(run -> run.nodes().stream())
                .flatMap(node -> Stream.ofNullable(node.started()))
                .max(Comparator.naturalOrder())
                .orElse(null);
        GraphRun run = RunProgressPrinter.run(
                context,
                transport,
                definition.project(),
                graph,
                new RunRequest(false, null, true, null, signalledAt),
                new FormatOption());
        runs.put(key(graph.name()), run);
        if (run.state().isFailure()) {
            stopped.add(key(graph.name()));
        }
    }
}
