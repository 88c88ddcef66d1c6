package dev.dagctl.emulator.engine.translation;

import dev.dagctl.emulator.engine.function.BuiltinFunctions;
import dev.dagctl.emulator.engine.function.FunctionCall;
import dev.dagctl.emulator.engine.function.SnowflakeFunctionNames;
import dev.dagctl.emulator.engine.model.UserFunction;
import dev.dagctl.emulator.engine.syntax.SqlExpression;
import dev.dagctl.emulator.engine.types.DatePart;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** Translates calls of built-in, user-defined and catalog functions. */
final class CallTranslator {
    private final StatementTranslator translator;
    private final ExpressionTranslator expressions;
    private int lambdaDepth;

    CallTranslator(StatementTranslator translator, ExpressionTranslator expressions) {
        this.translator = translator;
        this.expressions = expressions;
    }

    TypedSql translate(SqlExpression.Call call, ColumnScope scope) {
        String name = call.name().toString();
        int last = call.arguments().size() - 1;
        if (last >= 0 && call.arguments().get(last) instanceof SqlExpression.Lambda lambda) {
            List<TypedSql> others = expressions.translate(call.arguments().subList(0, last), scope);
            try {
                return new LambdaTranslator(translator, lambda, scope, lambdaDepth++).translate(name, others);
            } finally {
                lambdaDepth--;
            }
        }
        if (!BuiltinFunctions.exists(name)) {
            List<UserFunction> overloads = scope.context().userFunctions(call.name());
            if (overloads.isEmpty()
                    && call.name().parts().size() == 1
                    && BuiltinFunctions.exists(call.name().name().toUpperCase(Locale.ROOT))) {
                throw SqlError.unsupported("the quoted name of a built-in function in lower case");
            }
            return overloads.isEmpty() || !call.modifiers().equals(SqlExpression.Modifiers.NONE)
                    ? evaluateInCatalog(call, scope)
                    : translator.userFunctions.scalar(call, overloads, scope);
        }
        List<TypedSql> arguments = new ArrayList<>();
        for (SqlExpression argument : call.arguments()) {
            if (argument instanceof SqlExpression.Name word && takesDatePartNext(name, arguments)) {
                arguments.add(valueOrDatePart(word, scope));
            } else if (!(argument instanceof SqlExpression.Star star)) {
                arguments.add(expressions.translate(argument, scope));
            } else if (!name.equals("COUNT")
                    || call.modifiers().distinct()
                    || !star.qualifier().isEmpty()) {
                for (SourceField field : translator.queries.expandStar(star, scope)) {
                    if (name.startsWith("OBJECT_CONSTRUCT")) {
                        arguments.add(TypedSql.text(field.name()));
                    }
                    arguments.add(field.expression());
                }
            }
        }
        translator.nanoseconds.check(name, arguments);
        SqlExpression.Modifiers modifiers = call.modifiers();
        Function<SqlExpression, String> sortKey =
                key -> expressions.translate(key, scope).sortKey().sql();
        SqlExpression.Window window = modifiers.window();
        FunctionCall.Over over = window == null
                ? null
                : new FunctionCall.Over(
                        window.partition().isEmpty()
                                ? ""
                                : "PARTITION BY " + TypedSql.list(expressions.translate(window.partition(), scope)),
                        ExpressionTranslator.orderBy(window.order(), sortKey),
                        window.frame());
        List<TypedSql> withinGroup = expressions.translate(
                modifiers.withinGroup().stream()
                        .map(SqlExpression.Ordering::key)
                        .toList(),
                scope);
        TypedSql result = BuiltinFunctions.translate(new FunctionCall(
                name,
                arguments,
                modifiers.distinct(),
                modifiers.ignoreNulls(),
                withinGroup,
                ExpressionTranslator.orderBy(modifiers.withinGroup(), sortKey),
                over,
                translator.converter,
                translator.now(),
                scope.rowNumber()));
        if (over != null || BuiltinFunctions.isAggregate(name)) {
            scope.aggregates().add(result.sql());
        }
        return result;
    }

    /** The second argument of TRUNC is a date part or a scale, depending on the type of the first. */
    private static boolean takesDatePartNext(String function, List<TypedSql> earlier) {
        return (function.equals("TRUNC") || function.equals("TRUNCATE"))
                && earlier.size() == 1
                && (earlier.get(0).hasDate() || earlier.get(0).kind() == ColumnType.Kind.TIME);
    }

    private TypedSql valueOrDatePart(SqlExpression.Name word, ColumnScope scope) {
        if (word.parts().size() == 1 && DatePart.find(word.parts().get(0)).isPresent()) {
            return TypedSql.text(word.parts().get(0));
        }
        return expressions.translate(word, scope);
    }

    private TypedSql evaluateInCatalog(SqlExpression.Call call, ColumnScope scope) {
        SqlError unknown = SnowflakeFunctionNames.notFound(call.name());
        if (!call.modifiers().equals(SqlExpression.Modifiers.NONE)) {
            throw unknown;
        }
        List<SqlValue> arguments = new ArrayList<>();
        for (SqlExpression argument : call.arguments()) {
            TypedSql typed;
            try {
                typed = expressions.translate(argument, scope.withoutColumns());
            } catch (SqlError notConstant) {
                // If the argument is invalid for another reason, this throws that error instead.
                expressions.translate(argument, scope);
                throw call.name().name().startsWith("SYSTEM$")
                        ? SqlError.compilation(
                                1015,
                                "22023",
                                "argument %d to function %s needs to be constant"
                                        .formatted(arguments.size() + 1, call.name()))
                        : unknown;
            }
            arguments.add(translator.storage.evaluate(typed));
        }
        return TypedSql.of(
                scope.context().evaluateFunction(call.name(), arguments).orElseThrow(() -> unknown));
    }
}
