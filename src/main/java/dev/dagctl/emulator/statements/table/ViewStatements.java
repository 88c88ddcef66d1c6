package dev.dagctl.emulator.statements.table;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.ObjectDetail;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.engine.model.ResolvedRelation;
import dev.dagctl.emulator.engine.model.TableColumn;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.session.TemporaryView;
import dev.dagctl.emulator.statements.core.NameScope;
import dev.dagctl.emulator.statements.core.QueryContext;
import dev.dagctl.emulator.statements.core.QueryContext.Purpose;
import dev.dagctl.emulator.statements.core.SqlText;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.core.StoredProperties;
import dev.dagctl.emulator.statements.ddl.DeclaredColumn;
import dev.dagctl.emulator.statements.ddl.ObjectCreation;
import dev.dagctl.emulator.statements.ddl.PropertyChanges;
import dev.dagctl.emulator.statements.ddl.QueryFeatures;
import dev.dagctl.emulator.statements.stream.ChangeTracking;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Creates, alters and reads views and materialized views. The rules are documented; most error texts are assumptions.
 */
public final class ViewStatements {
    public static final String BASE_ID = "BASE ID";
    public static final String SUSPENDED = "SUSPENDED";

    /**
     * The property that holds a recursive view's query as it was written. An equivalent common table expression is what
     * runs.
     */
    public static final String RECURSIVE = "RECURSIVE";

    private static final String BASE_COLUMNS = "BASE COLUMNS";
    private static final Set<String> NOT_MATERIALIZED = Set.of(
            "JOIN",
            "OVER",
            "HAVING",
            "QUALIFY",
            "ORDER",
            "LIMIT",
            "TOP",
            "FETCH",
            "ROLLUP",
            "CUBE",
            "GROUPING",
            "EXCEPT",
            "MINUS",
            "INTERSECT",
            "UNION",
            QueryFeatures.SUBQUERY);
    private static final Pattern MATERIALIZED_AGGREGATES =
            Pattern.compile("SUM|COUNT|COUNT_IF|MIN|MAX|AVG|STDDEV.*|VAR.*|BIT.*_AGG|APPROX_COUNT_DISTINCT");

    private ViewStatements() {}

    public static SqlResult create(StatementRequest request, ObjectCreation creation) {
        SqlCursor cursor = request.cursor();
        Map<String, String> properties = creation.properties();
        creation.readOptions();
        List<DeclaredColumn> declared = DeclaredColumn.parseList(cursor, creation::readColumnOptions);
        creation.readOptions();
        cursor.expect("AS");
        String written = cursor.rest();
        String query = properties.replace(RECURSIVE, written) == null
                ? written
                : recursiveQuery(creation.key(), declared, written);
        if (properties.containsKey("TEMPORARY")) {
            // Unlike a stored view, it may read the session's temporary tables.
            QueryContext context = new QueryContext(
                    request, NameScope.of(request.catalog(), creation.key(), request.role()), Purpose.DESCRIBE);
            return creation.installTemporary(new TemporaryView(
                    query,
                    DeclaredColumn.resolveColumns(request, declared, query, context).stream()
                            .map(TableColumn::name)
                            .toList()));
        }
        String text = request.asWritten(0, cursor.peek().start());
        return creation.skipIfExists().orElseGet(() -> {
            QueryContext context = new QueryContext(
                    request, NameScope.of(request.catalog(), creation.key(), request.role()), Purpose.DEFINE);
            List<TableColumn> columns = DeclaredColumn.resolveColumns(request, declared, query, context);
            List<CatalogEntry> sources =
                    context.sources().stream().map(QueryContext.Source::entry).toList();
            if (creation.key().kind() == CatalogKind.MATERIALIZED_VIEW) {
                if (properties.containsKey(StoredProperties.CLUSTER_BY) && declared.isEmpty()) {
                    throw SqlErrors.compilationError(
                            "A materialized view with CLUSTER BY needs a list of its columns.");
                }
                properties.putAll(baseTableProperties(request, query, sources));
            }
            return request.catalog().atomicallyGet(() -> {
                if (ChangeTracking.isTracked(properties)) {
                    sources.forEach(source -> ChangeTracking.setTracking(request, source, true));
                }
                return creation.installOrAlter(
                        new ObjectDetail.View(query, text, columns), old -> requireSameOrder(old, columns));
            });
        });
    }

    /**
     * Runs ALTER VIEW ... SET. Enabling or disabling change tracking also applies to the objects that the view reads.
     */
    public static void alterSet(StatementRequest request, CatalogEntry view) {
        int start = request.cursor().mark();
        CatalogEntry probe = PropertyChanges.apply(
                request, request.access().require(view).withPropertiesUnset(List.of(ChangeTracking.TRACKING)));
        List<CatalogEntry> sources =
                probe.hasProperty(ChangeTracking.TRACKING) ? ChangeTracking.dependencies(request, view) : List.of();
        request.catalog().atomically(() -> {
            sources.forEach(source ->
                    ChangeTracking.setTracking(request, source, ChangeTracking.isTracked(probe.properties())));
            request.cursor().reset(start);
            request.catalog()
                    .put(PropertyChanges.apply(request, request.catalog().get(view.key())));
        });
    }

    public static ResolvedRelation read(QueryContext context, CatalogEntry entry) {
        if (entry.key().kind() == CatalogKind.MATERIALIZED_VIEW
                && invalidReason(context.request().catalog(), entry).isPresent()) {
            throw SqlErrors.compilationError("Materialized View %s is invalid.", entry.name());
        }
        ObjectDetail.View view = entry.view();
        return new ResolvedRelation.View(
                view.query(), view.columns().stream().map(TableColumn::name).toList(), context.contextInside(entry));
    }

    /** Returns the reason why a materialized view cannot be read, if there is one. */
    static Optional<String> invalidReason(ObjectCatalog catalog, CatalogEntry view) {
        if (view.hasProperty(SUSPENDED)) {
            return Optional.of("Marked Materialized View as invalid manually.");
        }
        return catalog.findById(view.property(BASE_ID, ""))
                        .filter(base -> columnNames(base).startsWith(view.property(BASE_COLUMNS, "")))
                        .isPresent()
                ? Optional.empty()
                : Optional.of("The base table or one of its columns was dropped.");
    }

    /** Checks the query of a materialized view, and returns the properties that tie it to its table. */
    private static Map<String, String> baseTableProperties(
            StatementRequest request, String query, List<CatalogEntry> sources) {
        QueryFeatures features = new QueryFeatures(query);
        if (sources.size() != 1 || sources.get(0).key().kind() != CatalogKind.TABLE) {
            throw SqlErrors.compilationError(
                    "Invalid materialized view definition. It must read exactly one table, and no view, dynamic table, stream or function.");
        }
        features.firstOf(NOT_MATERIALIZED)
                .or(() -> features.firstOf(QueryFeatures.VOLATILE_FUNCTIONS))
                .or(() -> features.aggregates().stream()
                        .filter(MATERIALIZED_AGGREGATES.asMatchPredicate().negate())
                        .findFirst())
                .or(() -> features.firstOf(Set.of("DISTINCT"))
                        .filter(word -> !features.aggregates().isEmpty()))
                .or(() -> Optional.of(QueryFeatures.SUBQUERY).filter(word -> features.selectCount() > 1))
                .ifPresent(feature -> {
                    throw SqlErrors.compilationError(
                            "Invalid materialized view definition. It cannot have %s.", feature);
                });
        if (!request.hasWarehouse()) {
            throw SqlErrors.noWarehouse();
        }
        return Map.of(BASE_ID, sources.get(0).id(), BASE_COLUMNS, columnNames(sources.get(0)));
    }

    private static String recursiveQuery(ObjectKey view, List<DeclaredColumn> columns, String query) {
        if (columns.isEmpty()) {
            throw SqlErrors.compilationError("A recursive view needs a list of its columns.");
        }
        return "WITH RECURSIVE %1$s (%2$s) AS (%3$s) SELECT * FROM %1$s"
                .formatted(
                        SqlText.quotedName(view.name()),
                        columns.stream()
                                .map(column -> SqlText.quotedName(column.name()))
                                .collect(Collectors.joining(", ")),
                        query);
    }

    private static String columnNames(CatalogEntry table) {
        return table.columns().stream()
                .map(column -> QualifiedName.quoteIfNeeded(column.name()) + ",")
                .collect(Collectors.joining());
    }

    private static void requireSameOrder(CatalogEntry old, List<TableColumn> columns) {
        List<String> was = old.columns().stream().map(TableColumn::name).toList();
        List<String> kept =
                columns.stream().map(TableColumn::name).filter(was::contains).toList();
        if (!was.stream().filter(kept::contains).toList().equals(kept)) {
            throw SqlErrors.compilationError("CREATE OR ALTER cannot reorder the columns of view %s.", old.key());
        }
    }
}
