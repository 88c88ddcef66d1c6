package dev.dagctl.output.run;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dagctl.common.Json;
import dev.dagctl.common.Messages;
import dev.dagctl.model.run.RunState;
import dev.dagctl.operate.run.Backfill;
import dev.dagctl.output.text.TerminalStyle;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Formats the result of a backfill as text or JSON. */
public final class BackfillView {
    private BackfillView() {}

    public static String text(Backfill.BackfillResult result, TerminalStyle style) {
        String graph = TerminalStyle.printable(result.graph());
        List<LocalDate> days = result.range().days();
        if (result.ok()) {
            return "Backfilled %s: %s, from %s to %s."
                    .formatted(graph, Messages.count(days.size(), "run"), days.get(0), days.get(days.size() - 1));
        }
        List<String> lines = new ArrayList<>();
        result.runs().stream()
                .filter(day -> !day.succeeded())
                .map(day -> day.outcome().run())
                .forEach(run -> {
                    lines.addAll(RunText.failures(run, style));
                    if (run.state() == RunState.SKIPPED) {
                        lines.add("Nothing ran, because the condition of %s was false.".formatted(graph));
                    }
                });
        result.runs().stream()
                .filter(day -> day.outcome().abandoned() != null)
                .forEach(day ->
                        lines.add("The run for %s was submitted, and its outcome is not known.".formatted(day.day())));
        lines.add("The backfill of %s stopped: %s of %s succeeded."
                .formatted(
                        graph,
                        result.runs().stream()
                                .filter(Backfill.DayRun::succeeded)
                                .count(),
                        Messages.count(days.size(), "run")));
        result.nextCommand().ifPresent(command -> lines.add("To go on: " + TerminalStyle.printable(command)));
        return String.join("\n", lines);
    }

    public static JsonNode json(Backfill.BackfillResult result) {
        return Json.object()
                .put("graph", result.graph())
                .put("ok", result.ok())
                .put("key", result.range().key())
                .put("total", result.range().days().size())
                .put("next_day", Objects.toString(result.next(), null))
                .put("next_command", result.nextCommand().orElse(null))
                .set(
                        "runs",
                        Json.array(
                                result.runs(),
                                day -> RunJson.of(day.outcome().run())
                                        .put("day", day.day().toString())));
    }
}
