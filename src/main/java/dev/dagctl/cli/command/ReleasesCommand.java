package dev.dagctl.cli.command;

import dev.dagctl.account.transport.Transport;
import dev.dagctl.cli.console.ExitCode;
import dev.dagctl.cli.option.DefinitionOptions;
import dev.dagctl.cli.option.FormatOption;
import dev.dagctl.cli.option.TargetOptions;
import dev.dagctl.definition.ProjectHeader;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.state.JournalEntry;
import dev.dagctl.output.FindingsView;
import dev.dagctl.output.ReleasesView;
import dev.dagctl.output.text.TerminalStyle;
import dev.dagctl.release.journal.JournalReader;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The {@code releases} command, which lists the releases in the journal. */
@Command(name = "releases", description = "Lists the project's releases.", footer = "  dagctl releases -c prod")
public final class ReleasesCommand extends Subcommand {
    @Mixin
    private DefinitionOptions definitionOptions;

    @Mixin
    private TargetOptions target;

    @Mixin
    private FormatOption format;

    @Override
    public Integer call() {
        ProjectHeader header = definitionOptions.loadHeader(context());
        Definition definition = header.definition();
        try (Transport transport = target.connect(context(), header)) {
            JournalReader journals = JournalReader.readWithTableSchemas(transport, DesiredState.of(definition));
            List<JournalEntry> entries = journals.entries();
            if (!journals.notes().isEmpty()) {
                context().report(FindingsView.text(journals.notes(), context().style()));
            }
            String none = "Project %s has no release that this role can see.".formatted(definition.project());
            format.print(
                    context(),
                    () -> entries.isEmpty()
                            ? TerminalStyle.printable(none)
                            : ReleasesView.text(entries, context().style()),
                    () -> ReleasesView.json(entries));
        }
        return ExitCode.OK;
    }
}
