package dev.dagctl.emulator.engine.variant;

import dev.dagctl.emulator.engine.variant.VariantValue.Keyword;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Parses JSON as Snowflake does. No JSON library reads its dialect: keywords in any case, {@code undefined} and gaps in
 * arrays, besides bare keys and single quotes.
 */
final class VariantParser {
    static final Pattern NUMBER = Pattern.compile("[-+]?(\\d++\\.?\\d*+|\\.\\d++)([eE][-+]?\\d++)?");

    private static final int MAX_DEPTH = 1000;
    private static final int MAX_EXACT_LENGTH = 400;

    /** Where the text comes from. */
    enum Source {
        USER,
        /** A user's text in which the last of two equal keys counts. */
        USER_WITH_DUPLICATES,
        /** The {@link VariantText stored form}. */
        STORE
    }

    private final String text;
    private final Source source;
    private int position;

    private VariantParser(String text, Source source) {
        this.text = text;
        this.source = source;
    }

    /** Parses one document. Blank text is SQL's NULL. */
    static VariantValue parse(String text, Source source) {
        VariantParser parser = new VariantParser(text, source);
        VariantValue value = parser.atEnd() ? Keyword.UNDEFINED : parser.value(0);
        if (!parser.atEnd()) {
            throw parser.error("more than one document in the input");
        }
        return value;
    }

    /** Types a number by its notation: with an exponent, or beyond 38 digits, it is a DOUBLE. */
    static VariantValue number(String digits) {
        if (digits.indexOf('e') < 0 && digits.indexOf('E') < 0 && digits.length() <= MAX_EXACT_LENGTH) {
            VariantValue.DecimalValue exact = new VariantValue.DecimalValue(new BigDecimal(digits));
            BigDecimal number = exact.number();
            if (number.precision() - Math.min(number.scale(), 0) <= ColumnType.MAX_PRECISION
                    && number.scale() < ColumnType.MAX_PRECISION) {
                return exact;
            }
        }
        return new VariantValue.DoubleValue(Double.parseDouble(digits));
    }

    private VariantValue value(int depth) {
        if (depth > MAX_DEPTH) {
            throw SqlError.unsupported("JSON nested more than " + MAX_DEPTH + " deep");
        }
        if (accept('[')) {
            return array(depth);
        }
        if (accept('{')) {
            return object(depth);
        }
        if (atQuote()) {
            return source == Source.STORE ? VariantText.untag(string()) : VariantValue.text(string());
        }
        String word = word();
        return switch (word.toLowerCase(Locale.ROOT)) {
            case "true" -> Keyword.TRUE;
            case "false" -> Keyword.FALSE;
            case "null" -> Keyword.NULL;
            case "undefined" -> Keyword.UNDEFINED;
            case "nan" -> new VariantValue.DoubleValue(Double.NaN);
            case "inf", "infinity" -> new VariantValue.DoubleValue(Double.POSITIVE_INFINITY);
            case "-inf", "-infinity" -> new VariantValue.DoubleValue(Double.NEGATIVE_INFINITY);
            default -> {
                if (source == Source.STORE) {
                    // Earlier releases let DuckDB write a small or large number with an exponent.
                    yield number(word.contains("e") ? new BigDecimal(word).toPlainString() : word);
                }
                if (!NUMBER.matcher(word).matches()) {
                    throw error("unknown keyword \"" + word.substring(0, Math.min(word.length(), 100)) + "\"");
                }
                yield number(word);
            }
        };
    }

    private VariantValue array(int depth) {
        List<VariantValue> items = new ArrayList<>();
        if (!accept(']')) {
            do {
                items.add(peek() == ',' || peek() == ']' ? Keyword.UNDEFINED : value(depth + 1));
            } while (accept(','));
            expect(']', "incomplete array value", "missing comma");
        }
        return new VariantValue.ArrayValue(items);
    }

    private VariantValue object(int depth) {
        Map<String, VariantValue> members = new HashMap<>();
        if (!accept('}')) {
            do {
                String key = atQuote() ? string() : word();
                if (source == Source.USER && members.containsKey(key)) {
                    throw error("duplicate object attribute \"" + key + "\"", position);
                }
                expect(':', "incomplete object value", "missing colon");
                members.put(key, value(depth + 1));
            } while (accept(','));
            expect('}', "incomplete object value", "missing comma");
        }
        return VariantValue.object(members);
    }

    private String word() {
        if (atEnd()) {
            throw error("incomplete value");
        }
        int start = position;
        while (position < text.length()
                && (Character.isLetterOrDigit(text.charAt(position)) || "+-._$".indexOf(text.charAt(position)) >= 0)) {
            position++;
        }
        if (position == start) {
            throw error("misplaced " + Character.toString(text.codePointAt(position)));
        }
        return text.substring(start, position);
    }

    private String string() {
        char quote = text.charAt(position++);
        int start = position;
        while (position < text.length() && text.charAt(position) != '\\' && text.charAt(position) != '\n') {
            if (text.charAt(position++) == quote) {
                return text.substring(start, position - 1);
            }
        }
        StringBuilder content = new StringBuilder().append(text, start, position);
        while (position < text.length() && text.charAt(position) != '\n') {
            char next = text.charAt(position++);
            if (next == quote) {
                return content.toString();
            }
            content.append(next == '\\' && position < text.length() ? escaped() : next);
        }
        throw error("unterminated string");
    }

    private char escaped() {
        char letter = text.charAt(position++);
        if (letter != 'u') {
            int index = "bfnrt".indexOf(letter);
            return index < 0 ? letter : "\b\f\n\r\t".charAt(index);
        }
        int start = position;
        for (; position < start + 4; position++) {
            if (position == text.length() || !HexFormat.isHexDigit(text.charAt(position))) {
                throw error("hex digit is expected in \\U???? escape sequence");
            }
        }
        return (char) HexFormat.fromHexDigits(text, start, position);
    }

    private boolean atEnd() {
        while (position < text.length() && Character.isWhitespace(text.charAt(position))) {
            position++;
        }
        return position == text.length();
    }

    private char peek() {
        return atEnd() ? ' ' : text.charAt(position);
    }

    private boolean atQuote() {
        return peek() == '"' || peek() == '\'';
    }

    private boolean accept(char symbol) {
        boolean found = peek() == symbol;
        position += found ? 1 : 0;
        return found;
    }

    private void expect(char symbol, String ifAtEnd, String otherwise) {
        if (!accept(symbol)) {
            throw error(atEnd() ? ifAtEnd : otherwise);
        }
    }

    private SqlError error(String reason) {
        return error(reason, position + 1);
    }

    private static SqlError error(String reason, int at) {
        return new SqlError(100069, "22P02", "Error parsing JSON: " + reason + ", pos " + at);
    }
}
