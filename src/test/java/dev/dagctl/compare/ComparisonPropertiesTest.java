package dev.dagctl.compare;

import static dev.dagctl.compare.ComparisonFixture.names;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Compares random tables, and checks the counts against a plain computation in memory. A cell is an index into its
 * column's values, which are listed in ascending order. Use -Dcomparisons=500 for more seeds.
 */
class ComparisonPropertiesTest {
    private static final List<String> COLUMNS = List.of("K", "N", "S", "F");

    /** The spellings that a semicolon separates are one value. */
    private static final List<List<String>> VALUES = List.of(
            List.of("-1", "0", "1", "2", "3", "4", "NULL"),
            List.of("-1", "0", "100", "NULL"),
            List.of("''", "'A'", "'a'", "NULL"),
            List.of("'-inf'", "'0';'-0.0'", "'0.3';'0.30000000000000004';'0.29999999999999993'", "'NaN'", "NULL"));

    private static final Comparator<List<Integer>> BY_VALUES =
            (one, other) -> Arrays.compare(one.toArray(Integer[]::new), other.toArray(Integer[]::new));

    @RegisterExtension
    static final ComparisonFixture ACCOUNT = new ComparisonFixture();

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("comparisons", 12));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void countsEqualThoseComputedInMemory(int seed) {
        Random random = new Random(seed * 7919L);
        boolean hasKey = seed % 3 != 0;
        boolean uniqueKey = seed % 3 == 1;
        List<List<Integer>> before = new ArrayList<>();
        List<List<Integer>> after = new ArrayList<>();
        for (int index = 0; index < (uniqueKey ? VALUES.get(0).size() : 25); index++) {
            List<Integer> row = new ArrayList<>(
                    VALUES.stream().map(values -> random.nextInt(values.size())).toList());
            row.set(0, uniqueKey ? index : row.get(0));
            List<Integer> edited = new ArrayList<>(row);
            int column = 1 + random.nextInt(COLUMNS.size() - 1);
            edited.set(column, random.nextInt(VALUES.get(column).size()));
            before.addAll(Collections.nCopies(copies(random, uniqueKey), row));
            after.addAll(Collections.nCopies(copies(random, uniqueKey), random.nextBoolean() ? row : edited));
        }

        TableComparison result = ACCOUNT.compare(
                query(before, random),
                query(after, random),
                ComparisonOptions.DEFAULT
                        .withKey(hasKey ? names("k") : List.of())
                        .withSamples(100));

        Map<String, Long> actual = new TreeMap<>(
                Map.of("ADDED", result.added(), "REMOVED", result.removed(), "CHANGED", result.changed()));
        Map<String, Long> sampled = result.samples().stream()
                .collect(Collectors.toMap(row -> row.change().name(), RowDifference::copies, Long::sum));
        result.columns().forEach(column -> actual.put(column.name().name(), column.rowsChanged()));
        actual.values().removeIf(count -> count == 0);
        assertThat(actual).isEqualTo(expected(before, after, hasKey));
        actual.keySet().removeAll(COLUMNS);
        assertThat(sampled).isEqualTo(actual);
    }

    private static int copies(Random random, boolean uniqueKey) {
        return uniqueKey ? Math.min(1, random.nextInt(6)) : random.nextInt(3);
    }

    private static Map<String, Long> expected(List<List<Integer>> before, List<List<Integer>> after, boolean hasKey) {
        List<List<Integer>> removed =
                new ArrayList<>(before.stream().sorted(BY_VALUES).toList());
        List<List<Integer>> added =
                new ArrayList<>(after.stream().sorted(BY_VALUES).toList());
        before.forEach(added::remove);
        after.forEach(removed::remove);
        Map<String, Long> counts = new TreeMap<>();
        for (List<Integer> old : removed) {
            List<List<Integer>> sameKey = added.stream()
                    .filter(row -> hasKey && row.get(0).equals(old.get(0)))
                    .toList();
            counts.merge(sameKey.isEmpty() ? "REMOVED" : "CHANGED", 1L, Long::sum);
            if (!sameKey.isEmpty()) {
                added.remove(sameKey.get(0));
                IntStream.range(0, COLUMNS.size())
                        .filter(column -> !old.get(column).equals(sameKey.get(0).get(column)))
                        .forEach(column -> counts.merge(COLUMNS.get(column), 1L, Long::sum));
            }
        }
        added.forEach(row -> counts.merge("ADDED", 1L, Long::sum));
        return counts;
    }

    /** Returns the rows as a query, with its columns in a random order and N of a random type. */
    private static String query(List<List<Integer>> rows, Random random) {
        String type = List.of("NUMBER(38,0)", "NUMBER(38,2)", "NUMBER(9,3)").get(random.nextInt(3));
        List<String> items =
                new ArrayList<>(List.of("k::NUMBER AS k", "n::" + type + " AS n", "s::VARCHAR AS s", "f::FLOAT AS f"));
        Collections.shuffle(items, random);
        List<String> tuples = new ArrayList<>();
        for (List<Integer> row : rows) {
            tuples.add(IntStream.range(0, COLUMNS.size())
                    .mapToObj(column -> VALUES.get(column).get(row.get(column)).split(";", -1))
                    .map(spellings -> spellings[random.nextInt(spellings.length)])
                    .collect(Collectors.joining(", ", "(", ")")));
        }
        return "SELECT %s FROM VALUES %s AS t (k, n, s, f)"
                .formatted(String.join(", ", items), String.join(", ", tuples));
    }
}
