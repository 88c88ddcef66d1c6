package dev.dagctl.model.pipeline;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.name.QualifiedName;
import java.util.List;
import java.util.SortedSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A node of a graph: a task, and optionally the dynamic table that the task refreshes.
 *
 * @param name as written in the YAML
 * @param after the names of its predecessors, each written as in that node's own key
 * @param reads the tables that its SQL reads or that it declares as read; for a dynamic table, what the query reads
 * @param writes the tables that its SQL writes or that it declares as written; for a dynamic table, the table itself
 * @param gate the rules that its task enforces; empty unless the node is a gate
 * @param opaque whether it may read or write more than is known, as a CALL does
 */
public record Node(
        String name,
        ObjectSpec task,
        @Nullable ObjectSpec table,
        List<String> after,
        SortedSet<QualifiedName> reads,
        SortedSet<QualifiedName> writes,
        List<TableCheck> gate,
        boolean opaque) {
    /** The body of a generated task that only structures its graph. */
    public static final UserSql NO_WORK = new UserSql("SELECT 1");

    public Node {
        after = List.copyOf(after);
        reads = SortedCollections.set(reads);
        writes = SortedCollections.set(writes);
        gate = List.copyOf(gate);
    }

    public Stream<ObjectSpec> specs() {
        return Stream.concat(Stream.ofNullable(table), Stream.of(task));
    }

    /** Whether dagctl added this node to the graph, so that it is not in the YAML. */
    public boolean isGenerated() {
        return task.marker() != null && GeneratedNames.isGenerated(task.id());
    }

    public Node withTask(ObjectSpec other) {
        return new Node(name, other, table, after, reads, writes, gate, opaque);
    }

    /** Returns a copy that runs after these nodes. A finalizer has no parents, and is returned as it is. */
    public Node withParents(List<Node> parents) {
        TaskEdges edges = TaskEdges.after(
                parents.stream().map(parent -> parent.task.name()).toList());
        List<String> names = parents.stream().map(Node::name).toList();
        return isFinalizer() ? this : new Node(name, task.withEdges(edges), table, names, reads, writes, gate, opaque);
    }

    public boolean isFinalizer() {
        return task.edges().finalizes() != null;
    }
}
