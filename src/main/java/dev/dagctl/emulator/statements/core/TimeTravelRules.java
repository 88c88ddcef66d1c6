package dev.dagctl.emulator.statements.core;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.ParameterDefinition;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.result.SqlError;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** The documented limits of AT and BEFORE. */
public final class TimeTravelRules {
    private TimeTravelRules() {}

    /** Throws unless the time is in the past, within the table's retention and not before its creation. */
    public static void requireAvailable(ObjectCatalog catalog, CatalogEntry table, Instant time) {
        Instant now = catalog.now();
        if (time.isAfter(now)) {
            throw SqlErrors.withUnknownCode("Future data is not yet available for table %s.", table.name());
        }
        long days = ParameterDefinition.named("DATA_RETENTION_TIME_IN_DAYS").numberOn(table, catalog);
        Duration retention = Duration.ofDays(table.hasProperty(StoredProperties.TRANSIENT) ? Math.min(1, days) : days);
        if (!time.isAfter(now.minus(retention))
                || days == 0
                || time.isBefore(table.createdOn().truncatedTo(ChronoUnit.MILLIS))) {
            throw notAvailable(table);
        }
    }

    public static SqlError notAvailable(CatalogEntry table) {
        return new SqlError(
                707,
                "02000",
                "Time travel data is not available for table " + table.name()
                        + ". The requested time is either beyond the allowed time travel period or before the object creation time.");
    }
}
