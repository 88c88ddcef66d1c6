package dev.dagctl.kinds.property;

import dev.dagctl.common.InvalidTextException;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.sql.DataType;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.SchemaName;
import dev.dagctl.sql.parse.CommaSplitter;
import dev.dagctl.sql.parse.Lexer;
import dev.dagctl.sql.parse.Parentheses;
import dev.dagctl.sql.parse.Token;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The formats of a routine's arguments and result. Snowflake reports both without defaults, and sometimes without
 * sizes.
 */
public enum SignatureFormat implements ValueFormat {
    /** Items of the form {@code name [IN | OUT] type [DEFAULT value]}. */
    ARGUMENTS,
    /** {@code type [NOT NULL]} or {@code TABLE (name type, ...)}. */
    RESULT;

    private static final Pattern TABLE = Pattern.compile("(?is)TABLE\\s*+\\((.*)\\)");

    private static final Pattern MODE = Pattern.compile("(?i)(IN|OUT)(PUT)?");

    /**
     * One argument, result column or scalar result. Only the type is always present.
     *
     * @param isOutput whether it is an OUT argument
     * @param isMapped whether the type is a bare TIMESTAMP, whose meaning depends on the session
     * @param rest what follows the type, such as a default; it is compared in normalized form
     */
    public record Slot(String name, boolean isOutput, DataType type, boolean isMapped, UserSql rest) {
        public static Slot parse(String item, boolean named) {
            List<Token> tokens = Lexer.tokens(item);
            boolean hasName = named && !tokens.isEmpty() && tokens.get(0).isName();
            Optional<Token> mode = tokens.stream()
                    .skip(1)
                    .limit(1)
                    .filter(second -> hasName && MODE.matcher(second.text()).matches())
                    .findFirst();
            int first = mode.isPresent() ? 2 : hasName ? 1 : 0;
            int last = first;
            while (last < tokens.size() && Stream.of("DEFAULT", "NOT", "NULL").noneMatch(tokens.get(last)::is)) {
                last = tokens.get(last).is("(") ? Math.max(last, Parentheses.closing(tokens, last)) + 1 : last + 1;
            }
            int to = last < tokens.size() ? tokens.get(last).start() : item.length();
            String type = item.substring(first == 0 ? 0 : tokens.get(first - 1).end(), to);
            UserSql rest = new UserSql(item.substring(to));
            return new Slot(
                    hasName ? tokens.get(0).identifier().toString() : "",
                    mode.filter(word -> word.is("OUT") || word.is("OUTPUT")).isPresent(),
                    DataType.parse(type),
                    DataType.dependsOnTimestampMapping(type),
                    rest.normalized().equals("NULL") ? new UserSql("") : rest);
        }

        public boolean hasRest() {
            return !rest.text().isEmpty();
        }

        boolean isAbbreviationOf(Slot whole) {
            return name.equals(whole.name)
                    && (!isOutput || whole.isOutput)
                    && List.of(whole.type, whole.type.withoutSize(), whole.type.family())
                            .contains(type)
                    && (!hasRest() || rest.normalized().equals(whole.rest.normalized()));
        }

        Slot asOutput() {
            return new Slot(name, true, type, isMapped, rest);
        }

        String bare() {
            return (name + " " + type.family()).strip();
        }

        String normalized() {
            return followedBy(rest.normalized());
        }

        String sql() {
            return followedBy(rest.text());
        }

        private String followedBy(String end) {
            return (name + (isOutput ? " OUT " : " ") + type + " " + end).strip();
        }
    }

    public List<Slot> slots(String text) {
        Matcher table = TABLE.matcher(text);
        if (this == RESULT && !table.matches()) {
            return List.of(Slot.parse(text, false));
        }
        return CommaSplitter.split(this == RESULT ? table.group(1) : text).stream()
                .map(item -> Slot.parse(item, true))
                .toList();
    }

    /**
     * Whether Snowflake reports the whole value back. Besides sizes and defaults, it omits the quotes around names that
     * need them.
     */
    public boolean isReportedInFull(PropertyValue value) {
        return rewritten(value.text(), Slot::bare).equals(value.normalized())
                && quotedNames(value).isEmpty();
    }

    /** Whether the reported value is the full one with only sizes, defaults, modes or quotes left out. */
    public boolean isAbbreviationOf(PropertyValue reported, PropertyValue whole) {
        String text = reported.text();
        for (String name : quotedNames(whole)) {
            text = text.replaceFirst(
                    "(?<=^|\\(|, )" + Pattern.quote(Identifier.parse(name).name()) + "(?= \\w++(?:[(,)]|$))",
                    Matcher.quoteReplacement(name));
        }
        List<Slot> reportedSlots = slots(text);
        List<Slot> wholeSlots = slots(whole.text());
        return rewritten(text, Slot::bare).equals(rewritten(whole.text(), Slot::bare))
                && IntStream.range(0, reportedSlots.size())
                        .allMatch(index -> reportedSlots.get(index).isAbbreviationOf(wholeSlots.get(index)));
    }

    private List<String> quotedNames(PropertyValue value) {
        return slots(value.text()).stream()
                .map(Slot::name)
                .filter(name -> name.startsWith("\""))
                .toList();
    }

    /** Marks the OUT arguments in a list from DESCRIBE, which reports no modes, using a list that has them. */
    public static PropertyValue withOutputsOf(PropertyValue withModes, PropertyValue described) {
        List<Slot> modes = ARGUMENTS.slots(withModes.text());
        List<Slot> slots = ARGUMENTS.slots(described.text());
        if (modes.size() != slots.size() || modes.stream().noneMatch(Slot::isOutput)) {
            return described;
        }
        return ARGUMENTS
                .fromShow(IntStream.range(0, slots.size())
                        .mapToObj(index ->
                                modes.get(index).isOutput() ? slots.get(index).asOutput() : slots.get(index))
                        .map(Slot::sql)
                        .collect(Collectors.joining(", ")))
                .orElse(described);
    }

    public boolean isMapped(PropertyValue value) {
        return slots(value.text()).stream().anyMatch(Slot::isMapped);
    }

    private String rewritten(String text, Function<Slot, String> format) {
        String slots = slots(text).stream().map(format).collect(Collectors.joining(", "));
        return this == RESULT && TABLE.matcher(text).matches() ? "TABLE (" + slots + ")" : slots;
    }

    @Override
    public String qualify(String written, SchemaName schema) {
        ParenthesizedListFormat.requireBalanced(
                written, "check its parentheses and quotes; between { and }, put a type with a comma in quotes");
        boolean named = this == ARGUMENTS || TABLE.matcher(written.strip()).matches();
        for (Slot slot : slots(written.strip())) {
            if (!slot.type().isKnown() || (named && slot.name().isEmpty())) {
                throw new InvalidTextException(
                        "\"%s\" is not a type".formatted(slot.type()),
                        "write one such as NUMBER, VARCHAR(20) or TIMESTAMP_LTZ");
            }
            if (!slot.rest().normalized().matches(this == ARGUMENTS ? "(?s)(DEFAULT .+)?" : "(NOT NULL)?")) {
                throw new InvalidTextException(
                        "\"%s\" cannot follow this type".formatted(slot.rest().normalized()),
                        "an argument may have DEFAULT and a value, and a result NOT NULL");
            }
        }
        return written.strip();
    }

    @Override
    public Optional<PropertyValue> fromShow(String reported) {
        String text = this == ARGUMENTS
                ? ParenthesizedListFormat.withoutOuterParentheses(reported.strip())
                : reported.strip();
        return text.isEmpty()
                ? Optional.empty()
                : Optional.of(new PropertyValue(text, rewritten(text, Slot::normalized)));
    }

    /** A bare TIMESTAMP is sent as TIMESTAMP_NTZ, so that a routine has the same signature in every session. */
    @Override
    public Sql toSql(PropertyValue value) {
        return Sql.fromUser(new UserSql(isMapped(value) ? rewritten(value.text(), Slot::sql) : value.text()));
    }

    @Override
    public boolean takesMap() {
        return this == ARGUMENTS;
    }
}
