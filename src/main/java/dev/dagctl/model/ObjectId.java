package dev.dagctl.model;

import dev.dagctl.sql.DataType;
import dev.dagctl.sql.QualifiedName;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * A task and a table may share a name, so the type is part of an object's identity.
 *
 * @param arguments the types that tell a routine from its overloads; absent for any other object
 */
public record ObjectId(ObjectType type, QualifiedName name, Optional<List<DataType>> arguments)
        implements Comparable<ObjectId> {
    private static final Comparator<ObjectId> ORDER = Comparator.comparing(ObjectId::name)
            .thenComparing(id -> id.type.keywords())
            .thenComparing(ObjectId::signature);

    public ObjectId(ObjectType type, QualifiedName name) {
        this(type, name, Optional.empty());
    }

    public static ObjectId task(QualifiedName name) {
        return new ObjectId(ObjectType.TASK, name);
    }

    public ObjectId taking(List<DataType> types) {
        return new ObjectId(
                type,
                name,
                Optional.of(types.stream().map(DataType::withoutSize).toList()));
    }

    public boolean isTask() {
        return type.equals(ObjectType.TASK);
    }

    /** As in {@code (NUMBER, VARCHAR)}, or empty. */
    public String signature() {
        return arguments
                .map(types -> types.stream().map(DataType::toString).collect(Collectors.joining(", ", "(", ")")))
                .orElse("");
    }

    /** As it follows CREATE, ALTER or GRANT ON: {@code TASK DB.S.LOAD}. */
    public Sql sql() {
        return Sql.of("%s %s", type.sql(), fullName());
    }

    public Sql fullName() {
        return arguments.isEmpty()
                ? Sql.name(name)
                : Sql.of("%s%s", Sql.name(name), Sql.written(new UserSql(signature())));
    }

    @Override
    public int compareTo(ObjectId other) {
        return ORDER.compare(this, other);
    }

    @Override
    public String toString() {
        return type + " " + name + signature();
    }
}
