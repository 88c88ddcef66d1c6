package dev.dagctl.testing.run;

import dev.dagctl.account.transport.Transport;
import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.definition.tests.TestSuite;
import dev.dagctl.definition.tests.TestSuite.TestCase;
import dev.dagctl.model.Finding;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.testing.LocalDeployment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Compiles a project and runs its tests. It deploys once and saves the emulator's state, and each test starts by
 * restoring that.
 */
public final class TestRunner {
    /** What all tests of a project share. Paths in tests are relative to {@code directory}. */
    record TestContext(
            EmulatorControl emulator,
            DeployedProject project,
            ProjectNames names,
            BuildPlanner planner,
            Path directory) {}

    private TestRunner() {}

    /** Runs no test if the project does not compile. The transport must reach an empty emulator of its own. */
    public static TestReport run(Transport transport, Definition definition, TestSuite suite, Path directory) {
        FindingCollector inSubstitutes = new FindingCollector();
        DeployedProject project = DeployedProject.deploy(transport, definition, suite.substitutes(), inSubstitutes);
        LocalDeployment deployment = project.deployment();
        List<Finding> diagnostics = new ArrayList<>(deployment.diagnostics());
        diagnostics.addAll(inSubstitutes.sorted());
        List<TestResult> results = new ArrayList<>();
        if (diagnostics.stream().noneMatch(Finding::isError) && !suite.tests().isEmpty()) {
            ProjectNames names =
                    new ProjectNames(definition, deployment.nodeTables().keySet());
            TestContext context = new TestContext(
                    new EmulatorControl(transport), project, names, new BuildPlanner(definition), directory);
            context.emulator().takeNotices();
            context.emulator().saveState();
            for (TestCase test : suite.tests()) {
                FindingCollector mistakes = new FindingCollector();
                results.add(new TestExecution(context, test, mistakes).run());
                diagnostics.addAll(mistakes.sorted());
            }
        }
        return new TestReport(diagnostics, deployment.unchecked(), results);
    }
}
