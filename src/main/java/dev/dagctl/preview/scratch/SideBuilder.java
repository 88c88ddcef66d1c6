package dev.dagctl.preview.scratch;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.common.InvalidTextException;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.system.OnceMap;
import dev.dagctl.common.system.ParallelRequests;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.RoutineKind;
import dev.dagctl.kinds.SqlBodies;
import dev.dagctl.kinds.property.ParenthesizedListFormat;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.model.object.TypedColumn;
import dev.dagctl.preview.graph.BuildStep;
import dev.dagctl.preview.graph.Dependency;
import dev.dagctl.preview.graph.ObjectSql;
import dev.dagctl.preview.graph.PipelineVersion;
import dev.dagctl.preview.graph.TransitiveLineage;
import dev.dagctl.preview.graph.VersionGraph;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.lineage.RedirectableSql;
import dev.dagctl.sql.name.QualifiedName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Runs one side's SQL in its scratch schemas, with every name redirected to a copy. */
public final class SideBuilder {
    private final ScratchSpace space;
    private final ScratchSpace.Area area;
    private final FrozenInputs inputs;
    private final VersionGraph side;
    private final SideCopies copies;
    private final Set<QualifiedName> temporaryTables;
    private final Set<QualifiedName> built = ConcurrentHashMap.newKeySet();
    private final OnceMap<ObjectId, Boolean> created = new OnceMap<>();

    public SideBuilder(
            ScratchSpace space,
            ScratchSpace.Area area,
            FrozenInputs inputs,
            BuildScope scope,
            VersionGraph side,
            Consumer<String> notes) {
        this.space = space;
        this.area = area;
        this.inputs = inputs;
        this.side = side;
        this.copies = new SideCopies(space, area, inputs, scope, side, notes);
        this.temporaryTables = SortedCollections.set(side.steps().stream()
                .filter(step -> step.skipReason().isEmpty())
                .flatMap(step -> step.lineage().temporaryTables().stream()));
    }

    public VersionGraph graph() {
        return side;
    }

    /** Copies the streams' rows now. A table can be cloned as it was at the preview's moment, but a stream moves on. */
    public void freezeStreams() {
        ParallelRequests.forEach(copies.streams().toList(), stream -> {
            try {
                inputs.pendingRows(stream.stream(), stream.source());
            } catch (CopyFailedException remembered) {
                // It is thrown again for each step that reads the stream.
            }
        });
    }

    /**
     * Runs a step.
     *
     * @throws CopyFailedException if something that it uses cannot be made
     * @throws SqlErrorException if its own SQL fails
     */
    public void build(BuildStep step) {
        prepare(step.lineage());
        ObjectSpec object = step.source().object();
        if (step.isView()) {
            create(step.source());
        } else if (step.isTask()) {
            run(step);
        } else {
            Sql query = redirect(step.source().sql());
            space.execute(Sql.of(
                    "CREATE TRANSIENT TABLE %s%s AS\n%s",
                    Sql.name(space.place(area, object.name())), typedColumns(object, query), query));
            built.add(object.name());
        }
    }

    private Sql typedColumns(ObjectSpec table, Sql query) {
        if (table.text("columns").isEmpty()) {
            return Sql.EMPTY;
        }
        List<TypedColumn> ofQuery = space.transport().columnsOf(query);
        try {
            return Sql.of(
                    " %s",
                    TypedColumn.definitions(
                            Kinds.ofQueryBacked(table.id()).orElseThrow().columns(table, ofQuery)));
        } catch (InvalidTextException invalid) {
            throw new CopyFailedException(
                    ObjectReference.table(table.name()), CopyFailedException.Blame.DEFINITION, invalid.reason());
        }
    }

    private void run(BuildStep step) {
        Sql body = Sql.of(
                "EXECUTE IMMEDIATE %s",
                Sql.literal(redirect(step.source().sql()).toString()));
        try {
            space.execute(body);
        } catch (SqlErrorException error) {
            endSession(step);
            throw error;
        }
        endSession(step);
        step.lineage().writes().forEach(copies::freezeLoadTimes);
    }

    /** A task has a session of its own, whose end rolls back an open transaction and drops the temporary tables. */
    private void endSession(BuildStep step) {
        if (step.lineage().usesSession() && space.transport().keepsSession()) {
            space.execute(Sql.of("ROLLBACK"));
            step.lineage()
                    .temporaryTables()
                    .forEach(table ->
                            space.execute(Sql.of("DROP TABLE IF EXISTS %s", Sql.name(space.place(area, table)))));
        }
    }

    /** Makes all that the SQL uses: first the copies of rows, in parallel, and then the views and routines over them. */
    public void prepare(TransitiveLineage lineage) {
        ParallelRequests.forEach(lineage.objects().entrySet(), entry -> locate(entry.getKey(), entry.getValue()));
        for (Dependency dependency : lineage.objects().values()) {
            if (dependency instanceof Dependency.ViewOrRoutine code) {
                code.definitions().forEach(this::create);
            }
        }
    }

    /** Returns SQL that has been {@linkplain #prepare prepared} as it is to be sent. */
    public Sql redirect(RedirectableSql sql) {
        Map<ObjectReference, QualifiedName> names = new HashMap<>();
        side.resolver().of(sql).forEach((name, dependency) -> names.put(name, locate(name, dependency)));
        return Sql.fromUser(sql.redirect(names, inputs.moment()));
    }

    private QualifiedName locate(ObjectReference reference, Dependency dependency) {
        QualifiedName name = reference.name();
        if (dependency instanceof Dependency.ViewOrRoutine code) {
            return space.place(area, code.name());
        }
        if (dependency instanceof Dependency.Sequence) {
            return copies.sequence(name);
        }
        if (dependency instanceof Dependency.StreamChanges changes) {
            return copies.stream(changes, () -> prepared(changes.source()));
        }
        return built.contains(name) || temporaryTables.contains(name) ? space.place(area, name) : copies.table(name);
    }

    private QualifiedName prepared(QualifiedName table) {
        RedirectableSql query = RedirectableSql.ofExpression(
                new UserSql(Sql.of("SELECT * FROM %s", Sql.name(table)).toString()), table.schema());
        TransitiveLineage lineage = TransitiveLineage.of(query, table.schema(), side.resolver());
        lineage.skipReason().ifPresent(skipReason -> {
            throw new CopyFailedException(ObjectReference.table(table), CopyFailedException.Blame.PREVIEW, skipReason);
        });
        prepare(lineage);
        return locate(ObjectReference.table(table), side.resolver().table(table));
    }

    private void create(ObjectSql definition) {
        ObjectSpec object = definition.object();
        created.get(object.id(), () -> {
            QualifiedName copy = space.place(area, object.name());
            Sql text = redirect(definition.sql());
            try {
                space.execute(
                        object.id().arguments().isPresent()
                                ? createRoutine(object, copy, text)
                                : createView(object, copy, text));
            } catch (SqlErrorException error) {
                throw new CopyFailedException(
                        PipelineVersion.referenceTo(object.id()), CopyFailedException.Blame.DEFINITION, error.reason());
            }
            return true;
        });
    }

    private static Sql createView(ObjectSpec view, QualifiedName copy, Sql query) {
        List<Sql> columns = view.text("columns").map(ParenthesizedListFormat::leadingNames).orElse(List.of()).stream()
                .map(Sql::name)
                .toList();
        return Sql.of(
                "CREATE VIEW %s%s AS\n%s",
                Sql.name(copy), columns.isEmpty() ? Sql.EMPTY : Sql.of(" (%s)", Sql.join(", ", columns)), query);
    }

    /** Keeps only what affects the result. A memoized result could hide a write that the preview makes. */
    private static Sql createRoutine(ObjectSpec routine, QualifiedName copy, Sql body) {
        Set<String> kept = Set.of(RoutineKind.ARGS, "returns", "null_input", "execute_as");
        ObjectId id = new ObjectId(routine.id().type(), copy, routine.id().arguments());
        ObjectSpec spec = ObjectSpec.of(
                id, null, routine.withoutProperties(key -> !kept.contains(key)).properties(), TaskEdges.NONE);
        return Kinds.of(id)
                .create(spec.withProperties(Map.of(SqlBodies.sqlKey(routine), PropertyValue.exactly(body.toString()))));
    }

    /** Returns this side's version of a table or view after its steps have run, or empty if it has none. */
    public Optional<QualifiedName> result(ObjectReference key) {
        QualifiedName name = side.version().ownName(key).name();
        if (side.step(key).isPresent()) {
            return Optional.of(space.place(area, name));
        }
        return Optional.of(name)
                .filter(copies::hasOwnTable)
                .map(copies::table)
                // A node may create the table, or drop it.
                .filter(copy -> SqlErrorException.unlessMissing(
                                () -> space.transport().columnsOf(copy))
                        .isPresent());
    }
}
