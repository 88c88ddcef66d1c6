package dev.dagctl.preview;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.checks.RuleMeasurement;
import dev.dagctl.common.Messages;
import dev.dagctl.common.system.ParallelRequests;
import dev.dagctl.compare.ErrorRedaction;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.pipeline.DataRule;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.Node;
import dev.dagctl.model.pipeline.TableCheck;
import dev.dagctl.preview.graph.PipelineVersion;
import dev.dagctl.preview.graph.TransitiveLineage;
import dev.dagctl.preview.scratch.CopyFailedException;
import dev.dagctl.preview.scratch.ScratchSpace;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.lineage.RedirectableSql;
import dev.dagctl.sql.name.SchemaName;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Measures the project's gates and checks on the new side. */
final class RuleRunner {
    /** One rule, with the gate that has it, if any. */
    record DeclaredRule(Optional<Node> gate, TableCheck check, DataRule rule) {
        RuleMeasurement measurement() {
            return RuleMeasurement.of(check.table(), rule);
        }

        RedirectableSql sql() {
            SchemaName schema = rule instanceof DataRule.NoRows noRows
                    ? noRows.schema()
                    : check.table().schema();
            return RedirectableSql.ofExpression(
                    new UserSql(measurement().query().toString()), schema);
        }

        /** Whether it is about the history of refreshes, which a scratch table does not have. */
        boolean needsHistory() {
            return rule instanceof DataRule.MaxAge
                    || rule instanceof DataRule.MaxDuration
                    || rule instanceof DataRule.MaxSkew;
        }
    }

    private final BuildRunner.Side side;
    private final ScratchSpace space;
    private final PreviewReport report;

    RuleRunner(BuildRunner.Side side, ScratchSpace space, PreviewReport report) {
        this.side = side;
        this.space = space;
        this.report = report;
    }

    static List<DeclaredRule> rulesOf(Definition definition) {
        return Stream.concat(
                        definition.nodes().flatMap(node -> rules(Optional.of(node), node.gate())),
                        rules(Optional.empty(), definition.checks()))
                .toList();
    }

    private static Stream<DeclaredRule> rules(Optional<Node> gate, List<TableCheck> checks) {
        return checks.stream()
                .flatMap(check -> check.rules().stream().map(rule -> new DeclaredRule(gate, check, rule)));
    }

    /** Returns the rules that the base does not have. The account stores the gates, but not the checks. */
    static List<DeclaredRule> newRules(Definition files, PreviewOptions.Base base, PipelineVersion baseVersion) {
        if (base instanceof PreviewOptions.EarlierFiles earlier) {
            List<DeclaredRule> known =
                    earlier.definition().map(RuleRunner::rulesOf).orElse(List.of());
            return rulesOf(files).stream()
                    .filter(rule -> known.stream()
                            .noneMatch(old -> old.rule().equals(rule.rule())
                                    && old.check().table().equals(rule.check().table())))
                    .toList();
        }
        return files.nodes()
                .filter(node ->
                        baseVersion
                                .declared(baseVersion.ownName(
                                        PipelineVersion.referenceTo(node.task().id())))
                                .stream()
                                .noneMatch(old -> Objects.equals(
                                        old.properties().get(TaskKind.BODY),
                                        node.task().properties().get(TaskKind.BODY))))
                .flatMap(node -> rules(Optional.of(node), node.gate()))
                .toList();
    }

    /** Measures each rule that is new, or that reads one of these tables. */
    List<PreviewResult.RuleResult> run(Definition files, List<DeclaredRule> newRules, Set<ObjectReference> reached) {
        return ParallelRequests.map(rulesOf(files), rule -> {
                    Optional<TransitiveLineage> lineage = Optional.of(rule)
                            .filter(measurable -> !measurable.needsHistory())
                            .map(measurable -> TransitiveLineage.of(
                                    measurable.sql(),
                                    rule.check().table().schema(),
                                    side.graph().resolver()));
                    List<ObjectReference> tables = Stream.concat(
                                    Stream.of(rule.check().table()),
                                    lineage.stream().flatMap(used -> used.reads().stream()))
                            .map(ObjectReference::table)
                            .toList();
                    return newRules.contains(rule) || tables.stream().anyMatch(reached::contains)
                            ? List.of(measure(rule, lineage, tables))
                            : List.<PreviewResult.RuleResult>of();
                })
                .stream()
                .flatMap(List::stream)
                .toList();
    }

    private PreviewResult.RuleResult measure(
            DeclaredRule rule, Optional<TransitiveLineage> lineage, List<ObjectReference> tables) {
        if (lineage.isEmpty()) {
            return result(rule, PreviewResult.RuleStatus.UNCHECKED, "a preview has no history of refreshes");
        }
        Optional<String> skipReason = lineage.get()
                .skipReason()
                .or(() -> tables.stream()
                        .filter(side.unavailable()::containsKey)
                        .map(table -> report.label(table) + " was not built")
                        .findFirst());
        skipReason = skipReason.or(() -> rule.gate().flatMap(gate -> laterWrite(gate, tables)));
        if (skipReason.isPresent()) {
            return result(rule, PreviewResult.RuleStatus.UNCHECKED, skipReason.get());
        }
        report.progress("Checking %s: %s"
                .formatted(rule.check().name(), rule.measurement().label()));
        try {
            side.builder().prepare(lineage.get());
            RuleMeasurement.Evaluation measured = rule.measurement()
                    .evaluate(space.execute(side.builder().redirect(rule.sql()))
                            .rows()
                            .get(0));
            return result(
                    rule,
                    measured.ok() ? PreviewResult.RuleStatus.PASSED : PreviewResult.RuleStatus.FAILED,
                    measured.observed());
        } catch (CopyFailedException failure) {
            return result(rule, PreviewResult.RuleStatus.UNCHECKED, failure.reason());
        } catch (SqlErrorException error) {
            return result(
                    rule,
                    PreviewResult.RuleStatus.FAILED,
                    "not measured: " + ErrorRedaction.withoutValues(error).reason());
        }
    }

    /** Rules are measured at the end, when a staging table may have been emptied again. */
    private Optional<String> laterWrite(Node gate, List<ObjectReference> tables) {
        Set<ObjectReference> later = stepsAfter(gate);
        return tables.stream()
                .filter(table -> side.graph().writers(table).stream()
                        .anyMatch(writer -> writer.isTask() && later.contains(writer.key())))
                .map(table -> report.label(table) + " is written again after the gate")
                .findFirst();
    }

    private Set<ObjectReference> stepsAfter(Node gate) {
        return side.graph().after(PipelineVersion.referenceTo(gate.task().id()));
    }

    private PreviewResult.RuleResult result(DeclaredRule rule, PreviewResult.RuleStatus status, String observed) {
        rule.gate()
                .filter(gate -> status == PreviewResult.RuleStatus.FAILED
                        && !stepsAfter(gate).isEmpty())
                .ifPresent(gate ->
                        report.note("the gate %s fails, so a real run would skip the nodes after it; a preview does not"
                                .formatted(gate.name())));
        return new PreviewResult.RuleResult(
                rule.check().name(),
                rule.gate().map(Node::name).orElse(""),
                rule.rule().key(),
                rule.measurement().label(),
                status,
                Messages.joinLines(space.withOriginalNames(observed)));
    }
}
