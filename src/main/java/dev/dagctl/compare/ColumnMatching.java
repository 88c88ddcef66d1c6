package dev.dagctl.compare;

import dev.dagctl.compare.ColumnComparison.Change;
import dev.dagctl.model.object.TypedColumn;
import dev.dagctl.sql.name.Identifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Pairs the columns of two tables, and decides which of them are compared and which form the key. */
final class ColumnMatching {
    private final List<TypedColumn> before;
    private final List<TypedColumn> after;
    private final ComparisonOptions options;
    private final Map<Identifier, TypedColumn> oldByNewName = new HashMap<>();

    ColumnMatching(List<TypedColumn> before, List<TypedColumn> after, ComparisonOptions options) {
        this.before = before;
        this.after = after;
        this.options = options;
        // A declared rename acts only if the old table lacks the new name, as in a deploy.
        for (TypedColumn column : after) {
            find(before, column.name()).ifPresent(old -> oldByNewName.put(column.name(), old));
        }
        for (TypedColumn column : added()) {
            Optional.ofNullable(options.renamed().get(column.name()))
                    .flatMap(name -> find(removed(), name))
                    .ifPresent(old -> oldByNewName.put(column.name(), old));
        }
    }

    List<TypedColumn> added() {
        return after.stream().filter(column -> old(column).isEmpty()).toList();
    }

    List<TypedColumn> removed() {
        return before.stream()
                .filter(column -> !oldByNewName.containsValue(column))
                .toList();
    }

    /** Returns the columns whose values are compared, including the key. */
    List<ComparedColumn> compared() {
        List<ComparedColumn> compared = new ArrayList<>();
        for (int index = 0; index < after.size(); index++) {
            int position = index;
            TypedColumn column = after.get(index);
            if (!isIgnored(column) && uncheckedReason(column).isEmpty()) {
                old(column)
                        .flatMap(old -> CommonType.of(old.type(), column.type())
                                .map(type -> new ComparedColumn(position, old, column, type)))
                        .ifPresent(compared::add);
            }
        }
        return compared;
    }

    /** Returns the key, or nothing unless all its columns are compared. */
    List<ComparedColumn> key() {
        List<ComparedColumn> compared = compared();
        List<ComparedColumn> key = new ArrayList<>();
        for (Identifier name : options.key()) {
            Optional<ComparedColumn> column = compared.stream()
                    .filter(candidate -> names(candidate.after()).contains(name))
                    .findFirst();
            if (column.isEmpty()) {
                return List.of();
            }
            key.add(column.get());
        }
        return key.stream().distinct().toList();
    }

    boolean isReordered() {
        List<TypedColumn> kept =
                after.stream().flatMap(column -> old(column).stream()).toList();
        return !kept.equals(before.stream().filter(kept::contains).toList());
    }

    /** Whether the two tables have the same columns, and all are compared. */
    boolean comparesEverything() {
        return before.equals(after) && compared().size() == after.size();
    }

    /** Explains each option that could not be followed. */
    List<String> notes() {
        List<String> notes = new ArrayList<>();
        List<Identifier> compared = compared().stream()
                .flatMap(column -> names(column.after()).stream())
                .toList();
        for (Identifier name : options.key()) {
            if (!compared.contains(name)) {
                notes.add("rows were compared without a key, because %s %s".formatted(name, whyNotCompared(name)));
            }
        }
        options.ignored().stream()
                .filter(name ->
                        find(before, name).isEmpty() && find(after, name).isEmpty())
                .forEach(name -> notes.add("ignore names %s, which is not a column".formatted(name)));
        if (compared.isEmpty()) {
            notes.add("only the number of rows was compared, because no column can be compared on both sides");
        }
        return notes;
    }

    private String whyNotCompared(Identifier name) {
        boolean isOld = find(before, name).isPresent();
        boolean isNew = find(after, name).isPresent();
        if (isOld && isNew) {
            return "is unchecked";
        }
        if (isOld || isNew) {
            return isOld ? "is removed" : "is new";
        }
        return "is not a column";
    }

    /** Lists the columns that differ or are unchecked. */
    List<ColumnComparison> describe(Map<Identifier, Long> rowsChanged, Map<Identifier, ColumnComparison.Sums> sums) {
        List<ColumnComparison> columns = new ArrayList<>();
        for (TypedColumn column : after) {
            Identifier name = column.name();
            String type = column.type().toString();
            TypedColumn old = oldByNewName.get(name);
            if (old == null) {
                columns.add(new ColumnComparison(name, Change.ADDED, name, "", type, 0, "", Optional.empty()));
                continue;
            }
            long rows = rowsChanged.getOrDefault(name, 0L);
            String reason = isIgnored(column) ? "" : uncheckedReason(column);
            change(old, column, reason, rows)
                    .ifPresent(change -> columns.add(new ColumnComparison(
                            name,
                            change,
                            old.name(),
                            old.type().toString(),
                            type,
                            rows,
                            reason,
                            Optional.ofNullable(sums.get(name)))));
        }
        for (TypedColumn old : removed()) {
            columns.add(new ColumnComparison(
                    old.name(), Change.REMOVED, old.name(), old.type().toString(), "", 0, "", Optional.empty()));
        }
        return columns;
    }

    private static Optional<Change> change(TypedColumn old, TypedColumn column, String uncheckedReason, long rows) {
        if (!old.equals(column)) {
            return Optional.of(old.name().equals(column.name()) ? Change.RETYPED : Change.RENAMED);
        }
        if (!uncheckedReason.isEmpty()) {
            return Optional.of(Change.UNCHECKED);
        }
        return rows > 0 ? Optional.of(Change.VALUES) : Optional.empty();
    }

    private boolean isIgnored(TypedColumn column) {
        return isAmong(column, options.ignored()) && !isAmong(column, options.key());
    }

    private String uncheckedReason(TypedColumn column) {
        Optional<String> given = names(column).stream()
                .flatMap(name -> Stream.ofNullable(options.unchecked().get(name)))
                .findFirst();
        return given.or(() -> old(column)
                        .filter(old -> CommonType.of(old.type(), column.type()).isEmpty())
                        .map(old -> "values of this type cannot be compared"))
                .orElse("");
    }

    private boolean isAmong(TypedColumn column, Collection<Identifier> names) {
        return names(column).stream().anyMatch(names::contains);
    }

    private List<Identifier> names(TypedColumn column) {
        return List.of(column.name(), old(column).orElse(column).name());
    }

    private Optional<TypedColumn> old(TypedColumn column) {
        return Optional.ofNullable(oldByNewName.get(column.name()));
    }

    private static Optional<TypedColumn> find(List<TypedColumn> columns, Identifier name) {
        return columns.stream().filter(column -> column.name().equals(name)).findFirst();
    }
}
