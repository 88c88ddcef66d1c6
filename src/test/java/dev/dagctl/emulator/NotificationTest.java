package dev.dagctl.emulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class NotificationTest {
    @RegisterExtension
    final AccountFixture account = new AccountFixture();

    private final SqlClient sql = account.sql;

    @Test
    void checksAndRecordsEmail() {
        sql.run(
                "CREATE NOTIFICATION INTEGRATION mail TYPE = EMAIL ENABLED = TRUE ALLOWED_RECIPIENTS = ('a@example.com')",
                "CALL SYSTEM$SEND_EMAIL('mail', 'a@example.com', 'One', 'first')",
                """
            CALL SYSTEM$SEND_SNOWFLAKE_NOTIFICATION(ARRAY_CONSTRUCT(SNOWFLAKE.NOTIFICATION.TEXT_PLAIN('a "b"')),
              SNOWFLAKE.NOTIFICATION.EMAIL_INTEGRATION_CONFIG('mail', 'Two', ['a@example.com'], NULL, NULL))""");
        sql.assertFails("CALL SYSTEM$SEND_EMAIL('mail', 'a@example.com, b@example.com', 's', 'x')", "indexes [2]");
        sql.assertFails("CALL SYSTEM$SEND_EMAIL('mail', 'a@example.com', 's', '')", "content length 0");
        sql.assertFails("CALL SYSTEM$SEND_EMAIL('mail', 'a@example.com', 's', NULL)", "is NULL");
        sql.assertFails(
                "CALL SYSTEM$SEND_SNOWFLAKE_NOTIFICATION('{\"text/plain\": \"x\"}', '{\"mail\": {}}')",
                "DEFAULT_RECIPIENTS");
        account.connectAs("other").assertFails("CALL SYSTEM$SEND_EMAIL('mail', 'a@example.com', 's', 'x')", 2003);

        assertThat(sql.rows("SHOW SENT NOTIFICATIONS", "integration", "subject", "message"))
                .containsExactly("MAIL One first", "MAIL Two a \"b\"");
    }

    @Test
    void losesAWebhookMessageThatBreaksItsTemplate() {
        sql.run("""
            CREATE NOTIFICATION INTEGRATION hook TYPE = WEBHOOK ENABLED = TRUE WEBHOOK_URL = 'https://hooks.slack.com/services/SNOWFLAKE_WEBHOOK_SECRET'
              WEBHOOK_BODY_TEMPLATE = '{"text": "SNOWFLAKE_WEBHOOK_MESSAGE"}' WEBHOOK_HEADERS = ('Content-Type' = 'application/json')""");
        for (String text : List.of(
                "'a\\nb'",
                "'SNOWFLAKE_WEBHOOK_SECRET'",
                "SNOWFLAKE.NOTIFICATION.SANITIZE_WEBHOOK_CONTENT('SNOWFLAKE_WEBHOOK_SECRET')")) {
            sql.run("CALL SYSTEM$SEND_SNOWFLAKE_NOTIFICATION(SNOWFLAKE.NOTIFICATION.TEXT_PLAIN(" + text
                    + "), SNOWFLAKE.NOTIFICATION.INTEGRATION('hook'))");
        }

        assertThat(sql.rows("SHOW SENT NOTIFICATIONS", "message"))
                .containsExactly("<the webhook's secret>", "REDACTED");
        assertThat(sql.rows("SELECT status FROM TABLE(information_schema.notification_history())"))
                .containsExactly("SUCCESS", "SUCCESS", "FAILURE");
    }

    @Test
    void letsAFinalizerReportEachAttemptAndStillFail() {
        sql.run(
                "CREATE NOTIFICATION INTEGRATION mail TYPE = EMAIL ENABLED = TRUE",
                "CREATE TASK root WAREHOUSE = local_wh TASK_AUTO_RETRY_ATTEMPTS = 1 AS SELECT * FROM missing",
                """
            CREATE TASK last WAREHOUSE = local_wh FINALIZE = root AS
            DECLARE
              since TIMESTAMP_LTZ DEFAULT (SELECT SYSTEM$TASK_RUNTIME_INFO('CURRENT_TASK_GRAPH_ORIGINAL_SCHEDULED_TIMESTAMP')::TIMESTAMP_LTZ);
              id STRING DEFAULT (SELECT SYSTEM$TASK_RUNTIME_INFO('CURRENT_ROOT_TASK_UUID'));
              report STRING;
            BEGIN
              SELECT 1 / 0;
            EXCEPTION WHEN OTHER THEN
              BEGIN
                SELECT MAX(attempt_number) || ' ' || LISTAGG(DISTINCT IFF(state = 'FAILED' AND name <> 'LAST', name, NULL)) INTO :report
                FROM TABLE(information_schema.task_history(ROOT_TASK_ID => :id, SCHEDULED_TIME_RANGE_START => :since, RESULT_LIMIT => 10000))
                WHERE graph_run_group_id = SYSTEM$TASK_RUNTIME_INFO('CURRENT_TASK_GRAPH_RUN_GROUP_ID');
                CALL SYSTEM$SEND_EMAIL('mail', 'a@example.com', 'Failed', :report);
                CALL SYSTEM$SEND_EMAIL('missing', 'a@example.com', 'Failed', :report);
              EXCEPTION WHEN OTHER THEN NULL;
              END;
              RAISE;
            END""",
                "ALTER TASK last RESUME");
        account.executeTask("root");

        assertThat(sql.rows("SHOW SENT NOTIFICATIONS", "message")).containsExactly("1 ROOT", "2 ROOT");
        assertThat(sql.rows("SELECT error_message FROM TABLE(information_schema.task_history(TASK_NAME => 'last'))"))
                .hasSize(2)
                .allMatch(error -> error.contains("Division by zero"));
    }
}
