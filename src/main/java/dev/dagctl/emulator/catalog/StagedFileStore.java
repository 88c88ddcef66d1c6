package dev.dagctl.emulator.catalog;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.dagctl.emulator.result.SqlError;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HexFormat;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stores the files of all stages in one flat folder, under random names. A file's path is only a key in the index, so
 * no path can name anything on disk. A key starts with a root: the URL of an external stage, or else the id of the
 * object that owns the files, and a slash.
 */
public final class StagedFileStore implements AutoCloseable {
    public static final long MAX_FILE_BYTES = 2L << 30;

    private static final String TABLE = "staged files";
    private static final int BUFFER_BYTES = 1 << 16;

    /** Bytes that are on disk, but not yet on a stage. */
    public record Content(UUID name, long size, String md5) {}

    private record IndexRow(
            @JsonProperty("key") String key,
            @JsonProperty("content") UUID content,
            @JsonProperty("size") long size,
            @JsonProperty("md5") String md5,
            @JsonProperty("modified") Instant modified) {}

    private final NavigableMap<String, IndexRow> index = new TreeMap<>();
    private final CatalogStore store;
    private final InstantSource clock;
    private final boolean temporary;
    private @Nullable Path folder;

    /** Creates a store in this folder, or for null in a temporary one that {@link #close} deletes. */
    public StagedFileStore(CatalogStore store, @Nullable Path folder, InstantSource clock) {
        this.store = store;
        this.folder = folder;
        this.clock = clock;
        this.temporary = folder == null;
        store.takeRows(TABLE, IndexRow.class).forEach(row -> index.put(row.key(), row));
    }

    /** Lists the files under a root whose paths start with the prefix, sorted by path. */
    public synchronized List<StagedFile> list(String root, String prefix) {
        return rowsStartingWith(root + prefix).stream()
                .map(row -> toFile(root, row))
                .toList();
    }

    /** Adds a file, or replaces the one at that path. */
    public StagedFile put(String root, String path, Content content) {
        IndexRow row = new IndexRow(root + path, content.name(), content.size(), content.md5(), clock.instant());
        set(row.key(), row);
        return toFile(root, row);
    }

    /** Writes the bytes of a file that is to be put. This is the slow part, so it takes no lock. */
    public Content receive(InputStream bytes) throws IOException {
        UUID name = UUID.randomUUID();
        Path target = Files.createDirectories(folder()).resolve(name.toString());
        try {
            MessageDigest md5 = MessageDigest.getInstance("MD5");
            long size = copy(new DigestInputStream(bytes, md5), target);
            return new Content(name, size, HexFormat.of().formatHex(md5.digest()));
        } catch (IOException | RuntimeException e) {
            Files.deleteIfExists(target);
            throw e;
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java runtime has MD5", e);
        }
    }

    public void remove(String root, String path) {
        set(root + path, null);
    }

    /** Returns the action that removes all files again. A state with staged files cannot be saved. */
    public synchronized Runnable saveState() {
        if (!index.isEmpty()) {
            throw SqlError.unsupported("saving the state of an account that has staged files");
        }
        return () -> {
            synchronized (this) {
                List.copyOf(index.keySet()).forEach(key -> set(key, null));
            }
        };
    }

    /** Copies all files of one root to another. */
    public void copyAll(String fromRoot, String toRoot) {
        for (StagedFile file : list(fromRoot, "")) {
            try (InputStream bytes = Files.newInputStream(file.localFile())) {
                put(toRoot, file.path(), receive(bytes));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** Removes the files of objects that have been dropped. Files at a URL outlive their stages. */
    public void removeOrphans(ObjectCatalog catalog) {
        List<String> keys;
        synchronized (this) {
            keys = List.copyOf(index.keySet());
        }
        for (String key : keys) {
            String owner = key.substring(0, key.indexOf('/'));
            if (!owner.endsWith(":") && catalog.findById(owner).isEmpty()) {
                set(key, null);
            }
        }
    }

    /** Deletes the contents that a killed process wrote but never indexed. Call it only while nothing is being put. */
    public synchronized void deleteUnindexed() {
        if (folder == null || Files.notExists(folder)) {
            return;
        }
        Set<Path> indexed = index.values().stream().map(this::contentOf).collect(Collectors.toSet());
        try (Stream<Path> files = Files.list(folder)) {
            files.filter(file -> !indexed.contains(file)).forEach(StagedFileStore::delete);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public synchronized void close() {
        if (temporary && folder != null) {
            index.clear();
            deleteUnindexed();
            delete(folder);
        }
    }

    private List<IndexRow> rowsStartingWith(String start) {
        return index.tailMap(start, true).values().stream()
                .takeWhile(row -> row.key().startsWith(start))
                .toList();
    }

    private synchronized void set(String key, @Nullable IndexRow row) {
        store.append(List.of(new CatalogStore.RowChange(TABLE, key, row)));
        IndexRow old = row == null ? index.remove(key) : index.put(key, row);
        if (old != null) {
            delete(contentOf(old));
        }
    }

    private StagedFile toFile(String root, IndexRow row) {
        return new StagedFile(
                row.key().substring(root.length()), contentOf(row), row.size(), row.md5(), row.modified());
    }

    private Path contentOf(IndexRow row) {
        return folder().resolve(row.content().toString());
    }

    private synchronized Path folder() {
        if (folder == null) {
            try {
                folder = Files.createTempDirectory("dagctl-stages-");
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return folder;
    }

    private static long copy(InputStream bytes, Path target) throws IOException {
        try (OutputStream out = Files.newOutputStream(target)) {
            byte[] buffer = new byte[BUFFER_BYTES];
            long size = 0;
            for (int count = bytes.read(buffer); count >= 0; count = bytes.read(buffer)) {
                size += count;
                if (size > MAX_FILE_BYTES) {
                    throw SqlErrors.withUnknownCode("the file is larger than %d GB", MAX_FILE_BYTES >> 30);
                }
                out.write(buffer, 0, count);
            }
            return size;
        }
    }

    private static void delete(Path file) {
        try {
            Files.deleteIfExists(file);
        } catch (IOException stillOpen) {
            // The index no longer refers to it, and the next start deletes it.
        }
    }
}
