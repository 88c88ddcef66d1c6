package dev.dagctl.cli;

import dev.dagctl.account.Transport;
import dev.dagctl.model.Definition;
import dev.dagctl.model.Graph;
import dev.dagctl.operate.RunRequest;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "run-root",
        description = "Runs a deployed graph once and follows the run to its end. Exits with 3 if it fails.",
        footer = {"  dagctl run-root core -c prod", "  dagctl run-root core -c prod --retry --timeout 30m"})
final class RunRootCommand extends Subcommand {
    @Parameters(paramLabel = "GRAPH", description = "The graph's name in the YAML.")
    private String name = "";

    @Mixin
    private DefinitionOptions definitionOptions;

    @Mixin
    private TargetOptions target;

    @Option(names = "--retry", description = "Go on from the failed nodes of the last run.")
    private boolean retry;

    @Option(names = "--no-wait", description = "Return as soon as the run is submitted.")
    private boolean noWait;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "Stop following after this long and exit with 1. The run goes on.")
    private @Nullable Duration timeout;

    @Option(
            names = "--config",
            paramLabel = "JSON",
            description = "An object to merge into the graph's config for this run.")
    private @Nullable String config;

    @Mixin
    private FormatOption format;

    @Override
    public Integer call() {
        RunRequest request = new RunRequest(retry, config, !noWait, timeout);
        Definition definition = definitionOptions.load(host(), List.of());
        Graph graph = definitionOptions.graph(definition, name);
        try (Transport transport = target.connect(host(), definition)) {
            return GraphRunner.run(host(), transport, definition.project(), graph, request, format);
        }
    }
}
