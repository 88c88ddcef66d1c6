package dev.dagctl.output.preview;

import dev.dagctl.common.Messages;
import dev.dagctl.compare.RowDifference;
import dev.dagctl.compare.RowDifference.CellPair;
import dev.dagctl.output.text.CellFormat;
import dev.dagctl.output.text.TerminalStyle;
import dev.dagctl.preview.PreviewResult.ComparedTable;
import dev.dagctl.sql.name.Identifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Formats the sample rows of a preview, one on each line. A changed row shows only its key and what differs. */
final class SampleLines {
    private static final int MAX_VALUE_LENGTH = 60;

    /** How much of the start that two long values share is shown before their first difference. */
    private static final int CONTEXT_LENGTH = 20;

    private SampleLines() {}

    static List<String> of(List<ComparedTable> tables, TerminalStyle style) {
        List<String> lines = new ArrayList<>();
        for (ComparedTable table : tables) {
            List<RowDifference> samples = table.comparison().samples();
            if (!samples.isEmpty()) {
                if (!lines.isEmpty()) {
                    lines.add("");
                }
                lines.add(style.bold("Samples of " + TerminalStyle.printableLine(table.name())));
                samples.forEach(
                        row -> lines.add("  " + line(row, table.comparison().key(), style)));
            }
        }
        return lines;
    }

    private static String line(RowDifference row, List<Identifier> key, TerminalStyle style) {
        String copies = row.copies() > 1 ? " (%s times)".formatted(TableChangeLines.number(row.copies())) : "";
        return switch (row.change()) {
            case ADDED -> style.green("+") + " " + cells(row.cells(), cell -> value(cell.after(), 0)) + copies;
            case REMOVED -> style.red("-") + " " + cells(row.cells(), cell -> value(cell.before(), 0)) + copies;
            case CHANGED ->
                "%s %s: %s"
                        .formatted(
                                style.yellow("~"),
                                cells(row.cells().subList(0, key.size()), cell -> value(cell.after(), 0)),
                                cells(
                                        row.cells().stream()
                                                .filter(CellPair::differs)
                                                .toList(),
                                        SampleLines::change));
        };
    }

    private static String cells(List<CellPair> cells, Function<CellPair, String> value) {
        return cells.stream()
                .map(cell -> TableChangeLines.displayName(cell.column()) + " " + value.apply(cell))
                .collect(Collectors.joining(", "));
    }

    private static String change(CellPair cell) {
        int skipped = 0;
        if (cell.before() instanceof String old && cell.after() instanceof String now) {
            int shared =
                    Arrays.mismatch(old.codePoints().toArray(), now.codePoints().toArray());
            skipped = shared > 2 * CONTEXT_LENGTH ? shared - CONTEXT_LENGTH : 0;
        }
        return value(cell.before(), skipped) + " -> " + value(cell.after(), skipped);
    }

    /** Text is quoted, so that NULL, an empty string and a trailing space can be told apart. */
    private static String value(@Nullable Object cell, int skipped) {
        if (cell instanceof String text) {
            String rest = (skipped > 0 ? "..." : "") + text.substring(text.offsetByCodePoints(0, skipped));
            String shown = Messages.truncate(rest, MAX_VALUE_LENGTH)
                    .replace("\r", "\\r")
                    .replace("\n", "\\n")
                    .replace("\t", "\\t");
            return "'" + TerminalStyle.printable(shown) + "'";
        }
        return cell == null ? "NULL" : CellFormat.text(cell);
    }
}
