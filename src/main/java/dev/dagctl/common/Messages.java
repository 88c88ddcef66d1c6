package dev.dagctl.common;

import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Formats lists, counts and suggested commands for messages. */
public final class Messages {
    private static final int SHORT_LIST = 12;
    private static final int LONG_LIST = 25;

    private Messages() {}

    /** Joins the items with commas, and truncates a long list. */
    public static String list(Collection<?> items) {
        return list(items, SHORT_LIST);
    }

    /** Like {@link #list(Collection)} with a higher limit, for lists in which the reader searches for one item. */
    public static String longList(Collection<?> items) {
        return list(items, LONG_LIST);
    }

    private static String list(Collection<?> items, int max) {
        String first = items.stream().limit(max).map(Object::toString).collect(Collectors.joining(", "));
        return items.size() > max ? "%s and %s more".formatted(first, items.size() - max) : first;
    }

    /** Formats a count with its noun: {@code 1 task}, {@code 2 tasks}. */
    public static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    /**
     * Formats a dagctl command line, quoted so that it can be pasted into a shell. It ends with the options that
     * selected the running command's definition and target, so do not keep the result in a constant or store it.
     */
    public static String command(Object... arguments) {
        List<String> words = Stream.of(arguments).map(Object::toString).toList();
        return Stream.concat(Stream.of(storedCommand(arguments)), SuggestedCommandOptions.optionsFor(words).stream())
                .collect(Collectors.joining(" "));
    }

    /**
     * Formats a command for text that is stored in the account. It has none of this process's options, because others
     * read it, and because the text must be the same whoever deploys it.
     */
    public static String storedCommand(Object... arguments) {
        return Stream.of(arguments).map(Messages::shellQuote).collect(Collectors.joining(" ", "dagctl ", ""));
    }

    /** Quotes one argument for a shell, if necessary. */
    public static String shellQuote(Object value) {
        String text = value.toString();
        return text.matches("[\\w.:/-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }

    /** Truncates the text to at most this many characters, ending with three dots if anything was cut. */
    public static String truncate(String text, int max) {
        return text.codePointCount(0, text.length()) <= max
                ? text
                : text.substring(0, text.offsetByCodePoints(0, max - 3)) + "...";
    }

    /** Replaces each run of white space with one space. */
    public static String oneLine(String text) {
        return text.strip().replaceAll("\\s+", " ");
    }

    /**
     * Joins the lines with spaces. Other white space is kept, so that a name or value quoted in an error stays exact.
     */
    public static String joinLines(String text) {
        return text.lines().map(String::strip).filter(line -> !line.isEmpty()).collect(Collectors.joining(" "));
    }
}
