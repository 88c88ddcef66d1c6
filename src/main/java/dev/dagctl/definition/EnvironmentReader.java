package dev.dagctl.definition;

import dev.dagctl.common.SpellingSuggestions;
import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.definition.source.LocatedText;
import dev.dagctl.definition.source.SourceRange;
import dev.dagctl.definition.yaml.LoopExpander;
import dev.dagctl.definition.yaml.VariableSubstitution;
import dev.dagctl.definition.yaml.YamlEntry;
import dev.dagctl.definition.yaml.YamlFields;
import dev.dagctl.definition.yaml.YamlNode;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads {@code vars} and {@code environments} from all files, and applies the environment that was selected. */
public final class EnvironmentReader {
    public static final String VARS = "vars";
    public static final String ENVIRONMENTS = "environments";
    public static final String ONLY_IN = "only_in";

    private final @Nullable String selected;
    private final FindingCollector diagnostics;
    private final VariableSubstitution variables;
    private final Map<String, SourceRange> names = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, YamlNode> seen = new HashMap<>();

    EnvironmentReader(@Nullable String selected, FindingCollector diagnostics, VariableSubstitution variables) {
        this.selected = selected;
        this.diagnostics = diagnostics;
        this.variables = variables;
    }

    /** Returns false if the selected environment is not declared. */
    boolean read(List<YamlFields> files) {
        files.forEach(file -> file.get(VARS).ifPresent(vars -> values(vars, "").forEach(variables::declare)));
        for (YamlFields file : files) {
            for (YamlEntry environment : file.entries(ENVIRONMENTS)) {
                String name = environment.name();
                names.putIfAbsent(name, environment.key().location());
                values(environment, name).forEach((variable, value) -> {
                    if (name.equalsIgnoreCase(selected)) {
                        variables.declare(variable, value);
                    } else {
                        variables.declareInOtherEnvironment(name, variable);
                    }
                });
            }
        }
        if (selected == null || names.isEmpty() || names.containsKey(selected)) {
            return true;
        }
        diagnostics.error(
                "unknown-environment",
                names.values().iterator().next(),
                "--env names \"%s\", which is not under environments".formatted(selected),
                SpellingSuggestions.hint(selected, names.keySet(), "environments"));
        return false;
    }

    private Map<String, YamlNode> values(YamlEntry map, String environment) {
        Map<String, YamlNode> values = new TreeMap<>();
        for (YamlEntry variable : map.unresolvedEntries()) {
            String name = variable.name();
            if (!VariableSubstitution.NAME.matcher(name).matches()) {
                variable.error(
                        "invalid-name",
                        "\"%s\" is not a valid name for a variable".formatted(name),
                        "use letters, digits, _ and -");
                variables.markIncomplete();
            } else {
                YamlNode value = variable.value();
                YamlNode earlier = seen.putIfAbsent(environment.toLowerCase(Locale.ROOT) + "." + name, value);
                if (earlier != null && !content(earlier).equals(content(value))) {
                    variable.error(
                            "duplicate",
                            "the variable \"%s\" has another value at %s".formatted(name, earlier.location()),
                            "variables apply to all files; keep one of the two");
                }
                values.put(name, value);
            }
        }
        return values;
    }

    /** Returns a value without its source locations, for comparing. */
    private static Object content(YamlNode value) {
        if (value instanceof YamlNode.Mapping map) {
            Map<String, Object> fields = new HashMap<>();
            map.pairs().forEach(pair -> fields.put(pair.key().value(), content(pair.value())));
            return fields;
        }
        return value instanceof YamlNode.Sequence list
                ? list.items().stream().map(EnvironmentReader::content).toList()
                : ((YamlNode.Scalar) value).value();
    }

    /** Returns the declarations under a key, with each {@code for_each} expanded. */
    LoopExpander.Expansion declarations(YamlFields fields, String key) {
        return fields.get(key)
                .map(map -> LoopExpander.expand(map, this::excludesLoop))
                .orElse(new LoopExpander.Expansion(List.of(), true));
    }

    /** Whether {@code only_in} excludes every item of a loop. If it has a variable, it is decided for each item. */
    private boolean excludesLoop(YamlEntry loop) {
        return loop.pairs().stream()
                .filter(pair -> pair.key().value().equalsIgnoreCase(ONLY_IN)
                        && !pair.value().isNull())
                .map(pair -> content(pair.value()))
                .map(allowed -> allowed instanceof List<?> list ? list : List.of(allowed))
                .anyMatch(allowed -> allowed.stream()
                        .map(String::valueOf)
                        .noneMatch(name -> name.contains("<%") || name.equalsIgnoreCase(selected)));
    }

    /** Whether {@code only_in} excludes these fields from the selected environment. */
    boolean excludes(YamlFields fields) {
        Optional<List<LocatedText>> allowed = fields.get(ONLY_IN).map(YamlEntry::list);
        for (LocatedText name : allowed.orElse(List.of())) {
            if (!names.isEmpty() && !names.containsKey(name.value())) {
                diagnostics.error(
                        "unknown-environment",
                        name.location(),
                        "\"%s\" is not under environments".formatted(name.value()),
                        SpellingSuggestions.hint(name.value(), names.keySet(), "environments"));
            } else if (names.isEmpty()
                    && selected != null
                    && !name.value().equalsIgnoreCase(selected)
                    && SpellingSuggestions.didYouMean(selected, List.of(name.value()))
                            .isPresent()) {
                diagnostics.warning(
                        "unknown-environment",
                        name.location(),
                        "--env names \"%s\", which is similar to this but not the same".formatted(selected),
                        "fix the spelling, or list both under environments");
            }
        }
        return allowed.filter(
                        list -> list.stream().noneMatch(name -> name.value().equalsIgnoreCase(selected)))
                .isPresent();
    }
}
