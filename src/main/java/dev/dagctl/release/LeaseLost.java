package dev.dagctl.release;

import dev.dagctl.model.Failure;

/** The lock was taken from this deploy. Someone else may be at work, so it must not even go back. */
final class LeaseLost extends Failure {
    LeaseLost(Throwable cause) {
        super("this deploy has lost its lock, and has stopped writing", null, cause);
    }
}
