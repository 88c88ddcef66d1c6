package dev.dagctl.release;

import dev.dagctl.account.Transport;
import dev.dagctl.model.Actor;
import dev.dagctl.model.Interrupt;
import dev.dagctl.model.Pace;
import dev.dagctl.model.Timer;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** What every part of a release works with: the account, who is acting, the time, and someone to tell. */
public final class Context {
    private static final Pace PACE = new Pace(Duration.ofMillis(50), Duration.ofSeconds(2), 1);

    private final Transport transport;
    private final Actor actor;
    private final Timer timer;
    private final Interrupt interrupt;
    private final Consumer<String> progress;
    private final Duration accountAhead;

    /** The actor's time must have just been read from the account. */
    public Context(Transport transport, Actor actor, Timer timer, Interrupt interrupt, Consumer<String> progress) {
        this.transport = transport;
        this.actor = actor;
        this.timer = timer;
        this.interrupt = interrupt;
        this.progress = progress;
        this.accountAhead = Duration.between(timer.instant(), actor.at());
    }

    Transport transport() {
        return transport;
    }

    Interrupt interrupt() {
        return interrupt;
    }

    /** Who is acting, as of now. */
    Actor actor() {
        return new Actor(actor.name(), actor.commit(), actor.user(), actor.tag(), now());
    }

    boolean isUs(Actor other) {
        return other.tag().equals(actor.tag());
    }

    /** By the account's clock, which is the only one that two machines agree on. */
    Instant now() {
        return timer.instant().plus(accountAhead);
    }

    void say(String text) {
        progress.accept(text);
    }

    void pause(Duration duration) {
        timer.pause(duration);
    }

    /** Asks until the answer is yes. Returns false if the time runs out first. */
    boolean await(Duration limit, BooleanSupplier done) {
        return PACE.await(timer, limit, () -> Optional.of(done.getAsBoolean()).filter(yes -> yes))
                .isPresent();
    }
}
