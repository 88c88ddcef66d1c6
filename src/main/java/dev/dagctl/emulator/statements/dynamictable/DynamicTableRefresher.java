package dev.dagctl.emulator.statements.dynamictable;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogStore;
import dev.dagctl.emulator.catalog.HistoryTable;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.ObjectDetail;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.RoleAccess;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.engine.EngineSession;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.scheduler.RunProgress;
import dev.dagctl.emulator.session.UserSession;
import dev.dagctl.emulator.statements.core.InternalErrors;
import dev.dagctl.emulator.statements.core.NameScope;
import dev.dagctl.emulator.statements.core.QueryContext;
import dev.dagctl.emulator.statements.core.QueryContext.Purpose;
import dev.dagctl.emulator.statements.core.SqlText;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.ddl.DynamicTableProperties;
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
import java.util.stream.Collectors;

/**
 * Refreshes dynamic tables, with one statement at a time per table. Every row is recomputed, except in a custom
 * incremental table.
 */
public final class DynamicTableRefresher {
    /**
     * The refreshes that share one data timestamp. No table is refreshed twice in a round.
     *
     * @param trigger MANUAL, CREATION or SCHEDULED
     */
    record Round(String trigger, Instant asOf, Map<ObjectKey, RefreshRun> done) {
        Round(String trigger, Instant asOf) {
            this(trigger, asOf, new HashMap<>());
        }

        boolean scheduled() {
            return trigger.equals("SCHEDULED");
        }
    }

    private final ObjectCatalog catalog;
    private final HistoryTable<RefreshRun> history;
    private final Map<ObjectKey, ReentrantLock> locks = new ConcurrentHashMap<>();

    public DynamicTableRefresher(ObjectCatalog catalog, CatalogStore store) {
        this.catalog = catalog;
        this.history = new HistoryTable<>(store, "refreshes", RefreshRun.class, RefreshRun::id);
        history.newestFirst().stream()
                .filter(refresh -> refresh.progress().state() == RunProgress.State.EXECUTING)
                .forEach(refresh -> history.put(refresh.ended(refresh.progress().interrupted(catalog.now()), 0, 0)));
    }

    static void requireOperate(RoleAccess access, CatalogEntry table, int code) {
        if (!access.hasPrivilege(table, "OPERATE")) {
            throw new SqlError(
                    code,
                    "42501",
                    "SQL access control error:\nOPERATE privilege is required to refresh dynamic table " + table.key()
                            + ".");
        }
    }

    List<RefreshRun> history() {
        return history.newestFirst();
    }

    <T> T withTableLock(StatementRequest request, ObjectKey table, Supplier<T> work) {
        ReentrantLock lock = locks.computeIfAbsent(table, unused -> new ReentrantLock());
        request.execution().await(millis -> lock.tryLock(millis, TimeUnit.MILLISECONDS));
        try {
            return work.get();
        } finally {
            lock.unlock();
        }
    }

    void refresh(StatementRequest request, ObjectKey key, Round round) {
        RefreshRun earlier = round.done().get(key);
        if (earlier != null) {
            if (earlier.progress().state() != RunProgress.State.SUCCEEDED) {
                throw new SqlError(2753, "55000", "The refresh of " + key + " has failed.");
            }
            return;
        }
        withTableLock(request, key, () -> {
            if (Objects.requireNonNull(locks.get(key)).getHoldCount() > 1) {
                throw SqlErrors.withUnknownCode("Dynamic table %s depends on itself.", key);
            }
            CatalogEntry entry = catalog.get(key);
            RefreshRun refresh = runRefresh(request, entry, round.trigger().replace("CREATION", "MANUAL"), round);
            long rows = DynamicTableProperties.isCustom(entry)
                    ? request.account().engine().rowCount(entry.dynamicTable().stored())
                    : refresh.inserted();
            catalog.atomically(() -> catalog.find(key)
                    .filter(now -> now.id().equals(entry.id()))
                    .ifPresent(now -> catalog.put(now.withDetail(
                            now.dynamicTable().withContents(now.dynamicTable().stored(), round.asOf(), rows)))));
            request.freeIfUnreferenced(entry.dynamicTable().stored());
            return refresh;
        });
    }

    /** Runs the first refresh of a table that is not yet in the catalog. */
    ObjectDetail.DynamicTable initialize(StatementRequest request, CatalogEntry draft) {
        RefreshRun refresh = runRefresh(request, draft, "CREATION", new Round("CREATION", catalog.now()));
        return draft.dynamicTable()
                .withContents(
                        draft.dynamicTable().stored(),
                        refresh.dataTimestamp(),
                        request.account().engine().rowCount(draft.dynamicTable().stored()));
    }

    /**
     * Documented: a refresh runs as the owner role, on the table's own warehouse. The error comes from third-party
     * recordings.
     */
    private RefreshRun runRefresh(StatementRequest request, CatalogEntry entry, String trigger, Round round) {
        Instant asOf = round.asOf();
        boolean upstreamFailed = false;
        NameScope scope = NameScope.of(catalog, entry.key(), entry.owner());
        RefreshRun refresh = new RefreshRun(
                UUID.randomUUID().toString(),
                entry.key(),
                entry.owner(),
                request.execution().id(),
                trigger,
                DynamicTableProperties.isCustom(entry) ? DynamicTableProperties.CUSTOM : "FULL",
                entry.property("TARGET_LAG"),
                asOf,
                RunProgress.executing(catalog.now()),
                0,
                0);
        history.put(refresh);
        try {
            String warehouse = entry.property("WAREHOUSE", "");
            if (!scope.access().mayUseWarehouse(warehouse)) {
                throw new SqlError(2725, "02000", "Warehouse '" + warehouse + "' does not exist or not authorized.");
            }
            for (CatalogEntry upstream : scheduledUpstream(request, entry)) {
                if (!round.scheduled()) {
                    requireOperate(scope.access(), upstream, trigger.equals("MANUAL") ? 2756 : 2757);
                }
                upstreamFailed = round.scheduled();
                refresh(request, upstream.key(), round);
                upstreamFailed = false;
            }
            return record(round, compute(request, entry, scope, refresh));
        } catch (RuntimeException e) {
            SqlError cause = InternalErrors.asSqlError(e);
            RunProgress failed = upstreamFailed
                    ? refresh.progress()
                            .ended(
                                    RunProgress.State.UPSTREAM_FAILED,
                                    catalog.now(),
                                    "002753",
                                    "A dynamic table that this one reads failed to refresh.")
                    : refresh.progress().failedWith(cause, catalog.now());
            record(round, refresh.ended(failed, 0, 0));
            request.throwIfCanceled();
            // Assumption: the error has the code of its cause.
            throw new SqlError(
                    cause.code(),
                    cause.sqlState(),
                    "SQL compilation error: Failed to refresh dynamic table with refresh_trigger "
                            + trigger.replace("CREATION", "INITIAL") + " at data_timestamp "
                            + asOf.toEpochMilli()
                            + " because of the error: SQL compilation error: Target table failed to refresh: "
                            + cause.getMessage());
        }
    }

    private RefreshRun record(Round round, RefreshRun ended) {
        history.put(ended);
        round.done().put(ended.table(), ended);
        return ended;
    }

    private RefreshRun compute(StatementRequest request, CatalogEntry entry, NameScope scope, RefreshRun refresh) {
        ObjectDetail.DynamicTable table = entry.dynamicTable();
        if (DynamicTableProperties.isCustom(entry) && entry.hasProperty(DynamicTableProperties.BACKFILL)) {
            throw SqlError.unsupported("refreshing a custom incremental table that has BACKFILL FROM");
        }
        // A policy on a source sees the owner's role, whoever asked for the refresh.
        UserSession.Context owner = new UserSession.Context(
                entry.owner(), false, entry.property("WAREHOUSE"), scope.database(), scope.schema());
        QueryContext context = context(
                request.nestedCall("", new StatementRequest.ProcedureCall(owner, false)),
                entry,
                scope,
                Purpose.REFRESH);
        long inserted;
        long deleted;
        if (DynamicTableProperties.isCustom(entry)) {
            SqlResult counts = request.onEngine(engine -> engine.execute(table.query(), context));
            inserted = counts.affectedRows("inserted") + counts.affectedRows("updated");
            deleted = counts.affectedRows("deleted") + counts.affectedRows("updated");
        } else {
            EngineSession.RowCounts rows =
                    request.onEngine(engine -> engine.replaceRows(table.stored(), rowsAfterRefresh(entry), context));
            inserted = rows.rowsAfter();
            deleted = rows.rowsBefore();
        }
        return refresh.ended(
                refresh.progress().ended(RunProgress.State.SUCCEEDED, catalog.now(), null, null), inserted, deleted);
    }

    /** Documented: after the first refresh, the rows in a frozen region stay as they are. */
    private static String rowsAfterRefresh(CatalogEntry entry) {
        ObjectDetail.DynamicTable table = entry.dynamicTable();
        if (!entry.hasProperty(DynamicTableProperties.FROZEN) || table.dataTimestamp() == null) {
            return table.query();
        }
        return "SELECT * FROM (%1$s\n) AS fresh (%2$s) WHERE NOT COALESCE((%3$s\n), FALSE) UNION ALL SELECT * FROM %4$s WHERE (%3$s\n)"
                .formatted(
                        table.query(),
                        table.stored().columnNames().stream()
                                .map(SqlText::quotedName)
                                .collect(Collectors.joining(", ")),
                        entry.property(DynamicTableProperties.FROZEN),
                        entry.key());
    }

    /**
     * Documented: a table with a target lag first refreshes the tables that it reads, stopping at any with SCHEDULER =
     * DISABLE.
     */
    static List<CatalogEntry> scheduledUpstream(StatementRequest request, CatalogEntry entry) {
        if (!entry.hasProperty("TARGET_LAG")) {
            return List.of();
        }
        QueryContext context =
                context(request, entry, NameScope.of(request.catalog(), entry.key(), entry.owner()), Purpose.DEFINE);
        request.onEngine(engine -> engine.describe(entry.dynamicTable().query(), context));
        return context.sources().stream()
                .filter(source -> !source.beyondBoundary())
                .map(QueryContext.Source::entry)
                .filter(source -> source.hasProperty("TARGET_LAG"))
                .toList();
    }

    private static QueryContext context(
            StatementRequest request, CatalogEntry entry, NameScope scope, Purpose purpose) {
        return DynamicTableProperties.isCustom(entry)
                ? new CustomRefreshContext(
                        request, scope, purpose, entry.dynamicTable().stored(), entry.offsets(), false)
                : new QueryContext(request, scope, purpose);
    }
}
