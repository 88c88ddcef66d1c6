package dev.dagctl.cli;

import dev.dagctl.model.Failure;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The folder of the stand-in, as the {@code local} commands take it. */
final class LocalFolder {
    static final String DEFAULT = ".dagctl/local";
    static final String DESCRIPTION = "Where the stand-in keeps its data. Default: " + DEFAULT + ".";

    @Option(
            names = {"--dir", "--local-dir"},
            paramLabel = "DIR",
            description = DESCRIPTION)
    private Path directory = Path.of(DEFAULT);

    Path path(Host host) {
        return host.directory().resolve(directory).normalize();
    }

    static Failure cannot(String verb, IOException failed) {
        // The message of this one is only a path.
        String reason = failed.getMessage() + (failed instanceof AccessDeniedException ? ": permission denied" : "");
        return new Failure("cannot %s the stand-in: %s".formatted(verb, reason), null, failed);
    }
}
