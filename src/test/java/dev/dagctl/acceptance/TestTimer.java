package dev.dagctl.acceptance;

import dev.dagctl.model.Timer;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.locks.LockSupport;

/** A clock that starts on a Monday at 10:00 UTC, ticks along, and can be put forward. A pause only yields. */
public final class TestTimer implements Timer {
    private final long started = System.nanoTime();
    private volatile Instant base = Instant.parse("2026-01-05T10:00:00Z");

    @Override
    public Instant instant() {
        return base.plusNanos(System.nanoTime() - started).truncatedTo(ChronoUnit.MILLIS);
    }

    @Override
    public void pause(Duration duration) {
        LockSupport.parkNanos(Math.min(duration.toNanos(), 2_000_000));
    }

    public synchronized void advance(Duration duration) {
        base = base.plus(duration);
    }
}
