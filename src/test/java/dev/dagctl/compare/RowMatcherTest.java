package dev.dagctl.compare;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.sql.name.Identifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class RowMatcherTest {
    private static final List<Identifier> COLUMNS =
            Stream.of("A", "B", "C").map(Identifier::new).toList();

    @Test
    void applyingTheDifferencesTurnsOneSideIntoTheOther() {
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            List<List<@Nullable Object>> before = rows(random);
            List<List<@Nullable Object>> after = rows(random);
            List<List<@Nullable Object>> patched = new ArrayList<>(before);
            for (RowMatcher.UnmatchedRow row : RowMatcher.differences(COLUMNS, before, after)) {
                RowDifference difference = row.difference();
                for (int copy = 0; copy < difference.copies(); copy++) {
                    if (difference.change() != RowDifference.Change.ADDED) {
                        assertThat(patched.remove(before.get(row.indexBefore())))
                                .as("seed %s", seed)
                                .isTrue();
                    }
                    if (difference.change() != RowDifference.Change.REMOVED) {
                        List<@Nullable Object> cells = new ArrayList<>();
                        difference.cells().forEach(cell -> cells.add(cell.after()));
                        patched.add(cells);
                    }
                }
            }
            assertThat(patched).as("seed %s", seed).containsExactlyInAnyOrderElementsOf(after);
            assertThat(RowMatcher.differences(COLUMNS, patched, after)).isEmpty();
        }
    }

    @Test
    void pairsRowsByTheirIdRatherThanByCommonValues() {
        List<RowMatcher.UnmatchedRow> rows = RowMatcher.differences(
                COLUMNS,
                List.of(List.of(1, "paid", 10), List.of(2, "paid", 20)),
                List.of(List.of(2, "paid", 10), List.of(1, "paid", 20)));
        assertThat(rows)
                .hasSize(2)
                .allSatisfy(row -> assertThat(row.difference().cells())
                        .map(RowDifference.CellPair::differs)
                        .containsExactly(false, false, true));
    }

    @Test
    void findsTheNearestRowAmongThousands() {
        List<List<@Nullable Object>> after = new ArrayList<>();
        for (int id = 0; id < 3000; id++) {
            after.add(List.of(id, "paid", 1));
        }
        RowDifference first = RowMatcher.differences(COLUMNS, List.of(List.of(2999, "paid", 2)), after)
                .get(0)
                .difference();
        assertThat(first.cells()).map(RowDifference.CellPair::differs).containsExactly(false, false, true);
    }

    @Test
    void floatsAreEqualOnlyWithinTheTolerance() {
        List<List<@Nullable Object>> expected = List.of(List.of(0.3, 0.0, Double.NaN));
        assertThat(RowMatcher.differences(COLUMNS, expected, List.of(List.of(0.3 + 1e-13, -0.0, Double.NaN))))
                .isEmpty();
        assertThat(RowMatcher.differences(COLUMNS, expected, List.of(List.of(0.3 + 1e-9, 0.0, Double.NaN))))
                .hasSize(1);
    }

    private static List<List<@Nullable Object>> rows(Random random) {
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (int count = random.nextInt(8); count > 0; count--) {
            rows.add(Arrays.asList(random.nextInt(3), random.nextBoolean() ? null : "x", random.nextInt(2)));
        }
        return rows;
    }
}
