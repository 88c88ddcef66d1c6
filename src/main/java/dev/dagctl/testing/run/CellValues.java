package dev.dagctl.testing.run;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dagctl.common.InvalidTextException;
import dev.dagctl.common.Json;
import dev.dagctl.common.Messages;
import dev.dagctl.definition.tests.TableRows.WrittenCell;
import dev.dagctl.sql.DataType;
import dev.dagctl.sql.Sql;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Converts the values that tests write, and those that queries return, to one form for each type of column. */
public final class CellValues {
    private static final Pattern NUMBER =
            Pattern.compile("[-+]?(\\d{1,80}\\.?\\d{0,80}|\\.\\d{1,80})([eE][-+]?\\d{1,3})?");
    private static final Pattern TIMESTAMP = Pattern.compile(
            "(\\d{4}-\\d\\d-\\d\\d)(?:[T ](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?) ?(Z|[-+]\\d\\d(?::?\\d\\d)?)?)?");

    private CellValues() {}

    /**
     * Reads a value that is not NULL, and throws an {@link InvalidTextException} if it is not of this type.
     *
     * @param zone the session's time zone, for a time without an offset
     */
    static Object parse(WrittenCell cell, DataType type, Supplier<ZoneId> zone) {
        String written = Objects.requireNonNull(cell.text());
        String text = written.strip();
        try {
            return switch (type.base()) {
                case "NUMBER", "DECFLOAT" -> number(text).stripTrailingZeros();
                case "FLOAT" -> floatingPoint(text);
                case "BOOLEAN" ->
                    switch (text.toLowerCase(Locale.ROOT)) {
                        case "true" -> true;
                        case "false" -> false;
                        default -> throw new IllegalArgumentException();
                    };
                case "DATE" -> LocalDate.parse(text);
                case "TIME" -> LocalTime.parse(text);
                case "TIMESTAMP_NTZ", "TIMESTAMP_LTZ", "TIMESTAMP_TZ" -> timestamp(text, type, zone);
                case "BINARY" ->
                    HexFormat.of().withUpperCase().formatHex(HexFormat.of().parseHex(text));
                default -> type.isSemiStructured() ? json(cell, text, type) : written;
            };
        } catch (IllegalArgumentException | DateTimeException invalid) {
            throw new InvalidTextException(
                    "\"%s\" does not fit the column %s, which is %s"
                            .formatted(
                                    Messages.truncate(written, 60),
                                    cell.column().value(),
                                    type),
                    "write it like %s, or null".formatted(example(type)));
        }
    }

    /** Throws if the column could not store the value as it is. */
    static void requireFit(Object value, WrittenCell cell, DataType type) {

        String problem = "";
        if (value instanceof BigDecimal number && type.base().equals("NUMBER")) {
            int scale = type.scale();
            if (number.scale() > scale) {
                problem = "it would be rounded to " + Messages.count(scale, "decimal");
            } else if (number.setScale(scale).precision() > type.precision()) {
                problem = "it has too many digits";
            }
        } else if (value instanceof String text
                && type.base().equals("VARCHAR")
                && !type.parameters().isEmpty()) {
            problem =
                    text.codePointCount(0, text.length()) > Integer.parseInt(type.parameters()) ? "it is too long" : "";
        }
        if (!problem.isEmpty()) {
            throw new InvalidTextException(
                    "\"%s\" does not fit the column %s, which is %s"
                            .formatted(
                                    Messages.truncate(String.valueOf(cell.text()), 60),
                                    cell.column().value(),
                                    type),
                    problem);
        }
    }

    /** Converts a cell of a query's result to the form that {@link #parse} returns. */
    static @Nullable Object normalize(@Nullable Object cell, DataType type) {
        if (cell instanceof BigDecimal number) {
            return number.stripTrailingZeros();
        }
        if (cell instanceof OffsetDateTime time && type.base().equals("TIMESTAMP_LTZ")) {
            return time.withOffsetSameInstant(ZoneOffset.UTC);
        }
        if (cell instanceof String text && type.isSemiStructured()) {
            JsonNode json = Json.parse(text);
            // An array shows SQL's NULL as "undefined", which is not JSON.
            json = json.isMissingNode() ? Json.parse(text.replaceAll("\\bundefined\\b", "null")) : json;
            return json.isMissingNode() ? text : normalized(json);
        }
        return cell;
    }

    /** Returns the text from which SQL converts a parsed value back. */
    static Sql literal(@Nullable Object value) {
        return value == null ? Sql.of("NULL") : Sql.literal(text(value));
    }

    /** Returns a value as SQL and people write it. */
    public static String text(Object value) {
        if (value instanceof BigDecimal number) {
            return number.toPlainString();
        }
        if (value instanceof Double number && number.isInfinite()) {
            return number > 0 ? "inf" : "-inf";
        }
        if (value instanceof LocalTime time) {
            return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
        }
        if (value instanceof LocalDateTime time) {
            return time.toLocalDate() + " " + text(time.toLocalTime());
        }
        if (value instanceof OffsetDateTime time) {
            return text(time.toLocalDateTime()) + " " + time.getOffset().getId().replace("Z", "+00:00");
        }
        return value.toString();
    }

    private static BigDecimal number(String text) {
        if (!NUMBER.matcher(text).matches()) {
            throw new IllegalArgumentException();
        }
        return new BigDecimal(text);
    }

    private static double floatingPoint(String text) {
        return switch (text.toLowerCase(Locale.ROOT).replaceFirst("^(-?)\\.(?=[in])", "$1")) {
            case "nan" -> Double.NaN;
            case "inf", "infinity" -> Double.POSITIVE_INFINITY;
            case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
            default -> number(text).doubleValue();
        };
    }

    /** As in Snowflake, a TIMESTAMP_NTZ ignores an offset. */
    private static Object timestamp(String text, DataType type, Supplier<ZoneId> sessionZone) {
        Matcher parts = TIMESTAMP.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException();
        }
        LocalDateTime local = LocalDate.parse(parts.group(1))
                .atTime(parts.group(2) == null ? LocalTime.MIDNIGHT : LocalTime.parse(parts.group(2)));
        if (type.base().equals("TIMESTAMP_NTZ")) {
            return local;
        }
        ZoneId zone = parts.group(3) == null ? sessionZone.get() : ZoneOffset.of(parts.group(3));
        return Objects.requireNonNull(normalize(local.atZone(zone).toOffsetDateTime(), type));
    }

    /** A quoted text that holds a JSON object, an array or "null" is read as that JSON. */
    private static JsonNode json(WrittenCell cell, String text, DataType type) {
        JsonNode inText = Json.parse(text);
        JsonNode json = inText.isContainerNode() || inText.isNull() ? inText : Json.parse(cell.json());
        boolean fits = switch (type.base()) {
            case "VARIANT" -> !json.isMissingNode();
            case "ARRAY" -> json.isArray();
            default -> json.isObject();
        };
        if (!fits) {
            throw new IllegalArgumentException();
        }
        return normalized(json);
    }

    /** Sorts keys, and gives equal numbers one form. */
    private static JsonNode normalized(JsonNode json) {
        if (json.isNumber()) {
            BigDecimal number = json.decimalValue().stripTrailingZeros();
            return DecimalNode.valueOf(number.scale() < 0 && number.scale() > -38 ? number.setScale(0) : number);
        }
        if (json.isArray()) {
            List<JsonNode> items = new ArrayList<>();
            json.forEach(items::add);
            return Json.array(items, CellValues::normalized);
        }
        if (!json.isObject()) {
            return json;
        }
        ObjectNode sorted = Json.object();
        json.properties().stream()
                .sorted(Map.Entry.comparingByKey())
                .forEach(field -> sorted.set(field.getKey(), normalized(field.getValue())));
        return sorted;
    }

    private static String example(DataType type) {
        return switch (type.base()) {
            case "BOOLEAN" -> "true or false";
            case "DATE" -> "2026-03-01";
            case "TIME" -> "09:30:00";
            case "TIMESTAMP_NTZ" -> "2026-03-01 09:30:00";
            case "TIMESTAMP_LTZ", "TIMESTAMP_TZ" -> "2026-03-01T09:30:00Z";
            case "BINARY" -> "C0FFEE";
            case "ARRAY" -> "[1, 2]";
            case "VARIANT", "OBJECT", "MAP" -> "{ key: value }";
            default -> "-1234.5";
        };
    }
}
