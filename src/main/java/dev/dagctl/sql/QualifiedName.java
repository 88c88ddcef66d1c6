package dev.dagctl.sql;

import java.util.List;

public record QualifiedName(SchemaName schema, Identifier name) implements Comparable<QualifiedName> {

    /** Reads all three parts; the inverse of {@link #toString}. */
    public static QualifiedName parse(String written) {
        List<Identifier> parts = Identifier.parsePath(written);
        if (parts.size() != 3) {
            throw new InvalidText("\"%s\" is not fully qualified".formatted(written), "write database.schema.name");
        }
        return new SchemaName(parts.get(0), parts.get(1)).object(parts.get(2));
    }

    @Override
    public int compareTo(QualifiedName other) {
        int bySchema = schema.compareTo(other.schema);
        return bySchema != 0 ? bySchema : name.compareTo(other.name);
    }

    @Override
    public String toString() {
        return schema + "." + name;
    }
}
