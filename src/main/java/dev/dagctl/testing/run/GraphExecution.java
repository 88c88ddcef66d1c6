package dev.dagctl.testing.run;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.common.Messages;
import dev.dagctl.definition.source.SourceRange;
import dev.dagctl.definition.tests.TestStep;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.pipeline.DataFlow.GraphNode;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.result.Row;
import dev.dagctl.model.run.NodeErrors;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.testing.EndlessRecursion;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Runs the graphs and refreshes of one test, and judges how their nodes ended. */
final class GraphExecution {
    private static final String SUBSTITUTE_HINT =
            "add it under \"substitutes\", or give rows for the table that it builds";

    /** Snowflake's compilation errors have codes below this, and errors in the data have higher ones. */
    private static final int FIRST_RUNTIME_ERROR = 10_000;

    private final EmulatorControl emulator;
    private final DeployedProject project;
    private final Set<String> notes;
    private final Set<String> substitutes;

    GraphExecution(EmulatorControl emulator, DeployedProject project, Set<String> notes, Set<String> substitutes) {
        this.emulator = emulator;
        this.project = project;
        this.notes = notes;
        this.substitutes = substitutes;
    }

    /** Does the actions, and returns the nodes that failed as expected. Any other failure ends the test. */
    Set<GraphNode> run(List<BuildPlanner.BuildAction> actions, ResolvedStep step, SourceRange location) {
        Set<GraphNode> failed = new HashSet<>();
        for (BuildPlanner.BuildAction action : actions) {
            if (action instanceof BuildPlanner.RunNodes run) {
                failed.addAll(runNodes(run.graph(), run.nodes(), step, location));
            } else if (action instanceof BuildPlanner.RefreshTable refresh) {
                requireDeployed(refresh.table(), location);
                noteSubstitutesBehind(List.of(refresh.table()));
                attempt(
                        "the refresh of " + refresh.table(),
                        location,
                        () -> emulator.transport()
                                .execute(Sql.of("ALTER DYNAMIC TABLE %s REFRESH", Sql.name(refresh.table()))));
            }
        }
        return failed;
    }

    private Set<GraphNode> runNodes(Graph graph, Set<GraphNode> nodes, ResolvedStep step, SourceRange location) {
        Map<String, GraphNode> byTask = new HashMap<>();
        nodes.forEach(node -> byTask.put(node.node().task().name().name().name(), node));
        List<QualifiedName> omitted = graph.nodes().stream()
                .map(node -> node.task().name())
                .filter(task -> !byTask.containsKey(task.name().name()))
                .toList();
        List<Row> outcomes = attempt(
                "the graph " + graph.name(),
                location,
                () -> emulator.runGraph(graph, step.written().config(), omitted));
        Set<GraphNode> failed = new HashSet<>();
        List<TestProblem> problems = new ArrayList<>();
        for (Row outcome : outcomes) {
            GraphNode node = byTask.get(outcome.text("NAME"));
            if (node == null) {
                continue;
            }
            if (outcome.text("STATE").equals("SKIPPED")) {
                notes.add("the node %s was skipped, because %s was false"
                        .formatted(
                                node,
                                node.node()
                                        .task()
                                        .text(TaskKind.WHEN)
                                        .map(Messages::joinLines)
                                        .orElse("a condition before it")));
                continue;
            }
            if (project.isSubstituted(node.node().task().id())) {
                substitutes.add("the node %s ran its substitute, not its own SQL".formatted(node));
            }
            noteSubstitutesBehind(Stream.concat(node.node().writes().stream(), node.node().reads().stream())
                    .toList());
            if (!outcome.text("STATE").equals("SUCCEEDED")) {
                String error = cause(outcome.text("ERROR_MESSAGE"));
                stopIfUnchecked(node, (int) outcome.number("ERROR_CODE"), error, location);
                failed.add(node);
                judgeFailure(node, error, step, location).ifPresent(problems::add);
            }
        }
        if (!problems.isEmpty()) {
            throw TestStoppedException.failed(problems);
        }
        return failed;
    }

    private Optional<TestProblem> judgeFailure(GraphNode node, String error, ResolvedStep step, SourceRange location) {
        TestStep.ExpectedFailure expected = step.fails().get(node);
        if (expected == null || EndlessRecursion.isCauseOf(error)) {
            return Optional.of(TestProblem.at(location, "the node %s failed: %s".formatted(node, error), ""));
        }
        String wanted = Messages.joinLines(expected.message());
        if (!error.toLowerCase(Locale.ROOT).contains(wanted.toLowerCase(Locale.ROOT))) {
            return Optional.of(TestProblem.at(
                    expected.node().location(),
                    "the node %s failed, but not with \"%s\": %s".formatted(node, wanted, error),
                    ""));
        }
        if (wanted.isEmpty() && error.contains("SQL compilation error")) {
            return Optional.of(TestProblem.at(
                    expected.node().location(),
                    "the node %s failed because its SQL does not compile: %s".formatted(node, error),
                    "if that is what you expect, write fails: { NODE: a part of the error }"));
        }
        notes.add("the node %s failed as expected: %s".formatted(node, error));
        return Optional.empty();
    }

    /** Ends the test as unchecked if a node's failure says more about the emulator than about the project. */
    private void stopIfUnchecked(GraphNode node, int code, String error, SourceRange location) {
        ObjectId task = node.node().task().id();
        boolean mayBeLimit = code > 0
                && code < FIRST_RUNTIME_ERROR
                && code != SqlErrorException.INVALID_IDENTIFIER
                && code != SqlErrorException.SYNTAX_ERROR
                && !project.isSubstituted(task);
        Optional<String> reason = project.whyMissing(task)
                .or(() -> Stream.concat(node.node().writes().stream(), node.node().reads().stream())
                        .filter(table -> mayBeLimit)
                        .flatMap(table -> project.whyMissing(table).stream())
                        .findFirst())
                .or(() -> Optional.of(error).filter(unused -> code == SqlErrorException.UNSUPPORTED_FEATURE))
                .or(() -> Optional.ofNullable(project.deployment().unchecked().get(task))
                        .filter(unused -> mayBeLimit)
                        .map(why -> "%s (%s)".formatted(error, why)));
        if (reason.isPresent() && !EndlessRecursion.isCauseOf(error)) {
            throw TestStoppedException.unchecked(
                    location, "the node %s cannot run here: %s".formatted(node, reason.get()), SUBSTITUTE_HINT);
        }
    }

    void requireDeployed(QualifiedName table, SourceRange location) {
        Optional<String> reason = project.whyMissing(table);
        if (reason.isPresent()) {
            throw TestStoppedException.unchecked(
                    location,
                    "%s cannot be created here: %s".formatted(table, reason.get()),
                    "declare what it reads under \"sources\", or add a query for it under \"substitutes\"");
        }
    }

    void noteSubstitutesBehind(Collection<QualifiedName> tables) {
        project.substitutesBehind(tables)
                .forEach(object -> substitutes.add("%s has its substitute's query, not its own".formatted(object)));
    }

    /** Sends a statement. Its failure fails the test, unless the emulator does not support it. */
    static <T> T attempt(String subject, SourceRange location, Supplier<T> statement) {
        try {
            return statement.get();
        } catch (SqlErrorException error) {
            throw stoppedBy(error, subject, location);
        }
    }

    static TestStoppedException stoppedBy(SqlErrorException error, String subject, SourceRange location) {
        String cause = cause(error.reason());
        return error.code() == SqlErrorException.UNSUPPORTED_FEATURE
                ? TestStoppedException.unchecked(location, "%s cannot run here: %s".formatted(subject, cause), "")
                : TestStoppedException.failed(
                        List.of(TestProblem.at(location, "%s failed: %s".formatted(subject, cause), "")));
    }

    /** Removes what a refresh puts before an error, and the emulator's advice for people who send it SQL. */
    static String cause(String error) {
        return Messages.joinLines(NodeErrors.withoutPreamble(error)).replaceFirst(" To run SQL in its place.*", "");
    }
}
