package dev.dagctl.emulator.result;

import java.util.Locale;

/** A statement's failure, with Snowflake's error code and SQLSTATE. The message is sent to the client unchanged. */
public final class SqlError extends RuntimeException {
    public static final String OUT_OF_MEMORY = "Java ran out of memory; give it more, as with DAGCTL_JAVA_OPTS=-Xmx4g";
    public static final String RECURSION_LIMIT = "The local emulator stopped a recursive query";

    private final int code;
    private final String sqlState;

    public SqlError(int code, String sqlState, String message) {
        super(message);
        this.code = code;
        this.sqlState = sqlState;
    }

    /** An error found before the statement runs. The detail is on the second line of the message. */
    public static SqlError compilation(int code, String sqlState, String detail) {
        return new SqlError(code, sqlState, "SQL compilation error:\n" + detail);
    }

    public static SqlError syntax(int line, int position, String unexpected) {
        return compilation(
                1003,
                "42000",
                "syntax error line %d at position %d unexpected '%s'.".formatted(line, position, unexpected));
    }

    /**
     * The error for a missing object. The kind is {@code Object} for a name that a query reads, otherwise {@code Table}
     * and so on.
     */
    public static SqlError doesNotExist(String kind, String name) {
        String state = kind.equals("Object") || kind.equals("Table") ? "42S02" : "02000";
        return compilation(2003, state, "%s '%s' does not exist or not authorized.".formatted(kind, name));
    }

    /** The error for SQL that Snowflake may well run, but that the emulator cannot run faithfully. */
    public static SqlError unsupported(String feature) {
        return new SqlError(2, "0A000", "Unsupported feature '%s' in the local emulator.".formatted(feature));
    }

    public static SqlError canceled() {
        return new SqlError(604, "57014", "SQL execution canceled");
    }

    public boolean isUnsupported() {
        return sqlState.equals("0A000");
    }

    /** Whether a query was stopped as endless. The message tells, because a refresh wraps the error in its own. */
    public boolean isRecursionLimit() {
        return getMessage().contains(RECURSION_LIMIT);
    }

    public int code() {
        return code;
    }

    /** The code as Snowflake prints it, such as {@code 002003}. */
    public String paddedCode() {
        return String.format(Locale.ROOT, "%06d", code);
    }

    public String sqlState() {
        return sqlState;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
