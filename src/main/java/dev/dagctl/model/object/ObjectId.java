package dev.dagctl.model.object;

import dev.dagctl.sql.DataType;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.name.QualifiedName;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Identifies an object in the account. The type is part of the id, because a task and a table may have the same name.
 *
 * @param arguments the argument types that distinguish overloads of a function or procedure; empty for other objects
 */
public record ObjectId(ObjectType type, QualifiedName name, Optional<List<DataType>> arguments)
        implements Comparable<ObjectId> {

    public ObjectId(ObjectType type, QualifiedName name) {
        this(type, name, Optional.empty());
    }

    public static ObjectId task(QualifiedName name) {
        return new ObjectId(ObjectType.TASK, name);
    }

    public ObjectId withArguments(List<DataType> types) {
        return new ObjectId(
                type,
                name,
                Optional.of(types.stream().map(DataType::withoutSize).toList()));
    }

    public boolean isTask() {
        return type.keywords().equals(ObjectType.TASK.keywords());
    }

    /** Returns the argument types, such as {@code (NUMBER, VARCHAR)}, or an empty string if it is not a routine. */
    public String signature() {
        return arguments
                .map(types -> types.stream().map(DataType::toString).collect(Collectors.joining(", ", "(", ")")))
                .orElse("");
    }

    /** Returns the type and name as they follow CREATE, ALTER or GRANT ON: {@code TASK DB.S.LOAD}. */
    public Sql sql() {
        return Sql.of("%s %s", type.sql(), fullName());
    }

    public Sql fullName() {
        return arguments.isEmpty()
                ? Sql.name(name)
                : Sql.of("%s%s", Sql.name(name), Sql.fromUser(new UserSql(signature())));
    }

    /** The id as stored fingerprints and saved plans digest it. Unlike {@link #toString}, this must never change. */
    public String digestText() {
        return type.keywords().toLowerCase(Locale.ROOT) + " " + name + signature();
    }

    @Override
    public int compareTo(ObjectId other) {
        if (this == other) {
            return 0;
        }
        int order = name.compareTo(other.name);
        return order != 0 ? order : compareTypeAndSignature(other);
    }

    private int compareTypeAndSignature(ObjectId other) {
        if (!type.keywords().equals(other.type.keywords())) {
            return type.keywords().compareTo(other.type.keywords());
        }
        return arguments.isEmpty() && other.arguments.isEmpty()
                ? 0
                : signature().compareTo(other.signature());
    }

    @Override
    public String toString() {
        return type + " " + name + signature();
    }

    // Handwritten because a record's generated equals and hashCode are slower. Identifier does the same.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ObjectId id && name.equals(id.name) && compareTypeAndSignature(id) == 0;
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }
}
