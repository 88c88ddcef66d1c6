package dev.dagctl.cli.command;

import dev.dagctl.cli.console.ExitCode;
import dev.dagctl.cli.option.DefinitionOptions;
import dev.dagctl.cli.option.FormatOption;
import dev.dagctl.common.Messages;
import dev.dagctl.definition.DefinitionLoader;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.output.DefinitionFindingsView;
import dev.dagctl.output.GitHubAnnotations;
import dev.dagctl.output.text.TerminalStyle;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code validate} command, which reports the mistakes in a definition. */
@Command(
        name = "validate",
        description = "Reports every mistake in a definition. Needs no account.",
        footer = "  dagctl validate graphs --env prod")
public final class ValidateCommand extends Subcommand {
    enum Format {
        TEXT,
        JSON,
        GITHUB
    }

    @Mixin
    private DefinitionOptions.WithPaths definitionOptions;

    @Option(names = "--format", paramLabel = "FORMAT", description = FormatOption.DESCRIPTION)
    private Format format = Format.TEXT;

    @Override
    public Integer call() {
        DefinitionLoader.LoadResult loaded = definitionOptions.read(context());
        TerminalStyle style = context().style();
        context()
                .print(
                        switch (format) {
                            case TEXT -> {
                                String findings = DefinitionFindingsView.text(loaded.diagnostics(), style);
                                yield (findings.isEmpty() ? "" : findings + "\n") + summary(loaded, style);
                            }
                            case JSON ->
                                DefinitionFindingsView.json(loaded.diagnostics())
                                        .toPrettyString();
                            case GITHUB -> {
                                Path checkout = context()
                                        .directory()
                                        .resolve(context().environment().getOrDefault("GITHUB_WORKSPACE", ""));
                                yield GitHubAnnotations.of(
                                                loaded.diagnostics(), context().directory(), checkout)
                                        + summary(loaded, style);
                            }
                        });
        return loaded.definition().isPresent() ? ExitCode.OK : ExitCode.ERROR;
    }

    private static String summary(DefinitionLoader.LoadResult loaded, TerminalStyle style) {
        String tally = DefinitionFindingsView.counts(loaded.diagnostics());
        return loaded.definition()
                .map(definition -> "%s %s%s."
                        .formatted(style.green("Valid:"), contents(definition), tally.isEmpty() ? "" : "; " + tally))
                .orElse("%s %s.".formatted(style.red("Not valid:"), tally));
    }

    private static String contents(Definition definition) {
        int objects = definition.declaredObjects().size();
        if (definition.graphs().isEmpty()) {
            return Messages.count(objects, "object");
        }
        long nodes = definition.graphs().stream()
                .mapToLong(graph -> graph.nodes().size())
                .sum();
        return "%s with %s%s"
                .formatted(
                        Messages.count(definition.graphs().size(), "graph"),
                        Messages.count(nodes, "node"),
                        objects == 0 ? "" : ", and " + Messages.count(objects, "other object"));
    }
}
