package dev.dagctl.kinds;

import dev.dagctl.model.Links;
import dev.dagctl.model.Marker;
import dev.dagctl.model.ObjectId;
import dev.dagctl.model.Resource;
import dev.dagctl.model.Row;
import dev.dagctl.model.Sorted;
import dev.dagctl.model.Value;
import dev.dagctl.sql.Sql;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What the DDL and the SHOW rows of all kinds have in common. The marker travels inside the comment. */
public final class Clauses {
    private Clauses() {}

    /** The keys whose values differ, with the comment among them if the markers do. */
    static SortedSet<String> changedKeys(Resource found, Resource wanted) {
        Map<String, Value> before = stored(found);
        Map<String, Value> after = stored(wanted);
        return Sorted.set(Stream.concat(before.keySet().stream(), after.keySet().stream())
                .filter(key -> !Objects.equals(before.get(key), after.get(key))));
    }

    /** The chosen properties that the object has, in the order of its kind's table. */
    static List<Sql> of(Resource resource, Predicate<Property> chosen) {
        Kind kind = Kinds.of(resource.id());
        Map<String, Value> values = stored(resource);
        return values.keySet().stream()
                .map(kind::property)
                .filter(chosen)
                .sorted(Comparator.comparingInt(
                        property -> Integer.max(0, kind.properties().indexOf(property))))
                .map(property -> property.sql(Objects.requireNonNull(values.get(property.key()))))
                .toList();
    }

    /** Changes nothing but the comment, and with it the marker. */
    public static Sql setComment(Resource resource) {
        List<Sql> comment = of(resource, property -> property.key().equals(Property.COMMENT));
        return comment.isEmpty()
                ? Sql.of("ALTER %s UNSET COMMENT", resource.id().sql())
                : set(resource.id(), comment);
    }

    static Sql set(ObjectId object, List<Sql> clauses) {
        return Sql.of("ALTER %s SET %s", object.sql(), Sql.join(" ", clauses));
    }

    static Sql unset(ObjectId object, List<Property> properties) {
        List<Sql> keywords = properties.stream()
                .map(property -> Sql.keywords(property.keyword()))
                .toList();
        return Sql.of("ALTER %s UNSET %s", object.sql(), Sql.join(", ", keywords));
    }

    /** The properties that have a column in this row of SHOW. */
    static Resource read(Kind kind, Row row, Links links) {
        Map<String, Value> values = new TreeMap<>();
        kind.properties().forEach(property -> property.read(row).ifPresent(value -> values.put(property.key(), value)));
        Marker.Marked marked = Marker.split(row.text(Property.COMMENT));
        values.remove(Property.COMMENT);
        Forms.TEXT.fromShow(marked.comment()).ifPresent(comment -> values.put(Property.COMMENT, comment));
        return Resource.of(new ObjectId(kind.type(), row.qualifiedName()), marked.marker(), values, links);
    }

    private static Map<String, Value> stored(Resource resource) {
        Marker marker = resource.marker();
        if (marker == null) {
            return resource.properties();
        }
        Value comment =
                Value.exactly(marker.appendTo(resource.text(Property.COMMENT).orElse("")));
        return resource.withProperties(Map.of(Property.COMMENT, comment)).properties();
    }
}
