package dev.dagctl.cli;

import dev.dagctl.model.Failure;
import picocli.CommandLine.Command;

@Command(
        name = "local",
        description = "Serves, fills or resets the local stand-in for Snowflake.",
        subcommands = {LocalServeCommand.class, LocalLoadCommand.class, LocalResetCommand.class},
        footer = "  dagctl local serve --port 8400")
final class LocalCommand extends Subcommand {
    @Override
    public Integer call() {
        throw new Failure("local needs a command", "see dagctl local --help");
    }
}
