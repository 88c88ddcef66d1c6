package dev.dagctl.model;

/**
 * What Snowflake keeps about a task besides its definition.
 *
 * @param id new each time the task is created; runs are filed under their root's
 * @param suspendedBecause Snowflake's reason for the last suspension; empty if the task was never suspended
 * @param graphObject the TASK GRAPH object whose root or finalizer it is, or empty
 */
public record TaskState(String id, boolean started, String suspendedBecause, String suspendedOn, String graphObject) {
    static final String AFTER_FAILURES = "SUSPENDED_DUE_TO_ERRORS";

    /** Changes whenever the task is suspended or created again. */
    public String stamp() {
        return id + "@" + suspendedOn;
    }
}
