package dev.dagctl.release;

import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.Blueprint;
import dev.dagctl.model.Dag;
import dev.dagctl.model.Enabled;
import dev.dagctl.model.Finding;
import dev.dagctl.model.Resource;
import dev.dagctl.model.Sorted;
import dev.dagctl.plan.Change;
import dev.dagctl.plan.Goal;
import dev.dagctl.plan.Plan;
import dev.dagctl.sql.QualifiedName;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** A release that has landed, with what its owner should know now. */
public record Landed(int number, Proposal proposal, List<Finding> aftermath) {
    /** The declared graphs that it changed, or whose sources it did, those that are read before those that read them. */
    public List<String> changedGraphs() {
        Plan plan = proposal.plan();
        Blueprint blueprint = proposal.blueprint();
        Set<String> changed =
                Sorted.set(Stream.concat(plan.changes().stream().map(Change::graph), plan.readers().keySet().stream())
                        .filter(blueprint.graphs()::containsKey));
        Map<QualifiedName, Resource> data = Sorted.index(
                blueprint.resources().values().stream()
                        .filter(resource -> !resource.id().isTask()),
                Resource::name);
        return Dag.of(
                        changed,
                        graph -> Objects.requireNonNull(blueprint.graphs().get(graph)).uses().stream()
                                .flatMap(name -> Stream.ofNullable(data.get(name)))
                                .map(Resource::graph)
                                .toList())
                .order();
    }

    /** Whether the graph has a schedule or a trigger and is off, without its definition asking for that. */
    public boolean leavesPaused(String graph) {
        Goal goal = proposal.plan().goal();
        return Objects.requireNonNull(proposal.blueprint().graphs().get(graph)).enabled() == Enabled.AUTO
                && goal.resources().values().stream()
                        .anyMatch(root -> root.id().isTask()
                                && root.graph().equals(graph)
                                && TaskKind.runsByItself(root)
                                && !goal.started().contains(root.id()));
    }
}
