package dev.dagctl.definition.write;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.definition.ColumnMapReader;
import dev.dagctl.definition.DefinitionLoader;
import dev.dagctl.definition.EnvironmentReader;
import dev.dagctl.definition.GrantReader;
import dev.dagctl.definition.yaml.YamlWriter;
import dev.dagctl.kinds.ColumnCasts;
import dev.dagctl.kinds.DataKind;
import dev.dagctl.kinds.DynamicTableKind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.sql.name.SchemaName;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes graphs and objects as definition files: one YAML file for each graph, one for each other kind, and their
 * longer SQL under {@code sql/}. If there are several schemas, each gets a folder.
 */
public final class DefinitionWriter {
    /** The loader ignores files with this suffix. */
    private static final String UNFINISHED = ".yaml.todo";

    /** How to write a graph or an object. */
    public enum WriteMode {
        NORMAL,
        /** With {@code missing_edges: warn}. */
        WARN_ON_MISSING_EDGES,
        /** In a separate file that the loader ignores. */
        TODO_FILE
    }

    /**
     * Where one graph or object was written.
     *
     * @param title a unique name, such as {@code graph core}
     * @param lastLine counted from 1, as is the first line
     */
    public record WrittenPart(String title, Path file, int firstLine, int lastLine, Set<Path> sqlFiles) {
        public boolean contains(Finding diagnostic) {
            Path location = Path.of(diagnostic.fileLocation().file());
            return sqlFiles.contains(location)
                    || (file.equals(location)
                            && diagnostic.fileLocation().line() >= firstLine
                            && diagnostic.fileLocation().line() <= lastLine);
        }
    }

    public record WrittenFiles(Map<Path, String> files, List<WrittenPart> parts) {}

    private final String project;
    private final VariablePlaceholders placeholders;
    private final Map<String, WriteMode> treatments;
    private final PortableFileNames names;
    private final Map<String, String> paths = new HashMap<>();
    private final Map<Path, StringBuilder> files = new TreeMap<>();
    private final Map<Path, Integer> lines = new HashMap<>();
    private final List<WrittenPart> parts = new ArrayList<>();
    private final boolean severalSchemas;

    private DefinitionWriter(
            String project,
            VariablePlaceholders placeholders,
            Map<String, WriteMode> treatments,
            boolean severalSchemas) {
        this.project = project;
        this.placeholders = placeholders;
        this.treatments = treatments;
        this.names = new PortableFileNames(placeholders);
        this.severalSchemas = severalSchemas;
    }

    /**
     * Returns the files of a definition, without writing them to disk.
     *
     * @param treatments keyed by {@link WrittenPart#title}
     */
    public static WrittenFiles write(
            String project,
            List<Graph> graphs,
            List<ObjectSpec> objects,
            VariablePlaceholders placeholders,
            Map<String, WriteMode> treatments) {
        long schemas = Stream.concat(
                        graphs.stream().map(Graph::schema),
                        objects.stream().map(object -> object.name().schema()))
                .distinct()
                .count();
        DefinitionWriter writer = new DefinitionWriter(project, placeholders, treatments, schemas > 1);
        graphs.forEach(writer::graph);
        objects.stream()
                .collect(Collectors.groupingBy(
                        object -> new ObjectId(object.id().type(), object.name()), TreeMap::new, Collectors.toList()))
                .forEach(writer::object);
        return writer.finish();
    }

    private void graph(Graph graph) {
        String title = "graph " + graph.name();
        PropertyValueWriter values = new PropertyValueWriter(names, path("sql/", graph.name(), "/", title));
        Map<String, Object> body =
                new GraphWriter(graph, values).write(treatments.get(title) == WriteMode.WARN_ON_MISSING_EDGES);
        Path file = file(graph.schema(), title, graph.name(), graph.name(), title);
        add(title, file, graph.schema(), DefinitionLoader.GRAPHS, Map.of(graph.name(), body), values);
    }

    private void object(ObjectId id, List<ObjectSpec> overloads) {
        DataKind kind = Kinds.ofData(id);
        String name = id.name().name().asWritten();
        String title = id.toString();
        String owner = id.name().schema() + " " + kind.section();
        PropertyValueWriter values = new PropertyValueWriter(names, path("sql/", kind.section(), "/", kind.section()));
        List<Map<String, Object>> bodies = overloads.stream()
                .map(object -> {
                    Map<String, Object> body =
                            values.properties(ColumnCasts.removedFrom(object), name, kind.declarable()::contains);
                    ColumnMapWriter.write(object).ifPresent(columns -> body.put(ColumnMapReader.KEY, columns));
                    TableStructureWriter.addTo(body, object);
                    GovernanceWriter.addTo(body, object);
                    if (kind instanceof DynamicTableKind) {
                        body.putIfAbsent(DynamicTableKind.LAG, "none");
                    }
                    Map<String, List<String>> grants = PropertyValueWriter.grants(List.of(object));
                    if (!grants.isEmpty()) {
                        body.put(GrantReader.KEY, grants);
                    }
                    return body;
                })
                .toList();
        Path file = file(id.name().schema(), title, name, kind.section(), owner);
        add(
                title,
                file,
                id.name().schema(),
                kind.section(),
                Map.of(name, bodies.size() == 1 ? bodies.get(0) : bodies),
                values);
    }

    private Path file(SchemaName schema, String title, String ownName, String usualName, String owner) {
        String folder = severalSchemas ? path("", schema.toString(), "/", "schema " + schema) : "";
        return Path.of(
                treatments.get(title) == WriteMode.TODO_FILE
                        ? names.allocate(folder, ownName + "-unfinished", UNFINISHED)
                        : path(folder, usualName, ".yaml", owner));
    }

    /** Allocates a path, and returns the same one on later calls for the same owner. */
    private String path(String folder, String name, String ending, String owner) {
        return paths.computeIfAbsent(folder + ending + owner, unused -> names.allocate(folder, name, ending));
    }

    private void add(
            String title,
            Path file,
            SchemaName schema,
            String section,
            Map<String, ?> entry,
            PropertyValueWriter values) {
        if (files.containsKey(file)) {
            append(file, "\n");
        } else {
            Map<String, String> header = new LinkedHashMap<>();
            header.put(DefinitionLoader.PROJECT, project);
            header.put(DefinitionLoader.DATABASE, schema.database().toString());
            header.put(DefinitionLoader.SCHEMA, schema.schema().toString());
            append(file, YamlWriter.write(header, placeholders::toDefinitionText) + "\n" + section + ":\n");
        }
        int first = lines.getOrDefault(file, 0) + 1;
        int last = append(
                file, YamlWriter.write(entry, placeholders::toDefinitionText).indent(2));
        values.files().forEach((path, text) -> append(file.resolveSibling(path), placeholders.toDefinitionText(text)));
        parts.add(new WrittenPart(
                title,
                file,
                first,
                last,
                SortedCollections.set(values.files().keySet().stream().map(file::resolveSibling))));
    }

    /** Returns the file's new number of lines. */
    private int append(Path file, String text) {
        files.computeIfAbsent(file, unused -> new StringBuilder()).append(text);
        return lines.merge(file, (int) text.lines().count(), Integer::sum);
    }

    private WrittenFiles finish() {
        Map<Path, String> texts = new TreeMap<>();
        files.forEach((file, text) -> texts.put(file, text.toString()));
        Map<String, String> variables = placeholders.usedIn(texts.values());
        if (!variables.isEmpty()) {
            texts.put(
                    Path.of(names.allocate("", EnvironmentReader.VARS, ".yaml")),
                    YamlWriter.write(Map.of(EnvironmentReader.VARS, variables), placeholders::toDefinitionText));
        }
        return new WrittenFiles(texts, List.copyOf(parts));
    }
}
