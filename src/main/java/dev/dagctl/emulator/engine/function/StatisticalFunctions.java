package dev.dagctl.emulator.engine.function;

import static dev.dagctl.emulator.engine.function.BuiltinFunctions.Category.AGGREGATE;
import static dev.dagctl.emulator.engine.types.TypedSql.COUNT;
import static dev.dagctl.emulator.result.ColumnType.BOOLEAN;
import static dev.dagctl.emulator.result.ColumnType.INTEGER;
import static dev.dagctl.emulator.result.ColumnType.REAL;

import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.result.ColumnType;
import java.util.List;

/** Aggregates for spread, shape and linear regression, and those that combine bits and truth values. */
final class StatisticalFunctions {
    private static final int MAX_ADDED_SCALE = 12;

    private StatisticalFunctions() {}

    static void addTo(BuiltinFunctions registry) {
        registry.add(
                AGGREGATE,
                "VARIANCE VARIANCE_SAMP VAR_SAMP VARIANCE_POP VAR_POP STDDEV STDDEV_SAMP STDDEV_POP",
                1,
                1,
                StatisticalFunctions::spread);
        registry.add(
                AGGREGATE,
                "COVAR_POP COVAR_SAMP CORR REGR_AVGX REGR_AVGY REGR_INTERCEPT REGR_R2 REGR_SLOPE REGR_SXX REGR_SXY REGR_SYY",
                2,
                2,
                call -> TypedSql.of(REAL, "nullif(#0, 'nan')", ofPairs(call, REAL)));
        registry.add(AGGREGATE, "REGR_COUNT", 2, 2, call -> ofPairs(call, COUNT));
        registry.add("REGR_VALX", REAL, "CASE WHEN #0 IS NOT NULL THEN #1 END", REAL, REAL);
        registry.add("REGR_VALY", REAL, "CASE WHEN #1 IS NOT NULL THEN #0 END", REAL, REAL);
        addUnary(registry, "SKEW", "skewness", REAL);
        addUnary(registry, "KURTOSIS", "kurtosis", REAL);
        for (String operator : List.of("AND", "OR", "XOR")) {
            addUnary(
                    registry,
                    "BIT%s_AGG BIT%1$sAGG BIT_%1$s_AGG BIT_%1$sAGG".formatted(operator),
                    "bit_" + operator,
                    INTEGER);
        }
        addUnary(registry, "BOOLAND_AGG", "bool_and", BOOLEAN);
        addUnary(registry, "BOOLOR_AGG", "bool_or", BOOLEAN);
        // Documented: this is true if exactly one value is, not if an odd number are.
        registry.add(
                AGGREGATE,
                "BOOLXOR_AGG",
                1,
                1,
                call -> TypedSql.of(
                        BOOLEAN,
                        "#0 = 1",
                        AggregateFunctions.aggregate(
                                call,
                                COUNT,
                                "sum",
                                TypedSql.of(COUNT, "CAST(#0 AS BIGINT)", call.argument(0, BOOLEAN)))));
    }

    private static void addUnary(BuiltinFunctions registry, String names, String function, ColumnType type) {
        registry.add(
                AGGREGATE,
                names,
                1,
                1,
                call -> AggregateFunctions.aggregate(call, type, function, call.argument(0, type)));
    }

    private static TypedSql ofPairs(FunctionCall call, ColumnType type) {
        return AggregateFunctions.aggregate(call, type, call.name(), call.argument(0, REAL), call.argument(1, REAL));
    }

    /**
     * Recorded by others: the variance of a NUMBER has the scale of its square divided by a count, and the standard
     * deviation is the root of that rounded value.
     */
    private static TypedSql spread(FunctionCall call) {
        TypedSql number = call.number(0);
        TypedSql variance = AggregateFunctions.aggregate(
                call, REAL, call.name().endsWith("POP") ? "var_pop" : "var_samp", call.argument(0, REAL));
        boolean deviation = call.name().startsWith("STDDEV");
        if (number.kind() == ColumnType.Kind.REAL) {
            return deviation ? TypedSql.of(REAL, "sqrt(#0)", variance) : variance;
        }
        int own = number.type().scale();
        int scale = Math.max(own, Math.min(2 * own + 6, MAX_ADDED_SCALE));
        return deviation
                ? TypedSql.of(REAL, "sqrt(round(#0, " + scale + "))", variance)
                : call.converter().cast(variance, ColumnType.number(ColumnType.MAX_PRECISION, scale));
    }
}
