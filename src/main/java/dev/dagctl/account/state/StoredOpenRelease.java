package dev.dagctl.account.state;

import static dev.dagctl.common.SortedCollections.mapValues;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.state.DataChanges;
import dev.dagctl.model.state.OpenRelease;
import dev.dagctl.model.state.StagedGraph;
import dev.dagctl.model.state.TaskStatus;
import dev.dagctl.sql.name.QualifiedName;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The stored form of an {@link OpenRelease}, which is part of the journal head. */
record StoredOpenRelease(
        @JsonProperty("number") int number,
        @JsonProperty("stage") OpenRelease.Stage stage,
        @JsonProperty("actor") StoredActor actor,

        @JsonProperty("offSince") @OptionalJsonProperty @Nullable
        Instant suspendedSince,

        @JsonProperty("graphs") SortedSet<String> graphs,
        @JsonProperty("changedGraphs") SortedSet<String> changedGraphs,
        @JsonProperty("inPlace") SortedSet<String> inPlaceGraphs,
        @JsonProperty("held") SortedSet<ObjectId> affected,
        @JsonProperty("rebuilt") SortedSet<ObjectId> rebuilt,
        @JsonProperty("altered") SortedSet<ObjectId> altered,
        @JsonProperty("widened") SortedSet<ObjectId> widened,
        @JsonProperty("restored") SortedSet<ObjectId> restored,

        @JsonProperty("renames") @OptionalJsonProperty @Nullable
        StoredRenames renames,

        @JsonProperty("pipes") @OptionalJsonProperty @Nullable
        List<StoredPipePause> pipes,

        @JsonProperty("staging") @OptionalJsonProperty @Nullable
        SortedMap<ObjectId, StoredStagedGraph> staging,

        @JsonProperty("standings") List<StoredTaskStatus> taskStatuses,
        @JsonProperty("grants") SortedMap<ObjectId, List<StoredGrant>> existingGrants,
        @JsonProperty("given") SortedMap<ObjectId, List<StoredGrant>> addedGrants) {
    static StoredOpenRelease of(OpenRelease open) {
        return new StoredOpenRelease(
                open.number(),
                open.stage(),
                StoredActor.of(open.actor()),
                open.suspendedSince().orElse(null),
                open.graphs(),
                open.changedGraphs(),
                open.inPlaceGraphs(),
                open.affected(),
                open.rebuilt(),
                open.data().altered(),
                open.data().widened(),
                open.data().restored(),
                StoredRenames.of(open.data().renames()),
                StoredPipePause.of(open.data().pipes()),
                open.staging().isEmpty() ? null : mapValues(open.staging(), StoredStagedGraph::of),
                open.taskStatuses().stream().map(StoredTaskStatus::of).toList(),
                mapValues(open.existingGrants(), StoredGrant::of),
                mapValues(open.addedGrants(), StoredGrant::of));
    }

    OpenRelease toModel() {
        return new OpenRelease(
                number,
                actor.toModel(),
                stage,
                Optional.ofNullable(suspendedSince),
                new OpenRelease.AffectedGraphs(graphs, changedGraphs, inPlaceGraphs),
                new OpenRelease.AffectedObjects(
                        affected,
                        rebuilt,
                        staging == null ? new TreeMap<>() : mapValues(staging, StoredStagedGraph::toModel)),
                taskStatuses.stream().map(StoredTaskStatus::toModel).toList(),
                new OpenRelease.Grants(
                        mapValues(existingGrants, StoredGrant::toModel), mapValues(addedGrants, StoredGrant::toModel)),
                new DataChanges(
                        altered, widened, restored, StoredRenames.toModel(renames), StoredPipePause.toModel(pipes)));
    }

    /** The stored form of a {@link StagedGraph}. */
    record StoredStagedGraph(
            @JsonProperty("version") String version,
            @JsonProperty("edited") SortedSet<ObjectId> edited) {

        static StoredStagedGraph of(StagedGraph graph) {
            return new StoredStagedGraph(graph.version(), graph.edited());
        }

        StagedGraph toModel() {
            return new StagedGraph(version, edited);
        }
    }

    /** The stored form of a {@link TaskStatus}. */
    record StoredTaskStatus(
            @JsonProperty("task") QualifiedName task,
            @JsonProperty("graph") String graph,
            @JsonProperty("root") QualifiedName root,
            @JsonProperty("position") TaskStatus.Position position,
            @JsonProperty("started") boolean started,
            @JsonProperty("reason") String reason) {
        static StoredTaskStatus of(TaskStatus status) {
            return new StoredTaskStatus(
                    status.task(), status.graph(), status.root(), status.position(), status.started(), status.reason());
        }

        TaskStatus toModel() {
            return new TaskStatus(task, graph, root, position, started, reason);
        }
    }
}
