package dev.dagctl.definition;

import dev.dagctl.common.Durations;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.definition.generated.GraphBuilder;
import dev.dagctl.definition.generated.GraphChain;
import dev.dagctl.definition.generated.GraphFile;
import dev.dagctl.definition.generated.NotifyFinalizer;
import dev.dagctl.definition.generated.TaskGenerators;
import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.definition.source.LoadRequest;
import dev.dagctl.definition.source.LocatedText;
import dev.dagctl.definition.source.SourceFile;
import dev.dagctl.definition.source.SourceFiles;
import dev.dagctl.definition.source.SourceRange;
import dev.dagctl.definition.tests.TestReader;
import dev.dagctl.definition.tests.TestSuite;
import dev.dagctl.definition.yaml.ReadContext;
import dev.dagctl.definition.yaml.VariableSubstitution;
import dev.dagctl.definition.yaml.YamlEntry;
import dev.dagctl.definition.yaml.YamlFields;
import dev.dagctl.definition.yaml.YamlNode;
import dev.dagctl.definition.yaml.YamlReader;
import dev.dagctl.kinds.DataKind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.ObjectIndex;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.FormerNames;
import dev.dagctl.model.pipeline.Definition;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.pipeline.RowMatching;
import dev.dagctl.model.pipeline.TableCheck;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Loads and validates a definition from its YAML and SQL files. */
public final class DefinitionLoader {
    public static final String PROJECT = "project";
    public static final String DATABASE = "database";
    public static final String SCHEMA = "schema";
    private static final String ROLE = "role";
    private static final String ACCOUNT = "account";
    public static final String GRAPHS = "graphs";
    private static final String CHECKS = "checks";
    private static final String KEEP_BACKUPS = "keep_backups";
    /** The top-level keys whose content belongs to the file's schema. */
    private static final List<String> SECTIONS = Stream.concat(
                    Stream.of(GRAPHS, CHECKS), Kinds.DATA.stream().map(DataKind::section))
            .toList();

    private static final List<String> NOT_IN_HEADER = Stream.concat(
                    SECTIONS.stream(), Stream.of(TestReader.TESTS, TestReader.SUBSTITUTES))
            .toList();

    public static final List<String> KEYS = Stream.concat(
                    Stream.of(
                            PROJECT,
                            DATABASE,
                            SCHEMA,
                            RenameReader.MOVED_FROM,
                            KEEP_BACKUPS,
                            NotifyFinalizer.KEY,
                            TaskKind.WAREHOUSE,
                            ROLE,
                            ACCOUNT,
                            EnvironmentReader.VARS,
                            EnvironmentReader.ENVIRONMENTS,
                            TestReader.TESTS,
                            TestReader.SUBSTITUTES,
                            SourceReader.KEY),
                    SECTIONS.stream())
            .toList();

    /**
     * The result of loading.
     *
     * @param definition empty if any diagnostic is an error
     * @param diagnostics sorted by file and line
     */
    public record LoadResult(Optional<Definition> definition, List<Finding> diagnostics, TestSuite tests) {}

    private final LoadRequest request;
    private final FindingCollector diagnostics = new FindingCollector();
    private final ReadContext context;
    private final EnvironmentReader environments;
    private final TestReader tests;
    private final DeclarationRegistry registry = new DeclarationRegistry(diagnostics);

    private DefinitionLoader(LoadRequest request) {
        this.request = request;
        context = new ReadContext(
                diagnostics,
                new VariableSubstitution(request, diagnostics),
                new SourceFiles(request.directory(), diagnostics));
        environments = new EnvironmentReader(request.environment(), diagnostics, context.variables());
        tests = new TestReader(environments::excludes);
    }

    /** Reports mistakes as diagnostics. Throws a {@code DagctlException} only if there are no files to read. */
    public static LoadResult load(LoadRequest request) {
        DefinitionLoader loader = new DefinitionLoader(request);
        try {
            Optional<Definition> definition = loader.definition(loader.documents(UnaryOperator.identity()), true)
                    .filter(unused -> !loader.diagnostics.hasErrors());
            return new LoadResult(definition, loader.diagnostics.sorted(), loader.tests.suite());
        } catch (FindingCollector.TooManyErrorsException stopped) {
            return new LoadResult(Optional.empty(), loader.diagnostics.sorted(), TestSuite.EMPTY);
        }
    }

    /**
     * Loads only the header, ignoring mistakes in graphs, checks and objects. Returns empty if the header is invalid.
     */
    public static Optional<ProjectHeader> loadHeader(LoadRequest request) {
        DefinitionLoader loader = new DefinitionLoader(request);
        try {
            List<YamlEntry> documents =
                    loader.documents(source -> ProjectHeaderReader.withoutBrokenSections(source, NOT_IN_HEADER));
            return loader.definition(documents, false)
                    .filter(unused -> !loader.diagnostics.hasErrors())
                    .map(definition -> new ProjectHeader(definition, ProjectHeaderReader.warehouses(documents)));
        } catch (FindingCollector.TooManyErrorsException stopped) {
            return Optional.empty();
        }
    }

    private Optional<Definition> definition(List<YamlEntry> documents, boolean withSections) {
        // A key whose value is a null variable is omitted, so the fields are read again once variables are known.
        if (!environments.read(documents.stream().map(DefinitionLoader::fields).toList())) {
            return Optional.empty();
        }
        List<YamlFields> files =
                documents.stream().map(DefinitionLoader::fields).toList();
        String project = sharedValue(files, PROJECT, DeclarationRegistry::parseLabel, String::equalsIgnoreCase)
                .orElse(Definition.DEFAULT_PROJECT);
        Optional<Identifier> role = sharedValue(files, ROLE, Identifier::parse, Identifier::equals);
        Optional<String> account =
                sharedValue(files, ACCOUNT, DeclarationRegistry::parseLabel, String::equalsIgnoreCase);

        // A node's lineage follows views, streams and routines, so those are read from all files first.
        Map<YamlFields, InheritedSettings> settingsByFile = new LinkedHashMap<>();
        List<SchemaName> schemas = new ArrayList<>();
        SortedMap<SchemaName, Duration> keepBackups = new TreeMap<>();
        for (YamlFields file : files) {
            file.get(NotifyFinalizer.KEY)
                    .filter(unused -> withSections && !file.has(GRAPHS))
                    .ifPresent(NotifyFinalizer::reportUnusedDefault);
            if (entryNeedingSchema(file).isPresent()) {
                SchemaName schema = new SchemaName(name(file, DATABASE), name(file, SCHEMA));
                InheritedSettings inherited = new InheritedSettings(
                                project,
                                schema,
                                registry.renames().readMove(file, schema),
                                schema,
                                null,
                                new ObjectIndex(Stream.empty()))
                        .withWarehouseOf(file);
                if (!isOnlyForTests(file)) {
                    schemas.add(schema);
                }
                file.get(KEEP_BACKUPS)
                        .flatMap(entry -> entry.parse("invalid-value", Durations::parse))
                        .ifPresent(period ->
                                keepBackups.merge(schema, period, BinaryOperator.maxBy(Comparator.naturalOrder())));
                if (withSections) {
                    settingsByFile.put(file, inherited);
                    new ObjectReader(inherited, environments, registry, diagnostics).read(file);
                }
            }
        }
        ObjectIndex index = new ObjectIndex(registry.declarations().stream().map(DeclaredObject::spec));
        StreamConsumerCheck consumers = new StreamConsumerCheck(diagnostics);
        List<GraphReader> readers = new ArrayList<>();
        List<RuleReader.PendingCheck> pendingChecks = new ArrayList<>();
        settingsByFile.forEach((file, own) -> {
            InheritedSettings inherited = own.withIndex(index);
            GraphFile graphFile = new GraphFile(file, Objects.requireNonNullElse(request.environment(), ""));
            environments
                    .declarations(file, GRAPHS)
                    .entries()
                    .forEach(graph -> GraphReader.read(graphFile, graph, inherited, environments, registry)
                            .ifPresent(readers::add));
            pendingChecks.addAll(new RuleReader(inherited, environments, diagnostics, new TableUsage(index))
                    .read(environments.declarations(file, CHECKS).entries()));
        });
        // A node may refresh the table of a node in any graph, so edges are resolved after all nodes are read.
        ObjectIndex tables = new ObjectIndex(Stream.concat(
                registry.declarations().stream().map(DeclaredObject::spec),
                readers.stream().flatMap(GraphReader::tables)));
        List<Supplier<GraphReader.PendingGraph>> pendingGraphs = readers.stream()
                .flatMap(reader -> reader.resolveEdges(tables, consumers).stream())
                .toList();
        ObjectReferenceCheck declarations = new ObjectReferenceCheck(registry.declarations(), diagnostics);
        declarations.check();
        consumers.check(declarations);
        registry.checkRefreshOwners();
        List<GraphReader.PendingGraph> unfinished =
                pendingGraphs.stream().map(Supplier::get).toList();
        List<GraphBuilder> builders =
                unfinished.stream().map(GraphReader.PendingGraph::builder).toList();
        TaskGenerators.generate(builders);
        List<Graph> graphs =
                unfinished.stream().map(GraphReader.PendingGraph::finish).toList();
        FormerNames formerNames = GraphChain.withSignals(registry.checkFormerNames(), graphs);
        List<TableCheck> checks = RuleReader.complete(pendingChecks, registry, diagnostics);
        SortedMap<QualifiedName, RowMatching> rowMatching = registry.rowMatching(graphs);
        List<DeclaredObject> everything = Stream.concat(declarations.all().stream(), registry.tasks().stream())
                .toList();
        ReplacedTableCheck.check(everything, diagnostics);
        if (withSections) {
            for (YamlFields file : files) {
                InheritedSettings settings = settingsByFile.get(file);
                tests.read(file, settings == null ? null : settings.schema());
            }
        }
        SourceReader sources = new SourceReader(environments, diagnostics, schemas);
        if (withSections) {
            files.forEach(file -> sources.read(file, tables));
        }
        new BareNameCheck(graphs, diagnostics)
                .check(
                        Stream.concat(everything.stream(), sources.declarations().stream())
                                .toList(),
                        Stream.concat(pendingChecks.stream(), readers.stream().flatMap(GraphReader::gates))
                                .toList());
        if (withSections && !diagnostics.hasErrors()) {
            context.variables().reportUnused();
        }
        boolean wholeFolder = request.paths().stream().allMatch(context.sources()::isFolder);
        return Optional.of(new Definition(
                project,
                wholeFolder,
                SortedCollections.set(schemas),
                graphs,
                role.orElse(null),
                account.orElse(null),
                checks,
                Stream.concat(
                                declarations.objects().stream(),
                                builders.stream().flatMap(graph -> graph.objects().stream()))
                        .toList(),
                sources.sources(),
                formerNames,
                rowMatching,
                keepBackups,
                new DefinitionSourceLocator(
                        Stream.concat(everything.stream(), sources.declarations().stream())
                                .toList(),
                        registry.ruleLocations())));
    }

    private List<YamlEntry> documents(UnaryOperator<SourceFile> prepare) {
        List<YamlEntry> documents = new ArrayList<>();
        for (Path file : context.sources().yamlFiles(request.paths())) {
            YamlNode document = context.sources()
                    .readYaml(file)
                    .map(prepare)
                    .flatMap(source -> YamlReader.read(source, diagnostics))
                    .orElse(null);
            if (document instanceof YamlNode.Mapping) {
                documents.add(new YamlEntry(LocatedText.of(document.location().source()), document, context));
            } else if (document == null) {
                context.variables().markIncomplete();
            } else if (document.isNull()) {
                diagnostics.warning(
                        "empty-file",
                        document.location(),
                        "this file is empty, or contains only comments",
                        "restore what it declared, or delete it");
            } else {
                diagnostics.error(
                        "wrong-type",
                        document.location(),
                        "this file is not a definition",
                        "a definition is a map with database, schema and graphs");
            }
        }
        return documents;
    }

    private static YamlFields fields(YamlEntry document) {
        return YamlFields.of(document, KEYS);
    }

    /** Reads a value that applies to the whole definition, and reports files that disagree about it. */
    private <T> Optional<T> sharedValue(
            List<YamlFields> files, String key, Function<String, T> parser, BiFunction<T, T, Boolean> same) {
        Map.Entry<T, SourceRange> first = null;
        for (YamlEntry entry :
                files.stream().flatMap(file -> file.get(key).stream()).toList()) {
            T value = entry.parse("invalid-name", parser).orElse(null);
            if (value != null && first == null) {
                first = Map.entry(value, entry.value().location());
            } else if (value != null && first != null && !same.apply(first.getKey(), value)) {
                diagnostics.error(
                        "conflict",
                        entry.value().location(),
                        "a definition has one %s, and %s names \"%s\"".formatted(key, first.getValue(), first.getKey()),
                        "use the same value, or keep these files in folders that are deployed separately");
            }
        }
        return Optional.ofNullable(first).map(Map.Entry::getKey);
    }

    /** Such a file's schema only resolves its names. It must not widen the scope of a deploy. */
    private static boolean isOnlyForTests(YamlFields file) {
        return (file.has(TestReader.TESTS) || file.has(TestReader.SUBSTITUTES))
                && Stream.concat(SECTIONS.stream(), Stream.of(RenameReader.MOVED_FROM, KEEP_BACKUPS))
                        .noneMatch(file::has);
    }

    private static Optional<YamlEntry> entryNeedingSchema(YamlFields file) {
        return SECTIONS.stream()
                .flatMap(section -> file.get(section).stream())
                .findFirst()
                .or(() -> file.get(SCHEMA))
                .or(() -> file.get(RenameReader.MOVED_FROM))
                .or(() -> file.get(KEEP_BACKUPS));
    }

    private Identifier name(YamlFields file, String key) {
        YamlEntry needing = entryNeedingSchema(file).orElseThrow();
        if (!file.has(key)) {
            needing.error(
                    "missing-key", "this file does not name its " + key, "add \"%s: NAME\" at the top".formatted(key));
        }
        // Each file gets its own placeholder, so that files with no schema do not seem to declare the same objects.
        return file.get(key)
                .flatMap(entry -> entry.parse("invalid-name", Identifier::parse))
                .orElseGet(() -> new Identifier("<%s of %s>"
                        .formatted(key, needing.key().location().source().path())));
    }
}
