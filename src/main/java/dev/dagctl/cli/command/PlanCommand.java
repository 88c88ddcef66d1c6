package dev.dagctl.cli.command;

import dev.dagctl.account.inspect.SourceInspector;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.cli.console.ExitCode;
import dev.dagctl.cli.option.BaseDefinition;
import dev.dagctl.cli.option.DefinitionOptions;
import dev.dagctl.cli.option.EmulatorAvailability;
import dev.dagctl.cli.option.EmulatorTransport;
import dev.dagctl.cli.option.FormatOption;
import dev.dagctl.cli.option.PlanOptions;
import dev.dagctl.cli.option.TargetOptions;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Messages;
import dev.dagctl.definition.DefinitionLoader;
import dev.dagctl.emulator.Emulator;
import dev.dagctl.model.Finding;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.output.plan.PlanJson;
import dev.dagctl.output.plan.PlanMarkdown;
import dev.dagctl.output.plan.PlanView;
import dev.dagctl.plan.AccountFacts;
import dev.dagctl.plan.CompileResults;
import dev.dagctl.plan.OfflineSnapshotBuilder;
import dev.dagctl.plan.Plan;
import dev.dagctl.plan.PlanSettings;
import dev.dagctl.plan.Planner;
import dev.dagctl.plan.TableMoves;
import dev.dagctl.release.PlanningService;
import dev.dagctl.release.SavedPlan;
import dev.dagctl.release.context.CheckedPlan;
import dev.dagctl.testing.LocalDeployer;
import dev.dagctl.testing.LocalDeployment;
import dev.dagctl.testing.OfflineColumnCheck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code plan} command, which shows what a deploy would change. */
@Command(
        name = "plan",
        description = "Shows what a deploy would change (a dry run). Changes nothing.",
        footer = {
            "  dagctl plan -c prod --detailed-exitcode --out release.plan",
            "  dagctl plan --base origin/main --format markdown"
        })
public final class PlanCommand extends Subcommand {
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
    private PlanOptions planOptions;

    @Option(names = "--format", paramLabel = "FORMAT", description = FormatOption.DESCRIPTION)
    private Format format = Format.TEXT;

    @Option(
            names = "--base",
            paramLabel = "DIR|GIT-REF",
            description = "Compare with this earlier definition instead of an account.")
    private @Nullable String base;

    @Option(names = "--detailed-exitcode", description = "Exit with 2 if changes are pending.")
    private boolean detailedExitCode;

    @Option(names = "--out", paramLabel = "FILE", description = "Save the plan, for deploy --plan.")
    private @Nullable Path out;

    @Override
    public Integer call() {
        BaseDefinition earlier = base == null ? null : new BaseDefinition(context(), definitionOptions, base);
        DefinitionLoader.LoadResult loaded;
        if (earlier == null) {
            target.preloadDriver(context());
            loaded = definitionOptions.read(context());
        } else {
            loaded = earlier.loadDuring(() -> definitionOptions.read(context()));
        }
        // A warning about a column waits for the plan, which may report the same place as a hazard.
        List<Finding> waiting = loaded.diagnostics().stream()
                .filter(finding ->
                        loaded.definition().isPresent() && finding.code().equals("unknown-column"))
                .toList();
        List<Finding> others = loaded.diagnostics().stream()
                .filter(finding -> !waiting.contains(finding))
                .toList();
        Definition definition = DefinitionOptions.reportAndRequire(
                new DefinitionLoader.LoadResult(loaded.definition(), others, loaded.tests()), context());
        PlanSettings settings = planOptions.planSettings(definition);
        CheckedPlan checked = earlier == null
                ? planAgainstAccount(definition, settings)
                : planAgainstBase(earlier, definition, settings);
        DefinitionOptions.report(
                waiting.stream()
                        .filter(warning -> !isHazard(warning, checked.plan(), definition))
                        .toList(),
                context());
        String where = base == null ? target.label() : "top of " + base;
        context()
                .print(
                        switch (format) {
                            case TEXT ->
                                PlanView.text(
                                        checked,
                                        definition.locations(),
                                        where,
                                        planOptions.brief(),
                                        context().style());
                            case JSON ->
                                PlanJson.of(checked, definition.locations()).toPrettyString();
                            case MARKDOWN -> PlanMarkdown.of(checked, definition, where, planOptions.brief());
                        });
        context().reportErrors(checked.findings());
        if (checked.isRefused()) {
            return ExitCode.ERROR;
        }
        if (out != null) {
            save(SavedPlan.of(definition, checked, planOptions.allowOptions()), out);
        }
        return detailedExitCode && checked.isPending() ? ExitCode.CHANGES_PENDING : ExitCode.OK;
    }

    private static boolean isHazard(Finding warning, Plan plan, Definition definition) {
        Finding.FileLocation place = warning.fileLocation();
        return plan.brokenReaders().stream()
                .flatMap(broken -> definition
                        .locations()
                        .locate(
                                broken.reader(),
                                new Finding.PropertyLocation(broken.key(), broken.offset(), broken.offset() + 1))
                        .stream())
                .anyMatch(other -> other.file().equals(place.file())
                        && other.line() == place.line()
                        && other.column() == place.column());
    }

    private CheckedPlan planAgainstAccount(Definition definition, PlanSettings settings) {
        try (Transport transport = target.connect(context(), definition)) {
            return new PlanningService(transport)
                    .planReadOnly(DesiredState.of(definition), settings)
                    .withFindings(new SourceInspector(transport).drift(definition.sources()));
        }
    }

    private CheckedPlan planAgainstBase(BaseDefinition earlier, Definition definition, PlanSettings settings) {
        if (target.isGiven() || out != null) {
            throw new DagctlException(
                    "--base reads no account, so it takes no target and its plan cannot be saved",
                    "leave out --base, or -c, --local and --out");
        }
        Optional<Definition> before = earlier.read();
        AccountSnapshot simulated =
                before.map(DesiredState::of).map(OfflineSnapshotBuilder::after).orElse(AccountSnapshot.EMPTY);
        DesiredState desired = new TableMoves(DesiredState.of(definition), simulated).withMoves();
        Plan plan = Planner.plan(desired, simulated, settings, AccountFacts.NONE);
        boolean compilable = (!plan.steps().isEmpty() || OfflineColumnCheck.sourcesDiffer(before, definition))
                && OfflineColumnCheck.isPossible(definition);
        boolean compiles = compilable && EmulatorAvailability.isInstalled();
        if (compiles) {
            CompileResults columns = compile(before, definition, simulated, plan);
            plan = Planner.plan(desired, simulated, settings, new AccountFacts(Set.of(), List.of(), columns, false));
        }
        List<Finding> findings = new ArrayList<>(plan.findings());
        if (compilable && !compiles) {
            findings.add(Finding.warning(
                            "no SQL was compiled, because the slim archive leaves out the local emulator",
                            EmulatorAvailability.HINT)
                    .withCode("emulator-not-installed"));
        }
        if (!plan.steps().isEmpty()) {
            findings.add(Finding.note(
                    compiles
                            ? "only files were compared, and compiled on the local emulator; an account may add drift"
                                    + " and pauses, and may infer other types"
                            : "only files were compared; an account may add drift, pauses, and rebuilds for changed columns",
                    ""));
        }
        return new CheckedPlan(desired, settings, simulated, plan, findings);
    }

    private CompileResults compile(
            Optional<Definition> before, Definition definition, AccountSnapshot simulated, Plan draft) {
        LocalDeployment compiled = onEmulator(emulator -> LocalDeployer.deploy(emulator, definition));
        return onEmulator(emulator -> OfflineColumnCheck.run(emulator, before, definition, compiled, simulated, draft));
    }

    private <T> T onEmulator(Function<Transport, T> work) {
        try (Emulator emulator = Emulator.inMemory(context().timer());
                Transport transport = new EmulatorTransport(emulator)) {
            return work.apply(transport);
        }
    }

    private void save(SavedPlan plan, Path file) {
        try {
            Files.writeString(context().directory().resolve(file), plan.toJson());
        } catch (IOException failure) {
            throw new DagctlException(
                    "cannot write the plan to " + file,
                    "check that its folder exists, is writable and has space",
                    failure);
        }
        context().report("Saved. To apply it: " + Messages.command("deploy", "--plan", file));
    }
}
