package dev.dagctl.emulator;

import dev.dagctl.emulator.catalog.CatalogStore;
import dev.dagctl.emulator.catalog.StagedFileStore;
import dev.dagctl.emulator.engine.QueryEngine;
import dev.dagctl.emulator.loading.LoadOptions;
import dev.dagctl.emulator.loading.UploadResult;
import dev.dagctl.emulator.scheduler.TaskScheduler;
import dev.dagctl.emulator.server.EmulatorEndpoint;
import dev.dagctl.emulator.server.LocalApi;
import dev.dagctl.emulator.statements.EmulatedAccount;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An emulated account that is stored in a folder. One process at a time uses the folder; others connect to its server
 * or wait.
 */
public final class LocalAccountHandle implements AutoCloseable {
    public static final long MAX_STAGED_FILE_BYTES = StagedFileStore.MAX_FILE_BYTES;

    private static final Duration WAIT_FOR_FOLDER = Duration.ofMinutes(10);
    private static final Duration WAIT_FOR_RUNS = Duration.ofHours(1);
    private static final Duration TICK = Duration.ofMillis(200);

    /** The resources that this process runs. It has none if it connected to another process's server. */
    private record OwnedResources(
            AccountFolder folder,
            EmulatedAccount account,
            Emulator emulator,
            ScheduledExecutorService ticker,
            boolean serves) {}

    private final EmulatorEndpoint endpoint;
    private final @Nullable OwnedResources owned;
    private final Consumer<String> notices;
    private final Instant openedOn = Instant.now();
    private boolean closed;

    private LocalAccountHandle(EmulatorEndpoint endpoint, @Nullable OwnedResources owned, Consumer<String> notices) {
        this.endpoint = endpoint;
        this.owned = owned;
        this.notices = notices;
    }

    /**
     * Connects to the folder's server if there is one. Otherwise runs the account in this process, without firing
     * schedules.
     *
     * @param notices receives a message for each wait and each substitute that runs; a server's messages arrive on
     *     close
     */
    public static LocalAccountHandle open(Path dir, InstantSource clock, Consumer<String> notices) throws IOException {
        long deadline = System.nanoTime() + WAIT_FOR_FOLDER.toNanos();
        for (boolean first = true; System.nanoTime() - deadline < 0; first = false) {
            Optional<AccountFolder> folder = AccountFolder.tryAcquire(dir);
            if (folder.isPresent()) {
                return start(folder.get(), 0, false, clock, notices);
            }
            Optional<EmulatorEndpoint> served = AccountFolder.findServer(dir);
            if (served.isPresent()) {
                return new LocalAccountHandle(served.get(), null, notices);
            }
            if (first) {
                notices.accept("Waiting for another dagctl to finish with " + dir);
            }
            try {
                Thread.sleep(TICK.toMillis());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("Interrupted while waiting for " + dir);
            }
        }
        throw new IOException("Another dagctl has been using %s for %d minutes. To share it, run `dagctl local serve`."
                .formatted(dir, WAIT_FOR_FOLDER.toMinutes()));
    }

    /** Serves the folder until closed, firing schedules. Port 0 picks a free one. */
    public static LocalAccountHandle serve(Path dir, int port, Consumer<String> notices) throws IOException {
        return start(AccountFolder.acquire(dir), port, true, InstantSource.system(), notices);
    }

    /** Deletes the account in a folder, and no other file. Does nothing if the folder does not exist. */
    public static void reset(Path dir) throws IOException {
        AccountFolder.erase(dir);
    }

    public EmulatorEndpoint endpoint() {
        return endpoint;
    }

    /** Loads a CSV, JSON or Parquet file atomically, and returns a summary. */
    public String load(InputStream file, LoadOptions options) throws IOException {
        return LocalApi.load(endpoint, options, file);
    }

    /** Stores a file at a target such as {@code @db.s.landing/a.csv}, and waits for the pipes that load it. */
    public UploadResult put(InputStream file, String target) throws IOException {
        return LocalApi.put(endpoint, target, file);
    }

    /** After {@link #open}, this waits for running tasks unless the thread is interrupted. A server cancels them. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        if (owned == null) {
            try {
                LocalApi.notices(endpoint, openedOn).forEach(notices);
            } catch (IOException stopped) {
                // The server has printed them itself.
            }
            return;
        }
        boolean interrupted = false;
        try {
            TaskScheduler scheduler = owned.account().scheduler();
            if (!owned.serves() && !scheduler.awaitIdle(TICK)) {
                notices.accept("Waiting for task runs to end, since the local account stops with this command");
                scheduler.awaitIdle(WAIT_FOR_RUNS);
            }
        } catch (InterruptedException e) {
            interrupted = true;
        }
        owned.ticker().shutdown();
        try (AccountFolder folder = owned.folder()) {
            owned.emulator().close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static LocalAccountHandle start(
            AccountFolder folder, int port, boolean serves, InstantSource clock, Consumer<String> notices)
            throws IOException {
        Emulator emulator = null;
        try {
            EmulatedAccount account = new EmulatedAccount(
                    CatalogStore.open(folder.path()), QueryEngine.inFolder(folder.data(), clock), folder.stagedFiles());
            emulator = new Emulator(account, port);
            EmulatorEndpoint endpoint = emulator.endpoint();
            emulator.onNotice(notices);
            if (serves) {
                folder.publish(endpoint);
            }
            ScheduledExecutorService ticker =
                    Executors.newSingleThreadScheduledExecutor(EmulatedAccount.DAEMON_THREADS);
            Runnable tick = serves ? emulator::tick : account.queries()::cancelOverdue;
            var unused = ticker.scheduleWithFixedDelay(tick, 0, TICK.toMillis(), TimeUnit.MILLISECONDS);
            return new LocalAccountHandle(
                    endpoint, new OwnedResources(folder, account, emulator, ticker, serves), notices);
        } catch (IOException | RuntimeException e) {
            try (folder) {
                if (emulator != null) {
                    emulator.close();
                }
            }
            throw e instanceof IOException io ? io : new IOException(e.getMessage(), e);
        }
    }
}
