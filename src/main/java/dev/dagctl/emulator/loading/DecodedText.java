package dev.dagctl.emulator.loading;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import dev.dagctl.emulator.catalog.SqlErrors;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.LineNumberReader;
import java.io.Reader;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.mozilla.universalchardet.UniversalDetector;

/**
 * A copy of a text file in UTF-8, with LF line endings and no byte-order mark.
 *
 * @param charset the encoding in which the original was read
 * @param emptyLines the numbers of the empty lines
 */
record DecodedText(Path file, Charset charset, BitSet emptyLines) {
    private static final int START_CHARACTERS = 1 << 20;

    /** Decodes a file into a copy. If {@code encoding} is null, it is detected. */
    static DecodedText copy(Path original, @Nullable String encoding, Path copy) throws IOException {
        Charset charset = charset(encoding != null ? encoding : detect(original));
        BitSet emptyLines = new BitSet();
        // A decoder that throws does not report the position, so bad input is replaced with NUL, which is rejected
        // anyway.
        try (LineNumberReader in = new LineNumberReader(new InputStreamReader(
                        Files.newInputStream(original),
                        charset.newDecoder()
                                .onMalformedInput(CodingErrorAction.REPLACE)
                                .onUnmappableCharacter(CodingErrorAction.REPLACE)
                                .replaceWith("\0")));
                Writer out = Files.newBufferedWriter(copy)) {
            int first = in.read();
            int previous = '\n';
            for (int next = first == '\uFEFF' ? in.read() : first; next >= 0; next = in.read()) {
                if (next == 0) {
                    throw FileLayout.errorAt(
                            "line " + (in.getLineNumber() + 1),
                            "it is not valid %s, or holds a NUL character; fix it, or give the file's encoding, as in"
                                    + " --encoding windows-1252",
                            charset);
                }
                if (next == '\n' && previous == '\n') {
                    emptyLines.set(in.getLineNumber());
                }
                out.write(next);
                previous = next;
            }
        }
        return new DecodedText(copy, charset, emptyLines);
    }

    boolean isUtf8() {
        return charset.equals(StandardCharsets.UTF_8) || charset.equals(StandardCharsets.US_ASCII);
    }

    /** Returns enough of the text to detect its format and find its header. */
    String start() throws IOException {
        try (Reader in = Files.newBufferedReader(file)) {
            char[] start = new char[START_CHARACTERS];
            return new String(start, 0, Math.max(0, in.read(start)));
        }
    }

    /**
     * Two detectors are needed: only Jackson recognizes UTF-16 without a byte-order mark, and only juniversalchardet
     * recognizes code pages.
     */
    private static String detect(Path file) throws IOException {
        try (JsonParser parser = new JsonFactory().createParser(file.toFile())) {
            if (parser.getInputSource() instanceof InputStreamReader utf16) {
                return utf16.getEncoding();
            }
        }
        return isValidUtf8(file) ? "UTF-8" : Objects.requireNonNullElse(UniversalDetector.detectCharset(file), "UTF-8");
    }

    /** Valid UTF-8 needs no guess, and the detector would take its ESC or ~{ for a shift to another character set. */
    private static boolean isValidUtf8(Path file) throws IOException {
        try (Reader in = Files.newBufferedReader(file)) {
            in.transferTo(Writer.nullWriter());
            return true;
        } catch (CharacterCodingException invalid) {
            return false;
        }
    }

    private static Charset charset(String name) {
        try {
            return Charset.forName(name);
        } catch (IllegalArgumentException unknown) {
            throw SqlErrors.withUnknownCode(
                    "the encoding %s is not supported; give one such as --encoding UTF-8", name);
        }
    }
}
