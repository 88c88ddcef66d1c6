package dev.dagctl.operate;

import dev.dagctl.common.TimeFormats;
import dev.dagctl.model.pipeline.GeneratedNames;
import dev.dagctl.model.run.RunState;
import dev.dagctl.model.run.TaskRun;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The latest attempt of one node in one run.
 *
 * @param error the error message; empty unless the node failed
 * @param cause if the node did not run, the name of the failed, skipped or paused node that prevented it, which may be
 *     this node itself
 * @param reason why the node did not run, for display; empty if it ran
 * @param returnValue the value that it set with SYSTEM$SET_RETURN_VALUE, or empty
 * @param generated whether dagctl added the task to the graph
 */
public record NodeRun(
        String name,
        List<String> parents,
        RunState state,
        int attempt,
        @Nullable Instant started,
        @Nullable Instant completed,
        String error,
        @Nullable String cause,
        String reason,
        String returnValue,
        boolean generated) {
    public NodeRun {
        parents = List.copyOf(parents);
    }

    static NodeRun of(String name, List<String> parents, TaskRun row) {
        String error = row.state().isFailure() ? row.error() : "";
        String reason = row.state() == RunState.SKIPPED ? "its condition was false" : "";
        return new NodeRun(
                name,
                parents,
                row.state(),
                row.attempt(),
                row.started(),
                row.completed(),
                error,
                null,
                reason,
                row.returnValue(),
                GeneratedNames.isGenerated(row.task()));
    }

    static NodeRun waiting(DeployedNode node) {
        return new NodeRun(
                node.name(), node.parents(), RunState.SCHEDULED, 0, null, null, "", null, "", "", node.isGenerated());
    }

    static NodeRun notRun(DeployedNode node, @Nullable String cause, String reason) {
        return new NodeRun(
                node.name(),
                node.parents(),
                RunState.NOT_RUN,
                0,
                null,
                null,
                "",
                cause,
                reason,
                "",
                node.isGenerated());
    }

    /** How long the node ran, or has been running so far. */
    public Optional<Duration> duration(Instant now) {
        return Optional.ofNullable(started)
                .map(start -> TimeFormats.between(start, completed == null ? now : completed));
    }

    /** How the node ended, as a phrase to follow its name: "failed", "was skipped". */
    public String outcome() {
        return state == RunState.CANCELLED || state == RunState.SKIPPED ? "was " + state.label() : state.label();
    }
}
