package dev.dagctl.compare;

import dev.dagctl.compare.ComparedColumn.Side;
import dev.dagctl.sql.Sql;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The queries that count and fetch the rows in which two tables differ.
 *
 * <p>An old row has the WEIGHT -1 and a new row +1, so that equal rows cancel out in a sum. Only rows whose key is unique
 * are joined: a join on a key that repeats would multiply them.
 *
 * @param values the compared columns outside the key
 * @param forSamples whether the queries carry the values to show, beside those to compare
 */
record DifferenceQueries(
        RowSource before, RowSource after, List<ComparedColumn> key, List<ComparedColumn> values, boolean forSamples) {

    DifferenceQueries withShownValues() {
        return new DifferenceQueries(before, after, key, values, true);
    }

    /** Counts the ADDED and REMOVED rows of tables that have no key. */
    Sql countUnmatched() {
        return Sql.of(
                "SELECT SUM(GREATEST(WEIGHT, 0)) AS ADDED, SUM(GREATEST(-WEIGHT, 0)) AS REMOVED FROM (%s)", netRows());
    }

    /** Fetches the first distinct rows that only one side has, with their WEIGHT. */
    Sql fetchUnmatched(int limit) {
        Sql order = list(each(values, column -> column.alias("VALUE")));
        return Sql.of(
                "SELECT * FROM (%s) QUALIFY ROW_NUMBER() OVER (PARTITION BY SIGN(WEIGHT) ORDER BY %s) <= %s"
                        + " ORDER BY SIGN(WEIGHT), %s",
                netRows(), order, Sql.number(limit), order);
    }

    /** Counts the distinct KEYS of the new table. If that is its number of rows, the key is certainly unique. */
    Sql countNewKeys() {
        return Sql.of("SELECT COUNT(DISTINCT %s) AS KEYS FROM (%s)", keyHash(), select(after, Side.AFTER));
    }

    /**
     * Counts the PAIRED, ADDED, REMOVED and CHANGED rows, and for each column the rows in which it DIFFERS.
     *
     * @param keyRepeats may be false only if the key is unique in the new table. The counts are then right if no new row
     *     is paired twice
     */
    Sql countPairs(boolean keyRepeats) {
        return Sql.of(
                "SELECT COUNT_IF(WEIGHT = 0) AS PAIRED, COUNT_IF(WEIGHT > 0) AS ADDED, COUNT_IF(WEIGHT < 0) AS REMOVED,"
                        + " %s FROM (%s)",
                list(
                        List.of(Sql.of("COUNT_IF(%s) AS CHANGED", anyDiffers())),
                        each(
                                values,
                                column -> Sql.of("COUNT_IF(%s) AS %s", column.alias("DIFFERS"), column.alias("ROWS")))),
                pairs(keyRepeats));
    }

    /** Fetches the first changed, removed and added rows, in the order of the key. */
    Sql fetchPairs(boolean keyRepeats, int limit) {
        Sql order = list(joinColumns(keyRepeats));
        return Sql.of(
                "SELECT * FROM (%s) WHERE WEIGHT <> 0 OR %s"
                        + " QUALIFY ROW_NUMBER() OVER (PARTITION BY WEIGHT ORDER BY %s) <= %s ORDER BY ABS(WEIGHT), WEIGHT, %s",
                pairs(keyRepeats), anyDiffers(), order, Sql.number(limit), order);
    }

    private Sql anyDiffers() {
        return values.isEmpty() ? Sql.of("FALSE") : Sql.join(" OR ", each(values, column -> column.alias("DIFFERS")));
    }

    /** Joins each old row, O, to the new row with its key, N. A pair has the WEIGHT 0. */
    private Sql pairs(boolean keyRepeats) {
        List<Sql> items = new ArrayList<>(List.of(Sql.of("ZEROIFNULL(O.WEIGHT) + ZEROIFNULL(N.WEIGHT) AS WEIGHT")));
        List<Sql> conditions = new ArrayList<>();
        for (Sql column : joinColumns(keyRepeats)) {
            items.add(Sql.of("COALESCE(O.%s, N.%s) AS %s", column, column, column));
            conditions.add(Sql.of("EQUAL_NULL(O.%s, N.%s)", column, column));
        }
        for (ComparedColumn column : values) {
            Sql differs = differs(column, Sql.of("O.%s", column.alias("VALUE")), Sql.of("N.%s", column.alias("VALUE")));
            items.add(Sql.of(
                    "(O.WEIGHT IS NOT NULL AND N.WEIGHT IS NOT NULL AND %s) AS %s", differs, column.alias("DIFFERS")));
        }
        if (forSamples) {
            items.addAll(each(columns(), column -> Sql.of("O.%s AS %s", column.shownAlias(), column.alias("OLD"))));
            items.addAll(each(columns(), column -> Sql.of("N.%s AS %s", column.shownAlias(), column.alias("NEW"))));
        }
        String join = "SELECT %s FROM (%s) O FULL JOIN (%s) N ON %s";
        Sql condition = Sql.join(" AND ", conditions);
        if (!keyRepeats) {
            return Sql.of(join, list(items), select(before, Side.BEFORE), select(after, Side.AFTER), condition);
        }
        Sql old = Sql.of("SELECT * FROM DAGCTL_SURPLUS WHERE WEIGHT < 0");
        Sql now = Sql.of("SELECT * FROM DAGCTL_SURPLUS WHERE WEIGHT > 0");
        return Sql.of(
                "WITH DAGCTL_SURPLUS AS (%s) %s",
                numberedSurplusRows(), Sql.of(join, list(items), old, now, condition));
    }

    private List<Sql> joinColumns(boolean keyRepeats) {
        List<Sql> columns = new ArrayList<>(each(key, column -> column.alias("VALUE")));
        if (keyRepeats) {
            columns.add(Sql.of("OCCURRENCE"));
        }
        return columns;
    }

    private Sql keyHash() {
        return Sql.of("HASH(%s)", list(each(key, column -> column.alias("VALUE"))));
    }

    private static Sql differs(ComparedColumn column, Sql one, Sql other) {
        return column.isFloat() ? FloatTolerance.differ(one, other) : Sql.of("(%s IS DISTINCT FROM %s)", one, other);
    }

    /** Returns the rows that have no equal on the other side, numbered within their key in the order of their values. */
    private Sql numberedSurplusRows() {
        // Sorting is the costly part, so a hash first discards the keys whose rows are the same on both sides.
        Sql suspects = Sql.of(
                "SELECT * FROM (%s) WHERE %s IN (SELECT %s FROM (%s) GROUP BY 1 HAVING SUM(WEIGHT * HASH(%s)) <> 0)",
                union(), keyHash(), keyHash(), union(), list(exactValues()));
        Sql surplus = withoutEqualRows(suspects, exactValues());
        if (!floats().isEmpty()) {
            surplus = withoutEqualRows(withFloatGroups(surplus), roundedValues());
        }
        // Ordered by name, so that moving a column changes no count; floats last, so that their noise changes none.
        List<ComparedColumn> order = columns().stream()
                .sorted(Comparator.comparing(ComparedColumn::isFloat).thenComparing(ComparedColumn::name))
                .toList();
        return Sql.of(
                "SELECT *, ROW_NUMBER() OVER (PARTITION BY WEIGHT, %s ORDER BY %s) AS OCCURRENCE FROM (%s)",
                list(each(key, column -> column.alias("VALUE"))),
                list(each(order, column -> column.alias("VALUE"))),
                surplus);
    }

    /** Of three old and five new copies of a row, keeps two new ones. */
    private Sql withoutEqualRows(Sql rows, List<Sql> identity) {
        return Sql.of(
                "SELECT * FROM (%s) QUALIFY ROW_NUMBER() OVER (PARTITION BY WEIGHT, %s ORDER BY WEIGHT)"
                        + " <= WEIGHT * SUM(WEIGHT) OVER (PARTITION BY %s)",
                rows, list(identity), list(identity));
    }

    /** Returns each distinct row whose number of copies changes, with that change as its WEIGHT. */
    private Sql netRows() {
        Sql exact = sumWeights(union(), exactValues());
        return floats().isEmpty() ? exact : sumWeights(withFloatGroups(exact), roundedValues());
    }

    private Sql sumWeights(Sql rows, List<Sql> identity) {
        List<Sql> items = new ArrayList<>();
        for (Sql carried : carriedAliases()) {
            items.add(identity.contains(carried) ? carried : Sql.of("MIN(R.%s) AS %s", carried, carried));
        }
        return Sql.of(
                "SELECT %s, SUM(R.WEIGHT) AS WEIGHT FROM (%s) R GROUP BY %s HAVING SUM(R.WEIGHT) <> 0",
                list(items), rows, list(identity));
    }

    /**
     * Gives floats that are equal within the tolerance one GROUP number, among rows that agree in the other columns.
     * Rounding would not do: two close values can round in different directions.
     */
    private Sql withFloatGroups(Sql rows) {
        List<Sql> others = each(
                columns().stream().filter(column -> !floats().contains(column)).toList(),
                column -> column.alias("VALUE"));
        Sql partition = others.isEmpty() ? Sql.EMPTY : Sql.of("PARTITION BY %s ", list(others));
        Function<ComparedColumn, Sql> window =
                column -> Sql.of("OVER (%sORDER BY %s)", partition, column.alias("VALUE"));
        Sql withPrevious = Sql.of(
                "SELECT *, %s FROM (%s)",
                list(each(
                        floats(),
                        column -> Sql.of(
                                "LAG(%s) %s AS %s",
                                column.alias("VALUE"), window.apply(column), column.alias("PREVIOUS")))),
                rows);
        return Sql.of(
                "SELECT *, %s FROM (%s)",
                list(each(
                        floats(),
                        column -> Sql.of(
                                "IFF(%s IS NULL, NULL, SUM(IFF(%s, 1, 0)) %s) AS %s",
                                column.alias("VALUE"),
                                differs(column, column.alias("VALUE"), column.alias("PREVIOUS")),
                                window.apply(column),
                                column.alias("GROUP")))),
                withPrevious);
    }

    private Sql union() {
        return Sql.of("%s UNION ALL %s", select(before, Side.BEFORE), select(after, Side.AFTER));
    }

    private Sql select(RowSource source, Side side) {
        List<Sql> items = new ArrayList<>(List.of(Sql.of("%s AS WEIGHT", side.weight())));
        items.addAll(each(columns(), column -> Sql.of("%s AS %s", column.comparable(side), column.alias("VALUE"))));
        items.addAll(each(shownSeparately(), column -> Sql.of("%s AS %s", column.asJson(side), column.shownAlias())));
        return Sql.of("SELECT %s FROM %s %s", list(items), source.from(), ComparedColumn.TABLE);
    }

    private List<Sql> carriedAliases() {
        List<Sql> aliases = new ArrayList<>(exactValues());
        aliases.addAll(each(shownSeparately(), ComparedColumn::shownAlias));
        return aliases;
    }

    private List<ComparedColumn> shownSeparately() {
        return columns().stream()
                .filter(column -> forSamples && column.isHashed())
                .toList();
    }

    private List<Sql> exactValues() {
        return each(columns(), column -> column.alias("VALUE"));
    }

    private List<Sql> roundedValues() {
        return each(columns(), column -> column.alias(floats().contains(column) ? "GROUP" : "VALUE"));
    }

    private List<ComparedColumn> floats() {
        return values.stream().filter(ComparedColumn::isFloat).toList();
    }

    /** Returns all compared columns, the key first. */
    List<ComparedColumn> columns() {
        return Stream.concat(key.stream(), values.stream()).toList();
    }

    private static List<Sql> each(List<ComparedColumn> columns, Function<ComparedColumn, Sql> item) {
        return columns.stream().map(item).toList();
    }

    @SafeVarargs
    @SuppressWarnings("varargs")
    private static Sql list(List<Sql>... parts) {
        return Sql.join(", ", Arrays.stream(parts).flatMap(Collection::stream).toList());
    }
}
