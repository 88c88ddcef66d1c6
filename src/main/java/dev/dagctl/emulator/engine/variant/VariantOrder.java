package dev.dagctl.emulator.engine.variant;

import dev.dagctl.emulator.engine.variant.VariantValue.ArrayValue;
import dev.dagctl.emulator.engine.variant.VariantValue.DecimalValue;
import dev.dagctl.emulator.engine.variant.VariantValue.DoubleValue;
import dev.dagctl.emulator.engine.variant.VariantValue.Keyword;
import dev.dagctl.emulator.engine.variant.VariantValue.ObjectValue;
import dev.dagctl.emulator.engine.variant.VariantValue.QuotedValue;
import dev.dagctl.emulator.result.ColumnType.Kind;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HexFormat;

/**
 * The order and equality of variants, as a key that compares as plain text. Snowflake does not document the order of
 * types. Others have recorded booleans, numbers, text, objects, arrays and null; the place of dates is a guess.
 */
final class VariantOrder {
    /** Ends a part of a key, and sorts before anything that could continue it. */
    private static final char END = '!';

    /** Ends a part that sorts in reverse. */
    private static final char REVERSED_END = '~';

    /** Gives every exponent, and its negation, four digits. */
    private static final int EXPONENT_BIAS = 5000;

    private VariantOrder() {}

    static String key(VariantValue value) {
        StringBuilder key = new StringBuilder();
        append(value, key);
        return key.toString();
    }

    /** Compares by code point, as DuckDB and Snowflake do. */
    static int compareText(String one, String other) {
        for (int index = 0; index < Math.min(one.length(), other.length()); index++) {
            if (one.charAt(index) != other.charAt(index)) {
                return Integer.compare(one.codePointAt(index), other.codePointAt(index));
            }
        }
        return one.length() - other.length();
    }

    private static void append(VariantValue value, StringBuilder key) {
        if (value instanceof Keyword keyword) {
            key.append(
                    switch (keyword) {
                        case FALSE -> 'A';
                        case TRUE -> 'B';
                        case NULL -> 'Y';
                        case UNDEFINED -> 'Z';
                    });
        } else if (value instanceof DecimalValue decimal) {
            appendNumber(decimal.number(), key);
        } else if (value instanceof DoubleValue real) {
            if (Double.isFinite(real.number())) {
                appendNumber(BigDecimal.valueOf(real.number()), key);
            } else {
                key.append(Double.isNaN(real.number()) ? 'H' : real.number() > 0 ? 'G' : 'C');
            }
        } else if (value instanceof QuotedValue quoted) {
            boolean zoned = quoted.kind() == Kind.TIMESTAMP_LTZ || quoted.kind() == Kind.TIMESTAMP_TZ;
            key.append(quoted.kind() == Kind.TEXT ? "I" : zoned ? "K" : "J" + quoted.kind() + END)
                    .append(hex(zoned ? inUtc(quoted.text()) : quoted.text()))
                    .append(END);
        } else if (value instanceof ObjectValue object) {
            key.append('O');
            object.members().forEach((name, member) -> {
                // Recorded by others: of two different keys, the greater sorts first.
                appendReversed(hex(name), key);
                append(member, key);
            });
            key.append(END);
        } else if (value instanceof ArrayValue array) {
            key.append('P');
            array.items().forEach(item -> append(item, key));
            key.append(END);
        }
    }

    private static void appendNumber(BigDecimal number, StringBuilder key) {
        BigDecimal magnitude = number.abs().stripTrailingZeros();
        String digits = (EXPONENT_BIAS + magnitude.precision() - magnitude.scale()) + "" + magnitude.unscaledValue();
        switch (number.signum()) {
            case -1 -> appendReversed(digits, key.append('D'));
            case 0 -> key.append('E');
            default -> key.append('F').append(digits).append(END);
        }
    }

    private static void appendReversed(String hexDigits, StringBuilder key) {
        hexDigits.chars().forEach(digit -> key.append(Character.forDigit(15 - Character.digit(digit, 16), 16)));
        key.append(REVERSED_END);
    }

    private static String hex(String text) {
        return HexFormat.of().formatHex(text.getBytes(StandardCharsets.UTF_8));
    }

    private static String inUtc(String timestamp) {
        String[] parts = timestamp.split(" ", -1);
        return LocalDateTime.parse(parts[0] + "T" + parts[1])
                .minusSeconds(ZoneOffset.of(parts[2]).getTotalSeconds())
                .toString();
    }
}
