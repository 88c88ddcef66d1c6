package dev.dagctl.emulator.engine.variant;

import dev.dagctl.emulator.result.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses the path of GET_PATH and FLATTEN, such as {@code a.b[0]}. */
public final class VariantPath {
    private static final Pattern STEP = Pattern.compile(
            "\\G(?:\\[(\\d{1,9})]|\\['([^']*)']|\\[\"([^\"]*)\"]|[.:]?\"([^\"]*)\"|[.:]?([^.:\\[\"]+))");

    /** A key of an object, or the digits of an index in an array. */
    public record Step(String text, boolean isIndex) {}

    private VariantPath() {}

    public static List<Step> parse(String path) {
        List<Step> steps = new ArrayList<>();
        Matcher step = STEP.matcher(path);
        int end = 0;
        while (step.find()) {
            for (int group = 1; group <= step.groupCount(); group++) {
                if (step.group(group) != null) {
                    steps.add(new Step(step.group(group), group == 1));
                }
            }
            end = step.end();
        }
        if (end < path.length()) {
            throw new SqlError(
                    100073, "22000", "Invalid extraction path '" + path + "': invalid token at position " + end + ".");
        }
        return steps;
    }

    /** Returns the JSON pointer to a member of an object. */
    public static String pointer(String key) {
        return "/" + key.replace("~", "~0").replace("/", "~1");
    }
}
