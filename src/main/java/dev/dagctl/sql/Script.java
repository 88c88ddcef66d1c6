package dev.dagctl.sql;

import java.util.ArrayList;
import java.util.List;

/** Cuts a script at the semicolons that end its statements. A Scripting block is one statement, quoted or bare. */
public final class Script {
    /** A statement without the comments around it, and the line, counted from 1, of its first word. */
    public record Statement(UserSql sql, int line) {}

    private Script() {}

    /** Never fails: a quote or block that is left open takes the rest of the text with it. */
    public static List<Statement> split(String text) {
        Tokens tokens = new Tokens(text);
        List<Statement> statements = new ArrayList<>();
        int line = 1;
        int counted = 0;
        for (Outline.Span span : new Outline(tokens).statements()) {
            int start = tokens.get(span.from()).start();
            for (; counted < start; counted++) {
                line += text.charAt(counted) == '\n' ? 1 : 0;
            }
            String written = text.substring(start, tokens.get(span.to() - 1).end());
            statements.add(new Statement(new UserSql(written), line));
        }
        return List.copyOf(statements);
    }
}
