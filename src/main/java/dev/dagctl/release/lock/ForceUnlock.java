package dev.dagctl.release.lock;

import dev.dagctl.account.ListingLag;
import dev.dagctl.account.OutageRetry;
import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.state.LockTable;
import dev.dagctl.account.state.StateTables;
import dev.dagctl.account.transport.ScopeGuard;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.system.Timer;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.state.OpenRelease;
import dev.dagctl.sql.name.SchemaName;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Frees the lock of a deploy that has died. The journal stays, so that the next deploy can finish its release. */
public record ForceUnlock(List<StateTables> lockedSchemas, Optional<OpenRelease> openRelease) {
    public static ForceUnlock find(Transport transport, DesiredState scope) {
        List<StateTables> named = scope.schemas().stream()
                .map(schema -> StateTables.read(transport, scope.project(), schema))
                .toList();
        // The deploy may have been moving a table out of a schema that the files no longer name.
        SortedSet<SchemaName> unnamed = SortedCollections.set(named.stream()
                .flatMap(stateTables -> stateTables.head().stream())
                .flatMap(head -> head.crossSchemaTables().bySchema().keySet().stream())
                .filter(schema -> !scope.schemas().contains(schema)));
        ScopeGuard.addTableSchemas(transport, unnamed);
        List<StateTables> allStateTables = Stream.concat(
                        named.stream(),
                        unnamed.stream()
                                .flatMap(
                                        schema -> SqlErrorException.unlessMissing(
                                                () -> StateTables.read(transport, scope.project(), schema))
                                                .stream()))
                .toList();
        return new ForceUnlock(
                allStateTables.stream()
                        .filter(stateTables ->
                                stateTables.lock().flatMap(LockTable::holder).isPresent())
                        .toList(),
                allStateTables.stream()
                        .flatMap(stateTables -> stateTables.openRelease().stream())
                        .findFirst());
    }

    public List<LockTable> locks() {
        return lockedSchemas.stream()
                .flatMap(stateTables -> stateTables.lock().stream())
                .toList();
    }

    /** Frees the locks. If the holder is still alive, it finds its lock table gone, and stops before its next write. */
    public void free(Transport transport, OutageRetry retry) {
        for (StateTables stateTables : lockedSchemas) {
            LockTable freed = stateTables.lock().orElseThrow().next().freed();
            AtomicInteger attempts = new AtomicInteger();
            try {
                retry.run(() -> {
                    attempts.incrementAndGet();
                    transport.execute(freed.create());
                });
            } catch (SqlErrorException sqlError) {
                if (sqlError.code() != SqlErrorException.ALREADY_EXISTS) {
                    throw sqlError;
                }
                // This process may have created it, with a request whose reply was lost.
                if (attempts.get() == 1 || !isListedAsFree(transport, retry.timer(), freed)) {
                    throw new DagctlException(
                            "the lock on %s has just changed hands, and was left alone".formatted(freed.schema()),
                            null,
                            sqlError);
                }
            }
            retry.run(() -> transport.execute(
                    stateTables.locks().stream().map(LockTable::drop).toList()));
        }
    }

    private static boolean isListedAsFree(Transport transport, Timer timer, LockTable desired) {
        return ListingLag.lookUntil(
                        timer,
                        () -> StateTables.read(transport, desired.project(), desired.schema())
                                .lock()
                                .filter(lock -> lock.generation() >= desired.generation()),
                        Optional::isPresent)
                .filter(lock -> lock.holder().isEmpty())
                .isPresent();
    }
}
