package dev.dagctl.sql.parse;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Recognizes the SQL that dagctl generated in what an account returns. An account may reformat it, so only its tokens are
 * compared: whitespace, comments, the case of words and parentheses around a whole condition do not matter.
 */
public final class GeneratedSql {
    private GeneratedSql() {}

    /** Whether the SQL starts with the tokens of {@code start}. */
    public static boolean startsWith(String sql, String start) {
        List<Token> expected = Lexer.tokens(start);
        return occursAt(Lexer.firstTokens(sql, expected.size()), 0, expected);
    }

    /** Returns the part of a condition between these two texts, with its comments, or empty if it has another form. */
    public static Optional<String> between(String condition, String start, String end) {
        TokenList tokens = new TokenList(condition);
        int from = 0;
        int to = tokens.size();
        while (tokens.is(from, "(") && tokens.isGroup(from) && tokens.after(from) == to) {
            from++;
            to--;
        }
        List<Token> before = Lexer.tokens(start);
        List<Token> after = Lexer.tokens(end);
        int first = from + before.size();
        int last = to - after.size();
        return first < last && occursAt(tokens.asList(), from, before) && occursAt(tokens.asList(), last, after)
                ? Optional.of(condition
                        .substring(tokens.get(first - 1).end(), tokens.get(last).start())
                        .strip())
                : Optional.empty();
    }

    private static boolean occursAt(List<Token> tokens, int from, List<Token> expected) {
        return from + expected.size() <= tokens.size()
                && IntStream.range(0, expected.size())
                        .allMatch(index -> isSame(tokens.get(from + index), expected.get(index)));
    }

    private static boolean isSame(Token token, Token expected) {
        return expected.type() == Token.Type.WORD
                ? token.is(expected.text())
                : token.type() == expected.type() && token.value().equals(expected.value());
    }
}
