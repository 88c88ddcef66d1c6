package dev.dagctl.model;

import java.util.Collection;
import java.util.stream.Collectors;

/** Small pieces of English that messages share. */
public final class Words {
    private static final int MOST_LISTED = 12;

    private Words() {}

    /** Separated by commas, and cut short when there are many. */
    public static String list(Collection<?> things) {
        String first = things.stream().limit(MOST_LISTED).map(Object::toString).collect(Collectors.joining(", "));
        return things.size() > MOST_LISTED ? "%s and %s more".formatted(first, things.size() - MOST_LISTED) : first;
    }

    /** A count with its noun: {@code 1 task}, {@code 2 tasks}. */
    public static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    /** One argument of a shell command that a hint suggests. */
    public static String argument(Object value) {
        String text = value.toString();
        return text.matches("[\\w.:/-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }

    /** At most that many characters, the last three of them dots if any are left out. */
    public static String shortened(String text, int most) {
        return text.codePointCount(0, text.length()) <= most
                ? text
                : text.substring(0, text.offsetByCodePoints(0, most - 3)) + "...";
    }
}
