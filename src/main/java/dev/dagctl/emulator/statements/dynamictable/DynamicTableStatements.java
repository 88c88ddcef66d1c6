package dev.dagctl.emulator.statements.dynamictable;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectDetail;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.catalog.StreamOffset;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.engine.model.TableColumn;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.parsing.SqlToken;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.result.StatementType;
import dev.dagctl.emulator.statements.core.NameScope;
import dev.dagctl.emulator.statements.core.QueryContext;
import dev.dagctl.emulator.statements.core.QueryContext.Purpose;
import dev.dagctl.emulator.statements.core.ResultBuilder;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.core.StoredProperties;
import dev.dagctl.emulator.statements.ddl.DeclaredColumn;
import dev.dagctl.emulator.statements.ddl.DynamicTableProperties;
import dev.dagctl.emulator.statements.ddl.ObjectCreation;
import dev.dagctl.emulator.statements.ddl.PropertyChanges;
import dev.dagctl.emulator.statements.ddl.PropertyParser;
import dev.dagctl.emulator.statements.stream.ChangeTracking;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** Runs CREATE DYNAMIC TABLE and ALTER DYNAMIC TABLE. */
public final class DynamicTableStatements {

    /**
     * A validated definition.
     *
     * @param toTrack the base tables on which creating the table enables change tracking
     */
    private record Compiled(ObjectDetail.DynamicTable table, List<CatalogEntry> toTrack) {}

    private final DynamicTableRefresher refresher;

    public DynamicTableStatements(DynamicTableRefresher refresher) {
        this.refresher = refresher;
    }

    public SqlResult create(StatementRequest request, ObjectCreation creation) {
        SqlCursor cursor = request.cursor();
        creation.readOptions();
        SqlToken parenthesis = cursor.peek();
        List<DeclaredColumn> declared = DeclaredColumn.parseList(cursor, creation::readColumnOptions);
        if (!declared.isEmpty()) {
            creation.properties().put(DynamicTableProperties.COLUMN_LIST, " " + cursor.textFrom(parenthesis));
        }
        creation.readOptions();
        if (acceptFrozenWhere(cursor)) {
            creation.properties()
                    .put(DynamicTableProperties.FROZEN, cursor.parenthesized().strip());
            creation.readOptions();
        }
        if (cursor.accept("BACKFILL", "FROM")) {
            creation.properties()
                    .put(
                            DynamicTableProperties.BACKFILL,
                            backfillSource(request).toString());
            creation.readOptions();
        }
        boolean custom = cursor.accept("REFRESH", "USING");
        if (!custom && !cursor.accept("AS")) {
            throw request.unsupported();
        }
        SqlToken first = cursor.peek();
        String written = custom ? cursor.parenthesized().strip() : request.restAsWritten();
        String query = custom ? written : cursor.textFrom(first);
        cursor.expectEnd();
        // Documented for ALTER only.
        if (creation.properties().containsKey("LOG_LEVEL")) {
            throw SqlErrors.invalidProperty("LOG_LEVEL", CatalogKind.DYNAMIC_TABLE.name());
        }
        String mode = creation.properties().getOrDefault("REFRESH_MODE", "AUTO");
        if (!mode.equals("AUTO") && custom != mode.equals(DynamicTableProperties.CUSTOM)) {
            throw SqlErrors.compilationError(
                    "REFRESH USING and REFRESH_MODE = %s go together.", DynamicTableProperties.CUSTOM);
        }
        if (creation.properties().containsKey(DynamicTableProperties.FROZEN) && custom) {
            throw SqlErrors.compilationError("FROZEN WHERE cannot be combined with REFRESH USING.");
        }
        if (creation.properties()
                .keySet()
                .containsAll(Set.of(DynamicTableProperties.FROZEN, DynamicTableProperties.BACKFILL))) {
            throw SqlError.unsupported("BACKFILL FROM with FROZEN WHERE");
        }
        if (creation.isExplained()) {
            if (custom) {
                throw SqlError.unsupported("EXPLAIN CHANGES with REFRESH USING");
            }
            return DynamicTableListings.explainChanges(
                    creation,
                    compile(request, creation, declared, query, written).table());
        }
        return refresher.withTableLock(
                request,
                creation.key(),
                () -> creation.skipIfExists()
                        .orElseGet(() -> custom
                                ? defineCustom(request, creation, declared, query)
                                : define(request, creation, declared, query, written)));
    }

    private static boolean acceptFrozenWhere(SqlCursor cursor) {
        return cursor.accept("FROZEN", "WHERE") || cursor.accept("IMMUTABLE", "WHERE");
    }

    /**
     * Parses the name after BACKFILL FROM. Without a frozen region the query computes every row, so no row is copied.
     */
    private static ObjectKey backfillSource(StatementRequest request) {
        CatalogEntry source = request.context(Purpose.DEFINE).requireReadable(request.parseName());
        if (source.storedTable().isEmpty()) {
            throw SqlErrors.compilationError(
                    "BACKFILL FROM takes a table or a dynamic table, and %s is neither.", source.key());
        }
        if (!source.tags().isEmpty() || !source.attachments().isEmpty()) {
            throw SqlError.unsupported("BACKFILL FROM a table with tags, policies or contacts");
        }
        return source.key();
    }

    public static void alter(StatementRequest request, CatalogEntry entry) {
        SqlCursor cursor = request.cursor();
        if (cursor.accept("SUSPEND") || cursor.accept("RESUME")) {
            boolean suspend = cursor.previous().is("SUSPEND");
            cursor.expectEnd();
            request.access().require(entry, "OPERATE");
            request.catalog()
                    .put(
                            suspend
                                    ? entry.withPropertiesSet(Map.of(
                                            DynamicTableProperties.SUSPENDED_ON,
                                            request.catalog().now().toString()))
                                    : entry.withPropertiesUnset(List.of(DynamicTableProperties.SUSPENDED_ON)));
            return;
        }
        request.access().require(entry);
        CatalogEntry changed;
        if (cursor.at("SET", "FROZEN") || cursor.at("UNSET", "FROZEN")) {
            boolean sets = cursor.next().is("SET");
            if (!acceptFrozenWhere(cursor) || DynamicTableProperties.isCustom(entry)) {
                throw cursor.unexpected();
            }
            changed = sets
                    ? entry.withPropertiesSet(Map.of(
                            DynamicTableProperties.FROZEN,
                            cursor.parenthesized().strip()))
                    : entry.withPropertiesUnset(List.of(DynamicTableProperties.FROZEN));
            cursor.expectEnd();
        } else if (cursor.accept("SET")) {
            Map<String, String> values = PropertyParser.parseSet(cursor, CatalogKind.DYNAMIC_TABLE);
            // Documented: disabling the scheduler clears the target lag.
            boolean off = "DISABLE".equals(values.get("SCHEDULER"));
            changed = entry.withPropertiesUnset(off ? List.of("TARGET_LAG") : List.of())
                    .withPropertiesSet(values);
        } else {
            changed = PropertyChanges.apply(request, entry);
        }
        for (String fixed : List.of("REFRESH_MODE", "INITIALIZE")) {
            if (!Objects.equals(entry.property(fixed), changed.property(fixed))) {
                throw SqlErrors.invalidProperty(fixed, CatalogKind.DYNAMIC_TABLE.name());
            }
        }
        // The documentation gives the target lag as its example, and does not say which other properties this applies
        // to.
        if (DynamicTableProperties.isCustom(entry)
                && !Objects.equals(entry.property("TARGET_LAG"), changed.property("TARGET_LAG"))) {
            throw SqlErrors.compilationError(
                    "Only CREATE OR ALTER can change the TARGET_LAG of %s, which has REFRESH USING.", entry.key());
        }
        DynamicTableRules.checkProperties(changed.properties(), request.access());
        if (!Objects.equals(
                entry.property(StoredProperties.CLUSTER_BY), changed.property(StoredProperties.CLUSTER_BY))) {
            DynamicTableRules.checkClustering(changed.properties(), changed.columns());
        }
        request.catalog().put(changed);
    }

    /** Runs ALTER DYNAMIC TABLE ... REFRESH. The result's columns come from third-party recordings. */
    public SqlResult refresh(StatementRequest request, ObjectKey first, boolean ifExists) {
        SqlCursor cursor = request.cursor();
        Set<ObjectKey> keys = new LinkedHashSet<>(List.of(first));
        while (cursor.accept(",")) {
            ObjectKey key = request.parseKey(CatalogKind.DYNAMIC_TABLE);
            if (!keys.add(key)) {
                throw SqlError.compilation(2008, "42710", "Duplicate Dynamic Table: " + key);
            }
        }
        cursor.expect("REFRESH");
        cursor.accept("COPY", "SESSION");
        cursor.expectEnd();
        if (request.session().engine().inTransaction()) {
            throw SqlError.compilation(2743, "25000", "A dynamic table cannot be refreshed inside a transaction.");
        }
        List<CatalogEntry> tables = keys.stream()
                .flatMap(key -> request.findTarget(key, ifExists).stream())
                .toList();
        tables.forEach(table -> DynamicTableRefresher.requireOperate(request.access(), table, 2756));
        DynamicTableRefresher.Round round =
                new DynamicTableRefresher.Round("MANUAL", request.catalog().now());
        Map<ObjectKey, RefreshRun> done = round.done();
        tables.forEach(table -> refresher.refresh(request, table.key(), round));
        SqlResult result = new ResultBuilder<RefreshRun>()
                .text("dt_name", RefreshRun::table)
                .text(
                        "statistics",
                        refresh -> "{\"insertedRows\":%s,\"copiedRows\":0,\"deletedRows\":%s}"
                                .formatted(refresh.inserted(), refresh.deleted()))
                .number("refreshed_dt_count", refresh -> done.size())
                .time("data_timestamp", RefreshRun::dataTimestamp)
                .build(keys.stream().map(done::get).filter(Objects::nonNull).toList());
        return tables.isEmpty()
                ? StatementRequest.success()
                : new SqlResult(StatementType.DDL, result.columns(), result.rows());
    }

    private SqlResult define(
            StatementRequest request,
            ObjectCreation creation,
            List<DeclaredColumn> declared,
            String query,
            String written) {
        Compiled compiled = compile(request, creation, declared, query, written);
        compiled.toTrack().forEach(table -> ChangeTracking.setTracking(request, table, true));
        return install(request, creation, compiled.table());
    }

    /** Validates the definition and chooses the refresh mode, without changing anything. */
    private static Compiled compile(
            StatementRequest request,
            ObjectCreation creation,
            List<DeclaredColumn> declared,
            String query,
            String written) {
        ObjectKey key = creation.key();
        Map<String, String> properties = creation.properties();
        Optional<CatalogEntry> altered = creation.objectToAlter();
        QueryContext context = new QueryContext(request, scope(request, creation), Purpose.DEFINE);
        List<TableColumn> columns = DeclaredColumn.resolveColumns(request, declared, query, context);
        DynamicTableRules.checkSources(key, properties, context.sources());
        // An unchanged key is checked with the other changes to the columns.
        if (!altered.map(old -> old.property(StoredProperties.CLUSTER_BY))
                .equals(Optional.ofNullable(properties.get(StoredProperties.CLUSTER_BY)))) {
            DynamicTableRules.checkClustering(properties, columns);
        }

        String mode = properties.getOrDefault("REFRESH_MODE", "AUTO");
        List<CatalogEntry> untracked = context.sources().stream()
                .filter(source -> !source.beyondBoundary())
                .map(QueryContext.Source::entry)
                .filter(source ->
                        source.key().kind() == CatalogKind.TABLE && !ChangeTracking.isTracked(source.properties()))
                .toList();
        Optional<String> fullRefreshReason = mode.equals("FULL")
                ? Optional.empty()
                : DynamicTableRules.fullRefreshReason(query)
                        .or(() -> DynamicTableRules.changeTrackingProblem(untracked, request.access()));
        if (fullRefreshReason.isPresent() && !mode.equals("AUTO")) {
            throw SqlError.compilation(2711, "0A000", fullRefreshReason.get());
        }
        if (mode.equals("AUTO")) {
            fullRefreshReason =
                    fullRefreshReason.or(() -> DynamicTableRules.upstreamFullRefreshReason(context.sources()));
            mode = fullRefreshReason.isPresent()
                    ? "FULL"
                    : altered.map(old -> old.dynamicTable().refreshMode()).orElse("ADAPTIVE");
        }
        return new Compiled(
                new ObjectDetail.DynamicTable(
                        StoredTable.empty(columns),
                        query,
                        written,
                        mode,
                        fullRefreshReason.orElse(null),
                        null,
                        0,
                        List.of()),
                mode.equals("FULL") ? List.of() : untracked);
    }

    /**
     * Defines a custom incremental table. Documented: its first refresh sees all rows as inserts, and it keeps its
     * offsets through CREATE OR ALTER.
     */
    private SqlResult defineCustom(
            StatementRequest request, ObjectCreation creation, List<DeclaredColumn> declared, String dml) {
        SqlCursor start = new SqlCursor(dml);
        if (declared.isEmpty()
                || declared.stream().anyMatch(column -> column.type() == null)
                || !(start.at("MERGE") || start.at("INSERT"))) {
            throw SqlErrors.compilationError("REFRESH USING needs typed columns, and one MERGE or INSERT INTO SELF.");
        }
        StoredTable stored = StoredTable.empty(declared.stream()
                .map(column -> new TableColumn(
                        column.name(), Objects.requireNonNull(column.type()), true, null, column.comment()))
                .toList());
        List<StreamOffset> offsets =
                creation.objectToAlter().map(CatalogEntry::offsets).orElse(List.of());
        CustomRefreshContext context =
                new CustomRefreshContext(request, scope(request, creation), Purpose.DEFINE, stored, offsets, true);
        request.onEngine(engine -> engine.describe(dml, context));
        DynamicTableRules.checkSources(creation.key(), creation.properties(), context.sources());
        DynamicTableRules.checkClustering(creation.properties(), stored.columns());
        return install(
                request,
                creation,
                new ObjectDetail.DynamicTable(
                        stored, dml, dml, DynamicTableProperties.CUSTOM, null, null, 0, context.used()));
    }

    /** Checks the properties, and returns the scope of the table's query. */
    private static NameScope scope(StatementRequest request, ObjectCreation creation) {
        DynamicTableRules.checkProperties(creation.properties(), request.access());
        return NameScope.of(
                request.catalog(),
                creation.key(),
                creation.objectToAlter().map(CatalogEntry::owner).orElseGet(creation::owner));
    }

    private SqlResult install(StatementRequest request, ObjectCreation creation, ObjectDetail.DynamicTable table) {
        Optional<CatalogEntry> altered = creation.objectToAlter();
        if (altered.isPresent()) {
            return alterInPlace(request, creation, altered.get(), table);
        }
        CatalogEntry draft = creation.draft().withDetail(table);
        draft.allStoredTables().forEach(request::freeIfUnreferenced);
        return creation.install(
                "ON_SCHEDULE".equals(draft.property("INITIALIZE")) ? table : refresher.initialize(request, draft));
    }

    /** Documented: omitted properties are reset, the rows stay, and new columns are NULL until the next refresh. */
    private static SqlResult alterInPlace(
            StatementRequest request, ObjectCreation creation, CatalogEntry old, ObjectDetail.DynamicTable desired) {
        DynamicTableRules.checkAlteration(
                old, creation.properties(), desired.stored().columns());
        if (DynamicTableProperties.isCustom(old) != desired.refreshMode().equals(DynamicTableProperties.CUSTOM)) {
            throw SqlErrors.compilationError("CREATE OR ALTER cannot change %s to or from REFRESH USING.", old.key());
        }
        ObjectDetail.DynamicTable was = old.dynamicTable();
        boolean sameColumns = desired.stored().columns().equals(old.columns());
        old.allStoredTables().forEach(request::freeIfUnreferenced);
        Stream.of(DynamicTableProperties.SUSPENDED_ON, DynamicTableProperties.CLONED, DynamicTableProperties.GENERATION)
                .filter(old::hasProperty)
                .forEach(state -> creation.properties().put(state, old.property(state, "")));
        if (was.refreshMode().equals("FULL") != desired.refreshMode().equals("FULL")
                || !was.stored().columnNames().equals(desired.stored().columnNames())) {
            creation.properties()
                    .put(DynamicTableProperties.GENERATION, UUID.randomUUID().toString());
        }
        return request.reshape(
                sameColumns ? Map.of() : Map.of(was.stored(), desired.stored()),
                () -> creation.alter(unused -> desired.withContents(
                        sameColumns ? was.stored() : desired.stored(), was.dataTimestamp(), was.rows())));
    }
}
