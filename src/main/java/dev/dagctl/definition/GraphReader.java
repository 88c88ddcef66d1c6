package dev.dagctl.definition;

import static dev.dagctl.kinds.property.Property.Trait.ON_CHILD_NODE;
import static dev.dagctl.kinds.property.Property.Trait.ON_GRAPH;

import dev.dagctl.common.InvalidTextException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.definition.generated.AutoRoot;
import dev.dagctl.definition.generated.GraphBuilder;
import dev.dagctl.definition.generated.GraphChain;
import dev.dagctl.definition.generated.GraphFile;
import dev.dagctl.definition.generated.TaskGenerators;
import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.definition.source.SourceRange;
import dev.dagctl.definition.yaml.LoopExpander;
import dev.dagctl.definition.yaml.YamlEntry;
import dev.dagctl.definition.yaml.YamlFields;
import dev.dagctl.kinds.GateTask;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.ObjectIndex;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.kinds.property.ValueFormats;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.OwnershipMarker;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.model.pipeline.DeployStrategy;
import dev.dagctl.model.pipeline.EnabledSetting;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.pipeline.Node;
import dev.dagctl.model.pipeline.TableCheck;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads one graph. Properties that are set on the graph go on its root task. */
public final class GraphReader {
    public static final String NODES = "nodes";
    public static final String STRATEGY = "strategy";
    public static final String ENABLED = "enabled";
    public static final String MISSING_EDGES = "missing_edges";
    public static final List<String> KEYS = Stream.of(
                    List.of(
                            NODES,
                            TaskKind.WAREHOUSE,
                            NodeReader.TABLE_SCHEMA,
                            STRATEGY,
                            ENABLED,
                            MISSING_EDGES,
                            TaskConditionBuilder.ON_STREAM,
                            EnvironmentReader.ONLY_IN,
                            LoopExpander.FOR_EACH,
                            RenameReader.RENAMED_FROM),
                    PropertyValues.keys(Kinds.TASK, ON_GRAPH),
                    TaskGenerators.keys())
            .flatMap(List::stream)
            .toList();

    /** A graph that still lacks its generated tasks, and the function that completes it from its final nodes. */
    record PendingGraph(GraphBuilder builder, Function<List<Node>, Graph> finisher) {
        Graph finish() {
            return finisher.apply(builder.build());
        }
    }

    private final GraphFile file;
    private final YamlEntry entry;
    private final YamlFields fields;
    private final InheritedSettings inherited;
    private final EnvironmentReader environments;
    private final DeclarationRegistry registry;
    private final FindingCollector diagnostics;
    private final PropertyValues rootProperties;
    private final List<ParsedNode> parsedNodes = new ArrayList<>();
    private boolean allNodesKnown;

    private GraphReader(
            GraphFile file,
            YamlEntry entry,
            YamlFields fields,
            InheritedSettings inherited,
            EnvironmentReader environments,
            DeclarationRegistry registry) {
        this.file = file;
        this.entry = entry;
        this.fields = fields;
        this.inherited = inherited;
        this.environments = environments;
        this.registry = registry;
        this.diagnostics = entry.context().diagnostics();
        this.rootProperties = new PropertyValues(Kinds.TASK, inherited.schema(), diagnostics);
    }

    /** Reads the nodes, without resolving edges. Returns empty if the graph is excluded from this environment. */
    static Optional<GraphReader> read(
            GraphFile file,
            YamlEntry entry,
            InheritedSettings fileSettings,
            EnvironmentReader environments,
            DeclarationRegistry registry) {
        YamlFields fields = YamlFields.of(entry, KEYS, GraphReader::misplaced);
        if (environments.excludes(fields)) {
            return Optional.empty();
        }
        GraphReader reader = new GraphReader(
                file,
                entry,
                fields,
                fileSettings.withWarehouseOf(fields).withTableSchemaOf(fields),
                environments,
                registry);
        reader.readNodes();
        return Optional.of(reader);
    }

    Stream<ObjectSpec> tables() {
        OwnershipMarker marker = new OwnershipMarker(inherited.project(), entry.name());
        return parsedNodes.stream().flatMap(parsed -> parsed.tableSpec(marker).stream());
    }

    Stream<RuleReader.PendingCheck> gates() {
        return parsedNodes.stream().flatMap(parsed -> parsed.gate().stream());
    }

    private static Optional<Finding> misplaced(String key) {
        return NodeReader.KEYS.contains(key)
                ? Optional.of(Finding.error(
                                "\"%s\" is set on a node, not on the graph".formatted(key),
                                "move it to the nodes that need it")
                        .withCode("misplaced-key"))
                : Optional.empty();
    }

    /**
     * Parses a name, accepting an invalid one. That is reported where it is declared, and references must still match
     * it.
     */
    public static Identifier parseLeniently(String name) {
        try {
            return Identifier.parse(name);
        } catch (InvalidTextException invalid) {
            return Identifier.fromUnquoted(name);
        }
    }

    /**
     * Resolves and validates the edges. Returns empty if the graph has no root. Call the supplier only after all graphs
     * have been resolved, because a gate may refer to other graphs.
     *
     * @param tables all declared objects, including the {@link #tables} of every graph
     */
    Optional<Supplier<PendingGraph>> resolveEdges(ObjectIndex tables, StreamConsumerCheck consumers) {
        registry.registerGraph(entry, fields);
        rootProperties.read(fields, ON_GRAPH);
        Map<QualifiedName, SourceRange> trigger =
                TaskConditionBuilder.read(fields, inherited, rootProperties, diagnostics);
        DeployStrategy strategy = fields.get(STRATEGY)
                .flatMap(written -> written.parse("invalid-value", DeployStrategy::parse))
                .orElse(DeployStrategy.REPLACE);
        EnabledSetting enabled = enabled();
        parsedNodes.forEach(parsed -> parsed.usage().readSourcesOfRefreshes(tables));
        // If a loop could not be expanded, edges to its nodes would be reported as further mistakes.
        if (!allNodesKnown || parsedNodes.stream().allMatch(ParsedNode::excluded)) {
            return Optional.empty();
        }
        boolean autoRoot = AutoRoot.isRequested(fields);
        GraphValidator validator = new GraphValidator(entry, autoRoot, parsedNodes, diagnostics);
        boolean resolved = validator.check();
        List<ParsedNode> roots = validator.roots();
        if (resolved && roots.size() == 1 && !autoRoot) {
            checkRoot(roots.get(0));
        }
        boolean tolerant = fields.get(MISSING_EDGES)
                .flatMap(written -> written.parse("invalid-value", ValueFormats.choice("error", "warn")::fromYaml))
                .flatMap(Function.identity())
                .isPresent();
        if (resolved) {
            new EdgeLineageCheck(validator, tables, tolerant, diagnostics).check();
        }
        SqlTextCheck sqlChecks = new SqlTextCheck(diagnostics);
        rootProperties.sql(TaskKind.WHEN).ifPresent(when -> sqlChecks.isCondition(when, true, false));
        for (ParsedNode node : validator.nodes()) {
            node.task().sql(TaskKind.WHEN).ifPresent(when -> sqlChecks.isCondition(when, false, node.finalizer()));
            registry.register(node, inherited, entry.name());
        }
        consumers.add(entry.name(), inherited.schema(), trigger, validator.nodes());
        return roots.stream()
                .findFirst()
                .map(root ->
                        () -> new PendingGraph(builder(validator, root), nodes -> finish(nodes, strategy, enabled)));
    }

    private GraphBuilder builder(GraphValidator validator, ParsedNode root) {
        GraphChain.checkNames(fields, registry.graphNames());
        List<Node> nodes = validator.order().stream()
                .sorted(Comparator.comparing(ParsedNode::finalizer))
                .map(node -> node(node, validator.edges(node).keySet(), root))
                .toList();
        return new GraphBuilder(file, entry, fields, nodes, rootProperties.values(), inherited.warehouse());
    }

    /** Registers the finished tasks. A generated one is located at the graph's name. */
    private Graph finish(List<Node> nodes, DeployStrategy strategy, EnabledSetting enabled) {
        Map<String, ParsedNode> declared = SortedCollections.index(parsedNodes.stream(), ParsedNode::name);
        for (Node node : nodes) {
            ParsedNode parsed = declared.get(node.name());
            if (parsed == null) {
                registry.registerGenerated(node.task().id(), entry, inherited);
            } else {
                registry.addTask(new DeclaredObject(parsed.key(), node.task(), parsed.task()));
            }
            if (parsed == null || node.task().edges().isRoot()) {
                registry.addTask(
                        new DeclaredObject(parsed == null ? entry.key() : parsed.key(), node.task(), rootProperties));
            }
        }
        return new Graph(entry.name(), nodes, strategy, enabled);
    }

    private EnabledSetting enabled() {
        EnabledSetting enabled = fields.get(ENABLED)
                .flatMap(written -> written.parse("invalid-value", EnabledSetting::parse))
                .orElse(EnabledSetting.AUTO);
        if (enabled == EnabledSetting.TRUE
                && !fields.has(GraphChain.KEY)
                && !fields.has(TaskKind.SCHEDULE)
                && TaskConditionBuilder.entry(fields).isEmpty()
                && fields.allKeysKnown()) {
            fields.get(ENABLED)
                    .orElseThrow()
                    .error(
                            "no-schedule",
                            "graph \"%s\" has no schedule or condition, so Snowflake cannot start it"
                                    .formatted(entry.name()),
                            "add a schedule, or remove \"enabled\" and run it with "
                                    + Messages.command("run-root", entry.name()));
        }
        return enabled;
    }

    private void readNodes() {
        boolean empty = fields.get(NODES).map(YamlEntry::isEmptyMap).orElse(fields.allKeysKnown());
        if (empty) {
            entry.error("missing-key", "graph \"%s\" has no nodes".formatted(entry.name()), "add them under \"nodes\"");
        }
        NodeReader reader = new NodeReader(inherited, environments, diagnostics);
        Map<Identifier, YamlEntry> named = new HashMap<>();
        LoopExpander.Expansion nodes = environments.declarations(fields, NODES);
        allNodesKnown = nodes.complete();
        for (YamlEntry node : nodes.entries()) {
            Identifier name = diagnostics
                    .parse("invalid-name", node.key(), Identifier::parse)
                    .orElseGet(() -> parseLeniently(node.name()));
            YamlEntry earlier = named.putIfAbsent(name, node);
            if (earlier == null) {
                parsedNodes.add(reader.read(node, name, parsedNodes.size()));
            } else {
                node.reportDuplicateOf(earlier);
            }
        }
    }

    private void checkRoot(ParsedNode root) {
        for (String key : Stream.concat(
                        PropertyValues.keys(Kinds.TASK, ON_CHILD_NODE).stream(),
                        Stream.of(TaskConditionBuilder.ON_STREAM))
                .toList()) {
            root.fields()
                    .get(key)
                    .ifPresent(written -> written.error(
                            "misplaced-key",
                            "\"%s\" is the root, so its \"%s\" is set on the graph".formatted(root, key),
                            "move it up, beside \"nodes\""));
        }
        boolean serverless = root.task().value(TaskKind.WAREHOUSE).isEmpty()
                && !root.fields().has(TaskKind.WAREHOUSE);
        if (serverless
                && TaskConditionBuilder.entry(fields).isPresent()
                && !fields.has(TaskKind.SCHEDULE)
                && root.task().entry(TaskComputeResolver.TARGET_INTERVAL).isEmpty()) {
            diagnostics.error(
                    "missing-key",
                    root.key().location(),
                    "the serverless root of a triggered graph needs a target completion interval",
                    "add serverless: {target_completion_interval: 15m}, or a warehouse");
        }
    }

    private Node node(ParsedNode parsed, Set<ParsedNode> parents, ParsedNode root) {
        OwnershipMarker marker = new OwnershipMarker(inherited.project(), entry.name());
        Function<ParsedNode, QualifiedName> taskOf = node -> inherited.schema().object(node.taskName());
        TaskEdges edges = parsed.finalizer()
                ? TaskEdges.finalizing(taskOf.apply(root))
                : TaskEdges.after(parents.stream().map(taskOf).toList());
        List<TableCheck> gate = RuleReader.complete(parsed.gate(), registry, diagnostics);
        if (parsed.isGate()) {
            parsed.task().set(TaskKind.BODY, GateTask.body(gate));
        }
        ObjectSpec task = Kinds.TASK.normalized(ObjectSpec.of(
                ObjectId.task(taskOf.apply(parsed)), marker, parsed.task().values(), edges));
        return new Node(
                parsed.name(),
                withGrants(task, parsed),
                parsed.tableSpec(marker).map(table -> withGrants(table, parsed)).orElse(null),
                parents.stream().map(ParsedNode::name).toList(),
                SortedCollections.set(parsed.usage().reads()),
                SortedCollections.set(parsed.usage().writes()),
                gate,
                !parsed.usage().readsKnown() || !parsed.usage().writesKnown());
    }

    private static ObjectSpec withGrants(ObjectSpec spec, ParsedNode parsed) {
        List<String> privileges = Kinds.of(spec.id()).privileges();
        return spec.withGrants(parsed.grants().stream()
                .filter(grant -> privileges.contains(grant.privilege()))
                .toList());
    }
}
