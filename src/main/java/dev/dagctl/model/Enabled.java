package dev.dagctl.model;

import dev.dagctl.sql.InvalidText;
import java.util.Arrays;

/** Whether a graph runs after a deploy. */
public enum Enabled {
    /** It runs unless an operator paused it. */
    AUTO,
    TRUE,
    FALSE;

    public static Enabled parse(String written) {
        return Arrays.stream(values())
                .filter(value -> value.name().equalsIgnoreCase(written.strip()))
                .findFirst()
                .orElseThrow(() -> new InvalidText(
                        "\"%s\" is not one of the choices".formatted(written), "use auto, true or false"));
    }
}
