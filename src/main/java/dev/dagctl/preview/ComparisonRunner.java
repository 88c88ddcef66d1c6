package dev.dagctl.preview;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.compare.ComparisonOptions;
import dev.dagctl.compare.ErrorRedaction;
import dev.dagctl.compare.RowSource;
import dev.dagctl.compare.TableComparer;
import dev.dagctl.compare.TableComparison;
import dev.dagctl.kinds.TableKeys;
import dev.dagctl.kinds.TableKind;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.TypedColumn;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.preview.graph.AccountObjects;
import dev.dagctl.preview.graph.BuildStep;
import dev.dagctl.preview.scratch.SideBuilder;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Compares the two versions of a table, with all that the preview knows about its columns. */
final class ComparisonRunner {
    private final Transport transport;
    private final Definition files;
    private final PreviewOptions options;
    private final AccountObjects account;
    private final MaskedColumns masked;
    private final PreviewReport report;

    ComparisonRunner(
            Transport transport,
            Definition files,
            PreviewOptions options,
            AccountObjects account,
            PreviewReport report) {
        this.transport = transport;
        this.files = files;
        this.options = options;
        this.account = account;
        this.masked = new MaskedColumns(transport, account);
        this.report = report;
    }

    /** Reports the difference, and returns whether a reader is certain to get the same from both. */
    boolean compare(ObjectReference key, Optional<QualifiedName> before, Optional<QualifiedName> after) {
        if (before.isEmpty() && after.isEmpty()) {
            return false;
        }
        report.progress("Comparing " + report.label(key));
        TableComparer comparer = new TableComparer(transport);
        ComparisonOptions how = optionsFor(key);
        if (before.isEmpty()) {
            report.compared(
                    key, PreviewResult.Presence.ADDED, comparer.added(RowSource.table(after.orElseThrow()), how));
            return false;
        }
        if (after.isEmpty()) {
            report.compared(key, PreviewResult.Presence.REMOVED, comparer.removed(RowSource.table(before.get()), how));
            return false;
        }
        TableComparison comparison = comparer.compare(RowSource.table(before.get()), RowSource.table(after.get()), how);
        report.compared(key, PreviewResult.Presence.BOTH, comparison);
        // CURRENT_TIMESTAMP is the same on both sides, so an ignored load time is usually the same too.
        return comparison.exact()
                || (comparison.isIdentical()
                        && !how.ignored().isEmpty()
                        && comparer.compare(
                                        RowSource.table(before.get()),
                                        RowSource.table(after.get()),
                                        ComparisonOptions.DEFAULT)
                                .exact());
    }

    private ComparisonOptions optionsFor(ObjectReference key) {
        ComparisonOptions given = options.comparison().apply(key.name());
        ObjectId table = new ObjectId(TableKind.TYPE, key.name());
        List<Identifier> rowKey = given.key().isEmpty()
                ? Stream.concat(
                                files.specs().filter(spec -> spec.id().equals(table)),
                                account.plainTable(key.name()).stream())
                        .flatMap(spec -> TableKeys.PRIMARY.of(spec).stream())
                        .findFirst()
                        .orElse(List.of())
                : given.key();
        Map<Identifier, String> unchecked = new HashMap<>(given.unchecked());
        masked.of(key).forEach(column -> unchecked.put(column, "it is masked, or computed from a masked column"));
        return given.withKey(rowKey)
                .withRenamed(files.formerNames().columnsOf(table))
                .withUnchecked(unchecked);
    }

    void followMasks(SideBuilder side, BuildStep step) {
        masked.follow(
                step,
                table -> side.result(table).stream()
                        .flatMap(copy -> transport.columnsOf(copy).stream())
                        .map(TypedColumn::name)
                        .toList());
    }

    /** Returns the text of an error, which may quote a value only if the user has asked for samples. */
    String message(ObjectReference key, SqlErrorException error) {
        return (options.comparison().apply(key.name()).samples() > 0 ? error : ErrorRedaction.withoutValues(error))
                .reason();
    }
}
