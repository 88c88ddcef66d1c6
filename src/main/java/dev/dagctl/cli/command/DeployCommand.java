package dev.dagctl.cli.command;

import dev.dagctl.account.transport.Transport;
import dev.dagctl.cli.console.ExitCode;
import dev.dagctl.cli.option.DefinitionOptions;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.system.TextFile;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.pipeline.SourceLocator;
import dev.dagctl.plan.PlanSettings;
import dev.dagctl.release.Deployer;
import dev.dagctl.release.ReleaseResult;
import dev.dagctl.release.SavedPlan;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code deploy} command, which makes a plan, or loads a saved one, and applies it. */
@Command(
        name = "deploy",
        description = "Deploys the definition. Rolls back automatically if any step fails.",
        footer = "  dagctl deploy -c prod --yes --allow rebuild:campaign_performance")
public final class DeployCommand extends AbstractReleaseCommand {
    @Mixin
    private DefinitionOptions.WithPaths definitionOptions;

    @Option(
            names = "--plan",
            paramLabel = "FILE",
            description = "Apply a plan saved by plan --out, unless the account has changed since.")
    private @Nullable Path planFile;

    @Option(names = "--run", description = "After deploying, run each changed graph once. Exits with 3 if a run fails.")
    private boolean run;

    @Override
    public Integer call() {
        target.preloadDriver(context());
        if (planFile != null) {
            return deploySaved(planFile);
        }
        Definition definition = definitionOptions.load(context());
        PlanSettings settings = planOptions.planSettings(definition);
        try (Transport transport = target.connect(context(), definition)) {
            Deployer deployer = deployer(transport, List.of(), definition.locations());
            return finish(
                    deployer.deploy("deploy", DesiredState.of(definition), settings),
                    transport,
                    run ? definition : null);
        }
    }

    private int deploySaved(Path file) {
        if (planOptions.affectsPlan()) {
            throw new DagctlException(
                    "a saved plan cannot be changed with --strategy, --adopt, --prune, --revoke or --rebuild",
                    "give these to " + Messages.command("plan", "--out", file));
        }
        SavedPlan saved = SavedPlan.parse(TextFile.read(context().directory().resolve(file)), file.toString());
        Definition toRun = run ? definitionOptions.load(context()) : null;

        try (Transport transport = target.connect(context(), saved)) {
            return finish(
                    deployer(transport, saved.allowOptions(), SourceLocator.NONE)
                            .deploy(saved),
                    transport,
                    toRun);
        }
    }

    private int finish(Optional<ReleaseResult> result, Transport transport, @Nullable Definition toRun) {
        result.ifPresent(this::printSummary);
        return result.isPresent() && toRun != null
                ? new ChangedGraphRunner(context(), transport, toRun, result.get()).run()
                : ExitCode.OK;
    }
}
