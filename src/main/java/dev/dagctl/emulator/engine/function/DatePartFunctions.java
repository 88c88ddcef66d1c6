package dev.dagctl.emulator.engine.function;

import static dev.dagctl.emulator.engine.types.TypedSql.COUNT;
import static dev.dagctl.emulator.result.ColumnType.DATE;
import static dev.dagctl.emulator.result.ColumnType.INTEGER;
import static dev.dagctl.emulator.result.ColumnType.TIMESTAMP_NTZ;

import dev.dagctl.emulator.engine.types.DatePart;
import dev.dagctl.emulator.engine.types.TimeZoneConverter;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import java.util.Locale;

/** Functions that take a date or time apart, or build one from its parts. */
final class DatePartFunctions {
    private static final ColumnType FIELD = ColumnType.number(4, 0);

    private DatePartFunctions() {}

    static void addTo(BuiltinFunctions registry) {
        registry.add(
                "DATE_PART", 2, 2, call -> extract(call, call.constantText(0).toUpperCase(Locale.ROOT), 1));
        registry.add(
                "YEAR QUARTER MONTH WEEK WEEKOFYEAR WEEKISO DAY DAYOFMONTH DAYOFWEEK DAYOFWEEKISO DAYOFYEAR"
                        + " YEAROFWEEK YEAROFWEEKISO HOUR MINUTE SECOND",
                1,
                1,
                call -> extract(call, call.name(), 0));
        registry.add("DATE_FROM_PARTS DATEFROMPARTS", 3, 3, DatePartFunctions::date);
        registry.add(
                "TIME_FROM_PARTS TIMEFROMPARTS",
                3,
                4,
                call -> TypedSql.of(ColumnType.TIME, "TIME '00:00:00' + #0", timeOfDay(call, 0)));
        String withoutZone = "TIMESTAMP_FROM_PARTS TIMESTAMPFROMPARTS TIMESTAMP_NTZ_FROM_PARTS TIMESTAMPNTZFROMPARTS";
        registry.add(withoutZone, TIMESTAMP_NTZ, "#0 + #1", DATE, ColumnType.TIME);
        registry.add(
                withoutZone
                        + " TIMESTAMP_LTZ_FROM_PARTS TIMESTAMPLTZFROMPARTS TIMESTAMP_TZ_FROM_PARTS TIMESTAMPTZFROMPARTS",
                6,
                8,
                DatePartFunctions::timestamp);
    }

    private static TypedSql extract(FunctionCall call, String name, int index) {
        TypedSql dateTime = call.dateTimeButNotText(index);
        TypedSql wallClock = dateTime.kind() == ColumnType.Kind.TIME
                ? dateTime
                : call.zones().wallClock(dateTime);
        if (name.startsWith("EPOCH")) {
            boolean zoned = dateTime.isTimestamp() && dateTime.kind() != ColumnType.Kind.TIMESTAMP_NTZ;
            return sinceEpoch(name, zoned ? call.zones().instant(dateTime) : wallClock);
        }
        return switch (name) {
            case "DAYOFWEEK", "WEEKDAY", "DOW", "DW" -> {
                int start = call.converter().parameters().weekStart();
                yield TypedSql.of(
                        FIELD, start == 0 ? "dayofweek(#0)" : "(isodow(#0) + 7 - " + start + ") % 7 + 1", wallClock);
            }
            case "DAYOFWEEKISO", "DAYOFWEEK_ISO", "WEEKDAY_ISO", "DOW_ISO", "DW_ISO" ->
                TypedSql.of(FIELD, "isodow(#0)", wallClock);
            case "DAYOFYEAR", "YEARDAY", "DOY", "DY" -> TypedSql.of(FIELD, "dayofyear(#0)", wallClock);
            case "WEEKISO", "WEEK_ISO", "WEEKOFYEARISO", "WEEKOFYEAR_ISO" -> TypedSql.of(FIELD, "week(#0)", wallClock);
            case "YEAROFWEEKISO" -> TypedSql.of(FIELD, "isoyear(#0)", wallClock);
            case "YEAROFWEEK" ->
                TypedSql.of(
                        FIELD,
                        call.converter().parameters().firstWeekHasJanuaryFirst()
                                ? "year(#0)"
                                : "year(" + middleOfWeek(call) + ")",
                        wallClock);
            case "TIMEZONE_HOUR", "TZH" -> TypedSql.of(FIELD, "#0.shift // 60", withOffset(call, dateTime));
            case "TIMEZONE_MINUTE", "TZM" -> TypedSql.of(FIELD, "#0.shift % 60", withOffset(call, dateTime));
            default -> unit(call, DatePart.named(name), dateTime, wallClock);
        };
    }

    private static TypedSql unit(FunctionCall call, DatePart part, TypedSql dateTime, TypedSql wallClock) {
        if (part == DatePart.MILLISECOND
                || part == DatePart.MICROSECOND
                || dateTime.kind() == (part.isCalendarUnit() ? ColumnType.Kind.TIME : ColumnType.Kind.DATE)) {
            throw SqlError.compilation(
                    1008, "22023", "invalid value [" + part + "] for parameter 'EXTRACT date/time part'");
        }
        if (part != DatePart.WEEK) {
            return TypedSql.of(FIELD, part + "(#0)", wallClock);
        }
        return call.converter().parameters().firstWeekHasJanuaryFirst()
                ? TypedSql.of(
                        FIELD,
                        "#0 + 1",
                        part.between(DatePart.YEAR.truncate(wallClock, call.converter()), wallClock, call.converter()))
                : TypedSql.of(FIELD, "(dayofyear(" + middleOfWeek(call) + ") + 6) // 7", wallClock);
    }

    /** A week belongs to the year that has at least four of its days, and so its fourth day. */
    private static String middleOfWeek(FunctionCall call) {
        return DatePart.startOfWeek("#0", call.converter()) + " + INTERVAL 3 DAY";
    }

    private static TypedSql withOffset(FunctionCall call, TypedSql dateTime) {
        if (dateTime.kind() != ColumnType.Kind.TIMESTAMP_LTZ && dateTime.kind() != ColumnType.Kind.TIMESTAMP_TZ) {
            throw SqlError.unsupported("the offset of a value without a time zone");
        }
        return call.zones().withOffset(dateTime);
    }

    private static TypedSql sinceEpoch(String name, TypedSql instant) {
        return switch (name.replaceFirst("S$", "")) {
            case "EPOCH", "EPOCH_SECOND" ->
                TypedSql.of(COUNT, "CAST(epoch(date_trunc('second', #0)) AS BIGINT)", instant);
            case "EPOCH_MILLISECOND" -> TypedSql.of(COUNT, "epoch_ms(date_trunc('millisecond', #0))", instant);
            case "EPOCH_MICROSECOND" -> TypedSql.of(COUNT, "epoch_us(#0)", instant);
            case "EPOCH_NANOSECOND" -> TypedSql.of(INTEGER, "CAST(epoch_us(#0) AS HUGEINT) * 1000", instant);
            default ->
                throw SqlError.compilation(2151, "22023", "['" + name + "'] is not a valid date/time component.");
        };
    }

    /** A month or day that is out of range carries over. */
    private static TypedSql date(FunctionCall call) {
        return TypedSql.of(
                DATE,
                "CAST(make_date(#0, 1, 1) + to_months(CAST(#1 - 1 AS INTEGER)) + to_days(CAST(#2 - 1 AS INTEGER)) AS DATE)",
                call.argument(0, COUNT),
                call.argument(1, COUNT),
                call.argument(2, COUNT));
    }

    /** Returns a DuckDB interval of the hours, minutes, seconds and optional nanoseconds from this argument on. */
    private static TypedSql timeOfDay(FunctionCall call, int first) {
        return TypedSql.of(
                ColumnType.TIME,
                "CAST(to_microseconds((#0 * 3600 + #1 * 60 + #2) * 1000000 + #3 // 1000) AS INTERVAL)",
                call.argument(first, COUNT),
                call.argument(first + 1, COUNT),
                call.argument(first + 2, COUNT),
                call.argumentCount() > first + 3 ? call.argument(first + 3, COUNT) : TypedSql.integer(0));
    }

    private static TypedSql timestamp(FunctionCall call) {
        ColumnType type = switch (call.name().replace("_", "")) {
            case "TIMESTAMPNTZFROMPARTS" -> TIMESTAMP_NTZ;
            case "TIMESTAMPLTZFROMPARTS" -> ColumnType.TIMESTAMP_LTZ;
            case "TIMESTAMPTZFROMPARTS" -> ColumnType.TIMESTAMP_TZ;
            default -> call.converter().parameters().timestampType(TIMESTAMP_NTZ.scale());
        };
        TypedSql wallClock = TypedSql.of(TIMESTAMP_NTZ, "CAST(#0 AS TIMESTAMP) + #1", date(call), timeOfDay(call, 3));
        if (call.argumentCount() < 8) {
            return call.converter().cast(wallClock, type);
        }
        if (type.kind() != ColumnType.Kind.TIMESTAMP_TZ) {
            throw SqlError.unsupported(call.name() + " with a time zone");
        }
        return TimeZoneConverter.withOffset(TimeZoneConverter.instantIn(call.timeZone(7), wallClock), wallClock);
    }
}
