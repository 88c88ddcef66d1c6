package dev.dagctl.definition;

import dev.dagctl.definition.source.SourceRange;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.pipeline.DataRule;
import dev.dagctl.model.pipeline.SourceLocator;
import dev.dagctl.model.pipeline.TableCheck;
import java.util.List;
import java.util.Optional;

/** Finds where an object's property is written in the loaded files. Lookups are rare, so there is no index. */
final class DefinitionSourceLocator implements SourceLocator {
    private final List<DeclaredObject> declarations;
    private final RuleLocations rules;

    /** A root task is listed twice: with its node's properties, and with its graph's. */
    DefinitionSourceLocator(List<DeclaredObject> declarations, RuleLocations rules) {
        this.rules = rules;
        this.declarations = List.copyOf(declarations);
    }

    @Override
    public Optional<String> find(ObjectId id, String key, int offset) {
        return range(id, key, offset, offset + 1).map(SourceRange::toString);
    }

    @Override
    public Optional<Finding.FileLocation> locate(ObjectId id, Finding.PropertyLocation place) {
        return range(id, place.key(), place.start(), place.end()).map(SourceRange::toFileLocation);
    }

    @Override
    public Optional<Finding.FileLocation> locate(TableCheck check, DataRule rule, Finding.PropertyLocation place) {
        return rules.find(check, rule, place).map(SourceRange::toFileLocation);
    }

    private Optional<SourceRange> range(ObjectId id, String key, int start, int end) {
        List<DeclaredObject> matching = declarations.stream()
                .filter(declaration -> declaration.spec().id().equals(id))
                .toList();
        return matching.stream()
                .filter(declaration -> declaration.properties().entry(key).isPresent())
                .findFirst()
                .or(() -> matching.stream().findFirst())
                .map(declaration -> declaration.locate(key, start, end));
    }
}
