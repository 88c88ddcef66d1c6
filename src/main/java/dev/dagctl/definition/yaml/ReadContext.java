package dev.dagctl.definition.yaml;

import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.definition.source.SourceFiles;

/** The services that are needed to read a YAML value: diagnostics, variables and source files. */
public record ReadContext(FindingCollector diagnostics, VariableSubstitution variables, SourceFiles sources) {
    ReadContext in(VariableScope scope) {
        return new ReadContext(diagnostics, variables.in(scope), sources);
    }
}
