package dev.dagctl.model.state;

import java.util.Optional;

/**
 * The runtime state that Snowflake reports for a task, apart from its definition.
 *
 * @param id changes each time the task is created; the history lists runs under the root task's id
 * @param suspendedBecause Snowflake's reason for the last suspension; empty if the task was never suspended
 * @param graphObject the TASK GRAPH object that has this task as its root or finalizer, or empty
 * @param graph present for the root of a TASK GRAPH object, whose state this then is
 */
public record TaskState(
        String id,
        boolean started,
        String suspendedBecause,
        String suspendedOn,
        String graphObject,
        Optional<GraphObject> graph) {
    static final String AFTER_FAILURES = "SUSPENDED_DUE_TO_ERRORS";
    public static final String BY_USER = "USER_SUSPENDED";

    /**
     * A reason that only dagctl uses, in the journal, for a task that has been suspended since its schema was cloned.
     */
    public static final String CLONED = "SCHEMA_OR_DATABASE_CLONED";

    public TaskState(String id, boolean started, String suspendedBecause, String suspendedOn, String graphObject) {
        this(id, started, suspendedBecause, suspendedOn, graphObject, Optional.empty());
    }

    public TaskState with(GraphObject other) {
        return new TaskState(
                id, started, suspendedBecause, suspendedOn, other.id().name().toString(), Optional.of(other));
    }

    /** Whether the task has not been suspended, resumed or recreated between the two states. */
    public boolean isSameAs(TaskState other) {
        return started == other.started
                && stamp().equals(other.stamp())
                && suspendedBecause.equals(other.suspendedBecause);
    }

    /** Returns a token that changes whenever the task is suspended or recreated. */
    public String stamp() {
        return id + "@" + suspendedOn;
    }

    static String idInStamp(String stamp) {
        return stamp.split("@", -1)[0];
    }
}
