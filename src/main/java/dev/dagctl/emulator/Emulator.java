package dev.dagctl.emulator;

import dev.dagctl.emulator.catalog.CatalogStore;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.engine.QueryEngine;
import dev.dagctl.emulator.fault.RequestInterceptor;
import dev.dagctl.emulator.fault.StatementInterceptor;
import dev.dagctl.emulator.loading.UploadResult;
import dev.dagctl.emulator.quirks.AccountQuirks;
import dev.dagctl.emulator.server.EmulatorEndpoint;
import dev.dagctl.emulator.server.LoopbackServer;
import dev.dagctl.emulator.statements.EmulatedAccount;
import dev.dagctl.emulator.statements.FileUploader;
import dev.dagctl.emulator.statements.LoginService;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The local emulator: an emulated Snowflake account, and the loopback server in front of it. */
public final class Emulator implements AutoCloseable {
    private static final Duration IDLE_LIMIT = Duration.ofMinutes(5);
    private static final int PASSWORD_BYTES = 24;

    private final EmulatedAccount account;
    private final int port;
    private @Nullable LoopbackServer server;
    private @Nullable EmulatorEndpoint endpoint;

    Emulator(EmulatedAccount account, int port) {
        this.account = account;
        this.port = port;
    }

    /** Creates an empty account. Schedules fire only through {@link #tick}. */
    public static Emulator inMemory(InstantSource clock) {
        return new Emulator(new EmulatedAccount(CatalogStore.inMemory(), QueryEngine.inMemory(clock), null), 0);
    }

    /** Returns the server's endpoint. The first call starts the server. */
    public synchronized EmulatorEndpoint endpoint() {
        if (endpoint == null) {
            byte[] secret = new byte[PASSWORD_BYTES];
            RandomHolder.RANDOM.nextBytes(secret);
            String password = HexFormat.of().formatHex(secret);
            server = new LoopbackServer(account, password, port);
            endpoint = new EmulatorEndpoint(
                    ObjectCatalog.ACCOUNT_LOCATOR,
                    ObjectCatalog.DEFAULT_USER,
                    password,
                    LoopbackServer.HOST,
                    server.port());
        }
        return endpoint;
    }

    /**
     * Cancels the statements that have timed out and starts the runs and refreshes that are due, by the account's
     * clock.
     */
    public void tick() {
        account.queries().cancelOverdue();
        account.scheduler().tick();
        account.refreshScheduler().tick();
    }

    /** Waits until no task graph is running or queued, and no scheduled refresh is running. */
    public void awaitIdle() {
        account.refreshScheduler().awaitIdle();
        try {
            if (!account.scheduler().awaitIdle(IDLE_LIMIT)) {
                throw new IllegalStateException("A task graph is still running after " + IDLE_LIMIT);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while a task graph was running", e);
        }
    }

    /** Replaces the interceptor of HTTP requests. This starts the server. */
    public void interceptRequests(RequestInterceptor interceptor) {
        server().intercept(interceptor);
    }

    /**
     * Makes the SQL API return smaller partitions, and reply 202 sooner. This starts the server.
     *
     * @param patience how long the API waits for a statement; with zero, every submission gets a 202
     */
    public void limitSqlApi(int rowsPerPartition, Duration patience) {
        server().limitSqlApi(rowsPerPartition, patience);
    }

    /** Makes drivers that log in from now on poll for a result after this long. This starts the server. */
    public void pollAfter(Duration hold) {
        server().setPollAfter(hold);
    }

    /** Replaces the listener that is notified when a substitute runs. */
    void onNotice(Consumer<String> listener) {
        account.notices().listen(listener);
    }

    /** Replaces the interceptor; {@link StatementInterceptor#NONE} removes it. */
    public void intercept(StatementInterceptor interceptor) {
        account.runner().intercept(interceptor);
    }

    /**
     * Replaces the account's quirks with ones that use this random seed. They have no effect until they are enabled.
     */
    public AccountQuirks seedQuirks(long seed) {
        return account.seedQuirks(seed);
    }

    /** Sets whether the account has TASK GRAPH objects. Without them, their statements are syntax errors or unsupported. */
    public void setTaskGraphs(boolean available) {
        account.setTaskGraphs(available);
    }

    /**
     * Logs in without a password.
     *
     * @param login any of {@code user}, {@code role}, {@code warehouse}, {@code database} and {@code schema}, and
     *     session parameters such as {@code query_tag}
     */
    public DirectSession openSession(Map<String, String> login) {
        return new DirectSession(account.runner(), LoginService.openSession(account, login));
    }

    /** Stores a file at a target such as {@code @db.s.landing/a.csv}, and waits for the pipes that load it. */
    public UploadResult put(String target, byte[] content) {
        try {
            return FileUploader.run(account, target, new ByteArrayInputStream(content));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Like {@link #put(String, byte[])}, for text in UTF-8. */
    public UploadResult put(String target, String text) {
        return put(target, text.getBytes(StandardCharsets.UTF_8));
    }

    /** Stops the server and cancels everything that is running. */
    @Override
    public synchronized void close() {
        if (server != null) {
            server.close();
        }
        account.close();
    }

    private synchronized LoopbackServer server() {
        endpoint();
        return Objects.requireNonNull(server);
    }

    /** A lazy holder, so that an account without a server never pays for seeding the generator. */
    private static final class RandomHolder {
        static final SecureRandom RANDOM = new SecureRandom();
    }
}
