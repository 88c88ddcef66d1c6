package dev.dagctl.standin.engine;

import dev.dagctl.standin.parsing.Cursor;
import dev.dagctl.standin.parsing.QualifiedName;
import dev.dagctl.standin.result.SqlError;
import java.util.List;
import java.util.stream.Stream;

/** What can be said of SQL from its text alone. */
@SuppressWarnings("DoNotCallSuggester")
public final class Syntax {
    private Syntax() {}

    /** Whether the statement that starts here is one for {@link EngineSession#execute}. */
    public static boolean isEngineStatement(Cursor cursor) {
        return Stream.of("SELECT", "WITH", "(", "INSERT", "UPDATE", "DELETE", "MERGE", "TRUNCATE")
                .anyMatch(cursor::at);
    }

    /** Throws the syntax error of a query or DML statement, if it has one. No name is resolved. */
    public static void check(String sql) {
        new Cursor(sql).rest();
    }

    /** The tables and views that a query names, as written and once each. Views are not looked into. */
    public static List<QualifiedName> reads(String query) {
        throw SqlError.unsupported("queries");
    }

    /** Takes one expression, such as a task's WHEN or a Scripting condition, and returns its text. */
    public static String expression(Cursor cursor) {
        throw SqlError.unsupported("queries");
    }

    /** Takes the parenthesis of CREATE TABLE. Keys are read and, as in Snowflake, not enforced. */
    public static List<TableColumn> columnDefinitions(Cursor cursor) {
        throw SqlError.unsupported("queries");
    }

    /** Takes one column with its type and options, as after ADD COLUMN. */
    public static TableColumn columnDefinition(Cursor cursor) {
        throw SqlError.unsupported("queries");
    }
}
