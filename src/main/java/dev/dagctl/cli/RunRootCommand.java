package dev.dagctl.cli;

import dev.dagctl.operate.RunRequest;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "run-root",
        description = "Runs a deployed graph once and follows the run to its end. Exits with 3 if it fails.",
        footer = {"  dagctl run-root core -c prod", "  dagctl run-root core -c prod --retry --timeout 30m"})
final class RunRootCommand extends OperatorCommand {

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
        return operate(
                (transport, project, graph) -> GraphRunner.run(host(), transport, project, graph, request, format));
    }
}
