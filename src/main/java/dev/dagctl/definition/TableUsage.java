package dev.dagctl.definition;

import dev.dagctl.definition.source.LocatedText;
import dev.dagctl.definition.source.SourceRange;
import dev.dagctl.kinds.DynamicTableKind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.ObjectIndex;
import dev.dagctl.kinds.RefreshCascade;
import dev.dagctl.kinds.StreamKind;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.sql.lineage.Lineage;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.lineage.TableReference;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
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
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The tables that a node reads and writes, from its SQL and its {@code reads} and {@code writes} keys, each with the
 * location where it is first named.
 */
final class TableUsage {
    private static final Pattern ABOUT_PARENTS =
            Pattern.compile("(?i)SYSTEM\\$(?:GET_PREDECESSOR|PREDECESSORS_STATE|TASK_COMPLETION_STATE)");
    private static final Pattern REFRESH = Pattern.compile("(?i)\\bALTER\\s++DYNAMIC\\s++TABLE\\b[^;]*+");
    private static final Pattern APPEND = Pattern.compile("(?i)\\b(?:INSERT|COPY)\\s++INTO\\s++");

    // Locations are lazy, because finding one inside a YAML scalar is slow and few are ever needed.
    private final SortedMap<QualifiedName, Supplier<SourceRange>> reads = new TreeMap<>();
    private final SortedMap<QualifiedName, Supplier<SourceRange>> writes = new TreeMap<>();
    private final Set<QualifiedName> refreshes = new TreeSet<>();
    private final SortedMap<QualifiedName, Supplier<SourceRange>> refreshedBySql = new TreeMap<>();
    private final SortedMap<QualifiedName, Supplier<SourceRange>> consumes = new TreeMap<>();
    private final Set<QualifiedName> bareReads = new TreeSet<>();
    /** The tables that it may do more to than add rows. */
    private final Set<QualifiedName> modified = new TreeSet<>();

    private final Set<ObjectId> seen = new HashSet<>();
    private final Deque<Runnable> pending = new ArrayDeque<>();
    private final ObjectIndex index;
    private boolean usesParentState;
    private boolean wasRead = true;
    private boolean knownFromSql = true;
    private boolean readsKnown = true;
    private boolean writesKnown = true;
    private boolean readsDeclared;
    private boolean refreshesUnknownSources;

    /**
     * @param index the declared views, streams and routines, whose own lineage is followed
     */
    TableUsage(ObjectIndex index) {
        this.index = index;
    }

    void addSql(LocatedText sql, SchemaName schema) {
        Lineage lineage = Lineage.of(sql.value(), schema);
        lineage.accesses()
                .forEach(read -> read(
                        read.table().name(),
                        read.consumes(),
                        () -> sql.at(read.table().start(), read.table().end())));
        lineage.writes().forEach(table -> writes.putIfAbsent(table.name(), () -> sql.at(table.start(), table.end())));
        lineage.accesses().stream()
                .map(Lineage.Access::table)
                .filter(table -> BareNameCheck.isBare(sql.value().substring(table.start(), table.end())))
                .forEach(table -> bareReads.add(table.name()));
        addModified(sql.value(), lineage);
        lineage.calls().forEach(call -> followCall(call, () -> sql.at(call.start(), call.end())));
        if (!lineage.complete()) {
            addUnknown();
        }
        refreshesIn(sql.value(), lineage)
                .forEach(table -> addSqlRefresh(table.name(), () -> sql.at(table.start(), table.end())));
        addCondition(sql);
        followPending();
    }

    private void addModified(String sql, Lineage lineage) {
        Set<Integer> appendTargets =
                APPEND.matcher(sql).results().map(MatchResult::end).collect(Collectors.toSet());
        lineage.writes().stream()
                .filter(table -> !appendTargets.contains(table.start()))
                .forEach(table -> modified.add(table.name()));
    }

    /** Returns the tables that the SQL refreshes. A refresh is the only ALTER DYNAMIC TABLE that counts as a write. */
    private static Stream<TableReference> refreshesIn(String sql, Lineage lineage) {
        return REFRESH.matcher(sql)
                .results()
                .flatMap(statement -> lineage.writes().stream()
                        .filter(table -> table.start() > statement.start() && table.start() < statement.end()));
    }

    private void addSqlRefresh(QualifiedName table, Supplier<SourceRange> location) {
        refreshes.add(table);
        refreshedBySql.putIfAbsent(table, location);
    }

    /**
     * Adds the sources of each table that the SQL refreshes, because a refresh reads what the table's query reads.
     *
     * @param tables all declared objects, including the tables of every graph's nodes
     */
    void readSourcesOfRefreshes(ObjectIndex tables) {
        boolean wasPlain = knownFromSql;
        boolean knewReads = readsKnown;
        boolean knewWrites = writesKnown;
        readsKnown = true;
        List.copyOf(refreshedBySql.keySet()).forEach(name -> readSources(name, tables));
        followPending();
        refreshesUnknownSources = !readsKnown && !readsDeclared;
        // Even if a table's query is not understood, it writes nothing and consumes no stream.
        knownFromSql = wasPlain;
        readsKnown = knewReads;
        writesKnown = knewWrites;
    }

    private void readSources(QualifiedName refreshed, ObjectIndex tables) {
        Supplier<SourceRange> location = Objects.requireNonNull(refreshedBySql.get(refreshed));
        Set<QualifiedName> reached = new HashSet<>(Set.of(refreshed));
        Deque<ObjectSpec> next = new ArrayDeque<>();
        tables.table(refreshed)
                .filter(table -> table.id().type().equals(DynamicTableKind.TYPE))
                .ifPresentOrElse(next::add, this::addUnknown);
        while (!next.isEmpty()) {
            ObjectSpec table = next.remove();
            Lineage lineage = tables.lineage(table);
            lineage.readNames().forEach(source -> read(source, false, location));
            lineage.calls().forEach(call -> followCall(call, location));
            readsKnown &= lineage.complete();
            RefreshCascade.sourcesOf(table, tables)
                    .filter(source -> reached.add(source.name()))
                    .forEach(next::add);
        }
    }

    private void read(QualifiedName table, boolean consuming, Supplier<SourceRange> location) {
        reads.putIfAbsent(table, location);
        boolean firstConsumed = consuming && consumes.putIfAbsent(table, location) == null;
        // Reading a view consumes the streams in it, but reading a stream consumes nothing upstream of it.
        index.table(table)
                .ifPresent(source -> queueLineageOf(
                        source, firstConsumed && !source.id().type().equals(StreamKind.TYPE), location));
    }

    private void followCall(Lineage.Call call, Supplier<SourceRange> location) {
        List<ObjectSpec> targets = call.target().namespace().equals(ObjectReference.Namespace.TABLE)
                ? List.of()
                : index.named(call.target());
        if (targets.isEmpty() && call.certain()) {
            addUnknown();
        }
        targets.forEach(target -> queueLineageOf(target, false, location));
    }

    /** Queues the lineage of a view, stream or routine. Its tables are located where the object is named. */
    private void queueLineageOf(ObjectSpec object, boolean consuming, Supplier<SourceRange> location) {
        if (!Kinds.dependencies(object.id()).isEvaluatedOnUse() || !(seen.add(object.id()) || consuming)) {
            return;
        }
        pending.add(() -> {
            Lineage lineage = index.lineage(object);
            lineage.accesses().forEach(read -> read(read.table().name(), consuming || read.consumes(), location));
            lineage.writes().forEach(table -> writes.putIfAbsent(table.name(), location));
            lineage.calls().forEach(call -> followCall(call, location));
            String sql = object.text(Kinds.dependencies(object.id()).sqlKey()).orElse("");
            addModified(sql, lineage);
            refreshesIn(sql, lineage).forEach(table -> addSqlRefresh(table.name(), location));
            usesParentState |= ABOUT_PARENTS.matcher(sql).find();
            if (!lineage.complete()) {
                addUnknown();
            }
        });
    }

    /** Uses a queue, because a long chain of views would overflow the stack. */
    private void followPending() {
        while (!pending.isEmpty()) {
            pending.remove().run();
        }
    }

    /** Notes whether the SQL uses a parent's state or return value, which justifies an edge that no table does. */
    void addCondition(LocatedText sql) {
        usesParentState |= ABOUT_PARENTS.matcher(sql.value()).find();
    }

    void addRefresh(QualifiedName table, SourceRange location) {
        addWrite(table, location);
        refreshes.add(table);
    }

    /** Removes a name that turned out not to be a table. */
    void remove(QualifiedName name) {
        reads.remove(name);
        writes.remove(name);
    }

    /** Records that the SQL had a mistake, which has already been reported. */
    void addUnreadable() {
        wasRead = false;
        addUnknown();
    }

    boolean wasRead() {
        return wasRead;
    }

    void addUnknown() {
        knownFromSql = false;
        readsKnown = false;
        writesKnown = false;
    }

    void addRead(QualifiedName table, SourceRange location) {
        read(table, false, () -> location);
        followPending();
    }

    void addWrite(QualifiedName table, SourceRange location) {
        writes.putIfAbsent(table, () -> location);
        modified.add(table);
    }

    /** Records that the user has listed everything that the node reads. */
    void markReadsKnown() {
        readsDeclared = true;
        readsKnown = true;
    }

    void markWritesKnown() {
        writesKnown = true;
    }

    Set<QualifiedName> reads() {
        return Collections.unmodifiableSet(reads.keySet());
    }

    Set<QualifiedName> writes() {
        return Collections.unmodifiableSet(writes.keySet());
    }

    /** Returns the tables that its own SQL reads by an unqualified name. */
    Set<QualifiedName> bareReads() {
        return Collections.unmodifiableSet(bareReads);
    }

    /** Whether it adds rows to a table that it writes, and neither reads nor changes those that are there. */
    boolean onlyAppendsTo(QualifiedName table) {
        return !modified.contains(table) && !reads.containsKey(table);
    }

    /** Returns the writes that are refreshes of dynamic tables. */
    Set<QualifiedName> refreshes() {
        return Collections.unmodifiableSet(refreshes);
    }

    /** Returns where the table is read in a statement that writes, which advances a stream's offset. */
    Optional<SourceRange> locationOfConsumingRead(QualifiedName table) {
        return Optional.ofNullable(consumes.get(table)).map(Supplier::get);
    }

    Set<QualifiedName> consumes() {
        return Collections.unmodifiableSet(consumes.keySet());
    }

    /** Whether all of its reads and writes are known from its SQL alone. */
    boolean isKnownFromSql() {
        return knownFromSql;
    }

    boolean usesParentState() {
        return usesParentState;
    }

    boolean isEmpty() {
        return reads.isEmpty() && writes.isEmpty();
    }

    SourceRange locationOfRead(QualifiedName table) {
        return Objects.requireNonNull(reads.get(table)).get();
    }

    SourceRange locationOfWrite(QualifiedName table) {
        return Objects.requireNonNull(writes.get(table)).get();
    }

    boolean readsKnown() {
        return readsKnown;
    }

    /** Whether it refreshes a table that is not declared, or whose query's sources are not all known. */
    boolean refreshesUnknownSources() {
        return refreshesUnknownSources;
    }

    boolean writesKnown() {
        return writesKnown;
    }
}
