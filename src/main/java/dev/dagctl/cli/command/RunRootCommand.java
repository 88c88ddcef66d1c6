package dev.dagctl.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dagctl.cli.console.ExitCode;
import dev.dagctl.cli.option.FormatOption;
import dev.dagctl.common.Json;
import dev.dagctl.common.SpellingSuggestions;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.operate.GraphRun;
import dev.dagctl.operate.run.RunRequest;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code run-root} command, which starts a run of a graph and follows it. */
@Command(
        name = "run-root",
        description = "Runs a deployed graph once and follows the run to its end. Exits with 3 if it fails.",
        footer = {"  dagctl run-root core -c prod", "  dagctl run-root core -c prod --retry --timeout 30m"})
public final class RunRootCommand extends AbstractGraphOperationCommand {

    @Option(names = "--retry", description = "Retry the last run from its failed nodes.")
    private boolean retry;

    @Option(names = "--no-wait", description = "Return as soon as the run is submitted.")
    private boolean noWait;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "Stop waiting after this long and exit with 1. The run continues.")
    private @Nullable Duration timeout;

    @Option(
            names = "--config",
            paramLabel = "JSON",
            description = "A JSON object to merge into the graph's config for this run.")
    private @Nullable String config;

    @Mixin
    private FormatOption format;

    @Override
    public Integer call() {
        RunRequest request = new RunRequest(retry, config, !noWait, timeout);
        return runOnGraph((transport, project, graph) -> {
            if (config != null) {
                warnOfUnknownKeys(
                        graph,
                        "",
                        Json.parse(config),
                        Json.parse(graph.root().task().text("config").orElse("{}")));
            }
            GraphRun run = RunProgressPrinter.run(context(), transport, project, graph, request, format);
            return run.state().isFailure() ? ExitCode.RUN_FAILED : ExitCode.OK;
        });
    }

    /** Snowflake accepts any key, so a misspelled one would silently leave the graph's own value in effect. */
    private void warnOfUnknownKeys(Graph graph, String path, JsonNode given, JsonNode declared) {
        Set<String> known =
                declared.propertyStream().map(Map.Entry::getKey).collect(Collectors.toCollection(TreeSet::new));
        given.forEachEntry((key, value) -> {
            if (!known.contains(key)) {
                context()
                        .warn("--config sets \"%s\", which is not in the config of %s%s"
                                .formatted(
                                        path + key,
                                        graph.name(),
                                        SpellingSuggestions.didYouMean(key, known)
                                                .map(guess -> "; " + guess)
                                                .orElse("")));
            } else if (declared.path(key).isObject()) {
                warnOfUnknownKeys(graph, path + key + ".", value, declared.path(key));
            }
        });
    }
}
