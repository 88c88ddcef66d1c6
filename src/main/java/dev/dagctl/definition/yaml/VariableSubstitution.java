package dev.dagctl.definition.yaml;

import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.definition.source.LoadRequest;
import dev.dagctl.definition.source.LocatedText;
import dev.dagctl.definition.source.SourceRange;
import dev.dagctl.definition.yaml.VariableScope.Value;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Replaces {@code <% name %>} with the variable's value. It works on parsed text, so text cannot change the YAML's
 * structure. Only a value that is nothing but a reference can stand for a list or a map.
 */
public final class VariableSubstitution {
    private static final int MAX_LENGTH = 10_000_000;
    static final int MAX_NESTING = 20;
    public static final Pattern NAME = Pattern.compile("[A-Za-z_][\\w-]*");

    /** Matches a variable reference, but not SQL such as LIKE '<%'. An extra percent sign escapes it. */
    public static final Pattern PLACEHOLDER = Pattern.compile("<%(%*+)( *+[\\w.-]++ *+| [^%\\n]{1,80} )%>");

    /** The prefix of the value that import gives to a variable whose real value it does not know. */
    public static final String TODO_PREFIX = "TODO_";

    /** How deep lists and maps may nest through variables. */
    private static final int MAX_DEPTH = 50;

    /** What the substitutions of all scopes share. */
    private record Shared(
            VariableValues values,
            ExpansionBudget budget,
            Map<String, Optional<String>> resolved,
            Set<String> resolving,
            Map<YamlNode, String> references) {}

    private final FindingCollector diagnostics;
    private final Shared shared;
    private final VariableScope scope;

    public VariableSubstitution(LoadRequest request, FindingCollector diagnostics) {
        this(
                diagnostics,
                new Shared(
                        new VariableValues(request, diagnostics),
                        new ExpansionBudget(diagnostics),
                        new HashMap<>(),
                        new HashSet<>(),
                        new IdentityHashMap<>()),
                VariableScope.GLOBAL);
    }

    private VariableSubstitution(FindingCollector diagnostics, Shared shared, VariableScope scope) {
        this.diagnostics = diagnostics;
        this.shared = shared;
        this.scope = scope;
    }

    VariableSubstitution in(VariableScope other) {
        return new VariableSubstitution(diagnostics, shared, other);
    }

    VariableScope scope() {
        return scope;
    }

    VariableValues values() {
        return shared.values();
    }

    ExpansionBudget budget() {
        return shared.budget();
    }

    /** Declares a variable. A later value overrides an earlier one. */
    public void declare(String name, YamlNode value) {
        values().declare(name, value);
    }

    public void declareInOtherEnvironment(String environment, String name) {
        values().declareInOtherEnvironment(environment, name);
    }

    /** Records that some declarations could not be read, so that unknown variables are not reported as well. */
    public void markIncomplete() {
        values().markIncomplete();
    }

    /** Warns of each --var that nothing uses. */
    public void reportUnused() {
        values().reportUnused();
    }

    private Optional<Value> referenced(YamlNode value) {
        return VariableValues.wholeReference(value).isPresent()
                        && values().follow(new Value(value, scope), false) instanceof VariableValues.Found found
                ? Optional.of(found.value())
                : Optional.empty();
    }

    boolean isNullVariable(YamlNode value) {
        return referenced(value).filter(found -> found.node().isNull()).isPresent();
    }

    /** Returns the list or map that the value stands for, if it is only a reference to one. */
    Optional<Value> collection(YamlNode value) {
        Optional<Value> collection = referenced(value).filter(found -> !(found.node() instanceof YamlNode.Scalar));
        collection.ifPresent(found -> {
            String name = VariableValues.wholeReference(value).orElseThrow();
            shared.references().put(found.node(), name);
            in(found.scope()).count(found.node(), name, value.location(), 0);
        });
        return collection;
    }

    /** Charges a value to the budget before anything reads it, since variables can contain each other. */
    private void count(YamlNode node, String name, SourceRange location, int depth) {
        budget().addValue(location);
        if (depth > MAX_DEPTH) {
            VariableValues.Missing cycle = VariableValues.cycle(name);
            throw diagnostics.stop(cycle.code(), location, cycle.message(), cycle.hint());
        }
        if (node instanceof YamlNode.Sequence list) {
            list.items().forEach(item -> count(item, name, location, depth + 1));
        } else if (node instanceof YamlNode.Mapping map) {
            map.pairs().forEach(pair -> count(pair.value(), name, location, depth + 1));
        } else if (node instanceof YamlNode.Scalar scalar) {
            budget().addCharacters(scalar.value().length(), location);
            referenced(node).ifPresent(found -> in(found.scope()).count(found.node(), name, location, depth + 1));
        }
    }

    /** If this list or map came from a variable, reports that it is used as text, and returns true. */
    boolean reportUsedAsText(YamlNode collection, SourceRange location) {
        String name = shared.references().get(collection);
        if (name != null) {
            reportUsedAsText(name, collection, location);
        }
        return name != null;
    }

    private void reportUsedAsText(String name, YamlNode collection, SourceRange location) {
        boolean list = collection instanceof YamlNode.Sequence;
        diagnostics.error(
                "wrong-type",
                location,
                "the variable \"%s\" is a %s, so it cannot be used as text".formatted(name, list ? "list" : "map"),
                (list ? "loop over it with for_each: {item: <%% %s %%>}" : "name one of its fields: <%% %s.FIELD %%>")
                        .formatted(name));
    }

    /** Substitutes all variables. If one has no value, reports it and returns empty. */
    Optional<LocatedText> substitute(LocatedText text) {
        boolean inLoop = !scope.items().isEmpty();
        if (inLoop) {
            budget().addCharacters(text.value().length(), text.location());
        }
        if (!text.value().contains("<%")) {
            return Optional.of(text);
        }
        StringBuilder result = new StringBuilder();
        // Maps the start of each piece of the result to its range in the original text.
        TreeMap<Integer, Piece> pieces = new TreeMap<>();
        boolean complete = true;
        int copied = 0;
        Matcher placeholder = PLACEHOLDER.matcher(text.value());
        while (placeholder.find()) {
            int start = placeholder.start();
            int end = placeholder.end();
            pieces.put(result.length(), new Piece(copied, start));
            result.append(text.value(), copied, start);
            Optional<String> value = placeholder.group(1).isEmpty()
                    ? valueOf(placeholder.group(2).strip(), () -> text.at(start, end))
                    : Optional.of("<" + placeholder.group(1) + placeholder.group(2) + "%>");
            pieces.put(result.length(), new Piece(start, end));
            result.append(value.orElse(""));
            if (inLoop) {
                budget().addCharacters(value.orElse("").length(), text.location());
            }
            complete &= value.isPresent();
            copied = end;
            if (result.length() > MAX_LENGTH) {
                diagnostics.error(
                        "limit",
                        text.at(start, end),
                        "with its variables, a value has at most %s characters".formatted(MAX_LENGTH),
                        "shorten it");
                return Optional.empty();
            }
        }
        pieces.put(result.length(), new Piece(copied, text.value().length()));
        result.append(text.value(), copied, text.value().length());
        LocatedText substituted = new LocatedText(result.toString(), text.location(), offset -> {
            Map.Entry<Integer, Piece> piece = Objects.requireNonNull(pieces.floorEntry(offset));
            return text.origin()
                    .applyAsInt(Math.min(
                            piece.getValue().start() + offset - piece.getKey(),
                            piece.getValue().end() - 1));
        });
        return complete ? Optional.of(substituted) : Optional.empty();
    }

    private record Piece(int start, int end) {}

    private Optional<String> valueOf(String name, Supplier<SourceRange> location) {
        VariableValues.Lookup lookup = values().find(name, scope);
        if (lookup instanceof VariableValues.Given given) {
            return Optional.of(given.text());
        }
        if (lookup instanceof VariableValues.Missing missing) {
            diagnostics.error(missing.code(), location.get(), missing.message(), missing.hint());
        }
        if (!(lookup instanceof VariableValues.Found found)) {
            return Optional.empty();
        }
        if (!(found.value().node() instanceof YamlNode.Scalar value)) {
            reportUsedAsText(name, found.value().node(), location.get());
            return Optional.empty();
        }
        if (value.isNull()) {
            diagnostics.error(
                    "null-variable",
                    location.get(),
                    "the variable \"%s\" is null, so it cannot be part of a text".formatted(name),
                    "for an empty text write \"\" at " + value.location());
            return Optional.empty();
        }
        VariableSubstitution own = in(found.value().scope());
        // An item can refer only to variables further out, so it cannot be part of a cycle.
        return scope.items().containsKey(name.split("\\.", -1)[0])
                ? own.substitute(value.text()).map(LocatedText::value)
                : own.declaredValue(name, value, location);
    }

    private Optional<String> declaredValue(String name, YamlNode.Scalar value, Supplier<SourceRange> location) {
        if (!shared.resolved().containsKey(name)) {
            if (shared.resolving().size() >= MAX_NESTING || !shared.resolving().add(name)) {
                VariableValues.Missing cycle = VariableValues.cycle(name);
                diagnostics.error(cycle.code(), location.get(), cycle.message(), cycle.hint());
                return Optional.empty();
            }
            if (value.value().startsWith(TODO_PREFIX)) {
                diagnostics.warning(
                        "unset-variable",
                        value.location(),
                        "the variable \"%s\" still has a placeholder value".formatted(name),
                        "write its real value here, or give it with --var");
            }
            shared.resolved().put(name, substitute(value.text()).map(LocatedText::value));
            shared.resolving().remove(name);
        }
        return Objects.requireNonNull(shared.resolved().get(name));
    }
}
