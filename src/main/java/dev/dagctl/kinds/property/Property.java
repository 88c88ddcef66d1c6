package dev.dagctl.kinds.property;

import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.model.result.Row;
import dev.dagctl.sql.Sql;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One property of a kind. Loading YAML, reading the account, diffing and generating DDL are all driven by these.
 *
 * @param key the YAML key; a dot means nesting, as in {@code serverless.min_size}
 * @param keyword its name in DDL
 * @param column the column of SHOW that reports it, or empty if it is read back in another way
 */
public record Property(String key, String keyword, String column, ValueFormat format, Set<Trait> traits) {
    public static final String COMMENT = "comment";

    public enum Trait {
        /** It may be declared on a graph, and is then set on the root task. */
        ON_GRAPH,
        /** It may be declared on any node. */
        ON_NODE,
        /** It may be declared on any node except the root. */
        ON_CHILD_NODE,
        /** SHOW PARAMETERS reports it. */
        PARAMETER,
        /** DDL writes it without an equals sign, and it cannot be UNSET. */
        CLAUSE,
        /** CREATE OR ALTER is not known to accept it, so a separate ALTER sets it. */
        SEPARATE_ALTER,
        /** ALTER can set it without touching any data. */
        ALTERABLE,
        /** Changing it requires replacing the object. */
        NEEDS_REBUILD,
        /** It applies only when the object is created. An existing object keeps its value. */
        AT_CREATION,
        /**
         * It is kept when the definition leaves it out, because Snowflake or a person may have set it and others rely
         * on it.
         */
        KEPT_IF_OMITTED,
        /** Although it is kept if omitted, undoing the release that first set it unsets it. */
        UNSET_BY_UNDO,
        /**
         * An object declared outside a graph must have it, either directly or as a default of its file, such as the
         * warehouse.
         */
        REQUIRED,
        /** The loader derives it from another key, and a separate statement sets it. */
        DERIVED,
        /** Users cannot set it in YAML; its key is only internal. A value that was set manually is preserved. */
        PRESERVED
    }

    public Property {
        traits = Set.copyOf(traits);
    }

    public static Property of(String key, String keyword, String column, ValueFormat form, Trait... traits) {
        return new Property(key, keyword, column, form, Set.of(traits));
    }

    public boolean is(Trait trait) {
        return traits.contains(trait);
    }

    /**
     * The DDL for this value. A clause that is a flag is only its keyword, and a clause with no keyword is only its
     * value.
     */
    public Sql sql(PropertyValue value) {
        if (is(Trait.CLAUSE) && (format.equals(ValueFormats.FLAG) || keyword.isEmpty())) {
            return keyword.isEmpty() ? format.toSql(value) : Sql.keywords(keyword);
        }
        return Sql.of(is(Trait.CLAUSE) ? "%s %s" : "%s = %s", Sql.keywords(keyword), format.toSql(value));
    }

    public Optional<PropertyValue> read(Row row) {
        String reported = row.text(column);
        // Several columns of SHOW hold the text "null" where they mean NULL.
        return reported.equals("null") && !key.equals(COMMENT) ? Optional.empty() : format.fromShow(reported);
    }

    /** Whether an existing object keeps its own value of this property, which may differ from the one that was sent. */
    public boolean keepsLiveValue() {
        return is(Trait.PRESERVED) || is(Trait.AT_CREATION) || is(Trait.KEPT_IF_OMITTED);
    }

    // Written out for speed, as in Identifier: the key alone tells most properties apart.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Property property
                && key.equals(property.key)
                && keyword.equals(property.keyword)
                && column.equals(property.column)
                && format.equals(property.format)
                && traits.equals(property.traits);
    }

    @Override
    public int hashCode() {
        return key.hashCode();
    }
}
