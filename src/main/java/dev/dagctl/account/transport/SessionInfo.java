package dev.dagctl.account.transport;

import dev.dagctl.model.result.Row;
import dev.dagctl.sql.Sql;
import java.time.Instant;

/**
 * What the account reports about a session.
 *
 * @param warehouse empty if the session has none
 * @param now the time on the account's clock
 */
public record SessionInfo(String user, String role, String warehouse, Instant now) {
    static SessionInfo read(Transport transport) {
        Row row = transport
                .execute(
                        Sql.of(
                                "SELECT CURRENT_USER() AS USER_NAME, CURRENT_ROLE() AS ROLE_NAME, CURRENT_WAREHOUSE() AS WAREHOUSE_NAME, CURRENT_TIMESTAMP() AS NOW"))
                .rows()
                .get(0);
        return new SessionInfo(
                row.text("user_name"),
                row.text("role_name"),
                row.text("warehouse_name"),
                row.instant("now").orElseThrow());
    }
}
