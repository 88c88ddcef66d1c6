package dev.dagctl.emulator.engine.function;

import dev.dagctl.emulator.engine.types.DuckTypeMapping;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The registry of built-in functions. Only these can be called, so users cannot reach DuckDB's own functions. */
public final class BuiltinFunctions {
    static final int ANY_NUMBER = Integer.MAX_VALUE;

    private static final BuiltinFunctions ALL = new BuiltinFunctions();

    /** The category of a function, which decides whether it accepts DISTINCT, WITHIN GROUP and OVER. */
    enum Category {
        SCALAR,
        AGGREGATE,
        WINDOW
    }

    private record Overload(
            Category category, int minArguments, int maxArguments, Function<FunctionCall, TypedSql> translation) {}

    private final Map<String, List<Overload>> overloads = new HashMap<>();

    private BuiltinFunctions() {
        ConditionalFunctions.addTo(this);
        NumberFunctions.addTo(this);
        RoundingFunctions.addTo(this);
        TextFunctions.addTo(this);
        BinaryFunctions.addTo(this);
        IdentifierFunctions.addTo(this);
        RegexpFunctions.addTo(this);
        DateFunctions.addTo(this);
        DatePartFunctions.addTo(this);
        StatisticalFunctions.addTo(this);
        ConversionFunctions.addTo(this);
        VariantFunctions.addTo(this);
        CollectionFunctions.addTo(this);
        AggregateFunctions.addTo(this);
    }

    public static boolean exists(String name) {
        return ALL.overloads.containsKey(name);
    }

    public static boolean isAggregate(String name) {
        return ALL.overloads.getOrDefault(name, List.of()).stream()
                .anyMatch(overload -> overload.category() == Category.AGGREGATE);
    }

    public static TypedSql translate(FunctionCall call) {
        List<Overload> candidates = ALL.overloads.getOrDefault(call.name(), List.of());
        for (Overload overload : candidates) {
            if (call.argumentCount() >= overload.minArguments() && call.argumentCount() <= overload.maxArguments()) {
                checkModifiers(call, overload.category());
                TypedSql result =
                        TextLengthRules.apply(call, BinaryFunctions.onTextOrBytes(call, overload.translation()));
                // DuckDB loses the type of a call that it knows to be NULL.
                return result.literal() != null
                        ? result
                        : TypedSql.of(
                                result.type(), "CAST(#0 AS " + DuckTypeMapping.duckType(result.type()) + ")", result);
            }
        }
        int minArguments =
                candidates.stream().mapToInt(Overload::minArguments).min().orElse(0);
        if (call.argumentCount() < minArguments) {
            throw SqlError.compilation(
                    938,
                    "22023",
                    "not enough arguments for function [%s], expected %d, got %d"
                            .formatted(call.name(), minArguments, call.argumentCount()));
        }
        throw SqlError.unsupported(call.name() + " with " + call.argumentCount() + " arguments");
    }

    private static void checkModifiers(FunctionCall call, Category category) {
        boolean aggregated = call.distinct() || !call.withinGroup().isEmpty();
        if ((category == Category.SCALAR && call.over() != null)
                || (category != Category.AGGREGATE && aggregated)
                || (category != Category.WINDOW && call.ignoreNulls())) {
            throw SqlError.compilation(
                    2060,
                    "42601",
                    "Invalid use of OVER, DISTINCT, WITHIN GROUP or IGNORE NULLS with function [" + call.name() + "].");
        }
    }

    /** Registers a function under each of the space-separated names. */
    void add(
            Category category,
            String names,
            int minArguments,
            int maxArguments,
            Function<FunctionCall, TypedSql> translation) {
        for (String name : names.split(" ", -1)) {
            overloads
                    .computeIfAbsent(name, absent -> new ArrayList<>())
                    .add(new Overload(category, minArguments, maxArguments, translation));
        }
    }

    void add(String names, int minArguments, int maxArguments, Function<FunctionCall, TypedSql> translation) {
        add(Category.SCALAR, names, minArguments, maxArguments, translation);
    }

    /** Registers a function that is a single template over arguments of fixed types. */
    void add(String names, ColumnType result, String template, ColumnType... parameters) {
        add(
                names,
                parameters.length,
                parameters.length,
                call -> TypedSql.of(
                        result,
                        template,
                        IntStream.range(0, parameters.length)
                                .mapToObj(index -> call.argument(index, parameters[index]))
                                .toList()));
    }
}
