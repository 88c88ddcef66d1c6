package dev.dagctl.operate.check;

import dev.dagctl.account.inspect.RefreshHistory;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.Node;
import dev.dagctl.model.run.RunState;
import dev.dagctl.model.run.TableRefresh;
import dev.dagctl.operate.GraphRun;
import dev.dagctl.operate.NodeRun;
import dev.dagctl.operate.status.GraphStatus;
import dev.dagctl.operate.status.ProjectStatus;
import dev.dagctl.sql.name.QualifiedName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** An index of a definition's tables: which node writes each one, what its inputs are, and when it was refreshed. */
public final class TableIndex {
    /** The node that writes a table, and its graph. */
    record Producer(GraphStatus graph, Node node) {
        Optional<NodeRun> nodeRunIn(GraphRun run) {
            return run.node(node.name());
        }
    }

    private final Map<QualifiedName, Producer> producers = new TreeMap<>();
    private final Map<QualifiedName, SortedSet<QualifiedName>> inputs = new TreeMap<>();
    private final Map<QualifiedName, List<TableRefresh>> refreshes = new TreeMap<>();

    private final Map<String, GraphStatus> graphs = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    private TableIndex() {}

    static TableIndex read(Transport transport, Definition definition, ProjectStatus status) {
        TableIndex tables = new TableIndex();

        definition.objects().stream()
                .filter(object -> object.spec().id().arguments().isEmpty())
                .forEach(object -> tables.inputs.put(object.spec().name(), object.reads()));
        for (GraphStatus graph : status.graphs()) {
            tables.graphs.put(graph.name(), graph);
            // If several nodes write the same table, the last one wins.
            for (Node node : graph.declared().nodes()) {
                for (QualifiedName table : node.writes()) {
                    tables.producers.put(table, new Producer(graph, node));
                    tables.inputs.put(
                            table,
                            SortedCollections.set(node.reads().stream()
                                    .filter(read -> !node.writes().contains(read))));
                }
            }
        }
        Set<QualifiedName> all = new TreeSet<>(tables.inputs.keySet());
        definition.checks().forEach(check -> all.add(check.table()));
        tables.refreshes.putAll(new RefreshHistory(transport, status.now()).of(all));
        tables.producers.forEach((table, producer) -> {
            if (producer.node().table() == null) {
                tables.refreshes.putIfAbsent(table, runsAsRefreshes(producer));
            }
        });
        return tables;
    }

    Optional<GraphStatus> graph(String name) {
        return Optional.ofNullable(graphs.get(name));
    }

    /** A plain table has no refresh history, so the successful runs of the node that writes it count as refreshes. */
    private static List<TableRefresh> runsAsRefreshes(Producer producer) {
        return producer.graph().runs().runs().stream()
                .flatMap(run -> producer.nodeRunIn(run).stream())
                .filter(node -> node.state() == RunState.SUCCEEDED)
                .flatMap(node -> node.started() == null || node.completed() == null
                        ? Stream.empty()
                        : Stream.of(new TableRefresh(node.started(), node.completed(), null, "")))
                .sorted(Comparator.comparing(TableRefresh::asOf))
                .toList();
    }

    Optional<Producer> producer(QualifiedName table) {
        return Optional.ofNullable(producers.get(table));
    }

    /** The table's name in the YAML if it has one, otherwise its object name. */
    String label(QualifiedName table) {
        return producer(table)
                .map(Producer::node)
                .filter(node -> node.table() != null)
                .map(Node::name)
                .orElse(table.name().toString());
    }

    SortedSet<QualifiedName> inputs(QualifiedName table) {
        return inputs.getOrDefault(table, Collections.emptySortedSet());
    }

    /** The inputs that are refreshed earlier in the same graph. Inputs from other graphs follow their own schedules. */
    List<QualifiedName> parents(QualifiedName table) {
        return producer(table)
                .map(child -> {
                    List<Node> nodes = child.graph().declared().nodes();
                    return inputs(table).stream()
                            .filter(input -> producer(input)
                                    .filter(parent -> parent.graph()
                                            .name()
                                            .equals(child.graph().name()))
                                    .filter(parent -> nodes.indexOf(parent.node()) < nodes.indexOf(child.node()))
                                    .isPresent())
                            .toList();
                })
                .orElse(List.of());
    }

    /** The table and everything upstream of it along the given edges, the nearest first. */
    List<QualifiedName> withUpstream(
            QualifiedName table, Function<QualifiedName, ? extends Collection<QualifiedName>> edges) {
        List<QualifiedName> chain = new ArrayList<>(List.of(table));
        Set<QualifiedName> seen = new HashSet<>(chain);
        for (int index = 0; index < chain.size(); index++) {
            edges.apply(chain.get(index)).stream().filter(seen::add).forEachOrdered(chain::add);
        }
        return chain;
    }

    Optional<TableRefresh> lastAttempt(QualifiedName table) {
        return refreshes.getOrDefault(table, List.of()).stream().reduce((earlier, later) -> later);
    }

    Optional<TableRefresh> lastRefresh(QualifiedName table) {
        return refreshAsOf(table, Instant.MAX);
    }

    /** The last successful refresh at or before the given moment. */
    Optional<TableRefresh> refreshAsOf(QualifiedName table, Instant moment) {
        return refreshes.getOrDefault(table, List.of()).stream()
                .filter(refresh -> refresh.succeeded() && !refresh.asOf().isAfter(moment))
                .reduce((earlier, later) -> later);
    }

    /**
     * Whether an active run has yet to refresh the table. Until it does, the table is expected to be older than its
     * parents.
     */
    boolean isPendingInActiveRun(QualifiedName table) {
        return producer(table).stream()
                .anyMatch(producer -> producer.graph().runs().active().stream()
                        .flatMap(run -> producer.nodeRunIn(run).stream())
                        .anyMatch(node -> node.state().isActive()));
    }

    /** Whether the last run skipped the table because a condition was false. */
    boolean wasSkipped(QualifiedName table) {
        return producer(table)
                .flatMap(producer -> producer.graph().runs().runs().stream()
                        .findFirst()
                        .flatMap(run -> producer.nodeRunIn(run)
                                .flatMap(node -> node.cause() == null ? Optional.of(node) : run.node(node.cause()))))
                .filter(node -> node.state() == RunState.SKIPPED)
                .isPresent();
    }
}
