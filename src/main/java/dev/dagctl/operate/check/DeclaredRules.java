package dev.dagctl.operate.check;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.checks.RuleMeasurement;
import dev.dagctl.common.Messages;
import dev.dagctl.common.TimeFormats;
import dev.dagctl.model.pipeline.DataRule;
import dev.dagctl.model.pipeline.TableCheck;
import dev.dagctl.model.result.Row;
import dev.dagctl.model.run.TableRefresh;
import dev.dagctl.sql.name.QualifiedName;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates the rules under {@code checks} in the YAML the same way that a gate does, and adds the cause to each
 * failure.
 */
record DeclaredRules(Transport transport, TableIndex tables, RootCauseTracer causes, Instant now) {
    CheckResult evaluate(TableCheck check, DataRule rule) {
        RuleMeasurement measure = RuleMeasurement.of(check.table(), rule);
        BiFunction<String, String, CheckResult> toResult = (observed, cause) -> new CheckResult(
                check.name(), check.table(), rule.key(), rule.subject(), measure.label(), observed, cause);
        RuleMeasurement.Evaluation measured;
        try {
            measured = measure.evaluate(valueFromIndex(check.table(), rule)
                    .map(DeclaredRules::row)
                    .orElseGet(() -> transport.execute(measure.query()).rows().get(0)));
        } catch (SqlErrorException sqlError) {
            // An unreadable table fails this rule, but must not stop the other rules from being evaluated.
            return toResult.apply(
                    "not measured",
                    "%s could not be measured: %s%s"
                            .formatted(
                                    check.name(),
                                    Messages.oneLine(sqlError.reason()),
                                    causes.blocker(check.table())
                                            .map(blocker -> "; " + blocker)
                                            .orElse("")));
        }
        return toResult.apply(
                measured.observed(),
                measured.ok() ? "" : check.name() + " " + explainFailure(check.table(), rule, measured));
    }

    /**
     * The rule's value if the table index already has it. That saves a query, and is more accurate than the refresh
     * history alone.
     */
    private Optional<Duration> valueFromIndex(QualifiedName table, DataRule rule) {
        if (rule instanceof DataRule.MaxAge) {
            return tables.lastRefresh(table).map(refresh -> TimeFormats.between(refresh.ended(), now));
        }
        if (rule instanceof DataRule.MaxSkew skew && tables.isPendingInActiveRun(table)) {
            // During a run some inputs are always ahead of others, so compare the versions that the table was last
            // built from.
            return tables.lastRefresh(table)
                    .flatMap(own -> skew.inputs().stream()
                            .flatMap(input -> tables.refreshAsOf(input, own.asOf()).stream())
                            .map(TableRefresh::ended)
                            .collect(Collectors.teeing(
                                    Collectors.minBy(Comparator.<Instant>naturalOrder()),
                                    Collectors.maxBy(Comparator.<Instant>naturalOrder()),
                                    (oldest, newest) ->
                                            oldest.map(from -> Duration.between(from, newest.orElseThrow())))));
        }
        return Optional.empty();
    }

    private static Row row(Duration observed) {
        return new Row(
                List.of(RuleMeasurement.COLUMN),
                Collections.<@Nullable Object>singletonList(BigDecimal.valueOf(observed.toMillis(), 3)));
    }

    private String explainFailure(QualifiedName table, DataRule rule, RuleMeasurement.Evaluation measured) {
        String observed = measured.observed();
        boolean noValue = measured.value().isEmpty();
        if (rule instanceof DataRule.MaxSkew skew) {
            QualifiedName oldest = Collections.min(
                    skew.inputs(),
                    Comparator.comparing(input ->
                            tables.lastRefresh(input).map(TableRefresh::ended).orElse(Instant.MIN)));
            return (noValue ? "has " + observed : "has inputs that are %s apart".formatted(observed))
                    + ": %s is the oldest: %s".formatted(tables.label(oldest), causes.explainStaleness(oldest));
        }
        if (rule instanceof DataRule.MaxAge || (rule instanceof DataRule.MaxDuration && noValue)) {
            return (noValue ? "has " + observed : "is %s old".formatted(observed)) + ": "
                    + causes.explainStaleness(table);
        }
        if (rule instanceof DataRule.MaxDuration) {
            return "took %s to refresh%s"
                    .formatted(
                            observed,
                            tables.lastRefresh(table)
                                    .map(TableRefresh::change)
                                    .filter(change -> !change.isEmpty())
                                    .map(change -> ": " + change)
                                    .orElse(""));
        }
        return describeProblem(rule, observed, noValue) + ": " + causes.explainBadRows(table);
    }

    private String describeProblem(DataRule rule, String observed, boolean noValue) {
        if (rule instanceof DataRule.Newest newest) {
            return noValue
                    ? "has no value in " + newest.column()
                    : "has no %s newer than %s".formatted(newest.column(), observed);
        }
        if (rule instanceof DataRule.Coverage coverage) {
            return "has %s of the values of %s in %s"
                    .formatted(observed, coverage.sourceColumn(), tables.label(coverage.source()));
        }
        if (rule instanceof DataRule.Unique) {
            return "has %s that are not unique in %s".formatted(observed, rule.subject());
        }
        if (rule instanceof DataRule.NotNull) {
            return "has %s with no %s".formatted(observed, rule.subject());
        }
        if (rule instanceof DataRule.AcceptedValues) {
            return "has %s whose %s is not an accepted value".formatted(observed, rule.subject());
        }
        return rule instanceof DataRule.NoRows
                ? "has %s that must not be there".formatted(observed)
                : "has only " + observed;
    }
}
