package dev.dagctl.selftest;

import static dev.dagctl.selftest.Assumption.required;

import dev.dagctl.common.DagctlException;
import dev.dagctl.common.system.NewFileWriter;
import dev.dagctl.common.system.TextFile;
import dev.dagctl.definition.DefinitionLoader;
import dev.dagctl.definition.source.LoadRequest;
import dev.dagctl.model.Finding;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.DeployStrategy;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.operate.GraphRun;
import dev.dagctl.operate.run.RootRunner;
import dev.dagctl.operate.run.RunListener;
import dev.dagctl.operate.run.RunRequest;
import dev.dagctl.plan.AllowOption;
import dev.dagctl.plan.PlanSettings;
import dev.dagctl.release.Deployer;
import dev.dagctl.release.PlanningService;
import dev.dagctl.release.context.ReleaseContext;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Deploys, changes, runs and rolls back a small graph with the code that the commands use. Each probe depends on the
 * previous one.
 */
final class ReleaseProbes {
    private static final String EMPTY_PLAN = "an empty plan";
    private static final Duration TIMEOUT = Duration.ofMinutes(5);

    static final List<Assumption> ALL = List.of(
            required("release-deploy", "A first deploy succeeds", EMPTY_PLAN, context -> {
                context.run("CREATE TABLE ~.trial_log (total INT)");
                return deploy(context, 1, DeployStrategy.REPLACE);
            }),
            required(
                    "release-replace",
                    "A change can be deployed by replacing the tasks",
                    EMPTY_PLAN,
                    context -> deploy(context, 10, DeployStrategy.REPLACE)),
            required(
                    "release-in-place",
                    "A change can be deployed in place",
                    EMPTY_PLAN,
                    context -> deploy(context, 100, DeployStrategy.IN_PLACE)),
            required(
                    "release-run",
                    "The changed graph runs, and run-root follows it to the end",
                    "[SUCCEEDED, 300]",
                    ReleaseProbes::run),
            required("release-rollback", "A rollback returns to the previous release", EMPTY_PLAN, context -> {
                deployer(context)
                        .rollback(
                                DesiredState.of(definition(context, 100)),
                                Optional.empty(),
                                Optional.empty(),
                                PlanSettings.DEFAULT);
                return pending(context, definition(context, 10));
            }));

    /** These follow {@link #ALL}, and convert its graph. */
    static final List<Assumption> ATOMIC = List.of(
            required(
                    "atomic-convert",
                    "A graph can be converted to a graph object",
                    EMPTY_PLAN,
                    context -> deployAtomic(context, "10")),
            required(
                    "atomic-change",
                    "Its tasks can be changed, and it then runs as run-root follows it",
                    "[an empty plan, SUCCEEDED]",
                    context -> List.of(
                            deployAtomic(context, "changed"), run(context).get(0))),
            required("atomic-convert-back", "It can be converted back", EMPTY_PLAN, context -> {
                GraphObjectAssumptions.requireFeature(context);
                return deploy(context, 10, DeployStrategy.IN_PLACE);
            }));

    private ReleaseProbes() {}

    static Definition definition(ProbeContext context, int factor) {
        return definition(context, factor, Integer.toString(factor), DeployStrategy.REPLACE);
    }

    private static Definition definition(ProbeContext context, int factor, String tag, DeployStrategy strategy) {
        Map<String, String> variables = Map.of(
                "database",
                context.scratch().schema().database().toString(),
                "schema",
                context.scratch().schema().schema().toString(),
                "warehouse",
                context.scratch().warehouse().toString(),
                "factor",
                Integer.toString(factor),
                "tag",
                tag,
                "strategy",
                strategy.code());
        Path file = Path.of("pipeline.yaml");
        return NewFileWriter.withTemporaryFiles(
                        Map.of(file, TextFile.readResource(ReleaseProbes.class, file.toString())),
                        folder -> DefinitionLoader.load(
                                new LoadRequest(folder, List.of(file), variables, null, Map.of())))
                .definition()
                .orElseThrow();
    }

    private static Deployer deployer(ProbeContext context) {
        ReleaseContext releaseContext = new ReleaseContext(
                context.transport(), context.actor(), context.timer(), context.interrupt(), progress -> {});
        // These probes do not test whether the table is altered or rebuilt, so both are allowed.
        List<AllowOption> allowOptions = List.of(AllowOption.parse("rebuild"));
        return new Deployer(
                releaseContext,
                new Deployer.Limits(allowOptions, TIMEOUT, TIMEOUT),
                checked -> checked.findings().stream()
                        .filter(Finding::isError)
                        .findFirst()
                        .ifPresent(error -> {
                            throw new DagctlException(error.message());
                        }));
    }

    private static String deploy(ProbeContext context, int factor, DeployStrategy strategy) {
        deployer(context)
                .deploy(
                        "selftest",
                        DesiredState.of(definition(context, factor)),
                        new PlanSettings(Optional.of(strategy), false, Set.of(), List.of()));
        return pending(context, definition(context, factor));
    }

    private static String deployAtomic(ProbeContext context, String tag) {
        GraphObjectAssumptions.requireFeature(context);
        Definition definition = definition(context, 10, tag, DeployStrategy.ATOMIC);
        deployer(context).deploy("selftest", DesiredState.of(definition), PlanSettings.DEFAULT);
        return pending(context, definition);
    }

    private static String pending(ProbeContext context, Definition definition) {
        return new PlanningService(context.transport())
                .planReadOnly(DesiredState.of(definition), PlanSettings.DEFAULT).plan().steps().stream()
                        .findFirst()
                        .map(step -> "a plan that begins with " + step.sql())
                        .orElse(EMPTY_PLAN);
    }

    private static List<Object> run(ProbeContext context) {
        Definition definition = definition(context, 100);
        RootRunner.Outcome outcome = new RootRunner(
                        context.transport(), context.timer(), context.interrupt(), new SilentListener())
                .run(definition.project(), definition.graphs().get(0), new RunRequest(false, null, true, TIMEOUT));
        if (outcome.abandoned() != null) {
            throw outcome.abandoned();
        }
        List<String> errors = outcome.run().failures().stream()
                .map(node -> node.name() + ": " + node.error())
                .toList();
        return List.of(
                outcome.run().state(),
                errors.isEmpty() ? context.queryValue("SELECT SUM(total) FROM ~.trial_log") : errors);
    }

    /** Ignores progress, because only the run's result is reported. */
    private static final class SilentListener implements RunListener {
        @Override
        public void update(GraphRun run, Instant now) {}

        @Override
        public void note(String text) {}

        @Override
        public void warn(String text) {}
    }
}
