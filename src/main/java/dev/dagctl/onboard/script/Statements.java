package dev.dagctl.onboard.script;

import dev.dagctl.sql.Lexer;
import dev.dagctl.sql.Script;
import dev.dagctl.sql.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts a script into statements as its author meant them, where a semicolon is missing or a note was pasted in. */
final class Statements {
    private static final int MAX_PASTED_NOTES = 20;
    private static final Pattern HASH_LINES = Pattern.compile("(?:[ \\t]*+#[^\\n]*+\\n?)++");
    private static final Set<String> BEFORE_NESTED =
            Set.of("AS", "GRANT", "REVOKE", ",", "BEGIN", "THEN", "ELSE", "DO", "LOOP", "EXPLAIN");

    record Statement(String text, Spot spot) {}

    private Statements() {}

    static List<Statement> of(String text, Spot top) {
        List<Statement> statements = new ArrayList<>();
        for (Script.Statement statement : Script.split(text)) {
            separate(statement.sql().text(), top.below(statement.line() - 1), statements);
        }
        return statements;
    }

    /** Such lines may hold a stray quote, so after each run of them the text is read afresh. */
    static String withoutHashLines(String script, Spot top) {
        String text = script;
        for (int notes = 0; notes < MAX_PASTED_NOTES && text.contains("#"); notes++) {
            String now = text;
            Optional<Token> hash = Lexer.tokens(now).stream()
                    .filter(token -> token.is("#") && startsLine(now, token))
                    .findFirst();
            Matcher lines = HASH_LINES.matcher(now);
            if (hash.isEmpty() || !lines.find(hash.get().start())) {
                break;
            }
            top.at(now, lines.start()).warn("lines that start with # are not SQL, and are skipped", "");
            text = now.substring(0, lines.start())
                    + "\n".repeat(Spot.lineEnds(lines.group()))
                    + now.substring(lines.end());
        }
        return text;
    }

    private static boolean startsLine(String text, Token token) {
        int before = token.start() - 1;
        while (before >= 0 && (text.charAt(before) == ' ' || text.charAt(before) == '\t')) {
            before--;
        }
        return before < 0 || text.charAt(before) == '\n';
    }

    private static void separate(String text, Spot first, List<Statement> statements) {
        List<Token> tokens = Lexer.tokens(text);
        Spot spot = first;
        int start = 0;
        // Past a semicolon we are inside a block, whose statements are its own.
        for (int index = 1; index < tokens.size() && !tokens.get(index).is(";"); index++) {
            Token token = tokens.get(index);
            if (startsLine(text, token)
                    && startsStatement(text, tokens, index)
                    && !BEFORE_NESTED.contains(tokens.get(index - 1).text().toUpperCase(Locale.ROOT))) {
                statements.add(new Statement(
                        text.substring(start, tokens.get(index - 1).end()), spot));
                spot = spot.below(Spot.lineEnds(text.substring(start, token.start())));
                spot.warn("the statement before this one lacks its semicolon", "");
                start = token.start();
            }
        }
        statements.add(new Statement(text.substring(start), spot));
    }

    private static boolean startsStatement(String text, List<Token> tokens, int index) {
        Token token = tokens.get(index);
        return token.is("CREATE")
                ? Head.CREATION
                        .matcher(text)
                        .region(token.start(), text.length())
                        .lookingAt()
                : (token.is("ALTER") || token.is("EXECUTE"))
                        && index + 1 < tokens.size()
                        && tokens.get(index + 1).is("TASK");
    }
}
