package dev.dagctl.operate;

import dev.dagctl.account.state.StateTables;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.OwnershipMarker;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.model.pipeline.DeployStrategy;
import dev.dagctl.model.pipeline.EnabledSetting;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.pipeline.Node;
import dev.dagctl.model.run.RunState;
import dev.dagctl.model.run.TaskRun;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.model.state.TaskState;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Builds deployed graphs and task history rows for tests, without an account. */
public final class RunFixtures {
    public static final Instant START = Instant.parse("2026-03-02T09:00:00Z");

    private static final SchemaName SCHEMA = SchemaName.parse("D.S");

    private RunFixtures() {}

    /** {@code parents} maps each node to its predecessors, and must list parents before their children. */
    public static DeployedGraph graph(Map<String, List<String>> parents, Set<String> paused) {
        List<Node> nodes = new ArrayList<>();
        List<ObservedObject> tasks = new ArrayList<>();
        parents.forEach((name, after) -> {
            ObjectSpec task = ObjectSpec.of(
                    ObjectId.task(task(name)),
                    new OwnershipMarker("p", "g"),
                    Map.of(),
                    TaskEdges.after(after.stream().map(RunFixtures::task).toList()));
            nodes.add(new Node(name, task, null, after, new TreeSet<>(), new TreeSet<>(), List.of(), false));
            tasks.add(new ObservedObject(task, "OWNER", true, new TaskState(name, !paused.contains(name), "", "", "")));
        });
        return DeployedGraph.fromTasks(
                tasks, StateTables.EMPTY, "p", new Graph("g", nodes, DeployStrategy.REPLACE, EnabledSetting.AUTO));
    }

    public static TaskRun row(String name, int attempt, RunState state, int from, int to) {
        return new TaskRun(
                task(name),
                "root",
                "group",
                attempt,
                TaskRun.MANUAL,
                state,
                START.plusSeconds(from),
                START.plusSeconds(from),
                state.isActive() ? null : START.plusSeconds(to),
                state.isFailure() ? "boom" : "",
                "",
                "");
    }

    private static QualifiedName task(String name) {
        return SCHEMA.object(Identifier.fromUnquoted(name));
    }
}
