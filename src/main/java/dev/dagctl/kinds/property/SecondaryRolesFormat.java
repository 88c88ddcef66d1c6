package dev.dagctl.kinds.property;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dagctl.common.Json;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.parse.Lexer;
import dev.dagctl.sql.parse.Token;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The format of USE SECONDARY ROLES: ALL, or a list of roles. How SHOW reports them is not documented, so both a JSON
 * array and a comma-separated list are accepted.
 */
public final class SecondaryRolesFormat implements ValueFormat {
    private static final String ALL = "ALL";

    @Override
    public Optional<PropertyValue> fromShow(String reported) {
        List<Identifier> roles = roles(reported);
        return roles.isEmpty()
                ? Optional.empty()
                : Optional.of(PropertyValue.exactly(sql(roles).toString()));
    }

    @Override
    public Sql toSql(PropertyValue value) {
        return sql(roles(value.text()));
    }

    private static List<Identifier> roles(String reported) {
        JsonNode json = Json.parse(reported);
        Stream<Identifier> names = json.isArray()
                ? json.valueStream().map(name -> new Identifier(name.asText()))
                : Lexer.tokens(reported).stream().filter(Token::isName).map(Token::identifier);
        return names.filter(role -> !role.name().matches("|NONE|NULL")).toList();
    }

    private static Sql sql(List<Identifier> roles) {
        return roles.contains(new Identifier(ALL))
                ? Sql.of(ALL)
                : Sql.join(", ", roles.stream().map(Sql::name).toList());
    }
}
