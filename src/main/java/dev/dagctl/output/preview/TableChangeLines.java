package dev.dagctl.output.preview;

import dev.dagctl.compare.ColumnComparison;
import dev.dagctl.compare.TableComparison;
import dev.dagctl.output.text.TerminalStyle;
import dev.dagctl.output.text.TextTable;
import dev.dagctl.preview.PreviewResult.ComparedTable;
import dev.dagctl.preview.PreviewResult.Presence;
import dev.dagctl.sql.name.Identifier;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Formats each compared table as one line of row counts, with a line below it for each column that differs. */
final class TableChangeLines {
    private static final String INDENT = "  ";
    private static final int PERCENT_DIGITS = 3;

    /** Later digits of a sum of floats depend on the order of the rows. */
    private static final int SUM_DIGITS = 12;

    /** A line with a detail is aligned with the others. One without is printed as it is. */
    private record Line(String label, String detail) {}

    private TableChangeLines() {}

    static List<String> of(List<ComparedTable> tables, TerminalStyle style) {
        List<Line> lines = new ArrayList<>();
        for (ComparedTable table : tables) {
            lines.add(new Line(style.bold(TerminalStyle.printableLine(table.name())), rowCounts(table, style)));
            if (table.presence() == Presence.BOTH) {
                addColumns(lines, table.comparison(), style);
            }
        }
        List<String> aligned = TextTable.align(lines.stream()
                .map(line -> line.detail().isEmpty() ? List.<String>of() : List.of(line.label() + " ", line.detail()))
                .toList());
        List<String> text = new ArrayList<>();
        for (Line line : lines) {
            text.add(line.detail().isEmpty() ? line.label() : aligned.get(text.size()));
        }
        return text;
    }

    private static String rowCounts(ComparedTable table, TerminalStyle style) {
        TableComparison counts = table.comparison();
        if (table.presence() != Presence.BOTH) {
            return table.presence() == Presence.ADDED
                    ? style.green("new; " + rows(counts.rowsAfter()))
                    : style.red("removed; had " + rows(counts.rowsBefore()));
        }
        if (counts.isIdentical()) {
            return style.faint("identical");
        }
        List<String> parts = new ArrayList<>();
        if (counts.added() > 0) {
            parts.add(style.green(number(counts.added()) + " added"));
        }
        if (counts.removed() > 0) {
            parts.add(style.red(number(counts.removed()) + " removed"));
        }
        if (counts.changed() > 0) {
            parts.add(style.yellow(number(counts.changed()) + " changed"));
        }
        boolean mayBeChanged = counts.key().isEmpty() && counts.added() > 0 && counts.removed() > 0;
        return "%s -> %s; %s%s"
                .formatted(
                        number(counts.rowsBefore()),
                        rows(counts.rowsAfter()),
                        parts.isEmpty() ? "no change in the compared columns" : String.join(", ", parts),
                        mayBeChanged ? style.faint(" (no key to match them by)") : "");
    }

    private static void addColumns(List<Line> lines, TableComparison counts, TerminalStyle style) {
        for (ColumnComparison column : counts.columns()) {
            String label = INDENT + displayName(column.name());
            if (!column.uncheckedReason().isEmpty()) {
                lines.add(new Line(label, style.yellow("unchecked: " + column.uncheckedReason())));
            } else if (column.rowsChanged() > 0) {
                long matched = counts.rowsAfter() - counts.added();
                lines.add(new Line(
                        label,
                        "%s (%s)%s"
                                .formatted(
                                        rows(column.rowsChanged()),
                                        percent(column.rowsChanged(), matched),
                                        column.sums()
                                                .map(TableChangeLines::sums)
                                                .orElse(""))));
            }
        }
        for (ColumnComparison column : counts.columns()) {
            structuralChange(column, style).ifPresent(change -> lines.add(new Line(INDENT + change, "")));
        }
        if (counts.reordered()) {
            lines.add(new Line(INDENT + style.yellow("~ the columns are in a different order"), ""));
        }
    }

    private static Optional<String> structuralChange(ColumnComparison column, TerminalStyle style) {
        String name = displayName(column.name());
        String types = column.typeBefore().equals(column.typeAfter())
                ? ""
                : " %s -> %s".formatted(column.typeBefore(), column.typeAfter());
        return switch (column.change()) {
            case ADDED -> Optional.of(style.green("+ %s %s".formatted(name, column.typeAfter())));
            case REMOVED -> Optional.of(style.red("- " + name));
            case RENAMED ->
                Optional.of(
                        style.yellow("~ %s renamed to %s%s".formatted(displayName(column.formerName()), name, types)));
            case RETYPED -> Optional.of(style.yellow("~ " + name + types));
            case UNCHECKED, VALUES -> Optional.empty();
        };
    }

    /** Unquoted names are shown in lower case, as in a plan. */
    static String displayName(Identifier column) {
        return TerminalStyle.printableLine(column.asWritten());
    }

    /** Never rounds a share to 0% or to 100%, which would say that no row or every row changed. */
    private static String percent(long part, long whole) {
        if (part == whole) {
            return "100%";
        }
        double share = 100.0 * part / whole;
        if (share < 0.1 || share > 99.9) {
            return share < 0.1 ? "<0.1%" : ">99.9%";
        }
        return String.format(Locale.ROOT, "%.1f%%", share);
    }

    private static String sums(ColumnComparison.Sums sums) {
        double growth = 100 * (sums.after() - sums.before()) / Math.abs(sums.before());
        String relative = Double.isFinite(growth)
                ? " (%s%s%%)".formatted(growth > 0 ? "+" : "", rounded(growth, PERCENT_DIGITS))
                : "";
        String before = rounded(sums.before(), SUM_DIGITS);
        String after = rounded(sums.after(), SUM_DIGITS);
        return before.equals(after)
                ? "; the sum stays " + after
                : "; sum %s -> %s%s".formatted(before, after, relative);
    }

    private static String rounded(double value, int significantDigits) {
        if (!Double.isFinite(value)) {
            return Double.toString(value);
        }
        BigDecimal number = BigDecimal.valueOf(value)
                .round(new MathContext(significantDigits))
                .stripTrailingZeros();
        return String.format(Locale.ROOT, "%,." + Math.max(0, number.scale()) + "f", number);
    }

    private static String rows(long count) {
        return number(count) + (count == 1 ? " row" : " rows");
    }

    static String number(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }
}
