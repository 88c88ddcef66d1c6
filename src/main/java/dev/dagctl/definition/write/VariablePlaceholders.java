package dev.dagctl.definition.write;

import dev.dagctl.definition.yaml.VariableSubstitution;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Represents variables during an import. Until the definition is written, each variable is a generated word that is
 * valid in any part of a name and is still recognized after being folded to upper case.
 */
public final class VariablePlaceholders {
    private static final Pattern WORD = Pattern.compile("(?i)dagctlvar(\\d{1,9})x");

    private final List<String> names = new ArrayList<>();
    private final Map<String, Integer> numbers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /** Returns the placeholder for a variable. The name is made valid, and keeps the case of its first use. */
    public String placeholderFor(String name) {
        String valid = valid(name);
        if (numbers.putIfAbsent(valid, names.size()) == null) {
            names.add(valid);
        }
        return "dagctlvar" + numbers.get(valid) + "x";
    }

    /** Sets the variable's value unless it already has one. Returns whether it now has this value. */
    public boolean suggestValue(String name, String value) {
        return values.computeIfAbsent(valid(name), key -> value).equals(value);
    }

    private static String valid(String name) {
        String word = name.replaceAll("\\W+", "_");
        return VariableSubstitution.NAME.matcher(word).matches() ? word : "_" + word;
    }

    public static boolean occurIn(String text) {
        return WORD.matcher(text).find();
    }

    /** Converts text for a definition file. Text that only looks like a variable is escaped. */
    String toDefinitionText(String text) {
        return toMessageText(escape(text));
    }

    static String escape(String text) {
        return VariableSubstitution.PLACEHOLDER.matcher(text).replaceAll("<%%$1$2%>");
    }

    /** Converts text for a message, with each placeholder as {@code <% name %>}. */
    public String toMessageText(String text) {
        return replace(text, "<%% %s %%>");
    }

    /** Replaces each placeholder with the variable's bare name, for places where a variable is not allowed. */
    public String withBareNames(String text) {
        return replace(text, "%s");
    }

    private String replace(String text, String format) {
        return WORD.matcher(text).replaceAll(word -> {
            int index = Integer.parseInt(word.group(1));
            return index < names.size() ? format.formatted(names.get(index)) : word.group();
        });
    }

    /** Returns the variables that the written texts use, each with its value or else a TODO value. */
    SortedMap<String, String> usedIn(Collection<String> texts) {
        SortedMap<String, String> used = new TreeMap<>();
        texts.stream()
                .flatMap(text -> VariableSubstitution.PLACEHOLDER.matcher(text).results())
                .filter(placeholder -> placeholder.group(1).isEmpty())
                .map(placeholder -> placeholder.group(2).strip())
                .filter(numbers::containsKey)
                .forEach(name -> used.put(name, values.getOrDefault(name, VariableSubstitution.TODO_PREFIX + name)));
        return used;
    }
}
