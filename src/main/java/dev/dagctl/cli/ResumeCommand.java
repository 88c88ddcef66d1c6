package dev.dagctl.cli;

import dev.dagctl.operate.Pauses;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "resume",
        description = "Ends the pause of a graph or a node, or starts a graph that Snowflake suspended.",
        footer = {"  dagctl resume core -c prod", "  dagctl resume core comment -c prod"})
final class ResumeCommand extends OperatorCommand {

    @Parameters(index = "1", arity = "0..1", paramLabel = "NODE", description = "Resume only this node.")
    private @Nullable String node;

    @Override
    public Integer call() {
        return operate((transport, project, graph) -> {
            Pauses pauses = new Pauses(transport, project, host().timer(), host().interrupt(), host()::warn);
            return tell(pauses.resume(graph, node));
        });
    }
}
