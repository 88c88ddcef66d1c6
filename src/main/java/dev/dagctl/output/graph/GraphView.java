package dev.dagctl.output.graph;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dagctl.common.Json;
import dev.dagctl.common.Messages;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.SignalTasks;
import dev.dagctl.kinds.StreamTrigger;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.DataFlow;
import dev.dagctl.model.pipeline.DataObject;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.pipeline.Node;
import dev.dagctl.model.schedule.CronSchedule;
import dev.dagctl.model.schedule.Schedule;
import dev.dagctl.output.text.TerminalStyle;
import dev.dagctl.output.text.TextTable;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Formats a definition's graphs as terminal text or JSON. */
public final class GraphView {
    /** A wider drawing would wrap, so such a graph is listed by depth instead. */
    private static final int MAX_DRAWING_WIDTH = 40;

    private static final int MAX_ALIGNED_NAME = 40;

    public static final String OBJECTS_HEADING = "other objects";

    private GraphView() {}

    public static String text(Definition definition, TerminalStyle style) {
        DataFlow flow = new DataFlow(definition);
        List<String> sections = new ArrayList<>(definition.graphs().stream()
                .map(graph -> text(graph, flow, style))
                .toList());
        if (!definition.declaredObjects().isEmpty()) {
            sections.add(text(definition.declaredObjects(), style));
        }
        return sections.isEmpty() ? "The definition has no graphs." : String.join("\n", sections);
    }

    private static String text(List<DataObject> objects, TerminalStyle style) {
        List<List<String>> rows = objects.stream()
                .map(object -> {
                    List<Identifier> sources =
                            Kinds.dependencies(object.spec().id()).lineage(object.spec()).readNames().stream()
                                    .map(QualifiedName::name)
                                    .toList();
                    String notes = NodeAppearance.plain(object).subtitle()
                            + (sources.isEmpty() ? "" : "; reads " + Messages.list(sources));
                    return List.of(
                            TerminalStyle.printableLine(object.name()),
                            style.faint(TerminalStyle.printableLine(notes)));
                })
                .toList();
        return style.bold(OBJECTS_HEADING) + "\n"
                + TextTable.align(rows).stream().map(line -> "  " + line + "\n").collect(Collectors.joining());
    }

    private static String text(Graph graph, DataFlow flow, TerminalStyle style) {
        List<TextGraphRenderer.Line> drawn = TextGraphRenderer.of(graph);
        List<TextGraphRenderer.Line> lines =
                widest(drawn.stream().map(TextGraphRenderer.Line::drawing)) > MAX_DRAWING_WIDTH
                        ? byDepth(graph)
                        : drawn;
        int drawingWidth = widest(lines.stream().map(TextGraphRenderer.Line::drawing));
        int nameWidth = Math.min(MAX_ALIGNED_NAME, widest(graph.nodes().stream().map(Node::name)));
        StringBuilder text = new StringBuilder("%s  %s\n"
                .formatted(style.bold(graph.name()), style.faint(graph.schema() + ", " + describeTrigger(graph))));
        for (TextGraphRenderer.Line line : lines) {
            text.append("  %s  %s  %s\n"
                    .formatted(
                            style.cyan(padded(line.drawing(), drawingWidth)),
                            padded(TerminalStyle.printableLine(line.node().name()), nameWidth),
                            style.faint(TerminalStyle.printableLine(notes(line.node(), flow)))));
        }
        return text.toString();
    }

    private static List<TextGraphRenderer.Line> byDepth(Graph graph) {
        Map<String, Integer> depths = new HashMap<>();
        for (Node node : graph.nodes()) {
            Stream<Integer> parentDepths = node.isFinalizer()
                    ? depths.values().stream()
                    : node.after().stream().map(depths::get);
            depths.put(node.name(), 1 + parentDepths.max(Integer::compare).orElse(0));
        }
        return graph.nodes().stream()
                .sorted(Comparator.comparingInt(node -> depths.getOrDefault(node.name(), 0)))
                .map(node -> new TextGraphRenderer.Line(node, "step " + depths.get(node.name())))
                .toList();
    }

    private static String notes(Node node, DataFlow flow) {
        List<String> notes = new ArrayList<>(List.of(NodeAppearance.plain(node).subtitle()));
        if (!node.after().isEmpty()) {
            notes.add("after " + Messages.longList(node.after()));
        }
        flow.crossGraphReads(node)
                .forEach(borrowed -> notes.add("reads %s from graph %s"
                        .formatted(
                                borrowed.table().name(),
                                borrowed.writer().graph().name())));
        return notes.stream().distinct().collect(Collectors.joining("; "));
    }

    /** Describes in a few words what starts a graph. */
    static String describeTrigger(Graph graph) {
        List<String> upstream = SignalTasks.upstreamOf(graph);
        if (!upstream.isEmpty()) {
            return "after " + String.join(" and ", upstream);
        }
        ObjectSpec root = graph.root().task();
        List<Identifier> streams =
                StreamTrigger.streams(root).stream().map(QualifiedName::name).toList();
        boolean conditional = root.text(TaskKind.WHEN).isPresent();
        return root.text(TaskKind.SCHEDULE)
                .map(Schedule::parse)
                .map(schedule -> schedule instanceof CronSchedule cron
                        ? "at " + cron.fields() + " " + cron.zoneName()
                        : "every " + schedule.text().toLowerCase(Locale.ROOT))
                .map(when -> conditional ? when + " if its condition holds" : when)
                .orElse(
                        conditional
                                ? "triggered by " + (streams.isEmpty() ? "its condition" : Messages.list(streams))
                                : "run manually");
    }

    public static String impact(Definition definition, QualifiedName table, TerminalStyle style) {
        DataFlow flow = new DataFlow(definition);
        List<DataFlow.GraphNode> steps = flow.impact(table);
        Set<QualifiedName> followers = flow.derivedObjects(table, steps);
        String following = followers.isEmpty()
                ? ""
                : TerminalStyle.printable("\nThese update automatically: " + Messages.list(followers));
        if (steps.isEmpty()) {
            return "No node is known to read %s.".formatted(style.bold(table.toString())) + following;
        }
        StringBuilder text = new StringBuilder("When %s changes, %s must run:\n"
                .formatted(style.bold(table.toString()), Messages.count(steps.size(), "node")));
        byGraph(steps).forEach((name, nodes) -> {
            text.append("\n%s  %s\n"
                    .formatted(
                            style.bold(name),
                            style.faint(describeTrigger(definition.graph(name).orElseThrow()))));
            nodes.forEach(node -> text.append("  %s%s\n"
                    .formatted(
                            TerminalStyle.printableLine(node.name()),
                            node.opaque() ? style.faint("  (its SQL may use tables that dagctl cannot detect)") : "")));
        });
        return text + following;
    }

    public static JsonNode json(Definition definition) {
        DataFlow flow = new DataFlow(definition);
        return Json.object()
                .<ObjectNode>set("graphs", Json.array(definition.graphs(), graph -> json(graph, graph.nodes(), flow)))
                .set(
                        "objects",
                        Json.array(
                                definition.declaredObjects(),
                                object -> Json.object()
                                        .put("name", object.name())
                                        .put("type", object.spec().id().type().toString())
                                        .put(
                                                "object",
                                                object.spec().name()
                                                        + object.spec().id().signature())
                                        .set("reads", Json.texts(object.reads()))));
    }

    /** Like {@link #json(Definition)}, but with only the nodes that must run when the table changes. */
    public static JsonNode impactJson(Definition definition, QualifiedName table) {
        DataFlow flow = new DataFlow(definition);
        return Json.object()
                .put("table", table.toString())
                .set(
                        "graphs",
                        Json.array(
                                byGraph(flow.impact(table)).entrySet(),
                                hit -> json(definition.graph(hit.getKey()).orElseThrow(), hit.getValue(), flow)));
    }

    private static Map<String, List<Node>> byGraph(List<DataFlow.GraphNode> steps) {
        return steps.stream()
                .collect(Collectors.groupingBy(
                        step -> step.graph().name(),
                        LinkedHashMap::new,
                        Collectors.mapping(DataFlow.GraphNode::node, Collectors.toList())));
    }

    private static JsonNode json(Graph graph, List<Node> nodes, DataFlow flow) {
        return Json.object()
                .put("name", graph.name())
                .put("schedule", graph.root().task().text(TaskKind.SCHEDULE).orElse(null))
                .<ObjectNode>set("after", Json.texts(SignalTasks.upstreamOf(graph)))
                .set("nodes", Json.array(nodes, node -> json(node, flow)));
    }

    private static JsonNode json(Node node, DataFlow flow) {
        ObjectSpec table = node.table();
        ObjectNode json = Json.object()
                .put("name", node.name())
                .put("task", node.task().name().toString())
                .put("table", table == null ? null : table.name().toString())
                .put("finalizer", node.isFinalizer())
                .put("generated", node.isGenerated())
                .put("lineage_known", !node.opaque());
        json.set("after", Json.texts(node.after()));
        json.set("reads", Json.texts(node.reads()));
        json.set("writes", Json.texts(node.writes()));
        return json.set(
                "reads_from_other_graphs",
                Json.array(
                        flow.crossGraphReads(node),
                        borrowed -> Json.object()
                                .put("table", borrowed.table().toString())
                                .put("graph", borrowed.writer().graph().name())
                                .put("node", borrowed.writer().node().name())));
    }

    private static int widest(Stream<String> texts) {
        return texts.mapToInt(String::length).max().orElse(0);
    }

    private static String padded(String text, int width) {
        return text + " ".repeat(Math.max(0, width - text.length()));
    }
}
