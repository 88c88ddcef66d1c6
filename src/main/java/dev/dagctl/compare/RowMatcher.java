package dev.dagctl.compare;

import dev.dagctl.compare.RowDifference.CellPair;
import dev.dagctl.compare.RowDifference.Change;
import dev.dagctl.sql.name.Identifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Compares two small sets of rows that are in memory and have no key. As in {@link TableComparer}, equal rows cancel
 * out copy for copy, and floats have a tolerance. Of the rest, the most similar rows are paired as changed.
 */
public final class RowMatcher {

    /** Pairing compares every row with every other, so it is limited to this many rows before, and pairs. */
    private static final int MAX_PAIRED = 1000;

    private static final int MAX_PAIRS = 1_000_000;

    /**
     * A row that differs.
     *
     * @param indexBefore its position among the rows before, or -1 if it is added
     */
    public record UnmatchedRow(int indexBefore, RowDifference difference) {}

    private record Candidate(int before, int after, int equalCells, double score) {}

    private final List<Identifier> columns;
    private final List<List<@Nullable Object>> before;
    private final List<List<@Nullable Object>> after;
    private final SortedSet<Integer> leftBefore = new TreeSet<>();
    private final SortedSet<Integer> leftAfter = new TreeSet<>();

    private RowMatcher(
            List<Identifier> columns, List<List<@Nullable Object>> before, List<List<@Nullable Object>> after) {
        this.columns = columns;
        this.before = before;
        this.after = after;
    }

    /** Returns the changed rows, then the removed and the added ones. Cells other than floats are compared with equals. */
    public static List<UnmatchedRow> differences(
            List<Identifier> columns, List<List<@Nullable Object>> before, List<List<@Nullable Object>> after) {
        RowMatcher matcher = new RowMatcher(columns, before, after);
        matcher.cancelEqualRows();
        List<UnmatchedRow> rows = matcher.pairSimilarRows();
        rows.addAll(matcher.oneSided(Change.REMOVED));
        rows.addAll(matcher.oneSided(Change.ADDED));
        return rows;
    }

    private void cancelEqualRows() {
        Map<List<@Nullable Object>, Deque<Integer>> waiting = new HashMap<>();
        for (int index = 0; index < before.size(); index++) {
            waiting.computeIfAbsent(rounded(before.get(index)), unused -> new ArrayDeque<>())
                    .add(index);
        }
        for (int index = 0; index < after.size(); index++) {
            Deque<Integer> equal = waiting.get(rounded(after.get(index)));
            if (equal == null || equal.poll() == null) {
                leftAfter.add(index);
            }
        }
        waiting.values().forEach(leftBefore::addAll);
    }

    private List<UnmatchedRow> pairSimilarRows() {
        List<Map<@Nullable Object, Integer>> frequencies = new ArrayList<>();
        for (int column = 0; column < columns.size() && !leftBefore.isEmpty(); column++) {
            Map<@Nullable Object, Integer> counts = new HashMap<>();
            for (List<@Nullable Object> row : after) {
                counts.merge(row.get(column), 1, Integer::sum);
            }
            frequencies.add(counts);
        }
        boolean pairAny = columns.size() == 1 && leftBefore.size() == leftAfter.size();
        List<Integer> others = leftAfter.stream()
                .limit(MAX_PAIRS / Math.max(1, Math.min(leftBefore.size(), MAX_PAIRED)))
                .toList();
        List<Candidate> candidates = leftBefore.stream()
                .limit(MAX_PAIRED)
                .flatMap(one -> others.stream().map(other -> candidate(one, other, frequencies)))
                .filter(pair -> pairAny || pair.equalCells() * 2 >= columns.size() || pair.score() >= 1)
                .sorted(Comparator.comparing((Candidate pair) -> pair.equalCells() == columns.size())
                        .thenComparingDouble(Candidate::score)
                        .reversed())
                .toList();
        List<UnmatchedRow> changed = new ArrayList<>();
        for (Candidate pair : candidates) {
            if (leftBefore.contains(pair.before()) && leftAfter.remove(pair.after())) {
                leftBefore.remove(pair.before());
                if (pair.equalCells() < columns.size()) {
                    changed.add(new UnmatchedRow(
                            pair.before(),
                            difference(Change.CHANGED, 1, before.get(pair.before()), after.get(pair.after()))));
                }
            }
        }
        changed.sort(Comparator.comparingInt(UnmatchedRow::indexBefore));
        return changed;
    }

    /** A rare value in common, such as an id, says more than a frequent one. Ids also tend to come first. */
    private Candidate candidate(int one, int other, List<Map<@Nullable Object, Integer>> frequencies) {
        int equalCells = 0;
        double score = 0;
        for (int column = 0; column < columns.size(); column++) {
            Object value = after.get(other).get(column);
            if (areEqual(before.get(one).get(column), value)) {
                equalCells++;
                score += value == null
                        ? 0
                        : (column == 0 ? 1.5 : 0.9) / frequencies.get(column).getOrDefault(value, 1);
            }
        }
        return new Candidate(one, other, equalCells, score);
    }

    /** Lists the rows that are left on one side, with equal rows as one. */
    private List<UnmatchedRow> oneSided(Change change) {
        boolean removed = change == Change.REMOVED;
        Map<List<@Nullable Object>, List<Integer>> copies = (removed ? leftBefore : leftAfter)
                .stream()
                        .collect(Collectors.groupingBy(
                                (removed ? before : after)::get, LinkedHashMap::new, Collectors.toList()));
        List<@Nullable Object> none = Collections.nCopies(columns.size(), null);
        List<UnmatchedRow> rows = new ArrayList<>();
        copies.forEach((row, indexes) -> rows.add(new UnmatchedRow(
                removed ? indexes.get(0) : -1,
                difference(change, indexes.size(), removed ? row : none, removed ? none : row))));
        return rows;
    }

    private RowDifference difference(
            Change change, int copies, List<@Nullable Object> one, List<@Nullable Object> other) {
        return new RowDifference(
                change,
                copies,
                IntStream.range(0, columns.size())
                        .mapToObj(column -> new CellPair(
                                columns.get(column),
                                one.get(column),
                                other.get(column),
                                change == Change.CHANGED && !areEqual(one.get(column), other.get(column))))
                        .toList());
    }

    private static List<@Nullable Object> rounded(List<@Nullable Object> row) {
        List<@Nullable Object> cells = new ArrayList<>(row);
        cells.replaceAll(cell ->
                cell instanceof Double number && Double.isFinite(number) ? FloatTolerance.rounded(number) : cell);
        return cells;
    }

    private static boolean areEqual(@Nullable Object one, @Nullable Object other) {
        return Objects.equals(one, other)
                || (one instanceof Double first
                        && other instanceof Double second
                        && FloatTolerance.areEqual(first, second));
    }
}
