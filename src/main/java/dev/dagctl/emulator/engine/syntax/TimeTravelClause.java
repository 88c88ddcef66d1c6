package dev.dagctl.emulator.engine.syntax;

import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.SqlError;

/** An AT or BEFORE clause, whose value is a timestamp or an offset in seconds. */
public record TimeTravelClause(boolean before, boolean offset, SqlExpression value) {
    public static boolean isNext(SqlCursor cursor) {
        return (cursor.at("AT", "(") || cursor.at("BEFORE", "("))
                && cursor.peek(3).is("=>");
    }

    public static TimeTravelClause read(SqlCursor cursor, QueryParser queries) {
        boolean before = cursor.next().is("BEFORE");
        cursor.expect("(");
        if (cursor.at("STATEMENT") || cursor.at("STREAM") || cursor.at("VERSION")) {
            throw SqlError.unsupported("time travel by " + cursor.peek().value());
        }
        boolean offset = cursor.accept("OFFSET");
        if (!offset) {
            cursor.expect("TIMESTAMP");
        }
        cursor.expect("=>");
        SqlExpression value = queries.expressions().expression();
        cursor.expect(")");
        return new TimeTravelClause(before, offset, value);
    }
}
