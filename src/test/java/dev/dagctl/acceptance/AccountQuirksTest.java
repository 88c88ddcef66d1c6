package dev.dagctl.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.emulator.quirks.Quirk;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests a pipeline on an emulator with every quirk on. -Dacceptance.account=unfriendly does so for all other tests. */
@Timeout(120)
class AccountQuirksTest {
    private static final String PIPELINE = """
            dynamic_tables:
              total: {target_lag: 1h, query: SELECT SUM(n) AS n FROM log}
            graphs:
              core:
                schedule: 2h
                when: 1 = 1
                nodes:
                  first: {sql: INSERT INTO log SELECT 1}
                  second: {after: first, sql: INSERT INTO log SELECT 2}
                  tidy: {finalizer: true, sql: INSERT INTO log SELECT 9}
            """;

    @RegisterExtension
    final CliHarness dagctl = new CliHarness();

    @ParameterizedTest
    @ValueSource(strings = {"jdbc", "sql-api"})
    @Tag("slow")
    void deploysChangesPlansRunsAndPauses(String transport) {
        dagctl.useTransport(transport);
        dagctl.useQuirks(Quirk.values());
        dagctl.sql("CREATE TABLE log (n INT)");
        Instant began = dagctl.timer().instant();

        dagctl.writeDefinition(PIPELINE).deployFiles().assertSucceeded();
        dagctl.assertPlanIsEmpty();
        dagctl.writeDefinition(PIPELINE.replace("SELECT 2", "SELECT 3").replace("1h", "2h"));
        dagctl.run("plan", "--detailed-exitcode").assertExit(2).assertOutputContains("2 to change");
        dagctl.deployFiles().assertSucceeded();
        dagctl.assertPlanIsEmpty();
        dagctl.run("run-root", "core").assertSucceeded().assertOutputContains("3 succeeded");
        dagctl.run("pause", "core", "second", "--reason", "slow")
                .assertSucceeded()
                .assertOutputContains("will be skipped");
        dagctl.run("status").assertOutputContains("second: \"slow\"");

        assertThat(dagctl.rows("SELECT n FROM log ORDER BY n")).containsExactly("1", "3", "9");
        assertThat(dagctl.rows("SHOW DYNAMIC TABLES", "target_lag")).containsExactly("2 hours");
        assertThat(dagctl.tasks("state", "definition"))
                .containsExactly(
                        "FIRST started INSERT INTO log SELECT 1",
                        "SECOND suspended INSERT INTO log SELECT 3",
                        "TIDY started INSERT INTO log SELECT 9");
        assertThat(dagctl.timer().instant()).as("an outage was waited out").isAfter(began.plus(Duration.ofMinutes(1)));
    }
}
