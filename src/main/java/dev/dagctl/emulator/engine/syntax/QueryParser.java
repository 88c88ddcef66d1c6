package dev.dagctl.emulator.engine.syntax;

import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.parsing.SqlToken;
import dev.dagctl.emulator.result.SqlError;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses queries. An instance is used for one statement. */
public final class QueryParser {
    private static final int MAX_DEPTH = 100;

    private final SqlCursor cursor;
    private final ExpressionParser expressions;
    private final PivotParser pivots;
    private final JoinParser joins;
    /** Collects the hierarchical expressions of the SELECT that is being parsed. */
    private @Nullable HierarchyParser hierarchy;

    private int depth;

    public QueryParser(SqlCursor cursor) {
        this.cursor = cursor;
        this.expressions = new ExpressionParser(cursor, this);
        this.pivots = new PivotParser(cursor, this);
        this.joins = new JoinParser(cursor, this);
    }

    /** Parses a text that consists of exactly one query. */
    public static SqlQuery parse(String text) {
        SqlCursor cursor = new SqlCursor(text);
        SqlQuery query = new QueryParser(cursor).query();
        cursor.expectEnd();
        return query;
    }

    /** Parses a text that consists of one expression or one scalar query. */
    public static SqlExpression parseValue(String text) {
        SqlCursor cursor = new SqlCursor(text);
        QueryParser parser = new QueryParser(cursor);
        SqlExpression value = cursor.at("SELECT") || cursor.at("WITH")
                ? new SqlExpression.Subquery(parser.query())
                : parser.expressions.expression();
        cursor.expectEnd();
        return value;
    }

    public ExpressionParser expressions() {
        return expressions;
    }

    public SqlQuery query() {
        return nested(() -> cursor.accept("WITH") ? with() : ordered(union()));
    }

    <T> T nested(Supplier<T> part) {
        if (++depth > MAX_DEPTH) {
            throw SqlError.unsupported("SQL nested more than " + MAX_DEPTH + " deep");
        }
        T parsed = part.get();
        depth--;
        return parsed;
    }

    /**
     * Distinguishes {@code ((SELECT 1) UNION ...)} from {@code ((SELECT 1) + 1)} by what follows each inner
     * parenthesis.
     */
    boolean atParenthesizedQuery() {
        int opening = 0;
        while (opening <= MAX_DEPTH && cursor.peek(opening).is("(")) {
            opening++;
        }
        if (opening == 0
                || !(cursor.peek(opening).is("SELECT") || cursor.peek(opening).is("WITH"))) {
            return false;
        }
        int open = opening;
        for (int ahead = opening; opening > 1 && cursor.peek(ahead).kind() != SqlToken.Kind.END; ahead++) {
            open += cursor.peek(ahead).is("(") ? 1 : cursor.peek(ahead).is(")") ? -1 : 0;
            if (open < opening) {
                opening = open;
                if (Stream.of(")", "UNION", "EXCEPT", "MINUS", "INTERSECT", "ORDER", "LIMIT")
                        .noneMatch(cursor.peek(ahead + 1)::is)) {
                    return false;
                }
            }
        }
        return true;
    }

    SqlQuery parenthesized() {
        cursor.expect("(");
        SqlQuery query = cursor.at("VALUES") ? values() : query();
        cursor.expect(")");
        return query;
    }

    SqlQuery.Values values() {
        cursor.expect("VALUES");
        return new SqlQuery.Values(cursor.commaSeparated(expressions::parenthesizedList));
    }

    private SqlQuery with() {
        cursor.accept("RECURSIVE");
        List<SqlQuery.CommonTable> definitions = new ArrayList<>();
        do {
            String name = ReservedWords.name(cursor);
            List<String> columns = names();
            cursor.expect("AS");
            definitions.add(new SqlQuery.CommonTable(name, columns, parenthesized()));
        } while (cursor.accept(",") && !cursor.at("SELECT"));
        return new SqlQuery.With(definitions, query());
    }

    private SqlQuery ordered(SqlQuery query) {
        List<SqlExpression.Ordering> order = expressions.orderBy();
        SqlExpression limit = cursor.accept("LIMIT") ? expressions.primary() : null;
        SqlExpression offset = null;
        if (cursor.accept("OFFSET")) {
            offset = expressions.primary();
            skipAny("ROW", "ROWS");
        }
        if (limit == null && cursor.accept("FETCH")) {
            skipAny("FIRST", "NEXT");
            limit = expressions.primary();
            skipAny("ROW", "ROWS");
            cursor.accept("ONLY");
        }
        ReservedWords.rejectUnsupported(cursor, "FOR UPDATE");
        return order.isEmpty() && limit == null && offset == null
                ? query
                : new SqlQuery.Ordered(query, order, limit, offset);
    }

    private SqlQuery union() {
        SqlQuery left = intersection();
        while (cursor.at("UNION") || cursor.at("EXCEPT") || cursor.at("MINUS")) {
            SqlToken at = cursor.next();
            String operator = !at.is("UNION") ? "EXCEPT" : cursor.accept("ALL") ? "UNION ALL" : "UNION";
            cursor.accept("DISTINCT");
            if (at.is("UNION") && cursor.accept("BY", "NAME")) {
                operator += " BY NAME";
            }
            left = new SqlQuery.SetOperation(left, operator, intersection());
        }
        return left;
    }

    private SqlQuery intersection() {
        SqlQuery left = operand();
        while (cursor.accept("INTERSECT")) {
            cursor.accept("DISTINCT");
            left = new SqlQuery.SetOperation(left, "INTERSECT", operand());
        }
        return left;
    }

    private SqlQuery operand() {
        if (cursor.at("(")) {
            return parenthesized();
        }
        cursor.expect("SELECT");
        HierarchyParser enclosing = hierarchy;
        HierarchyParser own = new HierarchyParser(cursor, expressions);
        hierarchy = own;
        boolean distinct = !cursor.accept("ALL") && cursor.accept("DISTINCT");
        SqlExpression top =
                cursor.peek(1).kind() == SqlToken.Kind.NUMBER && cursor.accept("TOP") ? expressions.primary() : null;
        List<SqlQuery.SelectItem> items = new ArrayList<>();
        do {
            items.add(item());
        } while (cursor.accept(",") && !cursor.at("FROM") && !cursor.at(")") && !cursor.atEnd());
        ReservedWords.rejectUnsupported(cursor, "INTO");
        TableSource from = cursor.accept("FROM") ? own.read(from()) : null;
        SqlQuery select = new SqlQuery.Select(
                distinct,
                items,
                from,
                clause("WHERE"),
                new GroupingParser(cursor, this).read(),
                clause("HAVING"),
                clause("QUALIFY"));
        hierarchy = enclosing;
        return top == null ? select : new SqlQuery.Ordered(select, expressions.orderBy(), top, null);
    }

    /** Parses PRIOR, CONNECT_BY_ROOT or SYS_CONNECT_BY_PATH, if one is next. */
    @Nullable
    SqlExpression hierarchicalOperand() {
        return hierarchy == null ? null : hierarchy.operand();
    }

    SqlQuery.SelectItem item() {
        if (expressions.atStar()) {
            return new SqlQuery.SelectItem(expressions.star(), null, "*");
        }
        SqlToken first = cursor.peek();
        SqlExpression expression = expressions.expression();
        String text = cursor.textFrom(first);
        return new SqlQuery.SelectItem(expression, ReservedWords.alias(cursor), text);
    }

    @Nullable
    SqlExpression clause(String keyword) {
        return cursor.accept(keyword) ? expressions.expression() : null;
    }

    TableSource from() {
        return joins.read();
    }

    TableSource source() {
        TableSource unaliased = unaliased();
        TableSource source = aliased(
                unaliased instanceof TableSource.Table table
                                && table.readMode() == TableSource.ReadMode.ROWS
                                && TimeTravelClause.isNext(cursor)
                        ? new TableSource.Historical(table, TimeTravelClause.read(cursor, this))
                        : unaliased);
        while (pivots.isNext()) {
            source = aliased(pivots.read(source));
        }
        return cursor.accept("SAMPLE") || cursor.accept("TABLESAMPLE") ? sample(source) : source;
    }

    private TableSource sample(TableSource source) {
        ReservedWords.rejectUnsupported(cursor, "SYSTEM", "BLOCK");
        skipAny("BERNOULLI", "ROW");
        cursor.expect("(");
        TableSource sample = new TableSource.Sample(source, expressions.primary(), cursor.accept("ROWS"));
        cursor.expect(")");
        if (cursor.at("SEED") || cursor.at("REPEATABLE") || ReservedWords.alias(cursor) != null) {
            throw SqlError.unsupported("SAMPLE followed by a seed or an alias");
        }
        return sample;
    }

    private TableSource aliased(TableSource source) {
        rejectTableClauses();
        String alias = pivots.isNext() ? null : ReservedWords.alias(cursor);
        if (alias == null) {
            return source;
        }
        TableSource aliased = new TableSource.Aliased(source, alias, names());
        rejectTableClauses();
        return aliased;
    }

    private void rejectTableClauses() {
        ReservedWords.rejectUnsupported(cursor, "AT (", "BEFORE (", "CHANGES (", "MATCH_RECOGNIZE (");
    }

    private TableSource unaliased() {
        boolean lateral = cursor.accept("LATERAL");
        if (StageSourceParser.isNext(cursor)) {
            return StageSourceParser.read(cursor);
        }
        if (cursor.at("VALUES")) {
            return new TableSource.Derived(values(), false);
        }
        if (atParenthesizedQuery()) {
            return new TableSource.Derived(parenthesized(), lateral);
        }
        TableSource inner;
        if (cursor.accept("(")) {
            inner = nested(this::from);
        } else if (cursor.accept("DYNAMIC_TABLE_REFRESH_BOUNDARY", "(")) {
            inner = new TableSource.Table(table().name(), TableSource.ReadMode.BOUNDARY);
        } else if (cursor.accept("DIRECTORY", "(")) {
            cursor.expect("@");
            inner = new TableSource.Table(table().name(), TableSource.ReadMode.DIRECTORY);
        } else if (cursor.accept("TABLE", "(")) {
            inner = cursor.peek().isName() ? tableFunction() : new TableSource.Table(expressions.primary());
        } else {
            return lateral ? tableFunction() : tableWithChanges();
        }
        cursor.expect(")");
        return inner;
    }

    private TableSource tableWithChanges() {
        TableSource.Table table = table();
        if (!cursor.accept("CHANGES", "(")) {
            return table;
        }
        boolean appends = cursor.accept("INFORMATION", "=>", "APPEND_ONLY");
        if (!appends) {
            cursor.accept("INFORMATION", "=>", "DEFAULT");
        }
        cursor.expect(")");
        return new TableSource.Table(
                table.name(), appends ? TableSource.ReadMode.APPENDS : TableSource.ReadMode.CHANGES);
    }

    TableSource.Table table() {
        if (cursor.accept("IDENTIFIER", "(")) {
            TableSource.Table table = new TableSource.Table(expressions.primary());
            cursor.expect(")");
            return table;
        }
        if (!ReservedWords.isName(cursor.peek())) {
            throw cursor.unexpected();
        }
        return new TableSource.Table(
                ExpressionParser.text(cursor.qualifiedName().toString()));
    }

    private TableSource tableFunction() {
        QualifiedName name = cursor.qualifiedName();
        List<SqlExpression> positional = new ArrayList<>();
        Map<String, SqlExpression> named = new LinkedHashMap<>();
        cursor.expect("(");
        if (!cursor.at(")")) {
            do {
                if (cursor.peek(1).is("=>")) {
                    SqlToken parameter = cursor.next();
                    cursor.expect("=>");
                    if (named.put(parameter.value(), expressions.expression()) != null) {
                        throw parameter.unexpected();
                    }
                } else {
                    positional.add(expressions.expression());
                }
            } while (cursor.accept(","));
        }
        cursor.expect(")");
        return new TableSource.TableFunction(name, positional, named);
    }

    /** Consumes a parenthesized list of names, if one is next. */
    List<String> names() {
        if (!cursor.accept("(")) {
            return List.of();
        }
        List<String> names = cursor.commaSeparated(() -> ReservedWords.name(cursor));
        cursor.expect(")");
        return names;
    }

    private void skipAny(String one, String other) {
        if (!cursor.accept(one)) {
            cursor.accept(other);
        }
    }
}
