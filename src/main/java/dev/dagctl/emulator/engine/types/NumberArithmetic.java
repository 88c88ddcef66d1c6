package dev.dagctl.emulator.engine.types;

import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlValue;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;

/** Translates arithmetic on numbers, giving each result the precision and scale that Snowflake documents. */
public final class NumberArithmetic {
    /** Multiplication and division increase the scale only up to this limit. */
    private static final int GROWTH_LIMIT = 12;

    private static final int DIVISION_DECIMALS = 6;

    private NumberArithmetic() {}

    public static ColumnType number(int wholeDigits, int scale) {
        return ColumnType.number(Math.min(ColumnType.MAX_PRECISION, Math.max(1, wholeDigits + scale)), scale);
    }

    public static int wholeDigits(ColumnType type) {
        return type.precision() - type.scale();
    }

    /** Documented: only text that is not constant is limited to five decimals when it is combined with a number. */
    static List<TypedSql> spelledNumbers(List<TypedSql> values) {
        return values.stream().anyMatch(value -> value.kind() == ColumnType.Kind.FIXED)
                ? values.stream().map(NumberArithmetic::spelledNumber).toList()
                : values;
    }

    /** Returns the number that a text literal spells, in the narrowest type; and anything else unchanged. */
    static TypedSql spelledNumber(TypedSql value) {
        SqlValue literal = value.literal();
        if (value.kind() != ColumnType.Kind.TEXT
                || literal == null
                || !(literal.content() instanceof String text)
                || !text.matches("[-+]?\\d{1,20}(\\.\\d{1,18})?")) {
            return value;
        }
        BigDecimal number = new BigDecimal(text).stripTrailingZeros();
        int scale = Math.max(0, number.scale());
        return TypedSql.of(new SqlValue(
                number(Math.max(1, number.precision() - number.scale()), scale), number.setScale(scale)));
    }

    /** Applies one of the operators {@code + - * / %}. */
    public static TypedSql apply(String operator, TypedSql left, TypedSql right) {
        if (left.kind() == ColumnType.Kind.REAL || right.kind() == ColumnType.Kind.REAL) {
            boolean divides = operator.equals("/") || operator.equals("%");
            String divisor =
                    "CASE WHEN #1 = 0 THEN " + ValueError.DIVISION_BY_ZERO.raise(ColumnType.REAL) + " ELSE #1 END";
            String template = "CASE WHEN #0 IS NOT NULL THEN #0 " + operator + " " + divisor + " END";
            return TypedSql.of(
                    ColumnType.REAL,
                    divides ? template : "#0 " + operator + " #1",
                    castTo(left, ColumnType.REAL),
                    castTo(right, ColumnType.REAL));
        }
        if (operator.equals("/")) {
            return divide(left, right);
        }
        ColumnType one = left.type();
        ColumnType other = right.type();
        int scale = Math.max(one.scale(), other.scale());
        ColumnType type = operator.equals("*")
                ? number(
                        wholeDigits(one) + wholeDigits(other),
                        Math.min(one.scale() + other.scale(), Math.max(scale, GROWTH_LIMIT)))
                : number(Math.max(wholeDigits(one), wholeDigits(other)) + (operator.equals("%") ? 0 : 1), scale);
        TypedSql result = TypedSql.of(type, "#0 " + operator + " #1", widened(left, type), widened(right, type));
        return scale == 0 ? result : TypedSql.of(type, "CAST(#0 AS " + DuckTypeMapping.duckType(type) + ")", result);
    }

    /**
     * DuckDB divides in floating point. To stay exact, this divides integers with one extra decimal and then rounds.
     */
    private static TypedSql divide(TypedSql left, TypedSql right) {
        int leftScale = left.type().scale();
        int scale = Math.max(leftScale, Math.min(leftScale + DIVISION_DECIMALS, GROWTH_LIMIT));
        ColumnType type = number(wholeDigits(left.type()) + right.type().scale(), scale);
        String shift =
                BigInteger.TEN.pow(scale + 1 - leftScale + right.type().scale()).toString();
        String unit = BigDecimal.ONE.movePointLeft(scale + 1).toPlainString();
        return TypedSql.of(
                type,
                "CAST(CAST(#0 * " + shift + " // #1 AS DECIMAL(38,0)) * " + unit + " AS "
                        + DuckTypeMapping.duckType(type) + ")",
                unscaled(left),
                unscaled(right));
    }

    private static TypedSql unscaled(TypedSql number) {
        int scale = number.type().scale();
        return scale == 0
                ? castTo(number, ColumnType.INTEGER)
                : TypedSql.of(
                        ColumnType.INTEGER,
                        "CAST(CAST(#0 AS DECIMAL(38," + scale + ")) * " + BigInteger.TEN.pow(scale) + " AS HUGEINT)",
                        number);
    }

    /** DuckDB computes at the precision of the operands, so they are first widened to fit the result. */
    private static TypedSql widened(TypedSql operand, ColumnType result) {
        return result.scale() == 0
                ? castTo(operand, result)
                : TypedSql.of(
                        operand.type(),
                        "CAST(#0 AS DECIMAL(38," + operand.type().scale() + "))",
                        operand);
    }

    private static TypedSql castTo(TypedSql operand, ColumnType type) {
        return TypedSql.of(type, "CAST(#0 AS " + DuckTypeMapping.duckType(type) + ")", operand);
    }
}
