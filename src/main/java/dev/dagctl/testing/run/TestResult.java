package dev.dagctl.testing.run;

import dev.dagctl.model.Finding;
import java.util.List;

/**
 * How one test ended.
 *
 * @param location of its name
 * @param problems why it did not pass; all are from the step at which it stopped
 * @param notes what happened that may explain a failure, such as a run that was skipped
 * @param substitutes a sentence for each substitute that ran
 */
public record TestResult(
        String name,
        Finding.FileLocation location,
        Status status,
        List<TestProblem> problems,
        List<String> notes,
        List<String> substitutes) {

    public enum Status {
        PASSED,
        FAILED,
        /** It needs something that the emulator cannot run, so nothing is known about the project. */
        UNCHECKED,
        /** The test itself has a mistake, which a diagnostic describes. */
        INVALID
    }

    public TestResult {
        problems = List.copyOf(problems);
        notes = List.copyOf(notes);
        substitutes = List.copyOf(substitutes);
    }
}
