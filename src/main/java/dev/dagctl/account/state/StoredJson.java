package dev.dagctl.account.state;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the JSON documents that dagctl stores in an account or a saved plan. Each document has a format
 * version and is bound to one of the {@code Stored} records. Large documents are compressed.
 */
public final class StoredJson {
    /**
     * The format that this version writes. It reads every earlier one. Raise it for any new property or value: an earlier
     * version would drop the property when it rewrites a document, and report the value as damage.
     */
    public static final int FORMAT = 3;

    private static final int MAX_UNPACKED_BYTES = 256 << 20;

    private static final ObjectMapper MAPPER = createMapper();

    private StoredJson() {}

    /**
     * Earlier formats lack some properties. A missing collection, string, number or flag is read as empty. Anything else
     * is required unless it is marked {@link OptionalJsonProperty}.
     */
    private static ObjectMapper createMapper() {
        ObjectMapper mapper = new ObjectMapper()
                .registerModule(StoredValueCodec.module())
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .setDefaultSetterInfo(JsonSetter.Value.construct(Nulls.FAIL, Nulls.FAIL));
        for (Class<?> type :
                List.of(SortedMap.class, SortedSet.class, List.class, String.class, int.class, boolean.class)) {
            mapper.configOverride(type).setSetterInfo(JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY));
        }
        return mapper;
    }

    /** Prepares the reader of a journal's head, which takes Jackson most of 0.1 s, while the caller has time to spare. */
    public static void preload() {
        Objects.requireNonNull(MAPPER.readerFor(StoredHead.class));
    }

    static String write(Record document) {
        return MAPPER.valueToTree(document).toString();
    }

    public static String writeIndented(Record document) {
        return MAPPER.valueToTree(document).toPrettyString();
    }

    static <T extends Record> T read(String text, String what, Class<T> type) {
        return bind(read(text, what), what, type);
    }

    public static <T extends Record> T bind(JsonNode document, String what, Class<T> type) {
        try {
            return MAPPER.treeToValue(document, type);
        } catch (JsonProcessingException mismatch) {
            throw damaged(what, mismatch);
        }
    }

    private static DagctlException damaged(String what, @Nullable Throwable cause) {
        return new DagctlException(what + " is damaged, or was not written by dagctl", null, cause);
    }

    /**
     * Parses a plain or compressed document. One that is damaged or has a later format is an error, never an empty result.
     *
     * @param what names the document in error messages
     */
    public static JsonNode read(String text, String what) {
        JsonNode document = Json.parse(text.stripLeading().startsWith("{") ? text : unpack(text));
        if (!document.path("format").isInt()) {
            throw damaged(what, null);
        }
        if (document.path("format").asInt() > FORMAT) {
            throw new DagctlException(
                    "%s has format %s, and this dagctl reads up to %s".formatted(what, document.path("format"), FORMAT),
                    "upgrade dagctl");
        }
        return document;
    }

    /** Writes the document compressed with gzip and encoded in Base64. */
    static String pack(Record document) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream zipped = new GZIPOutputStream(bytes)) {
            zipped.write(write(document).getBytes(StandardCharsets.UTF_8));
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return Base64.getEncoder().encodeToString(bytes.toByteArray());
    }

    private static String unpack(String packed) {
        try (InputStream zipped =
                new GZIPInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(packed)))) {
            return new String(zipped.readNBytes(MAX_UNPACKED_BYTES), StandardCharsets.UTF_8);
        } catch (IOException | IllegalArgumentException damaged) {
            return "";
        }
    }
}
