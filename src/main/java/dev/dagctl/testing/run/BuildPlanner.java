package dev.dagctl.testing.run;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.DynamicTableKind;
import dev.dagctl.kinds.ObjectIndex;
import dev.dagctl.kinds.SqlBodies;
import dev.dagctl.kinds.TableKind;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.DataFlow;
import dev.dagctl.model.pipeline.DataFlow.GraphNode;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.QualifiedName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Works out which nodes must run, and which dynamic tables must be refreshed, to bring some tables up to date. */
final class BuildPlanner {
    private static final Pattern ABOUT_PARENTS = Pattern.compile("(?i)SYSTEM\\$GET_PREDECESSOR_RETURN_VALUE");
    private static final Pattern REPLACES = Pattern.compile(
            "(?i)\\b(?:CREATE\\s++(?:OR\\s++REPLACE\\s++)?(?:TRANSIENT\\s++)?TABLE|OVERWRITE\\s++INTO|SWAP\\s++WITH"
                    + "|TRUNCATE(?:\\s++TABLE)?(?:\\s++IF\\s++EXISTS)?|DROP\\s++TABLE(?:\\s++IF\\s++EXISTS)?"
                    + "|DELETE\\s++FROM(?=\\s++[^\\s;]++\\s*+(?:;|$)))\\s*+");

    /** One thing to do. */
    sealed interface BuildAction {}

    /** A run of a graph in which only these nodes do their work. */
    record RunNodes(Set<GraphNode> nodes) implements BuildAction {
        Graph graph() {
            return nodes.iterator().next().graph();
        }
    }

    /** A refresh of a dynamic table that Snowflake would refresh by itself. */
    record RefreshTable(QualifiedName table) implements BuildAction {}

    private final ObjectIndex index;
    private final Set<QualifiedName> sources;
    private final DataFlow flow;
    private final Map<QualifiedName, Set<QualifiedName>> derivedFrom = new HashMap<>();

    BuildPlanner(Definition definition) {
        flow = new DataFlow(definition);
        index = new ObjectIndex(definition.specs());
        sources = SortedCollections.set(
                definition.sources().stream().map(source -> source.spec().name()));

        definition.objects().stream()
                .filter(object -> ObjectIndex.referenceTo(object.spec().id())
                        .equals(ObjectReference.table(object.spec().name())))
                .forEach(object -> derivedFrom.put(object.spec().name(), object.reads()));
    }

    List<GraphNode> writers(QualifiedName table) {
        return flow.writers(table);
    }

    /** Whether the table's rows follow from other tables, as those of a view, a stream or a dynamic table do. */
    boolean isDerived(QualifiedName table) {
        return index.table(table)
                .filter(object -> !TableKind.isTable(object.id()))
                .isPresent();
    }

    /** Whether the node is known to keep the table's rows, and only to add to them or change them, as a MERGE does. */
    boolean keepsRows(GraphNode node, QualifiedName table) {
        ObjectSpec task = node.node().task();
        List<Boolean> replaces = Stream.concat(
                        Stream.of(task),
                        index.transitiveSources(SqlBodies.lineage(task).references()).stream())
                .flatMap(object -> {
                    Set<Integer> starts = SortedCollections.set(REPLACES.matcher(
                                    object.text(SqlBodies.sqlKey(object)).orElse(""))
                            .results()
                            .map(MatchResult::end));
                    return SqlBodies.lineage(object).writes().stream()
                            .filter(write -> write.name().equals(table))
                            .map(write -> starts.contains(write.start()));
                })
                .toList();
        return !isDerived(table) && !replaces.isEmpty() && !replaces.contains(true);
    }

    /** Returns all tables that the node's output depends on. */
    Set<QualifiedName> tablesUpstreamOf(GraphNode node) {
        UpstreamSearch search = new UpstreamSearch(Set.of(), Set.of(), true);
        search.visit(node);
        return search.tables;
    }

    /**
     * Returns what builds these tables and nodes, in order.
     *
     * @param given the tables that the test has given rows
     * @param omitted the nodes for which given rows stand in
     */
    List<BuildAction> build(
            Collection<QualifiedName> tables,
            Collection<GraphNode> nodes,
            Set<QualifiedName> given,
            Set<GraphNode> omitted) {
        UpstreamSearch search = new UpstreamSearch(given, omitted, true);
        tables.forEach(search::visit);
        nodes.forEach(search::visit);
        return search.actions();
    }

    /** Returns the refreshes that Snowflake would do by itself, in time, to bring these tables up to date. */
    List<BuildAction> refreshes(Collection<QualifiedName> tables, Set<QualifiedName> given) {
        UpstreamSearch search = new UpstreamSearch(given, Set.of(), false);
        tables.forEach(search::visit);
        return search.actions();
    }

    /** A depth-first search, which lists each node and refresh after those that it depends on. */
    private final class UpstreamSearch {
        private final Set<QualifiedName> given;
        private final Set<GraphNode> omitted;
        private final boolean throughNodes;
        private final Set<QualifiedName> tables = new HashSet<>();
        private final Set<GraphNode> nodes = new HashSet<>();
        private final Map<BuildAction, Set<BuildAction>> prerequisites = new LinkedHashMap<>();
        private final Map<QualifiedName, Set<BuildAction>> builders = new HashMap<>();

        UpstreamSearch(Set<QualifiedName> given, Set<GraphNode> omitted, boolean throughNodes) {
            this.given = given;
            this.omitted = omitted;
            this.throughNodes = throughNodes;
        }

        /** Returns the actions after which the table is up to date. */
        Set<BuildAction> visit(QualifiedName table) {
            if (!tables.add(table) || (given.contains(table) && isDerived(table))) {
                return builders.getOrDefault(table, Set.of());
            }
            Set<BuildAction> found = new HashSet<>();
            if (writers(table).isEmpty()) {
                derivedFrom.getOrDefault(table, Set.of()).forEach(source -> found.addAll(visit(source)));
                if (index.table(table)
                        .filter(object -> object.id().type().equals(DynamicTableKind.TYPE))
                        .isPresent()) {
                    prerequisites.put(new RefreshTable(table), Set.copyOf(found));
                    found.add(new RefreshTable(table));
                }
            } else if (throughNodes) {
                writers(table).forEach(writer -> found.addAll(visit(writer)));
            }
            builders.put(table, found);
            return found;
        }

        Set<BuildAction> visit(GraphNode node) {
            if (omitted.contains(node)) {
                return Set.of();
            }
            BuildAction run = new RunNodes(Set.of(node));
            if (nodes.add(node)) {
                Set<BuildAction> before = new HashSet<>();
                node.node().reads().forEach(table -> before.addAll(visit(table)));
                // A MERGE or an UPDATE also depends on the other nodes that write its target.
                node.node()
                        .writes()
                        .forEach(table -> flow.ancestors(node).stream()
                                .filter(writers(table)::contains)
                                .forEach(writer -> before.addAll(visit(writer))));
                hiddenInputs(node).forEach(parent -> before.addAll(visit(parent)));
                before.remove(run);
                prerequisites.put(run, before);
            }
            return Set.of(run);
        }

        /** The predecessors that may feed the node in a way that no table name shows. */
        private Stream<GraphNode> hiddenInputs(GraphNode node) {
            ObjectSpec task = node.node().task();
            boolean readsParents = Stream.of(TaskKind.BODY, TaskKind.WHEN)
                    .anyMatch(key ->
                            ABOUT_PARENTS.matcher(task.text(key).orElse("")).find());
            boolean readsUnbuiltTable = node.node().reads().stream()
                    .anyMatch(table -> writers(table).isEmpty()
                            && !isDerived(table)
                            && !given.contains(table)
                            && !sources.contains(table));
            return flow.ancestors(node).stream()
                    .filter(other -> (readsParents
                                    && task.edges()
                                            .after()
                                            .contains(other.node().task().name()))
                            || (readsUnbuiltTable && other.node().opaque())
                            || (node.node().opaque() && !other.node().writes().isEmpty()));
        }

        /** Joins the nodes of one graph into as few runs as their prerequisites allow. */
        List<BuildAction> actions() {
            List<BuildAction> actions = new ArrayList<>();
            Set<BuildAction> left = new LinkedHashSet<>(prerequisites.keySet());
            while (!left.isEmpty()) {
                BuildAction first = left.iterator().next();
                left.remove(first);
                if (!(first instanceof RunNodes start)) {
                    actions.add(first);
                    continue;
                }
                Set<GraphNode> together = new TreeSet<>(start.nodes());
                for (BuildAction next : List.copyOf(left)) {
                    if (next instanceof RunNodes run
                            && run.graph().name().equals(start.graph().name())
                            && Collections.disjoint(left, prerequisites.getOrDefault(next, Set.of()))) {
                        together.addAll(run.nodes());
                        left.remove(next);
                    }
                }
                actions.add(new RunNodes(together));
            }
            return actions;
        }
    }
}
