package dev.dagctl.emulator.statements.external;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A notification that Snowflake would have queued.
 *
 * @param body for a webhook, its template with the message filled in
 * @param error why it would not have been delivered, or null if it would
 */
record SentNotification(
        @JsonProperty("id") String id,
        @JsonProperty("createdOn") Instant createdOn,
        @JsonProperty("queryId") String queryId,
        @JsonProperty("integration") String integration,
        @JsonProperty("contentType") String contentType,
        @JsonProperty("message") String message,
        @JsonProperty("subject") @Nullable String subject,
        @JsonProperty("recipients") List<String> recipients,
        @JsonProperty("body") @Nullable String body,
        @JsonProperty("error") @Nullable String error) {}
