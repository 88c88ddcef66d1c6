package dev.dagctl.output.text;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.util.RawValue;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import org.jspecify.annotations.Nullable;

/** Formats one value of a query result. */
public final class CellFormat {
    private CellFormat() {}

    /** Formats a value. Times use a formatter, because their {@code toString} omits seconds that are zero. */
    public static String text(Object cell) {
        if (cell instanceof BigDecimal number) {
            return number.toPlainString();
        }
        if (cell instanceof Double number && Math.abs(number) >= 1e-9 && Math.abs(number) < 1e16) {
            // Double.toString would use an exponent from ten million upwards.
            return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
        }
        if (cell instanceof OffsetDateTime time) {
            return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time);
        }
        if (cell instanceof LocalDateTime time) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
        }
        return cell instanceof LocalTime time ? DateTimeFormatter.ISO_LOCAL_TIME.format(time) : cell.toString();
    }

    /** Numbers keep all their digits. NaN and the infinities become strings, since JSON has no such numbers. */
    public static JsonNode json(@Nullable Object cell) {
        JsonNodeFactory nodes = JsonNodeFactory.instance;
        if (cell == null) {
            return nodes.nullNode();
        }
        if (cell instanceof BigDecimal number) {
            return nodes.rawValueNode(new RawValue(number.toPlainString()));
        }
        if (cell instanceof Double number) {
            return nodes.numberNode(number);
        }
        return cell instanceof Boolean truth ? nodes.booleanNode(truth) : nodes.textNode(text(cell));
    }
}
