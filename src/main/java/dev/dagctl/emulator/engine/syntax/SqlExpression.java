package dev.dagctl.emulator.engine.syntax;

import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.parsing.SqlToken;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlValue;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The syntax tree of an expression. Alternative syntax for a function, such as EXTRACT, is parsed as a {@link Call}.
 */
public sealed interface SqlExpression {
    record Literal(SqlValue value) implements SqlExpression {}

    /** A column name, possibly qualified. For a positional column the last part is {@code $1}, {@code $2} and so on. */
    record Name(List<String> parts, SqlToken at) implements SqlExpression {}

    /** A bind variable ({@code :name}, or {@code ?} named by its number) or a session variable ({@code $name}). */
    record Variable(String name, boolean ofSession, SqlToken at) implements SqlExpression {}

    /** {@code IDENTIFIER(name)} used as a column. */
    record IdentifierCall(SqlExpression name, SqlToken at) implements SqlExpression {}

    record Operation(String operator, List<SqlExpression> operands) implements SqlExpression {}

    record Call(QualifiedName name, List<SqlExpression> arguments, Modifiers modifiers, SqlToken at)
            implements SqlExpression {}

    /** A cast. If it is to a plain TIMESTAMP, then TIMESTAMP_TYPE_MAPPING decides which of the three types is meant. */
    record Cast(SqlExpression operand, ColumnType type, boolean orNull, boolean plainTimestamp)
            implements SqlExpression {
        public Cast(SqlExpression operand, ColumnType type, boolean orNull) {
            this(operand, type, orNull, false);
        }
    }

    record Case(
            @Nullable SqlExpression operand,
            List<SqlExpression> tests,
            List<SqlExpression> results,
            SqlExpression otherwise)
            implements SqlExpression {}

    /** An interval literal, such as {@code INTERVAL '1 day, 2 hours'}. With its unit after the quotes, it is a value of an interval type. */
    record Interval(String text, boolean typed) implements SqlExpression {}

    /** The key of ORDER BY ALL. */
    record AllColumns() implements SqlExpression {}

    /** The last argument of FILTER, TRANSFORM and REDUCE. */
    record Lambda(List<LambdaParameter> parameters, SqlExpression body) implements SqlExpression {}

    record LambdaParameter(String name, @Nullable ColumnType type) {}

    record Tuple(List<SqlExpression> items) implements SqlExpression {}

    record Subquery(SqlQuery query) implements SqlExpression {}

    record Exists(SqlQuery query) implements SqlExpression {}

    /** A comparison with ANY or ALL rows of a query; IN is {@code = ANY}. */
    record Quantified(SqlExpression left, String comparison, boolean all, SqlQuery query) implements SqlExpression {}

    /** A wildcard. Its pattern is that of ILIKE, or {@code %}. */
    record Star(
            List<String> qualifier,
            String pattern,
            List<String> excluded,
            Map<String, SqlExpression> replaced,
            Map<String, String> renamed,
            SqlToken at)
            implements SqlExpression {}

    /** The clauses that only aggregate and window functions accept. */
    record Modifiers(
            boolean distinct,
            boolean ignoreNulls,
            List<Ordering> withinGroup,
            @Nullable Window window) {
        public static final Modifiers NONE = new Modifiers(false, false, List.of(), null);
    }

    /** An OVER clause. The frame consists only of keywords and numbers, and is empty if none was given. */
    record Window(List<SqlExpression> partition, List<Ordering> order, String frame) {}

    record Ordering(SqlExpression key, boolean descending, boolean nullsFirst) {}
}
