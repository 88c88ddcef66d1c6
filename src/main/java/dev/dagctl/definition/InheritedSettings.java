package dev.dagctl.definition;

import dev.dagctl.common.InvalidTextException;
import dev.dagctl.definition.yaml.YamlFields;
import dev.dagctl.kinds.ObjectIndex;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings that a graph, node or object inherits from its file or graph.
 *
 * @param formerSchema the same as the schema, unless the file has {@code moved_from}
 * @param tableSchema where the dynamic tables of nodes stand; the same as the schema, unless {@code table_schema} is set
 * @param warehouse the default warehouse, or a placeholder if its name is invalid
 * @param index the objects that all files declare outside their graphs
 */
record InheritedSettings(
        String project,
        SchemaName schema,
        SchemaName formerSchema,
        SchemaName tableSchema,
        @Nullable PropertyValue warehouse,
        ObjectIndex index) {
    /** A placeholder for an invalid name, so that the rest can still be checked. */
    private static final Identifier UNREADABLE = new Identifier("?");

    /** Returns a copy with the default warehouse that these fields set, if they set one. */
    InheritedSettings withWarehouseOf(YamlFields fields) {
        return fields.get(TaskKind.WAREHOUSE)
                .map(entry -> entry.parse("invalid-name", Identifier::parse).orElse(UNREADABLE))
                .map(name -> new InheritedSettings(
                        project, schema, formerSchema, tableSchema, PropertyValue.exactly(name.name()), index))
                .orElse(this);
    }

    /** Returns a copy with the {@code table_schema} that these fields set, if they set one. */
    InheritedSettings withTableSchemaOf(YamlFields fields) {
        return fields.get(NodeReader.TABLE_SCHEMA)
                .flatMap(entry -> entry.parse("invalid-name", this::parseTableSchema))
                .map(tables -> new InheritedSettings(project, schema, formerSchema, tables, warehouse, index))
                .orElse(this);
    }

    private SchemaName parseTableSchema(String written) {
        List<Identifier> path = Identifier.parsePath(written);
        if (path.size() > 2) {
            throw new InvalidTextException("this does not name a schema", "write the schema's name alone");
        }
        if (path.size() == 2 && !path.get(0).equals(schema.database())) {
            throw new InvalidTextException(
                    "a node's table must be in the database of its graph, %s".formatted(schema.database()),
                    "write the schema's name alone, or declare the graph in a file of the other database");
        }
        return new SchemaName(schema.database(), path.get(path.size() - 1));
    }

    InheritedSettings withIndex(ObjectIndex objects) {
        return new InheritedSettings(project, schema, formerSchema, tableSchema, warehouse, objects);
    }

    QualifiedName resolve(String written) {
        return schema.resolve(Identifier.parsePath(written));
    }
}
