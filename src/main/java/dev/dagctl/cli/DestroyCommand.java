package dev.dagctl.cli;

import dev.dagctl.account.Transport;
import dev.dagctl.model.Blueprint;
import dev.dagctl.model.Definition;
import dev.dagctl.plan.Directives;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "destroy",
        description = "Drops what the definition declares. The journal stays, so rollback can bring it back.",
        footer = "  dagctl destroy -c dev --allow drop-data")
final class DestroyCommand extends Subcommand {
    @Parameters(paramLabel = "PATH", description = "Definition files or folders. Default: graphs.")
    private List<Path> paths = new ArrayList<>();

    @Mixin
    private DefinitionOptions definitionOptions;

    @Mixin
    private TargetOptions target;

    @Mixin
    private PlanOptions planOptions;

    @Mixin
    private ReleaseOptions releaseOptions;

    @Override
    public Integer call() {
        Definition definition = definitionOptions.load(host(), paths);
        Directives directives = planOptions.directives(definition, Directives.Removal.DECLARED);
        try (Transport transport = target.connect(host(), definition)) {
            releaseOptions
                    .deployer(host(), transport, target.label(), planOptions.allowances(), planOptions.brief())
                    .deploy("destroy", Blueprint.of(definition), directives)
                    .ifPresent(landed -> ReleaseOptions.announce(host(), landed));
        }
        return ExitCode.FINE;
    }
}
