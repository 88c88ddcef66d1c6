package dev.dagctl.emulator.parsing;

import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import java.util.List;
import java.util.Locale;

/** Parses data type names, including all of Snowflake's synonyms. */
public final class DataTypeParser {
    private static final int MAX_SECOND_DECIMALS = 9;

    private static final int MAX_NESTING = 100;

    private DataTypeParser() {}

    public static ColumnType read(SqlCursor cursor) {
        if (cursor.at("PROJECTION", "POLICY")) {
            throw cursor.unexpected();
        }
        SqlToken name = cursor.expect(SqlToken.Kind.WORD);
        return switch (name.value()) {
            case "NUMBER", "DECIMAL", "DEC", "NUMERIC" -> number(cursor);
            case "INT", "INTEGER", "BIGINT", "SMALLINT", "TINYINT", "BYTEINT" -> ColumnType.INTEGER;
            case "FLOAT", "FLOAT4", "FLOAT8", "REAL" -> ColumnType.REAL;
            case "DOUBLE" -> {
                cursor.accept("PRECISION");
                yield ColumnType.REAL;
            }
            case "VARCHAR", "STRING", "TEXT", "NVARCHAR", "NVARCHAR2", "VARCHAR2" ->
                ColumnType.text(size(cursor, ColumnType.MAX_LENGTH, ColumnType.UNBOUNDED_LENGTH));
            case "CHAR", "CHARACTER", "NCHAR" ->
                ColumnType.text(size(
                        cursor, cursor.accept("VARYING") ? ColumnType.MAX_LENGTH : 1, ColumnType.UNBOUNDED_LENGTH));
            case "BINARY", "VARBINARY" ->
                new ColumnType(
                        ColumnType.Kind.BINARY,
                        0,
                        0,
                        size(cursor, ColumnType.BINARY.length(), ColumnType.UNBOUNDED_LENGTH));
            case "BOOLEAN" -> ColumnType.BOOLEAN;
            case "DATE" -> ColumnType.DATE;
            case "TIME" -> withSecondsPrecision(cursor, ColumnType.Kind.TIME);
            case "TIMESTAMP" -> timestamp(cursor);
            case "DATETIME", "TIMESTAMP_NTZ", "TIMESTAMPNTZ" ->
                withSecondsPrecision(cursor, ColumnType.Kind.TIMESTAMP_NTZ);
            case "TIMESTAMP_LTZ", "TIMESTAMPLTZ" -> withSecondsPrecision(cursor, ColumnType.Kind.TIMESTAMP_LTZ);
            case "TIMESTAMP_TZ", "TIMESTAMPTZ" -> withSecondsPrecision(cursor, ColumnType.Kind.TIMESTAMP_TZ);
            case "VARIANT" -> ColumnType.VARIANT;
            case "OBJECT" -> ColumnType.OBJECT;
            case "ARRAY" -> ColumnType.ARRAY;
            case "GEOGRAPHY", "GEOMETRY", "VECTOR", "MAP", "FILE", "DECFLOAT", "UUID", "INTERVAL" ->
                throw SqlError.unsupported("data type " + name.value());
            default -> throw SqlError.compilation(2040, "42601", "Unsupported data type '" + name.value() + "'.");
        };
    }

    /** Parses the target type of a cast. Recorded by others: in a cast, text without a length is unbounded. */
    public static ColumnType readCastTarget(SqlCursor cursor) {
        if (cursor.at("ARRAY", "(") || cursor.at("OBJECT", "(")) {
            throw SqlError.unsupported("a cast to a structured type");
        }
        ColumnType type = read(cursor);
        return type.equals(ColumnType.TEXT) && !cursor.previous().is(")") ? ColumnType.UNBOUNDED_TEXT : type;
    }

    /**
     * Parses the type of a routine's argument or result, which may be a structured type.
     *
     * @param mapping the value of TIMESTAMP_TYPE_MAPPING
     */
    public static ColumnType readInSignature(SqlCursor cursor, String mapping) {
        return readInSignature(cursor, mapping, 0);
    }

    private static ColumnType readInSignature(SqlCursor cursor, String mapping, int depth) {
        if (depth < MAX_NESTING && (cursor.at("ARRAY", "(") || cursor.at("OBJECT", "(") || cursor.at("MAP", "("))) {
            return structured(cursor, mapping, depth + 1);
        }
        return read(cursor, mapping);
    }

    /** Parses a type. A plain TIMESTAMP is the type that {@code mapping}, the value of TIMESTAMP_TYPE_MAPPING, names. */
    public static ColumnType read(SqlCursor cursor, String mapping) {
        boolean alias = cursor.at("TIMESTAMP");
        ColumnType type = read(cursor);
        return alias && !cursor.previous().is("ZONE")
                ? new ColumnType(ColumnType.Kind.valueOf(mapping.toUpperCase(Locale.ROOT)), 0, type.scale(), 0)
                : type;
    }

    /** Documented: the keys of an OBJECT are written without quotes, and keep their case. */
    private static ColumnType structured(SqlCursor cursor, String mapping, int depth) {
        SqlToken name = cursor.next();
        cursor.expect("(");
        List<String> elements = cursor.commaSeparated(() -> {
            String key = name.is("OBJECT") ? cursor.textFrom(cursor.expect(SqlToken.Kind.WORD)) + " " : "";
            return key
                    + readInSignature(cursor, mapping, depth).sql()
                    + (cursor.accept("NOT", "NULL") ? " NOT NULL" : "");
        });
        cursor.expect(")");
        if (!name.is("OBJECT") && elements.size() != (name.is("MAP") ? 2 : 1)) {
            throw cursor.previous().unexpected();
        }
        return new ColumnType(
                name.is("ARRAY") ? ColumnType.Kind.ARRAY : ColumnType.Kind.OBJECT,
                0,
                0,
                0,
                name.value() + "(" + String.join(", ", elements) + ")");
    }

    private static ColumnType number(SqlCursor cursor) {
        if (!cursor.accept("(")) {
            return ColumnType.INTEGER;
        }
        int precision = integerUpTo(cursor, ColumnType.MAX_PRECISION);
        if (precision == 0) {
            throw cursor.previous().unexpected();
        }
        int scale = cursor.accept(",") ? integerUpTo(cursor, precision) : 0;
        cursor.expect(")");
        return ColumnType.number(precision, scale);
    }

    private static ColumnType timestamp(SqlCursor cursor) {
        ColumnType plain = withSecondsPrecision(cursor, ColumnType.Kind.TIMESTAMP_NTZ);
        if (cursor.accept("WITH", "LOCAL", "TIME", "ZONE")) {
            return new ColumnType(ColumnType.Kind.TIMESTAMP_LTZ, 0, plain.scale(), 0);
        }
        if (cursor.accept("WITH", "TIME", "ZONE")) {
            return new ColumnType(ColumnType.Kind.TIMESTAMP_TZ, 0, plain.scale(), 0);
        }
        cursor.accept("WITHOUT", "TIME", "ZONE");
        return plain;
    }

    private static ColumnType withSecondsPrecision(SqlCursor cursor, ColumnType.Kind kind) {
        return new ColumnType(kind, 0, size(cursor, MAX_SECOND_DECIMALS, MAX_SECOND_DECIMALS), 0);
    }

    private static int size(SqlCursor cursor, int absent, int most) {
        if (!cursor.accept("(")) {
            return absent;
        }
        int size = integerUpTo(cursor, most);
        cursor.expect(")");
        return size;
    }

    private static int integerUpTo(SqlCursor cursor, int most) {
        long number = cursor.integer();
        if (number < 0 || number > most) {
            throw cursor.previous().unexpected();
        }
        return (int) number;
    }
}
