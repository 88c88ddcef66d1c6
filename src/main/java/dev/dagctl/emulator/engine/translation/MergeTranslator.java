package dev.dagctl.emulator.engine.translation;

import dev.dagctl.emulator.engine.model.StatementContext;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.engine.model.TableColumn;
import dev.dagctl.emulator.engine.syntax.DmlStatement;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.StatementType;
import java.util.List;
import java.util.stream.Collectors;

/** Translates MERGE. The DuckDB statement returns the action that it took on each row. */
final class MergeTranslator {
    private final StatementTranslator translator;
    private final ColumnScope topScope;
    private final DmlTranslator dml;

    MergeTranslator(StatementTranslator translator, ColumnScope topScope, DmlTranslator dml) {
        this.translator = translator;
        this.topScope = topScope;
        this.dml = dml;
    }

    TranslatedDml translate(DmlStatement.Merge merge, QualifiedName name) {
        List<DmlStatement.Action> actions = merge.branches().stream()
                .map(DmlStatement.Branch::action)
                .distinct()
                .sorted()
                .toList();
        StoredTable table = actions.stream()
                .map(action -> topScope.context().resolveWrite(name, StatementContext.WriteKind.valueOf(action.name())))
                .toList()
                .get(0);
        dml.prepareCounters(table);
        FromClause target = dml.target(table, name, merge);
        FromClause source = dml.joinedSources(merge.using());
        ColumnScope matched = dml.combinedScope(target, source);
        String on = dml.targetCondition(merge.on(), matched);
        if (actions.equals(List.of(DmlStatement.Action.DELETE))) {
            // Documented: several source rows may delete the same row, which DuckDB's MERGE refuses.
            String any = merge.branches().stream()
                    .map(branch -> "true" + translator.expressions.clause("AND", branch.condition(), matched))
                    .collect(Collectors.joining(" OR "));
            return new TranslatedDml(
                    StatementType.MERGE,
                    "DELETE FROM %s WHERE EXISTS (SELECT 1 FROM %s WHERE %s AND (%s)) RETURNING 'DELETE'"
                            .formatted(target.sql(), source.sql(), on, any),
                    actions,
                    null);
        }
        StringBuilder sql = new StringBuilder("MERGE INTO " + target.sql() + " USING " + source.sql() + " ON " + on);
        for (DmlStatement.Branch branch : merge.branches()) {
            boolean inserts = branch.action() == DmlStatement.Action.INSERT;
            ColumnScope scope = inserts ? topScope.inner(source) : matched;
            sql.append(inserts ? " WHEN NOT MATCHED" : " WHEN MATCHED")
                    .append(translator.expressions.clause("AND", branch.condition(), scope))
                    .append(" THEN ")
                    .append(branch.action());
            if (branch.action() != DmlStatement.Action.DELETE) {
                List<TableColumn> given = DmlTranslator.columnsNamed(branch.columns(), table);
                List<TypedSql> values = branch.values().isEmpty()
                        ? byName(given, source)
                        : dml.values(branch.values(), given, value -> translator.expressions.translate(value, scope));
                sql.append(
                        inserts
                                ? " VALUES (" + TypedSql.list(dml.wholeRow(values, given, table.storedColumns())) + ")"
                                : dml.assignments(given, values, table));
            }
        }
        return new TranslatedDml(StatementType.MERGE, sql + " RETURNING merge_action", actions, null);
    }

    /** Documented: for ALL BY NAME, the source has exactly the target's columns, in any order. */
    private List<TypedSql> byName(List<TableColumn> columns, FromClause source) {
        DmlTranslator.checkWidth(columns.size(), source.fields().size());
        return columns.stream()
                .map(column -> topScope.inner(source)
                        .column(List.of(column.name()))
                        .orElseThrow(
                                () -> SqlError.compilation(904, "42000", "invalid identifier '" + column.name() + "'"))
                        .expression())
                .toList();
    }
}
