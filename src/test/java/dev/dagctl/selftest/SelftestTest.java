package dev.dagctl.selftest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.acceptance.CliHarness;
import dev.dagctl.account.QueryResult;
import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.connection.ConnectionSettings;
import dev.dagctl.account.transport.JdbcTransport;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.system.InterruptSignal;
import dev.dagctl.emulator.server.EmulatorEndpoint;
import dev.dagctl.model.result.ResultColumn;
import dev.dagctl.selftest.ProbeResult.Status;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.name.Identifier;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.slf4j.helpers.NOPLogger;

/** Tests that probes detect an account that behaves differently, and do not fail on one that only lacks a feature. */
class SelftestTest {
    @RegisterExtension
    final CliHarness dagctl = new CliHarness();

    @Test
    void everyAssumptionHasAUniqueIdAndNamesTheFeatureThatUsesIt() {
        assertThat(Selftest.ASSUMPTIONS).extracting(Assumption::id).doesNotHaveDuplicates();
        assertThat(Selftest.ASSUMPTIONS).extracting(Assumption::usedBy).doesNotContain("");
    }

    @Test
    void aMissingFeatureOrPrivilegeLeavesAnAssumptionUnchecked() {
        List<ProbeResult> results = observe(
                statement -> {
                    if (statement.matches(
                            "(?s)CREATE (MASKING POLICY|TAG|CONTACT) .*|.*(ADAPTIVE|REFRESH USING|EXPLAIN CHANGES).*")) {
                        throw new SqlErrorException(2, "Unsupported feature", null);
                    }
                    if (statement.matches("CREATE SCHEMA .* CLONE .*|.* SET LOG_LEVEL .*")) {
                        throw new SqlErrorException(3001, "Insufficient privileges", null);
                    }
                    return statement;
                },
                "policy-read",
                "policy-created",
                "policy-kept",
                "tags-kept",
                "tags-copied",
                "task-contacts",
                "clone-tasks",
                "mode-keeps-streams",
                "explain-changes",
                "table-custom-refresh",
                "function-parameters");

        assertThat(results)
                .allMatch(found ->
                        found.status() == Status.UNCHECKED && found.observed().startsWith("refused with"));
    }

    @Test
    @Tag("slow")
    void theNotifyProbeNoticesAPreambleThatIsNotRemoved() {
        assertThat(observe(statement -> statement, "notify-outcomes"))
                .extracting(ProbeResult::observed)
                .containsExactly("[failed, true, true, recovered]");
        assertThat(observe(statement -> statement.replace("^.{0,400}", "^"), "notify-outcomes"))
                .extracting(ProbeResult::observed)
                .containsExactly("[failed, true, false, recovered]");
    }

    @Test
    void anAccountThatBehavesDifferentlyBreaksTheAssumption() {
        List<ProbeResult> results = observe(
                statement -> statement
                        .replace("EXPLAIN USING TEXT ", "")
                        .replace(" COPY TAGS", "")
                        .replaceFirst("(CLONE .*) COPY GRANTS", "$1")
                        .replace("CREATE OR ALTER", "CREATE OR REPLACE")
                        .replace(" ROOT ONLY", "")
                        .replace("NULL::VARCHAR(5)", "NULL::VARCHAR"),
                "explain-dml",
                "typed-nulls",
                "tags-copied",
                "tags-kept",
                "policy-kept",
                "rename-stream",
                "table-new-column",
                "table-data-timestamp",
                "created-on",
                "show-root-only");

        assertThat(results)
                .allMatch(found ->
                        found.status() == Status.BROKEN && !found.observed().startsWith("refused with"));
    }

    @Test
    void anAccountWithoutGraphObjectsLeavesTheirProbesUnchecked() {
        dagctl.emulator().setTaskGraphs(false);
        String[] ids = Selftest.ASSUMPTIONS.stream()
                .filter(assumption -> assumption.usedBy().equals("strategy: atomic"))
                .map(Assumption::id)
                .toArray(String[]::new);

        assertThat(observe(statement -> statement, ids))
                .isNotEmpty()
                .allMatch(found ->
                        found.status() == Status.UNCHECKED && found.observed().contains("in preview"));
    }

    @Test
    void theCloneOfAStreamAdvancesOnItsOwn() {
        assertThat(observe(statement -> statement, "preview-stream-clone"))
                .extracting(ProbeResult::status)
                .containsExactly(Status.HOLDS);
    }

    @Test
    void theAssumptionsBehindCombinedReadsHold() {
        assertThat(observe(statement -> statement, "show-schemas-at-once", "task-contacts"))
                .allMatch(found -> found.status() == Status.HOLDS);
    }

    /** Runs the given probes, and also asserts that they leave nothing in the database. */
    private List<ProbeResult> observe(UnaryOperator<String> rewrite, String... ids) {
        List<Assumption> assumptions = Selftest.ASSUMPTIONS.stream()
                .filter(assumption -> List.of(ids).contains(assumption.id()))
                .toList();
        List<String> schemas = dagctl.rows("SHOW SCHEMAS IN DATABASE db", "name");
        EmulatorEndpoint at = dagctl.emulator().endpoint();
        ConnectionSettings settings =
                ConnectionSettings.plainHttp("test", at.account(), at.user(), at.password(), at.host(), at.port());
        try (Transport transport =
                new RewritingTransport(JdbcTransport.open(settings, NOPLogger.NOP_LOGGER, () -> {}), rewrite)) {
            SelftestLocation scratch = SelftestLocation.choose(
                    transport, Optional.of(new Identifier("DB")), Optional.of(new Identifier("WH")));
            Selftest.Report report = new Selftest(
                            assumptions, transport, scratch, dagctl.timer(), new InterruptSignal(), progress -> {})
                    .run(found -> {});
            assertThat(dagctl.rows("SHOW SCHEMAS IN DATABASE db", "name")).isEqualTo(schemas);
            assertThat(report.results()).extracting(ProbeResult::id).containsExactlyInAnyOrder(ids);
            return report.results();
        }
    }

    /** A transport that rewrites each statement, to simulate an account that behaves differently. */
    private record RewritingTransport(Transport account, UnaryOperator<String> rewrite) implements Transport {
        private Sql rewritten(Sql statement) {
            return Sql.fromUser(new UserSql(rewrite.apply(statement.toString())));
        }

        @Override
        public List<QueryResult> execute(List<Sql> statements) {
            return account.execute(statements.stream().map(this::rewritten).toList());
        }

        @Override
        public void executeBatch(List<Sql> statements) {
            execute(statements);
        }

        @Override
        public List<ResultColumn> describe(Sql query) {
            return account.describe(rewritten(query));
        }

        @Override
        public void cancel() {
            account.cancel();
        }

        @Override
        public String tag() {
            return account.tag();
        }

        @Override
        public void close() {
            account.close();
        }
    }
}
