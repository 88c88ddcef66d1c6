package dev.dagctl.checks;

import dev.dagctl.common.Durations;
import dev.dagctl.common.Messages;
import dev.dagctl.model.pipeline.DataRule;
import dev.dagctl.model.result.Row;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.lineage.SqlRewriter;
import dev.dagctl.sql.name.QualifiedName;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The query that measures a data-quality rule, and the bound that the result must meet. Gates and {@code dagctl check}
 * both use it, so they cannot disagree.
 *
 * @param query returns one row with the number {@link #COLUMN}, in any session; NULL if there is nothing to measure
 * @param bound the limit, in {@code unit}; the observed value may equal it
 * @param isMinimum whether the bound is a minimum rather than a maximum
 * @param nullDescription describes a NULL result, which always violates the rule
 */
public record RuleMeasurement(
        DataRule rule, Sql query, Unit unit, BigDecimal bound, boolean isMinimum, String nullDescription) {
    public static final String COLUMN = "observed";

    /** How far back Snowflake's refresh history reaches. */
    public static final Duration HISTORY = Duration.ofDays(7);

    /** Querying further back than the history reaches is an error, so the query stays this far inside it. */
    private static final Duration HISTORY_MARGIN = Duration.ofMinutes(5);

    private static final String NO_REFRESH = "no successful refresh in the last 7 days";

    public enum Unit {
        SECONDS,
        ROWS,
        PERCENT
    }

    /**
     * The result of a measurement.
     *
     * @param value in the measurement's unit
     * @param observed the value for people to read: {@code 14h}, {@code 12 rows}, {@code 97.5%}
     */
    public record Evaluation(boolean ok, Optional<BigDecimal> value, String observed) {}

    public static RuleMeasurement of(QualifiedName table, DataRule rule) {
        Sql name = Sql.name(table);
        if (rule instanceof DataRule.MaxAge age) {
            return time(
                    rule,
                    Sql.of(
                            "SELECT %s AS observed\nFROM %s",
                            seconds("MAX(refresh_end_time)", "CURRENT_TIMESTAMP()"), refreshes(table)),
                    age.limit(),
                    NO_REFRESH);
        }
        if (rule instanceof DataRule.MaxDuration duration) {
            Sql last = Sql.of(
                    "SELECT refresh_start_time, refresh_end_time\nFROM %s\nORDER BY refresh_end_time DESC LIMIT 1",
                    refreshes(table));
            return time(
                    rule,
                    Sql.of(
                            "SELECT %s AS observed FROM (\n%s)",
                            seconds("MAX(refresh_start_time)", "MAX(refresh_end_time)"), last),
                    duration.limit(),
                    NO_REFRESH);
        }
        if (rule instanceof DataRule.MaxSkew skew) {
            return time(rule, skew(skew.inputs()), skew.limit(), "an input with " + NO_REFRESH);
        }
        if (rule instanceof DataRule.Newest newest) {
            Sql query = Sql.of(
                    "SELECT DATEDIFF('second', MAX(%s)::TIMESTAMP_LTZ, CURRENT_TIMESTAMP()) AS observed FROM %s",
                    Sql.name(newest.column()), name);
            return time(rule, query, newest.limit(), "no value");
        }
        if (rule instanceof DataRule.MinRows least) {
            return new RuleMeasurement(
                    rule,
                    Sql.of("SELECT COUNT(*) AS observed FROM %s", name),
                    Unit.ROWS,
                    BigDecimal.valueOf(least.rows()),
                    true,
                    "no count");
        }
        if (rule instanceof DataRule.Coverage coverage) {
            return new RuleMeasurement(
                    rule, coverage(name, coverage), Unit.PERCENT, coverage.percent(), true, "no share");
        }
        if (rule instanceof DataRule.Unique unique) {
            return badRows(rule, duplicates(name, unique));
        }
        if (rule instanceof DataRule.NotNull notNull) {
            return badRows(
                    rule,
                    Sql.of("SELECT COUNT(*) AS observed FROM %s WHERE %s IS NULL", name, Sql.name(notNull.column())));
        }
        if (rule instanceof DataRule.AcceptedValues accepted) {
            // Text converts to a column of any type, whereas a number would make Snowflake convert a text column.
            Sql values =
                    Sql.join(", ", accepted.values().stream().map(Sql::literal).toList());
            return badRows(
                    rule,
                    Sql.of(
                            "SELECT COUNT(*) AS observed FROM %s WHERE %s NOT IN (%s)",
                            name, Sql.name(accepted.column()), values));
        }
        DataRule.NoRows noRows = (DataRule.NoRows) rule;
        // The session has no current schema, so table names are qualified. Columns can still be prefixed with a table's
        // bare name.
        UserSql qualified = new SqlRewriter(noRows.query(), noRows.schema())
                .replaceReads(read -> Sql.name(read.name()))
                .sql();
        return badRows(rule, Sql.of("SELECT COUNT(*) AS observed FROM (\n%s\n)", Sql.fromUser(qualified)));
    }

    /** Counts every row that shares its key with another. */
    private static Sql duplicates(Sql table, DataRule.Unique rule) {
        List<Sql> columns = rule.columns().stream().map(Sql::name).toList();
        return Sql.of(
                """
                SELECT COALESCE(SUM(dagctl_copies), 0) AS observed FROM (
                SELECT COUNT(*) AS dagctl_copies FROM %s WHERE %s GROUP BY %s HAVING COUNT(*) > 1)\
                """,
                table,
                Sql.join(
                        " AND ",
                        columns.stream()
                                .map(column -> Sql.of("%s IS NOT NULL", column))
                                .toList()),
                Sql.join(", ", columns));
    }

    private static RuleMeasurement badRows(DataRule rule, Sql query) {
        return new RuleMeasurement(rule, query, Unit.ROWS, BigDecimal.ZERO, false, "no count");
    }

    private static RuleMeasurement time(DataRule rule, Sql query, Duration limit, String whenNothing) {
        return new RuleMeasurement(
                rule, query, Unit.SECONDS, BigDecimal.valueOf(limit.toMillis(), 3), false, whenNothing);
    }

    private static Sql seconds(String from, String to) {
        return Sql.of("DATEDIFF('millisecond', %s, %s) / 1000", Sql.of(from), Sql.of(to));
    }

    /**
     * The table's successful refreshes. The function matches names case-insensitively, so the exact name is filtered
     * again.
     */
    private static Sql refreshes(QualifiedName table) {
        return Sql.of(
                """
                TABLE(%s.INFORMATION_SCHEMA.DYNAMIC_TABLE_REFRESH_HISTORY(
                  NAME => %s, RESULT_LIMIT => 10000,
                  DATA_TIMESTAMP_START => DATEADD('minute', -%s, CURRENT_TIMESTAMP())))
                WHERE state = 'SUCCEEDED' AND schema_name = %s AND name = %s\
                """,
                Sql.name(table.schema().database()),
                Sql.literal(Sql.name(table).toString()),
                Sql.number(HISTORY.minus(HISTORY_MARGIN).toMinutes()),
                Sql.literal(table.schema().schema().name()),
                Sql.literal(table.name().name()));
    }

    private static Sql skew(Set<QualifiedName> inputs) {
        if (inputs.isEmpty()) {
            return Sql.of("SELECT 0 AS observed");
        }
        List<Sql> lastRefreshes = inputs.stream()
                .map(input -> Sql.of("SELECT MAX(refresh_end_time) AS ended\nFROM %s", refreshes(input)))
                .toList();
        return Sql.of(
                "SELECT CASE WHEN COUNT(ended) = COUNT(*) THEN %s END AS observed FROM (\n%s)",
                seconds("MIN(ended)", "MAX(ended)"), Sql.join("\nUNION ALL\n", lastRefreshes));
    }

    /** Uses floating point, because a NUMBER would round one missing value in a billion up to 100%. */
    private static Sql coverage(Sql table, DataRule.Coverage rule) {
        return Sql.of("""
                SELECT COALESCE(100 * COUNT(present.item)::DOUBLE / NULLIF(COUNT(*), 0), 100) AS observed
                FROM (SELECT DISTINCT %1$s AS item FROM %2$s WHERE %1$s IS NOT NULL) AS wanted
                LEFT JOIN (SELECT DISTINCT %3$s AS item FROM %4$s) AS present ON present.item = wanted.item\
                """, Sql.name(rule.sourceColumn()), Sql.name(rule.source()), Sql.name(rule.column()), table);
    }

    /** The rule and its bound: {@code max_age 7h}, {@code coverage POST_ID 99%}, {@code no_rows negative.sql}. */
    public String label() {
        String limit =
                unit == Unit.ROWS && !isMinimum ? "" : unit == Unit.ROWS ? bound.toPlainString() : describe(bound);
        return Stream.of(rule.key(), rule.subject(), limit)
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining(" "));
    }

    /** Compares the row that the query returned with the bound. */
    public Evaluation evaluate(Row row) {
        if (row.text(COLUMN).isEmpty()) {
            return new Evaluation(false, Optional.empty(), nullDescription);
        }
        BigDecimal value = new BigDecimal(row.text(COLUMN));
        return new Evaluation(
                isMinimum ? value.compareTo(bound) >= 0 : value.compareTo(bound) <= 0,
                Optional.of(value),
                describe(value));
    }

    /** The same comparison as a SQL condition, which is true if a non-NULL value violates the rule. */
    Sql violationCondition() {
        return Sql.of(
                isMinimum ? "observed < %s" : "observed > %s",
                Sql.fromUser(new UserSql(bound.stripTrailingZeros().toPlainString())));
    }

    private String describe(BigDecimal value) {
        return switch (unit) {
            case SECONDS ->
                Durations.format(
                        Duration.ofMillis(Math.max(0, value.movePointRight(3).longValue())));
            case ROWS -> Messages.count(value.longValue(), "row");
            case PERCENT ->
                value.setScale(4, RoundingMode.FLOOR).stripTrailingZeros().toPlainString() + "%";
        };
    }
}
