package dev.dagctl.model;

import dev.dagctl.sql.QualifiedName;
import java.util.List;

/**
 * The rules for one table, under {@code checks} or in a gate.
 *
 * @param name the table as it is written in the YAML
 */
public record Check(String name, QualifiedName table, List<Rule> rules) {
    public Check {
        rules = List.copyOf(rules);
    }
}
