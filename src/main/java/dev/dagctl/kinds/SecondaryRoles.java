package dev.dagctl.kinds;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dagctl.model.Json;
import dev.dagctl.model.Value;
import dev.dagctl.sql.Identifier;
import dev.dagctl.sql.Lexer;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.Token;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** ALL, or some roles. How SHOW spells them is not documented, so a JSON array and a list with commas both read. */
final class SecondaryRoles implements NormalForm {
    private static final String ALL = "ALL";

    @Override
    public Optional<Value> fromYaml(String written) {
        return fromShow(written);
    }

    @Override
    public Optional<Value> fromShow(String shown) {
        List<Identifier> roles = roles(shown);
        return roles.isEmpty()
                ? Optional.empty()
                : Optional.of(Value.exactly(sql(roles).toString()));
    }

    @Override
    public Sql toSql(Value value) {
        return sql(roles(value.text()));
    }

    private static List<Identifier> roles(String shown) {
        JsonNode json = Json.parse(shown);
        Stream<Identifier> names = json.isArray()
                ? json.valueStream().map(name -> new Identifier(name.asText()))
                : Lexer.tokens(shown).stream().filter(Token::isName).map(Token::identifier);
        return names.filter(role -> !role.name().matches("|NONE|NULL")).toList();
    }

    private static Sql sql(List<Identifier> roles) {
        return roles.contains(new Identifier(ALL))
                ? Sql.of(ALL)
                : Sql.join(", ", roles.stream().map(Sql::name).toList());
    }
}
