package dev.dagctl.operate;

import dev.dagctl.account.Refused;
import dev.dagctl.account.Transport;
import dev.dagctl.kinds.Measure;
import dev.dagctl.model.Check;
import dev.dagctl.model.Refresh;
import dev.dagctl.model.Row;
import dev.dagctl.model.Rule;
import dev.dagctl.model.Times;
import dev.dagctl.model.Words;
import dev.dagctl.sql.QualifiedName;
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

/** Measures the rules under {@code checks} just as a gate would, and adds the cause to each that fails. */
record DeclaredRules(Transport transport, Tables tables, Causes causes, Instant now) {
    Verdict judge(Check check, Rule rule) {
        Measure measure = Measure.of(check.table(), rule);
        BiFunction<String, String, Verdict> verdict = (observed, cause) ->
                new Verdict(check.name(), check.table(), rule.key(), rule.subject(), measure.label(), observed, cause);
        Measure.Verdict measured;
        try {
            measured = measure.verdict(known(check.table(), rule)
                    .map(DeclaredRules::row)
                    .orElseGet(() -> transport.execute(measure.query()).rows().get(0)));
        } catch (Refused refused) {
            // A table that cannot be read is not fit to read, and the other rules still deserve an answer.
            return verdict.apply(
                    "not measured",
                    "%s could not be measured: %s%s"
                            .formatted(
                                    check.name(),
                                    Words.oneLine(refused.reason()),
                                    causes.obstacle(check.table())
                                            .map(obstacle -> "; " + obstacle)
                                            .orElse("")));
        }
        return verdict.apply(
                measured.observed(), measured.ok() ? "" : check.name() + " " + trace(check.table(), rule, measured));
    }

    /** What is known without asking again, and better than the refresh history alone could tell. */
    private Optional<Duration> known(QualifiedName table, Rule rule) {
        if (rule instanceof Rule.MaxAge) {
            return tables.latest(table).map(refresh -> Times.between(refresh.ended(), now));
        }
        if (rule instanceof Rule.MaxSkew skew && tables.isDue(table)) {
            // In the middle of a run some inputs are always ahead, so what counts is what the table was made from.
            return tables.latest(table)
                    .flatMap(own -> skew.inputs().stream()
                            .flatMap(input -> tables.asOf(input, own.asOf()).stream())
                            .map(Refresh::ended)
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
                List.of(Measure.COLUMN),
                Collections.<@Nullable Object>singletonList(BigDecimal.valueOf(observed.toMillis(), 3)));
    }

    private String trace(QualifiedName table, Rule rule, Measure.Verdict measured) {
        String observed = measured.observed();
        boolean nothing = measured.value().isEmpty();
        if (rule instanceof Rule.MaxSkew skew) {
            QualifiedName oldest = Collections.min(
                    skew.inputs(),
                    Comparator.comparing(
                            input -> tables.latest(input).map(Refresh::ended).orElse(Instant.MIN)));
            return (nothing ? "has " + observed : "has inputs that are %s apart".formatted(observed))
                    + ": %s is the oldest: %s".formatted(tables.label(oldest), causes.ofStaleness(oldest));
        }
        if (rule instanceof Rule.MaxAge || (rule instanceof Rule.MaxDuration && nothing)) {
            return (nothing ? "has " + observed : "is %s old".formatted(observed)) + ": " + causes.ofStaleness(table);
        }
        if (rule instanceof Rule.MaxDuration) {
            return "took %s to refresh%s"
                    .formatted(
                            observed,
                            tables.latest(table)
                                    .map(Refresh::change)
                                    .filter(change -> !change.isEmpty())
                                    .map(change -> ": " + change)
                                    .orElse(""));
        }
        return problem(rule, observed, nothing) + ": " + causes.ofContents(table);
    }

    private String problem(Rule rule, String observed, boolean nothing) {
        if (rule instanceof Rule.Newest newest) {
            return nothing
                    ? "has no value in " + newest.column()
                    : "has no %s newer than %s".formatted(newest.column(), observed);
        }
        if (rule instanceof Rule.Coverage coverage) {
            return "has %s of the values of %s in %s"
                    .formatted(observed, coverage.sourceColumn(), tables.label(coverage.source()));
        }
        return rule instanceof Rule.NoRows
                ? "has %s that must not be there".formatted(observed)
                : "has only " + observed;
    }
}
