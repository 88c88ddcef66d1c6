package dev.dagctl.definition;

import dev.dagctl.model.Dag;
import dev.dagctl.model.Sorted;
import dev.dagctl.sql.InvalidText;
import dev.dagctl.sql.QualifiedName;
import dev.dagctl.sql.SchemaName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Who has declared which name, across all files, and the checks that need to see them all. */
final class Claims {
    private static final String RESERVED_PREFIX = "DAGCTL_";
    private static final int MAX_GRAPH_NAME = 255;
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\p{Cs}]");

    private record Owner(Draft node, String graph) {}

    private final Diagnostics diagnostics;
    private final Map<String, Entry> graphs = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<QualifiedName, Owner> tasks = new HashMap<>();
    private final Map<QualifiedName, Owner> tables = new TreeMap<>();
    private final Map<QualifiedName, List<Draft>> writers = new TreeMap<>();

    Claims(Diagnostics diagnostics) {
        this.diagnostics = diagnostics;
    }

    /** The name of a project or a graph. It is kept in comments, not as an identifier, so nearly any text will do. */
    static String label(String written) {
        if (written.isBlank()
                || written.length() > MAX_GRAPH_NAME
                || UNPRINTABLE.matcher(written).find()) {
            throw new InvalidText(
                    "this name must be 1 to %s printable characters".formatted(MAX_GRAPH_NAME),
                    "use a short name on one line");
        }
        return written;
    }

    void claimGraph(Entry graph) {
        if (diagnostics.parse("invalid-name", graph.key(), Claims::label).isPresent()) {
            Entry earlier = graphs.putIfAbsent(graph.name(), graph);
            if (earlier != null) {
                graph.repeats(earlier);
            }
        }
    }

    void claim(Draft node, SchemaName schema, String graph) {
        Owner owner = new Owner(node, graph);
        node.usage()
                .writes()
                .forEach(table -> writers.computeIfAbsent(table, unused -> new ArrayList<>())
                        .add(node));
        // A clash of two tables is one mistake, even though their tasks clash too.
        if (node.table() == null
                || claim(
                        tables,
                        "table",
                        schema.object(node.identifier()),
                        owner,
                        node.key().place())) {
            Place place = node.fields()
                    .get(NodeReader.TASK_NAME)
                    .map(name -> name.value().place())
                    .orElse(node.key().place());
            claim(tasks, "task", schema.object(node.taskName()), owner, place);
        }
    }

    private boolean claim(Map<QualifiedName, Owner> owners, String what, QualifiedName name, Owner owner, Place place) {
        if (name.name().name().toUpperCase(Locale.ROOT).startsWith(RESERVED_PREFIX)) {
            diagnostics.error(
                    "reserved-name",
                    place,
                    "names that start with %s are kept for dagctl's lock and journal".formatted(RESERVED_PREFIX),
                    "choose another name");
            return false;
        }
        Owner earlier = owners.putIfAbsent(name, owner);
        if (earlier != null) {
            diagnostics.error(
                    "duplicate",
                    place,
                    "the %s %s already belongs to node \"%s\" of graph \"%s\""
                            .formatted(what, name, earlier.node(), earlier.graph()),
                    "that is at %s; rename one%s"
                            .formatted(earlier.node().key().place(), what.equals("task") ? ", or set task_name" : ""));
        }
        return earlier == null;
    }

    /** Tables that read each other cannot be created, whichever graphs they are in. */
    void checkTableCycles() {
        for (List<QualifiedName> cycle :
                Dag.of(tables.keySet(), table -> usage(table).reads()).cycles()) {
            diagnostics.error(
                    "cycle",
                    usage(cycle.get(0)).placeOfRead(cycle.get(cycle.size() - 2)),
                    "these tables are built from each other: "
                            + cycle.stream().map(QualifiedName::toString).collect(Collectors.joining(" -> ")),
                    cycle.size() == 2
                            ? "a dynamic table cannot read itself; if its source has the same name, qualify that"
                            : "change one of their queries");
        }
    }

    /** A dynamic table that is refreshed from two places can be newer than the graph around it. */
    void checkOwners() {
        writers.forEach((table, nodes) -> {
            Owner declared = tables.get(table);
            Optional<Draft> owner = declared != null
                    ? Optional.of(declared.node())
                    : nodes.stream()
                            .filter(node -> node.usage().refreshes().contains(table))
                            .findFirst();
            owner.ifPresent(first -> nodes.stream()
                    // A table that is declared twice has been reported as that.
                    .filter(node -> !node.equals(first)
                            && !(node.table() != null && node.identifier().equals(table.name())))
                    .forEach(second -> diagnostics.warning(
                            "two-owners",
                            second.usage().placeOfWrite(table),
                            "node \"%s\" writes %s, which node \"%s\" already refreshes"
                                    .formatted(second, table, first),
                            "leave the table to the node at %s; to refresh it by hand, use dagctl run-root"
                                    .formatted(first.key().place()))));
        });
    }

    /** The declared dynamic tables that are read by the nodes that write the given table. */
    SortedSet<QualifiedName> dynamicInputs(QualifiedName table) {
        return Sorted.set(writers.getOrDefault(table, List.of()).stream()
                .flatMap(node -> node.usage().reads().stream())
                .filter(input -> tables.containsKey(input) && !input.equals(table))
                .toList());
    }

    private Usage usage(QualifiedName table) {
        return Objects.requireNonNull(tables.get(table)).node().usage();
    }
}
