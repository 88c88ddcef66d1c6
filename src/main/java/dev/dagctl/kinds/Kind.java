package dev.dagctl.kinds;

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
}
