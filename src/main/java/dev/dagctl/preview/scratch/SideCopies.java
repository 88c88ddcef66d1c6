package dev.dagctl.preview.scratch;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.common.system.OnceMap;
import dev.dagctl.compare.ErrorRedaction;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.SequenceKind;
import dev.dagctl.kinds.TableColumns;
import dev.dagctl.kinds.TableKind;
import dev.dagctl.kinds.property.Property;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.model.result.Row;
import dev.dagctl.preview.graph.BuildStep;
import dev.dagctl.preview.graph.Dependency;
import dev.dagctl.preview.graph.VersionGraph;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.lineage.Lineage;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.lineage.TableReference;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The copies of tables, streams and sequences that one side uses. Each is made when it is first needed. */
final class SideCopies {
    private final ScratchSpace space;
    private final ScratchSpace.Area area;
    private final FrozenInputs inputs;
    private final BuildScope scope;
    private final VersionGraph side;
    private final Consumer<String> notes;
    private final OnceMap<ObjectReference, QualifiedName> copies = new OnceMap<>();
    private final Map<QualifiedName, ObjectSpec> plainTables = new ConcurrentHashMap<>();

    SideCopies(
            ScratchSpace space,
            ScratchSpace.Area area,
            FrozenInputs inputs,
            BuildScope scope,
            VersionGraph side,
            Consumer<String> notes) {
        this.space = space;
        this.area = area;
        this.inputs = inputs;
        this.scope = scope;
        this.side = side;
        this.notes = notes;
    }

    private ObjectReference key(QualifiedName table) {
        return side.version().key(ObjectReference.table(table));
    }

    /** Whether this side has a plain table of its own under this name, or a node of its own that creates one. */
    boolean hasOwnTable(QualifiedName name) {
        return scope.ownTables().contains(key(name))
                && side.step(key(name)).isEmpty()
                && (side.version().table(name).isPresent()
                        || !side.writers(key(name)).isEmpty()
                        || scope.account().plainTable(name).isPresent());
    }

    QualifiedName table(QualifiedName name) {
        return copy(ObjectReference.table(name), () -> {
            boolean isOnlyDeclared = side.version()
                            .table(name)
                            .filter(table -> TableKind.isTable(table.id()))
                            .isPresent()
                    && !scope.account().exists(name);
            return hasOwnTable(name) || isOnlyDeclared || passesOnDefaults(name)
                    ? ownTable(name)
                    : underName(inputs.table(name), name);
        });
    }

    /**
     * Whether a step makes another table from this one's definition. The defaults of a shared input still draw on
     * production's sequences, and so would those of the new table.
     */
    private boolean passesOnDefaults(QualifiedName name) {
        return side.steps().stream()
                        .flatMap(step -> step.lineage().texts().stream())
                        .anyMatch(text -> text.copiesDefinitionOf(name))
                && scope.account().plainTable(name).isPresent();
    }

    /** A column may be qualified by its table's name, so a renamed input is cloned again under this side's name for it. */
    private QualifiedName underName(QualifiedName input, QualifiedName name) {
        if (input.name().equals(name.name())) {
            return input;
        }
        QualifiedName copy = space.place(area, name);
        space.execute(FrozenInputs.cloneOf(input, copy));
        return copy;
    }

    private QualifiedName ownTable(QualifiedName name) {
        QualifiedName copy = space.place(area, name);
        Optional<ObjectSpec> deployed = scope.account().plainTable(name);
        Optional<ObjectSpec> declared = side.version().table(name);
        if (deployed.isEmpty() && declared.isEmpty()) {
            return copy;
        }
        ObjectSpec target = TableCopies.target(deployed, declared, columnRenames(name));
        List<Sql> statements = TableCopies.statements(deployed, target, copy, this::sequence);
        if (deployed.isPresent()) {
            space.execute(FrozenInputs.cloneOf(inputs.table(name), copy));
        }
        try {
            statements.forEach(space::execute);
        } catch (SqlErrorException error) {
            throw new CopyFailedException(
                    ObjectReference.table(name),
                    declared.isPresent() ? CopyFailedException.Blame.DEFINITION : CopyFailedException.Blame.PREVIEW,
                    ErrorRedaction.withoutValues(error).reason());
        }
        plainTables.put(name, target);
        // A stream must be there before the first write to its table.
        streamsOn(name)
                .filter(stream -> followsWrites(stream) && hasNoPendingRows(stream))
                .forEach(stream -> space.execute(Sql.of(
                        "CREATE STREAM %s ON TABLE %s%s%s",
                        Sql.name(space.place(area, stream.stream().name())),
                        Sql.name(copy),
                        FrozenInputs.mode(stream.stream()),
                        startsWithRows(stream) ? Sql.of(" SHOW_INITIAL_ROWS = TRUE") : Sql.EMPTY)));
        return copy;
    }

    /** The base needs the renames in reverse if the files have been deployed already. */
    private SortedMap<Identifier, Identifier> columnRenames(QualifiedName name) {
        SortedMap<Identifier, Identifier> renames = new TreeMap<>();
        scope.renames()
                .columnsOf(new ObjectId(TableKind.TYPE, key(name).name()))
                .forEach((now, old) -> {
                    List<Identifier> declared =
                            side.version().table(name).map(TableColumns::names).orElse(List.of());
                    if (declared.contains(now)) {
                        renames.put(now, old);
                    } else if (declared.contains(old)) {
                        renames.put(old, now);
                    }
                });
        return renames;
    }

    /** Returns the streams that the steps to be built read. */
    Stream<Dependency.StreamChanges> streams() {
        return side.steps().stream()
                .filter(step ->
                        scope.steps().contains(step.key()) && step.skipReason().isEmpty())
                .flatMap(step -> step.lineage().objects().values().stream())
                .filter(Dependency.StreamChanges.class::isInstance)
                .map(Dependency.StreamChanges.class::cast)
                .distinct();
    }

    private Stream<Dependency.StreamChanges> streamsOn(QualifiedName table) {
        return streams().filter(stream -> stream.source().equals(table));
    }

    /** Whether the preview writes to the stream's table before it reads the stream. */
    private boolean followsWrites(Dependency.StreamChanges stream) {
        return hasOwnTable(stream.source())
                && side.writers(key(stream.source())).stream()
                        .anyMatch(writer -> side.readers(key(stream.stream().name())).stream()
                                .anyMatch(reader -> side.runsBefore(writer.key(), reader.key())
                                        || (reader.key().equals(writer.key()) && !readsFirst(reader, stream))));
    }

    private static boolean readsFirst(BuildStep step, Dependency.StreamChanges stream) {
        Lineage lineage = step.source().sql().lineage();
        List<TableReference> reads = lineage.reads().stream()
                .filter(read -> read.name().equals(stream.stream().name()))
                .toList();
        return step.lineage().texts().size() == 1
                && lineage.writes().stream()
                        .filter(write -> write.name().equals(stream.source()))
                        .allMatch(write -> reads.stream().allMatch(read -> read.start() < write.start()));
    }

    private boolean hasNoPendingRows(Dependency.StreamChanges stream) {
        return inputs.pendingRows(stream.stream(), stream.source())
                .map(FrozenInputs.PendingRows::isEmpty)
                .orElse(true);
    }

    private boolean startsWithRows(Dependency.StreamChanges stream) {
        return stream.stream().text("show_initial_rows").isPresent()
                && inputs.pendingRows(stream.stream(), stream.source()).isEmpty();
    }

    /**
     * Returns what stands for a stream.
     *
     * @param source gives this side's copy of the stream's source
     */
    QualifiedName stream(Dependency.StreamChanges stream, Supplier<QualifiedName> source) {
        QualifiedName name = stream.stream().name();
        ObjectReference reference = ObjectReference.table(name);
        return copy(reference, () -> {
            if (followsWrites(stream)) {
                if (!hasNoPendingRows(stream) || plainTable(stream.source()).isEmpty()) {
                    throw new CopyFailedException(
                            reference,
                            CopyFailedException.Blame.PREVIEW,
                            "the changes that the stream %s already has cannot be merged with those of the preview"
                                    .formatted(name));
                }
                return space.place(area, name);
            }
            Optional<FrozenInputs.PendingRows> pending = inputs.pendingRows(stream.stream(), stream.source());
            if (hasNoPendingRows(stream) && !startsWithRows(stream)) {
                notes.accept("the stream %s has no unconsumed rows, so its readers had nothing new to process"
                        .formatted(name));
            }
            if (pending.isEmpty()) {
                return create(
                        name,
                        Sql.of(
                                "SELECT *, 'INSERT'::VARCHAR(6) AS METADATA$ACTION, FALSE AS METADATA$ISUPDATE,"
                                        + " TO_VARCHAR(HASH(*)) AS METADATA$ROW_ID FROM %s%s",
                                Sql.name(source.get()), startsWithRows(stream) ? Sql.EMPTY : Sql.of(" WHERE FALSE")));
            }
            Optional<ObjectSpec> deployed = scope.account().plainTable(stream.source());
            Optional<ObjectSpec> target = plainTable(stream.source());
            return deployed.isPresent() && target.isPresent()
                    ? create(
                            name,
                            TableCopies.pendingRowsAs(
                                    deployed.get(), target.get(), pending.get().table()))
                    : underName(pending.get().table(), name);
        });
    }

    /** Makes this side's own copy of a table, if it has one, and returns its definition. */
    private Optional<ObjectSpec> plainTable(QualifiedName name) {
        return hasOwnTable(name) ? Optional.of(table(name)).map(copy -> plainTables.get(name)) : Optional.empty();
    }

    private QualifiedName create(QualifiedName name, Sql query) {
        QualifiedName copy = space.place(area, name);
        space.execute(Sql.of("CREATE TRANSIENT TABLE %s AS %s", Sql.name(copy), query));
        return copy;
    }

    /** Both sides go on from the value that production would give next. */
    QualifiedName sequence(QualifiedName name) {
        ObjectReference reference = new ObjectReference(ObjectReference.Namespace.SEQUENCE, name);
        return copy(reference, () -> {
            Optional<Row> deployed = scope.account().sequence(name);
            Map<String, PropertyValue> settings = new TreeMap<>();
            side.version().declared(reference).stream()
                    .findFirst()
                    .or(() -> deployed.map(row -> Kinds.of(new ObjectId(SequenceKind.TYPE, name))
                            .read(row)
                            .spec()))
                    .ifPresent(sequence -> settings.putAll(
                            sequence.withoutProperties(Property.COMMENT::equals).properties()));
            if (deployed.isEmpty()) {
                // To see a sequence a role needs USAGE, which also lets it advance the sequence.
                notes.accept("the sequence %s is new or hidden from this role, so its copies start from the beginning"
                        .formatted(name));
            }
            deployed.ifPresent(row ->
                    settings.put(SequenceKind.START, PropertyValue.exactly(Long.toString(row.number("next_value")))));
            // Without an order, the two sides could hand out different values.
            settings.put(SequenceKind.ORDER, PropertyValue.exactly("true"));
            ObjectId copy = new ObjectId(SequenceKind.TYPE, space.place(area, name));
            space.execute(Kinds.of(copy).create(ObjectSpec.of(copy, null, settings, TaskEdges.NONE)));
            return copy.name();
        });
    }

    /** Gives the rows that were just written to a table the preview's moment as their load time. */
    void freezeLoadTimes(QualifiedName table) {
        ObjectSpec target = plainTables.get(table);
        if (target == null) {
            return;
        }
        for (Sql update : TableCopies.freezeLoadTimes(target, space.place(area, table), inputs.moment())) {
            try {
                space.execute(update);
            } catch (SqlErrorException error) {
                notes.accept(
                        "a column of %s gets the time of the load by default; if it shows as changed, list it under ignore"
                                .formatted(table));
            }
        }
    }

    private QualifiedName copy(ObjectReference object, Supplier<QualifiedName> make) {
        return copies.get(object, () -> {
            try {
                return make.get();
            } catch (SqlErrorException error) {
                throw new CopyFailedException(
                        object,
                        CopyFailedException.Blame.PREVIEW,
                        "%s cannot be copied: %s"
                                .formatted(
                                        object.name(),
                                        ErrorRedaction.withoutValues(error).reason()));
            }
        });
    }
}
