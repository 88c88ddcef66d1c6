package dev.dagctl.preview.graph;

import dev.dagctl.sql.lineage.ObjectReference;
import java.util.Optional;
import java.util.SortedSet;

/**
 * One side's version of something that a preview runs: the query of a dynamic table or view, or the body of a task. Tables
 * and steps are given by their keys.
 *
 * @param reads includes the views that it reads and the sources of its streams
 * @param writes for a dynamic table, the table itself
 * @param skipReason why it cannot run
 */
public record BuildStep(
        ObjectReference key,
        ObjectSql source,
        TransitiveLineage lineage,
        SortedSet<ObjectReference> reads,
        SortedSet<ObjectReference> writes,
        Optional<String> skipReason) {

    public boolean isTask() {
        return source.object().id().isTask();
    }

    public boolean isView() {
        return DependencyResolver.isView(source.object());
    }

    /** Whether it may write to tables that are not known. */
    boolean isOpaque() {
        return isTask() && lineage.opaque();
    }
}
