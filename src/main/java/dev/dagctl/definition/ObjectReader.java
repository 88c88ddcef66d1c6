package dev.dagctl.definition;

import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.definition.yaml.LoopExpander;
import dev.dagctl.definition.yaml.YamlEntry;
import dev.dagctl.definition.yaml.YamlFields;
import dev.dagctl.definition.yaml.YamlNode;
import dev.dagctl.kinds.DataKind;
import dev.dagctl.kinds.Governance;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.TableKind;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.kinds.property.Property;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.OwnershipMarker;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.sql.name.Identifier;
import java.util.List;
import java.util.stream.Stream;

/** Reads the objects that a file declares outside its graphs, using each kind's property table. */
public final class ObjectReader {
    private final InheritedSettings inherited;
    private final EnvironmentReader environments;
    private final DeclarationRegistry registry;
    private final FindingCollector diagnostics;

    ObjectReader(
            InheritedSettings inherited,
            EnvironmentReader environments,
            DeclarationRegistry registry,
            FindingCollector diagnostics) {
        this.registry = registry;
        this.inherited = inherited;
        this.environments = environments;
        this.diagnostics = diagnostics;
    }

    void read(YamlFields file) {
        for (DataKind kind : Kinds.DATA) {
            for (YamlEntry entry :
                    environments.declarations(file, kind.section()).entries()) {
                Identifier name = diagnostics
                        .parse("invalid-name", entry.key(), Identifier::parse)
                        .orElseGet(() -> GraphReader.parseLeniently(entry.name()));
                boolean several = kind.overloads() && entry.value() instanceof YamlNode.Sequence;
                (several ? entry.items() : List.of(entry)).forEach(overload -> read(kind, name, overload));
            }
        }
    }

    public static List<String> keys(DataKind kind) {
        return Stream.of(
                        kind.declarable().stream().map(Property::key).toList(),
                        Governance.isSupportedBy(kind) ? GovernanceReader.OBJECT_KEYS : List.<String>of(),
                        RowMatchingReader.isSupportedBy(kind) ? RowMatchingReader.KEYS : List.<String>of(),
                        List.of(
                                GrantReader.KEY,
                                LoopExpander.FOR_EACH,
                                EnvironmentReader.ONLY_IN,
                                RenameReader.RENAMED_FROM))
                .flatMap(List::stream)
                .toList();
    }

    private void read(DataKind kind, Identifier name, YamlEntry entry) {
        List<String> keys = keys(kind);
        YamlFields fields = YamlFields.of(entry, keys, key -> CredentialKeys.refuse(kind, key));
        fields.get(LoopExpander.FOR_EACH)
                .ifPresent(loop -> loop.error(
                        "misplaced-key",
                        "one of several overloads cannot have for_each",
                        "write each overload in the list, or loop over a routine that has only one"));
        if (environments.excludes(fields)) {
            return;
        }
        PropertyValues properties = new PropertyValues(kind, inherited.schema(), diagnostics);
        PropertyValue warehouse = inherited.warehouse();
        if (warehouse != null && keys.contains(TaskKind.WAREHOUSE)) {
            properties.set(TaskKind.WAREHOUSE, warehouse);
        }
        for (Property property : kind.declarable()) {
            fields.get(property.key()).ifPresent(value -> properties.read(property, value));
            if (property.is(Property.Trait.REQUIRED)
                    && !fields.has(property.key())
                    && properties.value(property.key()).isEmpty()
                    && fields.allKeysKnown()) {
                entry.error(
                        "missing-key",
                        "the %s \"%s\" has no \"%s\"".formatted(kind.type(), entry.name(), property.key()),
                        "add it; the keys here are: " + String.join(", ", keys));
            }
        }
        properties.readColumnMap();
        ObjectId id = new ObjectId(kind.type(), inherited.schema().object(name));
        if (TableKind.isTable(id)) {
            registry.renames()
                    .addColumns(id, new TableStructureReader(inherited.schema(), properties, diagnostics).read());
        }
        properties.readGovernance(fields);
        ObjectSpec spec = kind.normalized(ObjectSpec.of(
                        id, new OwnershipMarker(inherited.project(), ""), properties.values(), TaskEdges.NONE))
                .withGrants(GrantReader.read(fields, List.of(kind), kind.type().toString(), diagnostics));
        Kinds.query(spec)
                .flatMap(query -> properties.sql(Kinds.dependencies(spec.id()).sqlKey()))
                .ifPresent(new SqlTextCheck(diagnostics)::isQuery);
        registry.register(new DeclaredObject(entry.key(), spec, properties), fields, inherited);
    }
}
