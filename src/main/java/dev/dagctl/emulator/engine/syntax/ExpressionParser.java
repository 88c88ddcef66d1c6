package dev.dagctl.emulator.engine.syntax;

import dev.dagctl.emulator.engine.syntax.SqlExpression.Literal;
import dev.dagctl.emulator.engine.syntax.SqlExpression.Operation;
import dev.dagctl.emulator.parsing.DataTypeParser;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.parsing.SqlToken;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlValue;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Parses expressions by recursive descent, from the lowest operator precedence to the highest. */
public final class ExpressionParser {
    private static final Literal NULL = new Literal(new SqlValue(ColumnType.text(0), null));

    private static final List<String> COMPARISONS = List.of("=", "<>", "!=", "<", "<=", ">", ">=");
    private static final List<String> PREDICATES = List.of("IN", "BETWEEN", "LIKE", "ILIKE", "RLIKE", "REGEXP");
    private static final List<String> TYPED_LITERALS =
            List.of("DATE", "TIME", "TIMESTAMP", "TIMESTAMP_NTZ", "TIMESTAMP_LTZ", "TIMESTAMP_TZ");

    private final SqlCursor cursor;
    private final QueryParser queries;
    private final CallParser calls;
    private int questionMarks;

    ExpressionParser(SqlCursor cursor, QueryParser queries) {
        this.cursor = cursor;
        this.queries = queries;
        this.calls = new CallParser(cursor, this);
    }

    public SqlExpression expression() {
        return queries.nested(() -> chain("OR", () -> chain("AND", this::negation)));
    }

    List<SqlExpression> parenthesizedList() {
        cursor.expect("(");
        List<SqlExpression> items = cursor.commaSeparated(this::expression);
        cursor.expect(")");
        return items;
    }

    /** Consumes an ORDER BY clause, if one is next. Snowflake sorts NULL as the highest value. */
    List<SqlExpression.Ordering> orderBy() {
        if (!cursor.accept("ORDER", "BY")) {
            return List.of();
        }
        return cursor.commaSeparated(() -> {
            SqlExpression key = cursor.accept("ALL") ? new SqlExpression.AllColumns() : expression();
            boolean descending = !cursor.accept("ASC") && cursor.accept("DESC");
            boolean nullsFirst = cursor.accept("NULLS", "FIRST") || (!cursor.accept("NULLS", "LAST") && descending);
            return new SqlExpression.Ordering(key, descending, nullsFirst);
        });
    }

    SqlExpression.Name name() {
        SqlToken at = cursor.peek();
        List<String> parts = new ArrayList<>(List.of(ReservedWords.name(cursor)));
        while (cursor.accept(".")) {
            parts.add(
                    cursor.peek().kind() == SqlToken.Kind.VARIABLE
                            ? cursor.next().text()
                            : cursor.identifier());
        }
        return new SqlExpression.Name(parts, at);
    }

    boolean atStar() {
        return cursor.peek(starQualifierLength()).is("*") && !cursor.at("*", "*");
    }

    SqlExpression.Star star() {
        SqlToken at = cursor.peek();
        List<String> qualifier = new ArrayList<>();
        while (!cursor.accept("*")) {
            qualifier.add(cursor.identifier());
            cursor.expect(".");
        }
        String pattern = cursor.accept("ILIKE") ? cursor.string() : "%";
        List<String> excluded = cursor.accept("EXCLUDE") ? oneOrList(cursor::identifier) : List.of();
        Map<String, SqlExpression> replaced = new LinkedHashMap<>();
        if (cursor.accept("REPLACE")) {
            oneOrList(() -> Map.entry(expression(), newName()))
                    .forEach(pair -> replaced.put(pair.getValue(), pair.getKey()));
        }
        Map<String, String> renamed = new LinkedHashMap<>();
        if (cursor.accept("RENAME")) {
            oneOrList(() -> Map.entry(cursor.identifier(), newName()))
                    .forEach(pair -> renamed.put(pair.getKey(), pair.getValue()));
        }
        return new SqlExpression.Star(qualifier, pattern, excluded, replaced, renamed, at);
    }

    private String newName() {
        cursor.accept("AS");
        return cursor.identifier();
    }

    private int starQualifierLength() {
        int ahead = 0;
        while (cursor.peek(ahead).isName() && cursor.peek(ahead + 1).is(".")) {
            ahead += 2;
        }
        return ahead;
    }

    private <T> List<T> oneOrList(Supplier<T> item) {
        if (!cursor.accept("(")) {
            return List.of(item.get());
        }
        List<T> items = cursor.commaSeparated(item);
        cursor.expect(")");
        return items;
    }

    private SqlExpression chain(String operator, Supplier<SqlExpression> operand) {
        List<SqlExpression> operands = new ArrayList<>();
        do {
            operands.add(operand.get());
        } while (cursor.accept(operator));
        return operands.size() == 1 ? operands.get(0) : new Operation(operator, operands);
    }

    private SqlExpression negation() {
        if (cursor.accept("NOT")) {
            return operation("NOT", queries.nested(this::negation));
        }
        SqlExpression left = sum();
        while (true) {
            if (COMPARISONS.stream().anyMatch(cursor::at)) {
                left = comparison(left, cursor.next().value().replace("!=", "<>"));
            } else if (cursor.accept("IS", "NOT", "DISTINCT", "FROM")) {
                // DuckDB can hash a join on this operator. On the negation of its opposite, it tries every pair of
                // rows.
                left = operation("IS NOT DISTINCT FROM", left, sum());
            } else if (cursor.accept("IS")) {
                left = negatedIf(cursor.accept("NOT"), isPredicate(left));
            } else if (PREDICATES.stream().anyMatch(word -> cursor.at(word) || cursor.at("NOT", word))) {
                left = negatedIf(cursor.accept("NOT"), predicate(left));
            } else {
                return left;
            }
        }
    }

    private SqlExpression comparison(SqlExpression left, String operator) {
        boolean all = cursor.accept("ALL");
        if (all || cursor.accept("ANY") || cursor.accept("SOME")) {
            return new SqlExpression.Quantified(left, operator, all, queries.parenthesized());
        }
        return operation(operator, left, sum());
    }

    private SqlExpression isPredicate(SqlExpression left) {
        if (cursor.accept("NULL")) {
            return operation("IS NULL", left);
        }
        cursor.expect("DISTINCT", "FROM");
        return operation("IS DISTINCT FROM", left, sum());
    }

    private SqlExpression predicate(SqlExpression left) {
        SqlToken word = cursor.next();
        if (word.is("BETWEEN")) {
            SqlExpression low = sum();
            cursor.expect("AND");
            return operation("BETWEEN", left, low, sum());
        }
        if (word.is("IN")) {
            if (queries.atParenthesizedQuery()) {
                return new SqlExpression.Quantified(left, "=", false, queries.parenthesized());
            }
            return new Operation(
                    "IN",
                    Stream.concat(Stream.of(left), parenthesizedList().stream()).toList());
        }
        if (word.is("RLIKE") || word.is("REGEXP")) {
            return CallParser.call("REGEXP_LIKE", word, left, sum());
        }
        boolean all = cursor.accept("ALL");
        List<SqlExpression> patterns = all || cursor.accept("ANY") ? parenthesizedList() : List.of(sum());
        SqlExpression escape = cursor.accept("ESCAPE") ? primary() : null;
        List<SqlExpression> tests = patterns.stream()
                .map(pattern -> escape == null
                        ? CallParser.call(word.value(), word, left, pattern)
                        : CallParser.call(word.value(), word, left, pattern, escape))
                .toList();
        return new Operation(all ? "AND" : "OR", tests);
    }

    SqlExpression sum() {
        SqlExpression left = product();
        while (cursor.at("+") || cursor.at("-") || cursor.at("||")) {
            left = operation(cursor.next().value(), left, product());
        }
        return left;
    }

    private SqlExpression product() {
        SqlExpression left = signed();
        while (cursor.at("*") || cursor.at("/") || cursor.at("%")) {
            left = operation(cursor.next().value(), left, signed());
        }
        return left;
    }

    private SqlExpression signed() {
        if (cursor.accept("+")) {
            return queries.nested(this::signed);
        }
        if (!cursor.accept("-")) {
            return suffixed();
        }
        SqlExpression operand = queries.nested(this::signed);
        return operand instanceof Literal literal && literal.value().content() instanceof BigDecimal number
                ? new Literal(new SqlValue(literal.value().type(), number.negate()))
                : operation("NEGATE", operand);
    }

    private SqlExpression suffixed() {
        SqlExpression value = primary();
        boolean inPath = false;
        while (true) {
            SqlToken at = cursor.peek();
            if (cursor.accept("::")) {
                value = castTo(value, false);
                inPath = false;
            } else if (cursor.accept("[")) {
                value = CallParser.call("GET", at, value, expression());
                cursor.expect("]");
                inPath = true;
            } else if ((at.is(":") || (inPath && at.is("."))) && cursor.peek(1).isName()) {
                cursor.next();
                SqlToken key = cursor.next();
                // Unlike column names, the keys of a path keep their case.
                value = CallParser.call(
                        "GET", at, value, text(key.kind() == SqlToken.Kind.WORD ? key.text() : key.value()));
                inPath = true;
            } else {
                ReservedWords.rejectUnsupported(cursor, "COLLATE", "( + )", "->");
                return value;
            }
        }
    }

    /** Consumes the target type of a cast. */
    SqlExpression castTo(SqlExpression operand, boolean orNull) {
        boolean alias = cursor.at("TIMESTAMP");
        ColumnType type = DataTypeParser.readCastTarget(cursor);
        return new SqlExpression.Cast(
                operand, type, orNull, alias && !cursor.previous().is("ZONE"));
    }

    SqlExpression primary() {
        SqlToken token = cursor.peek();
        return switch (token.kind()) {
            case NUMBER -> number(cursor.next());
            case STRING -> text(cursor.string());
            case VARIABLE ->
                Character.isDigit(cursor.next().value().charAt(0))
                        ? new SqlExpression.Name(List.of(token.text()), token)
                        : new SqlExpression.Variable(token.value(), true, token);
            case SYMBOL -> symbolOperand(token);
            case WORD, QUOTED_NAME -> wordOperand(token);
            case END -> throw token.unexpected();
        };
    }

    private SqlExpression symbolOperand(SqlToken token) {
        if (cursor.at("*", "*")) {
            throw SqlError.unsupported("the spread operator");
        }
        if (queries.atParenthesizedQuery()) {
            return new SqlExpression.Subquery(queries.parenthesized());
        }
        if (token.is("(")) {
            List<SqlExpression> items = parenthesizedList();
            if (cursor.at("OVER", "(")) {
                throw SqlError.unsupported("OVER after a call in parentheses");
            }
            return items.size() == 1 ? items.get(0) : new SqlExpression.Tuple(items);
        }
        if (cursor.accept("?")) {
            return new SqlExpression.Variable(String.valueOf(++questionMarks), false, token);
        }
        if (cursor.accept(":")) {
            String name =
                    cursor.peek().kind() == SqlToken.Kind.NUMBER ? cursor.next().value() : cursor.identifier();
            return new SqlExpression.Variable(name, false, token);
        }
        if (cursor.accept("[")) {
            List<SqlExpression> items = cursor.at("]") ? List.of() : cursor.commaSeparated(this::expression);
            cursor.expect("]");
            return CallParser.call("ARRAY_CONSTRUCT", token, items.toArray(SqlExpression[]::new));
        }
        cursor.expect("{");
        if (atStar()) {
            SqlExpression columns = star();
            cursor.expect("}");
            return CallParser.call("OBJECT_CONSTRUCT", token, columns);
        }
        List<List<SqlExpression>> pairs = cursor.at("}")
                ? List.of()
                : cursor.commaSeparated(() -> {
                    SqlExpression key = text(cursor.string());
                    cursor.expect(":");
                    return List.of(key, expression());
                });
        cursor.expect("}");
        return CallParser.call(
                "OBJECT_CONSTRUCT", token, pairs.stream().flatMap(List::stream).toArray(SqlExpression[]::new));
    }

    private SqlExpression wordOperand(SqlToken token) {
        SqlExpression inherited = queries.hierarchicalOperand();
        if (inherited != null) {
            return inherited;
        }
        if (cursor.accept("NULL")) {
            return NULL;
        }
        if (cursor.accept("TRUE") || cursor.accept("FALSE")) {
            return new Literal(SqlValue.bool(token.is("TRUE")));
        }
        if (cursor.accept("CASE")) {
            return caseExpression();
        }
        if (cursor.accept("EXISTS")) {
            return new SqlExpression.Exists(queries.parenthesized());
        }
        if (cursor.peek(1).kind() == SqlToken.Kind.STRING) {
            if (token.is("X") && cursor.peek(1).start() == token.end()) {
                cursor.next();
                return CallParser.call("TO_BINARY", token, text(cursor.string()), text("HEX"));
            }
            if (cursor.accept("INTERVAL")) {
                String amount = cursor.string();
                boolean typed = amount.matches("[-+]?\\d+") && ReservedWords.isName(cursor.peek()) && !cursor.at("END");
                return new SqlExpression.Interval(typed ? amount + " " + cursor.identifier() : amount, typed);
            }
            if (TYPED_LITERALS.stream().anyMatch(token::is)) {
                ColumnType type = DataTypeParser.readCastTarget(cursor);
                return new SqlExpression.Cast(text(cursor.string()), type, false, token.is("TIMESTAMP"));
            }
        }
        return calls.callOrName();
    }

    private SqlExpression caseExpression() {
        SqlExpression operand = cursor.at("WHEN") ? null : expression();
        List<SqlExpression> tests = new ArrayList<>();
        List<SqlExpression> results = new ArrayList<>();
        do {
            cursor.expect("WHEN");
            tests.add(expression());
            cursor.expect("THEN");
            results.add(expression());
        } while (cursor.at("WHEN"));
        SqlExpression otherwise = cursor.accept("ELSE") ? expression() : NULL;
        cursor.expect("END");
        return new SqlExpression.Case(operand, tests, results, otherwise);
    }

    static Literal text(String text) {
        return new Literal(SqlValue.textLiteral(text));
    }

    /** A number gets the narrowest type that holds it, so 1.50 is a NUMBER(2,1). Beyond 38 digits it is a FLOAT. */
    private static Literal number(SqlToken token) {
        try {
            BigDecimal number = new BigDecimal(token.value()).stripTrailingZeros();
            int scale = Math.max(0, number.scale());
            long precision = Math.max(1, (long) number.precision() - number.scale()) + scale;
            return new Literal(
                    precision > ColumnType.MAX_PRECISION
                            ? new SqlValue(ColumnType.REAL, number.doubleValue())
                            : new SqlValue(ColumnType.number((int) precision, scale), number.setScale(scale)));
        } catch (NumberFormatException | ArithmeticException outOfRange) {
            throw token.unexpected();
        }
    }

    private static SqlExpression negatedIf(boolean negated, SqlExpression test) {
        return negated ? operation("NOT", test) : test;
    }

    private static SqlExpression operation(String operator, SqlExpression... operands) {
        return new Operation(operator, List.of(operands));
    }
}
