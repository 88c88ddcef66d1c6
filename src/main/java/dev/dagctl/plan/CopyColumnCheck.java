package dev.dagctl.plan;

import dev.dagctl.common.Messages;
import dev.dagctl.kinds.SqlBodies;
import dev.dagctl.kinds.TableColumns;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ColumnDiff;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.state.AccountSnapshot;
import dev.dagctl.sql.lineage.TableReference;
import dev.dagctl.sql.parse.CopyColumns;
import dev.dagctl.sql.parse.TokenList;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the COPY statements, of pipes, tasks and procedures, that a change of their table's columns breaks. A COPY cannot
 * be compiled without running it, so this goes by the names and the order of the columns.
 */
public final class CopyColumnCheck {
    private final AccountSnapshot account;
    private final TargetState target;
    private final List<BrokenReader> brokenReaders = new ArrayList<>();
    private final List<Finding> findings = new ArrayList<>();

    private CopyColumnCheck(AccountSnapshot account, TargetState target) {
        this.account = account;
        this.target = target;
    }

    /** Checks every pipe, including those that the project does not manage. An undo needs this too. */
    public static CopyColumnCheck ofPipes(AccountSnapshot account, TargetState target, AccountFacts facts) {
        CopyColumnCheck check = new CopyColumnCheck(account, target);
        for (ObjectSpec pipe :
                target.objectsAfterRelease(account.with(facts.dependents())).values()) {
            if (PipeSteps.isPipe(pipe.id())) {
                target.specs().keySet().stream()
                        .filter(table -> !facts.compileResults().diff(table).isEmpty()
                                && SqlBodies.lineage(pipe).writtenNames().contains(table.name()))
                        .forEach(table -> pipe.text(SqlBodies.sqlKey(pipe))
                                .flatMap(CopyColumns::of)
                                .ifPresent(copy -> check.checkColumns(
                                        pipe,
                                        copy,
                                        0,
                                        table,
                                        facts.compileResults().diff(table))));
            }
        }
        return check;
    }

    /** Checks each COPY into this table in one object's SQL. For a pipe it adds only what {@link #ofPipes} cannot know. */
    static CopyColumnCheck ofObject(
            AccountSnapshot account, TargetState target, ObjectSpec loader, ObjectSpec declaredTable, ColumnDiff diff) {
        CopyColumnCheck check = new CopyColumnCheck(account, target);
        TokenList tokens = new TokenList(loader.text(SqlBodies.sqlKey(loader)).orElse(""));
        for (TableReference write : SqlBodies.lineage(loader).writes()) {
            int first = tokens.indexAt(write.start()) - 2;
            if (write.name().equals(declaredTable.name()) && tokens.is(first, "COPY", "INTO")) {
                int start = tokens.get(first).start();
                CopyColumns.of(tokens.text(first, tokens.find(first, tokens.size(), Set.of(";"))))
                        .ifPresent(copy -> {
                            if (copy.matching() == CopyColumns.Matching.POSITION && !diff.isEmpty()) {
                                check.checkDeclaredOrder(loader, start, declaredTable);
                            }
                            if (!PipeSteps.isPipe(loader.id())) {
                                check.checkColumns(loader, copy, start, declaredTable.id(), diff);
                            }
                        });
            }
        }
        return check;
    }

    public List<BrokenReader> brokenReaders() {
        return brokenReaders;
    }

    List<Finding> findings() {
        return findings;
    }

    private void checkDeclaredOrder(ObjectSpec loader, int start, ObjectSpec declared) {
        ObjectSpec stored = target.spec(declared.id());
        if (!TableColumns.hasDeclaredOrder(stored, declared)) {
            String problem = "loads by position, and the columns would not be in the declared order, but: "
                    + Messages.list(TableColumns.names(stored));
            brokenReaders.add(new BrokenReader(loader.id(), declared.id(), problem, SqlBodies.sqlKey(loader), start));
        }
    }

    /** Checks the COPY that starts at this offset of the loader's SQL. */
    private void checkColumns(ObjectSpec loader, CopyColumns copy, int start, ObjectId table, ColumnDiff diff) {
        String key = SqlBodies.sqlKey(loader);
        boolean isManaged = target.specs().containsKey(loader.id());
        copy.named().stream()
                .filter(column -> diff.removedNames().contains(column.identifier()))
                .forEach(column -> {
                    String problem = "loads " + column.identifier();
                    if (isManaged) {
                        brokenReaders.add(new BrokenReader(loader.id(), table, problem, key, start + column.start()));
                    } else {
                        findings.add(BrokenReader.warning(loader.id(), problem + ", which %s loses".formatted(table)));
                    }
                });
        boolean keepsItsSql = account.spec(loader.id())
                .map(old -> old.text(key).equals(loader.text(key)))
                .orElse(!isManaged);
        if (keepsItsSql) {
            riskOf(copy.matching(), table, diff)
                    .ifPresent(risk -> findings.add(BrokenReader.warning(loader.id(), risk)));
        }
    }

    /** Whether these break a COPY depends on its files, which a plan does not read. */
    private static Optional<String> riskOf(CopyColumns.Matching matching, ObjectId table, ColumnDiff diff) {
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
