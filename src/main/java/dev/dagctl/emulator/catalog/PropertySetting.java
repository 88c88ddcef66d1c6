package dev.dagctl.emulator.catalog;

import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.parsing.SqlToken;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * One {@code NAME = value} in a statement. Each method that reads the value validates it and returns the text to store.
 */
public record PropertySetting(String name, SqlToken.Kind kind, String text) {
    /** A guess: Snowflake documents no limit for a comment, but 1 MB for a statement. */
    private static final int MAX_STRING_BYTES = 1 << 20;

    private static final Set<String> ZONES = ZoneId.getAvailableZoneIds();

    /** Validates a property's value and returns the text to store. */
    public interface ValueReader {
        String read(PropertySetting setting);
    }

    public static boolean isNext(SqlCursor cursor) {
        return cursor.peek().kind() == SqlToken.Kind.WORD && cursor.peek(1).is("=");
    }

    public static PropertySetting read(SqlCursor cursor) {
        String name = cursor.expect(SqlToken.Kind.WORD).value();
        cursor.expect("=");
        SqlToken first = cursor.peek();
        if (first.is("(")) {
            return new PropertySetting(name, SqlToken.Kind.SYMBOL, cursor.parenthesized());
        }
        if (first.is("@")
                || (first.kind() == SqlToken.Kind.NUMBER && first.value().contains("."))) {
            // This is a stage path or a version number. Both end at the next whitespace.
            do {
                cursor.next();
            } while (!cursor.atEnd()
                    && cursor.peek().start() == cursor.previous().end());
            return new PropertySetting(name, SqlToken.Kind.SYMBOL, cursor.textFrom(first));
        }
        if (first.isName()) {
            cursor.qualifiedName();
            return new PropertySetting(name, SqlToken.Kind.WORD, cursor.textFrom(first));
        }
        return first.kind() == SqlToken.Kind.STRING
                ? new PropertySetting(name, SqlToken.Kind.STRING, cursor.string())
                : new PropertySetting(name, SqlToken.Kind.NUMBER, Long.toString(cursor.integer()));
    }

    /** Accepts a number in this range. Recorded by others: it must not be quoted. */
    public static ValueReader number(long min, long max) {
        return setting -> setting.requireValid(setting.kind == SqlToken.Kind.NUMBER
                && Long.parseLong(setting.text) >= min
                && Long.parseLong(setting.text) <= max);
    }

    /** Accepts one of these words, in any case, with or without quotes. It is stored as written. */
    public static ValueReader oneOf(String... words) {
        return setting -> setting.requireValid(List.of(words).contains(setting.text.toUpperCase(Locale.ROOT)));
    }

    /** Like {@link #oneOf}, but the word is stored in upper case. */
    public static ValueReader keyword(String... words) {
        return setting -> oneOf(words).read(setting).toUpperCase(Locale.ROOT);
    }

    public String string() {
        if (text.length() > MAX_STRING_BYTES / 3 && text.getBytes(StandardCharsets.UTF_8).length > MAX_STRING_BYTES) {
            throw SqlErrors.withUnknownCode("The value of %s is longer than %d bytes.", name, MAX_STRING_BYTES);
        }
        return requireValid(kind == SqlToken.Kind.STRING);
    }

    public String bool() {
        return oneOf("TRUE", "FALSE").read(this).toLowerCase(Locale.ROOT);
    }

    /** Recorded by others: a time zone's name is case-sensitive, and may be in double quotes. */
    String timeZone() {
        String name = kind == SqlToken.Kind.WORD && text.startsWith("\"") ? text.replace("\"", "") : string();
        requireValid(ZONES.contains(name));
        return name;
    }

    /** Reads the name of an account-level object, which may also be given as a string. */
    public String identifier() {
        QualifiedName parsed = qualifiedName();
        requireValid(parsed.parts().size() == 1);
        return parsed.name();
    }

    public QualifiedName qualifiedName() {
        requireValid(kind == SqlToken.Kind.WORD || kind == SqlToken.Kind.STRING);
        return QualifiedName.parse(text);
    }

    public String requireValid(boolean valid) {
        if (!valid) {
            throw SqlErrors.invalidValue(kind == SqlToken.Kind.STRING ? "'" + text + "'" : text, name);
        }
        return text;
    }
}
