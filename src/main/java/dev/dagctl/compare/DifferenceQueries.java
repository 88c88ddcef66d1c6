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
 * <p>Each starts from the union of both tables, in which an old row has the WEIGHT -1 and a new row +1, and groups it.
 * Unlike a join, a grouping treats NULLs as equal and does not multiply the rows of a key that repeats.
 *
 * @param values the compared columns outside the key
 * @param forSamples whether the queries carry the values to show, beside those to compare
 */
record DifferenceQueries(
        RowSource before, RowSource after, List<ComparedColumn> key, List<ComparedColumn> values, boolean forSamples) {

    DifferenceQueries withValues(List<ComparedColumn> columns) {
        return new DifferenceQueries(before, after, key, columns, forSamples);
    }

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

    /**
     * Counts the ADDED, REMOVED and CHANGED rows, and for each column those that it DIFFERS in. If {@code keyRepeats} is
     * false and the result has REPEATED keys, its other counts mean nothing.
     */
    Sql countPairs(boolean keyRepeats) {
        return Sql.of(
                "SELECT COUNT_IF(OLD_ROWS > 1 OR NEW_ROWS > 1) AS REPEATED, COUNT_IF(OLD_ROWS = 0) AS ADDED,"
                        + " COUNT_IF(NEW_ROWS = 0) AS REMOVED, %s FROM (%s)",
                list(
                        List.of(Sql.of("COUNT_IF(%s) AS CHANGED", anyDiffers())),
                        each(
                                values,
                                column -> Sql.of(
                                        "COUNT_IF(%s) AS %s", column.alias("DIFFERS"), column.alias("DIFFERS")))),
                pairs(keyRepeats));
    }

    /** Fetches the first changed, removed and added rows, in the order of the key. */
    Sql fetchPairs(boolean keyRepeats, int limit) {
        Sql order = list(groupsOfPairs(keyRepeats));
        return Sql.of(
                "SELECT * FROM (%s) WHERE OLD_ROWS <> NEW_ROWS OR %s"
                        + " QUALIFY ROW_NUMBER() OVER (PARTITION BY OLD_ROWS, NEW_ROWS ORDER BY %s) <= %s"
                        + " ORDER BY OLD_ROWS DESC, NEW_ROWS DESC, %s",
                pairs(keyRepeats), anyDiffers(), order, Sql.number(limit), order);
    }

    private Sql anyDiffers() {
        return values.isEmpty() ? Sql.of("FALSE") : Sql.join(" OR ", each(values, column -> column.alias("DIFFERS")));
    }

    /** Returns one row for each key, with its old and new values side by side. */
    private Sql pairs(boolean keyRepeats) {
        List<Sql> sideBySide = new ArrayList<>(each(values, column -> bothSides(column, "VALUE")));
        if (forSamples) {
            sideBySide.addAll(each(columns(), column -> bothSides(column, "SHOWN")));
        }
        List<Sql> groups = groupsOfPairs(keyRepeats);
        Sql grouped = Sql.of(
                "SELECT %s FROM (%s) GROUP BY %s",
                list(
                        groups,
                        List.of(Sql.of("COUNT_IF(WEIGHT < 0) AS OLD_ROWS, COUNT_IF(WEIGHT > 0) AS NEW_ROWS")),
                        sideBySide),
                keyRepeats ? numberedSurplusRows() : union(),
                list(groups));
        return Sql.of(
                "SELECT %s FROM (%s)",
                list(
                        List.of(Sql.of("*")),
                        each(
                                values,
                                column -> Sql.of(
                                        "(OLD_ROWS = NEW_ROWS AND %s) AS %s",
                                        differs(column, column.alias("OLD_VALUE"), column.alias("NEW_VALUE")),
                                        column.alias("DIFFERS")))),
                grouped);
    }

    private List<Sql> groupsOfPairs(boolean keyRepeats) {
        List<Sql> groups = new ArrayList<>(each(key, column -> column.alias("VALUE")));
        if (keyRepeats) {
            groups.add(Sql.of("OCCURRENCE"));
        }
        return groups;
    }

    private static Sql bothSides(ComparedColumn column, String prefix) {
        return Sql.of(
                "MAX(IFF(WEIGHT < 0, %s, NULL)) AS %s, MAX(IFF(WEIGHT > 0, %s, NULL)) AS %s",
                column.alias(prefix),
                column.alias("OLD_" + prefix),
                column.alias(prefix),
                column.alias("NEW_" + prefix));
    }

    /**
     * Floats are equal if they differ by less than one part in 10^12, which a sum in another order can cause. The
     * comparison is strict and uses the smaller value, so that NaN and the infinities equal only themselves.
     */
    private static Sql differs(ComparedColumn column, Sql one, Sql other) {
        Sql distinct = Sql.of("%s IS DISTINCT FROM %s", one, other);
        return column.isFloat()
                ? Sql.of(
                        "(%s AND NOT COALESCE(ABS(%s - %s) < 1e-12::FLOAT * LEAST(ABS(%s), ABS(%s)), FALSE))",
                        distinct, one, other, one, other)
                : Sql.of("(%s)", distinct);
    }

    /** Returns the rows that have no equal on the other side, numbered within their key in the order of their values. */
    private Sql numberedSurplusRows() {
        // Sorting is the costly part, so a hash first discards the keys whose rows are the same on both sides.
        Sql keyHash = Sql.of("HASH(%s)", list(each(key, column -> column.alias("VALUE"))));
        Sql suspects = Sql.of(
                "SELECT * FROM (%s) WHERE %s IN (SELECT %s FROM (%s) GROUP BY 1 HAVING SUM(WEIGHT * HASH(%s)) <> 0)",
                union(), keyHash, keyHash, union(), list(exactValues()));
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
        if (forSamples) {
            items.addAll(each(columns(), column -> Sql.of("%s AS %s", column.shown(side), column.alias("SHOWN"))));
        }
        return Sql.of("SELECT %s FROM %s %s", list(items), source.from(), ComparedColumn.TABLE);
    }

    private List<Sql> carriedAliases() {
        List<Sql> aliases = new ArrayList<>(exactValues());
        if (forSamples) {
            aliases.addAll(each(columns(), column -> column.alias("SHOWN")));
        }
        return aliases;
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
