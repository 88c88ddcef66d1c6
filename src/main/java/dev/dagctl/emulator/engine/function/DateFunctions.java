package dev.dagctl.emulator.engine.function;

import static dev.dagctl.emulator.engine.types.TypedSql.COUNT;
import static dev.dagctl.emulator.result.ColumnType.DATE;
import static dev.dagctl.emulator.result.ColumnType.TIMESTAMP_LTZ;
import static dev.dagctl.emulator.result.ColumnType.TIMESTAMP_NTZ;

import dev.dagctl.emulator.engine.types.DatePart;
import dev.dagctl.emulator.engine.types.TimeZoneConverter;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlValue;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.stream.Stream;

/** Functions for the current time, date arithmetic and time zones. */
final class DateFunctions {
    private DateFunctions() {}

    static void addTo(BuiltinFunctions registry) {
        registry.add(
                "CURRENT_TIMESTAMP LOCALTIMESTAMP GETDATE SYSTIMESTAMP",
                0,
                1,
                call -> TypedSql.of(new SqlValue(TIMESTAMP_LTZ, now(call))));
        registry.add(
                "SYSDATE",
                0,
                0,
                call -> TypedSql.of(new SqlValue(TIMESTAMP_NTZ, LocalDateTime.ofInstant(now(call), ZoneOffset.UTC))));
        registry.add(
                "CURRENT_DATE",
                0,
                0,
                call -> TypedSql.of(new SqlValue(
                        DATE, LocalDate.ofInstant(now(call), call.zones().sessionZone()))));
        registry.add(
                "CURRENT_TIME LOCALTIME",
                0,
                1,
                call -> TypedSql.of(new SqlValue(
                        ColumnType.TIME,
                        LocalTime.ofInstant(now(call), call.zones().sessionZone()))));

        registry.add(
                "DATEADD TIMEADD TIMESTAMPADD",
                3,
                3,
                call -> DatePart.named(call.constantText(0)).add(call.dateTime(2), call.argument(1), call.converter()));
        registry.add(
                "DATEDIFF TIMEDIFF TIMESTAMPDIFF",
                3,
                3,
                call -> DatePart.named(call.constantText(0))
                        .between(inTypeOf(call, 1, 2), inTypeOf(call, 2, 1), call.converter()));
        registry.add(
                "DATE_TRUNC",
                2,
                2,
                call -> DatePart.named(call.constantText(0)).truncate(call.dateTimeButNotText(1), call.converter()));
        registry.add("DAYNAME", ColumnType.text(3), "strftime(#0, '%a')", DATE);
        registry.add("MONTHNAME", ColumnType.text(3), "strftime(#0, '%b')", DATE);
        registry.add("LAST_DAY", 1, 2, DateFunctions::lastDay);
        registry.add("MONTHS_BETWEEN", ColumnType.number(27, 6), """
                date_diff('month', #1, #0) + CASE WHEN day(#0) = day(#1)
                OR (CAST(#0 AS DATE) = last_day(#0) AND CAST(#1 AS DATE) = last_day(#1)) THEN 0
                ELSE epoch((#0 - date_trunc('month', #0)) - (#1 - date_trunc('month', #1))) / (31 * 86400) END""", TIMESTAMP_NTZ, TIMESTAMP_NTZ);
        registry.add("NEXT_DAY PREVIOUS_DAY", 2, 2, DateFunctions::nearestWeekday);
        registry.add("TIME_SLICE", 3, 4, DateFunctions::timeSlice);
        registry.add("ADD_MONTHS", 2, 2, DateFunctions::addMonths);
        registry.add("CONVERT_TIMEZONE", 2, 2, call -> {
            TypedSql instant = call.argument(1, TIMESTAMP_LTZ);
            return TimeZoneConverter.withOffset(instant, TimeZoneConverter.wallClockIn(call.timeZone(0), instant));
        });
        registry.add("CONVERT_TIMEZONE", 3, 3, call -> {
            if (call.argument(2).kind() == ColumnType.Kind.TIMESTAMP_TZ) {
                throw call.invalidArgumentTypes();
            }
            return TimeZoneConverter.wallClockIn(
                    call.timeZone(1), TimeZoneConverter.instantIn(call.timeZone(0), call.argument(2, TIMESTAMP_NTZ)));
        });
    }

    private static Instant now(FunctionCall call) {
        return call.now().truncatedTo(call.constantInteger(0, 9) == 0 ? ChronoUnit.SECONDS : ChronoUnit.MILLIS);
    }

    /** Recorded by others: text is read as a value of the other argument's type. */
    private static TypedSql inTypeOf(FunctionCall call, int index, int other) {
        TypedSql model = call.argument(other);
        return call.argument(index).kind() == ColumnType.Kind.TEXT
                        && (model.hasDate() || model.kind() == ColumnType.Kind.TIME)
                ? call.argument(index, model.type())
                : call.dateTime(index);
    }

    private static TypedSql lastDay(FunctionCall call) {
        DatePart part = call.argumentCount() == 1 ? DatePart.MONTH : DatePart.named(call.constantText(1));
        TypedSql next = part.add(
                part.truncate(call.argument(0, DATE), call.converter()), TypedSql.integer(1), call.converter());
        return DatePart.DAY.add(next, TypedSql.integer(-1), call.converter());
    }

    private static TypedSql nearestWeekday(FunctionCall call) {
        String name = call.constantText(1).strip().toUpperCase(Locale.ROOT);
        int weekday = Stream.of(DayOfWeek.values())
                .filter(day -> name.startsWith(day.name().substring(0, 2)))
                .findFirst()
                .orElseThrow(() -> SqlError.unsupported("the day of the week " + name))
                .getValue();
        return TypedSql.of(
                DATE,
                call.name().equals("NEXT_DAY")
                        ? "#0 + CAST((#1 - isodow(#0) + 6) % 7 + 1 AS INTEGER)"
                        : "#0 - CAST((isodow(#0) - #1 + 6) % 7 + 1 AS INTEGER)",
                call.argument(0, DATE),
                TypedSql.integer(weekday));
    }

    /** Translates TIME_SLICE. Slices are counted from the start of 1970, or of its first week. */
    private static TypedSql timeSlice(FunctionCall call) {
        TypedSql dateTime = call.dateTime(0);
        int length = call.constantInteger(1, 1);
        if (length < 1
                || (dateTime.kind() != ColumnType.Kind.DATE && dateTime.kind() != ColumnType.Kind.TIMESTAMP_NTZ)) {
            throw SqlError.compilation(
                    1044, "42P13", "TIME_SLICE takes a DATE or TIMESTAMP_NTZ, and a length of 1 or more");
        }
        DatePart part = DatePart.named(call.constantText(2));
        boolean end = call.argumentCount() == 4 && call.constantText(3).equalsIgnoreCase("END");
        TypedSql origin = part.truncate(TypedSql.of(new SqlValue(DATE, LocalDate.EPOCH)), call.converter());
        TypedSql units = TypedSql.of(
                COUNT,
                "#0 - (#0 % #1 + #1) % #1" + (end ? " + #1" : ""),
                part.between(origin, dateTime, call.converter()),
                TypedSql.integer(length));
        return call.converter().cast(part.add(origin, units, call.converter()), dateTime.type());
    }

    /** Unlike DATEADD, ADD_MONTHS maps the last day of one month to the last day of another. */
    private static TypedSql addMonths(FunctionCall call) {
        TypedSql start = call.zones().wallClock(call.dateTime(0));
        TypedSql moved = DatePart.MONTH.add(start, call.argument(1), call.converter());
        return call.zones()
                .toTypeOf(
                        call.dateTime(0),
                        TypedSql.of(
                                TIMESTAMP_NTZ,
                                "if(CAST(#0 AS DATE) = last_day(#0), last_day(#1) + CAST(#1 AS TIME), #1)",
                                start,
                                moved));
    }
}
