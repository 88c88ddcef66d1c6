package dev.dagctl.definition;

import dev.dagctl.kinds.Catalog;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.StreamKind;
import dev.dagctl.model.ObjectId;
import dev.dagctl.model.Resource;
import dev.dagctl.sql.Lineage;
import dev.dagctl.sql.Mention;
import dev.dagctl.sql.QualifiedName;
import dev.dagctl.sql.SchemaName;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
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
    private final SortedMap<QualifiedName, Supplier<Place>> consumes = new TreeMap<>();
    private final Set<ObjectId> seen = new HashSet<>();
    private final Deque<Runnable> pending = new ArrayDeque<>();
    private final Catalog catalog;
    private boolean asksAboutParents;
    private boolean wasRead = true;
    private boolean plain = true;
    private boolean readsKnown = true;
    private boolean writesKnown = true;

    /** The catalog has the declared views, streams and routines, which are seen through. */
    Usage(Catalog catalog) {
        this.catalog = catalog;
    }

    void addSql(Text sql, SchemaName schema) {
        Lineage lineage = Lineage.of(sql.value(), schema);
        lineage.accesses()
                .forEach(read -> read(
                        read.table().name(),
                        read.consumes(),
                        () -> sql.at(read.table().start(), read.table().end())));
        lineage.writes().forEach(table -> writes.putIfAbsent(table.name(), () -> sql.at(table.start(), table.end())));
        lineage.calls().forEach(call -> follow(call, () -> sql.at(call.start(), call.end())));
        if (!lineage.understood()) {
            addUnknown();
        }
        // The only ALTER of a dynamic table that counts as a write is its refresh.
        REFRESH.matcher(sql.value())
                .results()
                .forEach(statement -> lineage.writes().stream()
                        .filter(table -> table.start() > statement.start() && table.start() < statement.end())
                        .forEach(table -> refreshes.add(table.name())));
        addCondition(sql);
        lookBehind();
    }

    private void read(QualifiedName table, boolean consuming, Supplier<Place> place) {
        reads.putIfAbsent(table, place);
        boolean firstConsumed = consuming && consumes.putIfAbsent(table, place) == null;
        // Reading a view consumes the streams in it, but reading a stream consumes nothing under it.
        catalog.table(table)
                .ifPresent(source ->
                        enter(source, firstConsumed && !source.id().type().equals(StreamKind.TYPE), place));
    }

    private void follow(Lineage.Call call, Supplier<Place> place) {
        List<Resource> targets =
                call.target().space().equals(Mention.Space.TABLE) ? List.of() : catalog.named(call.target());
        if (targets.isEmpty() && call.certain()) {
            addUnknown();
        }
        targets.forEach(target -> enter(target, false, place));
    }

    /** What is behind an object counts as standing where the object is named. */
    private void enter(Resource object, boolean consuming, Supplier<Place> place) {
        if (!Kinds.ofData(object.id()).isTransparent() || !(seen.add(object.id()) || consuming)) {
            return;
        }
        pending.add(() -> {
            Lineage lineage = catalog.lineage(object);
            lineage.accesses().forEach(read -> read(read.table().name(), consuming || read.consumes(), place));
            lineage.writes().forEach(table -> writes.putIfAbsent(table.name(), place));
            lineage.calls().forEach(call -> follow(call, place));
            asksAboutParents |= ABOUT_PARENTS
                    .matcher(object.text(Kinds.ofData(object.id()).sqlKey()).orElse(""))
                    .find();
            if (!lineage.understood()) {
                addUnknown();
            }
        });
    }

    /** From a queue, since a chain of views may be longer than the stack is deep. */
    private void lookBehind() {
        while (!pending.isEmpty()) {
            pending.remove().run();
        }
    }

    /** A parent's state or return value flows along an edge, though no table does. */
    void addCondition(Text sql) {
        asksAboutParents |= ABOUT_PARENTS.matcher(sql.value()).find();
    }

    void addRefresh(QualifiedName table, Place place) {
        addWrite(table, place);
        refreshes.add(table);
    }

    /** For a name that turned out to be no table. */
    void forget(QualifiedName name) {
        reads.remove(name);
        writes.remove(name);
    }

    /** The SQL had a mistake, which has been reported. */
    void addUnreadable() {
        wasRead = false;
        addUnknown();
    }

    boolean wasRead() {
        return wasRead;
    }

    void addUnknown() {
        plain = false;
        readsKnown = false;
        writesKnown = false;
    }

    void addRead(QualifiedName table, Place place) {
        read(table, false, () -> place);
        lookBehind();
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

    /** Where it reads the table in a statement that writes, which moves a stream's offset. */
    Optional<Place> placeOfConsuming(QualifiedName table) {
        return Optional.ofNullable(consumes.get(table)).map(Supplier::get);
    }

    Set<QualifiedName> consumes() {
        return Collections.unmodifiableSet(consumes.keySet());
    }

    /** Whether its SQL alone tells all that it does. */
    boolean isPlain() {
        return plain;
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
