package dev.dagctl.account.transport;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.model.result.Row;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.SchemaName;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Lists the objects of several schemas with one SHOW for each database, where that saves requests. */
public final class DatabaseListing {
    /** A database may have many other schemas, so listing all of it is not worth it for fewer. */
    private static final int FEWEST_SCHEMAS = 3;

    /** The most rows that SHOW returns at once. */
    private static final int MAX_ROWS = 10_000;

    private DatabaseListing() {}

    /**
     * Returns the rows of the schemas that it could list. The caller lists each other schema by itself, which also tells
     * an empty schema from one that is missing or hidden.
     *
     * @param objects what follows SHOW, such as {@code TASKS}
     */
    public static Map<SchemaName, List<Row>> bySchema(
            Transport transport, Sql objects, Collection<SchemaName> schemas) {
        return schemas.stream()
                .distinct()
                .collect(Collectors.groupingBy(SchemaName::database, TreeMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .filter(database -> database.getValue() >= FEWEST_SCHEMAS)
                .flatMap(database -> list(transport, objects, database.getKey()).stream())
                .collect(Collectors.groupingBy(row -> row.qualifiedName().schema()));
    }

    /** Returns no rows if the account refuses, or if the result may have been cut off. */
    private static List<Row> list(Transport transport, Sql objects, Identifier database) {
        try {
            List<Row> rows = transport
                    .execute(Sql.of(
                            "SHOW %s IN DATABASE %s LIMIT %s", objects, Sql.name(database), Sql.number(MAX_ROWS)))
                    .rows();
            rows.forEach(row -> row.require("SHOW " + objects, List.of("name", "database_name", "schema_name")));
            return rows.size() < MAX_ROWS ? rows : List.of();
        } catch (SqlErrorException refused) {
            return List.of();
        }
    }
}
