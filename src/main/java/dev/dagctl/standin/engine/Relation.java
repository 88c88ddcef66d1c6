package dev.dagctl.standin.engine;

import dev.dagctl.standin.result.Result;
import java.util.List;

/** What the catalog says a name in a FROM clause stands for. */
public sealed interface Relation {
    record Table(StoredTable table) implements Relation {}

    /**
     * A query that is run in place of the name.
     *
     * @param columnNames the view's own names for the query's columns, or none
     * @param context resolves the names in the query: the view's schema, its owner's privileges
     */
    record View(String query, List<String> columnNames, StatementContext context) implements Relation {
        public View {
            columnNames = List.copyOf(columnNames);
        }
    }

    /** Rows that the catalog makes up, such as a view of INFORMATION_SCHEMA. */
    record Rows(Result result) implements Relation {}
}
