package dev.dagctl.sql.lineage;

import dev.dagctl.sql.DataType;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.parse.Token;
import dev.dagctl.sql.parse.TokenList;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The declared types of a body's arguments and variables. Scopes are ignored, so a name with two types has none. */
final class VariableTypes {
    private final Map<Identifier, Optional<DataType>> types = new HashMap<>();

    VariableTypes(Map<Identifier, DataType> arguments) {
        arguments.forEach((name, type) -> types.put(name, Optional.of(type)));
    }

    /** Reads a declaration such as {@code total NUMBER(12,2) DEFAULT 0}, given the index of its name. */
    void declare(TokenList tokens, int name, int to) {
        int end = tokens.find(name + 1, to, Set.of("DEFAULT", ":="));
        Optional<DataType> type = Optional.of(end)
                .filter(index -> index > name + 1)
                .map(index -> DataType.parse(tokens.text(name + 1, index)))
                .filter(DataType::isKnown);
        types.merge(tokens.get(name).identifier(), type, (one, other) -> one.equals(other) ? one : Optional.empty());
    }

    /** Returns a NULL that stands for the variable, with its type if that is known. */
    String placeholder(Token name) {
        return Optional.of(name)
                .filter(Token::isName)
                .flatMap(token -> types.getOrDefault(token.identifier(), Optional.empty()))
                .map(type -> type.typedNull().toString())
                .orElse("NULL");
    }
}
