package dev.dagctl.release.preflight;

import dev.dagctl.account.transport.Transport;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.model.Finding;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.release.context.CheckedPlan;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.SchemaName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Warns when the first deploy into a schema starts a graph that already runs in another schema of the database. */
final class DuplicateGraphCheck {
    private DuplicateGraphCheck() {}

    static List<Finding> warnings(Transport transport, CheckedPlan checkedPlan) {
        DesiredState desiredState = checkedPlan.desiredState();
        AccountSnapshot account = checkedPlan.account();
        Map<Identifier, List<DesiredState.GraphSettings>> newGraphs = desiredState.graphs().values().stream()
                .filter(graph -> account.head(graph.schema()).lastRelease() == 0
                        && !account.missingSchemas().contains(graph.schema()))
                .collect(Collectors.groupingBy(graph -> graph.schema().database(), TreeMap::new, Collectors.toList()));
        List<Finding> warnings = new ArrayList<>();
        newGraphs.forEach((database, graphs) -> warnings.addAll(Preflight.tryCheck(
                "whether the same graphs run elsewhere",
                () ->
                        transport
                                .execute(Sql.of("SHOW TASKS IN DATABASE %s ROOT ONLY", Sql.name(database)))
                                .rows()
                                .stream()
                                .map(Kinds.TASK::read)
                                .filter(root -> (root.started()
                                                || root.spec().graphObject().isPresent())
                                        && root.spec().belongsTo(desiredState.project()))
                                .filter(root ->
                                        !checkedPlan.plan().target().removed().contains(root.id()))
                                .flatMap(root -> graphs.stream()
                                        .filter(graph -> graph.key()
                                                        .equals(root.spec().graph())
                                                && !graph.schema()
                                                        .equals(root.id().name().schema()))
                                        .map(graph ->
                                                warning(graph, root.id().name().schema())))
                                .toList())));
        return warnings;
    }

    private static Finding warning(DesiredState.GraphSettings graph, SchemaName other) {
        return Finding.warning(
                        "graph %s already runs in %s, and would now run in %s too"
                                .formatted(graph.name(), other, graph.schema()),
                        "if it has moved, add moved_from: %s to its file; if this is another environment, go ahead"
                                .formatted(other.schema()))
                .withCode("runs-elsewhere");
    }
}
