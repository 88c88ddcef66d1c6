package dev.dagctl.release.compile;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.ObjectIndex;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.TypedColumn;
import dev.dagctl.sql.DataType;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import dev.dagctl.sql.parse.Lexer;
import dev.dagctl.sql.parse.Token;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Compiles SQL in the account against {@link PlannedColumns}. It reads no rows, writes nothing and needs no warehouse.
 */
public final class SqlCompiler {
    private static final Pattern INVALID_IDENTIFIER = Pattern.compile("invalid identifier '(.+)'");

    private final Transport transport;
    private final ObjectIndex index;

    public SqlCompiler(Transport transport, ObjectIndex index) {
        this.transport = transport;
        this.index = index;
    }

    /** Returns the columns of a query, or throws {@link SqlErrorException} if it does not compile. */
    public List<TypedColumn> describe(UserSql query, SchemaName schema, PlannedColumns planned) {
        return transport.columnsOf(standalone(query, schema, planned));
    }

    /** Throws {@link SqlErrorException} if the statement does not compile, or if the role may not run it. */
    public void explain(UserSql dml, SchemaName schema, PlannedColumns planned) {
        transport.execute(explaining(standalone(dml, schema, planned)));
    }

    /** Returns a statement that compiles this DML or COPY, and does not run it. */
    public static Sql explaining(Sql statement) {
        return Sql.of("EXPLAIN USING TEXT %s", statement);
    }

    /**
     * Returns the current columns of a table or view. A table is described through a query, so that its types are
     * formatted like those of other queries. A view is read with DESCRIBE, since a query would give the current columns
     * of its sources and not those that the view recorded.
     */
    public List<TypedColumn> existingColumns(ObjectId object) {
        try {
            if (!Kinds.dependencies(object).isRepairedInPlace()) {
                return transport.columnsOf(object.name());
            }
        } catch (SqlErrorException sqlError) {
            // A table that was never refreshed cannot be selected from.
            if (sqlError.isAccessError()) {
                throw sqlError;
            }
        }
        return transport.execute(Sql.of("DESCRIBE %s", object.sql())).rows().stream()
                .map(row -> new TypedColumn(
                        new Identifier(row.text("name")), DataType.parse(DataType.withoutCollation(row.text("type")))))
                .toList();
    }

    /**
     * Returns the missing column that an error names. It ignores names that fail only because of a placeholder: a
     * pseudo-column, a schema-qualified column, or a sequence in the body's own schema.
     */
    public static Optional<Identifier> missingColumn(SqlErrorException sqlError) {
        Matcher named = INVALID_IDENTIFIER.matcher(sqlError.reason());
        if (sqlError.code() != SqlErrorException.INVALID_IDENTIFIER || !named.find()) {
            return Optional.empty();
        }
        List<Token> parts =
                Lexer.tokens(named.group(1)).stream().filter(Token::isName).toList();
        return parts.stream()
                .skip(Math.max(0, parts.size() - 1L))
                .map(Token::identifier)
                .filter(column -> parts.size() <= 2 && !column.name().matches("NEXTVAL|\\$.*|METADATA\\$.*"))
                .findFirst();
    }

    boolean canRead(QualifiedName table) {
        try {
            transport.columnsOf(table);
            return true;
        } catch (SqlErrorException missingOrHidden) {
            return false;
        }
    }

    private Sql standalone(UserSql sql, SchemaName schema, PlannedColumns planned) {
        return planned.applyTo(sql, schema, function -> !index.named(function).isEmpty());
    }
}
