package dev.dagctl.emulator.statements.command;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.catalog.TaskLinks;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.grant.GrantStatements;
import dev.dagctl.emulator.statements.policy.PolicyStatements;
import dev.dagctl.emulator.statements.table.TableKeys;
import dev.dagctl.emulator.statements.task.TaskGraphStatements;
import dev.dagctl.emulator.statements.task.TaskRules;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Runs DROP for any kind of object. UNDROP is not supported, so nothing is retained. */
public final class DropStatement {
    private DropStatement() {}

    public static SqlResult run(StatementRequest request) {
        SqlCursor cursor = request.cursor();
        CatalogKind kind = request.parseKind(false)
                .filter(found -> found != CatalogKind.ACCOUNT)
                .orElseThrow(request::unsupported);
        boolean ifExists = cursor.accept("IF", "EXISTS");
        ObjectKey key = request.parseKey(kind);
        boolean restricted = Set.of(CatalogKind.DATABASE, CatalogKind.SCHEMA, CatalogKind.TABLE, CatalogKind.SEQUENCE)
                        .contains(kind)
                && !cursor.accept("CASCADE")
                && cursor.accept("RESTRICT");
        cursor.expectEnd();
        SqlResult dropped = StatementRequest.status(key.name() + " successfully dropped.");
        if (kind == CatalogKind.VIEW
                && request.session().temporaryViews().remove(new ObjectKey(CatalogKind.TABLE, key.path())) != null) {
            return dropped;
        }
        StoredTable temporary = request.session().temporaryTables().remove(key);
        if (temporary != null) {
            request.freeIfUnreferenced(temporary);
            return dropped;
        }
        return request.catalog().atomicallyGet(() -> {
            if (kind == CatalogKind.TABLE
                    && request.access()
                            .find(new ObjectKey(CatalogKind.DYNAMIC_TABLE, key.path()))
                            .isPresent()) {
                // Public pipelines do this, but the documentation does not say that it works.
                throw SqlError.unsupported("DROP TABLE of a dynamic table");
            }
            Optional<CatalogEntry> found = request.findTarget(key, ifExists);
            if (restricted && kind == CatalogKind.TABLE) {
                found.ifPresent(table -> TableKeys.requireUnreferenced(request.catalog(), table));
            }
            found.ifPresent(entry -> remove(request, request.access().require(entry)));
            return found.isPresent()
                    ? dropped
                    : StatementRequest.status(
                            "Drop statement executed successfully (" + key.name() + " already dropped).");
        });
    }

    static void remove(StatementRequest request, CatalogEntry entry) {
        ObjectCatalog catalog = request.catalog();
        ObjectKey key = entry.key();
        switch (key.kind()) {
            case TASK -> {
                TaskLinks links = new TaskLinks(catalog, key.parent());
                TaskRules.prepareRemoval(catalog, links, entry, false);
                TaskRules.removeLinksTo(catalog, links, entry);
            }
            case TASK_GRAPH -> TaskGraphStatements.release(catalog, entry);
            case ROLE, USER -> removeGrantee(request, key);
            default -> {}
        }
        boolean holdsOthers = key.kind() == CatalogKind.DATABASE || key.kind() == CatalogKind.SCHEMA;
        List<CatalogEntry> dropped = holdsOthers ? catalog.listRecursively(key) : List.of(entry);
        PolicyStatements.requireUnused(catalog, dropped);
        for (CatalogEntry each : dropped) {
            each.allStoredTables().forEach(request::freeIfUnreferenced);
            catalog.remove(each.key());
        }
    }

    /**
     * Removes the grants to a dropped role or user. Documented: a dropped role's objects go to the role that dropped
     * it.
     */
    private static void removeGrantee(StatementRequest request, ObjectKey grantee) {
        if (grantee.equals(ObjectKey.of(CatalogKind.ROLE, request.role()))
                || grantee.equals(ObjectKey.of(CatalogKind.USER, ObjectCatalog.DEFAULT_USER))) {
            throw SqlErrors.withUnknownCode(
                    "%s %s is in use and cannot be dropped.", grantee.kind().label(), grantee);
        }
        for (CatalogEntry entry : request.catalog().listRecursively(ObjectKey.ACCOUNT)) {
            CatalogEntry left = entry.withGrants(entry.grants().stream()
                    .filter(grant -> !grant.grantee().equals(grantee))
                    .toList());
            if (grantee.equals(ObjectKey.of(CatalogKind.ROLE, entry.owner()))) {
                left = GrantStatements.withNewOwner(
                        request.role(), left, request.catalog().now());
            }
            if (!left.equals(entry)) {
                request.catalog().put(left);
            }
        }
    }
}
