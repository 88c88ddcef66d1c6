package dev.dagctl.plan;

import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.CrossSchemaTables;
import dev.dagctl.model.state.GraphObject;
import dev.dagctl.model.state.JournalHead;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.model.state.TaskState;
import dev.dagctl.sql.name.SchemaName;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Builds an account snapshot from a definition, so that two definitions can be compared without a connection. */
public final class OfflineSnapshotBuilder {
    private OfflineSnapshotBuilder() {}

    /** Returns what an empty account would contain after deploying this state. */
    public static AccountSnapshot after(DesiredState desiredState) {
        TargetState target = Planner.firstTarget(desiredState);
        Map<SchemaName, JournalHead> heads = new TreeMap<>();
        desiredState
                .schemas()
                .forEach(schema -> heads.put(
                        schema,
                        JournalHead.EMPTY
                                .withGranted(desiredState.in(schema).grants())
                                .withCrossSchemaTables(
                                        CrossSchemaTables.NONE.plus(desiredState.crossSchemaTables(schema)))));
        AccountSnapshot account = AccountSnapshot.EMPTY
                .with(heads)
                .with(target.specs().values().stream()
                        .map(spec -> new ObservedObject(
                                spec,
                                "",
                                true,
                                spec.id().isTask()
                                        ? new TaskState("", target.started().contains(spec.id()), "", "", "")
                                        : null))
                        .toList());
        Stream<ObjectSpec> roots =
                account.specs().filter(root -> root.graphObject().isPresent());
        return account.with(GraphObjectChanges.group(roots, target::specs).values().stream()
                .map(graph -> account.find(graph.root().id())
                        .orElseThrow()
                        .with(GraphObject.deployed(
                                graph.root(),
                                graph.all().stream().map(target::spec).toList())))
                .toList());
    }
}
