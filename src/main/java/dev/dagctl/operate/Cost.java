package dev.dagctl.operate;

import dev.dagctl.account.History;
import dev.dagctl.account.Transport;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.Node;
import dev.dagctl.model.Resource;
import dev.dagctl.model.RunState;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What one node has used over a graph's listed runs.
 *
 * @param credits of its task, if that is serverless and Snowflake has billed any
 * @param warehouse the one that its task or its table's refresh runs on, or empty
 * @param busy how long it kept that warehouse at work. What that costs depends on who else was using it.
 */
public record Cost(String graph, String node, int runs, Optional<BigDecimal> credits, String warehouse, Duration busy) {
    public static List<Cost> read(Transport transport, Overview overview) {
        return overview.graphs().stream()
                .flatMap(graph -> read(new History(transport), graph, overview.now()))
                .toList();
    }

    private static Stream<Cost> read(History history, GraphStatus graph, Instant now) {
        List<Run> runs = graph.runs().runs();
        List<Member> members = graph.deployed().map(DeployedGraph::members).orElse(List.of());
        boolean serverless = members.stream()
                .anyMatch(member -> warehouse(member.found().resource()).isEmpty());
        Map<String, BigDecimal> credits = runs.isEmpty() || !serverless
                ? Map.of()
                : history.credits(
                        graph.declared().schema().database(),
                        runs.get(runs.size() - 1).started());
        return members.stream().map(member -> {
            List<Duration> durations = runs.stream()
                    .flatMap(run -> run.node(member.name()).stream())
                    .filter(node -> node.state() != RunState.SKIPPED)
                    .flatMap(node -> node.duration(now).stream())
                    .toList();
            Optional<String> own = warehouse(member.found().resource());
            Optional<String> warehouse = graph.declared()
                    .node(member.name())
                    .map(Node::table)
                    .flatMap(Cost::warehouse)
                    .or(() -> own);
            return new Cost(
                    graph.name(),
                    member.name(),
                    durations.size(),
                    Optional.ofNullable(credits.get(member.task().name().name()))
                            .filter(used -> own.isEmpty()),
                    warehouse.orElse(""),
                    warehouse.isEmpty() ? Duration.ZERO : durations.stream().reduce(Duration.ZERO, Duration::plus));
        });
    }

    private static Optional<String> warehouse(Resource resource) {
        return resource.text(TaskKind.WAREHOUSE);
    }
}
