package dev.dagctl.emulator.scheduler;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.TaskDetail;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to run a task graph. Retries have the same {@code groupId} and {@code originalTime}.
 *
 * @param root the root task, or the TASK GRAPH object if there is one
 * @param scheduledFrom SCHEDULE, TRIGGER, EXECUTE TASK, EXECUTE TASK GRAPH, MANUAL RETRY or AUTOMATIC RETRY
 */
public record GraphAttempt(
        @JsonProperty("groupId") String groupId,
        @JsonProperty("number") int number,
        @JsonProperty("root") ObjectKey root,
        @JsonProperty("rootId") String rootId,
        @JsonProperty("version") TaskDetail.Version version,
        @JsonProperty("originalTime") Instant originalTime,
        @JsonProperty("scheduledTime") Instant scheduledTime,
        @JsonProperty("scheduledFrom") String scheduledFrom,
        @JsonProperty("scheduledBy") @Nullable String scheduledBy,
        @JsonProperty("config") @Nullable String config) {

    static GraphAttempt first(
            CatalogEntry root,
            String groupId,
            Instant time,
            String from,
            @Nullable String user,
            @Nullable String config) {
        TaskDetail.Version version = Objects.requireNonNull(root.task().version());
        return new GraphAttempt(groupId, 1, root.key(), root.id(), version, time, time, from, user, config);
    }

    GraphAttempt retry(Instant now, String from, @Nullable String user) {
        return new GraphAttempt(groupId, number + 1, root, rootId, version, originalTime, now, from, user, config);
    }

    /** Returns the value if a graph object was run, and null if a root task was. */
    public @Nullable String ifGraphObject(String value) {
        return root.kind() == CatalogKind.TASK_GRAPH ? value : null;
    }

    /** Returns the value if a root task was run, and null if a graph object was. */
    public @Nullable String ifRootTask(String value) {
        return root.kind() == CatalogKind.TASK ? value : null;
    }

    String id() {
        return groupId + "/" + number;
    }
}
