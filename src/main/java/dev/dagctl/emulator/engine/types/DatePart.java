package dev.dagctl.emulator.engine.types;

import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The date and time units with their synonyms, and the date arithmetic that uses them. */
public enum DatePart {
    YEAR("to_years(#1)", "Y YY YYY YYYY YR YEARS YRS"),
    QUARTER("to_months(3 * #1)", "Q QTR QTRS QUARTERS"),
    MONTH("to_months(#1)", "MM MON MONS MONTHS"),
    WEEK("to_days(7 * #1)", "W WK WEEKS WEEKOFYEAR WOY WY"),
    DAY("to_days(#1)", "D DD DAYS DAYOFMONTH"),
    HOUR("to_hours(#1)", "H HH HR HOURS HRS"),
    MINUTE("to_minutes(#1)", "M MI MIN MINUTES MINS"),
    SECOND("to_microseconds(1000000 * #1)", "S SEC SECONDS SECS"),
    MILLISECOND("to_microseconds(1000 * #1)", "MS MSEC MILLISECONDS"),
    MICROSECOND("to_microseconds(#1)", "US USEC MICROSECONDS");

    private final String interval;
    private final String synonyms;

    DatePart(String interval, String synonyms) {
        this.interval = interval;
        this.synonyms = synonyms;
    }

    public static Optional<DatePart> find(String name) {
        String upper = name.toUpperCase(Locale.ROOT);
        return Stream.of(values())
                .filter(part -> part.name().equals(upper)
                        || List.of(part.synonyms.split(" ", -1)).contains(upper))
                .findFirst();
    }

    public static DatePart named(String name) {
        String upper = name.toUpperCase(Locale.ROOT);
        if (upper.matches("NS|NSECS?|NSECONDS?|NANOSECS?|NANOSECONDS?")) {
            throw SqlError.unsupported("nanoseconds");
        }
        if (upper.matches("(WEEK|WEEKOFYEAR|YEAROFWEEK)_?ISO")) {
            throw SqlError.unsupported("the date part " + upper + " as a unit");
        }
        return find(upper)
                .orElseThrow(() ->
                        SqlError.compilation(2151, "22023", "['" + name + "'] is not a valid date/time component."));
    }

    /**
     * Adds an amount of this unit. A DATE stays a DATE unless the unit is hours or smaller. Days keep the wall-clock
     * time; hours are elapsed time.
     */
    public TypedSql add(TypedSql dateTime, TypedSql amount, TypeConverter converter) {
        TypedSql count = converter.cast(amount, TypedSql.COUNT);
        String span = isCalendarUnit() ? interval.replace("#1", "CAST(#1 AS INTEGER)") : interval;
        String sum = "CAST(#0 AS %s) + CAST(%s AS INTERVAL)"
                .formatted(dateTime.kind() == ColumnType.Kind.TIME ? "TIME" : "TIMESTAMP", span);
        boolean elapsed =
                !isCalendarUnit() || (this == DAY && converter.parameters().isSet("TIMESTAMP_DAY_IS_ALWAYS_24H"));
        if (dateTime.kind() == ColumnType.Kind.TIME || (dateTime.kind() == ColumnType.Kind.TIMESTAMP_LTZ && elapsed)) {
            return TypedSql.of(dateTime.type(), sum, dateTime, count);
        }
        TypedSql wallClock =
                TypedSql.of(ColumnType.TIMESTAMP_NTZ, sum, converter.zones().wallClock(dateTime), count);
        return dateTime.kind() == ColumnType.Kind.DATE && !isCalendarUnit()
                ? wallClock
                : converter.zones().toTypeOf(dateTime, wallClock);
    }

    /** Counts the boundaries of this unit between two values. */
    public TypedSql between(TypedSql start, TypedSql end, TypeConverter converter) {
        TimeZoneConverter zones = converter.zones();
        boolean zoned = Stream.of(start, end)
                .anyMatch(dateTime -> dateTime.isTimestamp() && dateTime.kind() != ColumnType.Kind.TIMESTAMP_NTZ);
        UnaryOperator<TypedSql> plain = dateTime -> dateTime.kind() == ColumnType.Kind.TIME
                ? dateTime
                : zoned && !isCalendarUnit() ? zones.instant(dateTime) : zones.wallClock(dateTime);
        String template = this == WEEK
                ? "date_diff('day', " + startOfWeek("#0", converter) + ", " + startOfWeek("#1", converter) + ") // 7"
                : "date_diff('" + this + "', #0, #1)";
        return TypedSql.of(
                ColumnType.number(compareTo(SECOND) < 0 ? 9 : 18, 0), template, plain.apply(start), plain.apply(end));
    }

    public TypedSql truncate(TypedSql dateTime, TypeConverter converter) {
        TimeZoneConverter zones = converter.zones();
        if (dateTime.kind() == ColumnType.Kind.TIME) {
            return TypedSql.of(
                    dateTime.type(), "CAST(date_trunc('" + this + "', DATE '1970-01-01' + #0) AS TIME)", dateTime);
        }
        String start = this == WEEK ? startOfWeek("#0", converter) : "date_trunc('" + this + "', #0)";
        if (dateTime.kind() == ColumnType.Kind.TIMESTAMP_LTZ && !isCalendarUnit()) {
            // The wall-clock time alone does not tell the two runs of a repeated hour apart.
            return zones.movedBack(dateTime, "CAST(#0 AS TIMESTAMP) - " + start);
        }
        return zones.toTypeOf(dateTime, TypedSql.of(ColumnType.TIMESTAMP_NTZ, start, zones.wallClock(dateTime)));
    }

    /** Returns SQL for the start of the week that has this timestamp, following WEEK_START. */
    public static String startOfWeek(String timestamp, TypeConverter converter) {
        int days = Math.max(0, converter.parameters().weekStart() - 1);
        return "(date_trunc('week', CAST(%s AS TIMESTAMP) - INTERVAL %s DAY) + INTERVAL %2$s DAY)"
                .formatted(timestamp, days);
    }

    public boolean isCalendarUnit() {
        return compareTo(DAY) <= 0;
    }
}
