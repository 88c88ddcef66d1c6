package dev.dagctl.model.pipeline;

import dev.dagctl.common.InvalidTextException;
import java.util.Locale;

/** How a deploy updates a graph whose tasks have changed. */
public enum DeployStrategy {
    /** Drops and recreates all of the graph's tasks. */
    REPLACE("replace"),
    /** Alters only the tasks that changed, which preserves task ids, grants and history. */
    IN_PLACE("in-place"),
    /** Deploys the graph as a TASK GRAPH object, in which changes to tasks are staged and committed with no suspension. */
    ATOMIC("atomic");

    private final String code;

    DeployStrategy(String code) {
        this.code = code;
    }

    /** Its name in YAML, in {@code --strategy} and in a saved plan's settings. */
    public String code() {
        return code;
    }

    public static DeployStrategy parse(String written) {
        return switch (written.strip().toLowerCase(Locale.ROOT)) {
            case "replace" -> REPLACE;
            case "in-place", "in_place" -> IN_PLACE;
            case "atomic" -> ATOMIC;
            default ->
                throw new InvalidTextException(
                        "\"%s\" is not a strategy".formatted(written), "use replace, in-place or atomic");
        };
    }

    @Override
    public String toString() {
        return code;
    }
}
