package dev.dagctl.selftest;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.scratch.ScratchSchemas;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.DagctlException;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.SchemaName;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The schema and warehouse that a selftest uses. If the user provides no database or warehouse, the selftest creates
 * one and drops it afterwards.
 *
 * @param schema always created by the selftest
 */
public record SelftestLocation(SchemaName schema, Identifier warehouse, boolean ownDatabase, boolean ownWarehouse) {
    /**
     * Chooses the names without creating anything. A database or warehouse that is not given is the connection's, or
     * else a new one.
     */
    public static SelftestLocation choose(
            Transport transport, Optional<Identifier> database, Optional<Identifier> warehouse) {
        Identifier name = ScratchSchemas.uniqueName("DAGCTL_SELFTEST_");
        Optional<Identifier> givenDatabase = database.or(() -> current(transport, "DATABASE"));
        Optional<Identifier> givenWarehouse = warehouse.or(() -> current(transport, "WAREHOUSE"));
        return new SelftestLocation(
                new SchemaName(givenDatabase.orElse(name), name),
                givenWarehouse.orElse(name),
                givenDatabase.isEmpty(),
                givenWarehouse.isEmpty());
    }

    private static Optional<Identifier> current(Transport transport, String what) {
        String name = transport
                .execute(Sql.of("SELECT CURRENT_%s() AS NAME", Sql.keywords(what)))
                .rows()
                .get(0)
                .text("name");
        return name.isEmpty() ? Optional.empty() : Optional.of(new Identifier(name));
    }

    /** The schema for probes that move an object, or read one from another schema. */
    public SchemaName otherSchema() {
        return sibling("_OTHER");
    }

    /** The schema for a clone of {@link #otherSchema}. */
    public SchemaName clonedSchema() {
        return sibling("_CLONE");
    }

    /** The schema for the probe of managed access. */
    public SchemaName managedSchema() {
        return sibling("_MANAGED");
    }

    private SchemaName sibling(String suffix) {
        return new SchemaName(schema.database(), new Identifier(schema.schema().name() + suffix));
    }

    /** Returns the objects to create at the start, in order, each as the text that follows CREATE or DROP. */
    public List<Sql> objects() {
        return Stream.of(
                        ownWarehouse ? Sql.of("WAREHOUSE %s", Sql.name(warehouse)) : Sql.EMPTY,
                        ownDatabase ? Sql.of("DATABASE %s", Sql.name(schema.database())) : Sql.EMPTY,
                        ScratchSchemas.object(schema))
                .filter(object -> !object.equals(Sql.EMPTY))
                .toList();
    }

    void create(Transport transport, ScratchSchemas created) {
        for (Sql object : objects()) {
            Sql settings = ownWarehouse && object.equals(objects().get(0))
                    ? Sql.of("WAREHOUSE_SIZE = XSMALL AUTO_SUSPEND = 60 INITIALLY_SUSPENDED = TRUE")
                    : Sql.EMPTY;
            try {
                created.create(Sql.EMPTY, object, settings);
            } catch (SqlErrorException error) {
                throw new DagctlException(
                        "cannot create %s: %s".formatted(object, error.reason()),
                        "pass --warehouse with a warehouse that this role can use, and --database with a database in which it can create a schema",
                        error);
            }
        }
        transport.useWarehouse(warehouse);
    }
}
