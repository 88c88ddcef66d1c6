package dev.dagctl.kinds;

import dev.dagctl.common.InvalidTextException;
import dev.dagctl.kinds.property.ValueFormat;
import dev.dagctl.model.object.ColumnChange;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.parse.CommaSplitter;
import dev.dagctl.sql.parse.Lexer;
import dev.dagctl.sql.parse.Token;
import dev.dagctl.sql.parse.TokenCursor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The columns of a plain table as a property, whose text is the column list of CREATE TABLE. Their order is left out of
 * the normalized form, because Snowflake cannot change it.
 */
public enum TableColumns implements ValueFormat {
    FORMAT;

    public static final String KEY = "columns";
    /** The renames that a plan carries out, as {@code NEW OLD, ...}. Only the planner sets it. */
    public static final String RENAMES = "renamed_columns";

    /** Whether the object declares its columns, as only a plain table does. Others take them from a query. */
    public static boolean areDeclaredBy(ObjectId object) {
        return TableKind.isTable(object);
    }

    /** The columns in order. It is empty for any object that is not a plain table. */
    public static List<TableColumn> of(ObjectSpec table) {
        return TableKind.isTable(table.id()) ? parse(table.text(KEY).orElse("")) : List.of();
    }

    public static Optional<TableColumn> find(List<TableColumn> columns, Identifier name) {
        return columns.stream().filter(column -> column.name().equals(name)).findFirst();
    }

    /** Whether the stored table's first columns are the declared ones, in the declared order. */
    public static boolean hasDeclaredOrder(ObjectSpec stored, ObjectSpec declared) {
        return Collections.indexOfSubList(names(stored), names(declared)) == 0;
    }

    public static List<Identifier> names(ObjectSpec table) {
        return of(table).stream().map(TableColumn::name).toList();
    }

    /** Returns the table with these columns in place of its own. */
    public static ObjectSpec with(ObjectSpec table, List<TableColumn> columns) {
        return table.withoutProperties(KEY::equals)
                .withProperties(value(columns).map(value -> Map.of(KEY, value)).orElse(Map.of()));
    }

    public static Optional<PropertyValue> value(List<TableColumn> columns) {
        return columns.isEmpty()
                ? Optional.empty()
                : Optional.of(new PropertyValue(
                        Sql.join(", ", columns.stream().map(TableColumn::sql).toList())
                                .toString(),
                        columns.stream().map(TableColumn::normalized).sorted().collect(Collectors.joining(", "))));
    }

    /** Maps the new name of each column that the plan renames to its old one. */
    public static SortedMap<Identifier, Identifier> renames(ObjectSpec table) {
        SortedMap<Identifier, Identifier> renames = new TreeMap<>();
        for (String pair : CommaSplitter.split(table.text(RENAMES).orElse(""))) {
            List<Token> names = Lexer.tokens(pair);
            renames.put(names.get(0).identifier(), names.get(1).identifier());
        }
        return renames;
    }

    public static ObjectSpec withRenames(ObjectSpec table, SortedMap<Identifier, Identifier> renames) {
        String text = renames.entrySet().stream()
                .map(rename ->
                        rename.getKey().quoted() + " " + rename.getValue().quoted())
                .collect(Collectors.joining(", "));
        return text.isEmpty()
                ? table.withoutProperties(RENAMES::equals)
                : table.withProperties(Map.of(RENAMES, PropertyValue.exactly(text)));
    }

    /** Maps the old name to the new one, for each rename of the desired table that has not taken effect yet. */
    public static SortedMap<Identifier, Identifier> newNames(ObjectSpec observed, ObjectSpec desired) {
        SortedMap<Identifier, Identifier> newNames = new TreeMap<>();
        List<Identifier> existing = names(observed);
        renames(desired).forEach((name, old) -> {
            if (existing.contains(old) && !existing.contains(name)) {
                newNames.put(old, name);
            }
        });
        return newNames;
    }

    /** The observed columns, under the names that they will have. */
    public static List<TableColumn> afterRenames(ObjectSpec observed, ObjectSpec desired) {
        SortedMap<Identifier, Identifier> newNames = newNames(observed, desired);
        return of(observed).stream()
                .map(column -> column.withName(newNames.getOrDefault(column.name(), column.name())))
                .toList();
    }

    /** Lists the changes to the columns. Only a declared rename counts as one. */
    public static List<ColumnChange> changes(ObjectSpec observed, ObjectSpec desired) {
        List<ColumnChange> changes = new ArrayList<>();
        newNames(observed, desired)
                .forEach((old, name) -> changes.add(
                        new ColumnChange(name, ColumnChange.Type.RENAMED, old.toString(), name.toString())));
        List<TableColumn> before = afterRenames(observed, desired);
        List<TableColumn> after = of(desired);
        for (TableColumn column : after) {
            TableColumn old = find(before, column.name()).orElse(null);
            String type = column.type().toString();
            if (old == null) {
                changes.add(new ColumnChange(column.name(), ColumnChange.Type.ADDED, "", type));
                continue;
            }
            if (!old.comparableType().equals(column.comparableType())) {
                changes.add(new ColumnChange(
                        column.name(), ColumnChange.Type.RETYPED, old.type().toString(), type));
            }
            TableColumn retyped = old.withType(column.type());
            if (!retyped.normalized().equals(column.normalized())) {
                changes.add(new ColumnChange(
                        column.name(),
                        ColumnChange.Type.ALTERED,
                        retyped.definition().toString(),
                        column.definition().toString()));
            }
        }
        before.stream()
                .filter(old -> find(after, old.name()).isEmpty())
                .forEach(old -> changes.add(new ColumnChange(
                        old.name(), ColumnChange.Type.REMOVED, old.type().toString(), "")));
        return changes;
    }

    /** Snowflake may rewrite a type or a default, and a load may add a column. Any other difference is real. */
    public static boolean mayBeReportedAs(PropertyValue sent, PropertyValue reported) {
        List<TableColumn> shown = parse(reported.text());
        return parse(sent.text()).stream()
                .allMatch(column -> find(shown, column.name())
                        .filter(same -> same.notNull() == column.notNull()
                                && same.comment().equals(column.comment()))
                        .isPresent());
    }

    private static List<TableColumn> parse(String list) {
        return CommaSplitter.split(list).stream()
                .map(item -> {
                    TokenCursor cursor = new TokenCursor(item);
                    Identifier name = cursor.next().identifier();
                    return TableColumn.parse(name, cursor.readRest());
                })
                .toList();
    }

    @Override
    public Optional<PropertyValue> fromYaml(String written) {
        return value(parse(written));
    }

    @Override
    public Optional<PropertyValue> fromShow(String reported) {
        try {
            return value(parse(reported));
        } catch (InvalidTextException unreadable) {
            // It must not pass for a table without columns. Whatever needs the columns reports the error.
            return Optional.of(PropertyValue.exactly(reported));
        }
    }

    @Override
    public Sql toSql(PropertyValue value) {
        return Sql.of("(%s)", Sql.fromUser(new UserSql(value.text())));
    }
}
