package dev.dagctl.kinds.property;

import dev.dagctl.common.InvalidTextException;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.SchemaName;
import dev.dagctl.sql.parse.CommaSplitter;
import java.util.List;
import java.util.Optional;

/**
 * Parses, normalizes and writes the values of a property, so that {@code etl_wh} in YAML and ETL_WH from SHOW become
 * equal {@link PropertyValue}s. An empty result means that the property has its default.
 */
public interface ValueFormat {
    /** Parses a value from YAML. Throws {@link InvalidTextException} for one that Snowflake would reject.
     * By default, YAML spells a value as SHOW does. */
    default Optional<PropertyValue> fromYaml(String written) {
        return fromShow(written);
    }

    /**
     * Parses a value as SHOW reports it. It never fails, and parsing a value's {@link PropertyValue#text} returns that
     * value.
     */
    Optional<PropertyValue> fromShow(String reported);

    Sql toSql(PropertyValue value);

    /** The allowed words, or empty if the value is not an enumeration. */
    default List<String> choices() {
        return List.of();
    }

    /** Whether YAML may give a list, which then arrives as its items joined with commas. */
    default boolean takesList() {
        return false;
    }

    /**
     * Whether YAML gives a map, which then arrives as a list of items that each consist of a key, a space and a value.
     */
    default boolean takesMap() {
        return false;
    }

    /** Prepares a value, or one item of a list or map, for {@link #fromYaml}. Bare names resolve in the schema. */
    default String qualify(String written, SchemaName schema) {
        return written;
    }

    /** Splits a list or map value into the items that YAML would give. */
    default List<String> items(PropertyValue value) {
        return CommaSplitter.split(value.text());
    }

    /** Whether the value only says that the object lacks the property, and so is neither sent nor imported. */
    default boolean isUnset(PropertyValue value) {
        return false;
    }

    /** The text to store in the object's comment for a value that Snowflake never reports back. */
    default String textForComment(PropertyValue value) {
        return value.text();
    }

    /** The value as a plan shows it. */
    default String display(PropertyValue value) {
        return value.text();
    }
}
