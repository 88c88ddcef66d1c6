package dev.dagctl.output.plan;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.DynamicTableKind;
import dev.dagctl.kinds.Governance;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.TableColumns;
import dev.dagctl.kinds.TableKind;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.kinds.property.ValueFormat;
import dev.dagctl.kinds.property.ValueFormats;
import dev.dagctl.model.object.Hazard;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.model.pipeline.GeneratedNames;
import dev.dagctl.output.text.TerminalStyle;
import dev.dagctl.plan.ObjectChange;
import dev.dagctl.plan.PlannedHazard;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import dev.dagctl.sql.parse.Lexer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Formats the change to one object for review: what differs, its hazards, and what it affects downstream. */
final class ChangeView {
    private static final int CONTEXT_LINES = 2;

    private ChangeView() {}

    /**
     * Returns the object's heading, followed by indented details.
     *
     * @param hazards the hazards that this change causes
     * @param changes all changes in the plan
     */
    static List<String> lines(
            ObjectChange change,
            ObjectId former,
            List<PlannedHazard> hazards,
            List<String> brokenReaders,
            Map<ObjectId, ObjectChange> changes,
            TerminalStyle style) {
        List<String> details = new ArrayList<>();
        String heading = change.id() + (GeneratedNames.isGenerated(change.id()) ? " (generated)" : "");
        if (change.observed().isEmpty()) {
            heading = style.green("+ " + heading)
                    + style.faint(placement(change.desired().orElseThrow()));
            if (change.changedManually()) {
                details.add(
                        style.yellow("drift: it was deployed, and has since been dropped or hidden from this role"));
            }
        } else if (change.desired().isEmpty()) {
            heading = style.red("- " + heading);
        } else {
            heading = style.yellow("~ " + heading);
            if (change.changedManually()) {
                details.add(style.yellow("drift: it was changed in the account after it was deployed"));
            }
            details.addAll(differences(
                    change.observed().get(),
                    change.desired().get(),
                    !change.columns().isEmpty(),
                    style));
        }
        if (!former.equals(change.id()) && change.desired().isPresent()) {
            details.add(
                    0,
                    TerminalStyle.printable(
                            (change.id().isTask() ? "takes over the pause and grants of " : "renamed from ")
                                    + former.name()));
        }
        if (!change.columns().isEmpty() || !change.columnChanges().isEmpty()) {
            details.add(TerminalStyle.printable("columns: " + ColumnChangesView.text(change)));
        }
        change.rebuildReason()
                .filter(reason -> hazards.isEmpty())
                .ifPresent(reason -> details.add(TerminalStyle.printable("replaced, with its grants: " + reason)));
        change.createOrAlterReason()
                .ifPresent(reason -> details.add(TerminalStyle.printable("altered in place: " + reason)));
        for (PlannedHazard planned : hazards) {
            Hazard hazard = planned.hazard();
            String cause = change.rebuildReason()
                    .filter(reason -> hazard.needsAllow())
                    .map(reason -> reason + ", so ")
                    .orElse("");
            String text = "%s: %s%s".formatted(hazard, cause, planned.consequence());
            details.add(
                    hazard.needsAllow()
                            ? style.red("! %s (needs --allow %s)".formatted(text, hazard))
                            : TerminalStyle.printable("! " + text));
        }
        brokenReaders.forEach(line -> details.add(style.red(line)));
        if (!hazards.isEmpty()
                || change.rebuildReason().isPresent()
                || !change.columns().isEmpty()) {
            details.addAll(downstream(change, changes));
        }
        return Stream.concat(Stream.of(heading), details.stream().map(line -> "    " + line))
                .toList();
    }

    /** Lists the objects that use this one, and then those whose columns change as a result. */
    private static List<String> downstream(ObjectChange change, Map<ObjectId, ObjectChange> changes) {
        SchemaName schema = change.id().name().schema();
        Stream<String> all = Stream.of(change.downstream())
                .filter(readers -> !readers.isEmpty())
                .map(readers -> Messages.list(readers.stream()
                        .map(id -> shortName(id.name(), schema))
                        .distinct()
                        .toList()));
        Stream<String> following = change.downstream().stream()
                .flatMap(id -> Stream.ofNullable(changes.get(id)))
                .filter(reader ->
                        !change.columns().isEmpty() && !reader.columns().isEmpty())
                .map(reader -> "%s is %s, because %s"
                        .formatted(
                                shortName(reader.id().name(), schema),
                                outcome(reader),
                                reader.columns().retyped().stream()
                                        .map(column -> "its column %s changes type".formatted(column.name()))
                                        .findFirst()
                                        .orElse("its columns change too")));
        return Stream.concat(all, following)
                .map(line -> TerminalStyle.printable("downstream: " + line))
                .toList();
    }

    /** Only a table is "rebuilt", that is, loaded again. A view has no rows, and is "replaced" as in its own entry. */
    private static String outcome(ObjectChange change) {
        if (change.rebuildReason().isEmpty()) {
            return "altered";
        }
        return change.id().type().equals(DynamicTableKind.TYPE) ? "rebuilt" : "replaced";
    }

    private static String placement(ObjectSpec spec) {
        if (spec.edges().isRoot()) {
            return spec.text(TaskKind.SCHEDULE).map(schedule -> "  " + schedule).orElse("");
        }
        return "  " + describeEdges(spec);
    }

    private static String describeEdges(ObjectSpec task) {
        List<Identifier> predecessors = task.edges().prerequisites().stream()
                .map(id -> id.name().name())
                .toList();
        return predecessors.isEmpty()
                ? "root"
                : (task.edges().finalizes() == null ? "after " : "finalizes ") + Messages.list(predecessors);
    }

    private static List<String> differences(
            ObjectSpec observed, ObjectSpec desired, boolean hasColumnDiff, TerminalStyle style) {
        List<String> lines = new ArrayList<>();
        if (observed.marker() == null) {
            lines.add("adopted: dagctl manages it from now on");
        } else if (desired.marker() == null) {
            lines.add("no longer managed by dagctl");
        } else if (!observed.graph().equals(desired.graph())) {
            lines.add(beforeAndAfter(
                    "graph",
                    observed.graph().isEmpty() ? "(none)" : observed.graph(),
                    desired.graph().isEmpty() ? "(none)" : desired.graph()));
        }
        if (!observed.edges().equals(desired.edges())) {
            lines.add(beforeAndAfter("position", describeEdges(observed), describeEdges(desired)));
        }
        for (String key : SortedCollections.set(
                Stream.concat(observed.properties().keySet().stream(), desired.properties().keySet().stream()))) {
            PropertyValue before = observed.properties().get(key);
            PropertyValue after = desired.properties().get(key);
            boolean isAboutTableColumns = TableKind.isTable(observed.id())
                    && (key.equals(TableColumns.KEY) || key.equals(TableColumns.RENAMES));
            boolean besideColumnDiff = hasColumnDiff && key.equals(DynamicTableKind.COLUMNS);
            if (isAboutTableColumns
                    || Objects.equals(before, after)
                    || (besideColumnDiff && !hasColumnOptions(observed) && !hasColumnOptions(desired))) {
                continue;
            }
            ValueFormat format = Kinds.of(observed.id()).property(key).format();
            if (key.equals(Governance.MANAGED_KEY) && !Governance.of(observed).equals(Governance.of(desired))) {
                continue;
            }
            if (Governance.isKey(key)) {
                lines.add(key.equals(Governance.KEY) ? "policies and tags:" : "policies and tags that dagctl manages:");
                lines.addAll(diff(oneItemPerLine(before), oneItemPerLine(after), style));
            } else if (format.equals(ValueFormats.SQL) || format.equals(ValueFormats.CODE)) {
                lines.add(key + ":");
                lines.addAll(
                        diff(observed.text(key).orElse(""), desired.text(key).orElse(""), style));
            } else {
                lines.add(beforeAndAfter(
                        besideColumnDiff ? "column list" : key,
                        before == null ? "(not set)" : format.display(before),
                        after == null ? "(not set)" : format.display(after)));
            }
        }
        return lines;
    }

    /** Whether the declared column list has a COMMENT or COLLATE, which the column diff of names and types does not show. */
    private static boolean hasColumnOptions(ObjectSpec spec) {
        return Lexer.tokens(spec.text(DynamicTableKind.COLUMNS).orElse("")).stream()
                .anyMatch(token -> token.is("COMMENT") || token.is("COLLATE"));
    }

    private static String oneItemPerLine(@Nullable PropertyValue list) {
        return list == null ? "" : String.join("\n", Governance.FORMAT.items(list));
    }

    private static String beforeAndAfter(String what, String before, String after) {
        return TerminalStyle.printable(
                "%s: %s -> %s".formatted(what, before, after).replace("\n", "\\n"));
    }

    private static List<String> diff(String before, String after, TerminalStyle style) {
        List<String> old = before.lines().toList();
        List<String> unified = UnifiedDiffUtils.generateUnifiedDiff(
                "", "", old, DiffUtils.diff(old, after.lines().toList()), CONTEXT_LINES);
        // The first three lines are the two file names and the first hunk's position.
        return unified.stream()
                .skip(3)
                .map(line -> switch (line.charAt(0)) {
                    case '+' -> style.green("  + " + line.substring(1));
                    case '-' -> style.red("  - " + line.substring(1));
                    case '@' -> style.faint("    ...");
                    default -> style.faint("    " + line.substring(1));
                })
                .toList();
    }

    private static String shortName(QualifiedName name, SchemaName schema) {
        return name.schema().equals(schema) ? name.name().toString() : name.toString();
    }
}
