package dev.dagctl.emulator.engine.translation;

import dev.dagctl.emulator.engine.model.StatementContext.WriteKind;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.engine.syntax.DmlStatement;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.result.StatementType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Translates INSERT ALL and INSERT FIRST. The query and the conditions are evaluated once, into a temporary table from
 * which each INTO clause then inserts.
 */
final class MultiInsertTranslator {
    private final StatementTranslator translator;
    private final ColumnScope topScope;
    private final DmlStatement.MultiInsert insert;
    private final Map<DmlStatement.Into, QualifiedName> names = new HashMap<>();
    private final Map<QualifiedName, StoredTable> tables = new HashMap<>();
    private final Map<StoredTable, String> targets = new HashMap<>();
    private final Map<StoredTable, String> labels = new HashMap<>();
    private final List<TranslatedDml.TableWrite> writes = new ArrayList<>();

    MultiInsertTranslator(StatementTranslator translator, ColumnScope topScope, DmlStatement.MultiInsert insert) {
        this.translator = translator;
        this.topScope = topScope;
        this.insert = insert;
    }

    TranslatedDml translate() {
        prepareTargets();
        FromClause query = translator.sources.derived(translator.queries.translate(insert.rows(), topScope), List.of());
        List<String> selected =
                new ArrayList<>(query.expressions().stream().map(TypedSql::sql).toList());
        String noneYet = "true";
        for (DmlStatement.When branch : insert.branches()) {
            String matched = translator.newName("condition");
            selected.add("coalesce(%s, false) AS %s"
                    .formatted(
                            translator
                                    .expressions
                                    .condition(branch.condition(), topScope.inner(query))
                                    .sql(),
                            matched));
            addWrites(branch.clauses(), query, insert.firstOnly() ? noneYet + " AND " + matched : matched);
            noneYet += " AND NOT " + matched;
        }
        addWrites(insert.otherwise(), query, noneYet);
        return new TranslatedDml(
                StatementType.MULTI_INSERT,
                "SELECT " + String.join(", ", selected) + " FROM " + query.sql(),
                List.of(DmlStatement.Action.INSERT),
                null,
                writes);
    }

    private void prepareTargets() {
        for (DmlStatement.Into into : insert.clauses()) {
            QualifiedName name =
                    translator.expressions.name(into.target().table().name(), topScope);
            if (insert.overwrite()) {
                new DmlTranslator(translator, topScope).requireOverwritable(name);
            }
            StoredTable table = topScope.context().resolveWrite(name, WriteKind.INSERT);
            names.put(into, name);
            tables.put(name, table);
            labels.putIfAbsent(table, labels.containsValue(name.name()) ? name.toString() : name.name());
        }
        // Locking in a fixed order keeps two such statements from waiting for each other.
        for (StoredTable table : labels.keySet().stream()
                .sorted(Comparator.comparing(StoredTable::storageName))
                .toList()) {
            String target = translator.storage.target(table, !insert.overwrite());
            targets.put(table, target);
            if (insert.overwrite()) {
                writes.add(new TranslatedDml.TableWrite("DELETE FROM " + target, null));
            }
        }
    }

    private void addWrites(List<DmlStatement.Into> clauses, FromClause query, String condition) {
        for (DmlStatement.Into into : clauses) {
            StoredTable table = Objects.requireNonNull(tables.get(names.get(into)));
            List<TypedSql> row = new DmlTranslator(translator, topScope).rowFor(into, table, query);
            writes.add(new TranslatedDml.TableWrite(
                    "INSERT INTO %s SELECT %s FROM %s WHERE %s"
                            .formatted(targets.get(table), TypedSql.list(row), TranslatedDml.SHARED_ROWS, condition),
                    labels.get(table)));
        }
    }
}
