package dev.dagctl.emulator.catalog;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.engine.model.TableColumn;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The metadata of one object in the account.
 *
 * @param owner a role, or empty for a system object
 * @param properties the properties and parameters set on the object itself, as the user wrote them
 * @param tags tag values by tag id
 */
public record CatalogEntry(
        @JsonProperty("key") ObjectKey key,
        @JsonProperty("id") String id,
        @JsonProperty("createdOn") Instant createdOn,
        @JsonProperty("owner") String owner,
        @JsonProperty("createdBy") String createdBy,
        @JsonProperty("properties") Map<String, String> properties,
        @JsonProperty("grants") List<PrivilegeGrant> grants,
        @JsonProperty("tags") Map<String, String> tags,
        @JsonProperty("attachments") List<ObjectAttachment> attachments,
        @JsonProperty("detail") @Nullable ObjectDetail detail) {

    public CatalogEntry {
        properties = Collections.unmodifiableMap(new TreeMap<>(properties));
        grants = List.copyOf(grants);
        // Stores written by older versions lack this field.
        attachments = List.copyOf(Objects.requireNonNullElse(attachments, List.of()));
        tags = Collections.unmodifiableMap(new TreeMap<>(tags));
    }

    public static CatalogEntry create(ObjectKey key, String owner, String user, Instant now) {
        return new CatalogEntry(
                key, UUID.randomUUID().toString(), now, owner, user, Map.of(), List.of(), Map.of(), List.of(), null);
    }

    public String name() {
        return key.name();
    }

    public @Nullable String property(String name) {
        return properties.get(name);
    }

    public String property(String name, String absent) {
        return properties.getOrDefault(name, absent);
    }

    public boolean hasProperty(String property) {
        return properties.containsKey(property);
    }

    public String comment() {
        return property("COMMENT", "");
    }

    public TaskDetail task() {
        return (TaskDetail) Objects.requireNonNull(detail);
    }

    public TaskGraphDetail taskGraph() {
        return (TaskGraphDetail) Objects.requireNonNull(detail);
    }

    /** Returns a task, or a task graph, with another state, version or failure count. */
    public CatalogEntry withStatus(TaskDetail status) {
        return withDetail(detail instanceof TaskGraphDetail graph ? graph.withStatus(status) : status);
    }

    /** The state, version and failure count of a task or a task graph. */
    public TaskDetail status() {
        return detail instanceof TaskGraphDetail graph ? graph.status() : task();
    }

    public ObjectDetail.Table table() {
        return (ObjectDetail.Table) Objects.requireNonNull(detail);
    }

    public ObjectDetail.Sequence sequence() {
        return (ObjectDetail.Sequence) Objects.requireNonNull(detail);
    }

    public ObjectDetail.View view() {
        return (ObjectDetail.View) Objects.requireNonNull(detail);
    }

    public ObjectDetail.DynamicTable dynamicTable() {
        return (ObjectDetail.DynamicTable) Objects.requireNonNull(detail);
    }

    public ObjectDetail.Stream stream() {
        return (ObjectDetail.Stream) Objects.requireNonNull(detail);
    }

    public ObjectDetail.Routine routine() {
        return (ObjectDetail.Routine) Objects.requireNonNull(detail);
    }

    /** The offsets of a stream or a custom incremental table; empty for other kinds. */
    public List<StreamOffset> offsets() {
        if (detail instanceof ObjectDetail.Stream stream) {
            return List.of(stream.offset());
        }
        return detail instanceof ObjectDetail.DynamicTable table ? table.offsets() : List.of();
    }

    /** All stored tables that belong to this object, including the snapshots of its offsets. */
    public List<StoredTable> allStoredTables() {
        return Stream.concat(
                        storedTable().stream(),
                        offsets().stream().flatMap(offset -> offset.snapshots().values().stream()))
                .toList();
    }

    /** The stored table that holds the rows of a table, a dynamic table or a stage's directory table. */
    public Optional<StoredTable> storedTable() {
        if (detail instanceof ObjectDetail.Stage stage) {
            return Optional.of(stage.directory());
        }
        if (detail instanceof ObjectDetail.Table table) {
            return Optional.of(table.stored());
        }
        return detail instanceof ObjectDetail.DynamicTable table ? Optional.of(table.stored()) : Optional.empty();
    }

    /** The columns of a table, view or dynamic table. */
    public List<TableColumn> columns() {
        return storedTable().map(StoredTable::columns).orElseGet(() -> view().columns());
    }

    public CatalogEntry withKey(ObjectKey newKey) {
        return new CatalogEntry(newKey, id, createdOn, owner, createdBy, properties, grants, tags, attachments, detail);
    }

    public CatalogEntry withCreatedOn(Instant time) {
        return new CatalogEntry(key, id, time, owner, createdBy, properties, grants, tags, attachments, detail);
    }

    public CatalogEntry withOwner(String role) {
        return new CatalogEntry(key, id, createdOn, role, createdBy, properties, grants, tags, attachments, detail);
    }

    public CatalogEntry withProperties(Map<String, String> all) {
        return new CatalogEntry(key, id, createdOn, owner, createdBy, all, grants, tags, attachments, detail);
    }

    public CatalogEntry withPropertiesSet(Map<String, String> some) {
        Map<String, String> all = new TreeMap<>(properties);
        all.putAll(some);
        return withProperties(all);
    }

    public CatalogEntry withPropertiesUnset(Collection<String> names) {
        Map<String, String> all = new TreeMap<>(properties);
        names.forEach(all::remove);
        return withProperties(all);
    }

    public CatalogEntry withGrants(List<PrivilegeGrant> all) {
        return new CatalogEntry(key, id, createdOn, owner, createdBy, properties, all, tags, attachments, detail);
    }

    public CatalogEntry withTags(Map<String, String> all) {
        return new CatalogEntry(key, id, createdOn, owner, createdBy, properties, grants, all, attachments, detail);
    }

    public CatalogEntry withAttachments(List<ObjectAttachment> all) {
        return new CatalogEntry(key, id, createdOn, owner, createdBy, properties, grants, tags, all, detail);
    }

    /** Adds the attachment, replacing any that conflict with it. */
    public CatalogEntry withAttachment(ObjectAttachment added) {
        return withAttachments(
                Stream.concat(attachments.stream().filter(old -> !old.conflictsWith(added)), Stream.of(added))
                        .toList());
    }

    public List<ObjectAttachment> policies() {
        return attachments.stream()
                .filter(attachment -> attachment.kind().isPolicy())
                .toList();
    }

    public CatalogEntry withDetail(ObjectDetail newDetail) {
        return new CatalogEntry(key, id, createdOn, owner, createdBy, properties, grants, tags, attachments, newDetail);
    }
}
