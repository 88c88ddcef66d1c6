package dev.dagctl.emulator.statements.table;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectDetail;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.catalog.TableKey;
import dev.dagctl.emulator.engine.FragmentParser;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.engine.model.TableColumn;
import dev.dagctl.emulator.engine.syntax.QueryParser;
import dev.dagctl.emulator.engine.syntax.TimeTravelClause;
import dev.dagctl.emulator.parsing.DataTypeParser;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.OutputColumn;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.statements.core.QueryContext.Purpose;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.core.StoredProperties;
import dev.dagctl.emulator.statements.core.TimeTravelRules;
import dev.dagctl.emulator.statements.ddl.ColumnComments;
import dev.dagctl.emulator.statements.ddl.DeclaredColumn;
import dev.dagctl.emulator.statements.ddl.ObjectCreation;
import dev.dagctl.emulator.statements.external.ExternalObjects;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Creates tables: from a list of columns, from a query, or as a copy of another table. */
public final class TableStatements {

    private static final String EVENT_COLUMNS = """
            (timestamp TIMESTAMP_NTZ, start_timestamp TIMESTAMP_NTZ, observed_timestamp TIMESTAMP_NTZ, trace OBJECT,
            resource OBJECT, resource_attributes OBJECT, scope OBJECT, scope_attributes OBJECT, record_type STRING,
            record OBJECT, record_attributes OBJECT, value VARIANT, exemplars ARRAY)""";

    /** The properties that a clone inherits from a table or a dynamic table, unless the statement sets them. */
    private static final Set<String> CLONED_PROPERTIES = Set.of(
            "COMMENT",
            StoredProperties.CLUSTER_BY,
            "CHANGE_TRACKING",
            "ENABLE_SCHEMA_EVOLUTION",
            "DATA_RETENTION_TIME_IN_DAYS",
            "MAX_DATA_EXTENSION_TIME_IN_DAYS");

    private TableStatements() {}

    public static SqlResult create(StatementRequest request, ObjectCreation creation) {
        SqlCursor cursor = request.cursor();
        String subtype = creation.properties().getOrDefault(StoredProperties.SUBTYPE, "");
        if (StoredProperties.READ_ONLY_TABLE_TYPES.contains(subtype)) {
            List<TableColumn> columns = subtype.equals("EVENT")
                    ? FragmentParser.columnDefinitions(new SqlCursor(EVENT_COLUMNS))
                    : externalColumns(cursor);
            cursor.accept("WITH");
            creation.readOptions();
            cursor.expectEnd();
            if (subtype.equals("EXTERNAL")) {
                ExternalObjects.requireStage(request, creation.properties().getOrDefault("LOCATION", ""));
            }
            return creation.install(new ObjectDetail.Table(StoredTable.empty(columns), 0L, List.of()));
        }
        // Documented: every table in a transient schema or database is transient.
        if (!isTemporary(creation)
                && Stream.of(creation.key().parent(), creation.key().parent().parent())
                        .flatMap(container -> request.catalog().find(container).stream())
                        .anyMatch(container -> container.hasProperty(StoredProperties.TRANSIENT))) {
            creation.properties().put(StoredProperties.TRANSIENT, "true");
        }
        creation.readOptions();
        if (cursor.accept("CLONE")) {
            return createClone(request, creation);
        }
        return cursor.accept("LIKE") ? createLike(request, creation) : createDeclared(request, creation);
    }

    /** Returns a table's detail for its clone in a cloned schema or database, given the ids of the objects cloned along. */
    public static ObjectDetail.Table copyOf(
            StatementRequest request, ObjectDetail.Table table, UnaryOperator<String> clonedId) {
        StoredTable rows = request.copyRows(table.stored());
        List<TableColumn> columns = new ArrayList<>();
        for (TableColumn column : rows.columns()) {
            String sequence = column.sequenceId();
            columns.add(
                    sequence == null ? column : column.withDefault(column.defaultValue(), clonedId.apply(sequence)));
        }
        List<TableKey> keys = new ArrayList<>();
        for (TableKey key : table.keys()) {
            TableKey.Reference parent = key.references();
            keys.add(
                    parent == null || parent.tableId() == null
                            ? key
                            : key.withReference(
                                    new TableKey.Reference(clonedId.apply(parent.tableId()), parent.keyId())));
        }
        return new ObjectDetail.Table(new StoredTable(rows.storageName(), columns, rows.tracked()), null, keys);
    }

    private static SqlResult createDeclared(StatementRequest request, ObjectCreation creation) {
        SqlCursor cursor = request.cursor();
        List<DeclaredColumn> names =
                cursor.at("(") && (cursor.peek(2).is(",") || cursor.peek(2).is(")"))
                        ? DeclaredColumn.parseList(cursor, creation::readColumnOptions)
                        : List.of();
        ColumnListParser declared = new ColumnListParser(request, creation::readColumnOptions);
        if (cursor.at("(")) {
            declared.parseList();
        }
        creation.readOptions();
        Optional<String> query = cursor.accept("AS") ? Optional.of(cursor.rest()) : Optional.empty();
        cursor.expectEnd();
        if (declared.columns().isEmpty() && query.isEmpty()) {
            throw cursor.unexpected();
        }
        return install(creation, () -> {
            ObjectDetail.Table table = query.isPresent()
                    ? new ObjectDetail.Table(
                            fromQuery(request, names, declared.columns(), query.get()), null, List.of())
                    : new ObjectDetail.Table(StoredTable.empty(declared.columns()), 0L, List.of());
            return TableKeys.withAdded(request, creation.draft().withDetail(table), declared.keys())
                    .table();
        });
    }

    private static SqlResult createLike(StatementRequest request, ObjectCreation creation) {
        CatalogEntry source =
                request.access().require(request.access().get(request.parseKey(CatalogKind.TABLE)), "SELECT");
        creation.readOptions();
        request.cursor().expectEnd();
        if (!source.attachments().isEmpty()) {
            throw SqlError.unsupported("LIKE a table with policies, contacts or column tags");
        }
        inherit(creation, source, Set.of(StoredProperties.CLUSTER_BY));
        List<TableColumn> columns =
                source.columns().stream().map(TableColumn::asOriginal).toList();
        return install(
                creation,
                () -> new ObjectDetail.Table(StoredTable.empty(columns), 0L, TableKeys.of(request.catalog(), source)));
    }

    /** Documented: the source may be a dynamic table, whose clone is then a plain table. */
    private static SqlResult createClone(StatementRequest request, ObjectCreation creation) {
        ObjectKey name = request.parseKey(CatalogKind.TABLE);
        SqlCursor cursor = request.cursor();
        Instant time = TimeTravelClause.isNext(cursor)
                ? request.onEngine(engine -> engine.instant(
                        TimeTravelClause.read(cursor, new QueryParser(cursor)), request.context(Purpose.RUN)))
                : null;
        creation.readOptions();
        request.cursor().expectEnd();
        CatalogEntry source = request.access()
                .require(
                        request.access()
                                .find(new ObjectKey(CatalogKind.DYNAMIC_TABLE, name.path()))
                                .orElseGet(() -> request.access().get(name)),
                        "SELECT");
        if (source.hasProperty(StoredProperties.TRANSIENT)
                && !creation.properties().containsKey(StoredProperties.TRANSIENT)
                && !isTemporary(creation)) {
            throw SqlErrors.compilationError("Transient object cannot be cloned to a permanent object.");
        }
        if (source.detail() instanceof ObjectDetail.DynamicTable table && table.dataTimestamp() == null) {
            throw SqlErrors.compilationError(
                    "Dynamic table %s cannot be cloned to a table before it is initialized.", source.key());
        }
        if (time != null) {
            TimeTravelRules.requireAvailable(request.catalog(), source, time);
        }
        creation.cloneOf(source);
        inherit(creation, source, CLONED_PROPERTIES);
        return install(creation, () -> {
            StoredTable rows = request.freeIfUnreferenced(request.onEngine(
                    engine -> engine.cloneAt(source.storedTable().orElseThrow(), time)));
            return new ObjectDetail.Table(
                    new StoredTable(rows.storageName(), ColumnComments.columnsWithComments(source), rows.tracked()),
                    null,
                    TableKeys.of(request.catalog(), source));
        });
    }

    private static void inherit(ObjectCreation creation, CatalogEntry source, Set<String> properties) {
        source.properties().forEach((name, value) -> {
            if (properties.contains(name) && !TableRules.exceedsRetention(creation.properties(), name, value)) {
                creation.properties().putIfAbsent(name, value);
            }
        });
    }

    /** Builds the table and gives it its name, unless IF NOT EXISTS leaves nothing to do. */
    private static SqlResult install(ObjectCreation creation, Supplier<ObjectDetail.Table> build) {
        if (isTemporary(creation)) {
            return creation.installTemporary(build.get().stored());
        }
        return creation.skipIfExists()
                .orElseGet(() ->
                        creation.install(TableRules.validated(creation.draft().withDetail(build.get()), Map.of())
                                .table()));
    }

    private static boolean isTemporary(ObjectCreation creation) {
        return creation.properties().containsKey("TEMPORARY");
    }

    /** Parses the columns of an external table, if any. Their expressions are ignored. */
    private static List<TableColumn> externalColumns(SqlCursor cursor) {
        List<TableColumn> columns =
                new ArrayList<>(List.of(TableColumn.of(OutputColumn.of("VALUE", ColumnType.VARIANT))));
        if (cursor.accept("(")) {
            do {
                columns.add(TableColumn.of(OutputColumn.of(cursor.identifier(), DataTypeParser.read(cursor))));
                cursor.expect("AS");
                FragmentParser.expression(cursor);
            } while (cursor.accept(","));
            cursor.expect(")");
        }
        return columns;
    }

    private static StoredTable fromQuery(
            StatementRequest request, List<DeclaredColumn> names, List<TableColumn> typed, String query) {
        if (!request.hasWarehouse()) {
            throw SqlErrors.noWarehouse();
        }
        List<TableColumn> columns = names.isEmpty()
                ? typed
                : DeclaredColumn.resolveColumns(request, names, query, request.context(Purpose.DESCRIBE));
        return request.freeIfUnreferenced(
                request.onEngine(engine -> engine.createAs(columns, query, request.context(Purpose.RUN))));
    }
}
