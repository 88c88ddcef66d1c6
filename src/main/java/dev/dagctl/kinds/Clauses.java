package dev.dagctl.kinds;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dagctl.model.Found;
import dev.dagctl.model.Json;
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
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What the DDL and the SHOW rows of all kinds have in common. The marker travels inside the comment. */
public final class Clauses {
    /** Opens the values that the account would not show, which stand as JSON before the marker. */
    private static final String NOTE = "[dagctl-with ";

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
        return read(kind, new ObjectId(kind.type(), row.qualifiedName()), row, row.text(Property.COMMENT), links);
    }

    static Resource read(Kind kind, ObjectId id, Row row, String storedComment, Links links) {
        Map<String, Value> values = new TreeMap<>();
        kind.properties().forEach(property -> property.read(row).ifPresent(value -> values.put(property.key(), value)));
        return withStoredComment(Resource.of(id, null, values, links), storedComment);
    }

    /** Takes a comment as Snowflake has it apart: the user's own, the noted values and the marker. */
    public static Resource withStoredComment(Resource resource, String storedComment) {
        Kind kind = Kinds.of(resource.id());
        Map<String, Value> values = new TreeMap<>(resource.properties());
        Marker.Marked marked = Marker.split(storedComment);
        String comment = marked.comment();
        int note = marked.marker() == null || !comment.endsWith("}]") ? -1 : comment.indexOf(NOTE);
        if (note >= 0) {
            JsonNode noted = Json.parse(comment.substring(note + NOTE.length(), comment.length() - 1));
            kind.properties()
                    .forEach(property -> property.form()
                            .fromShow(noted.path(property.key()).asText())
                            .ifPresent(value -> values.put(property.key(), value)));
            comment = comment.substring(0, Math.max(0, note - 1));
        }
        values.remove(Property.COMMENT);
        Forms.TEXT.fromShow(comment).ifPresent(value -> values.put(Property.COMMENT, value));
        return Resource.of(resource.id(), marked.marker(), values, resource.links());
    }

    /** Adds values that were taken out of the row in some other way, by their keys. */
    static Resource with(Resource resource, Map<String, String> shown) {
        Map<String, Value> values = new TreeMap<>();
        shown.forEach((key, text) ->
                Kinds.of(resource.id()).property(key).form().fromShow(text).ifPresent(value -> values.put(key, value)));
        return resource.withProperties(values);
    }

    /** The parameters that were set on the object itself. What it inherits is not part of its definition. */
    static Kind.Details parameters(Kind kind, Found listed, boolean compared) {
        Sql show = Sql.of(
                "SHOW PARAMETERS IN %s %s",
                Sql.keywords(kind.domain()), listed.id().fullName());
        return new Kind.Details(show, compared, rows -> {
            Map<String, String> shown = new TreeMap<>();
            rows.stream()
                    .filter(row -> row.text("level").toUpperCase(Locale.ROOT).endsWith(kind.domain()))
                    .forEach(row -> kind.parameter(row.text("key"))
                            .ifPresent(property -> shown.put(property.key(), row.text("value"))));
            return listed.with(with(listed.resource(), shown));
        });
    }

    /** One property as DDL states it, or nothing if the object does not have it. */
    static Sql one(Resource resource, String key) {
        return Sql.join(" ", of(resource, property -> property.key().equals(key)));
    }

    /** Only the value. */
    static Sql value(Resource resource, String key) {
        Value value = resource.properties().get(key);
        return value == null
                ? Sql.NOTHING
                : Kinds.of(resource.id()).property(key).form().toSql(value);
    }

    static Sql words(Sql... parts) {
        return Sql.join(" ", List.of(parts));
    }

    /** A statement with each part on a line of its own. */
    static Sql lines(Sql header, List<Sql> clauses) {
        return Sql.join(
                "\n  ", Stream.concat(Stream.of(header), clauses.stream()).toList());
    }

    private static Map<String, Value> stored(Resource resource) {
        Marker marker = resource.marker();
        if (marker == null) {
            return resource.properties();
        }
        String comment = resource.text(Property.COMMENT).orElse("");
        Set<String> unshown = Kinds.of(resource.id()).unshown(resource);
        Map<String, Value> noted =
                resource.without(key -> !unshown.contains(key)).properties();
        if (!noted.isEmpty()) {
            ObjectNode json = Json.object();
            noted.forEach((key, value) -> json.put(key, value.text()));
            comment += (comment.isEmpty() ? "" : " ") + NOTE + json + "]";
        }
        return resource.withProperties(Map.of(Property.COMMENT, Value.exactly(marker.appendTo(comment))))
                .properties();
    }
}
