package dev.dagctl.importer;

import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.system.NewFileWriter;
import dev.dagctl.definition.DefinitionLoader;
import dev.dagctl.definition.source.LoadRequest;
import dev.dagctl.definition.write.DefinitionWriter;
import dev.dagctl.definition.write.DefinitionWriter.WriteMode;
import dev.dagctl.definition.write.DefinitionWriter.WrittenFiles;
import dev.dagctl.definition.write.DefinitionWriter.WrittenPart;
import dev.dagctl.definition.write.VariablePlaceholders;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.TableKind;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.OwnershipMarker;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.Node;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes a definition for an {@link ImportInventory}. It validates a temporary copy first and sets invalid parts aside,
 * so that one bad object does not make the whole definition invalid.
 */
public final class Importer {
    /**
     * The result of an import.
     *
     * @param counts the number of graphs and of each kind of object, by singular noun
     * @param files the written files, relative to the output folder
     * @param diagnostics what validate reports for the output folder
     */
    public record ImportResult(
            String project,
            Map<String, Long> counts,
            List<Path> files,
            List<Finding> findings,
            List<Finding> diagnostics) {
        /** Whether a graph runs before or after one that was not imported, so that the folder cannot be deployed alone. */
        public boolean needsOtherFolder() {
            return Stream.concat(findings.stream(), diagnostics.stream())
                    .anyMatch(finding -> finding.hint().equals(GraphGrouping.IMPORT_OTHER_GRAPH));
        }

        public boolean isComplete() {
            return findings.stream().noneMatch(Finding::isError)
                    && diagnostics.stream().noneMatch(Finding::isError);
        }
    }

    private static final Path CURRENT_FOLDER = Path.of("");

    private final ImportInventory inventory;
    private final Path directory;
    private final Path folder;
    private final List<Finding> findings;
    private final Map<String, WriteMode> treatments = new HashMap<>();
    private final Map<String, Finding> errorsByPart = new HashMap<>();

    /** {@code folder} is the output folder as the user gave it, relative to the working {@code directory}. */
    public Importer(ImportInventory inventory, Path directory, Path folder) {
        this.inventory = inventory;
        this.directory = directory;
        this.folder = folder;
        this.findings = new ArrayList<>(inventory.findings());
    }

    public ImportResult write(Optional<String> named) {
        String project =
                named.or(this::projectInMarkers).or(this::projectInFolder).orElseGet(this::schemaName);
        TableFilter tables = new TableFilter(inventory, findings, objects -> tryWriting(project, objects));
        GraphGrouping grouping = new GraphGrouping(inventory, tables.filter(importableObjects(project)));
        findings.addAll(grouping.findings());
        if (grouping.graphs().isEmpty() && grouping.objects().isEmpty()) {
            return new ImportResult(project, Map.of(), List.of(), findingsForDisplay(), List.of());
        }
        WrittenFiles written;
        do {
            written = DefinitionWriter.write(
                    project, grouping.graphs(), grouping.objects(), inventory.placeholders(), treatments);
        } while (validateTemporaryCopy(written));
        NewFileWriter.write(directory.resolve(folder), written.files());
        written.parts().forEach(this::reportTreatment);
        List<Finding> diagnostics = load(directory, folder).stream()
                .flatMap(loaded -> loaded.diagnostics().stream())
                .map(diagnostic -> nextStep(diagnostic)
                        .map(hint -> asWarning(diagnostic, hint))
                        .orElse(diagnostic))
                .toList();
        return new ImportResult(
                project, counts(grouping), List.copyOf(written.files().keySet()), findingsForDisplay(), diagnostics);
    }

    private TableFilter.Trial tryWriting(String project, List<ObjectSpec> objects) {
        GraphGrouping grouping = new GraphGrouping(inventory, objects);
        WrittenFiles written = DefinitionWriter.write(
                project, grouping.graphs(), grouping.objects(), inventory.placeholders(), Map.of());
        return new TableFilter.Trial(written, errorsIn(written));
    }

    /** The objects that name the project. Tables count only if there is nothing else, since a copy keeps the marker. */
    private List<ObjectSpec> namingObjects() {
        List<ObjectSpec> others = inventory.objects().stream()
                .filter(spec -> !TableKind.isTable(spec.id()))
                .toList();
        return others.isEmpty() ? inventory.objects() : others;
    }

    private Optional<String> projectInMarkers() {
        SortedSet<String> projects = SortedCollections.set(namingObjects().stream()
                .flatMap(spec -> Stream.ofNullable(spec.marker()))
                .map(OwnershipMarker::project));
        if (projects.size() > 1) {
            throw new DagctlException(
                    "the objects belong to several projects: " + Messages.list(projects),
                    "choose one with --project, or give a new name to import only what no project manages");
        }
        return projects.stream().findFirst();
    }

    private Optional<String> projectInFolder() {
        return load(directory, folder)
                .flatMap(DefinitionLoader.LoadResult::definition)
                .map(Definition::project);
    }

    private String schemaName() {
        return namingObjects().stream()
                .map(spec -> spec.name().schema().schema().name())
                .filter(name -> name.matches("\\w+") && !VariablePlaceholders.occurIn(name))
                .findFirst()
                .orElse("imported")
                .toLowerCase(Locale.ROOT);
    }

    private List<ObjectSpec> importableObjects(String project) {
        List<ObjectSpec> importable = new ArrayList<>();
        for (ObjectSpec spec : inventory.objects()) {
            OwnershipMarker marker = spec.marker();
            if (marker == null || spec.belongsTo(project)) {
                importable.add(spec);
            } else {
                findings.add(Finding.note(
                        "%s belongs to project %s".formatted(inventory.describe(spec.id()), marker.project()), ""));
            }
        }
        return importable;
    }

    /** Returns empty if the folder has no definition. */
    private static Optional<DefinitionLoader.LoadResult> load(Path directory, Path folder) {
        try {
            return Optional.of(
                    DefinitionLoader.load(new LoadRequest(directory, List.of(folder), Map.of(), null, Map.of())));
        } catch (DagctlException nothingToRead) {
            return Optional.empty();
        }
    }

    /** Validates a temporary copy of the files, and returns whether any part must be written differently. */
    private boolean validateTemporaryCopy(WrittenFiles written) {
        Map<String, WriteMode> before = Map.copyOf(treatments);
        for (Finding error : errorsIn(written)) {
            written.parts().stream()
                    .filter(part -> part.contains(error))
                    .findFirst()
                    .ifPresent(part -> {
                        if (error.code().equals("missing-edge") && !before.containsKey(part.title())) {
                            treatments.putIfAbsent(part.title(), WriteMode.WARN_ON_MISSING_EDGES);
                        } else {
                            treatments.put(part.title(), WriteMode.TODO_FILE);
                            errorsByPart.putIfAbsent(part.title(), error);
                        }
                    });
        }
        return !treatments.equals(before);
    }

    private static List<Finding> errorsIn(WrittenFiles written) {
        return NewFileWriter.withTemporaryFiles(written.files(), trial -> load(trial, CURRENT_FOLDER)).stream()
                .flatMap(loaded -> loaded.diagnostics().stream())
                .filter(Importer::isImportError)
                .toList();
    }

    private static boolean isImportError(Finding diagnostic) {
        return diagnostic.isError() && nextStep(diagnostic).isEmpty();
    }

    /** Returns what the user must do about an error that a correct import can have, and empty for any other finding. */
    private static Optional<String> nextStep(Finding diagnostic) {
        if (diagnostic.code().equals("unknown-graph")) {
            return Optional.of(GraphGrouping.IMPORT_OTHER_GRAPH);
        }
        return diagnostic.isError()
                        && diagnostic.code().matches("invalid-(value|schedule)")
                        && diagnostic.fileLocation().excerpt().contains("<% ")
                ? Optional.of("give the variable its real value; until then the definition is not valid")
                : Optional.empty();
    }

    private static Finding asWarning(Finding diagnostic, String hint) {
        return Finding.warning(diagnostic.message(), hint)
                .withCode(diagnostic.code())
                .at(diagnostic.fileLocation());
    }

    private void reportTreatment(WrittenPart part) {
        Finding error = errorsByPart.get(part.title());
        if (error != null) {
            findings.add(Finding.error(
                    "%s is not valid as imported: %s".formatted(part.title(), error.message()),
                    "it is set aside in %s; %s; then remove .todo from the file name"
                            .formatted(folder.resolve(part.file()), error.hint())));
        } else if (treatments.containsKey(part.title())) {
            findings.add(Finding.warning(
                    "the edges of %s do not match its SQL; they are kept as they are, with missing_edges: warn"
                            .formatted(part.title()),
                    "adopt it first, then add the edges that validate suggests, and remove that line"));
        }
    }

    private List<Finding> findingsForDisplay() {
        UnaryOperator<String> written = inventory.placeholders()::toMessageText;
        return findings.stream()
                .distinct()
                .map(finding -> new Finding(
                        finding.severity(), written.apply(finding.message()), written.apply(finding.hint())))
                .toList();
    }

    private static Map<String, Long> counts(GraphGrouping grouping) {
        Stream<ObjectSpec> inGraphs = grouping.graphs().stream()
                .flatMap(graph -> graph.nodes().stream())
                .flatMap(Node::specs);
        return Stream.concat(
                        grouping.graphs().stream().map(graph -> "graph"),
                        Stream.concat(inGraphs, grouping.objects().stream())
                                .sorted(Comparator.comparingInt(spec -> Kinds.ALL.indexOf(Kinds.of(spec.id()))))
                                .map(spec -> spec.id().type().toString()))
                .collect(Collectors.groupingBy(noun -> noun, LinkedHashMap::new, Collectors.counting()));
    }
}
