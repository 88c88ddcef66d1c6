package dev.dagctl.emulator.engine.computed;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBLogicalType;
import org.duckdb.DuckDBScalarFunctionBuilder;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/**
 * A function that is computed in Java. Arguments and results are text, and a NULL argument gives NULL. A value that a
 * function cannot handle gives NULL too, so that the calling SQL decides whether that is an error.
 */
public enum ComputedFunction {
    READ_DATE_TIME,
    READ_NUMBER,
    PRINT_NUMBER,
    ROUND,
    UPPER,
    DIGEST,
    NAMED_UUID,
    EDIT_DISTANCE,
    JARO_WINKLER,
    BYTES_TO_LETTERS,
    LETTERS_TO_BYTES,
    PARSE_URL,
    PARSE_IP;

    /** All are behind one DuckDB function, so that opening a database costs one registration. */
    private static final String SQL_NAME = "computed_in_java";

    /** Returns SQL that calls this function with these expressions, which must be text. */
    public String call(String... arguments) {
        return SQL_NAME + "('" + name() + "', " + String.join(", ", arguments) + ")";
    }

    public static void register(Connection connection) throws SQLException {
        try (DuckDBLogicalType text = DuckDBLogicalType.of(DuckDBColumnType.VARCHAR);
                DuckDBScalarFunctionBuilder builder = DuckDBFunctions.scalarFunction()) {
            builder.withName(SQL_NAME)
                    .withVarArgs(text)
                    .withReturnType(text)
                    .withVectorizedFunction(ComputedFunction::computeRows)
                    .register(connection);
        }
    }

    private static void computeRows(DuckDBDataChunkReader input, DuckDBWritableVector output) {
        @Nullable String[] results = new String[(int) input.rowCount()];
        long width = input.columnCount();
        for (int row = 0; row < results.length; row++) {
            List<String> arguments = new ArrayList<>();
            for (int column = 1; column < width && !input.vector(column).isNull(row); column++) {
                arguments.add(input.vector(column).getString(row));
            }
            if (arguments.size() == width - 1) {
                results[row] = valueOf(input.vector(0).getString(row)).compute(arguments);
            }
        }
        output.setStrings(0, results);
    }

    private @Nullable String compute(List<String> arguments) {
        String first = arguments.get(0);
        return switch (this) {
            case READ_DATE_TIME -> DateTimeReader.read(first, arguments.get(1), Integer.parseInt(arguments.get(2)));
            case READ_NUMBER -> NumberFormatModel.read(first, arguments.get(1));
            case PRINT_NUMBER -> NumberFormatModel.print(first, arguments.get(1));
            case ROUND ->
                new BigDecimal(first)
                        .setScale(Integer.parseInt(arguments.get(1)), RoundingMode.valueOf(arguments.get(2)))
                        .toPlainString();
            case UPPER -> first.toUpperCase(Locale.ROOT);
            case DIGEST -> TextAlgorithms.digest(first, arguments.get(1));
            case NAMED_UUID -> TextAlgorithms.namedUuid(first, arguments.get(1));
            case EDIT_DISTANCE -> Integer.toString(TextAlgorithms.editDistance(first, arguments.get(1)));
            case JARO_WINKLER -> Integer.toString(TextAlgorithms.jaroWinkler(first, arguments.get(1)));
            case BYTES_TO_LETTERS -> TextAlgorithms.bytesToLetters(first);
            case LETTERS_TO_BYTES -> TextAlgorithms.lettersToBytes(first);
            case PARSE_URL -> AddressParser.url(first);
            case PARSE_IP -> AddressParser.ip(first, arguments.get(1));
        };
    }
}
