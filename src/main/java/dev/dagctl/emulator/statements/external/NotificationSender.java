package dev.dagctl.emulator.statements.external;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.dagctl.emulator.catalog.CatalogEntry;
import dev.dagctl.emulator.catalog.CatalogKind;
import dev.dagctl.emulator.catalog.CatalogStore;
import dev.dagctl.emulator.catalog.HistoryTable;
import dev.dagctl.emulator.catalog.ObjectKey;
import dev.dagctl.emulator.catalog.PrivilegeGrant;
import dev.dagctl.emulator.catalog.SqlErrors;
import dev.dagctl.emulator.parsing.QualifiedName;
import dev.dagctl.emulator.parsing.SqlToken;
import dev.dagctl.emulator.parsing.SqlTokenizer;
import dev.dagctl.emulator.result.ColumnType;
import dev.dagctl.emulator.result.SqlError;
import dev.dagctl.emulator.result.SqlResult;
import dev.dagctl.emulator.result.SqlValue;
import dev.dagctl.emulator.statements.core.QueryContext;
import dev.dagctl.emulator.statements.core.ResultBuilder;
import dev.dagctl.emulator.statements.core.StatementRequest;
import dev.dagctl.emulator.statements.core.TableFunctionArguments;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs SYSTEM$SEND_EMAIL and SYSTEM$SEND_SNOWFLAKE_NOTIFICATION. It checks each call by the documented rules and records
 * it, and sends nothing. Most error texts are assumptions.
 */
public final class NotificationSender {
    private static final int MAX_SUBJECT_LENGTH = 256;
    private static final int MAX_EMAIL_LENGTH = 128_000;
    private static final String PLAIN = "text/plain";
    private static final String HTML = "text/html";
    private static final String JSON = "application/json";

    private final HistoryTable<SentNotification> history;

    public NotificationSender(CatalogStore store) {
        this.history = new HistoryTable<>(store, "notifications", SentNotification.class, SentNotification::id);
    }

    public SqlValue sendEmail(QueryContext context, List<String> arguments) {
        CatalogEntry integration = integration(context, arguments.get(0));
        String type = arguments.size() > 4 ? arguments.get(4) : PLAIN;
        if (!typeOf(integration).equals("EMAIL")) {
            throw SqlErrors.withUnknownCode("Integration %s is not an email integration.", integration.key());
        }
        List<String> recipients =
                Stream.of(arguments.get(1).split(",", -1)).map(String::strip).toList();
        history.put(email(context, integration, Map.of(type, arguments.get(3)), arguments.get(2), recipients));
        return SqlValue.bool(true);
    }

    public SqlValue send(QueryContext context, List<String> arguments) {
        Map<String, String> messages = new LinkedHashMap<>();
        members(arguments.get(0), "message").forEach((type, text) -> {
            if (!Set.of(PLAIN, HTML, JSON).contains(type) || text.isNull()) {
                throw SqlErrors.invalidValue(type, "message");
            }
            messages.put(type, text.isTextual() ? text.asText() : text.toString());
        });
        List<SentNotification> queued = new ArrayList<>();
        members(arguments.get(1), "integration").forEach((name, options) -> {
            CatalogEntry integration = integration(context, name);
            queued.add(
                    typeOf(integration).equals("EMAIL")
                            ? email(
                                    context,
                                    integration,
                                    messages,
                                    options.path("subject")
                                            .asText(integration.property(
                                                    "DEFAULT_SUBJECT", "Snowflake Email Notification")),
                                    recipients(integration, options))
                            : post(context, integration, messages));
        });
        queued.forEach(history::put);
        return SqlValue.text("Enqueued notifications");
    }

    /** Runs SHOW SENT NOTIFICATIONS, which only the emulator has. It lists what would have arrived, oldest first. */
    public SqlResult show(StatementRequest request) {
        request.cursor().expectEnd();
        List<SentNotification> delivered = new ArrayList<>(history.newestFirst());
        delivered.removeIf(sent -> sent.error() != null);
        Collections.reverse(delivered);
        return new ResultBuilder<SentNotification>()
                .text("integration", SentNotification::integration)
                .text("message", SentNotification::message)
                .text("content_type", SentNotification::contentType)
                .text("subject", SentNotification::subject)
                .text("recipients", sent -> String.join(", ", sent.recipients()))
                .text("body", SentNotification::body)
                .time("created_on", SentNotification::createdOn)
                .build(delivered);
    }

    /** Runs NOTIFICATION_HISTORY. */
    public SqlResult history(StatementRequest request, TableFunctionArguments arguments) {
        arguments.declare("START_TIME", "END_TIME", "INTEGRATION_NAME", "RESULT_LIMIT");
        Instant start =
                arguments.time("START_TIME").orElse(request.catalog().now().minus(Duration.ofDays(1)));
        Instant end = arguments.time("END_TIME").orElse(Instant.MAX);
        return new ResultBuilder<SentNotification>()
                .time("CREATED", SentNotification::createdOn)
                .time("PROCESSED", SentNotification::createdOn)
                .constant("STORED_PROCEDURE", "MESSAGE_SOURCE")
                .text("INTEGRATION_NAME", SentNotification::integration)
                .text("STATUS", sent -> sent.error() == null ? "SUCCESS" : "FAILURE")
                .text("ERROR_MESSAGE", SentNotification::error)
                .text("ID", SentNotification::id)
                .number("ATTEMPT", sent -> 1)
                .column("MESSAGE_SOURCE_INFO", ColumnType.OBJECT, sent -> "{\"query_id\":\"" + sent.queryId() + "\"}")
                .build(history.newestFirst().stream()
                        .filter(sent -> !sent.createdOn().isBefore(start)
                                && !sent.createdOn().isAfter(end))
                        .filter(sent -> arguments.matches("INTEGRATION_NAME", sent.integration()))
                        .filter(sent -> request.catalog()
                                .find(ObjectKey.of(CatalogKind.INTEGRATION, sent.integration()))
                                .filter(found -> request.access().hasPrivilege(found, PrivilegeGrant.USAGE))
                                .isPresent())
                        .limit(arguments.limit(100))
                        .toList());
    }

    private static CatalogEntry integration(QueryContext context, String name) {
        CatalogEntry integration = ExternalObjects.usableIntegration(
                context.request(), QualifiedName.parse(name).name(), "NOTIFICATION");
        if (integration.property("ENABLED", "true").equalsIgnoreCase("false")) {
            throw SqlErrors.withUnknownCode("Integration %s is not enabled.", integration.key());
        }
        return integration;
    }

    private static String typeOf(CatalogEntry integration) {
        return integration.property("TYPE", "").toUpperCase(Locale.ROOT);
    }

    private static List<String> recipients(CatalogEntry integration, JsonNode options) {
        List<String> recipients = new ArrayList<>();
        options.path("toAddress").forEach(address -> recipients.add(address.asText()));
        if (recipients.isEmpty()) {
            recipients.addAll(strings(integration, "DEFAULT_RECIPIENTS"));
        }
        if (recipients.isEmpty()) {
            throw SqlErrors.withUnknownCode(
                    "The email has no toAddress, and integration %s has no DEFAULT_RECIPIENTS.", integration.key());
        }
        Stream.of("ccAddress", "bccAddress")
                .forEach(key -> options.path(key).forEach(address -> recipients.add(address.asText())));
        return recipients;
    }

    private static SentNotification email(
            QueryContext context,
            CatalogEntry integration,
            Map<String, String> messages,
            String subject,
            List<String> recipients) {
        String type = messages.containsKey(HTML) ? HTML : PLAIN;
        String text = messages.get(type);
        if (text == null) {
            throw SqlErrors.withUnknownCode("An email needs a message of type text/plain or text/html.");
        }
        if (text.isEmpty() || text.length() > MAX_EMAIL_LENGTH) {
            throw SqlErrors.withUnknownCode(
                    "Invalid email content length %d. Should be between 1 and 128,000.", text.length());
        }
        if (subject.isEmpty() || subject.length() > MAX_SUBJECT_LENGTH) {
            throw SqlErrors.withUnknownCode(
                    "The subject of an email must have 1 to %d characters.", MAX_SUBJECT_LENGTH);
        }
        List<String> allowed = strings(integration, "ALLOWED_RECIPIENTS");
        List<Integer> refused = IntStream.rangeClosed(1, recipients.size())
                .filter(index -> allowed.isEmpty()
                        ? !recipients.get(index - 1).contains("@")
                        : allowed.stream().noneMatch(recipients.get(index - 1)::equalsIgnoreCase))
                .boxed()
                .toList();
        if (!refused.isEmpty()) {
            throw SqlErrors.withUnknownCode(
                    "Email recipients in the given list at indexes %s are not allowed.", refused);
        }
        return new SentNotification(
                UUID.randomUUID().toString(),
                context.now(),
                context.request().execution().id(),
                integration.name(),
                type,
                text,
                subject,
                recipients,
                null,
                null);
    }

    /**
     * Builds the request to a webhook or a queue. Seen in third-party reports: the text is pasted into the template as it
     * is, so one that breaks the JSON is queued and never arrives. The secret is expanded in the message too.
     */
    private static SentNotification post(QueryContext context, CatalogEntry integration, Map<String, String> messages) {
        Map.Entry<String, String> message = messages.entrySet().iterator().next();
        String template = integration.property("WEBHOOK_BODY_TEMPLATE", "SNOWFLAKE_WEBHOOK_MESSAGE");
        String text = typeOf(integration).equals("WEBHOOK")
                ? message.getValue().replace("SNOWFLAKE_WEBHOOK_SECRET", "<the webhook's secret>")
                : message.getValue();
        String body = template.replace("SNOWFLAKE_WEBHOOK_MESSAGE", text);
        boolean broken = strings(integration, "WEBHOOK_HEADERS").stream().anyMatch(header -> header.startsWith(JSON))
                && parse(body).isEmpty();
        return new SentNotification(
                UUID.randomUUID().toString(),
                context.now(),
                context.request().execution().id(),
                integration.name(),
                message.getKey(),
                text,
                null,
                List.of(),
                body,
                broken ? "The body is not valid JSON." : null);
    }

    /** Returns the strings in a property that is a list. */
    private static List<String> strings(CatalogEntry integration, String property) {
        return SqlTokenizer.tokenize(integration.property(property, "")).stream()
                .filter(token -> token.kind() == SqlToken.Kind.STRING)
                .map(SqlToken::value)
                .toList();
    }

    /** Returns the members of a JSON object, or of an array of objects as text. Documented: no name may occur twice. */
    private static Map<String, JsonNode> members(String argument, String parameter) {
        Supplier<SqlError> invalid = () -> SqlErrors.withUnknownCode(
                "The %s of a notification must be a JSON object that is not empty, or an array of them.", parameter);
        JsonNode parsed = parse(argument).filter(node -> !node.isEmpty()).orElseThrow(invalid);
        Iterable<JsonNode> items = parsed.isArray() ? parsed : List.of(parsed);
        Map<String, JsonNode> members = new LinkedHashMap<>();
        for (JsonNode item : items) {
            JsonNode object = (item.isTextual() ? parse(item.asText()) : Optional.of(item))
                    .filter(node -> node.isObject() && !node.isEmpty())
                    .orElseThrow(invalid);
            for (Map.Entry<String, JsonNode> member : object.properties()) {
                if (members.put(member.getKey(), member.getValue()) != null) {
                    throw SqlErrors.withUnknownCode("The %s '%s' is given more than once.", parameter, member.getKey());
                }
            }
        }
        return members;
    }

    private static Optional<JsonNode> parse(String text) {
        try {
            return Optional.of(new ObjectMapper()
                    .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .readTree(text));
        } catch (JsonProcessingException invalid) {
            return Optional.empty();
        }
    }
}
