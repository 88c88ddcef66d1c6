package dev.dagctl.release.preflight;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.inspect.GraphObjectInspector;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.OwnershipMarker;
import dev.dagctl.model.result.Row;
import dev.dagctl.plan.Step;
import dev.dagctl.release.context.CheckedPlan;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Checks that the account has TASK GRAPH objects, and that the names of those that a plan creates are free. */
final class NewGraphObjectCheck {
    private NewGraphObjectCheck() {}

    static List<Finding> errors(Transport transport, CheckedPlan checkedPlan) {
        Function<Step.Action, Set<ObjectId>> graphs =
                action -> SortedCollections.set(checkedPlan.plan().steps().stream()
                        .filter(step -> step.isAboutGraphObject() && step.action() == action)
                        .map(Step::subject));
        Set<ObjectId> dropped = graphs.apply(Step.Action.DROP);
        Set<QualifiedName> created = SortedCollections.set(graphs.apply(Step.Action.CREATE).stream()
                .filter(id -> !dropped.contains(id))
                .map(ObjectId::name));
        GraphObjectInspector inspector = new GraphObjectInspector(transport);
        List<Finding> errors = new ArrayList<>();
        for (SchemaName schema : SortedCollections.set(created.stream().map(QualifiedName::schema))) {
            if (checkedPlan.account().missingSchemas().contains(schema)) {
                continue;
            }
            try {
                inspector.list(schema).stream()
                        .filter(graph -> created.contains(graph.qualifiedName())
                                && !isAbandoned(
                                        graph,
                                        inspector,
                                        checkedPlan.desiredState().project()))
                        .forEach(graph -> errors.add(Finding.error(
                                        "task graph %s exists, and its root is not one of this graph's tasks"
                                                .formatted(graph.qualifiedName()),
                                        "rename the graph in the YAML, or drop that object")
                                .withCode("unmanaged-graph-object")));
            } catch (SqlErrorException refused) {
                errors.add(Finding.error(
                                "strategy: atomic needs TASK GRAPH objects, which this account does not list in %s: %s"
                                        .formatted(schema, Messages.oneLine(refused.reason())),
                                "they are in preview at Snowflake; enable preview features, or use strategy: in-place")
                        .withCode("no-graph-objects"));
            }
        }
        return errors;
    }

    /** Whether it is this project's own object, which has lost its version when someone dropped its root. */
    private static boolean isAbandoned(Row graph, GraphObjectInspector inspector, String project) {
        OwnershipMarker marker = OwnershipMarker.split(graph.text("comment")).marker();
        return marker != null
                && marker.project().equalsIgnoreCase(project)
                && inspector.listCommitted(graph.qualifiedName().schema()).stream()
                        .noneMatch(task -> task.text("graph_id").equals(graph.text("id")));
    }
}
