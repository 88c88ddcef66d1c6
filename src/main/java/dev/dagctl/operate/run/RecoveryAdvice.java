package dev.dagctl.operate.run;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.common.Messages;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.operate.DeployedGraph;
import dev.dagctl.operate.DeployedNode;
import dev.dagctl.operate.GraphRun;
import dev.dagctl.operate.NodeRun;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Suggests what to do after a run or an operator's command has failed. */
public final class RecoveryAdvice {
    private static final Pattern ACCOUNT_PRIVILEGE = Pattern.compile("(EXECUTE (?:MANAGED )?TASK) privilege");
    private static final Pattern WAREHOUSE_PRIVILEGE = Pattern.compile("USAGE privilege on the task's warehouse");
    private static final Pattern NO_ACCESS =
            Pattern.compile("not authorized|insufficient privileges", Pattern.CASE_INSENSITIVE);

    private RecoveryAdvice() {}

    public static List<String> forRun(DeployedGraph graph, GraphRun run) {
        if (!run.state().isFailure()) {
            return List.of();
        }
        Set<String> advice = new LinkedHashSet<>();
        for (NodeRun node : run.failures()) {
            graph.nodes().stream()
                    .filter(deployedNode -> deployedNode.name().equals(node.name()))
                    .findFirst()
                    .flatMap(deployedNode -> forNodeError(deployedNode, node.error()))
                    .ifPresent(advice::add);
        }
        advice.add("To continue from where the run stopped: " + Messages.command("run-root", graph.name(), "--retry"));
        advice.add("To run everything again: " + Messages.command("run-root", graph.name()));
        return List.copyOf(advice);
    }

    public static String forAutoSuspension(DeployedGraph graph) {
        return "Snowflake suspended %s after too many failed runs in a row, and a successful run does not resume it. Once the cause is fixed: %s"
                .formatted(graph.name(), Messages.command("resume", graph.name()));
    }

    static Optional<String> forSqlError(DeployedGraph graph, SqlErrorException sqlError) {
        return missingGrant(graph.root(), sqlError.reason())
                .or(() -> NO_ACCESS.matcher(sqlError.reason()).find()
                        ? Optional.of("this needs OPERATE on %s, which role %s owns"
                                .formatted(
                                        graph.graphObject()
                                                .map(object -> object.id().toString())
                                                .orElse("the tasks of the graph"),
                                        owner(graph.root())))
                        : Optional.empty());
    }

    /** Snowflake's error for a modified graph is not documented, so the reason is inferred from the last run. */
    static String forRejectedRetry(DeployedGraph graph, Optional<GraphRun> last) {
        String whole = Messages.command("run-root", graph.name());
        if (last.isPresent() && last.get().state().isActive()) {
            return "its last run is still running";
        }
        if (last.isEmpty() || !last.get().state().isFailure()) {
            return "only a last run that failed or was cancelled can be retried; %s starts a new one".formatted(whole);
        }
        List<String> from = last.get().failures().stream()
                .filter(node -> graph.declared().node(node.name()).isPresent())
                .flatMap(node -> Stream.of("--from", graph.name() + "." + node.name()))
                .toList();
        return "Snowflake does not retry a graph that was modified since the run, as by the deploy of a fix. To run all of it: "
                + whole
                + (from.isEmpty()
                        ? ""
                        : "\n        To run only what is left: %s > rest.sql && %s"
                                .formatted(
                                        Messages.command(Stream.concat(Stream.of("render"), from.stream())
                                                .toArray()),
                                        Messages.command("sql", "rest.sql")));
    }

    private static Optional<String> forNodeError(DeployedNode deployedNode, String error) {
        return missingGrant(deployedNode, error)
                .or(() -> NO_ACCESS.matcher(error).find()
                        ? Optional.of(
                                ("%s runs as its owner, role %s, with no secondary roles. If the object exists and the SQL works for you, "
                                                + "that role lacks a grant; to see what it sees: USE ROLE %s; USE SECONDARY ROLES NONE;")
                                        .formatted(deployedNode.name(), owner(deployedNode), owner(deployedNode)))
                        : Optional.empty());
    }

    private static Optional<String> missingGrant(DeployedNode deployedNode, String error) {
        Matcher privilege = ACCOUNT_PRIVILEGE.matcher(error);
        Optional<String> grant = privilege.find()
                ? Optional.of(privilege.group(1) + " ON ACCOUNT")
                : deployedNode
                        .observed()
                        .spec()
                        .text(TaskKind.WAREHOUSE)
                        .filter(warehouse -> WAREHOUSE_PRIVILEGE.matcher(error).find())
                        .map(warehouse -> "USAGE ON WAREHOUSE " + warehouse);
        return grant.map(what ->
                "Tasks run as their owner, whoever starts them. An administrator can fix this: GRANT %s TO ROLE %s;"
                        .formatted(what, owner(deployedNode)));
    }

    private static Sql owner(DeployedNode deployedNode) {
        return Sql.name(new Identifier(deployedNode.observed().owner()));
    }
}
