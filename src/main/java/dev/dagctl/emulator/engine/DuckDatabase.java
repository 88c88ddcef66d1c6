package dev.dagctl.emulator.engine;

import dev.dagctl.emulator.engine.computed.ComputedFunction;
import dev.dagctl.emulator.engine.computed.JavaCallback;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.engine.model.TableColumn;
import dev.dagctl.emulator.engine.translation.DmlTranslator;
import dev.dagctl.emulator.engine.variant.VariantOperation;
import dev.dagctl.emulator.result.SqlError;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/** The DuckDB database and the set of tables in it. It is opened on first use, without file or network access. */
final class DuckDatabase implements AutoCloseable {
    /** Keeps the process, including the JVM, under 6 GB. DuckDB spills the rest to disk. */
    private static final String MEMORY_LIMIT = "3GB";

    private static final int MAX_REMEMBERED_DROPS = 10_000;

    /** The number in the name is the format version, which covers the layout of tables, columns and values. */
    private static final String FILE_NAME = "rows-1.duckdb";

    private final @Nullable Path folder;
    private final Set<String> tables = ConcurrentHashMap.newKeySet();
    private final TableVersions versions;
    /** For each clone that is still a view, the table that holds its rows. */
    private final Map<String, String> shared = new ConcurrentHashMap<>();

    private final Set<String> sequences = new HashSet<>();
    private final Set<String> dropped = new LinkedHashSet<>();
    private @Nullable DuckDBConnection rootConnection;
    private @Nullable Set<String> toRetain;
    private boolean closed;

    DuckDatabase(@Nullable Path folder, InstantSource clock) {
        this.folder = folder;
        this.versions = new TableVersions(this, clock);
    }

    TableVersions versions() {
        return versions;
    }

    long rowCount(String storageName) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet count = statement.executeQuery("SELECT count(*) FROM " + storageName)) {
            count.next();
            return count.getLong(1);
        } catch (SQLException failure) {
            throw DuckErrorTranslator.translate(failure, UnaryOperator.identity());
        }
    }

    /** Creates a clone as a view of its source. It gets its own rows when either of them is changed or the source is dropped. */
    void share(StoredTable clone, String source) {
        synchronized (shared) {
            String owner = shared.getOrDefault(source, source);
            String columns = DmlTranslator.columnList(clone.columns().size());
            run(List.of("CREATE VIEW %s AS SELECT %s FROM %s".formatted(clone.storageName(), columns, owner)));
            shared.put(clone.storageName(), owner);
        }
        markCreated(clone.storageName());
    }

    /** Copies the rows of this clone, or of the clones of this table, so that it can be changed. */
    void unshare(String storageName) {
        if (shared.containsKey(storageName) || shared.containsValue(storageName)) {
            synchronized (shared) {
                Map.copyOf(shared).forEach((clone, source) -> {
                    if (clone.equals(storageName) || source.equals(storageName)) {
                        run(List.of(
                                "CREATE TABLE %1$s_own AS FROM %1$s".formatted(clone),
                                "DROP VIEW " + clone,
                                "ALTER TABLE %1$s_own RENAME TO %1$s".formatted(clone)));
                        shared.remove(clone);
                    }
                });
            }
        }
    }

    /** Opens a separate connection for one statement. */
    Connection connect() throws SQLException {
        return open().duplicate();
    }

    /** Whether the table exists in DuckDB, which it does once it has been written to. */
    boolean hasTable(String storageName) {
        if (folder != null && Files.exists(folder.resolve(FILE_NAME))) {
            open();
        }
        return tables.contains(storageName);
    }

    /** Whether nothing has ever been stored, which can be known without starting DuckDB. */
    synchronized boolean isBlank() {
        return rootConnection == null && (folder == null || !Files.exists(folder.resolve(FILE_NAME)));
    }

    void markCreated(String storageName) {
        if (tables.add(storageName)) {
            versions.created(storageName);
        }
    }

    /** Lets a statement that resolved a name just before a drop distinguish the dropped table from an empty one. */
    synchronized boolean wasDropped(String storageName) {
        return dropped.contains(storageName);
    }

    static String sequenceOf(StoredTable table, TableColumn column) {
        return table.storageName() + "_next" + table.columns().indexOf(column);
    }

    void ensureSequence(String name, long step, Supplier<Long> start) {
        synchronized (sequences) {
            if (!sequences.contains(name)) {
                run(List.of("CREATE SEQUENCE IF NOT EXISTS %s MINVALUE 0 START %s INCREMENT %s"
                        .formatted(name, start.get(), step)));
                sequences.add(name);
            }
        }
    }

    void drop(StoredTable table) {
        table.parts().forEach(part -> drop(part.storageName()));
        drop(table.loadHistory().storageName());
    }

    void drop(String storageName) {
        synchronized (this) {
            dropped.add(storageName);
            if (dropped.size() > MAX_REMEMBERED_DROPS) {
                dropped.remove(dropped.iterator().next());
            }
        }
        if (hasTable(storageName)) {
            try {
                if (shared.remove(storageName) != null) {
                    run(List.of("DROP VIEW IF EXISTS " + storageName));
                } else {
                    unshare(storageName);
                    run(List.of("DROP TABLE IF EXISTS " + storageName));
                }
                versions.forget(storageName);
                tables.remove(storageName);
            } catch (SqlError stillWritten) {
                // Nothing refers to the table any more, and the next start frees its rows.
            }
        }
    }

    synchronized void retainOnly(Set<String> storageNames) {
        if (rootConnection == null) {
            toRetain = Set.copyOf(storageNames);
        } else {
            List.copyOf(tables).stream()
                    .filter(table -> !storageNames.contains(table))
                    .forEach(this::drop);
        }
    }

    /**
     * Copies every table, and returns the action that restores the tables and sequences. That action touches only what
     * has changed since it last ran.
     *
     * @param writeCount tells for a table whether it may have changed
     */
    Runnable saveState(ToLongFunction<String> writeCount) {
        List.copyOf(shared.keySet()).forEach(this::unshare);
        // An empty table is the same as one that was never written, which costs nothing to restore.
        for (String table : List.copyOf(tables)) {
            if (rowCount(table) == 0) {
                run(List.of("DROP TABLE " + table));
                tables.remove(table);
            }
        }
        Map<String, Long> saved = new HashMap<>();
        tables.forEach(table -> saved.put(table, writeCount.applyAsLong(table)));
        run(saved.keySet().stream()
                .map(table -> "CREATE OR REPLACE TABLE saved_%1$s AS FROM %1$s".formatted(table))
                .toList());
        Map<String, String> savedSequences = sequenceDefinitions();
        return () -> {
            List<String> statements = new ArrayList<>();
            shared.keySet().forEach(clone -> statements.add("DROP VIEW IF EXISTS " + clone));
            tables.stream()
                    .filter(table -> !saved.containsKey(table) && !shared.containsKey(table))
                    .forEach(table -> statements.add("DROP TABLE IF EXISTS " + table));
            saved.forEach((table, writes) -> {
                if (!tables.contains(table) || writes != writeCount.applyAsLong(table)) {
                    statements.add("CREATE OR REPLACE TABLE %1$s AS FROM saved_%1$s".formatted(table));
                }
            });
            synchronized (sequences) {
                sequences.forEach(sequence -> statements.add("DROP SEQUENCE IF EXISTS " + sequence));
                statements.addAll(savedSequences.values());
                sequences.clear();
                sequences.addAll(savedSequences.keySet());
            }
            run(statements);
            shared.clear();
            versions.reset();
            saved.replaceAll((table, writes) -> writeCount.applyAsLong(table));
            synchronized (this) {
                tables.clear();
                tables.addAll(saved.keySet());
                dropped.clear();
            }
        };
    }

    /** By name, the statement that creates each sequence so that it goes on from its next value. */
    private Map<String, String> sequenceDefinitions() {
        Map<String, String> definitions = new HashMap<>();
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT sequence_name, sql FROM duckdb_sequences()")) {
            while (rows.next()) {
                definitions.put(rows.getString(1), rows.getString(2));
            }
            return definitions;
        } catch (SQLException failure) {
            throw DuckErrorTranslator.translate(failure, UnaryOperator.identity());
        }
    }

    void append(StoredTable table, Consumer<Consumer<List<@Nullable String>>> source) {
        run(List.of(DmlTranslator.createEmpty(table.storageName(), table)));
        markCreated(table.storageName());
        try (Connection connection = connect();
                DuckDBAppender rows = connection.unwrap(DuckDBConnection.class).createAppender(table.storageName())) {
            source.accept(row -> {
                try {
                    rows.beginRow();
                    for (String cell : row) {
                        rows.append(cell);
                    }
                    rows.endRow();
                } catch (SQLException failure) {
                    throw DuckErrorTranslator.translate(failure, UnaryOperator.identity());
                }
            });
            rows.flush();
        } catch (SQLException failure) {
            throw DuckErrorTranslator.translate(failure, UnaryOperator.identity());
        }
    }

    /** Runs the emulator's own statements in one transaction. */
    void run(List<String> statements) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            for (String sql : statements) {
                statement.execute(sql);
            }
            connection.commit();
        } catch (SQLException failure) {
            throw DuckErrorTranslator.translate(failure, UnaryOperator.identity());
        }
    }

    private synchronized DuckDBConnection open() {
        if (closed) {
            throw SqlError.canceled();
        }
        if (rootConnection != null) {
            return rootConnection;
        }
        try {
            String file = folder == null
                    ? ""
                    : Files.createDirectories(folder)
                            .resolve(FILE_NAME)
                            .toAbsolutePath()
                            .toString();
            if (file.contains(";") || file.contains("?")) {
                throw new IOException("DuckDB cannot use a path with ';' or '?' in it: " + file);
            }
            DuckDBConnection connection =
                    (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:" + file, settings());
            try (Statement statement = connection.createStatement()) {
                statement.execute("SET lock_configuration = true");
                try (ResultSet names = statement.executeQuery("SELECT table_name FROM duckdb_tables()")) {
                    while (names.next()) {
                        tables.add(names.getString(1));
                    }
                }
                try (ResultSet views = statement.executeQuery(
                        "SELECT view_name, regexp_extract(sql, 'FROM (\\w+)', 1) FROM duckdb_views() WHERE NOT internal")) {
                    while (views.next()) {
                        tables.add(views.getString(1));
                        shared.put(views.getString(1), views.getString(2));
                    }
                }
            }
            JavaCallback.register(connection, ComputedFunction.values(), VariantOperation.values());
            rootConnection = connection;
            if (toRetain != null) {
                retainOnly(toRetain);
            }
            return connection;
        } catch (SQLException | IOException failure) {
            throw new SqlError(603, "XX000", "The local emulator cannot open its store: " + failure.getMessage());
        }
    }

    private Properties settings() {
        Path spill = folder != null
                ? folder.resolve("spill")
                : Path.of(System.getProperty("java.io.tmpdir"), "dagctl-spill-" + UUID.randomUUID());
        Properties settings = new Properties();
        settings.setProperty("memory_limit", MEMORY_LIMIT);
        settings.setProperty("temp_directory", spill.toAbsolutePath().toString());
        // This optimizer would evaluate a shared expression for rows that a COALESCE is meant to guard it from.
        settings.setProperty("disabled_optimizers", "common_subexpressions");
        settings.setProperty("ieee_floating_point_ops", "false");
        Stream.of(
                        "autoinstall_known_extensions",
                        "autoload_known_extensions",
                        "allow_community_extensions",
                        "enable_external_access")
                .forEach(setting -> settings.setProperty(setting, "false"));
        return settings;
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (rootConnection != null) {
            try {
                rootConnection.close();
            } catch (SQLException failure) {
                throw DuckErrorTranslator.translate(failure, UnaryOperator.identity());
            }
        }
    }
}
