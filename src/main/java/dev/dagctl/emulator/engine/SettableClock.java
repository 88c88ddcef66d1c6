package dev.dagctl.emulator.engine;

import java.time.Instant;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/** An account's clock, which follows another clock unless a test has stopped it at some time. */
public final class SettableClock implements InstantSource {
    private final InstantSource running;
    private volatile @Nullable Instant stoppedAt;

    SettableClock(InstantSource running) {
        this.running = running;
    }

    @Override
    public Instant instant() {
        Instant stopped = stoppedAt;
        return stopped != null ? stopped : running.instant();
    }

    /** Stops the clock at this time, or for null lets it run again. */
    public void set(@Nullable Instant time) {
        stoppedAt = time;
    }
}
