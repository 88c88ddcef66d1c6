package dev.dagctl.emulator.engine.syntax;

import dev.dagctl.emulator.parsing.QualifiedName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The syntax tree of one part of a FROM clause. */
public sealed interface TableSource {
    /** A table or view. Its name is a text expression: a literal, or a variable inside IDENTIFIER. */
    record Table(SqlExpression name, ReadMode readMode) implements TableSource {
        Table(SqlExpression name) {
            this(name, ReadMode.ROWS);
        }
    }

    /** A table as it was at an earlier time. */
    record Historical(Table table, TimeTravelClause time) implements TableSource {}

    enum ReadMode {
        ROWS,
        /** Inside DYNAMIC_TABLE_REFRESH_BOUNDARY. */
        BOUNDARY,
        /** Inside DIRECTORY, where the name is a stage's. */
        DIRECTORY,
        /** With CHANGES. */
        CHANGES,
        /** With CHANGES(INFORMATION => APPEND_ONLY). */
        APPENDS
    }

    /**
     * The records of the files under a stage path, such as {@code @landing/2026/}.
     *
     * @param fieldCount the highest n of any {@code $n} in the statement, and at least 1
     */
    record Stage(
            String location,
            @Nullable String fileFormat,
            @Nullable String pattern,
            int fieldCount) implements TableSource {}

    record Derived(SqlQuery query, boolean lateral) implements TableSource {}

    record TableFunction(QualifiedName name, List<SqlExpression> positional, Map<String, SqlExpression> named)
            implements TableSource {}

    /** A PIVOT: one column for each value, holding the aggregate of the rows with that value in {@code key}. */
    record Pivot(
            TableSource source,
            SqlExpression.Call aggregate,
            SqlExpression.Name key,
            PivotValues values,
            @Nullable SqlExpression otherwise)
            implements TableSource {}

    /** The IN clause of a PIVOT. */
    sealed interface PivotValues {
        record Listed(List<SqlQuery.SelectItem> items) implements PivotValues {}

        record Any(List<SqlExpression.Ordering> order) implements PivotValues {}

        record Queried(SqlQuery query) implements PivotValues {}
    }

    /** An UNPIVOT: one row for each listed column, with its name in {@code key} and its content in {@code value}. */
    record Unpivot(TableSource source, boolean keepsNulls, String value, String key, List<SqlQuery.SelectItem> columns)
            implements TableSource {}

    /** The rows that START WITH and CONNECT BY reach. They have the hidden column LEVEL, and the inherited ones. */
    record Hierarchy(
            TableSource source,
            @Nullable SqlExpression start,
            SqlExpression condition,
            Map<String, Inherited> inherited)
            implements TableSource {}

    /** A value that a row of a hierarchy takes from its parent, its root, or all of its ancestors. */
    record Inherited(Kind kind, SqlExpression value, String separator) {
        public enum Kind {
            PRIOR,
            ROOT,
            PATH
        }
    }

    /** A SAMPLE, whose size is a number of rows or a percentage. */
    record Sample(TableSource source, SqlExpression size, boolean inRows) implements TableSource {}

    record Aliased(TableSource source, String alias, List<String> columns) implements TableSource {}

    /** A join of kind INNER, LEFT, RIGHT or FULL. Without ON, USING or NATURAL it is a cross join. */
    record Join(
            TableSource left,
            String kind,
            TableSource right,
            @Nullable SqlExpression on,
            List<String> using,
            boolean natural)
            implements TableSource {
        /** The kind of an ASOF JOIN, which keeps unmatched rows. Its MATCH_CONDITION is part of {@code on}. */
        public static final String ASOF = "ASOF LEFT";
    }
}
