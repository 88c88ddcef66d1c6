package dev.dagctl.kinds;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dagctl.common.Dag;
import dev.dagctl.common.Json;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.kinds.property.Property;
import dev.dagctl.model.object.ObjectId;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.ObjectType;
import dev.dagctl.model.object.OwnershipMarker;
import dev.dagctl.model.object.TaskEdges;
import dev.dagctl.model.result.Row;
import dev.dagctl.model.state.GraphObject;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.model.state.TaskState;
import dev.dagctl.sql.ScriptSplitter;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.parse.DdlParser;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Reads a TASK GRAPH object into its member tasks, as the inverse of {@link GraphObjectDdl}. The root gets the object's
 * settings and state, the finalizer gets its edge, and every other member counts as started, since members always run.
 */
public final class GraphObjectReader {
    public static final List<String> GRAPH_COLUMNS = List.of(
            "name",
            "database_name",
            "schema_name",
            "id",
            "comment",
            "state",
            "schedule",
            "config",
            "condition",
            "error_integration",
            "task_defaults",
            "has_pending_changes",
            "last_suspended_on",
            "last_suspended_reason");
    public static final List<String> COMMITTED_COLUMNS =
            List.of("name", "database_name", "schema_name", "graph_id", "version", "predecessors", "task_relations");

    /** The values that Snowflake uses when a count is not set, and that GET_DDL may print all the same. */
    private static final Map<String, String> DEFAULT_COUNTS = Map.of("retries", "0", "suspend_after_failures", "10");

    private final Row graph;
    private final Map<ObjectId, Row> committed;
    private final JsonNode defaults;

    /** Takes a row of SHOW TASK GRAPHS, and the rows of SHOW COMMITTED TASKS for its schema. */
    public GraphObjectReader(Row graph, Collection<Row> committedTasks) {
        this.graph = graph;
        this.committed = SortedCollections.index(
                committedTasks.stream().filter(task -> task.text("graph_id").equals(graph.text("id"))),
                task -> ObjectId.task(task.qualifiedName()));
        this.defaults = Json.parse(graph.text("task_defaults"));
    }

    /** Returns, for each listed root of a TASK GRAPH object, its members as SHOW TASKS has them, the root first. */
    public static List<List<ObservedObject>> membersIn(List<ObservedObject> tasks) {
        List<ObservedObject> roots = tasks.stream()
                .filter(task -> task.spec().graphObject().isPresent())
                .toList();
        if (roots.isEmpty()) {
            return List.of();
        }
        Map<ObjectId, ObservedObject> byId = SortedCollections.index(tasks.stream(), ObservedObject::id);
        Function<ObjectId, ObservedObject> task = id -> Objects.requireNonNull(byId.get(id));
        Dag<ObjectId> dag =
                Dag.of(byId.keySet(), id -> task.apply(id).spec().edges().prerequisites());
        return roots.stream()
                .map(root -> Stream.of(
                                Stream.of(root),
                                dag.descendants(root.id()).stream().map(task),
                                tasks.stream()
                                        .filter(other -> isFinalizerOf(root, other))
                                        .map(finalizer -> finalizer.with(finalizer
                                                .spec()
                                                .withEdges(TaskEdges.finalizing(
                                                        root.id().name())))))
                        .flatMap(Function.identity())
                        .toList())
                .toList();
    }

    private static boolean isFinalizerOf(ObservedObject root, ObservedObject task) {
        String named = Objects.requireNonNull(task.state()).graphObject();
        return !named.isEmpty()
                && task.spec().graphObject().isEmpty()
                && task.id()
                        .name()
                        .schema()
                        .resolve(Identifier.parsePath(named))
                        .equals(root.spec().graphObject().orElseThrow().name());
    }

    /** Completes one list of {@link #membersIn}. */
    public List<ObservedObject> read(List<ObservedObject> members) {
        return Stream.concat(
                        Stream.of(readRoot(members.get(0))),
                        members.stream().skip(1).map(this::readChild))
                .toList();
    }

    private ObservedObject readChild(ObservedObject task) {
        TaskState state = Objects.requireNonNull(task.state());
        return member(task, task.spec(), true, new TaskState(state.id(), true, "", "", state.graphObject()));
    }

    private ObservedObject readRoot(ObservedObject root) {
        ObjectSpec listed =
                ShowRowReader.read(Kinds.TASK, root.id(), graph, graph.text(Property.COMMENT), TaskEdges.NONE);
        ObjectSpec spec = withSettings(root.spec(), listed);
        boolean hasOwnCondition = !spec.text(TaskKind.WHEN).equals(listed.text(TaskKind.WHEN));
        GraphObject object = new GraphObject(
                spec.graphObject().orElseThrow(),
                graph.text("id"),
                new OwnershipMarker.ParsedComment(listed.text(Property.COMMENT).orElse(""), listed.marker()),
                !defaults.isEmpty() || hasOwnCondition,
                committedVersion(),
                graph.text("has_pending_changes").equalsIgnoreCase("true"),
                new TreeSet<>());
        String state = graph.text("state").toLowerCase(Locale.ROOT);
        TaskState own = new TaskState(
                Objects.requireNonNull(root.state()).id(),
                state.equals("started"),
                graph.text("last_suspended_reason"),
                graph.instant("last_suspended_on").map(Instant::toString).orElse(""),
                "");
        return member(root, spec, state.equals("started") || state.equals("suspended"), own.with(object));
    }

    private ObservedObject member(ObservedObject listed, ObjectSpec spec, boolean hasKnownState, TaskState state) {
        return new ObservedObject(
                        withListedDefaults(spec),
                        listed.owner(),
                        hasKnownState && spec.text(TaskKind.BODY).isPresent(),
                        state)
                .createdAt(listed.created());
    }

    private GraphObject.CommittedVersion committedVersion() {
        SortedMap<ObjectId, TaskEdges> members = SortedCollections.mapValues(committed, TaskKind::edges);
        Predicate<ObjectId> isFinalizer =
                id -> Json.parse(Objects.requireNonNull(committed.get(id)).text("task_relations"))
                        .hasNonNull("FinalizedGraph");
        Optional<ObjectId> root = members.entrySet().stream()
                .filter(task -> task.getValue().isRoot() && !isFinalizer.test(task.getKey()))
                .map(Map.Entry::getKey)
                .findFirst();
        SortedMap<ObjectId, TaskEdges> linked = new TreeMap<>(members);
        root.ifPresent(found ->
                linked.replaceAll((id, edges) -> isFinalizer.test(id) ? TaskEdges.finalizing(found.name()) : edges));
        return new GraphObject.CommittedVersion(
                committed.values().stream()
                        .mapToLong(row -> row.number("version"))
                        .max()
                        .orElse(0),
                linked);
    }

    /** Adds what the task inherits from TASK_DEFAULTS. Its own parameters are read later, and then replace these. */
    private ObjectSpec withListedDefaults(ObjectSpec task) {
        if (defaults.isEmpty()) {
            return task;
        }
        Map<String, String> values = new TreeMap<>();
        defaults.properties().stream()
                .filter(entry -> !entry.getValue().isNull())
                .forEach(entry -> {
                    String name = entry.getKey().toUpperCase(Locale.ROOT).replace(' ', '_');
                    Kinds.TASK.properties().stream()
                            .filter(known -> known.keyword().replace(' ', '_').equals(name))
                            .findFirst()
                            .or(() -> Kinds.TASK.parameter(name))
                            .ifPresent(property ->
                                    values.put(property.key(), entry.getValue().asText()));
                });
        // A member with a size of its own stays serverless, which a listing shows only in the committed version.
        Row running = committed.get(task.id());
        if (running != null && running.text(TaskKind.WAREHOUSE).isEmpty()) {
            values.remove(TaskKind.WAREHOUSE);
        }
        return withDefaults(task, ShowRowReader.with(task.withoutProperties(key -> true), values));
    }

    /** Returns a member with the properties of {@code defaults} that it inherits. */
    public static ObjectSpec withDefaults(ObjectSpec task, ObjectSpec defaults) {
        Predicate<String> isServerless = key -> key.startsWith("serverless.");
        boolean hasWarehouse = task.text(TaskKind.WAREHOUSE).isPresent()
                || (defaults.text(TaskKind.WAREHOUSE).isPresent()
                        && task.properties().keySet().stream().noneMatch(isServerless));
        return task.withProperties(
                defaults.withoutProperties(key -> task.text(key).isPresent()
                                || key.equals(Property.COMMENT)
                                || (hasWarehouse ? isServerless.test(key) : key.equals(TaskKind.WAREHOUSE)))
                        .properties());
    }

    /** Returns a root with the settings of its object. A run starts only if the conditions of both are true. */
    public static ObjectSpec withSettings(ObjectSpec root, ObjectSpec graph) {
        ObjectSpec merged =
                root.withoutProperties(GraphObjectDdl::isSetting).withProperties(GraphObjectDdl.settings(graph));
        Optional<String> ofGraph = graph.text(TaskKind.WHEN);
        return root.text(TaskKind.WHEN)
                .filter(own -> !ofGraph.equals(Optional.of(own)))
                .map(own -> ofGraph.map(other -> Sql.of(
                                        "(%s) AND (%s)",
                                        Sql.fromUser(new UserSql(other)), Sql.fromUser(new UserSql(own)))
                                .toString())
                        .orElse(own))
                .map(condition -> ShowRowReader.with(merged, Map.of(TaskKind.WHEN, condition)))
                .orElse(merged);
    }

    /**
     * Returns the root with the retry and auto-suspend counts in the script of GET_DDL. If that has no statement for the
     * object, the counts stay as the object's comment records them.
     */
    public static ObjectSpec withCounts(ObjectSpec root, String script) {
        return ScriptSplitter.split(script).stream()
                .map(statement -> DdlParser.parse(statement.sql().text()))
                .filter(ddl -> ddl.header().verb().isCreate()
                        && ddl.header().objectType().equals(ObjectType.TASK_GRAPH.keywords()))
                .findFirst()
                .map(ddl -> {
                    Map<String, String> counts = new TreeMap<>();
                    GraphObjectDdl.COUNT_KEYS.forEach(key -> ddl.option(
                                    Kinds.TASK.property(key).keyword())
                            .filter(count -> root.text(key).isPresent() || !count.equals(DEFAULT_COUNTS.get(key)))
                            .ifPresent(count -> counts.put(key, count)));
                    return ShowRowReader.with(root.withoutProperties(GraphObjectDdl.COUNT_KEYS::contains), counts);
                })
                .orElse(root);
    }
}
