package dev.dagctl.cli;

import dev.dagctl.account.Transport;
import dev.dagctl.model.Definition;
import dev.dagctl.model.Failure;
import dev.dagctl.model.Graph;
import dev.dagctl.operate.Cost;
import dev.dagctl.operate.Overview;
import dev.dagctl.render.CostView;
import dev.dagctl.render.HistoryText;
import dev.dagctl.render.OverviewJson;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "history",
        description = "Lists the runs of the last 7 days, with a timeline of their nodes.",
        footer = "  dagctl history core -c prod --limit 20 --timelines 3")
final class HistoryCommand extends Subcommand {
    private static final int MAX_RUNS = 1000;

    @Parameters(
            arity = "0..1",
            paramLabel = "GRAPH",
            description = "The graph's name in the YAML. Default: every graph.")
    private @Nullable String name;

    @Mixin
    private DefinitionOptions definitionOptions;

    @Mixin
    private TargetOptions target;

    @Option(names = "--limit", paramLabel = "N", description = "How many runs of each graph. Default: 10.")
    private int limit = 10;

    @Option(names = "--timelines", paramLabel = "N", description = "How many of them to show node by node. Default: 1.")
    private int timelines = 1;

    @Option(
            names = "--cost",
            description = "Show serverless credits and warehouse seconds for each node, over the listed runs.")
    private boolean cost;

    @Mixin
    private FormatOption format;

    @Override
    public Integer call() {
        if (limit < 1 || limit > MAX_RUNS) {
            throw new Failure("--limit is from 1 to %s, not %s".formatted(MAX_RUNS, limit));
        }
        if (timelines < 0) {
            throw new Failure("--timelines is 0 or more, not " + timelines);
        }
        Definition definition = definitionOptions.loadQuietly(host());
        List<Graph> graphs = name == null ? definition.graphs() : List.of(definitionOptions.graph(definition, name));
        try (Transport transport = target.connect(host(), definition)) {
            Overview overview = Overview.take(transport, definition.project(), graphs, limit)
                    .requireHistory();
            if (cost) {
                List<Cost> costs = Cost.read(transport, overview);
                format.print(
                        host(),
                        () -> CostView.text(costs, host().style()),
                        () -> OverviewJson.history(overview).set("cost", CostView.json(costs)));
            } else {
                format.print(
                        host(),
                        () -> HistoryText.of(overview, timelines, host().style()),
                        () -> OverviewJson.history(overview));
            }
        }
        return ExitCode.FINE;
    }
}
