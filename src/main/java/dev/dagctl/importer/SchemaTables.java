package dev.dagctl.importer;

import dev.dagctl.account.inspect.ObjectInspector;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.system.ParallelRequests;
import dev.dagctl.kinds.TableColumn;
import dev.dagctl.kinds.TableColumns;
import dev.dagctl.kinds.TableKind;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.result.Row;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.model.state.StateTableNames;
import dev.dagctl.sql.DataType;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.SchemaName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Lists the plain tables of a schema that can be imported whole, and reports why each of the others is left out. */
final class SchemaTables {
    private final Transport transport;
    private final SchemaName schema;
    private final List<Finding> findings;

    SchemaTables(Transport transport, SchemaName schema, List<Finding> findings) {
        this.transport = transport;
        this.schema = schema;
        this.findings = findings;
    }

    List<ObservedObject> list(TableKind kind) {
        ObjectInspector inspector = new ObjectInspector(transport);
        Map<String, String> unsupported = new HashMap<>();
        for (Row row : inspector.show(kind.listing().plural(), schema)) {
            if (StateTableNames.isStateTable(row.text("name"))) {
                continue;
            }
            if (!kind.listing().includes(row) && !row.text("is_dynamic").matches("(?i)y|true")) {
                skip(
                        new ObjectId(TableKind.TYPE, row.qualifiedName()),
                        row.text("name").startsWith("DAGCTL_")
                                ? "has a name that dagctl reserves for its own tables"
                                : "is not a plain table");
            } else if (row.text("search_optimization").equalsIgnoreCase("ON")) {
                unsupported.put(row.text("name"), "search optimization");
            }
        }
        List<ObservedObject> owned = ownedByCurrentRole(inspector.list(kind, schema));
        if (owned.isEmpty()) {
            return owned;
        }
        findUnsupportedKeys(unsupported);
        String inherited = retentionOfSchema();
        List<List<Row>> descriptions = ParallelRequests.map(
                owned, table -> rows(Sql.of("DESCRIBE %s", table.id().sql())));
        List<ObservedObject> tables = new ArrayList<>();
        for (int index = 0; index < owned.size(); index++) {
            ObservedObject table = owned.get(index);
            List<Row> columns = descriptions.get(index);
            Optional<String> feature = Optional.ofNullable(
                            unsupported.get(table.id().name().name().name()))
                    .or(() -> unsupportedColumn(columns));
            if (feature.isPresent()) {
                findings.add(Finding.warning(
                        "%s is left out: dagctl has no key for its %s".formatted(table.id(), feature.get()),
                        "to manage the rest of it, declare it manually"));
            } else {
                ObjectSpec spec = withFullTypes(table.spec(), columns);
                tables.add(table.with(spec.withoutProperties(
                        key -> key.equals(TableKind.RETENTION) && spec.text(key).equals(Optional.of(inherited)))));
            }
        }
        return tables;
    }

    private List<ObservedObject> ownedByCurrentRole(List<ObservedObject> tables) {
        if (tables.isEmpty()) {
            return tables;
        }
        String role = rows(Sql.of("SELECT CURRENT_ROLE() AS \"role\"")).get(0).text("role");
        List<ObservedObject> owned = new ArrayList<>();
        for (ObservedObject table : tables) {
            if (!table.owner().equals(role)) {
                skip(table.id(), "belongs to role " + table.owner());
            } else if (!table.readable()) {
                skip(table.id(), "has columns that this role cannot read");
            } else {
                owned.add(table);
            }
        }
        return owned;
    }

    private void findUnsupportedKeys(Map<String, String> unsupported) {
        keys("IMPORTED").forEach(row -> unsupported.put(row.text("fk_table_name"), "foreign key"));
        Stream.of("PRIMARY", "UNIQUE")
                .flatMap(type -> keys(type).stream())
                .filter(row -> row.text("rely").equalsIgnoreCase("true"))
                .forEach(row -> unsupported.put(row.text("table_name"), "RELY constraint"));
    }

    private List<Row> keys(String type) {
        return rows(Sql.of("SHOW %s KEYS IN SCHEMA %s", Sql.keywords(type), Sql.name(schema)));
    }

    /** SHOW reports a retention for every table, including one that only inherits it. */
    private String retentionOfSchema() {
        return rows(Sql.of("SHOW SCHEMAS IN DATABASE %s", Sql.name(schema.database()))).stream()
                .filter(row -> row.text("name").equals(schema.schema().name()))
                .map(row -> row.text("retention_time"))
                .findFirst()
                .orElse("");
    }

    private static Optional<String> unsupportedColumn(List<Row> described) {
        if (described.stream().anyMatch(row -> row.text("kind").startsWith("VIRTUAL"))) {
            return Optional.of("virtual column");
        }
        return described.stream().anyMatch(row -> !row.text("check").isEmpty())
                ? Optional.of("CHECK constraint")
                : Optional.empty();
    }

    /** A plan does not read the types of elements or a length above the default, but a new table needs them. */
    private static ObjectSpec withFullTypes(ObjectSpec table, List<Row> described) {
        Map<Identifier, DataType> types = new HashMap<>();
        described.forEach(row -> types.put(
                new Identifier(row.text("name")), TableColumn.parseType(DataType.withoutCollation(row.text("type")))));
        return TableColumns.with(
                table,
                TableColumns.of(table).stream()
                        .map(column -> column.withType(types.getOrDefault(column.name(), column.type())))
                        .toList());
    }

    private List<Row> rows(Sql statement) {
        return transport.execute(statement).rows();
    }

    private void skip(ObjectId table, String reason) {
        findings.add(Finding.note(table + " " + reason, ""));
    }
}
