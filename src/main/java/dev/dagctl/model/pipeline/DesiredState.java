package dev.dagctl.model.pipeline;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.object.FormerNames;
import dev.dagctl.model.object.Grant;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The objects and graphs that a definition asks for in the account, without any reference to its files. This is what
 * dagctl plans from, saves in a plan file and records in the journal.
 *
 * @param tableSchemas those of the schemas that are in scope only for the tables that {@code table_schema} puts or once
 *     put there; dropped like the former names
 * @param graphs keyed by lower-case name, as in ownership markers
 * @param formerNames these apply to one release only, so {@link #in}, {@link #plus} and {@link #only} drop them
 * @param keepBackups how long backups are kept, for each schema whose files say so; dropped like the former names
 */
public record DesiredState(
        String project,
        SortedSet<SchemaName> schemas,
        SortedSet<SchemaName> tableSchemas,
        SortedMap<String, GraphSettings> graphs,
        SortedMap<ObjectId, ObjectSpec> objects,
        FormerNames formerNames,
        SortedMap<SchemaName, Duration> keepBackups) {
    /**
     * The settings of a graph that are not part of any of its objects.
     *
     * @param name as written in the YAML
     * @param uses the tables that its nodes read and write, including those that they only declare
     */
    public record GraphSettings(
            String name,
            SchemaName schema,
            DeployStrategy strategy,
            EnabledSetting enabled,
            SortedSet<QualifiedName> uses) {
        public String key() {
            return name.toLowerCase(Locale.ROOT);
        }
    }

    public static DesiredState of(
            String project, Collection<SchemaName> schemas, Stream<GraphSettings> graphs, Stream<ObjectSpec> specs) {
        return new DesiredState(
                project,
                SortedCollections.set(schemas),
                new TreeSet<>(),
                SortedCollections.index(graphs, GraphSettings::key),
                SortedCollections.index(specs, ObjectSpec::id),
                FormerNames.NONE,
                new TreeMap<>());
    }

    public static DesiredState of(Definition definition) {
        Stream<GraphSettings> graphs = definition.graphs().stream()
                .map(graph -> new GraphSettings(
                        graph.name(),
                        graph.schema(),
                        graph.strategy(),
                        graph.enabled(),
                        SortedCollections.set(graph.nodes().stream()
                                .flatMap(node -> Stream.concat(node.reads().stream(), node.writes().stream())))));
        Stream<ObjectSpec> atomicRoots = definition.graphs().stream()
                .filter(graph -> graph.strategy() == DeployStrategy.ATOMIC)
                .map(graph -> graph.root()
                        .task()
                        .withProperties(Map.of(
                                ObjectSpec.TASK_GRAPH,
                                PropertyValue.exactly(
                                        Graph.objectName(graph.name()).name()))));
        return of(definition.project(), definition.schemas(), graphs, Stream.concat(definition.specs(), atomicRoots))
                .withTableSchemas(definition.allSchemas())
                .with(definition.formerNames())
                .keepingBackups(definition.keepBackups());
    }

    public DesiredState with(FormerNames names) {
        return new DesiredState(project, schemas, tableSchemas, graphs, objects, names, keepBackups);
    }

    public DesiredState keepingBackups(Map<SchemaName, Duration> retention) {
        return new DesiredState(
                project, schemas, tableSchemas, graphs, objects, formerNames, SortedCollections.map(retention));
    }

    /** Returns a copy with these schemas in scope as a whole, like those of the files. */
    public DesiredState withSchemas(Collection<SchemaName> more) {
        return new DesiredState(
                project,
                SortedCollections.set(Stream.concat(schemas.stream(), more.stream())),
                SortedCollections.set(tableSchemas.stream().filter(schema -> !more.contains(schema))),
                graphs,
                objects,
                formerNames,
                keepBackups);
    }

    /**
     * Whether the object's marker names a declared graph. A graph with the same name in another schema is a different
     * graph.
     */
    public boolean declaresGraphOf(ObjectSpec object) {
        GraphSettings graph = graphs.get(object.graph());
        return graph != null && graph.schema().equals(object.name().schema());
    }

    public DesiredState in(SchemaName schema) {
        return of(
                project,
                List.of(schema),
                graphs.values().stream().filter(graph -> graph.schema().equals(schema)),
                objects.values().stream()
                        .filter(object -> object.name().schema().equals(schema)));
    }

    /** Merges two desired states. Where they overlap, {@code other} wins. */
    public DesiredState plus(DesiredState other) {
        return of(
                project,
                Stream.concat(schemas.stream(), other.schemas.stream()).toList(),
                Stream.concat(graphs.values().stream(), other.graphs.values().stream()),
                Stream.concat(objects.values().stream(), other.objects.values().stream()));
    }

    /** Returns a copy with only the chosen objects, and the graphs that still have an object. */
    public DesiredState only(Predicate<ObjectSpec> chosen) {
        List<ObjectSpec> kept = objects.values().stream().filter(chosen).toList();
        Set<String> remaining = SortedCollections.set(kept.stream().map(ObjectSpec::graph));
        return of(
                project,
                schemas,
                graphs.values().stream().filter(graph -> remaining.contains(graph.key())),
                kept.stream());
    }

    /** Returns the declared grants of each object that has any. */
    public SortedMap<ObjectId, SortedSet<Grant>> grants() {
        SortedMap<ObjectId, SortedSet<Grant>> grants = new TreeMap<>();
        objects.values().stream()
                .filter(object -> !object.grants().isEmpty())
                .forEach(object -> grants.put(object.id(), object.grants()));
        return grants;
    }

    /** Returns the object that is declared with this id, or else the one that was renamed from it. */
    public Optional<ObjectSpec> declarationOf(ObjectId id) {
        return Optional.ofNullable(objects.get(id))
                .or(() -> formerNames.objects().entrySet().stream()
                        .filter(rename -> rename.getValue().contains(id))
                        .flatMap(rename -> Stream.ofNullable(objects.get(rename.getKey())))
                        .findFirst());
    }

    /** Returns a copy in which those of these schemas that were not in scope are table schemas. */
    public DesiredState withTableSchemas(Collection<SchemaName> more) {
        return new DesiredState(
                project,
                SortedCollections.set(Stream.concat(schemas.stream(), more.stream())),
                SortedCollections.set(Stream.concat(
                        tableSchemas.stream(), more.stream().filter(schema -> !schemas.contains(schema)))),
                graphs,
                objects,
                formerNames,
                keepBackups);
    }

    /** Returns the schemas that are in scope as a whole. */
    public SortedSet<SchemaName> fileSchemas() {
        return SortedCollections.set(schemas.stream().filter(schema -> !tableSchemas.contains(schema)));
    }

    /** Returns the schema of the object's graph, or its own if it belongs to no declared graph. */
    public SchemaName graphSchemaOf(ObjectSpec object) {
        GraphSettings graph = graphs.get(object.graph());
        return graph == null ? object.name().schema() : graph.schema();
    }

    /** Whether the object is a node's table that stands in another schema than its graph. */
    public boolean isElsewhere(ObjectSpec object) {
        return !object.id().isTask()
                && !graphSchemaOf(object).equals(object.name().schema());
    }

    /** Returns the tables that the graphs of this schema keep in other schemas. */
    public Stream<ObjectId> crossSchemaTables(SchemaName schema) {
        return objects.values().stream()
                .filter(object -> isElsewhere(object) && graphSchemaOf(object).equals(schema))
                .map(ObjectSpec::id);
    }
}
