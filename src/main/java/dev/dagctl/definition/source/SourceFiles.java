package dev.dagctl.definition.source;

import dev.dagctl.common.DagctlException;
import dev.dagctl.common.SpellingSuggestions;
import dev.dagctl.common.system.TextFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds and reads the files of a definition. Paths stay as the user wrote them, for use in messages. */
public final class SourceFiles {
    private static final int MAX_FILES = 20_000;
    private static final int MAX_FOLDER_DEPTH = 50;

    private final Path directory;
    private final FindingCollector diagnostics;
    private final Map<Path, SourceFile> read = new HashMap<>();

    public SourceFiles(Path directory, FindingCollector diagnostics) {
        this.directory = directory;
        this.diagnostics = diagnostics;
    }

    /** Returns the YAML files at these paths. A file that is named more than once is returned once. */
    public List<Path> yamlFiles(List<Path> given) {
        Map<Path, Path> files = new LinkedHashMap<>();
        for (Path path : given) {
            if (!Files.exists(directory.resolve(path))) {
                throw new DagctlException(
                        "there is no file or folder " + path, "name the definition's folder or files with -f");
            }
            try {
                for (Path file : isFolder(path) ? filesIn(path) : List.of(path)) {
                    Path real = directory.resolve(file);
                    files.putIfAbsent(Files.isRegularFile(real) ? real.toRealPath() : real, file);
                }
            } catch (IOException unreadable) {
                throw new DagctlException(
                        "cannot read " + unreadable.getMessage(), "check its permissions", unreadable);
            }
        }
        return List.copyOf(files.values());
    }

    public boolean isFolder(Path path) {
        return Files.isDirectory(directory.resolve(path));
    }

    private List<Path> filesIn(Path folder) throws IOException {
        Path top = directory.resolve(folder);
        List<Path> files = new ArrayList<>();
        Files.walkFileTree(top, EnumSet.of(FileVisitOption.FOLLOW_LINKS), MAX_FOLDER_DEPTH, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path inner, BasicFileAttributes attributes) {
                return !inner.equals(top) && isHidden(inner) ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                if (!isHidden(file) && file.getFileName().toString().matches("(?is).*\\.ya?ml")) {
                    files.add(folder.resolve(top.normalize().relativize(file.normalize())));
                }
                if (files.size() > MAX_FILES) {
                    throw new DagctlException(
                            "%s contains more than %s YAML files".formatted(folder, MAX_FILES),
                            "name the definition's own folder");
                }
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException cause) throws IOException {
                return cause instanceof FileSystemLoopException || isHidden(file)
                        ? FileVisitResult.CONTINUE
                        : super.visitFileFailed(file, cause);
            }
        });
        if (files.isEmpty()) {
            throw new DagctlException(
                    "there is no .yaml or .yml file in " + folder, "name the definition's folder or files with -f");
        }
        return files.stream().sorted().toList();
    }

    private static boolean isHidden(Path path) {
        return String.valueOf(path.getFileName()).startsWith(".");
    }

    public Optional<SourceFile> readYaml(Path file) {
        return read(file, new SourceFile(file, "").range(0, 0));
    }

    /** Reads the file that a YAML value names, relative to the YAML file. */
    public Optional<SourceFile> readReferenced(LocatedText name) {
        return locate(name).flatMap(file -> read(file, name.location()));
    }

    /** Returns the path of the file that a YAML value names, or reports that there is none. */
    public Optional<Path> locate(LocatedText name) {
        Path file;
        try {
            file = name.location()
                    .source()
                    .path()
                    .resolveSibling(name.value().strip().replace('\\', '/'));
        } catch (InvalidPathException invalid) {
            diagnostics.error("missing-file", name.location(), "this is not a path", invalid.getReason());
            return Optional.empty();
        }
        if (!Files.isRegularFile(directory.resolve(file))) {
            diagnostics.error("missing-file", name.location(), "there is no file " + file.normalize(), hintFor(file));
            return Optional.empty();
        }
        return Optional.of(file);
    }

    private String hintFor(Path missing) {
        String general = "the path is relative to the folder of this YAML file";
        try (Stream<Path> neighbours = Files.list(directory.resolve(missing).resolveSibling(""))) {
            List<String> names = neighbours
                    .limit(MAX_FILES)
                    .map(file -> file.getFileName().toString())
                    .sorted()
                    .toList();
            return SpellingSuggestions.didYouMean(missing.getFileName().toString(), names)
                    .orElse(general);
        } catch (IOException | UncheckedIOException noSuchFolder) {
            return general;
        }
    }

    private Optional<SourceFile> read(Path file, SourceRange referencedAt) {
        try {
            return Optional.of(read.computeIfAbsent(
                    file, unused -> new SourceFile(file.normalize(), TextFile.read(directory.resolve(file)))));
        } catch (DagctlException unreadable) {
            String reason = unreadable
                    .reason()
                    .replace(
                            directory.resolve(file).toString(), file.normalize().toString());
            diagnostics.error(
                    "unreadable-file",
                    referencedAt,
                    reason,
                    unreadable.hint().orElse("check that it is a text file that you may read"));
            return Optional.empty();
        }
    }
}
