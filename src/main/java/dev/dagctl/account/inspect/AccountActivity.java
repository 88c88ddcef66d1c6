package dev.dagctl.account.inspect;

import dev.dagctl.account.transport.Transport;
import dev.dagctl.common.SortedCollections;
import dev.dagctl.model.result.Row;
import dev.dagctl.model.state.Actor;
import dev.dagctl.model.state.GraphObject;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Queries the graph runs and statements that are running in the account now. Unlike SHOW, these queries need a
 * warehouse.
 */
public final class AccountActivity {
    private static final int MAX_ROWS = 10_000;

    /**
     * Matches statements that are safe to ignore: plain queries, and lock renewals, which continue as long as their
     * process waits.
     */
    private static final Pattern IGNORABLE = Pattern.compile(
            "SELECT\\s++(?!SYSTEM\\$)|ALTER TABLE (?:(?:\"[^\"]*+\"|[\\w$])++\\.){2}DAGCTL_LOCK\\d++_\\w++ SET COMMENT ");

    private final Transport transport;
    private final Identifier database;

    /** The table functions cover the whole account, whichever database they are called through. */
    public AccountActivity(Transport transport, Identifier database) {
        this.transport = transport;
        this.database = database;
    }

    /** Returns the root tasks, among those given, whose graphs are running or queued. */
    public SortedSet<QualifiedName> runningGraphs(Set<QualifiedName> roots) {
        List<Row> runs = currentRuns(Sql.EMPTY);
        if (runs.size() >= MAX_ROWS) {
            runs = roots.stream()
                    .flatMap(root ->
                            currentRuns(Sql.of(
                                            ", ROOT_TASK_NAME => %s",
                                            Sql.literal(root.name().name())))
                                    .stream())
                    .toList();
        }
        return SortedCollections.set(runs.stream()
                .filter(run -> run.number("active") == 1)
                .map(Row::qualifiedName)
                .filter(roots::contains));
    }

    /** Whether a TASK GRAPH object has a run that is running or queued. */
    public boolean isRunning(GraphObject graph) {
        return currentRuns(graph).anyMatch(run -> run.number("active") == 1);
    }

    /** Whether a TASK GRAPH object is still running a version before its committed one. */
    public boolean isRunningEarlierVersion(GraphObject graph) {
        return currentRuns(graph)
                .anyMatch(run -> run.text("state").equals("EXECUTING")
                        && run.number("graph_version") < graph.committed().number());
    }

    private Stream<Row> currentRuns(GraphObject graph) {
        Sql query = Sql.of(
                """
                SELECT GRAPH_ID, GRAPH_VERSION, STATE,
                  CASE WHEN STATE = 'SCHEDULED' AND SCHEDULED_TIME > CURRENT_TIMESTAMP() THEN 0 ELSE 1 END AS ACTIVE
                FROM TABLE(%s.INFORMATION_SCHEMA.CURRENT_TASK_GRAPHS(%s))""",
                Sql.name(database),
                Sql.join(
                        ", ",
                        List.of(
                                TaskHistory.named("GRAPH_NAME", graph.id().name()),
                                Sql.of("RESULT_LIMIT => %s", Sql.number(MAX_ROWS)))));
        return transport.execute(query).rows().stream()
                .filter(run -> run.text("graph_id").equals(graph.historyId()));
    }

    private List<Row> currentRuns(Sql filter) {
        Sql query = Sql.of("""
                SELECT DATABASE_NAME, SCHEMA_NAME, ROOT_TASK_NAME AS NAME,
                  CASE WHEN STATE = 'SCHEDULED' AND SCHEDULED_TIME > CURRENT_TIMESTAMP() THEN 0 ELSE 1 END AS ACTIVE
                FROM TABLE(%s.INFORMATION_SCHEMA.CURRENT_TASK_GRAPHS(RESULT_LIMIT => %s%s))""", Sql.name(database), Sql.number(MAX_ROWS), filter);
        return transport.execute(query).rows();
    }

    /** Returns the query ids of the actor's unfinished statements that may change something. */
    public List<String> statementsInFlight(Actor actor) {
        Sql running = Sql.of("AND UPPER(EXECUTION_STATUS) IN ('RUNNING', 'QUEUED', 'BLOCKED', 'RESUMING_WAREHOUSE')");
        return statements(actor, running).stream()
                .filter(row -> !IGNORABLE.matcher(row.text("query_text")).lookingAt())
                .map(row -> row.text("query_id"))
                .toList();
    }

    /**
     * Whether the role can see the actor's statements. Snowflake silently omits another user's statements unless the
     * role may monitor their warehouse.
     */
    public boolean seesStatementsOf(Actor actor) {
        return !statements(actor, Sql.of("LIMIT 1")).isEmpty();
    }

    private List<Row> statements(Actor actor, Sql restriction) {
        Sql query = Sql.of(
                """
                SELECT QUERY_ID, QUERY_TEXT
                FROM TABLE(%s.INFORMATION_SCHEMA.QUERY_HISTORY_BY_USER(USER_NAME => %s, RESULT_LIMIT => %s))
                WHERE QUERY_TAG = %s %s""",
                Sql.name(database),
                Sql.literal(new Identifier(actor.user()).toString()),
                Sql.number(MAX_ROWS),
                Sql.literal(actor.tag()),
                restriction);
        return transport.execute(query).rows();
    }

    public void cancel(String queryId) {
        transport.execute(Sql.of("SELECT SYSTEM$CANCEL_QUERY(%s)", Sql.literal(queryId)));
    }
}
