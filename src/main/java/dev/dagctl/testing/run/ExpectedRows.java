package dev.dagctl.testing.run;

import dev.dagctl.account.QueryResult;
import dev.dagctl.common.Messages;
import dev.dagctl.compare.RowDifference;
import dev.dagctl.compare.RowMatcher;
import dev.dagctl.definition.tests.TableRows;
import dev.dagctl.model.object.TypedColumn;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.QualifiedName;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Compares a table's rows with those that a test expects. */
final class ExpectedRows {
    private static final int MAX_ROWS = 100_000;

    private ExpectedRows() {}

    static Sql query(QualifiedName table) {
        return Sql.of("SELECT * FROM %s LIMIT %s", Sql.name(table), Sql.number(MAX_ROWS + 1L));
    }

    /** Compares on every column that some expected row names. A row that leaves one of them out expects NULL there. */
    static Optional<TestProblem> compare(ResolvedStep.NamedRows named, QueryResult result, TestData data) {
        List<TypedColumn> all = result.columns().stream().map(TypedColumn::of).toList();
        List<TestData.TypedRow> expected = data.rows(named, all, false);
        List<TypedColumn> columns = expected.isEmpty()
                ? all
                : expected.stream()
                        .flatMap(row -> row.values().keySet().stream())
                        .distinct()
                        .toList();
        List<Integer> positions = columns.stream().map(all::indexOf).toList();
        List<List<@Nullable Object>> actual = new ArrayList<>();
        for (List<@Nullable Object> row : result.cells()) {
            List<@Nullable Object> cells = new ArrayList<>();
            positions.forEach(position -> cells.add(
                    CellValues.normalize(row.get(position), all.get(position).type())));
            actual.add(cells);
        }
        // A table has no order, and a failure should read the same each time.
        actual.sort(ExpectedRows::compareRows);
        List<List<@Nullable Object>> wanted = new ArrayList<>();
        for (TestData.TypedRow row : expected) {
            List<@Nullable Object> cells = new ArrayList<>();
            columns.forEach(column -> cells.add(row.values().get(column)));
            wanted.add(cells);
        }
        List<TestProblem.WrongRow> wrong =
                RowMatcher.differences(columns.stream().map(TypedColumn::name).toList(), wanted, actual).stream()
                        .map(row -> new TestProblem.WrongRow(
                                row.difference(),
                                row.indexBefore() >= 0 && named.rows() instanceof TableRows.InlineRows
                                        ? expected.get(row.indexBefore())
                                                .location()
                                                .toFileLocation()
                                                .line()
                                        : 0))
                        .toList();
        if (wrong.isEmpty()) {
            return Optional.empty();
        }
        String summary = actual.size() > MAX_ROWS
                ? "expected %s, found more than %s".formatted(Messages.count(wanted.size(), "row"), MAX_ROWS)
                : summary(wrong, wanted.size());
        return Optional.of(new TestProblem(
                named.location().toFileLocation(), named.rows().table().value() + ": " + summary, "", wrong));
    }

    private static int compareRows(List<@Nullable Object> one, List<@Nullable Object> other) {
        int order = 0;
        for (int index = 0; order == 0 && index < one.size(); index++) {
            order = one.get(index) instanceof BigDecimal first && other.get(index) instanceof BigDecimal second
                    ? first.compareTo(second)
                    : sortKey(one.get(index)).compareTo(sortKey(other.get(index)));
        }
        return order;
    }

    private static String sortKey(@Nullable Object cell) {
        return cell == null ? "" : cell.toString();
    }

    private static String summary(List<TestProblem.WrongRow> wrong, int expected) {
        long changed = count(wrong, RowDifference.Change.CHANGED);
        long missing = count(wrong, RowDifference.Change.REMOVED);
        List<String> parts = new ArrayList<>();
        add(parts, changed, "differs", "differ");
        add(parts, missing, "is missing", "are missing");
        add(parts, count(wrong, RowDifference.Change.ADDED), "is unexpected", "are unexpected");
        add(parts, expected - changed - missing, "matches", "match");
        return String.join(", ", parts);
    }

    private static void add(List<String> parts, long rows, String singular, String plural) {
        if (rows > 0) {
            parts.add((parts.isEmpty() ? Messages.count(rows, "row") : String.valueOf(rows)) + " "
                    + (rows == 1 ? singular : plural));
        }
    }

    private static long count(List<TestProblem.WrongRow> wrong, RowDifference.Change change) {
        return wrong.stream()
                .map(TestProblem.WrongRow::difference)
                .filter(row -> row.change() == change)
                .mapToLong(RowDifference::copies)
                .sum();
    }
}
