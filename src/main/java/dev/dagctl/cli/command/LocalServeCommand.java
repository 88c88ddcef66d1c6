package dev.dagctl.cli.command;

import dev.dagctl.cli.console.ExitCode;
import dev.dagctl.cli.option.EmulatorAvailability;
import dev.dagctl.cli.option.LocalFolderOption;
import dev.dagctl.common.DagctlException;
import dev.dagctl.emulator.LocalAccountHandle;
import dev.dagctl.emulator.server.EmulatorEndpoint;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code local serve} command, which runs the emulator as a server. */
@Command(
        name = "serve",
        description = {
            "Runs the emulator on 127.0.0.1, including its scheduled tasks, until Ctrl-C.",
            "When ready it writes DIR/connections.toml, with the connection \"local\"."
        },
        footer = {
            "  dagctl local serve --dir .dagctl/local &",
            "  SNOWFLAKE_HOME=.dagctl/local dagctl sql -c local -q 'SHOW DATABASES'"
        })
final class LocalServeCommand extends Subcommand {
    private static final int MAX_PORT = 65_535;

    @Mixin
    private LocalFolderOption folder;

    @Option(names = "--port", paramLabel = "N", description = "The port. Default: 0, which picks a free one.")
    private int port;

    @Override
    public Integer call() {
        EmulatorAvailability.require("dagctl local serve");
        if (port < 0 || port > MAX_PORT) {
            throw new DagctlException("--port must be from 0 to " + MAX_PORT);
        }
        Path path = folder.path(context());
        Semaphore stop = new Semaphore(0);
        context().interrupt().onRequest(stop::release);
        try (LocalAccountHandle account = LocalAccountHandle.serve(path, port, context()::report)) {
            EmulatorEndpoint endpoint = account.endpoint();
            context().print("Serving %s on %s:%s".formatted(path, endpoint.host(), endpoint.port()));
            context().report("Use --local with this folder, or -c local with SNOWFLAKE_HOME set to it. Ctrl-C stops.");
            if (!context().interrupt().requested()) {
                stop.acquireUninterruptibly();
            }
        } catch (IOException failed) {
            throw LocalFolderOption.failure("serve", failed);
        }
        context().report("Stopped.");
        return ExitCode.OK;
    }
}
