package dev.dagctl.model.state;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.object.Grant;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.sql.name.SchemaName;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A release that has begun but not ended, with everything that another process needs to finish it or roll it back.
 *
 * @param suspendedSince when this release, or the interrupted release that it finishes, began to suspend root tasks
 * @param taskStatuses the status of each affected task before the release; a new task has none
 */
public record OpenRelease(
        int number,
        Actor actor,
        Stage stage,
        Optional<Instant> suspendedSince,
        AffectedGraphs affectedGraphs,
        AffectedObjects affectedObjects,
        List<TaskStatus> taskStatuses,
        Grants grantChanges,
        DataChanges data) {
    /** How far the release has progressed. */
    public enum Stage {
        /** The release is only creating new objects. */
        PREPARING("preparing"),
        CUTOVER("switching"),
        /** The release may have dropped something that no rollback can restore. */
        FORWARD_ONLY("going forward only"),
        ROLLING_BACK("rolling back");

        private final String label;

        Stage(String label) {
            this.label = label;
        }

        @Override
        public String toString() {
            return label;
        }
    }

    /**
     * The graphs that a release affects, by their lower-case names.
     *
     * @param all the graph of every affected object
     * @param changed those that already existed and whose definitions change
     * @param inPlace those that are changed in place instead of being recreated
     */
    public record AffectedGraphs(SortedSet<String> all, SortedSet<String> changed, SortedSet<String> inPlace) {
        AffectedGraphs plus(AffectedGraphs other) {
            return new AffectedGraphs(
                    union(all, other.all), union(changed, other.changed), union(inPlace, other.inPlace));
        }
    }

    /**
     * The objects that a release affects.
     *
     * @param all those that it may have changed or suspended
     * @param rebuilt those that it may have replaced
     * @param staging the TASK GRAPH objects that it may have changed or suspended
     */
    public record AffectedObjects(
            SortedSet<ObjectId> all, SortedSet<ObjectId> rebuilt, SortedMap<ObjectId, StagedGraph> staging) {
        AffectedObjects plus(AffectedObjects other) {
            SortedMap<ObjectId, StagedGraph> graphs = new TreeMap<>(staging);
            other.staging.forEach((graph, later) -> graphs.merge(graph, later, StagedGraph::followedBy));
            return new AffectedObjects(union(all, other.all), union(rebuilt, other.rebuilt), graphs);
        }

        AffectedObjects only(Predicate<ObjectId> chosen) {
            return new AffectedObjects(
                    SortedCollections.set(all.stream().filter(chosen)),
                    SortedCollections.set(rebuilt.stream().filter(chosen)),
                    filterKeys(chosen, staging));
        }
    }

    /**
     * The grants on the affected objects.
     *
     * @param existing what was granted before the release
     * @param added what the release grants in addition
     */
    public record Grants(SortedMap<ObjectId, SortedSet<Grant>> existing, SortedMap<ObjectId, SortedSet<Grant>> added) {
        Grants plus(Grants other) {
            return new Grants(merged(existing, other.existing), merged(added, other.added));
        }

        Grants only(Predicate<ObjectId> chosen) {
            return new Grants(filterKeys(chosen, existing), filterKeys(chosen, added));
        }
    }

    public OpenRelease {
        taskStatuses = List.copyOf(taskStatuses);
    }

    public SortedSet<String> graphs() {
        return affectedGraphs.all();
    }

    public SortedSet<String> changedGraphs() {
        return affectedGraphs.changed();
    }

    public SortedSet<String> inPlaceGraphs() {
        return affectedGraphs.inPlace();
    }

    public SortedSet<ObjectId> affected() {
        return affectedObjects.all();
    }

    public SortedSet<ObjectId> rebuilt() {
        return affectedObjects.rebuilt();
    }

    public SortedMap<ObjectId, StagedGraph> staging() {
        return affectedObjects.staging();
    }

    /** Returns this release as one that is known to have staged nothing. */
    public OpenRelease withoutStagedEdits() {
        AffectedObjects objects = new AffectedObjects(
                affected(),
                rebuilt(),
                SortedCollections.mapValues(staging(), graph -> new StagedGraph(graph.version(), new TreeSet<>())));
        return new OpenRelease(
                number, actor, stage, suspendedSince, affectedGraphs, objects, taskStatuses, grantChanges, data);
    }

    public SortedMap<ObjectId, SortedSet<Grant>> existingGrants() {
        return grantChanges.existing();
    }

    public SortedMap<ObjectId, SortedSet<Grant>> addedGrants() {
        return grantChanges.added();
    }

    public boolean affects(String graph) {
        return graphs().contains(graph.toLowerCase(Locale.ROOT));
    }

    /** Returns the root tasks that were started before the release, and must be started again after it. */
    public Stream<TaskStatus> startedRoots() {
        return taskStatuses.stream()
                .filter(status -> status.position() == TaskStatus.Position.ROOT && status.started());
    }

    public boolean isForwardOnly() {
        return stage == Stage.FORWARD_ONLY;
    }

    public OpenRelease forwardOnly() {
        return new OpenRelease(
                number,
                actor,
                Stage.FORWARD_ONLY,
                suspendedSince,
                affectedGraphs,
                affectedObjects,
                taskStatuses,
                grantChanges,
                data);
    }

    /** Returns this release in the rollback stage, including the rollback's own data changes. */
    public OpenRelease rollingBack(DataChanges rollback) {
        return new OpenRelease(
                number,
                actor,
                Stage.ROLLING_BACK,
                suspendedSince,
                affectedGraphs,
                affectedObjects,
                taskStatuses,
                grantChanges,
                data.followedBy(rollback));
    }

    /** Returns this release with these pipes recorded. A pipe that it already records keeps its earlier state. */
    public OpenRelease withPipes(Map<ObjectId, PipePause> pipes) {
        return new OpenRelease(
                number,
                actor,
                stage,
                suspendedSince,
                affectedGraphs,
                affectedObjects,
                taskStatuses,
                grantChanges,
                data.withPipes(pipes));
    }

    /** Returns the part of the release that one schema's journal records. */
    public OpenRelease in(SchemaName schema) {
        Predicate<ObjectId> inSchema = id -> id.name().schema().equals(schema);

        return new OpenRelease(
                number,
                actor,
                stage,
                suspendedSince,
                affectedGraphs,
                affectedObjects.only(inSchema),
                taskStatuses.stream()
                        .filter(status -> status.task().schema().equals(schema))
                        .toList(),
                grantChanges.only(inSchema),
                data.in(inSchema));
    }

    /**
     * Merges in a later release that takes over this one. This release's task statuses win, because the later one may
     * have observed tasks that this one had already suspended or replaced.
     */
    public OpenRelease followedBy(OpenRelease later) {

        Stream<TaskStatus> laterStatuses =
                later.taskStatuses.stream().filter(status -> !affected().contains(ObjectId.task(status.task())));
        return new OpenRelease(
                later.number,
                later.actor,
                isForwardOnly() ? stage : later.stage,
                suspendedSince.or(later::suspendedSince),
                affectedGraphs.plus(later.affectedGraphs),
                affectedObjects.plus(later.affectedObjects),
                Stream.concat(taskStatuses.stream(), laterStatuses).toList(),
                grantChanges.plus(later.grantChanges),
                data.followedBy(later.data));
    }

    private static <V> SortedMap<ObjectId, V> filterKeys(Predicate<ObjectId> chosen, SortedMap<ObjectId, V> all) {
        SortedMap<ObjectId, V> some = new TreeMap<>(all);
        some.keySet().removeIf(chosen.negate());
        return some;
    }

    private static SortedMap<ObjectId, SortedSet<Grant>> merged(
            SortedMap<ObjectId, SortedSet<Grant>> some, SortedMap<ObjectId, SortedSet<Grant>> others) {
        SortedMap<ObjectId, SortedSet<Grant>> all = new TreeMap<>(some);
        others.forEach((id, more) -> all.merge(id, more, OpenRelease::union));
        return all;
    }

    private static <T extends Comparable<T>> SortedSet<T> union(Set<T> some, Set<T> others) {
        return SortedCollections.set(Stream.concat(some.stream(), others.stream()));
    }
}
