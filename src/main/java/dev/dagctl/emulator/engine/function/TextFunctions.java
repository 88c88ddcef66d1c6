package dev.dagctl.emulator.engine.function;

import static dev.dagctl.emulator.engine.types.TypedSql.COUNT;
import static dev.dagctl.emulator.result.ColumnType.BOOLEAN;
import static dev.dagctl.emulator.result.ColumnType.TEXT;

import dev.dagctl.emulator.engine.computed.ComputedFunction;
import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** String functions, other than those for regular expressions and bytes. */
public final class TextFunctions {
    /**
     * Snowflake treats position 0 as 1, and returns an empty string for a start before the text or a negative length.
     */
    private static final String FROM_POSITION =
            "CASE WHEN #1 < -length(#0) THEN '' ELSE substr(#0, if(#1 = 0, 1, #1)) END";

    private static final String WORD_DELIMITERS = "\\s!?@\"^#$&~_,.:;+\\-*%/|\\\\\\[\\](){}<>";

    private TextFunctions() {}

    static void addTo(BuiltinFunctions registry) {
        // DuckDB maps each letter to one letter, so it gets the upper case of a German sharp s wrong.
        registry.add(
                "UPPER",
                TEXT,
                "CASE WHEN strlen(#0) = length(#0) THEN upper(#0) ELSE " + ComputedFunction.UPPER.call("#0") + " END",
                TEXT);
        registry.add("LOWER", TEXT, "lower(#0)", TEXT);
        registry.add("INITCAP", 1, 2, TextFunctions::capitalize);
        registry.add(
                "LENGTH LEN CHAR_LENGTH CHARACTER_LENGTH",
                1,
                1,
                call -> call.argument(0).kind() == ColumnType.Kind.BINARY
                        ? TypedSql.of(COUNT, "octet_length(#0)", call.argument(0))
                        : TypedSql.of(COUNT, "length(#0)", call.text(0)));
        registry.add("RTRIMMED_LENGTH", COUNT, "length(rtrim(#0, ' '))", TEXT);
        registry.add("COLLATE", 2, 2, TextFunctions::withoutCollation);
        registry.add("REVERSE", TEXT, "reverse(#0)", TEXT);
        for (String name : List.of("TRIM", "LTRIM", "RTRIM")) {
            registry.add(name, TEXT, name + "(#0, ' ')", TEXT);
            registry.add(name, TEXT, name + "(#0, #1)", TEXT, TEXT);
        }
        for (String name : List.of("LPAD", "RPAD")) {
            registry.add(name, TEXT, name + "(#0, CAST(#1 AS INTEGER), ' ')", TEXT, COUNT);
            registry.add(
                    name,
                    TEXT,
                    "CASE WHEN #2 = '' THEN left(#0, if(#1 < 0, 0, #1)) ELSE " + name
                            + "(#0, CAST(#1 AS INTEGER), #2) END",
                    TEXT,
                    COUNT,
                    TEXT);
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
        registry.add("UNICODE", COUNT, "ascii(#0)", TEXT);
        // Recorded by others: beyond ASCII, this gives the first byte of the character in UTF-8.
        registry.add("ASCII", COUNT, "CAST('0x0' || left(hex(encode(left(#0, 1))), 2) AS BIGINT)", TEXT);
        registry.add("CHR CHAR", TEXT, "chr(CAST(#0 AS INTEGER))", COUNT);
        String distance = "CAST(" + ComputedFunction.EDIT_DISTANCE.call("#0", "#1") + " AS BIGINT)";
        registry.add("EDITDISTANCE", COUNT, distance, TEXT, TEXT);
        registry.add(
                "EDITDISTANCE",
                COUNT,
                "CASE WHEN #0 || #1 || #2 IS NOT NULL THEN least(" + distance + ", greatest(#2, 0)) END",
                TEXT,
                TEXT,
                COUNT);
        registry.add(
                "JAROWINKLER_SIMILARITY",
                COUNT,
                "CAST(" + ComputedFunction.JARO_WINKLER.call("#0", "#1") + " AS BIGINT)",
                TEXT,
                TEXT);
    }

    /** Translates INITCAP. The text is split into delimiters, which stay as they are, and words. */
    private static TypedSql capitalize(FunctionCall call) {
        String delimiters = call.argumentCount() == 1
                ? WORD_DELIMITERS
                : call.constantText(1)
                        .codePoints()
                        .mapToObj(point -> "\\x{" + Integer.toHexString(point) + "}")
                        .collect(Collectors.joining());
        return TypedSql.of(
                TEXT,
                "array_to_string(list_transform(regexp_extract_all(#0, #1), lambda word:"
                        + " if(regexp_matches(word, #2), word, upper(word[1]) || lower(word[2:]))), '')",
                call.text(0),
                TypedSql.text(delimiters.isEmpty() ? "(?s).+" : "[" + delimiters + "]|[^" + delimiters + "]+"),
                TypedSql.text(delimiters.isEmpty() ? "^$" : "[" + delimiters + "]"));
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
        return tokens(call.text(0), call.argumentCount() > 1 ? call.text(1) : TypedSql.text(" "));
    }

    /** Returns a DuckDB list of the tokens between any of the delimiter characters. */
    public static TypedSql tokens(TypedSql text, TypedSql delimiters) {
        return TypedSql.of(
                ColumnType.ARRAY,
                "regexp_extract_all(#0, if(#1 = '', '(?s).+', '[^' || regexp_escape(#1) || ']+'))",
                text,
                delimiters);
    }

    /** Only the empty specification is supported. It removes the collation, so text compares by code point. */
    private static TypedSql withoutCollation(FunctionCall call) {
        if (!call.constantText(1).isEmpty()) {
            throw SqlError.unsupported("COLLATE with a collation");
        }
        return call.text(0);
    }
}
