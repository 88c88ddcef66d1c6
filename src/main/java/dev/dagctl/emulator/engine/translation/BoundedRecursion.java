package dev.dagctl.emulator.engine.translation;

import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.engine.types.ValueError;
import dev.dagctl.emulator.result.ColumnType;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A recursive query that fails once it passes a limit. Each row carries the number of iterations and the size of the
 * rows before it. The size stops rows that multiply or grow, which would fill the memory within a few iterations.
 *
 * @param name the generated name of the recursive table
 * @param columns its columns, each as a generated name
 */
record BoundedRecursion(String name, List<TypedSql> columns) {
    private static final int MAX_ITERATIONS = 100_000;
    private static final int MAX_MEGABYTES = 256;
    private static final int BYTES_PER_VALUE = 16;

    /** Returns a query for the table's rows. Inside the step, those are the rows of the previous iteration. */
    String rows() {
        return "SELECT " + TypedSql.list(columns) + " FROM " + name;
    }

    String query(String anchor, String step) {
        return """
                WITH RECURSIVE %1$s(%2$s, iteration, bytes) AS (\
                SELECT *, CAST(0 AS BIGINT), CAST(0 AS BIGINT) FROM (%3$s) UNION ALL \
                SELECT * FROM (%4$s), (\
                SELECT max(iteration) + 1 AS iteration, CAST(max(bytes) + sum(%5$s) AS BIGINT) AS bytes FROM %1$s) \
                WHERE CASE WHEN iteration > %6$s OR bytes > %7$s THEN %8$s ELSE true END) %9$s\
                """.formatted(
                        name,
                        TypedSql.list(columns),
                        anchor,
                        step,
                        rowSize(),
                        MAX_ITERATIONS,
                        MAX_MEGABYTES * 1_000_000L,
                        ValueError.RECURSION_LIMIT.raise(
                                ColumnType.BOOLEAN,
                                "if(iteration > %1$s, '%1$s iterations', '%2$s MB of rows')"
                                        .formatted(MAX_ITERATIONS, MAX_MEGABYTES)),
                        rows());
    }

    private String rowSize() {
        return columns.size() * BYTES_PER_VALUE
                + columns.stream()
                        .filter(column -> column.kind() == ColumnType.Kind.TEXT || column.isSemiStructured())
                        .map(column -> " + coalesce(strlen(" + column.sql() + "), 0)")
                        .collect(Collectors.joining());
    }
}
