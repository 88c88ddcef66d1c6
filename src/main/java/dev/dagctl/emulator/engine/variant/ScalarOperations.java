package dev.dagctl.emulator.engine.variant;

import dev.dagctl.emulator.engine.variant.VariantParser.Source;
import dev.dagctl.emulator.engine.variant.VariantValue.DecimalValue;
import dev.dagctl.emulator.engine.variant.VariantValue.DoubleValue;
import dev.dagctl.emulator.engine.variant.VariantValue.Keyword;
import dev.dagctl.emulator.engine.variant.VariantValue.QuotedValue;
import dev.dagctl.emulator.result.ColumnType.Kind;
import dev.dagctl.emulator.result.SqlError;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Parses variants, and converts them to scalars. A scalar is returned as text that DuckDB casts exactly. */
final class ScalarOperations {
    /** Documented: a number below this counts seconds, and each further factor of 1000 means a smaller unit. */
    private static final BigDecimal MAX_EPOCH_SECONDS = BigDecimal.valueOf(31_536_000_000L);

    private ScalarOperations() {}

    static VariantValue parse(CallArguments call) {
        return VariantParser.parse(call.text(0), call.flag(1, false) ? Source.USER_WITH_DUPLICATES : Source.USER);
    }

    static VariantValue tryParse(CallArguments call) {
        try {
            return parse(call);
        } catch (SqlError failure) {
            syntaxError(failure);
            return Keyword.UNDEFINED;
        }
    }

    static @Nullable String check(CallArguments call) {
        try {
            parse(call);
            return null;
        } catch (SqlError failure) {
            return syntaxError(failure);
        }
    }

    /** Returns the reason of a syntax error. A limit of the emulator must not pass for one, so it is thrown again. */
    private static String syntaxError(SqlError failure) {
        if (failure.code() != 100069) {
            throw failure;
        }
        return String.valueOf(failure.getMessage()).replaceFirst("^Error parsing JSON: ", "");
    }

    /** Reads DuckDB's text for a double. */
    static VariantValue fromDouble(CallArguments call) {
        return new DoubleValue(
                Double.parseDouble(call.text(0).replace("inf", "Infinity").replace("nan", "NaN")));
    }

    static String typeOf(CallArguments call) {
        return switch (call.text(0).charAt(0)) {
            case '[' -> "ARRAY";
            case '{' -> "OBJECT";
            default -> call.value(0).typeName();
        };
    }

    static @Nullable String toText(CallArguments call) {
        VariantValue value = call.value(0);
        return value.isNull() ? null : VariantText.unquoted(value);
    }

    /** Puts anything but an array or a null in an array of its own. */
    static @Nullable String toArray(CallArguments call) {
        String stored = call.text(0);
        return stored.equals("null") ? null : stored.startsWith("[") ? stored : "[" + stored + "]";
    }

    /** Converts to NUMBER; the other arguments are the precision and the scale. */
    static @Nullable String toDecimal(CallArguments call) {
        VariantValue value = call.value(0);
        if (value.isNull()) {
            return null;
        }
        VariantValue number = numeric(value, "FIXED");
        BigDecimal exact = number instanceof DecimalValue decimal
                ? decimal.number()
                : number instanceof DoubleValue real && Double.isFinite(real.number())
                        ? BigDecimal.valueOf(real.number())
                        : null;
        BigDecimal rounded = exact == null ? null : exact.setScale((int) call.integer(2), RoundingMode.HALF_UP);
        if (rounded == null || rounded.precision() > call.integer(1)) {
            throw cannotCast(value, "FIXED");
        }
        return rounded.toPlainString();
    }

    static @Nullable String toDouble(CallArguments call) {
        VariantValue value = call.value(0);
        if (value.isNull()) {
            return null;
        }
        VariantValue number = numeric(value, "REAL");
        return number instanceof DoubleValue real ? Double.toString(real.number()) : VariantText.compact(number);
    }

    private static VariantValue numeric(VariantValue value, String target) {
        if (value instanceof DecimalValue || value instanceof DoubleValue) {
            return value;
        }
        if (value instanceof Keyword) {
            return VariantValue.integer(value == Keyword.TRUE ? 1 : 0);
        }
        if (value instanceof QuotedValue quoted && quoted.kind() == Kind.TEXT) {
            String text = quoted.text().strip();
            if (VariantParser.NUMBER.matcher(text).matches()) {
                return VariantParser.number(text);
            }
            if (text.matches("(?i)nan|-?inf(inity)?")) {
                return VariantParser.parse(text, Source.USER);
            }
        }
        throw cannotCast(value, target);
    }

    /**
     * Returns the text to read a date or time from; the other arguments are the target type and the session's time zone.
     * Documented: a number in a variant is an instant, so it gives the local time even for a TIMESTAMP_NTZ.
     */
    static @Nullable String toDateTimeText(CallArguments call) {
        VariantValue value = call.value(0);
        // Documented: a timestamp in a variant does not convert to a date, nor a date to a timestamp.
        if (value instanceof QuotedValue quoted
                && (quoted.kind() == Kind.TEXT || family(quoted.typeName()).equals(family(call.text(1))))) {
            return quoted.text();
        }
        if (value.isNull()) {
            return null;
        }
        if (!(value instanceof DecimalValue decimal)
                || !family(call.text(1)).equals("TIMESTAMP")
                || decimal.number().toBigInteger().bitLength() >= Long.SIZE) {
            throw cannotCast(value, call.text(1));
        }
        BigDecimal seconds = decimal.number();
        while (seconds.abs().compareTo(MAX_EPOCH_SECONDS) >= 0) {
            seconds = seconds.movePointLeft(3);
        }
        Instant instant = Instant.ofEpochSecond(
                seconds.longValue(),
                seconds.remainder(BigDecimal.ONE).movePointRight(9).longValue());
        return DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS xx", Locale.ROOT)
                .format(instant.atZone(ZoneId.of(call.text(2))));
    }

    private static String family(String type) {
        return type.startsWith("TIMESTAMP") ? "TIMESTAMP" : type;
    }

    static SqlError cannotCast(VariantValue value, String target) {
        return new SqlError(
                100071, "22000", "Failed to cast variant value " + VariantText.compact(value) + " to " + target);
    }
}
