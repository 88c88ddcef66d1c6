package dev.dagctl.preview;

import dev.dagctl.account.OutcomeUnknownException;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.system.InterruptSignal;
import dev.dagctl.common.system.Timer;
import dev.dagctl.model.object.FormerNames;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.Node;
import dev.dagctl.preview.graph.AccountObjects;
import dev.dagctl.preview.graph.BuildOrder;
import dev.dagctl.preview.graph.ImpactAnalysis;
import dev.dagctl.preview.graph.PipelineVersion;
import dev.dagctl.preview.graph.VersionGraph;
import dev.dagctl.preview.scratch.BuildScope;
import dev.dagctl.preview.scratch.FrozenInputs;
import dev.dagctl.preview.scratch.ScratchSpace;
import dev.dagctl.preview.scratch.SideBuilder;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.Identifier;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Shows what a change does to the data. It builds what the change reaches twice, from the base and from the files, on the
 * same frozen inputs, and compares the results. It writes only to its scratch schemas, and takes no lock.
 */
public final class Preview {
    private static final int MAX_ATTEMPTS = 3;

    private final Transport transport;
    private final Timer timer;
    private final InterruptSignal interrupt;
    private final PreviewListener listener;

    /**
     * Prepares a preview.
     *
     * @param transport a session with a warehouse and without the project's scope guard. The preview adds a guard that
     *     allows only its scratch schemas
     */
    public Preview(Transport transport, Timer timer, InterruptSignal interrupt, PreviewListener listener) {
        this.transport = transport;
        this.timer = timer;
        this.interrupt = interrupt;
        this.listener = listener;
    }

    /** Runs the preview. A new version that fails to build is a result, and not an exception. */
    public PreviewResult run(Definition definition, PreviewOptions options) {
        for (int attempt = 1; ; attempt++) {
            try {
                return attempt(definition, options);
            } catch (OutcomeUnknownException noReply) {
                // A body may or may not have run, so its tables are of no use. Fresh schemas need no such knowledge.
                if (attempt == MAX_ATTEMPTS) {
                    throw noReply;
                }
                listener.progress(Messages.oneLine(noReply.reason()) + "; starting again");
            }
        }
    }

    private PreviewResult attempt(Definition definition, PreviewOptions options) {
        Optional<Definition> earlier =
                options.base() instanceof PreviewOptions.EarlierFiles base ? base.definition() : Optional.empty();
        PreviewReport report = new PreviewReport(definition, earlier, listener);
        Identifier database = options.scratchDatabase()
                .orElseGet(() -> definition.schemas().first().database());
        ScratchSpace space =
                new ScratchSpace(transport, database, definition.project(), timer, interrupt, report::progress);
        PreviewResult result;
        try {
            result = build(definition, options, space, report);
            // After Ctrl-C, cancelled statements look like failures.
            interrupt.throwIfRequested();
        } catch (RuntimeException failure) {
            drop(space).forEach(report::progress);
            interrupt.throwIfRequested();
            throw failure;
        }
        return options.keep() ? result : result.withNotes(drop(space));
    }

    private static List<String> drop(ScratchSpace space) {
        List<Sql> left = space.drop();
        return left.isEmpty()
                ? List.of()
                : List.of("the scratch schemas could not be dropped; run: " + Sql.join(" ", left));
    }

    private static void reportChangesWithoutPreview(ImpactAnalysis impact, PreviewReport report) {
        impact.changedPipes()
                .forEach(pipe ->
                        report.skipped(pipe, "it loads files, so what it will load from now on is not previewed"));
        impact.changedConditions()
                .forEach(task ->
                        report.note("the condition of %s changes; a preview runs each node as if its condition held"
                                .formatted(report.label(task))));
        impact.changedPolicies()
                .forEach(object ->
                        report.note("the policies of %s change; a preview does not show what that hides or reveals"
                                .formatted(report.label(object))));
    }

    /** The account does not store {@code checks}, so only earlier files show which of them were edited. */
    private static void noteChecksNotRun(
            Definition definition, List<PreviewResult.RuleResult> results, PreviewReport report) {
        long declared = definition.checks().stream()
                .mapToLong(check -> check.rules().size())
                .sum();
        if (results.stream().filter(result -> result.gate().isEmpty()).count() < declared) {
            report.note(
                    "the checks of tables that the change does not reach were not run; --base also runs edited ones");
        }
    }

    private PreviewResult build(
            Definition definition, PreviewOptions options, ScratchSpace space, PreviewReport report) {
        Transport guarded = space.transport();

        Map<ObjectReference, Node> nodes = SortedCollections.index(
                definition.nodes(),
                node -> PipelineVersion.referenceTo(node.task().id()));
        PipelineVersion baseVersion = options.base() instanceof PreviewOptions.EarlierFiles earlier
                ? PipelineVersion.earlier(earlier.definition(), definition)
                : PipelineVersion.deployed(guarded, definition);
        AccountObjects account = new AccountObjects(guarded, baseVersion.renames());
        VersionGraph base = new VersionGraph(baseVersion, account, nodes);
        VersionGraph files = new VersionGraph(PipelineVersion.of(definition.specs(), FormerNames.NONE), account, nodes);
        ImpactAnalysis impact = new ImpactAnalysis(base, files, account);
        reportChangesWithoutPreview(impact, report);

        Set<ObjectReference> affected = impact.affected(Set.of());
        Set<ObjectReference> steps = impact.stepsFor(affected);
        impact.streamConsumersBefore(steps)
                .forEach(node -> report.note(
                        "%s is unchanged and does not run, so any rows that wait in its stream are in neither version"
                                .formatted(report.label(node))));
        Set<ObjectReference> compared = SortedCollections.set(affected.stream().filter(impact::isCompared));
        List<List<BuildOrder.Job>> levels = BuildOrder.levels(impact, steps, compared);
        List<ObjectReference> order = levels.stream()
                .flatMap(List::stream)
                .map(BuildOrder.Job::key)
                .distinct()
                .toList();
        Set<ObjectReference> ownTables = SortedCollections.set(Stream.concat(
                        compared.stream(),
                        steps.stream().flatMap(impact::versions).flatMap(step -> step.writes().stream()))
                .filter(impact::isPlainTable));

        Instant now = guarded.execute(Sql.of("SELECT CURRENT_TIMESTAMP() AS NOW"))
                .rows()
                .get(0)
                .instant("now")
                .orElseThrow();
        space.open(now);
        if (!compared.isEmpty()) {
            listener.planned(
                    order.stream().filter(compared::contains).map(report::label).toList());
        }
        FrozenInputs inputs = new FrozenInputs(space, account, base, now, report::note);
        BuildScope scope = new BuildScope(account, baseVersion.renames(), steps, ownTables);
        BuildRunner.Side before = new BuildRunner.Side(
                new SideBuilder(space, ScratchSpace.Area.BASE, inputs, scope, base, report::note), false);
        BuildRunner.Side after = new BuildRunner.Side(
                new SideBuilder(space, ScratchSpace.Area.NEW, inputs, scope, files, report::note), true);
        ComparisonRunner comparisons = new ComparisonRunner(guarded, definition, options, account, report);
        Set<ObjectReference> reached = new BuildRunner(impact, before, after, space, comparisons, report).run(levels);
        List<PreviewResult.RuleResult> checks = new RuleRunner(after, space, report)
                .run(definition, RuleRunner.newRules(definition, options.base(), baseVersion), reached);
        if (options.base() instanceof PreviewOptions.Deployed) {
            noteChecksNotRun(definition, checks, report);
        }
        return report.result(order, checks, options.keep() ? space.schemas() : List.of());
    }
}
