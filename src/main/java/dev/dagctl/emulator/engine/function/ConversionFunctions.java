package dev.dagctl.emulator.engine.function;

import dev.dagctl.emulator.engine.computed.ComputedFunction;
import dev.dagctl.emulator.engine.computed.NumberFormatModel;
import dev.dagctl.emulator.engine.types.BinaryFormats;
import dev.dagctl.emulator.engine.types.DateTimeFormats;
import dev.dagctl.emulator.engine.types.NumberArithmetic;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.engine.types.ValueError;
import dev.dagctl.emulator.parsing.DataTypeParser;
import dev.dagctl.emulator.parsing.SqlCursor;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlValue;
import java.math.BigDecimal;
import java.util.List;

/** The TO_ conversion functions and their TRY_ variants. */
final class ConversionFunctions {
    private ConversionFunctions() {}

    static void addTo(BuiltinFunctions registry) {
        registry.add("TO_CHAR TO_VARCHAR", 1, 2, ConversionFunctions::toText);
        registry.add(withTry("TO_NUMBER TO_DECIMAL TO_NUMERIC"), 1, 4, ConversionFunctions::toNumber);
        registry.add(withTry("TO_DOUBLE"), 1, 2, ConversionFunctions::toDouble);
        registry.add(withTry("TO_BOOLEAN"), 1, 1, call -> cast(call, ColumnType.BOOLEAN));
        registry.add(withTry("TO_BINARY"), 1, 1, call -> cast(call, ColumnType.BINARY));
        registry.add(
                withTry("TO_BINARY"),
                2,
                2,
                call -> BinaryFormats.parse(call.text(0), call.constantText(1), isTryVariant(call)));
        registry.add(withTry("TO_DATE") + " DATE", 1, 2, call -> toDateTime(call, ColumnType.DATE));
        registry.add(withTry("TO_TIME") + " TIME", 1, 2, call -> toDateTime(call, ColumnType.TIME));
        registry.add(
                withTry("TO_TIMESTAMP"),
                1,
                2,
                call -> toDateTime(
                        call, call.converter().parameters().timestampType(ColumnType.TIMESTAMP_NTZ.scale())));
        registry.add(withTry("TO_TIMESTAMP_NTZ"), 1, 2, call -> toDateTime(call, ColumnType.TIMESTAMP_NTZ));
        registry.add(withTry("TO_TIMESTAMP_LTZ"), 1, 2, call -> toDateTime(call, ColumnType.TIMESTAMP_LTZ));
        registry.add(withTry("TO_TIMESTAMP_TZ"), 1, 2, call -> toDateTime(call, ColumnType.TIMESTAMP_TZ));
        registry.add("SYSTEM$TYPEOF", 1, 1, call -> {
            // Its result includes how Snowflake stores the value, which depends on the data.
            throw SqlError.unsupported("function " + call.name());
        });
        registry.add("TO_VARIANT", 1, 1, call -> cast(call, ColumnType.VARIANT));
        registry.add("TO_ARRAY", 1, 1, call -> cast(call, ColumnType.ARRAY));
        registry.add("TO_OBJECT", 1, 1, call -> cast(call, ColumnType.OBJECT));
    }

    private static String withTry(String names) {
        return names + " " + names.replace("TO_", "TRY_TO_");
    }

    private static boolean isTryVariant(FunctionCall call) {
        return call.name().startsWith("TRY_");
    }

    private static TypedSql cast(FunctionCall call, ColumnType type) {
        return isTryVariant(call) ? call.converter().tryCast(call.argument(0), type) : call.argument(0, type);
    }

    private static TypedSql toText(FunctionCall call) {
        if (call.argumentCount() == 1 || call.argument(0).isUntyped()) {
            return call.text(0);
        }
        TypedSql value = call.argument(0);
        String format = call.constantText(1);
        return switch (value.kind()) {
            case DATE, TIME, TIMESTAMP_NTZ, TIMESTAMP_LTZ, TIMESTAMP_TZ ->
                DateTimeFormats.format(value, format, call.zones());
            case BINARY -> BinaryFormats.format(value, format, false);
            case FIXED, REAL -> {
                NumberFormatModel.requireSupported(format, false);
                yield TypedSql.of(
                        ColumnType.TEXT,
                        ComputedFunction.PRINT_NUMBER.call("CAST(#0 AS VARCHAR)", "#1"),
                        value,
                        TypedSql.text(format));
            }
            case TEXT, BOOLEAN, VARIANT, OBJECT, ARRAY ->
                throw SqlError.unsupported(call.name() + " with a format, of " + value.kind());
        };
    }

    private static TypedSql toNumber(FunctionCall call) {
        boolean formatted = call.argumentCount() > 1 && call.argument(1).kind() == ColumnType.Kind.TEXT;
        int precision = call.constantInteger(formatted ? 2 : 1, ColumnType.MAX_PRECISION);
        int scale = call.constantInteger(formatted ? 3 : 2, 0);
        if (!formatted && call.argumentCount() == 4) {
            throw call.invalidArgumentTypes();
        }
        ColumnType type = DataTypeParser.read(new SqlCursor("NUMBER(" + precision + "," + scale + ")"));
        return formatted ? readNumber(call, type) : cast(call, type);
    }

    private static TypedSql toDouble(FunctionCall call) {
        if (call.argument(0).kind() == ColumnType.Kind.BOOLEAN) {
            throw call.invalidArgumentTypes();
        }
        return call.argumentCount() == 2 ? readNumber(call, ColumnType.REAL) : cast(call, ColumnType.REAL);
    }

    private static TypedSql readNumber(FunctionCall call, ColumnType type) {
        String format = call.constantText(1);
        if (format.equalsIgnoreCase("AUTO")) {
            return cast(call, type);
        }
        NumberFormatModel.requireSupported(format, true);
        String attempt = ComputedFunction.READ_NUMBER.call("#0", "#1");
        String failure = ValueError.NOT_IN_FORMAT.raise(
                ColumnType.TEXT, "'''' || #0 || ''' as number with format ''' || #1 || ''''");
        TypedSql plain = TypedSql.of(
                ColumnType.TEXT,
                isTryVariant(call)
                        ? attempt
                        : "CASE WHEN #0 IS NOT NULL THEN coalesce(" + attempt + ", " + failure + ") END",
                call.text(0),
                TypedSql.text(format));
        return cast(call.withArguments(List.of(plain)), type);
    }

    private static TypedSql toDateTime(FunctionCall call, ColumnType type) {
        if (call.argumentCount() == 2 && call.argument(0).kind() == ColumnType.Kind.FIXED) {
            int scale = call.constantInteger(1, 0);
            ColumnType unit = DataTypeParser.read(new SqlCursor("NUMBER(38," + scale + ")"));
            TypedSql seconds = NumberArithmetic.apply(
                    "*", call.argument(0), TypedSql.of(new SqlValue(unit, BigDecimal.ONE.movePointLeft(scale))));
            return call.converter().cast(seconds, type);
        }
        if (call.name().equals("DATE") && call.argument(0).kind() == ColumnType.Kind.FIXED) {
            // Documented: DATE, unlike TO_DATE, takes a number, which it reads like a string of digits.
            return call.converter()
                    .cast(DateTimeFormats.parse(call.text(0), "AUTO", type, false, call.converter()), type);
        }
        if (call.argumentCount() == 1
                || (call.constantText(1).equalsIgnoreCase("AUTO")
                        && call.argument(0).kind() != ColumnType.Kind.TEXT)) {
            return cast(call, type);
        }
        return call.converter()
                .cast(
                        DateTimeFormats.parse(
                                call.text(0), call.constantText(1), type, isTryVariant(call), call.converter()),
                        type);
    }
}
