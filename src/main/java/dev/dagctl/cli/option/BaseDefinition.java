package dev.dagctl.cli.option;

import dev.dagctl.cli.console.ProcessContext;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.system.TemporaryFolder;
import dev.dagctl.definition.DefinitionLoader;
import dev.dagctl.model.Finding;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.output.DefinitionFindingsView;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Loads the earlier definition that {@code --base} compares with, from a folder or a git commit. */
public final class BaseDefinition {
    private final ProcessContext context;
    private final DefinitionOptions options;
    private final List<Path> paths;
    private final String name;

    /** Runs once, on the thread that first needs it, and keeps its result or its failure. */
    private final FutureTask<Optional<DefinitionLoader.LoadResult>> loading = new FutureTask<>(this::load);

    public BaseDefinition(ProcessContext context, DefinitionOptions options, String name) {
        this.context = context;
        this.options = options;
        this.paths = options.paths();
        this.name = name;
    }

    /** Returns empty if the commit has no definition yet. */
    public Optional<Definition> read() {
        loading.run();
        try {
            return loading.get().map(this::requireValid);
        } catch (ExecutionException failed) {
            throw ExceptionUtils.asRuntimeException(Objects.requireNonNullElse(failed.getCause(), failed));
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new DagctlException("interrupted while reading " + name);
        }
    }

    /** Loads the base on a second thread while other work runs. Only {@link #read} reports its mistakes. */
    public <T> T loadDuring(Supplier<T> otherWork) {
        CompletableFuture<Void> done = CompletableFuture.runAsync(loading, task -> new Thread(task).start());
        try {
            return otherWork.get();
        } finally {
            // The process must not exit before an unpacked commit has been deleted.
            done.join();
        }
    }

    private Optional<DefinitionLoader.LoadResult> load() {
        if (name.isBlank()) {
            throw new DagctlException("--base is empty", "name a folder or a git commit");
        }
        Optional<Path> folder = onDisk();
        if (folder.isPresent()) {
            // The folder is either another checkout of the project, or the definition's own folder.
            Path checkout = context.directory().resolve(folder.get());
            List<Path> inCheckout = existing(
                    checkout,
                    paths.stream()
                            .filter(path -> !path.isAbsolute())
                            .filter(path -> !path.normalize().startsWith("..")));
            return Optional.of(
                    inCheckout.isEmpty()
                            ? options.read(context, context.directory(), List.of(folder.get()))
                            : options.read(context, checkout, inCheckout));
        }
        GitRepository git = GitRepository.find(context)
                .orElseThrow(() -> new DagctlException(
                        "--base: there is no folder \"%s\", and no git repository here".formatted(name)));
        String commit = git.resolveCommit(name)
                .orElseThrow(() -> new DagctlException(
                        "--base: \"%s\" is neither a folder nor a git commit".formatted(name),
                        "a shallow clone may lack it: fetch it first"));
        try {
            return inCommit(git, commit);
        } catch (IOException failed) {
            throw new DagctlException("cannot unpack %s: %s".formatted(name, failed.getMessage()), null, failed);
        }
    }

    private Optional<Path> onDisk() {
        try {
            return Optional.of(Path.of(name))
                    .filter(path -> Files.exists(context.directory().resolve(path)));
        } catch (InvalidPathException onlyARef) {
            return Optional.empty();
        }
    }

    private Optional<DefinitionLoader.LoadResult> inCommit(GitRepository git, String commit) throws IOException {
        Path root = git.root().toRealPath();
        List<Path> fromRoot = new ArrayList<>();
        for (Path path : paths) {
            Path real = context.directory().resolve(path).toRealPath();
            if (!real.startsWith(root)) {
                throw new DagctlException(
                        "%s is outside this git repository".formatted(path), "run dagctl in the one that holds it");
            }
            fromRoot.add(root.relativize(real));
        }
        try (TemporaryFolder scratch = TemporaryFolder.create()) {
            Path files = git.export(commit, scratch.path());
            List<Path> inCommit = existing(files, fromRoot.stream());
            return inCommit.isEmpty() ? Optional.empty() : Optional.of(options.read(context, files, inCommit));
        }
    }

    private static List<Path> existing(Path folder, Stream<Path> paths) {
        return paths.filter(path -> Files.exists(folder.resolve(path))).toList();
    }

    private Definition requireValid(DefinitionLoader.LoadResult loaded) {
        return loaded.definition().orElseThrow(() -> {
            List<Finding> errors =
                    loaded.diagnostics().stream().filter(Finding::isError).toList();
            context.report(DefinitionFindingsView.text(errors, context.style()));
            return new DagctlException(
                    "the definition in %s has %s".formatted(name, DefinitionFindingsView.counts(errors)),
                    "compare with a version that is valid, or with the account");
        });
    }
}
