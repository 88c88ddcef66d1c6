package dev.dagctl.emulator.engine;

import dev.dagctl.emulator.engine.model.AutoIncrement;
import dev.dagctl.emulator.engine.model.ResolvedRelation;
import dev.dagctl.emulator.engine.model.StatementContext;
import dev.dagctl.emulator.engine.model.StoredSequence;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.engine.model.TableColumn;
import dev.dagctl.emulator.engine.translation.DmlTranslator;
import dev.dagctl.emulator.engine.translation.StatementTranslator;
import dev.dagctl.emulator.engine.translation.TableStorage;
import dev.dagctl.emulator.engine.translation.TranslatedDml;
import dev.dagctl.emulator.engine.translation.TranslatedQuery;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.OutputColumn;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.result.SqlValue;
import dev.dagctl.emulator.result.StatementType;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Runs one statement on DuckDB. It holds the statement's view of the tables, its locks, and the JDBC statement to
 * cancel.
 */
final class EngineExecution implements TableStorage {
    /** Thrown if a table was dropped between the lookup of its name and its use. The name must be looked up again. */
    static final class TableDroppedException extends RuntimeException {}

    /** Thrown if an auto-commit statement also changes a stream offset or a load history. It must be run again inside a transaction. */
    static final class TransactionRequiredException extends RuntimeException {}

    private interface JdbcWork<T> {
        T on(Statement statement) throws SQLException;
    }

    private final DuckDatabase database;
    private final WriteLocks locks;
    private final @Nullable EngineTransaction transaction;
    private final boolean describesOnly;
    private UnaryOperator<String> restoreUserNames = UnaryOperator.identity();
    private volatile @Nullable Statement running;
    private volatile boolean canceled;

    /** Statements that create empty temporary copies of the DML's targets, so that it can be bound without running. */
    private final Set<String> placeholders = new LinkedHashSet<>();

    /** The streams read so far, if this statement consumes them. */
    private @Nullable List<ResolvedRelation.StreamChanges> consumedStreams;

    EngineExecution(
            DuckDatabase database, WriteLocks locks, @Nullable EngineTransaction transaction, boolean describesOnly) {
        this.database = database;
        this.locks = locks;
        this.transaction = transaction;
        this.describesOnly = describesOnly;
    }

    StatementTranslator translator(StatementContext context) {
        StatementTranslator translator = new StatementTranslator(context, this);
        restoreUserNames = translator::restoreUserNames;
        return translator;
    }

    @Override
    public Optional<String> source(StoredTable table) {
        Optional<String> committed = committed(table);
        return transaction == null ? committed : transaction.source(table).or(() -> committed);
    }

    @Override
    public Optional<String> committed(StoredTable table) {
        boolean written = database.hasTable(table.storageName());
        requireNotDropped(table);
        return written ? Optional.of(table.storageName()) : Optional.empty();
    }

    @Override
    public Optional<String> committedAt(StoredTable table, Instant time) {
        locks.acquire(TableVersions.lockName(table.storageName()), this, this::isCanceled);
        requireNotDropped(table);
        return database.versions().rowsAt(table.storageName(), time);
    }

    @Override
    public Map<StoredTable, StoredTable> endVersions(ResolvedRelation.StreamChanges stream) {
        if (consumedStreams != null) {
            if (transaction == null) {
                throw new TransactionRequiredException();
            }
            consumedStreams.add(stream);
        }
        Map<StoredTable, StoredTable> ends = new HashMap<>();
        stream.offsets()
                .forEach((table, offset) -> ends.put(
                        table,
                        transaction == null || describesOnly
                                ? table
                                : transaction.pinSnapshot(offset, () -> copy(table), this::isCanceled)));
        return ends;
    }

    @Override
    public String target(StoredTable table, boolean appendsOnly) {
        if (describesOnly) {
            placeholders.add(DmlTranslator.createTemporary(table));
            return table.storageName();
        }
        requireNotDropped(table);
        String name =
                transaction == null ? lockAndCreate(table) : transaction.target(table, appendsOnly, this::isCanceled);
        if (table.tracked() && !appendsOnly) {
            String first = target(table.firstVersions(), true);
            update("INSERT INTO " + first + " "
                    + DmlTranslator.rowsNotIn(source(table.firstVersions()).orElseThrow(), name, table));
        }
        return name;
    }

    @Override
    public void eraseLoadHistory(StoredTable table) {
        if (describesOnly) {
            return;
        }
        lockUntilCommit(table.loadHistory());
        if (source(table.loadHistory()).isPresent()) {
            if (transaction == null) {
                throw new TransactionRequiredException();
            }
            update("DELETE FROM " + target(table.loadHistory(), false));
        }
    }

    /** Blocks other writers of the table until this statement's changes are committed or rolled back. */
    void lockUntilCommit(StoredTable table) {
        locks.acquire(table.storageName(), transaction == null ? this : transaction, this::isCanceled);
        requireNotDropped(table);
    }

    /** Runs DuckDB statements so that all of them take effect, or none. */
    void updateTogether(List<String> statements) {
        run(statement -> {
            statement.execute("BEGIN");
            for (String sql : statements) {
                statement.execute(sql);
            }
            return statement.execute("COMMIT");
        });
    }

    /** Runs work that consumes streams. If it succeeds, their offsets advance when the transaction commits. */
    <T> T consumingStreams(Function<EngineExecution, T> work) {
        List<ResolvedRelation.StreamChanges> read = new ArrayList<>();
        consumedStreams = read;
        T result = work.apply(this);
        if (transaction != null) {
            read.forEach(transaction::consume);
        }
        return result;
    }

    /** Blocks other writers of the table until this statement ends. */
    void lock(StoredTable table) {
        locks.acquire(table.storageName(), this, this::isCanceled);
        requireNotDropped(table);
    }

    /** Creates a new table with a consistent snapshot of the committed rows. */
    StoredTable copy(StoredTable table) {
        StoredTable copy = table.emptyCopy();
        List<String> statements = new ArrayList<>(List.of("BEGIN"));
        for (StoredTable part : table.parts()) {
            String name = copy.parts().get(statements.size() - 1).storageName();
            statements.add(committed(part)
                    .map(rows ->
                            DmlTranslator.replace(name, part.storedColumns().size(), "FROM " + rows))
                    .orElseGet(() -> DmlTranslator.createEmpty(name, part)));
        }
        statements.add("COMMIT");
        run(statement -> {
            for (String sql : statements) {
                statement.execute(sql);
            }
            return copy;
        });
        copy.parts().forEach(part -> database.markCreated(part.storageName()));
        return copy;
    }

    @Override
    public String sequence(StoredTable table, TableColumn column, AutoIncrement identity) {
        String name = DuckDatabase.sequenceOf(table, column);
        if (describesOnly) {
            placeholders.add("CREATE TEMPORARY SEQUENCE " + name);
        } else {
            String highest = "SELECT coalesce(CAST(max(c%s) + %s AS BIGINT), 0) FROM "
                    .formatted(table.columns().indexOf(column), identity.step());
            database.ensureSequence(
                    name,
                    identity.step(),
                    () -> Math.max(
                            identity.start(),
                            source(table).map(rows -> count(highest + rows)).orElse(0L)));
        }
        return name;
    }

    @Override
    public String counter(StoredSequence sequence) {
        if (describesOnly) {
            return "0";
        }
        database.ensureSequence(sequence.storageName(), 1, () -> 0L);
        return "nextval('" + sequence.storageName() + "')";
    }

    @Override
    public SqlValue evaluate(TypedSql typed) {
        SqlValue literal = typed.literal();
        ColumnType type = typed.isUntyped() ? ColumnType.TEXT : typed.type();
        if (literal != null && !typed.isSemiStructured()) {
            return new SqlValue(type, literal.content());
        }
        return query(new TranslatedQuery("SELECT " + typed.sql(), List.of(OutputColumn.of("value", type)), null))
                .value(0, 0);
    }

    @Override
    public SqlResult query(TranslatedQuery query) {
        List<OutputColumn> columns = query.columns();
        List<SqlValue> constants = query.constantRow();
        if (constants != null) {
            List<@Nullable Object> row = new ArrayList<>();
            constants.forEach(value -> row.add(value.content()));
            return new SqlResult(StatementType.SELECT, columns, List.of(row));
        }
        return run(statement -> QueryResultReader.read(statement, query));
    }

    /** Has DuckDB bind a query, to find errors that the translator does not check, such as an ungrouped column. */
    void check(TranslatedQuery query) {
        if (query.constantRow() == null) {
            run(statement -> statement.execute("DESCRIBE SELECT * FROM (" + query.sql() + ")"));
        }
    }

    /** Has DuckDB bind DML without running it. */
    void check(TranslatedDml dml) {
        run(statement -> {
            for (String placeholder : placeholders) {
                statement.execute(placeholder);
            }
            for (TranslatedDml.TableWrite write : dml.writes()) {
                statement.execute(
                        "EXPLAIN WITH %s AS (%s) %s".formatted(TranslatedDml.SHARED_ROWS, dml.sql(), write.sql()));
            }
            return statement.execute("EXPLAIN " + dml.sql());
        });
    }

    SqlResult executeDml(TranslatedDml dml, boolean refusesMultiJoined) {
        String multiJoined = dml.multiJoinedQuery();
        long matchedTwice = multiJoined == null ? 0 : count(multiJoined);
        if (matchedTwice > 0 && refusesMultiJoined) {
            throw new SqlError(DuckErrorTranslator.DUPLICATE_ROW, "42P18", "Duplicate row detected during DML action");
        }
        List<Long> counts = switch (dml.type()) {
            case MERGE -> run(statement -> CountedDml.merge(statement, dml));
            case MULTI_INSERT -> run(statement -> CountedDml.multiInsert(statement, dml));
            case UPDATE -> List.of(update(dml.sql()), matchedTwice);
            default -> List.of(update(dml.sql()));
        };
        if (dml.actions().isEmpty()) {
            return SqlResult.status(dml.type(), "Statement executed successfully.");
        }
        List<@Nullable Object> row = new ArrayList<>();
        counts.forEach(count -> row.add(BigDecimal.valueOf(count)));
        return new SqlResult(dml.type(), dml.columns(), List.of(row));
    }

    /** Replaces a table's rows with those of a DuckDB query, and returns the row count. */
    long fill(StoredTable table, String query) {
        long rows = update(
                DmlTranslator.replace(table.storageName(), table.storedColumns().size(), query));
        database.markCreated(table.storageName());
        return rows;
    }

    long rowCount(StoredTable table) {
        return source(table)
                .map(source -> count("SELECT count(*) FROM " + source))
                .orElse(0L);
    }

    long nullCount(StoredTable table, String column) {
        return source(table)
                .map(source -> count("SELECT count(*) FROM " + source + " WHERE c"
                        + table.columnNames().indexOf(column) + " IS NULL"))
                .orElse(0L);
    }

    long valuesTaken(StoredSequence sequence) {
        // The definition's START is the counter's next value. Unlike last_value, it is also right after a restart.
        return database.isBlank()
                ? 0
                : count("SELECT coalesce(max(CAST(regexp_extract(sql, 'START ([0-9]+)', 1) AS BIGINT)), 0)"
                        + " FROM duckdb_sequences() WHERE sequence_name = '" + sequence.storageName() + "'");
    }

    boolean isCanceled() {
        return canceled;
    }

    /**
     * Returns whether DuckDB may still be running. It ignores an interrupt that arrives just before a query starts, so
     * the caller must repeat this.
     */
    boolean cancel() {
        canceled = true;
        Statement statement = running;
        try {
            if (statement != null) {
                statement.cancel();
            }
            return statement != null;
        } catch (SQLException alreadyClosed) {
            return false;
        }
    }

    private String lockAndCreate(StoredTable table) {
        String name = table.storageName();
        lock(table);
        locks.acquire(TableVersions.lockName(name), this, this::isCanceled);
        database.versions().beginChange(name, this);
        if (!database.hasTable(name)) {
            update(DmlTranslator.createEmpty(name, table));
            database.markCreated(name);
        }
        return name;
    }

    private long count(String sql) {
        return run(statement -> {
            try (ResultSet count = statement.executeQuery(sql)) {
                count.next();
                return count.getLong(1);
            }
        });
    }

    private long update(String sql) {
        return run(statement -> statement.execute(sql) ? 0 : statement.getLargeUpdateCount());
    }

    private void requireNotDropped(StoredTable table) {
        if (database.wasDropped(table.storageName())) {
            throw new TableDroppedException();
        }
    }

    private <T> T run(JdbcWork<T> work) {
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            running = statement;
            if (canceled) {
                throw SqlError.canceled();
            }
            return work.on(statement);
        } catch (SQLException failure) {
            if (String.valueOf(failure.getMessage()).startsWith("Catalog Error: Table with name")) {
                throw new TableDroppedException();
            }
            throw canceled ? SqlError.canceled() : DuckErrorTranslator.translate(failure, restoreUserNames);
        } finally {
            running = null;
        }
    }
}
