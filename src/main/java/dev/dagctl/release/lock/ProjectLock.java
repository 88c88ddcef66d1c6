package dev.dagctl.release.lock;

import dev.dagctl.account.OutcomeUnknownException;
import dev.dagctl.account.QueryResult;
import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.state.LockTable;
import dev.dagctl.account.state.PauseNoteTables;
import dev.dagctl.account.state.StateListing;
import dev.dagctl.account.state.StateTables;
import dev.dagctl.account.transport.StatementBatches;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Durations;
import dev.dagctl.common.TimeFormats;
import dev.dagctl.common.system.ParallelRequests;
import dev.dagctl.model.state.Actor;
import dev.dagctl.release.context.ReleaseContext;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.SchemaName;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The lock on a project in each of its schemas, stored as a {@link LockTable}. This class acquires, checks and frees
 * it. {@link LockRenewer} keeps its lease from expiring, and {@link LockedSession} sends requests under it.
 */
public final class ProjectLock implements AutoCloseable {
    private static final Duration LENGTH = Duration.ofSeconds(60);
    private static final Duration RENEW_AFTER = Duration.ofSeconds(15);
    /** Leaves time for two more attempts before the lease expires. */
    private static final Duration RENEWAL_LIMIT = Duration.ofSeconds(15);

    private static final int MAX_ATTEMPTS = 10;

    private final ReleaseContext context;
    private final String project;
    private final SortedMap<SchemaName, LockTable> held = new ConcurrentSkipListMap<>();
    private final List<Actor> displacedHolders = new ArrayList<>();

    private final LockRenewer renewer;

    /** The earlier generations that their holders freed. No one relies on them, so they are dropped with the next write. */
    private final Map<SchemaName, List<Sql>> pendingDrops = new ConcurrentHashMap<>();

    /** The generations that this process took out of order and freed again, which a stale listing may show as held. */
    private final Map<SchemaName, Long> givenUp = new HashMap<>();

    private @Nullable StateListing listing;

    private ProjectLock(ReleaseContext context, String project, Duration renewalLimit) {
        this.context = context;
        this.project = project;
        this.renewer = new LockRenewer(this::renewIfDue, renewalLimit, context::report);
    }

    /** Acquires the lock in each schema, in sorted order so that two deploys cannot deadlock. */
    public static ProjectLock acquire(
            ReleaseContext context, String project, SortedSet<SchemaName> schemas, Instant deadline) {
        return acquire(context, project, schemas, deadline, RENEWAL_LIMIT);
    }

    static ProjectLock acquire(
            ReleaseContext context,
            String project,
            SortedSet<SchemaName> schemas,
            Instant deadline,
            Duration renewalLimit) {
        ProjectLock projectLock = new ProjectLock(context, project, renewalLimit);
        projectLock.renewer.startHeartbeat(projectLock::schemasDueForRenewal);
        try {
            projectLock.acquireIfFree(schemas).forEach(schema -> projectLock.acquire(schema, deadline));
            return projectLock;
        } catch (RuntimeException failure) {
            projectLock.close();
            throw failure;
        }
    }

    /**
     * Takes the locks that are free, with one listing before and one after all of them. Returns the schemas from the
     * first one where that did not work, which have to be acquired one by one.
     */
    private SortedSet<SchemaName> acquireIfFree(SortedSet<SchemaName> schemas) {
        Map<SchemaName, StateTables> before = new StateListing(context.transport(), schemas).visible(project, schemas);
        for (SchemaName schema : schemas) {
            StateTables tables = before.getOrDefault(schema, StateTables.EMPTY);
            if (tables.lockHolder(context.now()).isPresent()) {
                break;
            }
            try {
                create(nextLock(schema, tables));
            } catch (SqlErrorException | OutcomeUnknownException triedAgainAlone) {
                break;
            }
        }
        if (held.isEmpty()) {
            return schemas;
        }
        StateListing after = context.readUntil(this::listHeld, this::showsHeld);
        for (SchemaName schema : schemas) {
            StateTables tables = stateIn(after, schema);
            if (!held.containsKey(schema) || !isOurs(tables)) {
                // Waiting for this schema while holding a later one could deadlock.
                List<LockTable> later = held.tailMap(schema).values().stream()
                        .filter(lock -> !lock.schema().equals(schema))
                        .toList();
                later.forEach(this::giveUp);
                return schemas.tailSet(schema);
            }
            takeOver(tables);
        }
        // A displaced holder may have written since.
        listing = displacedHolders.isEmpty() ? after : null;
        return new TreeSet<>();
    }

    private StateListing listHeld() {
        StateListing now = new StateListing(context.transport(), held.keySet());
        ParallelRequests.forEach(held.keySet(), now::rows);
        return now;
    }

    private boolean showsHeld(StateListing now) {
        return held.values().stream()
                .allMatch(lock -> stateIn(now, lock.schema())
                        .lock()
                        .filter(last -> last.generation() >= lock.generation())
                        .isPresent());
    }

    private StateTables stateIn(StateListing now, SchemaName schema) {
        return now.visible(project, List.of(schema)).getOrDefault(schema, StateTables.EMPTY);
    }

    private boolean isOurs(StateTables tables) {
        return tables.lock()
                .filter(last -> last.generation() > givenUp.getOrDefault(last.schema(), 0L))
                .flatMap(LockTable::holder)
                .filter(context::isThisProcess)
                .isPresent();
    }

    private LockTable nextLock(SchemaName schema, StateTables tables) {
        return tables.lock()
                .orElse(new LockTable(project, schema, 0, Optional.empty(), Instant.EPOCH))
                .next()
                .heldBy(context.actor(), context.now().plus(LENGTH));
    }

    private void create(LockTable lock) {
        context.transport().execute(lock.create());
        hold(lock);
    }

    private void giveUp(LockTable lock) {
        held.remove(lock.schema());
        givenUp.put(lock.schema(), lock.generation());
        free(lock);
    }

    /** Returns a listing of the state tables that was made under the lock, and that no earlier holder can have outdated. */
    public StateListing listing() {
        return listing != null ? listing : new StateListing(context.transport(), held.keySet());
    }

    private void acquire(SchemaName schema, Instant deadline) {
        DagctlException failure = new DagctlException("the lock on %s keeps changing hands".formatted(schema));
        long created = held.containsKey(schema) ? lock(schema).generation() : 0;
        Set<Long> awaited = new HashSet<>();
        // Whether CREATE succeeds, fails or gets no reply, the next listing shows who holds the lock.
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            StateTables tables = stateIn(LockWaiter.awaitFree(context, project, Set.of(schema), deadline), schema);
            if (isOurs(tables)) {
                hold(tables.lock().orElseThrow());
                takeOver(tables);
                return;
            }
            LockTable next = nextLock(schema, tables);
            if (next.generation() == created && awaited.add(created)) {
                // The listing is stale, or that lock is hidden from this role.
                awaitListed(next);
                continue;
            }
            try {
                create(next);
                created = next.generation();
            } catch (SqlErrorException | OutcomeUnknownException exception) {
                failure = exception;
                created = isAlreadyThere(exception) ? next.generation() : 0;
            }
        }

        throw new DagctlException(
                "cannot take the lock on %s: %s".formatted(schema, failure.reason()),
                isAlreadyThere(failure) ? OwnershipHandoverHint.hint(context.transport(), project, schema) : null,
                failure);
    }

    private static boolean isAlreadyThere(DagctlException failure) {
        return failure instanceof SqlErrorException sqlError && sqlError.code() == SqlErrorException.ALREADY_EXISTS;
    }

    private void awaitListed(LockTable lock) {
        context.readUntil(
                () -> StateTables.read(context.transport(), project, lock.schema())
                        .locks(),
                locks -> locks.stream().anyMatch(listed -> listed.generation() >= lock.generation()));
    }

    /** Drops what earlier holders left behind, once this process holds the highest generation. */
    private void takeOver(StateTables stateTables) {
        stateTables.writers().stream()
                .filter(writer -> !context.isThisProcess(writer))
                .forEach(displacedHolders::add);
        for (LockTable earlier :
                stateTables.locks().subList(0, stateTables.locks().size() - 1)) {
            if (earlier.holder().isPresent()) {
                context.retryThroughOutage(() -> sendRepeatable(earlier.drop()));
            } else {
                pendingDrops
                        .computeIfAbsent(earlier.schema(), schema -> new ArrayList<>())
                        .add(earlier.drop());
            }
        }
        // A pause note in format 1 names no schema, and would seem to belong here once this schema has its own journal.
        stateTables
                .foreignNotes()
                .forEach(table -> SqlErrorException.unlessMissing(
                        () -> context.retryThroughOutage(() -> sendRepeatable(PauseNoteTables.drop(table)))));
    }

    private void hold(LockTable lock) {
        held.put(lock.schema(), lock);
    }

    /**
     * Returns the earlier holders whose lease expired or who left a release open. They may have statements in flight.
     */
    public List<Actor> displacedHolders() {
        return List.copyOf(displacedHolders);
    }

    Set<SchemaName> schemas() {
        return held.keySet();
    }

    /** Throws {@link LockLostException} if this process no longer holds the lock. */
    void check(SchemaName schema) {
        context.retryThroughOutage(() -> sendToLock(checkStatement(schema)));
    }

    /** Returns a statement that fails if the lock is lost. Renews the lease first, if that is due. */
    Sql checkStatement(SchemaName schema) {
        if (isDue(lock(schema))) {
            renewer.renew(schema);
        }
        return lock(schema).lockCheck();
    }

    /** Sends the writes as one request. Each follows a renewal of its schema's lease, which checks the lock too. */
    void sendRenewing(List<StateWrite> writes) {
        List<Sql> statements = new ArrayList<>();
        Map<SchemaName, LockTable> renewed = new HashMap<>();
        for (StateWrite write : writes) {
            LockTable lock = renewed(write.schema());
            statements.add(lock.update());
            if (renewed.put(write.schema(), lock) == null) {
                statements.addAll(pendingDrops.getOrDefault(write.schema(), List.of()));
            }
            statements.addAll(write.statements());
        }
        context.transport().executeBatch(statements);
        renewed.values().forEach(this::hold);
        pendingDrops.keySet().removeAll(renewed.keySet());
    }

    private LockTable lock(SchemaName schema) {
        return Objects.requireNonNull(held.get(schema));
    }

    private boolean isDue(LockTable lock) {
        return context.now().isAfter(lock.expires().minus(LENGTH).plus(RENEW_AFTER));
    }

    private void renewIfDue(SchemaName schema) {
        if (!isDue(lock(schema))) {
            return;
        }
        LockTable lock = renewed(schema);
        try {
            sendToLock(lock.update());
        } catch (LockLostException lost) {
            renewer.stopHeartbeat();
            throw lost;
        }
        held.replace(schema, lock);
    }

    private LockTable renewed(SchemaName schema) {
        LockTable lock = lock(schema);
        return lock.heldBy(lock.holder().orElseThrow(), context.now().plus(LENGTH));
    }

    private QueryResult sendToLock(Sql statement) {
        try {
            return sendRepeatable(statement);
        } catch (SqlErrorException sqlError) {
            throw sqlError.code() == SqlErrorException.MISSING_OR_FORBIDDEN
                    ? new LockLostException(sqlError)
                    : sqlError;
        }
    }

    private QueryResult sendRepeatable(Sql statement) {
        return ImmediateRetry.execute(context.transport(), statement);
    }

    private List<SchemaName> schemasDueForRenewal() {
        return held.values().stream().filter(this::isDue).map(LockTable::schema).toList();
    }

    @Override
    public void close() {
        renewer.close();
        if (held.size() == 1 || !freeAtOnce()) {
            held.values().forEach(this::free);
        }
        held.clear();
        try {
            pendingDrops.values().stream().flatMap(List::stream).forEach(this::sendRepeatable);
        } catch (DagctlException leftBehind) {
            // The next holder drops them.
        }
        pendingDrops.clear();
    }

    private boolean freeAtOnce() {
        try {
            StatementBatches.of(
                            held.values().stream()
                                    .map(lock -> lock.freed().update())
                                    .toList(),
                            Function.identity())
                    .forEach(context.transport()::executeBatch);
            return true;
        } catch (DagctlException failure) {
            return false;
        }
    }

    private void free(LockTable lock) {
        try {
            // There is no point in retrying after the lease has expired.
            context.outageRetry(TimeFormats.between(context.now(), lock.expires()))
                    .run(() -> sendRepeatable(lock.freed().update()));
        } catch (DagctlException failure) {
            if (!(failure instanceof SqlErrorException sqlError && sqlError.isAccessError())) {
                context.report("warning: the lock on %s could not be freed; it expires within %s"
                        .formatted(lock.schema(), Durations.format(LENGTH)));
            }
        }
    }
}
