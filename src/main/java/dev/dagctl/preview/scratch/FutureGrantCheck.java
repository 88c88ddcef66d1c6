package dev.dagctl.preview.scratch;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.system.OnceMap;
import dev.dagctl.model.result.Row;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.SchemaName;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;

/** Refuses a database in which another role would get access to the copies that a preview makes. */
public final class FutureGrantCheck {
    private static final Set<String> READING = Set.of("SELECT", "OWNERSHIP", "ALL", "ALL PRIVILEGES");
    private static final Set<String> TYPES_WITH_ROWS = Set.of("TABLE", "VIEW", "STREAM");
    private static final Set<String> ROUTINES = Set.of("FUNCTION", "PROCEDURE");

    private final Transport transport;
    private final Identifier database;
    private final OnceMap<String, Boolean> probed = new OnceMap<>();

    public FutureGrantCheck(Transport transport, Identifier database) {
        this.transport = transport;
        this.database = database;
    }

    public void requireNoFutureGrants() {
        List<Row> grants = SqlErrorException.unlessMissing(() -> transport
                        .execute(Sql.of("SHOW FUTURE GRANTS IN DATABASE %s", Sql.name(database)))
                        .rows())
                .orElse(List.of());
        refuse(
                grants.stream().filter(FutureGrantCheck::exposesRows).toList(),
                row -> "%s on future %ss"
                        .formatted(row.text("privilege"), row.text("grant_on").toLowerCase(Locale.ROOT)));
    }

    /** A routine reads with its owner's rights, and the owner of a schema with managed access decides all grants in it. */
    private static boolean exposesRows(Row grant) {
        String type = grant.text("grant_on");
        String privilege = grant.text("privilege");
        return ROUTINES.contains(type)
                || (TYPES_WITH_ROWS.contains(type) && READING.contains(privilege))
                || (type.equals("SCHEMA") && privilege.equals("OWNERSHIP"));
    }

    /** Tries an empty table in the first schema, because the role may not be shown every grant that will apply. */
    void requireNoGrantsIn(SchemaName schema) {
        probed.get("", () -> {
            Sql table = Sql.of("TABLE %s", Sql.name(schema.object(new Identifier("DAGCTL_EMPTY"))));
            List<Row> grants = transport
                    .execute(List.of(
                            Sql.of("CREATE TRANSIENT %s (N INT)", table),
                            Sql.of("SHOW GRANTS ON %s", table),
                            Sql.of("DROP %s", table)))
                    .get(1)
                    .rows();
            refuse(
                    grants.stream()
                            .filter(row -> row.text("privilege").equals("SELECT"))
                            .toList(),
                    row -> "SELECT on new tables");
            return true;
        });
    }

    private void refuse(List<Row> grants, Function<Row, String> what) {
        if (grants.isEmpty()) {
            return;
        }
        String role = transport
                .execute(Sql.of("SELECT CURRENT_ROLE() AS NAME"))
                .rows()
                .get(0)
                .text("name");
        List<String> exposing = grants.stream()
                .filter(row -> !row.text("grantee_name").equals(role))
                .map(row -> "%s to %s".formatted(what.apply(row), row.text("grantee_name")))
                .toList();
        if (!exposing.isEmpty()) {
            throw new DagctlException(
                    "the future grants of %s would expose the preview's copies: %s"
                            .formatted(database, Messages.list(exposing)),
                    "pass --scratch with a database that has no future grants");
        }
    }
}
