package dev.dagctl.account.inspect;

import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.result.Row;
import dev.dagctl.model.run.RunState;
import dev.dagctl.model.run.TaskRun;
import dev.dagctl.model.state.GraphObject;
import dev.dagctl.model.state.ObservedObject;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Reads task runs from the INFORMATION_SCHEMA table functions. These functions cover the whole account, match names
 * ignoring case, and silently truncate their results.
 */
public final class TaskHistory {
    /**
     * Snowflake keeps seven days of history, and rejects a range that starts earlier than that when the query arrives.
     */
    public static final Duration RETENTION = Duration.ofDays(7).minusMinutes(10);

    static final int PAGE_ROWS = 10_000;
    private static final int MAX_PAGES = 10;

    /** The runs of a TASK GRAPH object have no root task id. This prefix marks the object's id in its place. */
    private static final String GRAPH_ID_PREFIX = "graph:";

    /**
     * It is not documented how the functions treat a name that needs quotes, so such a name is filtered in the client.
     */
    private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_][\\w$]*");

    private final Transport transport;

    /**
     * How an attempt of a graph run ended.
     *
     * @param error the first error, which may come from a task that this role cannot see
     */
    public record AttemptResult(RunState state, String error) {}

    public TaskHistory(Transport transport) {
        this.transport = transport;
    }

    /** Returns the {@link TaskRun#rootId} of the runs that this root task starts from now on. */
    public static String rootIdOf(ObservedObject root) {
        return root.graphObject()
                .map(graph -> GRAPH_ID_PREFIX + graph.historyId())
                .orElse(Objects.requireNonNull(root.state()).id());
    }

    /** Returns the time on the account's clock. The local clock may be off by more than the length of a run. */
    public Instant now() {
        return transport
                .execute(Sql.of("SELECT CURRENT_TIMESTAMP() AS account_time"))
                .rows()
                .get(0)
                .instant("account_time")
                .orElseThrow();
    }

    /** Returns the runs of all tasks that have had this name, newest first, including the next scheduled run. */
    public List<TaskRun> ofTask(QualifiedName task, Instant since) {
        Sql filter = Sql.join(
                ", ",
                List.of(
                        Sql.of(
                                "DATABASE_NAME => %s",
                                Sql.literal(task.schema().database().toString())),
                        Sql.of(
                                "SCHEMA_NAME => %s",
                                Sql.literal(task.schema().schema().toString())),
                        named("TASK_NAME", task)));
        Function<Boolean, List<TaskRun>> read = withGraphId -> page(task.schema(), filter, since, withGraphId).stream()
                .filter(run -> run.task().equals(task))
                .toList();
        List<TaskRun> runs = read.apply(false);
        // Only an account with TASK GRAPH objects has the column GRAPH_ID, and only their runs lack a root task id.
        try {
            return runs.stream().anyMatch(run -> run.rootId().isEmpty()) ? read.apply(true) : runs;
        } catch (SqlErrorException error) {
            if (error.code() != SqlErrorException.INVALID_IDENTIFIER) {
                throw error;
            }
            return runs;
        }
    }

    /** Returns the runs of every task in one root task's graph, newest first. */
    public List<TaskRun> underRoot(SchemaName schema, String rootId, Instant since) {
        boolean isGraphObject = rootId.startsWith(GRAPH_ID_PREFIX);
        Sql root = isGraphObject
                ? Sql.of("GRAPH_ID => %s", Sql.literal(rootId.substring(GRAPH_ID_PREFIX.length())))
                : Sql.of("ROOT_TASK_ID => %s", Sql.literal(rootId));
        Set<TaskRun> runs = new LinkedHashSet<>();
        Sql filter = root;
        for (int pages = 0; pages < MAX_PAGES; pages++) {
            List<TaskRun> page = page(schema, filter, since, isGraphObject);
            if (!runs.addAll(page) || page.size() < PAGE_ROWS) {
                break;
            }
            // Overlap the pages, so that rows with the same millisecond are not lost between two pages.
            Instant end = page.get(page.size() - 1).scheduled().plusMillis(1);
            filter = Sql.of("%s, SCHEDULED_TIME_RANGE_END => %s", root, timestamp(end));
        }
        return List.copyOf(runs);
    }

    /** Returns the group ids of the graph's unfinished runs, including runs that are currently between two tasks. */
    public SortedSet<String> groupsExecuting(ObservedObject root) {
        return SortedCollections.set(executing(root).stream().map(TaskRun::group));
    }

    /** Returns the graph's unfinished runs as runs of its root task, whose own row may appear in TASK_HISTORY later. */
    public List<TaskRun> executing(ObservedObject root) {
        return graphRuns("CURRENT_TASK_GRAPHS", root)
                .filter(row -> RunState.of(row.text("state"), false) == RunState.EXECUTING)
                .map(row -> taskRun(root.id().name(), row))
                .toList();
    }

    /** Snowflake reports this for one hour only, and never for a run whose root task was skipped. */
    public Optional<AttemptResult> attemptResult(ObservedObject root, String group, int attempt) {
        return graphRuns("COMPLETE_TASK_GRAPHS", root)
                .filter(row -> row.text("graph_run_group_id").equals(group) && row.number("attempt_number") == attempt)
                .map(row -> new AttemptResult(RunState.of(row.text("state"), true), row.text("first_error_message")))
                .findFirst();
    }

    /**
     * Returns how many times Snowflake automatically retries a failed run. The value may be inherited from the schema,
     * database or account.
     */
    public int automaticRetries(ObservedObject root) {
        Optional<String> onGraphObject = root.graphObject()
                .flatMap(graph -> new GraphObjectInspector(transport)
                        .withCounts(root)
                        .spec()
                        .text("retries"));
        if (onGraphObject.isPresent()) {
            return Integer.parseInt(onGraphObject.get());
        }
        return transport
                .execute(Sql.of(
                        "SHOW PARAMETERS LIKE 'TASK_AUTO_RETRY_ATTEMPTS' IN %s",
                        root.id().sql()))
                .rows()
                .stream()
                .mapToInt(row -> (int) row.number("value"))
                .findFirst()
                .orElse(0);
    }

    /**
     * Returns the credits that serverless tasks have used, by unqualified name, because Snowflake does not report the
     * schema.
     */
    public Map<String, BigDecimal> credits(Identifier database, Instant since) {
        // Without an explicit end, the range stops at midnight and omits today.
        Sql query = Sql.of("""
            SELECT task_name, SUM(credits_used) AS credits
            FROM TABLE(%s.INFORMATION_SCHEMA.SERVERLESS_TASK_HISTORY(
              DATE_RANGE_START => %s, DATE_RANGE_END => CURRENT_TIMESTAMP()))
            GROUP BY task_name""", Sql.name(database), timestamp(since));
        return read(transport, query).stream()
                .filter(row -> !row.text("credits").isEmpty())
                .collect(Collectors.toMap(row -> row.text("task_name"), row -> new BigDecimal(row.text("credits"))));
    }

    private List<TaskRun> page(SchemaName schema, Sql filter, Instant since, boolean withGraphId) {
        Sql query = Sql.of(
                """
                SELECT name, database_name, schema_name, root_task_id, graph_run_group_id, attempt_number, scheduled_from,
                  state, scheduled_time, query_start_time, completed_time, error_message, return_value, config%s
                FROM TABLE(%s.INFORMATION_SCHEMA.TASK_HISTORY(%s, SCHEDULED_TIME_RANGE_START => %s, RESULT_LIMIT => %s))""",
                withGraphId ? Sql.of(", graph_id") : Sql.EMPTY,
                Sql.name(schema.database()),
                filter,
                timestamp(since),
                Sql.number(PAGE_ROWS));
        return read(transport, query).stream()
                .map(row -> taskRun(row.qualifiedName(), row))
                .sorted(Comparator.comparing(TaskRun::scheduled).reversed())
                .toList();
    }

    private Stream<Row> graphRuns(String function, ObservedObject task) {
        QualifiedName root = task.id().name();
        Optional<GraphObject> graph = task.graphObject();
        Sql byName =
                graph.map(object -> named("GRAPH_NAME", object.id().name())).orElse(named("ROOT_TASK_NAME", root));
        Sql arguments = Sql.join(", ", List.of(byName, Sql.of("RESULT_LIMIT => %s", Sql.number(PAGE_ROWS))));
        Sql query = Sql.of(
                "SELECT * FROM TABLE(%s.INFORMATION_SCHEMA.%s(%s))",
                Sql.name(root.schema().database()), Sql.keywords(function), arguments);
        if (graph.isPresent()) {
            // The name also matches earlier objects.
            return read(transport, query).stream()
                    .filter(row -> row.text("graph_id").equals(graph.get().historyId()));
        }
        return read(transport, query).stream()
                .filter(row -> row.text("database_name")
                                .equals(root.schema().database().name())
                        && row.text("schema_name").equals(root.schema().schema().name())
                        && row.text("root_task_name").equals(root.name().name()));
    }

    static Sql named(String argument, QualifiedName task) {
        String name = task.name().name();
        return PLAIN_NAME.matcher(name).matches()
                ? Sql.of("%s => %s", Sql.keywords(argument), Sql.literal(name))
                : Sql.EMPTY;
    }

    private static TaskRun taskRun(QualifiedName task, Row row) {
        Optional<Instant> completed = row.instant("completed_time");
        return new TaskRun(
                task,
                row.text("root_task_id").isEmpty() && !row.text("graph_id").isEmpty()
                        ? GRAPH_ID_PREFIX + row.text("graph_id")
                        : row.text("root_task_id"),
                row.text("graph_run_group_id"),
                (int) Math.max(1, row.number("attempt_number")),
                // The documentation has EXECUTE_TASK, but accounts have been seen to report it with a space.
                row.text("scheduled_from")
                        .replace('_', ' ')
                        .toUpperCase(Locale.ROOT)
                        .replace("TASK GRAPH", "TASK"),
                RunState.of(row.text("state"), completed.isPresent()),
                row.instant("scheduled_time").orElseThrow(),
                row.instant("query_start_time").orElse(null),
                completed.orElse(null),
                row.text("error_message"),
                row.text("return_value"),
                row.text("config"));
    }

    /** Passes the timestamp as a number, so that the session's formats and time zone cannot affect it. */
    static Sql timestamp(Instant moment) {
        return Sql.of("TO_TIMESTAMP_LTZ(%s, 3)", Sql.number(moment.toEpochMilli()));
    }

    static List<Row> read(Transport transport, Sql query) {
        try {
            return transport.execute(query).rows();
        } catch (SqlErrorException error) {
            if (error.code() == SqlErrorException.NO_WAREHOUSE) {
                throw new SqlErrorException(
                        SqlErrorException.NO_WAREHOUSE,
                        "reading the history needs a warehouse; set one in the connection, and grant this role USAGE on it",
                        error);
            }
            throw error;
        }
    }
}
