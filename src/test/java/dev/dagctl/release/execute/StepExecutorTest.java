package dev.dagctl.release.execute;

import static dev.dagctl.definition.TestDefinitions.CHAIN;
import static dev.dagctl.emulator.fault.StatementInterceptor.StatementAction.LOSE_REPLY;
import static dev.dagctl.emulator.fault.StatementInterceptor.StatementAction.LOSE_REQUEST;
import static dev.dagctl.emulator.fault.StatementInterceptor.StatementAction.PROCEED;
import static dev.dagctl.emulator.fault.StatementInterceptor.StatementAction.REFUSE;
import static dev.dagctl.release.ReleaseFixture.OLD;
import static dev.dagctl.release.ReleaseFixture.TABLE;
import static dev.dagctl.release.TestDeployer.IN_PLACE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dagctl.acceptance.SentStatements;
import dev.dagctl.account.transport.StatementBatches;
import dev.dagctl.emulator.fault.StatementInterceptor;
import dev.dagctl.release.ReleaseFixture;
import dev.dagctl.release.TestDeployer;
import dev.dagctl.sql.Sql;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How steps are grouped into requests, and what happens when a request fails. */
class StepExecutorTest {
    @RegisterExtension
    final ReleaseFixture account = new ReleaseFixture();

    /** Defines one chain of tasks for each length. */
    private static String chains(int version, int... lengths) {
        StringBuilder yaml = new StringBuilder("graphs:\n");
        for (int graph = 0; graph < lengths.length; graph++) {
            yaml.append("  g%s:\n    schedule: 1h\n    nodes:\n".formatted(graph));
            for (int node = 0; node < lengths[graph]; node++) {
                String after = node == 0 ? "" : ", after: g%s_%s".formatted(graph, node - 1);
                yaml.append("      g%s_%s: {sql: CALL step(%s)%s}\n".formatted(graph, node, version, after));
            }
        }
        return yaml.toString();
    }

    /** Leaves out preflight's EXPLAIN CHANGES, which quotes the statement. */
    private static List<String> creations(TestDeployer deployer) {
        return deployer.sent("CREATE DYNAMIC TABLE DB").stream()
                .filter(statement -> !statement.startsWith("EXPLAIN"))
                .toList();
    }

    /** Counts the matching statements in each request that has any. */
    private static List<Long> requestsWith(String text, TestDeployer deployer) {
        return deployer.transport().requests().stream()
                .map(request ->
                        request.stream().filter(sql -> sql.contains(text)).count())
                .filter(count -> count > 0)
                .toList();
    }

    @Test
    void wholeGraphsShareARequestAsFarAsTheyFitAndEachRootStartsAlone() {
        TestDeployer deployer = account.deployer();

        deployer.deploy(chains(1, 3, 248, 2, 2, 247));

        assertThat(requestsWith("CREATE TASK DB", deployer)).containsExactlyInAnyOrder(3L, 250L, 249L);
        assertThat(requestsWith("RESUME", deployer)).hasSize(7).endsWith(1L, 1L, 1L, 1L, 1L);
    }

    @Test
    void aSmallReleaseGoesStatementByStatementAndALargerOneBatchesEveryPhase() {
        account.deploy(chains(1, 9));
        TestDeployer deployer = account.deployer().withTheRealBatchSize();
        TestDeployer larger = account.deployer().withTheRealBatchSize();

        deployer.deploy(chains(2, 9));
        larger.deploy(chains(3, 10));

        assertThat(deployer.transport().requests())
                .filteredOn(request -> request.stream().anyMatch(sql -> sql.startsWith("DROP TASK")))
                .hasSize(9)
                .allMatch(request -> request.size() == 1);
        assertThat(requestsWith("DROP TASK", larger)).containsExactly(9L);
        assertThat(requestsWith("CREATE TASK DB", larger)).containsExactly(10L);
    }

    @Test
    void aFailureInTheMiddleOfABatchIsNamedAndEveryGraphIsRolledBack() {
        account.deploy(chains(1, 130, 125));
        TestDeployer deployer = account.deployer(statement -> statement.text().startsWith("CREATE TASK DB.S.G0_70\n")
                        && statement.text().contains("step(2)")
                ? REFUSE
                : PROCEED);

        assertThatThrownBy(() -> deployer.deploy(chains(2, 130, 125)))
                .hasMessageContainingAll("could not create task DB.S.G0_70", "rolled back");

        assertThat(account.tasks()).hasSize(255).allMatch(task -> task.endsWith("started CALL step(1)"));
    }

    @Test
    void batchesAreCappedInBytes() {
        Sql large = Sql.literal("é".repeat(100_000));
        Sql half = Sql.literal("x".repeat(225 * 1024 - 2));

        assertThat(StatementBatches.of(
                        List.of(large, large, large, Sql.literal("x".repeat(900_000)), half, half), sql -> sql))
                .map(List::size)
                .containsExactly(2, 1, 1, 2);
    }

    @Test
    void batchesAreCappedInStatements() {
        assertThat(StatementBatches.of(Collections.nCopies(251, Sql.EMPTY), sql -> sql))
                .map(List::size)
                .containsExactly(250, 1);
    }

    @Test
    void theRestOfABatchWithNoReplyIsSentAfterItHasEnded() {
        TestDeployer deployer = account.deployer(SentStatements.once("CREATE TASK DB.S.R", () -> LOSE_REPLY))
                .findingInFlight(2);

        deployer.deploy(CHAIN);

        assertThat(account.tasks()).isEqualTo(OLD);
        assertThat(deployer.sent("CREATE TASK DB.S.R")).hasSize(1);
        assertThat(deployer.sent("QUERY_HISTORY")).hasSize(3);
        assertThat(deployer.progress())
                .contains("  no answer to a batch of 3 statements; checking whether it took effect");
    }

    @Test
    void bothHalvesOfABatchAreSentAfterATransientFailure() {
        account.deployer(SentStatements.once("CREATE TASK DB.S.A", () -> REFUSE))
                .deploy(CHAIN);

        assertThat(account.tasks()).isEqualTo(OLD);
    }

    @Test
    void aBatchCancelledByCtrlCIsNotBisected() {
        AtomicReference<TestDeployer> deployer = new AtomicReference<>();
        deployer.set(account.deployer(SentStatements.once(
                "CREATE TASK DB.S.A", () -> deployer.get().interrupt().request() ? LOSE_REQUEST : null)));

        assertThatThrownBy(() -> deployer.get().deploy(CHAIN)).hasMessageContainingAll("interrupted", "rolled back");

        assertThat(deployer.get().progress()).noneMatch(line -> line.contains("no answer"));
    }

    @Test
    void anAlterThatOnlySetsParametersIsNeverAssumedToHaveRun() {
        account.deploy(CHAIN.replace("after:", "parameters: {query_tag: t}, after:"));

        account.deployer(SentStatements.once("ALTER TASK DB.S.B UNSET", () -> LOSE_REQUEST))
                .deploy(CHAIN, IN_PLACE);

        assertThat(account.state().values()).noneMatch(task -> task.contains("QUERY_TAG"));
    }

    @Test
    void aStatementWithNoReplyIsSentAgainOnlyIfItHadNoEffect() {
        TestDeployer arrived = account.deployer(SentStatements.once("CREATE DYNAMIC", () -> LOSE_REPLY));
        TestDeployer lost = account.deployer(SentStatements.once("CREATE DYNAMIC", () -> LOSE_REQUEST));

        arrived.deploy(TABLE);
        lost.deploy(TABLE.replace("{t:", "{u:"));

        assertThat(creations(arrived)).hasSize(1);
        assertThat(creations(lost)).hasSize(2);
        assertThat(lost.progress())
                .contains("  no answer to \"create dynamic table DB.S.U\"; checking whether it took effect");
    }

    @Test
    void aStatementThatNeverArrivesIsTriedThreeTimes() {
        TestDeployer lost =
                account.deployer(statement -> statement.text().startsWith("CREATE DYNAMIC") ? LOSE_REQUEST : PROCEED);

        assertThatThrownBy(() -> lost.deploy(TABLE))
                .hasMessageContaining("could not create dynamic table DB.S.T: no answer");

        assertThat(creations(lost)).hasSize(3);
    }

    @Test
    void aStatementThatFailsWithASqlErrorIsTriedOnce() {
        TestDeployer failing = account.deployer(SentStatements.failing("CREATE DYNAMIC"));

        assertThatThrownBy(() -> failing.deploy(TABLE)).hasMessageContaining("could not create dynamic table DB.S.T");
        assertThat(creations(failing)).hasSize(1);
    }

    @Test
    void aFailingResumeIsTriedThreeTimesWithPauses() {
        List<Instant> tries = new ArrayList<>();
        TestDeployer deployer = account.deployer(statement -> {
            boolean resumes = statement.text().equals("ALTER TASK DB.S.R RESUME")
                    && tries.add(account.timer().instant());
            return resumes ? REFUSE : PROCEED;
        });

        assertThatThrownBy(() -> deployer.deploy(CHAIN)).hasMessageContaining("could not resume task DB.S.R");

        assertThat(tries).hasSize(3);
        assertThat(tries.get(2)).isAfterOrEqualTo(tries.get(0).plusSeconds(2));
    }

    @Test
    void progressNamesEachPhaseAndEachObjectThatMayTakeLong() {
        TestDeployer deployer = account.deployer();

        deployer.deploy(CHAIN + TABLE.replace("{target", "{grants: {select: [analyst]}, target"));

        assertThat(deployer.progress())
                .containsExactly(
                        "Create new objects (2 statements)",
                        "  create dynamic table DB.S.T",
                        "Create or alter tasks (3 statements)",
                        "Verify the changes, then resume tasks (3 statements)");
    }

    @ParameterizedTest
    @CsvSource({
        "ALTER TASK DB.S.B RESUME, PROCEED, ALTER TASK DB.S.R RESUME",
        "CREATE DYNAMIC, PROCEED, CREATE TASK DB",
        "CREATE TASK DB.S.A, REFUSE, could not",
        "CREATE DYNAMIC, REFUSE, could not"
    })
    void afterCtrlCNoFurtherStepIsSentAndNoStepIsBlamed(
            String statement, StatementInterceptor.StatementAction action, String never) {
        AtomicReference<TestDeployer> deployer = new AtomicReference<>();
        deployer.set(account.deployer(
                SentStatements.once(statement, () -> deployer.get().interrupt().request() ? action : null)));

        assertThatThrownBy(() -> deployer.get().deploy(CHAIN + TABLE))
                .hasMessageStartingWith("release 1 failed: interrupted")
                .hasMessageNotContaining(never);

        assertThat(deployer.get().sent(never)).isEmpty();
        assertThat(deployer.get().transport().cancelCount()).isOne();
        assertThat(deployer.get().progress())
                .contains("Interrupted; rolling back to the old version", "Rolling back: interrupted");
        assertThat(account.state()).isEmpty();
    }
}
