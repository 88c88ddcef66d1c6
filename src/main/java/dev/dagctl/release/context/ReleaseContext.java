package dev.dagctl.release.context;

import dev.dagctl.account.ListingLag;
import dev.dagctl.account.OutageRetry;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.system.Backoff;
import dev.dagctl.common.system.InterruptSignal;
import dev.dagctl.common.system.Timer;
import dev.dagctl.model.state.Actor;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** What all parts of a release share: the connection, the actor, the clock, and the progress output. */
public final class ReleaseContext {
    private static final Backoff POLLING = new Backoff(Duration.ofMillis(50), Duration.ofSeconds(2), 1);

    /**
     * A release uses batches if one of its phases has this many statements on tasks. A batch needs a warehouse, and may
     * queue there while the roots are suspended, which is not worth it for fewer.
     */
    public static final int SMALLEST_BATCH = 10;

    private final Transport transport;
    private final Actor actor;
    private final Timer timer;
    private final InterruptSignal interrupt;
    private final Consumer<String> progress;
    private final Duration accountAhead;
    private final int smallestBatch;

    /** The actor's time must have just been read from the account, since it sets the clock offset. */
    public ReleaseContext(
            Transport transport, Actor actor, Timer timer, InterruptSignal interrupt, Consumer<String> progress) {
        this(transport, actor, timer, interrupt, progress, SMALLEST_BATCH);
    }

    public ReleaseContext(
            Transport transport,
            Actor actor,
            Timer timer,
            InterruptSignal interrupt,
            Consumer<String> progress,
            int smallestBatch) {
        this.smallestBatch = smallestBatch;
        this.transport = transport;
        this.actor = actor;
        this.timer = timer;
        this.interrupt = interrupt;
        this.progress = progress;
        this.accountAhead = Duration.between(timer.instant(), actor.at());
    }

    public Transport transport() {
        return transport;
    }

    public int smallestBatch() {
        return smallestBatch;
    }

    public InterruptSignal interrupt() {
        return interrupt;
    }

    /** Returns the actor, with the current time. */
    public Actor actor() {
        return new Actor(actor.name(), actor.commit(), actor.user(), actor.tag(), now());
    }

    public boolean isThisProcess(Actor other) {
        return other.tag().equals(actor.tag());
    }

    /** Returns the time on the account's clock, which is the only one that two machines agree on. */
    public Instant now() {
        return timer.instant().plus(accountAhead);
    }

    public void report(String text) {
        progress.accept(text);
    }

    public void pause(Duration duration) {
        timer.pause(duration);
    }

    /** Polls until the condition is true. Returns false if the time runs out first. */
    public boolean await(Duration limit, BooleanSupplier done) {
        return POLLING.await(
                        timer, limit, () -> Optional.of(done.getAsBoolean()).filter(yes -> yes))
                .isPresent();
    }

    /** Retries requests that get no reply, for up to five minutes. They must be idempotent. */
    public <T> T retryThroughOutage(Supplier<T> requests) {
        return outageRetry(OutageRetry.MAX_OUTAGE).get(requests);
    }

    public OutageRetry outageRetry(Duration limit) {
        return new OutageRetry(timer, limit, notice -> report("  " + notice));
    }

    /** Reads until the result is as expected, or {@link ListingLag#MAX} has passed. Returns the last result. */
    public <T> T readUntil(Supplier<T> read, Predicate<T> expected) {
        return ListingLag.lookUntil(timer, () -> retryThroughOutage(read), expected);
    }
}
