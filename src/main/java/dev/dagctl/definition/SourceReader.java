package dev.dagctl.definition;

import dev.dagctl.common.InvalidTextException;
import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.definition.yaml.LoopExpander;
import dev.dagctl.definition.yaml.YamlEntry;
import dev.dagctl.definition.yaml.YamlFields;
import dev.dagctl.kinds.Kind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.ObjectIndex;
import dev.dagctl.kinds.TableColumns;
import dev.dagctl.kinds.TableKind;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.model.pipeline.DataObject;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Function;

/** Reads {@code sources}: the tables that the project reads or writes, but does not declare and never deploys. */
public final class SourceReader {
    public static final String KEY = "sources";
    public static final List<String> KEYS = List.of(TableColumns.KEY, EnvironmentReader.ONLY_IN, LoopExpander.FOR_EACH);

    private final EnvironmentReader environments;
    private final FindingCollector diagnostics;
    private final Collection<SchemaName> schemas;
    private final Map<QualifiedName, DeclaredObject> sources = new LinkedHashMap<>();

    /**
     * @param schemas those of the project's files, which complete the names in a file that names no database or schema
     */
    SourceReader(EnvironmentReader environments, FindingCollector diagnostics, Collection<SchemaName> schemas) {
        this.environments = environments;
        this.diagnostics = diagnostics;
        this.schemas = schemas;
    }

    void read(YamlFields file, ObjectIndex declared) {
        for (YamlEntry entry : environments.declarations(file, KEY).entries()) {
            YamlFields fields = YamlFields.of(entry, KEYS);
            if (!environments.excludes(fields)) {
                diagnostics
                        .parse("invalid-name", entry.key(), written -> resolve(written, file))
                        .ifPresent(name -> read(name, entry, fields, declared));
            }
        }
    }

    private void read(QualifiedName name, YamlEntry entry, YamlFields fields, ObjectIndex declared) {
        if (!fields.has(TableColumns.KEY) && fields.allKeysKnown()) {
            entry.error(
                    "missing-key",
                    "the source \"%s\" has no \"columns\"".formatted(entry.name()),
                    "add them, as in columns: {id: NUMBER}");
        }
        declared.table(name)
                .ifPresent(object -> entry.error(
                        "conflict",
                        "%s is declared by this project, so it is not a source".formatted(object.id()),
                        "remove it from \"sources\""));
        ObjectId id = new ObjectId(TableKind.TYPE, name);
        Kind kind = Kinds.of(id);
        PropertyValues properties = new PropertyValues(kind, name.schema(), diagnostics);
        fields.get(TableColumns.KEY).ifPresent(columns -> properties.read(kind.property(TableColumns.KEY), columns));
        new TableStructureReader(name.schema(), properties, diagnostics).read();
        DeclaredObject earlier = sources.putIfAbsent(
                name,
                new DeclaredObject(
                        entry.key(), ObjectSpec.of(id, null, properties.values(), TaskEdges.NONE), properties));
        if (earlier != null) {
            entry.error(
                    "duplicate",
                    "the source %s is written twice".formatted(name),
                    "the first is at %s; remove one".formatted(earlier.key().location()));
        }
    }

    private QualifiedName resolve(String written, YamlFields file) {
        List<Identifier> path = Identifier.parsePath(written);
        Identifier database =
                path.size() > 2 ? path.get(0) : inherit(written, file, DefinitionLoader.DATABASE, SchemaName::database);
        Identifier schema =
                path.size() > 1 ? path.get(0) : inherit(written, file, DefinitionLoader.SCHEMA, SchemaName::schema);
        return new SchemaName(database, schema).resolve(path);
    }

    /** Returns the file's database or schema, or else the one on which all other files agree. */
    private Identifier inherit(String written, YamlFields file, String key, Function<SchemaName, Identifier> part) {
        List<Identifier> shared = schemas.stream().map(part).distinct().toList();
        return file.get(key)
                .flatMap(entry -> entry.parse("invalid-name", Identifier::parse))
                .or(() -> shared.stream().findFirst().filter(only -> shared.size() == 1))
                .orElseThrow(() -> new InvalidTextException(
                        "the %s of the source \"%s\" is not known".formatted(key, written),
                        "write database.schema.name, or add \"%s: NAME\" at the top".formatted(key)));
    }

    Collection<DeclaredObject> declarations() {
        return sources.values();
    }

    List<DataObject> sources() {
        return sources.values().stream()
                .map(source -> new DataObject(source.key().value(), source.spec(), new TreeSet<>()))
                .toList();
    }
}
