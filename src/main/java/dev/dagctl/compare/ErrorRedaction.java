package dev.dagctl.compare;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.StatementException;
import java.util.Locale;
import java.util.Set;

/** Keeps a table's values out of error messages, which quote them: {@code Numeric value 'abc' is not recognized}. */
public final class ErrorRedaction {
    private static final String COMPILATION_ERROR = "SQL compilation error";

    private static final Set<Integer> MISTAKES_IN_SQL = Set.of(
            SqlErrorException.INVALID_IDENTIFIER,
            SqlErrorException.SYNTAX_ERROR,
            SqlErrorException.INSERT_WIDTH,
            SqlErrorException.AMBIGUOUS_COLUMN,
            SqlErrorException.UNKNOWN_FUNCTION);

    private ErrorRedaction() {}

    /** Returns the error itself if it arose before any row was read, and otherwise one that has only its code and query id. */
    public static SqlErrorException withoutValues(SqlErrorException error) {
        boolean quotesNoRow = error.isAccessError()
                || error.code() == SqlErrorException.CANCELLED
                || error.code() == SqlErrorException.TIMED_OUT
                || error.code() == SqlErrorException.NO_WAREHOUSE
                || error.code() == SqlErrorException.UNSUPPORTED_FEATURE
                || error.reason().startsWith(COMPILATION_ERROR)
                // A block wraps its statement's error. Other compilation errors there could quote a variable.
                || (MISTAKES_IN_SQL.contains(error.code()) && error.reason().contains(COMPILATION_ERROR));
        if (quotesNoRow) {
            return error;
        }
        String message = String.format(
                Locale.ROOT,
                "SQL error %06d; its message may quote a value, and is shown with --samples",
                error.code());
        return new SqlErrorException(
                error.code(), message, StatementException.queryIdOf(error).orElse(""), null);
    }
}
