package dev.dagctl.sql.parse;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The tokens of a text by index, with their brackets matched. An index out of range gives an empty token. */
public final class TokenList {
    private static final Token NONE = new Token(Token.Type.SYMBOL, "", 0);
    private static final String OPENING = "([{";
    private static final String CLOSING = ")]}";

    private final String text;
    private final List<Token> tokens;
    private final String[] keywords;
    private final int[] partners;

    public TokenList(String text) {
        this(text, Integer.MAX_VALUE);
    }

    /** Tokenizes only the start of the text. */
    public TokenList(String text, int maxTokens) {
        this.text = text;
        tokens = Lexer.firstTokens(text, maxTokens);
        keywords = new String[tokens.size()];
        partners = new int[tokens.size()];
        Arrays.setAll(partners, index -> index);
        Deque<Integer> open = new ArrayDeque<>();
        for (int index = 0; index < tokens.size(); index++) {
            Token token = tokens.get(index);
            boolean isKeyword = token.type() == Token.Type.WORD && !followsSeparator(index);
            boolean isSymbol = token.type() == Token.Type.SYMBOL;
            keywords[index] = isKeyword || isSymbol ? token.text().toUpperCase(Locale.ROOT) : "";
            if (token.is(";")) {
                open.clear();
            } else if (isSymbol && OPENING.contains(token.text())) {
                open.push(index);
            } else if (isSymbol && !open.isEmpty() && closes(token, tokens.get(open.peek()))) {
                partners[open.pop()] = index;
            }
        }
    }

    /** Splits a list of keywords at its spaces, for {@link #isAny} and {@link #find}. */
    public static Set<String> words(String list) {
        return Set.of(list.split(" ", -1));
    }

    private static boolean closes(Token token, Token opening) {
        return CLOSING.indexOf(token.text()) == OPENING.indexOf(opening.text());
    }

    public String text() {
        return text;
    }

    /** Returns the text of these tokens as it was written, or an empty string if the range has none. */
    public String text(int from, int to) {
        return from < to && to <= size()
                ? text.substring(get(from).start(), get(to - 1).end())
                : "";
    }

    public List<Token> asList() {
        return tokens;
    }

    public int size() {
        return tokens.size();
    }

    public Token get(int index) {
        return index >= 0 && index < size() ? tokens.get(index) : NONE;
    }

    /** Returns the symbol or upper-case word at this index, or an empty string if the token cannot be a keyword. */
    public String keyword(int index) {
        return index >= 0 && index < size() ? keywords[index] : "";
    }

    /**
     * Whether the token follows a dot or a colon, where any word is a name, as in {@code payload:from}. The colon in
     * {@code {'key': value}} does not count, because an expression follows it.
     */
    public boolean followsSeparator(int index) {
        return is(index - 1, ".") || (is(index - 1, ":") && get(index - 2).type() != Token.Type.STRING);
    }

    /** Whether these keywords or symbols occur in sequence from this index. */
    public boolean is(int index, String... words) {
        for (int offset = 0; offset < words.length; offset++) {
            if (!keyword(index + offset).equals(words[offset])) {
                return false;
            }
        }
        return true;
    }

    public boolean isAny(int index, Set<String> words) {
        return words.contains(keyword(index));
    }

    /** Returns the index after these words if they occur here, and otherwise the same index. */
    public int skip(int index, String... words) {
        return is(index, words) ? index + words.length : index;
    }

    /** Whether the token is an opening bracket that has a matching closing one. */
    public boolean isGroup(int index) {
        return index < size() && partners[index] > index;
    }

    /** Returns the index after this token, or after the whole group that it opens. */
    public int after(int index) {
        return (index < size() ? partners[index] : index) + 1;
    }

    /** Returns the index of the first of these words outside brackets, or {@code to} if there is none. */
    public int find(int from, int to, Set<String> words) {
        int index = from;
        while (index < to && !isAny(index, words)) {
            index = after(index);
        }
        return Math.min(index, to);
    }

    /** Whether every quote, comment and bracket in the range is closed. */
    public boolean isWellFormed(int from, int to) {
        int unclosed = 0;
        for (int index = from; index < to; index++) {
            String word = keyword(index);
            if (word.length() == 1 && OPENING.contains(word) && isGroup(index)) {
                unclosed++;
            } else if (word.length() == 1 && CLOSING.contains(word)) {
                unclosed--;
            } else if (get(index).type() == Token.Type.UNCLOSED || (word.length() == 1 && OPENING.contains(word))) {
                return false;
            }
        }
        return unclosed == 0;
    }

    /** Returns the index of the first token that starts at or after this offset in the text. */
    public int indexAt(int offset) {
        int found = Collections.binarySearch(
                tokens, new Token(Token.Type.SYMBOL, "", offset), Comparator.comparingInt(Token::start));
        return found >= 0 ? found : -found - 1;
    }
}
