package dev.dagctl.model;

import dev.dagctl.sql.QualifiedName;
import java.util.Collection;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where a task stands in its graph: after its parents, or as the finalizer of a root. */
public record Links(
        SortedSet<QualifiedName> after, @Nullable QualifiedName finalizes) {
    public static final Links NONE = after(List.of());

    public Links {
        after = Sorted.set(after);
    }

    public static Links after(Collection<QualifiedName> parents) {
        return new Links(Sorted.set(parents), null);
    }

    public static Links finalizing(QualifiedName root) {
        return new Links(new TreeSet<>(), root);
    }

    public boolean isRoot() {
        return after.isEmpty() && finalizes == null;
    }

    /** The tasks that must exist before this one can. */
    public List<ObjectId> above() {
        return Stream.concat(after.stream(), Stream.ofNullable(finalizes))
                .map(ObjectId::task)
                .toList();
    }
}
