package dev.dagctl.definition.yaml;

import java.util.HashMap;
import java.util.Map;

/** The loop variables that are visible at one place in a file. They hide declared variables of the same name. */
public record VariableScope(Map<String, Value> items) {
    public static final VariableScope GLOBAL = new VariableScope(Map.of());

    /** A variable's value, with the scope in which the variables inside it are looked up. */
    record Value(YamlNode node, VariableScope scope) {}

    VariableScope with(String name, Value item) {
        Map<String, Value> more = new HashMap<>(items);
        more.put(name, item);
        return new VariableScope(more);
    }
}
