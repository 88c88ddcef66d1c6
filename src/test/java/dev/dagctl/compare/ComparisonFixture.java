package dev.dagctl.compare;

import dev.dagctl.acceptance.TestTimer;
import dev.dagctl.account.transport.Transport;
import dev.dagctl.emulator.Emulator;
import dev.dagctl.release.DirectTransport;
import dev.dagctl.sql.Sql;
import dev.dagctl.sql.UserSql;
import dev.dagctl.sql.name.Identifier;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A JUnit extension that compares queries on one emulator, which all tests of a class share. */
final class ComparisonFixture implements BeforeAllCallback, AfterAllCallback {
    private Emulator emulator;
    private Transport transport;

    @Override
    public void beforeAll(ExtensionContext context) throws Exception {
        emulator = Emulator.inMemory(new TestTimer());
        transport = new DirectTransport(emulator, Map.of());
        run("CREATE WAREHOUSE WH", "USE WAREHOUSE WH", "CREATE DATABASE DB", "CREATE SCHEMA DB.S");
    }

    @Override
    public void afterAll(ExtensionContext context) throws Exception {
        transport.close();
        emulator.close();
    }

    void run(String... statements) {
        transport.execute(Stream.of(statements).map(ComparisonFixture::sql).toList());
    }

    TableComparer comparer() {
        return new TableComparer(transport);
    }

    TableComparison compare(String before, String after, ComparisonOptions options) {
        return comparer().compare(query(before), query(after), options);
    }

    static RowSource query(String text) {
        return RowSource.query(sql(text));
    }

    static List<Identifier> names(String... written) {
        return Stream.of(written).map(Identifier::parse).toList();
    }

    private static Sql sql(String text) {
        return Sql.fromUser(new UserSql(text));
    }
}
