package dev.dagctl.kinds;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dagctl.common.Json;
import dev.dagctl.kinds.property.Property;
import dev.dagctl.kinds.property.ValueFormats;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.OwnershipMarker;
import dev.dagctl.model.object.PropertyValue;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;

/**
 * Writes and reads the comment that is stored in Snowflake. It consists of the user's comment, the values that
 * Snowflake never reports back, and the ownership marker.
 */
public final class StoredComment {
    /** The prefix of those values, which follow as JSON. */
    private static final String VALUES_PREFIX = "[dagctl-with ";

    private StoredComment() {}

    /** The object's properties, with the full stored comment in place of the user's. */
    static Map<String, PropertyValue> write(ObjectSpec object) {
        if (object.marker() == null) {
            return object.properties();
        }
        String comment = text(
                object,
                object.text(Property.COMMENT).orElse(""),
                Kinds.details(object.id()).keysStoredInComment(object));
        return object.withProperties(Map.of(Property.COMMENT, PropertyValue.exactly(comment)))
                .properties();
    }

    /** The user's comment, followed by the object's values for these keys and by its marker, if it has one. */
    static String text(ObjectSpec object, String userComment, Collection<String> storedKeys) {
        OwnershipMarker marker = object.marker();
        if (marker == null) {
            return userComment;
        }
        String comment = userComment;
        Kind kind = Kinds.of(object.id());
        Map<String, PropertyValue> stored =
                object.withoutProperties(key -> !storedKeys.contains(key)).properties();
        if (!stored.isEmpty()) {
            ObjectNode json = Json.object();
            stored.forEach(
                    (key, value) -> json.put(key, kind.property(key).format().textForComment(value)));
            comment += (comment.isEmpty() ? "" : " ") + VALUES_PREFIX + json + "]";
        }
        return marker.appendTo(comment);
    }

    /** Splits a stored comment, and returns the object with the user's comment, the stored values and the marker. */
    public static ObjectSpec read(ObjectSpec object, String storedComment) {
        Kind kind = Kinds.of(object.id());
        Map<String, PropertyValue> values = new TreeMap<>(object.properties());
        OwnershipMarker.ParsedComment marked = OwnershipMarker.split(storedComment);
        String comment = marked.comment();
        int note = marked.marker() == null || !comment.endsWith("}]") ? -1 : comment.indexOf(VALUES_PREFIX);
        if (note >= 0) {
            JsonNode stored = Json.parse(comment.substring(note + VALUES_PREFIX.length(), comment.length() - 1));
            kind.properties()
                    .forEach(property -> property.format()
                            .fromShow(stored.path(property.key()).asText())
                            .ifPresent(value -> values.put(property.key(), value)));
            comment = comment.substring(0, Math.max(0, note - 1));
        }
        values.remove(Property.COMMENT);
        ValueFormats.TEXT.fromShow(comment).ifPresent(value -> values.put(Property.COMMENT, value));
        return ObjectSpec.of(object.id(), marked.marker(), values, object.edges());
    }
}
