package dev.dagctl.cli;

import dev.dagctl.model.Blueprint;
import dev.dagctl.model.Snapshot;
import dev.dagctl.plan.Directives;
import dev.dagctl.plan.Facts;
import dev.dagctl.plan.Planner;
import dev.dagctl.render.PlanView;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "render",
        description = "Print the whole ordered DDL script. Needs no account.",
        footer = "%nExample:%n  dagctl render graphs --env prod > pipeline.sql")
final class RenderCommand extends Subcommand {
    @Parameters(paramLabel = "PATH", description = "Definition files or folders. Default: graphs.")
    private List<Path> paths = new ArrayList<>();

    @Mixin
    private DefinitionOptions definitionOptions;

    @Override
    public Integer call() {
        Blueprint blueprint = Blueprint.of(definitionOptions.load(host(), paths));
        host().print(PlanView.script(
                Planner.plan(blueprint, Snapshot.EMPTY, Directives.PLAIN, Facts.NONE)
                        .steps(),
                host().style()));
        return ExitCode.FINE;
    }
}
