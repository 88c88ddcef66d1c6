package dev.dagctl.emulator.engine.variant;

import dev.dagctl.emulator.result.ColumnType;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** A semi-structured value, with the types that Snowflake keeps apart and JSON does not. */
sealed interface VariantValue {
    /** The name that TYPEOF gives. */
    String typeName();

    /** The values that are written as a word. {@code UNDEFINED} is SQL's NULL, which only an array can hold. */
    enum Keyword implements VariantValue {
        TRUE,
        FALSE,
        NULL,
        UNDEFINED;

        @Override
        public String typeName() {
            return this == TRUE || this == FALSE ? "BOOLEAN" : "NULL_VALUE";
        }
    }

    /** An exact number. Trailing zeros are not kept, so 8.0 is an integer. */
    record DecimalValue(BigDecimal number) implements VariantValue {
        public DecimalValue {
            number = number.scale() > 0 ? number.stripTrailingZeros() : number;
        }

        @Override
        public String typeName() {
            return number.scale() > 0 ? "DECIMAL" : "INTEGER";
        }
    }

    record DoubleValue(double number) implements VariantValue {
        @Override
        public String typeName() {
            return "DOUBLE";
        }
    }

    /** A value that prints in quotes: text, binary in hex, or a date or time with six decimals. */
    record QuotedValue(ColumnType.Kind kind, String text) implements VariantValue {
        @Override
        public String typeName() {
            return kind == ColumnType.Kind.TEXT ? "VARCHAR" : kind.name();
        }

        /** The text in Snowflake's default output format. */
        String printed() {
            return switch (kind) {
                case TIME -> text.replaceFirst("\\.\\d+", "");
                case TIMESTAMP_NTZ, TIMESTAMP_LTZ, TIMESTAMP_TZ -> text.replaceFirst("(\\.\\d{3})\\d+", "$1");
                default -> text;
            };
        }
    }

    record ArrayValue(List<VariantValue> items) implements VariantValue {
        @Override
        public String typeName() {
            return "ARRAY";
        }
    }

    record ObjectValue(SortedMap<String, VariantValue> members) implements VariantValue {
        @Override
        public String typeName() {
            return "OBJECT";
        }
    }

    static VariantValue text(String text) {
        return new QuotedValue(ColumnType.Kind.TEXT, text);
    }

    static VariantValue integer(long number) {
        return new DecimalValue(BigDecimal.valueOf(number));
    }

    /** Builds an object with its keys in order. SQL's NULL becomes JSON's null. */
    static VariantValue object(Map<String, VariantValue> members) {
        SortedMap<String, VariantValue> sorted = new TreeMap<>(VariantOrder::compareText);
        members.forEach((key, value) -> sorted.put(key, value == Keyword.UNDEFINED ? Keyword.NULL : value));
        return new ObjectValue(Collections.unmodifiableSortedMap(sorted));
    }

    default boolean isNull() {
        return this == Keyword.NULL || this == Keyword.UNDEFINED;
    }
}
