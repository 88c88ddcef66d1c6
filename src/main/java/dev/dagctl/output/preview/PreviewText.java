package dev.dagctl.output.preview;

import dev.dagctl.common.Messages;
import dev.dagctl.output.text.TerminalStyle;
import dev.dagctl.output.text.TextTable;
import dev.dagctl.preview.PreviewResult;
import dev.dagctl.preview.PreviewResult.ComparedTable;
import dev.dagctl.preview.PreviewResult.RuleResult;
import dev.dagctl.preview.PreviewResult.RuleStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Formats a preview for a terminal. */
public final class PreviewText {
    private PreviewText() {}

    /** Says what a preview is about to build. */
    public static String planned(List<String> tables) {
        return "The change reaches %s: %s.%nThe preview builds both versions in scratch schemas, and stops where a table is identical."
                .formatted(Messages.count(tables.size(), "table"), Messages.longList(tables));
    }

    public static String of(PreviewResult result, TerminalStyle style) {
        String line = summary(result);
        List<String> summary =
                List.of(!result.ok() ? style.red(line) : isComplete(result) ? style.bold(line) : style.yellow(line));
        return Stream.of(
                        TableChangeLines.of(result.tables(), style),
                        SampleLines.of(result.tables(), style),
                        skipped(result, style),
                        checks(result.checks(), style),
                        failures(result, style),
                        notes(result, style),
                        summary)
                .filter(lines -> !lines.isEmpty())
                .map(lines -> String.join("\n", lines))
                .collect(Collectors.joining("\n\n"));
    }

    /** Sums up in one line, which has none of the user's text. */
    static String summary(PreviewResult result) {
        List<String> parts = new ArrayList<>();
        long differing = count(result, PreviewText::differs);
        long identical = count(result, PreviewText::isIdentical);
        addCount(parts, differing, differing == 1 ? "table differs" : "tables differ");
        addCount(parts, identical, "identical");
        addCount(parts, result.tables().size() - differing - identical, "partly unchecked");
        addCount(parts, result.skipped().size(), "not previewed");
        addCount(parts, result.failures().size(), "failed to build");
        long failed = withStatus(result, RuleStatus.FAILED).size();
        long passed = withStatus(result, RuleStatus.PASSED).size();
        addCount(parts, failed, failed == 1 ? "check failed" : "checks failed");
        addCount(parts, passed, passed == 1 ? "check passed" : "checks passed");
        long unchecked = withStatus(result, RuleStatus.UNCHECKED).size();
        addCount(parts, unchecked, unchecked == 1 ? "check not run" : "checks not run");
        return "%s: %s."
                .formatted(
                        isComplete(result) ? "Preview" : "Incomplete preview",
                        parts.isEmpty() ? "the change reaches no table" : String.join(", ", parts));
    }

    /** Whether all that the change reaches was built, and found to be either identical or different. */
    static boolean isComplete(PreviewResult result) {
        return result.skipped().isEmpty()
                && result.failures().isEmpty()
                && result.tables().stream().allMatch(table -> differs(table) || isIdentical(table));
    }

    /** Whether any table's data or columns differ. */
    public static boolean differs(PreviewResult result) {
        return result.tables().stream().anyMatch(PreviewText::differs);
    }

    static boolean differs(ComparedTable table) {
        return table.comparison().differs();
    }

    static boolean isIdentical(ComparedTable table) {
        return table.comparison().isIdentical();
    }

    static List<RuleResult> withStatus(PreviewResult result, RuleStatus status) {
        return result.checks().stream()
                .filter(check -> check.status() == status)
                .toList();
    }

    private static long count(PreviewResult result, Predicate<ComparedTable> condition) {
        return result.tables().stream().filter(condition).count();
    }

    private static void addCount(List<String> parts, long count, String words) {
        if (count > 0) {
            parts.add(count + " " + words);
        }
    }

    static List<String> skipped(PreviewResult result, TerminalStyle style) {
        return TextTable.align(result.skipped().stream()
                .map(skipped -> List.of(
                        style.bold(TerminalStyle.printableLine(skipped.node())) + " ",
                        style.yellow(Messages.joinLines(
                                skipped.reason().startsWith("not previewed")
                                        ? skipped.reason()
                                        : "skipped: " + skipped.reason()))))
                .toList());
    }

    static List<String> failures(PreviewResult result, TerminalStyle style) {
        return result.failures().stream()
                .map(failure -> style.red(TerminalStyle.printableLine(failure.node()) + " failed to build:") + " "
                        + TerminalStyle.printable(Messages.joinLines(failure.message())))
                .toList();
    }

    static List<String> checks(List<RuleResult> checks, TerminalStyle style) {
        return TextTable.align(checks.stream()
                .map(check -> List.of(
                        switch (check.status()) {
                            case PASSED -> style.green("ok");
                            case FAILED -> style.red("FAILED");
                            case UNCHECKED -> style.yellow("unchecked");
                        },
                        TerminalStyle.printableLine(
                                check.table() + (check.gate().isEmpty() ? "" : " (gate " + check.gate() + ")")),
                        TerminalStyle.printableLine(check.title()),
                        TerminalStyle.printableLine(check.observed())))
                .toList());
    }

    static List<String> notes(PreviewResult result, TerminalStyle style) {
        List<String> notes = new ArrayList<>();
        for (ComparedTable table : result.tables()) {
            table.comparison().notes().forEach(note -> notes.add(table.name() + ": " + note));
        }
        notes.addAll(result.notes());
        if (!result.keptSchemas().isEmpty()) {
            notes.add("the scratch schemas are kept, until a preview finds them over a day old: "
                    + Messages.longList(result.keptSchemas()));
        }
        return notes.stream()
                .map(note -> style.cyan("note:") + " " + TerminalStyle.printableLine(note))
                .toList();
    }
}
