package dev.dagctl.definition.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dagctl.common.InvalidTextException;
import dev.dagctl.common.Json;
import dev.dagctl.definition.source.LocatedText;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * A YAML key and its value. Variables are substituted only when the value is read, so that anything excluded by {@code
 * only_in} may use variables that have no value here. A method that cannot read the value reports an error and returns
 * empty.
 *
 * @param isItem whether the value is one item of the key's list
 */
public record YamlEntry(LocatedText key, YamlNode value, ReadContext context, boolean isItem) {
    public static final int MAX_CODE = 1_000_000;

    private static final Pattern SQL_FILE = Pattern.compile("(?i)[^\\n]*\\.sql");
    private static final Pattern CODE_FILE = Pattern.compile("(?i)[^\\n]*\\.sql|\\S*\\.(py|js|java|scala)");
    private static final Pattern BOOLEAN = Pattern.compile("true|True|TRUE|false|False|FALSE");
    private static final Pattern NUMBER =
            Pattern.compile("-?(?:0|[1-9]\\d{0,99})(?:\\.\\d{1,99})?(?:[eE][+-]?\\d{1,3})?");

    public YamlEntry(LocatedText key, YamlNode value, ReadContext context) {
        this(key, value, context, false);
    }

    /** Creates an entry. A value that is only a reference to a list or a map is replaced with that list or map. */
    static YamlEntry resolved(LocatedText key, YamlNode value, ReadContext context) {
        return context.variables()
                .collection(value)
                .map(found -> new YamlEntry(key, found.node(), context.in(found.scope())))
                .orElseGet(() -> new YamlEntry(key, value, context));
    }

    public String name() {
        return key.value();
    }

    /** Reports an error at the key. */
    public void error(String code, String message, String hint) {
        context.diagnostics().error(code, key.location(), message, hint);
    }

    public boolean isNull() {
        return value.isNull() || context.variables().isNullVariable(value);
    }

    /** Whether the value is null or a map with no entries. */
    public boolean isEmptyMap() {
        return value.isNull()
                || (value instanceof YamlNode.Mapping mapping && mapping.pairs().isEmpty());
    }

    public Optional<LocatedText> text() {
        if (value instanceof YamlNode.Scalar scalar) {
            return context.variables().substitute(scalar.text());
        }
        if (!context.variables().reportUsedAsText(value, key.location())) {
            error(
                    "wrong-type",
                    isItem
                            ? "an item of \"%s\" is a %s, but must be a single value"
                                    .formatted(name(), value instanceof YamlNode.Sequence ? "list" : "map")
                            : "\"%s\" takes a single value".formatted(name()),
                    isItem
                            ? "write [one, two]; if a colon or brackets are part of an item, put it in quotes"
                            : "if the brackets are part of it, put it in quotes");
        }
        return Optional.empty();
    }

    public <T> Optional<T> parse(String code, Function<String, T> parser) {
        return text().flatMap(text -> context.diagnostics().parse(code, text, parser));
    }

    public Optional<Boolean> booleanValue() {
        return parse("invalid-value", written -> switch (written.strip().toLowerCase(Locale.ROOT)) {
            case "true" -> true;
            case "false" -> false;
            default ->
                throw new InvalidTextException(
                        "\"%s\" is neither true nor false".formatted(written), "write true or false");
        });
    }

    /** Returns the items of a list, each under this key. A single value is a list of one. */
    public List<YamlEntry> items() {
        List<YamlNode> items = value instanceof YamlNode.Sequence sequence ? sequence.items() : List.of(value);
        return items.stream()
                .map(item -> resolved(key, item, context))
                .map(item -> new YamlEntry(key, item.value, item.context, value instanceof YamlNode.Sequence))
                .filter(item -> !item.isNull())
                .toList();
    }

    public List<LocatedText> list() {
        return items().stream().flatMap(item -> item.text().stream()).toList();
    }

    /** Returns the pairs of a map as they are written. A null is an empty map. */
    public List<YamlNode.Pair> pairs() {
        if (value instanceof YamlNode.Mapping mapping) {
            return mapping.pairs();
        }
        if (!isNull()) {
            error(
                    "wrong-type",
                    "\"%s\" takes a map".formatted(name()),
                    value instanceof YamlNode.Sequence
                            ? "write name: value lines, with no dashes"
                            : "write name: value lines, indented below it");
        }
        return List.of();
    }

    /** Returns the entries of a map whose keys the user chooses. A null is an empty map. */
    public List<YamlEntry> entries() {
        return entries((name, inner) -> resolved(name, inner, context));
    }

    /** Like {@link #entries()}, but a value that refers to a list or a map stays a reference. */
    public List<YamlEntry> unresolvedEntries() {
        return entries((name, inner) -> new YamlEntry(name, inner, context));
    }

    private List<YamlEntry> entries(BiFunction<LocatedText, YamlNode, YamlEntry> create) {
        Map<String, YamlEntry> entries = new LinkedHashMap<>();
        for (YamlNode.Pair pair : pairs()) {
            context.variables().substitute(pair.key().text()).ifPresent(inner -> {
                YamlEntry entry = create.apply(inner, pair.value());
                YamlEntry earlier = entries.putIfAbsent(inner.value(), entry);
                if (earlier != null) {
                    entry.reportDuplicateOf(earlier);
                }
            });
        }
        return List.copyOf(entries.values());
    }

    /** Reports that this key duplicates an earlier one. */
    public void reportDuplicateOf(YamlEntry earlier) {
        boolean same = earlier.name().equals(name());
        String item = earlier.key().location().source().item();
        if (!item.isEmpty() && !item.equals(key.location().source().item())) {
            error(
                    "duplicate",
                    "the name \"%s\" is already taken by the item %s".formatted(name(), item),
                    "that loop is at %s; use its variable in the name, and list each item once"
                            .formatted(earlier.key().location()));
            return;
        }
        error(
                "duplicate",
                same
                        ? "\"%s\" is written twice".formatted(name())
                        : "\"%s\" is the same name as \"%s\"".formatted(name(), earlier.name()),
                "the first is at %s; rename or remove one"
                        .formatted(earlier.key().location()));
    }

    /** Returns SQL that is written inline, or in the file that the value names. */
    public Optional<LocatedText> sql() {
        return inlineOrFile(SQL_FILE);
    }

    /** Like {@link #sql}, for a routine's body in any language. */
    public Optional<LocatedText> code() {
        return inlineOrFile(CODE_FILE);
    }

    private Optional<LocatedText> inlineOrFile(Pattern fileName) {
        return text().flatMap(text -> fileName.matcher(text.value().strip()).matches()
                        ? context.sources()
                                .readReferenced(text)
                                .map(file -> LocatedText.of(
                                        file.forItem(key.location().source().item())))
                                .flatMap(context.variables()::substitute)
                        : Optional.of(text))
                .filter(this::isShortEnough);
    }

    private boolean isShortEnough(LocatedText code) {
        if (code.value().length() > MAX_CODE) {
            error(
                    "limit",
                    "a query or a body has at most %s characters".formatted(MAX_CODE),
                    "Snowflake takes about 1 MB in a statement; move data into a table");
        }
        return code.value().length() <= MAX_CODE;
    }

    public JsonNode json() {
        if (value instanceof YamlNode.Sequence sequence) {
            return Json.array(
                    sequence.items(), item -> resolved(key, item, context).json());
        }
        if (value instanceof YamlNode.Scalar scalar) {
            String text = isNull() ? "" : text().map(LocatedText::value).orElse("");
            boolean typed = scalar.plain()
                    && (BOOLEAN.matcher(text).matches() || NUMBER.matcher(text).matches());
            return isNull()
                    ? Json.parse("null")
                    : typed
                            ? Json.parse(text.toLowerCase(Locale.ROOT))
                            : Json.object().textNode(text);
        }
        ObjectNode object = Json.object();
        entries().stream()
                .filter(entry -> !entry.context().variables().isNullVariable(entry.value()))
                .forEach(entry -> object.set(entry.name(), entry.json()));
        return object;
    }
}
