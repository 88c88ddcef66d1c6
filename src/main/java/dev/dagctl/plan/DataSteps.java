package dev.dagctl.plan;

import dev.dagctl.kinds.DataKind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.model.Dag;
import dev.dagctl.model.ObjectId;
import dev.dagctl.model.Resource;
import dev.dagctl.model.Snapshot;
import dev.dagctl.plan.Step.Action;
import dev.dagctl.plan.Step.Phase;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The steps for everything but tasks, in the order of what their queries read. */
final class DataSteps {
    private final Snapshot account;
    private final Goal goal;
    private final Impact impact;

    DataSteps(Snapshot account, Goal goal, Impact impact) {
        this.account = account;
        this.goal = goal;
        this.impact = impact;
    }

    Stream<Step> all() {
        List<Step> steps = new ArrayList<>();
        List<ObjectId> wanted =
                goal.resources().keySet().stream().filter(id -> !id.isTask()).toList();
        Dag<ObjectId> reads = impact.dependencies(wanted);
        Set<ObjectId> aboutToChange = new HashSet<>();
        for (ObjectId id : reads.order()) {
            Resource resource = goal.resource(id);
            Optional<Resource> found = account.resource(id);
            boolean waits = reads.parents(id).stream().anyMatch(aboutToChange::contains);
            // A first load can be long or fail. Where it can come before the suspend, that costs no downtime.
            Phase phase = found.isEmpty() && !waits ? Phase.PREPARE : Phase.OBJECTS;
            if (found.isEmpty()) {
                steps.add(Step.of(phase, Action.CREATE, id, Kinds.of(id).create(resource)));
            } else if (impact.differing().contains(id)) {
                steps.addAll(change(found.get(), resource));
            }
            if (waits || (found.isPresent() && impact.differing().contains(id))) {
                aboutToChange.add(id);
            }
            steps.addAll(
                    Step.grants(phase, resource, found.map(Resource::grants).orElseGet(TreeSet::new))
                            .toList());
        }
        List<ObjectId> removed = impact.differing().stream()
                .filter(id -> !id.isTask() && goal.removed().contains(id))
                .toList();
        for (ObjectId id : impact.dependencies(removed).reverseOrder()) {
            steps.add(Step.drop(Phase.OBJECTS, id, Kinds.ofData(id).hazardsOfDropping()));
        }
        return steps.stream();
    }

    private List<Step> change(Resource found, Resource wanted) {
        DataKind kind = Kinds.ofData(wanted.id());
        boolean rebuilt = goal.rebuilds().containsKey(wanted.id());
        return (rebuilt ? List.of(kind.replace(wanted)) : kind.alter(found, wanted))
                .stream()
                        .map(change -> new Step(
                                Phase.OBJECTS,
                                rebuilt ? Action.REPLACE : Action.ALTER,
                                wanted.id(),
                                change.sql(),
                                change.hazards()))
                        .toList();
    }
}
