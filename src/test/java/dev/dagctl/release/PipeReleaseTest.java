package dev.dagctl.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dagctl.acceptance.SentStatements;
import dev.dagctl.common.DagctlException;
import dev.dagctl.emulator.fault.StatementInterceptor;
import dev.dagctl.emulator.fault.StatementInterceptor.StatementAction;
import dev.dagctl.model.pipeline.DeployStrategy;
import dev.dagctl.model.state.PipeStatus;
import dev.dagctl.plan.PlanSettings;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Releases that replace a pipe while files keep arriving. Each file has one row, with its own number. */
class PipeReleaseTest {
    private static final String OLD = """
            tables: {t: {columns: {id: INT, version: INT}}}
            stages: {landing: {url: 's3://bucket/a/'}}
            pipes: {p: {auto_ingest: true, copy: 'COPY INTO t (id, version) FROM (SELECT $1, 1 FROM @landing)'}}
            """;
    private static final String NEW = OLD.replace("$1, 1", "$1, 2");
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private enum Fault {
        REFUSAL,
        LOST_REPLY,
        KILL_THEN_DEPLOY,
        KILL_THEN_ROLLBACK
    }

    @RegisterExtension
    final ReleaseFixture account = new ReleaseFixture();

    private final AtomicInteger files = new AtomicInteger();

    @BeforeEach
    void deployAndLoadAFile() {
        files.set(0);
        account.deploy(OLD);
        account.sql("GRANT MONITOR ON PIPE DB.S.P TO ROLE ANALYST");
        putFile();
    }

    @ParameterizedTest
    @CsvSource({
        "KILL_THEN_ROLLBACK, GRANT MONITOR",
        "KILL_THEN_DEPLOY, GRANT MONITOR",
        "REFUSAL, REFRESH MODIFIED_AFTER",
        "LOST_REPLY, CREATE OR REPLACE PIPE"
    })
    @Tag("slow")
    void loadsEachFileOnceAfterAFault(Fault fault, String statement) {
        assertThat(deployWith(fault, statement, 1)).isTrue();
    }

    @Tag("slow")
    @ParameterizedTest
    @EnumSource
    void loadsEachFileOnceAfterAFaultAtAnyWrite(Fault fault) {
        int write = 1;
        while (deployWith(fault, "", write)) {
            write++;
            account.reset();
            deployAndLoadAFile();
        }
        assertThat(write).isGreaterThan(7);
    }

    @Tag("slow")
    @ParameterizedTest
    @EnumSource
    void loadsEachFileOnceAfterAFaultAtAnyWriteOfARollback(Fault fault) {
        for (int write = 1; ; write++) {
            account.dieDeploying(NEW, PlanSettings.DEFAULT, "ALTER PIPE DB.S.P REFRESH");
            putFile();
            AtomicInteger seen = new AtomicInteger();
            TestDeployer deployer =
                    account.deployer(injecting(fault, "", write, seen)).waitingUpTo(PATIENCE);
            recover(fault, () -> deployer.rollback(Optional.empty()));
            if (seen.get() < write) {
                assertThat(write).isGreaterThan(7);
                return;
            }
            account.reset();
            deployAndLoadAFile();
        }
    }

    @Test
    void aFileThatWasQueuedBeforeThePauseIsLoadedByTheOldPipe() {
        account.dieDeploying(
                NEW.replace("version: INT", "version: INT, n: INT"),
                PlanSettings.DEFAULT,
                "SELECT CURRENT_TIMESTAMP() AS account_time");
        assertThat(status().state()).isEqualTo("PAUSED");
        putFile();

        account.deployer().waitingUpTo(PATIENCE).deploy(NEW);
        putFile();

        assertThat(versions()).containsExactly(1L, 1L, 2L);
    }

    @Test
    void aPipeThatNeverDrainsIsNotReplaced() {
        TestDeployer deployer = account.deployer()
                .waitingUpTo(PATIENCE)
                .rewritingColumn(
                        "SYSTEM$PIPE_STATUS",
                        "STATUS",
                        status -> status.replace("\"pendingFileCount\":0", "\"pendingFileCount\":3"));

        assertThatThrownBy(() -> deployer.deploy(NEW))
                .hasMessageContainingAll("still has 3 files queued", "It was rolled back");
        putFile();

        assertThat(versions()).containsExactly(1L, 1L);
    }

    @Test
    void aPausedPipeStaysPausedAndItsSuccessorGetsItsQueue() {
        account.sql("ALTER PIPE DB.S.P SET PIPE_EXECUTION_PAUSED = TRUE");
        putFile();

        account.deployer().allowingOnly(Set.of()).deploy(NEW);

        assertThat(status().state()).isEqualTo("PAUSED");
        account.sql("ALTER PIPE DB.S.P SET PIPE_EXECUTION_PAUSED = FALSE");
        assertThat(versions()).containsExactly(1L, 2L);
    }

    @Test
    void aNewUrlReplacesThePipeEvenIfTheDeployDiesInBetween() {
        String moved = OLD.replace("/a/", "/b/");
        account.dieDeploying(moved, PlanSettings.DEFAULT, "CREATE OR REPLACE PIPE");
        putFile();

        account.deploy(moved);
        putFile();

        assertEachFileLoadedOnce();
    }

    @Test
    void aPrunedPipeThatIsRolledBackLoadsWhatArrivedMeanwhile() {
        String withoutPipe = OLD.replaceAll("pipes.*", "graphs: {g: {schedule: 5m, nodes: {r: {sql: SELECT 1}}}}");
        account.dieDeploying(withoutPipe, TestDeployer.pruning(DeployStrategy.REPLACE), "ALTER TASK DB.S.R RESUME");
        assertThat(account.rows("SHOW PIPES IN SCHEMA DB.S")).isEmpty();
        putFile();

        account.deployer().rollback(Optional.empty());

        assertEachFileLoadedOnce();
    }

    @Test
    void aPipeThatSomeonePausesDuringTheReleaseIsNotResumed() {
        TestDeployer deployer = account.deployer(SentStatements.before(
                "CREATE VIEW", () -> account.sql("ALTER PIPE DB.S.P SET PIPE_EXECUTION_PAUSED = TRUE")));

        assertThatThrownBy(() -> deployer.deploy(NEW + "views: {v: {query: SELECT 1 AS n}}"))
                .hasMessageContaining("paused or resumed by someone else");

        assertThat(status().state()).isEqualTo("PAUSED");
    }

    /** Deploys with a fault at the nth write that contains the text, and returns whether there was such a write. */
    private boolean deployWith(Fault fault, String text, int nth) {
        AtomicInteger seen = new AtomicInteger();
        TestDeployer deployer =
                account.deployer(injecting(fault, text, nth, seen)).waitingUpTo(PATIENCE);
        recover(fault, () -> deployer.deploy(NEW));
        return seen.get() >= nth;
    }

    private void recover(Fault fault, Runnable release) {
        try {
            release.run();
        } catch (DagctlException failed) {
            account.expireLease();
        }
        putFile();
        if (fault == Fault.KILL_THEN_ROLLBACK && account.hasOpenRelease()) {
            account.deployer().waitingUpTo(PATIENCE).rollback(Optional.empty());
        }
        if (!account.hasOpenRelease()) {
            assertEachFileLoadedOnce();
        }
        account.expireLease();
        account.deployer().waitingUpTo(PATIENCE).deploy(NEW);
        putFile();
        assertEachFileLoadedOnce();
        assertThat(versions()).startsWith(1L).endsWith(2L);
        assertThat(account.deployer().plan(NEW).isPending()).isFalse();
    }

    /** A file arrives before each statement on the pipe, and right after the one whose reply is lost. */
    private StatementInterceptor injecting(Fault fault, String text, int nth, AtomicInteger seen) {
        boolean kills = fault == Fault.KILL_THEN_DEPLOY || fault == Fault.KILL_THEN_ROLLBACK;
        return statement -> {
            String sql = statement.text();
            if (kills && seen.get() >= nth) {
                return StatementAction.REFUSE;
            }
            // The journal's rows have no effect until its head refers to them.
            boolean isWrite = sql.matches("(?s)(ALTER|CREATE|GRANT) .*(PIPE DB.S.P|DAGCTL_JOURNAL).*");
            if ((isWrite && sql.contains("PIPE DB.S.P")) || sql.contains("QUERY_HISTORY")) {
                putFile();
            }
            if (!isWrite || !sql.contains(text) || seen.incrementAndGet() != nth) {
                return StatementAction.PROCEED;
            }
            return fault == Fault.LOST_REPLY ? StatementAction.LOSE_REPLY : StatementAction.REFUSE;
        };
    }

    private void putFile() {
        int number = files.incrementAndGet();
        account.timer().advance(Duration.ofMillis(10));
        account.put("@db.s.landing/" + number + ".csv", number + "\n");
        account.timer().advance(Duration.ofMillis(10));
    }

    private void assertEachFileLoadedOnce() {
        assertThat(status().state()).isEqualTo("RUNNING");
        assertThat(account.rows("SELECT id FROM DB.S.T ORDER BY id"))
                .map(row -> row.number("id"))
                .containsExactlyElementsOf(
                        LongStream.rangeClosed(1, files.get()).boxed().toList());
        assertThat(account.grants()).contains("MONITOR DB.S.P");
    }

    private List<Long> versions() {
        return account.rows("SELECT version FROM DB.S.T ORDER BY id").stream()
                .map(row -> row.number("version"))
                .toList();
    }

    private PipeStatus status() {
        return PipeStatus.parse(account.rows("SELECT SYSTEM$PIPE_STATUS('DB.S.P') AS status")
                .get(0)
                .text("status"));
    }
}
