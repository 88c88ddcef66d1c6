package dev.dagctl.emulator.statements;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.CatalogStore;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.ObjectDetail;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.StagedFileStore;
import dev.dagctl.emulator.engine.QueryEngine;
import dev.dagctl.emulator.quirks.AccountQuirks;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.scheduler.TaskScheduler;
import dev.dagctl.emulator.session.QueryLog;
import dev.dagctl.emulator.statements.core.AccountState;
import dev.dagctl.emulator.statements.core.UserNotices;
import dev.dagctl.emulator.statements.dispatch.HandlerRegistry;
import dev.dagctl.emulator.statements.dispatch.StatementDispatcher;
import dev.dagctl.emulator.statements.dynamictable.DynamicTableRefresher;
import dev.dagctl.emulator.statements.dynamictable.RefreshScheduler;
import dev.dagctl.emulator.statements.external.NotificationSender;
import dev.dagctl.emulator.statements.pipe.PipeControl;
import dev.dagctl.emulator.statements.pipe.PipeQueue;
import dev.dagctl.emulator.statements.task.TaskBodyRunner;
import dev.dagctl.emulator.statements.testing.AccountSnapshots;
import dev.dagctl.emulator.statements.testing.GraphRunStatement;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One emulated Snowflake account. It creates the catalog, the schedulers and the statement handlers, and closes them
 * together.
 */
public final class EmulatedAccount implements AutoCloseable {
    public static final ThreadFactory DAEMON_THREADS = work -> {
        Thread thread = new Thread(work, "emulator");
        thread.setDaemon(true);
        return thread;
    };
    private static final long STOP_SECONDS = 10;

    private final ExecutorService threads = Executors.newCachedThreadPool(DAEMON_THREADS);

    private final CatalogStore store;
    private final QueryEngine engine;
    private final ObjectCatalog catalog;
    private final QueryLog queries;
    private final RefreshScheduler refreshScheduler;
    private final RequestRunner runner;
    private final TaskScheduler scheduler;
    private final AccountState state;
    private final PipeControl pipes;

    /** Creates an account that keeps staged files in {@code stageFolder}, or for null in a temporary folder. */
    public EmulatedAccount(CatalogStore store, QueryEngine engine, @Nullable Path stageFolder) {
        InstantSource clock = engine.clock();
        this.store = store;
        this.engine = engine;
        this.catalog = new ObjectCatalog(store, clock);
        this.queries = new QueryLog(clock);
        HandlerRegistry registry = new HandlerRegistry();
        this.state = new AccountState(
                catalog,
                engine,
                new StagedFileStore(store, stageFolder, clock),
                queries,
                new StatementDispatcher(registry));
        DynamicTableRefresher refresher = new DynamicTableRefresher(catalog, store);
        this.refreshScheduler = new RefreshScheduler(state, refresher, threads);
        this.runner = new RequestRunner(state);
        TaskBodyRunner bodies = new TaskBodyRunner(state, runner::interceptStatement);
        this.scheduler = new TaskScheduler(catalog, store, bodies, threads);
        this.pipes = new PipeControl(state, new PipeQueue(catalog, store));
        StandardHandlers.register(registry, scheduler, refresher, pipes);
        StandardHandlers.registerNotifications(registry, new NotificationSender(store));
        StandardHandlers.registerTesting(
                registry, this, new AccountSnapshots(store, scheduler), new GraphRunStatement(scheduler, bodies));
        if (store.isOnDisk()) {
            engine.retainOnly(state.storageInUse());
            state.files().removeOrphans(catalog);
            state.files().deleteUnindexed();
            StoreUpgrade.run(state);
        }
    }

    public ObjectCatalog catalog() {
        return catalog;
    }

    public QueryLog queries() {
        return queries;
    }

    public RequestRunner runner() {
        return runner;
    }

    public TaskScheduler scheduler() {
        return scheduler;
    }

    public RefreshScheduler refreshScheduler() {
        return refreshScheduler;
    }

    public AccountQuirks quirks() {
        return state.quirks();
    }

    public void setTaskGraphs(boolean available) {
        state.setTaskGraphs(available);
    }

    public AccountQuirks seedQuirks(long seed) {
        return state.seedQuirks(seed);
    }

    public UserNotices notices() {
        return state.notices();
    }

    public Executor threads() {
        return threads;
    }

    PipeControl pipes() {
        return pipes;
    }

    AccountState state() {
        return state;
    }

    @Override
    public void close() {
        if (threads.isShutdown()) {
            return;
        }
        scheduler.stop();
        queries.running().forEach(execution -> execution.cancel(SqlError.canceled()));
        threads.shutdownNow();
        StagedFileStore files = state.files();
        try (store;
                engine;
                files) {
            if (threads.awaitTermination(STOP_SECONDS, TimeUnit.SECONDS) && store.isOnDisk()) {
                saveRowCounts();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Stores the row counts, so that the next process can answer SHOW TABLES without starting the engine. */
    private void saveRowCounts() {
        for (CatalogEntry entry : catalog.list(CatalogKind.TABLE, ObjectKey.ACCOUNT)) {
            if (entry.detail() instanceof ObjectDetail.Table table && table.cachedRowCount() == null) {
                catalog.put(entry.withDetail(table.withRowCount(engine.rowCount(table.stored()))));
            }
        }
    }
}
