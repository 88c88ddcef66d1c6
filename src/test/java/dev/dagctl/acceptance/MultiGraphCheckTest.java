package dev.dagctl.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dagctl.emulator.fault.StatementInterceptor.StatementAction;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tests {@code check} and {@code report} on a project with several graphs. */
@Timeout(60)
@VariantsInProcess
class MultiGraphCheckTest {
    private static final String WITHOUT_CHECKS = """
            graphs:
              export:
                schedule: 0 * * * * UTC
                suspend_after_failures: 2
                nodes:
                  boom: {sql: SELECT 1/0}
              by_hand:
                nodes:
                  manual: {sql: SELECT 1}
              disabled:
                schedule: 0 3 * * * UTC
                enabled: false
                nodes:
                  idle: {sql: SELECT 2}
            """;

    @RegisterExtension
    final CliHarness dagctl = new CliHarness();

    private void advanceOneHour() {
        dagctl.timer().advance(Duration.ofHours(1));
        dagctl.emulator().tick();
        dagctl.emulator().awaitIdle();
    }

    /** Runs {@code check}, and returns the field's value for each result that has it, keyed by table and rule. */
    private Map<String, String> results(String field, int exitCode) {
        JsonNode check =
                dagctl.run("check", "--format", "json").assertExit(exitCode).json();
        return check.path("results")
                .valueStream()
                .filter(result -> result.hasNonNull(field))
                .collect(Collectors.toMap(
                        result -> result.path("table").asText() + " "
                                + result.path("rule").asText(),
                        result -> result.path(field).asText()));
    }

    private List<String> redNodes() {
        return Pattern.compile("<g><title>(\\w+):[^\\n]*\\n<rect [^>]*fill=\"#fde4e2\"")
                .matcher(dagctl.run("report").assertSucceeded().out())
                .results()
                .map(box -> box.group(1))
                .toList();
    }

    @Test
    @OverTheDriver
    void aGraphWithoutChecksWarnsOfAFailedRunAndFailsOnceSuspended() {
        dagctl.writeDefinition(WITHOUT_CHECKS).deployFiles().assertSucceeded();
        dagctl.run("check").assertSucceeded().assertOutputContains("3 checks passed.");

        advanceOneHour();
        dagctl.writeDefinition(WITHOUT_CHECKS + "  later: {nodes: {x: {sql: SELECT 3}}}\n");
        assertThat(results("warning", 0)).containsOnlyKeys("export graph_state", "later graph_state");
        dagctl.run("check")
                .assertSucceeded()
                .assertOutputContains(
                        "started, but its last run did not succeed", "warning: in the last run of export, boom failed");

        advanceOneHour();
        assertThat(results("cause", 3)).containsOnlyKeys("export graph_state");
        dagctl.run("check").assertExit(3).assertOutputContains("export is off", "Division by zero");
        dagctl.run("check", "--format", "junit")
                .assertExit(3)
                .assertOutputContains("<failure message=\"export is off", "<system-err>graph later");
        dagctl.run("check", "--format", "prometheus")
                .assertExit(3)
                .assertOutputContains(
                        "rule=\"graph_state\",subject=\"export\"} 0", "dagctl_check_warnings{project=\"shop\"} 1");
        dagctl.run("report").assertOutputContains("1 of 4 checks failed, with 1 warning.");

        dagctl.run("pause", "export").assertSucceeded();
        assertThat(results("warning", 0)).containsOnlyKeys("later graph_state");

        // A manual resume leaves the pause record in place. It must not excuse the later automatic suspension.
        dagctl.sql("ALTER TASK boom RESUME");
        advanceOneHour();
        advanceOneHour();
        assertThat(results("cause", 3)).containsOnlyKeys("export graph_state");
    }

    @Test
    void anUnfinishedReleaseFailsTheGraphThatItWasChanging() {
        dagctl.writeDefinition(WITHOUT_CHECKS).deployFiles().assertSucceeded();
        dagctl.intercept(statement -> statement.text().startsWith("CREATE TASK DB.S.MANUAL")
                ? StatementAction.REFUSE
                : StatementAction.PROCEED);
        dagctl.writeDefinition(WITHOUT_CHECKS.replace("SELECT 1}", "SELECT 4}"))
                .deployFiles()
                .assertExit(1);

        assertThat(results("cause", 3)).containsOnlyKeys("by_hand graph_state");
    }

    @Test
    void aFailureIsTracedAcrossGraphsAndOnlyRootCausesAreRedInTheReport() {
        dagctl.sql("CREATE TABLE raw AS SELECT '1' AS n", "CREATE TABLE landed (n INT)", "CREATE TABLE copied (n INT)");
        dagctl.writeDefinition("""
                streams:
                  arrivals: {source: landed}
                graphs:
                  ingest:
                    nodes:
                      begin_run: {sql: SELECT 1}
                      parsed: {after: begin_run, dynamic_table: 'SELECT CAST(n AS INT) AS n FROM raw'}
                      land: {after: parsed, sql: INSERT INTO landed SELECT n FROM parsed}
                      healthy: {after: begin_run, dynamic_table: SELECT n FROM raw}
                  gated:
                    nodes:
                      ready: {gate: {parsed: {max_age: 1h}}}
                      mart: {after: ready, dynamic_table: SELECT n FROM raw}
                  triggered:
                    when: SYSTEM$STREAM_HAS_DATA('arrivals')
                    nodes:
                      take: {sql: INSERT INTO copied SELECT n FROM arrivals}
                  daily:
                    nodes:
                      summary: {dynamic_table: SELECT n FROM parsed}
                      sparse: {after: summary, dynamic_table: SELECT n FROM raw}
                checks:
                  healthy: {min_rows: 1}
                  mart: {max_age: 1h}
                  copied: {max_age: 1h}
                  summary: {min_rows: 5}
                  sparse: {min_rows: 5}
                """).deployFiles().assertSucceeded();
        for (String graph : List.of("ingest", "gated", "triggered", "daily")) {
            dagctl.run("run-root", graph).assertSucceeded();
        }
        dagctl.timer().advance(Duration.ofHours(2));
        dagctl.sql("UPDATE raw SET n = 'x'");
        dagctl.run("run-root", "ingest").assertExit(3);
        dagctl.run("run-root", "gated").assertExit(3);

        Map<String, String> causes = results("cause", 3);
        assertThat(causes.get("mart max_age"))
                .containsSubsequence(
                        "ready failed", "upstream, parsed of graph ingest was not refreshed: parsed failed");
        assertThat(causes.get("copied max_age")).contains("LANDED of graph ingest was not refreshed: parsed failed");
        assertThat(causes.get("summary min_rows")).contains("built from parsed of graph ingest: parsed failed");
        assertThat(causes.get("sparse min_rows")).doesNotContain("ingest");
        assertThat(redNodes()).containsExactlyInAnyOrder("parsed", "ready", "sparse");
        assertThat(dagctl.run("report").out()).containsPattern("(?m)^\\.picture svg \\{[^}]*max-width: 100%");
    }
}
