package dev.dagctl.preview.scratch;

import dev.dagctl.kinds.Alteration;
import dev.dagctl.kinds.ColumnDefault;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.ObjectDiff;
import dev.dagctl.kinds.TableColumn;
import dev.dagctl.kinds.TableColumns;
import dev.dagctl.kinds.TableKeys;
import dev.dagctl.kinds.TableKind;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.lineage.Lineage;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.lineage.RedirectableSql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.UnaryOperator;

/** The statements that give one side its own copy of a plain table. */
final class TableCopies {
    private static final Set<String> STRUCTURE = Set.of(
            TableColumns.KEY,
            TableKeys.PRIMARY.key(),
            TableKeys.UNIQUE.key(),
            TableKind.CLUSTER_BY,
            TableKind.SCHEMA_EVOLUTION,
            "has_rows");

    private TableCopies() {}

    /** Returns the table as this version would leave it, given what is deployed. Names are still production's. */
    static ObjectSpec target(
            Optional<ObjectSpec> deployed, Optional<ObjectSpec> declared, SortedMap<Identifier, Identifier> renames) {
        if (declared.isEmpty() || deployed.isEmpty()) {
            return structure(declared.or(() -> deployed).orElseThrow());
        }
        ObjectSpec desired = TableColumns.withRenames(structure(declared.get()), renames);
        return Kinds.of(desired.id()).keepEquivalentValues(structure(deployed.get()), desired);
    }

    private static ObjectSpec structure(ObjectSpec table) {
        return ObjectSpec.of(
                table.id(),
                null,
                table.withoutProperties(key -> !STRUCTURE.contains(key)).properties(),
                TaskEdges.NONE);
    }

    /**
     * Returns the statements that create the copy, or that alter a clone of the deployed table. A clone's defaults still
     * draw on production's sequences, so they are always altered.
     */
    static List<Sql> statements(
            Optional<ObjectSpec> cloned,
            ObjectSpec target,
            QualifiedName copy,
            UnaryOperator<QualifiedName> sequenceCopy) {
        ObjectId id = new ObjectId(TableKind.TYPE, copy);
        ObjectReference table = ObjectReference.table(target.name());
        if (TableColumns.of(target).isEmpty()) {
            throw new CopyFailedException(
                    table, CopyFailedException.Blame.PREVIEW, "this role cannot list the columns of " + target.name());
        }
        ObjectSpec desired = TableColumns.with(
                target.withId(id),
                TableColumns.of(target).stream()
                        .map(column -> column.withDefault(
                                column.defaultValue().map(value -> redirect(value, target.name(), sequenceCopy))))
                        .toList());
        if (cloned.isEmpty()) {
            return List.of(Kinds.of(id).create(desired));
        }
        ObjectDiff diff = Kinds.ofData(id).diff(structure(cloned.get()).withId(id), desired);
        if (diff instanceof ObjectDiff.Refuse refused) {
            throw new CopyFailedException(table, CopyFailedException.Blame.DEFINITION, refused.reason());
        }
        return diff.alterations().stream().map(Alteration::sql).toList();
    }

    private static ColumnDefault redirect(
            ColumnDefault value, QualifiedName table, UnaryOperator<QualifiedName> sequenceCopy) {
        List<Lineage.Call> calls =
                Lineage.ofExpression(value.text(), table.schema()).calls();
        if (value.isSequence()) {
            return new ColumnDefault(
                    Sql.name(sequenceCopy.apply(calls.get(0).target().name())) + ".NEXTVAL");
        }
        if (calls.stream()
                .anyMatch(call ->
                        call.certain() || call.target().namespace().equals(ObjectReference.Namespace.SEQUENCE))) {
            throw new CopyFailedException(
                    ObjectReference.table(table),
                    CopyFailedException.Blame.PREVIEW,
                    "a default of %s cannot be redirected in a clone: %s".formatted(table, value.text()));
        }
        return value;
    }

    /**
     * Returns the statements that replace the time of a load with the preview's moment, in the columns that get it by
     * default. Snowflake cannot change such a default.
     */
    static List<Sql> freezeLoadTimes(ObjectSpec target, QualifiedName copy, Instant moment) {
        List<Sql> updates = new ArrayList<>();
        for (TableColumn column : TableColumns.of(target)) {
            column.defaultValue().filter(value -> !value.isSequence()).ifPresent(value -> {
                UserSql live = new UserSql(value.text());
                UserSql frozen =
                        RedirectableSql.ofExpression(live, copy.schema()).redirect(Map.of(), moment);
                Sql type = column.type().sql();
                if (!frozen.equals(live)) {
                    updates.add(Sql.of(
                            "UPDATE %1$s SET %2$s = %3$s WHERE %2$s > (%3$s)::%5$s AND %2$s <= (%4$s)::%5$s",
                            Sql.name(copy), Sql.name(column.name()), Sql.fromUser(frozen), Sql.fromUser(live), type));
                }
            });
        }
        return updates;
    }

    /** Returns a query for the unconsumed rows of a stream, with the columns that the stream's table will have. */
    static Sql pendingRowsAs(ObjectSpec deployed, ObjectSpec target, QualifiedName pending) {
        List<Identifier> existing = TableColumns.names(deployed);
        List<Sql> items = new ArrayList<>();
        for (TableColumn column : TableColumns.of(target)) {
            Identifier old = existing.contains(column.name())
                    ? column.name()
                    : TableColumns.renames(target).getOrDefault(column.name(), column.name());
            Sql value = existing.contains(old)
                    ? Sql.name(old)
                    : Sql.fromUser(new UserSql(column.defaultValue()
                            .filter(ColumnDefault::isLiteral)
                            .map(ColumnDefault::text)
                            .orElse("NULL")));
            items.add(Sql.of("(%s)::%s AS %s", value, column.type().sql(), Sql.name(column.name())));
        }
        return Sql.of(
                "SELECT %s, METADATA$ACTION, METADATA$ISUPDATE, METADATA$ROW_ID FROM %s",
                Sql.join(", ", items), Sql.name(pending));
    }
}
