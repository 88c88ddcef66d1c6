package dev.dagctl.output.plan;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dagctl.common.Json;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.Hazard;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.pipeline.GeneratedNames;
import dev.dagctl.model.pipeline.SourceLocator;
import dev.dagctl.model.state.OpenRelease;
import dev.dagctl.plan.BrokenReader;
import dev.dagctl.plan.ObjectChange;
import dev.dagctl.plan.Plan;
import dev.dagctl.plan.PlannedHazard;
import dev.dagctl.plan.Step;
import dev.dagctl.release.context.CheckedPlan;
import dev.dagctl.sql.name.QualifiedName;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** Formats a plan as JSON. */
public final class PlanJson {
    private PlanJson() {}

    public static JsonNode of(CheckedPlan checkedPlan, SourceLocator locations) {
        Plan plan = checkedPlan.plan();
        Set<ObjectId> breaking =
                SortedCollections.set(plan.brokenReaders().stream().map(BrokenReader::cause));
        ObjectNode json = Json.object()
                .put("project", checkedPlan.desiredState().project())
                .put("pending", checkedPlan.isPending());
        json.set(
                "changes",
                Json.array(
                        plan.changes(),
                        change -> change(change, plan.target().renames().names().formerId(change.id()))));
        json.set("steps", Json.array(plan.steps(), step -> step(step, breaking)));
        json.set("hazards", Json.array(plan.hazards(), PlanJson::hazard));
        json.set(
                "unverified",
                Json.texts(plan.unverified().stream().map(ObjectId::name).toList()));
        json.set(
                "open_release",
                checkedPlan
                        .account()
                        .openRelease()
                        .map(open -> openRelease(open, checkedPlan.rootsLeftSuspended()))
                        .orElse(null));
        return json.set("findings", Json.array(findings(checkedPlan, locations), PlanJson::finding));
    }

    private static JsonNode change(ObjectChange change, ObjectId former) {
        ObjectNode json = Json.object()
                .put("object", change.id().name().toString())
                .put("type", change.id().type().toString())
                .put("graph", change.graph())
                .put(
                        "action",
                        change.observed().isEmpty()
                                ? "create"
                                : change.desired().isEmpty() ? "drop" : "change")
                .put("generated", GeneratedNames.isGenerated(change.id()))
                .put("drift", change.changedManually())
                .put(
                        "renamed_from",
                        former.equals(change.id()) ? null : former.name().toString());
        json.set("columns", ColumnChangesView.json(change.columnChanges()));
        return json.set(
                "downstream",
                Json.texts(change.downstream().stream().map(ObjectId::name).toList()));
    }

    private static JsonNode step(Step step, Set<ObjectId> breaking) {
        return Json.object()
                .put("object", step.subject().name().toString())
                .put("type", step.subject().type().toString())
                .put("action", step.action().name().toLowerCase(Locale.ROOT))
                .put("sql", step.sql().toString())
                .set("hazards", Json.texts(hazardsOf(step, breaking)));
    }

    /** Adds {@code broken-reader} to the step that causes it, so that a program that reads only the steps still sees it. */
    private static Set<Hazard> hazardsOf(Step step, Set<ObjectId> breaking) {
        boolean defines = Set.of(Step.Action.CREATE, Step.Action.ALTER, Step.Action.REPLACE)
                .contains(step.action());
        return defines && breaking.contains(step.object())
                ? SortedCollections.set(Stream.concat(step.hazards().stream(), Stream.of(Hazard.BROKEN_READER)))
                : step.hazards();
    }

    private static JsonNode hazard(PlannedHazard planned) {
        return Json.object()
                .put("hazard", planned.hazard().toString())
                .put("object", planned.object().name().toString())
                .put("message", planned.consequence())
                .put("needs_allow", planned.hazard().needsAllow());
    }

    private static JsonNode openRelease(OpenRelease open, List<QualifiedName> stoppedRoots) {
        return Json.object()
                .put("number", open.number())
                .put("holder", open.actor().name())
                .put("since", open.actor().at().toString())
                .set("roots_off", Json.texts(stoppedRoots));
    }

    /** The plan's findings, plus a warning for each broken reader, ordered by severity. */
    private static List<Finding> findings(CheckedPlan checkedPlan, SourceLocator locations) {
        Stream<Finding> broken = checkedPlan.plan().brokenReaders().stream()
                .map(reader -> Finding.warning(
                                BrokenReaderView.message(reader, locations),
                                "needs " + BrokenReaderView.allowOption(reader))
                        .withCode(Hazard.BROKEN_READER.toString()));
        return Stream.concat(checkedPlan.findings().stream(), broken)
                .sorted(Comparator.comparing(Finding::severity))
                .toList();
    }

    private static JsonNode finding(Finding finding) {
        return Json.object()
                .put("severity", finding.severity().toString())
                .put("message", finding.message())
                .put("hint", finding.hint())
                .put("code", Json.orNull(finding.code()));
    }
}
