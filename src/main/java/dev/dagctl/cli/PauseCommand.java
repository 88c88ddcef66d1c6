package dev.dagctl.cli;

import dev.dagctl.account.Transport;
import dev.dagctl.model.Definition;
import dev.dagctl.model.Graph;
import dev.dagctl.operate.Pauses;
import dev.dagctl.release.Operator;
import dev.dagctl.render.Style;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "pause",
        description = "Keeps a graph from starting, or leaves one node out of its runs. A pause survives deploys.",
        footer = {
            "  dagctl pause core -c prod --reason 'the vendor is resending Monday'",
            "  dagctl pause core comment -c prod"
        })
final class PauseCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "GRAPH", description = "The graph's name in the YAML.")
    private String name = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "NODE", description = "Pause only this node.")
    private @Nullable String node;

    @Mixin
    private DefinitionOptions definitionOptions;

    @Mixin
    private TargetOptions target;

    @Option(names = "--reason", paramLabel = "TEXT", description = "Why, for status and plan to show.")
    private String reason = "";

    @Override
    public Integer call() {
        Host host = host();
        Definition definition = definitionOptions.load(host, List.of());
        Graph graph = definitionOptions.graph(definition, name);
        try (Transport transport = target.connect(host, definition)) {
            new Pauses(transport, definition.project(), host.timer(), host.interrupt(), new Warnings(host))
                    .pause(graph, node, reason, Operator.of(transport, host.environment(), host.directory()))
                    .forEach(line -> host.print(Style.printable(line)));
        }
        return ExitCode.FINE;
    }
}
