package dev.dagctl.standin.engine;

import dev.dagctl.standin.engine.syntax.DmlParser;
import dev.dagctl.standin.engine.translation.Change;
import dev.dagctl.standin.engine.translation.Rows;
import dev.dagctl.standin.engine.translation.Translator;
import dev.dagctl.standin.parsing.Cursor;
import dev.dagctl.standin.result.Column;
import dev.dagctl.standin.result.ColumnType;
import dev.dagctl.standin.result.Result;
import dev.dagctl.standin.result.SqlError;
import dev.dagctl.standin.result.StatementType;
import dev.dagctl.standin.result.Value;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One session's way into the engine. Every failure is a {@code SqlError}. Statements may run side by side, except
 * within a transaction. The methods that make or refill whole tables are DDL: they take no part in a transaction.
 */
public final class EngineSession implements AutoCloseable {
    private static final int MAX_LOOKUPS = 10;
    private static final int MAX_INTERRUPTS = 200;
    private static final Duration BETWEEN_INTERRUPTS = Duration.ofMillis(5);

    /** How many rows a table had, and how many it has now. */
    public record Replaced(long rowsBefore, long rowsAfter) {}

    private final Database database;
    private final WriteLocks locks;
    private final Set<Execution> runningInEngine;
    private final Set<Execution> running = ConcurrentHashMap.newKeySet();
    private final AtomicReference<@Nullable Transaction> transaction = new AtomicReference<>();

    EngineSession(Database database, WriteLocks locks, Set<Execution> runningInEngine) {
        this.database = database;
        this.locks = locks;
        this.runningInEngine = runningInEngine;
    }

    /** Runs a query, INSERT, UPDATE, DELETE, MERGE or TRUNCATE; see {@link Syntax#isEngineStatement}. */
    public Result execute(String sql, StatementContext context) {
        return transactional(false, execution -> {
            Cursor cursor = new Cursor(sql);
            Translator translator = execution.translator(context);
            return DmlParser.atDml(cursor)
                    ? execution.change(translator.change(DmlParser.parse(cursor)))
                    : execution.query(translator.query(sql));
        });
    }

    /** What {@link #execute} would answer, without running it and so without rows. */
    public Result describe(String sql, StatementContext context) {
        return transactional(true, execution -> {
            Cursor cursor = new Cursor(sql);
            Translator translator = execution.translator(context);
            if (DmlParser.atDml(cursor)) {
                Change change = translator.change(DmlParser.parse(cursor));
                return new Result(change.type(), change.columns(), List.of());
            }
            Rows rows = translator.query(sql);
            execution.check(rows);
            return new Result(StatementType.SELECT, rows.columns(), List.of());
        });
    }

    /** The value of one expression, which may hold subqueries. */
    public Value evaluate(String expression, StatementContext context) {
        return transactional(
                false,
                execution -> execution.evaluate(execution.translator(context).expression(expression)));
    }

    /** Converts as CAST does. */
    public Value cast(Value value, ColumnType type, StatementContext context) {
        return alone(
                execution -> execution.evaluate(execution.translator(context).cast(value, type)));
    }

    /** A new table with the rows of a query. With no columns given it has the query's; else values are converted by position. */
    public StoredTable createAs(List<TableColumn> columns, String query, StatementContext context) {
        return alone(execution -> {
            Translator translator = execution.translator(context);
            Rows rows = translator.query(query);
            StoredTable table = StoredTable.empty(
                    columns.isEmpty()
                            ? rows.columns().stream()
                                    .map(column -> TableColumn.of(Column.of(column.name(), column.type())))
                                    .toList()
                            : columns);
            execution.fill(table, translator.storable(rows, table.columns()));
            return table;
        });
    }

    /** A new table with the same columns and rows. */
    public StoredTable copy(StoredTable table) {
        return alone(execution -> {
            StoredTable copy = StoredTable.empty(table.columns());
            execution.source(table).ifPresent(source -> execution.fill(copy, "FROM " + source));
            return copy;
        });
    }

    /**
     * A new table with these columns and the old one's rows: ADD and DROP COLUMN, CREATE OR ALTER. Columns are matched
     * by name, and a new one holds its default or NULL. The caller drops the old table once its catalog names the new
     * one.
     */
    public StoredTable reshape(StoredTable table, List<TableColumn> columns, StatementContext context) {
        return alone(execution -> {
            StoredTable reshaped = StoredTable.empty(columns);
            if (execution.source(table).isPresent()) {
                execution.target(table, false);
                execution.fill(reshaped, execution.translator(context).reshaped(table, columns));
            }
            return reshaped;
        });
    }

    /** Replaces all rows with those of a query, by position and in one step. On failure the old rows stay. */
    public Replaced replaceRows(StoredTable table, String query, StatementContext context) {
        return alone(execution -> {
            execution.target(table, false);
            Translator translator = execution.translator(context);
            String rows = translator.storable(translator.query(query), table.columns());
            return new Replaced(execution.rowCount(table), execution.fill(table, rows));
        });
    }

    /** Starts a transaction, unless one is open. Outside one, each statement commits. */
    public void begin() {
        transaction.compareAndSet(null, new Transaction(database, locks));
    }

    /** Commits the open transaction, if any. If that fails, it is rolled back. */
    public void commit() {
        end(open -> alone(execution -> {
            open.commit(execution::isCanceled);
            return open;
        }));
    }

    /** Undoes the open transaction, if any. */
    public void rollback() {
        end(open -> {});
    }

    public boolean inTransaction() {
        return transaction.get() != null;
    }

    /** From any thread: makes the statements now running on this handle fail with 000604. */
    public void cancel() {
        cancelAll(running);
    }

    /** Cancels what runs and rolls back what is open. */
    @Override
    public void close() {
        cancel();
        rollback();
    }

    static void cancelAll(Set<Execution> executions) {
        List<Execution> busy = new ArrayList<>(executions);
        for (int attempt = 0; attempt < MAX_INTERRUPTS; attempt++) {
            busy.removeIf(execution -> !execution.cancel());
            if (busy.isEmpty()) {
                return;
            }
            LockSupport.parkNanos(BETWEEN_INTERRUPTS.toNanos());
        }
    }

    private void end(Consumer<Transaction> lastAct) {
        Transaction open = transaction.getAndSet(null);
        if (open != null) {
            synchronized (open) {
                try {
                    lastAct.accept(open);
                } finally {
                    open.end();
                }
            }
        }
    }

    private <T> T transactional(boolean describesOnly, Function<Execution, T> work) {
        Transaction open = transaction.get();
        if (open == null) {
            return run(new Execution(database, locks, null, describesOnly), work);
        }
        synchronized (open) {
            if (!open.equals(transaction.get())) {
                throw SqlError.canceled();
            }
            return run(new Execution(database, locks, open, describesOnly), work);
        }
    }

    private <T> T alone(Function<Execution, T> work) {
        return run(new Execution(database, locks, null, false), work);
    }

    private <T> T run(Execution execution, Function<Execution, T> work) {
        running.add(execution);
        runningInEngine.add(execution);
        try {
            for (int lookup = 1; ; lookup++) {
                try {
                    return work.apply(execution);
                } catch (Execution.TableGone gone) {
                    if (lookup == MAX_LOOKUPS) {
                        throw SqlError.compilation(2003, "42S02", "A table was dropped while the statement ran.");
                    }
                }
            }
        } finally {
            locks.releaseAll(execution);
            running.remove(execution);
            runningInEngine.remove(execution);
        }
    }
}
