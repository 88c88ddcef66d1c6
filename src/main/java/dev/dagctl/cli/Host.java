package dev.dagctl.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dagctl.model.Finding;
import dev.dagctl.model.Interrupt;
import dev.dagctl.model.Timer;
import dev.dagctl.render.PlanView;
import dev.dagctl.render.Style;
import java.io.BufferedReader;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * All that a command knows of the process around it, so that tests can run commands side by side in one JVM.
 *
 * @param interactive whether a person is at a terminal, who can answer a question and watch a live view
 * @param interrupt how a command hears of Ctrl-C and SIGTERM
 */
public record Host(
        BufferedReader in,
        PrintWriter out,
        PrintWriter err,
        Map<String, String> environment,
        Path directory,
        boolean interactive,
        Timer timer,
        Interrupt interrupt) {
    Style style() {
        boolean plain = !environment.getOrDefault("NO_COLOR", "").isEmpty() || "dumb".equals(environment.get("TERM"));
        return interactive && !plain ? Style.COLOUR : Style.PLAIN;
    }

    /** A result. */
    void print(String text) {
        out.println(text.stripTrailing());
        out.flush();
    }

    void print(JsonNode json) {
        print(json.toPrettyString());
    }

    /** Progress. */
    void report(String text) {
        err.println(text.stripTrailing());
        err.flush();
    }

    void warn(String warning) {
        report(style().yellow("warning:") + " " + Style.printable(warning));
    }

    /** The errors among the findings. The rest are part of the result. */
    void reportErrors(List<Finding> findings) {
        List<Finding> errors = findings.stream().filter(Finding::isError).toList();
        if (!errors.isEmpty()) {
            report("\n" + PlanView.findings(errors, style()));
        }
    }
}
