package dev.dagctl.emulator.engine.function;

import static dev.dagctl.emulator.engine.function.BuiltinFunctions.Category.AGGREGATE;
import static dev.dagctl.emulator.engine.function.BuiltinFunctions.Category.WINDOW;
import static dev.dagctl.emulator.engine.types.TypedSql.COUNT;
import static dev.dagctl.emulator.result.ColumnType.BOOLEAN;
import static dev.dagctl.emulator.result.ColumnType.REAL;

import dev.dagctl.emulator.engine.types.DuckTypeMapping;
import dev.dagctl.emulator.engine.types.NumberArithmetic;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.engine.types.VariantConverter;
import dev.dagctl.emulator.engine.variant.VariantOperation;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import java.util.List;
import java.util.stream.Stream;

/** Aggregate functions, which may have an OVER clause, and window functions, which must have one. */
final class AggregateFunctions {
    private static final String WHOLE_PARTITION = "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING";

    private AggregateFunctions() {}

    static void addTo(BuiltinFunctions registry) {
        registry.add(AGGREGATE, "COUNT", 0, BuiltinFunctions.ANY_NUMBER, AggregateFunctions::count);
        registry.add(
                AGGREGATE,
                "COUNT_IF",
                1,
                1,
                call -> TypedSql.of(
                        COUNT,
                        "CAST(#0 AS BIGINT)",
                        aggregate(call, COUNT, "sum", TypedSql.of(COUNT, "if(#0, 1, 0)", call.argument(0, BOOLEAN)))));
        registry.add(
                AGGREGATE,
                "APPROX_COUNT_DISTINCT HLL",
                1,
                1,
                call -> withOverClause(call, COUNT, "count(DISTINCT #0)", call.argument(0)));
        registry.add(AGGREGATE, "SUM", 1, 1, AggregateFunctions::sum);
        registry.add(AGGREGATE, "AVG", 1, 1, AggregateFunctions::average);
        registry.add(
                AGGREGATE,
                "MIN MAX",
                1,
                1,
                call -> call.argument(0).isSemiStructured()
                        ? minOrMaxOfVariants(call)
                        : aggregate(call, call.argument(0).type(), call.name(), call.argument(0)));
        registry.add(AGGREGATE, "MIN_BY MAX_BY", 2, 2, call -> minOrMaxBy(call, call.name(), call.argument(1)));
        registry.add(
                AGGREGATE,
                "ANY_VALUE MODE",
                1,
                1,
                call -> aggregate(call, call.argument(0).type(), call.name(), call.argument(0)));
        registry.add(
                AGGREGATE,
                "MEDIAN",
                1,
                1,
                call -> percentile(call, call.number(0), "quantile_cont", TypedSql.of(REAL, "0.5")));
        registry.add(
                AGGREGATE,
                "APPROX_PERCENTILE",
                2,
                2,
                call -> percentile(call, call.argument(0, REAL), "quantile_cont", call.argument(1, REAL)));
        registry.add(AGGREGATE, "PERCENTILE_CONT PERCENTILE_DISC", 1, 1, AggregateFunctions::percentile);
        registry.add(
                AGGREGATE,
                "LISTAGG",
                1,
                2,
                call -> TypedSql.of(
                        ColumnType.TEXT,
                        "coalesce(#0, '')",
                        aggregate(
                                call,
                                ColumnType.TEXT,
                                "string_agg",
                                call.text(0),
                                TypedSql.text(call.argumentCount() == 1 ? "" : call.constantText(1)))));
        registry.add(
                AGGREGATE,
                "ARRAY_AGG ARRAYAGG",
                1,
                1,
                call -> array(aggregate(call, ColumnType.ARRAY, "list", call.argument(0)), call));
        registry.add(
                AGGREGATE,
                "ARRAY_UNIQUE_AGG",
                1,
                1,
                call -> VariantConverter.call(
                        ColumnType.ARRAY,
                        VariantOperation.ARRAY_DISTINCT,
                        array(withOverClause(call, ColumnType.ARRAY, "list(#0)", call.argument(0)), call)));
        registry.add(
                AGGREGATE,
                "ARRAY_UNION_AGG",
                1,
                1,
                call -> VariantFunctions.operation(
                        call,
                        ColumnType.ARRAY,
                        array(
                                withOverClause(call, ColumnType.ARRAY, "list(#0)", VariantFunctions.container(call, 0)),
                                call)));
        registry.add(
                AGGREGATE,
                "OBJECT_AGG",
                2,
                2,
                call -> CollectionFunctions.object(
                        TypedSql.of(
                                ColumnType.OBJECT,
                                "coalesce(#0, [])",
                                withOverClause(
                                        call,
                                        ColumnType.OBJECT,
                                        "list({key: #0, value: #1})",
                                        call.text(0),
                                        VariantFunctions.variant(call, 1))),
                        false));
        registry.add(AGGREGATE, "HASH_AGG", 1, BuiltinFunctions.ANY_NUMBER, call -> {
            TypedSql sum = aggregate(call, ColumnType.INTEGER, "sum", NumberFunctions.hash(call.arguments()));
            TypedSql hash = NumberFunctions.hash(List.of(sum));
            return TypedSql.of(hash.type(), "CASE WHEN #0 IS NULL THEN 0 ELSE #1 END", sum, hash);
        });
        registry.add(
                "GROUPING GROUPING_ID",
                1,
                BuiltinFunctions.ANY_NUMBER,
                call -> TypedSql.of(
                        COUNT,
                        "grouping(" + TypedSql.placeholders(0, call.argumentCount(), ", ") + ")",
                        call.arguments()));

        registry.add(WINDOW, "ROW_NUMBER RANK DENSE_RANK", 0, 0, AggregateFunctions::rank);
        registry.add(WINDOW, "PERCENT_RANK CUME_DIST", 0, 0, call -> orderedWindowCall(call, REAL, ""));
        registry.add(WINDOW, "NTILE", 1, 1, call -> orderedWindowCall(call, COUNT, "", call.argument(0, COUNT)));
        registry.add(WINDOW, "LAG LEAD", 1, 3, AggregateFunctions::lagOrLead);
        // Snowflake's default frame is the whole partition. DuckDB's, as in the standard, ends at the current row.
        registry.add(
                WINDOW,
                "FIRST_VALUE LAST_VALUE",
                1,
                1,
                call -> orderedWindowCall(call, call.argument(0).type(), WHOLE_PARTITION, call.argument(0)));
        registry.add(
                WINDOW,
                "NTH_VALUE",
                2,
                2,
                call -> orderedWindowCall(
                        call, call.argument(0).type(), WHOLE_PARTITION, call.argument(0), call.argument(1, COUNT)));
        registry.add(WINDOW, "CONDITIONAL_TRUE_EVENT", 1, 1, AggregateFunctions::conditionalTrueEvent);
        registry.add(WINDOW, "CONDITIONAL_CHANGE_EVENT", 1, 1, AggregateFunctions::conditionalChangeEvent);
        registry.add(
                AGGREGATE, "RATIO_TO_REPORT", 1, 1, call -> NumberArithmetic.apply("/", call.number(0), sum(call)));
    }

    /** With no argument this is {@code COUNT(*)}; with several, a row counts only if none is NULL. JSON's null is a NULL here. */
    private static TypedSql count(FunctionCall call) {
        List<TypedSql> values = call.arguments().stream()
                .map(value -> value.isSemiStructured() ? VariantFunctions.withoutJsonNull(value) : value)
                .map(value -> call.distinct() ? value.sortKey() : value)
                .toList();
        if (call.argumentCount() <= 1) {
            return aggregate(call, COUNT, "count", values.toArray(TypedSql[]::new));
        }
        String complete = "CASE WHEN " + TypedSql.placeholders(0, call.argumentCount(), " IS NOT NULL AND ")
                + " IS NOT NULL THEN row(" + TypedSql.placeholders(0, call.argumentCount(), ", ") + ") END";
        return aggregate(call, COUNT, "count", TypedSql.of(COUNT, complete, values));
    }

    private static TypedSql sum(FunctionCall call) {
        TypedSql number = call.number(0);
        ColumnType type = number.kind() == ColumnType.Kind.REAL
                ? REAL
                : NumberArithmetic.number(
                        NumberArithmetic.wholeDigits(number.type()) + 12,
                        number.type().scale());
        return TypedSql.of(
                type, "CAST(#0 AS " + DuckTypeMapping.duckType(type) + ")", aggregate(call, type, "sum", number));
    }

    private static TypedSql minOrMaxOfVariants(FunctionCall call) {
        if (call.argument(0).kind() != ColumnType.Kind.VARIANT) {
            throw SqlError.compilation(
                    2016,
                    "22000",
                    "Function %s does not support %s argument type"
                            .formatted(call.name(), call.argument(0).kind()));
        }
        return minOrMaxBy(call, call.name() + "_BY", call.argument(0));
    }

    /**
     * Documented by example: over a whole partition or a ROWS frame, the average of a NUMBER has three more decimals
     * rather than six.
     */
    private static TypedSql average(FunctionCall call) {
        TypedSql total = sum(call);
        TypedSql average = NumberArithmetic.apply(
                "/", total, TypedSql.of(COUNT, "nullif(#0, 0)", aggregate(call, COUNT, "count", call.number(0))));
        FunctionCall.Over window = call.over();
        if (window == null
                || (!window.order().isEmpty() && !window.frame().startsWith("ROWS"))
                || total.kind() == ColumnType.Kind.REAL) {
            return average;
        }
        int scale = Math.min(average.type().scale(), total.type().scale() + 3);
        return call.converter()
                .cast(average, NumberArithmetic.number(NumberArithmetic.wholeDigits(average.type()) + 1, scale));
    }

    /** Snowflake ranks a row within its frame, which DuckDB ignores. */
    private static TypedSql rank(FunctionCall call) {
        String frame = orderedWindow(call).frame();
        if (!frame.isEmpty() && !frame.contains("UNBOUNDED PRECEDING")) {
            throw SqlError.unsupported(call.name() + " with a sliding window frame");
        }
        return orderedWindowCall(call, COUNT, "");
    }

    /** Translates MIN_BY and MAX_BY. The row with the extreme key is chosen even if its value is NULL. */
    private static TypedSql minOrMaxBy(FunctionCall call, String function, TypedSql key) {
        return aggregate(
                call,
                call.argument(0).type(),
                function.equals("MIN_BY") ? "arg_min_null" : "arg_max_null",
                call.argument(0),
                key.sortKey());
    }

    private static TypedSql percentile(FunctionCall call) {
        if (call.withinGroup().size() != 1) {
            throw SqlError.compilation(2060, "42601", call.name() + " needs WITHIN GROUP with one expression.");
        }
        TypedSql fraction = TypedSql.of(
                REAL, call.withinGroupOrder().matches("(?s).* DESC NULLS \\w+") ? "-#0" : "#0", call.argument(0, REAL));
        return percentile(
                call,
                call.converter().numeric(call.withinGroup().get(0)),
                call.name().replace("PERCENTILE", "quantile"),
                fraction);
    }

    private static TypedSql percentile(FunctionCall call, TypedSql number, String function, TypedSql fraction) {
        boolean between = function.equalsIgnoreCase("quantile_cont") && number.kind() == ColumnType.Kind.FIXED;
        ColumnType type = between
                ? NumberArithmetic.number(
                        NumberArithmetic.wholeDigits(number.type()),
                        Math.min(number.type().scale() + 3, ColumnType.MAX_PRECISION - 1))
                : number.type();
        return withOverClause(
                call,
                type,
                function + "(" + (call.distinct() ? "DISTINCT " : "") + "#0, #1)",
                call.converter().cast(number, type),
                fraction);
    }

    /** Converts a list to an array. Snowflake omits NULLs, and returns an empty array for no rows. */
    private static TypedSql array(TypedSql list, FunctionCall call) {
        TypedSql item = call.converter().cast(TypedSql.of(call.argument(0).type(), "item"), ColumnType.VARIANT);
        return TypedSql.of(
                ColumnType.ARRAY,
                "coalesce(to_json(list_transform(list_filter(#0, lambda item: item IS NOT NULL), lambda item: #1)), CAST('[]' AS JSON))",
                list,
                item);
    }

    /** Counts the rows so far in which the condition is true. */
    private static TypedSql conditionalTrueEvent(FunctionCall call) {
        rejectNestedWindow(call);
        return windowed(
                COUNT,
                "count("
                        + TypedSql.of(BOOLEAN, "nullif(#0, false)", call.argument(0, BOOLEAN))
                                .sql() + ")",
                orderedWindow(call),
                "ROWS UNBOUNDED PRECEDING");
    }

    /** Counts the rows so far whose value differs from the one before. A NULL differs from nothing. */
    private static TypedSql conditionalChangeEvent(FunctionCall call) {
        rejectNestedWindow(call);
        TypedSql value = call.converter().comparable(List.of(call.argument(0))).get(0);
        return TypedSql.of(
                COUNT,
                "len(list_filter(list_zip(#0, #0[2:]), lambda pair: pair[1] <> pair[2]))",
                windowed(COUNT, "list(" + value.sql() + ")", orderedWindow(call), "ROWS UNBOUNDED PRECEDING"));
    }

    /** Snowflake allows LAG and LEAD inside the two event functions, but DuckDB allows no window inside another. */
    private static void rejectNestedWindow(FunctionCall call) {
        if (call.argument(0).sql().contains(") OVER (")) {
            throw SqlError.unsupported("a window function inside " + call.name());
        }
    }

    private static TypedSql lagOrLead(FunctionCall call) {
        List<TypedSql> values = call.converter()
                .unify(List.of(call.argument(0), call.argumentCount() > 2 ? call.argument(2) : TypedSql.NULL));
        return orderedWindowCall(
                call,
                values.get(0).type(),
                "",
                values.get(0),
                call.argumentCount() > 1 ? call.argument(1, COUNT) : TypedSql.integer(1),
                values.get(1));
    }

    private static FunctionCall.Over orderedWindow(FunctionCall call) {
        FunctionCall.Over window = call.over();
        if (window == null || window.order().isEmpty()) {
            throw SqlError.compilation(
                    2061,
                    "42601",
                    "Window function type [" + call.name() + "] requires ORDER BY in window specification.");
        }
        return window;
    }

    private static TypedSql orderedWindowCall(
            FunctionCall call, ColumnType type, String defaultFrame, TypedSql... arguments) {
        FunctionCall.Over window = orderedWindow(call);
        String function =
                call.name() + "(" + TypedSql.list(List.of(arguments)) + (call.ignoreNulls() ? " IGNORE NULLS)" : ")");
        return windowed(type, function, window, window.frame().isEmpty() ? defaultFrame : window.frame());
    }

    static TypedSql aggregate(FunctionCall call, ColumnType type, String function, TypedSql... arguments) {
        String order = call.withinGroupOrder();
        if (call.distinct()
                && function.equals("string_agg")
                && call.argument(0).kind() != ColumnType.Kind.TEXT
                && !order.isEmpty()) {
            // DuckDB can order distinct values only by themselves, so they are sorted first and then converted to text.
            TypedSql item = call.converter().cast(TypedSql.of(call.argument(0).type(), "item"), ColumnType.TEXT);
            return TypedSql.of(
                    type,
                    "array_to_string(list_transform(#0, lambda item: #1), #2)",
                    aggregate(call, type, "list", call.argument(0)),
                    item,
                    arguments[1]);
        }
        return withOverClause(
                call,
                type,
                function + (call.distinct() ? "(DISTINCT " : "(") + TypedSql.placeholders(0, arguments.length, ", ")
                        + " #" + arguments.length + ")",
                Stream.concat(Stream.of(arguments), Stream.of(new TypedSql(order, type, null, false)))
                        .toArray(TypedSql[]::new));
    }

    /** Adds the call's OVER clause, if any, to a template that consists of one aggregate call. */
    private static TypedSql withOverClause(FunctionCall call, ColumnType type, String template, TypedSql... arguments) {
        String enclosed = TypedSql.of(type, template, arguments).sql();
        FunctionCall.Over window = call.over();
        return window == null
                ? new TypedSql(enclosed, type, null, false)
                : windowed(type, enclosed.substring(1, enclosed.length() - 1), window, window.frame());
    }

    private static TypedSql windowed(ColumnType type, String function, FunctionCall.Over window, String frame) {
        return new TypedSql(
                "(" + function + " OVER (" + window.partition() + " " + window.order() + " " + frame + "))",
                type,
                null,
                false);
    }
}
