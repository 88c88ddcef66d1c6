package dev.dagctl.release.preflight;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.inspect.ObjectInspector;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.SignalTasks;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.GraphSignal;
import dev.dagctl.model.pipeline.ProjectScope;
import dev.dagctl.plan.Step;
import dev.dagctl.release.context.CheckedPlan;
import dev.dagctl.sql.name.QualifiedName;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Reports a plan that removes one end of a signal whose other end is in a schema of which no file was read. The planner
 * sees only the graphs in the project's schemas.
 */
final class CutSignalCheck {
    private CutSignalCheck() {}

    static List<Finding> findings(Transport transport, CheckedPlan checkedPlan) {
        return Stream.concat(noLongerSent(transport, checkedPlan).stream(), droppedTables(checkedPlan))
                .toList();
    }

    /** Nothing records the upstream graph's schema, so there is no way to check whether it is still deployed. */
    private static Stream<Finding> droppedTables(CheckedPlan checkedPlan) {
        List<QualifiedName> dropped = checkedPlan.plan().objects(Step.Action.DROP).stream()
                .filter(GraphSignal::isSignal)
                .map(ObjectId::name)
                .toList();
        List<QualifiedName> withKnownSender = checkedPlan
                .account()
                .specs()
                .flatMap(task -> SignalTasks.sentBy(task).stream())
                .toList();
        return checkedPlan
                .account()
                .specs()
                .flatMap(task -> SignalTasks.awaitedBy(task).stream())
                .filter(signal -> dropped.contains(signal.table()) && !withKnownSender.contains(signal.table()))
                .map(signal -> Finding.warning(
                                "%s is dropped; if graph %s is still deployed in another schema, its finalizer will fail at every run"
                                        .formatted(signal.describe(), signal.upstream()),
                                "deploy the file of %s too, so that it stops signalling".formatted(signal.upstream()))
                        .withCode("cut-signal"));
    }

    private static List<Finding> noLongerSent(Transport transport, CheckedPlan checkedPlan) {
        ProjectScope scope = ProjectScope.of(checkedPlan.desiredState());
        return checkedPlan.plan().changes().stream()
                .flatMap(change -> change.observed().stream())
                .flatMap(task -> SignalTasks.sentBy(task).stream()
                        .filter(table -> !scope.contains(table))
                        .map(table -> awaited(transport, table)
                                .map(
                                        signal -> SignalTasks.cutSignal(
                                                signal,
                                                "deploy the files of both graphs; to separate them, remove its \"after\" and deploy both"))
                                .orElseGet(() -> unchecked(task, table))))
                .toList();
    }

    private static Optional<GraphSignal> awaited(Transport transport, QualifiedName table) {
        return SqlErrorException.unlessMissing(() -> new ObjectInspector(transport).list(Kinds.TASK, table.schema()))
                .orElse(List.of())
                .stream()
                .flatMap(task -> SignalTasks.awaitedBy(task.spec()).stream())
                .filter(signal -> signal.table().equals(table))
                .findFirst();
    }

    /** SHOW lists neither a graph that is gone nor one that is hidden from the role. */
    private static Finding unchecked(ObjectSpec finalizer, QualifiedName table) {
        return Finding.warning(
                        "graph %s stops signalling a graph in %s, which is gone or is hidden from this role"
                                .formatted(finalizer.graph(), table.schema()),
                        "if it still runs after %s, deploy the files of both graphs".formatted(finalizer.graph()))
                .withCode("cut-signal");
    }
}
