package dev.dagctl.emulator.engine.translation;

import dev.dagctl.emulator.engine.syntax.SqlExpression;
import dev.dagctl.emulator.engine.syntax.SqlQuery;
import dev.dagctl.emulator.engine.syntax.TableSource;
import dev.dagctl.emulator.engine.types.DuckTypeMapping;
import dev.dagctl.emulator.engine.types.TypeConverter;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.OutputColumn;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlValue;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Translates SELECT, set operations and common table expressions. */
final class QueryTranslator {
    private final StatementTranslator translator;

    QueryTranslator(StatementTranslator translator) {
        this.translator = translator;
    }

    TranslatedQuery translate(SqlQuery query, ColumnScope scope) {
        return translator.nested(() -> {
            if (query instanceof SqlQuery.Select select) {
                return select(select, List.of(), scope);
            } else if (query instanceof SqlQuery.Ordered ordered) {
                return ordered(ordered, scope);
            } else if (query instanceof SqlQuery.With with) {
                return new CommonTableTranslator(translator).translate(with, scope);
            } else if (query instanceof SqlQuery.SetOperation both) {
                return combine(translate(both.left(), scope), both.operator(), translate(both.right(), scope));
            }
            return values((SqlQuery.Values) query, scope);
        });
    }

    /** Returns the query with its columns cast to these types. */
    String converted(TranslatedQuery rows, List<ColumnType> types) {
        if (rows.types().equals(types)) {
            return rows.sql();
        }
        FromClause from = translator.sources.derived(rows, List.of());
        return from.select(IntStream.range(0, types.size())
                .mapToObj(index ->
                        translator.converter.cast(from.fields().get(index).expression(), types.get(index)))
                .toList());
    }

    /** Expands {@code *} to its columns. */
    List<SourceField> expandStar(SqlExpression.Star star, ColumnScope scope) {
        List<SourceField> fields = scope.fieldsOf(star.qualifier());
        if (fields.isEmpty() && !star.qualifier().isEmpty()) {
            throw SqlError.doesNotExist("Object", new QualifiedName(star.qualifier()).toString());
        }
        Stream.of(star.excluded(), star.replaced().keySet(), star.renamed().keySet())
                .flatMap(names -> names.stream())
                .forEach(name -> {
                    if (fields.stream().noneMatch(field -> field.name().equals(name))) {
                        throw scope.unknownColumn(List.of(name), star.at());
                    }
                });
        List<SourceField> expanded = new ArrayList<>();
        Pattern pattern = Pattern.compile(
                star.pattern()
                        .replaceAll("%+", "%")
                        .codePoints()
                        .mapToObj(each ->
                                each == '%' ? ".*" : each == '_' ? "." : Pattern.quote(Character.toString(each)))
                        .collect(Collectors.joining()),
                Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
        for (SourceField field : fields) {
            SqlExpression replacement = star.replaced().get(field.name());
            if (pattern.matcher(field.name()).matches()
                    && !star.excluded().contains(field.name())
                    && !field.hidden()
                    && !translator.streams.isHiddenRowId(field)) {
                expanded.add(new SourceField(
                        List.of(),
                        star.renamed().getOrDefault(field.name(), field.name()),
                        replacement == null ? field.expression() : translator.expressions.translate(replacement, scope),
                        false));
            }
        }
        if (expanded.isEmpty()) {
            throw SqlError.compilation(2029, "42601", "SELECT with no columns");
        }
        return expanded;
    }

    /** Translates a cell of VALUES. Snowflake's documentation does not allow semi-structured values there. */
    TypedSql valuesCell(SqlExpression expression, ColumnScope scope) {
        TypedSql typed = translator.expressions.translate(expression, scope);
        if (typed.isSemiStructured()) {
            throw SqlError.compilation(
                    2014, "22000", "Invalid expression [of type " + typed.type().sql() + "] in VALUES clause");
        }
        return typed;
    }

    private TranslatedQuery select(SqlQuery.Select select, List<SqlExpression.Ordering> order, ColumnScope outer) {
        ExpressionTranslator expressions = translator.expressions;
        TableSource source = select.from();
        FromClause from = source == null
                ? new FromClause("", List.of())
                : translator.sources.translate(source, outer, select.items());
        TypedSql counter = new TypedSql(translator.newName("SEQ"), TypedSql.COUNT, null, false);
        ColumnScope scope = outer.inner(
                source == null || from.rowNumber() != null ? from : new FromClause(from.sql(), from.fields(), counter));
        List<SourceField> outputs = outputs(select.items(), scope);
        if (translator.streams.active()) {
            outputs.add(translator.streams.rowId(from));
        }
        String rest = expressions.clause("WHERE", select.where(), scope)
                + groupBy(select.grouping(), outputs, scope)
                + expressions.clause("HAVING", select.having(), scope)
                + expressions.clause("QUALIFY", select.qualify(), scope)
                + orderBy(order, outputs, scope);
        List<TypedSql> selected = outputs.stream().map(SourceField::expression).toList();
        List<SqlValue> literals = selected.stream()
                .map(TypedSql::literal)
                .filter(Objects::nonNull)
                .filter(value -> !DuckTypeMapping.isJson(value.type()))
                .toList();
        String list = IntStream.range(0, selected.size())
                .mapToObj(index -> selected.get(index).sql() + " AS output" + index)
                .collect(Collectors.joining(", "));
        boolean numbered = Pattern.compile("\\b" + counter.sql() + "\\b")
                .matcher(list + rest)
                .find();
        String rows = numbered
                ? "(SELECT *, row_number() OVER () - 1 AS %s FROM %s)".formatted(counter.sql(), from.sql())
                : from.sql();
        return new TranslatedQuery(
                "SELECT " + (select.distinct() ? "DISTINCT " : "") + list + (source == null ? "" : " FROM " + rows)
                        + rest,
                outputs.stream()
                        .map(output -> OutputColumn.of(
                                output.name(), output.expression().type()))
                        .toList(),
                source == null && rest.isEmpty() && literals.size() == selected.size() ? literals : null);
    }

    private List<SourceField> outputs(List<SqlQuery.SelectItem> items, ColumnScope scope) {
        List<SourceField> outputs = new ArrayList<>();
        for (SqlQuery.SelectItem item : items) {
            if (item.expression() instanceof SqlExpression.Star star) {
                outputs.addAll(expandStar(star, scope));
                continue;
            }
            TypedSql typed = translator.expressions.translate(item.expression(), scope);
            String name = item.alias();
            if (name != null) {
                scope.aliases().putIfAbsent(name, typed);
            } else if (item.expression() instanceof SqlExpression.Name column) {
                name = column.parts().get(column.parts().size() - 1);
            } else {
                name = item.text().toUpperCase(Locale.ROOT);
            }
            outputs.add(new SourceField(List.of(), name, typed, false));
        }
        return outputs;
    }

    private String groupBy(SqlQuery.@Nullable Grouping grouping, List<SourceField> outputs, ColumnScope scope) {
        if (grouping == null) {
            return "";
        }
        List<String> sets = grouping.sets().stream()
                .map(set -> set.stream()
                        .map(key -> {
                            int position = position(key, outputs, "group by");
                            return position > 0
                                    ? String.valueOf(position)
                                    : translator
                                            .expressions
                                            .translate(key, scope)
                                            .sql();
                        })
                        .collect(Collectors.joining(", ")))
                .toList();
        return " GROUP BY "
                + switch (grouping.kind()) {
                    case ALL -> allKeys(outputs, scope);
                    case PLAIN -> sets.get(0);
                    case SETS -> "GROUPING SETS ((" + String.join("), (", sets) + "))";
                };
    }

    /** Lists the keys of GROUP BY ALL. DuckDB's own allows no QUALIFY, and no key beside an aggregate in one item. */
    private static String allKeys(List<SourceField> outputs, ColumnScope scope) {
        String keys = IntStream.range(0, outputs.size())
                .filter(index -> scope.aggregates().stream()
                        .noneMatch(outputs.get(index).expression().sql()::contains))
                .mapToObj(index -> String.valueOf(index + 1))
                .collect(Collectors.joining(", "));
        return keys.isEmpty() ? "()" : keys;
    }

    private String orderBy(List<SqlExpression.Ordering> order, List<SourceField> outputs, ColumnScope scope) {
        List<SqlExpression.Ordering> keys = order.size() == 1 && order.get(0).key() instanceof SqlExpression.AllColumns
                ? IntStream.rangeClosed(1, outputs.size())
                        .mapToObj(position -> new SqlExpression.Ordering(
                                new SqlExpression.Literal(new SqlValue(TypedSql.COUNT, BigDecimal.valueOf(position))),
                                order.get(0).descending(),
                                order.get(0).nullsFirst()))
                        .toList()
                : order;
        return ExpressionTranslator.orderBy(keys, key -> sortKey(key, outputs, scope));
    }

    /** Only in ORDER BY does a bare name resolve to a select-list item in preference to a table column. */
    private String sortKey(SqlExpression key, List<SourceField> outputs, ColumnScope scope) {
        int position = key instanceof SqlExpression.Name name && name.parts().size() == 1
                ? outputs.stream()
                                .map(SourceField::name)
                                .toList()
                                .indexOf(name.parts().get(0))
                        + 1
                : position(key, outputs, "order by");
        TypedSql typed =
                position > 0 ? outputs.get(position - 1).expression() : translator.expressions.translate(key, scope);
        return position > 0 && !typed.isSemiStructured()
                ? String.valueOf(position)
                : typed.sortKey().sql();
    }

    /** Returns the select-list position that a numeric key refers to, counting from 1; 0 if the key is not a number. */
    private static int position(SqlExpression key, List<SourceField> outputs, String clause) {
        if (!(key instanceof SqlExpression.Literal literal && literal.value().content() instanceof BigDecimal number)) {
            return 0;
        }
        if (number.scale() > 0 || number.signum() <= 0 || number.compareTo(BigDecimal.valueOf(outputs.size())) > 0) {
            throw SqlError.compilation(2024, "42601", "[" + number + "] is not a valid " + clause + " expression");
        }
        return number.intValue();
    }

    private TranslatedQuery ordered(SqlQuery.Ordered ordered, ColumnScope scope) {
        TranslatedQuery rows;
        if (ordered.query() instanceof SqlQuery.Select select) {
            rows = select(select, ordered.order(), scope);
        } else {
            TranslatedQuery inner = translate(ordered.query(), scope);
            FromClause from = translator.sources.derived(inner, List.of());
            rows = new TranslatedQuery(
                    from.select(from.expressions()) + orderBy(ordered.order(), from.fields(), scope.inner(from)),
                    inner.columns());
        }
        return new TranslatedQuery(
                rows.sql()
                        + limitClause(" LIMIT ", ordered.limit(), scope)
                        + limitClause(" OFFSET ", ordered.offset(), scope),
                rows.columns());
    }

    private String limitClause(String keyword, @Nullable SqlExpression count, ColumnScope scope) {
        SqlValue value = count == null ? SqlValue.NULL : translator.expressions.constant(count, scope);
        return value.content() == null || "".equals(value.content())
                ? ""
                : keyword + translator.cast(value, TypedSql.COUNT).sql();
    }

    /** Returns the query with these columns, which are NULL where it has none of that name. */
    private TranslatedQuery aligned(TranslatedQuery rows, List<String> names) {
        translator.streams.reject("UNION BY NAME");
        FromClause from = translator.sources.derived(rows, List.of());
        List<TypedSql> values = names.stream()
                .map(name -> translator
                        .topScope
                        .inner(from)
                        .column(List.of(name))
                        .map(SourceField::expression)
                        .orElse(TypedSql.NULL))
                .toList();
        return new TranslatedQuery(
                from.select(values),
                IntStream.range(0, names.size())
                        .mapToObj(index -> OutputColumn.of(
                                names.get(index), values.get(index).type()))
                        .toList());
    }

    TranslatedQuery combine(TranslatedQuery left, String operator, TranslatedQuery right) {
        if (operator.endsWith(" BY NAME")) {
            List<String> names = Stream.concat(left.columns().stream(), right.columns().stream())
                    .map(OutputColumn::name)
                    .distinct()
                    .toList();
            return combine(aligned(left, names), operator.replace(" BY NAME", ""), aligned(right, names));
        }
        List<ColumnType> types = pairwiseCommon(left, right);
        return withTypes(
                "(" + converted(left, types) + ") " + operator + " (" + converted(right, types) + ")", left, types);
    }

    static List<ColumnType> pairwiseCommon(TranslatedQuery left, TranslatedQuery right) {
        int width = left.columns().size();
        if (right.columns().size() != width) {
            throw SqlError.compilation(
                    1789,
                    "42601",
                    "invalid number of result columns for set operator input branches, expected %d, got %d in branch 2"
                            .formatted(width, right.columns().size()));
        }
        return IntStream.range(0, width)
                .mapToObj(index -> TypeConverter.commonType(
                        List.of(left.types().get(index), right.types().get(index))))
                .toList();
    }

    static TranslatedQuery withTypes(String sql, TranslatedQuery named, List<ColumnType> types) {
        return new TranslatedQuery(
                sql,
                IntStream.range(0, types.size())
                        .mapToObj(index ->
                                OutputColumn.of(named.columns().get(index).name(), types.get(index)))
                        .toList());
    }

    private TranslatedQuery values(SqlQuery.Values values, ColumnScope scope) {
        int width = values.rows().get(0).size();
        if (values.rows().stream().anyMatch(row -> row.size() != width)) {
            throw SqlError.compilation(2020, "21S01", "The rows of VALUES differ in their number of columns.");
        }
        List<List<TypedSql>> byColumn = IntStream.range(0, width)
                .mapToObj(index -> translator.converter.unify(values.rows().stream()
                        .map(row -> valuesCell(row.get(index), scope))
                        .toList()))
                .toList();
        return TranslatedQuery.of(
                IntStream.range(0, width)
                        .mapToObj(index -> OutputColumn.of(
                                "COLUMN" + (index + 1),
                                byColumn.get(index).get(0).type()))
                        .toList(),
                IntStream.range(0, values.rows().size())
                        .mapToObj(row ->
                                byColumn.stream().map(column -> column.get(row)).toList())
                        .toList());
    }
}
