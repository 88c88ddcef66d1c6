package dev.dagctl.account.scratch;

import dev.dagctl.account.AccountUnreachableException;
import dev.dagctl.account.OutageRetry;
import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.Digest;
import dev.dagctl.common.system.InterruptSignal;
import dev.dagctl.common.system.Timer;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.SchemaName;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/**
 * The schemas that a command creates for itself, with any database or warehouse that they need. Each object is given as
 * the text that follows CREATE or DROP, such as {@code SCHEMA DB.S}.
 */
public final class ScratchSchemas {
    private static final int DROP_ATTEMPTS = 3;

    private final Transport transport;
    private final Timer timer;
    private final Consumer<String> progress;

    /** Newest first, which is the order in which they are dropped. */
    private final List<Sql> created = new CopyOnWriteArrayList<>();

    private boolean cancellable;

    public ScratchSchemas(Transport transport, Timer timer, Consumer<String> progress) {
        this.transport = transport;
        this.timer = timer;
        this.progress = progress;
    }

    /** Returns a name that no other process uses. */
    public static Identifier uniqueName(String prefix) {
        return Identifier.fromUnquoted(prefix + Digest.of(UUID.randomUUID().toString(), 12));
    }

    public static Sql object(SchemaName schema) {
        return Sql.of("SCHEMA %s", Sql.name(schema));
    }

    public boolean contains(SchemaName schema) {
        return created.contains(object(schema));
    }

    /**
     * Creates an object. It is recorded before its CREATE is sent, because the reply may be lost.
     *
     * @param modifier what comes between CREATE and the object
     * @param settings what follows the object
     */
    public void create(Sql modifier, Sql object, Sql settings) {
        created.add(0, object);
        try {
            transport.execute(Sql.join(" ", List.of(Sql.of("CREATE"), modifier, object, settings)));
        } catch (SqlErrorException error) {
            // A cancelled statement may still have taken effect.
            if (error.code() != SqlErrorException.CANCELLED) {
                created.remove(object);
            }
            throw error;
        }
    }

    /** Makes Ctrl-C cancel the running statements, from now until {@link #dropAll} begins. */
    public synchronized void cancelWorkOn(InterruptSignal interrupt) {
        cancellable = true;
        interrupt.onRequest(this::cancel);
    }

    private synchronized void cancel() {
        if (cancellable) {
            transport.cancel();
        }
    }

    /** Drops all that was created, and returns the statements that failed, for the user to run. */
    public List<Sql> dropAll() {
        synchronized (this) {
            cancellable = false;
        }
        return created.stream()
                .filter(object -> !drop(object))
                .map(object -> Sql.of("DROP %s;", object))
                .toList();
    }

    private boolean drop(Sql object) {
        for (int attempt = 0; attempt < DROP_ATTEMPTS; attempt++) {
            try {
                new OutageRetry(timer, progress).run(() -> transport.execute(Sql.of("DROP %s", object)));
                progress.accept("Removed " + object);
                return true;
            } catch (SqlErrorException | AccountUnreachableException failed) {
                if (failed instanceof SqlErrorException error
                        && error.code() == SqlErrorException.MISSING_OR_FORBIDDEN) {
                    return true;
                }
                progress.accept("Cannot remove %s: %s".formatted(object, failed.reason()));
                if (failed instanceof AccountUnreachableException) {
                    return false;
                }
            }
        }
        return false;
    }
}
