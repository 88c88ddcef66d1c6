package dev.dagctl.emulator.engine;

import dev.dagctl.emulator.engine.computed.JavaCallback;
import dev.dagctl.emulator.engine.types.ValueError;
import dev.dagctl.emulator.result.SqlError;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Translates DuckDB's errors to Snowflake's. Names and syntax are checked earlier, so these are mostly about values.
 */
final class DuckErrorTranslator {
    static final int DUPLICATE_ROW = 100_090;

    private static final int MAX_DETAIL_LENGTH = 300;

    private record Rule(Pattern pattern, int code, String sqlState, String wording) {
        Rule(String pattern, int code, String sqlState, String wording) {
            this(Pattern.compile(pattern), code, sqlState, wording);
        }
    }

    private static final String COMPILATION = "SQL compilation error:\n";
    private static final List<Rule> RULES = List.of(
            new Rule("^INTERRUPT Error.*", 604, "57014", "SQL execution canceled"),
            new Rule("^Invalid Error: Java heap space", 603, "XX000", SqlError.OUT_OF_MEMORY),
            new Rule(".*Division by zero.*", 100051, "22012", "Division by zero"),
            new Rule(
                    ".*More than one row returned by a subquery.*",
                    90150,
                    "22000",
                    "Single-row subquery returns more than one row."),
            new Rule(
                    ".*cannot affect the same target row more than once.*",
                    DUPLICATE_ROW,
                    "42P18",
                    "Duplicate row detected during DML action"),
            new Rule(".*Map keys must be unique.*", 100103, "22000", "Duplicate field key"),
            new Rule(".*Unknown TimeZone '(.*?)'.*", 100094, "22000", "Unknown timezone: '$1'"),
            new Rule(".*Malformed JSON.*", 100069, "22P02", "Error parsing JSON"),
            new Rule(
                    ".*cannot take (square root|logarithm) of.*",
                    100044,
                    "22000",
                    "Invalid floating point operation: $1"),
            new Rule(
                    "Out of Range Error: Overflow.*|Conversion Error: (Casting value|Could not cast value|Type .* out of range).*",
                    100046,
                    "22003",
                    "Number out of representable range"),
            new Rule(
                    "Invalid Input Error: ((?:missing|invalid|no argument for|bad repetition|trailing|unexpected \\)).*)",
                    100048,
                    "2201B",
                    "Invalid regular expression: $1"),
            new Rule(
                    "Binder Error: [cC]olumn \"?(.*?)\"? must appear in the GROUP BY.*",
                    979,
                    "42601",
                    COMPILATION + "[$1] is not a valid group by expression"),
            new Rule(
                    "Binder Error: .*\\bTRY\\b.*",
                    2,
                    "0A000",
                    "Unsupported feature 'a subquery, aggregate or window function in COPY' in the local emulator."),
            new Rule("Binder Error: (.*(?:aggregate|window function).*)", 2035, "42601", COMPILATION + "$1"),
            new Rule(
                    "Out of Memory Error.*",
                    603,
                    "53200",
                    "The local emulator ran out of memory or of disk space to spill to."),
            new Rule(
                    "(?:Binder|Parser|Not implemented) Error: (.*)",
                    2,
                    "0A000",
                    "The local emulator cannot run this statement: $1"),
            new Rule("(?:Conversion|Invalid Input|Out of Range) Error: (.*)", 100000, "22000", "$1"));

    private DuckErrorTranslator() {}

    static SqlError translate(SQLException failure, UnaryOperator<String> restoreUserNames) {
        // The driver wraps errors that DuckDB raises while a query runs.
        String message = String.valueOf(failure.getMessage())
                .replaceFirst(
                        "(?s)^.*?Attempting to execute an unsuccessful or closed pending query result\\s*(Error: )?",
                        "");
        Optional<SqlError> raised = ValueError.fromDuckMessage(message).or(() -> JavaCallback.fromDuckMessage(message));
        return raised.orElseGet(() -> {
            String line = restoreUserNames.apply(message.lines().findFirst().orElse(""));
            String detail = line.substring(0, Math.min(line.length(), MAX_DETAIL_LENGTH));
            for (Rule rule : RULES) {
                Matcher matcher = rule.pattern().matcher(detail);
                if (matcher.matches()) {
                    return new SqlError(rule.code(), rule.sqlState(), matcher.replaceFirst(rule.wording()));
                }
            }
            return new SqlError(603, "XX000", "SQL execution internal error:\n" + detail);
        });
    }
}
