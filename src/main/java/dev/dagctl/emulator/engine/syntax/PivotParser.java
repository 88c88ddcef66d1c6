package dev.dagctl.emulator.engine.syntax;

import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.SqlError;
import java.util.List;

/** Parses PIVOT and UNPIVOT. */
final class PivotParser {
    private final SqlCursor cursor;
    private final QueryParser queries;
    private final ExpressionParser expressions;

    PivotParser(SqlCursor cursor, QueryParser queries) {
        this.cursor = cursor;
        this.queries = queries;
        this.expressions = queries.expressions();
    }

    boolean isNext() {
        return cursor.at("PIVOT", "(") || cursor.at("UNPIVOT");
    }

    TableSource read(TableSource source) {
        TableSource turned = cursor.next().is("PIVOT") ? pivot(source) : unpivot(source);
        cursor.expect(")");
        return turned;
    }

    private TableSource pivot(TableSource source) {
        cursor.expect("(");
        if (!(expressions.expression() instanceof SqlExpression.Call aggregate) || !cursor.accept("FOR")) {
            throw SqlError.unsupported("PIVOT of other than one aggregate with no alias");
        }
        SqlExpression.Name key = expressions.name();
        TableSource.PivotValues values;
        if (cursor.accept("IN", "(", "ANY")) {
            values = new TableSource.PivotValues.Any(expressions.orderBy());
            cursor.expect(")");
        } else if (cursor.at("IN", "(", "SELECT") || cursor.at("IN", "(", "WITH")) {
            cursor.next();
            values = new TableSource.PivotValues.Queried(queries.parenthesized());
        } else {
            values = new TableSource.PivotValues.Listed(inList());
        }
        SqlExpression otherwise = cursor.accept("DEFAULT", "ON", "NULL") ? expressions.primary() : null;
        return new TableSource.Pivot(source, aggregate, key, values, otherwise);
    }

    private TableSource unpivot(TableSource source) {
        boolean keepsNulls = !cursor.accept("EXCLUDE", "NULLS") && cursor.accept("INCLUDE", "NULLS");
        cursor.expect("(");
        String value = ReservedWords.name(cursor);
        cursor.expect("FOR");
        return new TableSource.Unpivot(source, keepsNulls, value, ReservedWords.name(cursor), inList());
    }

    private List<SqlQuery.SelectItem> inList() {
        cursor.expect("IN");
        cursor.expect("(");
        List<SqlQuery.SelectItem> items = cursor.commaSeparated(queries::item);
        cursor.expect(")");
        return items;
    }
}
