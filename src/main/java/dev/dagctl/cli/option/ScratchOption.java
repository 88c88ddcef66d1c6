package dev.dagctl.cli.option;

import dev.dagctl.sql.name.Identifier;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code --scratch} option, which says where a preview works. */
public final class ScratchOption {
    @Option(
            names = "--scratch",
            paramLabel = "DATABASE",
            description = "The database for a preview's scratch schemas. Default: the project's.")
    private @Nullable String database;

    public Optional<Identifier> database() {
        return Optional.ofNullable(database).map(Identifier::parse);
    }
}
