package dev.dagctl.standin.statements;

import dev.dagctl.standin.catalog.Access;
import dev.dagctl.standin.catalog.Catalog;
import dev.dagctl.standin.catalog.Detail;
import dev.dagctl.standin.catalog.Entry;
import dev.dagctl.standin.catalog.Errors;
import dev.dagctl.standin.catalog.Key;
import dev.dagctl.standin.catalog.Ledger;
import dev.dagctl.standin.catalog.Store;
import dev.dagctl.standin.engine.EngineSession;
import dev.dagctl.standin.result.SqlError;
import dev.dagctl.standin.scheduler.Progress;
import dev.dagctl.standin.statements.QueryContext.Purpose;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** Refreshes dynamic tables, one statement at a time for each. Whatever the mode, every row is computed anew. */
final class Refresher {
    private final Catalog catalog;
    private final Ledger<Refresh> history;
    private final Map<Key, ReentrantLock> locks = new ConcurrentHashMap<>();

    Refresher(Catalog catalog, Store store) {
        this.catalog = catalog;
        this.history = new Ledger<>(store, "refreshes", Refresh.class, Refresh::id);
        history.newestFirst().stream()
                .filter(refresh -> refresh.progress().state() == Progress.State.EXECUTING)
                .forEach(refresh -> history.put(refresh.ended(refresh.progress().cutOff(catalog.now()), 0, 0)));
    }

    static void requireOperate(Access access, Entry table, int code) {
        if (!access.has(table, "OPERATE")) {
            throw new SqlError(
                    code,
                    "42501",
                    "SQL access control error:\nOPERATE privilege is required to refresh dynamic table " + table.key()
                            + ".");
        }
    }

    List<Refresh> history() {
        return history.newestFirst();
    }

    <T> T exclusively(Request request, Key table, Supplier<T> work) {
        ReentrantLock lock = locks.computeIfAbsent(table, unused -> new ReentrantLock());
        request.execution().await(millis -> lock.tryLock(millis, TimeUnit.MILLISECONDS));
        try {
            return work.get();
        } finally {
            lock.unlock();
        }
    }

    /** @param done what this statement has refreshed so far, which is not refreshed twice */
    void refresh(Request request, Key key, Instant asOf, Map<Key, Refresh> done) {
        if (done.containsKey(key)) {
            return;
        }
        exclusively(request, key, () -> {
            if (Objects.requireNonNull(locks.get(key)).getHoldCount() > 1) {
                throw Errors.withUnknownCode("Dynamic table %s depends on itself.", key);
            }
            Entry entry = catalog.get(key);
            Refresh refresh = fill(request, entry, "MANUAL", asOf, done);
            catalog.change(() -> catalog.find(key)
                    .filter(now -> now.id().equals(entry.id()))
                    .ifPresent(now -> catalog.put(now.with(
                            now.dynamicTable().holding(now.dynamicTable().stored(), asOf, refresh.inserted())))));
            request.freeUnlessKept(entry.dynamicTable().stored());
            return done.put(key, refresh);
        });
    }

    /** The first refresh of a table that is not yet in the catalog. */
    Detail.DynamicTable initialize(Request request, Entry unborn) {
        Refresh refresh = fill(request, unborn, "CREATION", catalog.now(), new HashMap<>());
        return unborn.dynamicTable()
                .holding(unborn.dynamicTable().stored(), refresh.dataTimestamp(), refresh.inserted());
    }

    /** Documented: it runs as the owner role, on the table's own warehouse. The error was recorded by others. */
    private Refresh fill(Request request, Entry entry, String trigger, Instant asOf, Map<Key, Refresh> done) {
        Detail.DynamicTable table = entry.dynamicTable();
        Scope scope = Scope.of(catalog, entry.key(), entry.owner());
        Refresh refresh = new Refresh(
                UUID.randomUUID().toString(),
                entry.key(),
                entry.owner(),
                request.execution().id(),
                trigger,
                entry.property("TARGET_LAG"),
                asOf,
                Progress.executing(catalog.now()),
                0,
                0);
        history.put(refresh);
        try {
            String warehouse = entry.property("WAREHOUSE", "");
            if (!scope.access().mayUseWarehouse(warehouse)) {
                throw new SqlError(2725, "02000", "Warehouse '" + warehouse + "' does not exist or not authorized.");
            }
            for (Entry upstream : scheduledUpstream(request, entry, scope)) {
                requireOperate(scope.access(), upstream, trigger.equals("MANUAL") ? 2756 : 2757);
                refresh(request, upstream.key(), asOf, done);
            }
            EngineSession.Replaced rows = request.onEngine(engine -> engine.replaceRows(
                    table.stored(), table.query(), new QueryContext(request, scope, Purpose.REFRESH)));
            Refresh succeeded = refresh.ended(
                    refresh.progress().ended(Progress.State.SUCCEEDED, catalog.now(), null, null),
                    rows.rowsAfter(),
                    rows.rowsBefore());
            history.put(succeeded);
            return succeeded;
        } catch (RuntimeException e) {
            SqlError cause = Runner.asSqlError(e);
            history.put(refresh.ended(refresh.progress().failedWith(cause, catalog.now()), 0, 0));
            request.throwIfCanceled();
            // A guess: the code is that of the cause.
            throw new SqlError(
                    cause.code(),
                    cause.sqlState(),
                    "SQL compilation error: Failed to refresh dynamic table with refresh_trigger "
                            + (trigger.equals("MANUAL") ? trigger : "INITIAL") + " at data_timestamp "
                            + asOf.toEpochMilli()
                            + " because of the error: SQL compilation error: Target table failed to refresh: "
                            + cause.getMessage());
        }
    }

    /** Documented: a table with a lag first refreshes those it reads, stopping at any with SCHEDULER = DISABLE. */
    private static List<Entry> scheduledUpstream(Request request, Entry entry, Scope scope) {
        if (!entry.has("TARGET_LAG")) {
            return List.of();
        }
        QueryContext context = new QueryContext(request, scope, Purpose.DEFINE);
        request.onEngine(engine -> engine.describe(entry.dynamicTable().query(), context));
        return context.sources().stream()
                .map(QueryContext.Source::entry)
                .filter(source -> source.has("TARGET_LAG"))
                .toList();
    }
}
