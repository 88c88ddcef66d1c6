package dev.dagctl.definition.write;

import static dev.dagctl.kinds.property.Property.Trait.ON_GRAPH;
import static dev.dagctl.kinds.property.Property.Trait.ON_NODE;

import dev.dagctl.definition.ColumnMapReader;
import dev.dagctl.definition.GrantReader;
import dev.dagctl.definition.GraphReader;
import dev.dagctl.definition.NodeReader;
import dev.dagctl.definition.PropertyValues;
import dev.dagctl.definition.TaskComputeResolver;
import dev.dagctl.definition.generated.TaskGenerators;
import dev.dagctl.kinds.ColumnCasts;
import dev.dagctl.kinds.DynamicTableKind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.RefreshTask;
import dev.dagctl.kinds.SignalTasks;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.DeployStrategy;
import dev.dagctl.model.pipeline.EnabledSetting;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.pipeline.Node;
import dev.dagctl.sql.name.Identifier;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Converts a graph to YAML values, as the inverse of {@link GraphReader} and {@link NodeReader}. The result need not be
 * valid, but it loses nothing.
 */
final class GraphWriter {
    private static final String WAREHOUSE = TaskKind.WAREHOUSE;

    private final Graph graph;
    private final PropertyValueWriter values;
    private final Optional<String> warehouse;

    GraphWriter(Graph graph, PropertyValueWriter values) {
        this.graph = graph;
        this.values = values;
        // Generated tasks take the graph's warehouse, so theirs decides it.
        boolean generates = graph.nodes().stream().anyMatch(Node::isGenerated);
        this.warehouse = graph.nodes().stream()
                .filter(node -> !generates || node.isGenerated())
                .flatMap(Node::specs)
                .flatMap(spec -> spec.text(WAREHOUSE).stream())
                .collect(Collectors.groupingBy(name -> name, TreeMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey);
    }

    Map<String, Object> write(boolean tolerant) {
        Map<String, Object> written = new LinkedHashMap<>();
        warehouse.ifPresent(name -> written.put(WAREHOUSE, new Identifier(name).toString()));
        written.putAll(values.properties(
                SignalTasks.withoutSignals(graph.root().task()),
                graph.name() + "-when",
                property -> property.is(ON_GRAPH)));
        written.putAll(TaskGenerators.importedKeys(graph));
        if (graph.strategy() != DeployStrategy.REPLACE) {
            written.put(GraphReader.STRATEGY, graph.strategy().code());
        }
        if (graph.enabled() != EnabledSetting.AUTO) {
            written.put(GraphReader.ENABLED, graph.enabled().code());
        }
        if (tolerant) {
            written.put(GraphReader.MISSING_EDGES, "warn");
        }
        Map<String, Object> nodes = new LinkedHashMap<>();
        TaskGenerators.declaredNodes(graph).forEach(node -> nodes.put(node.name(), node(node)));
        written.put(GraphReader.NODES, nodes);
        return written;
    }

    private Map<String, Object> node(Node node) {
        ObjectSpec task = SignalTasks.withoutSignals(node.task());
        ObjectSpec table = node.table();
        Map<String, Object> written = new LinkedHashMap<>();
        if (!node.after().isEmpty()) {
            // A single parent named auto must be written as a list, or it would be read as the keyword.
            boolean single = node.after().size() == 1 && !node.after().contains("auto");
            written.put(NodeReader.AFTER, single ? node.after().get(0) : node.after());
        }
        if (node.isFinalizer()) {
            written.put(NodeReader.FINALIZER, true);
        }
        Identifier name = GraphReader.parseLeniently(node.name());
        if (!task.name().name().equals(table == null ? name : RefreshTask.defaultName(name))) {
            written.put(NodeReader.TASK_NAME, task.name().name().asWritten());
        }
        boolean isRoot = node.name().equals(graph.root().name());
        written.putAll(values.properties(
                task,
                node.name() + "-when",
                property -> !property.key().equals(TaskKind.BODY)
                        && !(node.isFinalizer() && property.key().equals(TaskKind.NOTIFY))
                        && !(isRoot && property.is(ON_GRAPH))));
        if (task.text(WAREHOUSE).isEmpty()) {
            written.putIfAbsent(TaskComputeResolver.SERVERLESS, true);
        } else if (task.text(WAREHOUSE).equals(warehouse)) {
            written.remove(WAREHOUSE);
        }
        if (table != null) {
            if (!table.name().schema().equals(task.name().schema())) {
                written.put(
                        NodeReader.TABLE_SCHEMA, table.name().schema().schema().toString());
            }
            written.putAll(tableSettings(task, table, node.name()));
            ColumnMapWriter.write(table).ifPresent(columns -> written.put(ColumnMapReader.KEY, columns));
            GovernanceWriter.addTo(written, table);
        }
        Map<String, List<String>> grants =
                PropertyValueWriter.grants(node.specs().toList());
        if (!grants.isEmpty()) {
            written.put(GrantReader.KEY, grants);
        }
        if (table == null) {
            GateWriter.write(task)
                    .ifPresentOrElse(
                            rules -> written.put(NodeReader.GATE, rules),
                            () -> written.put(TaskKind.BODY, values.value(task, TaskKind.BODY, node.name())));
        } else {
            written.put(
                    NodeReader.DYNAMIC_TABLE,
                    values.value(ColumnCasts.removedFrom(table), DynamicTableKind.QUERY, node.name()));
        }
        return written;
    }

    /** Returns the table's properties, omitting those that it inherits from its task. */
    private Map<String, Object> tableSettings(ObjectSpec task, ObjectSpec table, String label) {
        List<String> shared = PropertyValues.keys(Kinds.TASK, ON_NODE);
        Map<String, Object> written = new LinkedHashMap<>();
        for (String key : PropertyValues.keys(Kinds.DYNAMIC_TABLE, ON_NODE)) {
            Optional<String> inherited = task.text(key).or(() -> warehouse.filter(unused -> key.equals(WAREHOUSE)));
            if (!table.text(key).equals(inherited)) {
                written.put(shared.contains(key) ? NodeReader.TABLE_ONLY + key : key, values.value(table, key, label));
            }
        }
        return written;
    }
}
