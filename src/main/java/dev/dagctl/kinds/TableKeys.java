package dev.dagctl.kinds;

import dev.dagctl.kinds.property.Property;
import dev.dagctl.kinds.property.ValueFormat;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.parse.CommaSplitter;
import dev.dagctl.sql.parse.Lexer;
import dev.dagctl.sql.parse.Token;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * A table's primary key or its unique keys, as a property whose text is {@code (A, B), (C)}. The names of the
 * constraints are not managed.
 */
public enum TableKeys implements ValueFormat {
    PRIMARY("primary_key", "PRIMARY KEY"),
    UNIQUE("unique", "UNIQUE");

    private final String key;
    private final String keywords;

    TableKeys(String key, String keywords) {
        this.key = key;
        this.keywords = keywords;
    }

    public String key() {
        return key;
    }

    Property property() {
        return Property.of(key, keywords, "", this, Property.Trait.CLAUSE);
    }

    /** The columns of each key. */
    public List<List<Identifier>> of(ObjectSpec table) {
        return parse(table.text(key).orElse(""));
    }

    public Optional<PropertyValue> value(Collection<List<Identifier>> keys) {
        return Optional.of(keys.stream()
                        .map(columns -> list(columns).toString())
                        .distinct()
                        .sorted()
                        .collect(Collectors.joining(", ")))
                .filter(text -> !text.isEmpty())
                .map(PropertyValue::exactly);
    }

    /** The constraint as it follows ADD, or the columns in CREATE TABLE. */
    Sql constraint(List<Identifier> columns) {
        return Sql.of("%s %s", Sql.keywords(keywords), list(columns));
    }

    private static Sql list(List<Identifier> columns) {
        return Sql.of("(%s)", Sql.join(", ", columns.stream().map(Sql::name).toList()));
    }

    private static List<List<Identifier>> parse(String text) {
        return CommaSplitter.split(text).stream()
                .map(columns -> Lexer.tokens(columns).stream()
                        .filter(Token::isName)
                        .map(Token::identifier)
                        .toList())
                .toList();
    }

    @Override
    public Optional<PropertyValue> fromShow(String reported) {
        return value(parse(reported));
    }

    @Override
    public Sql toSql(PropertyValue value) {
        return Sql.fromUser(new UserSql(value.text()));
    }
}
