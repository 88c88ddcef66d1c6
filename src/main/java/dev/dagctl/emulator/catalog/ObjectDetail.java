package dev.dagctl.emulator.catalog;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.dagctl.emulator.engine.model.StoredSequence;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.engine.model.TableColumn;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The kind-specific part of a catalog entry. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "is")
@JsonSubTypes({
    @JsonSubTypes.Type(value = TaskDetail.class, name = "task"),
    @JsonSubTypes.Type(value = TaskGraphDetail.class, name = "task graph"),
    @JsonSubTypes.Type(value = ObjectDetail.Table.class, name = "table"),
    @JsonSubTypes.Type(value = ObjectDetail.Sequence.class, name = "sequence"),
    @JsonSubTypes.Type(value = ObjectDetail.View.class, name = "view"),
    @JsonSubTypes.Type(value = ObjectDetail.DynamicTable.class, name = "dynamic table"),
    @JsonSubTypes.Type(value = ObjectDetail.Stream.class, name = "stream"),
    @JsonSubTypes.Type(value = ObjectDetail.Stage.class, name = "stage"),
    @JsonSubTypes.Type(value = ObjectDetail.Routine.class, name = "routine")
})
public sealed interface ObjectDetail
        permits TaskDetail,
                TaskGraphDetail,
                ObjectDetail.Table,
                ObjectDetail.Sequence,
                ObjectDetail.View,
                ObjectDetail.DynamicTable,
                ObjectDetail.Stream,
                ObjectDetail.Stage,
                ObjectDetail.Routine {
    /** A table. Its row count is cached until the next write, so that SHOW does not have to start DuckDB. */
    record Table(
            @JsonProperty("stored") StoredTable stored,
            @JsonProperty("rows") @Nullable Long cachedRowCount,
            @JsonProperty("keys") List<TableKey> keys)
            implements ObjectDetail {
        public Table {
            // Stores written by older versions lack this field.
            keys = List.copyOf(Objects.requireNonNullElse(keys, List.of()));
        }

        public Table withRowCount(@Nullable Long count) {
            return new Table(stored, count, keys);
        }

        public Table withStored(StoredTable other) {
            return new Table(other, null, keys);
        }

        public Table withKeys(List<TableKey> others) {
            return new Table(stored, cachedRowCount, others);
        }
    }

    /** A sequence. It always counts in order, so {@code ordered} is only reported. */
    record Sequence(
            @JsonProperty("stored") StoredSequence stored,
            @JsonProperty("ordered") boolean ordered) implements ObjectDetail {}

    /** A stage, with the rows of its directory table. */
    record Stage(@JsonProperty("directory") StoredTable directory) implements ObjectDetail {}

    /** A view. Its {@code text} is the whole CREATE statement. */
    record View(
            @JsonProperty("query") String query,
            @JsonProperty("text") String text,
            @JsonProperty("columns") List<TableColumn> columns)
            implements ObjectDetail {}

    /**
     * A dynamic table, which cannot be read until it has a {@code dataTimestamp}.
     *
     * @param originalQuery the query as it was sent, before quoted names were case-folded
     * @param refreshMode the mode in use, never AUTO
     * @param offsets for a custom incremental table, whose query is DML: how far it has read its sources' changes
     */
    record DynamicTable(
            @JsonProperty("stored") StoredTable stored,
            @JsonProperty("query") String query,
            @JsonProperty("written") String originalQuery,
            @JsonProperty("refreshMode") String refreshMode,
            @JsonProperty("refreshModeReason") @Nullable String refreshModeReason,
            @JsonProperty("dataTimestamp") @Nullable Instant dataTimestamp,
            @JsonProperty("rows") long rows,
            @JsonProperty("offsets") List<StreamOffset> offsets)
            implements ObjectDetail {
        public DynamicTable withContents(StoredTable table, @Nullable Instant asOf, long count) {
            return new DynamicTable(table, query, originalQuery, refreshMode, refreshModeReason, asOf, count, offsets);
        }

        public DynamicTable withOffsets(List<StreamOffset> others) {
            return new DynamicTable(
                    stored, query, originalQuery, refreshMode, refreshModeReason, dataTimestamp, rows, others);
        }
    }

    /**
     * A stream.
     *
     * @param sourceType as SHOW reports it
     * @param initialRowsPending whether its initial rows have yet to be consumed
     * @param lastFreshAt when it was last created, consumed or found empty; staleness is counted from then
     */
    record Stream(
            @JsonProperty("offset") StreamOffset offset,
            @JsonProperty("sourceType") String sourceType,
            @JsonProperty("initial") boolean initialRowsPending,
            @JsonProperty("freshOn") Instant lastFreshAt)
            implements ObjectDetail {}

    /**
     * A function, procedure or policy.
     *
     * @param returns a single column, unless it is a table function
     * @param body null if its code is on a stage
     */
    record Routine(
            @JsonProperty("parameters") List<TableColumn> parameters,
            @JsonProperty("returns") List<TableColumn> returns,
            @JsonProperty("tabular") boolean tabular,
            @JsonProperty("language") String language,
            @JsonProperty("body") @Nullable String body)
            implements ObjectDetail {}
}
