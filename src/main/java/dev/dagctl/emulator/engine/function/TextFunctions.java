package dev.dagctl.emulator.engine.function;

import static dev.dagctl.emulator.engine.types.TypedSql.COUNT;
import static dev.dagctl.emulator.result.ColumnType.BOOLEAN;
import static dev.dagctl.emulator.result.ColumnType.TEXT;

import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import java.util.List;
import java.util.stream.IntStream;

/** String functions, other than those for regular expressions. */
final class TextFunctions {
    /**
     * Snowflake treats position 0 as 1, and returns an empty string for a start before the text or a negative length.
     */
    private static final String FROM_POSITION =
            "CASE WHEN #1 < -length(#0) THEN '' ELSE substr(#0, if(#1 = 0, 1, #1)) END";

    private static final String WORD_DELIMITERS = "\\s!?@\"^#$&~_,.:;+\\-*%/|\\\\\\[\\](){}<>";

    private TextFunctions() {}

    static void addTo(BuiltinFunctions registry) {
        registry.add("UPPER", TEXT, "upper(#0)", TEXT);
        registry.add("LOWER", TEXT, "lower(#0)", TEXT);
        registry.add(
                "INITCAP",
                1,
                1,
                call -> TypedSql.of(
                        TEXT,
                        "array_to_string(list_transform(regexp_extract_all(#0, #1), lambda word: upper(word[1]) || lower(word[2:])), '')",
                        call.text(0),
                        TypedSql.text("[" + WORD_DELIMITERS + "]|[^" + WORD_DELIMITERS + "]+")));
        registry.add(
                "LENGTH LEN",
                1,
                1,
                call -> call.argument(0).kind() == ColumnType.Kind.BINARY
                        ? TypedSql.of(COUNT, "octet_length(#0)", call.argument(0))
                        : TypedSql.of(COUNT, "length(#0)", call.text(0)));
        registry.add("OCTET_LENGTH", COUNT, "strlen(#0)", TEXT);
        registry.add("COLLATE", 2, 2, TextFunctions::withoutCollation);
        registry.add("REVERSE", TEXT, "reverse(#0)", TEXT);
        for (String name : List.of("TRIM", "LTRIM", "RTRIM")) {
            registry.add(name, TEXT, name + "(#0, ' ')", TEXT);
            registry.add(name, TEXT, name + "(#0, #1)", TEXT, TEXT);
        }
        for (String name : List.of("LPAD", "RPAD")) {
            registry.add(name, TEXT, name + "(#0, CAST(#1 AS INTEGER), ' ')", TEXT, COUNT);
            registry.add(name, TEXT, name + "(#0, CAST(#1 AS INTEGER), #2)", TEXT, COUNT, TEXT);
        }
        registry.add("LEFT", TEXT, "left(#0, if(#1 < 0, 0, #1))", TEXT, COUNT);
        registry.add("RIGHT", TEXT, "right(#0, if(#1 < 0, 0, #1))", TEXT, COUNT);
        registry.add("SUBSTR SUBSTRING", TEXT, FROM_POSITION, TEXT, COUNT);
        registry.add("SUBSTR SUBSTRING", TEXT, "left(" + FROM_POSITION + ", if(#2 < 0, 0, #2))", TEXT, COUNT, COUNT);
        registry.add("INSERT", TEXT, "left(#0, #1 - 1) || #3 || substr(#0, #1 + #2)", TEXT, COUNT, COUNT, TEXT);
        registry.add("REPLACE", TEXT, "replace(#0, #1, '')", TEXT, TEXT);
        registry.add("REPLACE", TEXT, "replace(#0, #1, #2)", TEXT, TEXT, TEXT);
        registry.add("TRANSLATE", TEXT, "translate(#0, #1, #2)", TEXT, TEXT, TEXT);
        registry.add("REPEAT", TEXT, "repeat(#0, #1)", TEXT, COUNT);
        registry.add("SPACE", TEXT, "repeat(' ', #0)", COUNT);
        registry.add(
                "CONCAT",
                1,
                BuiltinFunctions.ANY_NUMBER,
                call -> concatenate(call, TypedSql.placeholders(0, call.argumentCount(), " || ")));
        registry.add(
                "CONCAT_WS",
                2,
                BuiltinFunctions.ANY_NUMBER,
                call -> concatenate(call, TypedSql.placeholders(1, call.argumentCount(), " || #0 || ")));
        registry.add("CONTAINS", BOOLEAN, "contains(#0, #1)", TEXT, TEXT);
        registry.add("STARTSWITH", BOOLEAN, "starts_with(#0, #1)", TEXT, TEXT);
        registry.add("ENDSWITH", BOOLEAN, "ends_with(#0, #1)", TEXT, TEXT);
        for (String name : List.of("LIKE", "ILIKE")) {
            registry.add(name, BOOLEAN, "#0 " + name + " #1", TEXT, TEXT);
            registry.add(name, BOOLEAN, "#0 " + name + " #1 ESCAPE #2", TEXT, TEXT, TEXT);
        }
        registry.add("POSITION CHARINDEX", COUNT, "instr(#1, #0)", TEXT, TEXT);
        registry.add(
                "POSITION CHARINDEX",
                COUNT,
                "if(instr(substr(#1, #2), #0) = 0, 0, instr(substr(#1, #2), #0) + #2 - 1)",
                TEXT,
                TEXT,
                COUNT);
        registry.add(
                "SPLIT",
                ColumnType.ARRAY,
                "CASE WHEN #0 || #1 IS NOT NULL THEN to_json(if(#1 = '', [#0], string_split(#0, #1))) END",
                TEXT,
                TEXT);
        registry.add(
                "SPLIT_PART",
                TEXT,
                "CASE WHEN #0 || #1 || #2 IS NULL THEN NULL WHEN #1 = '' THEN if(abs(#2) <= 1, #0, '') ELSE split_part(#0, #1, if(#2 = 0, 1, #2)) END",
                TEXT,
                TEXT,
                COUNT);
        registry.add(
                "STRTOK",
                1,
                3,
                call -> TypedSql.of(
                        TEXT,
                        "#0[if(#1 < 1, NULL, #1)]",
                        tokens(call),
                        call.argumentCount() > 2 ? call.argument(2, COUNT) : TypedSql.integer(1)));
        registry.add("STRTOK_TO_ARRAY", 1, 2, call -> TypedSql.of(ColumnType.ARRAY, "to_json(#0)", tokens(call)));
        registry.add("ASCII UNICODE", 1, 1, call -> TypedSql.of(COUNT, "CAST(ascii(#0) AS BIGINT)", call.text(0)));
        registry.add("CHR CHAR", TEXT, "chr(CAST(#0 AS INTEGER))", COUNT);
        registry.add("EDITDISTANCE", COUNT, "levenshtein(#0, #1)", TEXT, TEXT);
        registry.add("MD5 MD5_HEX", ColumnType.text(32), "md5(#0)", TEXT);
        registry.add("MD5_BINARY", ColumnType.BINARY, "unhex(md5(#0))", TEXT);
        registry.add("SHA1 SHA1_HEX", ColumnType.text(40), "sha1(#0)", TEXT);
        registry.add("SHA2 SHA2_HEX", 1, 2, TextFunctions::sha2);
        registry.add("HEX_ENCODE", 1, 1, call -> TypedSql.of(TEXT, "hex(#0)", bytes(call)));
        registry.add("BASE64_ENCODE", 1, 1, call -> TypedSql.of(TEXT, "base64(#0)", bytes(call)));
        registry.add("HEX_DECODE_STRING", TEXT, "decode(#0)", ColumnType.BINARY);
        registry.add("BASE64_DECODE_STRING", TEXT, "decode(from_base64(#0))", TEXT);
        registry.add(
                "UUID_STRING", 0, 0, call -> new TypedSql("CAST(uuid() AS VARCHAR)", ColumnType.text(36), null, true));
    }

    /** Concatenates with {@code ||}, because Snowflake's CONCAT is NULL if any part is. */
    private static TypedSql concatenate(FunctionCall call, String template) {
        return TypedSql.of(
                TEXT,
                template,
                IntStream.range(0, call.argumentCount()).mapToObj(call::text).toList());
    }

    /** Splits text into a DuckDB list of tokens. Each character of the second argument is a delimiter. */
    private static TypedSql tokens(FunctionCall call) {
        return TypedSql.of(
                ColumnType.ARRAY,
                "regexp_extract_all(#0, if(#1 = '', '(?s).+', '[^' || regexp_escape(#1) || ']+'))",
                call.text(0),
                call.argumentCount() > 1 ? call.text(1) : TypedSql.text(" "));
    }

    /** Only the empty specification is supported. It removes the collation, so text compares by code point. */
    private static TypedSql withoutCollation(FunctionCall call) {
        if (!call.constantText(1).isEmpty()) {
            throw SqlError.unsupported("COLLATE with a collation");
        }
        return call.text(0);
    }

    private static TypedSql bytes(FunctionCall call) {
        return call.argument(0).kind() == ColumnType.Kind.BINARY
                ? call.argument(0)
                : TypedSql.of(ColumnType.BINARY, "encode(#0)", call.text(0));
    }

    private static TypedSql sha2(FunctionCall call) {
        if (call.constantInteger(1, 256) != 256) {
            throw SqlError.unsupported("SHA2 of other than 256 bits");
        }
        return TypedSql.of(ColumnType.text(128), "sha256(#0)", bytes(call));
    }
}
