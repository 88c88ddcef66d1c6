package dev.dagctl.plan;

import dev.dagctl.kinds.Kind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.Property;
import dev.dagctl.kinds.RefreshTask;
import dev.dagctl.model.Blueprint;
import dev.dagctl.model.Grant;
import dev.dagctl.model.ObjectId;
import dev.dagctl.model.OpenRelease;
import dev.dagctl.model.Resource;
import dev.dagctl.model.Snapshot;
import dev.dagctl.model.Sorted;
import dev.dagctl.model.Standing;
import dev.dagctl.model.Strategy;
import dev.dagctl.sql.QualifiedName;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Wanted and found, to steps. */
public final class Planner {
    private Planner() {}

    /** The way to a definition. */
    public static Plan plan(Blueprint blueprint, Snapshot account, Directives directives, Facts facts) {
        SortedMap<QualifiedName, Standing> standings = Switches.standings(account);
        Claims claims = new Claims(blueprint, account, directives, facts.hidden(), standings);
        SortedMap<ObjectId, String> rebuilds = rebuilds(claims.declared().values(), account, directives, facts);
        Map<ObjectId, SortedSet<Grant>> grantsBefore = account.openRelease()
                .<Map<ObjectId, SortedSet<Grant>>>map(OpenRelease::grants)
                .orElse(Map.of());
        Stream<Resource> declared = claims.declared().values().stream()
                .map(wanted -> withWhatIsLive(wanted, account, rebuilds.containsKey(wanted.id()))
                        .withGrants(grantsBefore.getOrDefault(wanted.id(), new TreeSet<>())));
        SortedMap<String, SortedSet<QualifiedName>> uses = new TreeMap<>();
        blueprint.graphs().forEach((name, graph) -> uses.put(name, graph.uses()));
        Goal definitions = new Goal(
                Sorted.index(Stream.concat(claims.kept(), declared), Resource::id),
                claims.removed(),
                new TreeSet<>(),
                Sorted.set(blueprint.graphs().values().stream()
                        .filter(graph -> directives.strategy().orElse(graph.strategy()) == Strategy.REPLACE)
                        .map(Blueprint.Settings::key)),
                rebuilds,
                uses);

        Impact impact = new Impact(account, definitions);
        Switches switches = new Switches(blueprint, account, standings);
        Plan plan = Transition.plan(
                account, definitions.starting(switches.started(definitions, impact.affected())), impact);
        return plan.noting(
                claims.unverified(),
                Stream.of(claims.findings(), Bystanders.of(plan, account, impact), switches.findings())
                        .flatMap(List::stream)
                        .toList());
    }

    /** The way back from an open release to the objects as it found them. */
    public static Plan undo(OpenRelease open, Blueprint before, Snapshot account) {
        Predicate<ObjectId> isOurs = id -> account.resource(id)
                .filter(found -> found.belongsTo(before.project()))
                .isPresent();
        Blueprint old = before.only(resource -> open.held().contains(resource.id()));
        SortedMap<ObjectId, String> rebuilds = new TreeMap<>();
        SortedMap<ObjectId, Resource> resources = new TreeMap<>();
        account.resources()
                .filter(found -> isOurs.test(found.id()) && !open.held().contains(found.id()))
                .forEach(found -> resources.put(found.id(), found));
        for (Resource resource : old.resources().values()) {
            Optional<Resource> found = account.resource(resource.id());
            if (open.rebuilt().contains(resource.id())
                    && found.filter(live -> !live.matches(resource)).isPresent()) {
                rebuilds.put(resource.id(), "the release replaced it");
            }
            resources.put(resource.id(), withWhatIsLive(resource, account, rebuilds.containsKey(resource.id())));
        }
        Goal goal = new Goal(
                resources,
                Sorted.set(open.held().stream().filter(id -> !old.resources().containsKey(id) && isOurs.test(id))),
                Sorted.set(Switches.standings(account).values().stream()
                        .filter(Standing::started)
                        .map(standing -> ObjectId.task(standing.task()))),
                Sorted.set(open.graphs().stream()
                        .filter(graph -> !graph.isEmpty() && !open.inPlace().contains(graph))),
                rebuilds,
                new TreeMap<>());
        return Transition.plan(account, goal, new Impact(account, goal));
    }

    /** What a release has to remember of these tasks before it touches them. */
    public static List<Standing> standingsOf(Set<ObjectId> held, Snapshot account) {
        return Switches.standings(account).values().stream()
                .filter(standing -> held.contains(ObjectId.task(standing.task())))
                .toList();
    }

    private static SortedMap<ObjectId, String> rebuilds(
            Collection<Resource> declared, Snapshot account, Directives directives, Facts facts) {
        SortedMap<ObjectId, String> rebuilds = new TreeMap<>();
        for (Resource wanted : declared) {
            ObjectId id = wanted.id();
            account.resource(id)
                    .filter(found -> !id.isTask())
                    .flatMap(found -> Kinds.of(id).properties().stream()
                            .filter(property -> property.is(Property.Trait.NEEDS_REBUILD))
                            .filter(property -> !found.text(property.key()).equals(wanted.text(property.key())))
                            .map(property -> property.key() + " changes")
                            .findFirst()
                            .or(() ->
                                    Optional.ofNullable(facts.columnConflicts().get(id)))
                            .or(() -> directives.rebuild().stream()
                                    .filter(name -> Directives.names(name, id))
                                    .map(name -> "asked for with --rebuild")
                                    .findAny()))
                    .ifPresent(reason -> rebuilds.put(id, reason));
        }
        return rebuilds;
    }

    /** Adds what the object has and a definition does not take away: grants, and properties with no key. */
    private static Resource withWhatIsLive(Resource wanted, Snapshot account, boolean rebuilt) {
        Kind kind = Kinds.of(wanted.id());
        Predicate<String> stays =
                key -> rebuilt ? kind.property(key).is(Property.Trait.PRESERVED) : kind.keepsLive(key);
        return account.resource(wanted.id())
                .map(found -> RefreshTask.spelledLike(found, wanted)
                        .without(stays)
                        .withProperties(found.without(stays.negate()).properties())
                        .withGrants(found.grants()))
                .orElse(wanted);
    }
}
