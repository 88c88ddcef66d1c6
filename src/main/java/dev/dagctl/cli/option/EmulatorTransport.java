package dev.dagctl.cli.option;

import dev.dagctl.account.QueryResult;
import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.emulator.DirectSession;
import dev.dagctl.emulator.Emulator;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.model.result.ResultColumn;
import dev.dagctl.sql.Sql;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A transport to an emulator in this process. It needs no server and no driver, and so starts quickly. */
public final class EmulatorTransport implements Transport {
    private final String tag = "dagctl " + UUID.randomUUID();
    private final DirectSession session;

    public EmulatorTransport(Emulator emulator) {
        session = emulator.openSession(Map.of("query_tag", tag));
    }

    @Override
    public List<QueryResult> execute(List<Sql> statements) {
        return statements.stream()
                .map(sql -> translate(() -> session.execute(sql.toString())))
                .toList();
    }

    @Override
    public void executeBatch(List<Sql> statements) {
        execute(statements);
    }

    @Override
    public List<ResultColumn> describe(Sql query) {
        return translate(() -> session.describe(query.toString())).columns();
    }

    /** Sends a request to the emulator, and converts its result or its error to the client's types. */
    public static QueryResult translate(Supplier<SqlResult> request) {
        try {
            SqlResult result = request.get();
            return new QueryResult(
                    result.columns().stream()
                            .map(column -> new ResultColumn(
                                    column.name(),
                                    column.type().sql().replaceAll("\\(.*", ""),
                                    Math.max(
                                            column.type().precision(),
                                            column.type().length()),
                                    column.type().scale()))
                            .toList(),
                    result.rows().stream().map(EmulatorTransport::cells).toList());
        } catch (SqlError error) {
            throw new SqlErrorException(error.code(), error.getMessage(), error);
        }
    }

    private static List<@Nullable Object> cells(List<@Nullable Object> row) {
        List<@Nullable Object> cells = new ArrayList<>(row);
        cells.replaceAll(cell -> cell instanceof Instant time ? time.atOffset(ZoneOffset.UTC) : cell);
        cells.replaceAll(cell ->
                cell instanceof byte[] bytes ? HexFormat.of().withUpperCase().formatHex(bytes) : cell);
        return cells;
    }

    /** Does nothing: closing the emulator cancels whatever is running. */
    @Override
    public void cancel() {}

    @Override
    public String tag() {
        return tag;
    }

    @Override
    public void close() {
        session.close();
    }
}
