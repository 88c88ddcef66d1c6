package dev.dagctl.render;

import java.util.regex.Pattern;

/** Colour for a terminal, and none anywhere else. */
public enum Style {
    PLAIN,
    COLOUR;

    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\\n\\t]]");

    /** Text from files or the account must not be able to steer the terminal. */
    public static String printable(String text) {
        return CONTROL.matcher(text.replace("\r\n", "\n")).replaceAll("?");
    }

    /** For a cell or a label: a quoted name may hold line ends and tabs. */
    static String printableLine(String text) {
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

    String cyan(String text) {
        return paint(36, text);
    }

    private String paint(int code, String text) {
        return this == PLAIN ? printable(text) : "\033[" + code + "m" + printable(text) + "\033[0m";
    }
}
