package dev.dagctl.model.pipeline;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.object.FormerNames;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The validated contents of a project's YAML files.
 *
 * @param project {@link #DEFAULT_PROJECT} if no file names one
 * @param wholeFolder whether only whole folders were read, so that anything missing has really been removed
 * @param schemas the schema of every file, including files that declare nothing
 * @param graphs in the order of their files, and within a file as written
 * @param role the role to deploy as
 * @param account the only account that it may be deployed to
 * @param sources the tables that it uses and never deploys, each described as a plain table with no marker
 * @param rowMatching for each table that has a {@code key} or {@code ignore}
 * @param keepBackups how long backups are kept, for each schema whose files say so
 */
public record Definition(
        String project,
        boolean wholeFolder,
        SortedSet<SchemaName> schemas,
        List<Graph> graphs,
        @Nullable Identifier role,
        @Nullable String account,
        List<TableCheck> checks,
        List<DataObject> objects,
        List<DataObject> sources,
        FormerNames formerNames,
        SortedMap<QualifiedName, RowMatching> rowMatching,
        SortedMap<SchemaName, Duration> keepBackups,
        SourceLocator locations) {
    public static final String DEFAULT_PROJECT = "default";

    public Definition {
        schemas = SortedCollections.set(schemas);
        graphs = List.copyOf(graphs);
        checks = List.copyOf(checks);
        objects = List.copyOf(objects);
        sources = List.copyOf(sources);
    }

    public Definition withSources(List<DataObject> others) {
        return new Definition(
                project,
                wholeFolder,
                schemas,
                graphs,
                role,
                account,
                checks,
                objects,
                others,
                formerNames,
                rowMatching,
                keepBackups,
                locations);
    }

    /** The nodes of all graphs. */
    public Stream<Node> nodes() {
        return graphs.stream().flatMap(graph -> graph.nodes().stream());
    }

    public Stream<ObjectSpec> specs() {
        return Stream.concat(nodes().flatMap(Node::specs), objects.stream().map(DataObject::spec));
    }

    /** Returns the schemas of the files, and those that {@code table_schema} names. */
    public SortedSet<SchemaName> allSchemas() {
        return SortedCollections.set(
                Stream.concat(schemas.stream(), specs().map(spec -> spec.name().schema())));
    }

    /** Returns the objects that the files declare, without those that dagctl generates. */
    public List<DataObject> declaredObjects() {
        return objects.stream()
                .filter(object -> !GeneratedNames.isGenerated(object.spec().id()))
                .toList();
    }

    public Optional<Graph> graph(String name) {
        return graphs.stream()
                .filter(graph -> graph.name().equalsIgnoreCase(name))
                .findFirst();
    }
}
