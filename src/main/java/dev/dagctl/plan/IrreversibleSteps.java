package dev.dagctl.plan;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.ObjectIndex;
import dev.dagctl.model.object.Hazard;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.GraphSignal;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.plan.Step.Action;
import dev.dagctl.plan.Step.Phase;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.parse.TokenCursor;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Moves the steps that no rollback can reverse, and those that depend on them, to the end of the cutover. Everything else
 * that can fail has then been tried while the release could still be rolled back.
 */
final class IrreversibleSteps {
    private final AccountSnapshot account;
    private final TargetState target;
    private final ObjectIndex desired;
    private final ObjectIndex existing;

    /** The objects that have a moved step. Their later steps must follow it. */
    private final Set<ObjectId> moved = new HashSet<>();

    /** The tables that lose a column, and are otherwise complete before the irreversible phase. */
    private final Set<ObjectId> narrowed = new HashSet<>();

    IrreversibleSteps(AccountSnapshot account, TargetState target, ChangeImpact impact) {
        this.account = account;
        this.target = target;
        this.desired = impact.index();
        this.existing = new ObjectIndex(account.specs());
    }

    /** Takes the steps of all objects but tasks, in dependency order. */
    Stream<Step> moveLast(List<Step> steps) {
        List<Step> early = new ArrayList<>();
        List<Step> late = new ArrayList<>();
        for (Step step : steps) {
            ObjectId id = step.object();
            if (dropsSignal(step)) {
                // A signal is dagctl's own, so it needs no --allow. It goes last, so that a failed release still has
                // it.
                Step drop = step.withHazards(Set.of());
                late.add(target.direction() instanceof Direction.Undo ? drop : drop.irreversible());

            } else if (dropsIrreplaceable(step)) {
                if (moved.add(id) && step.action() == Action.ALTER) {
                    narrowed.add(id);
                }
                late.add(isKnownEmpty(step) ? step.withHazards(withoutDropData(step)) : step.irreversible());
            } else if (!moved.isEmpty() && mustWait(step)) {
                moved.add(id);
                late.add(step);
            } else {
                early.add(step);
            }
        }
        Phase phase = late.stream().anyMatch(step -> step.reversibility() == Reversibility.IRREVERSIBLE)
                ? Phase.IRREVERSIBLE
                : Phase.OBJECTS;
        return Stream.concat(early.stream(), late.stream().map(step -> step.in(phase)));
    }

    /** A rollback drops a column, and an undo drops an object, only if {@link PartialRollback} has found it empty. */
    private boolean isKnownEmpty(Step drop) {
        return target.direction() instanceof Direction.Undo
                || (target.direction() instanceof Direction.Rollback && drop.action() == Action.ALTER);
    }

    private static Set<Hazard> withoutDropData(Step step) {
        return SortedCollections.set(step.hazards().stream().filter(hazard -> hazard != Hazard.DROP_DATA));
    }

    /** A rename drops a stream too, but its clone has the signal. */
    private boolean dropsSignal(Step step) {
        ObjectId id = step.object();
        return step.action() == Action.DROP
                && GraphSignal.isSignal(id)
                && target.removed().contains(id)
                && !target.renames().copies().contains(id);
    }

    private boolean dropsIrreplaceable(Step step) {
        return step.hazards().contains(Hazard.DROP_DATA)
                && account.spec(step.object()).filter(Kinds::isIrreplaceable).isPresent();
    }

    private boolean mustWait(Step step) {
        ObjectId id = step.object();
        if (moved.contains(id)) {
            return !narrowed.contains(id);
        }
        if (step.action() == Action.DROP) {
            return moved.stream()
                    .flatMap(user -> account.spec(user).stream())
                    .anyMatch(user -> sourcesOf(user, existing).contains(id));
        }
        boolean takesAName = moved.stream().map(ObjectIndex::referenceTo).anyMatch(ObjectIndex.referenceTo(id)::equals);
        ObjectSpec object = target.spec(id);
        return takesAName
                || sourcesOf(object, desired).stream()
                        .anyMatch(source -> moved.contains(source) && !narrowed.contains(source))
                || (desired.sourcesOf(object).stream().map(ObjectSpec::id).anyMatch(narrowed::contains)
                        && selectsEveryColumn(object));
    }

    private static List<ObjectId> sourcesOf(ObjectSpec object, ObjectIndex index) {
        return index.transitiveSources(index.lineage(object).references()).stream()
                .map(ObjectSpec::id)
                .toList();
    }

    /** A reader that names its columns is changed before the drop, so that it never refers to a missing one. */
    private static boolean selectsEveryColumn(ObjectSpec reader) {
        TokenCursor cursor =
                new TokenCursor(Kinds.query(reader).map(UserSql::text).orElse(""));
        for (; !cursor.atEnd(); cursor.next()) {
            if (cursor.accept("SELECT *", "DISTINCT *", "ALL *", ", *", ". *", "NATURAL")) {
                return true;
            }
        }
        return false;
    }
}
