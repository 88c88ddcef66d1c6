package dev.dagctl.operate.status;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.inspect.ObjectInspector;
import dev.dagctl.account.inspect.TaskHistory;
import dev.dagctl.account.state.StateTables;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.system.ParallelRequests;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.model.Finding;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.EnabledSetting;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.state.ForeignJournal;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.model.state.PauseNote;
import dev.dagctl.model.state.TaskStatus;
import dev.dagctl.operate.DeployedGraph;
import dev.dagctl.operate.RecentRuns;
import dev.dagctl.sql.name.SchemaName;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A read-only snapshot of the status of a project's graphs.
 *
 * @param now the current time by the account's clock
 * @param notes findings that concern a whole schema rather than one graph
 */
public record ProjectStatus(
        String project, Instant now, List<GraphStatus> graphs, List<ObjectStatus> objects, List<Finding> notes) {
    private record SchemaState(StateTables stateTables, List<ObservedObject> tasks) {}

    public ProjectStatus {
        graphs = List.copyOf(graphs);
        objects = List.copyOf(objects);
        notes = List.copyOf(notes);
    }

    /** Reads the status of the given graphs, with at most {@code runs} runs of each. */
    public static ProjectStatus read(Transport transport, String project, List<Graph> graphs, int runs) {
        TaskHistory history = new TaskHistory(transport);
        Instant now = history.now();
        Map<SchemaName, SchemaState> schemas = new TreeMap<>();
        for (Graph graph : graphs) {
            schemas.computeIfAbsent(
                    graph.schema(),
                    schema -> new SchemaState(
                            DeployedGraph.readStateTables(transport, project, schema),
                            new ObjectInspector(transport).list(Kinds.TASK, schema, task -> task.belongsTo(project))));
        }
        return new ProjectStatus(
                project,
                now,
                ParallelRequests.map(
                        graphs,
                        graph -> status(
                                history,
                                project,
                                graph,
                                Objects.requireNonNull(schemas.get(graph.schema())),
                                runs,
                                now)),
                List.of(),
                ForeignJournal.notes(schemas.values().stream()
                        .flatMap(schema -> schema.stateTables().foreignJournal().stream())
                        .toList()));
    }

    /** Reads the status of all graphs, streams, pipes and self-scheduled tables of the definition. */
    public static ProjectStatus read(Transport transport, Definition definition) {
        ProjectStatus graphs = read(transport, definition.project(), definition.graphs(), RecentRuns.DEFAULT_LIMIT);
        return new ProjectStatus(
                graphs.project,
                graphs.now,
                graphs.graphs,
                Stream.concat(
                                ObjectStatus.read(transport, definition, graphs.now).stream(),
                                ObjectStatus.readPipes(transport, definition, graphs.now).stream())
                        .toList(),
                graphs.notes);
    }

    /**
     * Fails if any graph's history could not be read. For callers that must not mistake "runs unknown" for "no runs".
     */
    public ProjectStatus requireHistory() {
        for (GraphStatus graph : graphs) {
            if (!graph.historyError().isEmpty()) {
                throw new DagctlException(
                        "cannot read the runs of %s: %s".formatted(graph.name(), graph.historyError()));
            }
        }
        return this;
    }

    private static GraphStatus status(
            TaskHistory history, String project, Graph declared, SchemaState schema, int limit, Instant now) {
        Optional<DeployedGraph> deployed = Optional.empty();
        ModeWithDetail position;
        try {
            deployed = Optional.of(DeployedGraph.fromTasks(schema.tasks(), schema.stateTables(), project, declared));
            position = modeOf(deployed.get());
        } catch (DagctlException missing) {
            position = new ModeWithDetail(GraphStatus.Mode.NOT_DEPLOYED, missing.reason());
        }
        position = releaseMode(schema.stateTables(), declared, now).orElse(position);
        try {
            RecentRuns runs = deployed.map(graph -> RecentRuns.read(history, graph, limit, now))
                    .orElse(RecentRuns.NONE);
            return new GraphStatus(declared, deployed, position.mode(), position.detail(), runs, "");
        } catch (SqlErrorException sqlError) {
            // The state that SHOW TASKS reported is still useful without the history.
            return new GraphStatus(
                    declared,
                    deployed,
                    position.mode(),
                    position.detail(),
                    RecentRuns.NONE,
                    Messages.oneLine(sqlError.reason()));
        }
    }

    private record ModeWithDetail(GraphStatus.Mode mode, String detail) {}

    private static Optional<ModeWithDetail> releaseMode(StateTables stateTables, Graph graph, Instant now) {
        return stateTables.openReleaseOn(graph.name()).map(open -> {
            String release =
                    "release %s, begun by %s, is open (%s)".formatted(open.number(), open.actor(), open.stage());
            return stateTables.lockHolder(now).isPresent()
                    ? new ModeWithDetail(GraphStatus.Mode.RELEASING, release)
                    : new ModeWithDetail(
                            GraphStatus.Mode.UNFINISHED_RELEASE, release + ", and no deploy is working on it");
        });
    }

    private static ModeWithDetail modeOf(DeployedGraph graph) {
        TaskStatus rootStatus = graph.rootStatus();
        Optional<PauseNote> note = graph.pauseNote(graph.root());
        if (graph.graphObject().filter(object -> !object.isCommitted()).isPresent()) {
            return new ModeWithDetail(GraphStatus.Mode.OFF, "it has no committed version");
        }
        if (!graph.runsAutomatically()) {
            return new ModeWithDetail(GraphStatus.Mode.MANUAL, "it only runs manually");
        }
        if (rootStatus.started()) {
            return new ModeWithDetail(GraphStatus.Mode.STARTED, "");
        }
        if (graph.declared().enabled() == EnabledSetting.FALSE) {
            return new ModeWithDetail(GraphStatus.Mode.PAUSED, "enabled: false");
        }
        if (note.isPresent() && graph.wasPausedSinceSuspension(note.get())) {
            return new ModeWithDetail(GraphStatus.Mode.PAUSED, note.get().toString());
        }
        if (rootStatus.suspendedAfterFailures()) {
            return new ModeWithDetail(GraphStatus.Mode.OFF, "Snowflake suspended it after failed runs");
        }
        if (rootStatus.suspendedBySnowflake()) {
            return new ModeWithDetail(GraphStatus.Mode.OFF, "Snowflake suspended it: " + rootStatus.reason());
        }
        if (note.isEmpty() && graph.declared().enabled() == EnabledSetting.TRUE) {
            return new ModeWithDetail(GraphStatus.Mode.OFF, "its root is suspended, though the YAML has enabled: true");
        }
        return new ModeWithDetail(
                GraphStatus.Mode.PAUSED, note.map(PauseNote::toString).orElse("no reason is recorded"));
    }
}
