package dev.dagctl.emulator.engine.syntax;

import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses GROUP BY. Any use of ROLLUP, CUBE or GROUPING SETS is expanded to a list of grouping sets. */
final class GroupingParser {
    private static final int MAX_SETS = 4096;

    private final SqlCursor cursor;
    private final QueryParser queries;

    GroupingParser(SqlCursor cursor, QueryParser queries) {
        this.cursor = cursor;
        this.queries = queries;
    }

    SqlQuery.@Nullable Grouping read() {
        if (!cursor.accept("GROUP", "BY")) {
            return null;
        }
        if (cursor.accept("ALL")) {
            return new SqlQuery.Grouping(SqlQuery.Grouping.Kind.ALL, List.of());
        }
        List<List<SqlExpression>> sets = List.of(List.of());
        for (List<List<SqlExpression>> element : cursor.commaSeparated(this::element)) {
            sets = product(sets, element);
        }
        return new SqlQuery.Grouping(
                sets.size() == 1 && !sets.get(0).isEmpty() ? SqlQuery.Grouping.Kind.PLAIN : SqlQuery.Grouping.Kind.SETS,
                sets);
    }

    private List<List<SqlExpression>> element() {
        List<List<SqlExpression>> sets = new ArrayList<>();
        if (cursor.accept("GROUPING", "SETS", "(")) {
            cursor.commaSeparated(() -> queries.nested(this::element)).forEach(sets::addAll);
        } else if (cursor.accept("ROLLUP", "(")) {
            List<List<SqlExpression>> keys = cursor.commaSeparated(this::keys);
            for (int count = keys.size(); count >= 0; count--) {
                sets.add(keys.stream().limit(count).flatMap(List::stream).toList());
            }
        } else if (cursor.accept("CUBE", "(")) {
            sets.add(List.of());
            for (List<SqlExpression> key : cursor.commaSeparated(this::keys)) {
                sets = product(sets, List.of(key, List.of()));
            }
        } else {
            return List.of(keys());
        }
        cursor.expect(")");
        return sets;
    }

    private List<SqlExpression> keys() {
        if (cursor.accept("(", ")")) {
            return List.of();
        }
        SqlExpression key = queries.expressions().expression();
        return key instanceof SqlExpression.Tuple tuple ? tuple.items() : List.of(key);
    }

    private static List<List<SqlExpression>> product(List<List<SqlExpression>> left, List<List<SqlExpression>> right) {
        if ((long) left.size() * right.size() > MAX_SETS) {
            throw SqlError.unsupported("more than " + MAX_SETS + " grouping sets");
        }
        return left.stream()
                .flatMap(one -> right.stream()
                        .map(other ->
                                Stream.concat(one.stream(), other.stream()).toList()))
                .toList();
    }
}
