package dev.dagctl.sql.name;

import dev.dagctl.common.InvalidTextException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A name exactly as Snowflake stores it, so that {@code equals} means the same name. */
public record Identifier(String name) implements Comparable<Identifier> {
    public static final int MAX_LENGTH = 255;

    static final Pattern WRITTEN = Pattern.compile("[A-Za-z_][A-Za-z0-9_$]*+|\"(?:[^\"]++|\"\")++\"");
    private static final Pattern BARE = Pattern.compile("[A-Z_][A-Z0-9_$]*");

    public static Identifier fromUnquoted(String written) {
        return new Identifier(written.toUpperCase(Locale.ROOT));
    }

    /** Parses a name as it is written in SQL: {@code post} is POST, and {@code "post"} keeps its case. */
    public static Identifier parse(String written) {
        String text = written.strip();
        if (!WRITTEN.matcher(text).matches()) {
            throw new InvalidTextException(
                    "\"%s\" is not a valid name".formatted(written),
                    "use letters, digits, _ and $, or put the name in double quotes: '\"my name\"'");
        }
        Identifier identifier = text.startsWith("\"")
                ? new Identifier(text.substring(1, text.length() - 1).replace("\"\"", "\""))
                : fromUnquoted(text);
        if (identifier.name.length() > MAX_LENGTH) {
            throw new InvalidTextException(
                    "a name has at most %s characters; this one has %s".formatted(MAX_LENGTH, identifier.name.length()),
                    "shorten it");
        }
        return identifier;
    }

    /** Parses a dotted path such as {@code db."a.b".t}. */
    public static List<Identifier> parsePath(String written) {
        String text = written.strip();
        List<Identifier> parts = new ArrayList<>();
        Matcher part = WRITTEN.matcher(text);
        int position = 0;
        while (position < text.length() && part.region(position, text.length()).lookingAt()) {
            parts.add(parse(part.group()));
            if (part.end() == text.length()) {
                return List.copyOf(parts);
            }
            if (text.charAt(part.end()) != '.') {
                break;
            }
            position = part.end() + 1;
        }
        throw new InvalidTextException(
                "\"%s\" is not a valid name".formatted(written), "write name, schema.name or database.schema.name");
    }

    public String quoted() {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** Formats the name as people write it: in lower case, unless it needs quotes. */
    public String asWritten() {
        return BARE.matcher(name).matches() ? name.toLowerCase(Locale.ROOT) : quoted();
    }

    @Override
    public int compareTo(Identifier other) {
        return name.compareTo(other.name);
    }

    /** Formats the name for display. It is quoted only if it would otherwise be read as a different name. */
    @Override
    public String toString() {
        return BARE.matcher(name).matches() ? name : quoted();
    }

    // Written out for speed: names are the keys of most maps, and a record's generated methods are slow to link and
    // run.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Identifier identifier && name.equals(identifier.name);
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }
}
