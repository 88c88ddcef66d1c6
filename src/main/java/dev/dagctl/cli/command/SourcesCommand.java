package dev.dagctl.cli.command;

import dev.dagctl.account.transport.Transport;
import dev.dagctl.cli.console.ExitCode;
import dev.dagctl.cli.option.DefinitionOptions;
import dev.dagctl.cli.option.FormatOption;
import dev.dagctl.cli.option.TargetOptions;
import dev.dagctl.common.DagctlException;
import dev.dagctl.importer.SourceImporter;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.output.SourcesView;
import dev.dagctl.testing.ProjectCatalog;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code sources} command, which copies the columns of the tables that a project uses into its YAML. */
@Command(
        name = "sources",
        description =
                "Writes or updates sources: the columns of the tables that the project uses and does not declare.",
        footer = "  dagctl sources -c prod --out graphs/sources.yaml")
public final class SourcesCommand extends Subcommand {
    @Mixin
    private DefinitionOptions.WithPaths definitionOptions;

    @Mixin
    private TargetOptions target;

    @Mixin
    private FormatOption format;

    @Option(
            names = "--out",
            paramLabel = "FILE",
            description = "The file for new sources. Default: the one that has sources, else sources.yaml.")
    private @Nullable Path out;

    @Override
    public Integer call() {
        if (out != null && !out.toString().matches("(?i).*\\.ya?ml")) {
            throw new DagctlException("--out must name a .yaml file", "for example, graphs/sources.yaml");
        }
        if (out != null && Files.exists(context().directory().resolve(out))) {
            definitionOptions.include(out);
        }
        Definition definition = definitionOptions.loadQuietly(context());
        SourceImporter importer = new SourceImporter(definition, context().directory());
        Path file = Optional.ofNullable(out).or(importer::fileWithSources).orElseGet(this::defaultFile);
        List<SourceImporter.ImportedSource> sources;
        try (Transport transport = target.connect(context(), definition)) {
            sources = importer.write(transport, new ProjectCatalog(definition).undeclaredTables(), file);
        }
        boolean ok = sources.stream().noneMatch(source -> source.outcome() == SourceImporter.Outcome.SKIPPED);
        format.print(context(), () -> SourcesView.text(sources), () -> SourcesView.json(sources, ok));
        return ok ? ExitCode.OK : ExitCode.ERROR;
    }

    /** Returns a file that is read when the same paths are given again. */
    private Path defaultFile() {
        Path first = definitionOptions.paths().get(0);
        return Files.isDirectory(context().directory().resolve(first)) ? first.resolve("sources.yaml") : first;
    }
}
