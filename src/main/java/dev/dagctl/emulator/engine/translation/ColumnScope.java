package dev.dagctl.emulator.engine.translation;

import dev.dagctl.emulator.engine.model.StatementContext;
import dev.dagctl.emulator.engine.model.StoredSequence;
import dev.dagctl.emulator.engine.syntax.SqlExpression;
import dev.dagctl.emulator.engine.syntax.TableSource;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.parsing.SqlToken;
import dev.dagctl.emulator.result.SqlError;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The names that are visible at one point in a statement.
 *
 * @param definitions the common table expressions, each as a function that returns its DuckDB query
 * @param aliases the aliases defined so far in this select list
 * @param aggregates the SQL of the aggregate and window calls translated so far in this SELECT
 */
record ColumnScope(
        StatementContext context,
        @Nullable ColumnScope outer,
        Map<String, Function<TableSource.ReadMode, TranslatedQuery>> definitions,
        List<SourceField> fields,
        Map<String, TypedSql> aliases,
        Set<String> aggregates,
        TypedSql rowNumber) {
    private static final TypedSql ANY_ORDER = TypedSql.of(TypedSql.COUNT, "row_number() OVER () - 1");

    static ColumnScope top(StatementContext context) {
        return new ColumnScope(context, null, Map.of(), List.of(), Map.of(), new HashSet<>(), ANY_ORDER);
    }

    ColumnScope inner(FromClause from) {
        return new ColumnScope(
                context,
                this,
                definitions,
                from.fields(),
                new HashMap<>(),
                new HashSet<>(),
                Objects.requireNonNullElse(from.rowNumber(), ANY_ORDER));
    }

    ColumnScope with(String name, Function<TableSource.ReadMode, TranslatedQuery> definition) {
        Map<String, Function<TableSource.ReadMode, TranslatedQuery>> all = new HashMap<>(definitions);
        all.put(name, definition);
        return new ColumnScope(context, outer, all, fields, aliases, aggregates, rowNumber);
    }

    /** Returns a scope with the same tables but no columns, for expressions that must be constant. */
    ColumnScope withoutColumns() {
        return new ColumnScope(context, null, definitions, List.of(), Map.of(), new HashSet<>(), ANY_ORDER);
    }

    List<SourceField> fieldsOf(List<String> table) {
        return fields.stream().filter(field -> field.belongsTo(table)).toList();
    }

    /** As in Snowflake, a column takes precedence over an alias of the same name. */
    TypedSql resolve(SqlExpression.Name name) {
        for (ColumnScope scope = this; scope != null; scope = scope.outer) {
            Optional<TypedSql> found = scope.column(name.parts()).map(SourceField::expression);
            if (found.isPresent()) {
                return found.get();
            }
            TypedSql alias =
                    name.parts().size() == 1 ? scope.aliases.get(name.parts().get(0)) : null;
            if (alias != null && alias.random()) {
                throw SqlError.unsupported("using a random value again by its alias");
            }
            if (alias != null) {
                return alias;
            }
        }
        return context.scriptVariable(new QualifiedName(name.parts()))
                .map(TypedSql::of)
                .orElseThrow(() -> unknownColumn(name.parts(), name.at()));
    }

    /** Returns the error for a column that was not found, unless it is one that only the emulator lacks. */
    SqlError unknownColumn(List<String> parts, SqlToken at) {
        context.refuseUnsupportedColumn(parts.get(parts.size() - 1));
        return invalidIdentifier(parts, at);
    }

    /** Returns the sequence of {@code name.NEXTVAL}, unless that is a column. */
    Optional<StoredSequence> sequence(SqlExpression.Name name) {
        List<String> parts = name.parts();
        int last = parts.size() - 1;
        return last > 0 && parts.get(last).equals("NEXTVAL") && column(parts).isEmpty()
                ? context.resolveSequence(new QualifiedName(parts.subList(0, last)))
                : Optional.empty();
    }

    Optional<SourceField> column(List<String> parts) {
        String name = parts.get(parts.size() - 1);
        List<SourceField> candidates = fieldsOf(parts.subList(0, parts.size() - 1));
        if (name.matches("\\$[1-9]\\d{0,5}")
                && candidates.stream()
                        .noneMatch(field -> field.hidden() && field.name().equals(name))) {
            return candidates.stream()
                    .filter(field -> !field.hidden())
                    .skip(Integer.parseInt(name.substring(1)) - 1L)
                    .findFirst();
        }
        List<SourceField> named =
                candidates.stream().filter(field -> field.name().equals(name)).toList();
        if (named.size() > 1) {
            throw SqlError.compilation(2028, "42601", "ambiguous column name '" + name + "'");
        }
        return named.stream().findFirst();
    }

    static SqlError invalidIdentifier(List<String> parts, SqlToken at) {
        return errorAt(904, "42000", at, "invalid identifier '" + new QualifiedName(parts) + "'");
    }

    /** Adds a call's position to an error about its arguments, as Snowflake does. Other errors are returned as they are. */
    static SqlError located(SqlError error, SqlToken call) {
        String prefix = "SQL compilation error:\n";
        return Set.of(938, 939, 1044).contains(error.code())
                        && error.getMessage().startsWith(prefix)
                ? errorAt(
                        error.code(), error.sqlState(), call, error.getMessage().substring(prefix.length()))
                : error;
    }

    static SqlError errorAt(int code, String sqlState, SqlToken at, String detail) {
        return new SqlError(
                code,
                sqlState,
                "SQL compilation error: error line %d at position %d\n%s".formatted(at.line(), at.position(), detail));
    }
}
