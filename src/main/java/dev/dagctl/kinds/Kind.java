package dev.dagctl.kinds;

import dev.dagctl.common.DagctlException;
import dev.dagctl.kinds.property.Property;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.ObjectType;
import dev.dagctl.model.result.Row;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.sql.Sql;
import java.util.List;
import java.util.Optional;

/**
 * A kind of Snowflake object that dagctl manages: how to list, read and create one. {@link DataKind} adds how to change
 * one. Whatever only some kinds can do is a separate interface, which {@link Kinds} looks up.
 */
public interface Kind {
    ObjectType type();

    /** Its properties, in the order in which they appear in DDL. */
    List<Property> properties();

    /** The privileges that a definition may grant on it. */
    List<String> privileges();

    ShowListing listing();

    /** Reads an object from a row of SHOW. Grants and {@link HasDetails details} need further statements. */
    ObservedObject read(Row row);

    Sql create(ObjectSpec object);

    /** By default an object takes tags under the name of its type, and has no columns to attach policies to. */
    default TagAndPolicyDomains governance() {
        return new TagAndPolicyDomains(type().keywords(), "");
    }

    /** Normalizes values that depend on more than one property. It is applied to YAML, SHOW output and scripts alike. */
    default ObjectSpec normalized(ObjectSpec object) {
        return object;
    }

    /** Returns the desired object, with the observed values wherever they are equivalent and need no change. */
    default ObjectSpec keepEquivalentValues(ObjectSpec observed, ObjectSpec desired) {
        return desired;
    }

    /** Looks up a property by its key in {@link ObjectSpec#properties}. */
    default Property property(String key) {
        // A loop, because a plan looks up every property of every object several times.
        for (Property property : properties()) {
            if (property.key().equals(key)) {
                return property;
            }
        }
        throw new DagctlException(
                "a %s has no property \"%s\"".formatted(type(), key),
                "it may have been stored by a newer dagctl; upgrade");
    }

    /** Looks up a property by the name that SHOW PARAMETERS reports. */
    default Optional<Property> parameter(String name) {
        return properties().stream()
                .filter(property -> property.is(Property.Trait.PARAMETER)
                        && property.keyword().equalsIgnoreCase(name))
                .findFirst();
    }
}
