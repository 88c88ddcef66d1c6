package dev.dagctl.testing;

import dev.dagctl.common.SpellingSuggestions;
import dev.dagctl.model.Finding;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.parse.StatementOutline;
import dev.dagctl.sql.parse.StatementOutline.Part;
import dev.dagctl.sql.parse.Token;
import dev.dagctl.sql.parse.TokenList;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Finds the fields of a FOR loop's row that its query does not select. A loop is checked only if it can have just one
 * query, and only outside SQL statements, where the row's name could be a table's.
 */
final class CursorFieldCheck {
    private static final int MAX_NESTING = 8;

    private final TokenList tokens;
    private final List<Part> parts;
    private final int offset;
    private final int nesting;
    private final Map<Integer, List<String>> columnsByOffset;
    private final List<SqlMistake> mistakes = new ArrayList<>();

    private CursorFieldCheck(String text, int offset, int nesting, Map<Integer, List<String>> columnsByOffset) {
        tokens = new TokenList(text);
        parts = new StatementOutline(tokens).parts();
        this.offset = offset;
        this.nesting = nesting;
        this.columnsByOffset = columnsByOffset;
    }

    /**
     * Checks a body.
     *
     * @param columnsByOffset the columns of each query for which they are certain, by where it starts in the body
     */
    static List<SqlMistake> find(String body, Map<Integer, List<String>> columnsByOffset) {
        return new CursorFieldCheck(body, 0, 0, columnsByOffset).find();
    }

    private List<SqlMistake> find() {
        for (Part part : parts) {
            int from = part.span().from();
            Token script = tokens.get(from + 2);
            if (isLoop(part) && tokens.is(part.span().to(), "DO")) {
                columnsOf(from + 2, part.span().to(), 0).ifPresent(columns -> checkLoop(part, columns));
            } else if (tokens.is(from, "EXECUTE", "IMMEDIATE")
                    && script.type() == Token.Type.STRING
                    && script.text().startsWith("$$")
                    && nesting < MAX_NESTING) {
                mistakes.addAll(
                        new CursorFieldCheck(script.value(), offset + script.start() + 2, nesting + 1, columnsByOffset)
                                .find());
            }
        }
        return mistakes;
    }

    private boolean isLoop(Part part) {
        int from = part.span().from();
        return !part.isStatement() && tokens.is(from - 1, "FOR") && tokens.is(from + 1, "IN");
    }

    /** Returns the columns of a query, or of the cursor or result set that these tokens name. */
    private Optional<List<String>> columnsOf(int from, int to, int depth) {
        if (from + 1 != to) {
            int start = tokens.is(from, "(") && tokens.after(from) == to ? from + 1 : from;
            return Optional.ofNullable(
                    start < to ? columnsByOffset.get(offset + tokens.get(start).start()) : null);
        }
        List<Part> definitions =
                parts.stream().filter(part -> isSameName(nameOf(part), from)).toList();
        if (definitions.size() != 1 || depth > 1) {
            return Optional.empty();
        }
        int end = definitions.get(0).span().to();
        return columnsOf(
                tokens.find(nameOf(definitions.get(0)), end, Set.of("FOR", "DEFAULT", ":=")) + 1, end, depth + 1);
    }

    private int nameOf(Part part) {
        return tokens.skip(part.span().from(), "LET");
    }

    private void checkLoop(Part loop, List<String> columns) {
        int row = loop.span().from();
        int end = endOf(loop);
        List<Part> inside = parts.stream()
                .filter(part -> part.span().from() > row && part.span().from() < end)
                .toList();
        boolean isHidden =
                inside.stream().anyMatch(part -> isSameName(nameOf(part), row) && !tokens.is(nameOf(part) + 1, "."));
        if (isHidden) {
            return;
        }
        inside.stream()
                .filter(this::isExpression)
                .flatMapToInt(
                        part -> IntStream.range(part.span().from(), part.span().to()))
                .filter(index -> isSameName(index, row) && isField(index + 2))
                .forEach(index -> require(tokens.get(index), tokens.get(index + 2), columns));
    }

    /** Returns the first END FOR that no inner loop has opened. */
    private int endOf(Part loop) {
        int open = 1;
        int index = loop.span().to();
        while (index < tokens.size() && open > 0) {
            index++;
            if (tokens.is(index, "END", "FOR")) {
                open--;
            } else if (tokens.is(index, "FOR") && tokens.is(index + 2, "IN")) {
                open += tokens.is(tokens.find(index, tokens.size(), Set.of("DO", "LOOP", ")", ";")), "DO") ? 1 : 0;
            }
        }
        return index;
    }

    private boolean isExpression(Part part) {
        int from = part.span().from();
        boolean isScripting = !part.isStatement()
                || tokens.isAny(from, Set.of("LET", "RETURN", "EXECUTE"))
                || tokens.is(from + 1, ":=");
        return isScripting
                && IntStream.range(from, part.span().to())
                        .noneMatch(index -> tokens.isAny(index, UndeclaredVariableCheck.OWN_NAMES));
    }

    private boolean isField(int index) {
        Token field = tokens.get(index);
        return tokens.is(index - 1, ".")
                && field.type() == Token.Type.WORD
                && !field.text().startsWith("$")
                && !tokens.isAny(index - 3, Set.of(".", ":"))
                && !tokens.isAny(index + 1, Set.of(".", "("));
    }

    private boolean isSameName(int one, int other) {
        return tokens.get(one).isName()
                && tokens.get(other).isName()
                && tokens.get(one).identifier().equals(tokens.get(other).identifier());
    }

    private void require(Token row, Token field, List<String> columns) {
        Identifier name = field.identifier();
        if (columns.stream().noneMatch(name.name()::equalsIgnoreCase)) {
            mistakes.add(new SqlMistake(
                    Finding.error(
                                    "unknown column %s.%s".formatted(row.identifier(), name),
                                    SpellingSuggestions.hint(name.name(), columns, "row's columns"))
                            .withCode("unknown-column"),
                    offset + row.start(),
                    offset + field.end()));
        }
    }
}
