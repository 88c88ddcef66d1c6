package dev.dagctl.emulator.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Persists everything except table data, as an append-only log of JSON lines. Each line is one atomic change, so a
 * killed process loses at most the statement it was writing, and the cost of saving does not grow with the account.
 * Stored records name each JSON field explicitly; those names are the file format and must not change.
 */
public final class CatalogStore implements AutoCloseable {
    public static final String FILE = "catalog.jsonl";
    public static final String TEMPORARY_FILE = FILE + ".new";
    private static final String HEADER = "{\"format\":1}";
    /** The log is compacted once it has doubled in size and grown by this much more. */
    private static final long SLACK_BYTES = 4L << 20;

    /** Sets one row of a table, or removes it if the value is null. */
    public record RowChange(
            @JsonProperty("table") String table,
            @JsonProperty("id") String id,
            @JsonProperty("value") @Nullable Object value) {}

    private record RowKey(String table, String id) {}

    /** Holds the mapper in a separate class, so that an in-memory account never loads Jackson for it. */
    private static final class Json {
        static final ObjectMapper MAPPER = JsonMapper.builder()
                .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
                .defaultPropertyInclusion(
                        JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS))
                .addModule(new SimpleModule()
                        .addSerializer(Instant.class, ToStringSerializer.instance)
                        .addDeserializer(Instant.class, new JsonDeserializer<Instant>() {
                            @Override
                            public Instant deserialize(JsonParser parser, DeserializationContext context)
                                    throws IOException {
                                return Instant.parse(parser.getText());
                            }
                        }))
                .build();
    }

    private final @Nullable Path file;
    private final Map<RowKey, JsonNode> untakenRows = new LinkedHashMap<>();
    private final List<HistoryTable<?>> histories = new CopyOnWriteArrayList<>();
    private @Nullable OutputStream log;
    private long bytes;
    private long rewriteAt;

    private CatalogStore(@Nullable Path file) {
        this.file = file;
    }

    /** Returns a store that saves nothing, for an in-memory account. */
    public static CatalogStore inMemory() {
        return new CatalogStore(null);
    }

    public static CatalogStore open(Path folder) throws IOException {
        Path file = folder.resolve(FILE);
        CatalogStore store = new CatalogStore(file);
        if (Files.exists(file)) {
            store.untakenRows.putAll(replay(file));
        }
        store.rewrite(file, store.untakenRows);
        return store;
    }

    public boolean isOnDisk() {
        return file != null;
    }

    void register(HistoryTable<?> history) {
        histories.add(history);
    }

    /** Returns the action that puts every history table of an in-memory account back as it is now. */
    public Runnable saveHistories() {
        List<Runnable> actions = histories.stream().map(HistoryTable::saveState).toList();
        return () -> actions.forEach(Runnable::run);
    }

    /** Returns the rows that a table had when the store was opened, oldest first. They can be taken only once. */
    synchronized <T> List<T> takeRows(String table, Class<T> type) {
        List<T> values = new ArrayList<>();
        untakenRows.forEach((row, value) -> {
            if (row.table().equals(table)) {
                values.add(Json.MAPPER.convertValue(value, type));
            }
        });
        untakenRows.keySet().removeIf(row -> row.table().equals(table));
        return values;
    }

    synchronized void append(List<RowChange> changes) {
        if (file == null || changes.isEmpty()) {
            return;
        }
        try {
            if (log == null) {
                throw new IOException("the store is closed");
            }
            if (bytes > rewriteAt) {
                rewrite(file, replay(file));
            }
            byte[] line = line(changes);
            log.write(line);
            bytes += line.length;
        } catch (IOException e) {
            // Part of the line may have been written, so the file must be rewritten before anything is appended.
            rewriteAt = 0;
            throw new UncheckedIOException("Cannot write " + file + ": " + e.getMessage(), e);
        }
    }

    @Override
    public synchronized void close() throws IOException {
        if (log != null) {
            log.close();
            log = null;
        }
    }

    private static Map<RowKey, JsonNode> replay(Path file) throws IOException {
        Map<RowKey, JsonNode> rows = new LinkedHashMap<>();
        try (BufferedReader reader =
                new BufferedReader(new InputStreamReader(new FileInputStream(file.toFile()), UTF_8))) {
            if (!HEADER.equals(reader.readLine())) {
                throw new IOException(file + " is not in format 1, the one that this version of dagctl reads");
            }
            String line = reader.readLine();
            for (int number = 2; line != null; number++) {
                String next = reader.readLine();
                try {
                    Json.MAPPER.readTree(line).forEach(change -> apply(change, rows));
                } catch (JsonProcessingException e) {
                    // A truncated last line is a change that never took effect.
                    if (next != null) {
                        throw new IOException(file + " is damaged at line " + number, e);
                    }
                }
                line = next;
            }
        }
        return rows;
    }

    private static void apply(JsonNode change, Map<RowKey, JsonNode> rows) {
        RowKey row = new RowKey(change.path("table").asText(), change.path("id").asText());
        if (change.has("value")) {
            rows.put(row, change.get("value"));
        } else {
            rows.remove(row);
        }
    }

    // This uses streams because interrupting a thread that writes to a channel would close it for all threads.
    private void rewrite(Path target, Map<RowKey, JsonNode> rows) throws IOException {
        Path spare = target.resolveSibling(TEMPORARY_FILE);
        try (FileOutputStream out = new FileOutputStream(spare.toFile())) {
            OutputStream buffered = new BufferedOutputStream(out);
            buffered.write((HEADER + "\n").getBytes(UTF_8));
            for (Map.Entry<RowKey, JsonNode> row : rows.entrySet()) {
                buffered.write(line(
                        List.of(new RowChange(row.getKey().table(), row.getKey().id(), row.getValue()))));
            }
            buffered.flush();
            out.getFD().sync();
        }
        close();
        Files.move(spare, target, StandardCopyOption.ATOMIC_MOVE);
        log = new FileOutputStream(target.toFile(), true);
        bytes = Files.size(target);
        rewriteAt = 2 * bytes + SLACK_BYTES;
    }

    private static byte[] line(List<RowChange> changes) throws JsonProcessingException {
        return (Json.MAPPER.writeValueAsString(changes) + "\n").getBytes(UTF_8);
    }
}
