package dev.dagctl.release;

import dev.dagctl.account.Refused;
import dev.dagctl.account.Result;
import dev.dagctl.account.Transport;
import dev.dagctl.account.Unanswered;
import dev.dagctl.model.Column;
import dev.dagctl.sql.Sql;
import dev.dagctl.standin.ConnectionDropped;
import dev.dagctl.standin.DirectSession;
import dev.dagctl.standin.StandIn;
import dev.dagctl.standin.result.SqlError;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** Reaches the stand-in without HTTP, for tests that deploy thousands of times. */
final class DirectTransport implements Transport {
    private final String tag = "dagctl " + UUID.randomUUID();
    private final DirectSession session;

    private final BiFunction<String, Result, Result> answers;

    DirectTransport(StandIn standIn) {
        this(standIn, (statement, result) -> result);
    }

    DirectTransport(StandIn standIn, BiFunction<String, Result, Result> answers) {
        this.answers = answers;
        session = standIn.openSession(Map.of("query_tag", tag));
    }

    @Override
    public List<Result> execute(List<Sql> statements) {
        return statements.stream()
                .map(sql -> answers.apply(sql.toString(), translated(() -> session.execute(sql.toString()))))
                .toList();
    }

    @Override
    public void executeBatch(List<Sql> statements) {
        translated(() -> session.executeAll(Sql.batch(statements).toString(), statements.size())
                .get(0));
    }

    @Override
    public List<Column> describe(Sql query) {
        return translated(() -> session.describe(query.toString())).columns();
    }

    private static Result translated(Supplier<dev.dagctl.standin.result.Result> call) {
        try {
            var result = call.get();
            return new Result(
                    result.columns().stream()
                            .map(column -> new Column(
                                    column.name(),
                                    column.type().sql().replaceAll("\\(.*", ""),
                                    column.type().precision(),
                                    column.type().scale()))
                            .toList(),
                    result.rows().stream()
                            .map(row -> row.stream()
                                    .map(cell -> cell instanceof Instant time ? time.atOffset(ZoneOffset.UTC) : cell)
                                    .toList())
                            .toList());
        } catch (SqlError error) {
            throw new Refused(error.code(), error.getMessage(), error);
        } catch (ConnectionDropped dropped) {
            throw new Unanswered("no answer", dropped);
        }
    }

    @Override
    public void cancel() {
        throw new UnsupportedOperationException("nothing interrupts these deploys");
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
