package dev.dagctl.operate;

import dev.dagctl.model.Words;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Small pieces of the messages about runs. */
public final class Phrases {
    private static final Pattern REFRESH_PREAMBLE =
            Pattern.compile("(?s)\\A.{0,400}?Target table failed to refresh:\\s*(?=\\S)");

    private Phrases() {}

    /** Snowflake's errors run over several lines. */
    public static String oneLine(String text) {
        return text.strip().replaceAll("\\s+", " ");
    }

    /** An error without the sentences that Snowflake puts before the cause of every failed refresh. */
    public static String gist(String error) {
        return REFRESH_PREAMBLE.matcher(error).replaceFirst("");
    }

    /** A command line that can be pasted into a shell, whatever the names in it. */
    static String command(String... arguments) {
        return Arrays.stream(arguments).map(Words::argument).collect(Collectors.joining(" ", "dagctl ", ""));
    }
}
