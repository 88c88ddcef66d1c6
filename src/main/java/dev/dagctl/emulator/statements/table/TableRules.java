package dev.dagctl.emulator.statements.table;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.engine.FragmentParser;
import dev.dagctl.emulator.engine.model.TableColumn;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.parsing.SqlToken;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.statements.core.StoredProperties;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The documented rules that hold between a table's properties and its columns. The error texts are assumptions. */
public final class TableRules {
    private static final String RETENTION = "DATA_RETENTION_TIME_IN_DAYS";

    private TableRules() {}

    /** Checks the properties that a CREATE or an ALTER changed, and returns the table. */
    public static CatalogEntry validated(CatalogEntry table, Map<String, String> before) {
        String retention = table.property(RETENTION, "0");
        if (!retention.equals(before.get(RETENTION)) && exceedsRetention(table.properties(), RETENTION, retention)) {
            throw SqlErrors.invalidValue(retention, RETENTION);
        }
        String clustering = table.property(StoredProperties.CLUSTER_BY);
        if (clustering != null && !clustering.equals(before.get(StoredProperties.CLUSTER_BY))) {
            checkClustering(clustering, table.columns());
        }
        return table;
    }

    /** Refuses a clustering key that is not a list of expressions, or that lists a missing column. */
    public static void checkClustering(String clustering, List<TableColumn> columns) {
        SqlCursor cursor = new SqlCursor(clustering);
        for (String expression : cursor.commaSeparated(() -> FragmentParser.expression(cursor))) {
            SqlCursor single = new SqlCursor(expression);
            SqlToken first = single.next();
            if (first.isName()
                    && single.atEnd()
                    && columns.stream().noneMatch(column -> column.name().equals(first.value()))) {
                throw SqlError.compilation(904, "42000", "invalid identifier '" + first.value() + "'");
            }
        }
        cursor.expectEnd();
    }

    /** Whether a setting would give a transient table more than its one day of Time Travel. */
    static boolean exceedsRetention(Map<String, String> properties, String name, String value) {
        return properties.containsKey(StoredProperties.TRANSIENT)
                && name.equals(RETENTION)
                && Long.parseLong(value) > 1;
    }

    /** Refuses to drop or rename a column that the clustering key or another column's default uses. */
    static void requireUnused(CatalogEntry table, String column, String verb) {
        List<String> names = List.of(column);
        if (!columnsIn(table.property(StoredProperties.CLUSTER_BY, ""), names).isEmpty()) {
            throw SqlErrors.compilationError("Cannot %s column '%s' which belongs to a clustering key", verb, column);
        }
        for (TableColumn other : table.columns()) {
            String expression = other.defaultValue();
            if (expression != null
                    && !other.isGenerated()
                    && !columnsIn(expression, names).isEmpty()) {
                throw SqlErrors.compilationError(
                        "Cannot %s column '%s' which the default of column '%s' uses", verb, column, other.name());
            }
        }
    }

    /** Returns the tokens of an expression that refer to one of these columns. */
    static List<SqlToken> columnsIn(String expression, List<String> columns) {
        List<SqlToken> found = new ArrayList<>();
        SqlCursor cursor = new SqlCursor(expression);
        while (!cursor.atEnd()) {
            boolean typeOrPath =
                    cursor.mark() > 0 && Stream.of("::", ":", ".", "AS").anyMatch(cursor.previous()::is);
            SqlToken token = cursor.next();
            if (!typeOrPath
                    && token.isName()
                    && columns.contains(token.value())
                    && !cursor.at("(")
                    && !cursor.at(".")) {
                found.add(token);
            }
        }
        return found;
    }
}
