package dev.dagctl.release.execute;

import dev.dagctl.account.inspect.GraphObjectInspector;
import dev.dagctl.account.inspect.ObjectInspector;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.GraphObject;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.model.state.StagedGraph;
import dev.dagctl.plan.GraphObjectSteps;
import dev.dagctl.plan.Plan;
import dev.dagctl.plan.Step;
import dev.dagctl.release.context.CheckedPlan;
import dev.dagctl.release.context.ReleaseContext;
import dev.dagctl.release.lock.LockedSession;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** The checks before and after the staged changes of TASK GRAPH objects are committed. */
final class CommitVerifier {
    private final ReleaseContext context;
    private final LockedSession session;
    private final AccountSnapshot before;
    private final Plan plan;
    private final ObjectInspector inspector;
    private final Map<ObjectId, ObservedObject> committedRoots = new TreeMap<>();

    CommitVerifier(ReleaseContext context, LockedSession session, CheckedPlan checkedPlan) {
        this.context = context;
        this.session = session;
        this.before = checkedPlan.account();
        this.plan = checkedPlan.plan();
        this.inspector = new ObjectInspector(context.transport());
    }

    /** Called after a long wait, before the release changes anything. It fails while a rollback still loses nothing. */
    void requireNoNewEdits() {
        Set<ObjectId> roots = SortedCollections.set(plan.steps().stream()
                .filter(step -> step.isAboutGraphObject()
                        && (step.action() == Step.Action.COMMIT || step.action() == Step.Action.DROP))
                .map(Step::object));
        Map<ObjectId, ObservedObject> listed = session.read(() -> inspector.listWithSiblings(roots));
        roots.forEach(root -> requireOnlyEdits(
                root, listed, graph -> before.openStaging(graph).edited()));
    }

    /** A commit publishes everyone's edits, so this fails if there are any to tasks that the release did not edit. */
    void requireOnlyOwnEdits(Map<ObjectId, ObservedObject> listed) {
        Map<ObjectId, StagedGraph> staging = GraphObjectSteps.staging(plan, before);
        for (Step commit : plan.steps(Step.Phase.COMMIT)) {
            Set<ObjectId> own = SortedCollections.set(Stream.of(
                            staging.getOrDefault(commit.subject(), StagedGraph.NONE),
                            before.openStaging(commit.subject()))
                    .flatMap(graph -> graph.edited().stream()));
            requireOnlyEdits(commit.object(), listed, graph -> own);
        }
    }

    private void requireOnlyEdits(
            ObjectId root, Map<ObjectId, ObservedObject> listed, Function<ObjectId, Set<ObjectId>> own) {
        Optional.ofNullable(listed.get(root))
                .flatMap(task -> session.read(
                                () -> new GraphObjectInspector(context.transport()).withStagedEdits(task, listed))
                        .graphObject())
                .filter(graph -> graph.hasEditsBeyond(own.apply(graph.id())))
                .ifPresent(graph -> {
                    throw new DagctlException(graph.describeEditsBeyond(own.apply(graph.id())));
                });
    }

    /**
     * Fails unless each object has a new version with the planned members. Dropping a task that is still a member would
     * discard the version of a suspended object.
     */
    void requireCommitted() {
        Set<ObjectId> roots = plan.objects(Step.Action.COMMIT);
        if (roots.isEmpty()) {
            return;
        }
        Map<ObjectId, ObservedObject> listed = context.readUntil(
                () -> session.read(() -> inspector.listWithSiblings(roots)),
                now -> uncommitted(now).isEmpty());
        List<ObjectId> wrong = uncommitted(listed);
        if (!wrong.isEmpty()) {
            throw new DagctlException(
                    "read back, the committed version differs from what was staged: " + Messages.list(wrong));
        }
        roots.forEach(root -> committedRoots.put(root, Objects.requireNonNull(listed.get(root))));
    }

    private List<ObjectId> uncommitted(Map<ObjectId, ObservedObject> listed) {
        return plan.steps(Step.Phase.COMMIT).stream()
                .filter(commit -> Optional.ofNullable(listed.get(commit.object()))
                        .flatMap(ObservedObject::graphObject)
                        .filter(graph -> isAsPlanned(graph, plan.target().spec(commit.object())))
                        .isEmpty())
                .map(Step::subject)
                .toList();
    }

    private boolean isAsPlanned(GraphObject graph, ObjectSpec root) {
        Set<ObjectId> members = graph.committed().members().keySet();
        // Someone may already have staged the next edit.
        boolean isNewVersion = graphsBefore().noneMatch(old -> old.version().equals(graph.version()));
        return (isNewVersion || !graph.pending())
                && members.contains(root.id())
                && Collections.disjoint(members, plan.target().removed())
                && plan.target().specs().values().stream()
                        .filter(task -> task.edges().prerequisites().stream().anyMatch(members::contains))
                        .allMatch(task -> members.contains(task.id()));
    }

    /** The roots of the committed objects, as they were read back. */
    Collection<ObservedObject> committedRoots() {
        return committedRoots.values();
    }

    /**
     * Returns the objects whose former tasks the plan drops. A run keeps the version that it began with,
     * but Snowflake does not say what becomes of it when one of that version's tasks is dropped.
     */
    List<GraphObject> graphsLosingTasks() {
        Set<String> graphs = SortedCollections.set(plan.steps(Step.Phase.DROP_DETACHED).stream()
                .flatMap(step -> before.spec(step.object()).stream())
                .map(ObjectSpec::graph));
        return SortedCollections.index(
                        Stream.concat(before.objects().values().stream(), committedRoots.values().stream())
                                .filter(root -> graphs.contains(root.spec().graph()))
                                .flatMap(root -> root.graphObject().stream()),
                        GraphObject::id)
                .values()
                .stream()
                .toList();
    }

    private Stream<GraphObject> graphsBefore() {
        return before.objects().values().stream().flatMap(root -> root.graphObject().stream());
    }
}
