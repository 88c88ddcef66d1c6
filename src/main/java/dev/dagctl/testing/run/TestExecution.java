package dev.dagctl.testing.run;

import dev.dagctl.account.QueryResult;
import dev.dagctl.account.SqlErrorException;
import dev.dagctl.common.Json;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.definition.source.LocatedText;
import dev.dagctl.definition.source.SourceRange;
import dev.dagctl.definition.tests.TestSuite.TestCase;
import dev.dagctl.kinds.StreamKind;
import dev.dagctl.model.object.TypedColumn;
import dev.dagctl.model.pipeline.DataFlow.GraphNode;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.result.Row;
import dev.dagctl.sql.ScriptSplitter;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.lineage.Lineage;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** Runs the steps of one test. */
final class TestExecution {
    private final TestRunner.TestContext context;
    private final EmulatorControl emulator;
    private final TestCase test;
    private final FindingCollector diagnostics;
    private final TestData data;
    private final GivenFiles files;
    private final GraphExecution graphs;
    private final Set<String> notes = new LinkedHashSet<>();
    private final Set<String> substitutes = new TreeSet<>();
    private final Set<QualifiedName> given = new HashSet<>();
    private final Set<GraphNode> omitted = new HashSet<>();
    private List<ResolvedStep> steps = List.of();

    /** Prepares a test. Its mistakes go to a collector that has no others. */
    TestExecution(TestRunner.TestContext context, TestCase test, FindingCollector diagnostics) {
        this.context = context;
        this.emulator = context.emulator();
        this.test = test;
        this.diagnostics = diagnostics;
        data = new TestData(emulator, context.directory(), diagnostics);
        files = new GivenFiles(context, data, diagnostics, notes);
        graphs = new GraphExecution(emulator, context.project(), notes, substitutes);
    }

    TestResult run() {
        TestStoppedException stopped = null;
        try {
            steps = ResolvedStep.of(test, context.names(), diagnostics);
            stopIfInvalid();
            requireBuilders();
            warnOfUnusedConfig();
            // A first step that only holds what stands before the steps takes its time from the next.
            emulator.restoreState(steps.stream()
                    .limit(2)
                    .flatMap(step -> step.written().now().stream())
                    .findFirst());
            steps.forEach(this::run);
        } catch (TestStoppedException early) {
            stopped = early;
        } catch (SqlErrorException error) {
            stopped = GraphExecution.stoppedBy(
                    error, "preparing the test", test.name().location());
        } catch (FindingCollector.TooManyErrorsException tooMany) {
            stopped = TestStoppedException.invalid();
        }
        for (Row notice : emulator.takeNotices()) {
            if (notice.text("KIND").equals("SUBSTITUTE")) {
                substitutes.add(notice.text("NOTICE").replaceFirst("\\.$", ""));
            } else if (!diagnostics.hasErrors()) {
                // A handler hid the error, so the test has gone a way that it would not go on Snowflake.
                stopped = TestStoppedException.unchecked(
                        test.name().location(),
                        GraphExecution.cause(notice.text("NOTICE")),
                        "add a substitute for what cannot run");
            }
        }
        return new TestResult(
                test.name().value(),
                test.name().location().toFileLocation(),
                stopped == null ? TestResult.Status.PASSED : stopped.status(),
                stopped == null ? List.of() : stopped.problems(),
                stopped == null ? List.of() : List.copyOf(notes),
                List.copyOf(substitutes));
    }

    /** Reports an expectation on a table that nothing in the test could fill, since that would prove nothing. */
    private void requireBuilders() {
        if (steps.stream().anyMatch(step -> step.written().run().isPresent() || hasOtherInput(step))) {
            return;
        }
        steps.stream()
                .flatMap(step -> step.expect().stream())
                .filter(named -> context.planner().writers(named.table()).isEmpty()
                        && !context.planner().isDerived(named.table())
                        && !tablesIn(ResolvedStep::given).contains(named.table()))
                .forEach(named -> diagnostics.error(
                        "nothing-to-run",
                        named.location(),
                        "no node is known to write " + named.rows().table().value(),
                        "name the graph under \"run\", or list the table under its node's \"writes\""));
        stopIfInvalid();
    }

    /** A misspelt key would leave the graph's own value in force. */
    private void warnOfUnusedConfig() {
        steps.stream()
                .flatMap(step -> step.written().config().stream())
                .flatMap(config -> Json.parse(config).properties().stream())
                .map(Map.Entry::getKey)
                .distinct()
                .filter(key -> !context.names().isMentioned(key))
                .forEach(key -> diagnostics.warning(
                        "unused-config",
                        test.name().location(),
                        "this test sets \"%s\" in \"config\", and the project never mentions it".formatted(key),
                        "check its spelling and letter case"));
    }

    private static boolean hasOtherInput(ResolvedStep step) {
        return !step.files().isEmpty() || !step.written().sql().isEmpty();
    }

    private Set<QualifiedName> tablesIn(Function<ResolvedStep, List<ResolvedStep.NamedRows>> part) {
        return SortedCollections.set(
                steps.stream().flatMap(step -> part.apply(step).stream()).map(ResolvedStep.NamedRows::table));
    }

    private void run(ResolvedStep step) {
        notes.clear();
        step.written().now().ifPresent(emulator::setClock);
        // Each table is made ready first, because that recreates the streams that may read the others.
        step.given().forEach(this::prepare);
        step.given().forEach(this::give);
        stopIfInvalid();
        step.files().forEach(file -> files.put(file, steps));
        execute(step.written().sql());
        build(step);
        List<TestProblem> problems = new ArrayList<>();
        step.expect().forEach(named -> compare(named, step).ifPresent(problems::add));
        stopIfInvalid();
        if (!problems.isEmpty()) {
            throw TestStoppedException.failed(problems);
        }
    }

    private void prepare(ResolvedStep.NamedRows named) {
        QualifiedName table = named.table();
        if (!given.add(table)) {
            return;
        }
        graphs.requireDeployed(table, named.location());
        context.project()
                .declared(table)
                .filter(object -> context.planner().isDerived(table))
                .ifPresent(object -> {
                    if (object.id().type().equals(StreamKind.TYPE)) {
                        diagnostics.error(
                                "conflict",
                                named.location(),
                                "a stream cannot be given rows",
                                "give them to the table that it reads");
                        throw TestStoppedException.invalid();
                    }
                    context.project().replaceWithTable(object);
                });
        for (GraphNode writer : context.planner().writers(table)) {
            if (!context.planner().keepsRows(writer, table) || !isUnderTest(writer, table)) {
                omitted.add(writer);
            }
        }
    }

    /** Whether the test feeds the node or looks at what it does, so that the given rows are only where it starts from. */
    private boolean isUnderTest(GraphNode writer, QualifiedName table) {
        Set<QualifiedName> upstream = context.planner().tablesUpstreamOf(writer);
        return !Collections.disjoint(
                        tablesIn(ResolvedStep::expect), writer.node().writes())
                || steps.stream()
                        .anyMatch(step -> hasOtherInput(step) || step.fails().containsKey(writer))
                || tablesIn(ResolvedStep::given).stream()
                        .anyMatch(other -> !other.equals(table) && upstream.contains(other));
    }

    private void give(ResolvedStep.NamedRows named) {
        QualifiedName table = named.table();
        Optional<GivenRows> target = GivenRows.into(emulator.transport(), table);
        List<TypedColumn> ofNode = context.project().deployment().nodeTables().getOrDefault(table, List.of());
        if (target.isEmpty() && !ofNode.isEmpty()) {
            context.project().createTable(table, ofNode);
            target = GivenRows.into(emulator.transport(), table);
        }
        if (target.isEmpty()) {
            diagnostics.error(
                    "unknown-table",
                    named.location(),
                    "the columns of %s are not known".formatted(table),
                    "declare it under \"sources\"; %s writes that from an account"
                            .formatted(Messages.command("sources")));
            return;
        }
        target.get().insert(named, data, diagnostics);
    }

    /** Sends nothing between the scripts, so that LAST_QUERY_ID finds the user's own statement. */
    private void execute(List<LocatedText> scripts) {
        if (scripts.isEmpty()) {
            return;
        }
        Optional<SchemaName> schema = context.names().schemaOf(test.schema());
        schema.ifPresent(name -> emulator.transport().execute(Sql.of("USE SCHEMA %s", Sql.name(name))));
        scripts.forEach(script -> execute(script, schema));
    }

    private void execute(LocatedText sql, Optional<SchemaName> schema) {
        for (ScriptSplitter.Statement statement : ScriptSplitter.split(sql.value())) {
            String text = statement.sql().text();
            SourceRange location = sql.at(statement.start(), statement.start() + text.length());
            schema.ifPresent(name -> Lineage.of(text, name).readNames().stream()
                    .filter(table -> !given.contains(table))
                    .forEach(table -> graphs.requireDeployed(table, location)));
            try {
                emulator.transport().execute(Sql.fromUser(statement.sql()));
            } catch (SqlErrorException error) {
                boolean isMistake = error.reason().startsWith("SQL compilation error")
                        && (error.code() == SqlErrorException.SYNTAX_ERROR
                                || error.code() == SqlErrorException.INVALID_IDENTIFIER
                                || error.isAccessError());
                if (!isMistake) {
                    throw GraphExecution.stoppedBy(error, "the test's SQL", location);
                }
                diagnostics.error(
                        "invalid-sql",
                        location,
                        Messages.joinLines(error.reason()),
                        schema.map(name -> "its names resolve in " + name).orElse("qualify its names"));
                throw TestStoppedException.invalid();
            }
        }
    }

    private void build(ResolvedStep step) {
        BuildPlanner planner = context.planner();
        List<QualifiedName> expected =
                step.expect().stream().map(ResolvedStep.NamedRows::table).toList();
        SourceRange location = Stream.of(
                        step.written().run().orElse(List.of()).stream().map(LocatedText::location),
                        step.fails().values().stream()
                                .map(failure -> failure.node().location()),
                        step.expect().stream().map(ResolvedStep.NamedRows::location))
                .flatMap(Function.identity())
                .findFirst()
                .orElse(test.name().location());
        List<BuildPlanner.BuildAction> actions = new ArrayList<>();
        if (step.written().run().isEmpty()) {
            actions.addAll(planner.build(expected, step.fails().keySet(), given, omitted));
            context.names().nodes().stream()
                    .filter(node -> node.node().opaque() && node.node().writes().isEmpty())
                    .filter(node -> actions.stream()
                            .anyMatch(action -> action instanceof BuildPlanner.RunNodes run
                                    && run.graph().name().equals(node.graph().name())
                                    && !run.nodes().contains(node)))
                    .forEach(node -> notes.add(
                            "the node %s did not run, because it is not known to write any table; see its \"writes\""
                                    .formatted(node)));
        } else {
            for (Graph graph : step.graphs()) {
                Set<GraphNode> nodes = SortedCollections.set(context.names().nodes().stream()
                        .filter(node -> node.graph().name().equals(graph.name()) && !omitted.contains(node)));
                actions.addAll(planner.refreshes(
                        nodes.stream()
                                .flatMap(node -> node.node().reads().stream())
                                .toList(),
                        given));
                if (!nodes.isEmpty()) {
                    actions.add(new BuildPlanner.RunNodes(nodes));
                }
            }
            actions.addAll(planner.refreshes(expected, given));
        }
        Set<GraphNode> failed = graphs.run(actions, step, location);
        List<TestProblem> problems = step.fails().entrySet().stream()
                .filter(node -> !failed.contains(node.getKey()))
                .map(node -> TestProblem.at(
                        node.getValue().node().location(),
                        "the node %s was expected to fail, and did not".formatted(node.getKey()),
                        ""))
                .toList();
        if (!problems.isEmpty()) {
            throw TestStoppedException.failed(problems);
        }
    }

    private Optional<TestProblem> compare(ResolvedStep.NamedRows named, ResolvedStep step) {
        QualifiedName table = named.table();
        graphs.requireDeployed(table, named.location());
        if (!given.contains(table)) {
            graphs.noteSubstitutesBehind(List.of(table));
        } else if (hasOnlyGivenRows(table)) {
            diagnostics.error(
                    "nothing-to-run",
                    named.location(),
                    "the given rows stand in for %s, so this would compare them with themselves"
                            .formatted(named.rows().table().value()),
                    "give rows for the tables that it is built from instead");
        }
        for (GraphNode writer : context.planner().writers(table)) {
            if (omitted.contains(writer)) {
                notes.add("the node %s did not run, because given rows stand in for it".formatted(writer));
            } else if (step.written().run().isPresent()
                    && step.graphs().stream()
                            .noneMatch(
                                    graph -> graph.name().equals(writer.graph().name()))) {
                notes.add("%s is written by the graph %s, which this step does not run"
                        .formatted(named.rows().table().value(), writer.graph().name()));
            }
        }
        QueryResult rows = GraphExecution.attempt(
                "reading " + named.rows().table().value(),
                named.location(),
                () -> emulator.transport().execute(ExpectedRows.query(table)));
        return ExpectedRows.compare(named, rows, data);
    }

    /** Whether given rows have replaced all that builds the table, and nothing else in the test can change it. */
    private boolean hasOnlyGivenRows(QualifiedName table) {
        List<GraphNode> writers = context.planner().writers(table);
        return context.planner().isDerived(table)
                || (!writers.isEmpty()
                        && omitted.containsAll(writers)
                        && steps.stream().noneMatch(TestExecution::hasOtherInput));
    }

    private void stopIfInvalid() {
        if (diagnostics.hasErrors()) {
            throw TestStoppedException.invalid();
        }
    }
}
