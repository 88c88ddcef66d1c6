package dev.dagctl.emulator.engine.model;

import dev.dagctl.emulator.result.SqlResult;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What the catalog resolves a name in a FROM clause to. */
public sealed interface ResolvedRelation {
    /** A table's rows: the current ones, or those that it had at an earlier time. */
    record Table(StoredTable table, @Nullable Instant at) implements ResolvedRelation {
        public Table(StoredTable table) {
            this(table, null);
        }
    }

    /**
     * A view, whose query is inlined in place of the name.
     *
     * @param columnNames the view's own column names; empty if it declares none
     * @param context resolves the names in the query, using the view's schema and its owner's privileges
     */
    record View(String query, List<String> columnNames, StatementContext context) implements ResolvedRelation {
        public View {
            columnNames = List.copyOf(columnNames);
        }
    }

    /** Rows that the catalog computes, such as those of an INFORMATION_SCHEMA view. */
    record ComputedRows(SqlResult result) implements ResolvedRelation {}

    /**
     * The net changes of a table or view since an offset, as a stream reports them.
     *
     * @param offsets for each table that the source reads, its snapshot at the offset
     * @param rowIdFirst whether the row id comes before the other two metadata columns
     * @param initialRowsPending whether the stream still returns the rows that existed at the offset, instead of later changes
     * @param onConsumed called once a transaction that consumed the changes has committed
     */
    record StreamChanges(
            ResolvedRelation source,
            Map<StoredTable, StoredTable> offsets,
            boolean appendOnly,
            boolean rowIdFirst,
            BooleanSupplier initialRowsPending,
            Runnable onConsumed)
            implements ResolvedRelation {}
}
