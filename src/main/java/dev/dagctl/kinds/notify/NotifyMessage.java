package dev.dagctl.kinds.notify;

import dev.dagctl.common.Messages;
import dev.dagctl.model.run.NodeErrors;
import dev.dagctl.sql.Sql;
import java.util.List;

/**
 * Generates the statements that compose a message and send it. They read the variables of {@link NotifyScript}, and
 * leave the text in {@code run_message}. An error's text is data, and only ever passes through variables.
 */
final class NotifyMessage {
    private static final int MAX_ERROR_LENGTH = 1000;

    private NotifyMessage() {}

    /** Control characters become spaces, so that an error cannot add lines of its own. */
    static Sql compose(NotifySettings settings) {
        NotifySettings.Origin origin = settings.origin();
        String environment = origin.environment();
        String option = environment.isEmpty() ? "" : " --env " + Messages.shellQuote(environment);
        String title = "[%s%s] graph %s "
                .formatted(origin.project(), environment.isEmpty() ? "" : "/" + environment, origin.graph());
        String place = "\nProject: %s%s\nGraph: %s (%s)"
                .formatted(
                        origin.project(),
                        environment.isEmpty() ? "" : "\nEnvironment: " + environment,
                        origin.graph(),
                        origin.finalizer().schema());
        Sql limit = Sql.number(MAX_ERROR_LENGTH);
        return Sql.of(
                """
                SELECT %s, REGEXP_REPLACE(:run_error, %s, '', 1, 1, 's') INTO :failed_task, :run_error;
                failed_task := IFF(failed_task = UPPER(failed_task), LOWER(failed_task), failed_task);
                run_title := %s || run_outcome;
                SELECT :run_title || %s
                  || IFF(:failed_count = 0, '', '\\nFailed node: ' || REGEXP_REPLACE(:failed_task, '[[:cntrl:]]+', ' ')
                    || IFF(:failed_count > 1, ' (and ' || TO_VARCHAR(:failed_count - 1) || ' more)', ''))
                  || COALESCE('\\nError: ' || REGEXP_REPLACE(LEFT(:run_error, %s), '[[:cntrl:]]+', ' ')
                    || IFF(LENGTH(:run_error) > %s, '...', ''), '')
                  || %s || IFF(:failed_count = 0, '', %s)
                INTO :run_message;\
                """,
                failedNode(settings),
                Sql.literal("^.{0,400}(" + NodeErrors.PREAMBLE_END + ")[[:space:]]*"),
                Sql.literal(title),
                Sql.literal(place),
                limit,
                limit,
                Sql.literal("\nDetails: " + Messages.storedCommand("history", origin.graph()) + option),
                Sql.literal("\nRetry: " + Messages.storedCommand("run-root", origin.graph(), "--retry") + option));
    }

    private static Sql failedNode(NotifySettings settings) {
        Sql usual = Sql.of("REGEXP_REPLACE(:failed_task, %s, '')", Sql.literal("^" + NotifySettings.REFRESH_PREFIX));
        List<Sql> cases = settings.nodeNames().entrySet().stream()
                .map(node -> Sql.of("WHEN %s THEN %s", Sql.literal(node.getKey()), Sql.literal(node.getValue())))
                .toList();
        return cases.isEmpty() ? usual : Sql.of("CASE :failed_task %s ELSE %s END", Sql.join(" ", cases), usual);
    }

    /**
     * Makes the text safe for a webhook. Snowflake's sanitizer comes first, and then whatever is left of a placeholder is
     * broken up, by a step that removes nothing and so cannot join two halves. A space after {@code <} keeps chat tools
     * from reading a mention, a link or a tag. Snowflake pastes the text into a JSON template, so it is escaped last.
     */
    static Sql escapeForWebhook() {
        return Sql.of("""
                SELECT SNOWFLAKE.NOTIFICATION.SANITIZE_WEBHOOK_CONTENT(:run_message) INTO :run_message;
                SELECT REGEXP_REPLACE(REGEXP_REPLACE(:run_message, '(SNOWFLAKE)_(WEBHOOK)', '\\\\1-\\\\2', 1, 0, 'i'),
                  '<([!@#/A-Za-z])', '< \\\\1') INTO :run_message;
                SELECT REGEXP_REPLACE(
                  REPLACE(REPLACE(REPLACE(:run_message, '\\\\', '\\\\\\\\'), '"', '\\\\"'), '\\n', '\\\\n'),
                  '[[:cntrl:]]', ' ') INTO :run_message;\
                """);
    }

    static Sql send(NotifySettings settings) {
        Sql integration = Sql.literal(settings.integration().toString());
        List<Sql> recipients = settings.recipients().stream().map(Sql::literal).toList();
        return Sql.of(
                """
                CALL SYSTEM$SEND_SNOWFLAKE_NOTIFICATION(
                  SNOWFLAKE.NOTIFICATION.TEXT_PLAIN(:run_message),
                  SNOWFLAKE.NOTIFICATION.%s);\
                """,
                settings.isEmail()
                        ? Sql.of(
                                "EMAIL_INTEGRATION_CONFIG(%s, LEFT(:run_title, 256), ARRAY_CONSTRUCT(%s))",
                                integration, Sql.join(", ", recipients))
                        : Sql.of("INTEGRATION(%s)", integration));
    }
}
