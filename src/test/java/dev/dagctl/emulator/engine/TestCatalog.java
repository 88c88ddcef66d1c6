package dev.dagctl.emulator.engine;

import dev.dagctl.emulator.catalog.ParameterDefinition;
import dev.dagctl.emulator.engine.model.ResolvedRelation;
import dev.dagctl.emulator.engine.model.StatementContext;
import dev.dagctl.emulator.engine.model.StoredTable;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.result.SqlValue;
import dev.dagctl.emulator.result.StatementType;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** A minimal catalog for engine tests, which looks up tables and views by their unqualified name. */
final class TestCatalog implements StatementContext {
    final Map<String, ResolvedRelation> relations = new ConcurrentHashMap<>();

    StoredTable create(String name, String columns) {
        return add(name, StoredTable.empty(FragmentParser.columnDefinitions(new SqlCursor(columns))));
    }

    StoredTable add(String name, StoredTable table) {
        relations.put(name, new ResolvedRelation.Table(table));
        return table;
    }

    /** Formats a result with commas between cells and semicolons between rows. */
    static String text(SqlResult result) {
        return result.rows().stream()
                .map(row -> row.stream().map(String::valueOf).collect(Collectors.joining(", ")))
                .collect(Collectors.joining("; "));
    }

    @Override
    public String parameter(String name) {
        return ParameterDefinition.named(name).defaultValue();
    }

    @Override
    public ZoneId timeZone() {
        return ZoneId.of("America/Los_Angeles");
    }

    @Override
    public Instant now() {
        return Instant.parse("2024-03-01T02:30:00.123456Z");
    }

    @Override
    public ResolvedRelation resolveRead(QualifiedName name) {
        return Optional.ofNullable(relations.get(name.name()))
                .orElseThrow(() -> SqlError.doesNotExist("Object", name.toString()));
    }

    @Override
    public StoredTable resolveWrite(QualifiedName name, WriteKind write) {
        return ((ResolvedRelation.Table) resolveRead(name)).table();
    }

    @Override
    public Optional<SqlValue> evaluateFunction(QualifiedName name, List<SqlValue> arguments) {
        return name.name().equals("SYSTEM$ECHO") ? Optional.of(arguments.get(0)) : Optional.empty();
    }

    @Override
    public Optional<SqlResult> evaluateTableFunction(
            QualifiedName name, List<SqlValue> positional, Map<String, SqlValue> named) {
        return name.name().equals("ECHO")
                ? Optional.of(SqlResult.single(StatementType.SELECT, "it", named.get("IT")))
                : Optional.empty();
    }

    @Override
    public Optional<SqlValue> bindVariable(String name) {
        return Optional.ofNullable(
                Map.of("1", SqlValue.integer(10), "2", SqlValue.text("it's"), "N", SqlValue.integer(2))
                        .get(name));
    }

    @Override
    public Optional<SqlValue> sessionVariable(String name) {
        return Optional.empty();
    }
}
