package dev.dagctl.model.pipeline;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.SortedSet;
import java.util.stream.Collectors;

/** A freshness or data-quality rule for a table. */
public sealed interface DataRule {
    /** Returns the rule's key in the YAML. */
    String key();

    /**
     * Distinguishes rules with the same key on one table, for example by column. Empty if a table can have only one.
     */
    default String subject() {
        return "";
    }

    /** Limits the time since the table's last successful refresh ended. */
    record MaxAge(Duration limit) implements DataRule {
        public static final String KEY = "max_age";

        @Override
        public String key() {
            return KEY;
        }
    }

    /** Limits how long the table's last successful refresh took. */
    record MaxDuration(Duration limit) implements DataRule {
        public static final String KEY = "max_duration";

        @Override
        public String key() {
            return KEY;
        }
    }

    /** Limits the time between the oldest and the newest of the inputs' last successful refreshes. */
    record MaxSkew(Duration limit, SortedSet<QualifiedName> inputs) implements DataRule {
        public static final String KEY = "max_skew";

        public MaxSkew {
            inputs = SortedCollections.set(inputs);
        }

        @Override
        public String key() {
            return KEY;
        }
    }

    /** Requires the table to have at least this many rows. */
    record MinRows(long rows) implements DataRule {
        public static final String KEY = "min_rows";

        @Override
        public String key() {
            return KEY;
        }
    }

    /** Limits the age of the column's greatest value. */
    record Newest(Identifier column, Duration limit) implements DataRule {
        public static final String KEY = "newest";

        @Override
        public String key() {
            return KEY;
        }

        @Override
        public String subject() {
            return column.toString();
        }
    }

    /** Requires the column to contain at least this percentage of the distinct values of a source column. */
    record Coverage(Identifier column, QualifiedName source, Identifier sourceColumn, BigDecimal percent)
            implements DataRule {
        public static final String KEY = "coverage";

        @Override
        public String key() {
            return KEY;
        }

        @Override
        public String subject() {
            return column.toString();
        }
    }

    /** Requires that no two rows have the same values in all these columns. A row with a NULL in one is ignored. */
    record Unique(List<Identifier> columns) implements DataRule {
        public static final String KEY = "unique";

        public Unique {
            columns = List.copyOf(columns);
        }

        @Override
        public String key() {
            return KEY;
        }

        @Override
        public String subject() {
            return columns.stream().map(Identifier::toString).collect(Collectors.joining(", "));
        }
    }

    /** Requires a value in the column of every row. */
    record NotNull(Identifier column) implements DataRule {
        public static final String KEY = "not_null";

        @Override
        public String key() {
            return KEY;
        }

        @Override
        public String subject() {
            return column.toString();
        }
    }

    /**
     * Requires the column to be NULL or one of these values.
     *
     * @param values as they are written; Snowflake converts them to the column's type
     */
    record AcceptedValues(Identifier column, List<String> values) implements DataRule {
        public static final String KEY = "accepted_values";

        public AcceptedValues {
            values = List.copyOf(values);
        }

        @Override
        public String key() {
            return KEY;
        }

        @Override
        public String subject() {
            return column.toString();
        }
    }

    /**
     * Requires a query to return no rows.
     *
     * @param subject the name of the query's file, or its number among the table's queries
     * @param schema the schema in which its unqualified names resolve
     */
    record NoRows(String subject, UserSql query, SchemaName schema) implements DataRule {
        public static final String KEY = "no_rows";

        @Override
        public String key() {
            return KEY;
        }
    }
}
