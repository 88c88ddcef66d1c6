package dev.dagctl.definition;

import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.definition.source.LocatedText;
import dev.dagctl.definition.source.SourceRange;
import dev.dagctl.definition.yaml.YamlEntry;
import dev.dagctl.kinds.HasDependencies;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.StreamKind;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.pipeline.Node;
import dev.dagctl.sql.lineage.Lineage;
import dev.dagctl.sql.lineage.TableReference;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.parse.Lexer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Reports an unqualified name that misses the node's table of that name, because {@code table_schema} has put the reader
 * and the table into different schemas.
 */
final class BareNameCheck {
    private record NodeTable(Graph graph, Node node, QualifiedName name) {
        boolean isElsewhere() {
            return !name.schema().equals(graph.schema());
        }
    }

    private final FindingCollector diagnostics;
    private final List<NodeTable> tables = new ArrayList<>();
    private final Set<QualifiedName> known = new HashSet<>();
    private final List<Graph> graphs;

    BareNameCheck(List<Graph> graphs, FindingCollector diagnostics) {
        this.graphs = graphs;
        this.diagnostics = diagnostics;
        for (Graph graph : graphs) {
            for (Node node : graph.nodes()) {
                Optional.ofNullable(node.table())
                        .ifPresent(table -> tables.add(new NodeTable(graph, node, table.name())));
            }
        }
    }

    /**
     * Checks the SQL of the objects, and the tables of the rules.
     *
     * @param objects all tasks, objects and sources
     * @param rules those under {@code checks} and in gates
     */
    void check(List<DeclaredObject> objects, List<RuleReader.PendingCheck> rules) {
        if (tables.stream().noneMatch(NodeTable::isElsewhere)) {
            return;
        }
        objects.stream()
                .map(DeclaredObject::spec)
                .filter(spec -> !spec.id().isTask())
                .forEach(spec -> known.add(spec.name()));
        graphs.forEach(graph -> graph.nodes().forEach(node -> known.addAll(node.writes())));
        Set<ObjectId> seen = new HashSet<>();
        objects.stream().filter(object -> seen.add(object.spec().id())).forEach(this::checkSql);
        for (RuleReader.PendingCheck rule : rules) {
            if (isBare(rule.check().name())) {
                missedTable(rule.check().table(), NodeTable::isElsewhere)
                        .ifPresent(meant -> report(
                                rule.check().table(), meant, rule.entry().key().location(), false));
            }
        }
    }

    private void checkSql(DeclaredObject object) {
        ObjectSpec spec = object.spec();
        HasDependencies kind = Kinds.dependencies(spec.id());
        String sql = spec.text(kind.sqlKey()).orElse("");
        // A gate's SQL is generated, and its rules are checked instead.
        Optional<String> written = object.properties().sql(kind.sqlKey()).map(LocatedText::value);
        boolean isElsewhere = tables.stream()
                .anyMatch(table -> table.isElsewhere()
                        && !spec.id().isTask()
                        && table.name().equals(spec.name()));
        Set<QualifiedName> reported = new HashSet<>();
        for (Lineage.Access access : kind.lineage(spec).accesses()) {
            TableReference read = access.table();
            boolean isBare = spec.id().type().equals(StreamKind.TYPE)
                    ? object.properties()
                            .entry(kind.sqlKey())
                            .flatMap(YamlEntry::text)
                            .filter(text -> isBare(text.value()))
                            .isPresent()
                    : written.isPresent() && isBare(sql.substring(read.start(), read.end()));
            if (isBare && reported.add(read.name())) {
                missedTable(
                                read.name(),
                                table -> (isElsewhere || table.isElsewhere())
                                        && !table.name().equals(spec.name()))
                        .ifPresent(meant -> report(
                                read.name(),
                                meant,
                                object.locate(kind.sqlKey(), read.start(), read.end()),
                                runsAfter(spec, meant)));
            }
        }
    }

    static boolean isBare(String name) {
        return Lexer.tokens(name).size() == 1;
    }

    private Optional<NodeTable> missedTable(QualifiedName name, Predicate<NodeTable> possible) {
        return tables.stream()
                .filter(table -> !known.contains(name)
                        && table.name().name().equals(name.name())
                        && table.name().schema().database().equals(name.schema().database()))
                .filter(possible)
                .findFirst();
    }

    private static boolean runsAfter(ObjectSpec reader, NodeTable table) {
        return table.graph().nodes().stream()
                .filter(node -> node.after().contains(table.node().name()))
                .flatMap(Node::specs)
                .anyMatch(spec -> spec.id().equals(reader.id()));
    }

    /** The name may mean a table that the project does not declare, so it is an error only if an edge shows the intent. */
    private void report(QualifiedName name, NodeTable meant, SourceRange location, boolean certain) {
        String message = "%s means %s here, but the table of node \"%s\" is %s"
                .formatted(name.name(), name, meant.node().name(), meant.name());
        String hint = "write %s.%s; if the other table is meant, write %s.%s"
                .formatted(
                        meant.name().schema().schema(),
                        name.name(),
                        name.schema().schema(),
                        name.name());
        if (certain) {
            diagnostics.error("bare-name", location, message, hint);
        } else {
            diagnostics.warning("bare-name", location, message, hint);
        }
    }
}
