package dev.dagctl.definition.write;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.system.TextFile;
import dev.dagctl.kinds.FileFormatKind;
import dev.dagctl.kinds.FileOptions;
import dev.dagctl.kinds.Kind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.RoutineKind;
import dev.dagctl.kinds.StageFileFormat;
import dev.dagctl.kinds.StageKind;
import dev.dagctl.kinds.StageRules;
import dev.dagctl.kinds.property.Property;
import dev.dagctl.kinds.property.QualifiedNameFormat;
import dev.dagctl.kinds.property.ValueFormat;
import dev.dagctl.kinds.property.ValueFormats;
import dev.dagctl.model.object.Grant;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.parse.Lexer;
import dev.dagctl.sql.parse.Token;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Converts an object's properties to YAML values, using its kind's property table. Long SQL goes into files. */
final class PropertyValueWriter {
    private static final int LONGEST_INLINE = 80;
    private static final List<Map.Entry<Long, String>> UNITS = List.of(
            Map.entry(86_400_000L, "d"), Map.entry(3_600_000L, "h"), Map.entry(60_000L, "m"), Map.entry(1000L, "s"));

    /** Text that a file would not preserve: line ends are normalized on reading, and NUL is rejected. */
    private static final Pattern NOT_FILE_SAFE = Pattern.compile("\\r(?!\\n)|\\x00");

    private final PortableFileNames names;
    private final String folder;
    private final Map<String, String> files = new LinkedHashMap<>();

    PropertyValueWriter(PortableFileNames names, String folder) {
        this.names = names;
        this.folder = folder;
    }

    /** Returns the SQL and code files, keyed by their path relative to the YAML file. */
    Map<String, String> files() {
        return files;
    }

    /** Returns the chosen properties in table order, with dotted keys nested. The label is used for file names. */
    Map<String, Object> properties(ObjectSpec spec, String label, Predicate<Property> selected) {
        Kind kind = Kinds.of(spec.id());
        Map<String, Object> written = new LinkedHashMap<>();
        Map<String, Map<String, Object>> nested = new HashMap<>();
        spec.properties().entrySet().stream()
                .filter(entry -> !kind.property(entry.getKey()).format().isUnset(entry.getValue()))
                .map(entry -> kind.property(entry.getKey()))
                .filter(selected)
                .sorted(Comparator.comparingInt(kind.properties()::indexOf))
                .forEach(property -> {
                    String[] key = property.key().split("\\.", 2);
                    Object value = value(spec, property.key(), label);
                    if (key.length == 1) {
                        written.put(key[0], value);
                    } else {
                        Map<String, Object> inner = nested.computeIfAbsent(key[0], unused -> new LinkedHashMap<>());
                        inner.put(key[1], value);
                        written.put(key[0], inner);
                    }
                });
        return written;
    }

    /** Returns the YAML value of one property, or an empty string if the object does not have it. */
    Object value(ObjectSpec spec, String key, String label) {
        ValueFormat format = Kinds.of(spec.id()).property(key).format();
        PropertyValue value = spec.properties().get(key);
        if (value == null) {
            return "";
        }
        Optional<FileOptions> inline =
                format instanceof StageFileFormat ? StageFileFormat.options(value) : Optional.empty();
        if (inline.isPresent()) {
            ObjectId id = new ObjectId(FileFormatKind.TYPE, spec.name());
            return properties(ObjectSpec.of(id, null, inline.get().values(), TaskEdges.NONE), label, property -> true);
        }
        if (spec.id().type().equals(StageKind.TYPE) && key.equals(StageKind.URL)) {
            return StageRules.withoutCredentials(value.text());
        }
        if (format.takesMap()) {
            Map<String, String> map = new LinkedHashMap<>();
            for (String item : format.items(value)) {
                int end =
                        Lexer.tokens(item).stream().findFirst().map(Token::end).orElse(0);
                map.put(item.substring(0, end), item.substring(end).strip());
            }
            return map;
        }
        if (format.takesList()) {
            return format.items(value);
        }
        if (format.equals(ValueFormats.SQL) || format.equals(ValueFormats.CODE)) {
            return code(spec, value, label);
        }
        if (format.equals(ValueFormats.NAME)) {
            return new Identifier(value.text()).toString();
        }
        if (format.equals(QualifiedNameFormat.OBJECT) || format instanceof StageFileFormat) {
            return value.text()
                    .replaceFirst("^" + Pattern.quote(Sql.name(spec.name().schema()) + "."), "");
        }
        if (format.equals(ValueFormats.SCHEDULE)) {
            return value.text().replaceFirst("^USING CRON ", "");
        }
        return format.equals(ValueFormats.TIMEOUT) ? duration(value.text()) : format.display(value);
    }

    private static String duration(String milliseconds) {
        return UNITS.stream()
                .filter(unit ->
                        milliseconds.matches("[1-9]\\d{0,17}") && Long.parseLong(milliseconds) % unit.getKey() == 0)
                .map(unit -> Long.parseLong(milliseconds) / unit.getKey() + unit.getValue())
                .findFirst()
                .orElse(milliseconds + "ms");
    }

    private String code(ObjectSpec spec, PropertyValue value, String label) {
        String text = value.text();
        boolean brief = text.length() <= LONGEST_INLINE
                && !text.contains("\n")
                && !text.matches("(?is).*\\.(sql|js|py|java|scala)");
        if (brief || NOT_FILE_SAFE.matcher(text).find()) {
            return text;
        }
        String language = spec.text(RoutineKind.LANGUAGE).orElse("SQL");
        String path = names.allocate(folder, label, "." + extension(language));
        files.put(
                path, (language.equals("SQL") ? outdented(TextFile.normalize(text)) : TextFile.normalize(text)) + "\n");
        return path;
    }

    private static String extension(String language) {
        return switch (language) {
            case "JAVASCRIPT" -> "js";
            case "PYTHON" -> "py";
            case "JAVA", "SCALA" -> language.toLowerCase(Locale.ROOT);
            default -> "sql";
        };
    }

    /** Removes the indentation of the later lines. SQL cut out of a statement has lost only that of its first line. */
    private static String outdented(String sql) {
        int second = sql.indexOf('\n') + 1;
        String tidy = sql.substring(0, second) + sql.substring(second).stripIndent();
        return new UserSql(tidy).normalized().equals(new UserSql(sql).normalized()) ? tidy : sql;
    }

    /**
     * Returns the grants that every object which supports the privilege has. The others are omitted, but not revoked.
     */
    static Map<String, List<String>> grants(List<ObjectSpec> specs) {
        Map<String, List<String>> grants = new TreeMap<>();
        for (Grant granted : SortedCollections.set(specs.stream().flatMap(spec -> spec.grants().stream()))) {
            Grant plain = Grant.toRole(granted.privilege(), granted.grantee());
            List<ObjectSpec> supporting = specs.stream()
                    .filter(spec -> Kinds.of(spec.id()).privileges().contains(plain.privilege()))
                    .toList();
            String role = granted.grantee().stream().map(Identifier::asWritten).collect(Collectors.joining("."));
            String privilege = plain.privilege().toLowerCase(Locale.ROOT);
            if (!supporting.isEmpty()
                    && supporting.stream()
                            .allMatch(spec -> spec.grants().stream().anyMatch(grant -> grant.covers(plain)))
                    && !grants.getOrDefault(privilege, List.of()).contains(role)) {
                grants.computeIfAbsent(privilege, unused -> new ArrayList<>()).add(role);
            }
        }
        return grants;
    }
}
