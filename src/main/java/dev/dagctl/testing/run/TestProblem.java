package dev.dagctl.testing.run;

import dev.dagctl.compare.RowDifference;
import dev.dagctl.definition.source.SourceRange;
import dev.dagctl.model.Finding;
import java.util.List;

/**
 * One reason why a test did not pass.
 *
 * @param hint what to do about it, or empty
 * @param rows the rows that differ from an expectation, if that is the reason
 */
public record TestProblem(Finding.FileLocation location, String message, String hint, List<WrongRow> rows) {
    /**
     * A row that differs. The expected side is "before", and the actual side "after".
     *
     * @param line where the expected row is written in the YAML, or 0
     */
    public record WrongRow(RowDifference difference, int line) {}

    public TestProblem {
        rows = List.copyOf(rows);
    }

    static TestProblem at(SourceRange location, String message, String hint) {
        return new TestProblem(location.toFileLocation(), message, hint, List.of());
    }
}
