package dev.dagctl.render;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dagctl.model.JournalEntry;
import dev.dagctl.model.Json;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The journal, the latest release first. */
public final class ReleasesView {
    private ReleasesView() {}

    public static String text(List<JournalEntry> entries, Style style) {
        Stream<List<String>> rows = latestFirst(entries).stream()
                .map(entry -> List.of(
                                String.valueOf(entry.number()),
                                entry.actor()
                                        .at()
                                        .truncatedTo(ChronoUnit.SECONDS)
                                        .toString(),
                                entry.command(),
                                entry.outcome().toString(),
                                entry.actor().name(),
                                entry.actor().commit(),
                                entry.summary())
                        .stream()
                        .map(Style::printable)
                        .toList());
        List<String> header = Stream.of("RELEASE", "BEGUN", "COMMAND", "OUTCOME", "BY", "COMMIT", "CHANGES")
                .map(style::bold)
                .toList();
        return String.join(
                "\n", Columns.align(Stream.concat(Stream.of(header), rows).toList()));
    }

    public static JsonNode json(List<JournalEntry> entries) {
        return Json.object()
                .set(
                        "releases",
                        Json.array(
                                latestFirst(entries),
                                entry -> Json.object()
                                        .put("number", entry.number())
                                        .put("begun", entry.actor().at().toString())
                                        .put("command", entry.command())
                                        .put("outcome", entry.outcome().toString())
                                        .put("holder", entry.actor().name())
                                        .put("commit", entry.actor().commit())
                                        .put("summary", entry.summary())));
    }

    private static List<JournalEntry> latestFirst(List<JournalEntry> entries) {
        return entries.stream()
                .sorted(Comparator.comparingInt(JournalEntry::number).reversed())
                .toList();
    }
}
