package dev.dagctl.definition.write;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dagctl.common.Json;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.definition.ColumnMapReader;
import dev.dagctl.definition.DefinitionLoader;
import dev.dagctl.definition.EnvironmentReader;
import dev.dagctl.definition.GovernanceReader;
import dev.dagctl.definition.GrantReader;
import dev.dagctl.definition.GraphReader;
import dev.dagctl.definition.NodeReader;
import dev.dagctl.definition.ObjectReader;
import dev.dagctl.definition.PropertyValues;
import dev.dagctl.definition.RowMatchingReader;
import dev.dagctl.definition.RuleReader;
import dev.dagctl.definition.SourceReader;
import dev.dagctl.definition.TableStructureReader;
import dev.dagctl.definition.TaskConditionBuilder;
import dev.dagctl.definition.generated.AutoRoot;
import dev.dagctl.definition.generated.GraphChain;
import dev.dagctl.definition.generated.NotifyFinalizer;
import dev.dagctl.definition.tests.TestReader;
import dev.dagctl.definition.yaml.LoopExpander;
import dev.dagctl.kinds.DataKind;
import dev.dagctl.kinds.FileOptions;
import dev.dagctl.kinds.Kind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.StageFileFormat;
import dev.dagctl.kinds.TableColumns;
import dev.dagctl.kinds.TableKeys;
import dev.dagctl.kinds.property.Property;
import dev.dagctl.kinds.property.ValueFormat;
import dev.dagctl.kinds.property.ValueFormats;
import dev.dagctl.model.pipeline.DataRule;
import dev.dagctl.model.pipeline.DeployStrategy;
import dev.dagctl.model.pipeline.EnabledSetting;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/**
 * Builds a JSON Schema for definition files from the readers' keys and the kinds' property tables. It enforces keys and
 * structure. Values are only suggested, because any of them may be a variable.
 */
public final class EditorSchema {
    private EditorSchema() {}

    public static JsonNode json() {
        ObjectNode schema = Json.object()
                .put("$schema", "http://json-schema.org/draft-07/schema#")
                .put("title", "dagctl definition");
        return schema.setAll(fields(DefinitionLoader.KEYS, EditorSchema::inFile));
    }

    private static ObjectNode inFile(String key) {
        return switch (key) {
            case EnvironmentReader.VARS -> map(Json.object());
            case EnvironmentReader.ENVIRONMENTS -> map(map(Json.object()));
            case "graphs" -> map(fields(GraphReader.KEYS, EditorSchema::inGraph));
            case NotifyFinalizer.KEY -> notifySettings();
            case "checks" -> rules();
            case TestReader.TESTS -> map(fields(TestReader.KEYS, EditorSchema::inTest));
            case TestReader.SUBSTITUTES -> map(scalar());
            case SourceReader.KEY -> map(fields(SourceReader.KEYS, inner -> inObject(inner, List.of(Kinds.TABLE))));
            default ->
                Kinds.DATA.stream()
                        .filter(kind -> kind.section().equals(key))
                        .findAny()
                        .map(EditorSchema::section)
                        .orElse(scalar());
        };
    }

    private static ObjectNode inTest(String key) {
        return switch (key) {
            case TestReader.STEPS -> oneOrList(fields(TestReader.STEP_KEYS, EditorSchema::inTest));
            case TestReader.GIVEN, TestReader.EXPECT ->
                map(either(scalar(), typed("array").set("items", either(scalar(), map(Json.object())))));
            case TestReader.CONFIG -> either(scalar(), map(Json.object()));
            case TestReader.FAILS -> oneOrList(either(scalar(), map(scalar())));
            case TestReader.SQL, TestReader.RUN, EnvironmentReader.ONLY_IN -> oneOrList(scalar());
            default -> scalar();
        };
    }

    private static ObjectNode section(DataKind kind) {
        ObjectNode object = fields(ObjectReader.keys(kind), key -> inObject(key, List.of(kind)));
        return map(kind.overloads() ? oneOrList(object) : object);
    }

    private static ObjectNode inGraph(String key) {
        return switch (key) {
            case "nodes" -> map(fields(NodeReader.KEYS, EditorSchema::inNode));
            case GraphChain.KEY -> oneOrList(scalar());
            case AutoRoot.KEY -> suggesting(List.of(AutoRoot.AUTO));
            case NotifyFinalizer.KEY -> notifySettings();
            case "strategy" -> suggesting(List.of(DeployStrategy.values()));
            case GraphReader.ENABLED -> suggesting(List.of(EnabledSetting.values()));
            case GraphReader.MISSING_EDGES -> suggesting(List.of("error", "warn"));
            default -> inObject(key, List.of(Kinds.TASK));
        };
    }

    private static ObjectNode notifySettings() {
        return either(suggesting(List.of(false)), fields(NotifyFinalizer.KEYS, key -> switch (key) {
            case NotifyFinalizer.TO -> oneOrList(scalar());
            case NotifyFinalizer.ON -> oneOrList(suggesting(NotifyFinalizer.EVENTS));
            default -> scalar();
        }));
    }

    private static ObjectNode inNode(String key) {
        return switch (key) {
            case NodeReader.AFTER, NodeReader.WAIT_FOR, NodeReader.READS, NodeReader.WRITES, "arguments" ->
                oneOrList(scalar());
            case NodeReader.FINALIZER -> suggesting(List.of(true, false));
            case NodeReader.GATE -> rules();
            case "parameters" -> map(scalar());
            case "serverless" ->
                either(
                        suggesting(List.of(true, false)),
                        fields(
                                PropertyValues.keysUnder(Kinds.TASK, key),
                                inner -> inObject(key + "." + inner, List.of(Kinds.TASK))));
            default -> inObject(key, List.of(Kinds.TASK, Kinds.DYNAMIC_TABLE));
        };
    }

    private static ObjectNode inObject(String key, List<Kind> kinds) {
        return switch (key) {
            case EnvironmentReader.ONLY_IN, TaskConditionBuilder.ON_STREAM -> oneOrList(scalar());
            case RowMatchingReader.KEY, RowMatchingReader.IGNORE -> oneOrList(scalar());
            case GovernanceReader.TAGS -> map(scalar());
            case GovernanceReader.ROW_ACCESS_POLICY ->
                fields(
                        GovernanceReader.POLICY_KEYS,
                        inner -> inner.equals(GovernanceReader.ON) ? oneOrList(scalar()) : scalar());
            case GrantReader.KEY ->
                fields(
                        SortedCollections.set(kinds.stream()
                                .flatMap(kind -> kind.privileges().stream())
                                .map(name -> name.toLowerCase(Locale.ROOT))),
                        privilege -> oneOrList(scalar()));
            default ->
                kinds.stream()
                        .flatMap(kind -> kind.properties().stream()
                                .filter(property -> property.key().equals(key))
                                .map(property -> ColumnMapReader.isSupportedBy(kind, key)
                                        ? either(of(property), columnMap())
                                        : of(property)))
                        .findFirst()
                        .orElse(scalar());
        };
    }

    private static ObjectNode columnMap() {
        return map(either(scalar(), fields(ColumnMapReader.KEYS, key -> inObject(key, List.of()))));
    }

    private static ObjectNode of(Property property) {
        ValueFormat format = property.format();
        if (format instanceof TableColumns) {
            return map(either(
                    scalar(), fields(TableStructureReader.COLUMN_KEYS, column -> inObject(column, List.of()))));
        }
        if (format instanceof TableKeys) {
            return oneOrList(format == TableKeys.UNIQUE ? oneOrList(scalar()) : scalar());
        }
        ObjectNode value = suggesting(format.equals(ValueFormats.FLAG) ? List.of(true, false) : format.choices());
        if (format.equals(ValueFormats.JSON_OBJECT)) {
            value = either(value, map(Json.object()));
        } else if (format instanceof StageFileFormat) {
            value = either(
                    value,
                    fields(
                            FileOptions.PROPERTIES.stream().map(Property::key).toList(),
                            key -> of(Kinds.FILE_FORMAT.property(key))));
        } else if (format.takesMap()) {
            value = map(value);
        } else if (format.takesList()) {
            value = oneOrList(value);
        }
        return property.keyword().isEmpty()
                ? value
                : value.put("description", "Sets %s in Snowflake.".formatted(property.keyword()));
    }

    private static ObjectNode rules() {
        return map(fields(RuleReader.KEYS, key -> switch (key) {
            case DataRule.Newest.KEY -> map(scalar());
            case DataRule.Coverage.KEY -> map(fields(RuleReader.COVERAGE_KEYS, inner -> scalar()));
            case DataRule.AcceptedValues.KEY -> map(oneOrList(scalar()));
            case DataRule.Unique.KEY, DataRule.NotNull.KEY, DataRule.NoRows.KEY, EnvironmentReader.ONLY_IN ->
                oneOrList(scalar());
            default -> scalar();
        }));
    }

    /**
     * A map with fixed keys. It also allows extension keys that start with {@code x-}, and YAML's {@code <<} merge key.
     */
    private static ObjectNode fields(Collection<String> keys, Function<String, ObjectNode> shape) {
        ObjectNode fields = mapOrVariable().put("additionalProperties", false);
        ObjectNode properties = fields.putObject("properties");
        keys.forEach(key -> properties.set(key, key.equals(LoopExpander.FOR_EACH) ? loop() : shape.apply(key)));
        fields.putObject("patternProperties").putObject("^(x-|<<$)");
        return fields;
    }

    /** A map whose keys the user chooses. */
    private static ObjectNode map(ObjectNode values) {
        return mapOrVariable().set("additionalProperties", values);
    }

    /** A map may also be written as a reference to a variable. The pattern applies only to text. */
    private static ObjectNode mapOrVariable() {
        return typed("object", "null", "string").put("pattern", "^<%.*%>$");
    }

    private static ObjectNode loop() {
        return typed("object")
                .set("additionalProperties", typed("array", "string").put("pattern", "^<%.*%>$"));
    }

    private static ObjectNode oneOrList(ObjectNode item) {
        return either(item, typed("array").set("items", item));
    }

    private static ObjectNode suggesting(List<?> values) {
        JsonNode words = Json.array(
                values,
                value -> value.toString().matches("true|false")
                        ? Json.parse(value.toString())
                        : Json.object().textNode(value.toString()));
        return values.isEmpty() ? scalar() : either(Json.object().set("enum", words), scalar());
    }

    private static ObjectNode either(ObjectNode one, ObjectNode other) {
        return Json.object().set("anyOf", Json.object().arrayNode().add(one).add(other));
    }

    private static ObjectNode scalar() {
        return typed("string", "number", "boolean", "null");
    }

    private static ObjectNode typed(String... types) {
        return Json.object().set("type", Json.texts(List.of(types)));
    }
}
