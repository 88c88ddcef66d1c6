package dev.dagctl.importer;

import dev.dagctl.account.inspect.SourceInspector;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.Messages;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.common.system.TextFile;
import dev.dagctl.definition.DefinitionLoader;
import dev.dagctl.definition.write.SourceFileEditor;
import dev.dagctl.kinds.SourceColumns;
import dev.dagctl.kinds.TableColumn;
import dev.dagctl.kinds.TableColumns;
import dev.dagctl.model.Finding;
import dev.dagctl.model.pipeline.DataObject;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes a project's {@code sources} from the account. Each existing source is updated in the file that has it. */
public final class SourceImporter {
    /** What happened to a table's entry. */
    public enum Outcome {
        ADDED,
        UPDATED,
        UNCHANGED,
        SKIPPED
    }

    /**
     * The result for one table.
     *
     * @param file empty if the table has no entry
     * @param details how its columns changed, or why it was skipped
     */
    public record ImportedSource(QualifiedName table, Outcome outcome, String file, List<String> details) {}

    private final Definition definition;
    private final Path directory;
    private final Map<Path, SourceFileEditor> editors = new LinkedHashMap<>();

    public SourceImporter(Definition definition, Path directory) {
        this.definition = definition;
        this.directory = directory;
    }

    /** Returns the file of the first source, which is where new ones go by default. */
    public Optional<Path> fileWithSources() {
        return definition.sources().stream()
                .findFirst()
                .map(source -> Path.of(locate(source).file()));
    }

    /** Updates the sources among these tables, and adds the others to the given file. */
    public List<ImportedSource> write(Transport transport, Collection<QualifiedName> tables, Path out) {
        SortedMap<QualifiedName, List<TableColumn>> actual = new SourceInspector(transport).columns(tables);
        Map<QualifiedName, DataObject> existing = SortedCollections.index(
                definition.sources().stream(), source -> source.spec().name());
        Map<String, List<TableColumn>> added = new LinkedHashMap<>();
        List<ImportedSource> results = new ArrayList<>();
        for (QualifiedName table : tables) {
            DataObject source = existing.get(table);
            List<TableColumn> columns = actual.get(table);
            if (columns == null) {
                results.add(new ImportedSource(
                        table,
                        Outcome.SKIPPED,
                        source == null ? "" : locate(source).file(),
                        List.of("it does not exist, or this role may not see it")));
            } else if (source == null) {
                added.put(shortName(table, editor(out)), columns);
                results.add(new ImportedSource(table, Outcome.ADDED, out.toString(), List.of()));
            } else {
                results.add(update(source, columns));
            }
        }
        if (!added.isEmpty()) {
            editor(out).add(added);
        }
        Map<Path, String> texts = new LinkedHashMap<>();
        editors.forEach((file, editor) -> texts.put(file, editor.text()));
        texts.forEach(TextFile::write);
        return results;
    }

    private ImportedSource update(DataObject source, List<TableColumn> actual) {
        QualifiedName table = source.spec().name();
        Finding.FileLocation place = locate(source);
        List<TableColumn> declared = TableColumns.of(source.spec());
        List<String> differences = SourceColumns.differences(declared, actual);
        if (differences.isEmpty()) {
            return new ImportedSource(table, Outcome.UNCHANGED, place.file(), differences);
        }
        return editor(Path.of(place.file())).update(place, declared, actual)
                ? new ImportedSource(table, Outcome.UPDATED, place.file(), differences)
                : new ImportedSource(
                        table,
                        Outcome.SKIPPED,
                        place.file(),
                        List.of("it uses a YAML anchor, a variable or a loop, so change it by hand: "
                                + Messages.list(differences)));
    }

    /** Leaves out the project's own database and schema, so that the name follows them into other environments. */
    private String shortName(QualifiedName table, SourceFileEditor file) {
        boolean inherits = !file.has(DefinitionLoader.DATABASE) || file.has(DefinitionLoader.SCHEMA);
        Set<SchemaName> schemas = definition.schemas();
        boolean sameDatabase = inherits
                && schemas.stream()
                        .allMatch(schema ->
                                schema.database().equals(table.schema().database()));
        int omitted = !sameDatabase ? 0 : schemas.equals(Set.of(table.schema())) ? 2 : 1;
        return Stream.of(table.schema().database(), table.schema().schema(), table.name())
                .skip(omitted)
                .map(Identifier::asWritten)
                .collect(Collectors.joining("."));
    }

    private Finding.FileLocation locate(DataObject source) {
        return definition
                .locations()
                .locate(source.spec().id(), new Finding.PropertyLocation("", 0, 0))
                .orElseThrow();
    }

    private SourceFileEditor editor(Path file) {
        return editors.computeIfAbsent(
                directory.resolve(file).normalize(),
                path -> new SourceFileEditor(file, Files.exists(path) ? TextFile.read(path) : ""));
    }
}
