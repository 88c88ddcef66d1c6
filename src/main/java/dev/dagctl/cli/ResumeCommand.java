package dev.dagctl.cli;

import dev.dagctl.account.Transport;
import dev.dagctl.model.Definition;
import dev.dagctl.model.Graph;
import dev.dagctl.operate.Pauses;
import dev.dagctl.render.Style;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "resume",
        description = "Ends the pause of a graph or a node, or starts a graph that Snowflake suspended.",
        footer = {"  dagctl resume core -c prod", "  dagctl resume core comment -c prod"})
final class ResumeCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "GRAPH", description = "The graph's name in the YAML.")
    private String name = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "NODE", description = "Resume only this node.")
    private @Nullable String node;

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
            new Pauses(transport, definition.project(), host.timer(), host.interrupt(), new Warnings(host))
                    .resume(graph, node)
                    .forEach(line -> host.print(Style.printable(line)));
        }
        return ExitCode.FINE;
    }
}
