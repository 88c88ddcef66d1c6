package dev.dagctl.cli;

import dev.dagctl.model.Interrupt;
import dev.dagctl.model.TemporaryFolder;
import dev.dagctl.model.Timer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Reader;
import java.io.Writer;
import java.util.List;
import java.util.Map;

/** Goes through the starter project in a temporary folder, so that the launcher can have Java cache the classes used. */
public final class WarmUp {
    private static final List<String> COMMANDS =
            List.of("init", "validate", "graph", "render", "plan --base graphs --format json", "--help");

    private WarmUp() {}

    public static void main(String[] arguments) throws IOException {
        Main.configureLibraries();
        try (TemporaryFolder scratch = TemporaryFolder.create()) {
            PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
            Host host = new Host(
                    new BufferedReader(Reader.nullReader()),
                    nowhere,
                    nowhere,
                    Map.of(),
                    scratch.path(),
                    false,
                    Timer.SYSTEM,
                    new Interrupt());
            COMMANDS.forEach(command -> Dagctl.run(host, command.split(" ", -1)));
        }
    }
}
