package dev.dagctl.model.pipeline;

import dev.dagctl.sql.name.Identifier;
import java.util.List;

/**
 * A table's key and ignored columns, which say how a preview compares its rows. They are never deployed.
 *
 * @param key empty if the primary key is to be used
 */
public record RowMatching(List<Identifier> key, List<Identifier> ignored) {
    public static final RowMatching DEFAULT = new RowMatching(List.of(), List.of());

    public RowMatching {
        key = List.copyOf(key);
        ignored = List.copyOf(ignored);
    }
}
