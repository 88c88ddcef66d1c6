package dev.dagctl.kinds.notify;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dagctl.common.InvalidTextException;
import dev.dagctl.common.Json;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * All that a finalizer needs to know in order to report its graph's runs. Deployed tasks and journals hold its JSON.
 *
 * @param recipients empty for a webhook
 * @param retries how often Snowflake retries a failed run
 * @param nodeNames the nodes that {@link #defaultNodeName} gets wrong, by the names of their tasks
 */
public record NotifySettings(
        Identifier integration,
        List<String> recipients,
        SortedSet<Event> events,
        int retries,
        Origin origin,
        SortedMap<String, String> nodeNames) {
    static final String REFRESH_PREFIX = "REFRESH_";

    /** An outcome of a run that can be reported. */
    public enum Event {
        FAILURE("failure"),
        RECOVERY("recovery"),
        SUCCESS("success");

        private final String code;

        Event(String code) {
            this.code = code;
        }

        public String code() {
            return code;
        }

        public static Optional<Event> find(String code) {
            return Stream.of(values())
                    .filter(event -> event.code.equalsIgnoreCase(code.strip()))
                    .findAny();
        }
    }

    /**
     * Where a message comes from.
     *
     * @param environment empty if none was selected
     */
    public record Origin(String project, String environment, String graph, QualifiedName finalizer) {}

    public NotifySettings {
        recipients = List.copyOf(recipients);
        events = SortedCollections.set(events);
        nodeNames = Collections.unmodifiableSortedMap(new TreeMap<>(nodeNames));
    }

    /** Returns the node that a message names for a task. With this rule, most new nodes leave the finalizer as it is. */
    public static String defaultNodeName(String task) {
        return task.startsWith(REFRESH_PREFIX) ? task.substring(REFRESH_PREFIX.length()) : task;
    }

    public boolean isEmail() {
        return !recipients.isEmpty();
    }

    public List<String> eventCodes() {
        return events.stream().map(Event::code).toList();
    }

    public String toJson() {
        ObjectNode json = Json.object().put("integration", integration.name());
        json.set("to", Json.texts(recipients));
        json.set("on", Json.texts(eventCodes()));
        nodeNames.forEach((task, node) -> json.withObjectProperty("nodes").put(task, node));
        return json.put("retries", retries)
                .put("project", origin.project())
                .put("environment", origin.environment())
                .put("graph", origin.graph())
                .put("task", origin.finalizer().toString())
                .toString();
    }

    /** Returns empty for text that {@link #toJson} cannot have written. */
    public static Optional<NotifySettings> fromJson(String text) {
        JsonNode json = Json.parse(text);
        try {
            List<Identifier> task = Identifier.parsePath(json.path("task").asText());
            if (task.size() != 3 || json.path("integration").asText().isEmpty()) {
                return Optional.empty();
            }
            SortedMap<String, String> nodeNames = new TreeMap<>();
            json.path("nodes").forEachEntry((name, node) -> nodeNames.put(name, node.asText()));
            return Optional.of(new NotifySettings(
                    new Identifier(json.path("integration").asText()),
                    json.path("to").valueStream().map(JsonNode::asText).toList(),
                    SortedCollections.set(
                            json.path("on").valueStream().flatMap(code -> Event.find(code.asText()).stream())),
                    json.path("retries").asInt(),
                    new Origin(
                            json.path("project").asText(),
                            json.path("environment").asText(),
                            json.path("graph").asText(),
                            new SchemaName(task.get(0), task.get(1)).object(task.get(2))),
                    nodeNames));
        } catch (InvalidTextException invalid) {
            return Optional.empty();
        }
    }
}
