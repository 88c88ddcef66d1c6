package dev.dagctl.emulator.engine.translation;

import dev.dagctl.emulator.engine.model.ResolvedRelation;
import dev.dagctl.emulator.engine.model.StagedRows;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.engine.model.TableColumn;
import dev.dagctl.emulator.engine.syntax.QueryParser;
import dev.dagctl.emulator.engine.syntax.SqlExpression;
import dev.dagctl.emulator.engine.syntax.SqlQuery;
import dev.dagctl.emulator.engine.syntax.TableSource;
import dev.dagctl.emulator.engine.types.DuckTypeMapping;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.OutputColumn;
import dev.dagctl.emulator.result.SqlError;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Translates FROM clauses. */
final class FromClauseTranslator {
    private final StatementTranslator translator;
    private final TableFunctionTranslator tableFunctions;
    private final PivotTranslator pivots;

    FromClauseTranslator(StatementTranslator translator) {
        this.translator = translator;
        this.tableFunctions = new TableFunctionTranslator(translator);
        this.pivots = new PivotTranslator(translator);
    }

    FromClause translate(TableSource source, ColumnScope scope) {
        return translate(source, scope, List.of());
    }

    /** Translates the FROM clause of a SELECT, whose aliases a join's condition may use. */
    FromClause translate(TableSource source, ColumnScope scope, List<SqlQuery.SelectItem> items) {
        return translator.nested(
                () -> source instanceof TableSource.Join join ? join(join, scope, items) : single(source, null, scope));
    }

    /** Wraps a query as a derived table with new internal column names. */
    FromClause derived(TranslatedQuery rows, List<String> qualifier) {
        List<SourceField> fields = rows.columns().stream()
                .map(column -> new SourceField(
                        qualifier,
                        column.name(),
                        new TypedSql(translator.newName(label(qualifier, column.name())), column.type(), null, false),
                        false))
                .toList();
        return new FromClause(
                "(%s) AS %s(%s)"
                        .formatted(
                                rows.sql(),
                                translator.newName("subquery"),
                                TypedSql.list(fields.stream()
                                        .map(SourceField::expression)
                                        .toList())),
                fields);
    }

    /** Gives the text of staged rows its types. Only a document counts as a column for {@code *}. */
    FromClause staged(StagedRows rows, List<String> alias) {
        FromClause text = derived(storedRowsOf(rows.table()), List.of());
        List<OutputColumn> columns = rows.columns();
        List<TypedSql> typed = new ArrayList<>();
        for (TypedSql cell : text.expressions()) {
            ColumnType type = columns.get(typed.size()).type();
            typed.add(TypedSql.of(type, DuckTypeMapping.fromText("#0", type), cell));
        }
        FromClause from = derived(new TranslatedQuery(text.select(typed), columns), alias);
        return new FromClause(
                from.sql(),
                from.fields().stream()
                        .map(field -> new SourceField(
                                alias,
                                field.name(),
                                field.expression(),
                                false,
                                !field.expression().isSemiStructured()))
                        .toList());
    }

    /** Returns a table's rows, including the row id if it has one. */
    TranslatedQuery storedRowsOf(StoredTable table) {
        return storedRowsOf(table, translator.storage.source(table));
    }

    private static TranslatedQuery storedRowsOf(StoredTable table, Optional<String> rows) {
        List<OutputColumn> columns =
                table.storedColumns().stream().map(TableColumn::column).toList();
        return rows.map(source -> new TranslatedQuery("SELECT * FROM " + source, columns))
                .orElseGet(() -> TranslatedQuery.empty(columns));
    }

    TranslatedQuery rowsOf(ResolvedRelation relation, QualifiedName name) {
        if (relation instanceof ResolvedRelation.Table stored) {
            return translator.streams.versionOf(stored.table()).orElseGet(() -> rowsOf(stored.table(), stored.at()));
        }
        if (relation instanceof ResolvedRelation.View view) {
            TranslatedQuery rows =
                    translator.queries.translate(QueryParser.parse(view.query()), ColumnScope.top(view.context()));
            int declared = view.columnNames().size();
            int produced = rows.columns().size() - (translator.streams.active() ? 1 : 0);
            if (declared > 0 && declared != produced) {
                throw SqlError.compilation(
                        2057,
                        "42601",
                        "View definition for '%s' declared %d column(s), but view query produces %d column(s)."
                                .formatted(name, declared, produced));
            }
            return rows.renamed(view.columnNames());
        }
        return relation instanceof ResolvedRelation.StreamChanges stream
                ? translator.streams.translate(stream, name)
                : TranslatedQuery.of(((ResolvedRelation.ComputedRows) relation).result());
    }

    private TranslatedQuery rowsOf(StoredTable table, @Nullable Instant at) {
        TranslatedQuery stored =
                at == null ? storedRowsOf(table) : storedRowsOf(table, translator.storage.committedAt(table, at));
        if (!table.tracked()) {
            return stored;
        }
        FromClause from = derived(stored, List.of());
        int width = table.columns().size();
        return new TranslatedQuery(
                from.select(from.expressions().subList(0, width)),
                stored.columns().subList(0, width));
    }

    private static String label(List<String> qualifier, String column) {
        return qualifier.isEmpty() ? column : qualifier.get(qualifier.size() - 1) + "." + column;
    }

    /**
     * Translates one source. If it expands each row on its left, as FLATTEN does, the result includes that left side.
     */
    private FromClause single(TableSource written, @Nullable FromClause left, ColumnScope scope) {
        TableSource source = written instanceof TableSource.Aliased aliased ? aliased.source() : written;
        List<String> alias = written instanceof TableSource.Aliased aliased ? List.of(aliased.alias()) : List.of();
        List<String> names = written instanceof TableSource.Aliased aliased ? aliased.columns() : List.of();
        if (source instanceof TableSource.Table table) {
            QualifiedName name = translator.expressions.name(table.name(), scope);
            return derived(read(name, table.readMode(), scope).renamed(names), alias.isEmpty() ? name.parts() : alias);
        }
        if (source instanceof TableSource.Historical past) {
            QualifiedName name = translator.expressions.name(past.table().name(), scope);
            if (translator.streams.active()
                    || (name.parts().size() == 1 && scope.definitions().containsKey(name.name()))) {
                throw SqlError.unsupported("time travel on a common table expression or under a stream");
            }
            ResolvedRelation rows = scope.context().resolveReadAt(name, translator.instant(past.time(), scope));
            return derived(rowsOf(rows, name).renamed(names), alias.isEmpty() ? name.parts() : alias);
        }
        if (source instanceof TableSource.Stage stage) {
            if (!names.isEmpty() || translator.streams.active()) {
                throw SqlError.unsupported("column aliases or change tracking on a stage");
            }
            FromClause all = staged(scope.context().readStage(stage), alias);
            return new FromClause(
                    all.sql(),
                    all.fields()
                            .subList(StagedRows.POSITION_COLUMNS, all.fields().size()));
        }
        if (source instanceof TableSource.Derived derived) {
            boolean lateral = derived.lateral() && left != null;
            FromClause from = derived(
                    translator
                            .queries
                            .translate(derived.query(), derived.lateral() && left != null ? scope.inner(left) : scope)
                            .renamed(names),
                    alias);
            return lateral ? new FromClause("LATERAL " + from.sql(), from.fields()) : from;
        }
        if (source instanceof TableSource.TableFunction function) {
            return tableFunctions.translate(function, alias, names, left, scope);
        }
        if (source instanceof TableSource.Hierarchy hierarchy) {
            translator.streams.reject("CONNECT BY");
            return new HierarchyTranslator(translator).translate(hierarchy, scope);
        }
        if (source instanceof TableSource.Sample sample) {
            return sample(sample, scope);
        }
        if (source instanceof TableSource.Pivot pivot) {
            return derived(pivots.pivot(pivot, scope).renamed(names), alias);
        }
        if (source instanceof TableSource.Unpivot unpivot) {
            return derived(pivots.unpivot(unpivot, scope).renamed(names), alias);
        }
        FromClause inner = translate(source, scope);
        if (alias.isEmpty()) {
            return new FromClause("(" + inner.sql() + ")", inner.fields());
        }
        List<SourceField> visible = scope.inner(inner).fieldsOf(List.of());
        List<OutputColumn> columns = visible.stream()
                .map(field -> OutputColumn.of(field.name(), field.expression().type()))
                .toList();
        return derived(
                new TranslatedQuery(
                                inner.select(visible.stream()
                                        .map(SourceField::expression)
                                        .toList()),
                                columns)
                        .renamed(names),
                alias);
    }

    private TranslatedQuery read(QualifiedName name, TableSource.ReadMode readMode, ColumnScope scope) {
        Function<TableSource.ReadMode, TranslatedQuery> definition =
                name.parts().size() == 1 ? scope.definitions().get(name.name()) : null;
        if (definition != null) {
            return definition.apply(readMode);
        }
        if (name.equals(QualifiedName.of("DUAL"))) {
            return TranslatedQuery.of(
                    List.of(OutputColumn.of("COLUMN1", TypedSql.UNTYPED)), List.of(List.of(TypedSql.NULL)));
        }
        return rowsOf(scope.context().resolveRead(name, readMode), name);
    }

    private FromClause join(TableSource.Join join, ColumnScope scope, List<SqlQuery.SelectItem> items) {
        if (join.kind().equals(TableSource.Join.ASOF)) {
            translator.streams.reject("an ASOF JOIN");
        }
        FromClause left = translate(join.left(), scope, items);
        FromClause right = single(join.right(), left, scope);
        if (TableFunctionTranslator.expandsRows(join.right())) {
            boolean isInner = join.kind().equals("INNER") || TableFunctionTranslator.isOuterFlatten(join);
            if (!isInner || join.natural() || !join.using().isEmpty()) {
                throw SqlError.unsupported("this kind of join with a lateral table function");
            }
            String filter = translator.expressions.clause("WHERE", join.on(), scope.inner(right));
            return filter.isEmpty()
                    ? right
                    : new FromClause("(SELECT * FROM " + right.sql() + filter + ")", right.fields());
        }
        List<String> shared = join.natural()
                ? left.fields().stream()
                        .filter(field -> !field.merged() && !field.hidden() && !translator.streams.isHiddenRowId(field))
                        .map(SourceField::name)
                        .filter(name -> right.fields().stream()
                                .anyMatch(field -> field.name().equals(name)))
                        .toList()
                : join.using();
        List<SourceField> fields = new ArrayList<>();
        List<String> conditions = new ArrayList<>();
        for (String name : shared) {
            List<TypedSql> pair = Stream.of(left, right)
                    .map(side -> scope.inner(side)
                            .column(List.of(name))
                            .orElseThrow(() -> SqlError.compilation(904, "42000", "invalid identifier '" + name + "'"))
                            .expression())
                    .toList();
            conditions.add(TypedSql.of(ColumnType.BOOLEAN, "#0 = #1", translator.converter.comparable(pair))
                    .sql());
            List<TypedSql> alike = translator.converter.unify(pair);
            TypedSql joint = join.kind().equals("FULL")
                    ? TypedSql.of(alike.get(0).type(), "coalesce(#0, #1)", alike)
                    : pair.get(join.kind().equals("RIGHT") ? 1 : 0);
            fields.add(new SourceField(List.of(), name, joint, false));
        }
        Stream.concat(left.fields().stream(), right.fields().stream())
                .forEach(field -> fields.add(new SourceField(
                        field.qualifier(),
                        field.name(),
                        field.expression(),
                        field.merged() || shared.contains(field.name()),
                        field.hidden())));
        SqlExpression on = join.on();
        if (on != null) {
            conditions.add(joinCondition(on, scope.inner(new FromClause("", fields)), items)
                    .sql());
        }
        return new FromClause(
                "%s %s JOIN %s ON %s"
                        .formatted(
                                left.sql(),
                                join.kind(),
                                right.sql(),
                                conditions.isEmpty() ? "true" : String.join(" AND ", conditions)),
                fields);
    }

    /** Translates a select-list alias only once the condition turns out to need it, since its columns may be joined later. */
    private TypedSql joinCondition(SqlExpression on, ColumnScope scope, List<SqlQuery.SelectItem> items) {
        try {
            return translator.expressions.condition(on, scope);
        } catch (SqlError error) {
            for (SqlQuery.SelectItem item : items) {
                String alias = item.alias();
                if (alias != null
                        && !scope.aliases().containsKey(alias)
                        && error.getMessage().endsWith("invalid identifier '" + QualifiedName.of(alias) + "'")) {
                    scope.aliases().put(alias, translator.expressions.translate(item.expression(), scope));
                    return joinCondition(on, scope, items);
                }
            }
            throw error;
        }
    }

    private FromClause sample(TableSource.Sample sample, ColumnScope scope) {
        translator.streams.reject("a SAMPLE");
        FromClause from = translate(sample.source(), scope);
        String size = translator
                .cast(
                        translator.expressions.constant(sample.size(), scope),
                        sample.inRows() ? TypedSql.COUNT : ColumnType.REAL)
                .sql();
        return new FromClause(
                "(SELECT * FROM " + from.sql()
                        + (sample.inRows() ? " ORDER BY random() LIMIT " : " WHERE random() * 100 < ") + size + ")",
                from.fields());
    }
}
