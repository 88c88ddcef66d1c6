package dev.dagctl.emulator.session;

import dev.dagctl.emulator.catalog.ParameterDefinition;
import dev.dagctl.emulator.result.SqlError;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The statements that are running, and the most recent finished ones. It is kept only in memory. */
public final class QueryLog {
    private static final int MAX_STATEMENTS = 10_000;
    private static final long MAX_CHARACTERS = 20_000_000;

    private final InstantSource clock;
    private final Map<String, QueryExecution> running = new LinkedHashMap<>();
    private final Deque<QueryExecution> ended = new ArrayDeque<>();
    private long characters;

    public QueryLog(InstantSource clock) {
        this.clock = clock;
    }

    public QueryExecution begin(UserSession session, String sql) {
        QueryExecution execution = new QueryExecution(sql, session, clock);
        long seconds = Long.parseLong(session.parameter("STATEMENT_TIMEOUT_IN_SECONDS"));
        execution.setTimeout(
                execution.startedOn(),
                seconds == 0 ? Duration.ofMillis(ParameterDefinition.MAX_TIMEOUT_MS) : Duration.ofSeconds(seconds));
        session.statementStarted();
        synchronized (this) {
            running.put(execution.id(), execution);
        }
        return execution;
    }

    public void end(QueryExecution execution, @Nullable SqlError error) {
        synchronized (this) {
            execution.finish(error);
            running.remove(execution.id());
            ended.addFirst(execution);
            characters += execution.text().length();
            while (ended.size() > MAX_STATEMENTS || characters > MAX_CHARACTERS) {
                characters -= ended.removeLast().text().length();
            }
        }
        execution.session().statementEnded();
    }

    public synchronized List<QueryExecution> running() {
        return List.copyOf(running.values());
    }

    /** Returns the running statements and then the finished ones, each newest first. */
    public synchronized List<QueryExecution> all() {
        List<QueryExecution> all = new ArrayList<>(running.values());
        Collections.reverse(all);
        all.addAll(ended);
        return all;
    }

    /** Forgets the finished statements. */
    public synchronized void clear() {
        ended.clear();
        characters = 0;
    }

    public void cancelOverdue() {
        running().forEach(QueryExecution::cancelIfOverdue);
    }
}
