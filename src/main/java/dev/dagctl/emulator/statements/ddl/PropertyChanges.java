package dev.dagctl.emulator.statements.ddl;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectDetail;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.core.StoredProperties;
import java.util.List;
import java.util.Map;

/** Parses the ALTER actions that only change the properties of an object. */
public final class PropertyChanges {
    private PropertyChanges() {}

    /** Parses a change of properties, and returns the changed entry. */
    public static CatalogEntry apply(StatementRequest request, CatalogEntry entry) {
        SqlCursor cursor = request.cursor();
        CatalogKind kind = entry.key().kind();
        CatalogEntry changed;
        boolean securable = entry.detail() instanceof ObjectDetail.View || kind.isRoutine();
        boolean clustered = entry.storedTable().isPresent() || kind == CatalogKind.MATERIALIZED_VIEW;
        if (securable && (cursor.at("SET", "SECURE") || cursor.at("UNSET", "SECURE"))) {
            changed = withFlag(entry, "SECURE", cursor.next().is("SET"));
            cursor.next();
        } else if (cursor.accept("SET")) {
            changed = entry.withPropertiesSet(PropertyParser.parseSet(cursor, kind));
        } else if (cursor.accept("UNSET")) {
            changed = entry.withPropertiesUnset(PropertyParser.parseUnset(cursor, kind));
        } else if (clustered && cursor.accept("CLUSTER", "BY")) {
            cursor.accept("LINEAR");
            changed = entry.withPropertiesSet(
                    Map.of(StoredProperties.CLUSTER_BY, cursor.parenthesized().strip()));
        } else if (clustered && cursor.accept("DROP", "CLUSTERING", "KEY")) {
            changed = entry.withPropertiesUnset(List.of(StoredProperties.CLUSTER_BY));
        } else {
            throw request.unsupported();
        }
        cursor.expectEnd();
        return changed;
    }

    public static CatalogEntry withFlag(CatalogEntry entry, String flag, boolean on) {
        return on ? entry.withPropertiesSet(Map.of(flag, "true")) : entry.withPropertiesUnset(List.of(flag));
    }
}
