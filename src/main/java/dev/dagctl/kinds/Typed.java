package dev.dagctl.kinds;

import dev.dagctl.model.Value;
import dev.dagctl.sql.Commas;
import dev.dagctl.sql.DataType;
import dev.dagctl.sql.InvalidText;
import dev.dagctl.sql.Lexer;
import dev.dagctl.sql.SchemaName;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.Token;
import dev.dagctl.sql.UserSql;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What a routine takes and gives. The account shows both without defaults, and sizes only at times. */
enum Typed implements NormalForm {
    /** Items of the form {@code name type [DEFAULT value]}. */
    ARGUMENTS,
    /** {@code type [NOT NULL]} or {@code TABLE (name type, ...)}. */
    RESULT;

    private static final Pattern TABLE = Pattern.compile("(?is)TABLE\\s*+\\((.*)\\)");

    /** A name, a type, and what follows it. Only the type is always there. */
    record Slot(String name, DataType type, String rest) {
        static Slot parse(String item, boolean named) {
            List<Token> tokens = Lexer.tokens(item);
            boolean hasName = named && !tokens.isEmpty() && tokens.get(0).isName();
            int from = hasName ? tokens.get(0).end() : 0;
            int to = tokens.stream()
                    .filter(token ->
                            token.start() >= from && (token.is("DEFAULT") || token.is("NOT") || token.is("NULL")))
                    .mapToInt(Token::start)
                    .findFirst()
                    .orElse(item.length());
            String rest = new UserSql(item.substring(to)).meaning();
            return new Slot(
                    hasName ? tokens.get(0).identifier().toString() : "",
                    DataType.parse(item.substring(from, to)),
                    rest.equals("NULL") ? "" : rest);
        }

        boolean abridges(Slot whole) {
            return name.equals(whole.name)
                    && (type.equals(whole.type) || type.equals(whole.type.withoutSize()))
                    && (rest.isEmpty() || rest.equals(whole.rest));
        }

        String meaning(boolean whole) {
            return (whole ? name + " " + type + " " + rest : name + " " + type.withoutSize()).strip();
        }
    }

    List<Slot> slots(String text) {
        Matcher table = TABLE.matcher(text);
        if (this == RESULT && !table.matches()) {
            return List.of(Slot.parse(text, false));
        }
        return Commas.split(this == RESULT ? table.group(1) : text).stream()
                .map(item -> Slot.parse(item, true))
                .toList();
    }

    /** The meaning without what the account may leave out. */
    String bare(Value value) {
        return meaning(value.text(), false);
    }

    /** Whether what the account shows is the whole value, less any of its sizes and defaults. */
    boolean abridges(Value shown, Value whole) {
        List<Slot> shownSlots = slots(shown.text());
        List<Slot> wholeSlots = slots(whole.text());
        return bare(shown).equals(bare(whole))
                && IntStream.range(0, shownSlots.size())
                        .allMatch(index -> shownSlots.get(index).abridges(wholeSlots.get(index)));
    }

    private String meaning(String text, boolean whole) {
        String slots = slots(text).stream().map(slot -> slot.meaning(whole)).collect(Collectors.joining(", "));
        return this == RESULT && TABLE.matcher(text).matches() ? "TABLE (" + slots + ")" : slots;
    }

    @Override
    public String inSchema(String written, SchemaName schema) {
        Parenthesized.requireBalanced(
                written, "check its parentheses and quotes; between { and }, put a type with a comma in quotes");
        boolean named = this == ARGUMENTS || TABLE.matcher(written.strip()).matches();
        for (Slot slot : slots(written.strip())) {
            if (!slot.type().isKnown() || (named && slot.name().isEmpty())) {
                throw new InvalidText(
                        "\"%s\" is not a type".formatted(slot.type()),
                        "write one such as NUMBER, VARCHAR(20) or TIMESTAMP_LTZ");
            }
            if (!slot.rest().matches(this == ARGUMENTS ? "(?s)(DEFAULT .+)?" : "(NOT NULL)?")) {
                throw new InvalidText(
                        "\"%s\" cannot follow this type".formatted(slot.rest()),
                        "an argument may have DEFAULT and a value, and a result NOT NULL");
            }
        }
        return written.strip();
    }

    @Override
    public Optional<Value> fromYaml(String written) {
        return fromShow(written);
    }

    @Override
    public Optional<Value> fromShow(String shown) {
        String text = this == ARGUMENTS ? Parenthesized.withoutOuterParentheses(shown.strip()) : shown.strip();
        return text.isEmpty() ? Optional.empty() : Optional.of(new Value(text, meaning(text, true)));
    }

    @Override
    public Sql toSql(Value value) {
        return Sql.written(new UserSql(value.text()));
    }

    @Override
    public boolean takesMap() {
        return this == ARGUMENTS;
    }
}
