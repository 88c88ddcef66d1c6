package dev.dagctl.account.transport;

import dev.dagctl.account.OutageRetry;
import dev.dagctl.account.QueryResult;
import dev.dagctl.common.system.InterruptSignal;
import dev.dagctl.common.system.Timer;
import dev.dagctl.model.result.ResultColumn;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.WriteTargets;
import dev.dagctl.sql.name.Identifier;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A transport that retries reads until an outage is over. It never retries a write, because only the caller knows
 * whether that is safe.
 */
public final class RetryingTransport extends ForwardingTransport {
    private final InterruptSignal interrupt;
    private final OutageRetry retry;
    private final AtomicBoolean warned = new AtomicBoolean();

    public RetryingTransport(Transport transport, Timer timer, InterruptSignal interrupt, Consumer<String> warnings) {
        super(transport);

        this.interrupt = interrupt;
        // Reads run in parallel, so warn only once for all of them.
        this.retry = new OutageRetry(timer, notice -> {
            if (!warned.getAndSet(true)) {
                warnings.accept(notice);
            }
        });
    }

    @Override
    public List<QueryResult> execute(List<Sql> statements) {
        return retrying(() -> transport.execute(statements), statements);
    }

    @Override
    public void executeBatch(List<Sql> statements) {
        transport.executeBatch(statements);
    }

    @Override
    public void useWarehouse(Identifier warehouse) {
        retrying(
                () -> {
                    transport.useWarehouse(warehouse);
                    return warehouse;
                },
                List.of());
    }

    @Override
    public List<ResultColumn> describe(Sql query) {
        return retrying(() -> transport.describe(query), List.of());
    }

    /** @param executed the statements that the request runs */
    private <T> T retrying(Supplier<T> request, List<Sql> executed) {
        T response = retry.get(
                request, () -> !interrupt.requested() && executed.stream().allMatch(RetryingTransport::isRead));
        warned.set(false);
        return response;
    }

    private static boolean isRead(Sql statement) {
        return WriteTargets.of(statement).filter(List::isEmpty).isPresent();
    }

    @Override
    public Transport withoutRetries() {
        return transport;
    }
}
