package dev.dagctl.cli.command;

import dev.dagctl.account.transport.Transport;
import dev.dagctl.cli.console.ExitCode;
import dev.dagctl.cli.console.ProcessContext;
import dev.dagctl.cli.option.BaseDefinition;
import dev.dagctl.cli.option.DefinitionOptions;
import dev.dagctl.cli.option.FormatOption;
import dev.dagctl.cli.option.ScratchOption;
import dev.dagctl.cli.option.TargetOptions;
import dev.dagctl.common.DagctlException;
import dev.dagctl.compare.ComparisonOptions;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.RowMatching;
import dev.dagctl.output.preview.PreviewJson;
import dev.dagctl.output.preview.PreviewMarkdown;
import dev.dagctl.output.preview.PreviewText;
import dev.dagctl.output.text.TerminalStyle;
import dev.dagctl.preview.Preview;
import dev.dagctl.preview.PreviewListener;
import dev.dagctl.preview.PreviewOptions;
import dev.dagctl.preview.PreviewResult;
import dev.dagctl.sql.name.QualifiedName;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code preview} command, which shows what a change does to the data. */
@Command(
        name = "preview",
        description = "Shows what a change does to the data. Writes only to scratch schemas.",
        footer = {"  dagctl preview -c prod --samples 5", "  dagctl preview --base origin/main --format markdown"})
public final class PreviewCommand extends Subcommand {
    private static final int MAX_SAMPLES = 1000;

    enum Format {
        TEXT,
        JSON,
        MARKDOWN
    }

    @Mixin
    private DefinitionOptions.WithPaths definitionOptions;

    @Mixin
    private TargetOptions target;

    @Mixin
    private ScratchOption scratch;

    @Option(names = "--format", paramLabel = "FORMAT", description = FormatOption.DESCRIPTION)
    private Format format = Format.TEXT;

    @Option(
            names = "--base",
            paramLabel = "DIR|GIT-REF",
            description = "Compare with this earlier definition. Default: what is deployed.")
    private @Nullable String base;

    @Option(
            names = "--samples",
            paramLabel = "N",
            description = "Show up to N changed, N removed and N added rows of each table. Default: no values.")
    private int samples;

    @Option(names = "--keep", description = "Keep the scratch schemas, to query both versions.")
    private boolean keep;

    @Option(names = "--detailed-exitcode", description = "Exit with 2 if data differs.")
    private boolean detailedExitCode;

    @Override
    public Integer call() {
        if (samples < 0 || samples > MAX_SAMPLES) {
            throw new DagctlException(
                    "--samples must be from 0 to %s".formatted(MAX_SAMPLES),
                    "to see more rows, add --keep and query the scratch schemas");
        }
        Definition definition = definitionOptions.load(context());
        PreviewOptions options =
                new PreviewOptions(base(), scratch.database(), keep, table -> comparison(definition, table));
        PreviewResult result;
        try (Transport transport = target.connectWithoutScope(context(), definition)) {
            result = new Preview(transport, context().timer(), context().interrupt(), new ProgressPrinter(context()))
                    .run(definition, options);
        }
        if (!result.tables().isEmpty()) {
            // A blank line separates the result from the progress.
            context().report("");
        }
        context()
                .print(
                        switch (format) {
                            case TEXT -> PreviewText.of(result, context().style());
                            case JSON -> PreviewJson.of(result).toPrettyString();
                            case MARKDOWN -> PreviewMarkdown.of(result);
                        });
        if (!result.ok()) {
            return ExitCode.RUN_FAILED;
        }
        return detailedExitCode && PreviewText.differs(result) ? ExitCode.CHANGES_PENDING : ExitCode.OK;
    }

    private PreviewOptions.Base base() {
        return base == null
                ? new PreviewOptions.Deployed()
                : new PreviewOptions.EarlierFiles(new BaseDefinition(context(), definitionOptions, base).read());
    }

    private ComparisonOptions comparison(Definition definition, QualifiedName table) {
        RowMatching matching = definition.rowMatching().getOrDefault(table, RowMatching.DEFAULT);
        return ComparisonOptions.DEFAULT
                .withKey(matching.key())
                .withIgnored(matching.ignored())
                .withSamples(samples);
    }

    /** Prints to standard error, so that standard output has only the result. */
    private record ProgressPrinter(ProcessContext context) implements PreviewListener {
        @Override
        public void planned(List<String> tables) {
            context.report(TerminalStyle.printable(PreviewText.planned(tables)));
        }

        @Override
        public void progress(String message) {
            context.report(context.style().faint("  " + TerminalStyle.printableLine(message)));
        }
    }
}
