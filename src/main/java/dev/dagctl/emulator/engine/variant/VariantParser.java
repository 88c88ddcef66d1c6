package dev.dagctl.emulator.engine.variant;

import dev.dagctl.emulator.engine.variant.VariantValue.Keyword;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses JSON as Snowflake does. No JSON library reads its dialect: keywords in any case, {@code undefined} and gaps in
 * arrays, besides bare keys and single quotes.
 */
final class VariantParser {
    static final Pattern NUMBER = Pattern.compile("[-+]?(\\d++\\.?\\d*+|\\.\\d++)([eE][-+]?\\d++)?");

    private static final int MAX_DEPTH = 1000;
    private static final int MAX_EXACT_LENGTH = 400;
    private static final int MAX_PLAIN_LENGTH = 18;

    /** Where the text comes from. */
    enum Source {
        USER,
        /** A user's text in which the last of two equal keys counts. */
        USER_WITH_DUPLICATES,
        /** The {@link VariantText stored form}. */
        STORE
    }

    private final String text;

    /** The same text. Reading an array is several times faster than charAt under the quick-start compiler. */
    private final char[] chars;

    private final Source source;
    private int position;

    private VariantParser(String text, Source source) {
        this.text = text;
        this.chars = text.toCharArray();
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
        char first = peek();
        if (first == '[' || first == '{') {
            position++;
            return first == '[' ? array(depth) : object(depth);
        }
        if (isQuote(first)) {
            return source == Source.STORE ? VariantText.untag(string()) : VariantValue.text(string());
        }
        VariantValue plain = plainNumber();
        if (plain != null) {
            return plain;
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

    /** Reads the commonest kind of number, which has only a few digits and at most one point. Null for anything else. */
    private @Nullable VariantValue plainNumber() {
        long digits = 0;
        int point = -1;
        int end = position;
        for (; end < chars.length && isWordPart(chars[end]); end++) {
            if (chars[end] >= '0' && chars[end] <= '9' && end - position < MAX_PLAIN_LENGTH) {
                digits = digits * 10 + (chars[end] - '0');
            } else if (chars[end] == '.' && point < 0 && end > position) {
                point = end;
            } else {
                return null;
            }
        }
        if (end == position) {
            return null;
        }
        position = end;
        return new VariantValue.DecimalValue(BigDecimal.valueOf(digits, point < 0 ? 0 : end - point - 1));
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
        SortedMap<String, VariantValue> members = new TreeMap<>(VariantOrder::compareText);
        if (!accept('}')) {
            do {
                String key = isQuote(peek()) ? string() : word();
                if (source == Source.USER && members.containsKey(key)) {
                    throw error("duplicate object attribute \"" + key + "\"", position);
                }
                expect(':', "incomplete object value", "missing colon");
                VariantValue value = value(depth + 1);
                members.put(key, value == Keyword.UNDEFINED ? Keyword.NULL : value);
            } while (accept(','));
            expect('}', "incomplete object value", "missing comma");
        }
        return new VariantValue.ObjectValue(Collections.unmodifiableSortedMap(members));
    }

    private String word() {
        if (atEnd()) {
            throw error("incomplete value");
        }
        int start = position;
        while (position < chars.length && isWordPart(chars[position])) {
            position++;
        }
        if (position == start) {
            throw error("misplaced " + Character.toString(text.codePointAt(position)));
        }
        return text.substring(start, position);
    }

    private String string() {
        char quote = chars[position++];
        int start = position;
        while (position < chars.length && chars[position] != '\\' && chars[position] != '\n') {
            if (chars[position++] == quote) {
                return text.substring(start, position - 1);
            }
        }
        StringBuilder content = new StringBuilder().append(text, start, position);
        while (position < chars.length && chars[position] != '\n') {
            char next = chars[position++];
            if (next == quote) {
                return content.toString();
            }
            content.append(next == '\\' && position < chars.length ? escaped() : next);
        }
        throw error("unterminated string");
    }

    private char escaped() {
        char letter = chars[position++];
        if (letter != 'u') {
            int index = "bfnrt".indexOf(letter);
            return index < 0 ? letter : "\b\f\n\r\t".charAt(index);
        }
        int start = position;
        for (; position < start + 4; position++) {
            if (position == chars.length || !HexFormat.isHexDigit(chars[position])) {
                throw error("hex digit is expected in \\U???? escape sequence");
            }
        }
        return (char) HexFormat.fromHexDigits(text, start, position);
    }

    private boolean atEnd() {
        while (position < chars.length && Character.isWhitespace(chars[position])) {
            position++;
        }
        return position == chars.length;
    }

    private char peek() {
        if (position < chars.length && chars[position] > ' ' && chars[position] <= '~') {
            return chars[position];
        }
        return atEnd() ? ' ' : chars[position];
    }

    private static boolean isQuote(char symbol) {
        return symbol == '"' || symbol == '\'';
    }

    private static boolean isWordPart(char symbol) {
        return switch (symbol) {
            case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9', '+', '-', '.', '_', '$' -> true;
            case ',', ']', '}' -> false;
            default -> Character.isLetterOrDigit(symbol);
        };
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
