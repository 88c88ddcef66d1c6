package dev.dagctl.plan;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.GraphObjectDdl;
import dev.dagctl.model.object.Grant;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.GraphObject;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.model.state.StagedGraph;
import dev.dagctl.plan.GraphObjectChanges.Members;
import dev.dagctl.plan.Step.Action;
import dev.dagctl.plan.Step.Phase;
import dev.dagctl.sql.Sql;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Builds the steps for TASK GRAPH objects themselves. {@link TaskSteps} builds those for their tasks. */
public final class GraphObjectSteps {
    private final AccountSnapshot account;
    private final TargetState target;
    private final GraphObjectChanges graphs;

    GraphObjectSteps(AccountSnapshot account, TargetState target, GraphObjectChanges graphs) {
        this.account = account;
        this.target = target;
        this.graphs = graphs;
    }

    /** These come before any task is dropped, since dropping a member of a suspended object discards its version. */
    Stream<Step> drops() {
        return graphs.existing().stream()
                .filter(graph -> !graphs.isKept(graph))
                .map(graph -> Step.onGraph(
                        Phase.DETACH,
                        Action.DROP,
                        graph.root(),
                        Sql.of("DROP TASK GRAPH IF EXISTS %s", graph.id().fullName())));
    }

    /** Creates the new objects, once all their tasks exist. */
    Stream<Step> creations() {
        return graphs.desired().stream()
                .filter(graph -> !graphs.isKept(graph))
                .flatMap(graph -> Stream.concat(
                        Stream.of(define(Action.CREATE, graph)), Step.graphGrants(graph.root(), Set.of())));
    }

    /** Alters the kept objects. Their new roots and finalizers must exist by then, and the old ones have no parents yet. */
    Stream<Step> alterations() {
        return graphs.desired().stream().filter(graphs::isKept).flatMap(after -> {
            Members before = graphs.existing(after.id()).orElseThrow();
            boolean hasGrantsOfRoot = before.root().id().equals(after.root().id())
                    && (graphs.observed(before).isCommitted() || !graphs.isInScope(before));
            Set<Grant> existing = new TreeSet<>(
                    hasGrantsOfRoot ? graphs.certainGrants(after.root().id()) : Set.of());
            if (target.direction() instanceof Direction.Undo) {
                // The object may have got the grants of another root, which this one does not show.
                existing.addAll(graphs.unfinishedGrants(after.root().id()));
            }
            Stream<Step> grants = Step.graphGrants(after.root(), existing);
            return Stream.concat(
                    grants, needsAlter(before, after) ? Stream.of(define(Action.ALTER, after)) : Stream.empty());
        });
    }

    private boolean needsAlter(Members before, Members after) {
        GraphObject observed = graphs.observed(before);
        // It is not documented whether SHOW has the staged settings or the committed ones.
        boolean mayBeStaged =
                observed.pending() && account.openStaging(before.id()).edited().contains(before.id());
        boolean needsMarker = !graphs.leavesEditsStaged(before)
                && !Objects.equals(observed.comment().marker(), after.root().marker());
        return !before.root().id().equals(after.root().id())
                || !before.finalizer().equals(after.finalizer())
                || !GraphObjectDdl.settings(before.root()).equals(GraphObjectDdl.settings(after.root()))
                || graphs.losesImplicitSettings(before)
                || (graphs.isInScope(before) && (mayBeStaged || needsMarker));
    }

    private Step define(Action action, Members graph) {
        String comment = graphs.existing(graph.id())
                .map(before -> graphs.observed(before).comment().comment())
                .orElse("");
        return Step.onGraph(
                Phase.CREATE,
                action,
                graph.root(),
                GraphObjectDdl.createOrAlter(graph.root(), graph.finalizer(), comment));
    }

    /** Commits each object that these steps edit, or whose committed version is missing or behind. */
    Stream<Step> commits(List<Step> steps) {
        Set<ObjectId> edited = SortedCollections.set(
                steps.stream().filter(GraphObjectSteps::isEdit).map(Step::object));
        return graphs.desired().stream()
                .filter(after -> !graphs.isKept(after)
                        || needsCommit(graphs.existing(after.id()).orElseThrow(), after, edited))
                .map(graph -> alter(Phase.COMMIT, Action.COMMIT, graph.root()));
    }

    private boolean needsCommit(Members before, Members after, Set<ObjectId> edited) {
        GraphObject observed = graphs.observed(before);
        boolean isEdited =
                Stream.concat(before.all().stream(), after.all().stream()).anyMatch(edited::contains);
        return !graphs.leavesEditsStaged(before)
                && (isEdited || (graphs.isInScope(before) && (observed.pending() || !observed.isCommitted())));
    }

    private static boolean isEdit(Step step) {
        return step.object().isTask()
                && !step.isAboutGrants()
                && (step.phase() == Phase.DETACH || step.phase() == Phase.CREATE);
    }

    /** Suspends and resumes the objects. Their tasks have no state of their own. */
    Stream<Step> suspensions(Set<ObjectId> halted) {
        // Snowflake does not say whether a started object can get another root, so it is suspended for that, but not
        // drained.
        Predicate<Members> keepsRunning = after -> graphs.isKept(after)
                && target.started().contains(after.root().id())
                && graphs.existing(after.id())
                        .map(before -> before.root().id())
                        .filter(root ->
                                root.equals(after.root().id()) && account.started(root) && !halted.contains(root))
                        .isPresent();
        return Stream.concat(
                graphs.existing().stream()
                        .filter(before -> account.started(before.root().id())
                                && graphs.desired(before.id())
                                        .filter(keepsRunning)
                                        .isEmpty())
                        .map(before -> alter(Phase.SUSPEND, Action.SUSPEND, before.root())),
                graphs.desired().stream()
                        .filter(after -> target.started().contains(after.root().id()) && !keepsRunning.test(after))
                        .map(after -> alter(Phase.RESUME, Action.RESUME, after.root())));
    }

    /** The step that sends the action's name as an ALTER TASK GRAPH. */
    static Step alter(Phase phase, Action action, ObjectSpec root) {
        return Step.onGraph(
                phase,
                action,
                root,
                Sql.of("ALTER %s %s", root.graphObject().orElseThrow().sql(), Sql.keywords(action.name())));
    }

    /** Returns what the journal must record, before this plan runs, about each object that it touches. */
    public static SortedMap<ObjectId, StagedGraph> staging(Plan plan, AccountSnapshot account) {
        SortedMap<ObjectId, StagedGraph> staging = new TreeMap<>();
        plan.touchedObjects().stream()
                .flatMap(id -> account.find(id).flatMap(ObservedObject::graphObject).stream())
                .forEach(graph -> staging.put(graph.id(), new StagedGraph(graph.version(), new TreeSet<>())));
        List<Step> commits = plan.steps(Phase.COMMIT);
        if (commits.isEmpty()) {
            return staging;
        }
        Set<ObjectId> edited = SortedCollections.set(Stream.concat(
                plan.steps().stream().filter(GraphObjectSteps::isEdit).map(Step::subject),
                plan.changes().stream().map(ObjectChange::id)));
        // Snowflake may list the root and the finalizer as edited when only their object is.
        Predicate<ObjectId> isNamedByObject = task -> Stream.concat(
                        account.spec(task).stream(),
                        Stream.ofNullable(plan.target().specs().get(task)))
                .anyMatch(spec -> spec.edges().after().isEmpty());
        List<SortedSet<ObjectId>> groups = plan.target().linkedTasks(account);
        for (Step commit : commits) {
            ObjectId graph = commit.subject();
            Stream<ObjectId> tasks = groups.stream()
                    .filter(group -> group.contains(commit.object()))
                    .flatMap(Set::stream)
                    .filter(task -> edited.contains(task) || (edited.contains(graph) && isNamedByObject.test(task)));
            staging.put(
                    graph,
                    new StagedGraph(
                            staging.getOrDefault(graph, StagedGraph.NONE).version(),
                            SortedCollections.set(
                                    Stream.concat(tasks, Stream.of(graph).filter(edited::contains)))));
        }
        return staging;
    }
}
