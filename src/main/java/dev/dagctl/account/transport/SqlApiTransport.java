package dev.dagctl.account.transport;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dagctl.account.OutcomeUnknownException;
import dev.dagctl.account.QueryResult;
import dev.dagctl.account.SqlErrorException;
import dev.dagctl.account.connection.ConnectionKey;
import dev.dagctl.account.connection.ConnectionSettings;
import dev.dagctl.account.connection.ProcessEnvironment;
import dev.dagctl.account.connection.SqlApiClient;
import dev.dagctl.account.connection.SqlApiClient.Reply;
import dev.dagctl.account.transport.StatementLog.QueryId;
import dev.dagctl.common.DagctlException;
import dev.dagctl.common.InvalidTextException;
import dev.dagctl.common.Json;
import dev.dagctl.common.system.Backoff;
import dev.dagctl.common.system.ParallelRequests;
import dev.dagctl.common.system.Timer;
import dev.dagctl.model.result.ResultColumn;
import dev.dagctl.model.result.Row;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.name.Identifier;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/**
 * A transport over Snowflake's SQL API v2. Each request is a separate session, and specifies its role and warehouse.
 */
public final class SqlApiTransport implements Transport {
    private static final Sql TIME_ZONE = Sql.of("SHOW PARAMETERS LIKE 'TIMEZONE'");

    /**
     * Statements that are sent synchronously. All others are asynchronous, which costs a round trip but immediately
     * returns the handle that is needed to cancel them.
     */
    private static final Pattern SYNCHRONOUS = Pattern.compile("(SHOW|DESCRIBE) ");

    /**
     * Statements that can fail after doing part of their work. They are unsafe to retry, because Snowflake recognizes a
     * retry only if the first attempt succeeded.
     */
    private static final Pattern NOT_ATOMIC =
            Pattern.compile("(?is)(BEGIN|DECLARE|CALL|EXECUTE\\s+(?!\\s|TASK)|WITH\\b.*\\bCALL)\\b|.*->>");

    private static final Backoff POLLING = new Backoff(Duration.ofMillis(10), Duration.ofSeconds(2), 4);

    private static final String RESULT_TRUNCATED = "391908";

    private final SqlApiClient api;
    private final StatementLog log;
    private final Timer timer;
    private final Runnable afterClose;
    private final String tag = "dagctl " + UUID.randomUUID();
    private final AtomicInteger cancellations = new AtomicInteger();
    private volatile ConnectionSettings settings;
    private ZoneId zone = ZoneOffset.UTC;

    private SqlApiTransport(
            SqlApiClient api, ConnectionSettings settings, Timer timer, Logger logger, Runnable afterClose) {
        this.api = api;
        this.log = new StatementLog(logger, settings);
        this.settings = settings;
        this.timer = timer;
        this.afterClose = afterClose;
    }

    /** Connects. {@code afterClose} runs when the transport is closed, or if the account rejects the connection. */
    public static SqlApiTransport open(
            ConnectionSettings settings,
            ProcessEnvironment environment,
            Timer timer,
            Logger logger,
            Runnable afterClose) {
        try {
            SqlApiTransport transport = new SqlApiTransport(
                    new SqlApiClient(settings, environment, timer), settings, timer, logger, afterClose);
            transport.verifyConnection();
            return transport;
        } catch (RuntimeException failed) {
            afterClose.run();
            throw failed;
        }
    }

    /** Verifies the credentials, and reads the time zone in which the driver would return a TIMESTAMP_LTZ. */
    private void verifyConnection() {
        QueryResult parameters = logged(
                List.of(TIME_ZONE),
                id -> read(await(api.submitFirst(request(TIME_ZONE.toString(), 1)), cancellations.get(), id)));
        try {
            for (Row row : parameters.rows()) {
                zone = ZoneId.of(row.text("value"), ZoneId.SHORT_IDS);
            }
        } catch (DateTimeException unknownToJava) {
            // Fall back to UTC, which gives the same instants.
        }
    }

    @Override
    public List<QueryResult> execute(List<Sql> statements) {
        int cancelledBefore = cancellations.get();
        return statements.stream()
                .map(statement ->
                        logged(List.of(statement), id -> read(run(statement.toString(), 1, cancelledBefore, id))))
                .toList();
    }

    /**
     * Runs a script as one request and therefore in one session, where USE, SET and transactions work. This needs a
     * warehouse.
     */
    public List<QueryResult> execute(MultiStatementRequest script) {
        List<Sql> statements = script.statements();
        Reply all = logged(statements, id -> run(script.text(), statements.size(), cancellations.get(), id));
        List<JsonNode> handles =
                all.body().path("statementHandles").valueStream().toList();
        return ParallelRequests.map(handles, handle -> fetch(handle.asText()));
    }

    @Override
    public void executeBatch(List<Sql> statements) {
        logged(statements, id -> run(Sql.batch(statements).toString(), statements.size(), cancellations.get(), id));
    }

    @Override
    public synchronized void useWarehouse(Identifier warehouse) {
        settings = settings.with(ConnectionKey.WAREHOUSE, warehouse.toString());
    }

    @Override
    public boolean keepsSession() {
        return false;
    }

    /** The API cannot describe a query, but Snowflake answers a LIMIT 0 query from its compiled plan. */
    @Override
    public List<ResultColumn> describe(Sql query) {
        return execute(Sql.of("SELECT * FROM (%s) LIMIT 0", query)).columns();
    }

    /** Each waiting thread cancels its own statement, because only that thread may know the handle. */
    @Override
    public void cancel() {
        cancellations.incrementAndGet();
    }

    @Override
    public String tag() {
        return tag;
    }

    @Override
    public void close() {
        afterClose.run();
    }

    private interface Exchange<T> {
        T run(QueryId id) throws IOException;
    }

    private <T> T logged(List<Sql> statements, Exchange<T> exchange) {
        return log.logRequest(statements, id -> {
            try {
                return exchange.run(id);
            } catch (IOException failed) {
                throw outcomeUnknown(failed);
            }
        });
    }

    private Reply run(String text, int count, int cancelledBefore, QueryId id) throws IOException {
        if (cancellations.get() != cancelledBefore) {
            throw SqlErrorException.cancelled();
        }
        boolean async = count > 1 || !SYNCHRONOUS.matcher(text).lookingAt();
        boolean atomic = count == 1 && !NOT_ATOMIC.matcher(text).lookingAt();
        return await(api.submit(request(text, count), async, atomic), cancelledBefore, id);
    }

    private JsonNode request(String text, int count) {
        ObjectNode request = Json.object().put("statement", text);
        for (ConnectionKey key :
                List.of(ConnectionKey.ROLE, ConnectionKey.WAREHOUSE, ConnectionKey.DATABASE, ConnectionKey.SCHEMA)) {
            if (settings.has(key)) {
                request.put(key.toString(), unquotedName(settings.get(key)));
            }
        }
        request.putObject("parameters").put("query_tag", tag).put("multi_statement_count", Integer.toString(count));
        return request;
    }

    /**
     * Converts a name from SQL syntax, as in the connection's settings, to the form that SHOW reports and the API
     * expects.
     */
    private static String unquotedName(String written) {
        try {
            return Identifier.parse(written).name();
        } catch (InvalidTextException needsQuotes) {
            return written;
        }
    }

    private Reply await(Reply submitted, int cancelledBefore, QueryId id) throws IOException {
        String handle = submitted.body().path("statementHandle").asText();
        id.set(handle);
        if (submitted.status() != SqlApiClient.RUNNING) {
            return requireSuccess(submitted);
        }
        Duration waited = Duration.ZERO;
        boolean cancelled = false;
        while (true) {
            // The statement may end before the cancel arrives, so only its status tells the outcome.
            if (!cancelled && cancellations.get() != cancelledBefore) {
                cancelled = api.cancel(handle).status() != SqlApiClient.BUSY;
            }
            Reply reply = api.status(handle);
            if (reply.status() != SqlApiClient.RUNNING && reply.status() != SqlApiClient.BUSY) {
                return requireSuccess(reply);
            }
            Duration pause = reply.status() == SqlApiClient.BUSY ? POLLING.slowest() : POLLING.pauseAfter(waited);
            timer.pause(pause);
            waited = waited.plus(pause);
        }
    }

    /** Any other status may be the response to a retry or a poll, so it leaves the statement's outcome unknown. */
    private static Reply requireSuccess(Reply reply) throws IOException {
        return switch (reply.status()) {
            case SqlApiClient.DONE -> reply;
            case SqlApiClient.FAILED ->
                throw new SqlErrorException(reply.body().path("code").asInt(), reply.message(), null);
            case SqlApiClient.TIMED_OUT ->
                throw new SqlErrorException(
                        SqlErrorException.TIMED_OUT,
                        "the statement reached its time limit, and Snowflake cancelled it",
                        null);
            default -> throw new IOException(reply.message());
        };
    }

    private QueryResult fetch(String handle) {
        try {
            return read(requireSuccess(api.partition(handle, 0)));
        } catch (IOException failed) {
            throw outcomeUnknown(failed);
        }
    }

    private QueryResult read(Reply reply) throws IOException {
        JsonNode body = reply.body();
        if (body.path("code").asText().equals(RESULT_TRUNCATED)) {
            throw new DagctlException(
                    "the result is too large for the SQL API", "ask for fewer rows, or use --transport jdbc");
        }
        JsonNode metadata = body.path("resultSetMetaData");
        SqlApiResultReader reader = new SqlApiResultReader(metadata.path("rowType"), zone);
        JdbcResultReader.checkSize(metadata.path("numRows").asLong(), reader.columns());
        List<List<@Nullable Object>> rows = new ArrayList<>();
        body.path("data").forEach(row -> rows.add(reader.row(row)));
        for (int partition = 1; partition < metadata.path("partitionInfo").size(); partition++) {
            Reply more =
                    requireSuccess(api.partition(body.path("statementHandle").asText(), partition));
            more.body().path("data").forEach(row -> rows.add(reader.row(row)));
        }
        // Missing rows in a listing would be mistaken for dropped objects.
        if (!metadata.isObject() || rows.size() < metadata.path("numRows").asLong()) {
            throw new IOException("the result is incomplete");
        }
        return new QueryResult(reader.columns(), rows);
    }

    private OutcomeUnknownException outcomeUnknown(IOException failed) {
        return new OutcomeUnknownException(
                "no answer from %s: %s".formatted(settings.address(), api.reason(failed)),
                settings.withoutSecrets(failed));
    }
}
