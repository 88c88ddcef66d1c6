package dev.dagctl.kinds.property;

import dev.dagctl.common.InvalidTextException;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The formats of values that name something in a schema. dagctl's sessions have no current schema, so names are kept
 * fully qualified.
 */
public enum QualifiedNameFormat implements ValueFormat {
    OBJECT,
    /** A path on a stage or in a git repository, or the URL of a workspace. */
    PATH;

    private static final Pattern STAGE = Pattern.compile("@(%?)((?:\"[^\"]*+\"|[^/\"])++)(.*)", Pattern.DOTALL);

    @Override
    public String qualify(String written, SchemaName schema) {
        String text = written.strip();
        if (this == OBJECT) {
            return Sql.name(schema.resolve(Identifier.parsePath(text))).toString();
        }
        if (text.startsWith("snow://") || text.startsWith("@~")) {
            return text;
        }
        Matcher stage = STAGE.matcher(text);
        if (!stage.matches() || !stage.group(1).isEmpty()) {
            throw new InvalidTextException(
                    "\"%s\" is not a path on a named stage".formatted(written),
                    "write '@stage/path', in quotes; dagctl uploads nothing, so put the files there first");
        }
        return "@" + OBJECT.qualify(stage.group(2), schema) + stage.group(3);
    }

    /** Like {@link #qualify}, for a value that SHOW reports. One that cannot be parsed is returned unchanged. */
    public String qualifyReported(String reported, SchemaName schema) {
        try {
            return qualify(reported, schema);
        } catch (InvalidTextException unknownFormat) {
            return reported;
        }
    }

    @Override
    public Optional<PropertyValue> fromShow(String reported) {
        return reported.isEmpty()
                ? Optional.empty()
                : Optional.of(new PropertyValue(reported, reported.replaceFirst("/$", "")));
    }

    @Override
    public Sql toSql(PropertyValue value) {
        return this == OBJECT ? Sql.name(QualifiedName.parse(value.text())) : Sql.literal(value.text());
    }
}
