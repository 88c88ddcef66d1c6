package dev.dagctl.model.state;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.SchemaName;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The tables that one schema's graphs keep in other schemas, with {@code table_schema}. An ownership marker names no
 * environment, so this record in the journal of the graph's schema is what says whose such a table is. It also finds a
 * table in a schema that the files no longer name.
 *
 * @param bySchema a schema stays listed after its last table has left, because a rollback may return there
 */
public record CrossSchemaTables(SortedMap<SchemaName, SortedSet<ObjectId>> bySchema) {
    public static final CrossSchemaTables NONE = new CrossSchemaTables(new TreeMap<>());

    public CrossSchemaTables {
        bySchema = SortedCollections.map(bySchema);
    }

    /** Whether the graphs have never had a table in another schema. */
    public boolean isUnused() {
        return bySchema.isEmpty();
    }

    public Stream<ObjectId> tables() {
        return bySchema.values().stream().flatMap(Set::stream);
    }

    public boolean contains(ObjectId table) {
        return bySchema.getOrDefault(table.name().schema(), new TreeSet<>()).contains(table);
    }

    public CrossSchemaTables plus(Stream<ObjectId> more) {
        return withTables(Stream.concat(tables(), more));
    }

    public CrossSchemaTables only(Predicate<ObjectId> chosen) {
        return withTables(tables().filter(chosen));
    }

    /** Returns the same tables in a clone of their database, or after it was renamed. */
    public CrossSchemaTables inDatabase(Identifier database) {
        return NONE.plus(tables().map(table -> new ObjectId(
                table.type(),
                new SchemaName(database, table.name().schema().schema())
                        .object(table.name().name()))));
    }

    private CrossSchemaTables withTables(Stream<ObjectId> tables) {
        SortedMap<SchemaName, SortedSet<ObjectId>> grouped = new TreeMap<>();
        bySchema.keySet().forEach(schema -> grouped.put(schema, new TreeSet<>()));
        tables.forEach(table -> grouped.computeIfAbsent(table.name().schema(), unused -> new TreeSet<>())
                .add(table));
        return new CrossSchemaTables(grouped);
    }
}
