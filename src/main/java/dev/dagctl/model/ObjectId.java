package dev.dagctl.model;

import dev.dagctl.sql.QualifiedName;
import dev.dagctl.sql.Sql;
import java.util.Comparator;

/** A task and a table may share a name, so the type is part of an object's identity. */
public record ObjectId(ObjectType type, QualifiedName name) implements Comparable<ObjectId> {
    private static final Comparator<ObjectId> ORDER =
            Comparator.comparing(ObjectId::name).thenComparing(id -> id.type.keywords());

    public static ObjectId task(QualifiedName name) {
        return new ObjectId(ObjectType.TASK, name);
    }

    public boolean isTask() {
        return type.equals(ObjectType.TASK);
    }

    /** As it follows CREATE, ALTER or GRANT ON: {@code TASK DB.S.LOAD}. */
    public Sql sql() {
        return Sql.of("%s %s", type.sql(), Sql.name(name));
    }

    @Override
    public int compareTo(ObjectId other) {
        return ORDER.compare(this, other);
    }

    @Override
    public String toString() {
        return type + " " + name;
    }
}
