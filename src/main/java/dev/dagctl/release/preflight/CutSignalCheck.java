package dev.dagctl.release.preflight;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.inspect.ObjectInspector;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.SignalTasks;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.GraphSignal;
import dev.dagctl.model.pipeline.ProjectScope;
import dev.dagctl.release.context.CheckedPlan;
import dev.dagctl.sql.name.QualifiedName;
import java.util.List;
import java.util.Optional;

/**
 * Refuses a plan that would stop signalling a graph in a schema of which no file was read. The planner sees only the
 * graphs in the project's schemas.
 */
final class CutSignalCheck {
    private CutSignalCheck() {}

    static List<Finding> findings(Transport transport, CheckedPlan checkedPlan) {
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
