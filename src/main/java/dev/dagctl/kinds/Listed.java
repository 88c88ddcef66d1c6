package dev.dagctl.kinds;

import dev.dagctl.model.Json;
import dev.dagctl.model.Sorted;
import dev.dagctl.model.Value;
import dev.dagctl.sql.Commas;
import dev.dagctl.sql.Identifier;
import dev.dagctl.sql.InvalidText;
import dev.dagctl.sql.Lexer;
import dev.dagctl.sql.SchemaName;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The lists of a routine, whose order does not count. A value's text is the list as DDL has it. */
enum Listed implements NormalForm {
    TEXTS,
    PATHS,
    NAMES,
    /** From the names that the code uses to secrets. */
    SECRETS;

    @Override
    public String inSchema(String written, SchemaName schema) {
        return switch (this) {
            case TEXTS -> Sql.literal(written.strip()).toString();
            case PATHS -> Sql.literal(Located.PATH.inSchema(written, schema)).toString();
            case NAMES -> Sql.name(Identifier.parse(written)).toString();
            case SECRETS -> {
                String[] pair = (written + " ").split(" ", 2);
                yield Sql.literal(pair[0]) + " = " + Located.OBJECT.inSchema(pair[1], schema);
            }
        };
    }

    /** Turns what the account shows, such as {@code ['a','b']}, {@code [a,b]} or a JSON object, into a value. */
    Optional<Value> described(String shown, SchemaName schema) {
        String inside = shown.strip().replaceAll("^\\[|]$", "").strip();
        Stream<String> items;
        if (this == SECRETS) {
            items = Json.parse(shown)
                    .propertyStream()
                    .map(pair -> pair.getKey() + " " + pair.getValue().asText());
        } else {
            items = inside.startsWith("'") ? items(Value.exactly(inside)).stream() : Stream.of(inside.split(",", -1));
        }
        try {
            return fromYaml(items.filter(item -> !item.isBlank() && !item.equals("null"))
                    .map(item -> inSchema(item, schema))
                    .collect(Collectors.joining(", ")));
        } catch (InvalidText unknownSpelling) {
            return Optional.of(Value.exactly(shown));
        }
    }

    @Override
    public Optional<Value> fromYaml(String written) {
        return fromShow(written);
    }

    @Override
    public Optional<Value> fromShow(String shown) {
        return shown.isEmpty()
                ? Optional.empty()
                : Optional.of(new Value(shown, Sorted.set(Commas.split(shown)).toString()));
    }

    @Override
    public Sql toSql(Value value) {
        return Sql.of("(%s)", Sql.written(new UserSql(value.text())));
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
    public List<String> items(Value value) {
        return Commas.split(value.text()).stream()
                .map(item -> Lexer.tokens(item).stream()
                        .map(token -> token.is("=") ? " " : token.value())
                        .collect(Collectors.joining()))
                .toList();
    }
}
