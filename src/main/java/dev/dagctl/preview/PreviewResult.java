package dev.dagctl.preview;

import dev.dagctl.compare.TableComparison;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a change does to the data. Every name is as in the YAML, where the YAML has one.
 *
 * @param tables the tables and views that were compared, upstream first
 * @param skipped what the change reaches and the preview could not build or compare
 * @param failures where the new version failed to build
 * @param checks the gates and checks of the tables that were built
 * @param notes what a reader should know to judge the result
 * @param keptSchemas the scratch schemas, if they were kept
 */
public record PreviewResult(
        List<ComparedTable> tables,
        List<SkippedNode> skipped,
        List<BuildFailure> failures,
        List<RuleResult> checks,
        List<String> notes,
        List<SchemaName> keptSchemas) {

    public PreviewResult {
        tables = List.copyOf(tables);
        skipped = List.copyOf(skipped);
        failures = List.copyOf(failures);
        checks = List.copyOf(checks);
        notes = List.copyOf(notes);
        keptSchemas = List.copyOf(keptSchemas);
    }

    /** Which versions have a table. */
    public enum Presence {
        BOTH,
        ADDED,
        REMOVED
    }

    /** A table or view, with the difference between its two versions. */
    public record ComparedTable(String name, QualifiedName table, Presence presence, TableComparison comparison) {}

    /**
     * A node, table or view that was not previewed.
     *
     * @param reason starts with "not previewed" if the cause is in something that it depends on
     */
    public record SkippedNode(String node, String reason) {}

    /** A node, table or view whose new version failed, with the account's error. */
    public record BuildFailure(String node, String message) {}

    /** The outcome of a rule. */
    public enum RuleStatus {
        PASSED,
        FAILED,
        UNCHECKED
    }

    /**
     * One rule of a gate or a check, measured on the new version.
     *
     * @param gate the gate's name, or empty for a rule under {@code checks}
     * @param rule the rule's key in the YAML
     * @param title the rule with its subject and its limit
     * @param observed the measured value, or why there is none
     */
    public record RuleResult(
            String table, String gate, String rule, String title, RuleStatus status, String observed) {}

    PreviewResult withNotes(List<String> more) {
        return new PreviewResult(
                tables,
                skipped,
                failures,
                checks,
                Stream.concat(notes.stream(), more.stream()).toList(),
                keptSchemas);
    }

    /** Whether the new version was built without an error, and broke no rule. */
    public boolean ok() {
        return failures.isEmpty() && checks.stream().noneMatch(check -> check.status() == RuleStatus.FAILED);
    }
}
