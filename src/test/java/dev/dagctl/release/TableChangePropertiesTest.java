package dev.dagctl.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dagctl.common.DagctlException;
import dev.dagctl.definition.TestDefinitions;
import dev.dagctl.emulator.fault.StatementInterceptor;
import dev.dagctl.emulator.fault.StatementInterceptor.StatementAction;
import dev.dagctl.model.pipeline.DeployStrategy;
import dev.dagctl.model.pipeline.DesiredState;
import dev.dagctl.plan.PlanSettings;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Injects a fault into each write of a release that changes tables and replaces a pipe, while rows and files keep arriving.
 * No row may be lost or loaded twice, and one more deploy must end as a clean one does. For every kind of fault at every
 * write: {@code mvn test -Dtest=TableChangePropertiesTest -DeveryFault=true}.
 */
@Execution(ExecutionMode.CONCURRENT)
class TableChangePropertiesTest {
    private static final int SEED = Integer.getInteger("seed", 1);
    private static final boolean EVERY_FAULT = Boolean.getBoolean("everyFault");

    /** One write in this many gets a fault. The seed decides which. */
    private static final int ONE_IN = Integer.getInteger("faultOneIn", EVERY_FAULT ? 1 : 23);

    private static final Pattern READS = Pattern.compile("(?s)(SHOW|SELECT|DESCRIBE|EXPLAIN|USE|LIST)\\b.*");
    private static final PlanSettings PRUNE = TestDeployer.pruning(DeployStrategy.REPLACE);
    private static final String OLD = """
            stages: {landing: {url: 's3://bucket/orders/'}}
            tables:
              orders: {columns: {id: NUMBER(9), amount: NUMBER(9), legacy: NUMBER}}
              retired: {columns: {id: NUMBER}}
            pipes: {load: {auto_ingest: true, copy: 'COPY INTO orders (id, amount) FROM (SELECT $1, $1 FROM @landing)'}}
            views: {everything: {query: SELECT * FROM orders}}
            dynamic_tables: {summary: {target_lag: 1h, query: SELECT n FROM db.public.one}}
            graphs: {g: {schedule: 5m, nodes: {r: {sql: SELECT amount FROM orders}}}}
            """;
    private static final String NEW = """
            stages: {landing: {url: 's3://bucket/orders/'}}
            tables:
              orders: {columns: {id: NUMBER(12), total: {type: NUMBER(9), renamed_from: amount}, origin: VARCHAR}}
              audit: {columns: {id: NUMBER}}
            pipes:
              load: {auto_ingest: true, copy: "COPY INTO orders (id, total, origin) FROM (SELECT $1, $1, 'new' FROM @landing)"}
            views: {everything: {query: SELECT * FROM orders}}
            dynamic_tables: {summary: {target_lag: 1h, transient: true, query: SELECT n FROM db.public.one}}
            graphs: {g: {schedule: 5m, nodes: {r: {sql: SELECT total FROM orders}}}}
            """;

    private enum Fault {
        CRASH_THEN_DEPLOY,
        SQL_ERROR,
        CRASH_THEN_ROLLBACK,
        LOST_REPLY;

        boolean crashes() {
            return this == CRASH_THEN_DEPLOY || this == CRASH_THEN_ROLLBACK;
        }
    }

    private static final List<Fault> FAULTS = List.of(Fault.values());

    @RegisterExtension
    final ReleaseFixture account = new ReleaseFixture();

    private final DesiredState oldFiles = TestDefinitions.desiredState(OLD);
    private final DesiredState newFiles = TestDefinitions.desiredState(NEW);

    /** The ids that have arrived: positive ones in files, which also have them as their amount, and negative ones by INSERT. */
    private final List<Long> arrived = new CopyOnWriteArrayList<>();

    /** The values of the column that the release drops, written while no release was running. */
    private final List<Long> legacyValues = new ArrayList<>();

    private String scenario = "";

    @Test
    void aFaultAtAnyWriteLosesNoRowAndOneMoreDeployEndsAsACleanOneDoes() {
        setUp();
        FaultInjector counter = new FaultInjector(Fault.SQL_ERROR, -1);
        deployer(counter).deploy(newFiles, PRUNE);
        assertReleased();
        List<String> clean = definitions();

        for (int position = SEED % ONE_IN; position < counter.writes; position += ONE_IN) {
            for (Fault fault : EVERY_FAULT ? FAULTS : List.of(FAULTS.get((position / ONE_IN + SEED) % FAULTS.size()))) {
                setUp();
                injectAndRecover(new FaultInjector(fault, position));
                assertReleased();
                assertThat(definitions()).as(scenario).isEqualTo(clean);
            }
        }
    }

    private void setUp() {
        account.reset();
        arrived.clear();
        legacyValues.clear();
        account.sql("UPDATE db.public.one SET n = 1");
        account.deployer().deploy(oldFiles, PRUNE);
        account.sql("INSERT INTO db.s.retired VALUES (1)", "UPDATE db.public.one SET n = 2");
        arriveBetweenReleases();
    }

    private void injectAndRecover(FaultInjector injector) {
        String error = "";
        try {
            deployer(injector).deploy(newFiles, PRUNE);
        } catch (DagctlException failure) {
            error = failure.reason();
        }
        scenario = "seed %s: %s at %s%n%s".formatted(SEED, injector.fault, injector.faultedStatement, error);
        account.expireLease();
        arriveBetweenReleases();
        if (!injector.fault.crashes()) {
            assertThat(account.hasOpenRelease()).as(scenario).isFalse();
        } else if (injector.fault == Fault.CRASH_THEN_ROLLBACK && account.hasOpenRelease()) {
            rollBack();
        }
        if (!account.hasOpenRelease()) {
            assertEachRowArrivedOnce();
            assertThat(account.tasks())
                    .as(scenario)
                    .containsExactly("R started SELECT %s FROM orders".formatted(amountColumn()));
        }
        deployer(new FaultInjector(Fault.SQL_ERROR, -1)).deploy(newFiles, PRUNE);
    }

    private void rollBack() {
        try {
            deployer(new FaultInjector(Fault.SQL_ERROR, -1)).rollback(Optional.empty());
            assertThat(values("SELECT legacy AS v FROM db.s.orders"))
                    .as(scenario)
                    .containsAll(legacyValues);
            assertThat(values("SELECT id AS v FROM db.s.retired")).as(scenario).containsExactly(1L);
        } catch (DagctlException refused) {
            assertThat(refused).as(scenario).hasMessageContainingAll("can only go forward", "nothing was changed");
        }
    }

    private TestDeployer deployer(StatementInterceptor interceptor) {
        return account.deployer(interceptor).waitingUpTo(Duration.ofSeconds(20));
    }

    private void arriveBetweenReleases() {
        arrive();
        if (columns("orders").contains("LEGACY")) {
            long id = -(arrived.size() + 1L);
            account.sql("INSERT INTO db.s.orders (id, legacy) VALUES (%1$s, %1$s)".formatted(id));
            arrived.add(id);
            legacyValues.add(id);
        }
    }

    private void arrive() {
        long id = arrived.size() + 1L;
        account.timer().advance(Duration.ofMillis(10));
        account.put("@db.s.landing/" + id + ".csv", id + "\n");
        account.sql("INSERT INTO db.s.orders (id) VALUES (%s)".formatted(-id));
        account.timer().advance(Duration.ofMillis(10));
        arrived.addAll(List.of(id, -id));
    }

    private void assertEachRowArrivedOnce() {
        assertThat(values("SELECT id AS v FROM db.s.everything"))
                .as(scenario)
                .containsExactlyInAnyOrderElementsOf(arrived);
        assertThat(values("SELECT id AS v FROM db.s.orders WHERE id > 0 AND %s IS DISTINCT FROM id"
                        .formatted(amountColumn())))
                .as(scenario)
                .isEmpty();
    }

    private void assertReleased() {
        arrive();
        assertEachRowArrivedOnce();
        assertThat(account.deployer().plan(newFiles, PRUNE).isPending())
                .as(scenario)
                .isFalse();
        assertThat(backedUp("ORDERS", "legacy")).as(scenario).containsAll(legacyValues);
        assertThat(backedUp("RETIRED", "id")).as(scenario).contains(1L);
        assertThat(backedUp("SUMMARY", "n")).as(scenario).contains(1L);
    }

    /** Returns a column's values from all backups of a table. */
    private List<Long> backedUp(String table, String column) {
        return account.rows("SHOW TABLES LIKE 'DAGCTL_BACKUP_%s%%' IN SCHEMA DB.S".formatted(table)).stream()
                .flatMap(backup -> values("SELECT %s AS v FROM %s".formatted(column, backup.qualifiedName())).stream())
                .toList();
    }

    private List<String> definitions() {
        Stream<String> columns = account.rows("SHOW COLUMNS IN SCHEMA DB.S").stream()
                .filter(column -> !column.text("table_name").startsWith("DAGCTL_"))
                .map(column -> String.join(
                        " ", column.text("table_name"), column.text("column_name"), column.text("data_type")));
        Stream<String> pipes =
                account.rows("SHOW PIPES IN SCHEMA DB.S").stream().map(pipe -> pipe.text("definition"));
        return Stream.of(columns, pipes, account.state().values().stream())
                .flatMap(Function.identity())
                .toList();
    }

    private String amountColumn() {
        return columns("orders").contains("TOTAL") ? "total" : "amount";
    }

    private List<String> columns(String table) {
        return account.rows("DESCRIBE TABLE db.s." + table).stream()
                .map(column -> column.text("name"))
                .toList();
    }

    private List<Long> values(String query) {
        return account.rows(query).stream().map(row -> row.number("v")).toList();
    }

    /** Injects a fault into the write at one position, counted from 0. A row and a file arrive before each change to the table or its pipe. */
    private final class FaultInjector implements StatementInterceptor {
        private final Fault fault;
        private final int position;
        private int writes;
        private String faultedStatement;

        FaultInjector(Fault fault, int position) {
            this.fault = fault;
            this.position = position;
        }

        @Override
        public synchronized StatementAction before(Statement statement) {
            String text = statement.text();
            if (faultedStatement != null && fault.crashes()) {
                return StatementAction.REFUSE;
            }
            if (READS.matcher(text).matches() || text.contains("DAGCTL_LOCK")) {
                return StatementAction.PROCEED;
            }
            if (text.matches("(?s)(ALTER|CREATE) .*(PIPE DB.S.LOAD|DB.S.ORDERS) .*")) {
                arrive();
            }
            if (writes++ != position) {
                return StatementAction.PROCEED;
            }
            faultedStatement = text.lines().findFirst().orElseThrow();
            return fault == Fault.LOST_REPLY ? StatementAction.LOSE_REPLY : StatementAction.REFUSE;
        }
    }
}
