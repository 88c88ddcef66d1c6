package dev.dagctl.preview;

import dev.dagctl.compare.ComparisonOptions;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import java.util.Optional;
import java.util.function.Function;

/**
 * What a preview compares, and where it works.
 *
 * @param scratchDatabase the database for the scratch schemas; if empty, the project's
 * @param keep whether the scratch schemas stay afterwards
 * @param comparison how to compare a table, given its name in the files. The preview adds the primary key if there is no
 *     key, the declared renames of columns, and the masked columns
 */
public record PreviewOptions(
        Base base,
        Optional<Identifier> scratchDatabase,
        boolean keep,
        Function<QualifiedName, ComparisonOptions> comparison) {

    /** The version that the files are compared with. */
    public sealed interface Base {}

    /** What the account has now. */
    public record Deployed() implements Base {}

    /**
     * An earlier version of the files.
     *
     * @param definition empty if the project did not exist yet
     */
    public record EarlierFiles(Optional<Definition> definition) implements Base {}
}
