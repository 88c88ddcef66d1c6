package dev.dagctl.emulator.statements.testing;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.CatalogStore;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.ObjectDetail;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.scheduler.TaskScheduler;
import dev.dagctl.emulator.statements.core.AccountState;
import dev.dagctl.emulator.statements.core.StatementRequest;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;

/**
 * Saves the state of an in-memory account and of the calling session, and restores it before each test. Each part of
 * the account saves itself, by returning the action that restores it.
 */
public final class AccountSnapshots {
    private static final Duration STOP_LIMIT = Duration.ofSeconds(30);

    private final CatalogStore store;
    private final TaskScheduler scheduler;
    private volatile List<Runnable> restoreActions = List.of();

    public AccountSnapshots(CatalogStore store, TaskScheduler scheduler) {
        this.store = store;
        this.scheduler = scheduler;
    }

    /** Runs {@code EXECUTE LOCAL SAVE STATE}. */
    public SqlResult save(StatementRequest request) {
        request.cursor().expectEnd();
        requireInMemory();
        request.endTransaction(true);
        AccountState account = request.account();
        restoreActions = List.of(
                request.session().saveState(),
                account.catalog().saveState(),
                account.engine().saveState(),
                account.files().saveState(),
                store.saveHistories(),
                account.queries()::clear,
                account.notices()::take);
        return StatementRequest.success();
    }

    /** Runs {@code EXECUTE LOCAL RESTORE STATE [AT 'time']}. With a time, it is as if the state had been made then. */
    public SqlResult restore(StatementRequest request) {
        Instant time = request.cursor().accept("AT") ? time(request) : null;
        request.cursor().expectEnd();
        if (restoreActions.isEmpty()) {
            throw SqlErrors.withUnknownCode("No state has been saved.");
        }
        stopOtherWork(request);
        request.endTransaction(false);
        request.account().engine().clock().set(time);
        restoreActions.forEach(Runnable::run);
        refreshStreams(request.catalog());
        if (time != null) {
            redateTables(request.catalog(), time);
        }
        return StatementRequest.success();
    }

    /** Runs {@code EXECUTE LOCAL SET CLOCK 'time'}. */
    public SqlResult setClock(StatementRequest request) {
        Instant time = time(request);
        request.cursor().expectEnd();
        requireInMemory();
        request.account().engine().clock().set(time);
        return StatementRequest.success();
    }

    private void requireInMemory() {
        if (store.isOnDisk()) {
            throw SqlError.unsupported("this statement outside the test command");
        }
    }

    /** Ends the graph runs that the last test started and did not wait for. */
    private void stopOtherWork(StatementRequest request) {
        long deadline = System.nanoTime() + STOP_LIMIT.toNanos();
        request.execution().await(millis -> {
            if (System.nanoTime() - deadline > 0) {
                throw SqlErrors.withUnknownCode("A task graph is still running after it was canceled.");
            }
            request.account().queries().running().stream()
                    .filter(execution -> execution.session().task().isPresent())
                    .forEach(execution -> execution.cancel(SqlError.canceled()));
            return scheduler.awaitIdle(Duration.ofMillis(millis));
        });
    }

    /** Keeps streams from being stale in a test whose clock stands long after the state was saved. */
    private static void refreshStreams(ObjectCatalog catalog) {
        for (CatalogEntry entry : catalog.list(CatalogKind.STREAM, ObjectKey.ACCOUNT)) {
            ObjectDetail.Stream stream = entry.stream();
            catalog.put(entry.withDetail(new ObjectDetail.Stream(
                    stream.offset(), stream.sourceType(), stream.initialRowsPending(), catalog.now())));
        }
    }

    /** Lets a test whose clock stands before the state was saved use time travel. */
    private static void redateTables(ObjectCatalog catalog, Instant time) {
        for (CatalogKind kind : List.of(CatalogKind.TABLE, CatalogKind.DYNAMIC_TABLE, CatalogKind.VIEW)) {
            catalog.list(kind, ObjectKey.ACCOUNT).forEach(entry -> catalog.put(entry.withCreatedOn(time)));
        }
    }

    private static Instant time(StatementRequest request) {
        String written = request.cursor().string();
        try {
            return Instant.parse(written);
        } catch (DateTimeParseException invalid) {
            throw SqlErrors.withUnknownCode("'%s' is not a time such as 2026-03-01T09:00:00Z.", written);
        }
    }
}
