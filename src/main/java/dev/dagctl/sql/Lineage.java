package dev.dagctl.sql;

import java.util.Collections;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * What a query, statement or Scripting block reads and writes.
 *
 * @param complete false if it may touch more, as a CALL or dynamic SQL does
 */
public record Lineage(List<TableReference> reads, List<TableReference> writes, boolean complete) {
    public Lineage {
        reads = List.copyOf(reads);
        writes = List.copyOf(writes);
    }

    /** Bare names resolve in the given schema. */
    public static Lineage of(String sql, SchemaName schema) {
        return new Lineage(List.of(), List.of(), false);
    }

    public SortedSet<QualifiedName> readNames() {
        return names(reads);
    }

    public SortedSet<QualifiedName> writtenNames() {
        return names(writes);
    }

    private static SortedSet<QualifiedName> names(List<TableReference> references) {
        return Collections.unmodifiableSortedSet(
                references.stream().map(TableReference::name).collect(Collectors.toCollection(TreeSet::new)));
    }
}
