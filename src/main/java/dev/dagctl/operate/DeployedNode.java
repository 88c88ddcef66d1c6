package dev.dagctl.operate;

import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.pipeline.GeneratedNames;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.sql.name.QualifiedName;
import java.util.List;

/**
 * One task of a deployed graph.
 *
 * @param name the node's name in the YAML, or the task's name if the YAML has no such node
 * @param parents the names of its predecessors
 */
public record DeployedNode(String name, ObservedObject observed, List<String> parents) {
    public DeployedNode {
        parents = List.copyOf(parents);
    }

    public QualifiedName task() {
        return observed.spec().name();
    }

    /** What EXECUTE, SUSPEND and RESUME name: the task, or the TASK GRAPH object whose root it is. */
    public ObjectId controlledObject() {
        return observed.spec().graphObject().orElse(observed.id());
    }

    public boolean isGenerated() {
        return GeneratedNames.isGenerated(task());
    }

    public boolean isRoot() {
        return observed.spec().edges().isRoot();
    }

    public boolean isFinalizer() {
        return observed.spec().edges().finalizes() != null;
    }

    /** Whether runs skip this node. That never applies to the root, since EXECUTE TASK also runs a suspended root. */
    public boolean isPaused() {
        return !isRoot() && !observed.started();
    }

    /**
     * The key of this node's pause note. It is empty for the root, so that a graph's note survives a change of root.
     */
    public String pauseNoteKey() {
        return isRoot() ? "" : task().name().name();
    }
}
