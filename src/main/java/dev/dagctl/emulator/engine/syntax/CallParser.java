package dev.dagctl.emulator.engine.syntax;

import dev.dagctl.emulator.parsing.DataTypeParser;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.parsing.SqlToken;
import dev.dagctl.emulator.result.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Parses an expression that starts with a name: a column, or a function call with its special syntax and OVER clause.
 */
final class CallParser {
    private static final List<String> NEED_NO_PARENTHESES =
            List.of("CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "CURRENT_USER", "LOCALTIME", "LOCALTIMESTAMP");
    private static final List<String> RESERVED_FUNCTIONS = List.of("LIKE", "ILIKE", "RLIKE", "REGEXP", "INSERT");

    /** For each function that takes a date part, which may be a bare word, the index of that argument. */
    private static final Map<String, Integer> DATE_PART_AT = Map.of(
            "DATEADD",
            0,
            "TIMEADD",
            0,
            "TIMESTAMPADD",
            0,
            "DATEDIFF",
            0,
            "TIMEDIFF",
            0,
            "TIMESTAMPDIFF",
            0,
            "DATE_TRUNC",
            0,
            "DATE_PART",
            0,
            "LAST_DAY",
            1);

    private final SqlCursor cursor;
    private final ExpressionParser expressions;

    CallParser(SqlCursor cursor, ExpressionParser expressions) {
        this.cursor = cursor;
        this.expressions = expressions;
    }

    static SqlExpression call(String function, SqlToken at, SqlExpression... arguments) {
        return new SqlExpression.Call(QualifiedName.of(function), List.of(arguments), SqlExpression.Modifiers.NONE, at);
    }

    SqlExpression callOrName() {
        SqlToken at = cursor.peek();
        boolean reserved = RESERVED_FUNCTIONS.stream().anyMatch(word -> cursor.at(word, "("));
        SqlExpression.Name name =
                reserved ? new SqlExpression.Name(List.of(cursor.identifier()), at) : expressions.name();
        ReservedWords.rejectUnsupported(cursor, "( + )");
        if (!cursor.accept("(")) {
            return NEED_NO_PARENTHESES.stream().anyMatch(at::is) ? call(at.value(), at) : name;
        }
        SqlExpression special = specialForm(at);
        if (special != null) {
            cursor.expect(")");
            return special;
        }
        QualifiedName function = new QualifiedName(name.parts());
        boolean distinct = !cursor.accept("ALL") && cursor.accept("DISTINCT");
        List<SqlExpression> arguments = arguments(DATE_PART_AT.getOrDefault(function.toString(), -1));
        boolean ignoreNulls = ignoreNulls();
        cursor.expect(")");
        List<SqlExpression.Ordering> withinGroup = List.of();
        if (cursor.accept("WITHIN", "GROUP", "(")) {
            withinGroup = expressions.orderBy();
            cursor.expect(")");
        }
        if (at.is("NTH_VALUE") && Stream.of("OVER", "IGNORE", "RESPECT").anyMatch(cursor.peek(2)::is)) {
            ReservedWords.rejectUnsupported(cursor, "FROM LAST");
            cursor.accept("FROM", "FIRST");
        }
        ignoreNulls |= ignoreNulls();
        SqlExpression.Window window = cursor.accept("OVER") ? window() : null;
        return new SqlExpression.Call(
                function, arguments, new SqlExpression.Modifiers(distinct, ignoreNulls, withinGroup, window), at);
    }

    private @Nullable SqlExpression specialForm(SqlToken name) {
        if (name.is("CAST") || name.is("TRY_CAST")) {
            SqlExpression operand = expressions.expression();
            cursor.expect("AS");
            return expressions.castTo(operand, name.is("TRY_CAST"));
        }
        if (name.is("SEARCH") || name.is("SEARCH_IP")) {
            // Their arguments have a syntax of their own.
            throw SqlError.unsupported("function " + name.value());
        }
        if (name.is("ROUND") && cursor.at("EXPR", "=>")) {
            List<SqlExpression> arguments = new ArrayList<>();
            for (String parameter : List.of("EXPR", "SCALE", "ROUNDING_MODE")) {
                if (cursor.accept(parameter, "=>") || cursor.accept(",", parameter, "=>")) {
                    arguments.add(expressions.expression());
                } else if (!cursor.at(")")) {
                    throw SqlError.unsupported("named arguments of ROUND in another order");
                }
            }
            return call("ROUND", name, arguments.toArray(SqlExpression[]::new));
        }
        if (name.is("EXTRACT") || (name.is("DATE_PART") && cursor.peek(1).is("FROM"))) {
            SqlExpression part = ExpressionParser.text(cursor.next().value());
            cursor.expect(cursor.at(",") ? "," : "FROM");
            return call("DATE_PART", name, part, expressions.expression());
        }
        if (name.is("FILTER") || name.is("TRANSFORM") || name.is("REDUCE")) {
            List<SqlExpression> arguments =
                    cursor.commaSeparated(() -> atLambda() ? lambda() : expressions.expression());
            return call(name.value(), name, arguments.toArray(SqlExpression[]::new));
        }
        if (name.is("POSITION")) {
            List<SqlExpression> arguments = new ArrayList<>(List.of(expressions.sum()));
            cursor.expect(cursor.at(",") ? "," : "IN");
            arguments.addAll(cursor.commaSeparated(expressions::expression));
            return call("POSITION", name, arguments.toArray(SqlExpression[]::new));
        }
        return name.is("IDENTIFIER") ? new SqlExpression.IdentifierCall(expressions.expression(), name) : null;
    }

    /** Whether an arrow comes before the end of this argument. */
    private boolean atLambda() {
        int depth = 0;
        for (int ahead = 0; depth >= 0 && cursor.peek(ahead).kind() != SqlToken.Kind.END; ahead++) {
            SqlToken token = cursor.peek(ahead);
            if (depth == 0 && (token.is("->") || token.is(","))) {
                return token.is("->");
            }
            depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
        }
        return false;
    }

    private SqlExpression lambda() {
        boolean enclosed = cursor.accept("(");
        List<SqlExpression.LambdaParameter> parameters = cursor.commaSeparated(() -> new SqlExpression.LambdaParameter(
                cursor.identifier(), cursor.peek().isName() ? DataTypeParser.readCastTarget(cursor) : null));
        if (enclosed) {
            cursor.expect(")");
        }
        cursor.expect("->");
        return new SqlExpression.Lambda(parameters, expressions.expression());
    }

    private List<SqlExpression> arguments(int datePartAt) {
        List<SqlExpression> arguments = new ArrayList<>();
        if (cursor.at(")")) {
            return arguments;
        }
        do {
            if (cursor.peek(1).is("=>")) {
                throw SqlError.unsupported("named arguments of a scalar function");
            } else if (arguments.size() == datePartAt && cursor.peek().isName()) {
                arguments.add(ExpressionParser.text(cursor.identifier()));
            } else {
                arguments.add(expressions.atStar() ? expressions.star() : expressions.expression());
            }
        } while (cursor.accept(","));
        return arguments;
    }

    private boolean ignoreNulls() {
        return !cursor.accept("RESPECT", "NULLS") && cursor.accept("IGNORE", "NULLS");
    }

    private SqlExpression.Window window() {
        cursor.expect("(");
        List<SqlExpression> partition =
                cursor.accept("PARTITION", "BY") ? cursor.commaSeparated(expressions::expression) : List.of();
        List<SqlExpression.Ordering> order = expressions.orderBy();
        String frame = "";
        if (!order.isEmpty() && (cursor.at("ROWS") || cursor.at("RANGE"))) {
            frame = cursor.next().value();
            if (cursor.accept("BETWEEN")) {
                frame += " BETWEEN " + frameBound() + " AND";
                cursor.expect("AND");
            }
            frame += " " + frameBound();
        }
        cursor.expect(")");
        return new SqlExpression.Window(partition, order, frame);
    }

    private String frameBound() {
        if (cursor.accept("CURRENT", "ROW")) {
            return "CURRENT ROW";
        }
        String distance;
        if (cursor.accept("INTERVAL")) {
            String interval = cursor.string();
            if (!interval.matches("(?i)\\d+ (year|quarter|month|week|day|hour|minute|second)s?")) {
                throw SqlError.unsupported("a window frame of INTERVAL " + interval);
            }
            distance = "INTERVAL '" + interval + "'";
        } else {
            distance = cursor.accept("UNBOUNDED")
                    ? "UNBOUNDED"
                    : cursor.expect(SqlToken.Kind.NUMBER).value();
        }
        cursor.expect(cursor.at("PRECEDING") ? "PRECEDING" : "FOLLOWING");
        return distance + " " + cursor.previous().value();
    }
}
