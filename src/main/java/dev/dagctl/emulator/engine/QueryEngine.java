package dev.dagctl.emulator.engine;

import dev.dagctl.emulator.engine.model.StoredSequence;
import dev.dagctl.emulator.engine.model.StoredTable;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Stores the rows of all tables in DuckDB, which is opened when first needed. Thread-safe. */
public final class QueryEngine implements AutoCloseable {
    private record CachedRowCount(long writes, long rows) {}

    private final SettableClock clock;
    private final DuckDatabase database;
    private final Map<String, CachedRowCount> counts = new ConcurrentHashMap<>();
    private final WriteLocks locks = new WriteLocks();
    private final Set<EngineExecution> running = ConcurrentHashMap.newKeySet();

    private QueryEngine(@Nullable Path folder, InstantSource clock) {
        this.clock = new SettableClock(clock);
        this.database = new DuckDatabase(folder, this.clock);
    }

    /** The clock of the whole account. */
    public SettableClock clock() {
        return clock;
    }

    public static QueryEngine inMemory(InstantSource clock) {
        return new QueryEngine(null, clock);
    }

    /** Creates an engine that keeps its files in this folder. Only one process at a time may use the folder. */
    public static QueryEngine inFolder(Path folder, InstantSource clock) {
        return new QueryEngine(folder, clock);
    }

    /** Opens a handle for one session or task run. It uses no resources until it runs a statement. */
    public EngineSession openSession() {
        return new EngineSession(database, locks, running);
    }

    /** Fills a new table, whose columns are all text, with the rows that {@code source} produces. */
    public void append(StoredTable table, Consumer<Consumer<List<@Nullable String>>> source) {
        database.append(table, source);
    }

    /** Deletes a table's rows. */
    public void drop(StoredTable table) {
        database.drop(table);
        counts.remove(table.storageName());
    }

    /** A counter that increases whenever the table may have changed. It starts at 0 in each process. */
    public long writeCount(StoredTable table) {
        return locks.releaseCount(table.storageName());
    }

    /** Deletes all other tables: those that a killed process created but never added to its catalog. */
    public void retainOnly(Set<String> storageNames) {
        database.retainOnly(storageNames);
    }

    /** The number of committed rows. Every SHOW TABLES needs it, so it is cached until the next write. */
    public long rowCount(StoredTable table) {
        long writes = writeCount(table);
        CachedRowCount known = counts.get(table.storageName());
        if (known != null && known.writes() == writes) {
            return known.rows();
        }
        try {
            long rows = new EngineExecution(database, locks, null, false).rowCount(table);
            counts.put(table.storageName(), new CachedRowCount(writes, rows));
            return rows;
        } catch (EngineExecution.TableDroppedException dropped) {
            return 0;
        }
    }

    /** Whether a committed row has NULL in this column. */
    public boolean hasNulls(StoredTable table, String column) {
        try {
            return new EngineExecution(database, locks, null, false).nullCount(table, column) > 0;
        } catch (EngineExecution.TableDroppedException dropped) {
            return false;
        }
    }

    /** The value that NEXTVAL would return now. */
    public long nextValue(StoredSequence sequence) {
        return sequence.valueAfter(new EngineExecution(database, locks, null, false).valuesTaken(sequence));
    }

    /** Returns the action that puts all rows and sequences back as they are now. Nothing may be running at either time. */
    public Runnable saveState() {
        Runnable restore = database.saveState(locks::releaseCount);
        return () -> {
            restore.run();
            counts.clear();
        };
    }

    /** Cancels running statements and closes the database. */
    @Override
    public void close() {
        EngineSession.cancelAll(running);
        database.close();
    }
}
