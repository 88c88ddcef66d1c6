package dev.dagctl.emulator.engine.types;

import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.ColumnType.Kind;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlValue;
import java.math.BigInteger;
import java.util.List;

/**
 * Converts between types by Snowflake's rules. DuckDB's own casts accept different text, round differently and ignore
 * lengths.
 */
public record TypeConverter(TimeZoneConverter zones, SessionParameters parameters) {
    private static final String NUMBER = "'\\s*[-+]?((\\d+\\.?\\d*|\\.\\d+)(e[-+]?\\d+)?|inf|infinity|nan)\\s*'";

    private static final int MAX_FLOAT_DECIMALS = 12;

    /** When two types are combined, the one that is later in this list is used. */
    private static final List<Kind> PRECEDENCE = List.of(
            Kind.TEXT,
            Kind.FIXED,
            Kind.REAL,
            Kind.BOOLEAN,
            Kind.BINARY,
            Kind.TIME,
            Kind.DATE,
            Kind.TIMESTAMP_NTZ,
            Kind.TIMESTAMP_LTZ,
            Kind.TIMESTAMP_TZ);

    public TypedSql cast(TypedSql source, ColumnType target) {
        return cast(source, target, false);
    }

    /** Like a cast, but gives NULL for text that does not convert. As in Snowflake, the source must be text. */
    public TypedSql tryCast(TypedSql source, ColumnType target) {
        if (source.kind() != Kind.TEXT && !source.type().equals(target)) {
            throw SqlError.compilation(
                    1065,
                    "22023",
                    "Function TRY_CAST cannot be used with arguments of types %s and %s"
                            .formatted(source.type().sql(), target.sql()));
        }
        return cast(source, target, true);
    }

    private TypedSql cast(TypedSql source, ColumnType target, boolean orNull) {
        if (source.type().equals(target)) {
            return source;
        }
        if (source.isUntyped()) {
            return source.literal() != null ? TypedSql.of(new SqlValue(target, null)) : plainCast(source, target);
        }
        if (source.isSemiStructured()) {
            TypedSql converted = VariantConverter.fromVariant(source, target, this);
            return target.kind() == Kind.TEXT ? checkLength(converted, target, orNull) : converted;
        }
        return switch (target.kind()) {
            case FIXED, REAL -> toNumber(source, target, orNull);
            case TEXT -> checkLength(toSessionText(source), target, orNull);
            case BOOLEAN -> toBoolean(source, orNull);
            case DATE, TIMESTAMP_NTZ, TIMESTAMP_LTZ, TIMESTAMP_TZ -> toDateTime(source, target, orNull);
            case TIME -> toTime(source, target, orNull);
            case VARIANT -> VariantConverter.toVariant(source, this);
            case ARRAY -> cast(VariantConverter.toVariant(source, this), target);
            case OBJECT -> throw cannotConvert(source, target);
            case BINARY -> toBinary(source, target, orNull);
        };
    }

    /**
     * Converts an operand of arithmetic to a number. A text literal becomes the number that it spells; other text and
     * variants become FLOAT.
     */
    public TypedSql numeric(TypedSql operand) {
        TypedSql source = NumberArithmetic.spelledNumber(operand);
        if (source.kind() == Kind.FIXED || source.kind() == Kind.REAL) {
            return source;
        }
        if (source.kind() == Kind.BOOLEAN) {
            throw cannotConvert(source, ColumnType.INTEGER);
        }
        return cast(
                source,
                source.isUntyped()
                        ? TypedSql.COUNT
                        : source.literal() != null && source.kind() == Kind.TEXT
                                ? ColumnType.number(18, 5)
                                : ColumnType.REAL);
    }

    /** Converts all values to a common type, as for the branches of a CASE or a column of a UNION. */
    public List<TypedSql> unify(List<TypedSql> values) {
        List<TypedSql> expressions = NumberArithmetic.spelledNumbers(values);
        ColumnType common = commonType(expressions.stream().map(TypedSql::type).toList());
        return expressions.stream().map(typed -> cast(typed, common)).toList();
    }

    /** Converts all values to a type in which DuckDB compares them as Snowflake would. */
    public List<TypedSql> comparable(List<TypedSql> values) {
        List<TypedSql> expressions = NumberArithmetic.spelledNumbers(values);
        ColumnType common =
                comparisonType(expressions.stream().map(TypedSql::type).toList());
        return expressions.stream().map(typed -> cast(typed, common).sortKey()).toList();
    }

    public static ColumnType comparisonType(List<ColumnType> types) {
        List<ColumnType> scalars = types.stream()
                .filter(type -> !DuckTypeMapping.isJson(type) && !type.equals(TypedSql.UNTYPED))
                .toList();
        ColumnType common = commonType(scalars.isEmpty() ? types : scalars);
        boolean withVariant = types.stream().anyMatch(DuckTypeMapping::isJson);
        return switch (common.kind()) {
            case TIMESTAMP_TZ -> ColumnType.TIMESTAMP_LTZ;
            case TEXT -> withVariant ? ColumnType.TEXT : common;
            case FIXED ->
                withVariant ? ColumnType.number(ColumnType.MAX_PRECISION, Math.max(common.scale(), 12)) : common;
            default -> common;
        };
    }

    public static ColumnType commonType(List<ColumnType> types) {
        return types.stream().reduce(TypedSql.UNTYPED, TypeConverter::commonType);
    }

    private static ColumnType commonType(ColumnType one, ColumnType other) {
        if (one.equals(other) || other.equals(TypedSql.UNTYPED)) {
            return one;
        }
        if (one.equals(TypedSql.UNTYPED)) {
            return other;
        }
        if (DuckTypeMapping.isJson(one) || DuckTypeMapping.isJson(other)) {
            ColumnType scalar = DuckTypeMapping.isJson(one) ? other : one;
            return scalar.kind() == Kind.TEXT
                    ? ColumnType.TEXT
                    : DuckTypeMapping.isJson(scalar) || scalar.kind() == Kind.FIXED ? ColumnType.VARIANT : scalar;
        }
        boolean oneWins = PRECEDENCE.indexOf(one.kind()) >= PRECEDENCE.indexOf(other.kind());
        ColumnType winner = oneWins ? one : other;
        ColumnType loser = oneWins ? other : one;
        if (winner.kind() == Kind.FIXED) {
            ColumnType second = loser.kind() == Kind.TEXT ? ColumnType.number(ColumnType.MAX_PRECISION, 5) : loser;
            int scale = Math.max(winner.scale(), second.scale());
            return NumberArithmetic.number(
                    Math.max(NumberArithmetic.wholeDigits(winner), NumberArithmetic.wholeDigits(second)), scale);
        }
        return winner.kind() != loser.kind()
                ? winner
                : new ColumnType(
                        one.kind(), 0, Math.max(one.scale(), other.scale()), Math.max(one.length(), other.length()));
    }

    private TypedSql toNumber(TypedSql source, ColumnType target, boolean orNull) {
        String duckType = DuckTypeMapping.duckType(target);
        if (source.kind() == Kind.TEXT) {
            String parse = target.kind() == Kind.REAL
                    ? "TRY_CAST(#0 AS DOUBLE)"
                    : "CAST(TRY_CAST(#0 AS " + DuckTypeMapping.decimal(target) + ") AS " + duckType + ")";
            String outOfRange = orNull ? "NULL" : ValueError.OUT_OF_RANGE.raise(target, "#0");
            return ValueError.NOT_A_NUMBER.convertOrRaise(
                    orNull,
                    target,
                    "CASE WHEN regexp_full_match(#0, " + NUMBER + ", 'i') THEN coalesce(" + parse + ", " + outOfRange
                            + ") END",
                    source);
        }
        if (source.kind() != Kind.FIXED && source.kind() != Kind.REAL && source.kind() != Kind.BOOLEAN) {
            throw cannotConvert(source, target);
        }
        boolean roundsUp = source.type().scale() > target.scale();
        boolean fits = source.kind() == Kind.FIXED
                && NumberArithmetic.wholeDigits(source.type()) + (roundsUp ? 1 : 0)
                        <= NumberArithmetic.wholeDigits(target);
        if (fits || target.kind() == Kind.REAL) {
            return plainCast(source, target);
        }
        // DuckDB scales a FLOAT in floating point, which gets the digits after the fifteenth wrong.
        String exact = source.kind() == Kind.REAL && target.scale() > MAX_FLOAT_DECIMALS
                ? "printf('%." + target.scale() + "f', #0)"
                : "#0";
        return ValueError.OUT_OF_RANGE.convertOrRaise(
                orNull,
                target,
                "CAST(TRY_CAST(" + exact + " AS " + DuckTypeMapping.decimal(target) + ") AS " + duckType + ")",
                source);
    }

    /** Converts to text in the session's output formats. */
    private TypedSql toSessionText(TypedSql source) {
        if (source.kind() == Kind.BINARY) {
            return BinaryFormats.format(source, parameters.outputFormat(Kind.BINARY), false);
        }
        String format = source.hasDate() || source.kind() == Kind.TIME ? parameters.outputFormat(source.kind()) : "";
        return format.isEmpty() || format.equalsIgnoreCase("AUTO")
                ? toText(source)
                : DateTimeFormats.format(source, format, zones);
    }

    private TypedSql toText(TypedSql source) {
        return switch (source.kind()) {
            case TEXT -> source;
            case REAL -> TypedSql.of(ColumnType.TEXT, "replace(printf('%.10g', #0), 'nan', 'NaN')", source);
            case TIME -> DateTimeFormats.format(source, "HH24:MI:SS", zones);
            case TIMESTAMP_NTZ -> DateTimeFormats.format(source, "YYYY-MM-DD HH24:MI:SS.FF3", zones);
            case TIMESTAMP_LTZ, TIMESTAMP_TZ ->
                DateTimeFormats.format(source, "YYYY-MM-DD HH24:MI:SS.FF3 TZHTZM", zones);
            case BINARY -> TypedSql.of(ColumnType.TEXT, "hex(#0)", source);
            case FIXED ->
                TypedSql.of(
                        ColumnType.TEXT,
                        source.type().scale() < source.type().precision()
                                ? "CAST(#0 AS VARCHAR)"
                                : "regexp_replace(CAST(#0 AS VARCHAR), '^(-?)\\.', '\\10.')",
                        source);
            case BOOLEAN, DATE -> plainCast(source, ColumnType.TEXT);
            case VARIANT, OBJECT, ARRAY -> VariantConverter.fromVariant(source, ColumnType.TEXT, this);
        };
    }

    private static TypedSql checkLength(TypedSql text, ColumnType target, boolean orNull) {
        // Checking the default length would slow down every string function.
        if (text.type().length() <= target.length() || target.length() >= ColumnType.MAX_LENGTH) {
            SqlValue literal = text.literal();
            return literal == null ? text.withType(target) : TypedSql.of(new SqlValue(target, literal.content()));
        }
        return ValueError.TOO_LONG.convertOrRaise(
                orNull, target, "CASE WHEN length(#0) <= " + target.length() + " THEN #0 END", text);
    }

    private static TypedSql toBoolean(TypedSql source, boolean orNull) {
        if (source.kind() == Kind.FIXED || source.kind() == Kind.REAL) {
            return TypedSql.of(ColumnType.BOOLEAN, "#0 <> 0", source);
        }
        if (source.kind() != Kind.TEXT) {
            throw cannotConvert(source, ColumnType.BOOLEAN);
        }
        return ValueError.NOT_A_BOOLEAN.convertOrRaise(orNull, ColumnType.BOOLEAN, """
                CASE WHEN lower(trim(#0)) IN ('true', 't', 'yes', 'y', 'on', '1') THEN true
                WHEN lower(trim(#0)) IN ('false', 'f', 'no', 'n', 'off', '0') THEN false END""", source);
    }

    private TypedSql toDateTime(TypedSql source, ColumnType target, boolean orNull) {
        TypedSql dateTime = source;
        if (source.kind() == Kind.TEXT) {
            dateTime = DateTimeFormats.parse(source, parameters.inputFormat(target.kind()), target, orNull, this);
        } else if (source.kind() == Kind.FIXED && target.kind() != Kind.DATE) {
            ColumnType type = target.kind() == Kind.TIMESTAMP_NTZ ? ColumnType.TIMESTAMP_NTZ : ColumnType.TIMESTAMP_LTZ;
            dateTime = TypedSql.of(type, "make_timestamp(CAST(CAST(#0 AS DECIMAL(38,6)) * 1000000 AS BIGINT))", source);
        } else if (!source.hasDate()) {
            throw cannotConvert(source, target);
        }
        if (target.kind() == Kind.DATE) {
            return plainCast(zones.wallClock(dateTime), target);
        }
        TypedSql converted = target.kind() == Kind.TIMESTAMP_NTZ
                ? zones.wallClock(dateTime)
                : target.kind() == Kind.TIMESTAMP_LTZ ? zones.instant(dateTime) : zones.withOffset(dateTime);
        if (target.scale() < 6) {
            long step = BigInteger.TEN.pow(6 - target.scale()).longValue();
            converted = zones.movedBack(converted, "to_microseconds(microsecond(#0) % " + step + ")");
        }
        return converted.withType(target);
    }

    private TypedSql toTime(TypedSql source, ColumnType target, boolean orNull) {
        if (source.kind() == Kind.TEXT) {
            return plainCast(
                    DateTimeFormats.parse(source, parameters.inputFormat(Kind.TIME), target, orNull, this), target);
        }
        if (source.kind() != Kind.TIME && !source.isTimestamp()) {
            throw cannotConvert(source, target);
        }
        return plainCast(source.isTimestamp() ? zones.wallClock(source) : source, target);
    }

    private TypedSql toBinary(TypedSql source, ColumnType target, boolean orNull) {
        if (source.kind() != Kind.TEXT && source.kind() != Kind.BINARY) {
            throw cannotConvert(source, target);
        }
        return source.kind() == Kind.BINARY
                ? source.withType(target)
                : BinaryFormats.parse(source, parameters.inputFormat(Kind.BINARY), orNull)
                        .withType(target);
    }

    private static TypedSql plainCast(TypedSql source, ColumnType target) {
        return DuckTypeMapping.duckType(source.type()).equals(DuckTypeMapping.duckType(target))
                ? source.withType(target)
                : TypedSql.of(target, "CAST(#0 AS " + DuckTypeMapping.duckType(target) + ")", source);
    }

    private static SqlError cannotConvert(TypedSql source, ColumnType target) {
        return SqlError.compilation(
                1038,
                "22023",
                "Can not convert parameter of type [%s] into expected type [%s]"
                        .formatted(source.type().sql(), target.sql()));
    }
}
