package dev.dagctl.emulator.scheduler;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.CatalogStore;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.catalog.TaskDetail;
import dev.dagctl.emulator.catalog.TaskGraphMembers;
import dev.dagctl.emulator.catalog.TaskLinks;
import dev.dagctl.emulator.scheduler.RunProgress.State;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides when a graph runs: on its schedule, on a trigger, by EXECUTE TASK, or as a retry. Guarded by the catalog's monitor. */
public final class TaskScheduler {
    private static final Duration RETRY_WINDOW = Duration.ofDays(14);
    private static final Duration LOOK_AHEAD = Duration.ofDays(8);

    private final ObjectCatalog catalog;
    private final RunHistory history;
    private final GraphExecutor graphExecutor;
    private final TriggerPoller triggers;
    private final Instant startedOn;
    /** By root id, the run that is queued until the overlap policy lets it start. */
    private final Map<String, ActiveGraphRun> queued = new HashMap<>();
    /** By root id, the time at which its schedule was last found to be due. */
    private final Map<String, Instant> lastDue = new HashMap<>();

    public TaskScheduler(ObjectCatalog catalog, CatalogStore store, TaskBodyExecutor bodyExecutor, Executor threads) {
        this.catalog = catalog;
        this.startedOn = catalog.now();
        this.triggers = new TriggerPoller(catalog, bodyExecutor);
        this.history = new RunHistory(store, startedOn);
        this.graphExecutor = new GraphExecutor(catalog, history, bodyExecutor, threads, this::taskEnded);
    }

    /**
     * Starts each graph that is due. Several missed times result in one late run, and a run that may not overlap is
     * dropped.
     */
    public void tick() {
        synchronized (catalog) {
            Instant now = catalog.now();
            for (CatalogEntry root : startedGraphs()) {
                if (!root.hasProperty("SCHEDULE")
                        && graphExecutor.activeRuns().stream()
                                .noneMatch(graph -> graph.settings().id().equals(root.id()))) {
                    triggers.poll(
                            root,
                            now,
                            () -> submit(newRun(
                                    GraphAttempt.first(
                                            root,
                                            UUID.randomUUID().toString(),
                                            now,
                                            "TRIGGER",
                                            null,
                                            root.property("CONFIG")),
                                    root,
                                    Map.of())));
                }
                nextTime(root).filter(time -> !time.isAfter(now)).ifPresent(time -> {
                    lastDue.put(root.id(), now);
                    if (mayStart(root)) {
                        graphExecutor.start(newRun(scheduled(root, time), root, Map.of()));
                    }
                });
            }
        }
    }

    /**
     * Implements EXECUTE TASK, and EXECUTE TASK GRAPH of a committed graph. Documented: the run is queued behind one that it may not overlap, and replaces any
     * queued run.
     */
    public CompletableFuture<GraphRun> execute(
            CatalogEntry task, @Nullable String config, String user, boolean mayQueue) {
        synchronized (catalog) {
            if (!mayQueue && !mayStart(TaskGraphMembers.runSettings(task))) {
                throw SqlErrors.withUnknownCode("Task graph '%s' is running and may not overlap itself.", task.key());
            }
            CatalogEntry root = isGraphObject(task)
                    ? TaskGraphMembers.runSettings(task)
                    : GraphResumeChecks.checkAndCommit(catalog, task);
            // What a graph object's run is scheduled from is a guess.
            String from = "EXECUTE " + task.key().kind().keyword();
            String merged = GraphConfig.withOverride(root.property("CONFIG"), config);
            GraphAttempt attempt =
                    GraphAttempt.first(root, UUID.randomUUID().toString(), catalog.now(), from, user, merged);
            return submit(newRun(attempt, root, Map.of()));
        }
    }

    /**
     * Reruns the failed tasks of a graph run group, by default the latest. The errors were recorded by others, or are
     * guesses.
     */
    public CompletableFuture<GraphRun> retry(CatalogEntry entry, @Nullable String groupId, String user) {
        synchronized (catalog) {
            CatalogEntry root = TaskGraphMembers.runSettings(entry);
            String graph = (isGraphObject(root) ? "graph " : "graph with root task ") + root.name();
            List<GraphRun> runs = history.graphs().stream()
                    .filter(run -> run.attempt().rootId().equals(root.id()))
                    .filter(run -> groupId == null || run.attempt().groupId().equals(groupId))
                    .filter(run -> run.progress().state() != State.SKIPPED)
                    .toList();
            if (runs.isEmpty() && groupId != null) {
                throw SqlErrors.withUnknownCode("Cannot perform retry: Graph run group with ID %s not found.", groupId);
            }
            if (runs.isEmpty()
                    || runs.get(0).progress().state() == State.EXECUTING
                    || runs.get(0).attempt().originalTime().plus(RETRY_WINDOW).isBefore(catalog.now())) {
                throw SqlErrors.withUnknownCode("Cannot perform retry: no suitable run of %s to retry.", graph);
            }
            GraphAttempt last = runs.get(0).attempt();
            if (!runs.get(0).progress().state().failedOrCancelled()) {
                throw SqlErrors.withUnknownCode(
                        "Cannot perform retry: run (GRAPH_RUN_GROUP_ID = %s, attempt = %d) of %s " + "had no failures.",
                        last.groupId(), last.number(), graph);
            }
            if (isModifiedSince(root, last.version())) {
                throw SqlErrors.withUnknownCode("Cannot perform retry: %s has been modified since the run.", graph);
            }
            GraphResumeChecks.requireOwnerMayRun(catalog, firstTask(root));
            return submit(
                    newRun(last.retry(catalog.now(), "MANUAL RETRY", user), root, history.latestOf(last.groupId())));
        }
    }

    /** Marks the task's executing runs for cancellation, and returns their number. */
    public int cancel(CatalogEntry task) {
        synchronized (catalog) {
            return graphExecutor.cancel(task);
        }
    }

    /** Returns all task runs, including scheduled ones, newest first. */
    public List<TaskRun> taskRuns() {
        synchronized (catalog) {
            List<TaskRun> runs = new ArrayList<>();
            upcomingAttempts()
                    .forEach((attempt, root) -> runs.add(
                            TaskRun.of(attempt, firstTask(root), attempt.scheduledTime(), RunProgress.SCHEDULED)));
            runs.addAll(history.tasks());
            runs.sort(Comparator.comparing(TaskRun::scheduledTime).reversed());
            return runs;
        }
    }

    /** Returns each task's latest run in a graph run group, by name. */
    public List<TaskRun> latestTaskRuns(String groupId) {
        return List.copyOf(new TreeMap<>(history.latestOf(groupId)).values());
    }

    /** Returns all graph runs, including scheduled ones, newest first. */
    public List<GraphRun> graphRuns() {
        synchronized (catalog) {
            List<GraphRun> runs = new ArrayList<>();
            upcomingAttempts()
                    .forEach((attempt, root) ->
                            runs.add(new GraphRun(attempt, root.owner(), RunProgress.SCHEDULED, null)));
            runs.addAll(history.graphs());
            runs.sort(Comparator.comparing((GraphRun run) -> run.attempt().scheduledTime())
                    .reversed());
            return runs;
        }
    }

    /** Returns the first time after the given one at which a started root is scheduled to run. */
    public static Optional<Instant> nextTimeAfter(CatalogEntry root, Instant time) {
        Instant resumedOn = root.task().state().resumedOn();
        String schedule = root.property("SCHEDULE");
        return resumedOn == null || schedule == null
                ? Optional.empty()
                : TaskSchedule.parse(schedule).next(time.isAfter(resumedOn) ? time : resumedOn, resumedOn);
    }

    /** Waits for all graph runs to end, and returns whether they did within the limit. */
    public boolean awaitIdle(Duration limit) throws InterruptedException {
        long deadline = System.nanoTime() + limit.toNanos();
        synchronized (catalog) {
            while (!graphExecutor.activeRuns().isEmpty() && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(catalog, deadline - System.nanoTime());
            }
            return graphExecutor.activeRuns().isEmpty();
        }
    }

    public void stop() {
        synchronized (catalog) {
            graphExecutor.stop();
            catalog.notifyAll();
        }
    }

    /** Runs that were due before this process started are not caught up. */
    private Optional<Instant> nextTime(CatalogEntry root) {
        return nextTimeAfter(root, lastDue.getOrDefault(root.id(), startedOn));
    }

    private Map<GraphAttempt, CatalogEntry> upcomingAttempts() {
        Map<GraphAttempt, CatalogEntry> pending = new LinkedHashMap<>();
        for (CatalogEntry root : Stream.concat(
                        catalog.list(CatalogKind.TASK, ObjectKey.ACCOUNT).stream(), committedGraphs())
                .toList()) {
            ActiveGraphRun waiting = queued.get(root.id());
            if (waiting != null) {
                pending.put(waiting.attempt(), root);
            } else {
                nextTime(root)
                        .filter(time -> time.isBefore(catalog.now().plus(LOOK_AHEAD)))
                        .ifPresent(time -> pending.put(scheduled(root, time), root));
            }
        }
        return pending;
    }

    /** The group id is derived from the root and the time, so that a run has the same id before and after it starts. */
    private static GraphAttempt scheduled(CatalogEntry root, Instant time) {
        UUID group = UUID.nameUUIDFromBytes((root.id() + time).getBytes(StandardCharsets.UTF_8));
        return GraphAttempt.first(root, group.toString(), time, "SCHEDULE", null, root.property("CONFIG"));
    }

    private ActiveGraphRun newRun(GraphAttempt attempt, CatalogEntry root, Map<String, TaskRun> earlier) {
        TaskLinks links = isGraphObject(root)
                ? TaskLinks.among(root.key().parent(), committedTasks(root))
                : TaskLinks.snapshot(catalog, root);
        return new ActiveGraphRun(attempt, root, firstTask(root), links, earlier, new CompletableFuture<>());
    }

    /** The started root tasks, and the committed settings of the started graph objects. */
    private List<CatalogEntry> startedGraphs() {
        return Stream.concat(
                        catalog.startedRoots().stream(),
                        committedGraphs().filter(graph -> graph.task().started()))
                .toList();
    }

    private Stream<CatalogEntry> committedGraphs() {
        return catalog.list(CatalogKind.TASK_GRAPH, ObjectKey.ACCOUNT).stream()
                .filter(graph -> graph.taskGraph().committed() != null)
                .map(TaskGraphMembers::runSettings);
    }

    /** A guess: a graph object's run cannot be retried after a later commit. Staged edits do not matter. */
    private boolean isModifiedSince(CatalogEntry root, TaskDetail.Version version) {
        if (isGraphObject(root)) {
            return !version.equals(root.task().version());
        }
        List<CatalogEntry> members = new TaskLinks(catalog, root.key().parent()).withDownstream(root);
        return !GraphResumeChecks.signature(members).equals(version.signature());
    }

    private CatalogEntry firstTask(CatalogEntry root) {
        return isGraphObject(root) ? committedTasks(root).get(0) : root;
    }

    private List<CatalogEntry> committedTasks(CatalogEntry graph) {
        return TaskGraphMembers.runnable(
                catalog.get(graph.key()).taskGraph().snapshot().orElseThrow());
    }

    private static boolean isGraphObject(CatalogEntry entry) {
        return entry.key().kind() == CatalogKind.TASK_GRAPH;
    }

    private CompletableFuture<GraphRun> submit(ActiveGraphRun graph) {
        if (mayStart(graph.settings())) {
            graphExecutor.start(graph);
        } else {
            queued.put(graph.settings().id(), graph);
        }
        return graph.outcome();
    }

    /**
     * Taking the stricter reading of the documentation, a recreated root may overlap the runs of the root that it
     * replaced.
     */
    private boolean mayStart(CatalogEntry root) {
        Stream<ActiveGraphRun> running = graphExecutor.activeRuns().stream()
                .filter(graph -> graph.settings().id().equals(root.id()));
        return switch (root.property("OVERLAP_POLICY", "NO_OVERLAP")) {
            case "ALLOW_ALL_OVERLAP" -> true;
            case "ALLOW_CHILD_OVERLAP" -> running.noneMatch(ActiveGraphRun::rootIsExecuting);
            default -> running.findAny().isEmpty();
        };
    }

    private void taskEnded(ActiveGraphRun graph) {
        CatalogEntry root = graph.settings();
        ActiveGraphRun waiting = queued.get(root.id());
        if (waiting != null && mayStart(waiting.settings())) {
            queued.remove(root.id());
            if (catalog.find(root.key())
                    .filter(now -> now.id().equals(root.id()))
                    .isPresent()) {
                graphExecutor.start(waiting);
            }
        }
        catalog.notifyAll();
    }
}
