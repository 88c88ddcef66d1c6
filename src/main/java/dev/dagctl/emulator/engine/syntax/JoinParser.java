package dev.dagctl.emulator.engine.syntax;

import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.SqlError;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Parses the joins of a FROM clause. */
final class JoinParser {
    private final SqlCursor cursor;
    private final QueryParser queries;

    JoinParser(SqlCursor cursor, QueryParser queries) {
        this.cursor = cursor;
        this.queries = queries;
    }

    TableSource read() {
        TableSource left = queries.source();
        int withoutCondition = 0;
        while (true) {
            if (cursor.accept(",")) {
                left = new TableSource.Join(left, "INNER", queries.source(), null, List.of(), false);
            } else if (Stream.of("ASOF", "CROSS", "NATURAL", "INNER", "LEFT", "RIGHT", "FULL", "JOIN")
                            .anyMatch(cursor::at)
                    || cursor.at("DIRECTED", "JOIN")) {
                TableSource.Join join = join(left);
                withoutCondition += join.on() == null && join.using().isEmpty() && !join.natural() ? 1 : 0;
                left = join;
            } else if (withoutCondition > 0 && cursor.at("ON")) {
                throw SqlError.unsupported("nested joins without parentheses");
            } else {
                return left;
            }
        }
    }

    private TableSource.Join join(TableSource left) {
        boolean natural = cursor.accept("NATURAL");
        String kind = "INNER";
        if (cursor.accept("LEFT") || cursor.accept("RIGHT") || cursor.accept("FULL")) {
            kind = cursor.previous().value();
            cursor.accept("OUTER");
        } else if (cursor.accept("ASOF")) {
            kind = TableSource.Join.ASOF;
        } else if (!cursor.accept("CROSS")) {
            cursor.accept("INNER");
        }
        // DIRECTED only fixes the order in which the tables are scanned.
        cursor.accept("DIRECTED");
        cursor.expect("JOIN");
        TableSource right = queries.source();
        SqlExpression match = kind.equals(TableSource.Join.ASOF) ? matchCondition() : null;
        SqlExpression on = natural ? null : queries.clause("ON");
        List<String> using = !natural && on == null && cursor.accept("USING") ? queries.names() : List.of();
        if (match != null) {
            if (on != null && !isEqualities(on)) {
                throw SqlError.compilation(
                        1003, "42000", "The ON clause of an ASOF JOIN takes only equality conditions joined by AND.");
            }
            on = on == null ? match : new SqlExpression.Operation("AND", List.of(on, match));
        }
        return new TableSource.Join(left, kind, right, on, using, natural);
    }

    private SqlExpression matchCondition() {
        cursor.expect("MATCH_CONDITION", "(");
        SqlExpression match = queries.expressions().expression();
        cursor.expect(")");
        if (!(match instanceof SqlExpression.Operation comparison
                && Set.of("<", "<=", ">", ">=").contains(comparison.operator()))) {
            throw SqlError.compilation(1003, "42000", "MATCH_CONDITION takes one comparison with >=, >, <= or <.");
        }
        return match;
    }

    private static boolean isEqualities(SqlExpression condition) {
        return condition instanceof SqlExpression.Operation operation
                && (operation.operator().equals("=")
                        || (operation.operator().equals("AND")
                                && operation.operands().stream().allMatch(JoinParser::isEqualities)));
    }
}
