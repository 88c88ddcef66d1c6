package dev.dagctl.testing;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.ObjectIndex;
import dev.dagctl.kinds.SqlBodies;
import dev.dagctl.kinds.TableKind;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.DataObject;
import dev.dagctl.model.pipeline.DataRule;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.TableCheck;
import dev.dagctl.sql.lineage.BodyStatements;
import dev.dagctl.sql.lineage.Lineage;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** What a project's SQL can refer to: its declared objects, its sources, and the objects that its bodies create. */
public final class ProjectCatalog {
    /** A statement in a body that creates an object. */
    record Creator(ObjectSpec object, BodyStatements.CreatedObject definition) {}

    private final Definition definition;
    private final List<ObjectSpec> objects;
    private final ObjectIndex index;
    private final Map<ObjectId, SortedMap<String, BodyStatements>> bodies = new HashMap<>();
    private final SortedMap<ObjectReference, List<Creator>> creators = new TreeMap<>();
    private final Set<QualifiedName> definedTables = new TreeSet<>();
    private final Set<QualifiedName> alteredTables = new TreeSet<>();

    public ProjectCatalog(Definition definition) {
        this.definition = definition;
        objects = Stream.concat(definition.sources().stream().map(DataObject::spec), definition.specs())
                .toList();
        index = new ObjectIndex(objects.stream());
        for (ObjectSpec object : objects) {
            SortedMap<String, BodyStatements> own = SqlBodies.inFull(object);
            bodies.put(object.id(), own);
            for (BodyStatements body : own.values()) {
                definedTables.addAll(body.definedTables());
                alteredTables.addAll(body.alteredTables());
                body.statements().stream()
                        .flatMap(statement -> statement.definition().stream())
                        .forEach(created -> creators.computeIfAbsent(created.name(), unused -> new ArrayList<>())
                                .add(new Creator(object, created)));
            }
        }
    }

    /** Returns the tables that the project reads or writes, and neither declares nor creates. It includes the sources. */
    public SortedSet<QualifiedName> undeclaredTables() {
        Stream<QualifiedName> listed = definition
                .nodes()
                .flatMap(node -> Stream.concat(node.reads().stream(), node.writes().stream()))
                .filter(table -> !isProvided(ObjectReference.table(table)));
        return SortedCollections.set(Stream.of(
                        definition.sources().stream()
                                .map(source -> source.spec().name()),
                        listed,
                        external().stream()
                                .filter(reference -> reference.namespace().equals(ObjectReference.Namespace.TABLE))
                                .map(ObjectReference::name))
                .flatMap(Function.identity())
                .filter(table -> !EmulatorSetup.isBuiltIn(table)));
    }

    /** The sources, and then the declared objects and tasks. */
    List<ObjectSpec> objects() {
        return objects;
    }

    ObjectIndex index() {
        return index;
    }

    boolean hasSources() {
        return !definition.sources().isEmpty();
    }

    SortedMap<String, BodyStatements> bodies(ObjectSpec object) {
        return bodies.getOrDefault(object.id(), new TreeMap<>());
    }

    /** The names of a routine's arguments; empty for any other object. */
    Set<Identifier> arguments(ObjectId id) {
        return SortedCollections.set(objects.stream()
                .filter(object -> id.arguments().isPresent() && object.id().equals(id))
                .flatMap(object -> SqlBodies.argumentSlots(object).stream())
                .filter(slot -> !slot.name().isEmpty())
                .map(slot -> Identifier.parse(slot.name())));
    }

    SortedSet<ObjectReference> references(ObjectSpec object) {
        return SortedCollections.set(Stream.concat(
                Kinds.dependencies(object.id()).references(object).stream(),
                bodies(object).values().stream()
                        .flatMap(body -> body.statements().stream())
                        .flatMap(statement ->
                                Lineage.of(statement.sql().text(), object.name().schema()).references().stream())));
    }

    static SortedSet<ObjectReference> references(TableCheck check, DataRule rule) {
        SortedSet<ObjectReference> references = new TreeSet<>(Set.of(ObjectReference.table(check.table())));
        if (rule instanceof DataRule.NoRows noRows) {
            return Lineage.of(noRows.query().text(), noRows.schema()).references();
        }
        if (rule instanceof DataRule.Coverage coverage) {
            references.add(ObjectReference.table(coverage.source()));
        }
        return references;
    }

    /** What the project refers to, and neither declares nor creates. Among the functions are the built-in ones. */
    SortedSet<ObjectReference> external() {
        Stream<ObjectReference> ofChecks = definition.checks().stream()
                .flatMap(check -> check.rules().stream().flatMap(rule -> references(check, rule).stream()));
        return SortedCollections.set(Stream.concat(
                        objects.stream().flatMap(object -> references(object).stream()), ofChecks)
                .filter(reference -> !isProvided(reference)));
    }

    boolean isProvided(ObjectReference reference) {
        return !index.named(reference).isEmpty()
                || creators.containsKey(reference)
                || (reference.namespace().equals(ObjectReference.Namespace.TABLE)
                        && definedTables.contains(reference.name())
                        && !alteredTables.contains(reference.name()));
    }

    Set<ObjectReference> created() {
        return creators.keySet();
    }

    List<Creator> creators(ObjectReference reference) {
        return creators.getOrDefault(reference, List.of());
    }

    /** Explains why the columns that a table has on the emulator may not be those that a statement of this object sees. */
    Optional<String> whyColumnsMayDiffer(ObjectReference table, ObjectId reader) {
        if (!table.namespace().equals(ObjectReference.Namespace.TABLE)) {
            return Optional.empty();
        }
        // A task's temporary table can be seen only by that task, and by the procedures that it calls.
        List<Creator> all = creators(table).stream()
                .filter(creator -> !creator.definition().header().isTemporary()
                        || !creator.object().id().isTask()
                        || creator.object().id().equals(reader)
                        || reader.arguments().isPresent())
                .toList();
        List<Creator> own = all.stream()
                .filter(creator -> creator.object().id().equals(reader))
                .toList();
        boolean hasOwnCopy = own.size() == 1 && own.get(0).definition().header().isTemporary();
        if (alteredTables.contains(table.name())) {
            return Optional.of("the project alters %s when it runs".formatted(table.name()));
        }
        if (!hasOwnCopy && all.size() + index.named(table).size() > 1) {
            return Optional.of("%s is defined in more than one place".formatted(table.name()));
        }
        return index.named(table).stream()
                .filter(object -> object.text(TableKind.SCHEMA_EVOLUTION).isPresent())
                .findFirst()
                .map(object -> "loads may add columns to " + table.name());
    }

    /** The names that the project provides in a namespace. */
    List<QualifiedName> names(ObjectReference.Namespace namespace) {
        return Stream.concat(
                        objects.stream()
                                .filter(object -> !object.id().isTask())
                                .map(object -> ObjectIndex.referenceTo(object.id())),
                        creators.keySet().stream())
                .filter(reference -> reference.namespace().equals(namespace))
                .map(ObjectReference::name)
                .toList();
    }
}
