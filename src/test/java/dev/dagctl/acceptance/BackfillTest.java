package dev.dagctl.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dagctl.common.Json;
import dev.dagctl.common.system.InterruptSignal;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs a graph for a range of days. */
@VariantsInProcess
class BackfillTest {
    @RegisterExtension
    final CliHarness dagctl = new CliHarness();

    private void deploy() {
        dagctl.sql("CREATE TABLE days (day VARCHAR, region VARCHAR, n INT)", "CREATE TABLE bad (day VARCHAR)");
        dagctl.deploy("""
            daily load:
              config: {region: eu, day: none}
              nodes:
                copy:
                  sql: >
                    INSERT INTO days SELECT SYSTEM$GET_TASK_GRAPH_CONFIG('day'), SYSTEM$GET_TASK_GRAPH_CONFIG('region'),
                    1 / (1 - COUNT(*)) FROM bad WHERE day = SYSTEM$GET_TASK_GRAPH_CONFIG('day')
            """).assertSucceeded();
    }

    @Test
    void stopsAtTheFirstFailureWithTheCommandThatGoesOn() {
        deploy();
        dagctl.sql("INSERT INTO bad VALUES ('2026-03-01')");
        dagctl.run(
                        "backfill",
                        "daily load",
                        "--from",
                        "2026-02-27",
                        "--to",
                        "2026-03-03",
                        "--key",
                        "day",
                        "--step",
                        "2d")
                .assertExit(3)
                .assertOutputContains(
                        "[1/3] 2026-02-27 succeeded",
                        "dagctl backfill 'daily load' --from 2026-03-01 --to 2026-03-03 --key day --step 2d");
        assertThat(dagctl.rows("SELECT day, region FROM days")).containsExactly("2026-02-27 eu");

        dagctl.sql("DELETE FROM bad");
        JsonNode json = dagctl.run(
                        "backfill",
                        "daily load",
                        "--from",
                        "2026-03-01",
                        "--to",
                        "2026-03-03",
                        "--key",
                        "day",
                        "--step",
                        "2d",
                        "--format",
                        "json")
                .assertSucceeded()
                .json();
        assertThat(json.at("/runs/1/day").toString()).isEqualTo("\"2026-03-03\"");
        assertThat(dagctl.rows("SELECT day FROM days ORDER BY day"))
                .containsExactly("2026-02-27", "2026-03-01", "2026-03-03");
        dagctl.run("history").assertOutputContains("\"day\":\"2026-02-27\"");
        assertThat(dagctl.run("history", "--format", "json").json().at("/graphs/0/runs/0/config"))
                .isEqualTo(Json.parse("{\"region\": \"eu\", \"day\": \"2026-03-03\"}"));
    }

    @Test
    void ctrlCStartsNoFurtherDay() {
        deploy();
        InterruptSignal interrupt = new InterruptSignal();
        dagctl.intercept(SentStatements.before("EXECUTE TASK", interrupt::request));
        dagctl.run(interrupt, "backfill", "daily load", "--from", "2026-03-01", "--to", "2026-03-09", "--key", "day")
                .assertExit(1)
                .assertOutputContains("the run itself continues", "--from 2026-03-02 --to 2026-03-09");
        dagctl.emulator().awaitIdle();
        assertThat(dagctl.rows("SELECT day FROM days")).containsExactly("2026-03-01");
    }

    @Test
    void refusesABadRangeBeforeItConnects() {
        Map.of(
                        "--from 2026-02-30 --to 2026-03-01", "is not a day",
                        "--from 2026-03-02 --to 2026-03-01", "is before --from",
                        "--from 2016-03-01 --to 2026-03-01", "the limit is 1000",
                        "--from 2026-03-01 --to 2026-03-01 --step 12h", "whole number of days")
                .forEach((options, error) -> dagctl.run(("backfill load " + options).split(" ", -1))
                        .assertExit(1)
                        .assertOutputContains(error));
    }
}
