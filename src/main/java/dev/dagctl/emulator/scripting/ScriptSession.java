package dev.dagctl.emulator.scripting;

import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.result.SqlValue;
import org.jspecify.annotations.Nullable;

/** The session operations that a running block needs. A failure is thrown as a {@code SqlError}. */
public interface ScriptSession {
    SqlResult execute(String sql, VariableLookup variables);

    SqlValue evaluate(String expression, VariableLookup variables);

    SqlValue cast(SqlValue value, ColumnType type);

    void throwIfCanceled();

    /** Tells the user that a handler is about to catch an error which Snowflake would not have raised. */
    void noteCaughtLimit(SqlError unsupported);

    /** The query id of the statement that ran last. */
    @Nullable
    String lastQueryId();
}
