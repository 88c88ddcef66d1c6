package dev.dagctl.cli;

import dev.dagctl.account.Transport;
import dev.dagctl.model.Definition;
import dev.dagctl.operate.Overview;
import dev.dagctl.render.OverviewJson;
import dev.dagctl.render.StatusText;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "status",
        description = "Shows which graphs are started or paused and why, and their last and next runs.",
        footer = "  dagctl status -c prod")
final class StatusCommand extends Subcommand {
    @Parameters(paramLabel = "PATH", description = "Definition files or folders. Default: graphs.")
    private List<Path> paths = new ArrayList<>();

    @Mixin
    private DefinitionOptions definitionOptions;

    @Mixin
    private TargetOptions target;

    @Mixin
    private FormatOption format;

    @Override
    public Integer call() {
        Definition definition = definitionOptions.load(host(), paths);
        try (Transport transport = target.connect(host(), definition)) {
            Overview overview = Overview.take(transport, definition);
            format.print(host(), () -> StatusText.of(overview, host().style()), () -> OverviewJson.status(overview));
        }
        return ExitCode.FINE;
    }
}
