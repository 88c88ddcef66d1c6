package dev.dagctl.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dagctl.common.Json;
import dev.dagctl.sql.Sql;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tests {@code notify} through the command line, by reading what the emulator would have sent. */
@VariantsInProcess
class NotifyTest {
    private static final String MAIL = "{integration: mail, to: ops@example.com}";
    private static final String GRAPH = """
            load:
              notify: %s
              %s
              nodes:
                first: {sql: SELECT 1}
                divide: {after: first, sql: INSERT INTO result SELECT 10 / n FROM divisor}
                %s
            """;

    @RegisterExtension
    final CliHarness dagctl = new CliHarness();

    private int seen;

    @BeforeEach
    void createObjects() {
        dagctl.sql(
                "CREATE TABLE divisor AS SELECT 0 AS n",
                "CREATE TABLE result (n INT)",
                "CREATE NOTIFICATION INTEGRATION mail TYPE = EMAIL ENABLED = TRUE",
                """
                CREATE NOTIFICATION INTEGRATION chat TYPE = WEBHOOK ENABLED = TRUE
                  WEBHOOK_URL = 'https://hooks.example.com/SNOWFLAKE_WEBHOOK_SECRET'
                  WEBHOOK_BODY_TEMPLATE = '{"text": "SNOWFLAKE_WEBHOOK_MESSAGE"}'
                  WEBHOOK_HEADERS = ('Content-Type' = 'application/json')""");
    }

    private List<String> takeSent(String column) {
        List<String> all = dagctl.rows("SHOW SENT NOTIFICATIONS", column);
        List<String> fresh = all.subList(seen, all.size());
        seen = all.size();
        return fresh;
    }

    /** Runs the graph, checks how it ended, and returns its nodes. */
    private JsonNode run(int exitCode) {
        CommandResult result = dagctl.run("run-root", "load", "--format", "json");
        assertThat(result.exitCode()).as(result.out()).isEqualTo(exitCode);
        return result.json().path("nodes");
    }

    private void assertImportPlansEmpty(String... expected) {
        dagctl.run("import", "--schema", "db.s", "--no-tables", "--out", "imported")
                .assertSucceeded();
        assertThat(dagctl.directory().resolve("imported/load.yaml"))
                .content()
                .contains(expected)
                .doesNotContainIgnoringCase("dagctl_notify");
        dagctl.run("plan", "imported", "--detailed-exitcode").assertSucceeded();
    }

    @Test
    void reportsAFailureAfterTheLastRetryAndARecoveryAfterTheFixIsDeployed() {
        String graph = GRAPH.formatted("<% alerts %>", "retries: 1", "");
        String header = "environments: {prod: {alerts: %s}, dev: {alerts: null}}\ngraphs:\n".formatted(MAIL);
        dagctl.writeDefinition(header + graph.indent(2));
        assertThat(dagctl.run("graph", "--env", "dev").assertSucceeded().out()).doesNotContain("notify");
        dagctl.deployFiles("--env", "prod").assertSucceeded();

        dagctl.run("run-root", "load", "--env", "prod").assertOutputContains("Division by zero");
        assertThat(takeSent("message")).singleElement().asString().matches("""
                \\[\\w+/prod] graph load failed
                Project: \\w+
                Environment: prod
                Graph: load \\(DB.S\\)
                Failed node: divide
                Error: .*Division by zero.*
                Details: dagctl history load --env prod
                Retry: dagctl run-root load --retry --env prod""");

        dagctl.writeDefinition(header
                + graph.replace("10 / n", "n").replace("SELECT 1}", "SELECT 2}").indent(2));
        dagctl.deployFiles("--env", "prod").assertSucceeded();
        dagctl.run("run-root", "load", "--env", "prod").assertSucceeded();
        assertThat(takeSent("subject")).singleElement().asString().endsWith("graph load recovered");
        dagctl.run("run-root", "load", "--env", "prod").assertSucceeded();
        assertThat(takeSent("message")).isEmpty();
        assertImportPlansEmpty("environment: prod", "ops@example.com");
    }

    @Test
    void namesTheNodeAndTheCauseAsOtherCommandsDo() {
        dagctl.sql("UPDATE divisor SET n = 1");
        dagctl.deploy("""
                load:
                  notify: %s
                  nodes:
                    share: {dynamic_table: SELECT 1 / n AS m FROM divisor}
                    half: {wait_for: share, task_name: second, dynamic_table: SELECT 1 / (n - 2) AS m FROM divisor}
                    refresh_all: {wait_for: half, gate: {result: {min_rows: 1}}}
                """.formatted(MAIL)).assertSucceeded();

        for (int n : List.of(0, 2, 1)) {
            dagctl.sql("UPDATE divisor SET n = " + n);
            assertThat(dagctl.run("run-root", "load").assertExit(3).out()).doesNotContain("Uncaught");
        }

        assertThat(takeSent("message"))
                .satisfiesExactly(
                        message -> assertThat(message).contains("Failed node: share\nError: Division by zero"),
                        message -> assertThat(message).contains("Failed node: half\nError: Division by zero"),
                        message -> assertThat(message).contains("Failed node: refresh_all\nError: result breaks"));
        assertImportPlansEmpty("task_name");
    }

    @Test
    void errorTextCanNeitherBreakAWebhookNorRevealItsSecret() {
        String graph = """
                load:
                  notify: {integration: chat}
                  nodes:
                    convert: {sql: SELECT text::INT FROM hostile}
                """;
        String hostile = "it's \"q\" \\ \\u005f $$ %s\n\r\t\u0001\u001b<b>&</b> <!channel> é SNOWFLAKE_WEBHOOK_SECRET"
                + " SNOWFLAKE_WEBHOOK_SNOWFLAKE_WEBHOOK_SECRETSECRET SNOWFLAKE_WEB\u0001HOOK_SECRET"
                + " SNOWFLAKE_WEBHOOK_MESSAGE snowflake_webhook_secret " + "\\\"".repeat(2000);
        dagctl.sql("CREATE TABLE hostile AS SELECT %s AS text".formatted(Sql.literal(hostile)));
        dagctl.deploy(graph).assertSucceeded();

        run(3);

        List<String> bodies = takeSent("body");
        assertThat(bodies).hasSize(1);
        assertThat(Json.parse(bodies.get(0)).path("text").asText())
                .contains("it's \"q\" \\ \\u005f $$ %s < b>&< /b> < !channel> é REDACTED", "...\nDetails: ")
                .doesNotContainIgnoringCase("SNOWFLAKE_WEBHOOK")
                .doesNotContain("the webhook's secret")
                .hasLineCount(7)
                .hasSizeLessThan(1300);
    }

    @Test
    void theUsersFinalizerRunsAndItsFailureCountsEvenIfNothingCanBeSent() {
        String finalizer = """
                tidy:
                      finalizer: true
                      sql: |
                        BEGIN
                          INSERT INTO result SELECT LENGTH($$it's$$) / (n - 1) FROM divisor;
                          RETURN 'done';
                        END -- last""";
        dagctl.deploy(GRAPH.formatted(
                        "{integration: mail, to: [ops@example.com], on: [success, failure]}", "", finalizer))
                .assertSucceeded();
        dagctl.sql("UPDATE divisor SET n = 2");
        run(0);
        assertThat(dagctl.rows("SELECT n FROM result ORDER BY n")).containsExactly("4", "5");
        assertThat(takeSent("subject")).singleElement().asString().endsWith("succeeded");

        dagctl.sql("UPDATE divisor SET n = 1");
        assertThat(run(3).get(2).path("error").asText()).contains("Division by zero");
        assertThat(takeSent("message")).singleElement().asString().contains("Failed node: tidy", "Division by zero");

        dagctl.sql("DROP INTEGRATION mail");
        assertThat(run(3).get(2).path("error").asText()).contains("Division by zero");
        dagctl.sql("UPDATE divisor SET n = 0");
        assertThat(run(3).toString()).contains("Division by zero", "MAIL");
        dagctl.sql("UPDATE divisor SET n = 2");
        assertThat(run(0).get(2).path("return_value").asText()).contains("was not sent", "MAIL");
        assertImportPlansEmpty("finalizer: true", "success");
    }

    @Test
    @Tag("slow")
    void addingChangingAndRemovingDeployAndRollBack() {
        String tidy = "tidy: {finalizer: true, sql: INSERT INTO result SELECT 7}";
        dagctl.deploy(GRAPH.formatted("false", "", tidy)).assertSucceeded();
        dagctl.deploy(GRAPH.formatted(MAIL, "", tidy)).assertSucceeded();
        dagctl.assertPlanIsEmpty();
        dagctl.deploy(GRAPH.formatted("{integration: chat}", "strategy: in-place", ""), "--prune")
                .assertSucceeded();
        dagctl.assertPlanIsEmpty();
        dagctl.run("rollback", "--yes").assertSucceeded();
        run(3);
        assertThat(takeSent("integration")).containsExactly("MAIL");
        assertThat(dagctl.rows("SELECT n FROM result")).containsExactly("7");

        dagctl.deploy(GRAPH.formatted("false", "strategy: in-place", tidy)).assertSucceeded();
        assertThat(dagctl.tasks("definition")).contains("TIDY INSERT INTO result SELECT 7");
    }

    @Test
    void doctorNamesAnIntegrationThatCannotBeUsed() {
        dagctl.sql("CREATE NOTIFICATION INTEGRATION muted TYPE = EMAIL ENABLED = FALSE");
        dagctl.writeDefinition("""
                notify: {integration: absent}
                graphs:
                  a: {nodes: {a: {sql: SELECT 1}}}
                  b: {notify: {integration: muted}, nodes: {b: {sql: SELECT 1}}}
                  c: {notify: {integration: chat, to: ops@example.com}, nodes: {c: {sql: SELECT 1}}}
                  d: {notify: false, nodes: {d: {sql: SELECT 1}}}
                  e: {notify: {integration: null}, nodes: {e: {sql: SELECT 1}}}
                  f: {notify: {integration: chat}, nodes: {f: {sql: SELECT 1}}}
                """);
        CommandResult result = dagctl.run("doctor");
        assertThat(result.out() + result.err())
                .contains(
                        "graph a cannot notify: the integration ABSENT does not exist",
                        "MUTED is disabled",
                        "MUTED is for e-mail",
                        "CHAT is not for e-mail")
                .doesNotContain("graph d cannot", "graph e cannot", "graph f cannot");
    }

    @Test
    void reportsEachMistakeInTheKey() {
        dagctl.writeGraphs("""
                a: {notify: chat, nodes: {a: {sql: SELECT 1}}}
                b: {notify: {to: "x@example.com, y@example.com", on: []}, nodes: {b: {sql: SELECT 1}}}
                c: {notify: {integration: chat, on: failed}, nodes: {c: {sql: SELECT 1, notify: false}}}
                d: {notify: {integration: chat}, nodes: {d: {sql: SELECT 1}, e: {finalizer: true, when: 1 = 1, sql: SELECT 1}}}
                """);
        assertThat(dagctl.run("validate", "--format", "json").json().findValuesAsText("code"))
                .containsExactly(
                        "invalid-value",
                        "missing-key",
                        "invalid-value",
                        "empty-list",
                        "invalid-value",
                        "misplaced-key",
                        "conflict");
    }

    @Test
    @Tag("slow")
    void aRetryThatSucceedsIsARecoveryOnlyIfTheFailureWasReported() {
        String mend = "mend: {finalizer: true, sql: UPDATE divisor SET n = n + 1}";
        dagctl.deploy(GRAPH.formatted(MAIL, "retries: 1", mend)).assertSucceeded();
        run(0);
        run(0);
        assertThat(takeSent("subject")).isEmpty();

        dagctl.deploy(GRAPH.formatted(MAIL, "retries: 0", mend)).assertSucceeded();
        dagctl.sql("UPDATE divisor SET n = 0");
        run(3);
        dagctl.run("run-root", "load", "--retry").assertSucceeded();
        run(0);
        assertThat(takeSent("subject"))
                .map(subject -> subject.replaceAll(".* ", ""))
                .containsExactly("failed", "recovered");
    }

    @Test
    @Tag("slow")
    void aGateOrADynamicTableCanBeTheFinalizer() {
        dagctl.deploy(GRAPH.formatted(MAIL, "", "last: {finalizer: true, gate: {result: {min_rows: 2}}}"))
                .assertSucceeded();
        dagctl.sql("UPDATE divisor SET n = 1");
        assertThat(run(3).get(2).path("error").asText()).contains("breaks min_rows");
        assertThat(takeSent("message")).singleElement().asString().contains("breaks min_rows");

        dagctl.deploy(
                        GRAPH.formatted(
                                MAIL, "", "total: {finalizer: true, dynamic_table: SELECT SUM(n) AS n FROM result}"),
                        "--prune")
                .assertSucceeded();
        run(0);
        assertThat(dagctl.rows("SELECT n FROM total")).containsExactly("20");
        assertImportPlansEmpty("dynamic_table", "notify");
    }

    @Test
    @Tag("slow")
    void testsRunSuchAGraphAndTheCompileSeesTheUsersOwnLines() {
        String project = """
                notify: {integration: absent, on: success}
                tables:
                  log: {columns: {n: INT}}
                graphs:
                  bare: {nodes: {work: {sql: SELECT 1}}}
                  load:
                    nodes:
                      first: {sql: INSERT INTO log SELECT 1}
                      tidy:
                        finalizer: true
                        sql: |
                          BEGIN
                            INSERT INTO log SELECT %s + 1 FROM log;
                          END
                tests:
                  logs: {run: [bare, load], expect: {log: [{n: 1}, {n: 2}]}}
                """;
        dagctl.writeDefinition(project.formatted("n"));
        JsonNode passed =
                dagctl.run("test", "--format", "json").assertSucceeded().json();
        assertThat(passed.path("unchecked")).isEmpty();
        assertThat(passed.path("diagnostics")).isEmpty();

        dagctl.writeDefinition(project.formatted("absent"));
        CommandResult broken = dagctl.run("test");
        assertThat(broken.out() + broken.err()).contains("|             INSERT INTO log SELECT absent + 1 FROM log;");
    }

    @Test
    @Tag("slow")
    void sendsIfTheAttemptOrTheOutcomeIsUnknown() {
        dagctl.deploy(GRAPH.formatted(MAIL, "retries: 1", "")).assertSucceeded();
        String script =
                dagctl.rows("SHOW TASKS LIKE 'DAGCTL_NOTIFY%'", "definition").get(0);

        dagctl.sql("ALTER TASK dagctl_notify_load MODIFY AS " + script.replace("'EXECUTING'", "'NOT LISTED YET'"));
        run(3);
        assertThat(takeSent("message")).hasSize(2).allMatch(message -> message.contains("Failed node: divide"));

        dagctl.sql(
                "UPDATE divisor SET n = 1",
                "ALTER TASK dagctl_notify_load MODIFY AS " + script.replace("DB.INFORMATION", "ABSENT.INFORMATION"));
        run(0);
        assertThat(takeSent("message")).singleElement().asString().contains("history could not be read", "ABSENT");

        String late = script.replace("('SCHEDULED', 'EXECUTING')", "('SUCCEEDED')");
        dagctl.sql("ALTER TASK dagctl_notify_load MODIFY AS " + late.replace("WAIT(5)", "WAIT(0)"));
        run(0);
        assertThat(takeSent("subject")).singleElement().asString().contains("history could not be read");
        dagctl.run("plan", "--detailed-exitcode").assertExit(2);
    }

    @Test
    @Tag("slow")
    void hazardsAndPreviewsSeeTheFinalizersOwnSql() {
        String graph = """
                load:
                  notify: {integration: chat, on: success}
                  nodes:
                    shape: {dynamic_table: SELECT n AS %s FROM divisor}
                    tidy:
                      finalizer: true
                      sql: |
                        BEGIN
                          INSERT INTO result SELECT total + %s FROM shape;
                        END
                """;
        dagctl.deploy(graph.formatted("total", 1)).assertSucceeded();

        assertThat(dagctl.plan(graph.formatted("amount", 1)).out()).containsPattern("broken-reader.*TIDY.*yaml:\\d+");
        dagctl.writeGraphs(graph.formatted("total", 2));
        JsonNode preview =
                dagctl.run("preview", "--format", "json").assertSucceeded().json();
        assertThat(preview.path("skipped")).isEmpty();
        assertThat(preview.path("tables").findValuesAsText("status")).contains("different");
        assertThat(takeSent("message")).isEmpty();
    }

    @Test
    @Tag("slow")
    void checkFailsWhereNoMessageComes() {
        String graph = GRAPH.formatted(MAIL, "schedule: 8d\n  suspend_after_failures: 2", "");
        dagctl.writeDefinition("checks: {result: {min_rows: 1}}\ngraphs:\n" + graph.indent(2));
        dagctl.deployFiles().assertSucceeded();
        dagctl.sql("UPDATE divisor SET n = 1");
        run(0);
        dagctl.run("check").assertSucceeded();

        dagctl.run("pause", "load", "dagctl_notify_load").assertSucceeded();
        dagctl.sql("UPDATE divisor SET n = 0");
        run(3);
        dagctl.run("check").assertExit(3).assertOutputContains("last_run");
        run(3);
        dagctl.run("check").assertExit(3).assertOutputContains("graph_state");
        assertThat(takeSent("message")).isEmpty();
    }

    @Test
    void sentNotificationsAreClearedBetweenTests() {
        dagctl.sql("EXECUTE LOCAL SAVE STATE", "CALL SYSTEM$SEND_EMAIL('mail', 'ops@example.com', 'a', 'b')");
        assertThat(dagctl.rows("SHOW SENT NOTIFICATIONS", "message")).containsExactly("b");
        dagctl.sql("EXECUTE LOCAL RESTORE STATE");
        assertThat(dagctl.rows("SHOW SENT NOTIFICATIONS", "message")).isEmpty();
    }

    @Test
    void importWarnsOfAnEditedScriptAndDoesNotListTheJournal() {
        dagctl.deploy(GRAPH.formatted(MAIL, "", "")).assertSucceeded();
        assertThat(dagctl.run("import", "--schema", "db.s", "--out", "before")
                        .assertSucceeded()
                        .out())
                .doesNotContain("DAGCTL_");

        dagctl.sql("ALTER TASK dagctl_notify_load MODIFY AS SELECT 'edited'");
        dagctl.run("import", "--schema", "db.s", "--out", "after")
                .assertOutputContains("DAGCTL_NOTIFY_LOAD is left out", "does not recognize its SQL");
    }
}
