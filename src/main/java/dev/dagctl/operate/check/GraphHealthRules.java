package dev.dagctl.operate.check;

import dev.dagctl.operate.status.GraphStatus;
import java.util.Optional;

/**
 * The built-in rule for a graph that writes no checked table. A graph that stopped unexpectedly fails, since nobody
 * would notice otherwise. A failed run is only a warning, so that optional data does not fail the whole check.
 */
record GraphHealthRules(RootCauseTracer causes) {
    CheckResult evaluate(GraphStatus graph) {
        boolean stopped = graph.mode().needsAttention() && graph.mode() != GraphStatus.Mode.NOT_DEPLOYED;
        return new CheckResult(
                graph.name(),
                graph.declared().root().task().name(),
                FreshnessRules.GRAPH_STATE,
                graph.name(),
                FreshnessRules.GRAPH_STATE,
                graph.mode().label()
                        + (stopped || failedRun(graph).isEmpty() ? "" : ", but its last run did not succeed"),
                stopped
                        ? RootCauseTracer.describeMode(graph)
                                + failedRun(graph)
                                        .map(failure -> "; " + failure)
                                        .orElse("")
                        : "",
                stopped ? "" : warning(graph));
    }

    /**
     * "Not deployed" is only a warning: the graph may await its first deploy, or be hidden from the monitoring role.
     */
    private String warning(GraphStatus graph) {
        return graph.mode() == GraphStatus.Mode.NOT_DEPLOYED
                ? RootCauseTracer.describeMode(graph)
                : failedRun(graph).or(graph::unrecordedPause).orElse("");
    }

    /** Describes the last run if it failed. A paused graph is exempt, since whoever paused it already knows. */
    private Optional<String> failedRun(GraphStatus graph) {
        return graph.runs()
                .lastEnded()
                .filter(run -> run.state().isFailure() && graph.mode() != GraphStatus.Mode.PAUSED)
                .map(run -> "in the last run of %s, %s"
                        .formatted(
                                graph.name(),
                                causes.describeFailure(run.failures().get(0))));
    }
}
