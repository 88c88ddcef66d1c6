package dev.dagctl.output;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dagctl.account.QueryResult;
import dev.dagctl.common.Json;
import dev.dagctl.model.result.ResultColumn;
import dev.dagctl.output.text.CellFormat;
import dev.dagctl.output.text.TerminalStyle;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Formats the result of a SQL statement as a text table, JSON or CSV. */
public final class QueryResultView {
    /** A longer value is printed whole, but does not widen its column for every other row. */
    private static final int MAX_COLUMN_WIDTH = 120;

    private static final String DML_COUNT = "number of ";
    private static final String GAP = "  ";
    private static final Set<String> NUMBER_TYPES = Set.of("NUMBER", "FLOAT", "DECFLOAT");
    private static final Pattern NEEDS_QUOTES = Pattern.compile("[,\"\r\n]|^\\s|\\s\\z|^\\z");

    /** Matches the start of a spreadsheet formula. A signed number or a lone sign is not one. */
    private static final Pattern FORMULA = Pattern.compile("(?![-+][\\d.]*+\\z)\\s*+[-+=@]");

    private static final Pattern TWO_CELLS_WIDE =
            Pattern.compile("[\\p{IsHan}\\p{IsHiragana}\\p{IsKatakana}\\p{IsHangul}\\x{1F300}-\\x{1FAFF}]");

    private QueryResultView() {}

    public static String text(QueryResult result, TerminalStyle style) {
        List<ResultColumn> columns = result.columns();
        // Snowflake returns a single status message for DDL, which reads better without a table around it.
        if (names(result).equals(List.of("status")) && result.cells().size() == 1) {
            return displayed(result.cells().get(0).get(0));
        }
        if (result.cells().size() == 1 && names(result).stream().allMatch(name -> name.startsWith(DML_COUNT))) {
            return counts(result);
        }
        List<String> header =
                names(result).stream().map(QueryResultView::displayed).toList();
        List<List<String>> rows = result.cells().stream()
                .map(row -> row.stream().map(QueryResultView::displayed).toList())
                .toList();
        int[] widths = new int[columns.size()];
        widen(widths, header);
        rows.forEach(row -> widen(widths, row));

        StringJoiner table = new StringJoiner("\n");
        table.add(style.bold(lines(header, widths, columns)));
        table.add(style.faint(IntStream.of(widths).mapToObj("-"::repeat).collect(Collectors.joining(GAP))));
        rows.forEach(row -> table.add(lines(row, widths, columns)));
        return rows.isEmpty() ? table + "\n(no rows)" : table.toString();
    }

    /** Formats the row counts of a DML statement, as in {@code rows inserted: 3, rows updated: 0}. */
    private static String counts(QueryResult result) {
        return IntStream.range(0, result.columns().size())
                .mapToObj(index -> "%s: %s"
                        .formatted(
                                displayed(names(result).get(index).substring(DML_COUNT.length())),
                                displayed(result.cells().get(0).get(index))))
                .collect(Collectors.joining(", "));
    }

    public static JsonNode json(QueryResult result) {
        ObjectNode json = Json.object();
        json.set("columns", Json.texts(names(result)));
        ArrayNode rows = json.putArray("rows");
        for (List<@Nullable Object> cells : result.cells()) {
            ArrayNode row = rows.addArray();
            cells.forEach(cell -> row.add(CellFormat.json(cell)));
        }
        return json;
    }

    /** Like {@link #verbatimCsv}, but puts an apostrophe before text that a spreadsheet would run as a formula. */
    public static String csv(QueryResult result) {
        return csv(
                result,
                cell -> field(
                        cell instanceof String text && FORMULA.matcher(text).lookingAt() ? "'" + text : cell));
    }

    /** Every line ends in a newline. NULL is an empty field, and an empty string is a pair of quotes. */
    public static String verbatimCsv(QueryResult result) {
        return csv(result, QueryResultView::field);
    }

    private static String csv(QueryResult result, Function<@Nullable Object, String> field) {
        StringBuilder csv = new StringBuilder();
        csv.append(names(result).stream().map(field).collect(Collectors.joining(",", "", "\n")));
        for (List<@Nullable Object> row : result.cells()) {
            csv.append(row.stream().map(field).collect(Collectors.joining(",", "", "\n")));
        }
        return csv.toString();
    }

    private static String field(@Nullable Object cell) {
        if (cell == null) {
            return "";
        }
        String text = CellFormat.text(cell);
        return NEEDS_QUOTES.matcher(text).find() ? '"' + text.replace("\"", "\"\"") + '"' : text;
    }

    private static List<String> names(QueryResult result) {
        return result.columns().stream().map(ResultColumn::name).toList();
    }

    private static void widen(int[] widths, List<String> row) {
        for (int index = 0; index < widths.length; index++) {
            int widest = row.get(index)
                    .lines()
                    .mapToInt(QueryResultView::width)
                    .max()
                    .orElse(1);
            widths[index] = Math.max(widths[index], Math.min(widest, MAX_COLUMN_WIDTH));
        }
    }

    /** Formats one row. It takes as many lines as its tallest value. */
    private static String lines(List<String> row, int[] widths, List<ResultColumn> columns) {
        List<List<String>> cells =
                row.stream().map(cell -> cell.lines().toList()).toList();
        int height = cells.stream().mapToInt(List::size).max().orElse(0);
        List<String> lines = new ArrayList<>();
        for (int line = 0; line < height; line++) {
            StringJoiner joined = new StringJoiner(GAP);
            for (int index = 0; index < widths.length; index++) {
                String text = line < cells.get(index).size() ? cells.get(index).get(line) : "";
                String padding = " ".repeat(Math.max(0, widths[index] - width(text)));
                joined.add(NUMBER_TYPES.contains(columns.get(index).type()) ? padding + text : text + padding);
            }
            lines.add(joined.toString().stripTrailing());
        }
        return String.join("\n", lines);
    }

    private static int width(String text) {
        return text.codePointCount(0, text.length())
                + (int) TWO_CELLS_WIDE.matcher(text).results().count();
    }

    private static String displayed(@Nullable Object cell) {
        return cell == null
                ? "NULL"
                : TerminalStyle.printable(CellFormat.text(cell)).replace("\t", "    ");
    }
}
