package dev.dagctl.account.transport;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.connection.ConnectionKey;
import dev.dagctl.account.connection.ConnectionSettings;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Json;
import dev.dagctl.sql.Sql;
import java.util.Locale;

/** Applies the session settings that cannot be passed in the login. */
public final class SessionSetup {
    private SessionSetup() {}

    /** Applies the connection's secondary_roles, which neither the driver's login nor a SQL API request accepts. */
    public static void applySecondaryRoles(Transport transport, ConnectionSettings settings) {
        String configured = settings.get(ConnectionKey.SECONDARY_ROLES).toUpperCase(Locale.ROOT);
        if (configured.isEmpty() || configured.equals("DEFAULT")) {
            return;
        }
        if (!configured.equals("ALL") && !configured.equals("NONE")) {
            throw settings.error("secondary_roles is neither ALL nor NONE", null);
        }
        // A session whose token is restricted to one role rejects USE, even if it would change nothing.
        String current = Json.parse(transport
                        .execute(Sql.of("SELECT CURRENT_SECONDARY_ROLES() AS NAME"))
                        .rows()
                        .get(0)
                        .text("name"))
                .path("value")
                .asText();
        if (configured.equalsIgnoreCase(current.isEmpty() ? "NONE" : current)) {
            return;
        }
        try {
            transport.execute(Sql.of("USE SECONDARY ROLES %s", Sql.keywords(configured)));
        } catch (SqlErrorException error) {
            throw new DagctlException(
                    settings.error("cannot apply secondary_roles: " + error.reason(), null)
                            .reason(),
                    "the SQL API and restricted sessions keep the user's default: ALTER USER ... SET DEFAULT_SECONDARY_ROLES = (%s);"
                            .formatted(configured.equals("ALL") ? "'ALL'" : ""),
                    error);
        }
    }
}
