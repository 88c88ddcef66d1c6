package dev.dagctl.emulator.engine.translation;

import dev.dagctl.emulator.engine.function.BuiltinFunctions;
import dev.dagctl.emulator.engine.syntax.SqlExpression;
import dev.dagctl.emulator.engine.syntax.SqlQuery;
import dev.dagctl.emulator.engine.syntax.TableSource;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.OutputColumn;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** Translates PIVOT to a GROUP BY, and UNPIVOT to lists that are unnested. */
final class PivotTranslator {
    private static final int MAX_COLUMNS = 1_000;

    private final StatementTranslator translator;

    PivotTranslator(StatementTranslator translator) {
        this.translator = translator;
    }

    TranslatedQuery pivot(TableSource.Pivot pivot, ColumnScope outer) {
        FromClause from = input(pivot.source(), outer);
        ColumnScope scope = outer.inner(from);
        SqlExpression.Call aggregate = pivot.aggregate();
        if (!BuiltinFunctions.isAggregate(aggregate.name().toString())
                || aggregate.arguments().size() != 1
                || !(aggregate.arguments().get(0) instanceof SqlExpression.Name measured)) {
            throw SqlError.unsupported("PIVOT of other than an aggregate of one column");
        }
        List<SourceField> groups = allBut(List.of(scope.resolve(measured), scope.resolve(pivot.key())), from);
        List<SourceField> outputs = new ArrayList<>(groups);
        for (SqlQuery.SelectItem value : values(pivot, from, outer)) {
            SqlExpression chosen = new SqlExpression.Call(
                    QualifiedName.of("DECODE"),
                    List.of(pivot.key(), value.expression(), measured),
                    SqlExpression.Modifiers.NONE,
                    aggregate.at());
            SqlExpression cell =
                    new SqlExpression.Call(aggregate.name(), List.of(chosen), aggregate.modifiers(), aggregate.at());
            SqlExpression otherwise = pivot.otherwise();
            if (otherwise != null) {
                cell = new SqlExpression.Call(
                        QualifiedName.of("NVL"),
                        List.of(cell, otherwise),
                        SqlExpression.Modifiers.NONE,
                        aggregate.at());
            }
            String name = Objects.requireNonNullElse(value.alias(), value.text());
            outputs.add(new SourceField(List.of(), name, translator.expressions.translate(cell, scope), false));
        }
        return select(
                outputs,
                from,
                " GROUP BY ("
                        + TypedSql.list(
                                groups.stream().map(SourceField::expression).toList()) + ")");
    }

    TranslatedQuery unpivot(TableSource.Unpivot unpivot, ColumnScope outer) {
        FromClause from = input(unpivot.source(), outer);
        List<TypedSql> turned = translator.expressions.translate(
                unpivot.columns().stream().map(SqlQuery.SelectItem::expression).toList(), outer.inner(from));
        List<TypedSql> values = translator.converter.unify(turned);
        List<TypedSql> names = new ArrayList<>();
        for (SqlQuery.SelectItem item : unpivot.columns()) {
            if (!(item.expression() instanceof SqlExpression.Name column)) {
                throw SqlError.unsupported("UNPIVOT of other than columns");
            }
            names.add(TypedSql.text(
                    Objects.requireNonNullElse(item.alias(), column.at().value())));
        }
        String unnest = "unnest([" + TypedSql.placeholders(0, names.size(), ", ") + "])";
        List<SourceField> outputs = new ArrayList<>(allBut(turned, from));
        outputs.add(new SourceField(List.of(), unpivot.key(), TypedSql.of(ColumnType.TEXT, unnest, names), false));
        outputs.add(new SourceField(
                List.of(), unpivot.value(), TypedSql.of(values.get(0).type(), unnest, values), false));
        TranslatedQuery all = select(outputs, from, "");
        FromClause rows = translator.sources.derived(all, List.of());
        return unpivot.keepsNulls()
                ? all
                : select(
                        rows.fields(),
                        rows,
                        " WHERE " + rows.expressions().get(outputs.size() - 1).sql() + " IS NOT NULL");
    }

    /** Returns the values that become columns. For ANY or a subquery they are read from the data now. */
    private List<SqlQuery.SelectItem> values(TableSource.Pivot pivot, FromClause from, ColumnScope outer) {
        if (pivot.values() instanceof TableSource.PivotValues.Listed listed) {
            return listed.items();
        }
        TranslatedQuery query;
        if (pivot.values() instanceof TableSource.PivotValues.Any any) {
            ColumnScope scope = outer.inner(from);
            TypedSql key = scope.resolve(pivot.key());
            List<SqlExpression.Ordering> order = any.order().isEmpty()
                    ? List.of(new SqlExpression.Ordering(pivot.key(), false, false))
                    : any.order();
            query = new TranslatedQuery(
                    from.select(List.of(key)) + " GROUP BY 1"
                            + ExpressionTranslator.orderBy(
                                    order,
                                    each -> translator
                                            .expressions
                                            .translate(each, scope)
                                            .sql()),
                    List.of(OutputColumn.of("KEY", key.type())));
        } else {
            query = translator.queries.translate(((TableSource.PivotValues.Queried) pivot.values()).query(), outer);
        }
        String with =
                translator.commonTables.isEmpty() ? "" : "WITH RECURSIVE " + String.join(", ", translator.commonTables);
        SqlResult found =
                translator.storage.query(new TranslatedQuery(with + " FROM (" + query.sql() + ")", query.columns()));
        ColumnType type = query.types().get(0);
        if (found.rows().isEmpty()
                || found.rows().size() > MAX_COLUMNS
                || query.columns().size() > 1
                || !(type.kind() == ColumnType.Kind.TEXT || type.kind() == ColumnType.Kind.FIXED)) {
            throw SqlError.unsupported("a dynamic PIVOT on other than 1 to " + MAX_COLUMNS + " texts or numbers");
        }
        return IntStream.range(0, found.rows().size())
                .mapToObj(row -> found.value(row, 0))
                .distinct()
                .map(value -> new SqlQuery.SelectItem(
                        new SqlExpression.Literal(value),
                        null,
                        value.content() instanceof String text
                                ? "'" + text + "'"
                                : Objects.toString(value.content(), "NULL")))
                .toList();
    }

    private FromClause input(TableSource source, ColumnScope scope) {
        translator.streams.reject("a PIVOT or UNPIVOT");
        return translator.sources.translate(source, scope);
    }

    private static List<SourceField> allBut(List<TypedSql> used, FromClause from) {
        return from.fields().stream()
                .filter(field -> !field.merged() && !used.contains(field.expression()))
                .toList();
    }

    private static TranslatedQuery select(List<SourceField> outputs, FromClause from, String rest) {
        return new TranslatedQuery(
                from.select(outputs.stream().map(SourceField::expression).toList()) + rest,
                outputs.stream()
                        .map(output -> OutputColumn.of(
                                output.name(), output.expression().type()))
                        .toList());
    }
}
