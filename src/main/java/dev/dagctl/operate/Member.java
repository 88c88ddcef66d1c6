package dev.dagctl.operate;

import dev.dagctl.model.Found;
import dev.dagctl.sql.QualifiedName;
import java.util.List;

/**
 * A task of a deployed graph.
 *
 * @param name its node's name in the YAML, or the task's own if the YAML lacks it
 * @param parents the names of the members that it runs after
 */
public record Member(String name, Found found, List<String> parents) {
    public Member {
        parents = List.copyOf(parents);
    }

    QualifiedName task() {
        return found.resource().name();
    }

    boolean isRoot() {
        return found.resource().links().isRoot();
    }

    boolean isFinalizer() {
        return found.resource().links().finalizes() != null;
    }

    /** Whether runs leave it out. A suspended root still runs when it is executed. */
    boolean isPaused() {
        return !isRoot() && !found.started();
    }

    /** What its pause is filed under. The root's is the graph's, whichever task the root is by then. */
    String noteKey() {
        return isRoot() ? "" : task().name().name();
    }
}
