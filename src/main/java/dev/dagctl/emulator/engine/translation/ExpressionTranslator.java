package dev.dagctl.emulator.engine.translation;

import static dev.dagctl.emulator.result.ColumnType.BOOLEAN;

import dev.dagctl.emulator.engine.function.TextLengthRules;
import dev.dagctl.emulator.engine.model.StatementContext;
import dev.dagctl.emulator.engine.syntax.SqlExpression;
import dev.dagctl.emulator.engine.types.DatePart;
import dev.dagctl.emulator.engine.types.NumberArithmetic;
import dev.dagctl.emulator.engine.types.TypeConverter;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Translates expressions and infers their Snowflake types. */
final class ExpressionTranslator {
    private static final Pattern INTERVAL_PART = Pattern.compile("\\s*([-+]?\\d{1,15})\\s*([A-Za-z]*)\\s*");

    private final StatementTranslator translator;
    private final CallTranslator calls;

    ExpressionTranslator(StatementTranslator translator) {
        this.translator = translator;
        this.calls = new CallTranslator(translator, this);
    }

    TypedSql translate(SqlExpression expression, ColumnScope scope) {
        return translator.nested(() -> dispatch(expression, scope));
    }

    List<TypedSql> translate(List<SqlExpression> expressions, ColumnScope scope) {
        List<TypedSql> translated = new ArrayList<>();
        for (SqlExpression expression : expressions) {
            translated.add(translate(expression, scope));
        }
        return translated;
    }

    TypedSql condition(SqlExpression expression, ColumnScope scope) {
        return converter().cast(translate(expression, scope), BOOLEAN);
    }

    /** Translates a clause such as WHERE; empty if there is no condition. */
    String clause(String keyword, @Nullable SqlExpression condition, ColumnScope scope) {
        return condition == null
                ? ""
                : " " + keyword + " " + condition(condition, scope).sql();
    }

    SqlValue constant(SqlExpression expression, ColumnScope scope) {
        return translator.storage.evaluate(translate(expression, scope.withoutColumns()));
    }

    /** Evaluates the argument of IDENTIFIER and parses it as a name. */
    QualifiedName name(SqlExpression text, ColumnScope scope) {
        return QualifiedName.parse(TypedSql.of(constant(text, scope)).constantText("an identifier"));
    }

    static String orderBy(List<SqlExpression.Ordering> order, Function<SqlExpression, String> key) {
        return order.isEmpty()
                ? ""
                : order.stream()
                        .map(item -> key.apply(item.key())
                                + (item.descending() ? " DESC" : " ASC")
                                + (item.nullsFirst() ? " NULLS FIRST" : " NULLS LAST"))
                        .collect(Collectors.joining(", ", " ORDER BY ", ""));
    }

    private TypeConverter converter() {
        return translator.converter;
    }

    private TypedSql dispatch(SqlExpression expression, ColumnScope scope) {
        if (expression instanceof SqlExpression.Literal literal) {
            translator.nanoseconds.note(literal.value());
            return TypedSql.of(literal.value());
        } else if (expression instanceof SqlExpression.Name name) {
            return scope.sequence(name).map(translator::nextValue).orElseGet(() -> scope.resolve(name));
        } else if (expression instanceof SqlExpression.IdentifierCall indirect) {
            return scope.resolve(
                    new SqlExpression.Name(name(indirect.name(), scope).parts(), indirect.at()));
        } else if (expression instanceof SqlExpression.Variable variable) {
            return variable(variable, scope.context());
        } else if (expression instanceof SqlExpression.Operation operation) {
            return operation(operation.operator(), operation.operands(), scope);
        } else if (expression instanceof SqlExpression.Call call) {
            try {
                return calls.translate(call, scope);
            } catch (SqlError error) {
                throw ColumnScope.located(error, call.at());
            }
        } else if (expression instanceof SqlExpression.Cast cast) {
            TypedSql operand = translate(cast.operand(), scope);
            ColumnType type = cast.plainTimestamp()
                    ? converter().parameters().timestampType(cast.type().scale())
                    : cast.type();
            return cast.orNull()
                    ? converter().tryCast(operand, type)
                    : converter().cast(operand, type);
        } else if (expression instanceof SqlExpression.Case choice) {
            return caseExpression(choice, scope);
        } else if (expression instanceof SqlExpression.Subquery subquery) {
            TranslatedQuery rows = requireWidth(1, translator.queries.translate(subquery.query(), scope));
            return new TypedSql("(" + rows.sql() + ")", rows.types().get(0), null, false);
        } else if (expression instanceof SqlExpression.Exists exists) {
            return new TypedSql(
                    "(EXISTS ("
                            + translator
                                    .queries
                                    .translate(exists.query(), scope)
                                    .sql() + "))",
                    BOOLEAN,
                    null,
                    false);
        } else if (expression instanceof SqlExpression.Quantified quantified) {
            return quantified(quantified, scope);
        } else if (expression instanceof SqlExpression.Star star) {
            throw star.at().unexpected();
        }
        throw SqlError.unsupported("an interval, ALL or a list of values in the place of one value");
    }

    private static TypedSql variable(SqlExpression.Variable variable, StatementContext context) {
        String name = variable.name();
        Optional<SqlValue> value = variable.ofSession() ? context.sessionVariable(name) : context.bindVariable(name);
        return TypedSql.of(value.map(found ->
                        found.content() == null && found.type().asStored().equals(ColumnType.TEXT)
                                ? new SqlValue(TypedSql.UNTYPED, null)
                                : found)
                .orElseThrow(() -> variable.ofSession()
                        ? ColumnScope.errorAt(
                                2211, "02000", variable.at(), "Session variable '$" + name + "' does not exist")
                        : ColumnScope.errorAt(
                                2049,
                                "42601",
                                variable.at(),
                                "Bind variable " + (variable.at().is("?") ? "?" : ":" + name) + " not set.")));
    }

    private TypedSql operation(String operator, List<SqlExpression> operands, ColumnScope scope) {
        if (operator.equals("+") || operator.equals("-")) {
            if (operands.get(1) instanceof SqlExpression.Interval interval) {
                return addInterval(translate(operands.get(0), scope), interval, operator.equals("-") ? -1 : 1);
            }
            if (operands.get(0) instanceof SqlExpression.Interval interval && operator.equals("+")) {
                return addInterval(translate(operands.get(1), scope), interval, 1);
            }
        }
        if (operands.get(0) instanceof SqlExpression.Tuple tuple && (operator.equals("IN") || operator.equals("="))) {
            return operation(
                    "OR",
                    operands.stream()
                            .skip(1)
                            .map(other -> pairwiseEqual(tuple, other))
                            .toList(),
                    scope);
        }
        List<TypedSql> translated = translate(operands, scope);
        int count = translated.size();
        return switch (operator) {
            case "AND", "OR" ->
                TypedSql.of(
                        BOOLEAN, TypedSql.placeholders(0, count, " " + operator + " "), castAll(translated, BOOLEAN));
            case "NOT" -> TypedSql.of(BOOLEAN, "NOT #0", castAll(translated, BOOLEAN));
            case "IS NULL" -> TypedSql.of(BOOLEAN, "#0 IS NULL", translated);
            case "IN" ->
                TypedSql.of(
                        BOOLEAN,
                        "#0 IN (" + TypedSql.placeholders(1, count, ", ") + ")",
                        converter().comparable(translated));
            case "BETWEEN" ->
                TypedSql.of(BOOLEAN, "#0 >= #1 AND #0 <= #2", converter().comparable(translated));
            case "<", "<=", ">", ">=", "=", "<>", "IS DISTINCT FROM", "IS NOT DISTINCT FROM" ->
                TypedSql.of(BOOLEAN, "#0 " + operator + " #1", converter().comparable(translated));
            case "||" ->
                translated.stream().allMatch(part -> part.kind() == ColumnType.Kind.BINARY)
                        ? TypedSql.of(ColumnType.BINARY, "#0 || #1", translated)
                        : TypedSql.of(
                                TextLengthRules.ofConcatenation(translated),
                                "#0 || #1",
                                castAll(translated, ColumnType.TEXT));
            case "NEGATE" ->
                TypedSql.of(
                        converter().numeric(translated.get(0)).type(),
                        "-#0",
                        converter().numeric(translated.get(0)));
            default -> arithmetic(operator, translated.get(0), translated.get(1));
        };
    }

    private static SqlExpression pairwiseEqual(SqlExpression.Tuple left, SqlExpression other) {
        if (!(other instanceof SqlExpression.Tuple right)
                || right.items().size() != left.items().size()) {
            throw SqlError.compilation(1044, "42P13", "Invalid argument types for function '=': rows of unlike size");
        }
        return new SqlExpression.Operation(
                "AND",
                IntStream.range(0, left.items().size())
                        .<SqlExpression>mapToObj(index -> new SqlExpression.Operation(
                                "=",
                                List.of(left.items().get(index), right.items().get(index))))
                        .toList());
    }

    private List<TypedSql> castAll(List<TypedSql> operands, ColumnType type) {
        return operands.stream().map(typed -> converter().cast(typed, type)).toList();
    }

    private TypedSql arithmetic(String operator, TypedSql left, TypedSql right) {
        if (!left.hasDate() && !right.hasDate()) {
            return NumberArithmetic.apply(
                    operator, converter().numeric(left), converter().numeric(right));
        }
        boolean leftDate = left.kind() == ColumnType.Kind.DATE;
        boolean rightDate = right.kind() == ColumnType.Kind.DATE;
        if (operator.equals("-") && leftDate && rightDate) {
            return DatePart.DAY.between(right, left, converter());
        }
        if ((operator.equals("+") || operator.equals("-")) && leftDate && !right.hasDate()) {
            return DatePart.DAY.add(
                    left,
                    NumberArithmetic.apply(
                            operator, TypedSql.integer(0), converter().numeric(right)),
                    converter());
        }
        if (operator.equals("+") && rightDate && !left.hasDate()) {
            return DatePart.DAY.add(right, left, converter());
        }
        if (operator.equals("-") && left.isTimestamp() && right.isTimestamp()) {
            throw SqlError.unsupported("subtracting timestamps, which gives an INTERVAL");
        }
        throw SqlError.compilation(
                1044,
                "42P13",
                "Invalid argument types for function '%s': (%s, %s)"
                        .formatted(operator, left.type().sql(), right.type().sql()));
    }

    private TypedSql addInterval(TypedSql start, SqlExpression.Interval interval, int sign) {
        TypedSql dateTime =
                start.kind() == ColumnType.Kind.TEXT ? converter().cast(start, ColumnType.TIMESTAMP_NTZ) : start;
        for (String part : interval.text().split(",", -1)) {
            Matcher parsed = INTERVAL_PART.matcher(part);
            if (!parsed.matches()) {
                throw SqlError.unsupported("INTERVAL " + interval.text());
            }
            DatePart unit = parsed.group(2).isEmpty() ? DatePart.SECOND : DatePart.named(parsed.group(2));
            if (interval.typed() && unit == DatePart.DAY && dateTime.kind() == ColumnType.Kind.DATE) {
                // Documented by example: a date plus a day-time interval is a timestamp.
                dateTime = converter().cast(dateTime, ColumnType.TIMESTAMP_NTZ);
            }
            dateTime = unit.add(dateTime, TypedSql.integer(sign * Long.parseLong(parsed.group(1))), converter());
        }
        return dateTime;
    }

    private TypedSql caseExpression(SqlExpression.Case choice, ColumnScope scope) {
        int branches = choice.tests().size();
        List<TypedSql> results = translate(choice.results(), scope);
        results.add(translate(choice.otherwise(), scope));
        List<TypedSql> operands = new ArrayList<>(converter().unify(results));
        List<TypedSql> tests = translate(choice.tests(), scope);
        SqlExpression operand = choice.operand();
        if (operand != null) {
            tests.add(translate(operand, scope));
        }
        operands.addAll(operand == null ? castAll(tests, BOOLEAN) : converter().comparable(tests));
        String subject = operand == null ? "" : "#" + (operands.size() - 1) + " = ";
        String template = IntStream.range(0, branches)
                .mapToObj(branch -> " WHEN " + subject + "#" + (branches + 1 + branch) + " THEN #" + branch)
                .collect(Collectors.joining("", "CASE", " ELSE #" + branches + " END"));
        return TypedSql.of(operands.get(0).type(), template, operands);
    }

    private TypedSql quantified(SqlExpression.Quantified test, ColumnScope scope) {
        List<TypedSql> left = translate(
                test.left() instanceof SqlExpression.Tuple tuple ? tuple.items() : List.of(test.left()), scope);
        TranslatedQuery rows = requireWidth(left.size(), translator.queries.translate(test.query(), scope));
        List<ColumnType> types = new ArrayList<>();
        for (int index = 0; index < left.size(); index++) {
            types.add(TypeConverter.comparisonType(
                    List.of(left.get(index).type(), rows.types().get(index))));
            left.set(index, converter().cast(left.get(index), types.get(index)));
        }
        String sql = "((%s) %s %s (%s))"
                .formatted(
                        TypedSql.list(left),
                        test.comparison(),
                        test.all() ? "ALL" : "ANY",
                        translator.queries.converted(rows, types));
        boolean random = left.stream().anyMatch(TypedSql::random);
        if (left.size() == 1 && !random && test.comparison().equals(test.all() ? "<>" : "=")) {
            // Documented: IN and NOT IN give NULL for a NULL. In the standard, they do not if the subquery is empty.
            sql = "(CASE WHEN " + left.get(0).sql() + " IS NOT NULL THEN " + sql + " END)";
        }
        return new TypedSql(sql, BOOLEAN, null, random);
    }

    private static TranslatedQuery requireWidth(int width, TranslatedQuery rows) {
        if (rows.columns().size() != width) {
            throw SqlError.compilation(
                    1789,
                    "42601",
                    "invalid number of result columns for a subquery, expected %d, got %d"
                            .formatted(width, rows.columns().size()));
        }
        return rows;
    }
}
