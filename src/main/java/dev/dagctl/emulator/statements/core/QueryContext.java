package dev.dagctl.emulator.statements.core;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectDetail;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.engine.model.ResolvedRelation;
import dev.dagctl.emulator.engine.model.StagedRows;
import dev.dagctl.emulator.engine.model.StatementContext;
import dev.dagctl.emulator.engine.model.StatementContext.WriteKind;
import dev.dagctl.emulator.engine.model.StoredSequence;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.engine.model.TableColumn;
import dev.dagctl.emulator.engine.model.UserFunction;
import dev.dagctl.emulator.engine.syntax.TableSource;
import dev.dagctl.emulator.engine.syntax.TableSource.ReadMode;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.result.SqlValue;
import dev.dagctl.emulator.session.TemporaryView;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Resolves the names in a query for the engine, and checks privileges while doing so. */
public class QueryContext implements StatementContext {
    /** The documented limit. */
    private static final int MAX_VIEW_DEPTH = 20;

    public enum Purpose {
        RUN,
        /** Like RUN, for an expression in which an unqualified name may be a Scripting variable. */
        EVALUATE,
        /** Only compiled, for a client. It needs no warehouse. */
        DESCRIBE,
        /** Like DESCRIBE, but INFORMATION_SCHEMA is not accessible. */
        EXPLAIN,
        /**
         * Only compiled, to define a view or a dynamic table. It may name a dynamic table that is not yet initialized.
         */
        DEFINE,
        /** Run on a dynamic table's own warehouse, or on none. */
        REFRESH,
        /** Run by {@code dagctl local load}, which may also fill a table that accepts no DML. */
        LOAD
    }

    /** An object that the query reads or a function that it calls, and how the query reached it. */
    public record Source(CatalogEntry entry, boolean throughView, boolean beyondBoundary) {}

    private final StatementRequest request;
    private final NameScope scope;
    private final Purpose purpose;
    private final Instant now;
    private final List<Source> sources;
    private final UnsupportedColumns unsupportedColumns;
    private final int depth;
    private final boolean beyondBoundary;

    public QueryContext(StatementRequest request, NameScope scope, Purpose purpose) {
        this(request, scope, purpose, new ArrayList<>(), new UnsupportedColumns(), 0, false);
    }

    private QueryContext(
            StatementRequest request,
            NameScope scope,
            Purpose purpose,
            List<Source> sources,
            UnsupportedColumns unsupportedColumns,
            int depth,
            boolean beyondBoundary) {
        this.request = request;
        this.scope = scope;
        this.purpose = purpose;
        this.now = request.catalog().now();
        this.sources = sources;
        this.unsupportedColumns = unsupportedColumns;
        this.depth = depth;
        this.beyondBoundary = beyondBoundary;
    }

    public StatementRequest request() {
        return request;
    }

    public NameScope scope() {
        return scope;
    }

    public List<Source> sources() {
        return sources;
    }

    public boolean isExecuting() {
        return purpose != Purpose.DESCRIBE && purpose != Purpose.EXPLAIN && purpose != Purpose.DEFINE;
    }

    @Override
    public ZoneId timeZone() {
        return ZoneId.of(request.session().parameter("TIMEZONE"));
    }

    @Override
    public String parameter(String name) {
        return request.session().parameter(name);
    }

    @Override
    public Instant now() {
        return now;
    }

    @Override
    public ResolvedRelation resolveRead(QualifiedName name) {
        ObjectKey key = scope.key(CatalogKind.TABLE, name);
        if (key.database().equals("SNOWFLAKE")
                && request.catalog().find(key.parent().parent()).isEmpty()) {
            throw SqlError.unsupported("the views of the SNOWFLAKE database");
        }
        if (key.schema().equals(NameScope.INFORMATION_SCHEMA)) {
            enterInformationSchema(key);
            return new ResolvedRelation.ComputedRows(handlers().readInformationSchema(request, key));
        }
        StoredTable temporary = temporaryTable(key);
        if (temporary != null) {
            return new ResolvedRelation.Table(temporary);
        }
        TemporaryView view =
                seesTemporaries() ? request.session().temporaryViews().get(key) : null;
        if (view != null) {
            NameScope inside = NameScope.of(request.catalog(), key, request.role());
            return new ResolvedRelation.View(
                    view.query(),
                    view.columnNames(),
                    new QueryContext(request, inside, purpose, sources, unsupportedColumns, depth, beyondBoundary));
        }
        return rowsOf(requireReadable(name));
    }

    @Override
    public ResolvedRelation resolveRead(QualifiedName name, ReadMode reading) {
        if (reading == ReadMode.DIRECTORY) {
            return rowsOf(scope.access().get(scope.key(CatalogKind.STAGE, name)));
        }
        return reading == ReadMode.BOUNDARY
                ? new QueryContext(request, scope, purpose, sources, unsupportedColumns, depth, true).resolveRead(name)
                : StatementContext.super.resolveRead(name, reading);
    }

    @Override
    public ResolvedRelation resolveReadAt(QualifiedName name, Instant time) {
        if (purpose == Purpose.REFRESH || temporaryTable(scope.key(CatalogKind.TABLE, name)) != null) {
            throw SqlError.unsupported("time travel on a temporary table or in a dynamic table");
        }
        CatalogEntry entry = requireReadable(name);
        ResolvedRelation rows = unprotectedRowsOf(entry);
        if (!isExecuting()) {
            return rows;
        }
        if (!(rows instanceof ResolvedRelation.Table current)) {
            throw SqlError.unsupported("time travel on a view or stream");
        }
        TimeTravelRules.requireAvailable(request.catalog(), entry, time);
        return handlers().filterRows(request, entry, new ResolvedRelation.Table(current.table(), time));
    }

    @Override
    public StagedRows readStage(TableSource.Stage stage) {
        if (purpose == Purpose.REFRESH) {
            // Documented; the error text is an assumption.
            throw SqlErrors.compilationError("A dynamic table cannot read the files of a stage.");
        }
        return handlers().readStage(this, stage);
    }

    @Override
    public int readCount() {
        return sources.size();
    }

    @Override
    public void markBehindBoundary(int from, int to) {
        sources.subList(from, to).replaceAll(source -> new Source(source.entry(), source.throughView(), true));
    }

    @Override
    public List<UserFunction> userFunctions(QualifiedName name) {
        return handlers().userFunctions(this, name);
    }

    /** Returns the table, view or stream with this name. The role needs SELECT on it. */
    public CatalogEntry requireReadable(QualifiedName name) {
        return scope.access().require(requireRelation(scope.key(CatalogKind.TABLE, name), "Object"), "SELECT");
    }

    public void addSource(CatalogEntry used) {
        sources.add(new Source(used, depth > 0, beyondBoundary));
    }

    /**
     * Returns the context for the body of a view or function, which has that object's schema and only its owner's
     * privileges.
     */
    public QueryContext contextInside(CatalogEntry entry) {
        if (depth >= MAX_VIEW_DEPTH) {
            throw SqlErrors.withUnknownCode(
                    "%s %s is nested more than %d deep.", entry.key().kind().label(), entry.key(), MAX_VIEW_DEPTH);
        }
        return new QueryContext(
                request,
                NameScope.of(request.catalog(), entry.key(), entry.owner()),
                purpose,
                sources,
                unsupportedColumns,
                depth + 1,
                beyondBoundary);
    }

    /**
     * Returns an object's rows. Policies do not change the columns, so they are applied only when the statement runs.
     */
    public ResolvedRelation rowsOf(CatalogEntry entry) {
        ResolvedRelation rows = unprotectedRowsOf(entry);
        return isExecuting() ? handlers().filterRows(request, entry, rows) : rows;
    }

    private ResolvedRelation unprotectedRowsOf(CatalogEntry entry) {
        addSource(entry);
        return handlers().read(this, entry).orElseGet(() -> storedRowsOf(entry));
    }

    private ResolvedRelation storedRowsOf(CatalogEntry entry) {
        ObjectKey key = entry.key();
        if (entry.detail() instanceof ObjectDetail.DynamicTable table
                && table.dataTimestamp() == null
                && purpose != Purpose.DEFINE) {
            throw new SqlError(
                    2741,
                    "55000",
                    "Dynamic Table '" + key + "' is not initialized. "
                            + "Please run a manual refresh or wait for a scheduled refresh before querying.");
        }
        requireWarehouse();

        return new ResolvedRelation.Table(entry.storedTable().orElseThrow());
    }

    @Override
    public StoredTable resolveWrite(QualifiedName name, WriteKind write) {
        ObjectKey key = scope.key(CatalogKind.TABLE, name);
        StoredTable temporary = temporaryTable(key);
        if (temporary != null) {
            return temporary;
        }
        return request.catalog().atomicallyGet(() -> {
            CatalogEntry entry = requireRelation(key, "Table");
            if (!(entry.detail() instanceof ObjectDetail.Table table)) {
                // Documented; the error text is an assumption.
                throw SqlErrors.withUnknownCode(
                        "SQL compilation error:\n%s statement's target must be a table, and %s is a %s.",
                        write, key, entry.key().kind().keyword().toLowerCase(Locale.ROOT));
            }
            String subtype = entry.property(StoredProperties.SUBTYPE, "");
            if (purpose != Purpose.LOAD
                    && StoredProperties.READ_ONLY_TABLE_TYPES.contains(subtype)
                    && (write == WriteKind.INSERT || write == WriteKind.UPDATE || subtype.equals("EXTERNAL"))) {
                throw SqlErrors.compilationError(
                        "%s is not allowed on the %s table %s.", write, subtype.toLowerCase(Locale.ROOT), key);
            }
            scope.access().require(entry, write.name());

            if (write != WriteKind.TRUNCATE) {
                requireWarehouse();
            }
            if (isExecuting() && table.cachedRowCount() != null) {
                request.catalog().put(entry.withDetail(table.withRowCount(null)));
            }
            return table.stored();
        });
    }

    @Override
    public Optional<ResolvedRelation.View> policyView(QualifiedName name) {
        ObjectKey key = scope.key(CatalogKind.TABLE, name);
        return request.catalog()
                .find(key)
                .filter(table -> isExecuting() && temporaryTable(key) == null)
                .map(table -> handlers()
                        .filterRows(
                                request,
                                table,
                                new ResolvedRelation.Table(table.table().stored())))
                .filter(ResolvedRelation.View.class::isInstance)
                .map(ResolvedRelation.View.class::cast);
    }

    @Override
    public Optional<StoredSequence> resolveSequence(QualifiedName name) {
        if (purpose == Purpose.REFRESH) {
            throw SqlError.unsupported("a sequence in a dynamic table");
        }
        return scope.access()
                .find(scope.key(CatalogKind.SEQUENCE, name))
                .map(found -> scope.access().require(found, "USAGE").sequence().stored());
    }

    @Override
    public StoredSequence defaultSequence(TableColumn column) {
        return Optional.ofNullable(column.sequenceId())
                .flatMap(request.catalog()::findById)
                .filter(found -> scope.access().hasPrivilege(found, "USAGE"))
                .orElseThrow(() -> SqlErrors.compilationError(
                        "Sequence used as a default value in column '%s' was not found or could not be accessed.",
                        column.name()))
                .sequence()
                .stored();
    }

    @Override
    public Optional<SqlValue> evaluateFunction(QualifiedName name, List<SqlValue> arguments) {
        return handlers().callFunction(this, name, arguments);
    }

    @Override
    public Optional<SqlResult> evaluateTableFunction(
            QualifiedName name, List<SqlValue> positional, Map<String, SqlValue> named) {
        if (name.equals(QualifiedName.of("RESULT_SCAN")) && positional.size() == 1) {
            String id = String.valueOf(positional.get(0).content());
            return Optional.of(request.session().result(id).orElseThrow(() -> SqlErrors.unknownStatement(id)));
        }
        if (name.schema().equals(Optional.of(NameScope.INFORMATION_SCHEMA))) {
            enterInformationSchema(scope.key(CatalogKind.TABLE, name));
        }
        return handlers().callTableFunction(this, name, positional, named);
    }

    @Override
    public Optional<SqlValue> bindVariable(String name) {
        return request.variables().find(QualifiedName.of(name));
    }

    @Override
    public Optional<SqlValue> sessionVariable(String name) {
        return Optional.ofNullable(request.session().variables().get(name));
    }

    @Override
    public Optional<SqlValue> scriptVariable(QualifiedName name) {
        return purpose == Purpose.EVALUATE && depth == 0 ? request.variables().find(name) : Optional.empty();
    }

    /** A temporary table hides a permanent one with the same name, but only from the session's own statements. */
    private @Nullable StoredTable temporaryTable(ObjectKey key) {
        StoredTable table =
                seesTemporaries() ? request.session().temporaryTables().get(key) : null;
        if (table != null) {
            requireWarehouse();
        }
        return table;
    }

    private boolean seesTemporaries() {
        return purpose != Purpose.DEFINE && purpose != Purpose.REFRESH && depth == 0;
    }

    private CatalogEntry requireRelation(ObjectKey key, String label) {
        scope.access().requireUsage(key.parent());
        return request.catalog()
                .findInNamespace(key)
                .filter(scope.access()::canSee)
                .orElseThrow(() -> SqlError.doesNotExist(label, key.toString()));
    }

    /**
     * Documented: EXPLAIN is rejected here. The documentation is unclear about the history functions, so they need a
     * warehouse too.
     */
    private void enterInformationSchema(ObjectKey object) {
        scope.access().requireUsage(object.parent());
        if (purpose == Purpose.EXPLAIN) {
            throw SqlErrors.withUnknownCode("EXPLAIN command has insufficient privilege on object %s", object.name());
        }
        requireWarehouse();
        unsupportedColumns.addSource(object.name());
    }

    @Override
    public void refuseUnsupportedColumn(String name) {
        unsupportedColumns.refuse(name);
    }

    public void requireWarehouse() {
        if ((purpose == Purpose.RUN || purpose == Purpose.EVALUATE) && !request.hasWarehouse()) {
            throw SqlErrors.noWarehouse();
        }
    }

    private StatementHandlers handlers() {
        return request.account().handlers();
    }
}
