package dev.dagctl.emulator.engine.types;

import dev.dagctl.emulator.engine.computed.ComputedFunction;
import dev.dagctl.emulator.engine.computed.DateTimeReader;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlValue;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Formats and parses dates and times with Snowflake's format models, such as {@code YYYY-MM-DD}. */
public final class DateTimeFormats {
    /** Text in this form is read by DuckDB alone, which is much faster than a call of Java for each row. */
    private static final String PLAIN_ISO = "'\\d{4}-\\d\\d-\\d\\d([ T]([01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(\\.\\d{1,6})?"
            + "( ?(Z|[-+]\\d\\d(:?\\d\\d)?))?)?'";

    /** The format elements that DuckDB's {@code strptime} reads as Snowflake does. */
    private static final String PLAIN_ELEMENT = "(?i)YYYY|MM|DD|HH24|HH|MI|SS|\"T\"|[-/.: ]";

    private static final String OFFSET = "'(:\\d\\d(?:\\.\\d*)?) ?(Z|[-+]\\d\\d(?::?\\d\\d)?)$'";
    private static final int WALL_CLOCK_LENGTH = "2000-01-01 00:00:00.000000".length();

    private DateTimeFormats() {}

    public static TypedSql format(TypedSql dateTime, String format, TimeZoneConverter zones) {
        TypedSql wallClock = dateTime.kind() == ColumnType.Kind.TIME
                ? TypedSql.of(ColumnType.TIMESTAMP_NTZ, "DATE '1970-01-01' + #0", dateTime)
                : zones.wallClock(dateTime);
        List<TypedSql> pieces = new ArrayList<>();
        StringBuilder plain = new StringBuilder();
        for (String element : DateTimeReader.elements(format)) {
            String upper = element.toUpperCase(Locale.ROOT);
            if (!upper.startsWith("FF") && !upper.startsWith("TZH") && !upper.equals("P")) {
                plain.append(strftime(element));
                continue;
            }
            flush(plain, wallClock, pieces);
            if (upper.startsWith("TZH")) {
                pieces.add(offset(zones.withOffset(dateTime), upper));
            } else if (upper.equals("P")) {
                pieces.add(TypedSql.of(ColumnType.TEXT, "left(strftime(#0, '%p'), 1)", wallClock));
            } else {
                pieces.add(TypedSql.of(
                        ColumnType.TEXT,
                        "left(strftime(#0, '%f') || '000', #1)",
                        wallClock,
                        TypedSql.integer(upper.length() == 2 ? 9 : upper.charAt(2) - '0')));
            }
        }
        flush(plain, wallClock, pieces);
        return pieces.isEmpty()
                ? TypedSql.text("")
                : TypedSql.of(ColumnType.TEXT, TypedSql.placeholders(0, pieces.size(), " || "), pieces);
    }

    /**
     * Parses text in a format, which may be AUTO. The result has the target's type if that has a time zone, and is
     * otherwise the wall-clock time as a TIMESTAMP_NTZ.
     */
    public static TypedSql parse(
            TypedSql text, String format, ColumnType target, boolean orNull, TypeConverter converter) {
        boolean auto = format.equalsIgnoreCase("AUTO");
        boolean time = target.kind() == ColumnType.Kind.TIME;
        String model = !auto ? format : time ? DateTimeReader.AUTO_TIME : DateTimeReader.AUTO;
        int century = converter.parameters().centuryStart();
        boolean zoned = target.kind() == ColumnType.Kind.TIMESTAMP_LTZ || target.kind() == ColumnType.Kind.TIMESTAMP_TZ;

        // A literal is read here, because DuckDB is slow to plan thousands of parsing expressions in one INSERT.
        String known = text.literal() != null && text.literal().content() instanceof String literal
                ? DateTimeReader.read(literal, model, century)
                : null;
        if (known != null) {
            TypedSql wallClock = TypedSql.of(new SqlValue(
                    ColumnType.TIMESTAMP_NTZ,
                    LocalDateTime.parse(known.substring(0, WALL_CLOCK_LENGTH).replace(' ', 'T'))));
            String offset = known.substring(WALL_CLOCK_LENGTH);
            if (!zoned) {
                return wallClock;
            }
            return offset.isEmpty()
                    ? converter.cast(wallClock, target)
                    : inZone(wallClock, TypedSql.text(offset.replace(":", "")), target, converter.zones());
        }

        TypedSql iso = toIso(text, model, century);
        TypedSql wallClock = TypedSql.of(
                ColumnType.TIMESTAMP_NTZ, "TRY_CAST(regexp_replace(#0, " + OFFSET + ", '\\1') AS TIMESTAMP)", iso);
        if (!orNull) {
            wallClock = orRaise(wallClock, text, format, target);
        }
        if (!zoned) {
            return wallClock;
        }
        // If the offset could be NULL, DuckDB would skip the wall-clock time, and with it the error.
        TypedSql offset = TypedSql.of(
                ColumnType.TEXT, "replace(regexp_extract(coalesce(#0, ''), " + OFFSET + ", 2), ':', '')", iso);
        return inZone(wallClock, offset, target, converter.zones());
    }

    /** Rewrites text in ISO 8601. DuckDB reads the common forms by itself, and leaves the rest to Java. */
    private static TypedSql toIso(TypedSql text, String model, int century) {
        TypedSql read = TypedSql.of(
                ColumnType.TEXT,
                ComputedFunction.READ_DATE_TIME.call("#0", "#1", "'" + century + "'"),
                text,
                TypedSql.text(model));
        if (model.equals(DateTimeReader.AUTO)) {
            return TypedSql.of(
                    ColumnType.TEXT,
                    "CASE WHEN regexp_full_match(#0, " + PLAIN_ISO + ") THEN #0 ELSE #1 END",
                    text,
                    read);
        }
        List<String> elements = DateTimeReader.elements(model);
        if (!model.toUpperCase(Locale.ROOT).contains("YYYY")
                || !elements.stream().allMatch(element -> element.matches(PLAIN_ELEMENT))) {
            return read;
        }
        return TypedSql.of(
                ColumnType.TEXT,
                "coalesce(CASE WHEN regexp_matches(#0, '^\\d') THEN CAST(try_strptime(#0, #2) AS VARCHAR) END, #1)",
                text,
                read,
                TypedSql.text(elements.stream().map(DateTimeFormats::strftime).collect(Collectors.joining())));
    }

    private static TypedSql orRaise(TypedSql attempt, TypedSql text, String format, ColumnType target) {
        ValueError unrecognized = switch (target.kind()) {
            case DATE -> ValueError.NOT_A_DATE;
            case TIME -> ValueError.NOT_A_TIME;
            default -> ValueError.NOT_A_TIMESTAMP;
        };
        String failure = format.equalsIgnoreCase("AUTO")
                ? unrecognized.raise(attempt.type(), "#0")
                : ValueError.NOT_IN_FORMAT.raise(attempt.type(), "'''' || #0 || #2");
        String kind = target.kind().name().replaceFirst("_.*", "").toLowerCase(Locale.ROOT);
        return TypedSql.of(
                attempt.type(),
                "CASE WHEN #0 IS NOT NULL THEN coalesce(#1, " + failure + ") END",
                text,
                attempt,
                TypedSql.text("' as " + kind + " with format '" + format + "'"));
    }

    /** Applies an offset such as {@code -0730}. An empty one stands for the session's time zone. */
    private static TypedSql inZone(TypedSql wallClock, TypedSql offset, ColumnType target, TimeZoneConverter zones) {
        TypedSql instant = TypedSql.of(
                ColumnType.TIMESTAMP_LTZ,
                "CASE WHEN #1 = 'Z' THEN #0 WHEN #1 = '' THEN #2 ELSE #0 - to_minutes(if(#1[1] = '-', -1, 1)"
                        + " * (TRY_CAST(#1[2:3] AS BIGINT) * 60 + coalesce(TRY_CAST(#1[4:5] AS BIGINT), 0))) END",
                wallClock,
                offset,
                zones.instant(wallClock));
        return target.kind() == ColumnType.Kind.TIMESTAMP_LTZ
                ? instant
                : TimeZoneConverter.withOffset(instant, wallClock);
    }

    private static TypedSql offset(TypedSql dateTime, String element) {
        String pattern = element.replace("TZH", "%s%02d").replace("TZM", "%02d");
        return TypedSql.of(
                ColumnType.TEXT,
                "CASE WHEN #0 = 0 THEN 'Z' ELSE printf('" + pattern
                        + "', if(#0 < 0, '-', '+'), abs(#0) // 60, abs(#0) % 60) END",
                TypedSql.of(TypedSql.COUNT, "#0.shift", dateTime));
    }

    private static void flush(StringBuilder plain, TypedSql wallClock, List<TypedSql> pieces) {
        if (!plain.isEmpty()) {
            pieces.add(TypedSql.of(ColumnType.TEXT, "strftime(#0, #1)", wallClock, TypedSql.text(plain.toString())));
            plain.setLength(0);
        }
    }

    private static String strftime(String element) {
        return switch (element.toUpperCase(Locale.ROOT)) {
            case "YYYY", "UUUU" -> "%Y";
            case "YY" -> "%y";
            case "Y" -> "%-y";
            case "MMMM" -> "%B";
            case "MON" -> "%b";
            case "MM" -> "%m";
            case "MO" -> "%-m";
            case "DD" -> "%d";
            case "D" -> "%-d";
            case "DY" -> "%a";
            case "HH24", "HH" -> "%H";
            case "H24", "H" -> "%-H";
            case "HH12" -> "%I";
            case "H12" -> "%-I";
            case "AM", "PM" -> "%p";
            case "MI" -> "%M";
            case "ME" -> "%-M";
            case "SS" -> "%S";
            case "S" -> "%-S";
            default -> element.replace("\"", "").replace("%", "%%");
        };
    }
}
