package dev.dagctl.account.transport;

import dev.dagctl.account.QueryResult;
import dev.dagctl.account.SqlErrorException;
import dev.dagctl.model.result.ResultColumn;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A transport that selects a warehouse before the first request that may need one, so that a command which only lists
 * objects sends no more. The session is read once, for that choice and for every caller that asks about it.
 */
public final class LazyWarehouseTransport extends ForwardingTransport {
    private final InstantSource clock;
    private List<Identifier> candidates;
    private @Nullable SessionInfo session;
    private Instant readAt = Instant.EPOCH;

    /**
     * Wraps a transport.
     *
     * @param candidates the warehouses to try if the session has none. The user's default warehouse is preferred,
     *     because on the pipeline's warehouse dagctl's statements would queue behind the pipeline's.
     */
    public LazyWarehouseTransport(Transport transport, List<Identifier> candidates, InstantSource clock) {
        super(transport);
        this.candidates = List.copyOf(candidates);
        this.clock = clock;
    }

    private synchronized Transport withWarehouse() {
        if (!candidates.isEmpty()) {
            if (knownSession().warehouse().isEmpty()) {
                useFirstCandidate();
            }
            candidates = List.of();
        }
        return transport;
    }

    private void useFirstCandidate() {
        for (Identifier warehouse : candidates) {
            try {
                useWarehouse(warehouse);
                return;
            } catch (SqlErrorException unusable) {
                // Try the next one. Many commands need no warehouse, and the preflight checks report a missing one.
            }
        }
    }

    private SessionInfo knownSession() {
        if (session == null) {
            session = transport.session();
            readAt = clock.instant();
        }
        return session;
    }

    @Override
    public synchronized SessionInfo session() {
        withWarehouse();
        SessionInfo known = knownSession();
        return new SessionInfo(
                known.user(),
                known.role(),
                known.warehouse(),
                known.now().plus(Duration.between(readAt, clock.instant())));
    }

    @Override
    public List<QueryResult> execute(List<Sql> statements) {
        boolean onlyLists = statements.stream()
                .map(Sql::toString)
                .allMatch(sql -> sql.startsWith("SHOW ") || sql.startsWith("DESCRIBE "));
        return (onlyLists ? transport : withWarehouse()).execute(statements);
    }

    @Override
    public void executeBatch(List<Sql> statements) {
        withWarehouse().executeBatch(statements);
    }

    @Override
    public synchronized void useWarehouse(Identifier warehouse) {
        transport.useWarehouse(warehouse);
        if (session != null) {
            session = new SessionInfo(session.user(), session.role(), warehouse.name(), session.now());
        }
    }

    @Override
    public List<ResultColumn> describe(Sql query) {
        return withWarehouse().describe(query);
    }

    @Override
    public Transport withoutRetries() {
        return withWarehouse().withoutRetries();
    }
}
