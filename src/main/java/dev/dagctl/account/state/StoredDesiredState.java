package dev.dagctl.account.state;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.DynamicTableKind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.OwnershipMarker;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.model.pipeline.DeployStrategy;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.pipeline.EnabledSetting;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The stored form of a {@link DesiredState}, in the journal and in saved plans. */
public record StoredDesiredState(
        @JsonProperty("format") int format,
        @JsonProperty("project") String project,
        @JsonProperty("schemas") SortedSet<SchemaName> schemas,

        @JsonProperty("tableSchemas") @OptionalJsonProperty @Nullable
        SortedSet<SchemaName> tableSchemas,

        @JsonProperty("graphs") List<StoredGraph> graphs,

        @JsonProperty("formerNames") @OptionalJsonProperty @Nullable
        StoredRenames formerNames,

        @JsonProperty("objects") List<StoredObject> objects) {
    public static StoredDesiredState of(DesiredState desired) {
        return new StoredDesiredState(
                StoredJson.FORMAT,
                desired.project(),
                desired.fileSchemas(),
                desired.tableSchemas().isEmpty() ? null : desired.tableSchemas(),
                desired.graphs().values().stream().map(StoredGraph::of).toList(),
                desired.formerNames().isEmpty() ? null : StoredRenames.of(desired.formerNames()),
                desired.objects().values().stream().map(StoredObject::of).toList());
    }

    public DesiredState toModel() {
        return DesiredState.of(
                        project,
                        schemas,
                        graphs.stream().map(StoredGraph::toModel),
                        objects.stream().map(StoredObject::toModel))
                .withTableSchemas(Objects.requireNonNullElse(tableSchemas, List.of()))
                .with(StoredRenames.toModel(formerNames));
    }

    /** The stored form of a graph's settings. */
    record StoredGraph(
            @JsonProperty("name") String name,
            @JsonProperty("schema") SchemaName schema,
            @JsonProperty("strategy") DeployStrategy strategy,
            @JsonProperty("enabled") EnabledSetting enabled,
            @JsonProperty("uses") SortedSet<QualifiedName> uses) {
        static StoredGraph of(DesiredState.GraphSettings graph) {
            return new StoredGraph(graph.name(), graph.schema(), graph.strategy(), graph.enabled(), graph.uses());
        }

        DesiredState.GraphSettings toModel() {
            return new DesiredState.GraphSettings(name, schema, strategy, enabled, SortedCollections.set(uses));
        }
    }

    /**
     * Property values are stored as text and normalized again when they are read, so normalization can improve later.
     *
     * @param project absent, as is the graph, if the object has no ownership marker
     * @param finalizes written as null, not omitted, unless the object is a finalizer
     */
    record StoredObject(
            @JsonProperty("id") ObjectId id,

            @JsonProperty("project") @OptionalJsonProperty @Nullable
            String project,

            @JsonProperty("graph") @OptionalJsonProperty @Nullable
            String graph,

            @JsonProperty("properties") SortedMap<String, String> properties,
            @JsonProperty("after") SortedSet<QualifiedName> after,

            @JsonProperty("finalizes") @JsonSetter(nulls = Nulls.SET) @Nullable
            QualifiedName finalizes,

            @JsonProperty("grants") List<StoredGrant> grants) {
        static StoredObject of(ObjectSpec object) {
            OwnershipMarker marker = object.marker();
            return new StoredObject(
                    object.id(),
                    marker == null ? null : marker.project(),
                    marker == null ? null : marker.graph(),
                    SortedCollections.mapValues(object.properties(), PropertyValue::text),
                    object.edges().after(),
                    object.edges().finalizes(),
                    StoredGrant.of(object.grants()));
        }

        ObjectSpec toModel() {
            SortedMap<String, PropertyValue> values = new TreeMap<>();
            properties.forEach((stored, text) -> {
                // Earlier versions stored a dynamic table's retention under another key.
                String key = stored.equals("data_retention") ? DynamicTableKind.RETENTION : stored;
                Kinds.of(id).property(key).format().fromShow(text).ifPresent(value -> values.put(key, value));
            });
            OwnershipMarker marker =
                    project == null ? null : new OwnershipMarker(project, Objects.requireNonNullElse(graph, ""));
            return Kinds.of(id)
                    .normalized(new ObjectSpec(
                            id, marker, values, new TaskEdges(after, finalizes), StoredGrant.toModel(grants)));
        }
    }
}
