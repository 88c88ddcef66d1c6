package dev.dagctl.sql.lineage;

import dev.dagctl.sql.DataType;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import dev.dagctl.sql.parse.DdlHeader;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The queries and DML in a task's or routine's body, each rewritten so that it can be compiled on its own.
 *
 * @param definedTables the tables and views that the body creates or alters
 * @param temporaryTables those of them that are temporary
 * @param alteredTables those of them whose name or columns it may change
 * @param variables the names that its blocks declare
 * @param complete false if the body may read tables that these statements do not show, for example in dynamic SQL
 */
public record BodyStatements(
        List<Statement> statements,
        Set<QualifiedName> definedTables,
        Set<QualifiedName> temporaryTables,
        Set<QualifiedName> alteredTables,
        Set<Identifier> variables,
        boolean complete) {
    public enum Verb {
        SELECT,
        /** Separate from other DML because it matches its query's columns to the table's by position. */
        INSERT,
        OTHER_DML,
        /** Listed only by {@link #inFull}. */
        CREATE
    }

    /** The object that a CREATE statement makes. */
    public record CreatedObject(ObjectReference name, DdlHeader header) {}

    /**
     * A query or a DML statement, with NULL in place of each variable.
     *
     * @param queries queries that read the same columns and compile without write privileges; may be empty for DML
     * @param creates the table that gets its columns from this query, and that later statements may read
     * @param definition present for a CREATE, whose SQL is rewritten to load no rows
     * @param start the statement's offset in the body
     */
    public record Statement(
            Verb verb,
            UserSql sql,
            List<UserSql> queries,
            Optional<QualifiedName> creates,
            Optional<CreatedObject> definition,
            int start,
            int end) {}

    /** Reads a body. It accepts any text and never fails. */
    public static BodyStatements of(String text, SchemaName schema) {
        return new BodyStatementReader(schema, Map.of(), null).read(text);
    }

    /**
     * Reads a body for an emulator, on which its CREATE statements may be run. Those and COPY are listed too, and each
     * variable or argument with a declared type is a NULL of that type.
     */
    public static BodyStatements inFull(String text, SchemaName schema, Map<Identifier, DataType> arguments) {
        return new BodyStatementReader(schema, Map.of(), new VariableTypes(arguments)).read(text);
    }

    /** Returns a task's condition as the one query that evaluates it. */
    public static BodyStatements ofCondition(String text) {
        UserSql query = new UserSql("SELECT " + text);
        Statement statement =
                new Statement(Verb.SELECT, query, List.of(query), Optional.empty(), Optional.empty(), 0, text.length());
        return new BodyStatements(List.of(statement), Set.of(), Set.of(), Set.of(), Set.of(), true);
    }

    /** Reads a condition, or the body of a function with these arguments. It never fails. */
    public static BodyStatements ofExpression(String text, SchemaName schema, Map<Identifier, DataType> arguments) {
        return new BodyStatementReader(schema, arguments, null).readExpression(text);
    }
}
