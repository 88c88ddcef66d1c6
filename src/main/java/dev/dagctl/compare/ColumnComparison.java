package dev.dagctl.compare;

import dev.dagctl.sql.name.Identifier;
import java.util.Optional;

/**
 * A column that differs between two tables, or that could not be compared.
 *
 * @param name the new name, unless the column is removed
 * @param formerName the old name, which equals {@code name} unless the column is renamed
 * @param typeBefore empty if the column is added
 * @param typeAfter empty if the column is removed
 * @param rowsChanged the number of changed rows in which this column differs; always 0 without a key
 * @param uncheckedReason why the values were not compared, or empty
 * @param sums present if the column is numeric, has changed rows, and samples were asked for
 */
public record ColumnComparison(
        Identifier name,
        Change change,
        Identifier formerName,
        String typeBefore,
        String typeAfter,
        long rowsChanged,
        String uncheckedReason,
        Optional<Sums> sums) {

    /** The sum of a numeric column over all rows of each side. They are floats, so that they cannot overflow. */
    public record Sums(double before, double after) {}

    /** The first of these that is true of the column. A renamed column may also have a new type and new values. */
    public enum Change {
        ADDED,
        REMOVED,
        RENAMED,
        RETYPED,
        UNCHECKED,
        VALUES
    }
}
