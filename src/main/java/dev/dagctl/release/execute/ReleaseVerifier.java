package dev.dagctl.release.execute;

import dev.dagctl.account.inspect.ObjectInspector;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.system.ParallelRequests;
import dev.dagctl.kinds.GraphObjectDdl;
import dev.dagctl.kinds.Kind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.property.Property;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.model.state.ReformattedValue;
import dev.dagctl.plan.Plan;
import dev.dagctl.plan.Step;
import dev.dagctl.release.context.CheckedPlan;
import dev.dagctl.release.context.ReleaseContext;
import dev.dagctl.release.lock.LockedSession;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads back what a plan has sent and compares it with the target, so that no root is resumed on unverified changes.
 */
final class ReleaseVerifier {
    /** The names of the parameters that a task had, and of those that it will have. */
    private record ParameterChange(Set<String> before, Set<String> after) {}

    /** The result of reading the written objects once. */
    private record ReadResult(Map<ObjectId, ObservedObject> live, List<ReadBackDifference> differences) {}

    private static final int MAX_LINES = 20;
    private static final String EDITED = "edited or given a grant by someone else meanwhile";

    private final ReleaseContext context;
    private final LockedSession session;
    private final ObjectInspector inspector;
    private final AccountSnapshot before;
    private final Plan plan;
    private final ReformattedValueLog reformattedValues;
    /** The tasks whose parameters are read back. */
    private final Set<ObjectId> sampled = new HashSet<>();

    ReleaseVerifier(ReleaseContext context, LockedSession session, CheckedPlan checkedPlan) {
        this.context = context;
        this.session = session;
        this.inspector = new ObjectInspector(context.transport());
        this.before = checkedPlan.account();
        this.plan = checkedPlan.plan();
        this.reformattedValues = new ReformattedValueLog(checkedPlan);
    }

    ReformattedValueLog reformattedValues() {
        return reformattedValues;
    }

    /** Throws unless the chosen ones of the written objects match the target state. Returns them as they are now. */
    Map<ObjectId, ObservedObject> requireDefinitions(Predicate<ObjectId> chosen) {
        Set<ObjectId> droppedLater = SortedCollections.set(
                plan.steps(Step.Phase.DROP_DETACHED).stream().map(Step::object));
        Set<ObjectId> written = SortedCollections.set(plan.steps().stream()
                .filter(step -> !step.isAboutBackups()
                        && step.phase() != Step.Phase.SUSPEND
                        && step.phase() != Step.Phase.RESUME)
                .flatMap(step -> step.action() == Step.Action.REVERT
                        ? before.openStaging(step.subject()).edited().stream().filter(ObjectId::isTask)
                        : Stream.of(step.object()))
                .filter(id -> chosen.test(id) && !droppedLater.contains(id)));
        sampled.addAll(sampleTasks(written));
        ReadResult reading = readUntilSettled(written);
        // If Snowflake reformatted a parameter, a sample is not enough: each task's format has to be recorded.
        if (reading.differences().stream().anyMatch(this::isReformattedParameter) && sampled.addAll(written)) {
            reading = readUntilSettled(written);
        }
        accept(reading.differences(), reformattedValues::isFormatting, "read back, these differ from what was sent");
        return reading.live();
    }

    private ReadResult readUntilSettled(Set<ObjectId> written) {
        return context.readUntil(
                () -> session.read(() -> read(written)),
                reading -> reading.differences().stream()
                        .allMatch(difference -> reformattedValues.isFormatting(difference)
                                && !reformattedValues.isUnchanged(difference)));
    }

    private ReadResult read(Set<ObjectId> written) {
        Map<ObjectId, ObservedObject> live = new HashMap<>(inspector.listWithSiblings(written));
        ParallelRequests.map(
                        written.stream()
                                .filter(id -> !id.isTask() || sampled.contains(id))
                                .flatMap(id -> Stream.ofNullable(live.get(id)))
                                .toList(),
                        listed -> inspector.withComparisonDetails(
                                listed,
                                Optional.ofNullable(plan.target().specs().get(listed.id()))))
                .forEach(observed -> live.put(observed.id(), observed));
        return new ReadResult(
                live,
                written.stream()
                        .flatMap(id -> differences(id, live.get(id), sampled.contains(id)).stream())
                        .toList());
    }

    /** Throws if any difference is more than formatting. Otherwise records the reformatted values. */
    private void accept(
            List<ReadBackDifference> differences, Predicate<ReadBackDifference> isFormatting, String message) {
        List<ReadBackDifference> wrong =
                differences.stream().filter(isFormatting.negate()).toList();
        if (!wrong.isEmpty()) {
            throw new DagctlException("%s: %s%s"
                    .formatted(
                            message,
                            Messages.list(wrong.stream()
                                    .map(ReadBackDifference::object)
                                    .distinct()
                                    .toList()),
                            wrong.stream()
                                    .limit(MAX_LINES)
                                    .map(difference -> "\n  " + difference.describe())
                                    .collect(Collectors.joining())));
        }
        differences.forEach(reformatted -> reformattedValues.learn((ReadBackDifference.ValueDifference) reformatted));
    }

    private boolean isReformattedParameter(ReadBackDifference difference) {
        return difference instanceof ReadBackDifference.ValueDifference value
                && value.object().isTask()
                && Kinds.TASK.property(value.key()).is(Property.Trait.PARAMETER)
                && reformattedValues.isFormatting(value);
    }

    /** Called after a long wait. A grant given meanwhile would be lost when its task is recreated. */
    void requireNoNewGrants() {
        Set<ObjectId> dropped = plan.objects(Step.Action.DROP);
        List<ObservedObject> recreated =
                survivingTasks().filter(task -> dropped.contains(task.id())).toList();
        requireOfAll(
                session.read(() -> ParallelRequests.map(recreated, inspector::withGrants)),
                task -> plan.target()
                        .spec(task.id())
                        .grants()
                        .containsAll(task.spec().grants()));
    }

    /** Called after an initial load. A parameter set meanwhile would be cached as if it had been deployed. */
    void requireKeptTasksUnchanged() {
        requireOfAll(keptTasks(), task -> {
            ObjectSpec observed = before.spec(task.id()).orElseThrow();
            return observed.matches(ReformattedValue.restore(task.spec(), observed, reformattedValues.of(task.id())));
        });
    }

    /** Like {@link #requireKeptTasksUnchanged}, but called after the steps have been sent. */
    void requireKeptTasksAsDesired() {
        accept(
                keptTasks().stream()
                        .flatMap(task -> differences(task.id(), task, true).stream())
                        .toList(),
                difference -> isReformattedParameter(difference) && !sampled.contains(difference.object()),
                EDITED);
    }

    /** Reads the affected tasks that are not recreated. This takes one request for each task. */
    private List<ObservedObject> keptTasks() {
        Set<ObjectId> dropped = plan.objects(Step.Action.DROP);
        Set<ObjectId> kept =
                SortedCollections.set(survivingTasks().map(ObservedObject::id).filter(id -> !dropped.contains(id)));
        List<ObservedObject> listed = session.read(() -> inspector.listWithSiblings(kept)).values().stream()
                .filter(task -> kept.contains(task.id()))
                .toList();
        return session.read(() -> ParallelRequests.map(listed, inspector::withDetails));
    }

    /** Returns the affected tasks that exist both before and after the release. */
    private Stream<ObservedObject> survivingTasks() {
        return plan.touchedObjects().stream()
                .filter(id -> id.isTask() && plan.target().specs().containsKey(id))
                .flatMap(id -> before.find(id).stream());
    }

    private static void requireOfAll(List<ObservedObject> tasks, Predicate<ObservedObject> untouched) {
        List<ObjectId> edited = tasks.stream()
                .filter(untouched.negate())
                .map(ObservedObject::id)
                .toList();
        if (!edited.isEmpty()) {
            throw new DagctlException(EDITED + ": " + Messages.list(edited));
        }
    }

    /**
     * Picks one task from each group whose parameters change in the same way. Reading parameters takes one request for
     * each task, while the roots are suspended.
     */
    private Set<ObjectId> sampleTasks(Set<ObjectId> written) {
        Map<ParameterChange, ObjectId> chosen = new HashMap<>();
        for (ObjectId id : written) {
            ObjectSpec desired = plan.target().specs().get(id);
            if (id.isTask() && desired != null) {
                Set<String> old = before.spec(id)
                        .map(observed ->
                                TaskParameterCache.parametersOf(observed).keySet())
                        .orElse(Set.of());
                chosen.putIfAbsent(
                        new ParameterChange(
                                old, TaskParameterCache.parametersOf(desired).keySet()),
                        id);
            }
        }
        chosen.remove(new ParameterChange(Set.of(), Set.of()));
        return SortedCollections.set(chosen.values());
    }

    private List<ReadBackDifference> differences(
            ObjectId id, @Nullable ObservedObject observed, boolean withParameters) {
        ObjectSpec desired = plan.target().specs().get(id);
        if (desired == null || observed == null) {
            return ReadBackDifference.between(id, desired, observed == null ? null : observed.spec());
        }
        Kind kind = Kinds.of(id);
        // Until the commit, SHOW may have either the staged or the committed settings of a TASK GRAPH object.
        boolean awaitsCommit = observed.graphObject()
                .filter(graph -> graph.pending() || !graph.isCommitted())
                .isPresent();
        Predicate<String> unread = key -> kind.property(key).keepsLiveValue()
                || (awaitsCommit && GraphObjectDdl.isSetting(key))
                || (!withParameters && kind.property(key).is(Property.Trait.PARAMETER));
        ObjectSpec shown = ReformattedValue.restore(observed.spec(), desired, reformattedValues.of(id));
        return ReadBackDifference.between(id, desired.withoutProperties(unread), shown.withoutProperties(unread));
    }

    /** Throws unless every resumed object is started. Returns them as they are now. */
    List<ObservedObject> requireStarted() {
        Set<ObjectId> resumed = plan.objects(Step.Action.RESUME);
        Map<ObjectId, ObservedObject> live = context.readUntil(
                () -> session.read(() -> listWithStates(resumed)),
                listed -> suspendedAmong(resumed, listed).isEmpty());
        List<ObjectId> suspended = suspendedAmong(resumed, live);
        if (!suspended.isEmpty()) {
            throw new DagctlException("still suspended after being resumed: " + Messages.list(suspended));
        }
        return live.values().stream()
                .filter(observed -> resumed.contains(observed.id()))
                .toList();
    }

    /** A listing has the state of a task, but not that of a pipe. */
    private Map<ObjectId, ObservedObject> listWithStates(Set<ObjectId> objects) {
        Map<ObjectId, ObservedObject> live = new HashMap<>(inspector.listWithSiblings(objects));
        objects.stream()
                .filter(id -> !id.isTask())
                .forEach(id -> live.computeIfPresent(id, (same, listed) -> inspector.withComparisonDetails(listed)));
        return live;
    }

    private static List<ObjectId> suspendedAmong(Set<ObjectId> tasks, Map<ObjectId, ObservedObject> live) {
        return tasks.stream()
                .filter(id -> Stream.ofNullable(live.get(id)).noneMatch(Kinds::isStarted))
                .toList();
    }
}
