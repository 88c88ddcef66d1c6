package dev.dagctl.output.plan;

import dev.dagctl.common.Messages;
import dev.dagctl.model.object.Hazard;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.pipeline.SourceLocator;
import dev.dagctl.output.FindingsView;
import dev.dagctl.output.graph.GraphMarkup;
import dev.dagctl.output.text.MarkdownDocument;
import dev.dagctl.output.text.TerminalStyle;
import dev.dagctl.plan.Plan;
import dev.dagctl.plan.PlannedHazard;
import dev.dagctl.release.context.CheckedPlan;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Formats a plan as a pull request comment. The most important parts come first, and are the last to be truncated. */
public final class PlanMarkdown {
    private PlanMarkdown() {}

    public static String of(CheckedPlan checkedPlan, Definition definition, String target, boolean brief) {
        Plan plan = checkedPlan.plan();
        MarkdownDocument page = new MarkdownDocument("plan");
        page.add("**%s**"
                .formatted(PlanView.summary(
                        checkedPlan, MarkdownDocument.code(definition.project()), MarkdownDocument.code(target))));
        checkedPlan
                .account()
                .openRelease()
                .ifPresent(open -> page.addCode("", "text", PlanView.openRelease(open, checkedPlan), 0.1));
        List<String> hazards = hazards(plan, definition.locations());
        if (!hazards.isEmpty()) {
            page.add("#### Hazards");
            page.addList(hazards, 0.3);
        }
        page.addCode("", "text", FindingsView.text(checkedPlan.findings(), TerminalStyle.PLAIN), 0.2);
        if (!plan.steps().isEmpty()) {
            page.add("#### Changes");
            addPictures(page, plan, definition);
            String changes = String.join(
                    "\n\n", GraphChangesView.sections(checkedPlan, definition.locations(), TerminalStyle.PLAIN));
            page.addDiff("", changes, brief ? 1 : 0.7);
        }
        if (!brief) {
            page.addCode(
                    Messages.count(plan.steps().size(), "statement") + ", in order",
                    "sql",
                    PlanView.script(plan.steps(), TerminalStyle.PLAIN),
                    1);
        }
        return page.toString();
    }

    private static List<String> hazards(Plan plan, SourceLocator locations) {
        Stream<String> broken = plan.brokenReaders().stream()
                .map(reader -> "**%s** %s. Needs %s."
                        .formatted(
                                Hazard.BROKEN_READER,
                                MarkdownDocument.code(BrokenReaderView.message(reader, locations)),
                                MarkdownDocument.code(BrokenReaderView.allowOption(reader))));
        Stream<String> ofSteps = plan.hazards().stream()
                .filter(planned -> planned.hazard() != Hazard.BROKEN_READER)
                .sorted(Comparator.comparing(PlannedHazard::hazard))
                .map(PlanMarkdown::hazard);
        return Stream.concat(broken, ofSteps).toList();
    }

    private static String hazard(PlannedHazard planned) {
        return "**%s** %s: %s.%s"
                .formatted(
                        planned.hazard(),
                        MarkdownDocument.code(planned.object().name().toString()),
                        planned.consequence(),
                        planned.hazard().needsAllow()
                                ? " Needs %s.".formatted(MarkdownDocument.code(planned.allowOption()))
                                : "");
    }

    /** A truncated Mermaid diagram does not render, so each one is included whole or not at all. */
    private static void addPictures(MarkdownDocument page, Plan plan, Definition definition) {
        int keptForText = page.remainingBytes() * 2 / 3;
        for (Graph graph : definition.graphs()) {
            ChangeDrawing.of(graph, plan.changes())
                    .map(drawing -> "```mermaid\n%s\n```".formatted(GraphMarkup.mermaid(List.of(drawing))))
                    .filter(picture -> page.remainingBytes() - MarkdownDocument.size(picture) >= keptForText)
                    .ifPresent(page::add);
        }
    }
}
