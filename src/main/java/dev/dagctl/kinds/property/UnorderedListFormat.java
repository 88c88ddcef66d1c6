package dev.dagctl.kinds.property;

import dev.dagctl.common.Digest;
import dev.dagctl.common.InvalidTextException;
import dev.dagctl.common.Json;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.SchemaName;
import dev.dagctl.sql.parse.CommaSplitter;
import dev.dagctl.sql.parse.Lexer;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The formats of a routine's lists, whose order does not matter. A value's text is the list as it is written in DDL.
 */
public enum UnorderedListFormat implements ValueFormat {
    TEXTS,
    PATHS,
    NAMES,
    /** A map from the names that the code uses to the secrets that they stand for. */
    SECRETS;

    @Override
    public String qualify(String written, SchemaName schema) {
        return switch (this) {
            case TEXTS -> Sql.literal(written.strip()).toString();
            case PATHS ->
                Sql.literal(QualifiedNameFormat.PATH.qualify(written, schema)).toString();
            case NAMES -> Sql.name(Identifier.parse(written)).toString();
            case SECRETS -> {
                String[] pair = (written + " ").split(" ", 2);
                yield Sql.literal(pair[0]) + " = " + QualifiedNameFormat.OBJECT.qualify(pair[1], schema);
            }
        };
    }

    /** Parses a list as DESCRIBE reports it, such as {@code ['a','b']}, {@code [a,b]} or a JSON object. */
    public Optional<PropertyValue> fromDescribe(String reported, SchemaName schema) {
        String inside = reported.strip().replaceAll("^\\[|]$", "").strip();
        Stream<String> items;
        if (this == SECRETS) {
            items = Json.parse(reported)
                    .propertyStream()
                    .map(pair -> pair.getKey() + " " + pair.getValue().asText());
        } else {
            items = inside.startsWith("'")
                    ? items(PropertyValue.exactly(inside)).stream()
                    : Stream.of(inside.split(",", -1));
        }
        try {
            return fromYaml(items.filter(item -> !item.isBlank() && !item.equals("null"))
                    .map(item -> qualify(item, schema))
                    .collect(Collectors.joining(", ")));
        } catch (InvalidTextException unknownFormat) {
            return Optional.of(PropertyValue.exactly(reported));
        }
    }

    @Override
    public Optional<PropertyValue> fromShow(String reported) {
        return reported.isEmpty()
                ? Optional.empty()
                : Optional.of(new PropertyValue(
                        reported, Digest.listText(SortedCollections.set(CommaSplitter.split(reported)).stream())));
    }

    @Override
    public Sql toSql(PropertyValue value) {
        return Sql.of("(%s)", Sql.fromUser(new UserSql(value.text())));
    }

    @Override
    public boolean takesList() {
        return this != SECRETS;
    }

    @Override
    public boolean takesMap() {
        return this == SECRETS;
    }

    @Override
    public List<String> items(PropertyValue value) {
        return CommaSplitter.split(value.text()).stream()
                .map(item -> Lexer.tokens(item).stream()
                        .map(token -> token.is("=") ? " " : token.value())
                        .collect(Collectors.joining()))
                .toList();
    }
}
