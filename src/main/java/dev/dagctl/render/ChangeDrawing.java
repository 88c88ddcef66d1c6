package dev.dagctl.render;

import dev.dagctl.model.Graph;
import dev.dagctl.model.Node;
import dev.dagctl.model.ObjectId;
import dev.dagctl.model.Resource;
import dev.dagctl.model.Sorted;
import dev.dagctl.plan.Change;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A graph as a plan leaves it, with its new, changed and dropped nodes marked. */
final class ChangeDrawing {
    /** Beyond this a picture is no help, so a larger graph is drawn only around what changes. */
    private static final int MAX_BOXES = 60;

    /** Mermaid refuses more than 500. */
    private static final int MAX_ARROWS = 300;

    private static final Look UNCHANGED = new Look(Look.Tone.MUTED, "");

    private ChangeDrawing() {}

    /** Empty if no node changes, or too many to draw. */
    static Optional<Drawing> of(Graph graph, List<Change> changes) {
        Map<ObjectId, Change> byObject = Sorted.index(changes.stream(), Change::id);
        Map<ObjectId, Drawing.Box> boxes = new LinkedHashMap<>();
        List<Resource> tasks = new ArrayList<>();
        for (Node node : graph.nodes()) {
            List<Change> own = node.resources()
                    .flatMap(resource -> Stream.ofNullable(byObject.get(resource.id())))
                    .toList();
            boxes.put(node.task().id(), new Drawing.Box(node.name(), look(own, node)));
            tasks.add(node.task());
        }
        for (Change change : changes) {
            if (change.id().isTask()
                    && change.wanted().isEmpty()
                    && change.graph().equals(graph.root().task().graph())) {
                boxes.put(
                        change.id(),
                        new Drawing.Box(change.id().name().name().toString(), new Look(Look.Tone.BAD, "dropped")));
                tasks.add(change.found().orElseThrow());
            }
        }
        Set<ObjectId> marked = Sorted.set(boxes.entrySet().stream()
                .filter(box -> !box.getValue().look().equals(UNCHANGED))
                .map(Map.Entry::getKey));
        boolean whole = boxes.size() <= MAX_BOXES;
        if (!whole) {
            boxes.keySet().retainAll(withNeighbours(marked, tasks));
        }
        if (marked.isEmpty() || boxes.size() > MAX_BOXES) {
            return Optional.empty();
        }
        List<Drawing.Arrow> arrows = arrows(List.copyOf(boxes.keySet()), tasks, byObject);
        return Optional.of(new Drawing(
                        graph.name() + (whole ? "" : ", around the changes"), "", List.copyOf(boxes.values()), arrows))
                .filter(drawing -> arrows.size() <= MAX_ARROWS);
    }

    private static Look look(List<Change> changes, Node node) {
        if (changes.isEmpty()) {
            return UNCHANGED;
        }
        if (changes.stream().anyMatch(change -> change.rebuild().isPresent())) {
            return new Look(Look.Tone.BAD, "rebuilt");
        }
        return changes.stream().filter(change -> change.found().isEmpty()).count()
                        == node.resources().count()
                ? new Look(Look.Tone.GOOD, "new")
                : new Look(Look.Tone.WARNING, "changed");
    }

    private static Set<ObjectId> withNeighbours(Set<ObjectId> marked, List<Resource> tasks) {
        Set<ObjectId> near = new HashSet<>(marked);
        for (Resource task : tasks) {
            for (ObjectId parent : task.links().above()) {
                if (marked.contains(parent) || marked.contains(task.id())) {
                    near.addAll(List.of(parent, task.id()));
                }
            }
        }
        return near;
    }

    /** Those to a finalizer or to a dropped task are dashed. */
    private static List<Drawing.Arrow> arrows(
            List<ObjectId> shown, List<Resource> tasks, Map<ObjectId, Change> changes) {
        List<Drawing.Arrow> arrows = new ArrayList<>();
        for (Resource task : tasks) {
            Change change = changes.get(task.id());
            boolean dashed = task.links().finalizes() != null
                    || (change != null && change.wanted().isEmpty());
            task.links().above().stream()
                    .filter(parent -> shown.contains(parent) && shown.contains(task.id()))
                    .forEach(parent ->
                            arrows.add(new Drawing.Arrow(shown.indexOf(parent), shown.indexOf(task.id()), dashed)));
        }
        return arrows;
    }
}
