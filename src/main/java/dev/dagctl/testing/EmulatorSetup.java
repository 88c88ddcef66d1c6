package dev.dagctl.testing;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.Governance;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.stream.Stream;

/** Prepares an empty emulator for a project, and adapts the project's objects to an account that has nothing else. */
public final class EmulatorSetup {
    /**
     * Settings that name a user, a secret or an integration, or that attach a policy or a tag. What those do is not in
     * the project, and a substitute that lets everything through is the same as none.
     */
    private static final Set<String> ACCOUNT_SETTINGS = Set.of(
            TaskKind.NOTIFY,
            "execute_as_user",
            "error_integration",
            "success_integration",
            "storage_integration",
            "integration",
            "external_access_integrations",
            "secrets");

    private static final List<String> WAREHOUSE_SETTINGS = List.of(TaskKind.WAREHOUSE, "initialization_warehouse");

    private EmulatorSetup() {}

    public static ObjectSpec withoutAccountSettings(ObjectSpec object) {
        boolean isDynamicTable = object.id().type().equals(Kinds.DYNAMIC_TABLE.type());
        return object.withoutGrants(object.grants())
                .withoutProperties(key -> ACCOUNT_SETTINGS.contains(key)
                        || Governance.isKey(key)
                        || (isDynamicTable && (key.equals("execute_as") || key.endsWith("secondary_roles"))));
    }

    /** Whether Snowflake itself provides the object, so that no project can declare it. */
    static boolean isBuiltIn(QualifiedName name) {
        return name.schema().database().name().equals("SNOWFLAKE")
                || name.schema().schema().name().equals("INFORMATION_SCHEMA");
    }

    /**
     * Creates the databases, schemas and warehouses, and the stages and sequences that the project only uses.
     *
     * @param external the objects that the project uses, and neither declares nor creates
     */
    static void prepare(
            Transport transport,
            Stream<SchemaName> schemas,
            Collection<ObjectSpec> objects,
            Collection<ObjectReference> external) {
        List<ObjectReference> substituted =
                external.stream().filter(EmulatorSetup::getsSubstitute).toList();
        SortedSet<SchemaName> all = SortedCollections.set(Stream.concat(
                schemas, substituted.stream().map(reference -> reference.name().schema())));
        List<Sql> statements = new ArrayList<>();
        all.stream()
                .map(SchemaName::database)
                .distinct()
                .forEach(database -> statements.add(Sql.of("CREATE DATABASE IF NOT EXISTS %s", Sql.name(database))));
        all.forEach(schema -> statements.add(Sql.of("CREATE SCHEMA IF NOT EXISTS %s", Sql.name(schema))));
        objects.stream()
                .flatMap(object -> WAREHOUSE_SETTINGS.stream().flatMap(key -> object.text(key).stream()))
                .distinct()
                .forEach(name ->
                        statements.add(Sql.of("CREATE WAREHOUSE IF NOT EXISTS %s", Sql.name(new Identifier(name)))));
        substituted.forEach(reference -> statements.add(Sql.of(
                "CREATE %s IF NOT EXISTS %s", Sql.keywords(reference.namespace().name()), Sql.name(reference.name()))));
        for (Sql statement : statements) {
            try {
                transport.execute(statement);
            } catch (SqlErrorException refused) {
                // Whatever needs this object fails in its turn, and is then reported as unchecked.
            }
        }
    }

    static boolean getsSubstitute(ObjectReference reference) {
        return reference.namespace().equals(ObjectReference.Namespace.STAGE)
                || reference.namespace().equals(ObjectReference.Namespace.SEQUENCE);
    }
}
