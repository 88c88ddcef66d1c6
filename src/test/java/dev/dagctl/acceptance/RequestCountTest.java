package dev.dagctl.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.emulator.fault.RequestInterceptor;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Pins the number of HTTP requests in the everyday deploy, which changes one task in place. */
class RequestCountTest {
    @RegisterExtension
    final CliHarness cli = new CliHarness();

    @ParameterizedTest
    @CsvSource({"jdbc, 1, 30", "sql-api, 1, 26", "jdbc, 10, 49"})
    void oneChangedTaskTakesAFixedNumberOfRequests(String transport, int schemas, int expected) {
        cli.useQuirks();
        cli.useTransport(transport);
        for (int schema = 0; schema < schemas; schema++) {
            cli.sql("CREATE SCHEMA DB.S" + schema);
            write(schema, 1);
        }
        cli.deployFiles().assertSucceeded();
        write(0, 2);
        AtomicInteger requests = new AtomicInteger();
        cli.emulator().interceptRequests(request -> {
            // How often the SQL API is polled depends on timing, so only its submissions count.
            if (transport.equals("jdbc") || request.query().containsKey("requestId")) {
                requests.incrementAndGet();
            }
            return RequestInterceptor.RequestAction.PROCEED;
        });

        cli.deployFiles("--strategy", "in-place").assertSucceeded();

        assertThat(requests).hasValue(expected);
        assertThat(cli.rows("SHOW TASKS LIKE 'LOAD' IN SCHEMA DB.S0", "state", "definition"))
                .containsExactly("started CALL step(2)");
        cli.assertPlanIsEmpty();
    }

    private void write(int schema, int version) {
        cli.write("graphs/s%s.yaml".formatted(schema), """
                project: shop
                database: DB
                schema: S%1$s
                warehouse: WH
                graphs:
                  nightly%1$s:
                    schedule: 0 3 * * * UTC
                    nodes:
                      first: {sql: SELECT 1}
                      load:
                        sql: CALL step(%2$s)
                        parameters: {query_tag: load}
                        after: [first]
                """.formatted(schema, version));
    }
}
