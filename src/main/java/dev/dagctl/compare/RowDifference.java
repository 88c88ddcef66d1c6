package dev.dagctl.compare;

import dev.dagctl.sql.name.Identifier;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row that differs between two tables.
 *
 * @param copies how many equal rows this stands for
 * @param cells one for each compared column, the key first
 */
public record RowDifference(Change change, long copies, List<CellPair> cells) {
    public RowDifference {
        cells = List.copyOf(cells);
    }

    public enum Change {
        CHANGED,
        REMOVED,
        ADDED
    }

    /**
     * A column's value on both sides, as in a {@link dev.dagctl.account.QueryResult}. The side that lacks the row is null.
     *
     * @param differs whether the row is changed, and this is one of the columns that differ
     */
    public record CellPair(
            Identifier column,
            @Nullable Object before,
            @Nullable Object after,
            boolean differs) {}
}
