package dev.dagctl.emulator.engine.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The syntax tree of a query. */
public sealed interface SqlQuery {
    record Select(
            boolean distinct,
            List<SelectItem> items,
            @Nullable TableSource from,
            @Nullable SqlExpression where,
            @Nullable Grouping grouping,
            @Nullable SqlExpression having,
            @Nullable SqlExpression qualify)
            implements SqlQuery {}

    record Values(List<List<SqlExpression>> rows) implements SqlQuery {}

    /** A set operation: UNION or UNION ALL, each with an optional BY NAME, EXCEPT or INTERSECT. */
    record SetOperation(SqlQuery left, String operator, SqlQuery right) implements SqlQuery {}

    record Ordered(
            SqlQuery query,
            List<SqlExpression.Ordering> order,
            @Nullable SqlExpression limit,
            @Nullable SqlExpression offset)
            implements SqlQuery {}

    record With(List<CommonTable> definitions, SqlQuery query) implements SqlQuery {}

    /** A common table expression. */
    record CommonTable(String name, List<String> columns, SqlQuery query) {}

    record SelectItem(SqlExpression expression, @Nullable String alias, String text) {}

    /** A GROUP BY clause. A plain list has one set; GROUP BY ALL has none. */
    record Grouping(Kind kind, List<List<SqlExpression>> sets) {
        public enum Kind {
            PLAIN,
            ALL,
            SETS
        }
    }
}
