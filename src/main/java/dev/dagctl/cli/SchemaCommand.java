package dev.dagctl.cli;

import dev.dagctl.definition.EditorSchema;
import picocli.CommandLine.Command;

@Command(
        name = "schema",
        description = "Prints a JSON Schema with which an editor can complete and check definition files.",
        footer = "  dagctl schema > dagctl.schema.json")
final class SchemaCommand extends Subcommand {
    @Override
    public Integer call() {
        host().print(EditorSchema.json());
        return ExitCode.FINE;
    }
}
