package dev.dagctl.operate;

import dev.dagctl.model.Interrupt;
import dev.dagctl.model.Pace;
import dev.dagctl.model.Timer;
import dev.dagctl.model.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/** The pauses of a loop that follows a run. They grow long, but are never deaf to Ctrl-C. */
final class Waiting {
    private static final Pace PACE = new Pace(Duration.ofMillis(100), Duration.ofSeconds(10), 10);
    private static final Duration SLICE = Duration.ofMillis(500);

    private final Timer timer;
    private final Interrupt interrupt;
    private final Instant began;

    Waiting(Timer timer, Interrupt interrupt) {
        this.timer = timer;
        this.interrupt = interrupt;
        this.began = timer.instant();
    }

    Duration elapsed() {
        return Times.between(began, timer.instant());
    }

    /** In slices, with the given work after each. */
    void pause(Runnable meanwhile) {
        Duration left = PACE.pauseAfter(elapsed());
        while (!left.isZero() && !interrupt.requested()) {
            Duration slice = Collections.min(List.of(SLICE, left));
            timer.pause(slice);
            left = left.minus(slice);
            meanwhile.run();
        }
    }
}
