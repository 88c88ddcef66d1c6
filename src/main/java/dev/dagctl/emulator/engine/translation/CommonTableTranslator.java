package dev.dagctl.emulator.engine.translation;

import dev.dagctl.emulator.engine.syntax.SqlQuery;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.result.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** Translates a WITH clause and its common table expressions. */
final class CommonTableTranslator {
    private final StatementTranslator translator;
    private final QueryTranslator queries;

    CommonTableTranslator(StatementTranslator translator) {
        this.translator = translator;
        this.queries = translator.queries;
    }

    TranslatedQuery translate(SqlQuery.With with, ColumnScope outer) {
        ColumnScope scope = outer;
        List<String> definitions = new ArrayList<>();
        RefreshBoundaryCteFinder boundaries = new RefreshBoundaryCteFinder(outer.context());
        for (SqlQuery.CommonTable definition : with.definitions()) {
            String name = translator.newName(definition.name());
            int index = boundaries.startPart();
            TranslatedQuery rows = definition.query() instanceof SqlQuery.SetOperation union
                            && union.operator().equals("UNION ALL")
                    ? possiblyRecursive(definition, union, scope)
                    : queries.translate(definition.query(), scope).renamed(definition.columns());
            definitions.add(name + " AS (" + rows.sql() + ")");
            translator.commonTables.add(name + " AS (" + rows.sql() + ")");
            scope = scope.with(definition.name(), readMode -> {
                boundaries.recordUse(index, readMode);
                return new TranslatedQuery("SELECT * FROM " + name, rows.columns());
            });
        }
        boundaries.startPart();
        TranslatedQuery body = queries.translate(with.query(), scope);
        boundaries.report();
        return new TranslatedQuery(
                "WITH " + String.join(", ", definitions) + " SELECT * FROM (" + body.sql() + ")", body.columns());
    }

    /**
     * Snowflake does not require RECURSIVE: a definition is recursive if the query after its UNION ALL refers to it.
     */
    private TranslatedQuery possiblyRecursive(
            SqlQuery.CommonTable definition, SqlQuery.SetOperation union, ColumnScope scope) {
        TranslatedQuery anchor = queries.translate(union.left(), scope).renamed(definition.columns());
        // Values can grow with each step, so the anchor's types are widened to their maximum.
        List<ColumnType> types = anchor.types().stream()
                .map(type -> type.kind() == ColumnType.Kind.FIXED
                        ? ColumnType.number(ColumnType.MAX_PRECISION, type.scale())
                        : type.kind() == ColumnType.Kind.TEXT ? ColumnType.TEXT : type)
                .toList();
        BoundedRecursion recursion = new BoundedRecursion(
                translator.newName(definition.name()),
                types.stream()
                        .map(type -> new TypedSql(translator.newName(definition.name()), type, null, false))
                        .toList());
        AtomicBoolean isRecursive = new AtomicBoolean();
        TranslatedQuery step = queries.translate(union.right(), scope.with(definition.name(), readMode -> {
            isRecursive.set(true);
            return QueryTranslator.withTypes(recursion.rows(), anchor, types);
        }));
        if (!isRecursive.get()) {
            return queries.combine(anchor, union.operator(), step);
        }
        QueryTranslator.pairwiseCommon(anchor, step);
        return QueryTranslator.withTypes(
                recursion.query(queries.converted(anchor, types), queries.converted(step, types)), anchor, types);
    }
}
