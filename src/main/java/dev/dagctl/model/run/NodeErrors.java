package dev.dagctl.model.run;

import java.util.regex.Pattern;

/** The boilerplate that Snowflake puts before the cause in the error of every failed refresh and gate. */
public final class NodeErrors {
    /** Matches the last words before the cause, both in Java and in Snowflake's SQL. */
    public static final String PREAMBLE_END =
            "Target table failed to refresh:|'GATE_CLOSED' on line [0-9]+ at position [0-9]+ :";

    private static final Pattern PREAMBLE = Pattern.compile("(?s)\\A.{0,400}?(?:" + PREAMBLE_END + ")\\s*(?=\\S)");

    private NodeErrors() {}

    public static String withoutPreamble(String error) {
        return PREAMBLE.matcher(error).replaceFirst("");
    }
}
