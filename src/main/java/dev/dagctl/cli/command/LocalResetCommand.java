package dev.dagctl.cli.command;

import dev.dagctl.cli.console.ExitCode;
import dev.dagctl.cli.option.EmulatorAvailability;
import dev.dagctl.cli.option.LocalFolderOption;
import dev.dagctl.emulator.LocalAccountHandle;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The {@code local reset} command, which deletes the emulator's data. */
@Command(
        name = "reset",
        description = "Deletes all of the emulator's data. Keeps other files in its folder.",
        footer = "  dagctl local reset --dir .dagctl/local")
final class LocalResetCommand extends Subcommand {
    @Mixin
    private LocalFolderOption folder;

    @Override
    public Integer call() {
        EmulatorAvailability.require("dagctl local reset");
        Path path = folder.path(context());
        try {
            LocalAccountHandle.reset(path);
        } catch (IOException failed) {
            throw LocalFolderOption.failure("reset", failed);
        }
        context().print("The emulator in %s is empty.".formatted(path));
        return ExitCode.OK;
    }
}
