package dev.dagctl.definition.generated;

import dev.dagctl.common.InvalidTextException;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.SpellingSuggestions;
import dev.dagctl.definition.yaml.YamlEntry;
import dev.dagctl.definition.yaml.YamlFields;
import dev.dagctl.definition.yaml.YamlNode;
import dev.dagctl.kinds.NotifyTask;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.kinds.notify.NotifySettings;
import dev.dagctl.kinds.notify.NotifySettings.Event;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.pipeline.Node;
import dev.dagctl.sql.name.Identifier;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The generator for {@code notify}. It gives the settings to the graph's finalizer, and adds one if there is none. */
public final class NotifyFinalizer implements TaskGenerator {
    public static final String KEY = TaskKind.NOTIFY;
    public static final String TO = "to";
    public static final String ON = "on";
    private static final String INTEGRATION = "integration";
    private static final String ENVIRONMENT = "environment";
    public static final List<String> KEYS = List.of(INTEGRATION, TO, ON, ENVIRONMENT);
    public static final List<String> EVENTS =
            Stream.of(Event.values()).map(Event::code).toList();

    private static final String PURPOSE = "NOTIFY";
    private static final SortedSet<Event> DEFAULT_EVENTS =
            SortedCollections.set(List.of(Event.FAILURE, Event.RECOVERY));
    private static final Pattern ADDRESS = Pattern.compile("[^\\s\\p{Cc}@,;<>]++@[^\\s\\p{Cc}@,;<>]++");

    NotifyFinalizer() {}

    @Override
    public List<String> keys() {
        return List.of(KEY);
    }

    @Override
    public void generate(GraphBuilder graph, List<GraphBuilder> all) {
        graph.fields().get(KEY).or(() -> graph.file().fields().get(KEY)).ifPresent(entry -> {
            if (entry.value() instanceof YamlNode.Scalar) {
                entry.parse("invalid-value", NotifyFinalizer::requireFalse);
            } else {
                generate(graph, entry);
            }
        });
    }

    /** Reports the key in a file that has no graphs, where it could be taken for a default of the whole project. */
    public static void reportUnusedDefault(YamlEntry entry) {
        entry.error(
                entry.value() instanceof YamlNode.Sequence ? "wrong-type" : "misplaced-key",
                "notify is a map that applies to the graphs of its own file, and this file has none",
                "move it to the files that have graphs; they can share a map variable");
    }

    private static void generate(GraphBuilder graph, YamlEntry entry) {
        YamlFields fields = YamlFields.of(entry, KEYS);
        List<String> recipients = items(fields, TO, NotifyFinalizer::parseAddress);
        List<Event> events = items(fields, ON, NotifyFinalizer::parseEvent);
        String environment = fields.get(ENVIRONMENT)
                .flatMap(written -> written.parse("invalid-value", String::strip))
                .orElse(graph.file().environment());
        // A null integration is how an environment turns notifications off.
        if (!fields.has(INTEGRATION)
                && fields.allKeysKnown()
                && entry.entries().stream().noneMatch(key -> key.name().equalsIgnoreCase(INTEGRATION))) {
            entry.error("missing-key", "notify names no integration", "add integration: NAME");
        }
        Optional<Identifier> integration =
                fields.get(INTEGRATION).flatMap(written -> written.parse("invalid-name", Identifier::parse));
        if (integration.isEmpty()) {
            return;
        }
        Node finalizer = graph.ensureFinalizer(PURPOSE);
        if (finalizer.task().text(TaskKind.WHEN).isPresent()) {
            entry.error(
                    "conflict",
                    "notify runs in the finalizer of graph \"%s\", so \"%s\" cannot have a condition"
                            .formatted(graph.entry().name(), finalizer.name()),
                    "remove its \"when\" or \"on_stream\", and test the condition with IF in its SQL");
        }
        int retries = Optional.ofNullable(graph.rootProperties().get("retries"))
                .map(PropertyValue::text)
                .map(Integer::parseInt)
                .orElse(0);
        NotifySettings settings = new NotifySettings(
                integration.get(),
                recipients,
                events.isEmpty() ? DEFAULT_EVENTS : SortedCollections.set(events),
                retries,
                new NotifySettings.Origin(
                        graph.marker().project(),
                        environment,
                        graph.entry().name(),
                        finalizer.task().name()),
                nodeNames(graph));
        graph.put(finalizer.withTask(NotifyTask.withSettings(finalizer.task(), settings)));
    }

    /** Uses only names that the account keeps, so that an imported graph gets the same settings. */
    private static SortedMap<String, String> nodeNames(GraphBuilder graph) {
        SortedMap<String, String> names = new TreeMap<>();
        for (Node node : graph.nodes()) {
            String task = node.task().name().name().name();
            String name =
                    node.table() == null ? task : node.table().name().name().name();
            if (!name.equals(NotifySettings.defaultNodeName(task))) {
                names.put(task, name);
            }
        }
        return names;
    }

    private static <T> List<T> items(YamlFields fields, String key, Function<String, T> parser) {
        List<YamlEntry> items = fields.get(key).map(YamlEntry::items).orElse(List.of());
        fields.get(key)
                .filter(unused -> items.isEmpty())
                .ifPresent(empty -> empty.error(
                        "empty-list",
                        "\"%s\" is an empty list".formatted(key),
                        "add an item; to send nothing, write notify: false"));
        return items.stream()
                .flatMap(item -> item.parse("invalid-value", parser).stream())
                .distinct()
                .toList();
    }

    private static String requireFalse(String written) {
        if (!written.strip().equalsIgnoreCase("false")) {
            throw new InvalidTextException(
                    "\"%s\" is not a value of notify".formatted(written),
                    "write notify: {integration: NAME}, or notify: false");
        }
        return written;
    }

    private static String parseAddress(String written) {
        if (!ADDRESS.matcher(written.strip()).matches()) {
            throw new InvalidTextException(
                    "\"%s\" is not one e-mail address".formatted(written),
                    "write a list of plain addresses, such as [ops@example.com, data@example.com]");
        }
        return written.strip();
    }

    private static Event parseEvent(String written) {
        return Event.find(written)
                .orElseThrow(() -> new InvalidTextException(
                        "\"%s\" is not an outcome of a run".formatted(written),
                        SpellingSuggestions.hint(written, EVENTS, "outcomes")));
    }

    @Override
    public Map<String, Object> importedKeys(Graph imported) {
        return imported.nodes().stream()
                .filter(Node::isFinalizer)
                .flatMap(node -> NotifyTask.settings(node.task()).stream())
                .findFirst()
                .map(settings -> Map.<String, Object>of(KEY, toYaml(settings)))
                .orElse(Map.of());
    }

    private static Map<String, Object> toYaml(NotifySettings settings) {
        Map<String, Object> written = new LinkedHashMap<>();
        written.put(INTEGRATION, settings.integration().toString());
        if (settings.isEmail()) {
            written.put(TO, settings.recipients());
        }
        if (!settings.events().equals(DEFAULT_EVENTS)) {
            written.put(ON, settings.eventCodes());
        }
        if (!settings.origin().environment().isEmpty()) {
            written.put(ENVIRONMENT, settings.origin().environment());
        }
        return written;
    }
}
