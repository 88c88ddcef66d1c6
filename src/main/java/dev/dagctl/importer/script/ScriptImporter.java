package dev.dagctl.importer.script;

import dev.dagctl.common.DagctlException;
import dev.dagctl.common.Messages;
import dev.dagctl.common.system.TextFile;
import dev.dagctl.definition.write.VariablePlaceholders;
import dev.dagctl.importer.ImportInventory;
import dev.dagctl.kinds.DataKind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.sql.ScriptSplitter;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.SchemaName;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Replays scripts in order, as if in one session, and returns the objects that exist at the end. */
public final class ScriptImporter {
    private final VariablePlaceholders placeholders = new VariablePlaceholders();
    private final List<Finding> findings = new ArrayList<>();
    private final ScriptState state;

    private ScriptImporter(Path directory, List<Path> files, Optional<SchemaName> start, List<DataKind> kinds) {
        state = new ScriptState(placeholders, start);
        StatementDispatcher dispatcher = new StatementDispatcher(state, kinds);
        SnowSqlPreprocessor snowSql = new SnowSqlPreprocessor(placeholders);
        for (Path file : files) {
            ScriptLocation origin = new ScriptLocation(file, 1, findings);
            if (ScriptFiles.isUndo(file)) {
                origin.skip("the whole file, a Flyway undo script");
                continue;
            }
            try {
                String text = TextFile.read(directory.resolve(file));
                if (ScriptSplitter.split(text).isEmpty()) {
                    origin.warn("this file is empty, or holds only comments", "");
                }
                dispatcher.run(TemplateExpander.expand(text, placeholders, snowSql, origin), origin, 0);
            } catch (DagctlException unreadable) {
                findings.add(Finding.error(
                        unreadable.reason().replace(directory.resolve(file).toString(), file.toString()),
                        unreadable.hint().orElse("")));
            }
        }
        dispatcher.finish();
    }

    /** {@code paths} are files and folders, relative to {@code directory}. */
    public static ImportInventory replay(Path directory, List<Path> paths, Optional<SchemaName> start) {
        return replay(directory, paths, start, Kinds.DATA);
    }

    /** Imports only tasks and objects of these kinds. */
    public static ImportInventory replay(
            Path directory, List<Path> paths, Optional<SchemaName> start, List<DataKind> kinds) {
        List<Path> files = ScriptFiles.list(directory, paths);
        ScriptImporter importer = new ScriptImporter(directory, files, start, kinds);
        Optional<SchemaName> inferred = importer.state.inferredStartSchema();
        if (inferred.isPresent()) {
            importer = new ScriptImporter(directory, files, inferred, kinds);
            importer.findings.add(Finding.warning(
                    "the scripts are assumed to start in %s, the only schema that they name".formatted(inferred.get()),
                    "if they start in another, give it with --schema"));
        }
        return importer.inventory();
    }

    private ImportInventory inventory() {
        List<ObjectSpec> specs =
                state.objects().stream().map(ScriptState.CreatedObject::spec).toList();
        List<Identifier> suspended = specs.stream()
                .filter(task -> task.id().isTask()
                        && TaskKind.isSelfStartingRoot(task)
                        && !state.started().contains(task.id()))
                .map(task -> task.name().name())
                .toList();
        if (!suspended.isEmpty()) {
            findings.add(Finding.warning(
                    "the scripts do not leave these roots started, but a deploy that creates them would: "
                            + Messages.list(suspended),
                    "set enabled: false on a graph to keep it suspended"));
        }
        Map<ObjectId, String> locations = state.objects().stream()
                .collect(Collectors.toMap(
                        existing -> existing.spec().id(),
                        existing -> existing.location().toString()));
        return new ImportInventory(specs, locations, Set.of(), placeholders, findings);
    }
}
