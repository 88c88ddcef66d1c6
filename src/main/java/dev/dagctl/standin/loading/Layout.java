package dev.dagctl.standin.loading;

import dev.dagctl.standin.catalog.Errors;
import dev.dagctl.standin.result.ColumnType;
import dev.dagctl.standin.result.SqlError;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What a first look at a file has found.
 *
 * @param query gives its rows in DuckDB, each cell as text
 * @param types those that the file itself states, by column
 * @param json whether each cell is JSON, not bare text
 * @param place where a row is, by its index: "line 3"
 */
record Layout(
        String query, List<String> names, Map<Integer, ColumnType> types, boolean json, IntFunction<String> place) {
    static final int MAX_COLUMNS = 2_000;

    static String literal(Object text) {
        return "'" + text.toString().replace("'", "''") + "'";
    }

    /** The {@code columns} argument of DuckDB's readers. */
    static String columns(int count, String type) {
        return IntStream.range(0, count)
                .mapToObj(index -> "c" + index + ": '" + type + "'")
                .collect(Collectors.joining(", ", "{", "}"));
    }

    static IntFunction<String> byLine(IntStream.Builder lines) {
        int[] starts = lines.build().toArray();
        return row -> "line " + starts[row];
    }

    static SqlError fault(String place, String message, Object... values) {
        return Errors.withUnknownCode(place + ": " + message, values);
    }
}
