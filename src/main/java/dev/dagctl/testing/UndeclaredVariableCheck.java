package dev.dagctl.testing;

import dev.dagctl.common.SpellingSuggestions;
import dev.dagctl.model.Finding;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.parse.StatementOutline;
import dev.dagctl.sql.parse.Token;
import dev.dagctl.sql.parse.TokenList;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Finds the variables that a body uses and declares nowhere. Scopes are ignored, and a name is checked only in a position
 * where it can be nothing but a variable.
 */
final class UndeclaredVariableCheck {
    private static final int MAX_NESTING = 8;

    private static final Pattern BUILT_IN = Pattern.compile(
            "SQL(CODE|ERRM|STATE|ID|ROWCOUNT|FOUND|NOTFOUND)|ACTIVITY_COUNT|OTHER|(STATEMENT|EXPRESSION)_ERROR"
                    + "|NULL|TRUE|FALSE|CASE|NOT|BETWEEN|CURRENT_\\w+|LOCALTIME(STAMP)?|SYS(DATE|TIMESTAMP)|\\$.*");

    private static final Set<String> OPERATORS =
            Set.of("=", "<", ">", "<=", ">=", "<>", "!=", "+", "-", "*", "/", "%", "||", "AND", "OR", "THEN", "ELSE");
    private static final Set<String> BEFORE_OPERAND = Set.of("(", ":=", "DEFAULT", "RETURN", "NOT", "WHEN");
    private static final Set<String> AFTER_OPERAND = Set.of(")", "::", "IS", "END");

    /** Besides an operator, what may stand before {@code :name}. After a value, a colon starts a path. */
    private static final Set<String> BEFORE_BIND =
            Set.of(",", "[", "=>", "SELECT", "INTO", "WHERE", "ON", "LIMIT", "BETWEEN", "LIKE", "ILIKE", "IMMEDIATE");

    /** Words after which a name may be a column or a parameter. */
    static final Set<String> OWN_NAMES = Set.of(
            "SELECT", "WITH", "INSERT", "UPDATE", "DELETE", "MERGE", "COPY", "CREATE", "ALTER", "SHOW", "->", "ASYNC");

    private final TokenList tokens;
    private final int offset;
    private final int nesting;
    private final Set<Identifier> declared;
    private final List<SqlMistake> mistakes = new ArrayList<>();

    private UndeclaredVariableCheck(String text, int offset, int nesting, Set<Identifier> inherited) {
        tokens = new TokenList(text);
        this.offset = offset;
        this.nesting = nesting;
        declared = new TreeSet<>(inherited);
    }

    static List<SqlMistake> find(String body, Set<Identifier> arguments) {
        return new UndeclaredVariableCheck(body, 0, 0, arguments).find();
    }

    private List<SqlMistake> find() {
        List<StatementOutline.Part> parts = new StatementOutline(tokens).parts();
        parts.forEach(this::declare);
        parts.forEach(this::check);
        return mistakes;
    }

    private void declare(StatementOutline.Part part) {
        int from = part.span().from();
        int name = tokens.skip(from, "LET");
        boolean declares =
                name > from || (!part.isStatement() && tokens.isAny(from - 1, Set.of("DECLARE", ";", "FOR")));
        if (declares && tokens.get(name).isName()) {
            declared.add(tokens.get(name).identifier());
        }
    }

    private void check(StatementOutline.Part part) {
        int from = part.span().from();
        int to = part.span().to();
        if (tokens.is(from + 1, ":=")) {
            require(from);
        } else if (tokens.is(from, "RAISE") && from + 2 == to) {
            require(from + 1);
        }
        IntStream.range(from, to).filter(this::isBind).forEach(colon -> require(colon + 1));
        int expression = expressionStart(part);
        if (IntStream.range(expression, to).noneMatch(index -> tokens.isAny(index, OWN_NAMES))) {
            IntStream.range(expression, to)
                    .filter(index -> isOperand(index, to))
                    .forEach(this::require);
        }
        Token script = tokens.get(from + 2);
        if (tokens.is(from, "EXECUTE", "IMMEDIATE")
                && from + 3 == to
                && script.type() == Token.Type.STRING
                && script.text().startsWith("$$")
                && nesting < MAX_NESTING) {
            mistakes.addAll(
                    new UndeclaredVariableCheck(script.value(), offset + script.start() + 2, nesting + 1, declared)
                            .find());
        }
    }

    /** Returns where the part's Scripting expression starts, or the part's end if it has none. */
    private int expressionStart(StatementOutline.Part part) {
        int from = part.span().from();
        if (tokens.is(from, "RETURN") || tokens.isAny(from - 1, Set.of("IF", "ELSEIF", "WHILE", "UNTIL", "WHEN"))) {
            return from;
        }
        return part.isStatement() && !tokens.is(from, "LET") && !tokens.is(from + 1, ":=")
                ? part.span().to()
                : tokens.find(from, part.span().to(), Set.of(":=", "DEFAULT"));
    }

    private boolean isBind(int index) {
        Token before = tokens.get(index - 1);
        return tokens.is(index, ":")
                && !(before.isName() && before.end() == tokens.get(index).start())
                && tokens.get(index).end() == tokens.get(index + 1).start()
                && (mayPrecedeOperand(index - 1) || tokens.isAny(index - 1, BEFORE_BIND));
    }

    /** Whether the token stands alone between operators. An argument next to a comma may be a date part. */
    private boolean isOperand(int index, int to) {
        return mayPrecedeOperand(index - 1)
                && (index + 1 == to || tokens.isAny(index + 1, OPERATORS) || tokens.isAny(index + 1, AFTER_OPERAND))
                && !tokens.is(index - 2, "ARRAY", "(");
    }

    private boolean mayPrecedeOperand(int index) {
        return tokens.isAny(index, OPERATORS) || tokens.isAny(index, BEFORE_OPERAND);
    }

    private void require(int index) {
        Token token = tokens.get(index);
        if (!token.isName()
                || declared.contains(token.identifier())
                || BUILT_IN.matcher(token.identifier().name()).matches()) {
            return;
        }
        String hint = SpellingSuggestions.didYouMean(
                        token.identifier().toString(),
                        declared.stream().map(Identifier::toString).toList())
                .orElse("declare it under DECLARE, or with LET");
        mistakes.add(new SqlMistake(
                Finding.error("%s is not declared".formatted(token.identifier()), hint)
                        .withCode("undeclared-variable"),
                offset + token.start(),
                offset + token.end()));
    }
}
