package dev.dagctl.definition;

import dev.dagctl.definition.source.LocatedText;
import dev.dagctl.definition.source.SourceRange;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.sql.UserSql;
import java.util.Optional;

/** A task or other object that was read from a file, with the source locations of its name and properties. */
record DeclaredObject(LocatedText key, ObjectSpec spec, PropertyValues properties) {
    /** Locates a range of a property's value. Falls back on the whole value, and then on the object's name. */
    SourceRange locate(String property, int start, int end) {
        return properties
                .sql(property)
                .filter(text -> end > start)
                .flatMap(text -> within(text, spec.text(property).orElse(""), start, end))
                .or(() -> properties.entry(property).map(entry -> entry.value().location()))
                .orElse(key.location());
    }

    /**
     * Maps offsets in the value to the file. The value lacks leading whitespace, and may be wrapped in generated SQL.
     */
    static Optional<SourceRange> within(LocatedText written, String value, int start, int end) {
        String sent = new UserSql(written.value()).text();
        int generated = Math.max(0, value.lastIndexOf(sent));
        int shift = written.value().length() - written.value().stripLeading().length() - generated;
        return start < generated || start >= generated + sent.length()
                ? Optional.empty()
                : Optional.of(written.at(start + shift, end + shift));
    }
}
