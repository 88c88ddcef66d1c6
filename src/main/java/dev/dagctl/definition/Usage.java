package dev.dagctl.definition;

import dev.dagctl.sql.Lineage;
import dev.dagctl.sql.QualifiedName;
import dev.dagctl.sql.SchemaName;
import java.util.Collections;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/** What a node reads and writes, by its SQL and by its own word, and where each table is first named. */
final class Usage {
    // Finding a place inside a YAML scalar takes time, and few are ever needed.
    private final SortedMap<QualifiedName, Supplier<Place>> reads = new TreeMap<>();
    private final SortedMap<QualifiedName, Supplier<Place>> writes = new TreeMap<>();
    private boolean readsKnown = true;
    private boolean writesKnown = true;

    void addSql(Text sql, SchemaName schema) {
        Lineage lineage = Lineage.of(sql.value(), schema);
        lineage.reads().forEach(table -> reads.putIfAbsent(table.name(), () -> sql.at(table.start(), table.end())));
        lineage.writes().forEach(table -> writes.putIfAbsent(table.name(), () -> sql.at(table.start(), table.end())));
        if (!lineage.complete()) {
            addUnknown();
        }
    }

    void addUnknown() {
        readsKnown = false;
        writesKnown = false;
    }

    void addRead(QualifiedName table, Place place) {
        reads.putIfAbsent(table, () -> place);
    }

    void addWrite(QualifiedName table, Place place) {
        writes.putIfAbsent(table, () -> place);
    }

    /** The user vouches that nothing more is read. */
    void closeReads() {
        readsKnown = true;
    }

    void closeWrites() {
        writesKnown = true;
    }

    Set<QualifiedName> reads() {
        return Collections.unmodifiableSet(reads.keySet());
    }

    Set<QualifiedName> writes() {
        return Collections.unmodifiableSet(writes.keySet());
    }

    Place placeOfRead(QualifiedName table) {
        return Objects.requireNonNull(reads.get(table)).get();
    }

    Place placeOfWrite(QualifiedName table) {
        return Objects.requireNonNull(writes.get(table)).get();
    }

    boolean readsKnown() {
        return readsKnown;
    }

    boolean writesKnown() {
        return writesKnown;
    }
}
