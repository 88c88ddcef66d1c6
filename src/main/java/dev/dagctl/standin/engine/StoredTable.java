package dev.dagctl.standin.engine;

import dev.dagctl.standin.result.SqlError;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/**
 * A table's columns and the opaque name under which its rows are kept. This is a plain value that the catalog keeps and
 * saves; the engine knows a table only by being handed one. Rows are stored by position, so a column's name, comment
 * and default may be changed in the value alone.
 */
public record StoredTable(String storageName, List<TableColumn> columns) {
    public StoredTable {
        if (!storageName.matches("t_[0-9a-f]{32}")) {
            throw new IllegalArgumentException("Not a storage name: " + storageName);
        }
        columns = List.copyOf(columns);
        Set<String> names = new HashSet<>();
        for (TableColumn column : columns) {
            if (!names.add(column.name())) {
                throw SqlError.compilation(2025, "42S21", "duplicate column name '" + column.name() + "'");
            }
        }
    }

    /** A new table without rows. It costs nothing until it is first written to. */
    public static StoredTable empty(List<TableColumn> columns) {
        return new StoredTable("t_" + UUID.randomUUID().toString().replace("-", ""), columns);
    }
}
