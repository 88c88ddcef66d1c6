package dev.dagctl.operate;

import dev.dagctl.model.Words;
import java.util.Arrays;
import java.util.stream.Collectors;

/** Small pieces of the messages about runs. */
public final class Phrases {
    private Phrases() {}

    /** Snowflake's errors run over several lines. */
    public static String oneLine(String text) {
        return text.strip().replaceAll("\\s+", " ");
    }

    /** A command line that can be pasted into a shell, whatever the names in it. */
    static String command(String... arguments) {
        return Arrays.stream(arguments).map(Words::argument).collect(Collectors.joining(" ", "dagctl ", ""));
    }
}
