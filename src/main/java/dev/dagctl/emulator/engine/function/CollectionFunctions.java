package dev.dagctl.emulator.engine.function;

import static dev.dagctl.emulator.engine.function.BuiltinFunctions.ANY_NUMBER;
import static dev.dagctl.emulator.engine.function.VariantFunctions.container;
import static dev.dagctl.emulator.engine.function.VariantFunctions.operation;
import static dev.dagctl.emulator.engine.function.VariantFunctions.variant;
import static dev.dagctl.emulator.engine.types.TypedSql.COUNT;
import static dev.dagctl.emulator.result.ColumnType.ARRAY;
import static dev.dagctl.emulator.result.ColumnType.BOOLEAN;
import static dev.dagctl.emulator.result.ColumnType.OBJECT;
import static dev.dagctl.emulator.result.ColumnType.TEXT;
import static dev.dagctl.emulator.result.ColumnType.VARIANT;

import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.engine.types.VariantConverter;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlValue;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Functions that build arrays and objects, or work on them whole. */
final class CollectionFunctions {
    /** Checks and converts the argument at an index. */
    private interface ArgumentRule extends BiFunction<FunctionCall, Integer, TypedSql> {}

    private static final ArgumentRule CONTAINER = VariantFunctions::container;
    private static final ArgumentRule ANY_VALUE = convertedTo(VARIANT);
    private static final ArgumentRule INTEGER = convertedTo(COUNT);
    private static final ArgumentRule FLAG = convertedTo(BOOLEAN);

    private CollectionFunctions() {}

    private static ArgumentRule convertedTo(ColumnType type) {
        return (call, index) -> call.argument(index, type);
    }

    static void addTo(BuiltinFunctions registry) {
        registry.add("ARRAY_CONSTRUCT", 0, ANY_NUMBER, call -> array(call, 0));
        registry.add(
                "ARRAY_CONSTRUCT_COMPACT",
                0,
                ANY_NUMBER,
                call -> TypedSql.of(
                        ARRAY, "to_json(list_filter(#0, lambda item: item IS NOT NULL))", list(variants(call, 0))));
        registry.add(
                "ARRAY_SIZE",
                1,
                1,
                call -> TypedSql.of(
                        COUNT, "CASE WHEN json_type(#0) = 'ARRAY' THEN json_array_length(#0) END", variant(call, 0)));
        registry.add("ARRAY_GENERATE_RANGE", ARRAY, "to_json(range(#0, #1))", COUNT, COUNT);
        registry.add("ARRAY_GENERATE_RANGE", ARRAY, "to_json(range(#0, #1, #2))", COUNT, COUNT, COUNT);
        add(registry, "ARRAY_CONTAINS", BOOLEAN, 2, VariantFunctions::variant, CONTAINER);
        add(registry, "ARRAY_POSITION", COUNT, 2, VariantFunctions::variant, CONTAINER);
        add(registry, "ARRAY_REMOVE", ARRAY, 2, CONTAINER, VariantFunctions::variant);
        add(registry, "ARRAY_APPEND ARRAY_PREPEND", ARRAY, 2, CONTAINER, ANY_VALUE);
        add(registry, "ARRAY_COMPACT ARRAY_DISTINCT ARRAY_REVERSE ARRAY_FLATTEN OBJECT_KEYS", ARRAY, 1, CONTAINER);
        add(registry, "ARRAY_CAT ARRAY_INTERSECTION ARRAY_EXCEPT", ARRAY, 2, CONTAINER, CONTAINER);
        add(registry, "ARRAYS_OVERLAP", BOOLEAN, 2, CONTAINER, CONTAINER);
        add(registry, "ARRAYS_TO_OBJECT", OBJECT, 2, CONTAINER, CONTAINER);
        add(registry, "ARRAY_MIN ARRAY_MAX", VARIANT, 1, CONTAINER);
        add(registry, "ARRAY_INSERT", ARRAY, 3, CONTAINER, INTEGER, ANY_VALUE);
        add(registry, "ARRAY_REPEAT", ARRAY, 2, ANY_VALUE, INTEGER);
        add(registry, "ARRAY_REMOVE_AT", ARRAY, 2, CONTAINER, INTEGER);
        add(registry, "ARRAY_SLICE", ARRAY, 3, CONTAINER, INTEGER, INTEGER);
        add(registry, "ARRAY_SORT", ARRAY, 1, CONTAINER, FLAG, FLAG);
        add(registry, "ARRAY_TO_STRING", TEXT, 2, CONTAINER, FunctionCall::text);
        add(registry, "OBJECT_INSERT", OBJECT, 3, CONTAINER, FunctionCall::text, ANY_VALUE, FLAG);
        registry.add(
                "ARRAYS_ZIP",
                1,
                ANY_NUMBER,
                call -> operation(
                        call,
                        ARRAY,
                        IntStream.range(0, call.argumentCount())
                                .mapToObj(index -> container(call, index))
                                .toArray(TypedSql[]::new)));
        registry.add("OBJECT_CONSTRUCT OBJECT_CONSTRUCT_KEEP_NULL", 0, ANY_NUMBER, CollectionFunctions::construct);
        registry.add(
                "OBJECT_DELETE OBJECT_PICK",
                2,
                ANY_NUMBER,
                call -> operation(
                        call,
                        OBJECT,
                        container(call, 0),
                        call.argumentCount() == 2 && call.argument(1).isSemiStructured()
                                ? call.argument(1, ARRAY)
                                : array(call, 1)));
    }

    /** Builds an object from a DuckDB list of {@code key} and {@code value} structs. */
    static TypedSql object(TypedSql entries, boolean keepNulls) {
        TypedSql kept = TypedSql.of(
                OBJECT,
                "list_filter(#0, lambda entry: entry.key IS NOT NULL"
                        + (keepNulls ? ")" : " AND entry.value IS NOT NULL)"),
                entries);
        return TypedSql.of(OBJECT, "CAST(json_normalize(to_json(map_from_entries(#0))) AS JSON)", kept);
    }

    /** Registers functions that are the operations of the same names. */
    private static void add(
            BuiltinFunctions registry, String names, ColumnType result, int required, ArgumentRule... rules) {
        registry.add(
                names,
                required,
                rules.length,
                call -> operation(
                        call,
                        result,
                        IntStream.range(0, call.argumentCount())
                                .mapToObj(index -> rules[index].apply(call, index))
                                .toArray(TypedSql[]::new)));
    }

    /** Builds an array of the arguments from an index on. */
    private static TypedSql array(FunctionCall call, int from) {
        return TypedSql.of(
                ARRAY,
                "to_json(#0)",
                list(variants(call, from).stream()
                        .map(VariantConverter::toElement)
                        .toList()));
    }

    private static List<TypedSql> variants(FunctionCall call, int from) {
        return IntStream.range(from, call.argumentCount())
                .mapToObj(index -> call.argument(index, VARIANT))
                .toList();
    }

    private static TypedSql list(List<TypedSql> items) {
        return TypedSql.of(ARRAY, "CAST([" + TypedSql.placeholders(0, items.size(), ", ") + "] AS JSON[])", items);
    }

    private static TypedSql construct(FunctionCall call) {
        if (call.argumentCount() % 2 != 0) {
            throw SqlError.compilation(
                    938,
                    "22023",
                    "not enough arguments for function [%s], expected %d, got %d"
                            .formatted(call.name(), call.argumentCount() + 1, call.argumentCount()));
        }
        if (call.argumentCount() == 0) {
            return TypedSql.of(new SqlValue(OBJECT, "{}"));
        }
        List<TypedSql> entries = IntStream.range(0, call.argumentCount() / 2)
                .mapToObj(pair -> TypedSql.of(
                        OBJECT, "{key: #0, value: #1}", call.text(2 * pair), call.argument(2 * pair + 1, VARIANT)))
                .toList();
        return object(
                TypedSql.of(OBJECT, "[" + TypedSql.placeholders(0, entries.size(), ", ") + "]", entries),
                call.name().endsWith("KEEP_NULL"));
    }
}
