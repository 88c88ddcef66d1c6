package dev.dagctl.emulator.engine.function;

import static dev.dagctl.emulator.result.ColumnType.TEXT;

import dev.dagctl.emulator.engine.types.TypedSql;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Regular expression functions. Each takes the subject and the pattern first; the positions of the other arguments
 * vary.
 */
final class RegexpFunctions {
    /** Marks where matches start and end. Unicode reserves this code point for such internal use. */
    private static final String MARK = "chr(1114111)";

    /** The pieces of a pattern that matter when looking for its groups. */
    private static final Pattern PATTERN_TOKEN = Pattern.compile("(?s)\\\\.|\\[\\^?]?(?:\\[:\\w+:]|\\\\.|[^]])*+]|.");

    private RegexpFunctions() {}

    static void addTo(BuiltinFunctions registry) {
        registry.add(
                "REGEXP_LIKE RLIKE",
                2,
                3,
                call -> TypedSql.of(
                        ColumnType.BOOLEAN,
                        "regexp_full_match(#0, #1)",
                        call.text(0),
                        withFlags(call, call.text(1), 2)));
        registry.add(
                "REGEXP_COUNT",
                2,
                4,
                call -> TypedSql.of(
                        TypedSql.COUNT, "len(regexp_extract_all(#0, #1))", subject(call, 2), pattern(call, 3)));
        registry.add("REGEXP_SUBSTR", 2, 6, call -> TypedSql.of(TEXT, "#0[#1]", matches(call), occurrence(call)));
        registry.add(
                "REGEXP_SUBSTR_ALL REGEXP_EXTRACT_ALL",
                2,
                6,
                call -> TypedSql.of(ColumnType.ARRAY, "to_json(#0[#1:])", matches(call), occurrence(call)));
        registry.add("REGEXP_REPLACE", 2, 6, RegexpFunctions::replace);
        registry.add("REGEXP_INSTR", 2, 7, RegexpFunctions::position);
    }

    private static TypedSql matches(FunctionCall call) {
        // The 'e' parameter selects the first group, or the whole match if the pattern has no group.
        boolean firstGroup = parameters(call, 4).contains("e") && call.argumentCount() < 6 && hasGroup(call);
        return TypedSql.of(
                TEXT,
                "regexp_extract_all(#0, #1, " + call.constantInteger(5, firstGroup ? 1 : 0) + ")",
                subject(call, 2),
                pattern(call, 4));
    }

    private static TypedSql replace(FunctionCall call) {
        int occurrence = call.constantInteger(4, 0);
        if (occurrence < 0) {
            throw new SqlError(
                    100050,
                    "22023",
                    "Invalid parameter value: " + occurrence + ". Reason: Occurrence must be positive");
        }
        // With marks around each match, the n-th match is at place 2n of the list of pieces.
        long place = 2L * occurrence;
        String template = occurrence == 0
                ? "regexp_replace(#0, #1, #2, 'g')"
                : occurrence == 1
                        ? "regexp_replace(#0, #1, #2)"
                        : "CASE WHEN #0 || #1 || #2 IS NOT NULL THEN array_to_string(%s[:%s] || %s[%s:%4$s] || %1$s[%s:], '') END"
                                .formatted(pieces("'\\0'"), place - 1, pieces("#2"), place, place + 1);
        TypedSql replaced = TypedSql.of(
                TEXT,
                template,
                subject(call, 3),
                pattern(call, 5),
                call.argumentCount() > 2 ? call.text(2) : TypedSql.text(""));
        return call.argumentCount() > 3
                ? TypedSql.of(TEXT, "left(#0, #1 - 1) || #2", call.text(0), call.argument(3, TypedSql.COUNT), replaced)
                : replaced;
    }

    /** Returns SQL for a list that alternates between the text outside matches and this replacement of a match. */
    private static String pieces(String replacement) {
        return "string_split(regexp_replace(#0, #1, %s || %s || %1$s, 'g'), %1$s)".formatted(MARK, replacement);
    }

    private static TypedSql position(FunctionCall call) {
        TypedSql pattern = pattern(call, 5);
        String beforeMatch = "length(array_to_string(" + pieces("'\\0'") + "[:2 * #3 - 1], ''))";
        String beforeGroup = "0";
        int group = call.constantInteger(6, parameters(call, 5).contains("e") && hasGroup(call) ? 1 : 0);
        if (group > 0) {
            pattern = withFlags(call, TypedSql.text(withGroupBefore(call.constantText(1), group)), 5);
            beforeGroup = "length(regexp_extract_all(#0, #1, 1)[#3])";
        }
        String length = "length(regexp_extract_all(#0, #1, " + (group == 0 ? 0 : group + 1) + ")[#3])";
        return TypedSql.of(
                TypedSql.COUNT,
                "CASE WHEN len(regexp_extract_all(#0, #1)) < #3 THEN 0 ELSE #2 + " + beforeMatch + " + " + beforeGroup
                        + " + " + length + (call.constantInteger(4, 0) == 0 ? " * 0" : "") + " END",
                subject(call, 2),
                pattern,
                call.argumentCount() > 2 ? call.argument(2, TypedSql.COUNT) : TypedSql.integer(1),
                occurrence(call));
    }

    private static boolean hasGroup(FunctionCall call) {
        return PATTERN_TOKEN
                .matcher(call.constantText(1))
                .results()
                .anyMatch(token -> token.group().equals("("));
    }

    /** Puts all that precedes a group in a new first group, because DuckDB gives a group's text but not its place. */
    private static String withGroupBefore(String pattern, int group) {
        int depth = 0;
        int seen = 0;
        int start = -1;
        boolean simple = true;
        for (MatchResult token : PATTERN_TOKEN.matcher(pattern).results().toList()) {
            if (token.group().equals("(")) {
                if (!pattern.startsWith("?", token.end()) && ++seen == group && depth == 0) {
                    start = token.start();
                }
                depth++;
            } else if (token.group().equals(")")) {
                depth--;
                boolean repeated = token.end() < pattern.length() && "*+?{".indexOf(pattern.charAt(token.end())) >= 0;
                simple &= !(depth == 0 && start >= 0 && repeated);
            } else if (token.group().equals("|") && depth == 0) {
                simple = false;
            }
        }
        if (start < 0 || !simple) {
            throw SqlError.unsupported("REGEXP_INSTR of a group that is missing, nested, repeated or optional");
        }
        return "(" + pattern.substring(0, start) + ")" + pattern.substring(start);
    }

    private static TypedSql occurrence(FunctionCall call) {
        return call.argumentCount() > 3 ? call.argument(3, TypedSql.COUNT) : TypedSql.integer(1);
    }

    private static TypedSql subject(FunctionCall call, int positionAt) {
        return call.argumentCount() > positionAt
                ? TypedSql.of(TEXT, "substr(#0, #1)", call.text(0), call.argument(positionAt, TypedSql.COUNT))
                : call.text(0);
    }

    /** Documented: an empty pattern matches nothing, except in REGEXP_LIKE. */
    private static TypedSql pattern(FunctionCall call, int parametersAt) {
        return withFlags(call, TypedSql.of(TEXT, "if(#0 = '', '\\b\\B', #0)", call.text(1)), parametersAt);
    }

    private static TypedSql withFlags(FunctionCall call, TypedSql pattern, int parametersAt) {
        String parameters = parameters(call, parametersAt);
        String flags = (parameters.lastIndexOf('i') > parameters.lastIndexOf('c') ? "i" : "")
                + parameters.replaceAll("[^ms]", "");
        return flags.isEmpty() ? pattern : TypedSql.of(TEXT, "'(?" + flags + ")' || #0", pattern);
    }

    private static String parameters(FunctionCall call, int index) {
        String parameters = call.argumentCount() > index ? call.constantText(index) : "";
        if (!parameters.matches("[cimes]*")) {
            throw new SqlError(100050, "22023", "Invalid parameter value: " + parameters + ". Reason: Unknown option");
        }
        return parameters;
    }
}
