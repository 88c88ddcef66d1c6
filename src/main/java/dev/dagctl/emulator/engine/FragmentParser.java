package dev.dagctl.emulator.engine;

import dev.dagctl.emulator.engine.function.BuiltinFunctions;
import dev.dagctl.emulator.engine.model.AutoIncrement;
import dev.dagctl.emulator.engine.model.TableColumn;
import dev.dagctl.emulator.engine.syntax.DmlParser;
import dev.dagctl.emulator.engine.syntax.QueryParser;
import dev.dagctl.emulator.engine.syntax.ReservedWords;
import dev.dagctl.emulator.parsing.DataTypeParser;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.parsing.SqlToken;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Parses and checks fragments of SQL for callers outside the engine, without resolving any name. */
public final class FragmentParser {
    private FragmentParser() {}

    /** Whether the statement at the cursor is one that {@link EngineSession#execute} runs. */
    public static boolean isEngineStatement(SqlCursor cursor) {
        return cursor.at("SELECT") || cursor.at("WITH") || cursor.at("(") || DmlParser.atDml(cursor);
    }

    /**
     * Throws if a query or DML statement has a syntax error. Names are not resolved. A feature that the emulator lacks
     * passes this check and fails when it is run.
     */
    public static void checkSyntax(String sql) {
        try {
            SqlCursor cursor = new SqlCursor(sql);
            if (DmlParser.atDml(cursor)) {
                DmlParser.parse(cursor);
            } else {
                QueryParser.parse(sql);
            }
        } catch (SqlError error) {
            if (!error.isUnsupported()) {
                throw error;
            }
        }
    }

    public static boolean isAggregate(String function) {
        return BuiltinFunctions.isAggregate(function);
    }

    /** Consumes one expression, such as a task's WHEN or a Scripting condition, and returns its text. */
    public static String expression(SqlCursor cursor) {
        SqlToken first = cursor.peek();
        new QueryParser(cursor).expressions().expression();
        return cursor.textFrom(first);
    }

    /** Consumes a list of columns that has no keys, policies or tags. */
    public static List<TableColumn> columnDefinitions(SqlCursor cursor) {
        cursor.expect("(");
        List<TableColumn> columns =
                cursor.commaSeparated(() -> columnDefinition(cursor, "TIMESTAMP_NTZ", column -> {}));
        cursor.expect(")");
        return columns;
    }

    /** Consumes one column. {@code options} is called with its name, to consume any keys, policy and tags. */
    public static TableColumn columnDefinition(SqlCursor cursor, String timestampMapping, Consumer<String> options) {
        String name = ReservedWords.name(cursor);
        ColumnType type = DataTypeParser.read(cursor, timestampMapping);
        boolean nullable = true;
        String defaultValue = null;
        String comment = null;
        String collation = null;
        while (true) {
            options.accept(name);
            ReservedWords.rejectUnsupported(cursor, "AS", "WITH", "CHECK");
            if (cursor.accept("NOT", "NULL")) {
                nullable = false;
            } else if (cursor.accept("DEFAULT")) {
                defaultValue = expression(cursor);
            } else if (AutoIncrement.isNext(cursor)) {
                defaultValue = AutoIncrement.read(cursor).toString();
            } else if (cursor.accept("COMMENT")) {
                comment = cursor.string();
            } else if (type.kind() == ColumnType.Kind.TEXT && cursor.accept("COLLATE")) {
                collation = collation(cursor);
            } else if (!cursor.accept("NULL")) {
                return new TableColumn(name, type, nullable, defaultValue, comment).withCollation(collation);
            }
        }
    }

    /** Consumes the string after COLLATE. Returns null for the empty one, which means no collation. */
    public static @Nullable String collation(SqlCursor cursor) {
        String specification = cursor.string();
        if (!specification.matches("[\\w-]*")) {
            throw SqlError.unsupported("the collation " + specification);
        }
        return specification.isEmpty() ? null : specification.toLowerCase(Locale.ROOT);
    }
}
