package dev.dagctl.sql.lineage;

import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.SchemaName;
import dev.dagctl.sql.parse.TokenList;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;

/** The constants that replace the functions whose value depends on when and where SQL runs. */
public final class ContextFunctions {
    private static final DateTimeFormatter UTC = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd HH:mm:ss.SSSSSSSSS", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private ContextFunctions() {}

    /** Returns the instant as a TIMESTAMP_LTZ. */
    public static Sql timestamp(Instant instant) {
        return Sql.of("%s::TIMESTAMP_LTZ", Sql.literal(UTC.format(instant) + " +00:00"));
    }

    /** Returns the value of the function that is called at this index, if it is one of them. */
    static Optional<Sql> valueAt(TokenList tokens, int index, SchemaName schema, Instant now) {
        boolean isCall = tokens.is(index + 1, "(");
        if (tokens.is(index + 1, ".") || (!isCall && tokens.is(index - 1, "AS"))) {
            return Optional.empty();
        }
        String digits = tokens.get(index + 2).text();
        Sql precision =
                isCall && digits.matches("\\d") ? Sql.of("(%s)", Sql.number(Long.parseLong(digits))) : Sql.EMPTY;
        return switch (tokens.keyword(index)) {
            case "CURRENT_TIMESTAMP", "LOCALTIMESTAMP" -> Optional.of(Sql.of("(%s%s)", timestamp(now), precision));
            case "CURRENT_DATE" -> Optional.of(Sql.of("(%s::DATE)", timestamp(now)));
            case "CURRENT_TIME", "LOCALTIME" -> Optional.of(Sql.of("(%s::TIME%s)", timestamp(now), precision));
            case "GETDATE", "SYSTIMESTAMP" -> onlyIf(isCall, Sql.of("(%s)", timestamp(now)));
            case "SYSDATE" -> onlyIf(isCall, Sql.of("(%s::TIMESTAMP_NTZ)", Sql.literal(UTC.format(now))));
            case "CURRENT_DATABASE" -> onlyIf(isCall, text(schema.database().name()));
            case "CURRENT_SCHEMA" -> onlyIf(isCall, text(schema.schema().name()));
            default -> Optional.empty();
        };
    }

    private static Sql text(String value) {
        return Sql.of("(%s::VARCHAR)", Sql.literal(value));
    }

    private static Optional<Sql> onlyIf(boolean isCall, Sql value) {
        return isCall ? Optional.of(value) : Optional.empty();
    }
}
