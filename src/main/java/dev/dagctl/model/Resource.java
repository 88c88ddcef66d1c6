package dev.dagctl.model;

import dev.dagctl.sql.QualifiedName;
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
 * One object in Snowflake, as it is wanted or as it was found.
 *
 * @param marker absent on an object that dagctl does not manage
 * @param properties by their YAML keys; one at its default is left out
 * @param links {@link Links#NONE} for anything but a task
 */
public record Resource(
        ObjectId id,
        @Nullable Marker marker,
        SortedMap<String, Value> properties,
        Links links,
        SortedSet<Grant> grants) {
    public Resource {
        properties = Sorted.map(properties);
        grants = Sorted.set(grants);
    }

    public static Resource of(ObjectId id, @Nullable Marker marker, Map<String, Value> properties, Links links) {
        return new Resource(id, marker, Sorted.map(properties), links, new TreeSet<>());
    }

    public QualifiedName name() {
        return id.name();
    }

    public Optional<String> text(String key) {
        return Optional.ofNullable(properties.get(key)).map(Value::text);
    }

    /** The graph that its marker names, or empty. */
    public String graph() {
        return marker == null ? "" : marker.graph();
    }

    public boolean belongsTo(String project) {
        return marker != null && marker.project().equalsIgnoreCase(project);
    }

    /** Whether both have the same definition and marker. Grants are only ever added, and so are no part of this. */
    public boolean matches(Resource other) {
        return Objects.equals(marker, other.marker) && matchesButForMarker(other);
    }

    public boolean matchesButForMarker(Resource other) {
        return properties.equals(other.properties) && links.equals(other.links);
    }

    public Resource withProperties(Map<String, Value> more) {
        SortedMap<String, Value> all = new TreeMap<>(properties);
        all.putAll(more);
        return new Resource(id, marker, all, links, grants);
    }

    public Resource without(Predicate<String> key) {
        SortedMap<String, Value> rest = new TreeMap<>(properties);
        rest.keySet().removeIf(key);
        return new Resource(id, marker, rest, links, grants);
    }

    public Resource withId(ObjectId other) {
        return new Resource(other, marker, properties, links, grants);
    }

    public Resource withoutGrants(Collection<Grant> gone) {
        return new Resource(
                id, marker, properties, links, Sorted.set(grants.stream().filter(grant -> !gone.contains(grant))));
    }

    public Resource withGrants(Collection<Grant> more) {
        return new Resource(id, marker, properties, links, Sorted.set(Stream.concat(grants.stream(), more.stream())));
    }
}
