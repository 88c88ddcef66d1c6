package dev.dagctl.output.plan;

import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.model.object.FormerNames;
import dev.dagctl.model.object.Hazard;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.model.pipeline.SourceLocator;
import dev.dagctl.output.text.TerminalStyle;
import dev.dagctl.plan.BrokenReader;
import dev.dagctl.plan.ObjectChange;
import dev.dagctl.plan.Plan;
import dev.dagctl.plan.PlannedHazard;
import dev.dagctl.plan.Step;
import dev.dagctl.release.context.CheckedPlan;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Formats a plan's changes graph by graph, each under a heading that says why the graph is affected. */
final class GraphChangesView {
    private GraphChangesView() {}

    static List<String> sections(CheckedPlan checkedPlan, SourceLocator locations, TerminalStyle style) {
        Plan plan = checkedPlan.plan();
        Map<String, List<Step>> steps = plan.steps().stream()
                .filter(step -> !step.isAboutBackups())
                .collect(Collectors.groupingBy(
                        step -> graphOf(step.object(), checkedPlan), TreeMap::new, Collectors.toList()));
        Map<String, List<ObjectChange>> changes =
                plan.changes().stream().collect(Collectors.groupingBy(ObjectChange::graph));
        Map<String, List<ObjectId>> tasks = plan.target().specs().values().stream()
                .filter(task -> task.id().isTask())
                .collect(Collectors.groupingBy(
                        ObjectSpec::graph, Collectors.mapping(ObjectSpec::id, Collectors.toList())));
        Set<ObjectId> dropped = plan.objects(Step.Action.DROP);
        Map<ObjectId, ObjectChange> byId = SortedCollections.index(plan.changes().stream(), ObjectChange::id);
        Map<ObjectId, List<PlannedHazard>> hazards = plan.hazards().stream()
                .filter(planned -> planned.hazard() != Hazard.BROKEN_READER)
                .sorted(Comparator.comparing(PlannedHazard::hazard))
                .collect(Collectors.groupingBy(PlannedHazard::change));
        Map<ObjectId, List<String>> broken = plan.brokenReaders().stream()
                .collect(Collectors.groupingBy(
                        BrokenReader::cause,
                        TreeMap::new,
                        Collectors.mapping(reader -> BrokenReaderView.line(reader, locations), Collectors.toList())));
        List<String> sections = new ArrayList<>();
        steps.forEach((graph, own) -> {
            List<ObjectChange> changed = changes.getOrDefault(graph, List.of());
            DesiredState.GraphSettings settings =
                    checkedPlan.desiredState().graphs().get(graph);
            List<String> lines = new ArrayList<>();
            lines.add(style.bold(
                            graph.isEmpty() ? "other objects" : "graph " + (settings == null ? graph : settings.name()))
                    + TerminalStyle.printable(
                            ": " + reason(graph, own, changed, tasks.getOrDefault(graph, List.of()), dropped, plan)));
            for (ObjectChange change : changed) {
                ChangeView.lines(
                                change,
                                plan.target().renames().names().formerId(change.id()),
                                hazards.getOrDefault(change.id(), List.of()),
                                broken.getOrDefault(change.id(), List.of()),
                                byId,
                                style)
                        .forEach(line -> lines.add("  " + line));
            }
            sections.add(String.join("\n", lines));
        });
        // A table that stays under its old name can break its readers without being changed itself.
        broken.forEach((cause, lines) -> {
            if (!byId.containsKey(cause)) {
                sections.add(style.bold(cause.toString()) + ": stays as it is"
                        + lines.stream()
                                .map(line -> "\n      " + style.red(line))
                                .collect(Collectors.joining()));
            }
        });
        return sections;
    }

    private static String reason(
            String graph,
            List<Step> steps,
            List<ObjectChange> changes,
            List<ObjectId> tasks,
            Set<ObjectId> dropped,
            Plan plan) {
        if (changes.isEmpty() && steps.stream().anyMatch(step -> step.action() == Step.Action.REFRESH)) {
            return "unchanged, but a table that was altered earlier is refreshed";
        }
        if (graph.isEmpty()
                && changes.isEmpty()
                && steps.stream()
                        .anyMatch(step -> Kinds.ofLoadsFiles(step.object()).isPresent() && !step.isAboutGrants())) {
            return "unchanged, but a pipe must be paused, resumed or refreshed";
        }
        if (graph.isEmpty()) {
            return changes.isEmpty() ? describeGrants(steps) : Messages.count(changes.size(), "change");
        }
        Set<Step.Action> onTasks = SortedCollections.set(
                steps.stream().filter(step -> step.object().isTask()).map(Step::action));

        List<ObjectChange> taskChanges =
                changes.stream().filter(change -> change.id().isTask()).toList();
        FormerNames former = plan.target().renames().names();
        if (former.graphs().containsKey(graph)) {
            return "renamed from " + former.graphs().get(graph);
        }
        if (tasks.isEmpty()) {
            return former.reversed().graphs().containsKey(graph)
                    ? "renamed to " + former.reversed().graphs().get(graph)
                    : onTasks.isEmpty() ? "no longer declared; its tasks are already gone" : "removed";
        }
        SchemaName formerSchema = former.formerId(tasks.get(0)).name().schema();
        if (!formerSchema.equals(tasks.get(0).name().schema())) {
            return "moved from " + formerSchema;
        }
        if (taskChanges.size() == tasks.size()
                && taskChanges.stream().allMatch(change -> change.observed().isEmpty())) {
            return "new";
        }
        Set<Step.Action> onObject = SortedCollections.set(
                steps.stream().filter(Step::isAboutGraphObject).map(Step::action));
        if (onObject.contains(Step.Action.CREATE) != onObject.contains(Step.Action.DROP)) {
            return onObject.contains(Step.Action.CREATE)
                    ? "it becomes a TASK GRAPH object"
                    : "it stops being a TASK GRAPH object";
        }
        if (onObject.contains(Step.Action.REVERT)) {
            return "its staged changes are discarded";
        }
        if (onObject.contains(Step.Action.COMMIT)) {
            Set<QualifiedName> sources = plan.changedSourcesByGraph().get(graph);
            String how = !onObject.contains(Step.Action.SUSPEND)
                    ? ", with no suspension"
                    : sources == null
                            ? " while it is suspended"
                            : " while it is suspended, because it uses " + Messages.list(sources);
            return "its tasks are staged and committed" + how;
        }
        if (steps.stream().allMatch(step -> step.phase() == Step.Phase.DROP_DETACHED)) {
            return "the tasks that have left it are dropped";
        }
        if (tasks.stream().anyMatch(dropped::contains)) {
            return "its tasks differ, so all of them are replaced";
        }
        if (!taskChanges.isEmpty() || onTasks.contains(Step.Action.ALTER)) {
            return "its tasks differ, and are changed in place";
        }
        if (!changes.isEmpty()) {
            return "its tables change, and its tasks stay";
        }
        if (plan.changedSourcesByGraph().containsKey(graph)) {
            return "unchanged, but suspended during the release because it uses "
                    + Messages.list(plan.changedSourcesByGraph().get(graph));
        }
        return onTasks.contains(Step.Action.SUSPEND) || onTasks.contains(Step.Action.RESUME)
                ? "unchanged, but some of its tasks must be resumed or suspended"
                : "unchanged, but " + describeGrants(steps);
    }

    private static String describeGrants(List<Step> steps) {
        return steps.stream().anyMatch(step -> step.action() == Step.Action.REVOKE)
                ? "grants are revoked"
                : "declared grants are missing";
    }

    private static String graphOf(ObjectId id, CheckedPlan checkedPlan) {
        return Optional.ofNullable(checkedPlan.plan().target().specs().get(id))
                .filter(desired -> desired.marker() != null)
                .or(() -> checkedPlan.account().spec(id))
                .map(ObjectSpec::graph)
                .orElse("");
    }
}
