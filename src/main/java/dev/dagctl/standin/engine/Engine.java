package dev.dagctl.standin.engine;

import dev.dagctl.standin.result.SqlError;
import java.nio.file.Path;
import java.util.Set;

/** The rows of all tables. DuckDB is opened when it is first needed. Safe to use from many threads. */
@SuppressWarnings("DoNotCallSuggester")
public final class Engine implements AutoCloseable {
    private Engine() {}

    public static Engine inMemory() {
        return new Engine();
    }

    /** Keeps its files in the folder, which one process at a time may use. */
    public static Engine inFolder(Path folder) {
        return new Engine();
    }

    /** A handle for one session or task run. It costs nothing until it is used. */
    public EngineSession openSession() {
        return new EngineSession();
    }

    /** Frees a table's rows. */
    public void drop(StoredTable table) {}

    /** Frees the rows of every other table: those that a killed process made and never entered in its catalog. */
    public void retainOnly(Set<String> storageNames) {}

    /** The number of committed rows. */
    public long rowCount(StoredTable table) {
        throw SqlError.unsupported("counting rows");
    }

    /** Cancels what still runs. */
    @Override
    public void close() {}
}
