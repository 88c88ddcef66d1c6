package dev.dagctl.emulator.engine.types;

import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Snowflake's run-time errors about values. Translated SQL raises one by name, together with the offending value. */
public enum ValueError {
    NOT_A_NUMBER(100038, "22018", "Numeric value '%s' is not recognized"),
    OUT_OF_RANGE(100039, "22003", "Numeric value '%s' is out of range"),
    NOT_A_BOOLEAN(100037, "22018", "Boolean value '%s' is not recognized"),
    NOT_A_DATE(100040, "22007", "Date '%s' is not recognized"),
    NOT_A_TIME(100108, "22007", "Time '%s' is not recognized"),
    NOT_A_TIMESTAMP(100035, "22007", "Timestamp '%s' is not recognized"),
    NOT_IN_FORMAT(100096, "22007", "Can't parse %s"),
    NOT_HEX(100115, "22000", "The following string is not a legal hex-encoded value: '%s'"),
    NEGATIVE_INDEX(100073, "22000", "Invalid extraction path '%1$s': array index %1$s is out of bounds"),
    NOT_BASE64(100116, "22000", "The following string is not a legal base64-encoded value: '%s'"),
    NOT_UTF8(100144, "22000", "Invalid UTF8 detected in string '%s'"),
    NOT_A_UUID(100130, "22000", "Invalid UUID: '%s'"),
    VARIANT_CAST(100071, "22000", "Failed to cast variant value %s"),
    TOO_LONG(100078, "22000", "String '%s' is too long and would be truncated"),
    NULL_IN_COLUMN(100072, "22000", "NULL result in a non-nullable column%s"),
    DIVISION_BY_ZERO(100051, "22012", "Division by zero%s"),
    /** The emulator's own limit, which is raised in the same way. */
    RECURSION_LIMIT(
            603, "54001", SqlError.RECURSION_LIMIT + " at its limit of %s. Look for a cycle or a missing condition.");

    private static final Pattern RAISED =
            Pattern.compile("Conversion Error: Could not convert string '@([A-Z_]+)@(.*?)@@' to INT8", Pattern.DOTALL);

    private final int code;
    private final String sqlState;
    private final String message;

    ValueError(int code, String sqlState, String message) {
        this.code = code;
        this.sqlState = sqlState;
        this.message = message;
    }

    /** Extracts one of these errors from a DuckDB error message, if it contains one. */
    public static Optional<SqlError> fromDuckMessage(String duckMessage) {
        Matcher raised = RAISED.matcher(duckMessage);
        return raised.lookingAt() ? Optional.of(valueOf(raised.group(1)).error(raised.group(2))) : Optional.empty();
    }

    private SqlError error(String detail) {
        return new SqlError(code, sqlState, message.formatted(detail));
    }

    /**
     * Returns a template fragment that raises this error when evaluated; {@code detail} is SQL too. It is a cast that
     * cannot succeed, because DuckDB's {@code error} function is not allowed everywhere. It must be inside a CASE, or
     * DuckDB may evaluate it ahead of time.
     */
    public String raise(ColumnType type, String detail) {
        return "CAST(CAST(CAST('@%s@' || %s || '@@' AS TINYINT) AS VARCHAR) AS %s)"
                .formatted(name(), detail, DuckTypeMapping.duckType(type));
    }

    public String raise(ColumnType type) {
        return raise(type, "''");
    }

    /**
     * Converts {@code source} with the template {@code attempt}, which gives NULL for a value that it cannot convert.
     * Such a value raises this error, unless {@code orNull} is set.
     */
    public TypedSql convertOrRaise(boolean orNull, ColumnType type, String attempt, TypedSql source) {
        String strict = "CASE WHEN #0 IS NOT NULL THEN coalesce(" + attempt + ", " + raise(type, "CAST(#0 AS VARCHAR)")
                + ") END";
        return TypedSql.of(type, orNull ? attempt : strict, source);
    }
}
