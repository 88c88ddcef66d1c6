package dev.dagctl.account.transport;

import dev.dagctl.account.QueryResult;
import dev.dagctl.account.SqlErrorException;
import dev.dagctl.model.object.TypedColumn;
import dev.dagctl.model.result.ResultColumn;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import java.util.List;

/**
 * Sends statements to an account. Callers must not rely on session state: every name is qualified, and nothing depends
 * on USE. Implementations are thread-safe.
 */
public interface Transport extends AutoCloseable {
    /**
     * Runs the statements in order and stops at the first failure. There is no time limit on a statement.
     *
     * @throws SqlErrorException if a statement fails with a SQL error
     * @throws OutcomeUnknownException if a statement gets no reply
     */
    List<QueryResult> execute(List<Sql> statements);

    default QueryResult execute(Sql statement) {
        return execute(List.of(statement)).get(0);
    }

    /**
     * Like {@link #execute(List)}, but as one request, which needs a warehouse. The results are not read, and a failure
     * does not identify the statement that failed.
     */
    void executeBatch(List<Sql> statements);

    /** Uses this warehouse for all later statements, instead of the connection's. */
    default void useWarehouse(Identifier warehouse) {
        execute(Sql.of("USE WAREHOUSE %s", Sql.name(warehouse)));
    }

    /** Returns the session's user, role and warehouse, and the account's time. */
    default SessionInfo session() {
        return SessionInfo.read(this);
    }

    /** Whether a transaction or a temporary table outlasts the request that created it. */
    default boolean keepsSession() {
        return true;
    }

    /** Returns the columns of a query without running it. */
    List<ResultColumn> describe(Sql query);

    /** Like {@link #describe}, with each type as a table would store it. */
    default List<TypedColumn> columnsOf(Sql query) {
        return describe(query).stream().map(TypedColumn::of).toList();
    }

    /** Returns the columns of a table, view or stream. Throws {@link SqlErrorException} if the role cannot read it. */
    default List<TypedColumn> columnsOf(QualifiedName table) {
        return columnsOf(Sql.of("SELECT * FROM %s", Sql.name(table)));
    }

    /**
     * Returns the same session without automatic retries, for a caller that handles lost replies itself or sends a
     * user's SQL.
     */
    default Transport withoutRetries() {
        return this;
    }

    /**
     * Asks the account to cancel the statements that other threads are waiting for. Those threads get a {@link
     * SqlErrorException}.
     */
    void cancel();

    /** Returns the QUERY_TAG of every statement that this transport sends. It is unique to this process. */
    String tag();

    @Override
    void close();
}
