package dev.dagctl.output.run;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dagctl.common.Json;
import dev.dagctl.common.Messages;
import dev.dagctl.operate.check.CheckReport;
import dev.dagctl.operate.check.CheckResult;
import dev.dagctl.operate.status.ProjectStatus;
import dev.dagctl.output.text.JunitXml;
import dev.dagctl.output.text.TerminalStyle;
import dev.dagctl.output.text.TextTable;
import dev.dagctl.sql.name.QualifiedName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Formats check results as text, JSON, JUnit XML or Prometheus metrics. */
public final class CheckReportView {

    private CheckReportView() {}

    public static String text(CheckReport report, TerminalStyle style) {
        List<String> lines = new ArrayList<>();
        byTable(report).values().forEach(results -> {
            lines.add(style.bold(results.get(0).table()));
            List<String> rows = TextTable.align(results.stream()
                    .map(result -> List.of(
                            mark(result, style),
                            TerminalStyle.printable(result.title()),
                            TerminalStyle.printable(result.observed())))
                    .toList());
            rows.forEach(row -> lines.add("  " + row));
            lines.add("");
        });
        report.failures()
                .forEach(result ->
                        lines.add(style.red(result.title() + ":") + " " + TerminalStyle.printable(result.cause())));
        report.warnings().stream()
                .map(CheckResult::warning)
                .distinct()
                .forEach(warning -> lines.add(style.yellow("warning:") + " " + TerminalStyle.printable(warning)));
        if (!report.ok() || !report.warnings().isEmpty()) {
            lines.add("");
        }
        lines.add(report.ok() ? style.green(headline(report)) : style.red(headline(report)));
        return String.join("\n", lines);
    }

    private static String mark(CheckResult result, TerminalStyle style) {
        if (!result.ok()) {
            return style.red("FAILED");
        }
        return result.warning().isEmpty() ? style.green("ok") : style.yellow("warning");
    }

    public static String headline(CheckReport report) {
        String all = Messages.count(report.results().size(), "check");
        String warnings = report.warnings().isEmpty()
                ? ""
                : ", with " + Messages.count(report.warnings().size(), "warning");
        return report.ok()
                ? "%s passed%s.".formatted(all, warnings)
                : "%s of %s failed%s.".formatted(report.failures().size(), all, warnings);
    }

    public static JsonNode json(CheckReport report) {
        return Json.object()
                .put("ok", report.ok())
                .put("checked", report.status().now().toString())
                .set(
                        "results",
                        Json.array(
                                report.results(),
                                result -> Json.object()
                                        .put("table", result.table())
                                        .put(
                                                "qualified_name",
                                                result.qualifiedName().toString())
                                        .put("rule", result.rule())
                                        .put("subject", Json.orNull(result.subject()))
                                        .put("ok", result.ok())
                                        .put("observed", result.observed())
                                        .put("cause", Json.orNull(result.cause()))
                                        .put("warning", Json.orNull(result.warning()))));
    }

    /** Writes a test suite for each table, with a test case for each rule. */
    public static String junit(CheckReport report) {
        List<JunitXml.JunitSuite> suites = byTable(report).entrySet().stream()
                .map(table -> new JunitXml.JunitSuite(
                        table.getKey().toString(),
                        table.getValue().stream()
                                .map(CheckReportView::junitCase)
                                .toList()))
                .toList();
        return JunitXml.of("dagctl check", suites, false);
    }

    private static JunitXml.JunitCase junitCase(CheckResult result) {
        return new JunitXml.JunitCase(
                result.table(),
                result.title(),
                result.ok() ? JunitXml.Outcome.PASSED : JunitXml.Outcome.FAILED,
                result.cause(),
                result.cause(),
                result.observed(),
                result.warning());
    }

    /** Causes are left out, because as labels they would start a new time series whenever their wording changed. */
    public static String prometheus(CheckReport report) {
        ProjectStatus status = report.status();
        String project = "project=" + quoted(status.project());
        Map<String, Object> rules = new LinkedHashMap<>();
        for (CheckResult result : report.results()) {
            rules.put(
                    "%s,table=%s,rule=%s,subject=%s"
                            .formatted(
                                    project,
                                    quoted(result.qualifiedName().toString()),
                                    quoted(result.rule()),
                                    quoted(result.subject())),
                    result.ok() ? 1 : 0);
        }
        Map<String, Object> ages = new LinkedHashMap<>();
        byTable(report)
                .keySet()
                .forEach(table -> report.age(table)
                        .ifPresent(age -> ages.put(project + ",table=" + quoted(table.toString()), age.toSeconds())));
        return gauge("dagctl_check_ok", "Whether every check passed.", Map.of(project, report.ok() ? 1 : 0))
                + gauge(
                        "dagctl_check_timestamp_seconds",
                        "When the checks ran.",
                        Map.of(project, status.now().getEpochSecond()))
                + gauge(
                        "dagctl_check_warnings",
                        "How many checks passed with a warning.",
                        Map.of(project, report.warnings().size()))
                + gauge("dagctl_rule_ok", "Whether a rule holds for a table.", rules)
                + gauge("dagctl_table_age_seconds", "The time since the last successful refresh of a table.", ages);
    }

    private static String gauge(String name, String help, Map<String, Object> samples) {
        StringBuilder text = new StringBuilder("# HELP %1$s %2$s\n# TYPE %1$s gauge\n".formatted(name, help));
        samples.forEach((labels, value) -> text.append("%s{%s} %s\n".formatted(name, labels, value)));
        return text.toString();
    }

    private static String quoted(String label) {
        return '"'
                + TerminalStyle.printable(label)
                        .replace("\\", "\\\\")
                        .replace("\"", "\\\"")
                        .replace("\n", "\\n")
                + '"';
    }

    private static Map<QualifiedName, List<CheckResult>> byTable(CheckReport report) {
        return report.results().stream()
                .collect(Collectors.groupingBy(CheckResult::qualifiedName, LinkedHashMap::new, Collectors.toList()));
    }
}
