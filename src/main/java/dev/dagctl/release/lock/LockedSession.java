package dev.dagctl.release.lock;

import dev.dagctl.account.OutcomeUnknownException;
import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.transport.MultiStatementRequest;
import dev.dagctl.release.context.ReleaseContext;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.SchemaName;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Sends the requests of a release that holds a {@link ProjectLock}, so that nothing is written once the lock is lost. */
public final class LockedSession {
    private final ReleaseContext context;
    private final ProjectLock lock;

    public LockedSession(ReleaseContext context, ProjectLock lock) {
        this.context = context;
        this.lock = lock;
    }

    /** Throws {@link LockLostException} if the lock is lost. A write is preceded by this, or has a lock check in its batch. */
    public void checkLock(SchemaName schema) {
        lock.check(schema);
    }

    /** Reads, and retries through an outage. The lease may expire during one, so the locks are checked before a retry. */
    public <T> T read(Supplier<T> requests) {
        AtomicBoolean isRetry = new AtomicBoolean();
        return context.retryThroughOutage(() -> {
            if (isRetry.getAndSet(true)) {
                lock.schemas().forEach(lock::check);
            }
            return requests.get();
        });
    }

    /** Like {@link #read}, but also retries a request that fails with a SQL error. */
    public <T> T readRetryingErrors(Supplier<T> requests) {
        return read(() -> ImmediateRetry.get(requests));
    }

    /** Sends the statements as one request, which does nothing if the lock on one of the schemas is lost. */
    public void sendBatch(Set<SchemaName> schemas, List<Sql> statements) {
        context.transport()
                .executeBatch(Stream.concat(schemas.stream().map(lock::checkStatement), statements.stream())
                        .toList());
    }

    /** Sends the lock check and the statement as one request, so that this process cannot stall between the two. */
    public void sendWithLockCheck(SchemaName schema, Sql statement) {
        try {
            sendBatch(Set.of(schema), List.of(statement));
        } catch (SqlErrorException error) {
            // The error does not show reliably which of the two failed.
            lock.check(schema);
            throw MultiStatementRequest.unwrap(error);
        }
    }

    /** Writes to dagctl's own state tables. The statements must be idempotent, since a failed batch is sent again. */
    public void write(SchemaName schema, List<Sql> statements) {
        write(List.of(new StateWrite(schema, statements)));
    }

    /** The same for several schemas, in as few requests as possible. */
    public void write(List<StateWrite> writes) {
        for (List<StateWrite> request : StateWrite.requests(writes)) {
            if (!trySend(request)) {
                request.forEach(this::sendOneByOne);
            }
        }
    }

    /** Like {@link #write(List)}, but sends nothing twice. If it returns false, any first part may have been written. */
    public boolean tryWrite(List<StateWrite> writes) {
        return StateWrite.requests(writes).stream().allMatch(this::trySend);
    }

    private boolean trySend(List<StateWrite> request) {
        try {
            lock.sendRenewing(request);
            return true;
        } catch (SqlErrorException failure) {
            return false;
        } catch (OutcomeUnknownException noReply) {
            // If the batch arrived late, it could overwrite what is written next.
            InFlightStatements.await(context, request.get(0).schema(), () -> {});
            return false;
        }
    }

    private void sendOneByOne(StateWrite write) {
        for (Sql statement : write.statements()) {
            context.retryThroughOutage(() -> {
                lock.check(write.schema());
                return ImmediateRetry.execute(context.transport(), statement);
            });
        }
    }
}
