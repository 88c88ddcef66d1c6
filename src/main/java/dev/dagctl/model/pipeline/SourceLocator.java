package dev.dagctl.model.pipeline;

import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import java.util.Optional;

/** Finds the place in the user's files where a property of a declared task or object is written. */
@FunctionalInterface
public interface SourceLocator {
    SourceLocator NONE = (id, key, offset) -> Optional.empty();

    /**
     * Returns {@code path:line}, or empty if the object is not declared. For SQL that dagctl generates, such as a
     * gate's, it returns the line of the object's name.
     *
     * @param key a property, such as {@code query}
     * @param offset an offset into the text of that property's value in the declared {@link ObjectSpec}
     */
    Optional<String> find(ObjectId id, String key, int offset);

    /** Returns the exact position of a range in a property, or that of the object's name if the range is not written. */
    default Optional<Finding.FileLocation> locate(ObjectId id, Finding.PropertyLocation place) {
        return Optional.empty();
    }

    /**
     * Returns the position of a rule of a check or a gate.
     *
     * @param place a range in the query of {@code no_rows}; for any other rule, its key is the column to point at
     */
    default Optional<Finding.FileLocation> locate(TableCheck check, DataRule rule, Finding.PropertyLocation place) {
        return Optional.empty();
    }
}
