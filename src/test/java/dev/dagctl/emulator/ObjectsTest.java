package dev.dagctl.emulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.dagctl.emulator.result.SqlError;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Behavior that is common to many kinds of object: SHOW, name conflicts, comments, tags and transactions. */
class ObjectsTest {
    @RegisterExtension
    final AccountFixture account = new AccountFixture();

    private final SqlClient sql = account.sql;

    @Test
    void showFiltersAndPages() {
        sql.run(
                "CREATE TABLE a_b (x INT)",
                "CREATE TRANSIENT TABLE axb AS SELECT 1 AS x",
                "CREATE TABLE \"a\" (x INT)");
        sql.run("CREATE VIEW v AS SELECT x FROM axb");

        assertThat(sql.rows("SHOW TABLES LIKE 'a_b'", "name", "kind", "rows"))
                .containsExactly("AXB TRANSIENT 1", "A_B TABLE 0");
        assertThat(sql.rows("SHOW TABLES LIKE 'a\\\\_%'", "name")).containsExactly("A_B");
        assertThat(sql.rows("SHOW OBJECTS IN DATABASE d STARTS WITH 'a'", "name"))
                .containsExactly("a");
        assertThat(sql.rows("SHOW TERSE OBJECTS IN SCHEMA d.s LIMIT 2 FROM 'AXB'", "name", "kind"))
                .containsExactly("A_B TABLE", "V VIEW");
        assertThat(sql.row("SHOW VIEWS", "text")).isEqualTo("CREATE VIEW v AS SELECT x FROM axb");
        assertThat(sql.row("SELECT \"name\" FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()))"))
                .isEqualTo("V");
        assertThat(sql.rows("SHOW SCHEMAS", "name")).containsExactly("INFORMATION_SCHEMA", "PUBLIC", "S");
        sql.assertFails("SHOW TABLES IN SCHEMA d.nope", 2043);
        sql.assertFails("SHOW TASKS IN SCHEMA d.nope", 2003);
    }

    @Test
    @Tag("slow")
    void aListingOfMoreThanTenThousandRowsNeedsALimit() {
        try (DirectSession session = account.emulator.openSession(Map.of("database", "d"))) {
            IntStream.rangeClosed(0, 10_000).forEach(i -> session.execute("CREATE TABLE t" + i + " (x INT)"));
            assertThat(session.execute("SHOW TERSE TABLES LIMIT 10000").rows()).hasSize(10_000);
        }
        sql.assertFails("SHOW TABLES IN d.public", "exceeded the max number of rows");
        sql.assertFails("SHOW TABLES LIMIT 10001", "LIMIT");
    }

    @Test
    void exactlyOneOfSeveralConcurrentCreatesSucceeds() throws InterruptedException {
        int sessions = 6;
        ExecutorService threads = Executors.newFixedThreadPool(sessions);
        for (int round = 0; round < 30; round++) {
            CyclicBarrier together = new CyclicBarrier(sessions);
            List<Integer> codes = new CopyOnWriteArrayList<>();
            String create = "CREATE TABLE d.s.lock" + round + " (x INT)";
            threads.invokeAll(Collections.<Callable<Boolean>>nCopies(sessions, () -> {
                DirectSession session = account.emulator.openSession(Map.of());
                together.await();
                SqlError error = catchThrowableOfType(SqlError.class, () -> session.execute(create));
                return codes.add(error == null ? 0 : error.code());
            }));
            assertThat(codes).containsExactlyInAnyOrder(0, 2002, 2002, 2002, 2002, 2002);
        }
        threads.shutdown();
    }

    @Test
    void commentsReadBackExactlyUpToAMegabyte() {
        sql.run("CREATE TABLE t (x INT) COMMENT = 'it''s \\\\ \"q\"'");
        assertThat(sql.row("SHOW TABLES", "comment")).isEqualTo("it's \\ \"q\"");
        String longest = "x".repeat(1 << 20);

        sql.run("ALTER TABLE t SET COMMENT = '" + longest + "'");
        sql.assertFails("COMMENT ON TABLE t IS '" + longest + "y'", "longer than");

        assertThat(sql.row("SHOW TABLES", "comment")).hasSize(longest.length());
    }

    @Test
    void tablesCanBeAlteredClonedAndSwapped() {
        sql.run(
                "CREATE TABLE t (a, b) AS SELECT 1, 'x'",
                "CREATE TABLE old CLONE t",
                "ALTER TABLE t ADD COLUMN c INT DEFAULT 3");
        sql.run("ALTER TABLE t DROP COLUMN b", "ALTER TABLE t RENAME COLUMN a TO z", "ALTER TABLE t SWAP WITH old");

        assertThat(sql.row("SELECT * FROM t")).isEqualTo("1 x");
        assertThat(sql.row("SELECT z, c FROM old")).isEqualTo("1 3");
        assertThat(sql.rows("DESCRIBE TABLE old", "name")).containsExactly("Z", "C");
        sql.assertFails("CREATE VIEW t AS SELECT 1 AS x", "already exists as TABLE");
    }

    @Test
    void aTemporaryTableIsVisibleOnlyToItsSession() {
        sql.run("CREATE TABLE t AS SELECT 1 AS x", "CREATE TEMPORARY TABLE t AS SELECT 2 AS x");

        assertThat(sql.row("SELECT x FROM t")).isEqualTo("2");
        assertThat(account.connect().row("SELECT x FROM d.s.t")).isEqualTo("1");
    }

    @Test
    void aTemporaryViewFollowsItsTablesAndEndsWithADrop() {
        sql.run(
                "CREATE TEMPORARY TABLE t AS SELECT 1 AS x",
                "CREATE OR REPLACE TEMPORARY VIEW v (y) AS (SELECT x + 1 FROM t)",
                "CREATE TEMP VIEW IF NOT EXISTS v AS SELECT 0 AS y",
                "INSERT INTO t SELECT y FROM v");

        assertThat(sql.rows("SELECT y FROM v ORDER BY y")).containsExactly("2", "3");
        assertThatThrownBy(() -> account.connect().row("SELECT y FROM d.s.v")).hasMessageContaining("does not exist");
        assertThatThrownBy(() -> sql.run("CREATE TEMP VIEW t AS SELECT 1 AS x")).hasMessageContaining("Unsupported");
        sql.run("CREATE OR REPLACE TEMP VIEW v AS SELECT y FROM v");
        assertThatThrownBy(() -> sql.rows("SELECT y FROM v")).hasMessageContaining("nested more than");
        sql.run("DROP VIEW v");
        assertThatThrownBy(() -> sql.rows("SELECT y FROM v")).hasMessageContaining("does not exist");
    }

    @Test
    void ddlCommitsTheOpenTransaction() {
        sql.run("CREATE TABLE t (x INT)", "BEGIN", "INSERT INTO t VALUES (1)", "ROLLBACK");
        sql.run("ALTER SESSION SET AUTOCOMMIT = FALSE", "INSERT INTO t VALUES (2)", "CREATE SCHEMA other", "ROLLBACK");

        assertThat(sql.rows("SELECT x FROM s.t")).containsExactly("2");
    }

    @Test
    void onlyMetadataWorksWithoutAWarehouse() {
        SqlClient idle = account.connect("warehouse", "nope", "db", "d", "schema", "s");

        idle.run("CREATE TABLE t (x INT)", "SHOW TABLES", "SELECT CURRENT_TIMESTAMP(), CURRENT_ROLE()");

        idle.assertFails("SELECT * FROM t", 606);
        idle.assertFails("INSERT INTO t VALUES (1)", 606);
        idle.assertFails("SELECT * FROM TABLE(information_schema.task_history())", 606);
    }

    @Test
    void quotedNamesCanBeMadeToIgnoreCase() {
        sql.run("ALTER SESSION SET QUOTED_IDENTIFIERS_IGNORE_CASE = TRUE", "CREATE TASK \"low\" AS SELECT 1 AS \"x\"");

        assertThat(sql.row("SHOW TASKS", "NAME", "DEFINITION")).isEqualTo("LOW SELECT 1 AS \"x\"");
    }

    @Test
    void tagsSurviveAlteringButNotReplacing() {
        sql.run(
                "CREATE TAG team",
                "CREATE TASK r WITH TAG (team = 'a') SCHEDULE = '1 hour' AS SELECT 1",
                "ALTER TASK r RESUME");
        sql.run("ALTER TASK r SET TAG team = 'b'", "ALTER TASK r SUSPEND", "CREATE OR ALTER TASK r AS SELECT 2");
        String tags =
                "SELECT tag_name, tag_value, level FROM TABLE(information_schema.tag_references('d.s.r', 'task'))";
        assertThat(sql.rows(tags)).containsExactly("TEAM b TASK");

        sql.run("CREATE OR REPLACE TASK r AS SELECT 3");

        assertThat(sql.rows(tags)).isEmpty();
    }

    @Test
    void unknownSqlIsAnError() {
        sql.assertFails("FROB t", 1003);
        sql.assertFails("CREATE SHARE p", "Unsupported feature 'CREATE SHARE'");
        sql.assertFails("CREATE TABLE t (x INT) COLOUR = 'red'", 1420);
        sql.assertFails("DROP SCHEMA s PLEASE", 1003);
        sql.assertFails("ALTER SESSION SET TIMEZONE = 'utc'", "invalid value");
        sql.assertFails("USE SCHEMA nope", 2043);
        sql.assertFails("-- nothing", "Empty SQL statement");
        sql.assertFails("DROP SCHEMA information_schema", 3001);
    }
}
