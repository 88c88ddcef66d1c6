package dev.dagctl.plan;

import dev.dagctl.model.state.OpenRelease;

/**
 * Whether a release deploys the files, rolls back, or undoes an unfinished release. Hazards are checked in every case.
 */
public sealed interface Direction {
    Direction FORWARD = new Forward();

    /** Deploys the definitions in the files. */
    record Forward() implements Direction {}

    /** Returns to the definitions of an earlier, successful release. */
    record Rollback() implements Direction {}

    /** Restores the objects to their state before an unfinished release. */
    record Undo(OpenRelease open) implements Direction {}
}
