package dev.dagctl.release.lock;

import dev.dagctl.account.state.LockTable;
import dev.dagctl.account.state.StateListing;
import dev.dagctl.account.state.StateTables;
import dev.dagctl.model.state.Actor;
import dev.dagctl.release.context.ReleaseContext;
import dev.dagctl.sql.name.SchemaName;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;

/** Waits for another process to free a {@link ProjectLock}. It only reads, so a caller need not take the lock afterwards. */
public final class LockWaiter {
    private LockWaiter() {}

    /** Waits, without writing, until no one else holds the lock in any of the schemas. Returns the listing that shows it. */
    public static StateListing awaitFree(
            ReleaseContext context, String project, Set<SchemaName> schemas, Instant deadline) {
        Set<Actor> announced = new HashSet<>();
        AtomicReference<StateListing> latest = new AtomicReference<>();
        boolean free = context.await(Duration.between(context.now(), deadline), () -> {
            context.interrupt().throwIfRequested();
            StateListing listing = new StateListing(context.transport(), schemas);
            latest.set(listing);
            Optional<LockTable> other =
                    heldByOther(context, listing.visible(project, schemas).values());
            other.filter(lock -> context.now().isBefore(deadline)
                            && announced.add(lock.holder().orElseThrow()))
                    .ifPresent(lock -> context.report("Waiting for the lock on %s, held by %s"
                            .formatted(lock.schema(), lock.holder().orElseThrow())));
            return other.isEmpty();
        });
        StateListing listing = Objects.requireNonNull(latest.get());
        if (!free) {
            heldByOther(context, listing.visible(project, schemas).values()).ifPresent(lock -> {
                throw new LockHeldException(lock);
            });
        }
        return listing;
    }

    private static Optional<LockTable> heldByOther(ReleaseContext context, Collection<StateTables> schemas) {
        return schemas.stream()
                .filter(tables -> tables.lockHolder(context.now())
                        .filter(holder -> !context.isThisProcess(holder))
                        .isPresent())
                .flatMap(tables -> tables.lock().stream())
                .findFirst();
    }
}
