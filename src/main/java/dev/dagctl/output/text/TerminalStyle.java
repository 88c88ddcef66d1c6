package dev.dagctl.output.text;

import java.util.regex.Pattern;

/** Colours text for a terminal, or leaves it plain for any other output. */
public enum TerminalStyle {
    PLAIN,
    COLOUR;

    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\\n\\t]]");
    private static final Pattern COLOUR_OR_CONTROL = Pattern.compile("\033\\[(?:[012]|3[1236])m|" + CONTROL.pattern());

    /** Escapes control characters as JSON does, so that text from files or the account cannot control the terminal. */
    public static String printable(String text) {
        return escape(CONTROL, text);
    }

    /** Like {@link #printable}, but keeps the colour codes that this style has added. */
    public String printableKeepingColour(String text) {
        return escape(this == PLAIN ? CONTROL : COLOUR_OR_CONTROL, text);
    }

    private static String escape(Pattern pattern, String text) {
        // Nearly all text has nothing to escape, and this test is much cheaper than the pattern.
        if (text.chars().allMatch(each -> !Character.isISOControl(each) || each == '\n' || each == '\t')) {
            return text;
        }
        return pattern.matcher(text.replace("\r\n", "\n"))
                .replaceAll(match -> match.group().length() > 1
                        ? "$0"
                        : "\\\\u%04x".formatted((int) match.group().charAt(0)));
    }

    /**
     * Like {@link #printable}, but on one line, for a table cell or a label. A quoted name may contain line breaks and
     * tabs.
     */
    public static String printableLine(String text) {
        return printable(text).replaceAll("[\\n\\t]", " ");
    }

    public String bold(String text) {
        return paint(1, text);
    }

    public String faint(String text) {
        return paint(2, text);
    }

    public String red(String text) {
        return paint(31, text);
    }

    public String green(String text) {
        return paint(32, text);
    }

    public String yellow(String text) {
        return paint(33, text);
    }

    public String cyan(String text) {
        return paint(36, text);
    }

    private String paint(int code, String text) {
        return this == PLAIN ? printable(text) : "\033[" + code + "m" + printable(text) + "\033[0m";
    }
}
