package dev.dagctl.emulator.engine.function;

import static dev.dagctl.emulator.result.ColumnType.INTEGER;
import static dev.dagctl.emulator.result.ColumnType.REAL;

import dev.dagctl.emulator.engine.types.DuckTypeMapping;
import dev.dagctl.emulator.engine.types.NumberArithmetic;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import java.util.List;

/** Numeric functions: mathematics, bits, hashes, sequences and random numbers. */
final class NumberFunctions {
    private static final ColumnType SIGNED_64_BITS = ColumnType.number(19, 0);
    private static final String SIGNED = "CAST(%s AS HUGEINT) - 9223372036854775808";

    private static final String LETTERS_AND_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

    private NumberFunctions() {}

    static void addTo(BuiltinFunctions registry) {
        registry.add("ABS", 1, 1, call -> TypedSql.of(call.number(0).type(), "abs(#0)", call.number(0)));
        registry.add(
                "SIGN", 1, 1, call -> TypedSql.of(ColumnType.number(2, 0), "CAST(sign(#0) AS BIGINT)", call.number(0)));
        registry.add("MOD", 2, 2, call -> NumberArithmetic.apply("%", call.number(0), call.number(1)));
        registry.add("DIV0 DIV0NULL", 2, 2, NumberFunctions::divideOrZero);
        for (String name : "SQRT CBRT EXP SIN COS TAN ASIN ACOS ATAN SINH COSH TANH ASINH ACOSH ATANH DEGREES RADIANS"
                .split(" ", -1)) {
            registry.add(name, REAL, name + "(#0)", REAL);
        }
        registry.add("COT", REAL, "CASE WHEN #0 = 0 THEN CAST('inf' AS DOUBLE) ELSE cot(#0) END", REAL);
        registry.add("FACTORIAL", ColumnType.number(37, 0), "factorial(CAST(#0 AS INTEGER))", TypedSql.COUNT);
        registry.add("LN", REAL, "ln(#0)", REAL);
        registry.add("LOG", REAL, "ln(#1) / ln(#0)", REAL, REAL);
        registry.add("POWER POW", REAL, "pow(#0, #1)", REAL, REAL);
        registry.add("SQUARE", REAL, "pow(#0, 2)", REAL);
        registry.add("ATAN2", REAL, "atan2(#0, #1)", REAL, REAL);
        registry.add(
                "WIDTH_BUCKET",
                TypedSql.COUNT,
                "CASE WHEN if(#1 < #2, #0 < #1, #0 > #1) THEN 0 WHEN if(#1 < #2, #0 >= #2, #0 <= #2) THEN #3 + 1"
                        + " ELSE floor((#0 - #1) * #3 / (#2 - #1)) + 1 END",
                REAL,
                REAL,
                REAL,
                TypedSql.COUNT);
        registry.add("PI", REAL, "pi()");
        addBitwise(registry, "BITAND BIT_AND", "#0 & #1");
        addBitwise(registry, "BITOR BIT_OR", "#0 | #1");
        addBitwise(registry, "BITXOR BIT_XOR", "xor(#0, #1)");
        addBitwise(registry, "BITSHIFTLEFT BIT_SHIFTLEFT", "#0 * (CAST(1 AS HUGEINT) << #1)");
        addBitwise(registry, "BITSHIFTRIGHT BIT_SHIFTRIGHT", "#0 >> #1");
        addBitwise(registry, "GETBIT", "(#0 >> #1) & 1");
        registry.add("BITNOT BIT_NOT", 1, 1, call -> TypedSql.of(INTEGER, "-1 - #0", bits(call, 0)));

        registry.add("HASH", 1, BuiltinFunctions.ANY_NUMBER, call -> hash(call.arguments()));
        registry.add("SEQ1 SEQ2", 0, 1, NumberFunctions::wrappingSequence);
        registry.add("SEQ4", 0, 1, call -> call.rowNumber().withType(ColumnType.number(10, 0)));
        registry.add("SEQ8", 0, 1, call -> call.converter().cast(call.rowNumber(), SIGNED_64_BITS));
        registry.add(
                "RANDOM",
                0,
                0,
                call -> new TypedSql("(" + SIGNED.formatted("hash(random())") + ")", SIGNED_64_BITS, null, true));
        registry.add("RANDOM", 1, 1, call -> hash(List.of(call.argument(0, INTEGER), call.rowNumber())));
        registry.add(
                "RANDSTR",
                ColumnType.TEXT,
                "array_to_string(list_transform(range(#0), lambda place: '" + LETTERS_AND_DIGITS
                        + "'[CAST(hash(hash(#1, place)) % 62 AS BIGINT) + 1]), '')",
                TypedSql.COUNT,
                INTEGER);
        registry.add("UNIFORM", 3, 3, NumberFunctions::uniform);
        registry.add(
                "NORMAL",
                REAL,
                "#0 + #1 * sqrt(-2 * ln((hash(#2) + 1.0::DOUBLE) / 2 ** 64)) * cos(2 * pi() * hash(hash(#2)) / 2 ** 64)",
                REAL,
                REAL,
                INTEGER);
    }

    /**
     * Equal numbers get the same hash whatever their types. The values differ from Snowflake's, whose algorithm is not
     * public.
     */
    static TypedSql hash(List<TypedSql> arguments) {
        List<TypedSql> hashes = arguments.stream()
                .map(argument -> TypedSql.of(INTEGER, hashTemplate(argument.type()), argument))
                .toList();
        // DuckDB mixes several values poorly, so the result is hashed again. The constant keeps 0 from hashing to 0.
        return TypedSql.of(
                SIGNED_64_BITS,
                SIGNED.formatted("hash(hash(1, " + TypedSql.placeholders(0, hashes.size(), ", ") + "))"),
                hashes);
    }

    private static String hashTemplate(ColumnType type) {
        // DuckDB combines the halves of a 128-bit number with XOR, which gives -1 the hash of 0. The sign tells them
        // apart.
        String whole = "hash(#0 < 0, TRY_CAST(#0 AS HUGEINT))";
        if (type.kind() == ColumnType.Kind.REAL) {
            return "CASE WHEN #0 <> TRY_CAST(#0 AS HUGEINT) OR abs(#0) > 1e38 THEN hash(#0) ELSE " + whole + " END";
        }
        if (type.kind() != ColumnType.Kind.FIXED) {
            return "hash(#0)";
        }
        // The digits are hashed, since a double would lose those after the sixteenth.
        return type.scale() == 0
                ? whole
                : "CASE WHEN #0 <> trunc(#0) THEN hash(rtrim(CAST(#0 AS VARCHAR), '0')) ELSE " + whole + " END";
    }

    private static TypedSql uniform(FunctionCall call) {
        List<TypedSql> bounds = call.converter().unify(List.of(call.number(0), call.number(1)));
        ColumnType type = bounds.get(0).type();
        String template = type.kind() == ColumnType.Kind.FIXED && type.scale() == 0
                ? "#0 + CAST(hash(#2) % CAST(#1 - #0 + 1 AS UBIGINT) AS BIGINT)"
                : "#0 + (#1 - #0) * (hash(#2) / 2 ** 64)";
        return castTo(type, template, bounds.get(0), bounds.get(1), call.argument(2, INTEGER));
    }

    private static TypedSql divideOrZero(FunctionCall call) {
        TypedSql divisor = call.number(1);
        TypedSql quotient =
                NumberArithmetic.apply("/", call.number(0), TypedSql.of(divisor.type(), "nullif(#0, 0)", divisor));
        String zero = call.name().equals("DIV0") ? "#1 = 0" : "coalesce(#1, 0) = 0";
        return castTo(
                quotient.type(),
                "CASE WHEN " + zero + " AND #0 IS NOT NULL THEN 0 ELSE #2 END",
                call.number(0),
                divisor,
                quotient);
    }

    private static void addBitwise(BuiltinFunctions registry, String names, String template) {
        registry.add(names, 2, 2, call -> TypedSql.of(INTEGER, template, bits(call, 0), bits(call, 1)));
    }

    private static TypedSql bits(FunctionCall call, int index) {
        if (call.argument(index).kind() == ColumnType.Kind.BINARY) {
            throw SqlError.unsupported(call.name() + " of binary values");
        }
        return call.argument(index, INTEGER);
    }

    /** Documented: after its highest value, the sequence goes on from 0, or with the argument 1 from its lowest. */
    private static TypedSql wrappingSequence(FunctionCall call) {
        int half = call.name().equals("SEQ1") ? 1 << 7 : 1 << 15;
        return TypedSql.of(
                ColumnType.number(call.name().equals("SEQ1") ? 3 : 5, 0),
                call.constantInteger(0, 0) == 0 ? "#0 % #1" : "(#0 + #1) % (2 * #1) - #1",
                call.rowNumber(),
                TypedSql.integer(half));
    }

    static TypedSql castTo(ColumnType type, String template, TypedSql... arguments) {
        return TypedSql.of(type, "CAST(" + template + " AS " + DuckTypeMapping.duckType(type) + ")", arguments);
    }
}
