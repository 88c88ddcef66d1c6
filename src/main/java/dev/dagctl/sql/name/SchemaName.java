package dev.dagctl.sql.name;

import dev.dagctl.common.InvalidTextException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The full name of a schema: its database and its own name. */
public record SchemaName(Identifier database, Identifier schema) implements Comparable<SchemaName> {

    public static SchemaName parse(String written) {
        List<Identifier> parts = Identifier.parsePath(written);
        if (parts.size() != 2) {
            throw new InvalidTextException("\"%s\" does not name a schema".formatted(written), "write database.schema");
        }
        return new SchemaName(parts.get(0), parts.get(1));
    }

    public QualifiedName object(Identifier name) {
        return new QualifiedName(this, name);
    }

    /** Resolves a path of one to three parts, as a session in this schema would. */
    public QualifiedName resolve(List<Identifier> path) {
        return switch (path.size()) {
            case 1 -> object(path.get(0));
            case 2 -> new SchemaName(database, path.get(0)).object(path.get(1));
            case 3 -> new SchemaName(path.get(0), path.get(1)).object(path.get(2));
            default -> throw new InvalidTextException("a name has one to three parts", "write database.schema.name");
        };
    }

    @Override
    public int compareTo(SchemaName other) {
        if (this == other) {
            return 0;
        }
        int byDatabase = database.compareTo(other.database);
        return byDatabase != 0 ? byDatabase : schema.compareTo(other.schema);
    }

    @Override
    public String toString() {
        return database + "." + schema;
    }

    // Written out for speed, as in Identifier.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SchemaName name && schema.equals(name.schema) && database.equals(name.database);
    }

    @Override
    public int hashCode() {
        return 31 * database.hashCode() + schema.hashCode();
    }
}
