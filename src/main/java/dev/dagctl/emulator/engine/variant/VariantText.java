package dev.dagctl.emulator.engine.variant;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.dagctl.emulator.engine.variant.VariantValue.ArrayValue;
import dev.dagctl.emulator.engine.variant.VariantValue.DecimalValue;
import dev.dagctl.emulator.engine.variant.VariantValue.DoubleValue;
import dev.dagctl.emulator.engine.variant.VariantValue.Keyword;
import dev.dagctl.emulator.engine.variant.VariantValue.ObjectValue;
import dev.dagctl.emulator.engine.variant.VariantValue.QuotedValue;
import dev.dagctl.emulator.result.ColumnType.Kind;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.Map;

/**
 * The text forms of a variant: as it is stored, and as Snowflake prints it.
 *
 * <p>The stored form is JSON with sorted keys and no spaces, which DuckDB's JSON functions pass on unchanged. A value
 * that they would alter, or that JSON lacks, is a string of {@link #MARK}, a letter for the type, and the value. Earlier
 * releases stored plain JSON, which is valid in this form. The letters are a file format and must not change.
 */
public final class VariantText {
    /** A code point that Unicode reserves for a program's internal use. */
    public static final String MARK = "\uFDD0";

    /** The stored form of SQL's NULL in an array. */
    public static final String UNDEFINED = "\"" + MARK + "U\"";

    private static final Map<Kind, String> TAGS = Map.of(
            Kind.TEXT, "S",
            Kind.FIXED, "N",
            Kind.REAL, "F",
            Kind.BINARY, "B",
            Kind.DATE, "D",
            Kind.TIME, "T",
            Kind.TIMESTAMP_NTZ, "W",
            Kind.TIMESTAMP_LTZ, "L",
            Kind.TIMESTAMP_TZ, "Z");

    private static final int LONG_DIGITS = 18;
    private static final MathContext PRINTED_DIGITS = new MathContext(16, RoundingMode.HALF_EVEN);

    private enum Layout {
        STORED,
        COMPACT,
        INDENTED
    }

    private VariantText() {}

    /** The start of the string that stores a value of this type. */
    public static String tag(Kind kind) {
        return MARK + TAGS.get(kind);
    }

    /** Whether DuckDB, which reads a fraction as a double, writes every such number back as it was. */
    private static boolean survivesAsJson(int precision, int scale) {
        return scale <= 0 || (precision <= 15 && scale - precision < 6);
    }

    /** Prints a stored value as a query result: one member per line, indented by two spaces per level. */
    public static String indented(String stored) {
        return write(read(stored), Layout.INDENTED);
    }

    static VariantValue read(String stored) {
        return VariantParser.parse(stored, VariantParser.Source.STORE);
    }

    static String stored(VariantValue value) {
        return write(value, Layout.STORED);
    }

    /** Prints a value as TO_JSON does. */
    static String compact(VariantValue value) {
        return write(value, Layout.COMPACT);
    }

    /** Prints a value as a cast to VARCHAR does: a scalar has no quotes, and a double no padding. */
    static String unquoted(VariantValue value) {
        if (value instanceof DoubleValue real && Double.isFinite(real.number())) {
            return String.format(Locale.ROOT, "%.15g", real.number())
                    .replaceFirst("(?:\\.0*|(\\.\\d*?)0+)(e|$)", "$1$2");
        }
        return value instanceof QuotedValue quoted ? quoted.printed() : compact(value);
    }

    /** Reads a string of the stored form. */
    static VariantValue untag(String string) {
        if (!string.startsWith(MARK)) {
            return VariantValue.text(string);
        }
        for (Kind kind : TAGS.keySet()) {
            if (string.startsWith(tag(kind))) {
                String content = string.substring(2);
                return switch (kind) {
                    case FIXED -> new DecimalValue(new BigDecimal(content));
                    case REAL -> new DoubleValue(Double.parseDouble(content));
                    default -> new QuotedValue(kind, content);
                };
            }
        }
        return string.equals(MARK + "U") ? Keyword.UNDEFINED : VariantValue.text(string);
    }

    private static String write(VariantValue value, Layout layout) {
        StringBuilder out = new StringBuilder(128);
        write(value, layout, 0, out);
        return out.toString();
    }

    private static void write(VariantValue value, Layout layout, int depth, StringBuilder out) {
        if (value instanceof ArrayValue array) {
            char before = '[';
            for (VariantValue item : array.items()) {
                newLine(layout, depth + 1, out.append(before));
                write(item, layout, depth + 1, out);
                before = ',';
            }
            (before == '[' ? out.append(before) : newLine(layout, depth, out)).append(']');
        } else if (value instanceof ObjectValue object) {
            char before = '{';
            for (Map.Entry<String, VariantValue> member : object.members().entrySet()) {
                newLine(layout, depth + 1, out.append(before));
                quote(member.getKey(), out);
                write(
                        member.getValue(),
                        layout,
                        depth + 1,
                        layout == Layout.INDENTED ? out.append(": ") : out.append(':'));
                before = ',';
            }
            (before == '{' ? out.append(before) : newLine(layout, depth, out)).append('}');
        } else {
            writeScalar(value, layout == Layout.STORED, out);
        }
    }

    private static void writeScalar(VariantValue value, boolean stored, StringBuilder out) {
        if (value instanceof QuotedValue quoted) {
            boolean tagged =
                    stored && (quoted.kind() != Kind.TEXT || quoted.text().startsWith(MARK));
            quote(tagged ? tag(quoted.kind()) + quoted.text() : quoted.printed(), out);
        } else if (value instanceof DecimalValue decimal) {
            BigDecimal number = decimal.number();
            if (stored && !survivesAsJson(number.precision(), number.scale())) {
                quote(tag(Kind.FIXED) + number.toPlainString(), out);
            } else if (number.scale() == 0 && number.precision() <= LONG_DIGITS) {
                out.append(number.longValue());
            } else {
                out.append(number.toPlainString());
            }
        } else if (value instanceof DoubleValue real) {
            double number = real.number();
            if (stored) {
                quote(tag(Kind.REAL) + number, out);
            } else if (Double.isFinite(number)) {
                out.append(String.format(Locale.ROOT, "%.15e", new BigDecimal(number, PRINTED_DIGITS)));
            } else {
                out.append(number);
            }
        } else if (value instanceof Keyword keyword) {
            out.append(
                    stored && keyword == Keyword.UNDEFINED
                            ? UNDEFINED
                            : keyword.name().toLowerCase(Locale.ROOT));
        }
    }

    private static StringBuilder newLine(Layout layout, int depth, StringBuilder out) {
        return layout == Layout.INDENTED ? out.append('\n').append("  ".repeat(depth)) : out;
    }

    static void quote(String text, StringBuilder out) {
        for (int index = 0; index < text.length(); index++) {
            char symbol = text.charAt(index);
            if (symbol < ' ' || symbol == '"' || symbol == '\\') {
                JsonStringEncoder.getInstance().quoteAsString(text, out.append('"'));
                out.append('"');
                return;
            }
        }
        // The encoder appends one character at a time, which is much slower.
        out.append('"').append(text).append('"');
    }
}
