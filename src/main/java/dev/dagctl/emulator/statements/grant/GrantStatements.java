package dev.dagctl.emulator.statements.grant;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.PrivilegeGrant;
import dev.dagctl.emulator.catalog.RoleAccess;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.catalog.TaskDetail;
import dev.dagctl.emulator.catalog.TaskGraphDetail;
import dev.dagctl.emulator.catalog.TaskLinks;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.parsing.SqlToken;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.core.StoredProperties;
import dev.dagctl.emulator.statements.pipe.PipeStatements;
import dev.dagctl.emulator.statements.stage.StageStatements;
import dev.dagctl.emulator.statements.task.TaskGraphRules;
import dev.dagctl.emulator.statements.task.TaskRules;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Runs GRANT and REVOKE, as documented. Most error texts are assumptions. */
public final class GrantStatements {
    /**
     * The objects named after ON.
     *
     * @param key the object, or the container for ALL and FUTURE
     */
    private record Target(CatalogKind kind, ObjectKey key, boolean all, boolean future) {}

    private GrantStatements() {}

    public static SqlResult grant(StatementRequest request) {
        return request.catalog()
                .atomicallyGet(() ->
                        request.cursor().accept("ROLE") ? changeMembership(request, true) : grantPrivileges(request));
    }

    public static SqlResult revoke(StatementRequest request) {
        return request.catalog()
                .atomicallyGet(() ->
                        request.cursor().accept("ROLE") ? changeMembership(request, false) : revokePrivileges(request));
    }

    /** Returns the entry with a new owner. A task or task graph whose owner changes is suspended. */
    public static CatalogEntry withNewOwner(String role, CatalogEntry entry, Instant now) {
        CatalogEntry moved = entry.withOwner(role);
        return (entry.detail() instanceof TaskDetail || entry.detail() instanceof TaskGraphDetail)
                        && entry.status().started()
                ? moved.withStatus(entry.status().suspended(now, "GRANT_OWNERSHIP"))
                : moved;
    }

    private static SqlResult grantPrivileges(StatementRequest request) {
        SqlCursor cursor = request.cursor();
        List<String> named = parsePrivileges(cursor);
        Target target = parseTarget(request);
        cursor.expect("TO");
        ObjectKey role = parseRole(request);
        boolean option = cursor.accept("WITH", "GRANT", "OPTION");
        boolean ownership = named.equals(List.of(PrivilegeGrant.OWNERSHIP));
        boolean copy = ownership && cursor.accept("COPY", "CURRENT", "GRANTS");
        boolean clear = ownership && !copy && cursor.accept("REVOKE", "CURRENT", "GRANTS");
        cursor.expectEnd();
        List<ObjectKey> keys = keys(request, target);
        for (ObjectKey key : keys) {
            if (ownership && !target.future()) {
                transferOwnership(request, request.catalog().get(key), role, target.all(), copy, clear);
                continue;
            }
            CatalogEntry entry = request.catalog().get(key);
            if (key.kind() == CatalogKind.STAGE && !target.all()) {
                StageStatements.requireGrantable(entry, named, role);
            }
            List<PrivilegeGrant> grants = new ArrayList<>(entry.grants());
            for (PrivilegeGrant grant : grants(request, entry, target, named, role, option)) {
                if (ownership) {
                    grants.removeIf(old ->
                            old.privilege().equals(PrivilegeGrant.OWNERSHIP) && old.futureKind() == grant.futureKind());
                }
                grants.removeIf(old -> option && old.isEquivalentTo(grant));
                if (grants.stream().noneMatch(grant::isEquivalentTo)) {
                    grants.add(grant);
                }
            }
            request.catalog().put(entry.withGrants(grants));
        }
        return resultFor(target, keys);
    }

    private static SqlResult revokePrivileges(StatementRequest request) {
        SqlCursor cursor = request.cursor();
        boolean optionOnly = cursor.accept("GRANT", "OPTION", "FOR");
        List<String> named = parsePrivileges(cursor);
        Target target = parseTarget(request);
        cursor.expect("FROM");
        ObjectKey role = parseRole(request);
        boolean cascade = !cursor.accept("RESTRICT") && cursor.accept("CASCADE");
        cursor.expectEnd();
        List<ObjectKey> keys = keys(request, target);
        for (ObjectKey key : keys) {
            CatalogEntry entry = request.catalog().get(key);
            List<PrivilegeGrant> grants = new ArrayList<>(entry.grants());
            for (PrivilegeGrant revoked : grants(request, entry, target, named, role, false)) {
                boolean couldPassOn = grants.stream().anyMatch(old -> old.isEquivalentTo(revoked) && old.grantOption());
                if (grants.removeIf(revoked::isEquivalentTo) && optionOnly) {
                    grants.add(revoked);
                }
                if (couldPassOn
                        && !role.name().equals(entry.owner())
                        && grants.removeIf(old -> old.privilege().equals(revoked.privilege())
                                && old.grantedBy().equals(role.name()))
                        && !cascade) {
                    throw SqlErrors.withUnknownCode(
                            "Role %s has passed %s on to others. Use CASCADE.", role, revoked.privilege());
                }
            }
            request.catalog().put(entry.withGrants(grants));
        }
        return resultFor(target, keys);
    }

    private static SqlResult changeMembership(StatementRequest request, boolean granting) {
        SqlCursor cursor = request.cursor();
        ObjectCatalog catalog = request.catalog();
        List<ObjectKey> roles = cursor.commaSeparated(() -> request.parseKey(CatalogKind.ROLE));
        cursor.expect(granting ? "TO" : "FROM");
        ObjectKey member = cursor.accept("USER")
                ? catalog.get(request.parseKey(CatalogKind.USER)).key()
                : parseRole(request);
        cursor.expectEnd();
        for (ObjectKey key : roles) {
            CatalogEntry role = catalog.get(key);
            requireOwnerOrManager(request, role);
            if (granting
                    && member.kind() == CatalogKind.ROLE
                    && RoleAccess.ofRole(catalog, role.name()).includesRole(member.name())
                    && !member.name().equals(ObjectCatalog.PUBLIC)) {
                throw SqlErrors.withUnknownCode("Granting role %s to role %s would form a cycle.", key, member);
            }
            List<PrivilegeGrant> grants = new ArrayList<>(role.grants());
            if (grants.removeIf(
                    grant -> grant.grantee().equals(member) && grant.grantedBy().isEmpty())) {
                if (granting) {
                    continue;
                }
                throw SqlErrors.withUnknownCode(
                        "Role %s was granted to %s by the system and cannot be revoked.", key, member);
            }
            grants.removeIf(grant -> grant.grantee().equals(member));
            if (granting) {
                grants.add(
                        new PrivilegeGrant(PrivilegeGrant.USAGE, member, false, request.role(), catalog.now(), null));
            }
            catalog.put(role.withGrants(grants));
        }
        return StatementRequest.success();
    }

    /**
     * Transfers ownership. A single task must be suspended, and loses its links; with ALL TASKS, the tasks keep theirs.
     */
    private static void transferOwnership(
            StatementRequest request, CatalogEntry entry, ObjectKey role, boolean all, boolean copy, boolean clear) {
        ObjectCatalog catalog = request.catalog();
        requireOwnerOrManager(request, entry);
        if (entry.owner().isEmpty()) {
            throw SqlErrors.insufficientPrivileges(entry.key());
        }
        Optional<PrivilegeGrant> dependent = entry.grants().stream()
                .filter(grant -> grant.futureKind() == null && entry.key().kind() != CatalogKind.ROLE)
                .findFirst();
        if (dependent.isPresent() && !copy && !clear) {
            throw new SqlError(
                    3036,
                    "23001",
                    "SQL execution error: Dependent grant of privilege '%s' on securable '%s' to role '%s' exists."
                                    .formatted(
                                            dependent.get().privilege(),
                                            entry.key(),
                                            dependent.get().grantee())
                            + " It must be revoked first.");
        }
        CatalogEntry moved = clear
                ? entry.withGrants(entry.grants().stream()
                        .filter(grant -> grant.futureKind() != null)
                        .toList())
                : entry;
        if (entry.detail() instanceof TaskDetail task && !all && !entry.owner().equals(role.name())) {
            TaskLinks links = new TaskLinks(catalog, entry.key().parent());
            TaskRules.requireSuspendedRoot(catalog, entry);
            TaskGraphRules.requireUncommitted(catalog, entry);
            if (task.started()) {
                throw SqlErrors.withUnknownCode(
                        "Task %s must be suspended before its ownership is transferred.", entry.key());
            }
            TaskRules.removeLinksTo(catalog, links, entry);
            moved = moved.withPropertiesUnset(List.of("FINALIZE"))
                    .withDetail(task.withPredecessors(List.of()).suspended(catalog.now(), "GRANT_OWNERSHIP"));
        }
        if (entry.key().kind() == CatalogKind.PIPE && !entry.owner().equals(role.name())) {
            moved = PipeStatements.transferred(catalog, moved);
        }
        catalog.put(withNewOwner(role.name(), moved, catalog.now()));
    }

    /** Checks that the role may grant or revoke the named privileges on one object, and returns them as grants. */
    private static List<PrivilegeGrant> grants(
            StatementRequest request,
            CatalogEntry entry,
            Target target,
            List<String> named,
            ObjectKey role,
            boolean option) {
        RoleAccess access = request.access();
        boolean manager = access.hasOnAccount("MANAGE GRANTS");
        CatalogEntry schema = entry.key().kind().nameParts() == 3
                ? request.catalog().get(entry.key().parent())
                : entry;
        boolean managed = schema.hasProperty(StoredProperties.MANAGED_ACCESS);
        List<PrivilegeGrant> grants = new ArrayList<>();
        for (String privilege : named.equals(List.of("ALL")) ? target.kind().privileges() : named) {
            if (!target.kind().privileges().contains(privilege)
                    && !(target.future() && privilege.equals(PrivilegeGrant.OWNERSHIP))) {
                throw SqlError.compilation(
                        3008,
                        "42601",
                        "Invalid object type '%s' for privilege '%s'.".formatted(target.kind(), privilege));
            }
            boolean own = managed ? access.owns(schema) : !target.future() && access.mayGrant(entry, privilege);
            if (!manager && !own) {
                throw SqlErrors.insufficientPrivileges(entry.key());
            }
            String grantor = own || entry.owner().isEmpty() ? request.role() : entry.owner();
            grants.add(new PrivilegeGrant(
                    privilege, role, option, grantor, request.catalog().now(), target.future() ? target.kind() : null));
        }
        return grants;
    }

    private static void requireOwnerOrManager(StatementRequest request, CatalogEntry entry) {
        if (!request.access().hasOnAccount("MANAGE GRANTS")) {
            request.access().require(entry);
        }
    }

    private static List<String> parsePrivileges(SqlCursor cursor) {
        if (cursor.at("DATABASE", "ROLE") || cursor.at("APPLICATION", "ROLE")) {
            throw SqlError.unsupported("database and application roles");
        }
        return cursor.commaSeparated(() -> {
            List<String> words = new ArrayList<>();
            do {
                words.add(cursor.expect(SqlToken.Kind.WORD).value());
            } while (!cursor.at(",") && !cursor.at("ON"));
            return String.join(" ", words).replace("ALL PRIVILEGES", "ALL");
        });
    }

    private static Target parseTarget(StatementRequest request) {
        SqlCursor cursor = request.cursor();
        cursor.expect("ON");
        boolean all = cursor.accept("ALL");
        boolean future = !all && cursor.accept("FUTURE");
        CatalogKind kind = request.parseKind(all || future).orElseThrow(request::unsupported);
        if (!all && !future) {
            return new Target(
                    kind, kind == CatalogKind.ACCOUNT ? ObjectKey.ACCOUNT : request.parseKey(kind), false, false);
        }
        cursor.expect("IN");
        CatalogKind container = request.parseKind(false)
                .filter(found -> (found == CatalogKind.DATABASE || found == CatalogKind.SCHEMA)
                        && found.nameParts() < kind.nameParts())
                .orElseThrow(cursor::unexpected);
        return new Target(kind, request.parseKey(container), all, future);
    }

    private static List<ObjectKey> keys(StatementRequest request, Target target) {
        request.findTarget(target.key(), false);
        if (!target.all()) {
            return List.of(target.key());
        }
        return request.catalog().list(target.kind(), target.key()).stream()
                .filter(entry ->
                        request.access().canSee(entry) && !entry.owner().isEmpty())
                .map(CatalogEntry::key)
                .toList();
    }

    private static ObjectKey parseRole(StatementRequest request) {
        SqlCursor cursor = request.cursor();
        if (cursor.at("DATABASE", "ROLE") || cursor.at("USER") || cursor.at("SHARE") || cursor.at("APPLICATION")) {
            throw SqlError.unsupported("grants to anything but an account role");
        }
        cursor.accept("ROLE");
        return request.catalog().get(request.parseKey(CatalogKind.ROLE)).key();
    }

    private static SqlResult resultFor(Target target, List<ObjectKey> keys) {
        return target.all()
                ? StatementRequest.status("Statement executed successfully. " + keys.size() + " objects affected.")
                : StatementRequest.success();
    }
}
