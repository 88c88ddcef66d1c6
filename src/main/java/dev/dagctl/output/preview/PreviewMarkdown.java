package dev.dagctl.output.preview;

import static dev.dagctl.output.text.TerminalStyle.PLAIN;

import dev.dagctl.common.Messages;
import dev.dagctl.output.text.MarkdownDocument;
import dev.dagctl.preview.PreviewResult;
import dev.dagctl.preview.PreviewResult.ComparedTable;
import dev.dagctl.preview.PreviewResult.RuleStatus;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Formats a preview as a pull request comment. The most important parts come first, and are the last to be truncated. */
public final class PreviewMarkdown {
    private PreviewMarkdown() {}

    public static String of(PreviewResult result) {
        MarkdownDocument page = new MarkdownDocument("preview");
        page.add("**%s**".formatted(PreviewText.summary(result)));

        List<String> failures = new ArrayList<>(PreviewText.failures(result, PLAIN));
        failures.addAll(PreviewText.checks(PreviewText.withStatus(result, RuleStatus.FAILED), PLAIN));
        addSection(page, "Failures", failures, 0.3);

        List<ComparedTable> identicalLast = result.tables().stream()
                .sorted(Comparator.comparing(PreviewText::isIdentical))
                .toList();
        page.addDiff("", String.join("\n", TableChangeLines.of(identicalLast, PLAIN)), 0.6);

        List<String> unknown = new ArrayList<>(PreviewText.skipped(result, PLAIN));
        unknown.addAll(PreviewText.checks(PreviewText.withStatus(result, RuleStatus.UNCHECKED), PLAIN));
        addSection(page, "Not previewed", unknown, 0.4);
        page.addCode("", "text", String.join("\n", PreviewText.notes(result, PLAIN)), 0.3);
        page.addDiff("Sample rows", String.join("\n", SampleLines.of(result.tables(), PLAIN)), 0.8);

        List<String> passed = PreviewText.checks(PreviewText.withStatus(result, RuleStatus.PASSED), PLAIN);
        page.addCode(Messages.count(passed.size(), "check") + " passed", "text", String.join("\n", passed), 1);
        return page.toString();
    }

    private static void addSection(MarkdownDocument page, String heading, List<String> lines, double share) {
        if (!lines.isEmpty()) {
            page.add("#### " + heading);
            page.addCode("", "text", String.join("\n", lines), share);
        }
    }
}
