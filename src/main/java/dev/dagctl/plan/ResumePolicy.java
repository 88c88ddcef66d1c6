package dev.dagctl.plan;

import dev.dagctl.common.Messages;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.kinds.TaskStatuses;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.DeployStrategy;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.pipeline.EnabledSetting;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.model.state.OpenRelease;
import dev.dagctl.model.state.PipePause;
import dev.dagctl.model.state.TaskStatus;
import dev.dagctl.sql.name.QualifiedName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decides which objects are started after a release. What an operator paused stays paused, and the rest resumes. */
final class ResumePolicy {
    private final DesiredState desiredState;
    private final AccountSnapshot account;
    private final SortedMap<QualifiedName, TaskStatus> statuses;
    private final Map<String, List<TaskStatus>> byGraph;
    private final PendingRenames renames;
    private final List<Finding> findings = new ArrayList<>();

    ResumePolicy(
            DesiredState desiredState,
            AccountSnapshot account,
            SortedMap<QualifiedName, TaskStatus> statuses,
            PendingRenames renames) {
        this.renames = renames;
        this.desiredState = desiredState;
        this.account = account;
        this.statuses = statuses;
        this.byGraph = statuses.values().stream().collect(Collectors.groupingBy(TaskStatus::graph));
    }

    /**
     * Returns the status of each task. For a task that an open release touched, that is its status before the release.
     */
    static SortedMap<QualifiedName, TaskStatus> statuses(AccountSnapshot account) {
        SortedMap<QualifiedName, TaskStatus> statuses =
                TaskStatuses.of(account.objects().values(), account.heads().values());
        account.openRelease().ifPresent(open -> {
            open.affected().stream().filter(ObjectId::isTask).forEach(task -> statuses.remove(task.name()));
            open.taskStatuses().forEach(status -> statuses.put(status.task(), status));
        });
        return statuses;
    }

    List<Finding> findings() {
        return findings;
    }

    Set<ObjectId> started(TargetState target, Set<ObjectId> affected) {
        Set<ObjectId> started =
                new HashSet<>(startedOutsideGraphs(target.specs().values(), account));
        SortedMap<String, List<ObjectSpec>> graphs = new TreeMap<>();
        for (ObjectSpec task : target.specs().values()) {
            if (task.id().isTask() && desiredState.objects().containsKey(task.id())) {
                graphs.computeIfAbsent(task.graph(), graph -> new ArrayList<>()).add(task);
            } else if (task.id().isTask()
                    && statusOf(task.name()).filter(TaskStatus::started).isPresent()) {
                started.add(task.id());
            }
        }
        Set<ObjectId> unfinished =
                account.openRelease().<Set<ObjectId>>map(OpenRelease::affected).orElse(Set.of());
        graphs.forEach((name, tasks) -> {
            DesiredState.GraphSettings graph =
                    Objects.requireNonNull(desiredState.graphs().get(name));
            boolean changed =
                    tasks.stream().anyMatch(task -> affected.contains(task.id()) || unfinished.contains(task.id()));
            tasks.stream()
                    .filter(task -> task.edges().isRoot()
                            ? shouldStartRoot(graph, task, tasks, changed)
                            : shouldStartChild(graph, task))
                    .forEach(task -> started.add(task.id()));
        });
        return started;
    }

    private boolean shouldStartChild(DesiredState.GraphSettings graph, ObjectSpec task) {
        if (graph.enabled() == EnabledSetting.TRUE
                || graph.strategy() == DeployStrategy.ATOMIC
                || !wasPausedChild(task)) {
            return true;
        }
        findings.add(Finding.note(
                "task %s of graph %s is paused%s, and stays paused"
                        .formatted(
                                task.name().name(),
                                graph.name(),
                                pauseReason(
                                        graph,
                                        renames.names()
                                                .formerId(task.id())
                                                .name()
                                                .name()
                                                .name())),
                Messages.command("resume", graph.name(), task.name().name().name())));
        return false;
    }

    private boolean shouldStartRoot(
            DesiredState.GraphSettings graph, ObjectSpec root, List<ObjectSpec> tasks, boolean changed) {
        if (!TaskKind.isSelfStartingRoot(root) || graph.enabled() == EnabledSetting.FALSE) {
            return false;
        }
        List<TaskStatus> oldRoots = oldRoots(graph, tasks);
        boolean paused = oldRoots.stream().anyMatch(TaskStatus::paused) || wasPausedChild(root);
        String resume = Messages.command("resume", graph.name());
        if (paused && graph.enabled() == EnabledSetting.TRUE) {
            findings.add(Finding.warning(
                    "graph %s is paused%s, but says enabled: true, and so is resumed"
                            .formatted(graph.name(), pauseReason(graph, "")),
                    ""));
        } else if (paused) {
            findings.add(Finding.note(
                    "graph %s is paused%s, and stays paused".formatted(graph.name(), pauseReason(graph, "")), resume));
            return false;
        }
        for (TaskStatus old :
                oldRoots.stream().filter(TaskStatus::suspendedBySnowflake).toList()) {
            if (old.suspendedAfterFailures() && !changed && graph.enabled() == EnabledSetting.AUTO) {
                findings.add(Finding.warning(
                        "graph %s stays suspended: Snowflake suspended it after repeated failures, and nothing here changes it"
                                .formatted(graph.name()),
                        "fix the cause, then " + resume));
                return false;
            }
            findings.add(Finding.note(
                    "Snowflake suspended task %s (%s); deploying resumes graph %s"
                            .formatted(old.task(), old.reason(), graph.name()),
                    ""));
        }
        return true;
    }

    /**
     * Returns the graph's previous roots: those under its own name or a former one, and those among its tasks that
     * belonged to no graph or to one that is no longer declared.
     */
    private List<TaskStatus> oldRoots(DesiredState.GraphSettings graph, List<ObjectSpec> tasks) {
        Stream<TaskStatus> renamed = tasks.stream()
                .flatMap(task -> statusOf(task.name()).stream())
                .filter(old -> !desiredState.graphs().containsKey(old.graph()));
        Stream<TaskStatus> former = Stream.of(
                        graph.key(), renames.names().graphs().getOrDefault(graph.key(), graph.key()))
                .distinct()
                .flatMap(key -> byGraph.getOrDefault(key, List.of()).stream())
                .filter(old -> renames.isFormerGraphOf(graph, old.task().schema(), old.graph()));
        Stream<TaskStatus> here = Stream.concat(byGraph.getOrDefault(graph.key(), List.of()).stream(), renamed)
                .filter(old -> old.task().schema().equals(graph.schema()));
        return Stream.concat(here, former)
                .distinct()
                .filter(root -> root.position() == TaskStatus.Position.ROOT)
                .filter(root -> account.spec(ObjectId.task(root.task()))
                        .map(task -> task.marker() == null || task.belongsTo(desiredState.project()))
                        .orElse(true))
                .toList();
    }

    private boolean wasPausedChild(ObjectSpec task) {
        return statusOf(task.name())
                .filter(old -> old.position() == TaskStatus.Position.CHILD && old.paused())
                .isPresent();
    }

    private Optional<TaskStatus> statusOf(QualifiedName task) {
        return Optional.ofNullable(
                statuses.get(renames.names().formerId(ObjectId.task(task)).name()));
    }

    private String pauseReason(DesiredState.GraphSettings graph, String node) {
        return account.pauseNotes().stream()
                .filter(note -> note.isFor(renames.names().graphs().getOrDefault(graph.key(), graph.key()), node))
                .map(note -> " (" + note + ")")
                .findAny()
                .orElse("");
    }

    /** A pipe stays paused if an operator paused it, and is started otherwise. */
    static List<ObjectId> startedOutsideGraphs(Collection<ObjectSpec> objects, AccountSnapshot account) {
        return objects.stream()
                .map(ObjectSpec::id)
                .filter(id -> PipeSteps.isPipe(id) && wasStarted(id, account))
                .toList();
    }

    /** Whether a pipe was started before the open release, if that paused it, or else is now. A new pipe counts as started. */
    static boolean wasStarted(ObjectId pipe, AccountSnapshot account) {
        return Optional.ofNullable(account.openDataChanges().pipes().get(pipe))
                .map(PipePause::started)
                .or(() -> account.find(pipe).map(Kinds::isStarted))
                .orElse(true);
    }
}
