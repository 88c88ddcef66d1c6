package dev.dagctl.output.run;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dagctl.common.Json;
import dev.dagctl.operate.GraphRun;
import dev.dagctl.operate.NodeRun;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Formats a run as JSON. */
public final class RunJson {
    private RunJson() {}

    public static ObjectNode of(GraphRun run) {
        ObjectNode json = Json.object()
                .put("graph", run.graph())
                .put("id", Json.orNull(run.id()))
                .put("state", run.state().name())
                .put("scheduled_from", run.origin())
                .put("attempt", run.attempt())
                .put("started", time(run.started()))
                .put("completed", time(run.completed()));
        json.set(
                "config",
                run.config().json().isEmpty() ? null : Json.parse(run.config().json()));
        json.set("nodes", Json.array(run.nodes(), RunJson::node));
        return json;
    }

    private static ObjectNode node(NodeRun node) {
        return Json.object()
                .put("name", node.name())
                .put("generated", node.generated())
                .put("state", node.state().name())
                .put("started", time(node.started()))
                .put("completed", time(node.completed()))
                .put("error", Json.orNull(node.error()))
                .put("cause", node.cause())
                .put("reason", Json.orNull(node.reason()))
                .put("return_value", Json.orNull(node.returnValue()))
                .put("attempt", node.attempt() == 0 ? null : Integer.valueOf(node.attempt()));
    }

    static @Nullable String time(@Nullable Instant moment) {
        return moment == null ? null : moment.toString();
    }
}
