package dev.dagctl.emulator.engine.model;

import dev.dagctl.emulator.engine.syntax.TableSource;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.result.SqlValue;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Gives the engine what one statement needs from the catalog and the session. Callbacks are made on the calling thread
 * before the statement runs; they may throw {@code SqlError} and may use the engine. Names are passed as written, so
 * the implementation adds the current database and schema.
 */
public interface StatementContext {
    /** How a statement changes a table. */
    enum WriteKind {
        INSERT,
        UPDATE,
        DELETE,
        TRUNCATE
    }

    /** The session's TIMEZONE. */
    ZoneId timeZone();

    /** The value of a session parameter. */
    String parameter(String name);

    /** The value of CURRENT_TIMESTAMP for the whole statement. */
    Instant now();

    /** Resolves a name that the statement reads. It is never called for a common table expression. */
    ResolvedRelation resolveRead(QualifiedName name);

    /** Resolves a name that may be inside CHANGES or a refresh boundary, which only dynamic tables support. */
    default ResolvedRelation resolveRead(QualifiedName name, TableSource.ReadMode readMode) {
        if (readMode == TableSource.ReadMode.CHANGES || readMode == TableSource.ReadMode.APPENDS) {
            throw SqlError.unsupported("CHANGES");
        }
        return resolveRead(name);
    }

    /** Resolves a name that is followed by AT or BEFORE. */
    default ResolvedRelation resolveReadAt(QualifiedName name, Instant time) {
        throw SqlError.unsupported("time travel");
    }

    /** Reads the files of a stage. If the statement is only compiled, the result has no rows. */
    default StagedRows readStage(TableSource.Stage stage) {
        throw SqlError.unsupported("reading a stage");
    }

    /** Is called for a column that was not found. It throws if Snowflake would have it in something that the statement reads. */
    default void refuseUnsupportedColumn(String name) {}

    /** The number of objects that the statement has read so far. */
    default int readCount() {
        return 0;
    }

    /** Reports that a range of reads, numbered by {@link #readCount}, is behind a refresh boundary. */
    default void markBehindBoundary(int from, int to) {}

    /** Returns the overloads of a user-defined function; empty if there is no such function. */
    default List<UserFunction> userFunctions(QualifiedName name) {
        return List.of();
    }

    /** Resolves the name before {@code .NEXTVAL}; empty if there is no such sequence. */
    default Optional<StoredSequence> resolveSequence(QualifiedName name) {
        return Optional.empty();
    }

    /** Returns the sequence that gives a column its default. */
    default StoredSequence defaultSequence(TableColumn column) {
        throw SqlError.unsupported("a sequence as a default");
    }

    /** Returns the SELECT that applies a table's policies to its columns and rows; empty if it has none. */
    default Optional<ResolvedRelation.View> policyView(QualifiedName name) {
        return Optional.empty();
    }

    /** Resolves the target of DML. A MERGE calls this once for each kind of change that it makes. */
    StoredTable resolveWrite(QualifiedName name, WriteKind write);

    /**
     * Evaluates a function that is not built into the engine, such as CURRENT_DATABASE, CURRENT_ROLE or a SYSTEM$
     * function. Its arguments must be constant. This is called once for each call in the text, even if the query is
     * only described.
     *
     * @return empty if there is no such function
     */
    Optional<SqlValue> evaluateFunction(QualifiedName name, List<SqlValue> arguments);

    /**
     * Evaluates a table function, as in {@code TABLE(f(1, name => 2))}, other than FLATTEN, GENERATOR and
     * SPLIT_TO_TABLE.
     *
     * @return empty if there is no such function
     */
    Optional<SqlResult> evaluateTableFunction(
            QualifiedName name, List<SqlValue> positional, Map<String, SqlValue> named);

    /**
     * Returns the bind variable {@code :name} or {@code :1}, by upper-case name. The n-th {@code ?} has the name "n".
     */
    Optional<SqlValue> bindVariable(String name);

    /** Returns the session variable {@code $name}, by upper-case name. */
    Optional<SqlValue> sessionVariable(String name);

    /** Returns the Scripting variable for a bare name that is not a column. {@code row.column} has two parts. */
    default Optional<SqlValue> scriptVariable(QualifiedName name) {
        return Optional.empty();
    }
}
