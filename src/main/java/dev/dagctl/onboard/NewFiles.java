package dev.dagctl.onboard;

import dev.dagctl.model.Failure;
import dev.dagctl.model.Words;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

/** Writes files, and never over one that exists. */
public final class NewFiles {
    private NewFiles() {}

    /** A text that ships with dagctl, by its path from this package. */
    public static String bundled(String name) {
        try (InputStream in = Objects.requireNonNull(NewFiles.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException damaged) {
            throw new UncheckedIOException(damaged);
        }
    }

    static boolean exists(Path file) {
        return Files.exists(file, LinkOption.NOFOLLOW_LINKS);
    }

    /** All of the files, or none. */
    static void write(Path folder, Map<Path, String> files) {
        List<Path> taken = files.keySet().stream()
                .filter(file -> exists(folder.resolve(file)))
                .toList();
        if (!taken.isEmpty()) {
            throw new Failure(
                    "nothing was written, because these files exist: " + Words.list(taken),
                    "move them away, or choose another folder");
        }
        List<Path> written = new ArrayList<>();
        try {
            for (Map.Entry<Path, String> file : files.entrySet()) {
                Path path = folder.resolve(file.getKey());
                Files.createDirectories(path.getParent());
                written.add(Files.createFile(path));
                Files.write(path, file.getValue().getBytes(StandardCharsets.UTF_8));
            }
        } catch (IOException failed) {
            written.forEach(path -> path.toFile().delete());
            throw new Failure("cannot write " + failed.getMessage(), "choose a folder that you may write in", failed);
        }
    }

    /** Has the files in a temporary folder for as long as something reads them. */
    public static <T> T briefly(Map<Path, String> files, Function<Path, T> reader) {
        try {
            Path folder = Files.createTempDirectory("dagctl");
            try {
                write(folder, files);
                return reader.apply(folder);
            } finally {
                try (Stream<Path> paths = Files.walk(folder)) {
                    paths.sorted(Comparator.reverseOrder())
                            .forEach(path -> path.toFile().delete());
                }
            }
        } catch (IOException failed) {
            throw new Failure("cannot use a temporary folder: " + failed.getMessage(), null, failed);
        }
    }
}
