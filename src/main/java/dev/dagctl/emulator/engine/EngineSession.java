package dev.dagctl.emulator.engine;

import dev.dagctl.emulator.engine.model.ResolvedRelation;
import dev.dagctl.emulator.engine.model.RowLoad;
import dev.dagctl.emulator.engine.model.StatementContext;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.engine.model.TableColumn;
import dev.dagctl.emulator.engine.syntax.DmlParser;
import dev.dagctl.emulator.engine.syntax.TimeTravelClause;
import dev.dagctl.emulator.engine.translation.DmlTranslator;
import dev.dagctl.emulator.engine.translation.LoadTranslator;
import dev.dagctl.emulator.engine.translation.StatementTranslator;
import dev.dagctl.emulator.engine.translation.TranslatedDml;
import dev.dagctl.emulator.engine.translation.TranslatedQuery;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.OutputColumn;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.result.SqlValue;
import dev.dagctl.emulator.result.StatementType;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Runs one session's queries and DML on the engine. Every failure is a {@code SqlError}. Statements may run
 * concurrently, except within a transaction. Methods that create or refill whole tables count as DDL and are not part
 * of a transaction.
 */
public final class EngineSession implements AutoCloseable {
    private static final Pattern CLOCK_FUNCTION =
            Pattern.compile("CURRENT_TIMESTAMP|LOCALTIMESTAMP|SYSDATE|SYSTIMESTAMP|GETDATE", Pattern.CASE_INSENSITIVE);
    private static final int MAX_LOOKUPS = 10;
    private static final int MAX_INTERRUPTS = 200;
    private static final Duration BETWEEN_INTERRUPTS = Duration.ofMillis(5);

    /** A table's row count before and after its rows were replaced. */
    public record RowCounts(long rowsBefore, long rowsAfter) {}

    private final DuckDatabase database;
    private final WriteLocks locks;
    private final Set<EngineExecution> runningInEngine;
    private final Set<EngineExecution> running = ConcurrentHashMap.newKeySet();
    private final AtomicReference<@Nullable EngineTransaction> transaction = new AtomicReference<>();

    EngineSession(DuckDatabase database, WriteLocks locks, Set<EngineExecution> runningInEngine) {
        this.database = database;
        this.locks = locks;
        this.runningInEngine = runningInEngine;
    }

    /** Runs a query, INSERT, UPDATE, DELETE, MERGE or TRUNCATE; see {@link FragmentParser#isEngineStatement}. */
    public SqlResult execute(String sql, StatementContext context) {
        boolean dml = DmlParser.atDml(new SqlCursor(sql));
        if (!dml) {
            noteClockRead(sql);
        }
        return dml
                ? consumingStreams(execution -> executeDml(execution, sql, context))
                : transactional(
                        false,
                        execution ->
                                execution.query(execution.translator(context).query(sql)));
    }

    /** Runs the steps of a COPY as one statement. They start again if a table is replaced or altered meanwhile. */
    public <T> T load(Function<TableLoader, T> steps) {
        return transactional(false, execution -> steps.apply(new TableLoader(execution)));
    }

    /** Raises the compilation and privilege errors of a load, without running it. */
    public void compile(RowLoad load, StatementContext context) {
        transactional(true, execution -> {
            TranslatedDml insert = new LoadTranslator(execution.translator(context), load).insert();
            execution.check(insert);
            return insert;
        });
    }

    /** Returns the committed rows of a table's load history. */
    public List<String> loadHistory(StoredTable table) {
        return outsideTransaction(execution -> new TableLoader(execution).history(table));
    }

    /** Whether a stream has rows, regardless of what the open transaction sees. */
    public boolean hasRows(ResolvedRelation.StreamChanges stream, QualifiedName name, StatementContext context) {
        return outsideTransaction(execution -> !execution
                .query(execution.translator(context).anyRowQuery(stream, name))
                .rows()
                .isEmpty());
    }

    /** Returns the columns that {@link #execute} would return, without running the statement. */
    public SqlResult describe(String sql, StatementContext context) {
        return transactional(true, execution -> {
            SqlCursor cursor = new SqlCursor(sql);
            StatementTranslator translator = execution.translator(context);
            if (DmlParser.atDml(cursor)) {
                TranslatedDml dml = translator.dml(DmlParser.parse(cursor));
                execution.check(dml);
                return new SqlResult(dml.type(), dml.columns(), List.of());
            }
            TranslatedQuery rows = translator.query(sql);
            execution.check(rows);
            return new SqlResult(StatementType.SELECT, rows.columns(), List.of());
        });
    }

    /** Evaluates one expression, which may contain subqueries. */
    public SqlValue evaluate(String expression, StatementContext context) {
        noteClockRead(expression);
        return transactional(
                false,
                execution -> execution.evaluate(execution.translator(context).expression(expression)));
    }

    /** Converts a value as CAST does. */
    public SqlValue cast(SqlValue value, ColumnType type, StatementContext context) {
        return outsideTransaction(
                execution -> execution.evaluate(execution.translator(context).cast(value, type)));
    }

    /**
     * Creates a table from a query. If no columns are given it has the query's; otherwise values are converted by
     * position.
     */
    public StoredTable createAs(List<TableColumn> columns, String query, StatementContext context) {
        return consumingStreams(execution -> {
            StatementTranslator translator = execution.translator(context);
            TranslatedQuery rows = translator.query(query);
            StoredTable table = StoredTable.empty(
                    columns.isEmpty()
                            ? rows.columns().stream()
                                    .map(column -> TableColumn.of(OutputColumn.of(
                                            column.name(), column.type().asStored())))
                                    .toList()
                            : columns);
            execution.fill(table, translator.storable(rows, table.columns()));
            return table;
        });
    }

    /** Returns the time that an AT or BEFORE clause names. */
    public Instant instant(TimeTravelClause clause, StatementContext context) {
        return outsideTransaction(execution -> execution.translator(context).instant(clause));
    }

    /** Creates a table with the rows that another had at a time. A large table's rows are shared until either changes. */
    public StoredTable cloneAt(StoredTable table, @Nullable Instant time) {
        return outsideTransaction(execution -> {
            StoredTable clone = StoredTable.empty(table.columns());
            locks.acquire(TableVersions.lockName(table.storageName()), execution, execution::isCanceled);
            (time == null ? execution.committed(table) : execution.committedAt(table, time)).ifPresent(rows -> {
                if (database.rowCount(rows) > TableVersions.SMALL_TABLE_ROWS) {
                    database.share(clone, rows);
                } else {
                    execution.fill(
                            clone,
                            "SELECT " + DmlTranslator.columnList(clone.columns().size()) + " FROM " + rows);
                }
            });
            return clone;
        });
    }

    /** Creates a new table with the same columns and rows. */
    public StoredTable copy(StoredTable table) {
        return outsideTransaction(execution -> execution.copy(table));
    }

    /**
     * Copies the rows of old tables into new ones, for ADD and DROP COLUMN, CREATE OR ALTER and stream offsets. Columns
     * are matched by name, and a new column gets its default or NULL.
     *
     * @param install runs while the old tables are locked, so it can swap in the new ones without losing a row
     */
    public <T> T copyRowsInto(Map<StoredTable, StoredTable> oldToNew, StatementContext context, Supplier<T> install) {
        return outsideTransaction(execution -> {
            oldToNew.keySet().forEach(old -> execution.lock(old.loadHistory()));
            oldToNew.keySet().forEach(execution::lock);
            oldToNew.forEach((old, reshaped) -> {
                execution
                        .source(old.loadHistory())
                        .ifPresent(loads -> execution.fill(reshaped.loadHistory(), "FROM " + loads));
                Iterator<StoredTable> targets = reshaped.parts().iterator();
                for (StoredTable part : old.parts()) {
                    StoredTable target = targets.next();
                    if (execution.source(part).isPresent()) {
                        execution.fill(target, execution.translator(context).reshaped(part, target.storedColumns()));
                    }
                }
            });
            return install.get();
        });
    }

    /**
     * Atomically replaces all rows with those of a query, matching columns by position. On failure the old rows stay.
     */
    public RowCounts replaceRows(StoredTable table, String query, StatementContext context) {
        return outsideTransaction(execution -> {
            execution.lock(table);
            long rowsBefore = execution.rowCount(table);
            execution.target(table, false);
            StatementTranslator translator = execution.translator(context);
            String rows = translator.storable(translator.query(query), table.columns());
            return new RowCounts(rowsBefore, execution.fill(table, rows));
        });
    }

    /** Starts a transaction, unless one is open. Outside a transaction, each statement commits on its own. */
    public void begin() {
        transaction.compareAndSet(null, new EngineTransaction(database, locks));
    }

    /** Commits the open transaction, if any. If that fails, it is rolled back. */
    public void commit() {
        endTransaction(open -> outsideTransaction(execution -> {
            open.commit(execution::isCanceled);
            return open;
        }));
    }

    /** Rolls back the open transaction, if any. */
    public void rollback() {
        endTransaction(open -> {});
    }

    /** Runs an action once the open transaction has committed, or at once if there is none. */
    public void afterCommit(Runnable action) {
        EngineTransaction open = transaction.get();
        if (open == null) {
            action.run();
        } else {
            synchronized (open) {
                open.afterCommit(action);
            }
        }
    }

    public boolean inTransaction() {
        return transaction.get() != null;
    }

    /** Makes this session's running statements fail with error 000604. May be called from any thread. */
    public void cancel() {
        cancelAll(running);
    }

    /** Cancels running statements and rolls back the open transaction. */
    @Override
    public void close() {
        cancel();
        rollback();
    }

    static void cancelAll(Set<EngineExecution> executions) {
        List<EngineExecution> busy = new ArrayList<>(executions);
        for (int attempt = 0; attempt < MAX_INTERRUPTS; attempt++) {
            busy.removeIf(execution -> !execution.cancel());
            if (busy.isEmpty()) {
                return;
            }
            LockSupport.parkNanos(BETWEEN_INTERRUPTS.toNanos());
        }
    }

    private static SqlResult executeDml(EngineExecution execution, String sql, StatementContext context) {
        TranslatedDml dml = execution.translator(context).dml(DmlParser.parse(new SqlCursor(sql)));
        try {
            return execution.executeDml(
                    dml, Boolean.parseBoolean(context.parameter("ERROR_ON_NONDETERMINISTIC_UPDATE")));
        } catch (SqlError error) {
            if (dml.type() == StatementType.MERGE
                    && error.code() == DuckErrorTranslator.DUPLICATE_ROW
                    && !Boolean.parseBoolean(context.parameter("ERROR_ON_NONDETERMINISTIC_MERGE"))) {
                throw SqlError.unsupported("a nondeterministic MERGE");
            }
            throw error;
        }
    }

    private void noteClockRead(String sql) {
        if (CLOCK_FUNCTION.matcher(sql).find()) {
            database.versions().clockWasRead();
        }
    }

    private void endTransaction(Consumer<EngineTransaction> finalStep) {
        EngineTransaction open = transaction.getAndSet(null);
        if (open != null) {
            synchronized (open) {
                try {
                    finalStep.accept(open);
                } finally {
                    open.end();
                }
            }
        }
    }

    private <T> T transactional(boolean describesOnly, Function<EngineExecution, T> work) {
        EngineTransaction open = transaction.get();
        if (open == null) {
            return run(new EngineExecution(database, locks, null, describesOnly), work);
        }
        synchronized (open) {
            if (!open.equals(transaction.get())) {
                throw SqlError.canceled();
            }
            return run(new EngineExecution(database, locks, open, describesOnly), work);
        }
    }

    /** Runs a statement that consumes the streams it reads. Its changes and the new offsets commit together. */
    private <T> T consumingStreams(Function<EngineExecution, T> work) {
        try {
            return transactional(false, execution -> execution.consumingStreams(work));
        } catch (EngineExecution.TransactionRequiredException readsStream) {
            EngineTransaction own = new EngineTransaction(database, locks);
            try {
                return run(new EngineExecution(database, locks, own, false), execution -> {
                    T result = execution.consumingStreams(work);
                    own.commit(execution::isCanceled);
                    return result;
                });
            } finally {
                own.end();
            }
        }
    }

    private <T> T outsideTransaction(Function<EngineExecution, T> work) {
        return run(new EngineExecution(database, locks, null, false), work);
    }

    private <T> T run(EngineExecution execution, Function<EngineExecution, T> work) {
        running.add(execution);
        runningInEngine.add(execution);
        try {
            for (int lookup = 1; ; lookup++) {
                try {
                    return work.apply(execution);
                } catch (EngineExecution.TableDroppedException gone) {
                    if (lookup == MAX_LOOKUPS) {
                        throw SqlError.compilation(2003, "42S02", "A table was dropped while the statement ran.");
                    }
                }
            }
        } finally {
            database.versions().endChanges(execution);
            locks.releaseAll(execution);
            running.remove(execution);
            runningInEngine.remove(execution);
        }
    }
}
