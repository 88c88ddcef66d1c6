package dev.dagctl.standin.engine;

import dev.dagctl.standin.result.ColumnType;
import dev.dagctl.standin.result.Result;
import dev.dagctl.standin.result.SqlError;
import dev.dagctl.standin.result.Value;
import java.util.List;

/** One session's way into the engine. Every failure is a {@code SqlError}. Statements may run side by side. */
@SuppressWarnings("DoNotCallSuggester")
public final class EngineSession implements AutoCloseable {
    /** How many rows a table had, and how many it has now. */
    public record Replaced(long rowsBefore, long rowsAfter) {}

    EngineSession() {}

    /** Runs a query, INSERT, UPDATE, DELETE, MERGE or TRUNCATE; see {@link Syntax#isEngineStatement}. */
    public Result execute(String sql, StatementContext context) {
        throw SqlError.unsupported("queries");
    }

    /** What {@link #execute} would answer, without running it and so without rows. */
    public Result describe(String sql, StatementContext context) {
        throw SqlError.unsupported("queries");
    }

    /** The value of one expression, which may hold subqueries. */
    public Value evaluate(String expression, StatementContext context) {
        throw SqlError.unsupported("queries");
    }

    /** Converts as CAST does. */
    public Value cast(Value value, ColumnType type, StatementContext context) {
        throw SqlError.unsupported("queries");
    }

    /** A new table with the rows of a query. With no columns given it has the query's; else values are converted by position. */
    public StoredTable createAs(List<TableColumn> columns, String query, StatementContext context) {
        throw SqlError.unsupported("queries");
    }

    /** A new table with the same columns and rows. */
    public StoredTable copy(StoredTable table) {
        throw SqlError.unsupported("queries");
    }

    /** A new table with these columns and the old one's rows: ADD and DROP COLUMN, CREATE OR ALTER. Columns are matched by name, and a new one holds its default or NULL. The caller drops the old table once its catalog names the new one. */
    public StoredTable reshape(StoredTable table, List<TableColumn> columns, StatementContext context) {
        throw SqlError.unsupported("queries");
    }

    /** Replaces all rows with those of a query, by position and in one step. On failure the old rows stay. */
    public Replaced replaceRows(StoredTable table, String query, StatementContext context) {
        throw SqlError.unsupported("queries");
    }

    /** Starts a transaction, unless one is open. Outside one, each statement commits. */
    public void begin() {}

    /** Commits the open transaction, if any. */
    public void commit() {}

    /** Undoes the open transaction, if any. */
    public void rollback() {}

    /** Whether a transaction is open. */
    public boolean inTransaction() {
        return false;
    }

    /** From any thread: makes the statements now running on this handle fail with 000604. */
    public void cancel() {}

    /** Rolls back what is open. */
    @Override
    public void close() {}
}
