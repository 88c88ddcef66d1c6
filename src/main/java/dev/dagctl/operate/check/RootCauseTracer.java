package dev.dagctl.operate.check;

import dev.dagctl.common.Messages;
import dev.dagctl.common.TimeFormats;
import dev.dagctl.kinds.SignalTasks;
import dev.dagctl.kinds.StreamTrigger;
import dev.dagctl.model.pipeline.Node;
import dev.dagctl.model.run.NodeErrors;
import dev.dagctl.model.run.RunState;
import dev.dagctl.model.run.TableRefresh;
import dev.dagctl.operate.GraphRun;
import dev.dagctl.operate.NodeRun;
import dev.dagctl.operate.status.GraphStatus;
import dev.dagctl.sql.name.QualifiedName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Explains why a table is stale or has bad data, by tracing failures, skips and pauses upstream. */
record RootCauseTracer(TableIndex tables, Instant now) {
    /** Explains why the table has not been refreshed more recently. */
    String explainStaleness(QualifiedName table) {
        return ownBlocker(table)
                        .or(() -> tables.producer(table)
                                .map(producer -> describeSchedule(producer.graph()) + upstreamGraphs(producer.graph())))
                        .orElse("no node of the definition refreshes it")
                + upstreamBlockers(table);
    }

    /**
     * Explains why the table's rows may be wrong: it or an upstream table is blocked, or else the fault is in its
     * sources.
     */
    String explainBadRows(QualifiedName table) {
        Optional<QualifiedName> blocked = firstBlocked(table);
        if (blocked.isPresent()) {
            QualifiedName upstreamTable = blocked.get();
            String blocker = blocker(upstreamTable).orElseThrow();
            return upstreamTable.equals(table)
                    ? blocker
                    : "it is built from %s: %s".formatted(label(upstreamTable, table), blocker);
        }
        List<QualifiedName> chain = tables.withUpstream(table, tables::inputs);
        List<QualifiedName> sources = chain.stream()
                .skip(1)
                .filter(upstreamTable -> tables.inputs(upstreamTable).isEmpty()
                        && tables.producer(upstreamTable).isEmpty())
                .toList();
        if (sources.isEmpty()) {
            return tables.producer(table)
                    .map(producer -> "nothing upstream has failed, so look at what %s reads"
                            .formatted(producer.node().name()))
                    .orElse("no node of the definition writes it");
        }
        List<String> idle = chain.stream()
                .filter(upstreamTable -> tables.inputs(upstreamTable).stream().anyMatch(sources::contains))
                .filter(upstreamTable -> tables.lastRefresh(upstreamTable)
                        .filter(refresh -> refresh.change().equals(TableRefresh.NO_NEW_DATA))
                        .isPresent())
                .map(tables::label)
                .toList();
        return "nothing upstream has failed, so look at its sources: " + Messages.list(sources)
                + (idle.isEmpty() ? "" : " (%s last found no new data)".formatted(Messages.list(idle)));
    }

    String describeFailure(NodeRun node) {
        Instant moment = Objects.requireNonNullElse(node.completed(), now);
        return "%s %s at %s%s"
                .formatted(
                        node.name(),
                        node.outcome(),
                        TimeFormats.compact(moment, now),
                        node.error().isEmpty()
                                ? ""
                                : ": " + Messages.oneLine(NodeErrors.withoutPreamble(node.error())));
    }

    /** Describes the graphs that this one runs after, up to those that have stopped; empty if it has no {@code after}. */
    private String upstreamGraphs(GraphStatus graph) {
        StringBuilder text = new StringBuilder();
        Set<String> seen = new HashSet<>();
        List<GraphStatus> waiting = new ArrayList<>(List.of(graph));
        while (!waiting.isEmpty()) {
            GraphStatus next = waiting.remove(0);
            SignalTasks.upstreamOf(next.declared()).stream()
                    .filter(seen::add)
                    .flatMap(name -> tables.graph(name).stream())
                    .forEach(upstream -> {
                        Optional<String> stopped = upstream.mode().isInService()
                                ? upstream.runs()
                                        .lastEnded()
                                        .flatMap(run -> run.failures().stream().findFirst())
                                        .map(node -> "in its last run, " + describeFailure(node))
                                : Optional.of(describeMode(upstream));
                        text.append("; %s runs after %s, and %s"
                                .formatted(
                                        next.name(),
                                        upstream.name(),
                                        stopped.orElseGet(() -> describeSchedule(upstream))));
                        if (stopped.isEmpty()) {
                            waiting.add(upstream);
                        }
                    });
        }
        return text.toString();
    }

    /** The nearest table whose refresh is blocked, starting with this one and going upstream. */
    Optional<QualifiedName> firstBlocked(QualifiedName table) {
        return tables.withUpstream(table, tables::inputs).stream()
                .filter(upstreamTable -> ownBlocker(upstreamTable).isPresent())
                .findFirst();
    }

    /** Describes the failure, skip or pause that blocks the table's refresh, including causes in other graphs. */
    Optional<String> blocker(QualifiedName table) {
        return ownBlocker(table).map(own -> own + upstreamBlockers(table));
    }

    /**
     * Describes the nearest blocker in each upstream graph, as text to append to the table's own cause; may be empty.
     */
    private String upstreamBlockers(QualifiedName table) {
        Map<String, String> byGraph = new LinkedHashMap<>();
        for (QualifiedName upstreamTable : tables.withUpstream(table, this::dependencies)) {
            ownBlocker(upstreamTable)
                    .ifPresent(blocker -> byGraph.putIfAbsent(
                            graphOf(upstreamTable).orElse(upstreamTable.toString()),
                            upstreamTable.equals(table)
                                    ? ""
                                    : "; upstream, %s was not refreshed: %s"
                                            .formatted(label(upstreamTable, table), blocker)));
        }
        return String.join("", byGraph.values());
    }

    /**
     * The tables and streams that the next refresh waits for. If a node such as a gate stopped the last run, those are
     * what that node reads. Otherwise they are the table's inputs and the streams that trigger its graph.
     */
    private List<QualifiedName> dependencies(QualifiedName table) {
        Optional<TableIndex.Producer> producer = tables.producer(table);
        Optional<Node> stoppingNode = producer.flatMap(writer -> lastRun(table, writer)
                .flatMap(writer::nodeRunIn)
                .filter(node -> node.state() != RunState.SUCCEEDED)
                .flatMap(
                        node -> writer.graph().declared().node(Objects.requireNonNullElse(node.cause(), node.name()))));
        Stream<QualifiedName> streams =
                stoppingNode
                        .or(() ->
                                producer.map(writer -> writer.graph().declared().root()))
                        .stream()
                        .flatMap(node -> StreamTrigger.streams(SignalTasks.withoutSignals(node.task())).stream());
        return Stream.concat(stoppingNode.map(Node::reads).orElse(tables.inputs(table)).stream(), streams)
                .toList();
    }

    /** The table's display name, followed by its graph if that differs from the reader's. */
    private String label(QualifiedName table, QualifiedName reader) {
        return tables.label(table)
                + graphOf(table)
                        .filter(graph -> !graphOf(reader).equals(Optional.of(graph)))
                        .map(graph -> " of graph " + graph)
                        .orElse("");
    }

    private Optional<String> graphOf(QualifiedName table) {
        return tables.producer(table).map(producer -> producer.graph().name());
    }

    private Optional<String> ownBlocker(QualifiedName table) {
        Optional<TableIndex.Producer> producer = tables.producer(table);
        Optional<String> stopped = producer.flatMap(writer -> blockerInLastRun(table, writer))
                .or(() -> tables.lastAttempt(table)
                        .filter(refresh -> refresh.error() != null)
                        .map(refresh -> "its refresh failed at %s: %s"
                                .formatted(
                                        TimeFormats.compact(refresh.ended(), now),
                                        Messages.oneLine(
                                                NodeErrors.withoutPreamble(Objects.requireNonNull(refresh.error()))))));
        Optional<String> outOfService = producer.map(TableIndex.Producer::graph)
                .filter(graph -> !graph.mode().isInService())
                .map(RootCauseTracer::describeMode);
        return Stream.concat(stopped.stream(), outOfService.stream())
                .reduce((first, second) -> first + "; and " + second);
    }

    static String describeMode(GraphStatus graph) {
        return switch (graph.mode()) {
            case NOT_DEPLOYED -> graph.detail();
            case RELEASING, UNFINISHED_RELEASE -> "on %s, %s".formatted(graph.name(), graph.detail());
            case STARTED, MANUAL, PAUSED, OFF ->
                "%s is %s: %s".formatted(graph.name(), graph.mode().label(), graph.detail());
        };
    }

    private Optional<String> blockerInLastRun(QualifiedName table, TableIndex.Producer producer) {
        return lastRun(table, producer).flatMap(run -> producer.nodeRunIn(run).flatMap(node -> whyStopped(run, node)));
    }

    private Optional<GraphRun> lastRun(QualifiedName table, TableIndex.Producer producer) {
        return producer.graph()
                .runs()
                .lastEnded()
                // Ignore the run if the table has been refreshed manually since.
                .filter(run -> tables.lastRefresh(table)
                        .filter(refresh -> refresh.asOf().isAfter(Objects.requireNonNull(run.completed())))
                        .isEmpty());
    }

    private Optional<String> whyStopped(GraphRun run, NodeRun node) {
        if (node.state().isFailure()) {
            return Optional.of(describeFailure(node));
        }
        if (node.state() == RunState.SKIPPED) {
            return Optional.of("%s was skipped, because its condition was false".formatted(node.name()));
        }
        String cause = node.cause();
        if (cause == null) {
            return Optional.empty();
        }
        if (cause.equals(node.name())) {
            return Optional.of(cause + " is paused");
        }
        String between = node.parents().contains(cause)
                ? ""
                : node.parents().stream()
                        .flatMap(name -> run.node(name).stream())
                        .filter(parent -> cause.equals(parent.cause()))
                        .map(parent -> parent.name() + " did not run: ")
                        .findFirst()
                        .orElse("");
        return run.node(cause).flatMap(origin -> whyStopped(run, origin)).map(origin -> between + origin);
    }

    /**
     * Describes when the graph runs. This is the explanation if nothing is blocked: the graph just has not run often
     * enough.
     */
    private String describeSchedule(GraphStatus graph) {
        String last = graph.runs().runs().stream()
                .findFirst()
                .map(run -> (run.state().isActive() ? "has been running since " : "last ran at ")
                        + TimeFormats.compact(run.started(), now))
                .orElse("has not run in the last 7 days");
        String next = graph.mode() == GraphStatus.Mode.MANUAL
                ? ", and only runs manually"
                : graph.nextRun()
                        .map(moment -> ", and runs next at " + TimeFormats.compact(moment, now))
                        .orElse("");
        String skipped = graph.runs().skipped() == 0
                ? ""
                : "; its condition has been false "
                        + Messages.count(graph.runs().skipped(), "time");
        return graph.name() + " " + last + next + skipped;
    }
}
