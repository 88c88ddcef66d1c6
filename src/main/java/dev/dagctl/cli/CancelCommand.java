package dev.dagctl.cli;

import dev.dagctl.operate.Canceller;
import picocli.CommandLine.Command;

@Command(
        name = "cancel",
        description = "Stops the running tasks of a graph. Its schedule stays as it is.",
        footer = "  dagctl cancel core -c prod")
final class CancelCommand extends OperatorCommand {

    @Override
    public Integer call() {
        return operate((transport, project, graph) ->
                tell(new Canceller(transport, project, host().timer(), host().interrupt()).cancel(graph)));
    }
}
