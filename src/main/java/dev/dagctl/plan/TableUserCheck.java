package dev.dagctl.plan;

import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.ObjectIndex;
import dev.dagctl.kinds.SqlBodies;
import dev.dagctl.kinds.TableColumns;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ColumnDiff;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.sql.lineage.BodyStatements;
import dev.dagctl.sql.lineage.DmlTarget;
import dev.dagctl.sql.lineage.Lineage;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds what a change to a plain table does to the SQL that uses it, where compiling that SQL would not show it. */
final class TableUserCheck {

    private final TargetState target;
    private final List<BrokenReader> brokenReaders = new ArrayList<>();
    private final List<Finding> findings = new ArrayList<>();

    TableUserCheck(
            DesiredState desiredState,
            AccountSnapshot account,
            TargetState target,
            ChangeImpact impact,
            AccountFacts facts) {

        this.target = target;
        Map<ObjectReference, ObjectSpec> tables = SortedCollections.index(
                desiredState.objects().values().stream()
                        .filter(table -> TableColumns.areDeclaredBy(table.id())
                                && target.specs().containsKey(table.id())
                                && account.find(table.id()).isPresent()),
                table -> ObjectIndex.referenceTo(table.id()));
        boolean columnsChange = !facts.compileResults().diffs().isEmpty();
        for (ObjectSpec user : target.specs().values()) {
            boolean isEdited = impact.differing().contains(user.id());
            if (tables.isEmpty() || !(isEdited || columnsChange)) {
                continue;
            }
            SqlBodies.lineage(user).references().stream()
                    .flatMap(name -> Stream.ofNullable(tables.get(name)))
                    .forEach(table -> {
                        ColumnDiff diff = facts.compileResults().diff(table.id());
                        CopyColumnCheck copies = CopyColumnCheck.ofObject(account, target, user, table, diff);
                        brokenReaders.addAll(copies.brokenReaders());
                        findings.addAll(copies.findings());
                        checkMaterializedView(user, table.id(), diff);
                        if (isEdited) {
                            checkDeclaredOrder(user, table);
                        }
                    });
        }
    }

    List<BrokenReader> brokenReaders() {
        return brokenReaders;
    }

    List<Finding> findings() {
        return findings;
    }

    private void checkMaterializedView(ObjectSpec user, ObjectId table, ColumnDiff diff) {
        if (Kinds.dependencies(user.id()).isSuspendedByColumnChanges()
                && !(diff.removedNames().isEmpty() && diff.retyped().isEmpty())) {
            findings.add(Finding.warning(
                            "Snowflake suspends %s when any column of %s is changed or dropped"
                                    .formatted(user.id(), table),
                            "afterwards, recreate it with " + Messages.command("deploy", "--rebuild", user.name()))
                    .withCode("suspended-view"));
        }
    }

    /** Whoever writes an INSERT with no column list goes by the order in the file, which the table may not have. */
    private void checkDeclaredOrder(ObjectSpec user, ObjectSpec declared) {
        List<Identifier> stored = TableColumns.names(target.spec(declared.id()));
        if (!TableColumns.hasDeclaredOrder(target.spec(declared.id()), declared)
                && insertsByPosition(user, declared.name())) {
            findings.add(Finding.warning(
                            "%s inserts by position into %s, whose columns are not in the declared order, but: %s"
                                    .formatted(user.id(), declared.id(), Messages.list(stored)),
                            "Snowflake adds columns only at the end; give the INSERT a column list")
                    .withCode("column-order"));
        }
    }

    private static boolean insertsByPosition(ObjectSpec user, QualifiedName table) {
        return SqlBodies.of(user).values().stream()
                .flatMap(body -> body.statements().stream())
                .map(BodyStatements.Statement::sql)
                .anyMatch(sql -> !DmlTarget.of(sql).positionalRows().isEmpty()
                        && Lineage.of(sql.text(), user.name().schema())
                                .writtenNames()
                                .contains(table));
    }
}
