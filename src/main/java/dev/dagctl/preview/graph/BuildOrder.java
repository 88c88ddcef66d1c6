package dev.dagctl.preview.graph;

import dev.dagctl.common.Dag;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.sql.lineage.ObjectReference;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Puts the builds and comparisons of a preview in levels. The jobs of one level do not depend on each other. */
public final class BuildOrder {
    /** What a job does. */
    public enum Action {
        BUILD_BASE,
        BUILD_NEW,
        COMPARE
    }

    /** One side of a step, or the comparison of a table. */
    public record Job(ObjectReference key, Action action) implements Comparable<Job> {
        @Override
        public int compareTo(Job other) {
            return Comparator.comparing(Job::key).thenComparing(Job::action).compare(this, other);
        }
    }

    private BuildOrder() {}

    public static List<List<Job>> levels(
            ImpactAnalysis impact, Set<ObjectReference> steps, Set<ObjectReference> tables) {
        Map<Job, Set<Job>> parents = new HashMap<>();
        Map<Job, Set<Job>> comparisonsOfInputs = new HashMap<>();
        tables.forEach(table -> parents.put(new Job(table, Action.COMPARE), new TreeSet<>()));
        for (Action action : List.of(Action.BUILD_BASE, Action.BUILD_NEW)) {
            VersionGraph side = impact.sides().get(action == Action.BUILD_BASE ? 0 : 1);
            for (BuildStep step : side.steps().stream()
                    .filter(step -> steps.contains(step.key()))
                    .toList()) {
                Job job = new Job(step.key(), action);
                // A view is compared as it is in the end. Whatever reads it earlier creates it earlier.
                Stream<ObjectReference> earlier = Stream.concat(
                                Stream.concat(side.conflicts(step), side.sharingSequence(step))
                                        .map(BuildStep::key),
                                impact.opaqueBefore(step.key()).stream())
                        .filter(other -> step.isView() || side.runsBefore(other, step.key()));
                parents.put(job, SortedCollections.set(earlier.map(other -> new Job(other, action))));
                Stream.concat(step.writes().stream(), Stream.of(step.key()))
                        .flatMap(table -> Stream.ofNullable(parents.get(new Job(table, Action.COMPARE))))
                        .forEach(builds -> builds.add(job));
                comparisonsOfInputs.put(
                        job,
                        SortedCollections.set(inputs(side, step, tables).map(table -> new Job(table, Action.COMPARE))));
            }
        }
        Dag<Job> required = Dag.of(parents.keySet(), job -> parents.getOrDefault(job, Set.of()));
        // A step waits for its inputs' comparisons where it can, because it need not run if they are identical.
        Dag<Job> waiting = Dag.of(parents.keySet(), job -> {
            Set<Job> all = new TreeSet<>(comparisonsOfInputs.getOrDefault(job, Set.of()));
            if (!all.isEmpty()) {
                all.removeAll(required.descendants(job));
            }
            all.addAll(required.parents(job));
            return all;
        });
        return (waiting.cycles().isEmpty() ? waiting : required).levels();
    }

    private static Stream<ObjectReference> inputs(VersionGraph side, BuildStep step, Set<ObjectReference> tables) {
        return step.isOpaque()
                ? tables.stream()
                        .filter(table -> side.writers(table).stream()
                                .anyMatch(writer -> side.runsBefore(writer.key(), step.key())))
                : step.reads().stream().filter(tables::contains);
    }
}
