package dev.dagctl.account.state;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.transport.DatabaseListing;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.system.ParallelRequests;
import dev.dagctl.model.result.Row;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.SchemaName;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One look at the DAGCTL_ tables of some schemas. Each schema is listed when it is first asked for and never again, so
 * the steps that share a listing share its requests. To see later changes, create a new listing.
 */
public final class StateListing {
    public static final Sql TABLES = Sql.of("TABLES LIKE 'DAGCTL%%'");

    private final Transport transport;
    private final List<SchemaName> schemas;
    private final Map<SchemaName, List<Row>> listed = new ConcurrentHashMap<>();
    private boolean hasListedDatabases;

    /** The schemas are those that will probably be asked for. */
    public StateListing(Transport transport, Collection<SchemaName> schemas) {
        this.transport = transport;
        this.schemas = List.copyOf(schemas);
    }

    /** Returns the project's state in those of the schemas that this role can see. */
    public SortedMap<SchemaName, StateTables> visible(String project, Collection<SchemaName> wanted) {
        SortedMap<SchemaName, StateTables> visible = new TreeMap<>();
        ParallelRequests.map(
                        wanted,
                        schema -> SqlErrorException.unlessMissing(
                                () -> Map.entry(schema, StateTables.of(project, schema, rows(schema)))))
                .forEach(read -> read.ifPresent(entry -> visible.put(entry.getKey(), entry.getValue())));
        return visible;
    }

    public List<Row> rows(SchemaName schema) {
        listDatabases();
        List<Row> rows = listed.get(schema);
        if (rows == null) {
            rows = transport
                    .execute(Sql.of("SHOW %s IN SCHEMA %s", TABLES, Sql.name(schema)))
                    .rows();
            listed.put(schema, rows);
        }
        rows.forEach(table -> table.require("SHOW TABLES", List.of("name", "database_name", "schema_name", "comment")));
        return rows;
    }

    private synchronized void listDatabases() {
        if (!hasListedDatabases) {
            listed.putAll(DatabaseListing.bySchema(transport, TABLES, schemas));
            hasListedDatabases = true;
        }
    }
}
