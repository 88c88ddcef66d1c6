package dev.dagctl.account.transport;

import dev.dagctl.account.QueryResult;
import dev.dagctl.common.DagctlException;
import dev.dagctl.model.result.ResultColumn;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** A transport that sends one statement at a time, for an account that rejects batches or parallel requests. */
public final class SequentialTransport extends ForwardingTransport {
    /** A statement is sent anyway after this wait, so that a table's long initial load cannot block a lock renewal. */
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(20);

    private final Lock lock = new ReentrantLock(true);

    public SequentialTransport(Transport transport) {
        super(transport);
    }

    @Override
    public List<QueryResult> execute(List<Sql> statements) {
        return statements.stream()
                .map(statement -> runExclusively(() -> transport.execute(statement)))
                .toList();
    }

    @Override
    public void executeBatch(List<Sql> statements) {
        execute(statements);
    }

    @Override
    public void useWarehouse(Identifier warehouse) {
        transport.useWarehouse(warehouse);
    }

    @Override
    public List<ResultColumn> describe(Sql query) {
        return runExclusively(() -> transport.describe(query));
    }

    private <T> T runExclusively(Supplier<T> request) {
        boolean locked;
        try {
            locked = lock.tryLock(LONGEST_WAIT.toSeconds(), TimeUnit.SECONDS);
        } catch (InterruptedException interrupted) {
            throw DagctlException.interrupted(interrupted);
        }
        try {
            return request.get();
        } finally {
            if (locked) {
                lock.unlock();
            }
        }
    }
}
