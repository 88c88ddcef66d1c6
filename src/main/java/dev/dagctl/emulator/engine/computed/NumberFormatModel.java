package dev.dagctl.emulator.engine.computed;

import dev.dagctl.emulator.result.SqlError;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A number format such as {@code $9,999.00}, for TO_CHAR and TO_NUMBER. It supports fixed positions, hexadecimal
 * digits and TM9. Exponents, the FX modifier and other rare elements are refused.
 */
public final class NumberFormatModel {
    private static final String LITERAL = "(?:\"[^\"]*\"|[-;:=/() ])*";
    private static final Pattern MODEL = Pattern.compile("(?i)(?<compact>FM)?(?<before>" + LITERAL + ")"
            + "(?<sign>S|MI)?(?<dollar>\\$)?(?<blank>B)?"
            + "(?:(?<minimal>TM9)|(?<whole>[09X][09X,G]*)(?:[.D](?<fraction>[09]*))?)"
            + "(?<endSign>S|MI)?(?<percent>%)?(?<after>" + LITERAL + ")");
    private static final int MAX_FORMAT_LENGTH = 200;
    private static final int MAX_CACHED_FORMATS = 1_000;
    private static final Map<String, NumberFormatModel> CACHE = new ConcurrentHashMap<>();

    private final String before;
    private final String after;
    private final String sign;
    private final String endSign;
    private final String dollar;
    private final String whole;
    private final @Nullable String fraction;
    private final boolean compact;
    private final boolean blankZero;
    private final boolean percent;
    private final boolean hexadecimal;
    private final boolean lowerCase;
    private final Pattern input;

    private NumberFormatModel(String format) {
        Matcher parts = MODEL.matcher(format);
        if (format.length() > MAX_FORMAT_LENGTH || !parts.matches()) {
            throw unsupported(format);
        }
        percent = parts.group("percent") != null;
        before = parts.group("before").replace("\"", "");
        after = (percent ? "%" : "") + parts.group("after").replace("\"", "");
        sign = upper(parts.group("sign"));
        endSign = upper(parts.group("endSign"));
        dollar = upper(parts.group("dollar"));
        whole = upper(parts.group("whole")).replace('G', ',');
        fraction = parts.group("fraction");
        compact = parts.group("compact") != null;
        blankZero = parts.group("blank") != null;
        hexadecimal = whole.contains("X");
        lowerCase = hexadecimal && parts.group("whole").contains("x");
        if ((hexadecimal && (fraction != null || !whole.matches("[0X]+")))
                || (!sign.isEmpty() && !endSign.isEmpty())
                || (whole.isEmpty() && blankZero)) {
            throw unsupported(format);
        }
        input = inputPattern();
    }

    /** Throws unless the emulator supports the format. One for reading may have alternatives, separated by pipes. */
    public static void requireSupported(String format, boolean reading) {
        for (String alternative : reading ? format.split("\\|", -1) : new String[] {format}) {
            of(alternative);
        }
    }

    /** Returns the number in plain notation, or null if the text is not in the format. */
    static @Nullable String read(String text, String format) {
        for (String alternative : format.split("\\|", -1)) {
            BigDecimal number = of(alternative).parse(text.strip());
            if (number != null) {
                return number.toPlainString();
            }
        }
        return null;
    }

    static String print(String number, String format) {
        NumberFormatModel model = of(format);
        if (!Character.isDigit(number.charAt(number.length() - 1))) {
            // Documented: infinity and NaN overflow a fixed format.
            return model.whole.isEmpty() ? number : model.decorate(model.overflow(), false);
        }
        BigDecimal value = new BigDecimal(number).movePointRight(model.percent ? 2 : 0);
        return model.whole.isEmpty()
                ? model.decorate(value.abs().toPlainString(), value.signum() < 0)
                : model.printFixed(value);
    }

    private static NumberFormatModel of(String format) {
        if (CACHE.size() > MAX_CACHED_FORMATS) {
            CACHE.clear();
        }
        return CACHE.computeIfAbsent(format, NumberFormatModel::new);
    }

    private String printFixed(BigDecimal value) {
        String decimals = Objects.requireNonNullElse(fraction, "");
        BigDecimal rounded = value.setScale(decimals.length(), RoundingMode.HALF_UP);
        boolean negative = rounded.signum() < 0;
        int positions = whole.replace(",", "").length();
        BigInteger integer = rounded.abs().toBigInteger();
        if (hexadecimal && negative && sign.isEmpty() && endSign.isEmpty()) {
            BigInteger range = BigInteger.ONE.shiftLeft(4 * positions);
            integer = integer.compareTo(range) < 0 ? range.subtract(integer) : range;
        }
        String digits = integer.toString(hexadecimal ? 16 : 10);
        if (digits.length() > positions) {
            return decorate(overflow(), negative);
        }
        digits = blankZero && integer.signum() == 0 ? "" : lowerCase ? digits : upper(digits);
        digits = "0".repeat(Math.max(0, requiredDigits() - digits.length())) + digits;
        char[] text = new char[whole.length()];
        int left = digits.length();
        for (int index = text.length - 1; index >= 0; index--) {
            text[index] = left == 0 ? ' ' : whole.charAt(index) == ',' ? ',' : digits.charAt(--left);
        }
        if (fraction == null) {
            return decorate(new String(text), negative);
        }
        String plain = rounded.toPlainString();
        char[] tail = plain.substring(plain.length() - decimals.length()).toCharArray();
        for (int index = tail.length - 1; index >= 0 && tail[index] == '0' && decimals.charAt(index) == '9'; index--) {
            tail[index] = ' ';
        }
        return decorate(new String(text) + "." + new String(tail), negative);
    }

    private String overflow() {
        return (whole + (fraction == null ? "" : "." + fraction)).replaceAll("[09X]", "#");
    }

    /** Adds the sign, the dollar sign and the literals. S and the dollar sign move right, up to the first digit. */
    private String decorate(String digits, boolean negative) {
        String number = digits.stripLeading();
        String padding = " ".repeat(digits.length() - number.length());
        String text;
        if (sign.equals("MI")) {
            text = printSign(sign, negative) + padding + dollar + number;
        } else if (!sign.isEmpty() || !endSign.isEmpty() || hexadecimal) {
            text = padding + printSign(sign, negative) + dollar + number + printSign(endSign, negative);
        } else {
            text = padding + (negative ? "-" : whole.isEmpty() ? "" : " ") + dollar + number;
        }
        return before + (compact ? text.replace(" ", "") : text) + after;
    }

    private static String printSign(String element, boolean negative) {
        return element.isEmpty() ? "" : negative ? "-" : element.equals("S") ? "+" : " ";
    }

    /** The number of whole digits that are written even if they are zeros. */
    private int requiredDigits() {
        String positions = whole.replace(",", "");
        return positions.contains("0") ? positions.length() - positions.indexOf('0') : 0;
    }

    private Pattern inputPattern() {
        return Pattern.compile(
                Pattern.quote(before.stripLeading())
                        + " *(?<sign>" + (sign.equals("S") ? "[-+]" : endSign.isEmpty() ? "[-+]?" : "") + ") *"
                        + Pattern.quote(dollar)
                        + "(?<whole>" + (hexadecimal ? "\\p{XDigit}" : "[\\d,]") + "{0,400})"
                        + (fraction != null || whole.isEmpty() ? "(?:\\.(?<fraction>\\d{0,400}))?" : "(?<fraction>)")
                        + "(?<endSign>" + (endSign.isEmpty() ? "" : endSign.equals("S") ? "[-+]" : "[-+ ]?") + ")"
                        + Pattern.quote(after.stripTrailing()),
                Pattern.CASE_INSENSITIVE);
    }

    private @Nullable BigDecimal parse(String text) {
        Matcher parts = input.matcher(text);
        if (!parts.matches()) {
            return null;
        }
        String digits = parts.group("whole").replace(",", "");
        String decimals = upper(parts.group("fraction"));
        if ((digits + decimals).isEmpty() || !fits(parts.group("whole"), decimals)) {
            return null;
        }
        BigDecimal number = new BigDecimal(
                new BigInteger(digits + decimals, hexadecimal ? 16 : 10), decimals.length() + (percent ? 2 : 0));
        return (parts.group("sign") + parts.group("endSign")).contains("-") ? number.negate() : number;
    }

    /** Documented: group separators may be left out but not moved, and each 0 in the format needs a digit. */
    private boolean fits(String grouped, String decimals) {
        if (whole.isEmpty()) {
            return !grouped.contains(",");
        }
        int position = whole.length();
        for (int index = grouped.length() - 1; index >= 0; index--) {
            boolean separator = grouped.charAt(index) == ',';
            position--;
            while (!separator && position >= 0 && whole.charAt(position) == ',') {
                position--;
            }
            if (position < 0 || (separator && whole.charAt(position) != ',')) {
                return false;
            }
        }
        String places = Objects.requireNonNullElse(fraction, "");
        return grouped.replace(",", "").length() >= Math.max(requiredDigits(), blankZero ? 0 : 1)
                && decimals.length() <= places.length()
                && decimals.length() > places.lastIndexOf('0');
    }

    private static String upper(@Nullable String text) {
        return text == null ? "" : text.toUpperCase(Locale.ROOT);
    }

    private static SqlError unsupported(String format) {
        return SqlError.unsupported("the number format " + format);
    }
}
