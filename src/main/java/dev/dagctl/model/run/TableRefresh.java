package dev.dagctl.model.run;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A completed refresh of a table.
 *
 * @param asOf the point in time as of which it read its inputs
 * @param error null if it succeeded
 * @param change a description of the rows that it changed; may be empty
 */
public record TableRefresh(
        Instant asOf, Instant ended, @Nullable String error, String change) {
    public static final String NO_NEW_DATA = "no new data";

    public boolean succeeded() {
        return error == null;
    }
}
