package dev.dagctl.output;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dagctl.common.Json;
import dev.dagctl.common.Messages;
import dev.dagctl.importer.SourceImporter;
import dev.dagctl.output.text.TerminalStyle;
import java.util.ArrayList;
import java.util.List;

/** The output of {@code dagctl sources}. */
public final class SourcesView {
    private SourcesView() {}

    public static String text(List<SourceImporter.ImportedSource> sources) {
        if (sources.isEmpty()) {
            return "The project uses no table that it does not declare. Nothing was written.";
        }
        List<String> lines = new ArrayList<>();
        for (SourceImporter.ImportedSource source : sources) {
            lines.add(TerminalStyle.printable("%-9s  %s%s"
                    .formatted(
                            outcome(source),
                            source.table(),
                            source.details().isEmpty() ? "" : ": " + String.join(", ", source.details()))));
        }
        List<String> written = sources.stream()
                .filter(source -> source.outcome() == SourceImporter.Outcome.ADDED
                        || source.outcome() == SourceImporter.Outcome.UPDATED)
                .map(source -> TerminalStyle.printable(source.file()))
                .distinct()
                .toList();
        lines.add(written.isEmpty() ? "\nNothing was written." : "\nWrote %s.".formatted(Messages.list(written)));
        return String.join("\n", lines);
    }

    public static JsonNode json(List<SourceImporter.ImportedSource> sources, boolean ok) {
        return Json.object()
                .put("ok", ok)
                .set(
                        "sources",
                        Json.array(
                                sources,
                                source -> Json.object()
                                        .put("name", source.table().toString())
                                        .put("outcome", outcome(source))
                                        .put("file", source.file())
                                        .set("details", Json.texts(source.details()))));
    }

    private static String outcome(SourceImporter.ImportedSource source) {
        return switch (source.outcome()) {
            case ADDED -> "added";
            case UPDATED -> "updated";
            case UNCHANGED -> "unchanged";
            case SKIPPED -> "skipped";
        };
    }
}
