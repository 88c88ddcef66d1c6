package dev.dagctl.standin.loading;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Opens a text file in the encoding that it was saved in. */
final class TextFile {
    private static final Charset WINDOWS = Charset.forName("windows-1252");

    private TextFile() {}

    /** Past any byte order mark. What is neither UTF-16 nor valid UTF-8 is read as Windows-1252, which covers Latin-1. */
    static BufferedReader open(Path file) throws IOException {
        BufferedReader reader = Files.newBufferedReader(file, encoding(file));
        reader.mark(1);
        if (reader.read() != '\uFEFF') {
            reader.reset();
        }
        return reader;
    }

    /** The first bytes, each as one character. */
    static String start(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readNBytes(4), StandardCharsets.ISO_8859_1);
        }
    }

    private static Charset encoding(Path file) throws IOException {
        String start = start(file);
        if (start.startsWith("\u00ff\u00fe") || start.indexOf(0) == 1) {
            return StandardCharsets.UTF_16LE;
        }
        if (start.startsWith("\u00fe\u00ff") || start.indexOf(0) == 0) {
            return StandardCharsets.UTF_16BE;
        }
        try (Reader strict = Files.newBufferedReader(file)) {
            strict.transferTo(Writer.nullWriter());
            return StandardCharsets.UTF_8;
        } catch (CharacterCodingException notUtf8) {
            return WINDOWS;
        }
    }
}
