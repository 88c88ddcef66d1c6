package dev.dagctl.emulator.engine;

import dev.dagctl.emulator.engine.translation.TranslatedQuery;
import dev.dagctl.emulator.engine.types.DuckTypeMapping;
import dev.dagctl.emulator.result.OutputColumn;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.result.StatementType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs a translated query, and reads its rows as Snowflake's types. */
final class QueryResultReader {
    private static final int MAX_RESULT_ROWS = 1_000_000;

    private QueryResultReader() {}

    static SqlResult read(Statement statement, TranslatedQuery query) throws SQLException {
        List<OutputColumn> columns = query.columns();
        String sql = "SELECT %s FROM (%s) AS result(%s)"
                .formatted(
                        IntStream.range(0, columns.size())
                                .mapToObj(index -> DuckTypeMapping.selectExpression(
                                        "c" + index, columns.get(index).type()))
                                .collect(Collectors.joining(", ")),
                        query.sql(),
                        IntStream.range(0, columns.size())
                                .mapToObj(index -> "c" + index)
                                .collect(Collectors.joining(", ")));

        List<List<@Nullable Object>> rows = new ArrayList<>();
        try (ResultSet cells = statement.executeQuery(sql + " LIMIT " + (MAX_RESULT_ROWS + 1))) {
            while (cells.next()) {
                List<@Nullable Object> row = new ArrayList<>(columns.size());
                for (OutputColumn column : columns) {
                    row.add(DuckTypeMapping.read(cells, row.size() + 1, column.type()));
                }
                rows.add(row);
            }
        }
        if (rows.size() > MAX_RESULT_ROWS) {
            throw SqlError.unsupported("a result of more than " + MAX_RESULT_ROWS + " rows");
        }
        return new SqlResult(StatementType.SELECT, columns, rows);
    }
}
