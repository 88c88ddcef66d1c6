package dev.dagctl.emulator.engine.translation;

import dev.dagctl.emulator.engine.function.SnowflakeFunctionNames;
import dev.dagctl.emulator.engine.function.TextFunctions;
import dev.dagctl.emulator.engine.function.VariantFunctions;
import dev.dagctl.emulator.engine.model.UserFunction;
import dev.dagctl.emulator.engine.syntax.SqlExpression;
import dev.dagctl.emulator.engine.syntax.TableSource;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.engine.types.VariantConverter;
import dev.dagctl.emulator.engine.variant.VariantOperation;
import dev.dagctl.emulator.engine.variant.VariantText;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.result.SqlValue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Translates GENERATOR, FLATTEN, the two that split text, and the table functions that the catalog evaluates. */
final class TableFunctionTranslator {
    private static final List<String> FLATTEN_PARAMETERS = List.of("INPUT", "PATH", "OUTER", "RECURSIVE", "MODE");

    private static final String FLATTEN_ROWS = """
            from_json(#0, '[{"key":"VARCHAR","index":"BIGINT","path":"VARCHAR","value":"VARCHAR","container":"VARCHAR"}]')""";

    /** The same rows for one level of an array, which DuckDB lists several times faster than Java does. */
    private static final String ARRAY_ROWS_OR_ELSE = """
            CASE WHEN starts_with(#0, '[') AND #1 IS NOT NULL THEN list_filter(\
            list_transform(json_extract(#0, '$[*]'), lambda item, position: {\
            key: CAST(NULL AS VARCHAR), index: position - 1, path: #1 || '[' || (position - 1) || ']', \
            value: CAST(item AS VARCHAR), container: CAST(NULL AS VARCHAR)}), \
            lambda entry: entry['value'] <> #2) ELSE #3 END""";

    private final StatementTranslator translator;

    TableFunctionTranslator(StatementTranslator translator) {
        this.translator = translator;
    }

    /** Whether the source produces rows from each row on its left. */
    static boolean expandsRows(TableSource written) {
        TableSource source = written instanceof TableSource.Aliased aliased ? aliased.source() : written;
        return source instanceof TableSource.TableFunction function
                && List.of("FLATTEN", "SPLIT_TO_TABLE", "STRTOK_SPLIT_TO_TABLE")
                        .contains(function.name().toString());
    }

    /** Whether the join is a LEFT JOIN that has nothing to add, because its FLATTEN keeps every row on the left. */
    static boolean isOuterFlatten(TableSource.Join join) {
        TableSource source = join.right() instanceof TableSource.Aliased aliased ? aliased.source() : join.right();
        return join.kind().startsWith("LEFT")
                && (join.on() == null || isTrueLiteral(join.on()))
                && source instanceof TableSource.TableFunction function
                && isTrueLiteral(function.named().get("OUTER"));
    }

    private static boolean isTrueLiteral(@Nullable SqlExpression expression) {
        return expression instanceof SqlExpression.Literal literal
                && Objects.equals(literal.value().content(), true);
    }

    FromClause translate(
            TableSource.TableFunction call,
            List<String> alias,
            List<String> names,
            @Nullable FromClause left,
            ColumnScope scope) {
        if (expandsRows(call)) {
            FromClause rows = left == null ? new FromClause("(SELECT 1)", List.of()) : left;
            Expansion expansion = new Expansion(rows, alias, names);
            return call.name().name().equals("FLATTEN")
                    ? flatten(call, expansion, scope.inner(rows))
                    : split(call, expansion, scope.inner(rows));
        }
        List<UserFunction> overloads = scope.context().userFunctions(call.name());
        if (!overloads.isEmpty()) {
            TranslatedQuery rows =
                    translator.userFunctions.tabular(call, overloads, left == null ? scope : scope.inner(left));
            FromClause from = translator.sources.derived(rows.renamed(names), alias);
            return left == null ? from : new FromClause("LATERAL " + from.sql(), from.fields());
        }
        if (call.name().equals(QualifiedName.of("GETNEXTVAL"))) {
            // Its argument names a sequence, and would be taken for a column.
            throw SnowflakeFunctionNames.tableFunctionNotFound(call.name());
        }
        Map<String, SqlValue> named = new LinkedHashMap<>();
        call.named().forEach((name, argument) -> named.put(name, translator.expressions.constant(argument, scope)));
        List<SqlValue> positional = call.positional().stream()
                .map(argument -> translator.expressions.constant(argument, scope))
                .toList();
        if (call.name().equals(QualifiedName.of("GENERATOR"))) {
            return generator(positional, named);
        }
        SqlResult result = scope.context()
                .evaluateTableFunction(call.name(), positional, named)
                .orElseThrow(() -> SnowflakeFunctionNames.tableFunctionNotFound(call.name()));
        return translator.sources.derived(TranslatedQuery.of(result).renamed(names), alias);
    }

    private FromClause generator(List<SqlValue> positional, Map<String, SqlValue> named) {
        SqlValue count = named.get("ROWCOUNT");
        if (count == null || named.size() > 1 || !positional.isEmpty()) {
            throw SqlError.unsupported("GENERATOR with other than ROWCOUNT");
        }
        String counter = translator.newName("SEQ");
        return new FromClause(
                "range(%s) AS %s(%s)"
                        .formatted(
                                translator.cast(count, TypedSql.COUNT).sql(), translator.newName("GENERATOR"), counter),
                List.of(),
                new TypedSql(counter, TypedSql.COUNT, null, false));
    }

    private FromClause flatten(TableSource.TableFunction call, Expansion expansion, ColumnScope scope) {
        Map<String, TypedSql> arguments = new HashMap<>();
        call.named()
                .forEach((name, argument) -> arguments.put(name, translator.expressions.translate(argument, scope)));
        for (int index = 0; index < Math.min(call.positional().size(), FLATTEN_PARAMETERS.size()); index++) {
            arguments.put(
                    FLATTEN_PARAMETERS.get(index),
                    translator.expressions.translate(call.positional().get(index), scope));
        }
        TypedSql given = arguments.get("INPUT");
        if (given == null
                || !FLATTEN_PARAMETERS.containsAll(arguments.keySet())
                || !VariantFunctions.isContainer(given)) {
            throw SqlError.compilation(
                    1044,
                    "42P13",
                    "Invalid argument types for function 'FLATTEN': it takes a semi-structured INPUT, PATH, OUTER, RECURSIVE and MODE");
        }
        TypedSql path = translator.converter.cast(arguments.getOrDefault("PATH", TypedSql.text("")), ColumnType.TEXT);
        boolean recursive = isTrue(arguments.get("RECURSIVE"));
        String mode = arguments
                .getOrDefault("MODE", TypedSql.text("BOTH"))
                .constantText("a MODE")
                .toUpperCase(Locale.ROOT);
        if (!List.of("OBJECT", "ARRAY", "BOTH").contains(mode)) {
            throw SqlError.compilation(1044, "42P13", "Bad flattening mode '" + mode + "'");
        }
        TypedSql input =
                expansion.select(VariantFunctions.path(translator.converter.cast(given, ColumnType.VARIANT), path));
        TypedSql sequence = expansion.select(TypedSql.of(TypedSql.COUNT, "row_number() OVER ()"));
        TypedSql inJava = TypedSql.of(
                ColumnType.ARRAY,
                FLATTEN_ROWS,
                VariantConverter.call(
                        ColumnType.TEXT,
                        VariantOperation.FLATTEN,
                        input,
                        path,
                        TypedSql.text(mode),
                        TypedSql.of(SqlValue.bool(recursive))));
        TypedSql list = expansion.select(
                recursive || mode.equals("OBJECT")
                        ? inJava
                        : TypedSql.of(
                                ColumnType.ARRAY,
                                ARRAY_ROWS_OR_ELSE,
                                input,
                                expansion.select(path),
                                TypedSql.text(VariantText.UNDEFINED),
                                inJava));
        TypedSql entry = expansion.select(TypedSql.of(
                ColumnType.OBJECT,
                isTrue(arguments.get("OUTER")) ? "unnest(if(len(#0) > 0, #0, [NULL]))" : "unnest(#0)",
                list));
        expansion.addOutput("SEQ", sequence);
        expansion.addOutput("KEY", TypedSql.of(ColumnType.TEXT, "#0['key']", entry));
        expansion.addOutput(
                "PATH",
                TypedSql.of(
                        ColumnType.TEXT,
                        "CASE WHEN #1 IS NOT NULL THEN coalesce(#0['path'], #2) END",
                        entry,
                        input,
                        path));
        expansion.addOutput("INDEX", TypedSql.of(TypedSql.COUNT, "#0['index']", entry));
        expansion.addOutput("VALUE", TypedSql.of(ColumnType.VARIANT, "CAST(#0['value'] AS JSON)", entry));
        expansion.addOutput(
                "THIS",
                recursive
                        ? TypedSql.of(
                                ColumnType.VARIANT, "coalesce(json_extract(#0, #1['container']), #0)", input, entry)
                        : input);
        return expansion.from();
    }

    private FromClause split(TableSource.TableFunction call, Expansion expansion, ColumnScope scope) {
        boolean intoTokens = call.name().name().startsWith("STRTOK");
        int count = call.positional().size();
        if (!(count == 2 || (intoTokens && count == 1)) || !call.named().isEmpty()) {
            throw SqlError.compilation(1044, "42P13", "Invalid argument types for function '" + call.name() + "'");
        }
        List<TypedSql> arguments = translator.expressions.translate(call.positional(), scope).stream()
                .map(typed -> translator.converter.cast(typed, ColumnType.TEXT))
                .toList();
        TypedSql parts = intoTokens
                ? TextFunctions.tokens(arguments.get(0), count == 2 ? arguments.get(1) : TypedSql.text(" "))
                : TypedSql.of(
                        ColumnType.ARRAY,
                        "CASE WHEN #0 || #1 IS NOT NULL THEN if(#1 = '', [#0], string_split(#0, #1)) END",
                        arguments);
        expansion.addOutput("SEQ", expansion.select(TypedSql.of(TypedSql.COUNT, "row_number() OVER ()")));
        TypedSql entry = expansion.select(TypedSql.of(
                ColumnType.OBJECT,
                "unnest(list_transform(#0, lambda item, position: {index: position, value: item}))",
                parts));
        expansion.addOutput("INDEX", TypedSql.of(TypedSql.COUNT, "#0['index']", entry));
        expansion.addOutput("VALUE", TypedSql.of(ColumnType.TEXT, "#0['value']", entry));
        return expansion.from();
    }

    private boolean isTrue(@Nullable TypedSql flag) {
        return flag != null
                && Objects.equals(
                        translator
                                .storage
                                .evaluate(translator.converter.cast(flag, ColumnType.BOOLEAN))
                                .content(),
                        true);
    }

    /** Adds columns to the rows on the left. Unlike a lateral join, this preserves the order of rows and elements. */
    private final class Expansion {
        private final List<String> alias;
        private final List<String> names;
        private final List<SourceField> fields;
        private String sql;
        private int outputCount;

        Expansion(FromClause left, List<String> alias, List<String> names) {
            this.alias = alias;
            this.names = names;
            this.fields = new ArrayList<>(left.fields());
            this.sql = left.sql();
        }

        TypedSql select(TypedSql typed) {
            String name = translator.newName("VALUE");
            sql = "(SELECT *, " + typed.sql() + " AS " + name + " FROM " + sql + ")";
            return new TypedSql(name, typed.type(), null, false);
        }

        void addOutput(String name, TypedSql typed) {
            if (outputCount >= names.size() && names.contains(name)) {
                // The documentation does not say which of the two columns the name then means.
                throw SqlError.unsupported("a column alias that repeats the name of the later column " + name);
            }
            fields.add(
                    new SourceField(alias, outputCount < names.size() ? names.get(outputCount) : name, typed, false));
            outputCount++;
        }

        FromClause from() {
            return new FromClause(sql, fields);
        }
    }
}
