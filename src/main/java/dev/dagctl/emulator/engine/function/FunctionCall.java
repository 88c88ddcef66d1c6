package dev.dagctl.emulator.engine.function;

import dev.dagctl.emulator.engine.types.TimeZoneConverter;
import dev.dagctl.emulator.engine.types.TypeConverter;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlValue;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One call of a built-in function, with its arguments already translated.
 *
 * @param withinGroup the keys of WITHIN GROUP
 * @param withinGroupOrder the same keys as an ORDER BY clause
 * @param over the OVER clause, or null for a plain call
 * @param rowNumber numbers the rows from 0, for sequences and seeded random values
 */
public record FunctionCall(
        String name,
        List<TypedSql> arguments,
        boolean distinct,
        boolean ignoreNulls,
        List<TypedSql> withinGroup,
        String withinGroupOrder,
        @Nullable Over over,
        TypeConverter converter,
        Instant now,
        TypedSql rowNumber) {
    /** The parts of an OVER clause, as SQL. Each may be empty. */
    public record Over(String partition, String order, String frame) {}

    int argumentCount() {
        return arguments.size();
    }

    TypedSql argument(int index) {
        return arguments.get(index);
    }

    TypedSql argument(int index, ColumnType type) {
        // Only a conversion function turns an object or an array into text.
        ColumnType.Kind kind = argument(index).kind();
        if ((kind == ColumnType.Kind.OBJECT || kind == ColumnType.Kind.ARRAY)
                && type.kind() == ColumnType.Kind.TEXT
                && !name.startsWith("TO_")) {
            throw invalidArgumentTypes();
        }
        return converter.cast(argument(index), type);
    }

    SqlError invalidArgumentTypes() {
        List<String> types =
                arguments.stream().map(argument -> argument.type().sql()).toList();
        return SqlError.compilation(
                1044,
                "42P13",
                "Invalid argument types for function '" + name + "': (" + String.join(", ", types) + ")");
    }

    TypedSql text(int index) {
        return argument(index, ColumnType.TEXT);
    }

    TypedSql number(int index) {
        return converter.numeric(argument(index));
    }

    /** Returns an argument as a date, time or timestamp. Other types are cast to TIMESTAMP_NTZ. */
    TypedSql dateTime(int index) {
        TypedSql argument = argument(index);
        if (argument.kind() == ColumnType.Kind.FIXED) {
            throw invalidArgumentTypes();
        }
        return argument.hasDate() || argument.kind() == ColumnType.Kind.TIME
                ? argument
                : argument(index, ColumnType.TIMESTAMP_NTZ);
    }

    /**
     * Like {@link #dateTime}, but refuses text as unsupported. Others have recorded errors for it, while the documentation
     * allows whatever can be evaluated to a date, so the emulator gives neither a value nor Snowflake's error.
     */
    TypedSql dateTimeButNotText(int index) {
        TypedSql argument = argument(index);
        if (argument.kind() == ColumnType.Kind.TEXT && !argument.isUntyped()) {
            throw SqlError.unsupported(name + " of text that is not cast to a date or a timestamp");
        }
        return dateTime(index);
    }

    /** Returns the name of a time zone. DuckDB would also accept abbreviations such as PST, which Snowflake does not. */
    TypedSql timeZone(int index) {
        SqlValue literal = argument(index).literal();
        if (literal != null
                && literal.content() instanceof String zone
                && !zone.matches("EST|MST|HST")
                && ZoneId.getAvailableZoneIds().stream().noneMatch(zone::equalsIgnoreCase)) {
            throw new SqlError(100094, "22000", "Unknown timezone: '" + zone + "'");
        }
        return text(index);
    }

    FunctionCall withArguments(List<TypedSql> others) {
        return new FunctionCall(
                name, others, distinct, ignoreNulls, withinGroup, withinGroupOrder, over, converter, now, rowNumber);
    }

    String constantText(int index) {
        return argument(index).constantText("an argument of " + name);
    }

    int constantInteger(int index, int absent) {
        return index < argumentCount() ? argument(index).constantInteger("an argument of " + name) : absent;
    }

    TimeZoneConverter zones() {
        return converter.zones();
    }
}
