package dev.dagctl.model.object;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The definition of one Snowflake object, either desired or observed.
 *
 * @param marker null if dagctl does not manage the object
 * @param properties keyed by YAML key; a property with its default value is omitted
 * @param edges {@link TaskEdges#NONE} for anything but a task
 */
public record ObjectSpec(
        ObjectId id,
        @Nullable OwnershipMarker marker,
        SortedMap<String, PropertyValue> properties,
        TaskEdges edges,
        SortedSet<Grant> grants) {
    /** The property of a root task that names its TASK GRAPH object. It has no YAML key: the strategy sets it. */
    public static final String TASK_GRAPH = "task_graph";

    public ObjectSpec {
        properties = SortedCollections.map(properties);
        grants = SortedCollections.set(grants);
    }

    public static ObjectSpec of(
            ObjectId id, @Nullable OwnershipMarker marker, Map<String, PropertyValue> properties, TaskEdges links) {
        return new ObjectSpec(id, marker, SortedCollections.map(properties), links, new TreeSet<>());
    }

    public QualifiedName name() {
        return id.name();
    }

    public Optional<String> text(String key) {
        return Optional.ofNullable(properties.get(key)).map(PropertyValue::text);
    }

    /** Returns the graph named in the ownership marker, or an empty string. */
    public String graph() {
        return marker == null ? "" : marker.graph();
    }

    /** Returns the TASK GRAPH object whose root this task is. */
    public Optional<ObjectId> graphObject() {
        return text(TASK_GRAPH)
                .map(graph ->
                        new ObjectId(ObjectType.TASK_GRAPH, name().schema().object(new Identifier(graph))));
    }

    public boolean belongsTo(String project) {
        return marker != null && marker.project().equalsIgnoreCase(project);
    }

    /**
     * Whether both have the same definition and ownership marker. Grants are not compared, because they are additive.
     */
    public boolean matches(ObjectSpec other) {
        return Objects.equals(marker, other.marker) && matchesIgnoringMarker(other);
    }

    public boolean matchesIgnoringMarker(ObjectSpec other) {
        return properties.equals(other.properties) && edges.equals(other.edges);
    }

    public ObjectSpec withProperties(Map<String, PropertyValue> more) {
        SortedMap<String, PropertyValue> all = new TreeMap<>(properties);
        all.putAll(more);
        return new ObjectSpec(id, marker, all, edges, grants);
    }

    public ObjectSpec withoutProperties(Predicate<String> key) {
        SortedMap<String, PropertyValue> rest = new TreeMap<>(properties);
        rest.keySet().removeIf(key);
        return new ObjectSpec(id, marker, rest, edges, grants);
    }

    public ObjectSpec withId(ObjectId other) {
        return new ObjectSpec(other, marker, properties, edges, grants);
    }

    public ObjectSpec withEdges(TaskEdges other) {
        return new ObjectSpec(id, marker, properties, other, grants);
    }

    public ObjectSpec withoutGrants(Collection<Grant> revoked) {
        return new ObjectSpec(
                id,
                marker,
                properties,
                edges,
                SortedCollections.set(grants.stream().filter(grant -> !revoked.contains(grant))));
    }

    public ObjectSpec withGrants(Collection<Grant> more) {
        return new ObjectSpec(
                id, marker, properties, edges, SortedCollections.set(Stream.concat(grants.stream(), more.stream())));
    }
}
