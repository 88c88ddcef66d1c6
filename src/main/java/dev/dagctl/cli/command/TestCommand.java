package dev.dagctl.cli.command;

import dev.dagctl.account.transport.Transport;
import dev.dagctl.cli.console.ExitCode;
import dev.dagctl.cli.option.DefinitionOptions;
import dev.dagctl.cli.option.EmulatorAvailability;
import dev.dagctl.cli.option.EmulatorTransport;
import dev.dagctl.cli.option.FormatOption;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.SpellingSuggestions;
import dev.dagctl.definition.DefinitionLoader;
import dev.dagctl.definition.tests.TestSuite;
import dev.dagctl.emulator.Emulator;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.output.tests.TestReportView;
import dev.dagctl.testing.run.TestReport;
import dev.dagctl.testing.run.TestResult;
import dev.dagctl.testing.run.TestRunner;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code test} command, which compiles a project and runs its tests on a throw-away emulator. */
@Command(
        name = "test",
        description = "Compiles all SQL and runs the tests. Needs no account. Exits with 3 if a test fails.",
        footer = {"  dagctl test", "  dagctl test --only 'late_*' --format junit > tests.xml"})
public final class TestCommand extends Subcommand {
    enum Format {
        TEXT,
        JSON,
        JUNIT,
        GITHUB
    }

    @Mixin
    private DefinitionOptions.WithPaths definitionOptions;

    @Option(names = "--only", paramLabel = "NAME", description = "Run only this test; * matches any text; repeatable.")
    private List<String> only = new ArrayList<>();

    @Option(
            names = "--strict",
            description = "Also exit with 3 if a test cannot run here, or a table's name looks misspelt.")
    private boolean strict;

    @Option(names = "--format", paramLabel = "FORMAT", description = FormatOption.DESCRIPTION)
    private Format format = Format.TEXT;

    @Override
    public Integer call() {
        EmulatorAvailability.require("dagctl test");
        DefinitionLoader.LoadResult loaded = definitionOptions.read(context());
        TestReport outcome = loaded.definition()
                .map(definition -> run(definition, selected(loaded.tests())))
                .orElseGet(() -> new TestReport(List.of(), new TreeMap<>(), List.of()));
        TestReport report = new TestReport(
                Stream.concat(loaded.diagnostics().stream(), outcome.diagnostics().stream())
                        .toList(),
                outcome.unchecked(),
                outcome.tests());
        boolean inDoubt = report.count(TestResult.Status.UNCHECKED) > 0
                || report.diagnostics().stream()
                        .anyMatch(finding -> finding.code().equals("unknown-table"));
        boolean failed = report.count(TestResult.Status.FAILED) > 0 || (strict && inDoubt);
        Path directory = context().directory();
        context()
                .print(
                        switch (format) {
                            case TEXT -> TestReportView.text(report, context().style());
                            case JSON ->
                                TestReportView.json(report, !failed && !report.hasErrors())
                                        .toPrettyString();
                            case JUNIT -> TestReportView.junit(report);
                            case GITHUB ->
                                TestReportView.github(
                                        report,
                                        directory,
                                        directory.resolve(
                                                context().environment().getOrDefault("GITHUB_WORKSPACE", "")));
                        });
        if (report.hasErrors()) {
            return ExitCode.ERROR;
        }
        return failed ? ExitCode.RUN_FAILED : ExitCode.OK;
    }

    private TestReport run(Definition definition, TestSuite suite) {
        try (Emulator emulator = Emulator.inMemory(Clock.systemUTC());
                Transport transport = new EmulatorTransport(emulator)) {
            return TestRunner.run(transport, definition, suite, context().directory());
        }
    }

    private TestSuite selected(TestSuite suite) {
        List<String> names =
                suite.tests().stream().map(test -> test.name().value()).toList();
        for (String pattern : only) {
            if (names.stream().noneMatch(name -> matches(pattern, name))) {
                throw new DagctlException(
                        "there is no test \"%s\"".formatted(pattern),
                        SpellingSuggestions.hint(pattern, names, "tests"));
            }
        }
        return new TestSuite(
                suite.tests().stream()
                        .filter(test -> only.isEmpty()
                                || only.stream()
                                        .anyMatch(pattern ->
                                                matches(pattern, test.name().value())))
                        .toList(),
                suite.substitutes());
    }

    private static boolean matches(String pattern, String name) {
        return name.matches(Stream.of(pattern.split("\\*+", -1))
                .map(Pattern::quote)
                .collect(Collectors.joining(".*", "(?is)", "")));
    }
}
