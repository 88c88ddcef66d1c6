package dev.dagctl.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.emulator.fault.StatementInterceptor;
import dev.dagctl.emulator.fault.StatementInterceptor.StatementAction;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tests that a table which table_schema moves keeps its rows, whichever write of the release fails. It samples the
 * writes; -DfaultOneIn=1 tries them all.
 */
@VariantsInProcess
class TableMoveFaultsTest {
    private static final int ONE_IN = Integer.getInteger("faultOneIn", 12);

    @RegisterExtension
    final CliHarness dagctl = new CliHarness();

    @Test
    void aKilledMoveOutOfASchemaThatIsNoLongerNamedIsRolledBack() {
        sweep("A", "S", "rollback");
    }

    @Tag("slow")
    @ParameterizedTest
    @CsvSource({"S, A, rollback", "A, B, deploy", "A, S, revert", "A, B, refuse"})
    void aFaultAtAnyWriteLeavesTheTableWithItsRows(String from, String to, String recovery) {
        sweep(from, to, recovery);
    }

    private void sweep(String from, String to, String recovery) {
        dagctl.sql("CREATE TABLE db.public.t AS SELECT 1::INT AS id", "CREATE SCHEMA db.a", "CREATE SCHEMA db.b");
        deploy(to);
        deploy(from);
        dagctl.sql("INSERT INTO db.public.t VALUES (2)");
        int first = new Random(Long.getLong("seed", 1) + recovery.length() + from.charAt(0)).nextInt(ONE_IN);

        for (int write = first; failsAt(write, to, !recovery.equals("refuse")); write += ONE_IN) {
            dagctl.timer().advance(Duration.ofMinutes(2));
            String fault = "a fault at write " + write;
            if (recovery.equals("deploy")) {
                deploy(to);
                assertOnlyIn(to, fault);
            } else if (recovery.equals("rollback")
                    && dagctl.run("releases", "--format", "json").out().contains("\"open\"")) {
                dagctl.run("rollback", "--yes").assertSucceeded();
                assertOnlyIn(from, fault);
                dagctl.writeDefinition(TableSchemaTest.pipeline(from)).assertPlanIsEmpty();
            }
            deploy(from);
            assertOnlyIn(from, fault);
        }

        assertOnlyIn(to, "no fault");
        dagctl.run("run-root", "g").assertSucceeded();
        assertThat(dagctl.rows("SELECT n FROM db.s.total")).containsExactly("3");
    }

    private void deploy(String schema) {
        dagctl.writeDefinition(TableSchemaTest.pipeline(schema)).deployFiles().assertSucceeded();
        dagctl.assertPlanIsEmpty();
    }

    /** Deploys the move, and returns whether it got as far as this write. A kill also loses all that follows. */
    private boolean failsAt(int write, String schema, boolean kill) {
        AtomicInteger writes = new AtomicInteger();
        dagctl.intercept(statement -> {
            boolean isWrite = statement.text().matches("(?s)(ALTER|CREATE|DROP|INSERT|DELETE) .*");
            boolean fails = CliHarness.isFromDagctl(statement)
                    && ((isWrite && writes.getAndIncrement() == write) || (kill && writes.get() > write));
            return fails ? StatementAction.REFUSE : StatementAction.PROCEED;
        });
        dagctl.writeDefinition(TableSchemaTest.pipeline(schema)).deployFiles();
        dagctl.intercept(StatementInterceptor.NONE);
        return writes.get() > write;
    }

    private void assertOnlyIn(String schema, String when) {
        assertThat(dagctl.rows("SHOW DYNAMIC TABLES LIKE 'STG' IN DATABASE db", "schema_name"))
                .as(when)
                .containsExactly(schema);
        assertThat(dagctl.rows("SELECT id FROM db.%s.stg".formatted(schema)))
                .as(when)
                .containsExactly("1");
        assertThat(dagctl.rows("SELECT n FROM db.s.total")).as(when).containsExactly("1");
        assertThat(dagctl.tasks("state")).as(when).containsExactly("REFRESH_STG started", "REFRESH_TOTAL started");
    }
}
