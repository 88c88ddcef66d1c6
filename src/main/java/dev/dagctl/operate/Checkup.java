package dev.dagctl.operate;

import dev.dagctl.account.Parallel;
import dev.dagctl.account.Transport;
import dev.dagctl.model.Definition;
import dev.dagctl.model.Times;
import dev.dagctl.sql.QualifiedName;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Whether the data is fit to read: the verdicts on every checked table, and what they rest on. */
public record Checkup(Overview overview, Tables tables, List<Verdict> verdicts) {
    public Checkup {
        verdicts = List.copyOf(verdicts);
    }

    public static Checkup make(Transport transport, Definition definition) {
        Overview overview = Overview.take(transport, definition).requireHistory();
        Tables tables = Tables.read(transport, definition, overview);
        Causes causes = new Causes(tables, overview.now());
        DeclaredRules declared = new DeclaredRules(transport, tables, causes, overview.now());
        ChainRules chain = new ChainRules(tables, causes, overview.now());
        List<List<Verdict>> verdicts = Parallel.map(
                definition.checks(),
                check -> Stream.concat(
                                check.rules().stream().map(rule -> declared.judge(check, rule)),
                                chain.judge(check).stream())
                        .toList());
        return new Checkup(
                overview,
                tables,
                Stream.concat(
                                verdicts.stream().flatMap(List::stream),
                                overview.objects().stream().flatMap(object -> object.verdict().stream()))
                        .toList());
    }

    public List<Verdict> failures() {
        return verdicts.stream().filter(verdict -> !verdict.ok()).toList();
    }

    public boolean ok() {
        return failures().isEmpty();
    }

    /** The time since the table's last successful refresh. */
    public Optional<Duration> age(QualifiedName table) {
        return tables.latest(table).map(refresh -> Times.between(refresh.ended(), overview.now()));
    }
}
