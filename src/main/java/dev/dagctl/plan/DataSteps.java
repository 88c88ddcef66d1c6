package dev.dagctl.plan;

import dev.dagctl.kinds.Catalog;
import dev.dagctl.kinds.Clauses;
import dev.dagctl.kinds.DataKind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.model.Dag;
import dev.dagctl.model.Found;
import dev.dagctl.model.Hazard;
import dev.dagctl.model.ObjectId;
import dev.dagctl.model.Resource;
import dev.dagctl.model.Snapshot;
import dev.dagctl.model.Sorted;
import dev.dagctl.plan.Step.Action;
import dev.dagctl.plan.Step.Phase;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The steps for everything but tasks, in the order of what each is made from. */
final class DataSteps {
    private final Snapshot account;
    private final Goal goal;
    private final Impact impact;
    private final List<Step> steps = new ArrayList<>();
    private final Deque<Step> afterReaders = new ArrayDeque<>();

    DataSteps(Snapshot account, Goal goal, Impact impact) {
        this.account = account;
        this.goal = goal;
        this.impact = impact;
    }

    Stream<Step> all() {
        Catalog leaving = new Catalog(goal.removed().stream().flatMap(id -> account.resource(id).stream()));
        // What holds a name that stays in use, such as a routine's old overload, has to make room first.
        Map<Boolean, List<ObjectId>> drops = leaving.dependencies().reverseOrder().stream()
                .collect(Collectors.partitioningBy(
                        id -> impact.catalog().named(Catalog.mentionOf(id)).isEmpty()));
        drops.getOrDefault(false, List.of()).forEach(this::drop);
        createOrChange();
        steps.addAll(afterReaders);
        drops.getOrDefault(true, List.of()).forEach(this::drop);
        return steps.stream();
    }

    private void createOrChange() {
        Catalog existing = new Catalog(account.resources());
        Dag<ObjectId> sources = impact.catalog().dependencies();
        Set<ObjectId> aboutToChange = new HashSet<>();
        for (ObjectId id : sources.order()) {
            Resource resource = goal.resource(id);
            Optional<Found> found = account.find(id);
            boolean waits = sources.parents(id).stream().anyMatch(aboutToChange::contains)
                    || (found.isEmpty()
                            && !existing.named(Catalog.mentionOf(id)).isEmpty());
            // A first load can be long or fail. Where it can come before the suspend, that costs no downtime.
            Phase phase = found.isEmpty() && !waits ? Phase.PREPARE : Phase.OBJECTS;
            if (found.isEmpty()) {
                steps.add(Step.of(phase, Action.CREATE, id, Kinds.of(id).create(resource)));
            } else if (impact.differing().contains(id)) {
                change(found.get(), resource);
            }
            if (found.isEmpty() || goal.rebuilds().includes(id)) {
                Clauses.setApart(resource).ifPresent(sql -> steps.add(Step.of(phase, Action.ALTER, id, sql)));
            }
            if (waits || (found.isPresent() && impact.differing().contains(id))) {
                aboutToChange.add(id);
            }
            boolean keepsGrants =
                    !goal.rebuilds().includes(id) || Kinds.ofData(id).keepsGrantsWhenReplaced();
            Step.grants(
                            phase,
                            resource,
                            found.filter(old -> keepsGrants)
                                    .map(old -> old.resource().grants())
                                    .orElseGet(TreeSet::new))
                    .forEach(steps::add);
        }
    }

    private void change(Found found, Resource wanted) {
        DataKind kind = Kinds.ofData(wanted.id());
        Rebuilds.Cause cause = goal.rebuilds().causes().get(wanted.id());
        for (DataKind.Alteration change : cause == null
                ? kind.alter(found.resource(), wanted)
                : List.of(kind.replace(found, wanted, cause.afresh()))) {
            Step step = new Step(
                    Phase.OBJECTS,
                    cause == null ? Action.ALTER : Action.REPLACE,
                    wanted.id(),
                    change.sql(),
                    withHarm(wanted.id(), change.hazards()));
            if (change.afterReaders()) {
                afterReaders.push(step);
            } else {
                steps.add(step);
            }
        }
    }

    private void drop(ObjectId id) {
        steps.add(Step.drop(Phase.OBJECTS, id, withHarm(id, Kinds.ofData(id).hazardsOfDropping())));
    }

    private Set<Hazard> withHarm(ObjectId id, Set<Hazard> own) {
        return Sorted.set(Stream.concat(
                own.stream(),
                goal.rebuilds().harmed().getOrDefault(id, new TreeSet<>()).stream()
                        .flatMap(other -> Kinds.ofData(other).hazardsOfBreaking().stream())));
    }
}
