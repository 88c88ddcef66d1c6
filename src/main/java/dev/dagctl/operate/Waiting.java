package dev.dagctl.operate;

import dev.dagctl.model.Interrupt;
import dev.dagctl.model.Timer;
import dev.dagctl.model.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/** Paces a loop that polls the account: quick at first, slower as it goes on, and never deaf to Ctrl-C for long. */
final class Waiting {
    private static final Duration SHORTEST = Duration.ofMillis(100);
    private static final Duration LONGEST = Duration.ofSeconds(10);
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

    /** Waits a tenth of the time spent so far, so that the end is seen at most a tenth late. */
    void pause(Runnable meanwhile) {
        Duration left = Collections.min(
                List.of(LONGEST, Collections.max(List.of(SHORTEST, elapsed().dividedBy(10)))));
        while (!left.isZero() && !interrupt.requested()) {
            Duration slice = Collections.min(List.of(SLICE, left));
            timer.pause(slice);
            left = left.minus(slice);
            meanwhile.run();
        }
    }
}
