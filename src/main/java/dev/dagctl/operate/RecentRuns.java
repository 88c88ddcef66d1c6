package dev.dagctl.operate;

import dev.dagctl.account.inspect.TaskHistory;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.run.RunState;
import dev.dagctl.model.run.TaskRun;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The recent runs of a graph, including those from before a deploy replaced its tasks.
 *
 * @param runs the newest first, without the runs whose root was skipped
 * @param skipped how many times the root's condition was false since the oldest of these runs
 * @param next when the next run is scheduled
 */
public record RecentRuns(
        List<GraphRun> runs, int skipped, @Nullable Instant next) {
    /** A limit high enough to include all overlapping active runs, and the last finished one. */
    public static final int DEFAULT_LIMIT = 10;

    public static final RecentRuns NONE = new RecentRuns(List.of(), 0, null);

    public RecentRuns {
        runs = List.copyOf(runs);
    }

    /**
     * Finds the runs by the root task's name, then reads the history of the other tasks for just the period of those
     * runs.
     */
    public static RecentRuns read(TaskHistory history, DeployedGraph graph, int limit, Instant now) {
        // Read this first. A run that ends between the queries then looks active, rather than finished with tasks
        // missing.
        Map<String, TaskRun> executing =
                SortedCollections.index(history.executing(graph.root().observed()).stream(), TaskRun::group);
        List<TaskRun> roots = history.ofTask(graph.root().task(), now.minus(TaskHistory.RETENTION));
        Map<String, TaskRun> firstAttempts = new LinkedHashMap<>(executing);
        roots.stream()
                .filter(row -> row.state() != RunState.SCHEDULED
                        && row.state() != RunState.SKIPPED
                        && !row.wasCancelledBeforeStart())
                .forEach(row -> firstAttempts.put(row.group(), row));
        List<TaskRun> chosen = firstAttempts.values().stream()
                .sorted(Comparator.comparing(TaskRun::scheduled).reversed())
                .limit(limit)
                .toList();
        Instant since =
                chosen.isEmpty() ? Instant.EPOCH : chosen.get(chosen.size() - 1).scheduled();
        Map<String, List<TaskRun>> groups = chosen.stream()
                .map(TaskRun::rootId)
                .distinct()
                .flatMap(rootId -> history.underRoot(graph.schema(), rootId, since.minusMillis(1)).stream())
                .collect(Collectors.groupingBy(TaskRun::group));
        Set<String> begunMeanwhile = history.groupsExecuting(graph.root().observed());

        List<GraphRun> runs = new ArrayList<>();
        for (TaskRun root : chosen) {
            List<TaskRun> rows = new ArrayList<>(groups.getOrDefault(root.group(), List.of()));
            if (root.equals(executing.get(root.group()))
                    && rows.stream().noneMatch(row -> row.task().equals(root.task()))) {
                rows.add(root);
            }
            boolean active = executing.containsKey(root.group())
                    || begunMeanwhile.contains(root.group())
                    || rows.stream().anyMatch(row -> row.state().isActive());
            // The root's row is the oldest of a run. If it is present, the query's row limit did not truncate the run.
            if (rows.stream().anyMatch(row -> row.task().equals(root.task()))) {
                runs.add(active ? GraphRun.of(graph, rows, false) : inactiveRun(history, graph, rows, now));
            }
        }
        long skipped = roots.stream()
                .filter(row ->
                        row.state() == RunState.SKIPPED && row.scheduled().isAfter(since))
                .count();
        Optional<Instant> next = roots.stream()
                .filter(row -> row.state() == RunState.SCHEDULED)
                .map(TaskRun::scheduled)
                .min(Comparator.naturalOrder());
        return new RecentRuns(runs, (int) skipped, next.orElse(null));
    }

    public Optional<GraphRun> lastEnded() {
        return runs.stream().filter(run -> !run.state().isActive()).findFirst();
    }

    public List<GraphRun> active() {
        return runs.stream().filter(run -> run.state().isActive()).toList();
    }

    public Optional<Instant> lastSuccess(String name) {
        return runs.stream()
                .flatMap(run -> run.node(name).stream())
                .filter(node -> node.state() == RunState.SUCCEEDED)
                .flatMap(node -> Stream.ofNullable(node.completed()))
                .max(Comparator.naturalOrder());
    }

    /** The median duration of the node's successful runs. */
    public Optional<Duration> medianDuration(String name) {
        List<Duration> sorted = runs.stream()
                .flatMap(run -> run.node(name).stream())
                .filter(node -> node.state() == RunState.SUCCEEDED && node.completed() != null)
                .flatMap(node -> node.duration(Objects.requireNonNull(node.completed())).stream())
                .sorted()
                .toList();
        return sorted.isEmpty() ? Optional.empty() : Optional.of(sorted.get((sorted.size() - 1) / 2));
    }

    /**
     * Builds a run that has no active task. Just after a run ends its rows may be incomplete, and a missing row may be
     * a failure, so the graph's own history decides.
     */
    private static GraphRun inactiveRun(TaskHistory history, DeployedGraph graph, List<TaskRun> rows, Instant now) {
        GraphRun run = GraphRun.of(graph, rows, true);
        if (!run.hasMissingRows()
                || run.state().isFailure()
                || now.isAfter(Objects.requireNonNull(run.completed()).plus(GraphRun.MAX_HISTORY_DELAY))) {
            return run;
        }
        return history.attemptResult(graph.root().observed(), run.id(), run.attempt())
                .map(ending -> ending.state().isFailure() ? run.withState(ending.state()) : run)
                .orElseGet(() -> GraphRun.of(graph, rows, false));
    }
}
