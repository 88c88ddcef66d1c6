package dev.dagctl.account.state;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectType;
import dev.dagctl.model.pipeline.DeployStrategy;
import dev.dagctl.model.pipeline.EnabledSetting;
import dev.dagctl.model.state.JournalEntry;
import dev.dagctl.model.state.OpenRelease;
import dev.dagctl.model.state.TaskStatus;
import dev.dagctl.sql.DataType;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import dev.dagctl.sql.parse.CommaSplitter;
import java.io.IOException;
import java.time.Instant;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The text that stored JSON uses for each enum constant, id, name and timestamp. Existing journals and saved plans
 * contain these spellings, so they must not change when a constant is renamed.
 */
final class StoredValueCodec {
    private StoredValueCodec() {}

    static SimpleModule module() {
        SimpleModule module = new SimpleModule();
        add(module, ObjectId.class, StoredValueCodec::writeId, StoredValueCodec::readId);
        // Names are stored in SQL syntax, and timestamps in ISO 8601.
        add(module, QualifiedName.class, QualifiedName::toString, QualifiedName::parse);
        add(module, SchemaName.class, SchemaName::toString, SchemaName::parse);
        add(module, Instant.class, Instant::toString, Instant::parse);
        addEnum(module, DeployStrategy.class, strategy -> switch (strategy) {
            case REPLACE -> "REPLACE";
            case IN_PLACE -> "IN_PLACE";
            case ATOMIC -> "ATOMIC";
        });
        addEnum(module, EnabledSetting.class, enabled -> switch (enabled) {
            case AUTO -> "AUTO";
            case TRUE -> "TRUE";
            case FALSE -> "FALSE";
        });
        addEnum(module, OpenRelease.Stage.class, stage -> switch (stage) {
            case PREPARING -> "PREPARING";
            case CUTOVER -> "SWITCHING";
            case FORWARD_ONLY -> "FORWARD_ONLY";
            case ROLLING_BACK -> "GOING_BACK";
        });
        addEnum(module, TaskStatus.Position.class, position -> switch (position) {
            case ROOT -> "ROOT";
            case MANUAL_ROOT -> "MANUAL";
            case CHILD -> "BELOW";
        });
        addEnum(module, JournalEntry.Outcome.class, outcome -> switch (outcome) {
            case OPEN -> "OPEN";
            case DONE -> "DONE";
            case UNDONE -> "UNDONE";
            case INTERRUPTED -> "INTERRUPTED";
        });
        return module;
    }

    /** For example {@code FUNCTION(NUMBER):DB.S.TWICE}. */
    private static String writeId(ObjectId id) {
        return id.type().keywords() + id.signature() + ":" + id.name();
    }

    private static ObjectId readId(String text) {
        int colon = text.indexOf(':');
        String[] type = text.substring(0, colon).split("\\(", 2);
        ObjectId id = new ObjectId(new ObjectType(type[0]), QualifiedName.parse(text.substring(colon + 1)));
        return type.length == 1
                ? id
                : id.withArguments(CommaSplitter.split(type[1].substring(0, type[1].length() - 1)).stream()
                        .map(DataType::parse)
                        .toList());
    }

    private static <E extends Enum<E>> void addEnum(SimpleModule module, Class<E> type, Function<E, String> spelling) {
        add(
                module,
                type,
                spelling,
                text -> Stream.of(type.getEnumConstants())
                        .filter(constant -> spelling.apply(constant).equals(text))
                        .findAny()
                        .orElseThrow());
    }

    /** Registers a type that is stored as a string, both as a value and as the key of a map. */
    private static <T> void add(
            SimpleModule module, Class<T> type, Function<T, String> write, Function<String, T> read) {
        module.addSerializer(type, new JsonSerializer<T>() {
            @Override
            public void serialize(T value, JsonGenerator json, SerializerProvider provider) throws IOException {
                json.writeString(write.apply(value));
            }
        });
        module.addKeySerializer(type, new JsonSerializer<T>() {
            @Override
            public void serialize(T key, JsonGenerator json, SerializerProvider provider) throws IOException {
                json.writeFieldName(write.apply(key));
            }
        });
        module.addDeserializer(type, new JsonDeserializer<T>() {
            @Override
            public T deserialize(JsonParser json, DeserializationContext context) throws IOException {
                return read.apply(json.getText());
            }
        });
        module.addKeyDeserializer(type, new KeyDeserializer() {
            @Override
            public Object deserializeKey(String key, DeserializationContext context) {
                return read.apply(key);
            }
        });
    }
}
