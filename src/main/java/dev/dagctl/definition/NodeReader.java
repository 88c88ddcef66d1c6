package dev.dagctl.definition;

import static dev.dagctl.kinds.property.Property.Trait.ON_CHILD_NODE;
import static dev.dagctl.kinds.property.Property.Trait.ON_GRAPH;
import static dev.dagctl.kinds.property.Property.Trait.ON_NODE;

import dev.dagctl.common.SortedCollections;
import dev.dagctl.definition.source.FindingCollector;
import dev.dagctl.definition.source.LocatedText;
import dev.dagctl.definition.source.SourceRange;
import dev.dagctl.definition.yaml.LoopExpander;
import dev.dagctl.definition.yaml.YamlEntry;
import dev.dagctl.definition.yaml.YamlFields;
import dev.dagctl.kinds.CodeBundleKind;
import dev.dagctl.kinds.DynamicTableKind;
import dev.dagctl.kinds.Kinds;
import dev.dagctl.kinds.RefreshTask;
import dev.dagctl.kinds.TaskKind;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Reads one node: its body, its compute, and the tables that it reads and writes. */
public final class NodeReader {
    public static final String AFTER = "after";
    public static final String WAIT_FOR = "wait_for";
    public static final String FINALIZER = "finalizer";
    public static final String TASK_NAME = "task_name";
    public static final String DYNAMIC_TABLE = "dynamic_table";
    public static final String TABLE_SCHEMA = "table_schema";
    public static final String GATE = "gate";
    public static final String READS = "reads";
    public static final String WRITES = "writes";

    private static final String NOTEBOOK = "notebook";
    private static final String ENTRYPOINT = "entrypoint";
    private static final String ARGUMENTS = "arguments";
    private static final String PARAMETERS = "parameters";
    private static final List<String> BODIES = List.of(DYNAMIC_TABLE, TaskKind.BODY, NOTEBOOK, GATE);
    private static final List<String> TASK_KEYS = PropertyValues.keys(Kinds.TASK, ON_NODE);
    /** A key such as {@code comment} applies to both the task and the table. With this prefix, only to the table. */
    public static final String TABLE_ONLY = "table_";

    private static final List<String> TABLE_KEYS = Stream.concat(
                    PropertyValues.keys(Kinds.DYNAMIC_TABLE, ON_NODE).stream(), GovernanceReader.OBJECT_KEYS.stream())
            .map(key -> TASK_KEYS.contains(key) ? TABLE_ONLY + key : key)
            .toList();

    public static final SortedSet<String> KEYS = SortedCollections.set(Stream.of(
                    BODIES,
                    List.of(
                            LoopExpander.FOR_EACH,
                            AFTER,
                            WAIT_FOR,
                            FINALIZER,
                            TASK_NAME,
                            TABLE_SCHEMA,
                            READS,
                            WRITES,
                            GrantReader.KEY,
                            PARAMETERS,
                            ENTRYPOINT,
                            ARGUMENTS,
                            TaskConditionBuilder.ON_STREAM,
                            EnvironmentReader.ONLY_IN,
                            RenameReader.RENAMED_FROM),
                    RowMatchingReader.KEYS,
                    TASK_KEYS,
                    PropertyValues.keys(Kinds.TASK, ON_CHILD_NODE),
                    TABLE_KEYS)
            .flatMap(List::stream)
            .toList());

    private final InheritedSettings inherited;
    private final EnvironmentReader environments;
    private final FindingCollector diagnostics;
    private final SqlTextCheck sqlChecks;

    NodeReader(InheritedSettings inherited, EnvironmentReader environments, FindingCollector diagnostics) {
        this.inherited = inherited;
        this.environments = environments;
        this.diagnostics = diagnostics;
        this.sqlChecks = new SqlTextCheck(diagnostics);
    }

    ParsedNode read(YamlEntry node, Identifier name, int position) {
        YamlFields fields = YamlFields.of(node, KEYS, NodeReader::misplaced);
        PropertyValues task = new PropertyValues(Kinds.TASK, inherited.schema(), diagnostics);
        TableUsage usage = new TableUsage(inherited.index());
        boolean finalizer =
                fields.get(FINALIZER).flatMap(YamlEntry::booleanValue).orElse(fields.has(FINALIZER));
        if (environments.excludes(fields)) {
            return new ParsedNode(
                    position,
                    node.key(),
                    name,
                    fields,
                    name,
                    task,
                    null,
                    inherited.schema(),
                    List.of(),
                    List.of(),
                    usage,
                    Map.of(),
                    finalizer,
                    true);
        }
        requireOneBody(node, fields);
        task.read(fields, ON_NODE);
        task.read(fields, ON_CHILD_NODE);
        TaskParameterReader.read(fields.entries(PARAMETERS), task, diagnostics);
        TaskComputeResolver.read(fields, inherited, task, diagnostics);

        SchemaName tableSchema = inherited.withTableSchemaOf(fields).tableSchema();
        PropertyValues table = fields.get(DYNAMIC_TABLE)
                .map(query -> table(node, query, fields, tableSchema))
                .orElse(null);
        Optional<LocatedText> sql = table == null
                ? task.sql(TaskKind.BODY).filter(sqlChecks::isBody)
                : table.sql(DynamicTableKind.QUERY)
                        .filter(query -> DynamicTableKind.isCustom(query.value()) || sqlChecks.isQuery(query));
        sql.ifPresent(text -> usage.addSql(text, table == null ? inherited.schema() : tableSchema));
        List<RuleReader.PendingCheck> gate = new RuleReader(inherited, environments, diagnostics, usage)
                .read(environments.declarations(fields, GATE).entries());
        fields.get(GATE)
                .filter(YamlEntry::isEmptyMap)
                .ifPresent(empty -> empty.error("missing-key", "this gate has no rules", "write TABLE: {min_rows: 1}"));
        fields.get(NOTEBOOK).ifPresent(notebook -> readNotebook(notebook, fields, task));
        if (fields.has(NOTEBOOK)) {
            usage.addUnknown();
        } else if (sql.isEmpty() && !fields.has(GATE)) {
            usage.addUnreadable();
        }
        rejectUnlessBodyIs(DYNAMIC_TABLE, TABLE_KEYS, fields);
        rejectUnlessBodyIs(DYNAMIC_TABLE, List.of(TABLE_SCHEMA), fields);
        rejectUnlessBodyIs(NOTEBOOK, List.of(ENTRYPOINT, ARGUMENTS), fields);
        if (table != null) {
            QualifiedName tableName = tableSchema.object(name);
            task.set(TaskKind.BODY, DynamicTableKind.refreshBody(tableName));
            if (sql.filter(query -> DynamicTableKind.isCustom(query.value())).isPresent()) {
                usage.remove(tableSchema.object(DynamicTableKind.SELF));
            }
            usage.addRefresh(tableName, node.key().location());
            usage.markWritesKnown();
        }
        task.sql(TaskKind.WHEN).ifPresent(usage::addCondition);
        Map<QualifiedName, SourceRange> conditionStreams =
                TaskConditionBuilder.read(fields, inherited, task, diagnostics);
        conditionStreams.forEach(usage::addRead);
        readDeclaredUsage(fields, usage);
        return new ParsedNode(
                position,
                node.key(),
                name,
                fields,
                taskName(node, name, fields),
                task,
                table,
                tableSchema,
                GrantReader.read(
                        fields,
                        table == null ? List.of(Kinds.TASK) : List.of(Kinds.TASK, Kinds.DYNAMIC_TABLE),
                        "node",
                        diagnostics),
                gate,
                usage,
                conditionStreams,
                finalizer,
                false);
    }

    private static Optional<Finding> misplaced(String key) {
        if (PropertyValues.keys(Kinds.TASK, ON_GRAPH).contains(key) || key.equals(TaskKind.NOTIFY)) {
            return Optional.of(Finding.error(
                            "\"%s\" is set on the graph, not on a node".formatted(key), "move it up, beside \"nodes\"")
                    .withCode("misplaced-key"));
        }
        if (key.equals("target_lag")) {
            return Optional.of(Finding.error(
                            "a node's table is refreshed by its task, so it has no target lag",
                            "remove it and give the graph a schedule, or move the table under dynamic_tables")
                    .withCode("two-owners"));
        }
        return Optional.empty();
    }

    private static void requireOneBody(YamlEntry node, YamlFields fields) {
        List<YamlEntry> bodies =
                BODIES.stream().flatMap(key -> fields.get(key).stream()).toList();
        if (bodies.isEmpty() && fields.allKeysKnown()) {
            node.error(
                    "missing-key",
                    "node \"%s\" has nothing to run".formatted(node.name()),
                    "give it one of: " + String.join(", ", BODIES));
        } else if (bodies.size() > 1) {
            bodies.get(1)
                    .error(
                            "conflict",
                            "a node has \"%s\" or \"%s\", not both"
                                    .formatted(
                                            bodies.get(0).name(), bodies.get(1).name()),
                            "split it into two nodes");
        }
    }

    private PropertyValues table(YamlEntry node, YamlEntry query, YamlFields fields, SchemaName schema) {
        PropertyValues table = new PropertyValues(Kinds.DYNAMIC_TABLE, schema, diagnostics);
        PropertyValue warehouse = inherited.warehouse();
        if (warehouse != null) {
            table.set(DynamicTableKind.WAREHOUSE, warehouse);
        } else if (!fields.has(DynamicTableKind.WAREHOUSE) && !fields.has(TABLE_ONLY + DynamicTableKind.WAREHOUSE)) {
            node.error(
                    "missing-key",
                    "the dynamic table \"%s\" has no warehouse".formatted(node.name()),
                    "a refresh needs one even if the task is serverless; set \"warehouse\" on the graph or the file");
        }
        table.read(fields, ON_NODE);
        Kinds.DYNAMIC_TABLE
                .properties()
                .forEach(property ->
                        fields.get(TABLE_ONLY + property.key()).ifPresent(entry -> table.read(property, entry)));
        table.read(Kinds.DYNAMIC_TABLE.property(DynamicTableKind.QUERY), query);
        table.readColumnMap();
        table.readGovernance(fields);
        return table;
    }

    private void readDeclaredUsage(YamlFields fields, TableUsage usage) {
        fields.get(READS).ifPresent(reads -> {
            eachTable(reads, usage::addRead);
            usage.markReadsKnown();
        });
        fields.get(WRITES).ifPresent(writes -> {
            eachTable(writes, usage::addWrite);
            usage.markWritesKnown();
        });
    }

    private void eachTable(YamlEntry tables, BiConsumer<QualifiedName, SourceRange> action) {
        tables.list()
                .forEach(text -> diagnostics
                        .parse("invalid-name", text, inherited::resolve)
                        .ifPresent(table -> action.accept(table, text.location())));
    }

    private static Identifier taskName(YamlEntry node, Identifier name, YamlFields fields) {
        Identifier usual = fields.has(DYNAMIC_TABLE) ? RefreshTask.defaultName(name) : name;
        if (usual.name().length() > Identifier.MAX_LENGTH && !fields.has(TASK_NAME)) {
            node.error(
                    "invalid-name",
                    "with REFRESH_ before it, this name is too long for a task",
                    "shorten it, or set task_name");
        }
        return fields.get(TASK_NAME)
                .flatMap(entry -> entry.parse("invalid-name", Identifier::parse))
                .orElse(usual);
    }

    private void readNotebook(YamlEntry notebook, YamlFields fields, PropertyValues task) {
        if (!fields.has(ENTRYPOINT) && fields.allKeysKnown()) {
            notebook.error(
                    "missing-key",
                    "a notebook node needs the file to run",
                    "add entrypoint: FILE.ipynb, from the top of the bundle");
        }
        List<String> arguments = fields.get(ARGUMENTS).map(YamlEntry::list).orElse(List.of()).stream()
                .map(LocatedText::value)
                .toList();
        notebook.parse("invalid-name", inherited::resolve)
                .ifPresent(bundle -> fields.get(ENTRYPOINT)
                        .flatMap(YamlEntry::text)
                        .ifPresent(file ->
                                task.set(TaskKind.BODY, CodeBundleKind.runBody(bundle, file.value(), arguments))));
    }

    private static void rejectUnlessBodyIs(String body, List<String> keys, YamlFields fields) {
        if (!fields.has(body)) {
            keys.forEach(key -> fields.get(key)
                    .ifPresent(entry -> entry.error(
                            "misplaced-key", "only a %s node has \"%s\"".formatted(body, key), "remove it")));
        }
    }
}
