package dev.dagctl.release.execute;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.plan.Step;
import dev.dagctl.plan.TargetState;
import dev.dagctl.release.context.CheckedPlan;
import java.util.Collection;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Records the steps that have succeeded, in order to detect a listing that does not reflect them yet. It is
 * thread-safe.
 */
final class SentSteps {
    private static final Set<Step.Action> UNLISTED = EnumSet.of(
            Step.Action.PROBE,
            Step.Action.REFRESH,
            Step.Action.BACKUP,
            Step.Action.EXPIRE,
            Step.Action.GRANT,
            Step.Action.REVOKE);

    private final AccountSnapshot before;
    private final TargetState target;
    private final Map<ObjectId, Step> latest = new ConcurrentHashMap<>();

    SentSteps(CheckedPlan checkedPlan) {
        this.before = checkedPlan.account();
        this.target = checkedPlan.plan().target();
    }

    void add(Step step) {
        // A listing does not show whether a pipe is paused.
        boolean isPipeState = Kinds.ofLoadsFiles(step.object()).isPresent()
                && EnumSet.of(Step.Action.SUSPEND, Step.Action.RESUME, Step.Action.BACKFILL)
                        .contains(step.action());
        if (!UNLISTED.contains(step.action()) && !isPipeState) {
            latest.put(step.object(), step);
        }
    }

    Set<ObjectId> objects() {
        return SortedCollections.set(latest.keySet());
    }

    boolean areShownIn(Map<ObjectId, ObservedObject> listing, Collection<ObjectId> objects) {
        return objects.stream()
                .flatMap(id -> Stream.ofNullable(latest.get(id)))
                .allMatch(step -> isShown(step, Optional.ofNullable(listing.get(step.object()))));
    }

    private boolean isShown(Step step, Optional<ObservedObject> listed) {
        return switch (step.action()) {
            case CREATE, REPLACE, ALTER ->
                listed.filter(observed -> !hasOldValue(observed.spec())).isPresent();
            case DROP, RENAME, UNLINK, COMMIT, REVERT, SUSPEND, RESUME -> step.hasTakenEffect(listed, target);
            case PROBE, DRAIN, BACKFILL, REFRESH, BACKUP, EXPIRE, GRANT, REVOKE -> true;
        };
    }

    /**
     * A listing has only some of the values, and may reformat them, so it is compared with the old values, not the new.
     */
    private boolean hasOldValue(ObjectSpec listed) {
        ObjectSpec desired = target.specs().get(listed.id());
        return desired != null
                && before.spec(listed.id()).stream()
                        .flatMap(old -> old.properties().entrySet().stream())
                        .anyMatch(old -> old.getValue()
                                        .equals(listed.properties().get(old.getKey()))
                                && !old.getValue().equals(desired.properties().get(old.getKey())));
    }
}
