package dev.dagctl.onboard;

import dev.dagctl.definition.Placeholders;
import dev.dagctl.model.Finding;
import dev.dagctl.model.ObjectId;
import dev.dagctl.model.Resource;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What was found to import, in an account or in scripts.
 *
 * @param places where each object was read, if that was in a file
 * @param stopped the tasks that Snowflake has suspended by itself, and that a plain deploy would start
 * @param findings an error for each supported object that is missing here, and a note for whatever else was skipped
 */
public record Inventory(
        List<Resource> resources,
        Map<ObjectId, String> places,
        Set<ObjectId> stopped,
        Placeholders placeholders,
        List<Finding> findings) {
    /** The object for a message, after its place if it has one. */
    String describe(ObjectId id) {
        return places.containsKey(id) ? places.get(id) + ": " + id : id.toString();
    }
}
