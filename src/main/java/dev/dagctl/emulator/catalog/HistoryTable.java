package dev.dagctl.emulator.catalog;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A table of history rows in the local store. Once it is full, each new row evicts the oldest. */
public final class HistoryTable<T> {
    private static final int MAX_ROWS = 50_000;

    private final Map<String, T> rows = new LinkedHashMap<>();
    private final CatalogStore store;
    private final String table;
    private final Function<T, String> idOf;

    public HistoryTable(CatalogStore store, String table, Class<T> type, Function<T, String> idOf) {
        this.store = store;
        this.table = table;
        this.idOf = idOf;
        store.takeRows(table, type).forEach(row -> rows.put(idOf.apply(row), row));
        store.register(this);
    }

    synchronized Runnable saveState() {
        Map<String, T> saved = new LinkedHashMap<>(rows);
        return () -> {
            synchronized (this) {
                rows.clear();
                rows.putAll(saved);
            }
        };
    }

    /** Adds the row, or replaces the row with the same id. */
    public synchronized void put(T row) {
        List<CatalogStore.RowChange> changes =
                new ArrayList<>(List.of(new CatalogStore.RowChange(table, idOf.apply(row), row)));
        rows.put(idOf.apply(row), row);
        if (rows.size() > MAX_ROWS) {
            String oldest = rows.keySet().iterator().next();
            rows.remove(oldest);
            changes.add(new CatalogStore.RowChange(table, oldest, null));
        }
        store.append(changes);
    }

    public synchronized List<T> newestFirst() {
        List<T> all = new ArrayList<>(rows.values());
        Collections.reverse(all);
        return all;
    }
}
