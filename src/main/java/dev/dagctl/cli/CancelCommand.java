package dev.dagctl.cli;

import dev.dagctl.account.Transport;
import dev.dagctl.model.Definition;
import dev.dagctl.model.Graph;
import dev.dagctl.operate.Canceller;
import dev.dagctl.render.Style;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "cancel",
        description = "Stops the running tasks of a graph. Its schedule stays as it is.",
        footer = "  dagctl cancel core -c prod")
final class CancelCommand extends Subcommand {
    @Parameters(paramLabel = "GRAPH", description = "The graph's name in the YAML.")
    private String name = "";

    @Mixin
    private DefinitionOptions definitionOptions;

    @Mixin
    private TargetOptions target;

    @Override
    public Integer call() {
        Host host = host();
        Definition definition = definitionOptions.load(host, List.of());
        Graph graph = definitionOptions.graph(definition, name);
        try (Transport transport = target.connect(host, definition)) {
            new Canceller(transport, definition.project(), host.timer(), host.interrupt())
                    .cancel(graph)
                    .forEach(line -> host.print(Style.printable(line)));
        }
        return ExitCode.FINE;
    }
}
