package dev.dagctl.emulator.engine.function;

import static dev.dagctl.emulator.engine.types.TypedSql.COUNT;
import static dev.dagctl.emulator.result.ColumnType.BINARY;
import static dev.dagctl.emulator.result.ColumnType.TEXT;

import dev.dagctl.emulator.engine.computed.ComputedFunction;
import dev.dagctl.emulator.engine.types.BinaryFormats;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Functions on bytes: encodings, digests, and the string functions that also take binary values. */
final class BinaryFunctions {
    private static final Set<String> ALSO_ON_BYTES =
            Set.of(("CONCAT CONCAT_WS INSERT LPAD RPAD REVERSE CHARINDEX POSITION"
                            + " CONTAINS ENDSWITH STARTSWITH LEFT RIGHT SUBSTR SUBSTRING")
                    .split(" ", -1));

    private BinaryFunctions() {}

    static void addTo(BuiltinFunctions registry) {
        registry.add("OCTET_LENGTH", 1, 1, call -> TypedSql.of(COUNT, "octet_length(#0)", bytes(call)));
        registry.add("BIT_LENGTH", 1, 1, call -> TypedSql.of(COUNT, "8 * octet_length(#0)", bytes(call)));
        registry.add("MD5 MD5_HEX", 1, 1, call -> TypedSql.of(ColumnType.text(32), "md5(#0)", bytes(call)));
        registry.add("MD5_BINARY", 1, 1, call -> TypedSql.of(BINARY, "unhex(md5(#0))", bytes(call)));
        registry.add(
                "MD5_NUMBER_UPPER64 MD5_NUMBER_LOWER64",
                1,
                1,
                call -> TypedSql.of(
                        ColumnType.number(20, 0),
                        "CAST('0x' || " + (call.name().contains("UPPER") ? "left" : "right")
                                + "(md5(#0), 16) AS UBIGINT)",
                        bytes(call)));
        registry.add("SHA1 SHA1_HEX", 1, 1, call -> TypedSql.of(ColumnType.text(40), "sha1(#0)", bytes(call)));
        registry.add("SHA1_BINARY", 1, 1, call -> TypedSql.of(BINARY, "unhex(sha1(#0))", bytes(call)));
        registry.add("SHA2 SHA2_HEX", 1, 2, BinaryFunctions::sha2);
        registry.add("SHA2_BINARY", 1, 2, call -> TypedSql.of(BINARY, "unhex(#0)", sha2(call)));
        registry.add(
                "HEX_ENCODE",
                1,
                2,
                call -> TypedSql.of(TEXT, call.constantInteger(1, 1) == 0 ? "lower(hex(#0))" : "hex(#0)", bytes(call)));
        registry.add("BASE64_ENCODE", 1, 1, call -> TypedSql.of(TEXT, "base64(#0)", bytes(call)));
        for (String format : List.of("HEX", "BASE64")) {
            registry.add(
                    "%s_DECODE_BINARY TRY_%1$s_DECODE_BINARY %1$s_DECODE_STRING TRY_%1$s_DECODE_STRING"
                            .formatted(format),
                    1,
                    1,
                    call -> {
                        boolean orNull = call.name().startsWith("TRY_");
                        TypedSql bytes = BinaryFormats.parse(call.text(0), format, orNull);
                        return call.name().endsWith("BINARY") ? bytes : BinaryFormats.format(bytes, "UTF-8", orNull);
                    });
        }
    }

    /**
     * Translates a call. If it is of a string function on binary values, each byte is replaced by one letter, so that
     * the translation for text serves for both.
     */
    static TypedSql onTextOrBytes(FunctionCall call, Function<FunctionCall, TypedSql> translation) {
        if (!ALSO_ON_BYTES.contains(call.name()) || call.argument(0).kind() != ColumnType.Kind.BINARY) {
            return translation.apply(call);
        }
        if ((call.name().endsWith("PAD") && call.argumentCount() < 3)
                || call.arguments().stream()
                        .anyMatch(argument -> argument.kind() == ColumnType.Kind.TEXT && !argument.isUntyped())) {
            throw call.invalidArgumentTypes();
        }
        TypedSql result = translation.apply(call.withArguments(call.arguments().stream()
                .map(argument -> argument.kind() == ColumnType.Kind.BINARY
                        ? TypedSql.of(TEXT, ComputedFunction.BYTES_TO_LETTERS.call("hex(#0)"), argument)
                        : argument)
                .toList()));
        return result.kind() == ColumnType.Kind.TEXT
                ? TypedSql.of(BINARY, "unhex(" + ComputedFunction.LETTERS_TO_BYTES.call("#0") + ")", result)
                : result;
    }

    private static TypedSql bytes(FunctionCall call) {
        return call.argument(0).kind() == ColumnType.Kind.BINARY
                ? call.argument(0)
                : TypedSql.of(BINARY, "encode(#0)", call.text(0));
    }

    private static TypedSql sha2(FunctionCall call) {
        int bits = call.constantInteger(1, 256);
        if (!List.of(224, 256, 384, 512).contains(bits)) {
            throw SqlError.compilation(1008, "22023", "invalid value [" + bits + "] for parameter 'digest size'");
        }
        return TypedSql.of(
                ColumnType.text(128),
                bits == 256 ? "sha256(#0)" : ComputedFunction.DIGEST.call("hex(#0)", "'SHA-" + bits + "'"),
                bytes(call));
    }
}
