package dev.dagctl.cli;

import dev.dagctl.account.Transport;
import dev.dagctl.model.Blueprint;
import dev.dagctl.model.Definition;
import dev.dagctl.model.Failure;
import dev.dagctl.model.Words;
import dev.dagctl.plan.Directives;
import dev.dagctl.release.Proposal;
import dev.dagctl.release.SavedPlan;
import dev.dagctl.release.Survey;
import dev.dagctl.render.PlanView;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "plan",
        description = "Show what a deploy would change. Only reads.",
        footer = "%nExample:%n  dagctl plan -c prod --detailed-exitcode --out release.plan")
final class PlanCommand extends Subcommand {
    @Parameters(paramLabel = "PATH", description = "Definition files or folders. Default: graphs.")
    private List<Path> paths = new ArrayList<>();

    @Mixin
    private DefinitionOptions definitionOptions;

    @Mixin
    private TargetOptions target;

    @Mixin
    private PlanOptions planOptions;

    @Mixin
    private FormatOption format;

    @Option(names = "--detailed-exitcode", description = "Exit with 2 if changes are pending.")
    private boolean detailedExitCode;

    @Option(names = "--out", paramLabel = "FILE", description = "Save the plan, for deploy --plan.")
    private @Nullable Path out;

    @Override
    public Integer call() {
        Definition definition = definitionOptions.load(host(), paths);
        Directives directives = planOptions.directives(definition);
        Proposal proposal;
        try (Transport transport = target.connect(host(), definition)) {
            proposal = new Survey(transport).review(Blueprint.of(definition), directives);
        }
        format.print(
                host(), () -> PlanView.text(proposal, target.label(), host().style()), () -> PlanView.json(proposal));
        host().reportErrors(proposal.findings());
        if (proposal.isRefused()) {
            return ExitCode.ERROR;
        }
        if (out != null) {
            save(SavedPlan.of(definition, proposal, planOptions.allowances()), out);
        }
        return detailedExitCode && proposal.isPending() ? ExitCode.CHANGES_PENDING : ExitCode.FINE;
    }

    private void save(SavedPlan plan, Path file) {
        try {
            Files.writeString(host().directory().resolve(file), plan.toJson());
        } catch (IOException failure) {
            throw new Failure(
                    "cannot write the plan to " + file, "check that its folder exists and may be written", failure);
        }
        host().report("Saved. To apply it: dagctl deploy --plan " + Words.argument(file));
    }
}
