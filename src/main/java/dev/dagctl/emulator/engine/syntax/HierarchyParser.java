package dev.dagctl.emulator.engine.syntax;

import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.parsing.SqlToken;
import dev.dagctl.emulator.result.SqlError;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Parses START WITH and CONNECT BY for one SELECT. Each use of PRIOR, CONNECT_BY_ROOT or SYS_CONNECT_BY_PATH becomes a
 * hidden column of the hierarchy, named by its text.
 */
final class HierarchyParser {
    private final SqlCursor cursor;
    private final ExpressionParser expressions;
    private final Map<String, TableSource.Inherited> inherited = new LinkedHashMap<>();
    private boolean inCondition;

    HierarchyParser(SqlCursor cursor, ExpressionParser expressions) {
        this.cursor = cursor;
        this.expressions = expressions;
    }

    /** Parses an expression that refers to a row's ancestors, if one is next. */
    @Nullable
    SqlExpression operand() {
        SqlToken first = cursor.peek();
        TableSource.Inherited column;
        if (inCondition && cursor.accept("PRIOR")) {
            column = new TableSource.Inherited(TableSource.Inherited.Kind.PRIOR, expressions.primary(), "");
        } else if (first.is("CONNECT_BY_ROOT")
                && (ReservedWords.isName(cursor.peek(1)) || cursor.peek(1).is("("))) {
            cursor.next();
            column = new TableSource.Inherited(TableSource.Inherited.Kind.ROOT, expressions.primary(), "");
        } else if (cursor.accept("SYS_CONNECT_BY_PATH", "(")) {
            SqlExpression value = expressions.expression();
            cursor.expect(",");
            column = new TableSource.Inherited(TableSource.Inherited.Kind.PATH, value, cursor.string());
            cursor.expect(")");
        } else {
            return null;
        }
        String name = cursor.textFrom(first);
        inherited.put(name, column);
        return new SqlExpression.Name(List.of(name), first);
    }

    /** Parses the clauses that follow FROM, if they are there. */
    TableSource read(TableSource source) {
        SqlExpression start = cursor.accept("START", "WITH") ? expressions.expression() : null;
        if (start == null && !cursor.at("CONNECT", "BY")) {
            return source;
        }
        cursor.expect("CONNECT", "BY");
        ReservedWords.rejectUnsupported(cursor, "NOCYCLE");
        inCondition = true;
        SqlExpression condition = new SqlExpression.Operation("AND", cursor.commaSeparated(expressions::expression));
        inCondition = false;
        if (inherited.values().stream().noneMatch(column -> column.kind() == TableSource.Inherited.Kind.PRIOR)) {
            throw SqlError.unsupported("CONNECT BY without PRIOR");
        }
        if (start == null && cursor.accept("START", "WITH")) {
            start = expressions.expression();
        }
        // The map is shared, because later clauses of the SELECT may add to it.
        return new TableSource.Hierarchy(source, start, condition, inherited);
    }
}
