package dev.dagctl.cli.command;

import dev.dagctl.account.inspect.RolePrivileges;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.cli.console.ExitCode;
import dev.dagctl.cli.option.DefinitionOptions;
import dev.dagctl.cli.option.PlanOptions;
import dev.dagctl.cli.option.ScratchOption;
import dev.dagctl.cli.option.TargetOptions;
import dev.dagctl.common.Messages;
import dev.dagctl.model.Finding;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.output.FindingsView;
import dev.dagctl.output.text.TerminalStyle;
import dev.dagctl.preview.PreviewReadiness;
import dev.dagctl.release.Deployer;
import dev.dagctl.release.context.CheckedPlan;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code doctor} command, which checks the connection and runs the preflight checks. */
@Command(
        name = "doctor",
        description =
                "Checks the connection, and runs the preflight checks of a deploy on every declared object. Changes nothing.",
        footer = {"  dagctl doctor -c prod", "  dagctl doctor -c review --preview --scratch PREVIEWS"})
public final class DoctorCommand extends Subcommand {
    @Mixin
    private DefinitionOptions.WithPaths definitionOptions;

    @Mixin
    private TargetOptions target;

    @Mixin
    private PlanOptions planOptions;

    @Mixin
    private ScratchOption scratch;

    @Option(names = "--preview", description = "Check only what a preview needs, for a role that does not deploy.")
    private boolean previewOnly;

    @Override
    public Integer call() {
        if (definitionOptions.isAbsent(context())) {
            try (Transport transport = target.connect(context())) {
                printConnection(transport);
            }
            context().print("There is no definition here, so only the connection was checked.");
            return ExitCode.OK;
        }
        Definition definition = definitionOptions.load(context());
        if (previewOnly) {
            return checkPreview(definition);
        }
        CheckedPlan checked;
        List<Finding> previewFindings;
        try (Transport transport = target.connect(context(), definition)) {
            printConnection(transport);
            checked = Deployer.checkAll(
                    transport,
                    DesiredState.of(definition),
                    planOptions.planSettings(definition),
                    planOptions.allowOptions());
            previewFindings = PreviewReadiness.check(transport, definition, scratch.database());
        }
        checked.account()
                .openRelease()
                .ifPresent(open -> context()
                        .print(context()
                                .style()
                                .yellow("Release %s, started by %s, is still open; %s shows what is left."
                                        .formatted(open.number(), open.actor(), Messages.command("plan")))));
        // A role that deploys need not preview, so this is a note, and its grants stay apart from those of a deploy.
        List<String> lacking = previewFindings.stream()
                .filter(Finding::isError)
                .map(Finding::message)
                .toList();
        if (!lacking.isEmpty()) {
            Finding note = Finding.note(
                    "for previews: " + Messages.list(lacking),
                    Messages.command("doctor", "--preview") + " says how to fix that");
            context().print(FindingsView.text(List.of(note), context().style()));
        }
        if (!checked.findings().isEmpty()) {
            context().print(FindingsView.text(checked.findings(), context().style()));
        }
        context()
                .print(
                        checked.isRefused()
                                ? context()
                                        .style()
                                        .red("A deploy of project %s would be refused.".formatted(definition.project()))
                                : context()
                                        .style()
                                        .green("Project %s is ready to deploy.".formatted(definition.project())));
        return checked.isRefused() ? ExitCode.ERROR : ExitCode.OK;
    }

    private int checkPreview(Definition definition) {
        List<Finding> findings;
        try (Transport transport = target.connect(context(), definition)) {
            printConnection(transport);
            findings = PreviewReadiness.check(transport, definition, scratch.database());
        }
        TerminalStyle style = context().style();
        if (!findings.isEmpty()) {
            context().print(FindingsView.text(findings, style));
        }
        if (findings.stream().anyMatch(Finding::isError)) {
            context()
                    .print(style.red(
                            "This role cannot preview every change to project %s.".formatted(definition.project())));
            return ExitCode.ERROR;
        }
        context().print(style.green("Project %s is ready to preview.".formatted(definition.project())));
        return ExitCode.OK;
    }

    private void printConnection(Transport transport) {
        context()
                .print(TerminalStyle.printable("Connected to %s with role %s."
                        .formatted(target.label(), RolePrivileges.currentRole(transport))));
    }
}
