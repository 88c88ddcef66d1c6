package dev.dagctl.output.preview;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dagctl.common.Json;
import dev.dagctl.compare.ColumnComparison;
import dev.dagctl.compare.RowDifference;
import dev.dagctl.compare.RowDifference.CellPair;
import dev.dagctl.compare.TableComparison;
import dev.dagctl.output.text.CellFormat;
import dev.dagctl.preview.PreviewResult;
import dev.dagctl.preview.PreviewResult.ComparedTable;
import dev.dagctl.preview.PreviewResult.Presence;
import dev.dagctl.preview.PreviewResult.RuleResult;
import dev.dagctl.preview.PreviewResult.RuleStatus;
import java.util.Locale;

/** Formats a preview as JSON. */
public final class PreviewJson {
    private PreviewJson() {}

    public static JsonNode of(PreviewResult result) {
        ObjectNode json = Json.object()
                .put("ok", result.ok())
                .put("differs", PreviewText.differs(result))
                .put("complete", PreviewText.isComplete(result));
        json.set("tables", Json.array(result.tables(), PreviewJson::table));
        json.set(
                "skipped",
                Json.array(
                        result.skipped(),
                        skipped -> Json.object().put("node", skipped.node()).put("reason", skipped.reason())));
        json.set(
                "failures",
                Json.array(
                        result.failures(),
                        failure -> Json.object().put("node", failure.node()).put("message", failure.message())));
        json.set("checks", Json.array(result.checks(), PreviewJson::check));
        json.set("notes", Json.texts(result.notes()));
        return json.set("kept_schemas", Json.texts(result.keptSchemas()));
    }

    private static JsonNode table(ComparedTable table) {
        TableComparison comparison = table.comparison();
        ObjectNode json = Json.object()
                .put("name", table.name())
                .put("qualified_name", table.table().toString())
                .put("status", status(table))
                .put("rows_before", comparison.rowsBefore())
                .put("rows_after", comparison.rowsAfter())
                .put("added", comparison.added())
                .put("removed", comparison.removed())
                .put("changed", comparison.changed());
        json.set("key", Json.texts(comparison.key()));
        json.set("columns", Json.array(comparison.columns(), PreviewJson::column));
        json.put("reordered", comparison.reordered());
        json.set("samples", Json.array(comparison.samples(), PreviewJson::sample));
        return json.set("notes", Json.texts(comparison.notes()));
    }

    private static String status(ComparedTable table) {
        if (table.presence() != Presence.BOTH) {
            return lowerCase(table.presence());
        }
        if (PreviewText.differs(table)) {
            return "different";
        }
        return PreviewText.isIdentical(table) ? "identical" : "unchecked";
    }

    /** As in a plan, {@code before} and {@code after} are the types, or for a rename the names. */
    private static JsonNode column(ColumnComparison column) {
        boolean renamed = column.change() == ColumnComparison.Change.RENAMED;
        return Json.object()
                .put("name", column.name().toString())
                .put("change", lowerCase(column.change()))
                .put("rows_changed", column.rowsChanged())
                .put("before", renamed ? column.formerName().toString() : Json.orNull(column.typeBefore()))
                .put("after", renamed ? column.name().toString() : Json.orNull(column.typeAfter()))
                .put("unchecked", Json.orNull(column.uncheckedReason()))
                .put(
                        "sum_before",
                        column.sums().map(ColumnComparison.Sums::before).orElse(null))
                .put(
                        "sum_after",
                        column.sums().map(ColumnComparison.Sums::after).orElse(null));
    }

    private static JsonNode sample(RowDifference row) {
        ObjectNode before = Json.object();
        ObjectNode after = Json.object();
        for (CellPair cell : row.cells()) {
            before.set(cell.column().toString(), CellFormat.json(cell.before()));
            after.set(cell.column().toString(), CellFormat.json(cell.after()));
        }
        ObjectNode json = Json.object().put("change", lowerCase(row.change())).put("copies", row.copies());
        json.set("before", row.change() == RowDifference.Change.ADDED ? json.nullNode() : before);
        return json.set("after", row.change() == RowDifference.Change.REMOVED ? json.nullNode() : after);
    }

    private static JsonNode check(RuleResult check) {
        return Json.object()
                .put("table", check.table())
                .put("gate", Json.orNull(check.gate()))
                .put("rule", check.rule())
                .put("title", check.title())
                .put("ok", check.status() != RuleStatus.FAILED)
                .put("status", lowerCase(check.status()))
                .put("observed", check.observed());
    }

    private static String lowerCase(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }
}
