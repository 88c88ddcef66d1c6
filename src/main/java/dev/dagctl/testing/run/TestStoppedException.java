package dev.dagctl.testing.run;

import dev.dagctl.definition.source.SourceRange;
import java.util.List;

/** Ends a test at a step that did not go as expected. */
final class TestStoppedException extends RuntimeException {
    private final TestResult.Status status;
    private final List<TestProblem> problems;

    private TestStoppedException(TestResult.Status status, List<TestProblem> problems) {
        super(null, null, false, false);
        this.status = status;
        this.problems = List.copyOf(problems);
    }

    static TestStoppedException failed(List<TestProblem> problems) {
        return new TestStoppedException(TestResult.Status.FAILED, problems);
    }

    static TestStoppedException unchecked(SourceRange location, String reason, String hint) {
        return new TestStoppedException(TestResult.Status.UNCHECKED, List.of(TestProblem.at(location, reason, hint)));
    }

    /** For a test whose mistakes have been reported as diagnostics. */
    static TestStoppedException invalid() {
        return new TestStoppedException(TestResult.Status.INVALID, List.of());
    }

    TestResult.Status status() {
        return status;
    }

    List<TestProblem> problems() {
        return problems;
    }
}
