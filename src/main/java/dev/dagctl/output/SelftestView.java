package dev.dagctl.output;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dagctl.common.Json;
import dev.dagctl.output.text.TerminalStyle;
import dev.dagctl.selftest.ProbeResult;
import dev.dagctl.selftest.ProbeResult.Status;
import dev.dagctl.selftest.Selftest;
import dev.dagctl.selftest.SelftestLocation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Formats the notice that precedes a selftest, and the selftest's results. */
public final class SelftestView {
    private SelftestView() {}

    public static String notice(SelftestLocation scratch, String target, boolean local) {
        String cost = local
                ? ""
                : "Expect warehouse %s to run for 15 to 20 minutes: about 0.3 credits at size X-Small.\n"
                        .formatted(scratch.warehouse());
        return TerminalStyle.printable("""
                On %s, selftest will create, and at the end drop:
                %s
                  SCHEMA %s
                  SCHEMA %s
                  SCHEMA %s
                In the schemas it creates small tables, tasks and other objects, and runs about 25 tasks. It changes nothing else.
                %s""".formatted(
                        target,
                        scratch.objects().stream().map(object -> "  " + object).collect(Collectors.joining("\n")),
                        scratch.otherSchema(),
                        scratch.clonedSchema(),
                        scratch.managedSchema(),
                        cost));
    }

    /** {@code client} describes the version of dagctl and how it connected. */
    public static String text(Selftest.Report report, String client, TerminalStyle style) {
        List<String> lines = new ArrayList<>(
                List.of(style.bold("Selftest of %s, against Snowflake %s".formatted(client, report.version()))));
        section(
                lines,
                style.red("Broken: dagctl relies on these"),
                report.withStatus(Status.BROKEN),
                result -> "\n      expected: %s\n      observed: %s\n      affects:  %s"
                        .formatted(result.expected(), result.observed(), result.usedBy()));
        section(
                lines,
                style.yellow("Not checked, for lack of a privilege or a feature"),
                report.withStatus(Status.UNCHECKED),
                result -> "\n      " + result.observed());
        section(lines, style.green("Confirmed"), report.withStatus(Status.HOLDS), result -> "");
        section(
                lines,
                style.cyan("Open questions: dagctl works with any answer"),
                report.withStatus(Status.ANSWERED),
                result -> "\n      " + result.observed());
        String counts = "%s confirmed, %s broken, %s not checked, %s answered."
                .formatted(
                        report.withStatus(Status.HOLDS).size(),
                        report.withStatus(Status.BROKEN).size(),
                        report.withStatus(Status.UNCHECKED).size(),
                        report.withStatus(Status.ANSWERED).size());
        lines.add("\n"
                + style.bold(
                        report.stopped().map("Stopped early (%s): "::formatted).orElse("") + counts));
        return String.join("\n", lines);
    }

    private static void section(
            List<String> lines, String title, List<ProbeResult> results, Function<ProbeResult, String> detail) {
        if (!results.isEmpty()) {
            lines.add("\n" + title);
            results.forEach(result -> lines.add(TerminalStyle.printable(
                    "  %s [%s]%s".formatted(result.description(), result.id(), detail.apply(result)))));
        }
    }

    public static JsonNode json(Selftest.Report report, String client) {
        return Json.object()
                .put(
                        "ok",
                        report.stopped().isEmpty()
                                && report.withStatus(Status.BROKEN).isEmpty())
                .put("client", client)
                .put("snowflake", report.version())
                .put("stopped", report.stopped().orElse(null))
                .set(
                        "results",
                        Json.array(
                                report.results(),
                                result -> Json.object()
                                        .put("id", result.id())
                                        .put("text", result.description())
                                        .put("used_by", result.usedBy())
                                        .put("status", result.status().toString())
                                        .put("expected", result.expected())
                                        .put("observed", result.observed())));
    }
}
