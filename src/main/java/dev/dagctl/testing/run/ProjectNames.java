package dev.dagctl.testing.run;

import dev.dagctl.common.InvalidTextException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.SpellingSuggestions;
import dev.dagctl.kinds.ObjectIndex;
import dev.dagctl.kinds.SqlBodies;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.DataFlow;
import dev.dagctl.model.pipeline.DataFlow.GraphNode;
import dev.dagctl.model.pipeline.DataObject;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Resolves the names that tests use, and reports those that the project does not have. */
final class ProjectNames {
    private final Definition definition;
    private final List<GraphNode> nodes;
    private final SortedSet<QualifiedName> tables = new TreeSet<>();
    private final SortedSet<QualifiedName> stages = new TreeSet<>();

    ProjectNames(Definition definition, Collection<QualifiedName> nodeTables) {
        this.definition = definition;
        this.nodes = new DataFlow(definition).nodes();
        tables.addAll(nodeTables);
        nodes.forEach(node -> tables.addAll(node.node().reads()));
        nodes.forEach(node -> tables.addAll(node.node().writes()));
        Stream.concat(definition.sources().stream().map(DataObject::spec), definition.specs())
                .flatMap(object -> Stream.concat(
                        object.id().isTask() ? Stream.empty() : Stream.of(ObjectIndex.referenceTo(object.id())),
                        SqlBodies.lineage(object).references().stream()))
                .forEach(reference -> {
                    if (reference.namespace().equals(ObjectReference.Namespace.TABLE)) {
                        tables.add(reference.name());
                    } else if (reference.namespace().equals(ObjectReference.Namespace.STAGE)) {
                        stages.add(reference.name());
                    }
                });
    }

    List<GraphNode> nodes() {
        return nodes;
    }

    /** Whether this word occurs in the SQL, code or settings of any object. */
    boolean isMentioned(String word) {
        Pattern whole = Pattern.compile("(?<!\\w)" + Pattern.quote(word) + "(?!\\w)");
        return definition
                .specs()
                .flatMap(object -> object.properties().values().stream())
                .anyMatch(value -> whole.matcher(value.text()).find());
    }

    /**
     * Returns the paths on a stage that the project or this other SQL names; the whole stage is the empty path. It reads
     * the text, so that it also finds the start of a path in a string or in code.
     */
    SortedSet<String> pathsOn(QualifiedName stage, Stream<String> otherSql) {
        Pattern reference = Pattern.compile(
                "(?i)@(?:[^\\s.@]*\\.){0,2}\"?" + Pattern.quote(stage.name().name()) + "(?!\\w)\"?/*([\\w./=-]*)");
        Stream<String> own = definition
                .specs()
                .flatMap(object -> object.properties().values().stream())
                .map(value -> value.text());
        return SortedCollections.set(Stream.concat(own, otherSql)
                .flatMap(text -> reference.matcher(text).results())
                .map(found -> found.group(1)));
    }

    /** The schema in which a file's names resolve. A file that names none takes that of the first graph. */
    Optional<SchemaName> schemaOf(@Nullable SchemaName ofFile) {
        return Optional.ofNullable(ofFile)
                .or(() -> definition.graphs().stream().map(Graph::schema).findFirst())
                .or(() -> definition.schemas().stream().findFirst());
    }

    /**
     * Finds a table, view or stream.
     *
     * @param wordsInSql the words of the test's SQL, in upper case; it may create a table that the project does not have
     */
    QualifiedName table(String written, @Nullable SchemaName schema, Set<String> wordsInSql) {
        return find(written, schema, tables)
                .or(() -> schemaOf(schema)
                        .map(home -> home.resolve(Identifier.parsePath(written)))
                        .filter(name -> wordsInSql.contains(name.name().name().toUpperCase(Locale.ROOT))))
                .or(() -> nodesNamed(written).stream()
                        .flatMap(node -> Stream.ofNullable(node.node().table()))
                        .map(ObjectSpec::name)
                        .findFirst())
                .orElseThrow(() -> unknown("table", written, schema, tables));
    }

    QualifiedName stage(String written, @Nullable SchemaName schema) {
        return find(written, schema, stages).orElseThrow(() -> unknown("stage", written, schema, stages));
    }

    Graph graph(String written) {
        return definition
                .graph(written)
                .orElseThrow(() -> new InvalidTextException(
                        "there is no graph \"%s\"".formatted(written),
                        nodesNamed(written).stream()
                                .findFirst()
                                .map(node -> "that is a node; name its graph, \"%s\""
                                        .formatted(node.graph().name()))
                                .orElseGet(() -> SpellingSuggestions.hint(
                                        written,
                                        definition.graphs().stream()
                                                .map(Graph::name)
                                                .toList(),
                                        "graphs"))));
    }

    /** Finds a node, written as {@code node} or {@code graph/node}, in these graphs or else in any. */
    GraphNode node(String written, List<Graph> graphs) {
        List<GraphNode> all = nodesNamed(written);
        List<GraphNode> found = all.stream()
                .filter(node -> graphs.isEmpty() || graphs.contains(node.graph()))
                .toList();
        if (found.size() == 1) {
            return found.get(0);
        }
        if (found.size() > 1) {
            throw new InvalidTextException(
                    "several graphs have a node \"%s\"".formatted(written), "write one of: " + Messages.list(found));
        }
        if (!all.isEmpty()) {
            throw new InvalidTextException(
                    "the node \"%s\" is not in a graph that this step runs".formatted(written),
                    "add \"%s\" to \"run\"".formatted(all.get(0).graph().name()));
        }
        throw new InvalidTextException(
                "there is no node \"%s\"".formatted(written),
                SpellingSuggestions.hint(
                        written, nodes.stream().map(node -> node.node().name()).toList(), "nodes"));
    }

    List<GraphNode> nodesNamed(String written) {
        return nodes.stream()
                .filter(node -> node.node().name().equalsIgnoreCase(written)
                        || node.toString().equalsIgnoreCase(written))
                .toList();
    }

    /** Takes the name as it resolves in the schema, or else the only known name that ends with it. */
    Optional<QualifiedName> find(String written, @Nullable SchemaName schema, Set<QualifiedName> known) {
        List<Identifier> path = Identifier.parsePath(written);
        List<QualifiedName> endingWith = known.stream()
                .filter(name -> path.size() <= 3
                        && parts(name).subList(3 - path.size(), 3).equals(path))
                .toList();
        if (endingWith.size() <= 1) {
            return endingWith.stream().findFirst();
        }
        return Optional.of(Optional.ofNullable(schema)
                .map(home -> home.resolve(path))
                .filter(known::contains)
                .orElseThrow(() -> new InvalidTextException(
                        "\"%s\" could mean %s".formatted(written, Messages.list(endingWith)),
                        "put the schema before the name")));
    }

    private InvalidTextException unknown(
            String noun, String written, @Nullable SchemaName schema, Set<QualifiedName> known) {
        int length = Math.min(3, Identifier.parsePath(written).size());
        Optional<SchemaName> home = schemaOf(schema);
        List<String> alike =
                known.stream().map(name -> lastParts(name, length)).distinct().toList();
        List<String> listed = known.stream()
                .map(name -> lastParts(name, home.equals(Optional.of(name.schema())) ? 1 : 2))
                .toList();
        return new InvalidTextException(
                "the project has no %s \"%s\"".formatted(noun, written),
                SpellingSuggestions.didYouMean(written, alike)
                        .orElseGet(() -> SpellingSuggestions.hint(written, listed, noun + "s")));
    }

    private static List<Identifier> parts(QualifiedName name) {
        return List.of(name.schema().database(), name.schema().schema(), name.name());
    }

    private static String lastParts(QualifiedName name, int count) {
        return parts(name).subList(3 - count, 3).stream()
                .map(Identifier::asWritten)
                .collect(Collectors.joining("."));
    }
}
