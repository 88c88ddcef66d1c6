package dev.dagctl.compare;

import dev.dagctl.account.QueryResult;
import dev.dagctl.compare.RowDifference.CellPair;
import dev.dagctl.compare.RowDifference.Change;
import dev.dagctl.model.result.Row;
import java.util.List;

/** Reads the rows that {@link DifferenceQueries} fetches. */
final class SampleReader {
    private SampleReader() {}

    static List<RowDifference> unmatched(QueryResult result, List<ComparedColumn> columns) {
        return result.rows().stream().map(row -> unmatched(row, columns)).toList();
    }

    static List<RowDifference> pairs(QueryResult result, List<ComparedColumn> columns) {
        return result.rows().stream().map(row -> pair(row, columns)).toList();
    }

    private static RowDifference unmatched(Row row, List<ComparedColumn> columns) {
        long weight = row.number("WEIGHT");
        List<CellPair> cells = columns.stream()
                .map(column -> {
                    Object value = row.cell(column.shownAlias().toString());
                    return new CellPair(column.name(), weight < 0 ? value : null, weight > 0 ? value : null, false);
                })
                .toList();
        return new RowDifference(weight < 0 ? Change.REMOVED : Change.ADDED, Math.abs(weight), cells);
    }

    private static RowDifference pair(Row row, List<ComparedColumn> columns) {
        List<CellPair> cells = columns.stream()
                .map(column -> new CellPair(
                        column.name(),
                        row.cell(column.alias("OLD").toString()),
                        row.cell(column.alias("NEW").toString()),
                        Boolean.parseBoolean(row.text(column.alias("DIFFERS").toString()))))
                .toList();
        if (row.number("WEIGHT") > 0) {
            return new RowDifference(Change.ADDED, 1, cells);
        }
        return new RowDifference(row.number("WEIGHT") < 0 ? Change.REMOVED : Change.CHANGED, 1, cells);
    }
}
