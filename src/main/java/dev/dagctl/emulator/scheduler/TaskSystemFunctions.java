package dev.dagctl.emulator.scheduler;

import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.ObjectCatalog;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.catalog.TaskLinks;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlValue;
import dev.dagctl.emulator.scheduler.RunProgress.State;
import dev.dagctl.emulator.session.RunningTask;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The SYSTEM$ functions that give a running task information about its own run. */
public final class TaskSystemFunctions implements RunningTask {
    public static final Set<String> NAMES = Set.of(
            "SYSTEM$SET_RETURN_VALUE",
            "SYSTEM$GET_PREDECESSOR_RETURN_VALUE",
            "SYSTEM$GET_TASK_GRAPH_CONFIG",
            "SYSTEM$TASK_RUNTIME_INFO",
            "SYSTEM$CURRENT_USER_TASK_NAME",
            "SYSTEM$PREDECESSORS_STATE",
            "SYSTEM$TASK_COMPLETION_STATE");
    private static final int MAX_RETURN_BYTES = 10_000;

    private final ObjectCatalog catalog;
    private final RunHistory history;
    private final ActiveGraphRun graph;
    private final CatalogEntry task;
    private volatile @Nullable String returnValue;

    TaskSystemFunctions(ObjectCatalog catalog, RunHistory history, ActiveGraphRun graph, CatalogEntry task) {
        this.catalog = catalog;
        this.history = history;
        this.graph = graph;
        this.task = task;
    }

    @Override
    public CatalogEntry task() {
        return task;
    }

    @Nullable
    String returnValue() {
        return returnValue;
    }

    @Override
    public SqlValue call(String function, List<String> arguments) {
        Optional<String> optional = arguments.stream().findFirst();
        Supplier<String> required = () -> optional.orElseThrow(() ->
                SqlError.compilation(938, "22023", "not enough arguments for function [" + function + "], expected 1"));
        synchronized (catalog) {
            return switch (function) {
                case "SYSTEM$SET_RETURN_VALUE" -> setReturnValue(required.get());
                case "SYSTEM$GET_PREDECESSOR_RETURN_VALUE" -> SqlValue.text(predecessorValue(optional));
                case "SYSTEM$GET_TASK_GRAPH_CONFIG" ->
                    SqlValue.text(GraphConfig.valueAt(graph.attempt().config(), optional.orElse("")));
                case "SYSTEM$TASK_RUNTIME_INFO" -> SqlValue.text(runtimeInfo(required.get()));
                case "SYSTEM$CURRENT_USER_TASK_NAME" -> SqlValue.text(task.key().toString());
                case "SYSTEM$PREDECESSORS_STATE" -> SqlValue.bool(predecessorsAre(required.get()));
                default ->
                    SqlValue.text(graph.runOf(required.get())
                            .map(run -> run.state().name())
                            .orElse("NOT_EXECUTED"));
            };
        }
    }

    private SqlValue setReturnValue(String value) {
        if (value.getBytes(StandardCharsets.UTF_8).length > MAX_RETURN_BYTES) {
            throw SqlErrors.withUnknownCode("The return value of a task must not be longer than 10 kB.");
        }
        returnValue = value;
        return SqlValue.text(value);
    }

    /** The error codes were recorded by others; the wording is a guess. */
    private @Nullable String predecessorValue(Optional<String> name) {
        List<CatalogEntry> parents = graph.resumedParents(task);
        if (name.isEmpty() && parents.size() != 1) {
            throw new SqlError(91450, "22000", "Task " + task.name() + " must name the predecessor that it means.");
        }
        String predecessor = name.orElseGet(() -> parents.get(0).name());
        boolean upstream = graph.links().withUpstream(task).stream()
                .skip(1)
                .anyMatch(
                        each -> each.name().equals(predecessor) && (each.task().started() || TaskLinks.isRoot(each)));
        if (!upstream) {
            throw new SqlError(
                    91451, "22000", "Task %s has no resumed predecessor %s.".formatted(task.name(), predecessor));
        }
        return graph.runOf(predecessor).map(TaskRun::returnValue).orElse(null);
    }

    private @Nullable String runtimeInfo(String key) {
        GraphAttempt attempt = graph.attempt();
        return switch (key.toUpperCase(Locale.ROOT)) {
            case "CURRENT_TASK_NAME" -> task.key().toString();
            // Guesses: in a graph object, the keys of the root task are NULL, and the graph's name is qualified.
            case "CURRENT_ROOT_TASK_NAME" -> attempt.ifRootTask(attempt.root().toString());
            case "CURRENT_ROOT_TASK_UUID" -> attempt.ifRootTask(attempt.rootId());
            case "CURRENT_TASK_GRAPH_ID" -> attempt.ifGraphObject(attempt.rootId());
            case "CURRENT_TASK_GRAPH_NAME" ->
                attempt.ifGraphObject(attempt.root().toString());
            case "CURRENT_TASK_GRAPH_RUN_GROUP_ID" -> attempt.groupId();
            case "CURRENT_TASK_GRAPH_ORIGINAL_SCHEDULED_TIMESTAMP" ->
                attempt.originalTime().toString();
            case "LAST_SUCCESSFUL_TASK_GRAPH_RUN_GROUP_ID" ->
                lastSuccess().map(GraphAttempt::groupId).orElse(null);
            case "LAST_SUCCESSFUL_TASK_GRAPH_ORIGINAL_SCHEDULED_TIMESTAMP" ->
                lastSuccess().map(last -> last.originalTime().toString()).orElse(null);
            default -> throw SqlErrors.invalidValue(key, "SYSTEM$TASK_RUNTIME_INFO");
        };
    }

    private Optional<GraphAttempt> lastSuccess() {
        return history.graphs().stream()
                .filter(run -> run.progress().state() == State.SUCCEEDED)
                .map(GraphRun::attempt)
                .filter(attempt -> attempt.rootId().equals(graph.attempt().rootId()))
                .findFirst();
    }

    private boolean predecessorsAre(String condition) {
        List<State> states = graph.resumedParents(task).stream()
                .flatMap(parent -> graph.runOf(parent.name()).stream())
                .map(TaskRun::state)
                .toList();
        return switch (condition.toUpperCase(Locale.ROOT)) {
            case "ALL_SUCCEEDED" -> states.stream().allMatch(State.SUCCEEDED::equals);
            case "ALL_FAILED" -> states.stream().allMatch(State::failed);
            case "ALL_SKIPPED" -> states.stream().allMatch(State.SKIPPED::equals);
            case "ALL_DONE" -> !states.contains(State.EXECUTING);
            case "AT_LEAST_ONE_FAILED" -> states.contains(State.FAILED);
            case "AT_LEAST_ONE_SUCCEEDED" -> states.contains(State.SUCCEEDED);
            case "NONE_FAILED" -> !states.contains(State.FAILED);
            case "NONE_FAILED_MIN_ONE_SUCCEEDED" -> !states.contains(State.FAILED) && states.contains(State.SUCCEEDED);
            case "NONE_SKIPPED" -> !states.contains(State.SKIPPED);
            default -> throw SqlErrors.invalidValue(condition, "SYSTEM$PREDECESSORS_STATE");
        };
    }
}
