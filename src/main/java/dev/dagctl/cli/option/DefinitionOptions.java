package dev.dagctl.cli.option;

import dev.dagctl.cli.console.ProcessContext;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SpellingSuggestions;
import dev.dagctl.definition.DefinitionLoader;
import dev.dagctl.definition.ProjectHeader;
import dev.dagctl.definition.source.LoadRequest;
import dev.dagctl.model.Finding;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.pipeline.Node;
import dev.dagctl.output.DefinitionFindingsView;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options that select a definition, its environment and its variables, and the methods that load it. */
public class DefinitionOptions {
    /** Also accepts paths as positional arguments, for commands that have no other use for those. */
    public static final class WithPaths extends DefinitionOptions {
        @Parameters(paramLabel = "PATH", description = "Definition files or folders. Default: graphs.")
        private List<Path> paths = new ArrayList<>();

        @Override
        List<Path> positionalPaths() {
            return paths;
        }
    }

    private static final Path DEFAULT_FOLDER = Path.of("graphs");

    @Option(
            names = {"-f", "--file"},
            paramLabel = "PATH",
            description = "A definition file or folder; repeatable. Default: graphs.")
    private List<Path> files = new ArrayList<>();

    @Option(names = "--var", paramLabel = "NAME=VALUE", description = "A value for <%% NAME %%>; repeatable.")
    private Map<String, String> variables = new LinkedHashMap<>();

    @Option(names = "--env", paramLabel = "NAME", description = "Which of the definition's environments to use.")
    private @Nullable String environment;

    /** Prints the diagnostics, and fails if one of them is an error. */
    public Definition load(ProcessContext context) {
        return reportAndRequire(read(context), context);
    }

    /** Like {@link #load}, but omits warnings, which would bury the output of a command about what is deployed. */
    public Definition loadQuietly(ProcessContext context) {
        DefinitionLoader.LoadResult loaded = read(context);
        return loaded.definition().orElseGet(() -> reportAndRequire(loaded, context));
    }

    /**
     * Loads only the project header, tolerating errors elsewhere. The commands that work from the journal are needed
     * most when something is broken, which may include the files.
     */
    public ProjectHeader loadHeader(ProcessContext context) {
        DefinitionLoader.LoadResult loaded = read(context);
        if (loaded.definition().isEmpty()) {
            Optional<ProjectHeader> header =
                    DefinitionLoader.loadHeader(request(context, context.directory(), paths()));
            if (header.isPresent()) {
                context.warn("the definition has %s, which this command ignores; see %s"
                        .formatted(DefinitionFindingsView.counts(loaded.diagnostics()), Messages.command("validate")));
                return header.get();
            }
        }
        return ProjectHeader.of(loaded.definition().orElseGet(() -> reportAndRequire(loaded, context)));
    }

    /** Prints these diagnostics of a definition, if there are any. */
    public static void report(List<Finding> diagnostics, ProcessContext context) {
        if (!diagnostics.isEmpty()) {
            context.report(DefinitionFindingsView.text(diagnostics, context.style()));
            context.report("");
        }
    }

    /** Prints the diagnostics of what was read, and fails if one of them is an error. */
    public static Definition reportAndRequire(DefinitionLoader.LoadResult loaded, ProcessContext context) {
        report(loaded.diagnostics(), context);
        return loaded.definition()
                .orElseThrow(() -> new DagctlException(
                        "the definition has " + DefinitionFindingsView.counts(loaded.diagnostics())));
    }

    public DefinitionLoader.LoadResult read(ProcessContext context) {
        return read(context, context.directory(), paths());
    }

    /** Reads other files with the same variables and environment. */
    DefinitionLoader.LoadResult read(ProcessContext context, Path directory, List<Path> paths) {
        return DefinitionLoader.load(request(context, directory, paths));
    }

    private LoadRequest request(ProcessContext context, Path directory, List<Path> paths) {
        return new LoadRequest(directory, paths, variables, environment, context.environment());
    }

    List<Path> positionalPaths() {
        return List.of();
    }

    /** Reads this file too, whether or not it is among the paths. */
    public void include(Path file) {
        files = Stream.concat(paths().stream(), Stream.of(file)).toList();
    }

    public List<Path> paths() {
        List<Path> paths =
                Stream.concat(files.stream(), positionalPaths().stream()).toList();
        return paths.isEmpty() ? List.of(DEFAULT_FOLDER) : paths;
    }

    /** Whether no definition was named, and the default folder does not exist. */
    public boolean isAbsent(ProcessContext context) {
        return files.isEmpty()
                && positionalPaths().isEmpty()
                && !Files.exists(context.directory().resolve(DEFAULT_FOLDER));
    }

    /** Returns the graph that the user named, or fails with a suggestion. */
    public Graph graph(Definition definition, String name) {
        return definition.graph(name).orElseThrow(() -> noSuchGraph(definition, name));
    }

    private static DagctlException noSuchGraph(Definition definition, String name) {
        for (Graph graph : definition.graphs()) {
            Optional<Node> node = graph.node(name);
            if (node.isPresent()) {
                String what = node.get().equals(graph.root())
                        ? "the root of graph \"%s\"".formatted(graph.name())
                        : "a node of graph \"%s\", whose root is \"%s\""
                                .formatted(graph.name(), graph.root().name());
                return new DagctlException(
                        "\"%s\" is not a graph but %s".formatted(name, what), "name the graph: " + graph.name());
            }
        }
        return new DagctlException(
                "there is no graph \"%s\"".formatted(name),
                SpellingSuggestions.hint(
                        name, definition.graphs().stream().map(Graph::name).toList(), "graphs"));
    }
}
