package dev.dagctl.model.result;

import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Messages;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A row of a query result. Columns are read by name, ignoring case, because Snowflake adds columns and changes their
 * order and case.
 */
public final class Row {
    private final Map<String, Integer> positions;
    private final List<@Nullable Object> values;

    public Row(List<String> columns, List<@Nullable Object> values) {
        this(positions(columns), values);
    }

    private Row(Map<String, Integer> positions, List<@Nullable Object> values) {
        this.positions = positions;
        this.values = new ArrayList<>(values);
    }

    public static List<Row> all(List<String> columns, List<List<@Nullable Object>> rows) {
        Map<String, Integer> positions = positions(columns);
        return rows.stream().map(values -> new Row(positions, values)).toList();
    }

    private static Map<String, Integer> positions(List<String> columns) {
        Map<String, Integer> positions = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (int index = 0; index < columns.size(); index++) {
            positions.put(columns.get(index), index);
        }
        return positions;
    }

    /** Returns the value, or null if it is NULL or the column is missing. */
    public @Nullable Object cell(String column) {
        Integer position = positions.get(column);
        return position == null ? null : values.get(position);
    }

    /**
     * Throws if one of the columns is missing. Without this check, a missing column would be read as an unset value.
     */
    public void require(String statement, Collection<String> columns) {
        List<String> missing = columns.stream()
                .filter(column -> !positions.containsKey(column))
                .toList();
        if (!missing.isEmpty()) {
            throw new DagctlException(
                    "the result of %s is missing the column%s %s"
                            .formatted(statement, missing.size() == 1 ? "" : "s", Messages.list(missing)),
                    "Snowflake may have changed it; upgrade dagctl, and check the account's behavior change bundles");
        }
    }

    /** Returns a copy in which the column is NULL if it contained this placeholder. */
    public Row withoutPlaceholder(String column, String placeholder) {
        Integer position = positions.get(column);
        if (position == null || !text(column).equalsIgnoreCase(placeholder)) {
            return this;
        }
        Row copy = new Row(positions, values);
        copy.values.set(position, null);
        return copy;
    }

    /** Returns the value as text, or an empty string if it is NULL or the column is missing. */
    public String text(String column) {
        Object value = cell(column);
        return value instanceof BigDecimal number ? number.toPlainString() : Objects.toString(value, "");
    }

    public long number(String column) {
        return text(column).isEmpty() ? 0 : new BigDecimal(text(column)).longValue();
    }

    public Optional<Instant> instant(String column) {
        Object value = cell(column);
        if (value instanceof LocalDateTime local) {
            return Optional.of(local.toInstant(ZoneOffset.UTC));
        }
        return value instanceof OffsetDateTime time ? Optional.of(time.toInstant()) : Optional.empty();
    }

    /** Returns the name of the object that this row of SHOW or of a history function describes. */
    public QualifiedName qualifiedName() {
        return new SchemaName(new Identifier(text("database_name")), new Identifier(text("schema_name")))
                .object(new Identifier(text("name")));
    }
}
