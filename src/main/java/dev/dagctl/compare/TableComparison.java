package dev.dagctl.compare;

import dev.dagctl.sql.name.Identifier;
import java.util.List;

/**
 * How two tables differ. {@code rowsBefore + added - removed} is always {@code rowsAfter}.
 *
 * @param key the columns by which rows were matched; empty if there was no key, or it could not be used
 * @param columns the columns that differ or are unchecked: those of the new table in its order, then the removed ones
 * @param reordered whether the columns that both sides have are in a different order
 * @param exact whether both sides have the same columns in the same order and the same values in all of them, with none
 *     ignored or unchecked and no float rounded. Only then is it certain that a reader gets the same result from both
 * @param samples changed, removed and added rows, in that order, if they were asked for
 * @param notes what the user should know in order to read the counts, such as a key that repeats
 */
public record TableComparison(
        long rowsBefore,
        long rowsAfter,
        long added,
        long removed,
        long changed,
        List<Identifier> key,
        List<ColumnComparison> columns,
        boolean reordered,
        boolean exact,
        List<RowDifference> samples,
        List<String> notes) {
    public TableComparison {
        key = List.copyOf(key);
        columns = List.copyOf(columns);
        samples = List.copyOf(samples);
        notes = List.copyOf(notes);
    }

    public boolean rowsDiffer() {
        return added + removed + changed > 0;
    }

    /** Whether a difference was found, in the rows or in the columns. An unchecked column is not one. */
    public boolean differs() {
        return rowsDiffer()
                || reordered
                || columns.stream().anyMatch(column -> column.change() != ColumnComparison.Change.UNCHECKED);
    }

    /** Whether nothing differs and nothing is unchecked. Ignored columns may still differ: see {@link #exact}. */
    public boolean isIdentical() {
        return !differs() && columns.isEmpty();
    }
}
