package dev.dagctl.model;

import dev.dagctl.sql.Identifier;
import dev.dagctl.sql.QualifiedName;
import dev.dagctl.sql.SchemaName;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A row of a result. Snowflake adds, moves and re-cases columns, so they are read by name, in any case. */
public final class Row {
    private final Map<String, Object> cells = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    public Row(List<String> columns, List<@Nullable Object> values) {
        for (int index = 0; index < columns.size(); index++) {
            Object value = values.get(index);
            if (value != null) {
                cells.put(columns.get(index), value);
            }
        }
    }

    /** Empty for NULL and for a column that is not there. */
    public String text(String column) {
        Object value = cells.get(column);
        return value instanceof BigDecimal number ? number.toPlainString() : Objects.toString(value, "");
    }

    public long number(String column) {
        return text(column).isEmpty() ? 0 : new BigDecimal(text(column)).longValue();
    }

    public Optional<Instant> instant(String column) {
        Object value = cells.get(column);
        if (value instanceof LocalDateTime local) {
            return Optional.of(local.toInstant(ZoneOffset.UTC));
        }
        return value instanceof OffsetDateTime time ? Optional.of(time.toInstant()) : Optional.empty();
    }

    /** The object that a row of SHOW or of a history function is about. */
    public QualifiedName qualifiedName() {
        return new SchemaName(new Identifier(text("database_name")), new Identifier(text("schema_name")))
                .object(new Identifier(text("name")));
    }
}
