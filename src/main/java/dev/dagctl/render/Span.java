package dev.dagctl.render;

import dev.dagctl.model.Times;
import dev.dagctl.operate.NodeRun;
import dev.dagctl.operate.Run;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;

/** Where a node lies in its run, as two fractions of the run's length. */
record Span(double from, double to) {
    static Optional<Span> of(NodeRun node, Run run, Instant now) {
        return Optional.ofNullable(node.started())
                .map(started -> new Span(
                        fraction(started, run, now),
                        fraction(Objects.requireNonNullElse(node.completed(), now), run, now)));
    }

    private static double fraction(Instant moment, Run run, Instant now) {
        return Math.min(
                1,
                Times.between(run.started(), moment).toMillis()
                        / (double) Math.max(1, run.duration(now).toMillis()));
    }
}
