package dev.dagctl.emulator.statements.dynamictable;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.RoleAccess;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.engine.model.TableColumn;
import dev.dagctl.emulator.parsing.SqlToken;
import dev.dagctl.emulator.parsing.SqlTokenizer;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.statements.core.QueryContext.Source;
import dev.dagctl.emulator.statements.core.StoredProperties;
import dev.dagctl.emulator.statements.ddl.DynamicTableProperties;
import dev.dagctl.emulator.statements.ddl.QueryFeatures;
import dev.dagctl.emulator.statements.stream.ChangeTracking;
import dev.dagctl.emulator.statements.table.TableRules;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Validates the definition of a dynamic table, and changes to it. The rules are documented; most error texts are
 * assumptions.
 */
final class DynamicTableRules {
    private static final Set<String> NOT_INCREMENTAL = Set.of(
            QueryFeatures.SUBQUERY, "EXCEPT", "MINUS", "INTERSECT", "LIMIT", "ROLLUP", "CUBE", "RECURSIVE", "CONNECT");

    private DynamicTableRules() {}

    static void checkProperties(Map<String, String> properties, RoleAccess access) {
        if ("DISABLE".equals(properties.get("SCHEDULER")) == properties.containsKey("TARGET_LAG")) {
            throw compilationError(
                    "A dynamic table needs either TARGET_LAG or SCHEDULER = DISABLE, and cannot have both.");
        }
        for (String property : DynamicTableProperties.ICEBERG_STORAGE) {
            if (properties.containsKey(property) && !properties.containsKey(StoredProperties.SUBTYPE)) {
                throw SqlErrors.invalidProperty(property, CatalogKind.DYNAMIC_TABLE.name());
            }
        }
        if (!properties.containsKey("WAREHOUSE")) {
            throw compilationError("Missing option(s): [WAREHOUSE]");
        }
        for (String property : List.of("WAREHOUSE", "INITIALIZATION_WAREHOUSE")) {
            String warehouse = properties.get(property);
            if (warehouse != null && !access.mayUseWarehouse(warehouse)) {
                throw SqlErrors.doesNotExist(ObjectKey.of(CatalogKind.WAREHOUSE, warehouse));
            }
        }
    }

    static void checkClustering(Map<String, String> properties, List<TableColumn> columns) {
        Optional.ofNullable(properties.get(StoredProperties.CLUSTER_BY))
                .ifPresent(key -> TableRules.checkClustering(key, columns));
    }

    static void checkSources(ObjectKey key, Map<String, String> properties, List<Source> sources) {
        if (sources.stream().noneMatch(source -> source.entry().storedTable().isPresent())) {
            throw SqlErrors.withUnknownCode("SQL compilation error: Dynamic Tables must have at least one base table.");
        }
        Duration own = DynamicTableProperties.parseLag(properties.getOrDefault("TARGET_LAG", ""))
                .orElse(ChronoUnit.FOREVER.getDuration());
        for (Source source : sources) {
            ObjectKey read = source.entry().key();
            if (read.equals(key)) {
                throw compilationError("Dynamic table " + key + " cannot read itself.");
            }
            if (read.kind() == CatalogKind.STREAM
                    || read.kind() == CatalogKind.MATERIALIZED_VIEW
                    || "EXTERNAL".equals(source.entry().property(StoredProperties.SUBTYPE))) {
                throw compilationError("A dynamic table cannot read " + read
                        + ", which is a stream, a materialized view or an external table.");
            }
            if (source.beyondBoundary()) {
                continue;
            }
            if (read.kind() == CatalogKind.DYNAMIC_TABLE && source.throughView()) {
                throw compilationError("A dynamic table cannot read a view that reads the dynamic table " + read + ".");
            }
            if (DynamicTableProperties.parseLag(source.entry().property("TARGET_LAG", ""))
                    .filter(lag -> lag.compareTo(own) > 0)
                    .isPresent()) {
                throw compilationError(
                        "The target lag of " + key + " is shorter than that of " + read + ", which it reads.");
            }
        }
    }

    /** Returns the reason why a query cannot be refreshed incrementally, judging by its tokens alone. */
    static Optional<String> fullRefreshReason(String query) {
        QueryFeatures features = new QueryFeatures(query);
        return features.firstOf(NOT_INCREMENTAL)
                .or(() -> features.firstSelected(QueryFeatures.VOLATILE_FUNCTIONS))
                .map(ChangeTracking::unsupportedMessage);
    }

    /** Documented: an incremental refresh needs change tracking on its base tables, which only their owner can turn on. */
    static Optional<String> changeTrackingProblem(List<CatalogEntry> untracked, RoleAccess access) {
        return untracked.stream()
                .filter(table -> !access.owns(table))
                .findFirst()
                .map(table -> "Change tracking is not enabled on table '" + table.key()
                        + "', and this role cannot enable it.");
    }

    /** Documented: AUTO never chooses incremental refresh downstream of a table that uses full refresh. */
    static Optional<String> upstreamFullRefreshReason(List<Source> sources) {
        return sources.stream()
                .filter(source -> !source.beyondBoundary())
                .map(Source::entry)
                .filter(DynamicTableProperties::usesFullRefresh)
                .findFirst()
                .map(table -> "The upstream dynamic table '" + table.key() + "' uses full refresh.");
    }

    /**
     * Validates CREATE OR ALTER. It may drop any column except a clustering key, and may add or rename columns only at
     * the end of the list. The documentation is unclear about widening a type, so that is rejected.
     */
    static void checkAlteration(CatalogEntry old, Map<String, String> properties, List<TableColumn> columns) {
        if (old.hasProperty(StoredProperties.TRANSIENT) != properties.containsKey(StoredProperties.TRANSIENT)
                || !old.property("INITIALIZE", "ON_CREATE")
                        .equals(properties.getOrDefault("INITIALIZE", "ON_CREATE"))) {
            throw compilationError("CREATE OR ALTER cannot change TRANSIENT or INITIALIZE of " + old.key() + ".");
        }
        if (old.hasProperty(StoredProperties.SUBTYPE) != properties.containsKey(StoredProperties.SUBTYPE)) {
            throw compilationError("CREATE OR ALTER cannot change " + old.key() + " to or from an Iceberg table.");
        }
        Stream.concat(Stream.of(DynamicTableProperties.BACKFILL), DynamicTableProperties.ICEBERG_STORAGE.stream())
                .filter(property -> !Objects.equals(old.property(property), properties.get(property)))
                .findFirst()
                .ifPresent(property -> {
                    throw compilationError("CREATE OR ALTER cannot change " + property + " of " + old.key() + ".");
                });
        List<String> oldNames = old.columns().stream().map(TableColumn::name).toList();
        int previous = -1;
        boolean added = false;
        for (TableColumn column : columns) {
            int was = oldNames.indexOf(column.name());
            if (was < 0) {
                added = true;
                continue;
            }
            if (added || was < previous) {
                throw SqlError.compilation(
                        2830,
                        "0A000",
                        "Cannot move column %s of %s: columns keep their order, and new ones come last."
                                .formatted(column.name(), old.key()));
            }
            checkType(column.name(), old.columns().get(was).type(), column.type());
            previous = was;
        }
        // The documented example: (id, name1, name2) may become (id, name3, name4), but not (id1, name3, name4).
        if (previous < 0 && oldNames.size() > 1) {
            throw SqlError.compilation(2830, "0A000", "Cannot rename all columns of " + old.key() + ".");
        }
        for (SqlToken token : SqlTokenizer.tokenize(old.property(StoredProperties.CLUSTER_BY, ""))) {
            if (token.isName()
                    && oldNames.contains(token.value())
                    && columns.stream().noneMatch(column -> column.name().equals(token.value()))) {
                throw compilationError("Cannot drop column " + token.value() + ", which belongs to a clustering key.");
            }
        }
    }

    private static void checkType(String column, ColumnType from, ColumnType to) {
        // Assumption: lengths above the default are ignored.
        if (!from.asStored().equals(to.asStored())) {
            boolean narrower =
                    from.kind() == to.kind() && (to.length() < from.length() || to.precision() < from.precision());
            throw SqlError.compilation(
                    narrower ? 40050 : 2108,
                    "22000",
                    "cannot change column %s from type %s to %s".formatted(column, from.sql(), to.sql()));
        }
    }

    private static SqlError compilationError(String detail) {
        return SqlErrors.compilationError("%s", detail);
    }
}
