package dev.dagctl.account;

import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Thrown when a statement fails with a SQL error. */
public final class SqlErrorException extends StatementException {
    public static final int UNSUPPORTED_FEATURE = 2;
    public static final int CANCELLED = 604;
    public static final int NO_WAREHOUSE = 606;
    public static final int TIMED_OUT = 630;
    public static final int INVALID_IDENTIFIER = 904;
    public static final int SYNTAX_ERROR = 1003;
    public static final int ALREADY_EXISTS = 2002;
    /** Snowflake uses one code for an object that is missing and one that the role may not see. */
    public static final int MISSING_OR_FORBIDDEN = 2003;

    public static final int INSERT_WIDTH = 2020;
    public static final int AMBIGUOUS_COLUMN = 2028;
    public static final int UNKNOWN_FUNCTION = 2140;

    private static final int MISSING_CONTAINER = 2043;
    private static final int INSUFFICIENT_PRIVILEGES = 3001;

    private final int code;

    public SqlErrorException(int code, String message, @Nullable Throwable cause) {
        this(code, message, "", cause);
    }

    public SqlErrorException(int code, String message, String queryId, @Nullable Throwable cause) {
        super(message, queryId, cause);
        this.code = code;
    }

    public static SqlErrorException cancelled() {
        return new SqlErrorException(CANCELLED, "SQL execution canceled", null);
    }

    /** Runs a read, and returns empty if the object does not exist or the role may not see it. */
    public static <T> Optional<T> unlessMissing(Supplier<T> read) {
        try {
            return Optional.of(read.get());
        } catch (SqlErrorException error) {
            if (!error.isAccessError()) {
                throw error;
            }
            return Optional.empty();
        }
    }

    /** Whether the error is that an object is missing, or that the role lacks a privilege on it. */
    public boolean isAccessError() {
        return code == MISSING_OR_FORBIDDEN || code == MISSING_CONTAINER || code == INSUFFICIENT_PRIVILEGES;
    }

    public int code() {
        return code;
    }
}
