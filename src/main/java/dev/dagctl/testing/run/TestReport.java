package dev.dagctl.testing.run;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import java.util.List;
import java.util.SortedMap;

/**
 * The outcome of compiling a project and running its tests.
 *
 * @param diagnostics the mistakes in the definition, its SQL and its tests
 * @param unchecked the reason for each object that could not be compiled in full
 * @param tests empty if the project has an error
 */
public record TestReport(List<Finding> diagnostics, SortedMap<ObjectId, String> unchecked, List<TestResult> tests) {
    public TestReport {
        diagnostics = diagnostics.stream()
                .distinct()
                .sorted(FindingCollector.BY_LOCATION)
                .toList();
        unchecked = SortedCollections.map(unchecked);
        tests = List.copyOf(tests);
    }

    public boolean hasErrors() {
        return diagnostics.stream().anyMatch(Finding::isError);
    }

    public long count(TestResult.Status status) {
        return tests.stream().filter(test -> test.status() == status).count();
    }
}
