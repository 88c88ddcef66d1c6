package dev.dagctl.kinds;

import dev.dagctl.common.InvalidTextException;
import dev.dagctl.kinds.property.FileOptionFormat;
import dev.dagctl.kinds.property.QualifiedNameFormat;
import dev.dagctl.kinds.property.ValueFormat;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import dev.dagctl.sql.name.StringEscapes;
import dev.dagctl.sql.parse.TokenCursor;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The format of a stage's {@code file_format}: a file format's qualified name, or options in parentheses. */
public enum StageFileFormat implements ValueFormat {
    NAME_OR_OPTIONS;

    /** Returns empty for the default options. */
    public static Optional<PropertyValue> inline(FileOptions options) {
        // DESCRIBE STAGE does not quote the items of NULL_IF, so lists that it shows alike have to compare as equal.
        Map<String, PropertyValue> asDescribed = new TreeMap<>(options.values());
        asDescribed.computeIfPresent(
                FileOptions.NULL_IF, (key, list) -> splitList(String.join(", ", FileOptionFormat.STRINGS.items(list))));
        asDescribed.computeIfPresent("encoding", (key, encoding) -> PropertyValue.exactly(encoding.normalized()));
        return options.values().isEmpty()
                ? Optional.empty()
                : Optional.of(new PropertyValue(
                        "(" + options.sql() + ")",
                        "(" + FileOptions.of(asDescribed).sql() + ")"));
    }

    /** Returns the options, or empty if the value is a name or cannot be read. */
    public static Optional<FileOptions> options(PropertyValue value) {
        return new TokenCursor(value.text()).attempt(cursor -> FileOptions.parse(cursor.readGroup()));
    }

    /** Returns the named format, or empty if the value is options, or a name that could not be read. */
    static Optional<QualifiedName> name(PropertyValue value) {
        try {
            return Optional.of(value.text())
                    .filter(text -> !text.startsWith("("))
                    .map(QualifiedName::parse);
        } catch (InvalidTextException unknownFormat) {
            return Optional.empty();
        }
    }

    /** Reads the rows of DESCRIBE STAGE that are about its format, given as values by property. */
    static Optional<PropertyValue> described(Map<String, String> properties, SchemaName schema) {
        String name = StringEscapes.unescape(
                properties.getOrDefault("FORMAT_NAME", "").replace("'", "''"));
        if (!name.isEmpty()) {
            return NAME_OR_OPTIONS.fromShow(QualifiedNameFormat.OBJECT.qualifyReported(name, schema));
        }
        return inline(FileOptions.reported(property -> {
            String shown = properties.getOrDefault(property.keyword(), "");
            String text = StringEscapes.unescape(shown.replace("'", "''"));
            return property.key().equals(FileOptions.NULL_IF) && !text.isEmpty()
                    ? splitList(text.replaceAll("\\A\\[|]\\z", "")).text()
                    : text;
        }));
    }

    private static PropertyValue splitList(String items) {
        return FileOptionFormat.ofStrings(items.isEmpty() ? List.of() : List.of(items.split(", ", -1)));
    }

    @Override
    public String qualify(String written, SchemaName schema) {
        return QualifiedNameFormat.OBJECT.qualify(written, schema);
    }

    @Override
    public Optional<PropertyValue> fromShow(String reported) {
        Optional<PropertyValue> asWritten = QualifiedNameFormat.OBJECT.fromShow(reported);
        try {
            return asWritten
                    .flatMap(StageFileFormat::options)
                    .map(StageFileFormat::inline)
                    .orElse(asWritten);
        } catch (InvalidTextException unknownOption) {
            return asWritten;
        }
    }

    @Override
    public Sql toSql(PropertyValue value) {
        return options(value)
                .map(options -> Sql.of("(%s)", options.sql()))
                .orElseGet(() -> Sql.of("(FORMAT_NAME = %s)", Sql.literal(value.text())));
    }
}
