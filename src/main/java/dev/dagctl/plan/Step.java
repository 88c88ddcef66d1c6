package dev.dagctl.plan;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.TableColumns;
import dev.dagctl.model.object.Grant;
import dev.dagctl.model.object.Hazard;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.model.state.PipeStatus;
import dev.dagctl.sql.Sql;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * One SQL statement of a plan, with its phase, its hazards and how far a rollback can reverse it.
 *
 * @param subject what the statement names: the object itself, or the TASK GRAPH object whose root it is
 */
public record Step(
        Phase phase,
        Action action,
        ObjectId object,
        Sql sql,
        Set<Hazard> hazards,
        Reversibility reversibility,
        ObjectId subject) {
    /** The phases of a release, in the order in which they run. */
    public enum Phase {
        PROBE("Check that the missing tasks are not just hidden from this role"),
        PREPARE("Create new objects"),
        SUSPEND("Suspend root tasks, and wait for running graphs to finish"),
        REVERT("Discard the staged changes"),
        DETACH("Drop or detach old tasks"),
        OBJECTS("Alter tables and views"),
        CREATE("Create or alter tasks"),
        COMMIT("Verify the staged changes, then commit them"),
        IRREVERSIBLE("Drop tables and columns; from the first drop, the release only goes forward"),
        RESUME("Verify the changes, then resume tasks"),
        DROP_DETACHED("Drop the tasks that have left their graphs"),
        CLEAN_UP("Drop expired backups");

        private final String title;

        Phase(String title) {
            this.title = title;
        }

        public String title() {
            return title;
        }
    }

    /** What a step does to its object. */
    public enum Action {
        /** Creates a suspended task or drops it again, to find out whether its name is free. */
        PROBE,
        CREATE,
        RENAME,
        ALTER,
        REPLACE,
        REFRESH,
        /** Clones the object, before a later step loses some of its data. */
        BACKUP,
        /** Drops a backup that is older than {@code keep_backups}. */
        EXPIRE,
        UNLINK,
        DROP,
        GRANT,
        REVOKE,
        /** Makes the staged changes of a TASK GRAPH object its next version. */
        COMMIT,
        /** Returns a TASK GRAPH object and its tasks to the committed version. */
        REVERT,
        SUSPEND,
        /** Waits until a paused pipe has loaded the files from before the pause, and records the time in the journal. */
        DRAIN,
        RESUME,
        /** Queues the files that have arrived since a pipe was drained. */
        BACKFILL
    }

    public Step {
        hazards = SortedCollections.set(hazards);
    }

    /** Creates a step that can be reversed at least in its definition. See {@link #irreversible} for the others. */
    public Step(Phase phase, Action action, ObjectId object, Sql sql, Set<Hazard> hazards) {
        this(phase, action, object, sql, hazards, defaultReversibility(action, object, hazards), object);
    }

    /** A task holds no data, and a move changes only a name. Any other drop, replacement or hazard discards state. */
    private static Reversibility defaultReversibility(Action action, ObjectId object, Set<Hazard> hazards) {
        boolean discardsObject = (action == Action.REPLACE || action == Action.DROP) && !object.isTask();
        return discardsObject || hazards.stream().anyMatch(hazard -> hazard != Hazard.MOVE)
                ? Reversibility.DEFINITION_ONLY
                : Reversibility.EXACT;
    }

    static Step of(Phase phase, Action action, ObjectId object, Sql sql) {
        return new Step(phase, action, object, sql, Set.of());
    }

    /** Creates a step for the TASK GRAPH object of this root task. */
    static Step onGraph(Phase phase, Action action, ObjectSpec root, Sql sql) {
        return new Step(
                phase,
                action,
                root.id(),
                sql,
                Set.of(),
                Reversibility.EXACT,
                root.graphObject().orElseThrow());
    }

    static Step drop(Phase phase, ObjectId object, Set<Hazard> hazards) {
        return new Step(
                phase,
                Action.DROP,
                object,
                Sql.of("DROP %s IF EXISTS %s", object.type().sql(), object.fullName()),
                hazards);
    }

    static Step suspend(Phase phase, ObjectId object) {
        return of(
                phase,
                Action.SUSPEND,
                object,
                Kinds.ofSuspendable(object).orElseThrow().suspend(object));
    }

    static Step resume(ObjectId object) {
        return of(
                Phase.RESUME,
                Action.RESUME,
                object,
                Kinds.ofSuspendable(object).orElseThrow().resume(object));
    }

    /** Returns this step marked as one that no rollback can reverse. */
    Step irreversible() {
        return new Step(phase, action, object, sql, hazards, Reversibility.IRREVERSIBLE, subject);
    }

    Step in(Phase other) {
        return new Step(other, action, object, sql, hazards, reversibility, subject);
    }

    Step withHazards(Set<Hazard> newHazards) {
        return new Step(phase, action, object, sql, newHazards, reversibility, subject);
    }

    /** Whether the step would do lasting harm if a deploy sent it after losing its lock. */
    public boolean isDestructive() {
        return reversibility != Reversibility.EXACT
                || hazards.contains(Hazard.MOVE)
                || isAboutBackups()
                || (isAboutGraphObject()
                        && (action == Action.COMMIT || action == Action.REVERT || action == Action.DROP));
    }

    /**
     * Returns the REVOKE and GRANT steps that turn the existing grants into the desired ones. An existing grant is
     * revoked only in an undo, or with --revoke.
     */
    static Stream<Step> grants(Phase phase, ObjectSpec desired, Collection<Grant> existing) {
        return grants(desired, existing, desired.id(), (action, sql) -> of(phase, action, desired.id(), sql));
    }

    /** The same for the TASK GRAPH object of a root task. It gets the root's grants, since operators act on it instead. */
    static Stream<Step> graphGrants(ObjectSpec root, Collection<Grant> existing) {
        return grants(
                root,
                existing,
                root.graphObject().orElseThrow(),
                (action, sql) -> onGraph(Phase.CREATE, action, root, sql));
    }

    private static Stream<Step> grants(
            ObjectSpec desired, Collection<Grant> existing, ObjectId subject, BiFunction<Action, Sql, Step> step) {
        Stream<Step> revokes = existing.stream()
                .filter(grant -> !desired.grants().contains(grant))
                // READ on a stage cannot be revoked from a role that still has WRITE.
                .sorted(Comparator.comparing(grant -> !grant.privilege().equals("WRITE")))
                .map(grant -> step.apply(Action.REVOKE, grant.revoke(subject)));
        Stream<Step> grants = desired.grants().stream()
                .filter(grant -> Stream.concat(
                                existing.stream(), desired.grants().stream().filter(other -> !other.equals(grant)))
                        .noneMatch(other -> other.covers(grant)))
                .map(grant -> step.apply(Action.GRANT, grant.sql(subject)));
        return Stream.concat(revokes, grants);
    }

    /**
     * Whether the object's current state shows that this step has taken effect. That cannot be seen for most replaces, a
     * refresh or a grant, and sending those twice is harmless.
     */
    public boolean hasTakenEffect(Optional<ObservedObject> now, TargetState target) {
        ObjectSpec desired = target.specs().get(object);
        if (now.isEmpty()) {
            return action == Action.DROP;
        }
        ObjectSpec observed = now.get().spec();
        boolean isRootOfSubject = observed.graphObject().equals(Optional.of(subject));
        return switch (action) {
            case CREATE, RENAME ->
                isAboutGraphObject()
                        ? isRootOfSubject
                        : desired != null && Objects.equals(observed.marker(), desired.marker());
            case COMMIT, REVERT ->
                now.get()
                        .graphObject()
                        .filter(graph -> graph.isCommitted() && !graph.pending())
                        .isPresent();
            case DROP -> isAboutGraphObject() && !isRootOfSubject;
            case ALTER ->
                desired != null
                        && observed.matches(desired)
                        && !target.rebuilds().createOrAlterReasons().containsKey(object);
            case UNLINK ->
                desired == null
                        ? observed.edges().prerequisites().stream().allMatch(target.removed()::contains)
                        : observed.edges().finalizes() == null
                                && desired.edges()
                                        .after()
                                        .containsAll(observed.edges().after());
            case SUSPEND -> !Kinds.isStarted(now.get());
            case RESUME -> Kinds.isStarted(now.get());
            // The old pipe was paused, and a new one runs. Replacing that again would forget the files that it has
            // loaded.
            case REPLACE -> now.get().pipeStatus().filter(PipeStatus::isRunning).isPresent();
            case PROBE, DRAIN, BACKFILL, REFRESH, BACKUP, EXPIRE, GRANT, REVOKE -> false;
        };
    }

    /** Describes the step, as in {@code create task DB.S.LOAD}. */
    public String describe() {
        String verb = action == Action.BACKUP ? "back up" : action.name().toLowerCase(Locale.ROOT);
        return verb + (isAboutGrants() ? " on " : " ") + subject;
    }

    public boolean isAboutGraphObject() {
        return !subject.equals(object);
    }

    public boolean altersPlainTable() {
        return action == Action.ALTER && TableColumns.areDeclaredBy(object);
    }

    public boolean isAboutGrants() {
        return action == Action.GRANT || action == Action.REVOKE;
    }

    public boolean isAboutBackups() {
        return action == Action.BACKUP || action == Action.EXPIRE;
    }
}
