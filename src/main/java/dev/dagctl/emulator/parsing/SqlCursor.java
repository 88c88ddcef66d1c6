package dev.dagctl.emulator.parsing;

import dev.dagctl.emulator.parsing.SqlToken.Kind;
import dev.dagctl.emulator.result.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * A cursor over the tokens of SQL text, for hand-written parsers. Keywords are given in upper case. A method that finds
 * an unexpected token throws Snowflake's syntax error for that token.
 */
public final class SqlCursor {
    private static final int MAX_NAME_PARTS = 3;

    private final String source;
    private final List<SqlToken> tokens;
    private int index;

    public SqlCursor(String source) {
        this.source = source;
        this.tokens = SqlTokenizer.tokenize(source);
    }

    public String source() {
        return source;
    }

    public SqlToken peek() {
        return peek(0);
    }

    /** Returns the token this many places ahead, or the END token if there are not that many. */
    public SqlToken peek(int ahead) {
        return tokens.get(Math.min(index + ahead, tokens.size() - 1));
    }

    /** Returns the token that was consumed last. */
    public SqlToken previous() {
        return tokens.get(Math.max(0, index - 1));
    }

    /** Consumes the next token, which must not be END. */
    public SqlToken next() {
        if (peek().kind() == Kind.END) {
            throw peek().unexpected();
        }
        return tokens.get(index++);
    }

    /** Whether these keywords or symbols come next, in this order. */
    public boolean at(String... sequence) {
        for (int ahead = 0; ahead < sequence.length; ahead++) {
            if (!peek(ahead).is(sequence[ahead])) {
                return false;
            }
        }
        return true;
    }

    /** Consumes the whole sequence if it is next, and otherwise nothing. */
    public boolean accept(String... sequence) {
        boolean found = at(sequence);
        if (found) {
            index += sequence.length;
        }
        return found;
    }

    public void expect(String... sequence) {
        for (String expected : sequence) {
            if (!accept(expected)) {
                throw unexpected();
            }
        }
    }

    public SqlToken expect(Kind kind) {
        if (peek().kind() != kind) {
            throw unexpected();
        }
        return next();
    }

    /** Whether only semicolons are left. */
    public boolean atEnd() {
        int ahead = 0;
        while (peek(ahead).is(";")) {
            ahead++;
        }
        return peek(ahead).kind() == Kind.END;
    }

    public void expectEnd() {
        if (!atEnd()) {
            throw unexpected();
        }
    }

    /** Returns the error for the next token: a syntax error, unless it is part of a form that only the emulator lacks. */
    public SqlError unexpected() {
        return UnsupportedSyntax.at(tokens, index).map(SqlError::unsupported).orElseGet(peek()::unexpected);
    }

    /** Consumes a single-part name, and returns it as Snowflake stores it. */
    public String identifier() {
        if (!peek().isName()) {
            throw unexpected();
        }
        return next().value();
    }

    /** Consumes a dotted name, or {@code IDENTIFIER('text')}. */
    public QualifiedName qualifiedName() {
        if (at("IDENTIFIER", "(") && peek(2).kind() == Kind.STRING) {
            expect("IDENTIFIER", "(");
            QualifiedName name = QualifiedName.parse(string());
            expect(")");
            return name;
        }
        List<String> parts = new ArrayList<>(List.of(identifier()));
        if (accept(".", ".")) {
            parts.addAll(List.of("PUBLIC", identifier()));
        }
        while (parts.size() < MAX_NAME_PARTS && accept(".")) {
            parts.add(identifier());
        }
        return new QualifiedName(parts);
    }

    public String string() {
        return expect(Kind.STRING).value();
    }

    /** Consumes an integer, which may be negative. */
    public long integer() {
        String sign = accept("-") ? "-" : "";
        SqlToken digits = expect(Kind.NUMBER);
        try {
            return Long.parseLong(sign + digits.value());
        } catch (NumberFormatException notWhole) {
            throw digits.unexpected();
        }
    }

    /** Consumes one or more comma-separated items. */
    public <T> List<T> commaSeparated(Supplier<T> item) {
        List<T> items = new ArrayList<>();
        do {
            items.add(item.get());
        } while (accept(","));
        return List.copyOf(items);
    }

    /** Consumes a pair of parentheses with their contents, and returns the text inside. */
    public String parenthesized() {
        expect("(");
        int start = previous().end();
        for (int depth = 1; depth > 0; ) {
            SqlToken token = next();
            depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
        }
        return source.substring(start, previous().start());
    }

    /** Consumes the remaining text and returns it as written, without closing semicolons or comments at either end. */
    public String rest() {
        SqlToken first = peek();
        while (!atEnd()) {
            index++;
        }
        return textFrom(first);
    }

    /** Returns the source text from this token through the one that was consumed last. */
    public String textFrom(SqlToken first) {
        return index == 0
                ? ""
                : source.substring(
                        first.start(), Math.max(first.start(), previous().end()));
    }

    /** Returns the current position, for {@link #reset}. */
    public int mark() {
        return index;
    }

    public void reset(int mark) {
        index = mark;
    }
}
