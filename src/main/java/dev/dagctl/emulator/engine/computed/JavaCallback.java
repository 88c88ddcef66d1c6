package dev.dagctl.emulator.engine.computed;

import dev.dagctl.emulator.result.SqlError;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBLogicalType;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBScalarFunctionBuilder;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/**
 * The DuckDB function that runs a {@link JavaFunction}, which its first argument names. One function serves them
 * all, so that opening a database registers only one.
 */
public final class JavaCallback {
    static final String NAME = "computed_in_java";

    private static final Pattern RAISED = Pattern.compile(
            "Invalid Input Error: java.sql.SQLException: @(\\d+)@(\\w+)@(.*)@@\\R\\tat ", Pattern.DOTALL);

    private JavaCallback() {}

    public static void register(Connection connection, JavaFunction[]... families) throws SQLException {
        Map<String, JavaFunction> functions = Stream.of(families)
                .flatMap(Stream::of)
                .collect(Collectors.toMap(JavaFunction::name, function -> function));
        try (DuckDBScalarFunctionBuilder function = DuckDBFunctions.scalarFunction();
                DuckDBLogicalType text = DuckDBLogicalType.of(DuckDBColumnType.VARCHAR)) {
            function.withName(NAME)
                    .withVarArgs(text)
                    .withReturnType(text)
                    .withVectorizedFunction((input, output) -> apply(functions, input, output))
                    .register(connection);
        }
    }

    /** Recovers a function's error from DuckDB's message, which is all that crosses the native code. */
    public static Optional<SqlError> fromDuckMessage(String message) {
        Matcher raised = RAISED.matcher(message);
        return raised.lookingAt()
                ? Optional.of(new SqlError(Integer.parseInt(raised.group(1)), raised.group(2), raised.group(3)))
                : Optional.empty();
    }

    private static void apply(
            Map<String, JavaFunction> functions, DuckDBDataChunkReader input, DuckDBWritableVector output)
            throws SQLException {
        if (input.rowCount() == 0) {
            return;
        }
        JavaFunction function =
                Objects.requireNonNull(functions.get(input.vector(0).getString(0)));
        @Nullable String[] results = new String[(int) input.rowCount()];
        List<DuckDBReadableVector> columns =
                LongStream.range(1, input.columnCount()).mapToObj(input::vector).toList();
        try {
            for (int row = 0; row < results.length; row++) {
                List<@Nullable String> arguments = new ArrayList<>();
                for (DuckDBReadableVector column : columns) {
                    arguments.add(column.getString(row));
                }
                results[row] = function.apply(arguments);
            }
        } catch (SqlError failure) {
            String message = String.valueOf(failure.getMessage()).replace('\0', ' ');
            throw new SQLException("@" + failure.code() + "@" + failure.sqlState() + "@" + message + "@@", null, 0);
        }
        output.setStrings(0, results);
    }
}
