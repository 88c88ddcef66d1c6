package dev.dagctl.output.tests;

import dev.dagctl.common.Json;
import dev.dagctl.common.Messages;
import dev.dagctl.compare.RowDifference;
import dev.dagctl.compare.RowDifference.CellPair;
import dev.dagctl.output.text.TerminalStyle;
import dev.dagctl.output.text.TextTable;
import dev.dagctl.testing.run.CellValues;
import dev.dagctl.testing.run.TestProblem.WrongRow;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Formats the rows that differ from a test's expectation as one table, with each differing cell underlined. */
final class WrongRowsView {
    private static final int ROWS_OF_EACH_KIND = 8;
    private static final int MAX_CELL = 40;
    private static final int MAX_WIDTH = 90;

    /** How much of a long value is shown before the place where it differs. */
    private static final int LEADING_CONTEXT = 15;

    private WrongRowsView() {}

    static List<String> lines(List<WrongRow> all, TerminalStyle style) {
        List<WrongRow> shown = new ArrayList<>();
        List<String> omissions = new ArrayList<>();
        for (RowDifference.Change change : RowDifference.Change.values()) {
            List<WrongRow> ofKind = all.stream()
                    .filter(row -> row.difference().change() == change)
                    .toList();
            shown.addAll(ofKind.subList(0, Math.min(ofKind.size(), ROWS_OF_EACH_KIND)));
            long more = ofKind.stream()
                    .skip(ROWS_OF_EACH_KIND)
                    .mapToLong(row -> row.difference().copies())
                    .sum();
            if (more > 0) {
                omissions.add(Messages.count(more, "more " + label(change) + " row"));
            }
        }
        List<CellPair> header = all.get(0).difference().cells();
        List<Integer> columns = columnsThatFit(shown);
        if (columns.size() < header.size()) {
            omissions.add(Messages.count(header.size() - columns.size(), "more column"));
        }
        List<List<String>> table = new ArrayList<>();
        table.add(line(
                "",
                columns.stream()
                        .map(column -> style.bold(header.get(column).column().toString())),
                ""));
        shown.forEach(row -> table.addAll(lines(row, columns, style)));
        List<String> lines = new ArrayList<>(TextTable.align(table));
        if (!omissions.isEmpty()) {
            lines.add(style.faint("not shown: " + String.join(", ", omissions)));
        }
        return lines;
    }

    private static List<List<String>> lines(WrongRow row, List<Integer> columns, TerminalStyle style) {
        RowDifference difference = row.difference();
        List<CellPair> cells = columns.stream().map(difference.cells()::get).toList();
        String remark = Stream.of(
                        difference.copies() > 1 ? difference.copies() + " times" : "",
                        row.line() > 0 ? "line " + row.line() : "")
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining(", "));
        String after = remark.isEmpty() ? "" : style.faint("(" + remark + ")");
        return switch (difference.change()) {
            case REMOVED ->
                List.of(line(style.green("missing"), cells.stream().map(cell -> style.green(expected(cell))), after));
            case ADDED ->
                List.of(line(style.red("unexpected"), cells.stream().map(cell -> style.red(actual(cell))), after));
            case CHANGED ->
                List.of(
                        line(
                                "expected",
                                cells.stream()
                                        .map(cell -> cell.differs()
                                                ? style.green(expected(cell))
                                                : style.faint(expected(cell))),
                                after),
                        line(
                                "actual",
                                cells.stream()
                                        .map(cell ->
                                                cell.differs() ? style.red(actual(cell)) : style.faint(actual(cell))),
                                ""),
                        line(
                                "",
                                cells.stream().map(cell -> cell.differs() ? style.red("^".repeat(width(cell))) : ""),
                                ""));
        };
    }

    private static List<String> line(String label, Stream<String> cells, String remark) {
        return Stream.of(Stream.of(label), cells, Stream.of(remark))
                .flatMap(Function.identity())
                .toList();
    }

    /** Keeps every column with a difference, and as many of the others as fit in a terminal. */
    private static List<Integer> columnsThatFit(List<WrongRow> rows) {
        SortedSet<Integer> kept = new TreeSet<>();
        int room = MAX_WIDTH;
        for (boolean differing : List.of(true, false)) {
            for (int column = 0; column < rows.get(0).difference().cells().size(); column++) {
                int index = column;
                List<CellPair> cells = rows.stream()
                        .map(row -> row.difference().cells().get(index))
                        .toList();
                int width = 2
                        + Math.max(
                                cells.get(0).column().toString().length(),
                                cells.stream()
                                        .mapToInt(WrongRowsView::width)
                                        .max()
                                        .orElse(0));
                if (cells.stream().anyMatch(CellPair::differs) == differing
                        && (differing || column == 0 || width <= room)) {
                    kept.add(column);
                    room -= width;
                }
            }
        }
        return List.copyOf(kept);
    }

    private static String label(RowDifference.Change change) {
        return switch (change) {
            case CHANGED -> "differing";
            case REMOVED -> "missing";
            case ADDED -> "unexpected";
        };
    }

    private static int width(CellPair cell) {
        return Stream.of(expected(cell), actual(cell))
                .mapToInt(text -> text.codePointCount(0, text.length()))
                .max()
                .orElse(0);
    }

    private static String expected(CellPair cell) {
        return cut(text(cell.before()), cell);
    }

    private static String actual(CellPair cell) {
        return cut(text(cell.after()), cell);
    }

    /** Shortens a long value, so that the first place in which the two sides differ stays in view. */
    private static String cut(String text, CellPair cell) {
        int[] before = text(cell.before()).codePoints().toArray();
        int[] after = text(cell.after()).codePoints().toArray();
        int[] value = text.codePoints().toArray();
        int mismatch = cell.differs() ? Arrays.mismatch(before, after) : 0;
        int from = Math.max(before.length, after.length) > MAX_CELL && mismatch > 2 * LEADING_CONTEXT
                ? mismatch - LEADING_CONTEXT
                : 0;
        int to = Math.min(value.length, from + MAX_CELL);
        return (from > 0 ? "..." : "") + new String(value, from, to - from) + (to < value.length ? "..." : "");
    }

    /** Text is quoted, and what cannot be seen in it is escaped, so that no two different values look the same. */
    private static String text(@Nullable Object value) {
        if (value == null) {
            return "NULL";
        }
        String text =
                value instanceof String plain ? Json.object().textNode(plain).toString() : CellValues.text(value);
        boolean isDecomposed = !Normalizer.isNormalized(text, Normalizer.Form.NFC);
        return text.codePoints()
                .mapToObj(character -> (isInvisible(character)
                                || (isDecomposed && Character.getType(character) == Character.NON_SPACING_MARK))
                        ? "\\u%04x".formatted(character)
                        : Character.toString(character))
                .collect(Collectors.joining());
    }

    private static boolean isInvisible(int character) {
        return character != ' '
                && (Character.isSpaceChar(character)
                        || Character.isISOControl(character)
                        || Character.getType(character) == Character.FORMAT);
    }
}
