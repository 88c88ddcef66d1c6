package dev.dagctl.release.lock;

import static dev.dagctl.definition.TestDefinitions.CHAIN;
import static dev.dagctl.definition.TestDefinitions.desiredState;
import static dev.dagctl.emulator.fault.StatementInterceptor.StatementAction.LOSE_REPLY;
import static dev.dagctl.emulator.fault.StatementInterceptor.StatementAction.LOSE_REQUEST;
import static dev.dagctl.emulator.fault.StatementInterceptor.StatementAction.PROCEED;
import static dev.dagctl.emulator.fault.StatementInterceptor.StatementAction.REFUSE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dagctl.acceptance.SentStatements;
import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.state.LockTable;
import dev.dagctl.account.state.StateTables;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.emulator.fault.StatementInterceptor;
import dev.dagctl.model.state.Actor;
import dev.dagctl.model.state.OpenRelease;
import dev.dagctl.plan.PlanSettings;
import dev.dagctl.release.ReleaseFixture;
import dev.dagctl.release.TestDeployer;
import dev.dagctl.release.context.ReleaseContext;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.SchemaName;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The lock: taking it, keeping it, losing it and freeing it. */
class ProjectLockTest {
    private static final SchemaName SCHEMA = SchemaName.parse("DB.S");
    private static final Sql WRITE = Sql.of("CREATE OR REPLACE VIEW DB.S.WRITTEN AS SELECT 1 AS N");

    @RegisterExtension
    final ReleaseFixture account = new ReleaseFixture();

    private static ProjectLock take(TestDeployer deployer, int timeoutSeconds) {
        ReleaseContext context = deployer.context();
        return ProjectLock.acquire(
                context,
                "shop",
                SortedCollections.set(List.of(SCHEMA)),
                context.now().plusSeconds(timeoutSeconds));
    }

    private StateTables stateTables() {
        return StateTables.read(account.deployer().transport(), "shop", SCHEMA);
    }

    private LockTable lock() {
        return stateTables().lock().orElseThrow();
    }

    /** Creates a lock that no one renews. */
    private Actor abandonLock() {
        ReleaseContext dead = account.deployer().context();
        dead.transport()
                .execute(new LockTable(
                                "shop",
                                SCHEMA,
                                1,
                                Optional.of(dead.actor()),
                                dead.now().plusSeconds(60))
                        .create());
        return lock().holder().orElseThrow();
    }

    private void unlock() {
        Transport transport = account.deployer().transport();
        ForceUnlock.find(transport, desiredState("")).free(transport, account.retry());
    }

    @Test
    void eachHolderCreatesTheNextGenerationAndFreesIt() {
        take(account.deployer(), 0).close();

        try (ProjectLock projectLock = take(account.deployer(), 0)) {
            assertThat(lock().generation()).isEqualTo(2L);
            assertThat(projectLock.displacedHolders()).isEmpty();
            TestDeployer second = account.deployer();
            assertThatThrownBy(() -> take(second, 0))
                    .isInstanceOf(LockHeldException.class)
                    .hasMessageContaining("tester");
            assertThat(second.progress()).isEmpty();
        }
        assertThat(stateTables().locks()).map(LockTable::generation).containsExactly(2L);
        assertThat(lock().holder()).isEmpty();
    }

    @Test
    void aLaterSchemaIsNotHeldWhileWaitingForAnEarlierOne() {
        account.sql("CREATE SCHEMA DB.T");
        SchemaName later = SchemaName.parse("DB.T");
        ReleaseContext other = account.deployer().context();
        ReleaseContext context = account.deployer(statement -> {
                    if (statement.text().startsWith("CREATE TABLE DB.S.DAGCTL_LOCK1_")) {
                        other.transport()
                                .execute(new LockTable(
                                                "shop",
                                                SCHEMA,
                                                2,
                                                Optional.of(other.actor()),
                                                other.now().plusSeconds(60))
                                        .create());
                    }
                    return StatementInterceptor.StatementAction.PROCEED;
                })
                .context();

        try (ProjectLock projectLock = ProjectLock.acquire(
                context,
                "shop",
                SortedCollections.set(List.of(SCHEMA, later)),
                context.now().plusSeconds(120))) {
            assertThat(projectLock.displacedHolders()).hasSize(1);
            assertThat(lock().generation()).isEqualTo(3L);
            // The first generation was freed for the wait.
            assertThat(StateTables.read(other.transport(), "shop", later).lock())
                    .map(LockTable::generation)
                    .contains(2L);
        }
    }

    @Test
    void aWaitIsReportedOnceAndAnExpiredHolderIsDisplaced() {
        Actor dead = abandonLock();
        TestDeployer deployer = account.deployer();

        try (ProjectLock projectLock = take(deployer, 120)) {
            assertThat(projectLock.displacedHolders()).containsExactly(dead);
        }

        assertThat(deployer.progress()).containsExactly("Waiting for the lock on DB.S, held by " + dead);
    }

    @Test
    void theWaitEndsAsSoonAsTheLockIsFreed() {
        abandonLock();
        TestDeployer deployer = account.deployer().rewritingResults("SHOW TABLES", stillHeld -> {
            if (lock().generation() == 1) {
                unlock();
            }
            return stillHeld;
        });

        try (ProjectLock projectLock = take(deployer, 10)) {
            assertThat(projectLock.displacedHolders()).isEmpty();
            assertThat(lock().generation()).isEqualTo(3);
        }
    }

    @Test
    void ctrlCEndsTheWait() {
        abandonLock();
        TestDeployer deployer = account.deployer();
        deployer.interrupt().request();

        assertThatThrownBy(() -> take(deployer, 120)).hasMessage("interrupted");
    }

    @Test
    void aCreateWithNoReplyIsResolvedByListingTheLocks() {
        take(account.deployer(SentStatements.once("CREATE TABLE", () -> LOSE_REPLY)), 0)
                .close();
        assertThat(lock().generation()).isOne();
    }

    @Test
    void aCreateThatAlwaysFailsIsReportedWithItsError() {
        assertThatThrownBy(() -> take(account.deployer(SentStatements.failing("CREATE TABLE")), 0))
                .hasMessageContainingAll("cannot take the lock on DB.S", "injected");
    }

    @Test
    void aCreatedLockIsFreedEvenIfItCouldNotBeListed() {
        AtomicInteger looks = new AtomicInteger();
        TestDeployer deployer = account.deployer(
                statement -> statement.text().startsWith("SHOW") && looks.incrementAndGet() > 1 ? REFUSE : PROCEED);

        assertThatThrownBy(() -> take(deployer, 0)).isInstanceOf(SqlErrorException.class);

        assertThat(lock().holder()).isEmpty();
    }

    @Test
    void theLeaseIsRenewedOnlyWhenDue() {
        TestDeployer deployer = account.deployer();
        try (ProjectLock projectLock = take(deployer, 0)) {
            Instant expires = lock().expires();
            projectLock.check(SCHEMA);
            assertThat(lock().expires()).isEqualTo(expires);

            account.timer().advance(Duration.ofSeconds(16));
            projectLock.check(SCHEMA);
            projectLock.check(SCHEMA);

            assertThat(lock().expires()).isAfter(expires.plusSeconds(15));
            assertThat(deployer.sent("SET COMMENT")).hasSize(1);
        }
    }

    @Test
    void writingTheJournalRenewsTheLeaseInTheSameRequest() {
        TestDeployer deployer = account.deployer();
        try (ProjectLock projectLock = take(deployer, 0)) {
            LockedSession session = new LockedSession(deployer.context(), projectLock);
            Instant expires = lock().expires();
            account.timer().advance(Duration.ofSeconds(10));
            deployer.transport().requests().clear();

            session.write(SCHEMA, List.of(WRITE));
            account.timer().advance(Duration.ofSeconds(10));
            projectLock.check(SCHEMA);

            assertThat(lock().expires()).isAfterOrEqualTo(expires.plusSeconds(10));
            assertThat(deployer.transport().requests()).map(List::size).containsExactly(2, 1);
        }
    }

    @Test
    void theLeaseIsRenewedWhileItsHolderIsBusy() throws InterruptedException {
        CountDownLatch renewed = new CountDownLatch(1);
        try (ProjectLock unused = take(account.deployer(SentStatements.before("ALTER TABLE", renewed::countDown)), 0)) {
            account.timer().advance(Duration.ofSeconds(16));

            assertThat(renewed.await(5, TimeUnit.SECONDS)).isTrue();
        }
    }

    @Test
    void anUnexpectedExceptionIsReportedAndRenewalsContinue() throws InterruptedException {
        CountDownLatch renewals = new CountDownLatch(2);
        TestDeployer deployer = account.deployer().rewritingResults("ALTER TABLE", result -> {
            renewals.countDown();
            if (renewals.getCount() == 1) {
                throw new IllegalStateException("a bug");
            }
            return result;
        });
        try (ProjectLock unused = take(deployer, 0)) {
            account.timer().advance(Duration.ofSeconds(16));

            assertThat(renewals.await(5, TimeUnit.SECONDS)).isTrue();
        }
        assertThat(deployer.progress())
                .singleElement()
                .asString()
                .contains("the lock on DB.S was not renewed", "a bug");
    }

    @Test
    void aRenewalThatHangsIsAbandonedAndRetried() {
        CompletableFuture<Boolean> testEnded = new CompletableFuture<>();
        AtomicBoolean first = new AtomicBoolean(true);
        TestDeployer deployer = account.deployer().rewritingResults("ALTER TABLE", result -> {
            if (first.getAndSet(false)) {
                testEnded.join();
            }
            return result;
        });
        ReleaseContext context = deployer.context();
        try (ProjectLock projectLock = ProjectLock.acquire(
                context, "shop", SortedCollections.set(List.of(SCHEMA)), context.now(), Duration.ofMillis(300))) {
            account.timer().advance(Duration.ofSeconds(16));

            new LockedSession(deployer.context(), projectLock).sendBatch(Set.of(SCHEMA), List.of(WRITE));
            projectLock.check(SCHEMA);

            assertThat(account.rows("SHOW VIEWS IN SCHEMA DB.S")).hasSize(1);
            assertThat(deployer.sent("SET COMMENT")).hasSizeGreaterThan(1);
            assertThat(deployer.progress()).singleElement().asString().endsWith("no answer in time");
        } finally {
            testEnded.complete(true);
        }
    }

    @Test
    void aHolderThatLostTheLockWritesNothingAndFreesNothing() {
        TestDeployer deployer = account.deployer();
        try (ProjectLock projectLock = take(deployer, 0)) {
            unlock();

            assertThatThrownBy(() -> projectLock.check(SCHEMA)).isInstanceOf(LockLostException.class);
            assertThat(deployer.sent("DESCRIBE")).hasSize(1);
            assertThatThrownBy(() -> new LockedSession(deployer.context(), projectLock)
                            .sendBatch(Set.of(SCHEMA), List.of(WRITE)))
                    .isInstanceOf(SqlErrorException.class);
            assertThatThrownBy(() -> new LockedSession(deployer.context(), projectLock).write(SCHEMA, List.of(WRITE)))
                    .isInstanceOf(LockLostException.class);
        }
        assertThat(account.rows("SHOW VIEWS IN SCHEMA DB.S")).isEmpty();
        assertThat(deployer.progress()).isEmpty();
    }

    /** If that generation's table were created again, the lock checks of its former holder would succeed again. */
    @Test
    void aGenerationThatWasTakenAndUnlockedSinceThePlanIsNotCreatedAgain() {
        AtomicBoolean isFirst = new AtomicBoolean(true);
        TestDeployer deployer = account.deployer(statement -> {
            if (statement.text().startsWith("SHOW GRANTS TO") && isFirst.getAndSet(false)) {
                abandonLock();
                unlock();
            }
            return PROCEED;
        });

        deployer.deploy(CHAIN);

        assertThat(deployer.sent("CREATE TABLE DB.S.DAGCTL_LOCK"))
                .singleElement()
                .asString()
                .contains("DAGCTL_LOCK3_");
    }

    @Test
    void aStateWriteWithNoReplyIsAwaitedAndSentAgain() {
        TestDeployer deployer = account.deployer(SentStatements.once("CREATE OR", () -> LOSE_REQUEST))
                .findingInFlight(1);
        try (ProjectLock projectLock = take(deployer, 0)) {
            new LockedSession(deployer.context(), projectLock).write(SCHEMA, List.of(WRITE));
        }

        assertThat(deployer.sent("QUERY_HISTORY")).hasSize(2);
        assertThat(account.rows("SHOW VIEWS IN SCHEMA DB.S")).hasSize(1);
    }

    @Test
    void aLockThatCannotBeFreedInThreeTriesIsAWarning() {
        TestDeployer deployer = account.deployer(SentStatements.failing("ALTER TABLE"));

        take(deployer, 0).close();

        assertThat(deployer.sent("ALTER TABLE")).hasSize(3);
        assertThat(deployer.progress())
                .singleElement()
                .asString()
                .startsWith("warning: the lock on DB.S could not be freed");
    }

    @Test
    void unlockFindsOnlyAHeldLockAndLeavesOneThatHasChangedHands() {
        Transport transport = account.deployer().transport();
        Actor dead = abandonLock();
        ForceUnlock observed = ForceUnlock.find(transport, desiredState(""));
        assertThat(observed.locks()).map(LockTable::holder).containsExactly(Optional.of(dead));

        take(account.deployer(), 120).close();

        assertThatThrownBy(() -> observed.free(transport, account.retry()))
                .hasMessageContaining("has just changed hands");
        assertThat(ForceUnlock.find(transport, desiredState("")).locks()).isEmpty();
    }

    @Test
    void unlockReportsTheReleaseThatStaysOpen() {
        account.dieDeploying(CHAIN, PlanSettings.DEFAULT, "CREATE TASK");

        assertThat(ForceUnlock.find(account.deployer().transport(), desiredState(""))
                        .openRelease())
                .map(OpenRelease::number)
                .contains(1);
    }
}
