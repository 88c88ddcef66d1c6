package dev.dagctl.output.tests;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dagctl.common.Json;
import dev.dagctl.common.Messages;
import dev.dagctl.model.Finding;
import dev.dagctl.output.DefinitionFindingsView;
import dev.dagctl.output.GitHubAnnotations;
import dev.dagctl.output.text.JunitXml;
import dev.dagctl.output.text.TerminalStyle;
import dev.dagctl.output.text.TextTable;
import dev.dagctl.testing.run.TestProblem;
import dev.dagctl.testing.run.TestReport;
import dev.dagctl.testing.run.TestResult;
import dev.dagctl.testing.run.TestResult.Status;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Formats the outcome of {@code dagctl test} as text, JSON, JUnit XML or GitHub annotations. */
public final class TestReportView {

    private TestReportView() {}

    public static String text(TestReport report, TerminalStyle style) {
        List<String> sections = new ArrayList<>();
        sections.add(DefinitionFindingsView.text(report.diagnostics(), style).stripTrailing());
        sections.add(TerminalStyle.printable(uncheckedObjects(report))
                .lines()
                .map(line -> style.yellow("unchecked:") + " " + line)
                .collect(Collectors.joining("\n")));
        List<List<String>> overview = new ArrayList<>();
        for (TestResult test : report.tests()) {
            overview.add(List.of(mark(test.status(), style), TerminalStyle.printableLine(test.name())));
            test.substitutes().forEach(use -> overview.add(List.of("", style.cyan("  substitute: " + use))));
        }
        // An overview of one line would only repeat the heading of that test's details.
        if (overview.size() != 1 || report.tests().get(0).problems().isEmpty()) {
            sections.add(String.join("\n", TextTable.align(overview)));
        }
        report.tests().stream()
                .filter(test -> !test.problems().isEmpty())
                .forEach(test -> sections.add("%s %s\n%s"
                        .formatted(
                                mark(test.status(), style),
                                style.bold(TerminalStyle.printableLine(test.name())),
                                indent(details(test, style)))));
        sections.add(summary(report, style));
        return sections.stream().filter(section -> !section.isEmpty()).collect(Collectors.joining("\n\n"));
    }

    private static String uncheckedObjects(TestReport report) {
        return report.unchecked().entrySet().stream()
                .map(object -> TerminalStyle.printableLine(object.getKey() + ": " + object.getValue()))
                .collect(Collectors.joining("\n"));
    }

    private static String mark(Status status, TerminalStyle style) {
        return switch (status) {
            case PASSED -> style.green("ok");
            case FAILED -> style.red("FAILED");
            case UNCHECKED -> style.yellow("UNCHECKED");
            case INVALID -> style.red("INVALID");
        };
    }

    private static String details(TestResult test, TerminalStyle style) {
        if (test.status() == Status.INVALID) {
            return "the test has a mistake; see the diagnostics";
        }
        List<String> parts = new ArrayList<>();
        for (TestProblem problem : test.problems()) {
            parts.add(style.bold("%s:%s:"
                            .formatted(
                                    problem.location().file(),
                                    problem.location().line())) + " " + problem(problem, style));
        }
        test.notes().forEach(note -> parts.add(style.cyan("note:") + " " + TerminalStyle.printableLine(note)));
        return String.join("\n", parts).stripTrailing();
    }

    private static String problem(TestProblem problem, TerminalStyle style) {
        return TerminalStyle.printableLine(problem.message())
                + (problem.hint().isEmpty() ? "" : "\n  hint: " + problem.hint())
                + (problem.rows().isEmpty()
                        ? ""
                        : "\n\n" + indent(String.join("\n", WrongRowsView.lines(problem.rows(), style))) + "\n");
    }

    private static String indent(String text) {
        return text.lines().map(line -> line.isEmpty() ? "" : "  " + line).collect(Collectors.joining("\n"));
    }

    private static String summary(TestReport report, TerminalStyle style) {
        if (report.tests().isEmpty() && report.hasErrors()) {
            return "%s %s. No test was run."
                    .formatted(style.red("Not compiled:"), DefinitionFindingsView.counts(report.diagnostics()));
        }
        String compiled = report.unchecked().isEmpty()
                ? "Compiled."
                : "Compiled, with %s unchecked."
                        .formatted(Messages.count(report.unchecked().size(), "object"));
        if (report.tests().isEmpty()) {
            return compiled + " There are no tests.";
        }
        String all = Messages.count(report.tests().size(), "test");
        if (report.count(Status.PASSED) == report.tests().size()) {
            return compiled + " " + style.green(all + " passed.");
        }
        String counts = "%s: %s."
                .formatted(
                        all,
                        Stream.of(Status.values())
                                .filter(status -> report.count(status) > 0)
                                .map(status -> report.count(status) + " " + word(status))
                                .collect(Collectors.joining(", ")));
        return compiled + " "
                + (report.count(Status.FAILED) > 0 || report.hasErrors() ? style.red(counts) : style.yellow(counts));
    }

    private static String word(Status status) {
        return switch (status) {
            case PASSED -> "passed";
            case FAILED -> "failed";
            case UNCHECKED -> "unchecked";
            case INVALID -> "invalid";
        };
    }

    public static JsonNode json(TestReport report, boolean ok) {
        ObjectNode json = Json.object().put("ok", ok);
        json.set(
                "diagnostics", DefinitionFindingsView.json(report.diagnostics()).get("diagnostics"));
        json.set(
                "unchecked",
                Json.array(
                        report.unchecked().entrySet(),
                        object -> Json.object()
                                .put("object", object.getKey().toString())
                                .put("reason", object.getValue())));
        return json.set(
                "tests",
                Json.array(
                        report.tests(),
                        test -> Json.object()
                                .put("name", test.name())
                                .put("ok", test.status() == Status.PASSED)
                                .put("status", word(test.status()))
                                .put("message", Json.orNull(details(test, TerminalStyle.PLAIN)))
                                .put("file", test.location().file())
                                .put("line", test.location().line())
                                .set("substitutes", Json.texts(test.substitutes()))));
    }

    /** The compile is the first test case, so that a project that does not compile never gives an empty report. */
    public static String junit(TestReport report) {
        List<JunitXml.JunitCase> cases = new ArrayList<>();
        cases.add(new JunitXml.JunitCase(
                "project",
                "compile",
                report.hasErrors() ? JunitXml.Outcome.ERROR : JunitXml.Outcome.PASSED,
                DefinitionFindingsView.counts(report.diagnostics()),
                DefinitionFindingsView.text(report.diagnostics(), TerminalStyle.PLAIN),
                uncheckedObjects(report).replaceAll("(?m)^(?=.)", "unchecked: "),
                ""));
        for (TestResult test : report.tests()) {
            String details = details(test, TerminalStyle.PLAIN);
            JunitXml.Outcome outcome = switch (test.status()) {
                case PASSED -> JunitXml.Outcome.PASSED;
                case FAILED -> JunitXml.Outcome.FAILED;
                case UNCHECKED -> JunitXml.Outcome.SKIPPED;
                case INVALID -> JunitXml.Outcome.ERROR;
            };
            cases.add(new JunitXml.JunitCase(
                    test.location().file(),
                    test.name(),
                    outcome,
                    details.lines().findFirst().orElse(""),
                    details,
                    String.join("\n", test.substitutes()),
                    ""));
        }
        return JunitXml.of("dagctl test", List.of(new JunitXml.JunitSuite("dagctl test", cases)), true);
    }

    /** Annotates each mistake and failure at its line. */
    public static String github(TestReport report, Path directory, Path checkout) {
        List<Finding> findings = new ArrayList<>(report.diagnostics());
        for (TestResult test : report.tests()) {
            for (TestProblem problem : test.problems()) {
                String message = Stream.concat(
                                Stream.of(test.name() + ": "
                                        + problem(problem, TerminalStyle.PLAIN).stripTrailing()),
                                test.notes().stream().map(note -> "note: " + note))
                        .collect(Collectors.joining("\n"));
                Finding finding =
                        test.status() == Status.FAILED ? Finding.error(message, "") : Finding.warning(message, "");
                findings.add(finding.withCode("test-" + word(test.status())).at(problem.location()));
            }
        }
        String log = Stream.concat(
                        uncheckedObjects(report).lines().map(line -> "unchecked: " + line),
                        report.tests().stream()
                                .flatMap(test -> test.substitutes().stream()
                                        .map(use -> "substitute in %s: %s".formatted(test.name(), use))))
                .map(line -> TerminalStyle.printableLine(line) + "\n")
                .collect(Collectors.joining());
        return GitHubAnnotations.of(findings, directory, checkout) + log + summary(report, TerminalStyle.PLAIN);
    }
}
