package dev.dagctl.importer.script;

import static dev.dagctl.sql.parse.TokenList.words;

import dev.dagctl.common.InvalidTextException;
import dev.dagctl.sql.ScriptSplitter;
import dev.dagctl.sql.parse.Lexer;
import dev.dagctl.sql.parse.Token;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Detects missing and stray semicolons, so that no statement is imported in part or as part of another. */
final class StatementBoundaryCheck {
    private static final String KIND =
            "(?:TASK|VIEW|STREAM|TABLE|DYNAMIC|MATERIALIZED|FUNCTION|PROCEDURE|SCHEMA|DATABASE|STAGE|WAREHOUSE|SESSION)\\s";

    /** Matches the start of a statement: reserved words, or word sequences that occur nowhere else. */
    private static final Pattern OPENING =
            Pattern.compile("(?i)(?:CREATE|GRANT|REVOKE)\\s++(?!CURRENT\\s++GRANTS\\b|OPTION\\b)"
                    + "|(?:ALTER|DROP|TRUNCATE)\\s++" + KIND
                    + "|COMMENT\\s++ON\\s++(?:COLUMN\\s|" + KIND + ")"
                    + "|USE\\s++(?:ROLE|DATABASE|SCHEMA|WAREHOUSE)\\s"
                    + "|(?:LIST|LS|REMOVE|RM|GET)\\s++@|PUT\\s++'?file://"
                    + "|EXECUTE\\s++(?:TASK|IMMEDIATE)\\s"
                    + "|SHOW\\s++(?:TASKS|VIEWS|STREAMS|TABLES|DYNAMIC|GRANTS)\\b"
                    + "|(?:INSERT|MERGE|COPY)\\s++INTO\\s|DELETE\\s++FROM\\s|UPDATE\\s++\\S++\\s++SET\\s"
                    + "|CALL\\s++(?!(?:IN|ON|USING|AND|OR|NOT|LIKE|WHERE|JOIN|AT|(?:UN)?PIVOT)\\b)[\\w.$\"]++\\(");

    /** After one of these tokens, a match of {@link #OPENING} is a body, a privilege or a name, not a new statement. */
    private static final Set<String> CONTINUING =
            words("AS GRANT REVOKE , ( . : ->> BEGIN THEN ELSE DO LOOP REPEAT EXPLAIN OR FOR WITH SELECT FROM JOIN");

    private static final Set<String> BEFORE_A_QUERY =
            words("; := -> RETURN CALLER UNION ALL DISTINCT NAME EXCEPT MINUS INTERSECT");
    private static final Set<String> NEVER_FIRST = words(
            "END ELSE ELSEIF EXCEPTION WHEN UNION EXCEPT MINUS INTERSECT FROM JOIN LEFT INNER WHERE AND OR ON GROUP"
                    + " HAVING QUALIFY ORDER LIMIT , )");
    private static final Pattern ONLY_BEGIN = Pattern.compile("(?i)BEGIN(?:\\s++(?:TRANSACTION|WORK))?");

    private static final String UNCLOSED_BLOCK = "a block is never closed, and takes the rest of the file with it";
    private static final String SEPARATE = "put a semicolon between them";

    private StatementBoundaryCheck() {}

    static boolean isAny(Token token, Set<String> words) {
        return words.contains(token.text().toUpperCase(Locale.ROOT));
    }

    /** Returns the indexes of the tokens that start another statement. Statements inside a block do not count. */
    static int[] missingSemicolons(String text, List<Token> tokens) {
        int[] semicolons = IntStream.range(0, tokens.size())
                .filter(index -> tokens.get(index).is(";"))
                .toArray();
        IntStream outside = semicolons.length == 0
                ? IntStream.range(1, tokens.size())
                : IntStream.concat(
                        IntStream.range(1, semicolons[0]),
                        IntStream.range(semicolons[semicolons.length - 1] + 2, tokens.size())
                                .filter(index -> tokens.get(semicolons[semicolons.length - 1] + 1)
                                        .is("END")));
        // An anonymous procedure is followed by its CALL.
        boolean callsItself = IntStream.range(1, tokens.size())
                .anyMatch(index -> tokens.get(index).is("PROCEDURE")
                        && tokens.get(index - 1).is("AS"));
        return outside.filter(index -> tokens.get(index).type() == Token.Type.WORD
                        && !isAny(tokens.get(index - 1), CONTINUING)
                        && !(callsItself && tokens.get(index).is("CALL"))
                        && OPENING.matcher(text)
                                .region(tokens.get(index).start(), text.length())
                                .lookingAt())
                .toArray();
    }

    /** Whether a text that starts with this token can only be the continuation of another statement. */
    static boolean isFragment(Token first) {
        return isAny(first, NEVER_FIRST);
    }

    /** Throws {@link InvalidTextException} unless the text is exactly one complete statement. */
    static void requireOneStatement(String statement) {
        List<Token> tokens = Lexer.tokens(statement);
        if (tokens.stream().anyMatch(token -> token.type() == Token.Type.UNCLOSED)) {
            throw new InvalidTextException(
                    "a quote or comment is never closed, and takes the rest of the file with it", "close it");
        }
        if (ScriptSplitter.unclosedBlock(statement).isPresent()) {
            throw new InvalidTextException(UNCLOSED_BLOCK, "add its END");
        }
        if (ScriptSplitter.split(statement).size() > 1) {
            throw new InvalidTextException(
                    "a semicolon cuts it short", "remove the semicolon, or add the BEGIN that is missing");
        }
        if (missingSemicolons(statement, tokens).length > 0 || hasStrayQuery(tokens)) {
            throw new InvalidTextException("it runs into another statement", SEPARATE);
        }
    }

    /**
     * Reports a statement that has absorbed the following ones, since those are neither imported nor listed as skipped.
     */
    static void reportAbsorbedStatements(String text, List<Token> tokens, ScriptLocation location) {
        Token last = tokens.get(tokens.size() - 1);
        if (last.type() == Token.Type.UNCLOSED) {
            location.at(text, last.start())
                    .fail("a quote or comment is never closed, and takes the objects after it with it", "close it");
        } else if (ScriptSplitter.unclosedBlock(text).isPresent()) {
            location.fail(UNCLOSED_BLOCK, "add its END");
        } else if (IntStream.of(missingSemicolons(text, tokens))
                .anyMatch(index -> SupportedDdl.CHANGE
                        .matcher(text)
                        .region(tokens.get(index).start(), text.length())
                        .lookingAt())) {
            location.fail("this statement runs into another, which is not imported", SEPARATE);
        } else if (hasStrayQuery(tokens)) {
            location.warn("this statement runs into a query, which is skipped with it", SEPARATE);
        }
    }

    /** Rejects a body that is only BEGIN, which means that a semicolon has cut its block short. */
    static void rejectBareBegin(String body) {
        if (ONLY_BEGIN.matcher(body).matches()) {
            throw new InvalidTextException("its body is only " + body, "put its statements between BEGIN and END");
        }
    }

    /** Whether a SELECT occurs where no query is expected. Either a semicolon or a UNION may be missing. */
    private static boolean hasStrayQuery(List<Token> tokens) {
        int depth = 0;
        boolean awaited = false;
        boolean manyTables = false;
        for (int index = 1; index < tokens.size(); index++) {
            Token token = tokens.get(index);
            Token before = tokens.get(index - 1);
            depth += before.is("(") ? 1 : before.is(")") ? -1 : 0;
            if (depth != 0) {
                continue;
            }
            awaited |= before.is("INSERT") || before.is("WITH") || before.is("EXPLAIN");
            manyTables |= (token.is("ALL") || token.is("FIRST")) && (before.is("INSERT") || before.is("OVERWRITE"));
            if (token.is("SELECT") && !awaited && !isAny(before, CONTINUING) && !isAny(before, BEFORE_A_QUERY)) {
                return true;
            }
            if (token.is("SELECT") || token.is(";") || (token.is("VALUES") && !manyTables)) {
                awaited = false;
                manyTables = false;
            }
        }
        return false;
    }
}
