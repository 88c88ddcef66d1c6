package dev.dagctl.sql.lineage;

import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.Collections;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The objects that a query, statement or Scripting block reads, writes and calls, in text order. It lists only tables
 * that are certainly used. The target of an UPDATE, DELETE or MERGE counts only as written, and temporary tables that
 * the text creates are left out.
 *
 * @param complete false if the text may also use objects that are not listed, for example in dynamic SQL
 */
public record Lineage(List<Access> accesses, List<TableReference> writes, List<Call> calls, boolean complete) {
    public static final Lineage UNKNOWN = new Lineage(List.of(), List.of(), List.of(), false);

    /**
     * One read of a table, view or stream.
     *
     * @param transaction a number shared by reads in one transaction, which see the same rows of a stream
     * @param consumes whether its statement writes, and so advances a stream's offset
     */
    public record Access(TableReference table, int transaction, boolean consumes) {}

    /**
     * A use of an object other than a read: a call of a routine or code bundle, a stream in a task's condition, or a
     * stage, file format, sequence or pipe.
     *
     * @param certain whether it is certainly a call of a user's code, which may touch any table; false for an unqualified
     *     function name, which is usually a built-in function
     */
    public record Call(ObjectReference target, int start, int end, boolean certain) {}

    public Lineage {
        accesses = List.copyOf(accesses);
        writes = List.copyOf(writes);
        calls = List.copyOf(calls);
    }

    /** Analyzes any text without failing. Unqualified names resolve in the given schema. */
    public static Lineage of(String sql, SchemaName schema) {
        return StatementReader.read(sql, schema, false);
    }

    /** Like {@link #of}, but lists the temporary tables that the text creates like any other. */
    static Lineage withTemporaryTables(String sql, SchemaName schema) {
        return StatementReader.read(sql, schema, true);
    }

    /** Analyzes an expression or a query, such as a task's condition or the body of a function. */
    public static Lineage ofExpression(String sql, SchemaName schema) {
        return StatementReader.readExpression(sql, schema);
    }

    /** Returns the lineage of an object that has no SQL and reads one table, such as a stream. */
    public static Lineage ofTableRead(QualifiedName table) {
        return new Lineage(
                List.of(new Access(new TableReference(table, 0, 0, false), 0, false)), List.of(), List.of(), true);
    }

    /** Returns the lineage of an object that has no SQL, and whose properties name these stages or file formats. */
    public static Lineage ofUses(List<ObjectReference> used) {
        return new Lineage(List.of(), List.of(), List.of(), true).withUses(used);
    }

    /** Adds objects that are named outside the SQL, and so have no position in it. */
    public Lineage withUses(List<ObjectReference> used) {
        return new Lineage(
                accesses,
                writes,
                Stream.concat(calls.stream(), used.stream().map(target -> new Call(target, 0, 0, false)))
                        .toList(),
                complete);
    }

    public List<TableReference> reads() {
        return accesses.stream().map(Access::table).toList();
    }

    public SortedSet<QualifiedName> readNames() {
        return sorted(reads().stream().map(TableReference::name));
    }

    public SortedSet<QualifiedName> writtenNames() {
        return sorted(writes.stream().map(TableReference::name));
    }

    public SortedSet<ObjectReference> references() {
        return sorted(Stream.concat(
                Stream.concat(reads().stream(), writes.stream()).map(table -> ObjectReference.table(table.name())),
                calls.stream().map(Call::target)));
    }

    private static <T extends Comparable<T>> SortedSet<T> sorted(Stream<T> values) {
        return Collections.unmodifiableSortedSet(values.collect(Collectors.toCollection(TreeSet<T>::new)));
    }
}
