package dev.dagctl.testing;

import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.SchemaName;
import dev.dagctl.sql.parse.Lexer;
import dev.dagctl.sql.parse.Token;
import dev.dagctl.sql.parse.TokenList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * A piece of the user's SQL that is compiled on its own: an object's definition, a statement of a body, or a rule.
 *
 * @param schema the schema in which its unqualified names resolve
 * @param text the text of the whole property
 * @param range the property, and the part of its text that is compiled
 * @param variables the names of the variables and arguments in scope
 * @param locator maps a range of the text to a file
 */
record CompileUnit(
        ObjectId object,
        SchemaName schema,
        String text,
        Finding.PropertyLocation range,
        Set<ObjectReference> references,
        Set<Identifier> variables,
        Function<Finding.PropertyLocation, Optional<Finding.FileLocation>> locator) {
    String sql() {
        return text.substring(range.start(), range.end());
    }

    /** Returns the first place where the SQL has this name, or else its first word. */
    Finding.PropertyLocation placeOf(Optional<Identifier> name) {
        List<Token> tokens = Lexer.tokens(sql());
        return tokens.stream()
                .filter(token -> name.filter(wanted -> isNamed(token, wanted)).isPresent())
                .findFirst()
                .or(() -> tokens.stream().findFirst())
                .map(token -> new Finding.PropertyLocation(
                        range.key(), range.start() + token.start(), range.start() + token.end()))
                .orElse(range);
    }

    private static boolean isNamed(Token token, Identifier name) {
        return token.type() == Token.Type.STAGE
                ? token.text().matches("(?is)@([^/]*\\.)?\"?" + Pattern.quote(name.name()) + "\"?(/.*)?")
                : token.isName() && token.identifier().equals(name);
    }

    /** Whether the SQL is a query in brackets inside a Scripting expression, and not a statement of its own. */
    boolean isInExpression() {
        TokenList tokens = new TokenList(text);
        return tokens.is(tokens.indexAt(range.start()) - 1, "(");
    }
}
