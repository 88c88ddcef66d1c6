package dev.dagctl.sql;

import java.util.Collections;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * What a query, statement or Scripting block reads and writes, in the order of the text. It never names a table on a
 * guess. The target of an UPDATE, DELETE or MERGE is only written, and a temporary table that the text makes is left out.
 *
 * @param complete false if it may touch more, as a CALL or dynamic SQL does
 */
public record Lineage(List<TableReference> reads, List<TableReference> writes, boolean complete) {
    public Lineage {
        reads = List.copyOf(reads);
        writes = List.copyOf(writes);
    }

    /** Takes any text and never fails. Bare names resolve in the given schema. */
    public static Lineage of(String sql, SchemaName schema) {
        return StatementReader.read(sql, schema);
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
