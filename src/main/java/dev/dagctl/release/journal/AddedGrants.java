package dev.dagctl.release.journal;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.object.FormerNames;
import dev.dagctl.model.object.Grant;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.plan.Step;
import dev.dagctl.release.context.CheckedPlan;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The grants that a release gives on existing objects, which a rollback has to revoke again. */
final class AddedGrants {
    private AddedGrants() {}

    /** Returns, for each touched object, the declared grants that it lacked before the release. */
    static SortedMap<ObjectId, SortedSet<Grant>> of(
            CheckedPlan checkedPlan, DesiredState before, Set<ObjectId> touched) {
        SortedMap<ObjectId, SortedSet<Grant>> given = new TreeMap<>();
        FormerNames newIds = checkedPlan.plan().target().renames().names().reversed();
        before.objects().forEach((id, old) -> {
            SortedSet<Grant> lacking = SortedCollections.set(Stream.concat(
                            Stream.ofNullable(
                                    checkedPlan.desiredState().objects().get(newIds.formerId(id))),
                            nextRoot(checkedPlan, old).stream())
                    .flatMap(declared -> declared.grants().stream())
                    .filter(grant -> old.grants().stream().noneMatch(existing -> existing.covers(grant))));
            if (touched.contains(id) && !lacking.isEmpty()) {
                given.put(id, lacking);
            }
        });
        return given;
    }

    /** Returns the task that replaces this one as the root of its TASK GRAPH object, and whose grants the object gets. */
    private static Optional<ObjectSpec> nextRoot(CheckedPlan checkedPlan, ObjectSpec old) {
        return old.graphObject()
                .flatMap(graph -> checkedPlan.plan().steps(Step.Phase.COMMIT).stream()
                        .filter(commit -> commit.subject().equals(graph)
                                && !commit.object().equals(old.id()))
                        .findAny())
                .map(commit -> checkedPlan.plan().target().spec(commit.object()));
    }
}
