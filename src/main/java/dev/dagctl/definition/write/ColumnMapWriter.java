package dev.dagctl.definition.write;

import dev.dagctl.definition.ColumnMapReader;
import dev.dagctl.kinds.ColumnCasts;
import dev.dagctl.kinds.ColumnComments;
import dev.dagctl.kinds.Governance;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.property.Property;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.parse.CommaSplitter;
import dev.dagctl.sql.parse.Lexer;
import dev.dagctl.sql.parse.Token;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;

/** Writes the types and comments of an object's columns in the form that {@link ColumnMapReader} reads. */
final class ColumnMapWriter {
    private ColumnMapWriter() {}

    /** Returns empty if no column has a cast, comment, policy or tag, in which case a plain list is enough. */
    static Optional<Map<String, Object>> write(ObjectSpec spec) {
        if (!ColumnMapReader.isSupportedBy(Kinds.of(spec.id()), ColumnMapReader.KEY)) {
            return Optional.empty();
        }
        SortedMap<Identifier, String> comments = ColumnComments.of(spec);
        comments.values().removeIf(String::isEmpty);
        Map<Identifier, String> types = new LinkedHashMap<>(ColumnCasts.of(spec).types());
        if (types.isEmpty() && comments.isEmpty() && !Governance.anyOnColumn(Governance.of(spec))) {
            return Optional.empty();
        }
        for (String column : CommaSplitter.split(spec.text(ColumnMapReader.KEY).orElse(""))) {
            Token name = Lexer.tokens(column).get(0);
            types.put(name.identifier(), column.substring(name.end()).strip());
        }
        Map<String, Object> written = new LinkedHashMap<>();
        types.forEach((name, type) -> written.put(name.asWritten(), type));
        comments.forEach((name, comment) -> {
            Map<String, String> column = new LinkedHashMap<>();
            Optional.ofNullable(types.get(name)).ifPresent(type -> column.put(ColumnMapReader.TYPE, type));
            column.put(Property.COMMENT, comment);
            written.put(name.asWritten(), column);
        });
        return Optional.of(written);
    }
}
