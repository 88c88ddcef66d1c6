package dev.dagctl.kinds;

import dev.dagctl.model.Digest;
import dev.dagctl.model.Failure;
import dev.dagctl.model.Found;
import dev.dagctl.model.ObjectType;
import dev.dagctl.model.Resource;
import dev.dagctl.model.Row;
import dev.dagctl.sql.QualifiedName;
import dev.dagctl.sql.Sql;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;

/** A kind of object that dagctl manages. */
public interface Kind {
    ObjectType type();

    /** The property table, in the order in which DDL states it. */
    List<Property> properties();

    /** The row behind a key of {@link Resource#properties}. */
    default Property property(String key) {
        return properties().stream()
                .filter(property -> property.key().equals(key))
                .findFirst()
                .orElseThrow(() -> new Failure(
                        "a %s has no property \"%s\"".formatted(type(), key),
                        "it may have been stored by a newer dagctl; upgrade"));
    }

    /** The row behind a line of SHOW PARAMETERS that was set on the object itself. */
    default Optional<Property> parameter(String name) {
        return properties().stream()
                .filter(property -> property.is(Property.Trait.PARAMETER)
                        && property.keyword().equalsIgnoreCase(name))
                .findFirst();
    }

    /** The words after SHOW, such as {@code DYNAMIC TABLES}. */
    default Sql plural() {
        return Sql.of("%sS", type().sql());
    }

    /** The word after SHOW PARAMETERS IN, which is also the {@code level} of what was set on the object itself. */
    String parameterLevel();

    /** The privileges that a definition may grant. */
    List<String> privileges();

    /** Reads a row of SHOW. Parameters and grants take statements of their own. */
    Found read(Row row);

    /** What its SQL is known to read or write. */
    SortedSet<QualifiedName> uses(Resource resource);

    Sql create(Resource resource);

    /** Whether the object's own value of this property stays, whatever a definition says. */
    default boolean keepsLive(String key) {
        return property(key).is(Property.Trait.PRESERVED) || property(key).is(Property.Trait.AT_CREATION);
    }

    /** The same for two objects between which a plan would find no difference. */
    default String fingerprint(Resource resource) {
        StringBuilder meaning = new StringBuilder(resource.links().above().toString());
        resource.without(this::keepsLive)
                .properties()
                .forEach((key, value) ->
                        meaning.append('\0').append(key).append('\0').append(value.meaning()));
        return Digest.of(meaning.toString(), 12);
    }
}
