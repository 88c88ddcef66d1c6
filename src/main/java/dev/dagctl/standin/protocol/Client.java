package dev.dagctl.standin.protocol;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dagctl.standin.ConnectionDropped;
import dev.dagctl.standin.result.SqlError;
import dev.dagctl.standin.session.Execution;
import dev.dagctl.standin.session.Session;
import dev.dagctl.standin.statements.Account;
import dev.dagctl.standin.statements.Runner;
import dev.dagctl.standin.statements.Submission;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** One logged-in driver and its latest requests. A request runs on a thread of its own, whatever its caller does. */
final class Client {
    /** Drivers poll without a pause, so each request is held this long before it is told to ask again. */
    private static final long HOLD_MILLIS = 1_000;

    private static final int MAX_KEPT_REQUESTS = 64;

    private record Pending(Execution execution, CompletableFuture<List<Runner.Answer>> answers) {}

    private final Account account;
    private final Session session;
    /** By request id, which a driver keeps when it retries: that is how a lost reply does not run a statement twice. */
    private final Map<String, Pending> requests = new LinkedHashMap<>();

    Client(Account account, Session session) {
        this.account = account;
        this.session = session;
    }

    ObjectNode query(String requestId, JsonNode body) {
        Pending pending = pending(requestId, body);
        return body.path("asyncExec").asBoolean()
                ? Replies.inProgress(pending.execution().id())
                : reply(pending);
    }

    /** The result of a request, or of one statement in it. */
    ObjectNode result(String queryId) {
        for (Pending pending : kept()) {
            if (pending.execution().id().equals(queryId)) {
                return reply(pending);
            }
            if (pending.answers().isDone() && !pending.answers().isCompletedExceptionally()) {
                for (Runner.Answer answer : pending.answers().join()) {
                    if (answer.queryId().equals(queryId)) {
                        return Replies.success(Replies.result(queryId, answer.result(), session));
                    }
                }
            }
        }
        throw new SqlError(709, "02000", "Statement " + queryId + " not found");
    }

    ObjectNode status(String queryId) {
        return Replies.status(kept().stream()
                .map(Pending::execution)
                .filter(execution -> execution.id().equals(queryId))
                .toList());
    }

    ObjectNode abort(String requestId) {
        Pending pending;
        synchronized (this) {
            pending = requests.get(requestId);
        }
        if (pending != null) {
            pending.execution().cancel(SqlError.canceled());
        }
        return Replies.success(JsonNodeFactory.instance.objectNode());
    }

    void close() {
        session.close();
    }

    private synchronized List<Pending> kept() {
        return List.copyOf(requests.values());
    }

    private synchronized Pending pending(String requestId, JsonNode body) {
        Pending known = requests.get(requestId);
        if (known != null && !wasLostUnrun(known)) {
            return known;
        }
        int count = body.path("parameters")
                .path("MULTI_STATEMENT_COUNT")
                .asInt(Integer.parseInt(session.parameter("MULTI_STATEMENT_COUNT")));
        Submission submission = new Submission(
                body.path("sqlText").asText(),
                count,
                Cells.bindings(body.path("bindings")),
                body.path("describeOnly").asBoolean());
        Execution execution = account.runner().accept(session, submission);
        Pending pending = new Pending(
                execution,
                CompletableFuture.supplyAsync(() -> account.runner().run(execution, submission), account.threads()));
        requests.put(requestId, pending);
        for (Iterator<Pending> oldest = requests.values().iterator();
                requests.size() > MAX_KEPT_REQUESTS && oldest.hasNext(); ) {
            if (oldest.next().answers().isDone()) {
                oldest.remove();
            }
        }
        return pending;
    }

    private static boolean wasLostUnrun(Pending pending) {
        return pending.answers()
                .handle((answers, failure) ->
                        failure != null && failure.getCause() instanceof ConnectionDropped dropped && !dropped.ran())
                .getNow(false);
    }

    private ObjectNode reply(Pending pending) {
        String queryId = pending.execution().id();
        try {
            List<Runner.Answer> answers = pending.answers().get(HOLD_MILLIS, TimeUnit.MILLISECONDS);
            return Replies.success(
                    answers.size() > 1
                            ? Replies.several(queryId, answers, session)
                            : Replies.result(queryId, answers.get(0).result(), session));
        } catch (TimeoutException e) {
            return Replies.inProgress(queryId);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Replies.error(SqlError.canceled(), queryId);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof ConnectionDropped dropped) {
                throw dropped;
            }
            return Replies.error(Runner.asSqlError(Objects.requireNonNullElse(e.getCause(), e)), queryId);
        }
    }
}
