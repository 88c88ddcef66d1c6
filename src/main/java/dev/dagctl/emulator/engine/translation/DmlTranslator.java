package dev.dagctl.emulator.engine.translation;

import dev.dagctl.emulator.engine.model.AutoIncrement;
import dev.dagctl.emulator.engine.model.ResolvedRelation;
import dev.dagctl.emulator.engine.model.StatementContext.WriteKind;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.engine.model.TableColumn;
import dev.dagctl.emulator.engine.syntax.DmlStatement;
import dev.dagctl.emulator.engine.syntax.QueryParser;
import dev.dagctl.emulator.engine.syntax.SqlExpression;
import dev.dagctl.emulator.engine.syntax.SqlQuery;
import dev.dagctl.emulator.engine.syntax.TableSource;
import dev.dagctl.emulator.engine.types.DuckTypeMapping;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.engine.types.ValueError;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.StatementType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Translates DML. In DuckDB a table's columns are named {@code c0}, {@code c1} and so on, and have no constraints. */
public final class DmlTranslator {
    private final StatementTranslator translator;
    private final ColumnScope topScope;

    /** The expression for the next value of each AUTOINCREMENT column of the target table. */
    private final Map<TableColumn, TypedSql> counters = new HashMap<>();

    /** The row access policy of the target as an AND clause, or empty. */
    private String visibleRows = "";

    DmlTranslator(StatementTranslator translator, ColumnScope topScope) {
        this.translator = translator;
        this.topScope = topScope;
    }

    /** Returns a statement that atomically creates or replaces a DuckDB table with the rows of a query. */
    public static String replace(String target, int width, String query) {
        return "CREATE OR REPLACE TABLE %s AS SELECT * FROM (%s) AS stored(%s)"
                .formatted(target, query, columnList(width));
    }

    /** Returns the DuckDB names of a table's first columns. */
    public static String columnList(int width) {
        return IntStream.range(0, width).mapToObj(index -> "c" + index).collect(Collectors.joining(", "));
    }

    public static String createEmpty(String target, StoredTable table) {
        return replace(
                target,
                table.storedColumns().size(),
                TranslatedQuery.empty(table.storedColumns().stream()
                                .map(TableColumn::column)
                                .toList())
                        .sql());
    }

    /**
     * Returns a statement that creates an empty temporary table, which shadows the stored one on a single connection.
     */
    public static String createTemporary(StoredTable table) {
        return createEmpty(table.storageName(), table).replaceFirst("TABLE", "TEMPORARY TABLE");
    }

    /** Returns a query for the rows of a tracked table whose ids are not in {@code others}. */
    public static String rowsNotIn(String others, String rows, StoredTable table) {
        return "SELECT * FROM %1$s WHERE c%3$s NOT IN (SELECT c%3$s FROM %2$s)"
                .formatted(rows, others, table.columns().size());
    }

    TranslatedDml translate(DmlStatement statement) {
        if (statement instanceof DmlStatement.MultiInsert insert) {
            return new MultiInsertTranslator(translator, topScope, insert).translate();
        }
        QualifiedName name =
                translator.expressions.name(statement.target().table().name(), topScope);
        if (statement instanceof DmlStatement.Insert insert) {
            return insert(insert, name);
        } else if (statement instanceof DmlStatement.Update update) {
            return update(update, name);
        } else if (statement instanceof DmlStatement.Delete delete) {
            return delete(delete, name);
        } else if (statement instanceof DmlStatement.Merge merge) {
            return new MergeTranslator(translator, topScope, this).translate(merge, name);
        }
        return truncate((DmlStatement.Truncate) statement, name);
    }

    /**
     * Returns a query that expands rows with the {@code given} columns to all columns of a table, filling in defaults.
     */
    String storable(TranslatedQuery rows, List<TableColumn> given, List<TableColumn> all) {
        FromClause from = translator.sources.derived(rows, List.of());
        return from.select(wholeRow(from.expressions(), given, all));
    }

    /** Returns the whole row that an INTO clause of a multi-table INSERT adds for a row of its query. */
    List<TypedSql> rowFor(DmlStatement.Into into, StoredTable table, FromClause query) {
        prepareCounters(table);
        List<TableColumn> given = columnsNamed(into.columns(), table);
        List<TypedSql> values = into.values().isEmpty()
                ? query.expressions()
                : values(into.values(), given, value -> translator.expressions.translate(value, topScope.inner(query)));
        return wholeRow(values, given, table.storedColumns());
    }

    String reshaped(StoredTable table, List<TableColumn> columns) {
        FromClause from = translator.sources.derived(translator.sources.storedRowsOf(table), List.of());
        return from.select(columns.stream()
                .map(column -> assign(
                        topScope.inner(from)
                                .column(List.of(column.name()))
                                .map(SourceField::expression)
                                .orElseGet(() -> column.isGenerated() ? TypedSql.NULL : defaultOf(column)),
                        // A stream's old rows may have NULLs that the table no longer allows.
                        column.withNullable(true)))
                .toList());
    }

    private TranslatedDml insert(DmlStatement.Insert insert, QualifiedName name) {
        if (insert.overwrite()) {
            requireOverwritable(name);
        }
        StoredTable table = topScope.context().resolveWrite(name, WriteKind.INSERT);
        prepareCounters(table);
        String target = translator.storage.target(table, !insert.overwrite());
        List<TableColumn> given = columnsNamed(insert.columns(), table);
        // Documented: the rows of VALUES take a common type. DEFAULT has none, so such rows are converted one by one.
        String rows = insert.rows() instanceof SqlQuery.Values values
                        && (values.rows().size() == 1
                                || values.rows().stream()
                                        .anyMatch(row -> row.size() != given.size()
                                                || row.stream().anyMatch(DmlTranslator::isDefault)))
                ? TranslatedQuery.of(
                                List.of(),
                                values.rows().stream()
                                        .map(row -> wholeRow(
                                                values(
                                                        row,
                                                        given,
                                                        cell -> translator.queries.valuesCell(cell, topScope)),
                                                given,
                                                table.storedColumns()))
                                        .toList())
                        .sql()
                : storable(translator.queries.translate(insert.rows(), topScope), given, table.storedColumns());
        return new TranslatedDml(
                StatementType.INSERT,
                insert.overwrite()
                        ? replace(target, table.storedColumns().size(), rows)
                        : "INSERT INTO " + target + " " + rows,
                List.of(DmlStatement.Action.INSERT),
                null);
    }

    private TranslatedDml update(DmlStatement.Update update, QualifiedName name) {
        StoredTable table = topScope.context().resolveWrite(name, WriteKind.UPDATE);
        FromClause target = target(table, name, update);
        FromClause others = joinedSources(update.from());
        ColumnScope scope = combinedScope(target, others);
        String where = " WHERE " + targetCondition(update.where(), scope);
        String assignments = assignments(
                update.assignments().stream()
                        .map(DmlStatement.Assignment::column)
                        .toList(),
                update.assignments().stream()
                        .map(DmlStatement.Assignment::value)
                        .toList(),
                table,
                scope);
        boolean joined = update.from() != null;
        String multiJoined = "SELECT count(*) FROM (SELECT 1 FROM %s, %s%s GROUP BY target.rowid HAVING count(*) > 1)"
                .formatted(target.sql(), others.sql(), where);
        return new TranslatedDml(
                StatementType.UPDATE,
                "UPDATE " + target.sql() + assignments + (joined ? " FROM " + others.sql() : "") + where,
                List.of(DmlStatement.Action.UPDATE),
                joined ? multiJoined : null);
    }

    private TranslatedDml delete(DmlStatement.Delete delete, QualifiedName name) {
        FromClause target = target(topScope.context().resolveWrite(name, WriteKind.DELETE), name, delete);
        FromClause others = joinedSources(delete.using());
        String where = " WHERE " + targetCondition(delete.where(), combinedScope(target, others));
        return new TranslatedDml(
                StatementType.DELETE,
                "DELETE FROM " + target.sql() + (delete.using() == null ? "" : " USING " + others.sql()) + where,
                List.of(DmlStatement.Action.DELETE),
                null);
    }

    private TranslatedDml truncate(DmlStatement.Truncate truncate, QualifiedName name) {
        StoredTable table;
        try {
            table = topScope.context().resolveWrite(name, WriteKind.TRUNCATE);
        } catch (SqlError error) {
            if (truncate.ifExists() && error.code() == 2003) {
                return new TranslatedDml(StatementType.DDL, "SELECT 1", List.of(), null);
            }
            throw error;
        }
        translator.storage.eraseLoadHistory(table);
        return new TranslatedDml(
                StatementType.DDL, createEmpty(translator.storage.target(table, false), table), List.of(), null);
    }

    FromClause target(StoredTable table, QualifiedName name, DmlStatement statement) {
        String alias = statement.target().alias();
        List<SourceField> fields = new ArrayList<>();
        for (TableColumn column : table.columns()) {
            fields.add(new SourceField(
                    alias == null ? name.parts() : List.of(alias),
                    column.name(),
                    new TypedSql("target.c" + fields.size(), column.type(), null, false),
                    false));
        }
        FromClause stored = new FromClause(translator.storage.target(table, false) + " AS target", fields);
        return topScope.context()
                .policyView(name)
                .map(view -> withPolicies(stored, view))
                .orElse(stored);
    }

    /** Documented: DML sees masked values, and only the rows that the row access policy allows. */
    private FromClause withPolicies(FromClause stored, ResolvedRelation.View view) {
        SqlQuery.Select select = (SqlQuery.Select) QueryParser.parse(view.query());
        ColumnScope scope = ColumnScope.top(view.context()).inner(stored);
        visibleRows = translator.expressions.clause("AND", select.where(), scope);
        List<SourceField> masked = new ArrayList<>();
        for (SourceField field : stored.fields()) {
            masked.add(new SourceField(
                    field.qualifier(),
                    field.name(),
                    translator.expressions.translate(
                            select.items().get(masked.size()).expression(), scope),
                    false));
        }
        return new FromClause(stored.sql(), masked);
    }

    /** Translates the condition that chooses the target's rows, which a row access policy narrows. */
    String targetCondition(@Nullable SqlExpression condition, ColumnScope scope) {
        return (condition == null
                        ? "true"
                        : translator.expressions.condition(condition, scope).sql())
                + visibleRows;
    }

    FromClause joinedSources(@Nullable TableSource source) {
        return source == null ? new FromClause("", List.of()) : translator.sources.translate(source, topScope);
    }

    ColumnScope combinedScope(FromClause target, FromClause others) {
        return topScope.inner(new FromClause(
                "",
                Stream.concat(target.fields().stream(), others.fields().stream())
                        .toList()));
    }

    private String assignments(
            List<SqlExpression.Name> names, List<SqlExpression> expressions, StoredTable table, ColumnScope scope) {
        List<TableColumn> columns = columnsNamed(names, table);
        return assignments(
                columns, values(expressions, columns, value -> translator.expressions.translate(value, scope)), table);
    }

    String assignments(List<TableColumn> columns, List<TypedSql> values, StoredTable table) {
        return IntStream.range(0, columns.size())
                .mapToObj(index -> "c" + table.columns().indexOf(columns.get(index)) + " = "
                        + assign(values.get(index), columns.get(index)).sql())
                .collect(Collectors.joining(", ", " SET ", ""));
    }

    /** Returns the columns with these names, or all columns if no names are given. */
    public static List<TableColumn> columnsNamed(List<SqlExpression.Name> names, StoredTable table) {
        List<TableColumn> columns = new ArrayList<>();
        for (SqlExpression.Name name : names) {
            TableColumn column = table.columns().stream()
                    .filter(candidate -> candidate
                            .name()
                            .equals(name.parts().get(name.parts().size() - 1)))
                    .findFirst()
                    .orElseThrow(() -> ColumnScope.invalidIdentifier(name.parts(), name.at()));
            if (columns.contains(column)) {
                throw SqlError.compilation(2025, "42S21", "duplicate column name '" + column.name() + "'");
            }
            columns.add(column);
        }
        return names.isEmpty() ? table.columns() : columns;
    }

    List<TypedSql> values(
            List<SqlExpression> expressions, List<TableColumn> columns, Function<SqlExpression, TypedSql> translation) {
        checkWidth(columns.size(), expressions.size());
        return IntStream.range(0, columns.size())
                .mapToObj(index -> isDefault(expressions.get(index))
                        ? defaultOf(columns.get(index))
                        : translation.apply(expressions.get(index)))
                .toList();
    }

    List<TypedSql> wholeRow(List<TypedSql> values, List<TableColumn> given, List<TableColumn> all) {
        checkWidth(given.size(), values.size());
        List<TypedSql> row = new ArrayList<>();
        // A default may use earlier columns, except those whose value would differ if it were computed again.
        List<SourceField> earlier = new ArrayList<>();
        for (TableColumn column : all) {
            TypedSql value = assign(
                    given.contains(column) ? values.get(given.indexOf(column)) : defaultOf(column, earlier), column);
            row.add(value);
            if (!value.random()) {
                earlier.add(new SourceField(List.of(), column.name(), value, false));
            }
        }
        return row;
    }

    static void checkWidth(int expected, int found) {
        if (expected != found) {
            throw SqlError.compilation(
                    2020,
                    "21S01",
                    "Insert value list does not match column list expecting %d but got %d".formatted(expected, found));
        }
    }

    void prepareCounters(StoredTable table) {
        for (TableColumn column : table.columns()) {
            AutoIncrement.of(column)
                    .map(identity -> translator.storage.sequence(table, column, identity))
                    .ifPresent(sequence -> counters.put(
                            column, new TypedSql("nextval('" + sequence + "')", TypedSql.COUNT, null, true)));
        }
    }

    private TypedSql defaultOf(TableColumn column) {
        return defaultOf(column, List.of());
    }

    private TypedSql defaultOf(TableColumn column, List<SourceField> earlier) {
        if (AutoIncrement.of(column).isPresent()) {
            return Optional.ofNullable(counters.get(column))
                    .orElseThrow(() -> SqlError.unsupported("AUTOINCREMENT outside INSERT and MERGE"));
        }
        if (column.sequenceId() != null) {
            return translator.nextValue(topScope.context().defaultSequence(column));
        }
        String expression = column.defaultValue();
        return expression == null
                ? TypedSql.NULL
                : translator.expression(expression, topScope.inner(new FromClause("", earlier)));
    }

    TypedSql assign(TypedSql value, TableColumn column) {
        if (DuckTypeMapping.isJson(column.type()) && value.kind() == ColumnType.Kind.TEXT && !value.isUntyped()) {
            throw SqlError.compilation(
                    2023,
                    "22000",
                    "Expression type does not match column data type, expecting %s but got %s for column %s"
                            .formatted(column.type().sql(), value.type().sql(), column.name()));
        }
        String check = column.nullable()
                ? "#0"
                : "CASE WHEN #0 IS NULL THEN " + ValueError.NULL_IN_COLUMN.raise(column.type()) + " ELSE #0 END";
        return TypedSql.of(
                column.type(),
                "CAST(" + check + " AS " + DuckTypeMapping.duckType(column.type()) + ")",
                translator.converter.cast(value, column.type()));
    }

    private static boolean isDefault(SqlExpression value) {
        return value instanceof SqlExpression.Name name && name.at().is("DEFAULT");
    }

    void requireOverwritable(QualifiedName name) {
        topScope.context().resolveWrite(name, WriteKind.DELETE);
        if (topScope.context().policyView(name).isPresent()) {
            throw SqlError.unsupported("INSERT OVERWRITE on a table that has a policy");
        }
    }
}
