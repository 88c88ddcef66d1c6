package dev.dagctl.compare;

import dev.dagctl.sql.DataType;
import dev.dagctl.sql.Sql;
import java.util.Optional;
import java.util.Set;

/** The form in which the two sides of a column are compared. No conversion to it can fail or lose a digit of a NUMBER. */
enum CommonType {
    /** Both sides as they are. */
    NATIVE,
    /** Text, character by character, whatever its collation. */
    TEXT,
    /** Numbers whose scales do not fit in one NUMBER type, as text without trailing zeros. */
    DIGITS,
    FLOAT,
    WALL_CLOCK,
    INSTANT,
    /** The instant and its offset. Snowflake's own equality ignores the offset, but a reader sees it. */
    ZONED,
    /** By hash, since the order of keys in a variant's text is not defined. */
    VARIANT;

    private static final Set<String> NUMERIC = Set.of("NUMBER", "FLOAT", "DECFLOAT");
    private static final Set<String> WITHOUT_ZONE = Set.of("DATE", "TIMESTAMP_NTZ");
    private static final Set<String> POINTS_IN_TIME = Set.of("DATE", "TIMESTAMP_NTZ", "TIMESTAMP_LTZ", "TIMESTAMP_TZ");
    private static final Set<String> WITHOUT_EQUALITY = Set.of("GEOGRAPHY", "GEOMETRY", "VECTOR", "FILE");

    /** Returns empty if values of these types cannot be compared. */
    static Optional<CommonType> of(DataType before, DataType after) {
        if (WITHOUT_EQUALITY.contains(before.base()) || WITHOUT_EQUALITY.contains(after.base())) {
            return Optional.empty();
        }
        if (before.isSemiStructured() && after.isSemiStructured()) {
            return Optional.of(VARIANT);
        }
        if (before.base().equals(after.base())) {
            return Optional.of(
                    switch (before.base()) {
                        case "NUMBER" -> fitInOneNumber(before, after) ? NATIVE : DIGITS;
                        case "FLOAT" -> FLOAT;
                        case "TIMESTAMP_TZ" -> ZONED;
                        case "VARCHAR", "UUID" -> TEXT;
                        default -> NATIVE;
                    });
        }
        if (areNumeric(before, after)) {
            return Optional.of(FLOAT);
        }
        if (both(POINTS_IN_TIME, before, after)) {
            return Optional.of(both(WITHOUT_ZONE, before, after) ? WALL_CLOCK : INSTANT);
        }
        return Optional.of(TEXT);
    }

    /** Returns an expression that is equal on the two sides exactly when the values are. */
    Sql comparable(Sql column, DataType type, DataType otherType) {
        return switch (this) {
            case NATIVE ->
                (type.base().equals("NUMBER") && !type.equals(otherType))
                        ? Sql.of("%s::NUMBER(38, %s)", column, Sql.number(Math.max(type.scale(), otherType.scale())))
                        : column;
            case TEXT ->
                type.base().equals("VARCHAR") ? Sql.of("COLLATE(%s, '')", column) : Sql.of("TO_VARCHAR(%s)", column);
            case DIGITS ->
                type.scale() == 0
                        ? Sql.of("TO_VARCHAR(%s)", column)
                        : Sql.of("RTRIM(RTRIM(TO_VARCHAR(%s), '0'), '.')", column);
            // Negative zero equals zero, but need not hash or group like it.
            case FLOAT -> Sql.of("IFF(%s = 0, 0::FLOAT, %s::FLOAT)", column, column);
            case WALL_CLOCK -> Sql.of("%s::TIMESTAMP_NTZ", column);
            case INSTANT -> Sql.of("%s::TIMESTAMP_LTZ", column);
            case ZONED -> Sql.of("TO_VARCHAR(%s, 'YYYY-MM-DD HH24:MI:SS.FF9 TZH:TZM')", column);
            case VARIANT -> Sql.of("IFF(%s IS NULL, NULL, HASH(%s::VARIANT))", column, column);
        };
    }

    static boolean areNumeric(DataType before, DataType after) {
        return both(NUMERIC, before, after);
    }

    private static boolean both(Set<String> bases, DataType before, DataType after) {
        return bases.contains(before.base()) && bases.contains(after.base());
    }

    private static boolean fitInOneNumber(DataType before, DataType after) {
        int wholeDigits = Math.max(before.precision() - before.scale(), after.precision() - after.scale());
        return wholeDigits + Math.max(before.scale(), after.scale()) <= DataType.MAX_PRECISION;
    }
}
