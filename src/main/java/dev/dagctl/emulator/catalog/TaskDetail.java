package dev.dagctl.emulator.catalog;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The task-specific part of a catalog entry.
 *
 * @param predecessors the unqualified names of its predecessors, which are in the same schema
 * @param revision counts edits, to detect that a graph has changed
 * @param consecutiveFailures the number of consecutive failed runs of its graph
 */
public record TaskDetail(
        @JsonProperty("after") List<String> predecessors,
        @JsonProperty("condition") @Nullable String condition,
        @JsonProperty("body") String body,
        @JsonProperty("revision") long revision,
        @JsonProperty("state") State state,
        @JsonProperty("version") @Nullable Version version,
        @JsonProperty("failures") int consecutiveFailures)
        implements ObjectDetail {

    /** A task is started if and only if it has a {@code resumedOn}. Interval schedules count from that time. */
    public record State(
            @JsonProperty("resumedOn") @Nullable Instant resumedOn,
            @JsonProperty("suspendedOn") @Nullable Instant suspendedOn,
            @JsonProperty("reason") @Nullable String reason) {}

    /** The graph version set by the root's last RESUME or EXECUTE TASK. */
    public record Version(
            @JsonProperty("number") int number,
            @JsonProperty("signature") String signature,
            @JsonProperty("committedOn") Instant committedOn) {}

    public TaskDetail {
        predecessors = List.copyOf(predecessors);
    }

    public static TaskDetail create(List<String> after, @Nullable String condition, String body) {
        return new TaskDetail(after, condition, body, 0, new State(null, null, null), null, 0);
    }

    public boolean started() {
        return state.resumedOn() != null;
    }

    public TaskDetail edited(List<String> newAfter, @Nullable String newCondition, String newBody) {
        return new TaskDetail(newAfter, newCondition, newBody, revision + 1, state, version, consecutiveFailures);
    }

    public TaskDetail withPredecessors(List<String> newAfter) {
        return edited(newAfter, condition, body);
    }

    public TaskDetail withNextRevision() {
        return edited(predecessors, condition, body);
    }

    public TaskDetail resumed(Instant now) {
        State resumed = new State(now, state.suspendedOn(), state.reason());
        return started() ? this : new TaskDetail(predecessors, condition, body, revision, resumed, version, 0);
    }

    /** Makes the schedule of a started task count from now. */
    public TaskDetail rescheduled(Instant now) {
        State restarted = new State(now, state.suspendedOn(), state.reason());
        return new TaskDetail(predecessors, condition, body, revision, restarted, version, consecutiveFailures);
    }

    public TaskDetail suspended(Instant now, String reason) {
        return new TaskDetail(
                predecessors, condition, body, revision, new State(null, now, reason), version, consecutiveFailures);
    }

    public TaskDetail withVersion(Version newVersion) {
        return new TaskDetail(predecessors, condition, body, revision, state, newVersion, consecutiveFailures);
    }

    public TaskDetail withFailures(int count) {
        return new TaskDetail(predecessors, condition, body, revision, state, version, count);
    }
}
