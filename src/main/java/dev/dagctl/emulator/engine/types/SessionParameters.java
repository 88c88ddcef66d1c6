package dev.dagctl.emulator.engine.types;

import dev.dagctl.emulator.result.ColumnType;
import java.util.Locale;
import java.util.function.UnaryOperator;

/** The session parameters that change what an expression gives. Each is looked up only when it is needed. */
public record SessionParameters(UnaryOperator<String> values) {
    /** The first day of the week, from 1 for Monday to 7 for Sunday; or 0, which is Monday with Sunday numbered 0. */
    public int weekStart() {
        return Integer.parseInt(values.apply("WEEK_START"));
    }

    /** Whether the first week of a year is the one with January 1, rather than the first with four of its days. */
    public boolean firstWeekHasJanuaryFirst() {
        return values.apply("WEEK_OF_YEAR_POLICY").equals("1");
    }

    public boolean isSet(String flag) {
        return Boolean.parseBoolean(values.apply(flag));
    }

    int centuryStart() {
        return Integer.parseInt(values.apply("TWO_DIGIT_CENTURY_START"));
    }

    /** The type that a plain TIMESTAMP with this many decimals stands for. */
    public ColumnType timestampType(int scale) {
        return new ColumnType(
                ColumnType.Kind.valueOf(values.apply("TIMESTAMP_TYPE_MAPPING").toUpperCase(Locale.ROOT)), 0, scale, 0);
    }

    /** Returns the same parameters, but with the default input formats. */
    SessionParameters withDefaultInputFormats() {
        return new SessionParameters(name ->
                !name.endsWith("_INPUT_FORMAT") ? values.apply(name) : name.startsWith("BINARY") ? "HEX" : "AUTO");
    }

    /** The format in which text is read as a date, time, timestamp or binary value. */
    String inputFormat(ColumnType.Kind kind) {
        return values.apply(kind.name().replaceFirst("_.*", "") + "_INPUT_FORMAT");
    }

    /** The format in which a date, time, timestamp or binary value is converted to text. */
    String outputFormat(ColumnType.Kind kind) {
        String own = values.apply(kind + "_OUTPUT_FORMAT");
        return own.isEmpty() && kind.name().startsWith("TIMESTAMP") ? values.apply("TIMESTAMP_OUTPUT_FORMAT") : own;
    }
}
