package dev.dagctl.output.text;

import java.util.List;

/** Writes results in the JUnit XML format that CI systems read. */
public final class JunitXml {
    /** How a test case ended, with the element that says so. */
    public enum Outcome {
        PASSED(""),
        FAILED("failure"),
        ERROR("error"),
        SKIPPED("skipped");

        private final String element;

        Outcome(String element) {
            this.element = element;
        }
    }

    /** One test case. The summary and the details say why it did not pass. An empty output or warning is left out. */
    public record JunitCase(
            String className,
            String name,
            Outcome outcome,
            String summary,
            String details,
            String output,
            String warning) {
        String element() {
            return outcome.element;
        }
    }

    /** A named group of test cases. */
    public record JunitSuite(String name, List<JunitCase> cases) {
        int tests() {
            return cases.size();
        }

        long failures() {
            return count(Outcome.FAILED);
        }

        long errors() {
            return count(Outcome.ERROR);
        }

        long skipped() {
            return count(Outcome.SKIPPED);
        }

        private long count(Outcome outcome) {
            return cases.stream().filter(test -> test.outcome() == outcome).count();
        }
    }

    /** The model of {@code junit.xml.mustache}. */
    record JunitReport(
            String name, int tests, long failures, long errors, boolean countsAllOutcomes, List<JunitSuite> suites) {}

    private JunitXml() {}

    /**
     * Returns the document.
     *
     * @param countsAllOutcomes whether errors and skipped cases are counted; false if a case can only pass or fail
     */
    public static String of(String name, List<JunitSuite> suites, boolean countsAllOutcomes) {
        JunitSuite all = new JunitSuite(
                name, suites.stream().flatMap(suite -> suite.cases().stream()).toList());
        return MarkupTemplate.load(JunitXml.class, "junit.xml.mustache")
                .render(new JunitReport(name, all.tests(), all.failures(), all.errors(), countsAllOutcomes, suites))
                .strip();
    }
}
