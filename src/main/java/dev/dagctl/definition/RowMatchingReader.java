package dev.dagctl.definition;

import dev.dagctl.common.SpellingSuggestions;
import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.definition.source.LocatedText;
import dev.dagctl.definition.yaml.YamlEntry;
import dev.dagctl.definition.yaml.YamlFields;
import dev.dagctl.kinds.HasColumns;
import dev.dagctl.kinds.Kind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.StreamKind;
import dev.dagctl.kinds.TableColumns;
import dev.dagctl.kinds.TableKind;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.pipeline.Node;
import dev.dagctl.model.pipeline.RowMatching;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.parse.SelectList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Reads {@code key} and {@code ignore}, and checks their names wherever the files show a table's columns. */
public final class RowMatchingReader {
    public static final String KEY = "key";
    public static final String IGNORE = "ignore";
    static final List<String> KEYS = List.of(KEY, IGNORE);

    private final FindingCollector diagnostics;
    private final Map<ObjectId, YamlFields> fieldsByObject = new HashMap<>();

    RowMatchingReader(FindingCollector diagnostics) {
        this.diagnostics = diagnostics;
    }

    static boolean isSupportedBy(Kind kind) {
        return kind instanceof HasColumns && !(kind instanceof StreamKind);
    }

    /** Remembers the fields of an object, or those of a node under its task. */
    void add(ObjectId id, YamlFields fields) {
        if (KEYS.stream().anyMatch(fields::has)) {
            fieldsByObject.put(id, fields);
        }
    }

    /** Returns the settings of each table. A node's apply to the tables that it writes, unless those have their own. */
    SortedMap<QualifiedName, RowMatching> resolve(List<ObjectSpec> declared, List<Graph> graphs) {
        Map<QualifiedName, List<Identifier>> columns = new HashMap<>();
        SortedMap<QualifiedName, RowMatching> byTable = new TreeMap<>();
        if (fieldsByObject.isEmpty()) {
            return byTable;
        }
        for (ObjectSpec object : declared) {
            QualifiedName name = object.id().name();
            if (isSupportedBy(Kinds.of(object.id()))) {
                columns.put(name, knownColumns(object));
            }
            YamlFields fields = fieldsByObject.get(object.id());
            if (fields != null) {
                byTable.put(name, read(fields, name.toString(), columns.getOrDefault(name, List.of())));
            }
        }
        for (Node node :
                graphs.stream().flatMap(graph -> graph.nodes().stream()).toList()) {
            YamlFields fields = fieldsByObject.get(node.task().id());
            if (fields == null) {
                continue;
            }
            boolean writesOne = node.writes().size() == 1;
            RowMatching matching = writesOne
                    ? read(
                            fields,
                            node.writes().first().toString(),
                            columns.getOrDefault(node.writes().first(), List.of()))
                    : read(fields, node.name(), List.of());
            node.writes().forEach(table -> byTable.merge(table, matching, RowMatchingReader::withDefaults));
            if (node.writes().isEmpty()) {
                reportNoTable(node, fields);
            }
        }
        return byTable;
    }

    private static RowMatching withDefaults(RowMatching own, RowMatching defaults) {
        return new RowMatching(
                own.key().isEmpty() ? defaults.key() : own.key(),
                Stream.concat(own.ignored().stream(), defaults.ignored().stream())
                        .distinct()
                        .toList());
    }

    private void reportNoTable(Node node, YamlFields fields) {
        KEYS.stream()
                .flatMap(key -> fields.get(key).stream())
                .forEach(entry -> diagnostics.warning(
                        "misplaced-key",
                        entry.key().location(),
                        "\"%s\" has no effect, because node \"%s\" writes no table that dagctl knows of"
                                .formatted(entry.name(), node.name()),
                        "list the table under writes, or remove the key"));
    }

    /** Returns the names of an object's columns, or none if only the account can tell. */
    private static List<Identifier> knownColumns(ObjectSpec object) {
        if (TableKind.isTable(object.id())) {
            boolean evolves = object.text(TableKind.SCHEMA_EVOLUTION)
                    .filter("true"::equalsIgnoreCase)
                    .isPresent();
            return evolves ? List.of() : TableColumns.names(object);
        }
        return object.text(TableColumns.KEY).isPresent()
                ? List.of()
                : Kinds.query(object)
                        .map(query -> SelectList.names(query.text()))
                        .orElse(List.of());
    }

    private RowMatching read(YamlFields fields, String table, List<Identifier> columns) {
        List<Identifier> listed = new ArrayList<>();
        List<Identifier> key = names(fields, KEY, table, columns, listed);
        return new RowMatching(key, names(fields, IGNORE, table, columns, listed));
    }

    private List<Identifier> names(
            YamlFields fields, String key, String table, List<Identifier> columns, List<Identifier> listed) {
        List<Identifier> names = new ArrayList<>();
        for (LocatedText written : fields.get(key).map(YamlEntry::list).orElse(List.of())) {
            diagnostics.parse("invalid-name", written, Identifier::parse).ifPresent(name -> {
                if (listed.contains(name)) {
                    diagnostics.error(
                            "duplicate",
                            written.location(),
                            "%s is already listed under key or ignore".formatted(name),
                            "list it once");
                } else if (!columns.isEmpty() && !columns.contains(name)) {
                    // Only a warning, since a name that matters to previews alone should not stop a deploy.
                    diagnostics.warning(
                            "unknown-column",
                            written.location(),
                            "%s has no column %s".formatted(table, name),
                            SpellingSuggestions.hint(
                                    name.toString(),
                                    columns.stream().map(Identifier::toString).toList(),
                                    "columns"));
                }
                listed.add(name);
                names.add(name);
            });
        }
        return names;
    }
}
