package dev.dagctl.common.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.ErrorReportConfiguration;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.io.ContentReference;
import com.fasterxml.jackson.core.io.IOContext;
import com.fasterxml.jackson.core.json.ByteSourceJsonBootstrapper;
import com.fasterxml.jackson.core.util.BufferRecycler;
import dev.dagctl.common.DagctlException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Objects;

/** Reads text files in UTF-8 or UTF-16, with or without a byte-order mark, and with any line endings. */
public final class TextFile {
    private static final int MAX_MEGABYTES = 16;
    public static final int MAX_BYTES = MAX_MEGABYTES << 20;

    private TextFile() {}

    /**
     * Returns the text with LF line endings and no byte-order mark. Throws a {@link DagctlException} that names the
     * file.
     */
    public static String read(Path file) {
        if (Files.isDirectory(file)) {
            throw new DagctlException("%s is a folder, not a file".formatted(file));
        }
        try (InputStream in = Files.newInputStream(file)) {
            return read(in, file.toString());
        } catch (NoSuchFileException missing) {
            throw new DagctlException("%s does not exist".formatted(file), null, missing);
        } catch (AccessDeniedException denied) {
            throw new DagctlException("cannot read %s: permission denied".formatted(file), null, denied);
        } catch (IOException failed) {
            throw new DagctlException("cannot read %s: %s".formatted(file, failed.getMessage()), null, failed);
        }
    }

    /** Like {@link #read(Path)}, for a stream such as standard input. */
    public static String read(InputStream in, String name) {
        try {
            return decode(in.readNBytes(MAX_BYTES + 1), name);
        } catch (IOException failed) {
            throw new DagctlException("cannot read %s: %s".formatted(name, failed.getMessage()), null, failed);
        }
    }

    /**
     * Writes text with LF line endings as UTF-8. An existing file is replaced in one step, and keeps its permissions, its
     * line endings and its UTF-8 byte-order mark.
     */
    public static void write(Path file, String text) {
        try {
            if (!Files.exists(file)) {
                Files.createDirectories(file.toAbsolutePath().getParent());
                Files.writeString(file, text);
                return;
            }
            Path real = file.toRealPath();
            String old = new String(Files.readAllBytes(real), UTF_8);
            Path draft = Files.createTempFile(real.getParent(), ".dagctl", ".tmp");
            try {
                Files.copy(real, draft, StandardCopyOption.REPLACE_EXISTING, StandardCopyOption.COPY_ATTRIBUTES);
                Files.writeString(
                        draft,
                        (old.startsWith("\uFEFF") ? "\uFEFF" : "")
                                + (old.contains("\r\n") ? text.replace("\n", "\r\n") : text));
                Files.move(draft, real, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException failed) {
            throw new DagctlException(
                    "cannot write " + file, "check that it is writable, and that there is space", failed);
        }
    }

    /** Reads a resource that ships with dagctl. The name is relative to the package of the class. */
    public static String readResource(Class<?> beside, String name) {
        try (InputStream in = Objects.requireNonNull(beside.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException damaged) {
            throw new UncheckedIOException(damaged);
        }
    }

    /** Removes a byte-order mark and converts all line endings to LF. */
    public static String normalize(String text) {
        return text.substring(text.startsWith("\uFEFF") ? 1 : 0)
                .replace("\r\n", "\n")
                .replace('\r', '\n');
    }

    private static String decode(byte[] bytes, String name) throws IOException {
        if (bytes.length > MAX_BYTES) {
            throw new DagctlException("%s is larger than %s MB".formatted(name, MAX_MEGABYTES), "split it");
        }
        // Jackson detects only Unicode encodings, which is intended: a wrongly guessed code page could change a string
        // literal.
        Charset charset = Charset.forName(new ByteSourceJsonBootstrapper(context(), bytes, 0, bytes.length)
                .detectEncoding()
                .getJavaName());
        CharBuffer decoded = CharBuffer.allocate(bytes.length);
        boolean malformed = charset.newDecoder()
                .decode(ByteBuffer.wrap(bytes), decoded, true)
                .isError();
        String text = normalize(decoded.flip().toString());
        if (text.indexOf('\0') >= 0) {
            throw new DagctlException("%s is not a text file".formatted(name), "save it as UTF-8");
        }
        if (malformed) {
            long line = text.chars().filter(character -> character == '\n').count() + 1;
            throw new DagctlException(
                    "%s:%s: this line is not valid %s".formatted(name, line, charset), "save it as UTF-8");
        }
        return text;
    }

    private static IOContext context() {
        return new IOContext(
                StreamReadConstraints.defaults(),
                StreamWriteConstraints.defaults(),
                ErrorReportConfiguration.defaults(),
                new BufferRecycler(),
                ContentReference.unknown(),
                false);
    }
}
