package dev.dagctl.plan;

import dev.dagctl.model.ObjectId;
import java.util.Map;
import java.util.Set;

/**
 * What the planner cannot tell from a snapshot alone.
 *
 * @param hidden declared objects that are not listed, but may only be hidden from the role
 * @param columnConflicts tables whose new columns rule out altering them, each with the reason
 */
public record Facts(Set<ObjectId> hidden, Map<ObjectId, String> columnConflicts) {
    public static final Facts NONE = new Facts(Set.of(), Map.of());
}
