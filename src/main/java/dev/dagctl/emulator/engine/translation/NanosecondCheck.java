package dev.dagctl.emulator.engine.translation;

import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlValue;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Refuses a statement that writes a time with nanoseconds and then asks for them, since times are cut to microseconds.
 * The literal alone is accepted: {@code 23:59:59.999999999} is a common end of a range, and works as one.
 */
final class NanosecondCheck {
    private static final Pattern WITH_NANOSECONDS = Pattern.compile(":\\d\\d\\.\\d{6}0{0,2}[1-9]");
    private static final Pattern SHOWS_NANOSECONDS = Pattern.compile("(?i)FF(?![0-6])|EPOCH_NANOSECOND");
    private static final Set<String> FUNCTIONS = Set.of("TO_CHAR", "TO_VARCHAR", "DATE_PART", "EXTRACT");

    private boolean hasNanoseconds;

    void note(SqlValue literal) {
        hasNanoseconds |= matches(WITH_NANOSECONDS, literal);
    }

    void check(String function, List<TypedSql> arguments) {
        if (hasNanoseconds
                && FUNCTIONS.contains(function)
                && arguments.stream()
                        .map(TypedSql::literal)
                        .anyMatch(literal -> literal != null && matches(SHOWS_NANOSECONDS, literal))) {
            throw SqlError.unsupported("nanoseconds");
        }
    }

    private static boolean matches(Pattern pattern, SqlValue value) {
        return value.content() instanceof String text && pattern.matcher(text).find();
    }
}
