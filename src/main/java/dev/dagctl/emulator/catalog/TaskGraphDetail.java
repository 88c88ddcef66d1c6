package dev.dagctl.emulator.catalog;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The part of a catalog entry that is specific to a TASK GRAPH object. The entry's own properties are the staged ones.
 *
 * @param status the staged condition, the state, the last version and the failure count, kept as a root task keeps them
 * @param committed what runs; null before the first commit, and after the version was discarded
 */
public record TaskGraphDetail(
        @JsonProperty("status") TaskDetail status,
        @JsonProperty("committed") @Nullable Snapshot committed) implements ObjectDetail {
    /** The graph and its members, root first, as they were written at the time of a commit. */
    public record Snapshot(
            @JsonProperty("user") String user,
            @JsonProperty("properties") Map<String, String> properties,
            @JsonProperty("condition") @Nullable String condition,
            @JsonProperty("tasks") List<CatalogEntry> tasks) {
        public Snapshot {
            properties = Collections.unmodifiableMap(new TreeMap<>(properties));
            tasks = List.copyOf(tasks);
        }

        public boolean contains(String task) {
            return tasks.stream().anyMatch(member -> member.name().equals(task));
        }
    }

    /** Returns the detail of a new graph, which is suspended and has no version. */
    public static TaskGraphDetail create(@Nullable String condition) {
        return new TaskGraphDetail(TaskDetail.create(List.of(), condition, ""), null);
    }

    public Optional<Snapshot> snapshot() {
        return Optional.ofNullable(committed);
    }

    public TaskGraphDetail withStatus(TaskDetail newStatus) {
        return new TaskGraphDetail(newStatus, committed);
    }

    public TaskGraphDetail withCondition(@Nullable String condition) {
        return withStatus(status.edited(List.of(), condition, ""));
    }
}
