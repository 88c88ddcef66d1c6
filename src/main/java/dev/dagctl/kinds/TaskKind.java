package dev.dagctl.kinds;

import static dev.dagctl.kinds.property.Property.Trait.CLAUSE;
import static dev.dagctl.kinds.property.Property.Trait.ON_CHILD_NODE;
import static dev.dagctl.kinds.property.Property.Trait.ON_GRAPH;
import static dev.dagctl.kinds.property.Property.Trait.ON_NODE;
import static dev.dagctl.kinds.property.Property.Trait.PARAMETER;
import static dev.dagctl.kinds.property.Property.Trait.SEPARATE_ALTER;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dagctl.common.Json;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.property.Property;
import dev.dagctl.kinds.property.ValueFormat;
import dev.dagctl.kinds.property.ValueFormats;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.ObjectType;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.model.result.Row;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.model.state.TaskState;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.lineage.Lineage;
import dev.dagctl.sql.lineage.ObjectReference;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The kind for tasks. Tasks are planned as whole graphs, so this kind has statements but no {@link DataKind#diff}. */
public final class TaskKind implements Kind, HasDependencies, HasDetails, Suspendable {
    public static final String WAREHOUSE = "warehouse";
    public static final String SCHEDULE = "schedule";
    public static final String WHEN = "when";
    public static final String BODY = "sql";
    /** The settings of a {@link NotifyTask}. They have no clause, and are stored inside the body. */
    public static final String NOTIFY = "notify";

    private static final String PARAMETERS = "parameters.";

    // spotless:off
    private static final List<Property> PROPERTIES = List.of(
        Property.of(WAREHOUSE,                 "WAREHOUSE",                                "warehouse",           ValueFormats.NAME,        ON_NODE),
        Property.of("serverless.initial_size", "USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE", "",                    ValueFormats.size(),      ON_NODE, PARAMETER),
        Property.of(SCHEDULE,                  "SCHEDULE",                                 "schedule",            ValueFormats.SCHEDULE,    ON_GRAPH),
        Property.of("config",                  "CONFIG",                                   "config",              ValueFormats.JSON_OBJECT, ON_GRAPH),
        Property.of("overlap",                 "OVERLAP_POLICY",                           "overlap_policy",
                ValueFormats.choice("none=NO_OVERLAP", "children=ALLOW_CHILD_OVERLAP", "all=ALLOW_ALL_OVERLAP"),                            ON_GRAPH),
        Property.of("timeout",                 "USER_TASK_TIMEOUT_MS",                     "",                    ValueFormats.TIMEOUT,     ON_GRAPH, ON_CHILD_NODE, PARAMETER),
        Property.of("suspend_after_failures",  "SUSPEND_TASK_AFTER_NUM_FAILURES",          "",                    ValueFormats.count(1_000_000), ON_GRAPH, PARAMETER),
        Property.of("error_integration",       "ERROR_INTEGRATION",                        "error_integration",   ValueFormats.NAME,        ON_GRAPH),
        Property.of("success_integration",     "SUCCESS_INTEGRATION",                      "success_integration", ValueFormats.NAME,        ON_GRAPH),
        Property.of(Property.COMMENT,          "COMMENT",                                  "comment",             ValueFormats.TEXT,        ON_NODE),
        Property.of("retries",                 "TASK_AUTO_RETRY_ATTEMPTS",                 "",                    ValueFormats.count(30),   ON_GRAPH, PARAMETER),
        Property.of("serverless.target_completion_interval", "TARGET_COMPLETION_INTERVAL", "target_completion_interval", ValueFormats.SCHEDULE, ON_NODE, SEPARATE_ALTER),
        Property.of("serverless.min_size",     "SERVERLESS_TASK_MIN_STATEMENT_SIZE",       "",                    ValueFormats.size(),      ON_NODE, PARAMETER, SEPARATE_ALTER),
        Property.of("serverless.max_size",     "SERVERLESS_TASK_MAX_STATEMENT_SIZE",       "",                    ValueFormats.size(),      ON_NODE, PARAMETER, SEPARATE_ALTER),
        Property.of(ObjectSpec.TASK_GRAPH,     "TASK GRAPH",                               "",                    ValueFormats.NAME,        Property.Trait.DERIVED),
            Property.of("execute_as_user",         "EXECUTE AS USER",                          "execute_as_user",     ValueFormats.NAME,        ON_NODE, CLAUSE),
        Property.of(WHEN,                      "WHEN",                                     "condition",           ValueFormats.SQL,         ON_GRAPH, ON_CHILD_NODE, CLAUSE),
        Property.of(BODY,                      "AS",                                       "definition",          ValueFormats.SQL,         ON_NODE, CLAUSE));
    // spotless:on

    /** Parameters that are case-sensitive text, even if they look like a number. */
    private static final Pattern TEXT_PARAMETERS =
            Pattern.compile("QUERY_TAG|TIMEZONE|S3_STAGE_VPCE_DNS_NAME|.*_FORMAT");

    private static final Set<String> SEPARATELY_ALTERED_PARAMETERS =
            Set.of("LOG_LEVEL", "USER_TASK_MINIMUM_TRIGGER_INTERVAL_IN_SECONDS");

    TaskKind() {}

    /** Whether this is a root with a schedule or a WHEN condition. Snowflake cannot resume a root that has neither. */
    public static boolean isSelfStartingRoot(ObjectSpec root) {
        return root.edges().isRoot()
                && (root.text(SCHEDULE).isPresent() || root.text(WHEN).isPresent());
    }

    @Override
    public Sql suspend(ObjectId task) {
        return Sql.of("ALTER %s SUSPEND", task.sql());
    }

    @Override
    public Sql resume(ObjectId task) {
        return Sql.of("ALTER %s RESUME", task.sql());
    }

    @Override
    public boolean isStarted(ObservedObject task) {
        return task.started();
    }

    @Override
    public ObjectType type() {
        return ObjectType.TASK;
    }

    @Override
    public List<Property> properties() {
        return PROPERTIES;
    }

    @Override
    public Property property(String key) {
        if (key.equals(NOTIFY)) {
            return Property.of(NOTIFY, "", "", ValueFormats.JSON_OBJECT, CLAUSE);
        }
        return key.startsWith(PARAMETERS)
                ? sessionParameter(key.substring(PARAMETERS.length()))
                : Kind.super.property(key);
    }

    /** A parameter with no YAML key of its own is an entry of {@code parameters}. */
    @Override
    public Optional<Property> parameter(String name) {
        return Kind.super.parameter(name).or(() -> Optional.of(sessionParameter(name.toUpperCase(Locale.ROOT))));
    }

    private static Property sessionParameter(String name) {
        ValueFormat format = TEXT_PARAMETERS.matcher(name).matches() ? ValueFormats.TEXT : ValueFormats.SCALAR;
        return SEPARATELY_ALTERED_PARAMETERS.contains(name)
                ? Property.of(PARAMETERS + name, name, "", format, ON_NODE, PARAMETER, SEPARATE_ALTER)
                : Property.of(PARAMETERS + name, name, "", format, ON_NODE, PARAMETER);
    }

    @Override
    public ObjectSpec normalized(ObjectSpec task) {
        return NotifyTask.unwrapped(task);
    }

    @Override
    public ObjectSpec keepEquivalentValues(ObjectSpec observed, ObjectSpec desired) {
        return GateTask.keepEquivalentBody(observed, RefreshTask.keepEquivalentBody(observed, desired));
    }

    @Override
    public Optional<HasDetails.Query> details(ObservedObject listed) {
        return Optional.of(ShowRowReader.parameters(this, listed));
    }

    @Override
    public ShowListing listing() {
        return ShowListing.of(
                type(),
                "created_on",
                "owner",
                "id",
                "state",
                "warehouse",
                "schedule",
                "config",
                "definition",
                "condition",
                "error_integration",
                "predecessors",
                "task_relations",
                "last_suspended_on",
                "last_suspended_reason");
    }

    @Override
    public List<String> privileges() {
        return List.of("MONITOR", "OPERATE");
    }

    /** Reads the edges in a row of SHOW TASKS or SHOW COMMITTED TASKS. */
    static TaskEdges edges(Row row) {
        SchemaName schema = row.qualifiedName().schema();
        Function<JsonNode, QualifiedName> task = name -> schema.resolve(Identifier.parsePath(name.asText()));
        JsonNode relations = Json.parse(row.text("task_relations"));
        JsonNode listed = Json.parse(row.text("predecessors"));
        JsonNode parents = listed.isArray() ? listed : relations.path("Predecessors");
        return new TaskEdges(
                SortedCollections.set(parents.valueStream().map(task)),
                relations.hasNonNull("FinalizedRootTask") ? task.apply(relations.path("FinalizedRootTask")) : null);
    }

    @Override
    public ObservedObject read(Row row) {
        JsonNode relations = Json.parse(row.text("task_relations"));
        String state = row.text("state").toLowerCase(Locale.ROOT);
        ObjectSpec object = normalized(ShowRowReader.read(this, row, edges(row)));
        if (!relations.path("TaskGraph").asText("").isEmpty()) {
            QualifiedName graph = object.name()
                    .schema()
                    .resolve(Identifier.parsePath(relations.path("TaskGraph").asText()));
            object = ShowRowReader.with(
                    object, Map.of(ObjectSpec.TASK_GRAPH, graph.name().name()));
        }
        // An unknown state could mean that the task is running, so such a task is not safe to change.
        boolean readable = object.text(BODY).isPresent() && (state.equals("started") || state.equals("suspended"));
        String graphObject = relations
                .path("TaskGraph")
                .asText(relations.path("FinalizedGraph").asText(""));
        return new ObservedObject(
                object,
                row.text("owner"),
                readable,
                new TaskState(
                        row.text("id"),
                        state.equals("started"),
                        row.text("last_suspended_reason"),
                        row.instant("last_suspended_on").map(Instant::toString).orElse(""),
                        graphObject));
    }

    @Override
    public String sqlKey() {
        return BODY;
    }

    @Override
    public Lineage lineage(ObjectSpec task) {
        return Lineage.of(
                SignalTasks.withoutSignals(task).text(BODY).orElse(""),
                task.name().schema());
    }

    @Override
    public boolean bindsEarly(ObjectSpec task) {
        return false;
    }

    @Override
    public SortedSet<ObjectReference> references(ObjectSpec task) {
        SchemaName schema = task.name().schema();
        return SortedCollections.set(Stream.concat(
                lineage(task).references().stream(),
                Lineage.ofExpression(task.text(WHEN).orElse(""), schema).references().stream()));
    }

    @Override
    public Sql create(ObjectSpec task) {
        return statement(Sql.of("CREATE"), task, property -> true);
    }

    /** The statement that unsets removed properties, and changed ones whose old values might conflict with the new. */
    public Optional<Sql> unsetObsolete(ObjectSpec observed, ObjectSpec desired) {
        List<Property> obsolete = DdlClauses.changedKeys(observed, desired).stream()
                .filter(key -> observed.text(key).isPresent())
                .map(this::property)
                .filter(property -> !property.is(CLAUSE) && !property.key().equals(Property.COMMENT))
                .filter(property ->
                        property.is(SEPARATE_ALTER) || !desired.properties().containsKey(property.key()))
                .toList();
        return obsolete.isEmpty() ? Optional.empty() : Optional.of(DdlClauses.unset(observed.id(), obsolete));
    }

    /** The CREATE OR ALTER statements for an existing task, to run after {@link #unsetObsolete}. */
    public List<Sql> alter(ObjectSpec task) {
        Sql createOrAlter = statement(Sql.of("CREATE OR ALTER"), task, property -> !property.is(SEPARATE_ALTER));
        return Stream.concat(Stream.of(createOrAlter), DdlClauses.separateAlter(task).stream())
                .toList();
    }

    public static Sql names(Collection<QualifiedName> tasks) {
        return Sql.join(", ", tasks.stream().map(Sql::name).toList());
    }

    private static Sql statement(Sql verb, ObjectSpec task, Predicate<Property> stated) {
        List<Sql> lines =
                new ArrayList<>(List.of(Sql.of("%s %s", verb, task.id().sql())));
        lines.addAll(DdlClauses.of(task, stated.and(property -> !property.is(CLAUSE))));
        QualifiedName finalizes = task.edges().finalizes();
        if (finalizes != null) {
            lines.add(Sql.of("FINALIZE = %s", Sql.name(finalizes)));
        }
        if (!task.edges().after().isEmpty()) {
            lines.add(Sql.of("AFTER %s", names(task.edges().after())));
        }
        lines.addAll(DdlClauses.of(NotifyTask.wrapped(task), property -> property.is(CLAUSE)));
        return Sql.join("\n  ", lines);
    }
}
