package dev.dagctl.output.graph;

import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.ObjectIndex;
import dev.dagctl.kinds.SignalTasks;
import dev.dagctl.kinds.StreamTrigger;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.DataFlow;
import dev.dagctl.model.pipeline.DataObject;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.pipeline.GraphSignal;
import dev.dagctl.model.pipeline.Node;
import dev.dagctl.sql.lineage.Lineage;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.QualifiedName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The boxes and arrows of a graph's picture, independent of layout and output format. Arrows refer to boxes by index.
 */
public record GraphDrawing(String title, String subtitle, List<Box> boxes, List<Arrow> arrows) {
    public record Box(String name, NodeAppearance appearance) {}

    /**
     * A solid arrow is an {@code after} edge. A dashed one leads to the finalizer, or comes from a stream or another
     * graph.
     */
    public record Arrow(int from, int to, boolean dashed) {}

    /**
     * Draws one graph. Its inputs from streams and other graphs appear as muted boxes, so the drawing is
     * self-contained.
     */
    static GraphDrawing of(Graph graph, DataFlow flow, Function<Node, NodeAppearance> appearances) {
        List<Box> boxes = new ArrayList<>();
        Map<QualifiedName, Integer> byTask = new HashMap<>();
        for (Node node : graph.nodes()) {
            byTask.put(node.task().name(), boxes.size());
            boxes.add(new Box(node.name(), appearances.apply(node).marking(node)));
        }
        Set<String> parents =
                graph.nodes().stream().flatMap(node -> node.after().stream()).collect(Collectors.toSet());
        Map<QualifiedName, Integer> streams = new HashMap<>();
        Set<Arrow> arrows = new LinkedHashSet<>();
        for (int index = 0; index < graph.nodes().size(); index++) {
            Node node = graph.nodes().get(index);
            for (QualifiedName parent : node.task().edges().after()) {
                arrows.add(new Arrow(Objects.requireNonNull(byTask.get(parent)), index, false));
            }
            for (int leaf = 0; node.isFinalizer() && leaf < index; leaf++) {
                if (!parents.contains(graph.nodes().get(leaf).name())) {
                    arrows.add(new Arrow(leaf, index, true));
                }
            }
            for (GraphSignal signal : SignalTasks.awaitedBy(node.task())) {
                arrows.add(new Arrow(boxes.size(), index, false));
                boxes.add(new Box(signal.upstream(), new NodeAppearance(NodeAppearance.Tone.MUTED, "upstream graph")));
            }
            for (QualifiedName stream : StreamTrigger.streams(SignalTasks.withoutSignals(node.task()))) {
                arrows.add(new Arrow(
                        streams.computeIfAbsent(stream, unused -> {
                            boxes.add(new Box(
                                    stream.name().toString(), new NodeAppearance(NodeAppearance.Tone.MUTED, "stream")));
                            return boxes.size() - 1;
                        }),
                        index,
                        true));
            }
            for (DataFlow.CrossGraphRead borrowed : flow.crossGraphReads(node)) {
                DataFlow.GraphNode writer = borrowed.writer();
                int from = byTask.computeIfAbsent(writer.node().task().name(), unused -> {
                    boxes.add(new Box(
                            writer.node().name(),
                            new NodeAppearance(
                                    NodeAppearance.Tone.MUTED,
                                    "from graph " + writer.graph().name())));
                    return boxes.size() - 1;
                });
                arrows.add(new Arrow(from, index, true));
            }
        }
        return new GraphDrawing(
                graph.name(), GraphView.describeTrigger(graph), List.copyOf(boxes), List.copyOf(arrows));
    }

    static List<GraphDrawing> of(Definition definition, Function<Node, NodeAppearance> appearances) {
        DataFlow flow = new DataFlow(definition);
        Stream<GraphDrawing> objects = definition.declaredObjects().isEmpty()
                ? Stream.empty()
                : Stream.of(ofObjects(definition.declaredObjects()));
        return Stream.concat(definition.graphs().stream().map(graph -> of(graph, flow, appearances)), objects)
                .toList();
    }

    /**
     * Draws the objects outside the graphs, each after its inputs. Other tables that they use appear as muted boxes.
     */
    private static GraphDrawing ofObjects(List<DataObject> objects) {
        List<Box> boxes = new ArrayList<>();
        Map<ObjectReference, Integer> places = new HashMap<>();
        for (DataObject object : objects) {
            places.put(ObjectIndex.referenceTo(object.spec().id()), boxes.size());
            boxes.add(new Box(object.name(), NodeAppearance.plain(object)));
        }
        List<Arrow> arrows = new ArrayList<>();
        for (int index = 0; index < objects.size(); index++) {
            ObjectSpec spec = objects.get(index).spec();
            Lineage lineage = Kinds.dependencies(spec.id()).lineage(spec);
            for (ObjectReference reference : lineage.references()) {
                if (reference.namespace().equals(ObjectReference.Namespace.TABLE) && !places.containsKey(reference)) {
                    places.put(reference, boxes.size());
                    boxes.add(new Box(
                            reference.name().name().toString(),
                            new NodeAppearance(
                                    NodeAppearance.Tone.MUTED,
                                    "in " + reference.name().schema())));
                }
                int other = places.getOrDefault(reference, index);
                if (other != index) {
                    arrows.add(
                            lineage.writtenNames().contains(reference.name())
                                    ? new Arrow(index, other, false)
                                    : new Arrow(other, index, false));
                }
            }
        }
        return new GraphDrawing(
                GraphView.OBJECTS_HEADING, "outside the graphs", List.copyOf(boxes), List.copyOf(arrows));
    }
}
