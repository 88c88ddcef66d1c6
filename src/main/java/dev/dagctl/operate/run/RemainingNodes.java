package dev.dagctl.operate.run;

import dev.dagctl.common.Dag;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.SpellingSuggestions;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.pipeline.Node;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Selects the nodes that are left to run after a failure, for when Snowflake will not retry the run. */
public final class RemainingNodes {
    private RemainingNodes() {}

    /**
     * The named nodes and everything downstream of them, parents first. A name is {@code NODE} or {@code GRAPH.NODE}.
     */
    public static List<Node> from(Definition definition, List<String> written) {
        List<Node> starts = written.stream().map(name -> find(definition, name)).toList();
        List<Node> nodes = new ArrayList<>();
        for (Graph graph : definition.graphs()) {
            Dag<String> dag = graph.dag();
            Set<String> left = SortedCollections.set(graph.nodes().stream()
                    .filter(starts::contains)
                    .flatMap(start -> Stream.concat(Stream.of(start.name()), dag.descendants(start.name()).stream())));
            graph.nodes().stream().filter(node -> left.contains(node.name())).forEach(nodes::add);
        }
        return nodes;
    }

    private static Node find(Definition definition, String written) {
        Map<String, Node> matches = new LinkedHashMap<>();
        for (Graph graph : definition.graphs()) {
            String prefix = graph.name() + ".";
            boolean qualified = written.regionMatches(true, 0, prefix, 0, prefix.length());
            graph.node(qualified ? written.substring(prefix.length()) : written)
                    .ifPresent(node -> matches.put(prefix + node.name(), node));
        }
        if (matches.size() > 1) {
            throw new DagctlException(
                    "several graphs have a node \"%s\"".formatted(written),
                    "write one of " + Messages.list(matches.keySet()));
        }
        return matches.values().stream()
                .findFirst()
                .orElseThrow(() -> new DagctlException(
                        "there is no node \"%s\"".formatted(written),
                        SpellingSuggestions.didYouMean(
                                        written,
                                        definition.nodes().map(Node::name).toList())
                                .orElse(Messages.command("graph") + " lists the nodes")));
    }
}
