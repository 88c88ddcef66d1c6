package dev.dagctl.kinds;

import dev.dagctl.common.InvalidTextException;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.SpellingSuggestions;
import dev.dagctl.kinds.property.Property;
import dev.dagctl.kinds.property.ValueFormat;
import dev.dagctl.model.object.ColumnDiff;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.parse.CommaSplitter;
import dev.dagctl.sql.parse.TokenCursor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The policies and tags that the YAML declares for an object. They are kept in two properties. {@link #KEY} has the
 * attachments themselves. {@link #MANAGED_KEY} lists those that dagctl has set, and is stored in the object's comment. That
 * way only such objects are queried for attachments, a key that leaves the YAML is noticed, and whatever was attached
 * manually elsewhere on the object is left alone.
 */
public enum Governance implements ValueFormat {
    FORMAT;

    public static final String KEY = "governance";
    public static final String MANAGED_KEY = "managed_governance";
    static final Property PROPERTY = Property.of(KEY, "", "", FORMAT, Property.Trait.DERIVED, Property.Trait.ALTERABLE);
    static final Property MANAGED =
            Property.of(MANAGED_KEY, "", "", FORMAT, Property.Trait.DERIVED, Property.Trait.ALTERABLE);

    public static boolean isSupportedBy(Kind kind) {
        return kind.properties().contains(PROPERTY);
    }

    public static boolean isKey(String key) {
        return key.equals(KEY) || key.equals(MANAGED_KEY);
    }

    public static List<PolicyOrTag> of(ObjectSpec object) {
        return parse(object.text(KEY).orElse(""));
    }

    /** The attachments that the object's comment records, without the values of tags. They may have been removed since. */
    public static List<PolicyOrTag> managed(ObjectSpec object) {
        return parse(object.text(MANAGED_KEY).orElse(""));
    }

    /** The properties of an object that declares these attachments. */
    public static Map<String, PropertyValue> declaring(List<PolicyOrTag> attachments) {
        Map<String, PropertyValue> values = new TreeMap<>();
        value(attachments).ifPresent(value -> values.put(KEY, value));
        value(withoutValues(attachments)).ifPresent(value -> values.put(MANAGED_KEY, value));
        return values;
    }

    /** Returns the object with these as its declared attachments. */
    public static ObjectSpec declaring(ObjectSpec object, List<PolicyOrTag> attachments) {
        return object.withoutProperties(Governance::isKey).withProperties(declaring(attachments));
    }

    /** Returns the object with these attachments, and the same record in its comment. */
    public static ObjectSpec with(ObjectSpec object, List<PolicyOrTag> attachments) {
        return with(object, KEY, attachments);
    }

    public static ObjectSpec withManaged(ObjectSpec object, List<PolicyOrTag> attachments) {
        return with(object, MANAGED_KEY, withoutValues(attachments));
    }

    private static ObjectSpec with(ObjectSpec object, String key, List<PolicyOrTag> attachments) {
        return object.withoutProperties(key::equals)
                .withProperties(
                        value(attachments).map(value -> Map.of(key, value)).orElse(Map.of()));
    }

    /** Returns the first attachments, without those whose slot one of the second takes. */
    public static List<PolicyOrTag> outsideSlotsOf(List<PolicyOrTag> attachments, List<PolicyOrTag> others) {
        Set<String> taken = SortedCollections.set(others.stream().map(PolicyOrTag::slot));
        return attachments.stream()
                .filter(attachment -> !taken.contains(attachment.slot()))
                .toList();
    }

    /** Returns both lists together. Where both have something in a slot, the second wins. */
    public static List<PolicyOrTag> merge(List<PolicyOrTag> first, List<PolicyOrTag> second) {
        return Stream.concat(outsideSlotsOf(first, second).stream(), second.stream())
                .toList();
    }

    /** Returns the resulting table with the attachments of the columns that it keeps although they are not declared. */
    public static ObjectSpec keepingUndeclaredColumns(ObjectSpec observed, ObjectSpec declared, ObjectSpec result) {
        if (of(observed).isEmpty()) {
            return result;
        }
        List<Identifier> kept = new ArrayList<>(TableColumns.names(result));
        kept.removeAll(TableColumns.names(declared));
        List<PolicyOrTag> attachments = of(observed).stream()
                .filter(attachment -> attachment.column().filter(kept::contains).isPresent())
                .toList();
        return adding(result, attachments);
    }

    /** Returns the object as if it also declared these attachments, wherever it has none of its own. */
    static ObjectSpec adding(ObjectSpec object, List<PolicyOrTag> attachments) {
        return withManaged(with(object, merge(attachments, of(object))), merge(attachments, managed(object)));
    }

    /** The observed attachments, under the names that their columns will have. Those of a plain table follow a rename. */
    public static List<PolicyOrTag> afterRenames(ObjectSpec observed, ObjectSpec desired) {
        List<PolicyOrTag> attachments = of(observed);
        Map<Identifier, Identifier> newNames =
                attachments.isEmpty() ? Map.of() : TableColumns.newNames(observed, desired);
        return attachments.stream()
                .map(attachment -> attachment.renamed(newNames))
                .toList();
    }

    /** Whether the YAML has a key for this attachment of the object. The list form of {@code columns} has none. */
    public static boolean canDeclare(ObjectSpec object, PolicyOrTag attachment) {
        return attachment.column().isEmpty()
                || (attachment.columns().size() == 1
                        && (TableKind.isTable(object.id()) || ColumnComments.fitsMapForm(object)));
    }

    public static boolean anyOnColumn(List<PolicyOrTag> attachments) {
        return attachments.stream().anyMatch(attachment -> attachment.column().isPresent());
    }

    /** Throws {@link InvalidTextException} if an attachment names a column that is not among these. */
    public static void requireColumnsExist(ObjectSpec object, List<Identifier> columns) {
        for (PolicyOrTag attachment : of(object)) {
            for (Identifier column : attachment.columns()) {
                if (!columns.contains(column)) {
                    throw new InvalidTextException(
                            "it has no column %s for the %s %s"
                                    .formatted(column, attachment.type().label(), attachment.name()),
                            SpellingSuggestions.hint(
                                    column.toString(),
                                    columns.stream().map(Identifier::toString).toList(),
                                    "columns"));
                }
            }
        }
    }

    /** The reason why a view or dynamic table cannot get these columns in place without being unprotected for a moment. */
    public static Optional<String> columnConflict(ObjectSpec observed, ObjectSpec desired, ColumnDiff columns) {
        Stream<String> added = of(desired).stream()
                .flatMap(attachment -> attachment.columns().stream()
                        .filter(columns.addedNames()::contains)
                        .map(column -> "its new column %s must have the %s from the start"
                                .formatted(column, attachment.type().label())));
        // A row access policy is dropped only after the new query is in place, and until then it needs its columns.
        Stream<String> needed = of(observed).stream()
                .filter(attachment -> attachment.type() == PolicyOrTag.Type.ROW_ACCESS_POLICY)
                .flatMap(policy -> policy.columns().stream())
                .filter(columns.removedNames()::contains)
                .map("column %s of its row access policy is dropped or renamed"::formatted);
        return Stream.concat(added, needed).findFirst();
    }

    private static List<PolicyOrTag> withoutValues(List<PolicyOrTag> attachments) {
        return attachments.stream().map(PolicyOrTag::withoutValue).toList();
    }

    private static Optional<PropertyValue> value(List<PolicyOrTag> attachments) {
        List<Sql> items = attachments.stream()
                .sorted(Comparator.comparing(PolicyOrTag::slot))
                .map(PolicyOrTag::sql)
                .toList();
        return items.isEmpty()
                ? Optional.empty()
                : Optional.of(PropertyValue.exactly(Sql.join(", ", items).toString()));
    }

    /** Skips what it cannot parse, because anyone who owns the object can edit its comment. */
    private static List<PolicyOrTag> parse(String text) {
        List<PolicyOrTag> attachments = new ArrayList<>();
        for (String item : CommaSplitter.split(text)) {
            new TokenCursor(item).attempt(PolicyOrTag::parse).ifPresent(attachments::add);
        }
        return attachments;
    }

    @Override
    public Optional<PropertyValue> fromShow(String reported) {
        return value(parse(reported));
    }

    @Override
    public Sql toSql(PropertyValue value) {
        return Sql.literal(value.text());
    }
}
