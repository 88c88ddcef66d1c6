package dev.dagctl.definition;

import dev.dagctl.sql.Lineage;
import dev.dagctl.sql.QualifiedName;
import dev.dagctl.sql.SchemaName;
import java.util.Collections;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** What a node reads and writes, by its SQL and by its own word, and where each table is first named. */
final class Usage {
    private static final Pattern ABOUT_PARENTS =
            Pattern.compile("(?i)SYSTEM\\$(?:GET_PREDECESSOR|PREDECESSORS_STATE|TASK_COMPLETION_STATE)");
    private static final Pattern REFRESH = Pattern.compile("(?i)\\bALTER\\s++DYNAMIC\\s++TABLE\\b[^;]*+");

    // Finding a place inside a YAML scalar takes time, and few are ever needed.
    private final SortedMap<QualifiedName, Supplier<Place>> reads = new TreeMap<>();
    private final SortedMap<QualifiedName, Supplier<Place>> writes = new TreeMap<>();
    private final Set<QualifiedName> refreshes = new TreeSet<>();
    private boolean asksAboutParents;
    private boolean wasRead = true;
    private boolean readsKnown = true;
    private boolean writesKnown = true;

    void addSql(Text sql, SchemaName schema) {
        Lineage lineage = Lineage.of(sql.value(), schema);
        lineage.reads().forEach(table -> reads.putIfAbsent(table.name(), () -> sql.at(table.start(), table.end())));
        lineage.writes().forEach(table -> writes.putIfAbsent(table.name(), () -> sql.at(table.start(), table.end())));
        if (!lineage.complete()) {
            addUnknown();
        }
        // The only ALTER of a dynamic table that counts as a write is its refresh.
        REFRESH.matcher(sql.value())
                .results()
                .forEach(statement -> lineage.writes().stream()
                        .filter(table -> table.start() > statement.start() && table.start() < statement.end())
                        .forEach(table -> refreshes.add(table.name())));
        addCondition(sql);
    }

    /** A parent's state or return value flows along an edge, though no table does. */
    void addCondition(Text sql) {
        asksAboutParents |= ABOUT_PARENTS.matcher(sql.value()).find();
    }

    void addRefresh(QualifiedName table, Place place) {
        addWrite(table, place);
        refreshes.add(table);
    }

    /** The SQL had a mistake, which has been reported. */
    void addUnreadable() {
        wasRead = false;
        addUnknown();
    }

    boolean wasRead() {
        return wasRead;
    }

    private void addUnknown() {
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

    /** Those of its writes that are refreshes of dynamic tables. */
    Set<QualifiedName> refreshes() {
        return Collections.unmodifiableSet(refreshes);
    }

    boolean asksAboutParents() {
        return asksAboutParents;
    }

    boolean isEmpty() {
        return reads.isEmpty() && writes.isEmpty();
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
