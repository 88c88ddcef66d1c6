package dev.dagctl.model;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;

/** Reads text as editors save it: UTF-8 or UTF-16, with or without a byte-order mark, with any line ends. */
public final class TextFile {
    private static final int MAX_MEGABYTES = 16;
    public static final int MAX_BYTES = MAX_MEGABYTES << 20;

    private TextFile() {}

    /** The text with LF line ends and no byte-order mark, or a {@link Failure} that names the file. */
    public static String read(Path file) {
        if (Files.isDirectory(file)) {
            throw new Failure("%s is a folder, not a file".formatted(file));
        }
        try (InputStream in = Files.newInputStream(file)) {
            return decode(in.readNBytes(MAX_BYTES + 1), file);
        } catch (NoSuchFileException missing) {
            throw new Failure("%s does not exist".formatted(file), null, missing);
        } catch (AccessDeniedException denied) {
            throw new Failure("cannot read %s: permission denied".formatted(file), null, denied);
        } catch (IOException failed) {
            throw new Failure("cannot read %s: %s".formatted(file, failed.getMessage()), null, failed);
        }
    }

    /** The same for a stream that is already being decoded as UTF-8, such as standard input. */
    public static String read(Reader in, String name) {
        StringBuilder text = new StringBuilder();
        char[] chunk = new char[8192];
        try {
            for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
                text.append(chunk, 0, count);
                requireSmall(text.length(), name);
            }
        } catch (IOException failed) {
            throw new Failure("cannot read %s: %s".formatted(name, failed.getMessage()), null, failed);
        }
        // The decoder has put its replacement character wherever the bytes were not UTF-8.
        if (text.indexOf("\uFFFD") >= 0 || text.indexOf("\0") >= 0) {
            throw new Failure("%s is not valid UTF-8".formatted(name), "convert it, or give it as a file");
        }
        return clean(text.toString());
    }

    /** A text that ships with dagctl, by its path from the package of the class. */
    public static String bundled(Class<?> beside, String name) {
        try (InputStream in = Objects.requireNonNull(beside.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException damaged) {
            throw new UncheckedIOException(damaged);
        }
    }

    /** Drops a byte-order mark and makes every line end LF. */
    public static String clean(String text) {
        return text.substring(text.startsWith("\uFEFF") ? 1 : 0)
                .replace("\r\n", "\n")
                .replace('\r', '\n');
    }

    private static void requireSmall(int size, String name) {
        if (size > MAX_BYTES) {
            throw new Failure("%s is larger than %s MB".formatted(name, MAX_MEGABYTES), "split it");
        }
    }

    private static String decode(byte[] bytes, Path file) {
        requireSmall(bytes.length, file.toString());
        Charset charset = charsetOf(bytes);
        CharBuffer decoded = CharBuffer.allocate(bytes.length);
        boolean malformed = charset.newDecoder()
                .decode(ByteBuffer.wrap(bytes), decoded, true)
                .isError();
        String text = clean(decoded.flip().toString());
        if (text.indexOf('\0') >= 0) {
            throw new Failure("%s is not a text file".formatted(file), "save it as UTF-8");
        }
        if (malformed) {
            // Guessing at a code page would silently change the user's string literals.
            long line = text.chars().filter(character -> character == '\n').count() + 1;
            throw new Failure("%s:%s: this line is not valid %s".formatted(file, line, charset), "save it as UTF-8");
        }
        return text;
    }

    /** Without a mark, UTF-16 shows in the zero byte beside the first ASCII character. */
    private static Charset charsetOf(byte[] bytes) {
        if (bytes.length < 2) {
            return UTF_8;
        }
        if ((bytes[0] == (byte) 0xFF && bytes[1] == (byte) 0xFE) || (bytes[0] != 0 && bytes[1] == 0)) {
            return UTF_16LE;
        }
        return (bytes[0] == (byte) 0xFE && bytes[1] == (byte) 0xFF) || bytes[0] == 0 ? UTF_16BE : UTF_8;
    }
}
