package dev.dagctl.kinds;

import dev.dagctl.kinds.property.ValueFormats;
import dev.dagctl.model.Finding;
import dev.dagctl.model.object.ObjectSpec;
import dev.dagctl.model.object.PropertyValue;
import dev.dagctl.model.pipeline.Graph;
import dev.dagctl.model.pipeline.GraphSignal;
import dev.dagctl.model.pipeline.Node;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import dev.dagctl.sql.name.QualifiedName;
import dev.dagctl.sql.name.SchemaName;
import dev.dagctl.sql.parse.GeneratedSql;
import dev.dagctl.sql.parse.Lexer;
import dev.dagctl.sql.parse.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Builds and reads the SQL that starts one graph after another: the root that consumes signals, and the finalizer that
 * sends them. Only a finalizer runs after skipped nodes, and knows that nothing else can still fail.
 */
public final class SignalTasks {
    /** The key in a run's config that marks it as part of a backfill. */
    public static final String BACKFILL_KEY = "dagctl_backfill";

    public static final String COLUMNS = "RUN_ID VARCHAR, SENT_AT TIMESTAMP_LTZ";

    private static final String ROOT_START = "BEGIN LET dagctl_manual BOOLEAN";
    private static final String FINALIZER_START = "DECLARE dagctl_signal_run VARCHAR;";

    private SignalTasks() {}

    /** Returns the root's condition: a manual run was requested, or all upstream graphs have succeeded. */
    public static PropertyValue condition(List<GraphSignal> signals, Optional<PropertyValue> own) {
        return sql(Sql.of(
                "%s%s)",
                conditionStart(signals),
                own.map(when -> Sql.of(" AND (%s\n)", ValueFormats.SQL.toSql(when)))
                        .orElse(Sql.EMPTY)));
    }

    private static Sql conditionStart(List<GraphSignal> signals) {
        return Sql.of(
                "%s OR (%s",
                isWaiting(manual(signals)),
                Sql.join(" AND ", signals.stream().map(SignalTasks::isWaiting).toList()));
    }

    public static Sql isWaiting(GraphSignal signal) {
        return Sql.of(
                "SYSTEM$STREAM_HAS_DATA(%s)",
                Sql.literal(Sql.name(signal.stream()).toString()));
    }

    private static GraphSignal manual(List<GraphSignal> signals) {
        return GraphSignal.manual(signals.get(0).schema(), signals.get(0).graph());
    }

    /** Returns the root's body. A manual run leaves the signals of upstream graphs waiting. */
    public static PropertyValue rootBody(List<GraphSignal> signals) {
        return sql(Sql.of("""
            BEGIN
              LET dagctl_manual BOOLEAN := (SELECT %s);
              IF (dagctl_manual) THEN
                %s;
              ELSE
                %s;
              END IF;
            END""", isWaiting(manual(signals)), consume(List.of(manual(signals))), consume(signals)));
    }

    /**
     * Returns one statement that consumes all these signals. It writes to a temporary table, because any write to a
     * signal's own table can make its stream report data again.
     */
    public static Sql consume(List<GraphSignal> signals) {
        return Sql.of(
                "CREATE OR REPLACE TEMPORARY TABLE %s AS %s",
                Sql.name(signals.get(0).schema().object(new Identifier("DAGCTL_SIGNAL_CONSUMED"))),
                Sql.join(
                        "\n      UNION ALL ",
                        signals.stream()
                                .map(signal -> Sql.of(
                                        "SELECT %s AS upstream FROM %s",
                                        Sql.literal(signal.upstream()), Sql.name(signal.stream())))
                                .toList()));
    }

    /** Returns the statement that sends a signal. The table keeps only this one row. */
    public static Sql send(GraphSignal signal, Sql runId) {
        return Sql.of("INSERT OVERWRITE INTO %s SELECT %s, CURRENT_TIMESTAMP()", Sql.name(signal.table()), runId);
    }

    /**
     * Returns the finalizer's body. The user's SQL comes first, so that its failure prevents the signal. The history is
     * filtered by schema, because the id of a root task does not identify a run in every kind of graph.
     */
    public static PropertyValue finalizerBody(
            QualifiedName finalizer, Optional<String> own, List<GraphSignal> signals) {
        // A retry runs the finalizer again, and must not repeat a signal that its run has sent.
        List<Sql> sends = signals.stream()
                .map(signal -> Sql.of("""
                        SELECT COUNT(*) INTO :dagctl_sent FROM %s WHERE run_id = :dagctl_signal_run;
                            IF (dagctl_sent = 0) THEN
                              %s;
                            END IF;""", Sql.name(signal.table()), send(signal, Sql.of(":dagctl_signal_run"))))
                .toList();
        SchemaName schema = finalizer.schema();
        return sql(Sql.of(
                """
                DECLARE
                  dagctl_signal_run VARCHAR;
                  dagctl_since TIMESTAMP_LTZ;
                  dagctl_seen INTEGER;
                  dagctl_open INTEGER;
                  dagctl_stop INTEGER;
                  dagctl_sent INTEGER;
                  dagctl_unknown EXCEPTION (-20002, 'TASK_HISTORY does not show how this run ended, so no later graph was started');
                BEGIN%s
                  SELECT SYSTEM$TASK_RUNTIME_INFO('CURRENT_TASK_GRAPH_RUN_GROUP_ID'),
                    GREATEST(SYSTEM$TASK_RUNTIME_INFO('CURRENT_TASK_GRAPH_ORIGINAL_SCHEDULED_TIMESTAMP')::TIMESTAMP_LTZ,
                      DATEADD(DAY, -6, CURRENT_TIMESTAMP()))
                    INTO :dagctl_signal_run, :dagctl_since;
                  FOR dagctl_try IN 1 TO 12 DO
                    SELECT COUNT(*),
                      COUNT(CASE WHEN name <> %s AND state IN ('SCHEDULED', 'EXECUTING') THEN 1 END),
                      COUNT(CASE WHEN (name <> %s AND state NOT IN ('SCHEDULED', 'EXECUTING', 'SUCCEEDED', 'SKIPPED'))
                        OR CONTAINS(config, %s) THEN 1 END)
                      INTO :dagctl_seen, :dagctl_open, :dagctl_stop
                      FROM (SELECT name, state, config
                        FROM TABLE(%s.INFORMATION_SCHEMA.TASK_HISTORY(DATABASE_NAME => %s, SCHEMA_NAME => %s,
                          SCHEDULED_TIME_RANGE_START => DATEADD(MINUTE, -1, :dagctl_since), RESULT_LIMIT => 10000))
                        WHERE graph_run_group_id = :dagctl_signal_run
                        QUALIFY ROW_NUMBER() OVER (PARTITION BY name ORDER BY attempt_number DESC, scheduled_time DESC) = 1);
                    IF (dagctl_stop > 0 OR (dagctl_seen > 0 AND dagctl_open = 0)) THEN
                      BREAK;
                    END IF;
                    CALL SYSTEM$WAIT(5);
                  END FOR;
                  IF (dagctl_stop = 0) THEN
                    IF (dagctl_seen = 0 OR dagctl_open > 0) THEN
                      RAISE dagctl_unknown;
                    END IF;
                    %s
                  END IF;
                END""",
                own.map(body -> Sql.of("\n  EXECUTE IMMEDIATE %s;", Sql.routineBody(body)))
                        .orElse(Sql.EMPTY),
                Sql.literal(finalizer.name().name()),
                Sql.literal(finalizer.name().name()),
                Sql.literal('"' + BACKFILL_KEY + '"'),
                Sql.name(schema.database()),
                Sql.literal(schema.database().toString()),
                Sql.literal(schema.schema().toString()),
                Sql.join("\n    ", sends)));
    }

    /** Returns the signals that a root waits for. It is empty for any other task. */
    public static List<GraphSignal> awaitedBy(ObjectSpec task) {
        if (!bodyStartsWith(task, ROOT_START)) {
            return List.of();
        }
        List<Token> tokens = Lexer.tokens(body(task));
        List<GraphSignal> signals = new ArrayList<>();
        for (int index = 2; index < tokens.size(); index++) {
            if (tokens.get(index).is("UPSTREAM")
                    && !tokens.get(index - 2).value().isEmpty()) {
                signals.add(new GraphSignal(
                        task.name().schema(),
                        task.graph(),
                        tokens.get(index - 2).value()));
            }
        }
        return signals;
    }

    /** Returns the names of the graphs that this one runs after, in lower case. */
    public static List<String> upstreamOf(Graph graph) {
        return awaitedBy(graph.root().task()).stream()
                .map(GraphSignal::upstream)
                .toList();
    }

    public static boolean sendsSignals(ObjectSpec task) {
        return bodyStartsWith(task, FINALIZER_START);
    }

    /** Returns the tables of the signals that the task sends. */
    public static List<QualifiedName> sentBy(ObjectSpec task) {
        if (!sendsSignals(task)) {
            return List.of();
        }
        List<Token> tokens = Lexer.tokens(body(task));
        // Each is named as in OVERWRITE INTO database.schema.table.
        return IntStream.range(0, tokens.size() - 6)
                .filter(index -> tokens.get(index).is("OVERWRITE"))
                .mapToObj(index -> new SchemaName(
                                tokens.get(index + 2).identifier(),
                                tokens.get(index + 4).identifier())
                        .object(tokens.get(index + 6).identifier()))
                .toList();
    }

    /** Returns the error for a plan that would stop sending this signal to a graph that it does not declare. */
    public static Finding cutSignal(GraphSignal signal, String hint) {
        return Finding.error(
                        "graph %s in %s runs after %s and is not declared here, so it would never start again"
                                .formatted(signal.graph(), signal.schema(), signal.upstream()),
                        hint)
                .withCode("cut-signal");
    }

    /** Returns all signals of a root: those that it waits for, and the one for manual runs. */
    public static List<GraphSignal> allOf(ObjectSpec task) {
        List<GraphSignal> awaited = awaitedBy(task);
        return awaited.isEmpty()
                ? awaited
                : Stream.concat(awaited.stream(), Stream.of(manual(awaited))).toList();
    }

    /** Returns the task with only what the user wrote. Any object that has no part in signals is returned as it is. */
    public static ObjectSpec withoutSignals(ObjectSpec task) {
        if (sendsSignals(task)) {
            List<Token> tokens = Lexer.tokens(body(task));
            return withBody(
                    task,
                    IntStream.range(1, tokens.size())
                            .filter(index -> tokens.get(index - 1).is("IMMEDIATE"))
                            .mapToObj(index -> tokens.get(index).value())
                            .findFirst()
                            .orElse(Node.NO_WORK.text()));
        }
        List<GraphSignal> signals = awaitedBy(task);
        if (signals.isEmpty()) {
            return task;
        }
        Map<String, PropertyValue> own = task.text(TaskKind.WHEN)
                .flatMap(when -> GeneratedSql.between(when, conditionStart(signals) + " AND (", "))"))
                .flatMap(ValueFormats.SQL::fromShow)
                .map(when -> Map.of(TaskKind.WHEN, when))
                .orElse(Map.of());
        return withBody(task, Node.NO_WORK.text())
                .withoutProperties(TaskKind.WHEN::equals)
                .withProperties(own);
    }

    private static ObjectSpec withBody(ObjectSpec task, String body) {
        return task.withProperties(
                Map.of(TaskKind.BODY, ValueFormats.SQL.fromYaml(body).orElseThrow()));
    }

    private static boolean bodyStartsWith(ObjectSpec task, String start) {
        return task.id().isTask() && GeneratedSql.startsWith(body(task), start);
    }

    private static String body(ObjectSpec task) {
        return task.text(TaskKind.BODY).orElse("");
    }

    private static PropertyValue sql(Sql text) {
        return ValueFormats.SQL.fromYaml(text.toString()).orElseThrow();
    }
}
