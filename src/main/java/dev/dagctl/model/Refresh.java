package dev.dagctl.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One refresh of a table that has ended.
 *
 * @param asOf the moment whose inputs it read
 * @param error absent if it succeeded
 * @param change what it did to the rows, in words; may be empty
 */
public record Refresh(Instant asOf, Instant ended, @Nullable String error, String change) {
    public static final String NO_NEW_DATA = "no new data";

    public boolean succeeded() {
        return error == null;
    }
}
