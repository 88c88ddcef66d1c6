package dev.dagctl.compare;

import dev.dagctl.sql.Sql;
import java.math.BigDecimal;
import java.math.MathContext;

/**
 * The rule for comparing floats, in Java and in SQL. They are equal if they differ by less than one part in 10^12, which
 * a sum in another order can cause. The comparison is strict and uses the smaller value, so that NaN and the infinities
 * equal only themselves.
 */
final class FloatTolerance {
    private static final int DIGITS = 12;
    private static final double RELATIVE = Double.parseDouble("1e-" + DIGITS);
    private static final MathContext ROUNDING = new MathContext(DIGITS + 2);

    private FloatTolerance() {}

    static boolean areEqual(double one, double other) {
        return Double.compare(one, other) == 0
                || one - other == 0
                || Math.abs(one - other) < RELATIVE * Math.min(Math.abs(one), Math.abs(other));
    }

    /** Returns the condition that two values are not equal. NULL equals only NULL. */
    static Sql differ(Sql one, Sql other) {
        return Sql.of(
                "(%1$s IS DISTINCT FROM %2$s AND NOT COALESCE("
                        + "ABS(%1$s - %2$s) < 1e-%3$s::FLOAT * LEAST(ABS(%1$s), ABS(%2$s)), FALSE))",
                one, other, Sql.number(DIGITS));
    }

    /** Rounds a finite value. Values that round alike are equal, but equal values may round differently. */
    static BigDecimal rounded(double value) {
        return new BigDecimal(value).round(ROUNDING).stripTrailingZeros();
    }
}
