package dev.dagctl.testing;

import dev.dagctl.model.Finding;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.parse.Token;
import dev.dagctl.sql.parse.TokenList;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Recognizes errors that the emulator may give for SQL that Snowflake accepts. They are never reported as mistakes. */
final class EmulatorGaps {
    private static final Set<String> NEED_AN_OPERAND =
            Set.of(",", "=", "<", ">", "-", "/", "||", "AND", "OR", "SELECT", "WHERE", "BY", "ON", "SET");

    /** Words of Snowflake's less common syntax. A syntax error near one may be a gap in the emulator's grammar. */
    private static final Set<String> RARE_SYNTAX = TokenList.words("""
            ASYNC AWAIT BERNOULLI CANCEL CONTINUE DIRECTED EXCLUDE FETCH FIRST GROUPING ICEBERG IGNORE LAST \
            MATCH_RECOGNIZE NULLS OVER PERCENT PIVOT PRIOR PROCEDURE RANGE RESAMPLE RESPECT REVERSE SEMANTIC_VIEW \
            TEMPLATE UNPIVOT WINDOW WITHIN ZONE\
            """);

    private static final Set<String> TAKE_A_DATE_PART = Set.of(
            "TRUNC", "TRUNCATE", "TIMEADD", "TIMEDIFF", "TIMESTAMPADD", "TIMESTAMPDIFF", "LAST_DAY", "TIME_SLICE");
    private static final Pattern DATE_PART = Pattern.compile(
            "(YEAR|QUARTER|MONTH|WEEK|DAY|HOUR|MINUTE|(MILLI|MICRO|NANO)?SECOND)S?|Y{1,4}|MM|MON|DD?|WK?|Q|HH?|MI|S");

    private EmulatorGaps() {}

    /** Returns why the error may be the emulator's own, or that of a placeholder. */
    static Optional<String> explain(CompileUnit unit, CompileError error) {
        if (error.isSyntaxError()) {
            return Optional.of("the local emulator may not know this syntax").filter(unused -> !isTypo(unit, error));
        }
        Identifier name = error.subject().stream()
                .limit(1)
                .filter(Token::isName)
                .map(Token::identifier)
                .findFirst()
                .orElse(null);
        if (name == null) {
            return Optional.empty();
        }
        TokenList tokens = new TokenList(unit.sql());
        // A statement needs a colon before a variable. Whether a subquery in an expression does is not documented.
        boolean mayBeVariable = error.missingColumn().isPresent()
                ? unit.variables().contains(name) && unit.isInExpression()
                : unit.variables().contains(name) || name.name().startsWith("NULL");
        if (mayBeVariable) {
            return Optional.of("that may be a variable");
        }
        if (DATE_PART.matcher(name.name()).matches() && isArgumentOf(TAKE_A_DATE_PART, name, tokens)) {
            return Optional.of("that may be a date part");
        }
        return Optional.of("Snowflake may take it for an alias")
                .filter(unused -> error.isAmbiguousColumn() && isAlias(name, tokens));
    }

    private static boolean isArgumentOf(Set<String> functions, Identifier name, TokenList tokens) {
        return IntStream.range(0, tokens.size())
                .filter(index -> tokens.isAny(index, functions) && tokens.isGroup(index + 1))
                .anyMatch(index ->
                        tokens.find(index + 2, tokens.after(index + 1), Set.of(name.name())) < tokens.after(index + 1));
    }

    /** Whether the SQL gives a column this name: after AS, or in a list such as {@code FLATTEN(...) f (name)}. */
    private static boolean isAlias(Identifier name, TokenList tokens) {
        return IntStream.range(0, tokens.size())
                .filter(index -> tokens.get(index).isName()
                        && tokens.get(index).identifier().equals(name))
                .anyMatch(index -> tokens.is(index - 1, "AS")
                        || (tokens.is(index - 1, "(") && tokens.isAny(index - 3, Set.of(")", "AS"))));
    }

    /**
     * Whether a syntax error has the shape of a typo: a stray or missing word, or a stray comma or operator. Valid SQL
     * that the emulator's grammar lacks usually fails at a bracket, a string or a comma that follows an operand.
     */
    private static boolean isTypo(CompileUnit unit, CompileError error) {
        Optional<Finding.PropertyLocation> place = error.locate(unit);
        if (place.isEmpty() || error.isAtEnd()) {
            return place.isPresent();
        }
        TokenList tokens = new TokenList(unit.text());
        int index = tokens.indexAt(place.get().start());
        Token token = tokens.get(index);
        if (token.isName()) {
            return !token.is("NULL")
                    && IntStream.rangeClosed(index - 2, index + 1).noneMatch(near -> tokens.isAny(near, RARE_SYNTAX));
        }
        return token.is(";")
                || (tokens.isAny(index, Set.of(",", ")", "=")) && tokens.isAny(index - 1, NEED_AN_OPERAND));
    }
}
