package dev.dagctl.preview.graph;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.inspect.ObjectInspector;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.system.OnceMap;
import dev.dagctl.kinds.DataKind;
import dev.dagctl.kinds.Kind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.MaterializedViewKind;
import dev.dagctl.kinds.TableKind;
import dev.dagctl.model.object.FormerNames;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.result.Row;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The objects that the account has, whoever manages them. Each schema is listed when it is first needed. */
public final class AccountObjects {
    private static final List<DataKind> TABLE_KINDS = Kinds.DATA.stream()
            .filter(kind -> kind.namespace().equals(ObjectReference.Namespace.TABLE))
            .toList();

    private final Transport transport;
    private final ObjectInspector inspector;
    private final FormerNames formerNames;
    private final OnceMap<List<Object>, List<Row>> listings = new OnceMap<>();
    private final OnceMap<QualifiedName, Optional<ObservedObject>> tables = new OnceMap<>();
    private final OnceMap<SchemaName, List<ObservedObject>> tablesWithColumns = new OnceMap<>();
    private final OnceMap<QualifiedName, Boolean> selectable = new OnceMap<>();
    private final OnceMap<ObjectReference, List<ObservedObject>> routines = new OnceMap<>();

    public AccountObjects(Transport transport, FormerNames formerNames) {
        this.transport = transport;
        this.inspector = new ObjectInspector(transport);
        this.formerNames = formerNames;
    }

    /** Finds a table, view or stream, also if the account has it under the other name of a declared rename. */
    public Optional<ObservedObject> table(QualifiedName name) {
        return tables.get(
                name,
                () -> withOtherNames(name, ObjectReference.Namespace.TABLE)
                        .flatMap(candidate -> listed(candidate).stream())
                        .findFirst());
    }

    private Optional<ObservedObject> listed(QualifiedName name) {
        for (DataKind kind : TABLE_KINDS) {
            Optional<Row> row =
                    rowsNamed(kind, name).filter(kind.listing()::includes).findFirst();
            if (row.isPresent()) {
                return row.map(kind::read);
            }
        }
        return Optional.empty();
    }

    /** The name under which the account has this table. */
    public QualifiedName nameOf(QualifiedName name) {
        return table(name).map(found -> found.id().name()).orElse(name);
    }

    /** Whether the role can see it. An external table, for one, is of no kind that dagctl lists. */
    public boolean exists(QualifiedName name) {
        return table(name).isPresent()
                || selectable.get(
                        name,
                        () -> SqlErrorException.unlessMissing(() -> transport.columnsOf(name))
                                .isPresent());
    }

    /** Whether it is certainly a table of some kind, and so neither a stream nor a view that might read one. */
    public boolean storesRows(QualifiedName name) {
        return table(name)
                .map(found -> Kinds.ofStoresRows(found.id()).isPresent()
                        || Kinds.of(found.id()) instanceof MaterializedViewKind)
                .orElseGet(() -> rowsNamed(Kinds.of(new ObjectId(TableKind.TYPE, name)), name)
                        .findAny()
                        .isPresent());
    }

    /** Returns a plain table with its columns and keys. */
    public Optional<ObjectSpec> plainTable(QualifiedName name) {
        return table(name).map(ObservedObject::id).filter(TableKind::isTable).flatMap(id -> {
            SchemaName schema = id.name().schema();
            return tablesWithColumns.get(schema, () -> inspector.list(Kinds.of(id), schema)).stream()
                    .map(ObservedObject::spec)
                    .filter(table -> table.id().equals(id))
                    .findFirst();
        });
    }

    /** Returns the sequence's row of SHOW, which has its next value. */
    public Optional<Row> sequence(QualifiedName name) {
        return withOtherNames(name, ObjectReference.Namespace.SEQUENCE)
                .flatMap(candidate -> rowsNamed(kindOf(ObjectReference.Namespace.SEQUENCE), candidate))
                .findFirst();
    }

    /** Returns every overload, with its body. An external function is among them, as unreadable. */
    List<ObservedObject> routines(ObjectReference routine) {
        DataKind kind = kindOf(routine.namespace());
        return routines.get(
                routine,
                () -> rowsNamed(kind, routine.name())
                        .filter(row -> !row.text("catalog_name").isEmpty())
                        .map(row -> kind.listing().includes(row)
                                ? inspector.withComparisonDetails(kind.read(row))
                                : kind.read(row).unreadable())
                        .toList());
    }

    private static DataKind kindOf(ObjectReference.Namespace namespace) {
        return Kinds.DATA.stream()
                .filter(kind -> kind.namespace().equals(namespace))
                .findFirst()
                .orElseThrow();
    }

    private Stream<QualifiedName> withOtherNames(QualifiedName name, ObjectReference.Namespace namespace) {
        Stream<QualifiedName> others = formerNames.objects().entrySet().stream()
                .filter(rename ->
                        PipelineVersion.referenceTo(rename.getKey()).namespace().equals(namespace))
                .map(rename -> Stream.concat(Stream.of(rename.getKey()), rename.getValue().stream())
                        .map(ObjectId::name)
                        .toList())
                .filter(names -> names.contains(name))
                .flatMap(List::stream);
        return Stream.concat(Stream.of(name), others).distinct();
    }

    private Stream<Row> rowsNamed(Kind kind, QualifiedName name) {
        Sql plural = kind.listing().plural();
        SchemaName schema = name.schema();
        return listings
                .get(
                        List.of(plural, schema),
                        () -> SqlErrorException.unlessMissing(() -> kind.listing()
                                                .paged()
                                        ? List.copyOf(inspector.show(plural, schema))
                                        : transport
                                                .execute(Sql.of("SHOW %s IN SCHEMA %s", plural, Sql.name(schema)))
                                                .rows())
                                .orElse(List.of()))
                .stream()
                .filter(row -> row.text("name").equals(name.name().name()));
    }
}
