package dev.dagctl.sql;

import dev.dagctl.common.InvalidTextException;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import dev.dagctl.sql.name.StringEscapes;
import dev.dagctl.sql.parse.Lexer;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * SQL text that is safe to send. Templates are constants in dagctl's source; every other value enters through a factory
 * method that quotes it.
 */
public final class Sql {
    public static final Sql EMPTY = new Sql("");

    private static final Pattern KEYWORDS = Pattern.compile("[A-Z][A-Z0-9_]*+(?: [A-Z][A-Z0-9_]*+)*+");

    /** Snowflake's reserved words, plus words that would be misread where dagctl's statements put a name. */
    private static final Set<String> RESERVED = Set.of("""
            ACCOUNT AFTER ALL ALTER AND ANY AS ASOF BETWEEN BY CASE CAST CHECK COLUMN COMMENT CONNECT CONNECTION \
            CONSTRAINT CREATE CROSS CURRENT CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER DATABASE DEFAULT \
            DELETE DISTINCT DROP ELSE EXCEPT EXISTS FALSE FOLLOWING FOR FROM FULL GRANT GRAPH GROUP GSCLUSTER HAVING \
            IDENTIFIER IF ILIKE IN INCREMENT INNER INSERT INTERSECT INTO IS ISSUE JOIN LATERAL LEFT LIKE LIMIT \
            LOCALTIME LOCALTIMESTAMP MATCH_CONDITION MINUS NATURAL NONE NOT NULL OF ON OR ORDER ORGANIZATION QUALIFY \
            REGEXP REVOKE RIGHT RLIKE ROLE ROW ROWS SAMPLE SCHEMA SELECT SET SOME START TABLE TABLESAMPLE THEN TO \
            TRIGGER TRUE TRY_CAST UNION UNIQUE UPDATE USER USING VALUES VIEW WHEN WHENEVER WHERE WINDOW WITH\
            """.split(" ", -1));

    private final String text;

    private Sql(String text) {
        this.text = text;
    }

    /** Fills each {@code %s} in a template. The template must be a constant, never user input. */
    public static Sql of(String template, Sql... parts) {
        return new Sql(template.formatted((Object[]) parts));
    }

    public static Sql name(Identifier identifier) {
        return new Sql(RESERVED.contains(identifier.name()) ? identifier.quoted() : identifier.toString());
    }

    public static Sql name(SchemaName schema) {
        return new Sql(name(schema.database()) + "." + name(schema.schema()));
    }

    public static Sql name(QualifiedName name) {
        return new Sql(name(name.schema()) + "." + name(name.name()));
    }

    public static Sql path(List<Identifier> parts) {
        return join(".", parts.stream().map(Sql::name).toList());
    }

    public static Sql literal(String value) {
        return new Sql("'" + StringEscapes.escape(value) + "'");
    }

    /** Quotes a routine's body. Dollar quoting keeps it readable, and is used unless the body contains {@code $$}. */
    public static Sql routineBody(String body) {
        return body.contains("$$") ? literal(body + "\n") : new Sql("$$\n" + body + "\n$$");
    }

    /** Quotes SQL for EXECUTE IMMEDIATE, and keeps its line numbers. Dollar quoting is used where it is possible. */
    public static Sql quotedScript(UserSql sql) {
        return (sql.text() + "$").contains("$$") ? literal(sql.text()) : new Sql("$$" + sql.text() + "$$");
    }

    public static Sql number(long value) {
        return new Sql(Long.toString(value));
    }

    /** Accepts words that cannot be quoted, such as a privilege or a parameter name, after validating them. */
    public static Sql keywords(String words) {
        if (!KEYWORDS.matcher(words).matches()) {
            throw new InvalidTextException("\"%s\" is not a keyword".formatted(words), "use letters, digits and _");
        }
        return new Sql(words);
    }

    /** Embeds SQL that the user wrote. If it ends in a line comment, a newline is added to protect what follows. */
    public static Sql fromUser(UserSql sql) {
        return new Sql(sql.endsInLineComment() ? sql.text() + "\n" : sql.text());
    }

    /** Returns a query that has the same columns as a stream on this table. */
    public static Sql selectWithChangeColumns(QualifiedName table) {
        return of(
                "SELECT *, NULL::VARCHAR(6) AS METADATA$ACTION, NULL::BOOLEAN AS METADATA$ISUPDATE,"
                        + " NULL::VARCHAR AS METADATA$ROW_ID FROM %s",
                name(table));
    }

    /** Joins the parts that are not empty. */
    public static Sql join(String separator, List<Sql> parts) {
        return new Sql(parts.stream()
                .map(part -> part.text)
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining(separator)));
    }

    /**
     * Joins statements into one request. Each is sent as a literal, so that Snowflake cannot split it at a semicolon.
     */
    public static Sql batch(List<Sql> statements) {
        return join(
                ";\n",
                statements.stream()
                        .map(statement -> of("EXECUTE IMMEDIATE %s", literal(statement.text)))
                        .toList());
    }

    /** Indents each line. It is not for SQL that has a line break inside quotes. */
    public Sql indented(int spaces) {
        String indent = " ".repeat(spaces);
        return new Sql(indent + text.replace("\n", "\n" + indent));
    }

    /** Whether this is a CREATE, CREATE OR ALTER or CREATE OR REPLACE, all of which define a whole object. */
    public boolean isCreate() {
        return text.startsWith("CREATE ");
    }

    /**
     * Formats this statement for a script, with a final semicolon. If it contains semicolons, it is wrapped in EXECUTE
     * IMMEDIATE, because some clients split at each one.
     */
    public String forScript() {
        if (Lexer.tokens(text).stream().noneMatch(token -> token.is(";"))) {
            return text + ";";
        }
        String quoted = text.contains("$$")
                ? "'" + text.replace("\\", "\\\\").replace("'", "''") + "'"
                : "$$\n" + text + "\n$$";
        return "EXECUTE IMMEDIATE " + quoted + ";";
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Sql sql && text.equals(sql.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @Override
    public String toString() {
        return text;
    }
}
