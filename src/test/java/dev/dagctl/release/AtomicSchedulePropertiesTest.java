package dev.dagctl.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.common.DagctlException;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.definition.TestDefinitions;
import dev.dagctl.emulator.fault.StatementInterceptor;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.plan.PlanSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Injects a fault into releases of an atomic graph whose schedule keeps firing, and checks the rows that its runs write.
 * With -DscheduleFaultOneIn=1 it does so at every statement, and with -DeveryFault=true with every kind of fault.
 */
class AtomicSchedulePropertiesTest {
    private static final boolean EVERY_FAULT = Boolean.getBoolean("everyFault");
    private static final int ONE_IN = EVERY_FAULT ? 1 : Integer.getInteger("scheduleFaultOneIn", 23);

    /** Less than the lease, so that a deploy that is alive keeps its lock. */
    private static final Duration BETWEEN_STEPS = Duration.ofSeconds(15);

    private static final String OLD = """
            views: {source: {query: SELECT 'old' AS version}}
            graphs:
              g:
                strategy: atomic
                schedule: '* * * * * UTC'
                nodes:
                  r: {sql: LOG(r old)}
                  a: {after: r, sql: LOG(a old)}
                  gone: {after: a, sql: LOG(gone old)}
                  z: {after: gone, sql: LOG(z old)}
            """;
    private static final String NEW = """
            views: {source: {query: SELECT 'old' AS version}}
            graphs:
              g:
                strategy: atomic
                schedule: '* * * * * UTC'
                retries: 1
                nodes:
                  r: {sql: LOG(r new)}
                  added: {after: r, sql: LOG(added new)}
                  z: {after: added, sql: LOG(z new)}
                  a: {finalizer: true, sql: LOG(a new)}
            """;

    private enum Change {
        TASKS("old"),
        /** The view that every task reads changes too, so the graph is suspended. */
        DATA("new");

        private final String view;

        Change(String view) {
            this.view = view;
        }
    }

    private enum Fault {
        SQL_ERROR,
        LOST_REPLY,
        CRASH_THEN_DEPLOY,
        CRASH_THEN_ROLLBACK
    }

    @RegisterExtension
    final ReleaseFixture account = new ReleaseFixture();

    private final DesiredState before = desired(OLD);
    private Instant lastCheck = Instant.EPOCH;

    private static DesiredState desired(String yaml) {
        return TestDefinitions.desiredState(
                yaml.replaceAll(
                        "LOG\\((\\w+) (\\w+)\\)",
                        "\"INSERT INTO db.public.log SELECT SYSTEM\\$TASK_RUNTIME_INFO('CURRENT_TASK_GRAPH_RUN_GROUP_ID'), '$1:$2/' || version FROM source\""));
    }

    @ParameterizedTest
    @EnumSource(Change.class)
    void noRunMixesVersionsAndNoTickIsMissedUnlessDataChanges(Change change) {
        DesiredState after = desired(NEW.replace("'old' AS", "'%s' AS".formatted(change.view)));
        account.sql("CREATE TABLE DB.PUBLIC.LOG (RUN VARCHAR, ENTRY VARCHAR)");
        account.deployer().deploy(after, PlanSettings.DEFAULT);
        Map<String, String> newState = account.state();
        account.deployer().deploy(before, PlanSettings.DEFAULT);
        Map<String, String> oldState = account.state();
        Set<String> oldRun = Set.of("r:old/old", "a:old/old", "gone:old/old", "z:old/old");
        Set<String> newRun =
                SortedCollections.set(Stream.of("r", "added", "z", "a").map(node -> node + ":new/" + change.view));
        Fault[] faults = Fault.values();
        int injected = 0;

        for (int round = 0; round < (EVERY_FAULT ? faults.length : 1); round++) {
            for (int position = ONE_IN / 2; ; position += ONE_IN) {
                Fault fault = faults[(position / ONE_IN + round) % faults.length];
                account.deployer().deploy(before, PlanSettings.DEFAULT);
                runSchedules(Duration.ZERO);
                account.sql("DELETE FROM DB.PUBLIC.LOG");
                Instant began = lastCheck;
                FaultInjector injector = new FaultInjector(fault, position);
                boolean succeeded = succeeds(
                        () -> account.deployer(firingSchedules(injector)).deploy(after, PlanSettings.DEFAULT));
                if (injector.faulted == null) {
                    break;
                }
                injected++;
                String description = "%s at statement %s: %s".formatted(fault, position, injector.faulted);
                // The lease expires while the graph keeps running.
                IntStream.range(0, 3).forEach(unused -> runSchedules(Duration.ofSeconds(30)));

                TestDeployer fresh = account.deployer(firingSchedules(StatementInterceptor.NONE));
                if (fault == Fault.CRASH_THEN_ROLLBACK && account.hasOpenRelease()) {
                    fresh.rollback(Optional.empty());
                    assertThat(account.state()).as(description).isEqualTo(oldState);
                } else if (fault == Fault.CRASH_THEN_DEPLOY || account.hasOpenRelease()) {
                    fresh.deploy(after, PlanSettings.DEFAULT);
                    assertThat(account.state()).as(description).isEqualTo(newState);
                } else if (fault != Fault.CRASH_THEN_ROLLBACK) {
                    assertThat(account.state()).as(description).isEqualTo(succeeded ? newState : oldState);
                }
                IntStream.range(0, 2).forEach(unused -> runSchedules(Duration.ofSeconds(30)));

                Map<String, Set<String>> runs = account.rows("SELECT * FROM DB.PUBLIC.LOG").stream()
                        .collect(Collectors.groupingBy(
                                row -> row.text("run"),
                                Collectors.mapping(row -> row.text("entry"), Collectors.toSet())));
                assertThat(runs.values())
                        .as(description)
                        .isNotEmpty()
                        .allMatch(run -> run.equals(oldRun) || run.equals(newRun));
                if (change == Change.TASKS) {
                    assertThat(runs).as(description).hasSize((int)
                            (lastCheck.getEpochSecond() / 60 - began.getEpochSecond() / 60));
                }
            }
        }
        assertThat(injected * ONE_IN).isGreaterThan(40);
    }

    /** Runs what is due, and stops clear of a full minute, so that it is certain which ticks have fired. */
    private synchronized void runSchedules(Duration elapsed) {
        long second = account.timer().instant().plus(elapsed).getEpochSecond() % 60;
        account.timer().advance(elapsed.plusSeconds(second >= 50 ? 61 - second : 0));
        lastCheck = account.timer().instant();
        account.runSchedules();
    }

    private StatementInterceptor firingSchedules(StatementInterceptor inner) {
        return statement -> {
            boolean isStep = statement.text().matches("(?s)(CREATE|ALTER|DROP) .*")
                    && !statement.text().contains("DAGCTL_");
            runSchedules(isStep ? BETWEEN_STEPS : Duration.ZERO);
            return inner.before(statement);
        };
    }

    private static boolean succeeds(Runnable deploy) {
        try {
            deploy.run();
            return true;
        } catch (DagctlException failure) {
            return false;
        }
    }

    private static final class FaultInjector implements StatementInterceptor {
        private final Fault fault;
        private int countdown;
        private boolean rollingBack;
        private String faulted;

        FaultInjector(Fault fault, int position) {
            this.fault = fault;
            this.countdown = position;
        }

        @Override
        public synchronized StatementAction before(Statement statement) {
            boolean isFirst = countdown-- == 0;
            faulted = isFirst ? statement.text() : faulted;
            rollingBack |= faulted != null && !isFirst && statement.text().contains("QUERY_HISTORY");
            // A step that fails in a batch is resent alone, and must fail again.
            boolean isResent = !rollingBack
                    && statement.text().equals(faulted)
                    && statement.text().contains(" TASK ")
                    && !faulted.startsWith("SHOW");
            return switch (fault) {
                case SQL_ERROR -> isFirst || isResent ? StatementAction.REFUSE : StatementAction.PROCEED;
                case LOST_REPLY -> isFirst ? StatementAction.LOSE_REPLY : StatementAction.PROCEED;
                case CRASH_THEN_DEPLOY, CRASH_THEN_ROLLBACK ->
                    faulted == null ? StatementAction.PROCEED : StatementAction.REFUSE;
            };
        }
    }
}
