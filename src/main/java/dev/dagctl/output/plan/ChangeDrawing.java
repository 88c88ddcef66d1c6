package dev.dagctl.output.plan;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.GeneratedNames;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.pipeline.Node;
import dev.dagctl.output.graph.GraphDrawing;
import dev.dagctl.output.graph.NodeAppearance;
import dev.dagctl.plan.ObjectChange;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Draws a graph as it will be after a plan, with its new, changed and dropped nodes highlighted. */
final class ChangeDrawing {
    /** A larger picture is unreadable, so for a larger graph only the changed nodes and their neighbours are drawn. */
    private static final int MAX_BOXES = 60;

    /** Mermaid rejects a diagram with more than 500 edges. */
    private static final int MAX_ARROWS = 300;

    private static final NodeAppearance UNCHANGED = new NodeAppearance(NodeAppearance.Tone.MUTED, "");

    private ChangeDrawing() {}

    /** Returns empty if no node changes, or if too many do to draw them. */
    static Optional<GraphDrawing> of(Graph graph, List<ObjectChange> changes) {
        Map<ObjectId, ObjectChange> byObject = SortedCollections.index(changes.stream(), ObjectChange::id);
        Map<ObjectId, GraphDrawing.Box> boxes = new LinkedHashMap<>();
        List<ObjectSpec> tasks = new ArrayList<>();
        Set<ObjectId> marked = new HashSet<>();
        for (Node node : graph.nodes()) {
            List<ObjectChange> own = node.specs()
                    .flatMap(spec -> Stream.ofNullable(byObject.get(spec.id())))
                    .toList();
            boxes.put(
                    node.task().id(),
                    new GraphDrawing.Box(node.name(), appearance(own, node).marking(node)));
            if (!own.isEmpty()) {
                marked.add(node.task().id());
            }
            tasks.add(node.task());
        }
        for (ObjectChange change : changes) {
            if (change.id().isTask()
                    && change.desired().isEmpty()
                    && change.graph().equals(graph.root().task().graph())) {
                boxes.put(
                        change.id(),
                        new GraphDrawing.Box(
                                change.id().name().name().toString(),
                                new NodeAppearance(
                                        NodeAppearance.Tone.BAD,
                                        GeneratedNames.isGenerated(change.id()) ? "generated, dropped" : "dropped")));
                marked.add(change.id());
                tasks.add(change.observed().orElseThrow());
            }
        }
        boolean whole = boxes.size() <= MAX_BOXES;
        if (!whole) {
            boxes.keySet().retainAll(withNeighbours(marked, tasks));
        }
        if (marked.isEmpty() || boxes.size() > MAX_BOXES) {
            return Optional.empty();
        }
        List<GraphDrawing.Arrow> arrows = arrows(List.copyOf(boxes.keySet()), tasks, byObject);
        return Optional.of(new GraphDrawing(
                        graph.name() + (whole ? "" : ", around the changes"), "", List.copyOf(boxes.values()), arrows))
                .filter(drawing -> arrows.size() <= MAX_ARROWS);
    }

    private static NodeAppearance appearance(List<ObjectChange> changes, Node node) {
        if (changes.isEmpty()) {
            return UNCHANGED;
        }
        if (changes.stream().anyMatch(change -> change.rebuildReason().isPresent())) {
            return new NodeAppearance(NodeAppearance.Tone.BAD, "rebuilt");
        }
        return changes.stream().filter(change -> change.observed().isEmpty()).count()
                        == node.specs().count()
                ? new NodeAppearance(NodeAppearance.Tone.GOOD, "new")
                : new NodeAppearance(NodeAppearance.Tone.WARNING, "changed");
    }

    private static Set<ObjectId> withNeighbours(Set<ObjectId> marked, List<ObjectSpec> tasks) {
        Set<ObjectId> near = new HashSet<>(marked);
        for (ObjectSpec task : tasks) {
            for (ObjectId parent : task.edges().prerequisites()) {
                if (marked.contains(parent) || marked.contains(task.id())) {
                    near.addAll(List.of(parent, task.id()));
                }
            }
        }
        return near;
    }

    /** Arrows to a finalizer or to a dropped task are dashed. */
    private static List<GraphDrawing.Arrow> arrows(
            List<ObjectId> shown, List<ObjectSpec> tasks, Map<ObjectId, ObjectChange> changes) {
        List<GraphDrawing.Arrow> arrows = new ArrayList<>();
        for (ObjectSpec task : tasks) {
            ObjectChange change = changes.get(task.id());
            boolean dashed = task.edges().finalizes() != null
                    || (change != null && change.desired().isEmpty());
            task.edges().prerequisites().stream()
                    .filter(parent -> shown.contains(parent) && shown.contains(task.id()))
                    .forEach(parent -> arrows.add(
                            new GraphDrawing.Arrow(shown.indexOf(parent), shown.indexOf(task.id()), dashed)));
        }
        return arrows;
    }
}
