package dev.dagctl.emulator.engine.function;

import static dev.dagctl.emulator.engine.types.TypedSql.COUNT;
import static dev.dagctl.emulator.result.ColumnType.REAL;

import dev.dagctl.emulator.engine.computed.ComputedFunction;
import dev.dagctl.emulator.engine.types.DatePart;
import dev.dagctl.emulator.engine.types.NumberArithmetic;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;

/** ROUND, FLOOR, CEIL and TRUNC. */
final class RoundingFunctions {
    private RoundingFunctions() {}

    static void addTo(BuiltinFunctions registry) {
        registry.add("ROUND", 1, 2, call -> round(call, "round", RoundingMode.HALF_UP));
        registry.add("ROUND", 3, 3, RoundingFunctions::roundInMode);
        registry.add("FLOOR", 1, 2, call -> round(call, "floor", RoundingMode.FLOOR));
        registry.add("CEIL", 1, 2, call -> round(call, "ceil", RoundingMode.CEILING));
        registry.add(
                "TRUNC TRUNCATE",
                1,
                2,
                call -> (call.argument(0).hasDate() || call.argument(0).kind() == ColumnType.Kind.TIME)
                                && call.argumentCount() == 2
                        ? DatePart.named(call.constantText(1)).truncate(call.argument(0), call.converter())
                        : round(call, "trunc", RoundingMode.DOWN));
    }

    private static TypedSql roundInMode(FunctionCall call) {
        if (call.number(0).kind() != ColumnType.Kind.FIXED) {
            throw call.invalidArgumentTypes();
        }
        return switch (call.constantText(2).toUpperCase(Locale.ROOT)) {
            case "HALF_AWAY_FROM_ZERO" -> round(call, "round", RoundingMode.HALF_UP);
            case "HALF_TO_EVEN" -> roundInJava(call, RoundingMode.HALF_EVEN);
            default ->
                throw SqlError.compilation(
                        1008, "22023", "invalid value [" + call.constantText(2) + "] for parameter 'rounding mode'");
        };
    }

    private static TypedSql round(FunctionCall call, String function, RoundingMode mode) {
        TypedSql number = call.number(0);
        boolean fixed = number.kind() == ColumnType.Kind.FIXED;
        if (!hasConstantDecimals(call)) {
            return fixed
                    ? roundInJava(call, mode)
                    : TypedSql.of(REAL, function + "(#0 * pow(10, #1)) / pow(10, #1)", number, call.argument(1, COUNT));
        }
        int decimals = constantDecimals(call);
        if (fixed && decimals >= number.type().scale()) {
            return number;
        }
        ColumnType type = fixed ? resultType(call) : REAL;
        if (function.equals("round")) {
            return NumberFunctions.castTo(type, "round(#0, " + decimals + ")", number);
        }
        String operand = fixed ? "CAST(#0 AS DECIMAL(38," + number.type().scale() + "))" : "#0";
        String up = BigDecimal.ONE.scaleByPowerOfTen(decimals).toPlainString();
        String down = BigDecimal.ONE.scaleByPowerOfTen(-decimals).toPlainString();
        return NumberFunctions.castTo(
                type, function + "(" + operand + " * " + up + ")" + (fixed ? " * " + down : " / " + up), number);
    }

    /** DuckDB rounds a decimal exactly only to a constant number of places, and only away from zero. */
    private static TypedSql roundInJava(FunctionCall call, RoundingMode mode) {
        return NumberFunctions.castTo(
                resultType(call),
                ComputedFunction.ROUND.call(
                        "CAST(#0 AS VARCHAR)",
                        "CAST(CASE WHEN abs(#1) > 38 THEN 38 * sign(#1) ELSE #1 END AS VARCHAR)",
                        "'" + mode + "'"),
                call.number(0),
                call.argument(1, COUNT));
    }

    /** The scale can shrink only if the number of decimals is constant. */
    private static ColumnType resultType(FunctionCall call) {
        ColumnType type = call.number(0).type();
        int scale =
                hasConstantDecimals(call) ? Math.min(type.scale(), Math.max(0, constantDecimals(call))) : type.scale();
        return NumberArithmetic.number(NumberArithmetic.wholeDigits(type) + 1, scale);
    }

    private static boolean hasConstantDecimals(FunctionCall call) {
        return call.argumentCount() == 1
                || (call.argument(1).literal() != null && call.argument(1).kind() == ColumnType.Kind.FIXED);
    }

    private static int constantDecimals(FunctionCall call) {
        int decimals = call.constantInteger(1, 0);
        if (Math.abs((long) decimals) > ColumnType.MAX_PRECISION) {
            throw SqlError.unsupported("rounding to " + decimals + " decimals");
        }
        return decimals;
    }
}
