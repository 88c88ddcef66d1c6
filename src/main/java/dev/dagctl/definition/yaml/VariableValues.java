package dev.dagctl.definition.yaml;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.SpellingSuggestions;
import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.definition.source.LoadRequest;
import dev.dagctl.definition.source.SourceFile;
import dev.dagctl.definition.yaml.VariableScope.Value;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.stream.Stream;

/** Finds the value of a variable, or of a field such as {@code feed.name}, in loop items, options and declarations. */
final class VariableValues {
    private static final String PROCESS = "env.";

    /** The result of looking up a name. */
    sealed interface Lookup {}

    /** A value from a file or a list, which may contain variables itself. */
    record Found(Value value) implements Lookup {}

    /** Text from the command line or the process, which is taken literally. */
    record Given(String text) implements Lookup {}

    record Missing(String code, String message, String hint) implements Lookup {}

    /** No value, because of a mistake that has been reported. */
    record Unreadable() implements Lookup {}

    private final LoadRequest request;
    private final FindingCollector diagnostics;
    private final Map<String, YamlNode> declared = new TreeMap<>();
    private final Map<String, SortedSet<String>> onlyInOthers = new HashMap<>();
    private final Map<String, Optional<YamlNode>> parsedOptions = new HashMap<>();
    private final Set<String> collections = new HashSet<>();
    private final Set<String> used = new HashSet<>();
    private boolean allKnown = true;

    VariableValues(LoadRequest request, FindingCollector diagnostics) {
        this.request = request;
        this.diagnostics = diagnostics;
    }

    void declare(String name, YamlNode value) {
        declared.put(name, value);
        if (!(value instanceof YamlNode.Scalar)) {
            collections.add(name);
        }
    }

    void declareInOtherEnvironment(String environment, String name) {
        onlyInOthers.computeIfAbsent(name, unused -> new TreeSet<>()).add(environment);
    }

    void markIncomplete() {
        allKnown = false;
    }

    /** Returns the variable's name if the whole value is one reference. */
    static Optional<String> wholeReference(YamlNode value) {
        if (!(value instanceof YamlNode.Scalar scalar) || !scalar.value().startsWith("<%")) {
            return Optional.empty();
        }
        Matcher placeholder =
                VariableSubstitution.PLACEHOLDER.matcher(scalar.value().strip());
        return placeholder.matches() && placeholder.group(1).isEmpty()
                ? Optional.of(placeholder.group(2).strip())
                : Optional.empty();
    }

    /**
     * Follows a value that is only a reference to the value that it stands for.
     *
     * @param wantsList whether text from the command line is read as a list even if no file declares one
     */
    Lookup follow(Value start, boolean wantsList) {
        return follow(start, wantsList, 0);
    }

    private Lookup follow(Value start, boolean wantsList, int depth) {
        Optional<String> name = wholeReference(start.node());
        if (name.isEmpty()) {
            return new Found(start);
        }
        Lookup next = find(name.get(), start.scope(), wantsList, depth + 1);
        return next instanceof Found found ? follow(found.value(), wantsList, depth + 1) : next;
    }

    Lookup find(String name, VariableScope scope) {
        return find(name, scope, false, 0);
    }

    private Lookup find(String name, VariableScope scope, boolean wantsList, int depth) {
        if (depth > VariableSubstitution.MAX_NESTING) {
            return cycle(name);
        }
        Value item = scope.items().get(name);
        if (item != null) {
            return new Found(item);
        }
        int dot = name.lastIndexOf('.');
        boolean ofItem = dot > 0 && scope.items().containsKey(name.substring(0, name.indexOf('.')));
        if (!ofItem) {
            used.add(name);
            boolean ofProcess = name.startsWith(PROCESS);
            String given = ofProcess
                    ? request.processVariables().get(name.substring(PROCESS.length()))
                    : request.variables().get(name);
            if (given != null) {
                return wantsList || collections.contains(name) ? parseOption(name, given) : new Given(given);
            }
            if (ofProcess || dot <= 0) {
                YamlNode value = declared.get(name);
                return value == null ? unknown(name) : new Found(new Value(value, VariableScope.GLOBAL));
            }
        }
        String outer = name.substring(0, dot);
        Lookup map = find(outer, scope, false, depth + 1);
        return field(
                map instanceof Found found ? follow(found.value(), false, depth + 1) : map,
                outer,
                name.substring(dot + 1));
    }

    private static Lookup field(Lookup owner, String outer, String field) {
        if (owner instanceof Missing || owner instanceof Unreadable) {
            return owner;
        }
        if (owner instanceof Found found && LoopExpander.isStandIn(found.value())) {
            return owner;
        }
        if (!(owner instanceof Found found && found.value().node() instanceof YamlNode.Mapping map)) {
            return new Missing(
                    "unknown-field",
                    "\"%s\" is not a map, so it has no field \"%s\"".formatted(outer, field),
                    "write <%% %s %%>, or give it a value such as {%s: ...}".formatted(outer, field));
        }
        for (YamlNode.Pair pair : map.pairs()) {
            if (pair.key().value().equals(field)) {
                return new Found(new Value(pair.value(), found.value().scope()));
            }
        }
        List<String> fields =
                map.pairs().stream().map(pair -> pair.key().value()).toList();
        return new Missing(
                "unknown-field",
                "\"%s\" has no field \"%s\"".formatted(outer, field),
                SpellingSuggestions.didYouMean(field, fields)
                        .orElse("add it at %s; with the value null, a key that is only this field is left out"
                                .formatted(map.location())));
    }

    /** Reads an option's text as a YAML list or map. The brackets of a list may be left out. */
    private Lookup parseOption(String name, String given) {
        String text = given.strip();
        String yaml = text.startsWith("[") || text.startsWith("{") ? text : "[" + text + "]";
        return parsedOptions
                .computeIfAbsent(name, unused -> YamlReader.read(new SourceFile(Path.of("--var"), yaml), diagnostics))
                .<Lookup>map(node -> new Found(new Value(node, VariableScope.GLOBAL)))
                .orElseGet(Unreadable::new);
    }

    static Missing cycle(String name) {
        return new Missing(
                "cycle",
                "the variable \"%s\" is defined by itself, or through more than %s others"
                        .formatted(name, VariableSubstitution.MAX_NESTING),
                "give one of them a plain value");
    }

    private Lookup unknown(String name) {
        return allKnown
                ? new Missing("unknown-variable", "the variable \"%s\" has no value".formatted(name), hintFor(name))
                : new Unreadable();
    }

    private String hintFor(String name) {
        if (name.startsWith(PROCESS)) {
            return "set %s in the environment".formatted(name.substring(PROCESS.length()));
        }
        SortedSet<String> others = onlyInOthers.get(name);
        if (others != null) {
            return "it has one only with --env %s; choose that, or give it a default under vars"
                    .formatted(String.join(" or ", others));
        }
        return SpellingSuggestions.didYouMean(
                        name,
                        SortedCollections.set(
                                Stream.concat(declared.keySet().stream(), request.variables().keySet().stream())))
                .orElse("set it under vars or with --var; if it is not a variable, write <%% to keep it as text");
    }

    /** Warns of each --var that nothing uses. A misspelled one would otherwise silently deploy the default. */
    void reportUnused() {
        for (String name : request.variables().keySet()) {
            if (!used.contains(name) && !declared.containsKey(name) && !onlyInOthers.containsKey(name)) {
                diagnostics.warning(
                        "unused-variable",
                        new SourceFile(Path.of("--var"), name).range(0, name.length()),
                        "no file declares or uses the variable \"%s\"".formatted(name),
                        SpellingSuggestions.hint(name, declared.keySet(), "variables"));
            }
        }
    }
}
