package dev.dagctl.acceptance;

import dev.dagctl.sql.parse.Lexer;
import dev.dagctl.sql.parse.Token;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** One small change to the SQL in a file: the text from {@code start} to {@code end} becomes {@code replacement}. */
record SqlMutation(String file, int start, int end, String replacement) {
    private static final Map<String, String> REPLACEMENTS = Map.ofEntries(
            Map.entry("=", "<>"),
            Map.entry("<>", "="),
            Map.entry("<", "<="),
            Map.entry("<=", "<"),
            Map.entry(">", ">="),
            Map.entry(">=", ">"),
            Map.entry("+", "-"),
            Map.entry("-", "+"),
            Map.entry("*", "/"),
            Map.entry("/", "*"),
            Map.entry("AND", "OR"),
            Map.entry("OR", "AND"),
            Map.entry("LEFT", "INNER"),
            Map.entry("SUM", "MAX"),
            Map.entry("COUNT", "MAX"),
            Map.entry("MAX", "MIN"),
            Map.entry("MIN", "MAX"),
            Map.entry("MAX_BY", "MIN_BY"),
            Map.entry("DISTINCT", ""),
            Map.entry("WHERE", "WHERE TRUE OR"),
            Map.entry("HAVING", "HAVING TRUE OR"),
            Map.entry("QUALIFY", "QUALIFY TRUE OR"),
            Map.entry("DESC", "ASC"),
            Map.entry("ASC", "DESC"));
    private static final Set<String> OPERATORS = Set.of("<>", "<=", ">=", "=>", ":=");

    /** Lists every mutation of the SQL that lies between two offsets of a file's text. Some will not compile. */
    static List<SqlMutation> allIn(String file, String text, int from, int to) {
        List<Token> tokens = Lexer.tokens(text.substring(from, to));
        List<SqlMutation> mutations = new ArrayList<>();
        int done = 0;
        for (int index = 0; index < tokens.size(); index++) {
            Token token = tokens.get(index);
            int start = from + token.start();
            if (start < done) {
                continue;
            }
            String pair = text.substring(start, Math.min(start + 2, to));
            String word = OPERATORS.contains(pair) ? pair : token.text();
            int end = start + word.length();
            String upper = word.toUpperCase(Locale.ROOT);
            String replacement = REPLACEMENTS.get(upper);
            if (text.startsWith("COUNT(*)", start)) {
                end += "(*)".length();
                replacement = "MAX(1)";
            } else if (word.matches("[0-9]+(\\.[0-9]+)?")) {
                replacement = new BigDecimal(word).add(BigDecimal.ONE).toPlainString();
            } else if (word.startsWith("'")) {
                // Changing a leading digit keeps a date valid.
                replacement = word.matches("'[0-9].*")
                        ? "'" + (word.charAt(1) == '1' ? '2' : '1') + word.substring(2)
                        : "'z" + word.substring(1);
            } else if (upper.equals("JOIN") && !is(tokens, index - 1, "LEFT") && !is(tokens, index - 1, "CROSS")) {
                replacement = "LEFT JOIN";
            } else if (upper.equals("IS") && !is(tokens, index + 1, "NOT")) {
                replacement = "IS NOT";
            } else if (upper.equals("NOT") && is(tokens, index - 1, "IS")) {
                replacement = "";
            } else if (is(tokens, index - 2, "ORDER") && is(tokens, index + 1, ")")) {
                replacement = word + " DESC";
            }
            done = end;
            if (replacement != null) {
                mutations.add(new SqlMutation(file, start, end, replacement));
            }
        }
        return mutations;
    }

    private static boolean is(List<Token> tokens, int index, String word) {
        return index >= 0 && index < tokens.size() && tokens.get(index).is(word);
    }

    String applyTo(String text) {
        return text.substring(0, start) + replacement + text.substring(end);
    }

    String describe(String text) {
        long line = text.substring(0, end).lines().count();
        int column = start - text.lastIndexOf('\n', start);
        return "%s:%s:%s: \"%s\" became \"%s\"".formatted(file, line, column, text.substring(start, end), replacement);
    }
}
