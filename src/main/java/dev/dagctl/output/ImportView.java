package dev.dagctl.output;

import dev.dagctl.common.Messages;
import dev.dagctl.importer.Importer;
import dev.dagctl.model.Finding;
import dev.dagctl.output.text.TerminalStyle;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Formats the result of an import: what was skipped, what was written, and what to do next. */
public final class ImportView {
    private ImportView() {}

    public static String text(Importer.ImportResult imported, Path folder, boolean hasTarget, TerminalStyle style) {
        Map<Boolean, List<Finding>> skipped = imported.findings().stream()
                .collect(Collectors.partitioningBy(finding -> finding.severity() == Finding.Severity.NOTE));
        List<Finding> notes = skipped.getOrDefault(true, List.of());
        List<Finding> problems = skipped.getOrDefault(false, List.of()).stream()
                .sorted(Comparator.comparing(Finding::isError))
                .toList();
        return Stream.of(
                        notes.isEmpty()
                                ? ""
                                : "Skipped:\n"
                                        + notes.stream()
                                                .map(note -> "  " + style.faint(note.message()))
                                                .collect(Collectors.joining("\n")),
                        DefinitionFindingsView.text(imported.diagnostics(), style)
                                .stripTrailing(),
                        FindingsView.text(problems, style),
                        summary(imported, folder, hasTarget, style))
                .filter(paragraph -> !paragraph.isEmpty())
                .collect(Collectors.joining("\n\n"));
    }

    private static String summary(Importer.ImportResult imported, Path folder, boolean hasTarget, TerminalStyle style) {
        if (imported.files().isEmpty()) {
            return "There is nothing to import, and nothing was written.";
        }
        String counts = imported.counts().entrySet().stream()
                .map(count -> Messages.count(count.getValue(), count.getKey()))
                .collect(Collectors.joining(", "));
        String headline = "Imported %s into project %s".formatted(counts, imported.project());
        List<String> lines = new ArrayList<>(List.of(
                imported.isComplete()
                        ? style.green(headline + ":")
                        : style.yellow(headline + ", but see the errors above:")));
        List<Path> yaml = imported.files().stream()
                .filter(file -> file.toString().contains(".yaml"))
                .toList();
        yaml.forEach(file ->
                lines.add("  " + TerminalStyle.printable(folder.resolve(file).toString())));
        if (yaml.size() < imported.files().size()) {
            lines.add("  and %s of SQL or code"
                    .formatted(Messages.count(imported.files().size() - (long) yaml.size(), "file")));
        }
        lines.add(
                imported.needsOtherFolder()
                        ? "\nNext, once the other graph is imported into OTHER_FOLDER:"
                        : "\nNext:");
        for (String command : List.of("plan", "deploy")) {
            List<Object> arguments = new ArrayList<>(List.of(command));
            if (!folder.equals(Path.of("graphs")) || imported.needsOtherFolder()) {
                arguments.add(folder.toString().isEmpty() ? "." : folder);
            }
            if (imported.needsOtherFolder()) {
                arguments.add("OTHER_FOLDER");
            }
            if (!hasTarget) {
                arguments.addAll(List.of("-c", "CONNECTION"));
            }
            arguments.add("--adopt");
            lines.add("  " + TerminalStyle.printable(Messages.command(arguments.toArray())));
        }
        return String.join("\n", lines);
    }
}
