package dev.dagctl.emulator.engine.computed;

import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a date or time in one of Snowflake's format models, and rewrites it in ISO 8601. */
public final class DateTimeReader {
    /** Stands for the formats that Snowflake detects in a date or timestamp. */
    public static final String AUTO = "AUTO";

    /** Stands for the formats that Snowflake detects in a time. */
    public static final String AUTO_TIME = "AUTO_TIME";

    private static final Pattern ELEMENT = Pattern.compile("(?is)\"[^\"]*\"|YYYY|UUUU|YY|MMMM|MON|MM|DD|DY|HH24|HH12|HH"
            + "|H24|H12|AM|PM|MI|SS|FF\\d?|TZH:TZM|TZHTZM|TZH|[A-Z]|.");
    private static final Pattern SHORT_ELEMENT = Pattern.compile("(?i)MO|ME|[YDHSP]");
    private static final Pattern EPOCH = Pattern.compile("-?\\d{1,19}");
    private static final BigInteger MILLISECONDS_IN_A_YEAR = BigInteger.valueOf(31_536_000_000L);
    private static final DateTimeFormatter ISO = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);
    private static final int MAX_CACHED_FORMATS = 1_000;
    private static final Map<String, List<DateTimeReader>> CACHE = new ConcurrentHashMap<>();

    private final List<String> fields = new ArrayList<>();
    private final Pattern pattern;

    private DateTimeReader(String format) {
        StringBuilder regex = new StringBuilder();
        String previous = "";
        for (String element : elements(format)) {
            String upper = element.toUpperCase(Locale.ROOT);
            String field = fieldPattern(upper);
            if (field != null) {
                fields.add(upper);
                // Documented: the text may have white space where the format has none.
                regex.append(" *(").append(field).append(')');
            } else if (!upper.isBlank() || !previous.isBlank()) {
                regex.append(upper.isBlank() ? "\\s+" : Pattern.quote(element.replace("\"", "")));
            }
            previous = upper;
        }
        pattern = Pattern.compile(regex.toString(), Pattern.CASE_INSENSITIVE);
    }

    /** Splits a format into elements, quoted text and single characters. */
    public static List<String> elements(String format) {
        List<String> elements = new ArrayList<>();
        StringBuilder letters = new StringBuilder();
        for (MatchResult found : ELEMENT.matcher(format).results().toList()) {
            if (found.group().length() == 1 && Character.isLetter(found.group().charAt(0))) {
                letters.append(found.group());
            } else {
                addLetters(letters, elements);
                elements.add(found.group());
            }
        }
        addLetters(letters, elements);
        return elements;
    }

    /** Recorded by others: the letters of an unquoted word such as "hours" are not read as short elements. */
    private static void addLetters(StringBuilder letters, List<String> elements) {
        if (!letters.isEmpty()) {
            elements.add(SHORT_ELEMENT.matcher(letters).matches() ? letters.toString() : "\"" + letters + "\"");
            letters.setLength(0);
        }
    }

    /**
     * Returns the wall-clock time with six decimals, followed by the offset if the text has one; or null if the text is
     * not in the format.
     *
     * @param centuryStart the value of TWO_DIGIT_CENTURY_START
     */
    public static @Nullable String read(String text, String format, int centuryStart) {
        String value = text.strip();
        if ((format.equals(AUTO) || format.equals(AUTO_TIME))
                && EPOCH.matcher(value).matches()) {
            return fromEpoch(new BigInteger(value));
        }
        if (CACHE.size() > MAX_CACHED_FORMATS) {
            CACHE.clear();
        }
        for (DateTimeReader reader : CACHE.computeIfAbsent(
                format, key -> alternatives(key).map(DateTimeReader::new).toList())) {
            Matcher matcher = reader.pattern.matcher(value);
            if (matcher.matches()) {
                try {
                    return reader.assemble(matcher, centuryStart);
                } catch (DateTimeException outOfRange) {
                    // Another alternative may still fit.
                }
            }
        }
        return null;
    }

    private static Stream<String> alternatives(String format) {
        Stream<String> times = Stream.of(
                        "HH24:MI:SS", "HH24:MI:SS.FF", "HH24:MI", "HH12:MI:SS AM", "HH12:MI:SS.FF AM", "HH12:MI AM")
                .flatMap(time -> Stream.of(time, time + "TZH:TZM"));
        if (format.equals(AUTO_TIME)) {
            return times;
        }
        if (!format.equals(AUTO)) {
            return Stream.of(format.strip());
        }
        return Stream.of(
                        Stream.of("YYYY-MM-DD", "DD-MON-YYYY", "MM/DD/YYYY", "MM/DD/YYYY HH24:MI:SS"),
                        times.flatMap(time -> Stream.of("YYYY-MM-DD ", "YYYY-MM-DDT", "DY, DD MON YYYY ")
                                .map(date -> date + time)),
                        Stream.of("YYYY-MM-DD HH24", "YYYY-MM-DDTHH24", "DY MON DD HH24:MI:SS TZHTZM YYYY"))
                .flatMap(formats -> formats);
    }

    private static @Nullable String fieldPattern(String element) {
        return switch (element) {
            case "YYYY", "UUUU" -> "\\d{1,4}+";
            case "YY", "Y", "MM", "MO", "DD", "D", "HH24", "HH", "H24", "H", "HH12", "H12", "MI", "ME", "SS", "S" ->
                "\\d{1,2}+";
            case "MON", "MMMM" ->
                Stream.of(Month.values())
                        .map(month -> month + "|" + month.name().substring(0, 3))
                        .collect(Collectors.joining("|"));
            case "DY" -> "MON|TUE|WED|THU|FRI|SAT|SUN";
            case "AM", "PM" -> "[AP]M";
            case "P" -> "[AP]";
            case "TZH:TZM", "TZHTZM", "TZH" -> "Z|(?:[-+]|(?<= ))\\d{1,2}(?::?\\d\\d)?";
            default -> element.startsWith("FF") ? "\\d{0,9}+" : null;
        };
    }

    private String assemble(Matcher matcher, int centuryStart) {
        int year = 1970;
        int month = 1;
        int day = 1;
        int hour = 0;
        int minute = 0;
        int second = 0;
        int nanos = 0;
        String half = "";
        String offset = "";
        for (int index = 0; index < fields.size(); index++) {
            String text = matcher.group(index + 1).toUpperCase(Locale.ROOT);
            switch (fields.get(index)) {
                case "YYYY", "UUUU" -> year = Integer.parseInt(text);
                case "YY", "Y" -> year = centuryStart + Math.floorMod(Integer.parseInt(text) - centuryStart, 100);
                case "MM", "MO" -> month = Integer.parseInt(text);
                case "MON", "MMMM" -> month = monthNamed(text);
                case "DD", "D" -> day = Integer.parseInt(text);
                case "HH24", "HH", "H24", "H", "HH12", "H12" -> hour = Integer.parseInt(text);
                case "MI", "ME" -> minute = Integer.parseInt(text);
                case "SS", "S" -> second = Integer.parseInt(text);
                case "AM", "PM", "P" -> half = text;
                case "TZH:TZM", "TZHTZM", "TZH" -> offset = offset(text);
                case "DY" -> {}
                default -> nanos = Integer.parseInt((text + "000000000").substring(0, 9));
            }
        }
        if (!half.isEmpty()) {
            if (hour > 12) {
                throw new DateTimeException("not an hour of a 12-hour clock");
            }
            hour = hour % 12 + (half.startsWith("P") ? 12 : 0);
        }
        return ISO.format(LocalDateTime.of(year, month, day, hour, minute, second, nanos)) + offset;
    }

    private static int monthNamed(String name) {
        return Stream.of(Month.values())
                .filter(month -> month.name().startsWith(name))
                .findFirst()
                .orElseThrow()
                .getValue();
    }

    private static String offset(String text) {
        if (text.equals("Z")) {
            return text;
        }
        String digits = text.replaceAll("\\D", "");
        int number = Integer.parseInt(digits) * (digits.length() <= 2 ? 100 : 1) * (text.startsWith("-") ? -1 : 1);
        return ZoneOffset.ofHoursMinutes(number / 100, number % 100).getId();
    }

    /** Documented: a string of digits is time since 1970, in a unit that depends on its magnitude. */
    private static String fromEpoch(BigInteger number) {
        int decimals = 0;
        while (decimals < 9
                && number.abs().compareTo(MILLISECONDS_IN_A_YEAR.multiply(BigInteger.TEN.pow(decimals))) >= 0) {
            decimals += 3;
        }
        BigInteger[] parts = number.divideAndRemainder(BigInteger.TEN.pow(decimals));
        Instant instant = Instant.ofEpochSecond(
                parts[0].longValue(),
                parts[1].multiply(BigInteger.TEN.pow(9 - decimals)).longValue());
        return ISO.format(instant.atOffset(ZoneOffset.UTC)) + "Z";
    }
}
