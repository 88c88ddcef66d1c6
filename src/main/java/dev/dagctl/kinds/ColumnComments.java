package dev.dagctl.kinds;

import dev.dagctl.common.InvalidTextException;
import dev.dagctl.common.SpellingSuggestions;
import dev.dagctl.kinds.property.Property;
import dev.dagctl.kinds.property.ValueFormat;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.model.object.TypedColumn;
import dev.dagctl.model.result.Row;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.parse.CommaSplitter;
import dev.dagctl.sql.parse.Lexer;
import dev.dagctl.sql.parse.Token;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The column comments declared in the map form of {@code columns}, kept as {@code ID 'The key', TOTAL 'Gross'}. They
 * are set with an ALTER, which touches no data. The names of these columns are stored in the object's own comment. That
 * way only such objects need a DESCRIBE, and comments that were set manually on other columns are left alone.
 */
public enum ColumnComments implements ValueFormat {
    FORMAT;

    public static final String KEY = "column_comments";

    static final Property PROPERTY = Property.of(KEY, "", "", FORMAT, Property.Trait.DERIVED, Property.Trait.ALTERABLE);

    public static boolean areSupportedBy(Kind kind) {
        return kind.properties().contains(PROPERTY);
    }

    /**
     * Whether the object's columns can be written as a map. A column list rules that out, unless the object already has
     * such comments, or declared policies or tags on columns, in which case the list was generated from a map.
     */
    public static boolean fitsMapForm(ObjectSpec object) {
        return areSupportedBy(Kinds.of(object.id()))
                && (object.text(DynamicTableKind.COLUMNS).isEmpty()
                        || object.text(KEY).isPresent()
                        || Governance.anyOnColumn(Governance.managed(object)));
    }

    /** Throws {@link InvalidTextException} if the object has a comment for a column that is not among these. */
    public static void requireColumnsExist(ObjectSpec object, List<TypedColumn> columns) {
        List<String> names =
                columns.stream().map(column -> column.name().toString()).toList();
        of(object).forEach((column, comment) -> {
            if (!comment.isEmpty() && !names.contains(column.toString())) {
                throw new InvalidTextException(
                        "it has no column %s, to which \"columns\" gives a comment".formatted(column),
                        SpellingSuggestions.hint(column.toString(), names, "columns"));
            }
        });
    }

    /** The comments by column. One is empty if its column is recorded in the object's comment but has lost its own. */
    public static SortedMap<Identifier, String> of(ObjectSpec object) {
        return parse(object.text(KEY).orElse(""));
    }

    public static Optional<PropertyValue> value(SortedMap<Identifier, String> comments) {
        List<Sql> items = comments.entrySet().stream()
                .map(column -> DdlClauses.words(
                        Sql.name(column.getKey()),
                        column.getValue().isEmpty() ? Sql.EMPTY : Sql.literal(column.getValue())))
                .toList();
        return items.isEmpty()
                ? Optional.empty()
                : Optional.of(PropertyValue.exactly(Sql.join(", ", items).toString()));
    }

    /** Returns the object with its column comments replaced by these. */
    public static ObjectSpec with(ObjectSpec object, SortedMap<Identifier, String> comments) {
        return object.withoutProperties(KEY::equals)
                .withProperties(value(comments).map(value -> Map.of(KEY, value)).orElse(Map.of()));
    }

    private static SortedMap<Identifier, String> parse(String text) {
        SortedMap<Identifier, String> comments = new TreeMap<>();
        for (String item : CommaSplitter.split(text)) {
            List<Token> tokens = Lexer.tokens(item);
            if (!tokens.isEmpty() && tokens.get(0).isName()) {
                comments.put(
                        tokens.get(0).identifier(),
                        tokens.size() > 1 ? tokens.get(1).value() : "");
            }
        }
        return comments;
    }

    /** The query that reads the comments of the recorded columns, if there are any. */
    static Optional<HasDetails.Query> details(ObservedObject listed) {
        if (listed.spec().text(KEY).isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(new HasDetails.Query(describe(listed.spec()), rows -> {
            SortedMap<Identifier, String> reported = readDescribed(rows);
            SortedMap<Identifier, String> comments = of(listed.spec());
            comments.replaceAll((column, stored) -> reported.getOrDefault(column, ""));
            return listed.with(with(listed.spec(), comments));
        }));
    }

    public static Sql describe(ObjectSpec object) {
        return Sql.of("DESCRIBE %s", object.id().sql());
    }

    /** Reads the non-empty comments from the result of {@link #describe}. */
    public static SortedMap<Identifier, String> readDescribed(List<Row> rows) {
        SortedMap<Identifier, String> comments = new TreeMap<>();
        rows.stream()
                .filter(row -> !row.text("comment").isEmpty())
                .forEach(row -> comments.put(new Identifier(row.text("name")), row.text("comment")));
        return comments;
    }

    /** The statement that sets all declared column comments, if there are any. */
    public static Optional<Sql> set(ObjectSpec desired) {
        return modify(
                desired,
                of(desired).entrySet().stream()
                        .filter(column -> !column.getValue().isEmpty())
                        .map(column -> Sql.of(
                                "COLUMN %s COMMENT %s", Sql.name(column.getKey()), Sql.literal(column.getValue()))));
    }

    /**
     * Adds the statements for column comments before and after an object's own alterations. The order ensures that a
     * column has a comment only while its name is recorded, so the next plan sees whatever an interrupted release left
     * behind.
     */
    public static List<Alteration> addTo(List<Alteration> own, ObjectSpec observed, ObjectSpec desired) {
        // It is not documented whether CREATE OR ALTER keeps column comments, so they are set again.
        boolean usesCreateOrAlter =
                own.stream().anyMatch(alteration -> alteration.sql().isCreate());
        SortedMap<Identifier, String> next = of(desired);
        Optional<Sql> unset = modify(
                observed,
                of(observed).entrySet().stream()
                        .filter(column -> !column.getValue().isEmpty()
                                && next.getOrDefault(column.getKey(), "").isEmpty())
                        .map(column -> Sql.of("COLUMN %s UNSET COMMENT", Sql.name(column.getKey()))));
        Optional<Sql> set = set(desired)
                .filter(sql -> usesCreateOrAlter || !of(observed).entrySet().containsAll(next.entrySet()));
        return Stream.of(unset.map(Alteration::of).stream(), own.stream(), set.map(Alteration::of).stream())
                .flatMap(alterations -> alterations)
                .toList();
    }

    private static Optional<Sql> modify(ObjectSpec object, Stream<Sql> columns) {
        return Optional.of(columns.toList())
                .filter(actions -> !actions.isEmpty())
                .map(actions -> Sql.of("ALTER %s MODIFY %s", object.id().sql(), Sql.join(", ", actions)));
    }

    @Override
    public Optional<PropertyValue> fromShow(String reported) {
        return value(parse(reported));
    }

    @Override
    public Sql toSql(PropertyValue value) {
        return Sql.literal(value.text());
    }

    @Override
    public String textForComment(PropertyValue value) {
        return Sql.join(
                        ", ",
                        parse(value.text()).keySet().stream().map(Sql::name).toList())
                .toString();
    }
}
