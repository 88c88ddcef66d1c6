package dev.dagctl.kinds;

import dev.dagctl.common.InvalidTextException;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.TypedColumn;
import dev.dagctl.sql.DataType;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.parse.Token;
import dev.dagctl.sql.parse.TokenCursor;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * One column of a plain table, as it is declared or as the account reports it.
 *
 * @param collation in lower case; empty if it has none
 * @param comment empty if it has none
 */
public record TableColumn(
        Identifier name,
        DataType type,
        boolean notNull,
        Optional<ColumnDefault> defaultValue,
        Optional<ColumnIdentity> identity,
        String collation,
        String comment) {
    private static final List<String> OPTIONS =
            List.of("NOT NULL", "NULL", "DEFAULT", "IDENTITY", "AUTOINCREMENT", "COLLATE", "COMMENT");
    /** Snowflake allows these in a column's definition too, but dagctl takes them from other keys or not at all. */
    private static final List<String> OTHER_CLAUSES = List.of(
            "PRIMARY KEY",
            "UNIQUE",
            "CONSTRAINT",
            "REFERENCES",
            "CHECK",
            "MASKING POLICY",
            "WITH MASKING",
            "WITH TAG",
            "TAG (");

    public TableColumn {
        collation = collation.toLowerCase(Locale.ROOT);
        defaultValue = defaultValue.filter(value -> !value.isNull());
    }

    /** Parses what follows a column's name in CREATE TABLE. Throws {@link InvalidTextException} if it cannot. */
    public static TableColumn parse(Identifier name, String definition) {
        TokenCursor cursor = new TokenCursor(definition);
        BooleanSupplier atOption =
                () -> Stream.concat(OPTIONS.stream(), OTHER_CLAUSES.stream()).anyMatch(cursor::at);
        DataType type = parseType(cursor.readUntil(atOption));
        boolean notNull = false;
        Optional<ColumnDefault> defaultValue = Optional.empty();
        Optional<ColumnIdentity> identity = Optional.empty();
        String collation = "";
        String comment = "";
        while (!cursor.atEnd()) {
            if (cursor.accept("NOT NULL")) {
                notNull = true;
            } else if (cursor.accept("DEFAULT")) {
                defaultValue = Optional.of(new ColumnDefault(readDefault(cursor, atOption)));
            } else if (cursor.accept("IDENTITY", "AUTOINCREMENT")) {
                identity = Optional.of(ColumnIdentity.read(cursor));
            } else if (cursor.accept("COLLATE")) {
                collation = readString(cursor);
            } else if (cursor.accept("COMMENT")) {
                comment = readString(cursor);
            } else if (!cursor.accept("NULL")) {
                throw new InvalidTextException(
                        cursor.unexpected().reason(),
                        "after the type come NOT NULL, DEFAULT, IDENTITY, COLLATE and COMMENT;"
                                + " keys go in the table's primary_key and unique");
            }
        }
        return new TableColumn(name, type, notNull, defaultValue, identity, collation, comment);
    }

    /** Unlike {@link DataType#parse}, keeps an explicit maximum length, which is more than a column gets by default. */
    public static DataType parseType(String written) {
        DataType type = DataType.parse(written);
        return Stream.of("134217728", "67108864")
                .filter(length -> type.parameters().isEmpty() && written.contains(length))
                .findFirst()
                .map(length -> new DataType(type.base(), length))
                .orElse(type);
    }

    /** Inside CASE ... END, a NULL belongs to the expression. */
    private static String readDefault(TokenCursor cursor, BooleanSupplier atOption) {
        int from = cursor.position();
        return cursor.readUntil(() -> atOption.getAsBoolean()
                && cursor.tokens().subList(from, cursor.position()).stream()
                                .mapToInt(token -> token.is("CASE") ? 1 : token.is("END") ? -1 : 0)
                                .sum()
                        == 0);
    }

    private static String readString(TokenCursor cursor) {
        if (cursor.peek(0).type() != Token.Type.STRING) {
            throw new InvalidTextException(cursor.unexpected().reason(), "put the text in single quotes");
        }
        return cursor.next().value();
    }

    /** The column as it is written in CREATE TABLE and ADD COLUMN. */
    public Sql sql() {
        return DdlClauses.words(Sql.name(name), definition(Sql.EMPTY));
    }

    /** Its definition with the policy and tags that it has in this table, for CREATE TABLE and ADD COLUMN. */
    Sql sqlIn(ObjectSpec table) {
        return DdlClauses.words(Sql.name(name), definition(GovernanceDdl.columnClauses(table, name)));
    }

    /** The type with its collation, which Snowflake requires to be repeated when the type changes. */
    Sql typeSql() {
        return DdlClauses.words(
                type.sql(), collation.isEmpty() ? Sql.EMPTY : Sql.of("COLLATE %s", Sql.literal(collation)));
    }

    /** All that follows the name, which is also the short form in YAML. */
    public Sql definition() {
        return definition(Sql.EMPTY);
    }

    private Sql definition(Sql governance) {
        return DdlClauses.words(
                typeSql(),
                notNull ? Sql.of("NOT NULL") : Sql.EMPTY,
                defaultValue.map(value -> Sql.of("DEFAULT %s", value.sql())).orElse(Sql.EMPTY),
                identity.map(ColumnIdentity::sql).orElse(Sql.EMPTY),
                governance,
                comment.isEmpty() ? Sql.EMPTY : Sql.of("COMMENT %s", Sql.literal(comment)));
    }

    /** The type as far as SHOW COLUMNS is documented to report it, which leaves out the types of elements. */
    public DataType comparableType() {
        return type.base().matches("ARRAY|OBJECT|MAP|VECTOR")
                ? new DataType(type.base(), "")
                : DataType.parse(type.toString());
    }

    /** A text that is equal for two columns between which there is nothing to alter. */
    String normalized() {
        return String.join(
                " ",
                name.quoted(),
                comparableType().toString(),
                notNull ? "NOT NULL" : "NULL",
                defaultValue.map(ColumnDefault::normalized).orElse(""),
                identity.map(ColumnIdentity::normalized).orElse(""),
                Sql.literal(collation).toString(),
                Sql.literal(comment).toString());
    }

    public TypedColumn typed() {
        return new TypedColumn(name, type);
    }

    public TableColumn withName(Identifier other) {
        return new TableColumn(other, type, notNull, defaultValue, identity, collation, comment);
    }

    public TableColumn withType(DataType other) {
        return new TableColumn(name, other, notNull, defaultValue, identity, collation, comment);
    }

    public TableColumn withNotNull(boolean other) {
        return new TableColumn(name, type, other, defaultValue, identity, collation, comment);
    }

    public TableColumn withDefault(Optional<ColumnDefault> other) {
        return new TableColumn(name, type, notNull, other, identity, collation, comment);
    }

    public TableColumn withIdentity(Optional<ColumnIdentity> other) {
        return new TableColumn(name, type, notNull, defaultValue, other, collation, comment);
    }

    public TableColumn withCollation(String other) {
        return new TableColumn(name, type, notNull, defaultValue, identity, other, comment);
    }

    public TableColumn withComment(String other) {
        return new TableColumn(name, type, notNull, defaultValue, identity, collation, other);
    }
}
