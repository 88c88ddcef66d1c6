package dev.dagctl.kinds.notify;

import dev.dagctl.model.pipeline.Node;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.parse.GeneratedSql;
import dev.dagctl.sql.parse.TokenList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Generates the body of a finalizer that reports its graph's runs, and reads such a body back. It is plain Snowflake
 * Scripting. A deployed script is recognized by generating it again, so a change to its text is a change to every graph
 * that has {@code notify}.
 *
 * <p>The finalizer's own SQL runs through EXECUTE IMMEDIATE, so that its RETURN and its variables affect nothing else.
 * Scripting has no "finally", so the block always ends in its handler, which reports and then raises a real error again.
 */
public final class NotifyScript {

    private static final String START = "DECLARE notify_settings";
    private static final int SETTINGS_TOKEN = 4;
    private static final Sql UNKNOWN_OUTCOME = Sql.literal("ended, but its history could not be read");

    /** What a script was generated from. */
    public record ScriptParts(NotifySettings settings, UserSql ownSql) {}

    private NotifyScript() {}

    public static Sql of(NotifySettings settings, UserSql ownSql) {
        return script(settings, ownSql, NotifyMessage.send(settings));
    }

    /** Returns the script for a probe. It sends nothing, and runs a statement that can read {@code :run_message}. */
    public static Sql withoutSending(NotifySettings settings, UserSql ownSql, Sql instead) {
        return script(settings, ownSql, Sql.of("%s;", instead));
    }

    /** Returns empty for any other body, and for a script that someone edited. */
    public static Optional<ScriptParts> parse(String body) {
        if (!GeneratedSql.startsWith(body, START)) {
            return Optional.empty();
        }
        TokenList tokens = new TokenList(body);
        int execute = 0;
        while (execute < tokens.size() && !tokens.is(execute, "EXECUTE", "IMMEDIATE")) {
            execute++;
        }
        UserSql ownSql =
                execute < tokens.size() ? new UserSql(tokens.get(execute + 2).value()) : Node.NO_WORK;
        String normalized = new UserSql(body).normalized();
        return NotifySettings.fromJson(tokens.get(SETTINGS_TOKEN).value())
                .filter(settings -> new UserSql(of(settings, ownSql).toString())
                        .normalized()
                        .equals(normalized))
                .map(settings -> new ScriptParts(settings, ownSql));
    }

    /**
     * If a message cannot be sent after a run that succeeded, the finalizer returns the reason and does not fail.
     * Otherwise a broken integration would make Snowflake retry a healthy graph, and in the end suspend it.
     */
    private static Sql script(NotifySettings settings, UserSql ownSql, Sql send) {
        Sql delivery = Sql.join(
                "\n",
                List.of(
                        NotifyMessage.compose(settings),
                        settings.isEmail() ? Sql.EMPTY : NotifyMessage.escapeForWebhook(),
                        send));
        return Sql.of(
                """
                DECLARE
                  notify_settings VARCHAR DEFAULT %s;
                  own_finished EXCEPTION (-20003, 'finished');
                  own_failed BOOLEAN DEFAULT TRUE; own_error VARCHAR;
                  run_group VARCHAR; run_root VARCHAR; run_graph VARCHAR; run_start TIMESTAMP_LTZ; oldest TIMESTAMP_LTZ;
                  run_attempt INTEGER; run_origin VARCHAR;
                  earlier_group VARCHAR; earlier_root VARCHAR; earlier_start TIMESTAMP_LTZ; earlier_failures INTEGER DEFAULT 0;
                  failed_count INTEGER DEFAULT 0; open_count INTEGER DEFAULT 0; retried_count INTEGER DEFAULT 0;
                  failed_task VARCHAR;
                  run_error VARCHAR; run_outcome VARCHAR; run_title VARCHAR; run_message VARCHAR;
                BEGIN
                %s  own_failed := FALSE;
                  RAISE own_finished;
                EXCEPTION WHEN OTHER THEN
                  own_error := SQLERRM;
                  BEGIN
                    BEGIN
                %s
                    EXCEPTION WHEN OTHER THEN
                      run_error := COALESCE(run_error, SQLERRM);
                      run_outcome := %s;
                    END;
                %s
                    IF (run_outcome IN (%s)) THEN
                %s
                    END IF;
                  EXCEPTION WHEN OTHER THEN
                    run_message := LEFT('The notification was not sent: ' || SQLERRM, 1000);
                    IF (NOT own_failed) THEN
                      IF (failed_count > 0) THEN
                        RAISE;
                      END IF;
                      CALL SYSTEM$SET_RETURN_VALUE(:run_message);
                    END IF;
                  END;
                  IF (own_failed) THEN
                    RAISE;
                  END IF;
                END\
                """,
                Sql.literal(settings.toJson()),
                ownSql.equals(Node.NO_WORK) ? Sql.EMPTY : Sql.of("  EXECUTE IMMEDIATE %s;\n", Sql.quotedScript(ownSql)),
                readHistory(settings).indented(6),
                UNKNOWN_OUTCOME,
                decideOutcome(settings).indented(4),
                reportedOutcomes(settings),
                delivery.indented(6));
    }

    /**
     * Reads this run and the one before it. The earlier run is found by the finalizer's name, because a deploy that
     * replaces the root gives it a new id. The history reaches back seven days, and asking for more is an error.
     * All other tasks have ended, so a row that is still open is late, and is waited for.
     */
    private static Sql readHistory(NotifySettings settings) {
        QualifiedName finalizer = settings.origin().finalizer();
        Sql history = Sql.of(
                "%s.INFORMATION_SCHEMA.TASK_HISTORY",
                Sql.name(finalizer.schema().database()));
        Sql current = selectFailures(
                history,
                Sql.of("""
                        COUNT(IFF(is_open, NULL, 1)), COUNT(IFF(is_open, 1, NULL)), COUNT(IFF(state = 'FAILED', 1, NULL)),
                            MAX(IFF(nth = 1, name, NULL)), MAX(IFF(nth = 1, COALESCE(error_message, state), NULL))
                          INTO :failed_count, :open_count, :retried_count, :failed_task, :run_error\
                        """),
                Sql.of("run"),
                Sql.of("name <> %s", Sql.literal(finalizer.name().name())));
        // Suspending a root cancels its scheduled run, which never started and so did not fail.
        Sql earlier = selectFailures(
                history,
                Sql.of("COUNT(*) INTO :earlier_failures"),
                Sql.of("earlier"),
                Sql.of("NOT is_open AND (state <> 'CANCELLED' OR query_id IS NOT NULL)"));
        return Sql.of(
                """
                IF (own_failed) THEN
                  ROLLBACK;
                END IF;
                SELECT SYSTEM$TASK_RUNTIME_INFO('CURRENT_TASK_GRAPH_RUN_GROUP_ID'),
                  SYSTEM$TASK_RUNTIME_INFO('CURRENT_ROOT_TASK_UUID'),
                  SYSTEM$TASK_RUNTIME_INFO('CURRENT_TASK_GRAPH_ORIGINAL_SCHEDULED_TIMESTAMP')::TIMESTAMP_LTZ,
                  DATEADD(HOUR, -167, CURRENT_TIMESTAMP())
                INTO :run_group, :run_root, :run_start, :oldest;
                BEGIN
                  SELECT NULLIF(SYSTEM$TASK_RUNTIME_INFO('CURRENT_TASK_GRAPH_ID'), '') INTO :run_graph;
                EXCEPTION WHEN OTHER THEN
                  run_graph := NULL;
                END;
                SELECT GREATEST(DATEADD(MINUTE, -1, :run_start), :oldest) INTO :run_start;
                FOR look IN 1 TO 6 DO
                %s
                  IF (open_count = 0) THEN
                    BREAK;
                  END IF;
                  CALL SYSTEM$WAIT(5);
                END FOR;
                IF (open_count > 0) THEN
                  run_outcome := %s;
                END IF;
                SELECT MAX(IFF(is_current, attempt_number, NULL)), MAX(IFF(is_current, scheduled_from, NULL)),
                  MAX_BY(graph_run_group_id, ended), MAX_BY(root_task_id, ended),
                  GREATEST(DATEADD(MINUTE, -1, TO_TIMESTAMP_LTZ(MAX_BY(run_id, ended), 3)), :oldest)
                INTO :run_attempt, :run_origin, :earlier_group, :earlier_root, :earlier_start
                FROM (
                  SELECT *, graph_run_group_id = :run_group AND state = 'EXECUTING' AS is_current,
                    IFF(graph_run_group_id <> :run_group, completed_time, NULL) AS ended
                  FROM TABLE(%s(
                    SCHEDULED_TIME_RANGE_START => :oldest, TASK_NAME => %s, RESULT_LIMIT => 1000))
                  WHERE database_name = %s AND schema_name = %s);
                IF (failed_count = 0 AND earlier_group IS NOT NULL) THEN
                %s
                END IF;\
                """,
                current.indented(2),
                UNKNOWN_OUTCOME,
                history,
                Sql.literal(finalizer.name().toString()),
                Sql.literal(finalizer.schema().database().name()),
                Sql.literal(finalizer.schema().schema().name()),
                earlier.indented(2));
    }

    /**
     * Selects from the tasks whose last attempt in one run ended badly or is open. A TASK GRAPH object is looked up by its own id.
     *
     * @param run the prefix of the variables that hold the run's group, root and start
     */
    private static Sql selectFailures(Sql history, Sql columns, Sql run, Sql condition) {
        List<Sql> queries = Stream.of(Sql.of("ROOT_TASK_ID => :%s_root", run), Sql.of("GRAPH_ID => :run_graph"))
                .map(graph -> Sql.of("""
                          SELECT %s
                          FROM (
                            SELECT *, ROW_NUMBER() OVER (ORDER BY is_open, state = 'CANCELLED', completed_time, name) AS nth
                            FROM (
                              SELECT *, state IN ('SCHEDULED', 'EXECUTING') AS is_open FROM TABLE(%s(
                                SCHEDULED_TIME_RANGE_START => :%s_start, %s, RESULT_LIMIT => 10000))
                              WHERE graph_run_group_id = :%s_group
                              QUALIFY ROW_NUMBER() OVER (
                                PARTITION BY name ORDER BY attempt_number DESC, completed_time DESC NULLS LAST) = 1)
                            WHERE (is_open OR state IN ('FAILED', 'FAILED_AND_AUTO_SUSPENDED', 'CANCELLED')) AND %s);\
                        """, columns, history, run, graph, run, condition))
                .toList();
        return Sql.of("IF (run_graph IS NULL) THEN\n%s\nELSE\n%s\nEND IF;", queries.get(0), queries.get(1));
    }

    /** The finalizer runs once for each attempt. It stays silent only if it knows that Snowflake will retry. */
    private static Sql decideOutcome(NotifySettings settings) {
        String finalizer = settings.origin().finalizer().name().name();
        return Sql.of("""
                IF (own_failed) THEN
                  IF (failed_count = 0) THEN
                    failed_task := %s;
                    run_error := own_error;
                    retried_count := 1;
                  END IF;
                  failed_count := failed_count + 1;
                END IF;
                IF (failed_count > 0) THEN
                  run_outcome := IFF(retried_count > 0 AND run_attempt <= %s AND run_origin <> 'MANUAL RETRY', 'is retried', 'failed');
                ELSEIF (run_outcome IS NULL) THEN
                  run_outcome := IFF(earlier_failures > 0 OR run_origin = 'MANUAL RETRY', 'recovered', 'succeeded');
                END IF;\
                """, Sql.literal(finalizer), Sql.number(settings.retries()));
    }

    /** A recovery is also a success, and an unknown outcome may be any. */
    private static Sql reportedOutcomes(NotifySettings settings) {
        List<Sql> outcomes = settings.events().stream()
                .flatMap(event -> switch (event) {
                    case FAILURE -> Stream.of("failed");
                    case RECOVERY -> Stream.of("recovered");
                    case SUCCESS -> Stream.of("recovered", "succeeded");
                })
                .distinct()
                .map(Sql::literal)
                .toList();
        return Sql.join(", ", List.of(Sql.join(", ", outcomes), UNKNOWN_OUTCOME));
    }
}
