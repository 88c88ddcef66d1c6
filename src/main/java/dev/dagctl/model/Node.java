package dev.dagctl.model;

import dev.dagctl.sql.QualifiedName;
import java.util.List;
import java.util.SortedSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A step of a graph: a task, and the dynamic table that it refreshes if it has one.
 *
 * @param name as written in the YAML
 * @param after the names of its parents, each as that node's own key is written
 * @param reads what its SQL reads and what it declares; a dynamic table's node reads what the table's query does
 * @param writes likewise; a dynamic table's node writes the table
 * @param gate the rules that its task enforces; empty unless it is a gate
 * @param opaque whether it may read or write more than is known, as a CALL does
 */
public record Node(
        String name,
        Resource task,
        @Nullable Resource table,
        List<String> after,
        SortedSet<QualifiedName> reads,
        SortedSet<QualifiedName> writes,
        List<Check> gate,
        boolean opaque) {
    public Node {
        after = List.copyOf(after);
        reads = Sorted.set(reads);
        writes = Sorted.set(writes);
        gate = List.copyOf(gate);
    }

    public Stream<Resource> resources() {
        return Stream.concat(Stream.ofNullable(table), Stream.of(task));
    }

    public boolean isFinalizer() {
        return task.links().finalizes() != null;
    }
}
