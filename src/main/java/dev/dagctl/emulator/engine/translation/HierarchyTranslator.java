package dev.dagctl.emulator.engine.translation;

import dev.dagctl.emulator.engine.syntax.TableSource;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.result.ColumnType;
import java.util.ArrayList;
import java.util.List;

/** Translates CONNECT BY to a recursive common table expression. */
final class HierarchyTranslator {
    private final StatementTranslator translator;

    HierarchyTranslator(StatementTranslator translator) {
        this.translator = translator;
    }

    FromClause translate(TableSource.Hierarchy hierarchy, ColumnScope outer) {
        FromClause rows = translator.sources.translate(hierarchy.source(), outer);
        List<SourceField> fields = new ArrayList<>();
        rows.fields()
                .forEach(field -> fields.add(new SourceField(
                        field.qualifier(),
                        field.name(),
                        column(field.name(), field.expression().type()),
                        field.merged(),
                        field.hidden())));
        List<TypedSql> roots = new ArrayList<>(rows.expressions());
        List<TypedSql> children = new ArrayList<>(rows.expressions());
        List<SourceField> inCondition = new ArrayList<>(rows.fields());

        hierarchy.inherited().forEach((name, inherited) -> {
            TypedSql own = translator.expressions.translate(inherited.value(), outer.inner(rows));
            if (inherited.kind() == TableSource.Inherited.Kind.PATH) {
                own = TypedSql.of(
                        ColumnType.TEXT,
                        "#0 || #1",
                        TypedSql.text(inherited.separator()),
                        translator.converter.cast(own, ColumnType.TEXT));
            }
            TypedSql parent = column(name, own.type());
            roots.add(own);
            children.add(
                    switch (inherited.kind()) {
                        case PRIOR -> own;
                        case ROOT -> parent;
                        case PATH -> TypedSql.of(ColumnType.TEXT, "#0 || #1", parent, own);
                    });
            fields.add(hidden(name, parent));
            inCondition.add(hidden(name, parent));
        });
        TypedSql level = column("LEVEL", TypedSql.COUNT);
        TypedSql nextLevel = TypedSql.of(TypedSql.COUNT, "#0 + 1", level);
        roots.add(translator.converter.cast(TypedSql.integer(1), TypedSql.COUNT));
        children.add(nextLevel);
        if (rows.fields().stream().anyMatch(field -> field.name().equals("LEVEL"))) {
            fields.add(hidden("", level));
        } else {
            fields.add(hidden("LEVEL", level));
            inCondition.add(hidden("LEVEL", nextLevel));
        }

        BoundedRecursion recursion = new BoundedRecursion(
                translator.newName("CONNECT BY"),
                fields.stream().map(SourceField::expression).toList());
        String start = translator.expressions.clause("WHERE", hierarchy.start(), outer.inner(rows));
        String condition = translator.expressions.clause(
                "ON", hierarchy.condition(), outer.inner(new FromClause("", inCondition)));
        String query = recursion.query(
                rows.select(roots) + start, rows.select(children) + " JOIN (" + recursion.rows() + ")" + condition);
        return new FromClause("(" + query + ")", fields);
    }

    private TypedSql column(String label, ColumnType type) {
        return new TypedSql(translator.newName(label), type, null, false);
    }

    private static SourceField hidden(String name, TypedSql expression) {
        return new SourceField(List.of(), name, expression, false, true);
    }
}
