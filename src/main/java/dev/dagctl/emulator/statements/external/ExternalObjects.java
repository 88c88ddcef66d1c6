package dev.dagctl.emulator.statements.external;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.PrivilegeGrant;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.statements.core.ResultBuilder;
import dev.dagctl.emulator.statements.core.ShowColumns;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.core.StoredProperties;
import dev.dagctl.emulator.statements.ddl.ObjectCreation;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Creates and lists git repositories and integrations. The emulator stores their properties and connects to
 * nothing.
 */
public final class ExternalObjects {

    private ExternalObjects() {}

    public static SqlResult create(StatementRequest request, ObjectCreation creation) {
        Map<String, String> properties = creation.properties();
        creation.readOptions();
        request.cursor().expectEnd();
        CatalogKind kind = creation.key().kind();
        if (kind == CatalogKind.INTEGRATION && !properties.containsKey(StoredProperties.SUBTYPE)) {
            throw SqlError.unsupported("this type of integration");
        }
        if (properties.getOrDefault("TYPE", "").equalsIgnoreCase("WEBHOOK")) {
            if (!properties.getOrDefault("WEBHOOK_URL", "").startsWith("https://")) {
                throw SqlErrors.compilationError(
                        "A webhook integration needs a WEBHOOK_URL that starts with https://.");
            }
            if (properties.containsKey("WEBHOOK_BODY_TEMPLATE")
                    && !properties
                            .getOrDefault("WEBHOOK_HEADERS", "")
                            .toLowerCase(Locale.ROOT)
                            .contains("content-type")) {
                throw SqlErrors.compilationError("WEBHOOK_BODY_TEMPLATE needs a Content-Type in WEBHOOK_HEADERS.");
            }
        }
        if (kind == CatalogKind.GIT_REPOSITORY) {
            if (!properties.containsKey("ORIGIN") || !properties.containsKey("API_INTEGRATION")) {
                throw SqlErrors.compilationError("Missing option(s): [API_INTEGRATION, ORIGIN]");
            }
            requireIntegration(request, properties.getOrDefault("API_INTEGRATION", ""), "API");
        }
        return creation.install(null);
    }

    /** Documented: a role that refers to an integration needs USAGE on it. */
    public static void requireIntegration(StatementRequest request, String name, String subtype) {
        usableIntegration(request, name, subtype);
    }

    static CatalogEntry usableIntegration(StatementRequest request, String name, String subtype) {
        CatalogEntry integration = request.access()
                .require(request.access().get(ObjectKey.of(CatalogKind.INTEGRATION, name)), PrivilegeGrant.USAGE);
        if (!subtype.equals(integration.property(StoredProperties.SUBTYPE))) {
            throw SqlErrors.compilationError("Integration %s is not of the type %s.", integration.key(), subtype);
        }
        return integration;
    }

    /**
     * Returns the stage or git repository of a path such as {@code @db.s.code/lib/a.py}. The role must be able to read
     * it.
     */
    public static CatalogEntry requireStage(StatementRequest request, String path) {
        if (!path.startsWith("@")) {
            throw SqlErrors.compilationError("'%s' is not a path on a stage.", path);
        }
        ObjectKey key = request.scope()
                .key(CatalogKind.STAGE, QualifiedName.parse(path.substring(1).split("/", 2)[0]));
        CatalogEntry stage = request.access()
                .find(key)
                .or(() -> request.access().find(new ObjectKey(CatalogKind.GIT_REPOSITORY, key.path())))
                .orElseThrow(() -> SqlErrors.doesNotExist(key));
        return request.access().require(stage, "READ", PrivilegeGrant.USAGE);
    }

    /** Documented columns that have no meaning in the emulator are left out. */
    public static ResultBuilder<CatalogEntry> listing(CatalogKind kind) {
        if (kind == CatalogKind.INTEGRATION) {
            return new ResultBuilder<CatalogEntry>()
                    .text("name", CatalogEntry::name)
                    .text("type", entry -> entry.property("TYPE", "").toUpperCase(Locale.ROOT))
                    .text("category", entry -> entry.property(StoredProperties.SUBTYPE))
                    .text("enabled", entry -> entry.property("ENABLED", "true").toLowerCase(Locale.ROOT))
                    .text("comment", CatalogEntry::comment)
                    .time("created_on", CatalogEntry::createdOn);
        }
        return ShowColumns.schemaObject()
                .text("origin", entry -> entry.property("ORIGIN"))
                .text("api_integration", entry -> entry.property("API_INTEGRATION"))
                .text("git_credentials", entry -> entry.property("GIT_CREDENTIALS"))
                .text("owner", CatalogEntry::owner)
                .text("comment", CatalogEntry::comment)
                .constant("ROLE", "owner_role_type");
    }

    /** Lists only the properties that were set. */
    public static SqlResult describe(CatalogEntry entry) {
        return new ResultBuilder<String>()
                .text("property", name -> name)
                .text("property_value", entry::property)
                .build(List.copyOf(entry.withPropertiesUnset(List.of(StoredProperties.SUBTYPE))
                        .properties()
                        .keySet()));
    }
}
