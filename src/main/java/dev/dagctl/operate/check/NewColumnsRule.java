package dev.dagctl.operate.check;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.inspect.ObjectInspector;
import dev.dagctl.account.state.StateTables;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.DynamicTableKind;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.result.Row;
import dev.dagctl.model.state.AlteredTable;
import dev.dagctl.sql.name.SchemaName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The built-in rule that fails a dynamic table if a release added a column and the table has not been refreshed since.
 * The column is NULL until that refresh.
 */
final class NewColumnsRule {
    private static final String KEY = "columns_filled";

    private NewColumnsRule() {}

    static List<CheckResult> failures(Transport transport, Definition definition) {
        SortedMap<ObjectId, ObjectSpec> tables = SortedCollections.index(
                definition.specs().filter(spec -> spec.id().type().equals(DynamicTableKind.TYPE)), ObjectSpec::id);
        SortedMap<ObjectId, AlteredTable> widened = new TreeMap<>();
        for (SchemaName schema : SortedCollections.set(
                tables.keySet().stream().map(id -> id.name().schema()))) {
            SqlErrorException.unlessMissing(() -> StateTables.read(transport, definition.project(), schema))
                    .flatMap(StateTables::head)
                    .ifPresent(head -> widened.putAll(head.altered()));
        }
        widened.entrySet()
                .removeIf(table -> !tables.containsKey(table.getKey())
                        || !table.getValue().hasNewColumns()
                        || table.getValue().staleDataTimestamp().isEmpty());
        Map<ObjectId, Row> shown = new ObjectInspector(transport).rowsWithSiblings(widened.keySet());
        return tables.values().stream()
                .flatMap(table -> Stream.ofNullable(widened.get(table.id()))
                        .filter(altered -> altered.awaitsRefresh(Optional.ofNullable(shown.get(table.id()))
                                .flatMap(row -> row.instant("data_timestamp"))))
                        .map(altered -> failure(table, altered)))
                .toList();
    }

    private static CheckResult failure(ObjectSpec table, AlteredTable altered) {
        String name = table.name().name().asWritten();
        String remedy = table.graph().isEmpty()
                ? "ALTER %s REFRESH;".formatted(table.id().sql())
                : Messages.command("run-root", table.graph());
        return new CheckResult(
                name,
                table.name(),
                KEY,
                "",
                KEY,
                "not refreshed since release " + altered.release(),
                "%s has NULL in the columns that release %s added or renamed, until its next refresh: %s"
                        .formatted(name, altered.release(), remedy));
    }
}
