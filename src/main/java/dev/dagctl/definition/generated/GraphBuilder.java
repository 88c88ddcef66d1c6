package dev.dagctl.definition.generated;

import dev.dagctl.common.Dag;
import dev.dagctl.definition.yaml.YamlEntry;
import dev.dagctl.definition.yaml.YamlFields;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.kinds.property.ValueFormats;
import dev.dagctl.model.object.Grant;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.OwnershipMarker;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.model.pipeline.DataObject;
import dev.dagctl.model.pipeline.GeneratedNames;
import dev.dagctl.model.pipeline.Node;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.SchemaName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A graph whose declared nodes have been read, and to which generators add tasks and objects. The graph's own
 * properties and the finalizer's edge are attached only in {@link #build}, so a generator may add a new root.
 */
public final class GraphBuilder {

    private static final String TARGET_INTERVAL = "serverless.target_completion_interval";

    private final GraphFile file;
    private final YamlEntry entry;
    private final YamlFields fields;
    private final Map<String, PropertyValue> rootProperties;
    private final List<Node> declared;
    private final @Nullable PropertyValue defaultWarehouse;
    private final Map<String, Node> nodes = new LinkedHashMap<>();
    private final List<DataObject> objects = new ArrayList<>();

    /**
     * Starts from the declared nodes.
     *
     * @param declared at least one node, with parents before children
     * @param rootProperties what the graph's keys set on whichever task is its root
     */
    public GraphBuilder(
            GraphFile file,
            YamlEntry entry,
            YamlFields fields,
            List<Node> declared,
            Map<String, PropertyValue> rootProperties,
            @Nullable PropertyValue defaultWarehouse) {
        this.file = file;
        this.entry = entry;
        this.fields = fields;
        this.declared = List.copyOf(declared);
        this.rootProperties = new TreeMap<>(rootProperties);
        this.defaultWarehouse = defaultWarehouse;
        declared.forEach(this::put);
    }

    /** Returns the graph's entry in the YAML, for its name and for reporting mistakes. */
    public YamlEntry entry() {
        return entry;
    }

    public GraphFile file() {
        return file;
    }

    public YamlFields fields() {
        return fields;
    }

    public SchemaName schema() {
        return declared.get(0).task().name().schema();
    }

    public OwnershipMarker marker() {
        return Objects.requireNonNull(declared.get(0).task().marker());
    }

    /** Returns the properties that the root will get, such as the schedule. A generator may change them. */
    public Map<String, PropertyValue> rootProperties() {
        return rootProperties;
    }

    public List<Node> nodes() {
        return List.copyOf(nodes.values());
    }

    public Node node(String name) {
        return Objects.requireNonNull(nodes.get(name));
    }

    /** Replaces the node that has the same name, or else adds this one. */
    public void put(Node node) {
        nodes.put(node.name(), node);
    }

    /**
     * Adds a generated task that does nothing.
     *
     * @param purpose as in {@link GeneratedNames#of}
     * @param suffix tells several tasks of one purpose apart; may be empty
     */
    public Node addTask(String purpose, String suffix, List<Node> parents) {
        Identifier name = GeneratedNames.of(purpose, suffix.isEmpty() ? entry.name() : entry.name() + "_" + suffix);
        Map<String, PropertyValue> properties = new TreeMap<>();
        properties.put(
                TaskKind.BODY, ValueFormats.SQL.fromYaml(Node.NO_WORK.text()).orElseThrow());
        warehouse().ifPresent(warehouse -> properties.put(TaskKind.WAREHOUSE, warehouse));
        ObjectSpec task = ObjectSpec.of(ObjectId.task(schema().object(name)), marker(), properties, TaskEdges.NONE)
                .withGrants(sharedGrants());
        String label = name.name().toLowerCase(Locale.ROOT);
        // A declared node may have this name, if it sets task_name.
        while (nodes.containsKey(label)) {
            label += "_task";
        }
        Node node = new Node(label, task, null, List.of(), new TreeSet<>(), new TreeSet<>(), List.of(), false)
                .withParents(parents);
        put(node);
        return node;
    }

    /** Adds a generated root above all nodes that have no parent. */
    public Node addRoot(String purpose) {
        List<Node> parentless = roots();
        Node root = addTask(purpose, "", List.of());
        parentless.forEach(node -> put(node.withParents(List.of(root))));
        return root;
    }

    /** Returns the graph's finalizer, and generates one if it has none. */
    public Node ensureFinalizer(String purpose) {
        return nodes.values().stream().filter(Node::isFinalizer).findFirst().orElseGet(() -> addFinalizer(purpose));
    }

    private Node addFinalizer(String purpose) {
        TaskEdges edges = TaskEdges.finalizing(declared.get(0).task().name());
        Node added = addTask(purpose, "", List.of());
        put(added.withTask(added.task().withEdges(edges)));
        return node(added.name());
    }

    /** Adds an object that the generated tasks need. Its name comes from {@link GeneratedNames}. */
    public void addObject(DataObject object) {
        objects.add(object);
    }

    public List<DataObject> objects() {
        return List.copyOf(objects);
    }

    private List<Node> roots() {
        return nodes.values().stream()
                .filter(node -> node.task().edges().isRoot())
                .toList();
    }

    /** A warehouse is preferred, because a serverless task needs a privilege that the role may not have. */
    private Optional<PropertyValue> warehouse() {
        return Optional.ofNullable(defaultWarehouse)
                .or(() -> declared.stream()
                        .flatMap(node -> node.task().text(TaskKind.WAREHOUSE).stream())
                        .min(Comparator.naturalOrder())
                        .map(PropertyValue::exactly));
    }

    /** A role that may see or operate every declared task can do the same with the generated ones. */
    private List<Grant> sharedGrants() {
        return declared.get(0).task().grants().stream()
                .filter(grant ->
                        declared.stream().allMatch(node -> node.task().grants().contains(grant)))
                .toList();
    }

    /** Returns the finished nodes: the root first, parents before children, and the finalizer last. */
    public List<Node> build() {
        Node root = roots().stream().findFirst().orElse(declared.get(0));
        return ordered().stream()
                .map(node -> node.name().equals(root.name())
                        ? asRoot(node)
                        : node.isFinalizer()
                                ? node.withTask(node.task()
                                        .withEdges(
                                                TaskEdges.finalizing(root.task().name())))
                                : node)
                .toList();
    }

    private List<Node> ordered() {
        List<Node> all = nodes();
        if (all.equals(declared)) {
            return all;
        }
        Map<String, Integer> positions = new HashMap<>();
        all.forEach(node -> positions.put(node.name(), positions.size()));
        return Dag.of(nodes.keySet(), name -> node(name).after())
                .order(Comparator.comparingInt(name -> Objects.requireNonNull(positions.get(name))))
                .stream()
                .map(this::node)
                .sorted(Comparator.comparing(Node::isFinalizer))
                .toList();
    }

    private Node asRoot(Node node) {
        ObjectSpec task = node.task().withProperties(rootProperties);
        boolean triggered = task.text(TaskKind.WHEN).isPresent()
                && task.text(TaskKind.SCHEDULE).isEmpty();
        if (node.isGenerated() && triggered && task.text(TaskKind.WAREHOUSE).isEmpty()) {
            // Snowflake cannot start a serverless triggered task without one.
            task = task.withProperties(Map.of(
                    TARGET_INTERVAL,
                    Kinds.TASK
                            .property(TARGET_INTERVAL)
                            .format()
                            .fromYaml("15m")
                            .orElseThrow()));
        }
        return node.withTask(task);
    }
}
