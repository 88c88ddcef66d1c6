package dev.dagctl.definition;

import dev.dagctl.common.InvalidTextException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.definition.source.SourceRange;
import dev.dagctl.definition.yaml.YamlEntry;
import dev.dagctl.definition.yaml.YamlFields;
import dev.dagctl.kinds.DynamicTableKind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.RefreshTask;
import dev.dagctl.model.object.FormerNames;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.ObjectType;
import dev.dagctl.model.object.OwnershipMarker;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.pipeline.RowMatching;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Registers the graphs, tasks and objects of all files. Reports duplicate and reserved names, and tables that more than
 * one node refreshes.
 */
final class DeclarationRegistry {
    private static final String RESERVED_PREFIX = "DAGCTL_";
    private static final int MAX_GRAPH_NAME = 255;
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\p{Cs}]");

    private record Owner(
            String description,
            SourceRange location,
            @Nullable ParsedNode node) {}

    private final FindingCollector diagnostics;
    private final Map<String, YamlEntry> graphs = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<ObjectId, Owner> owners = new HashMap<>();
    private final Set<QualifiedName> dynamicTables = new HashSet<>();
    private final List<DeclaredObject> declarations = new ArrayList<>();
    private final List<DeclaredObject> tasks = new ArrayList<>();
    private final Map<QualifiedName, List<ParsedNode>> writers = new TreeMap<>();
    private final RuleLocations ruleLocations = new RuleLocations();
    private final RenameReader renames;
    private final RowMatchingReader rowMatching;

    DeclarationRegistry(FindingCollector diagnostics) {
        this.diagnostics = diagnostics;
        this.renames = new RenameReader(diagnostics);
        this.rowMatching = new RowMatchingReader(diagnostics);
    }

    SortedMap<QualifiedName, RowMatching> rowMatching(List<Graph> resolved) {
        return rowMatching.resolve(
                declarations.stream().map(DeclaredObject::spec).toList(), resolved);
    }

    RuleLocations ruleLocations() {
        return ruleLocations;
    }

    RenameReader renames() {
        return renames;
    }

    /**
     * Validates a project or graph name. It is stored in comments, not used as an identifier, so most text is allowed.
     */
    static String parseLabel(String written) {
        if (written.isBlank()
                || written.length() > MAX_GRAPH_NAME
                || UNPRINTABLE.matcher(written).find()) {
            throw new InvalidTextException(
                    "this name must be 1 to %s printable characters".formatted(MAX_GRAPH_NAME),
                    "use a short name on one line");
        }
        return written;
    }

    void registerGraph(YamlEntry graph, YamlFields fields) {
        renames.addGraph(graph, fields);
        if (diagnostics
                .parse("invalid-name", graph.key(), DeclarationRegistry::parseLabel)
                .isPresent()) {
            YamlEntry earlier = graphs.putIfAbsent(graph.name(), graph);
            if (earlier != null) {
                graph.reportDuplicateOf(earlier);
            }
        }
    }

    List<String> graphNames() {
        return List.copyOf(graphs.keySet());
    }

    void register(DeclaredObject object, YamlFields fields, InheritedSettings inherited) {
        ObjectId id = object.spec().id();
        Owner owner = new Owner(
                "the %s \"%s\"".formatted(id.type(), object.key().value()),
                object.key().location(),
                null);
        if (register(id, owner, object.key().location())) {
            declarations.add(object);
            rowMatching.add(id, fields);
            renames.addObject(
                    id,
                    renames.readOldName(fields, id.name().name()),
                    inherited,
                    object.key().location());
        }
    }

    void register(ParsedNode node, InheritedSettings inherited, String graph) {
        SchemaName schema = inherited.schema();
        OwnershipMarker marker = new OwnershipMarker(inherited.project(), graph);
        Optional<RenameReader.OldName> oldName = renames.readOldName(node.fields(), node.identifier());
        Owner owner = new Owner(
                "node \"%s\" of graph \"%s\"".formatted(node, graph), node.key().location(), node);
        node.usage()
                .writes()
                .forEach(table -> writers.computeIfAbsent(table, unused -> new ArrayList<>())
                        .add(node));
        PropertyValues table = node.table();
        if (table != null) {
            ObjectSpec spec = node.tableSpec(marker).orElseThrow();
            ObjectId id = spec.id();
            if (!register(id, owner, node.key().location())) {
                // Report two clashing tables once, even though their tasks clash too.
                return;
            }
            declarations.add(new DeclaredObject(node.key(), spec, table));
            renames.addObject(id, oldName, inherited, node.key().location());
        }
        SourceRange location = node.fields()
                .get(NodeReader.TASK_NAME)
                .map(name -> name.value().location())
                .orElse(node.key().location());
        ObjectId task = ObjectId.task(schema.object(node.taskName()));
        if (register(task, owner, location)) {
            rowMatching.add(task, node.fields());
            Optional<RenameReader.OldName> oldTask = oldName.filter(
                            old -> !node.fields().has(NodeReader.TASK_NAME))
                    .map(old -> table == null
                            ? old
                            : new RenameReader.OldName(RefreshTask.defaultName(old.name()), old.location()));
            renames.addObject(task, oldTask, inherited, node.key().location());
        }
    }

    /** Registers a generated task, so that it moves with its file and cannot clash with that of another graph. */
    void registerGenerated(ObjectId task, YamlEntry graph, InheritedSettings inherited) {
        SourceRange location = graph.key().location();
        Owner owner = new Owner("graph \"%s\"".formatted(graph.name()), location, null);
        // A second graph of the same name has already been reported.
        if (graph.equals(graphs.get(graph.name())) && claim(task, owner, location)) {
            renames.addObject(task, Optional.empty(), inherited, location);
        }
    }

    /** Returns whether a name is reserved for dagctl's own objects, and reports an error if so. */
    static boolean isReserved(Identifier name, SourceRange location, FindingCollector diagnostics) {
        boolean reserved = name.name().toUpperCase(Locale.ROOT).startsWith(RESERVED_PREFIX);
        if (reserved) {
            diagnostics.error(
                    "reserved-name",
                    location,
                    "names that start with %s are reserved for dagctl's own tables and tasks"
                            .formatted(RESERVED_PREFIX),
                    "choose another name");
        }
        return reserved;
    }

    private boolean register(ObjectId id, Owner owner, SourceRange location) {
        return !isReserved(id.name().name(), location, diagnostics) && claim(id, owner, location);
    }

    private boolean claim(ObjectId id, Owner owner, SourceRange location) {
        ObjectId slot = namespaceKey(id);
        Owner earlier = owners.putIfAbsent(slot, owner);
        if (id.type().equals(DynamicTableKind.TYPE)) {
            dynamicTables.add(id.name());
        }
        if (earlier != null) {
            diagnostics.error(
                    "duplicate",
                    location,
                    "the %s already belongs to %s".formatted(slot, earlier.description()),
                    "that is at %s; rename one%s"
                            .formatted(earlier.location(), id.isTask() ? ", or set task_name" : ""));
        }
        return earlier == null;
    }

    /** Returns a key that is equal for two objects whose names would clash in Snowflake. */
    static ObjectId namespaceKey(ObjectId id) {
        return !id.isTask() && Kinds.ofData(id).namespace().equals(ObjectReference.Namespace.TABLE)
                ? table(id.name())
                : id;
    }

    /** Tables, views and streams share one namespace. */
    private static ObjectId table(QualifiedName name) {
        return new ObjectId(new ObjectType("TABLE"), name);
    }

    /** Returns the objects registered so far, without tasks and without those whose name was rejected. */
    List<DeclaredObject> declarations() {
        return List.copyOf(declarations);
    }

    /**
     * Adds a finished task. Its name was registered earlier, but it is complete only after all graphs have been read.
     */
    void addTask(DeclaredObject task) {
        tasks.add(task);
    }

    List<DeclaredObject> tasks() {
        return List.copyOf(tasks);
    }

    FormerNames checkFormerNames() {
        return renames.check(id -> owners.containsKey(namespaceKey(id)), graphs::containsKey);
    }

    /** Warns when a second node writes a dynamic table, which can then be newer than the rest of its graph. */
    void checkRefreshOwners() {
        writers.forEach((table, nodes) -> {
            Owner declared = owners.get(table(table));
            Optional<ParsedNode> owner = declared != null && declared.node() != null
                    ? Optional.of(declared.node())
                    : nodes.stream()
                            .filter(node -> node.usage().refreshes().contains(table))
                            .findFirst();
            owner.ifPresent(first -> nodes.stream()
                    // A table that is declared twice has already been reported as a duplicate.
                    .filter(node -> !node.equals(first)
                            && !(node.table() != null
                                    && node.tableSchema()
                                            .object(node.identifier())
                                            .equals(table)))
                    .forEach(second -> diagnostics.warning(
                            "two-owners",
                            second.usage().locationOfWrite(table),
                            "node \"%s\" writes %s, which node \"%s\" already refreshes"
                                    .formatted(second, table, first),
                            "leave the table to the node at %s; to refresh it manually, use %s"
                                    .formatted(first.key().location(), Messages.command("run-root", "GRAPH")))));
        });
    }

    /** Returns the declared dynamic tables that are read by the nodes that write the given table. */
    SortedSet<QualifiedName> dynamicInputs(QualifiedName table) {
        return SortedCollections.set(writers.getOrDefault(table, List.of()).stream()
                .flatMap(node -> node.usage().reads().stream())
                .filter(input -> dynamicTables.contains(input) && !input.equals(table))
                .toList());
    }
}
