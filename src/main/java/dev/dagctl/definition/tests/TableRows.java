package dev.dagctl.definition.tests;

import dev.dagctl.definition.source.LocatedText;
import dev.dagctl.definition.source.SourceRange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows that a test gives to a table or expects in it. */
public sealed interface TableRows {
    LocatedText table();

    /** Rows that are written in the YAML. */
    record InlineRows(LocatedText table, List<WrittenRow> rows) implements TableRows {
        public InlineRows {
            rows = List.copyOf(rows);
        }
    }

    /** Rows in a CSV or JSON file, whose path is relative to the YAML file. */
    record FileRows(LocatedText table, LocatedText path) implements TableRows {}

    /** One row, with the cells that it names. */
    record WrittenRow(SourceRange location, List<WrittenCell> cells) {
        public WrittenRow {
            cells = List.copyOf(cells);
        }
    }

    /**
     * One value. The column's type decides which of its two forms is used, so {@code 007} stays text in a text column.
     *
     * @param text the value as written, or as JSON if it is a list or a map; null for NULL
     * @param json the value as JSON, for a semi-structured column
     */
    record WrittenCell(
            LocatedText column,
            SourceRange location,
            @Nullable String text,
            String json) {}
}
