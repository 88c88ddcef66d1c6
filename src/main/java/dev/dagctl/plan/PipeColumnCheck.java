package dev.dagctl.plan;

import dev.dagctl.common.Messages;
import dev.dagctl.kinds.SqlBodies;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ColumnDiff;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.sql.parse.CopyColumns;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds the pipes that a change of their table's columns breaks. A COPY cannot be compiled without running it, so this goes by name. */
public final class PipeColumnCheck {
    private final AccountSnapshot account;
    private final TargetState target;
    private final List<BrokenReader> brokenReaders = new ArrayList<>();
    private final List<Finding> findings = new ArrayList<>();

    PipeColumnCheck(AccountSnapshot account, TargetState target, AccountFacts facts) {
        this.account = account;
        this.target = target;
        for (ObjectSpec pipe :
                target.objectsAfterRelease(account.with(facts.dependents())).values()) {
            if (PipeSteps.isPipe(pipe.id())) {
                target.specs().keySet().stream()
                        .filter(table -> !facts.compileResults().diff(table).isEmpty()
                                && SqlBodies.lineage(pipe).writtenNames().contains(table.name()))
                        .forEach(table ->
                                check(pipe, table, facts.compileResults().diff(table)));
            }
        }
    }

    /** Returns the project's pipes that a plan with these column changes reports as broken readers. */
    public static List<BrokenReader> brokenPipes(AccountSnapshot account, TargetState target, CompileResults results) {
        return new PipeColumnCheck(account, target, new AccountFacts(Set.of(), List.of(), results, false))
                .brokenReaders();
    }

    List<BrokenReader> brokenReaders() {
        return brokenReaders;
    }

    List<Finding> findings() {
        return findings;
    }

    private void check(ObjectSpec pipe, ObjectId table, ColumnDiff diff) {
        String key = SqlBodies.sqlKey(pipe);
        Optional<CopyColumns> columns = pipe.text(key).flatMap(CopyColumns::of);
        if (columns.isEmpty()) {
            return;
        }
        columns.get().named().stream()
                .filter(column -> diff.removedNames().contains(column.identifier()))
                .forEach(column -> {
                    String problem = "loads " + column.identifier();
                    if (target.specs().containsKey(pipe.id())) {
                        brokenReaders.add(new BrokenReader(pipe.id(), table, problem, key, column.start()));
                    } else {
                        findings.add(BrokenReader.warning(pipe.id(), problem + ", which %s loses".formatted(table)));
                    }
                });
        boolean keepsItsCopy = account.spec(pipe.id())
                .map(old -> old.text(key).equals(pipe.text(key)))
                .orElse(!target.specs().containsKey(pipe.id()));
        if (keepsItsCopy) {
            riskOf(columns.get().matching(), table, diff)
                    .ifPresent(risk -> findings.add(BrokenReader.warning(pipe.id(), risk)));
        }
    }

    /** Whether these break a COPY depends on its files, which a plan does not read. */
    static Optional<String> riskOf(CopyColumns.Matching matching, ObjectId table, ColumnDiff diff) {
        return switch (matching) {
            case COLUMN_LIST -> Optional.empty();
            case NAME ->
                Optional.of("matches columns by name, and will ignore %s in its files"
                                .formatted(Messages.list(diff.removedNames())))
                        .filter(risk -> !diff.removedNames().isEmpty());
            case POSITION ->
                Optional.of(
                                "fills the columns of %s by position, and they change; make sure that the files change with them"
                                        .formatted(table))
                        .filter(risk -> diff.before().size() != diff.after().size()
                                || diff.firstShifted().isPresent());
        };
    }
}
