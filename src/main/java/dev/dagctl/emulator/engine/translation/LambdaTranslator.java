package dev.dagctl.emulator.engine.translation;

import static dev.dagctl.emulator.result.ColumnType.ARRAY;
import static dev.dagctl.emulator.result.ColumnType.VARIANT;

import dev.dagctl.emulator.engine.function.VariantFunctions;
import dev.dagctl.emulator.engine.syntax.SqlExpression;
import dev.dagctl.emulator.engine.types.TypeConverter;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.engine.types.VariantConverter;
import dev.dagctl.emulator.engine.variant.VariantOperation;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Translates FILTER, TRANSFORM and REDUCE, whose last argument is a lambda, to DuckDB's functions on lists. */
final class LambdaTranslator {
    private final StatementTranslator translator;
    private final TypeConverter converter;
    private final SqlExpression.Lambda lambda;
    private final ColumnScope scope;
    private final int depth;

    /** Variables are named by {@code depth}, the number of enclosing lambdas, so that GROUP BY can match equal calls. */
    LambdaTranslator(StatementTranslator translator, SqlExpression.Lambda lambda, ColumnScope scope, int depth) {
        this.translator = translator;
        this.converter = translator.converter;
        this.lambda = lambda;
        this.scope = scope;
        this.depth = depth;
    }

    /** Translates the call, given the arguments before the lambda. */
    TypedSql translate(String function, List<TypedSql> arguments) {
        int expected = function.equals("REDUCE") ? 2 : 1;
        if (arguments.size() != expected
                || lambda.parameters().size() != expected
                || !VariantFunctions.isContainer(arguments.get(0))) {
            throw SqlError.compilation(1044, "42P13", "Invalid argument types for function '" + function + "'");
        }
        TypedSql items = TypedSql.of(
                ARRAY,
                "CAST(json_extract(#0, '$[*]') AS JSON[])",
                VariantConverter.call(ARRAY, VariantOperation.REQUIRE_ARRAY, arguments.get(0)));
        TypedSql item = variable("element");
        TypedSql element = VariantConverter.fromElement(item);
        return switch (function) {
            case "FILTER" ->
                TypedSql.of(
                        ARRAY,
                        "to_json(list_filter(#0, lambda #1: #2))",
                        items,
                        item,
                        converter.cast(body(element), ColumnType.BOOLEAN));
            case "TRANSFORM" ->
                TypedSql.of(
                        ARRAY,
                        "to_json(list_transform(#0, lambda #1: #2))",
                        items,
                        item,
                        VariantConverter.toElement(converter.cast(body(element), VARIANT)));
            default -> reduce(items, arguments.get(1), item);
        };
    }

    /**
     * The accumulator has the type of the lambda's result, which in turn depends on the accumulator's. It is carried as a
     * variant, because DuckDB wants it to have the type of the elements.
     */
    private TypedSql reduce(TypedSql items, TypedSql initial, TypedSql item) {
        TypedSql element = VariantConverter.fromElement(item);
        ColumnType first = body(initial, element).type();
        ColumnType type = switch (first.kind()) {
            case FIXED ->
                ColumnType.number(
                        ColumnType.MAX_PRECISION,
                        initial.kind() == ColumnType.Kind.FIXED
                                ? Math.max(first.scale(), initial.type().scale())
                                : first.scale());
            case TEXT -> ColumnType.TEXT;
            default -> first;
        };
        TypedSql accumulator = variable("accumulator");
        TypedSql next = body(converter.cast(accumulator, type), element);
        if (next.kind() != type.kind()
                || (type.kind() == ColumnType.Kind.FIXED && next.type().scale() > type.scale())) {
            throw SqlError.unsupported("REDUCE with an accumulator whose type or scale changes at each step");
        }
        return converter.cast(
                TypedSql.of(
                        VARIANT,
                        "list_reduce(#0, lambda #1, #2: #3, #4)",
                        items,
                        accumulator,
                        item,
                        converter.cast(next, VARIANT),
                        converter.cast(initial, VARIANT)),
                type);
    }

    /** Translates the body. A parameter hides a column of the same name. */
    private TypedSql body(TypedSql... values) {
        List<SourceField> fields = new ArrayList<>();
        for (SqlExpression.LambdaParameter parameter : lambda.parameters()) {
            TypedSql value = values[fields.size()];
            TypedSql typed = converter.cast(value, Objects.requireNonNullElse(parameter.type(), value.type()));
            fields.add(new SourceField(List.of(), parameter.name(), typed, false));
        }
        return translator.expressions.translate(lambda.body(), scope.inner(new FromClause("", fields)));
    }

    private TypedSql variable(String role) {
        return new TypedSql(role + depth, VARIANT, null, false);
    }
}
