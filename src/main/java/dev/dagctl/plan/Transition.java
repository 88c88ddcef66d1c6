package dev.dagctl.plan;

import dev.dagctl.kinds.Catalog;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.RefreshTask;
import dev.dagctl.model.Dag;
import dev.dagctl.model.ObjectId;
import dev.dagctl.model.Resource;
import dev.dagctl.model.Snapshot;
import dev.dagctl.model.Sorted;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The mechanics of a plan: the steps from what is there to a goal, whether that lies ahead or is the way back. */
final class Transition {
    private Transition() {}

    static Plan plan(Snapshot account, Goal goal, Impact impact) {
        TaskSteps tasks = new TaskSteps(account, goal, impact);
        List<Step> steps = Stream.concat(new DataSteps(account, goal, impact).all(), tasks.all())
                .sorted(Comparator.comparing(Step::phase))
                .toList();
        return new Plan(
                goal,
                steps,
                changes(account, goal, impact),
                Sorted.set(Stream.concat(tasks.halted().stream(), steps.stream().map(Step::object))),
                Sorted.set(impact.affected().stream()
                        .filter(id -> account.resource(id)
                                .filter(task -> task.links().isRoot())
                                .isPresent())),
                impact.readers(),
                new TreeSet<>(),
                List.of());
    }

    private static List<Change> changes(Snapshot account, Goal goal, Impact impact) {
        boolean anyDataChanges = impact.differing().stream()
                .anyMatch(id -> !id.isTask() && account.find(id).isPresent());
        Set<ObjectId> remaining = new HashSet<>(account.objects().keySet());
        remaining.addAll(goal.resources().keySet());
        remaining.removeAll(goal.removed());
        Catalog catalog =
                new Catalog(remaining.stream().filter(id -> anyDataChanges).map(impact::version));
        Dag<ObjectId> readers = Dag.of(
                remaining.stream()
                        .filter(id -> anyDataChanges
                                && RefreshTask.tableOf(impact.version(id)).isEmpty())
                        .toList(),
                id -> Kinds.of(id).mentions(impact.version(id)).stream()
                        .flatMap(mention -> catalog.named(mention).stream())
                        .map(Resource::id)
                        .toList());
        Dag<ObjectId> order =
                Dag.of(impact.differing(), id -> impact.version(id).links().above());
        List<Change> changes = new ArrayList<>();
        for (ObjectId id : order.order()) {
            Optional<Resource> found = account.resource(id);
            boolean byHand = account.openRelease()
                            .filter(open -> open.held().contains(id))
                            .isEmpty()
                    && account.deployedAs(id).isPresent()
                    && !account.deployedAs(id).equals(found.map(Kinds.of(id)::fingerprint));
            boolean hasReaders = !id.isTask() && found.isPresent() && remaining.contains(id);

            changes.add(new Change(
                    id,
                    found,
                    Optional.ofNullable(goal.resources().get(id)),
                    Optional.ofNullable(goal.rebuilds().causes().get(id)).map(Rebuilds.Cause::reason),
                    byHand,
                    hasReaders ? readers.descendantsUpTo(id, impact.differing()::contains) : new TreeSet<>()));
        }
        return changes;
    }
}
