package dev.dagctl.kinds;

import dev.dagctl.sql.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Compares the columns that {@code sources} gives a table with those that the account has. */
public final class SourceColumns {
    private SourceColumns() {}

    /** Describes how the account differs, as in {@code + REGION VARCHAR}, {@code - TOTAL}. Empty if it does not. */
    public static List<String> differences(List<TableColumn> declared, List<TableColumn> actual) {
        List<String> differences = new ArrayList<>();
        for (TableColumn column : actual) {
            Optional<TableColumn> same = TableColumns.find(declared, column.name());
            if (same.isEmpty()) {
                differences.add("+ %s %s".formatted(column.name(), column.type()));
            } else if (!hasSameType(same.get(), column)) {
                differences.add(
                        "~ %s %s -> %s".formatted(column.name(), same.get().type(), column.type()));
            }
        }
        declared.stream()
                .filter(column -> TableColumns.find(actual, column.name()).isEmpty())
                .forEach(column -> differences.add("- " + column.name()));
        boolean sameOrder = declared.stream()
                .map(TableColumn::name)
                .toList()
                .equals(actual.stream().map(TableColumn::name).toList());
        return differences.isEmpty() && !sameOrder ? List.of("the columns are in another order") : differences;
    }

    /** A type that is declared with no size stands for any size, except that NUMBER has no decimal places. */
    public static boolean hasSameType(TableColumn declared, TableColumn actual) {
        DataType written = declared.comparableType();
        DataType real = actual.comparableType();
        return written.equals(real)
                || (written.equals(real.withoutSize()) && !real.parameters().matches("\\d+,[1-9]\\d*"));
    }
}
