package dev.dagctl.account.inspect;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.InvalidTextException;
import dev.dagctl.common.system.ParallelRequests;
import dev.dagctl.model.result.Row;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.SchemaName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The privileges of the session's role, including those inherited from the roles granted to it. Each role takes one
 * request, so the hierarchy is read only as far as a question needs.
 */
public final class RolePrivileges {
    public static final String ACCOUNT = "ACCOUNT";

    private static final int MAX_ROLES = 500;

    private record Privilege(String privilege, String on, String name) {}

    private final Transport transport;
    private final Identifier role;
    private final Set<Identifier> databases;
    private final Set<String> roles = new HashSet<>();
    private final Set<Privilege> grantedPrivileges = new HashSet<>();
    private boolean complete = true;

    private final Set<Sql> seen = new HashSet<>();
    private List<Sql> unread;

    private RolePrivileges(Transport transport, Identifier role, Set<Identifier> databases) {
        this.transport = transport;
        this.databases = databases;
        this.role = role;
        this.unread = List.of(Sql.of("ROLE %s", Sql.name(role)));
        roles.addAll(List.of(role.name(), "PUBLIC"));
    }

    /**
     * Reads the privileges. Database roles are followed only in the databases of these schemas: others have no
     * privileges there, and PUBLIC has many roles of the SNOWFLAKE database, whose grants may not be readable.
     */
    public static RolePrivileges read(Transport transport, Collection<SchemaName> schemas) {
        return new RolePrivileges(
                transport,
                currentRole(transport),
                schemas.stream().map(SchemaName::database).collect(Collectors.toSet()));
    }

    public static Identifier currentRole(Transport transport) {
        return new Identifier(transport.session().role());
    }

    /** Reads the hierarchy level by level, until the condition holds or no role is left. */
    private synchronized boolean readUntil(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            if (unread.isEmpty() || seen.size() >= MAX_ROLES) {
                return false;
            }
            List<Optional<List<Row>>> grants = ParallelRequests.map(unread, grantee -> grantsTo(transport, grantee));
            seen.addAll(unread);
            unread = Stream.concat(
                            grants.stream().flatMap(rows -> add(rows).stream()), Stream.of(Sql.of("ROLE PUBLIC")))
                    .filter(grantee -> !seen.contains(grantee))
                    .distinct()
                    .toList();
        }
        return true;
    }

    private static Optional<List<Row>> grantsTo(Transport transport, Sql grantee) {
        try {
            return Optional.of(
                    transport.execute(Sql.of("SHOW GRANTS TO %s", grantee)).rows());
        } catch (SqlErrorException forbiddenOrTooMany) {
            return Optional.empty();
        }
    }

    /** Records the grants, and returns the granted roles that must be followed. */
    private List<Sql> add(Optional<List<Row>> grants) {
        complete &= grants.isPresent();
        List<Sql> granted = new ArrayList<>();
        for (Row row : grants.orElse(List.of())) {
            String on = row.text("granted_on").replace('_', ' ');
            List<Identifier> name = path(row.text("name"));
            // An inherited grant on everything in a container does not list the objects that it covers.
            complete &= !row.text("is_inherited").equalsIgnoreCase("true");
            grantedPrivileges.add(new Privilege(
                    row.text("privilege"),
                    on,
                    on.equals(ACCOUNT) ? "" : Sql.path(name).toString()));
            boolean followed = on.equals("ROLE")
                    || (on.equals("DATABASE ROLE") && (name.size() == 1 || databases.contains(name.get(0))));
            if (row.text("privilege").equals("USAGE") && followed) {
                roles.add(name.get(name.size() - 1).name());
                granted.add(Sql.of("%s %s", Sql.keywords(on), Sql.path(name)));
            }
        }
        return granted;
    }

    private static List<Identifier> path(String reported) {
        try {
            return Identifier.parsePath(reported);
        } catch (InvalidTextException signatureOrBareName) {
            return List.of(new Identifier(reported));
        }
    }

    public Identifier role() {
        return role;
    }

    /** False if some grants could not be read, so the role may have a privilege that seems to be missing. */
    public boolean complete() {
        return readUntil(() -> unread.isEmpty()) && complete;
    }

    public boolean includes(String otherRole) {
        return readUntil(() -> roles.contains(otherRole));
    }

    /** Whether the role has the privilege on an object. For an account-level privilege, the name is empty. */
    public boolean has(String privilege, String on, Sql name) {
        return readUntil(() -> grantedPrivileges.contains(new Privilege(privilege, on, name.toString()))
                || grantedPrivileges.contains(new Privilege("OWNERSHIP", on, name.toString()))
                || (on.equals(ACCOUNT) && roles.contains("ACCOUNTADMIN")));
    }
}
