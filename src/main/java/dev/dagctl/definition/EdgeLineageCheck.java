package dev.dagctl.definition;

import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.definition.source.SourceRange;
import dev.dagctl.definition.yaml.YamlEntry;
import dev.dagctl.kinds.ObjectIndex;
import dev.dagctl.sql.name.QualifiedName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Checks a graph's edges against the tables that its nodes read and write, to find missing and unused edges. Lineage
 * that is unknown never causes a finding.
 */
final class EdgeLineageCheck {
    private static final int MAX_NAMED = 5;

    private final GraphValidator graph;
    private final AncestorIndex ancestors;
    private final Predicate<QualifiedName> isKnown;
    private final boolean tolerant;
    private final FindingCollector diagnostics;

    /**
     * @param graph must be acyclic, with all edges known
     * @param tables the declared objects and the tables of all nodes
     * @param tolerant whether missing edges are only warnings
     */
    EdgeLineageCheck(GraphValidator graph, ObjectIndex tables, boolean tolerant, FindingCollector diagnostics) {
        this.isKnown =
                name -> tables.table(name).isPresent() || !graph.writers(name).isEmpty();
        this.tolerant = tolerant;
        this.graph = graph;
        this.ancestors = new AncestorIndex(graph.dag());
        this.diagnostics = diagnostics;
    }

    void check() {
        for (ParsedNode node : graph.nodes()) {
            // If an edge is missing, the node's other edges will probably change, so do not report them as unused.
            if (checkReads(node)) {
                graph.edges(node).values().forEach(edge -> checkEdgeIsUsed(edge, node));
            }
            checkWrites(node);
            TaskConditionBuilder.entry(node.fields()).ifPresent(when -> checkSkips(node, when));
        }
    }

    private boolean checkReads(ParsedNode reader) {
        boolean complete = true;
        for (QualifiedName table : reader.usage().reads()) {
            for (ParsedNode writer : graph.writers(table)) {
                if (writer.equals(reader) || ancestors.precedes(writer, reader)) {
                    continue;
                }
                if (ancestors.precedes(reader, writer)) {
                    complete &= checkEarlyRead(reader, table, writer);
                } else if (!reader.usage().writes().contains(table)
                        || !writer.usage().reads().contains(table)) {
                    complete = false;
                    reportMissingEdge(
                            true,
                            reader.usage().locationOfRead(table),
                            "node \"%s\" reads %s, but does not wait for \"%s\", which writes it"
                                    .formatted(reader, table, writer),
                            "write after: " + parentsWith(reader, writer));
                }
            }
        }
        return complete;
    }

    /** Reading a plain table before a later node changes it is allowed: watermarks and clean-ups work that way. */
    private boolean checkEarlyRead(ParsedNode reader, QualifiedName table, ParsedNode writer) {
        if (!writer.usage().refreshes().contains(table)) {
            return true;
        }
        SourceRange location = reader.usage().locationOfRead(table);
        String message = "node \"%s\" reads %s before \"%s\" refreshes it, and so gets the last run's rows"
                .formatted(reader, table, writer);
        String hint = "reverse the order, so that \"%s\" comes after \"%s\"".formatted(reader, writer);
        reportMissingEdge(reader.table() != null, location, message, hint);
        return false;
    }

    private void reportMissingEdge(boolean certain, SourceRange location, String message, String hint) {
        if (certain && !tolerant) {
            diagnostics.error("missing-edge", location, message, hint);
        } else {
            diagnostics.warning("missing-edge", location, message, hint);
        }
    }

    private String parentsWith(ParsedNode node, ParsedNode more) {
        Stream<ParsedNode> kept = graph.edges(node).values().stream()
                .filter(GraphValidator.Edge::carriesData)
                .map(GraphValidator.Edge::parent)
                .filter(parent -> !ancestors.precedes(parent, more));
        return Stream.concat(kept, Stream.of(more))
                .map(parent ->
                        parent.name().startsWith("\"") ? "'" + parent.name().replace("'", "''") + "'" : parent.name())
                .collect(Collectors.joining(", ", "[", "]"));
    }

    private void checkEdgeIsUsed(GraphValidator.Edge edge, ParsedNode child) {
        ParsedNode parent = edge.parent();
        // A node that touches no table, such as SELECT 1, exists only to structure the DAG.
        boolean forShape = parent.usage().writes().isEmpty() || child.usage().isEmpty();
        if (edge.carriesData()
                && !child.isGate()
                && !forShape
                && !mayDependOn(child, parent)
                && !missesTableOf(child, parent)) {
            diagnostics.warning(
                    "unused-edge",
                    edge.location(),
                    "node \"%s\" waits for \"%s\", but reads nothing that it writes".formatted(child, parent),
                    "use wait_for if only the order matters, or list under \"reads\" what is read through an undeclared view");
        }
    }

    /** Whether the child names the parent's table without its schema, which {@link BareNameCheck} reports. */
    private boolean missesTableOf(ParsedNode child, ParsedNode parent) {
        return parent.table() != null
                && child.usage().bareReads().stream()
                        .anyMatch(name -> name.name().equals(parent.identifier()) && !isKnown.test(name));
    }

    /** An edge is also needed when the later node overwrites what the earlier one reads or writes. */
    private static boolean mayDependOn(ParsedNode later, ParsedNode earlier) {
        TableUsage before = earlier.usage();
        TableUsage after = later.usage();
        return !before.writesKnown()
                || !after.readsKnown()
                || after.refreshesUnknownSources()
                || after.usesParentState()
                || !Collections.disjoint(before.writes(), after.reads())
                || !Collections.disjoint(before.writes(), after.writes())
                || !Collections.disjoint(before.reads(), after.writes());
    }

    private void checkWrites(ParsedNode node) {
        for (QualifiedName table : node.usage().writes()) {
            graph.writers(table).stream()
                    .filter(other -> other.compareTo(node) < 0
                            && !ancestors.precedes(other, node)
                            && !ancestors.precedes(node, other))
                    .filter(other -> !other.usage().refreshes().contains(table)
                            && !node.usage().refreshes().contains(table))
                    .filter(other -> !(other.isCopyOf(node)
                            && other.usage().onlyAppendsTo(table)
                            && node.usage().onlyAppendsTo(table)))
                    .findFirst()
                    .ifPresent(other -> diagnostics.warning(
                            "unordered-writes",
                            node.usage().locationOfWrite(table),
                            "nodes \"%s\" and \"%s\" both write %s, and may run at the same time"
                                    .formatted(other, node, table),
                            other.isCopyOf(node)
                                    ? "let each item of the loop write a table of its own, or only add rows"
                                    : "give one of them a wait_for on the other"));
        }
    }

    /** When a condition is false, Snowflake skips every downstream node and still reports the run as successful. */
    private void checkSkips(ParsedNode conditional, YamlEntry when) {
        List<ParsedNode> dependent = new ArrayList<>(List.of(conditional));
        List<ParsedNode> unrelated = new ArrayList<>();
        for (ParsedNode node : graph.order()) {
            if (node.finalizer() || !ancestors.precedes(conditional, node)) {
                continue;
            }
            // A conditional node that writes nothing is meant to control the nodes that depend only on it.
            boolean controlled = graph.edges(node).keySet().stream()
                    .allMatch(parent -> dependent.contains(parent)
                            && parent.usage().writes().isEmpty());
            if (controlled
                    || dependent.stream()
                            .anyMatch(earlier -> ancestors.precedes(earlier, node) && mayDependOn(node, earlier))) {
                dependent.add(node);
            } else if (!node.usage().isEmpty()) {
                unrelated.add(node);
            }
        }
        if (!unrelated.isEmpty()) {
            String names =
                    unrelated.stream().limit(MAX_NAMED).map("\"%s\""::formatted).collect(Collectors.joining(", "));
            diagnostics.warning(
                    "skip-blocks",
                    when.key().location(),
                    "whenever \"%s\" is skipped, so are downstream nodes that do not use its output: %s%s"
                            .formatted(conditional, names, unrelated.size() > MAX_NAMED ? " and more" : ""),
                    "make those nodes independent of it, or test the condition inside its SQL");
        }
    }
}
