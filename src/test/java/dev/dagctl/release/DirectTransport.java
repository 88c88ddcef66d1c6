package dev.dagctl.release;

import dev.dagctl.account.OutcomeUnknownException;
import dev.dagctl.account.QueryResult;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.cli.option.EmulatorTransport;
import dev.dagctl.emulator.DirectSession;
import dev.dagctl.emulator.Emulator;
import dev.dagctl.emulator.fault.ConnectionDroppedException;
import dev.dagctl.model.result.ResultColumn;
import dev.dagctl.sql.Sql;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/** A transport that calls the emulator directly, without HTTP, for tests that deploy thousands of times. */
public final class DirectTransport implements Transport {
    private final String tag = "dagctl " + UUID.randomUUID();
    private final DirectSession session;

    private final List<List<String>> requests = new CopyOnWriteArrayList<>();
    private final AtomicInteger cancelCount = new AtomicInteger();
    private volatile BiFunction<String, QueryResult, QueryResult> resultFilter = (statement, result) -> result;

    public DirectTransport(Emulator emulator, Map<String, String> login) {
        Map<String, String> tagged = new HashMap<>(login);
        tagged.put("query_tag", tag);
        session = emulator.openSession(tagged);
    }

    /** Adds a function that can change each result, or throw instead of returning it. */
    void filterResults(BiFunction<String, QueryResult, QueryResult> function) {
        BiFunction<String, QueryResult, QueryResult> earlier = resultFilter;
        resultFilter = (statement, result) -> function.apply(statement, earlier.apply(statement, result));
    }

    /** Returns the statements of each request sent so far. */
    public List<List<String>> requests() {
        return requests;
    }

    public int cancelCount() {
        return cancelCount.get();
    }

    @Override
    public List<QueryResult> execute(List<Sql> statements) {
        return statements.stream()
                .map(sql -> request(sql.toString(), session::execute))
                .toList();
    }

    @Override
    public void executeBatch(List<Sql> statements) {
        requests.add(statements.stream().map(Sql::toString).toList());
        translate(() -> session.executeAll(Sql.batch(statements).toString(), statements.size())
                .get(0));
    }

    @Override
    public List<ResultColumn> describe(Sql query) {
        return request(query.toString(), session::describe).columns();
    }

    private QueryResult request(String statement, Function<String, dev.dagctl.emulator.result.SqlResult> call) {
        requests.add(List.of(statement));
        return resultFilter.apply(statement, translate(() -> call.apply(statement)));
    }

    private static QueryResult translate(Supplier<dev.dagctl.emulator.result.SqlResult> call) {
        try {
            return EmulatorTransport.translate(call);
        } catch (ConnectionDroppedException dropped) {
            throw new OutcomeUnknownException("no answer", dropped);
        }
    }

    @Override
    public void cancel() {
        cancelCount.incrementAndGet();
    }

    @Override
    public String tag() {
        return tag;
    }

    @Override
    public void close() {
        session.close();
    }
}
