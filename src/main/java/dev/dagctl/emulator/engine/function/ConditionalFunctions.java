package dev.dagctl.emulator.engine.function;

import static dev.dagctl.emulator.engine.function.BuiltinFunctions.ANY_NUMBER;
import static dev.dagctl.emulator.result.ColumnType.BOOLEAN;

import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.engine.types.VariantConverter;
import dev.dagctl.emulator.engine.variant.VariantOperation;
import dev.dagctl.emulator.result.ColumnType;
import java.util.ArrayList;
import java.util.List;

/** Conditional functions, such as IFF, COALESCE and DECODE. */
final class ConditionalFunctions {
    private ConditionalFunctions() {}

    static void addTo(BuiltinFunctions registry) {
        registry.add("IFF", 3, 3, call -> choose(call, call.argument(0, BOOLEAN), call.argument(1), call.argument(2)));
        registry.add(
                "NVL2",
                3,
                3,
                call -> choose(
                        call,
                        TypedSql.of(BOOLEAN, "#0 IS NOT NULL", call.argument(0)),
                        call.argument(1),
                        call.argument(2)));
        registry.add("NVL IFNULL", 2, 2, call -> coalesce(call, call.arguments()));
        registry.add("COALESCE", 2, ANY_NUMBER, call -> coalesce(call, call.arguments()));
        registry.add("ZEROIFNULL", 1, 1, call -> coalesce(call, List.of(call.number(0), TypedSql.integer(0))));
        registry.add("NULLIF", 2, 2, call -> nullIf(call, call.argument(0), call.argument(1)));
        registry.add("NULLIFZERO", 1, 1, call -> nullIf(call, call.number(0), TypedSql.integer(0)));
        registry.add("EQUAL_NULL", 2, 2, call -> equalNull(call, call.argument(0), call.argument(1)));
        registry.add("DECODE", 3, ANY_NUMBER, ConditionalFunctions::decode);
        registry.add(
                "GREATEST LEAST GREATEST_IGNORE_NULLS LEAST_IGNORE_NULLS",
                1,
                ANY_NUMBER,
                ConditionalFunctions::greatestOrLeast);
        registry.add("BOOLAND", BOOLEAN, "#0 AND #1", BOOLEAN, BOOLEAN);
        registry.add("BOOLOR", BOOLEAN, "#0 OR #1", BOOLEAN, BOOLEAN);
        registry.add("BOOLXOR", BOOLEAN, "#0 <> #1", BOOLEAN, BOOLEAN);
        registry.add("BOOLNOT", BOOLEAN, "NOT #0", BOOLEAN);
    }

    private static TypedSql choose(FunctionCall call, TypedSql condition, TypedSql then, TypedSql otherwise) {
        List<TypedSql> results = call.converter().unify(List.of(then, otherwise));
        return TypedSql.of(
                results.get(0).type(), "CASE WHEN #0 THEN #1 ELSE #2 END", condition, results.get(0), results.get(1));
    }

    private static TypedSql coalesce(FunctionCall call, List<TypedSql> arguments) {
        List<TypedSql> values = call.converter().unify(arguments);
        return TypedSql.of(
                values.get(0).type(), "coalesce(" + TypedSql.placeholders(0, values.size(), ", ") + ")", values);
    }

    private static TypedSql nullIf(FunctionCall call, TypedSql value, TypedSql other) {
        if (value.random()) {
            List<TypedSql> both = call.converter().unify(List.of(value, other));
            return TypedSql.of(both.get(0).type(), "CASE WHEN #0 = #1 THEN NULL ELSE #0 END", both);
        }
        return choose(
                call,
                TypedSql.of(BOOLEAN, "#0 = #1", call.converter().comparable(List.of(value, other))),
                TypedSql.NULL,
                value);
    }

    private static TypedSql equalNull(FunctionCall call, TypedSql one, TypedSql other) {
        return TypedSql.of(
                BOOLEAN, "#0 IS NOT DISTINCT FROM #1", call.converter().comparable(List.of(one, other)));
    }

    /** Unlike CASE, DECODE matches NULL with NULL. */
    private static TypedSql decode(FunctionCall call) {
        int pairs = (call.argumentCount() - 1) / 2;
        List<TypedSql> tests = new ArrayList<>(List.of(call.argument(0)));
        List<TypedSql> results = new ArrayList<>();
        StringBuilder template = new StringBuilder("CASE");
        for (int pair = 1; pair <= pairs; pair++) {
            tests.add(call.argument(2 * pair - 1));
            results.add(call.argument(2 * pair));
            template.append(" WHEN #0 IS NOT DISTINCT FROM #" + pair + " THEN #" + (pairs + pair));
        }
        results.add(call.argumentCount() % 2 == 0 ? call.argument(call.argumentCount() - 1) : TypedSql.NULL);
        List<TypedSql> all = new ArrayList<>(call.converter().comparable(tests));
        all.addAll(call.converter().unify(results));
        return TypedSql.of(all.get(all.size() - 1).type(), template + " ELSE #" + (all.size() - 1) + " END", all);
    }

    /** Translates GREATEST and LEAST. DuckDB always skips NULLs; Snowflake does only in the _IGNORE_NULLS variants. */
    private static TypedSql greatestOrLeast(FunctionCall call) {
        List<TypedSql> values = call.converter().unify(call.arguments());
        String extreme = (call.name().startsWith("LEAST") ? "least(" : "greatest(")
                + TypedSql.placeholders(0, values.size(), ", ") + ")";
        if (values.get(0).isSemiStructured()) {
            String list = "to_json(list_filter([" + TypedSql.placeholders(0, values.size(), ", ")
                    + "], lambda item: item IS NOT NULL))";
            extreme = VariantConverter.call(
                            ColumnType.VARIANT,
                            call.name().startsWith("LEAST") ? VariantOperation.ARRAY_MIN : VariantOperation.ARRAY_MAX,
                            new TypedSql(list, ColumnType.ARRAY, null, false))
                    .sql();
        }
        String guarded = "CASE WHEN " + TypedSql.placeholders(0, values.size(), " IS NOT NULL AND ")
                + " IS NOT NULL THEN " + extreme + " END";
        return TypedSql.of(values.get(0).type(), call.name().endsWith("NULLS") ? extreme : guarded, values);
    }
}
