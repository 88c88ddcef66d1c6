package dev.dagctl.emulator.engine.types;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.dagctl.emulator.engine.variant.VariantOperation;
import dev.dagctl.emulator.engine.variant.VariantText;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.OutputColumn;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.result.SqlValue;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Maps each Snowflake type and its values to and from DuckDB. A TIMESTAMP_LTZ is stored as a plain timestamp in UTC,
 * and a TIMESTAMP_TZ adds its offset in minutes, so that nothing depends on DuckDB's own time zone.
 */
public final class DuckTypeMapping {
    private static final int MAX_BIGINT_DIGITS = 18;
    private static final DateTimeFormatter TIMESTAMP =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);

    private DuckTypeMapping() {}

    public static String duckType(ColumnType type) {
        return switch (type.kind()) {
            case FIXED ->
                type.scale() > 0 ? decimal(type) : type.precision() > MAX_BIGINT_DIGITS ? "HUGEINT" : "BIGINT";
            case REAL -> "DOUBLE";
            case TEXT -> "VARCHAR";
            case BOOLEAN, DATE, TIME -> type.kind().name();
            case TIMESTAMP_NTZ, TIMESTAMP_LTZ -> "TIMESTAMP";
            case TIMESTAMP_TZ -> "STRUCT(utc TIMESTAMP, shift BIGINT)";
            case VARIANT, OBJECT, ARRAY -> "JSON";
            case BINARY -> "BLOB";
        };
    }

    static String decimal(ColumnType type) {
        return "DECIMAL(" + type.precision() + "," + type.scale() + ")";
    }

    public static boolean isJson(ColumnType type) {
        return type.kind() == ColumnType.Kind.VARIANT
                || type.kind() == ColumnType.Kind.OBJECT
                || type.kind() == ColumnType.Kind.ARRAY;
    }

    static String literal(SqlValue value) {
        Object content = value.content();
        return content == null
                ? "CAST(NULL AS " + duckType(value.type()) + ")"
                : fromText(quote(text(content, value.type())), value.type());
    }

    /**
     * Returns a query that yields a result's rows. They are passed as one JSON literal, because DuckDB is slow on a
     * large VALUES.
     */
    public static String query(SqlResult result) {
        List<OutputColumn> columns = result.columns();
        StringBuilder json = new StringBuilder("[");
        for (List<@Nullable Object> row : result.rows()) {
            json.append(json.length() == 1 ? "[" : ",[");
            for (int index = 0; index < columns.size(); index++) {
                Object cell = row.get(index);
                json.append(index == 0 ? "" : ",").append(cell == null ? "null" : "\"");
                if (cell != null) {
                    JsonStringEncoder.getInstance()
                            .quoteAsString(text(cell, columns.get(index).type()), json);
                    json.append('"');
                }
            }
            json.append(']');
        }
        return "SELECT %s FROM (SELECT unnest(from_json(%s, '[[\"VARCHAR\"]]')) AS cells)"
                .formatted(
                        IntStream.range(0, columns.size())
                                .mapToObj(index -> fromText(
                                        "cells[" + (index + 1) + "]",
                                        columns.get(index).type()))
                                .collect(Collectors.joining(", ")),
                        quote(json.append(']').toString()));
    }

    /** Writes a value as text that {@link #fromText} reads. */
    public static String text(Object content, ColumnType type) {
        return switch (type.kind()) {
            case FIXED -> ((BigDecimal) content).toPlainString();
            case REAL, TEXT, BOOLEAN, DATE, TIME, VARIANT, OBJECT, ARRAY -> content.toString();
            case TIMESTAMP_NTZ -> TIMESTAMP.format((LocalDateTime) content);
            case TIMESTAMP_LTZ -> utc((Instant) content);
            case TIMESTAMP_TZ ->
                "{utc: '%s', shift: %s}"
                        .formatted(
                                utc(((OffsetDateTime) content).toInstant()),
                                ((OffsetDateTime) content).getOffset().getTotalSeconds() / 60);
            case BINARY -> HexFormat.of().formatHex((byte[]) content);
        };
    }

    /** Returns SQL that converts the output of {@link #text} back to a value of this type. */
    public static String fromText(String sql, ColumnType type) {
        String source = isJson(type)
                ? VariantOperation.PARSE_JSON.call(sql, "'true'")
                : type.kind() == ColumnType.Kind.BINARY ? "unhex(" + sql + ")" : sql;
        return "CAST(" + source + " AS " + duckType(type) + ")";
    }

    /** Reads a cell, counting columns from 1 as JDBC does. */
    public static @Nullable Object read(ResultSet rows, int column, ColumnType type) throws SQLException {
        Object cell = rows.getObject(column);
        return cell == null
                ? null
                : switch (type.kind()) {
                    case FIXED -> new BigDecimal(cell.toString()).setScale(type.scale(), RoundingMode.HALF_UP);
                    case REAL -> rows.getDouble(column);
                    case TEXT -> cell.toString();
                    case BOOLEAN -> rows.getBoolean(column);
                    case DATE -> rows.getObject(column, LocalDate.class);
                    case TIME -> rows.getObject(column, LocalTime.class);
                    case TIMESTAMP_NTZ -> LocalDateTime.ofInstant(instant(cell), ZoneOffset.UTC);
                    case TIMESTAMP_LTZ -> instant(cell);
                    case TIMESTAMP_TZ -> {
                        Object[] parts = ((java.sql.Struct) cell).getAttributes();
                        yield instant(parts[0])
                                .atOffset(ZoneOffset.ofTotalSeconds(((Number) parts[1]).intValue() * 60));
                    }
                    case VARIANT, OBJECT, ARRAY -> VariantText.indented(cell.toString());
                    case BINARY -> rows.getBytes(column);
                };
    }

    /**
     * The expression to select for {@link #read}. Timestamps are fetched as numbers, to bypass the JVM's time zone and
     * calendar.
     */
    public static String selectExpression(String column, ColumnType type) {
        return switch (type.kind()) {
            case TIMESTAMP_NTZ, TIMESTAMP_LTZ -> "epoch_us(" + column + ")";
            case TIMESTAMP_TZ ->
                "CASE WHEN %1$s IS NOT NULL THEN {utc: epoch_us(%1$s.utc), shift: %1$s.shift} END".formatted(column);
            case FIXED, REAL, TEXT, BOOLEAN, DATE, TIME, VARIANT, OBJECT, ARRAY, BINARY -> column;
        };
    }

    private static Instant instant(Object microseconds) {
        return Instant.EPOCH.plus(((Number) microseconds).longValue(), ChronoUnit.MICROS);
    }

    private static String utc(Instant instant) {
        return TIMESTAMP.format(instant.atOffset(ZoneOffset.UTC));
    }

    /** DuckDB's parser stops at a NUL character, so that is written as {@code chr(0)}. */
    private static String quote(String text) {
        return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'";
    }
}
