package dev.dagctl.output.run;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dagctl.common.Json;
import dev.dagctl.kinds.SignalTasks;
import dev.dagctl.model.run.RunState;
import dev.dagctl.operate.DeployedGraph;
import dev.dagctl.operate.RecentRuns;
import dev.dagctl.operate.status.GraphStatus;
import dev.dagctl.operate.status.ProjectStatus;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** Formats a project's status and run history as JSON. */
public final class StatusJson {
    private StatusJson() {}

    public static JsonNode status(ProjectStatus status) {
        return document(status, StatusJson::status)
                .set(
                        "objects",
                        Json.array(
                                status.objects(),
                                object -> Json.object()
                                        .put("name", object.name())
                                        .put("type", object.id().type().toString())
                                        .put("observed", object.observed())
                                        .put("problem", Json.orNull(object.problem()))
                                        .put(
                                                "stale_after",
                                                RunJson.time(object.staleAfter().orElse(null)))
                                        .put(
                                                "lag_seconds",
                                                object.lag()
                                                        .map(Duration::toSeconds)
                                                        .orElse(null))));
    }

    public static ObjectNode history(ProjectStatus status) {
        return document(status, StatusJson::history);
    }

    private static ObjectNode document(ProjectStatus status, Function<GraphStatus, JsonNode> graph) {
        return Json.object()
                .put("project", status.project())
                .put("now", status.now().toString())
                .set("graphs", Json.array(status.graphs(), graph));
    }

    private static JsonNode status(GraphStatus graph) {
        ObjectNode json = Json.object()
                .put("name", graph.name())
                .put("state", graph.mode().name().toLowerCase(Locale.ROOT))
                .put("reason", Json.orNull(graph.detail()))
                .put("runs_on", Json.orNull(graph.trigger()))
                .put("next_run", RunJson.time(graph.nextRun().orElse(null)))
                .put(
                        "difference",
                        graph.deployed()
                                .flatMap(DeployedGraph::differenceFromYaml)
                                .orElse(null))
                .put("history_error", Json.orNull(graph.historyError()));
        json.set(
                "running",
                Json.texts(graph.runs().active().stream()
                        .flatMap(run -> run.nodeNamesIn(RunState.EXECUTING).stream())
                        .toList()));
        json.set(
                "paused_nodes",
                Json.array(
                        graph.pausedNodes().entrySet(),
                        node -> Json.object().put("name", node.getKey()).put("reason", Json.orNull(node.getValue()))));
        json.set("after", Json.texts(SignalTasks.upstreamOf(graph.declared())));
        json.set("generated_nodes", Json.texts(graph.generatedNodes()));
        json.set("advice", Json.texts(graph.advice()));
        return json.set("last_run", graph.runs().lastEnded().map(RunJson::of).orElse(null));
    }

    private static JsonNode history(GraphStatus graph) {
        RecentRuns runs = graph.runs();
        ObjectNode json = Json.object().put("name", graph.name()).put("skipped", runs.skipped());
        ObjectNode usual = json.putObject("usual_seconds");
        graph.deployed()
                .map(DeployedGraph::nodes)
                .orElse(List.of())
                .forEach(node -> runs.medianDuration(node.name())
                        .ifPresent(length -> usual.put(node.name(), length.toMillis() / 1000.0)));
        return json.set(
                "runs",
                Json.array(runs.runs(), run -> RunJson.of(run).set("critical_path", Json.texts(run.criticalPath()))));
    }
}
